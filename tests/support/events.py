"""Events as the kernel defines them, before any format."""

from dataclasses import dataclass, field

# prev_state since Linux 4.20.
STATE_BITS = {"R": 0, "S": 1, "D": 2, "T": 4, "t": 8, "X": 16, "Z": 32, "P": 64, "I": 128}
STATE_BITS["R+"] = 256
SOFTIRQS = "HI TIMER NET_TX NET_RX BLOCK IRQ_POLL TASKLET SCHED HRTIMER RCU".split()
CONTEXT_FLAGS = {"task": 0x01, "irq": 0x09, "softirq": 0x11}
ORIGIN = 100 * 10**9


@dataclass
class Event:
    time: int
    cpu: int
    name: str
    fields: dict = field(default_factory=dict)
    tid: int = 0
    comm: str = "<idle>"
    pid: int = 0
    context: str = "task"  # or "irq", "softirq"
    lost_before: int = 0

    def raw_fields(self):
        """With prev_state as a number."""
        return {key: STATE_BITS.get(value, value) if key == "prev_state" else value
                for key, value in self.fields.items()}


class Script:
    """A trace written by hand. Times are microseconds, and thread N is named tN unless renamed."""

    def __init__(self, origin=ORIGIN, names=(), prios=(), pids=()):
        self.origin = origin
        self.events = []
        self.current = {}
        self.names = dict(names)
        self.prios = dict(prios)
        self.pids = dict(pids)
        self.lost = {}

    def ns(self, time):
        return self.origin + round(time * 1000)

    def end(self):
        return (self.events[-1].time - self.origin) / 1000 if self.events else 0

    def name(self, tid, cpu=0):
        return self.names.get(tid, f"t{tid}" if tid else f"swapper/{cpu}")

    def add(self, time, on, event, by=None, context="task", **fields):
        tid = self.current.get(on, 0) if by is None else by
        comm = self.name(tid) if tid else "<idle>"
        lost = self.lost.pop(on, 0)
        self.events.append(Event(self.ns(time), on, event, fields, tid, comm, self.pids.get(tid, tid),
                                 context, lost))
        return self

    def switch(self, time, cpu, prev, state, to):
        self.add(
            time, cpu, "sched_switch", by=prev,
            prev_comm=self.name(prev, cpu), prev_pid=prev, prev_prio=self.prios.get(prev, 120),
            prev_state=state,
            next_comm=self.name(to, cpu), next_pid=to, next_prio=self.prios.get(to, 120),
        )
        self.current[cpu] = to
        return self

    def about(self, time, on, event, tid, **more):
        prio = self.prios.get(tid, 120)
        return self.add(time, on, event, comm=self.name(tid), pid=tid, prio=prio, **more)

    def waking(self, time, cpu, tid, target, **how):
        return self.about(time, cpu, "sched_waking", tid, target_cpu=target, **how)

    def wakeup(self, time, cpu, tid, target, **how):
        return self.about(time, cpu, "sched_wakeup", tid, target_cpu=target, **how)

    def wakeup_new(self, time, cpu, tid, target):
        return self.about(time, cpu, "sched_wakeup_new", tid, target_cpu=target)

    def migrate(self, time, cpu, tid, source, dest):
        return self.about(time, cpu, "sched_migrate_task", tid, orig_cpu=source, dest_cpu=dest)

    def start_timer(self, time, cpu, due, clock_offset=0):
        due_ns = self.ns(due) + clock_offset
        return self.add(time, cpu, "hrtimer_start", hrtimer=0xABC0, function="hrtimer_wakeup",
                        expires=due_ns + 50_000, softexpires=due_ns)

    def expire_timer(self, time, cpu, function="hrtimer_wakeup", clock_offset=0):
        return self.add(time, cpu, "hrtimer_expire_entry", context="irq", hrtimer=0xABC0,
                        function=function, now=self.ns(time) + clock_offset)

    def end_timer(self, time, cpu):
        return self.add(time, cpu, "hrtimer_expire_exit", context="irq", hrtimer=0xABC0)

    def say(self, time, cpu, event, wording, **how):
        """For text only: an event as the kernel words it."""
        return self.add(time, cpu, event, wording=wording, **how)

    def stack(self, time, cpu, tid, kernel="", user=""):
        """For ftrace text only. Each part is its functions, from the innermost."""
        for heading, functions in ("<stack trace>", kernel), ("<user stack trace>", user):
            if functions:
                self.say(time, cpu, heading, "".join(f"\n => {name}" for name in functions.split()), by=tid)
        return self

    def mark(self, time, text, cpu=0, **how):
        return self.add(time, cpu, "print", ip=1, buf=text, **how)

    def lose(self, cpu, count):
        """Before the CPU's next event."""
        self.lost[cpu] = count
        return self

    def wait(self, start, length, tid, cpu=0):
        """A thread is woken onto an idle CPU, waits, runs for a microsecond and sleeps."""
        self.wakeup(start, cpu, tid, cpu)
        self.switch(start + length, cpu, 0, "R", tid)
        return self.switch(start + length + 1, cpu, tid, "S", 0)

    def take_turns(self, count, threads=1):
        """A wait of 2 in every 10, of threads 1 and up in turn."""
        for step in range(count):
            self.wait(step * 10, 2, tid=1 + step % threads)
        return self


def waiting(lengths, tid=1, name="audio", script=None, behind=None, pause=10):
    """Waits of these lengths. `behind` is the name of a thread that holds the CPU meanwhile."""
    script = script or Script()
    script.names.update({tid: name, 99: behind})
    time = script.end() + 10 if script.events else 0
    holder = 99 if behind else 0
    for length in lengths:
        if behind:
            script.switch(time, 0, 0, "R", 99)
        script.wakeup(time + 1, 0, tid, 0).switch(time + 1 + length, 0, holder, "S" if behind else "R", tid)
        script.switch(time + 2 + length, 0, tid, "S", 0)
        time += length + pause
    return script
