"""Each reader's threads change nothing. `make test` also runs these under ThreadSanitizer."""

import gzip
import random
import re

from support import (ROOT, Dat, Scene, Script, Simulation, Test, Uftrace, add_tests, columns, ctf_folder,
                     ftrace, perf_file, perfetto, zstd)

COMMANDS = ["summary", "why", "why --of waits", "stats", "hist --blame", "blame --by cause", "events",
            "events --end +1ms", "log", "stats --every 10ms", "stats --every 1ms --format json"]


def schedule():
    """Long enough to go round every worker's slots."""
    return Simulation(7, steps=50_000, cpus=5).events


def with_ties(handlers):
    """Each handler holds a thread up equally long. Many events lie between them, so that different
    threads meet their names first."""
    script = Script()
    for number, name in enumerate(handlers):
        time = number * 10_000
        script.wakeup(time, 0, 1, 0).add(time + 1, 0, "irq_handler_entry", irq=number, name=name)
        script.add(time + 2001, 0, "irq_handler_exit", irq=number, ret=1)
        script.switch(time + 2002, 0, 0, "R", 1).switch(time + 2003, 0, 1, "S", 0)
        for tick in range(1000):
            script.add(time + 3000 + tick, 1, "tick", n=tick)
    return script.events


class Jobs(Test):
    def check(self, content, commands=COMMANDS):
        path = self.file(content)
        for command in commands:
            one, *others = (self.text(*command.split(), "--jobs", jobs, path) for jobs in (1, 2, 7))
            self.assertTrue(one and others == [one, one], command)

    def test_ties_go_by_name(self):
        handlers = [f"dev{number * 37 % 64:02}" for number in range(64)]
        path = self.file(ftrace(with_ties(handlers)))
        self.check(path.read_bytes(), ["why", "blame", "blame --by cause", "stats --of irqs", f"diff {path}"])
        for command in "blame", "blame --by cause":
            rows = self.rows(*command.split(), "--jobs", 4, path)
            self.assertEqual(columns(rows[:64], "by_name", "held_ns"),
                             [(name, 2_000_000) for name in sorted(handlers)])

    def test_slices_keep_the_order_of_ties_and_of_a_quiet_cpu(self):
        script = Script()
        for number in range(60_000):
            script.add(number // 30, 3 if number % 1000 == 0 else number % 3, "tick", n=number)
        in_order = sorted(script.events, key=lambda event: (event.time, event.cpu))
        expected = [str(event.fields["n"]) for event in in_order]
        for content in Dat(script.events).v6(), Dat(script.events).v7("zstd"):
            listing = self.text("events", "--jobs", 7, self.file(content))
            self.assertTrue(re.findall(r" n=(\d+)", listing) == expected)

    def test_rounds_of_a_large_history(self):
        """Past 1 MiB, several threads split it."""
        count, late = 40_000, 31_000
        scene = Scene().beat(1, 0, 1000, 100, count, skip=range(late, late + 6)).beat(2, 1, 1000, 90, count)
        scene.job_behind(late * 1000, 5000, 100, 1, 0, holder=3)
        path = self.file(Dat(scene.in_order()).v6())
        self.check(path.read_bytes(), ["summary", "stats --of rounds", "top --of rounds"])
        answers = self.json("why", "--jobs", 2, path)["answers"]
        self.assertEqual(columns(answers, "tid", "rounds", "culprit_tid"), [(1, count - 5, 3)])

    def test_a_finding_behind_many_late_rounds_that_do_not_matter(self):
        """Threads 1 and 2 have bursts of work at odd times, and share CPU 0 fairly. Their rounds miss
        far more beats than that of thread 3, which thread 4 holds up."""
        scene, time, dice = Scene(prios={4: 49}), 0, random.Random(1)
        for burst in range(12):
            for tid in [1, 2] * 40:
                time += dice.choice([30, 90, 400])
                scene.job(time, 20, tid, 0)
            scene.wake(time + 50, 1, 0).wake(time + 51, 2, 0).switch(time + 52, 0, 0, "R", 1)
            for step in range(1, 400):
                scene.switch(time + 52 + step * 100, 0, 2 - step % 2, "R", 1 + step % 2)
            scene.switch(time + 40_052, 0, 2, "S", 1).switch(time + 40_060, 0, 1, "S", 0)
            time += 41_000
        scene.beat(3, 1, 10_000, 100, 60, skip=(30, 31)).job_behind(300_000, 11_000, 100, 3, 1, holder=4)
        path = self.file(Dat(scene.in_order()).v6())
        self.check(path.read_bytes(), ["why"])
        self.assertEqual(columns(self.json("why", path)["answers"], "tid", "culprit_tid"), [(3, 4)])

    def test_a_finding_that_recurs_in_hundreds_of_rounds(self):
        """Thread 1 is late in every fifth round. It is preempted ten times, by thread 3 in a third of
        those rounds and otherwise by thread 2."""
        scene = Scene(prios={2: 49, 3: 49}).beat(1, 0, 10_000, 100, 3000, skip=range(0, 3000, 5))
        for number in range(600):
            start, holder = number * 50_000, 2 if number % 3 else 3
            scene.wake(start, 1, 0).switch(start + 10, 0, 0, "R", 1)
            for time in range(start + 15, start + 8000, 800):
                scene.waking(time, 0, holder, 0, by=1, context="irq").switch(time + 1, 0, 1, "R", holder)
                scene.switch(time + 795, 0, holder, "S", 1)
            scene.switch(start + 8020, 0, 1, "S", 0)
        path = self.file(Dat(scene.in_order()).v6())
        self.check(path.read_bytes(), ["why"])
        self.assertEqual(sorted(columns(self.json("why", path)["answers"], "culprit_tid", "late_rounds")),
                         [(2, 400), (3, 200)])

    def test_the_worst_of_many_late_threads(self):
        """Forty threads, each with a CPU and a culprit of its own, are late in 16 rounds."""
        scene = Scene(prios={100 + tid: 49 for tid in range(1, 41)})
        for tid in range(1, 41):
            scene.beat(tid, tid, 10_000, 100, 96, skip=range(3, 96, 6))
            for number in range(3, 96, 6):
                scene.job_behind(number * 10_000, 8000 + tid * 17 % 41 * 20, 100, tid, tid, 100 + tid)
        path = self.file(Dat(scene.in_order()).v6())
        self.check(path.read_bytes(), ["why"])
        worst = sorted(range(1, 41), key=lambda tid: -(tid * 17 % 41))[:3]
        self.assertEqual(columns(self.json("summary", path)["verdicts"], "tid", "culprit_tid"),
                         [(tid, 100 + tid) for tid in worst])

    def test_the_findings_of_many_traces(self):
        traces = sorted([*ROOT.glob("examples/*.dat"), *ROOT.glob("tests/traces/*.dat")]) * 2
        first, *others = (self.text("why", "--format=json", "--jobs", jobs, *traces) for jobs in (1, 4))
        self.assertIn("indexer", first)
        self.assertEqual(others, [first])

    def test_the_timechart_file(self):
        path, pages = self.file(Dat(schedule()).v6()), []
        for jobs in 1, 2, 7:
            self.run_whylate("view", "-o", page := self.folder / "page.html", "--jobs", jobs, path)
            pages.append(page.read_bytes())
        self.assertTrue(pages == [pages[0]] * 3)

    def test_packed_text_is_read_while_it_is_unpacked(self):
        text = ftrace(schedule()).encode()
        expected = self.text("log", self.file(text))
        self.assertGreater(len(text), 2 << 20)
        self.assertTrue(self.text("log", self.file(zstd(text))) == expected)
        packed = gzip.compress(text, 1)
        cut = self.run_whylate("log", self.file(packed[: len(packed) * 3 // 4]), status=3)
        self.assertIn("cannot be unpacked to its end", cut.err)
        self.assertGreater(cut.out.count("\n"), expected.count("\n") * 0.7)

    def test_uftrace(self):
        data = Uftrace(["f", "g"]).fork(0, 11)
        for time in range(10_000):
            data.call(time * 9, time * 9 + time % 8, 0, "f").call(time * 9, time * 9 + 2, 0, "g", tid=11)
        self.check(data.folder(), ["summary", "why --of calls", "stats --of calls", "events"])


add_tests(Jobs, lambda test, write: test.check(write(schedule())), {
    "trace_dat": [lambda events: Dat(events).v7("zstd")],
    "perf_data": [perf_file], "ctf": [ctf_folder], "perfetto": [perfetto], "text": [ftrace],
})
