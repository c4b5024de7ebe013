"""export, read back by whylate and decoded by protoc."""

import codecs
import re
from collections import Counter

from support import (ENTRY, EXAMPLE, EXIT, LAB, PUBLIC, ROOT, TRACES, Dat, Script, Simulation, Test, Uftrace,
                     columns, ctf_folder, dat_file, ftrace, needs, needs_shared, peer, perf_file, perfetto)
from support.write_android import Loss

WAIT = "start_ns", "end_ns", "kind", "tid", "comm", "prio", "cpu", "waker_tid", "waker"
NAMED = "start_ns", "end_ns", "kind", "name", "cpu"


def decode(path):
    with open(path, "rb") as trace:
        return peer("protoc", "--decode=Trace", "perfetto.proto", cwd=ROOT / "tests" / "support", stdin=trace)


def names_in_perfetto(path):
    """
    The name that Perfetto shows for each switch to a thread, by time and tid. It keeps one name for
    a thread. A process tree's overrules those of ftrace events, and otherwise the latest counts. A
    tid starts a new thread at task_newtask, or after sched_process_free.
    """
    text, threads, shown = decode(path), {}, {}

    def name(tid, text, priority):
        thread = threads.setdefault(tid, {"priority": 0})
        if priority >= thread["priority"]:
            thread.update(name=codecs.escape_decode(text)[0].decode(), priority=priority)
        return thread

    for tid, text_of_name in re.findall(r'threads \{\s*tid: (\d+)\s*name: "(.*)"', text):
        name(tid, text_of_name, 2)
    events = re.findall(r"timestamp: (\d+)\n(?: {6}\w+: \d+\n)* {6}(\w+) \{\n((?: {8}.*\n)*)", text)
    for time, kind, body in sorted(events, key=lambda event: int(event[0])):
        fields = dict(re.findall(r'(\w+): "?(.*?)"?$', body, re.M))
        if kind in ("task_newtask", "sched_process_free"):
            threads.pop(fields["pid"], None)
        if kind in ("task_newtask", "task_rename"):
            name(fields["pid"], fields.get("newcomm", fields.get("comm")), 1)
        if kind == "sched_switch":
            if "prev_comm" in fields:
                name(fields["prev_pid"], fields["prev_comm"], 1)
            shown[int(time), int(fields["next_pid"])] = name(fields["next_pid"], fields["next_comm"], 1)
    return {switch: thread["name"] for switch, thread in shown.items()}


