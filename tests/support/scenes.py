"""Traces in which threads do rounds of work. Each CPU's story can be written on its own."""

from .events import Script


class Scene(Script):
    """Every step starts and ends on an idle CPU, unless it says otherwise. Times are microseconds."""

    def in_order(self):
        return sorted(self.events, key=lambda event: event.time)

    def wake(self, time, tid, cpu, by=None, context="task"):
        """`by` is a thread and its CPU. Without it, an interrupt makes the wake."""
        if by is None:
            return self.waking(time, cpu, tid, cpu, by=0, context="irq")
        return self.waking(time, by[1], tid, cpu, by=by[0], context=context)

    def run(self, start, end, tid, cpu, state="S"):
        return self.switch(start, cpu, 0, "R", tid).switch(end, cpu, tid, state, 0)

    def job(self, time, length, tid, cpu, by=None, state="S"):
        """A wake, a wait of a tenth of the length, and a run for the rest."""
        return self.wake(time, tid, cpu, by).run(time + length / 10, time + length, tid, cpu, state)

    def job_behind(self, time, delay, length, tid, cpu, holder):
        """The same after `delay`, during which the holder has the CPU."""
        self.wake(time - length / 10, holder, cpu).switch(time - length / 20, cpu, 0, "R", holder)
        self.waking(time, cpu, tid, cpu, by=holder, context="irq")
        return self.switch(time + delay, cpu, holder, "S", tid).switch(time + delay + length, cpu, tid, "S",
                                                                       0)

    def beat(self, tid, cpu, period, length, count, skip=(), start=0):
        for number in range(count):
            if number not in skip:
                self.job(start + number * period, length, tid, cpu)
        return self
