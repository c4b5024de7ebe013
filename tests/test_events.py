"""Cutting a trace with `events`, and reports for each `--period`."""

from support import Dat, Script, Simulation, Test, columns, ctf_folder, dat_file, ftrace


class Events(Test):
    def setUp(self):
        self.script = Script().wait(0, 4, tid=1).wait(10, 6, tid=2, cpu=1).wait(20, 8, tid=1)

    def lines(self, *options):
        text = self.text("events", *options, self.file(Dat(self.script.events).v6()))
        return [line for line in text.splitlines() if not line.startswith("#")]

    def test_filters(self):
        for options, count in [
            ([], 9), (["--cpu", 1], 3), (["--tid", 1], 6), (["--comm", "t2"], 3), (["--limit", 2], 2),
            (["--event", "sched_wak*"], 3), (["--begin", "100.000010", "--end", "100.000020"], 4),
        ]:
            self.assertEqual(len(self.lines(*options)), count, options)

    def test_a_line_is_the_kernels_with_nine_decimals(self):
        self.assertRegex(self.lines()[0],
                         r"<idle>-0 .* \[000\] .* 100\.000000000: sched_wakeup: comm=t1 pid=1 prio=120 ")

    def test_other_events_keep_their_fields(self):
        self.script.add(30, 0, "block_thing", sector=77, op="read")
        self.assertRegex(self.lines()[-1], "block_thing: sector=77 op=read$")

    def test_awkward_names_come_back_and_stay_text(self):
        self.script = Script(names={1: "new\nline", 2: "esc\x1b[31m", 3: "back\\n"}).take_turns(3, 3)
        text = self.text("events", self.file(Dat(self.script.events).v6()))
        self.assertNotIn("\x1b", text)
        self.assertEqual(columns(self.rows("log", self.file(text)), "comm"), [*self.script.names.values()])


class CompleteCuts(Test):
    def setUp(self):
        self.path = self.file(Simulation(5, steps=4000), "whole")
        self.waits = self.rows("log", self.path)

    def cut(self, *options):
        return self.file(self.text("events", "--complete", *options, self.path))

    def test_each_wait_that_reaches_into_the_time_comes_back_with_its_holder(self):
        longest = max(self.waits[100:-100], key=lambda wait: wait["duration_ns"])
        start, end = longest["start_ns"] + longest["duration_ns"] // 2, longest["end_ns"] - 1
        cut = self.cut(*(f"--{name}={ns // 10**9}.{ns % 10**9:09}"
                         for name, ns in [("begin", start), ("end", end)]))
        found = [columns([row for row in self.rows("top", "--limit=100000", path)
                          if row["start_ns"] < end and row["end_ns"] > start],
                         "tid", "start_ns", "end_ns", "held_ns")
                 for path in (self.path, cut)]
        self.assertTrue(found[0])
        self.assertEqual(*found)
        self.assertLess(len(self.rows("log", cut)), len(self.waits) / 2)

    def test_a_threads_cut_has_its_waits_and_who_held_the_cpu(self):
        tid = self.waits[100]["tid"]
        self.assertEqual(self.rows("blame", "--tid", tid, self.cut("--tid", tid)),
                         self.rows("blame", "--tid", tid, self.path))

    def test_a_slice_that_crosses_only_the_grown_edge_keeps_its_own_ends(self):
        marks = [(0, "B|1|outer"), (10, "B|1|inner"), (30, "E|1"), (200, "E|1")]
        script = Script().wait(20, 80, tid=2, cpu=1)
        for time, text in marks:
            script.mark(time, text, by=1)
        script.events.sort(key=lambda event: event.time)
        self.path = self.file(Dat(script.events).v6(), "marked")
        cut = self.cut("--begin=+50us", "--end=+60us")
        self.assertEqual(columns(self.rows("top", "--of=calls", cut), "name", "duration_ns"),
                         [("outer", 200_000), ("inner", 20_000)])

    def test_a_disk_request_and_an_idle_state_that_cross_the_time_come_back(self):
        lines = [(0, "cpu_idle: state=1 cpu_id=1"), (10, "block_rq_issue: 8,0 W 4096 () 64 + 8 [a]"),
                 (70, "block_rq_complete: 8,0 W () 64 + 8 [0]"), (100, "cpu_idle: state=4294967295 cpu_id=1")]
        self.path = self.file("".join(f"  a-7 [000] 100.{us:06}: {body}\n" for us, body in lines), "io")
        cut = self.cut("--begin=+30us", "--end=+40us")
        for subject, length in ("disk", 60_000), ("power", 100_000):
            self.assertEqual(columns(self.rows("log", "--of", subject, cut), "duration_ns"), [length])

    def test_a_threads_own_switches_are_read_back(self):
        lines = [(0, "func_entry: func=nap depth=0"), (10, "context_switch: out=1 preempted=0"),
                 (70, "context_switch: out=0 preempted=0"), (100, "func_exit: func=nap depth=0")]
        self.path = self.file("".join(f"  a-7 [000] 100.{us:06}: {body}\n" for us, body in lines), "own")
        cut = self.cut("--begin=100.000060", "--end=100.000080")
        self.assertEqual(columns(self.rows("top", "--of=calls", cut), "comm", "duration_ns", "self_ns"),
                         [("a", 100_000, 40_000)])