class Export(Test):
    def assert_same(self, path, subject="waits", names=WAIT):
        before, after = (columns(self.rows("log", "--of", subject, each), *names)
                         for each in (path, self.export(path)))
        self.assertTrue(before)
        self.assertEqual(after, before)

    def test_random_schedules_come_back_even_with_ties(self):
        for seed, tick, write in (1, 1000, ftrace), (2, 1, ctf_folder):
            path = self.file(write(Simulation(seed, steps=30_000, tick=tick, cpus=5).events))
            self.assert_same(path)
            self.assert_same(path, "irqs", NAMED)
            self.assertEqual(self.rows("blame", self.export(path)), self.rows("blame", path))

    def test_a_trace_with_only_wakeups_gains_the_wakings_that_the_ui_needs(self):
        path = self.file(Dat(Simulation(4, without=["sched_waking"]).events).v6())
        self.assert_same(path)
        counts = self.json("info", self.export(path))["event_counts"]
        self.assertEqual(counts["sched_waking"], counts["sched_wakeup"])

    def test_real_recordings_come_back(self):
        for name in "storm", "relay", "healthy":
            path = TRACES / f"{name}.dat"
            self.assert_same(path)
            self.assert_same(path, "irqs", NAMED)
            self.assert_same(path, "power", NAMED)
        self.assertEqual(self.rows("why", "--from=timer", self.export(path)),
                         self.rows("why", "--from=timer", path))

    def test_gaps_stay_where_they_were(self):
        script = Script().wait(0, 5, 1).wakeup(10, 0, 1, 0).lose(0, 3).switch(50, 0, 0, "R", 1)
        script.switch(51, 0, 1, "S", 0).wait(60, 5, 1).wait(70, 5, 2, cpu=1)
        self.assert_same(self.file(script))
        self.assertEqual(self.json("info", self.folder / "out.pftrace")["left_out"], 1)
        tail = ftrace(script.events) + "CPU:0 [LOST 2 EVENTS]\n"
        self.assert_same(self.file(tail))
        self.assertEqual(self.json("info", self.folder / "out.pftrace")["gaps"], 2)

    def test_a_gap_that_ends_before_its_cpus_next_event_still_does(self):
        script = Script().wait(112, 1, 1, cpu=1).wait(101, 4, 3, cpu=2).wait(120, 7, 3, cpu=2)
        events = sorted(script.wait(300, 5, 1, cpu=1).wait(310, 6, 2).events, key=lambda event: event.time)
        path = self.file(perfetto(events, drain_ns=100_000, loss=Loss("overwritten", range(1)), end_field=10))
        self.assertEqual(self.durations(self.export(path)), [7000, 5000, 6000])

    @needs("protoc")
    def test_perfetto_shows_each_threads_last_name_even_if_tids_are_reused(self):
        simulation = Simulation(2, steps=6000, cpus=4, opening_switches=True)
        expected = {(wait.end, wait.thread.tid): wait.thread.comm for wait in simulation.waits}
        threads = {wait.thread for wait in simulation.waits}
        self.assertGreater(len(threads), len({thread.tid for thread in threads}))
        for write in (ftrace, dat_file, perf_file, ctf_folder, lambda events: perfetto(events, compact=True)):
            for without in (), ("task_newtask",), ("task_newtask", "sched_process_fork"):
                with self.subTest(write=write, without=without):
                    path = self.file(write([e for e in simulation.events if e.name not in without]))
                    shown = names_in_perfetto(self.export(path))
                    self.assertEqual({switch: shown[switch] for switch in expected}, expected)
                    self.assert_same(path)

    @needs("protoc")
    def test_a_tid_is_freed_for_its_heir_even_if_its_last_switch_is_missing(self):
        script = Script().wait(0, 5, 1).switch(10, 0, 0, "R", 2)
        script.add(11, 0, "sched_process_fork", parent_comm="t2", parent_pid=2, child_comm="t2", child_pid=1)
        script.names[1] = "heir"
        script.wakeup_new(12, 0, 1, 0).switch(20, 0, 2, "S", 1)
        shown = names_in_perfetto(self.export(self.file(script)))
        self.assertEqual((shown[script.ns(5), 1], shown[script.ns(20), 1]), ("t1", "heir"))

    @needs_shared
    @needs("protoc")
    def test_perfetto_shows_the_names_that_threads_gave_themselves(self):
        for name in "trace-v6.dat", "perf.data", "lttng", "report.txt":
            with self.subTest(name):
                shown = names_in_perfetto(self.export(LAB / "hog" / name))
                self.assertLessEqual({"victim", "rt-hog"}, set(shown.values()))

    def test_calls_nest_even_if_they_start_together_or_their_caller_never_returns(self):
        trace = Uftrace(["main", "a", "b"])
        trace.record(0, ENTRY, 0, "main").record(5, ENTRY, 1, "a").call(5, 7, 2, "b").call(7, 9, 2, "a")
        trace.record(9, EXIT, 1, "a").call(9, 12, 1, "b")
        self.assert_same(self.file(trace.folder()), "calls", ("start_ns", "end_ns", "name", "tid", "self_ns"))

    def test_a_stretch_has_the_waits_within_it(self):
        rows = self.rows("log", self.export(EXAMPLE, "--begin=+0.3s", "--end=+0.6s"))
        start = self.json("info", EXAMPLE)["start_ns"] + 3 * 10**8
        within = [row for row in self.rows("log", "--end=+0.6s", EXAMPLE) if row["start_ns"] >= start]
        self.assertEqual(columns(rows, *WAIT[:5]), columns(within, *WAIT[:5]))
        self.assert_refused("no event in that time", "export", "-o", self.folder / "none", "--begin=+9s",
                            EXAMPLE)

    def test_it_needs_a_file_that_is_not_its_input(self):
        path = self.file(EXAMPLE.read_bytes())
        self.assert_refused("-o FILE", "export", path)
        self.assert_refused("name another file", "export", "-o", path, path)
        self.assert_refused("No space left", "export", "-o", "/dev/full", path)

    @needs("protoc")
    def test_it_has_only_fields_of_perfettos_schema(self):
        simulation = Simulation(3, steps=4000)
        for path in TRACES / "storm.dat", self.file(Dat(simulation.events).v6()):
            text = decode(self.export(path))
            self.assertEqual(re.findall(r"^ *\d+[: ].*", text, re.M), [])
        self.assertEqual(sorted(map(int, re.findall(r"next_pid: (\d+)", text))),
                         sorted(event.fields["next_pid"] for event in simulation.events
                                if event.name == "sched_switch"))

    @needs_shared
    @needs("protoc")
    def test_that_schema_reads_what_perfetto_itself_wrote(self):
        path = PUBLIC / "perfetto" / "api32_startup_warm.perfetto-trace"
        own, ours = decode(path), decode(self.export(path))
        for pattern in (r"cpu_idle \{[^}]*", r"cpu_frequency \{[^}]*", r"task_newtask \{\s*pid.*\s*comm.*",
                        r'buf: "B[^\\"]*'):
            self.assertTrue(re.search(pattern, own), pattern)
            self.assertEqual(Counter(re.findall(pattern, own)) - Counter(re.findall(pattern, ours)),
                             Counter())

    @needs_shared
    def test_each_recorders_waits_come_back(self):
        for name in ("hog/perf.data", "hog/lttng", "lifecycle/trace.dat", "irq/perf.data", "lost/dropped.dat",
                     "lost/lttng", "lost/overwritten.dat", "instances/trace.dat"):
            with self.subTest(name):
                self.assert_same(LAB / name)
