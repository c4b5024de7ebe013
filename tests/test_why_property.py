"""On random schedules, why finds the delays that a plain backward walk does, and its parts tile."""

import bisect
import dataclasses
import itertools
import random
from collections import Counter, defaultdict

from support import Dat, Script, Simulation, Test, columns, ftrace
from support.simulator import Span


class Paths:
    def __init__(self, simulation):
        self.lives = defaultdict(list)
        self.end = simulation.events[-1].time
        unfinished = [dataclasses.replace(t.span, end=self.end) for t in simulation.threads if t.span]
        for span in simulation.spans + unfinished:
            life = self.lives[span.thread]
            if not life and span.kind == "woken":
                life.append(Span(span.thread, "sleeping", simulation.events[0].time, end=span.start))
            life.append(span)
        self.starts = {thread: [span.start for span in life] for thread, life in self.lives.items()}

    def back(self, thread, index, since, time):
        """From the span at `index`: where the path stops, and the waiting on it."""
        life, waiting = self.lives[thread], 0
        for index in range(index, -1, -1):
            span = life[index]
            start = max(span.start, since)
            if span.is_wait:
                waiting += time - start
            elif span.kind != "running":
                sort, waker = life[index + 1].waker
                if sort != "thread" or span.kind == "stopped":
                    break
                if start < time:
                    running = bisect.bisect_left(self.starts[waker], time) - 1
                    time, inherited = self.back(waker, running, start, time)
                    waiting += inherited
                    if time > start:
                        break
            time = start
            if span.start < since:
                break
        return time, waiting

    def delays(self, begin=0):
        for thread, life in self.lives.items():
            for index, span in enumerate(life):
                if span.is_wait and span.end > begin:
                    since = max(life[index - 1].start if span.kind == "woken" else span.start, begin)
                    start, waiting = self.back(thread, index, since, span.end)
                    if waiting:
                        yield waiting, span.end, thread.tid, start


class Property(Test):
    def assert_tiles(self, rows, answers):
        groups = [list(group) for _, group in itertools.groupby(rows, lambda row: row["answer"])]
        self.assertEqual(len(groups), len(answers))
        for parts, answer in zip(groups, answers):
            self.assertEqual([answer["start_ns"], *columns(parts, "end_ns")],
                             [*columns(parts, "start_ns"), answer["end_ns"]])
            self.assertTrue(all(part["duration_ns"] > 0 for part in parts))
            self.assertEqual(sum(part["duration_ns"] for part in parts if part["waiting"]),
                             answer["waiting_ns"])

    def check(self, simulation, limit, begin=0):
        window = ["--begin", f"{begin // 10**9}.{begin % 10**9:09}"] * bool(begin)
        result = self.json("why", "--of=waits", "--limit", limit, *window,
                           self.file(Dat(simulation.events).v6()))
        found = columns(result["answers"], "waiting_ns", "end_ns", "tid", "start_ns")
        self.assertEqual(columns(result["answers"], "waiting_ns"),
                         sorted((d[0] for d in found), reverse=True))
        self.assertEqual(sorted(found), sorted(Paths(simulation).delays(begin))[-limit:])
        self.assert_tiles(result["rows"], result["answers"])
        return max(columns(result["rows"], "depth"))

    def test_every_delay(self):
        depths = [self.check(Simulation(seed, steps=2500, tick=1), 10**6) for seed in range(12)]
        self.assertGreater(max(depths), 1)

    def test_a_long_trace_whose_history_is_compacted_and_spilled(self):
        simulation = Simulation(1, steps=700_000, tick=1, cpus=2, threads=14, without=["interrupt", "change"])
        self.check(simulation, 300)
        self.check(simulation, 40, begin=simulation.events[len(simulation.events) // 2].time)

    def test_a_deep_ring_of_wakers(self):
        """A thread sleeps as the next one starts to run, so it inherits the waits of all but that one."""
        script, chance, size, waits, expected = Script().switch(0, 0, 0, "R",
                                                                1), random.Random(1), 70, [], set()
        for step in range(1, 900):
            waits.append(chance.randrange(1, 50))
            script.waking(script.end() + chance.randrange(1, 9), 0, step % size + 1, 0)
            script.switch(script.end() + waits[-1], 0, (step - 1) % size + 1, "S", step % size + 1)
            if step > size:
                expected.add((script.events[-1].time, 1000 * sum(waits[1 - size:])))
        answers = self.json("why", "--of=waits", "--limit=1000", self.file(script))["answers"]
        self.assertLessEqual(expected, set(columns(answers, "end_ns", "waiting_ns")))

    def test_real_time_threads_in_one_queue(self):
        script, size = Script(prios={tid: 50 for tid in range(1, 31)}).switch(0, 0, 0, "R", 1), 30
        for step in range(1, 300):
            script.switch(step * 100, 0, (step - 1) % size + 1, "R", step % size + 1)
        rows = self.rows("blame", "--by=cause", self.file(script))
        self.assertEqual((set(columns(rows, "cause")), sum(columns(rows, "held_ns"))),
                         ({"shared"}, (300 - size) * (size - 1) * 100_000))

    def test_causes_add_up_to_the_waits(self):
        for seed in range(6):
            simulation = Simulation(seed, tick=1)
            totals, expected = Counter(), Counter()
            for row in self.rows("blame", "--by", "cause,thread", self.file(Dat(simulation.events).v6())):
                totals[row["tid"]] += row["held_ns"]
            for wait in simulation.waits:
                expected[wait.thread.tid] += wait.end - wait.start
            self.assertEqual(totals, expected)

    def test_the_walk_ends_in_traces_that_no_kernel_would_write(self):
        """Wakers are picked at random, so threads wake each other in loops, and while asleep."""
        for seed in range(20):
            chance = random.Random(seed)
            events = Simulation(seed, cpus=3, threads=4, without=["fork"]).events
            tids = sorted({event.tid for event in events} - {0})
            events = [dataclasses.replace(e, time=e.time >> 22 << 22) for e in events
                      if chance.random() > 0.01]
            events = [dataclasses.replace(e, tid=chance.choice(tids), context="task")
                      if e.name == "sched_waking" else e for e in events]
            path = self.file(ftrace(events))
            for options in ["--deadline", "1us"], ["--of", "waits"]:
                result = self.json("why", *options, "--limit", 1000, path)
                self.assert_tiles(result["rows"], result["answers"])
            first = result["answers"][0]
            begin, end = (f"{first[key] / 10**9:.6f}" for key in ("start_ns", "end_ns"))
            result = self.json("why", "--path", "--tid", first["tid"], "--begin", begin, "--end", end, path)
            self.assert_tiles(result["rows"], result["answers"])