class Periods(Test):
    JOB = 'job : $evt.$name == "job_begin" : $evt.$name == "job_end" && $evt.id == $begin.$evt.id'

    def setUp(self):
        """Jobs 1 (0 to 30) and 2 (15 to 50) overlap, and 3 never ends."""
        script = Script().add(0, 0, "job_begin", id=1, kind="a/b").wait(1, 2, tid=1)
        script.add(15, 0, "job_begin", id=2, kind="c").wait(16, 3, tid=1).add(25, 0, "step", id=2)
        script.add(30, 0, "job_end", id=1).wait(40, 4, tid=1).add(50, 0, "job_end", id=2).wait(51, 5, tid=1)
        self.events = script.add(60, 0, "job_begin", id=3, kind="c").wait(61, 6, tid=1).events

    def totals(self, *definitions, write=dat_file):
        options = [word for definition in definitions for word in ("--period", definition)]
        rows = self.rows("stats", *options, self.file(write(self.events)))
        return [(row["period_name"], row["total_ns"] // 1000) for row in rows]

    def test_instances_overlap_and_stay_open_in_any_format(self):
        for write in ftrace, dat_file, ctf_folder:
            self.assertEqual(self.totals(self.JOB, write=write), [("job", 5), ("job", 7), ("job", 6)])

    def test_the_end_defaults_to_the_next_begin(self):
        self.assertEqual(self.totals(': $evt.$name == "job_begin"'), [(None, 2), (None, 12), (None, 6)])

    def test_a_child_lies_in_its_parent(self):
        child = 'late(job) : $evt.$name == "step" && $evt.id == $parent.$begin.$evt.id : $evt.id == 99'
        self.assertIn(("late", 4), self.totals(self.JOB, child))

    def test_operators(self):
        for condition, total in [
            ('$evt.kind =* "a/*"', 20), ("$evt.id > 2", 6), ("$evt.id >= 2 && !($evt.id == 3)", 18),
            ("$evt.id < 1 || $evt.$payload.id == 3", 6), ('$evt.nothing != 1 && $evt.id <= 1', 20),
        ]:
            begin = f': $evt.$name == "job_begin" && ({condition})'
            self.assertEqual(self.totals(f"{begin} : $evt.id == 99"), [(None, total)], condition)

    def test_mistakes(self):
        path = self.file(Dat(self.events).v6())
        self.assert_refused("--period", "stats", "--period", ": $evt.id ==", path)
        self.assert_refused("--every", "stats", "--period", self.JOB, "--every", "1s", path)
        self.assertIn("period", self.run_whylate("stats", "--period", ": $evt.id == 99", path).err)
