"""check, and views of many traces. Times are microseconds."""

from support import EXAMPLE, Dat, Script, Test, columns, ftrace, waiting


class Check(Test):
    def check(self, status, path, *assertions, options=()):
        return self.rows("check", *(f"--assert={text}" for text in assertions), *options, path, status=status)

    def test_each_measure_holds_up_to_its_figure_and_no_further(self):
        path = self.file(waiting(range(1, 201)))
        for measure, figure in [("min", "1us"), ("max", "200us"), ("avg", "100.5us"), ("total", "20.1ms"),
                                ("count", "200"),
                                ("p50", "100us"), ("p99", "198us"), ("p99.9", "200us"), ("p999", "200us"),
                                ("p90", "180us"), ("p0.5", "1us"), ("p100", "200us"), ("stdev", "57879ns")]:
            with self.subTest(measure):
                rows = self.check(1, path, *(f"{measure} {sign} {figure}" for sign in ("<", "<=", ">", ">=")))
                self.assertEqual(columns(rows, "result"), ["fail", "pass", "fail", "pass"])
                self.assertEqual(rows[0]["value"], rows[0]["limit"])
        self.check(0, path, "p99<199us", "max<1ms")

    def test_a_failure_comes_with_why_for_the_worst(self):
        text = self.text("check", "--assert", "p99<1ms", "--comm", "victim", EXAMPLE, status=1)
        self.assertIn(self.text("why", "--of", "waits", "--comm", "victim", EXAMPLE).splitlines()[0], text)
        self.assertEqual(self.text("check", "--assert", "p99<1ms", "--comm", "victim", "-",
                                   input=EXAMPLE.read_bytes(), status=1), text)

    def test_every_group_must_hold(self):
        path = self.file(waiting([500], 2, "video", waiting([5] * 200)))
        self.check(0, path, "p99<100us")
        rows = self.check(1, path, "p99<100us", options=["--by", "thread"])
        self.assertEqual(columns(rows, "comm", "result", "worst_tid"),
                         [("audio", "pass", None), ("video", "fail", 2)])

    def test_it_never_passes_on_nothing(self):
        path = self.file(waiting([5]))
        self.assertIn("no interval matches",
                      self.run_whylate("check", "--assert=count<5", "--cpu=7", path, status=3).err)
        self.check(3, path, "max<1s", options=["--min", "1ms"])
        self.check(3, path, "count<1", options=["--comm", "audio", "--begin", "+1s"])
        self.check(3, path, "stdev<1s")
        self.check(3, path, "max<1s",
                   options=[self.file(waiting([5], name="other"), "other"), "--comm=audio"])

    def test_damage_leaves_all_undecided_but_what_is_already_broken(self):
        cut = self.file(Dat(waiting([50] * 500).events).v6()[:-5000])
        self.assertEqual(columns(self.check(3, cut, "max<1s", "p50<1us"), "result"), ["undecided"] * 2)
        self.assertEqual(columns(self.check(1, cut, "max<1us", "max<1s"), "result"), ["fail", "undecided"])

    def test_only_a_matching_wait_that_is_left_out_keeps_it_from_passing(self):
        script = waiting([5], 2, "video", waiting([5])).wakeup(100, 0, 1, 0).lose(0, 3)
        script.switch(200, 0, 0, "R", 1)
        path = self.file(script.switch(201, 0, 1, "S", 0))
        self.check(3, path, "max<1s")
        self.check(3, path, "max<1s", options=["--comm", "audio", "--max", "10us"])
        self.check(0, path, "max<1s", options=["--comm", "video"])
        self.check(0, path, "max<1s", options=["--end", "+50us"])

    def test_a_thread_that_still_waits_can_break_a_maximum(self):
        path = self.starved(finished=1)
        self.check(0, path, "max<=1ms", "p50<10us", options=["--comm", "audio"])
        self.assertEqual(columns(self.check(1, path, "max<1ms"), "value", "at_least"), [(1_000_000, True)])
        self.check(1, path, "max<1ms", options=["--begin", "+50us"])
        self.assertIn("at least 1.00 ms late", self.text("check", "--assert=max<1ms", path, status=1))

    def starved(self, finished=3):
        """So many waits of 5, and one that has lasted 1,000 at the end."""
        script = waiting([5] * finished).switch(90, 0, 0, "R", 2).wakeup(100, 0, 1, 0)
        return self.file(script.add(1100, 0, "tick", n=1))

    def test_an_open_wait_counts_wherever_its_lower_bound_decides(self):
        audio = ["--comm", "audio"]
        for broken, bound in [("total<1ms", 1_015_000), ("avg<250us", 253_750), ("p99<1ms", 1_000_000),
                              ("count<4", 4), ("stdev<400us", 497_500)]:
            rows = self.check(1, self.starved(), broken, options=audio)
            self.assertEqual(columns(rows, "value", "at_least"), [(bound, True)], broken)
        self.check(0, self.starved(), "total<2ms", "avg<260us", "p75<6us", "min<6us", "max>900us", "count>3",
                   options=audio)
        self.check(1, self.starved(), "count<1", options=[*audio, "--min", "500us"])
        self.check(0, self.starved(), "count<1", options=[*audio, "--min", "2ms"])
        self.check(1, self.starved(), "max<1ms", options=[*audio, "--max", "1s"])

    def test_an_open_wait_counts_up_to_a_later_gap_and_in_its_own_period(self):
        script = waiting([5]).switch(90, 0, 0, "R", 2).wakeup(100, 0, 1, 0).add(1100, 1, "tick", n=1)
        path = self.file(script.lose(1, 5).add(1200, 1, "tick", n=1))
        rows = self.check(1, path, "max<1ms", options=["--tid", 1])
        self.assertEqual(columns(rows, "value"), [1_000_000])
        period = 'p : $evt.$name == "sched_wakeup" : $evt.$name == "sched_switch"'
        rows = self.check(1, self.starved(), "total<1ms", options=["--tid", 1, "--period", period])
        self.assertEqual(columns(rows, "period", "result")[-1], (4, "fail"))

    def test_no_interval_that_long_is_a_count_of_zero(self):
        path = self.file(waiting([5]).switch(20, 1, 0, "R", 7).add(30, 1, "tick", n=1))
        for options in ["--comm", "audio"], [], ["--by", "thread"], ["--tid", 7]:
            rows = self.check(0, path, "count<1", "total<1ms", options=["--min", "1ms", *options])
            self.assertEqual(columns(rows, "value"), [0, 0])
        self.check(1, path, "count>0", options=["--min", "1ms"])
        self.assertEqual(columns(self.check(0, path, "count<1", options=["--min=1ms", "--by=thread"]), "tid"),
                         [None])
        handled = waiting([5]).add(20, 0, "softirq_entry", vec=1).add(30, 0, "softirq_exit", vec=1)
        self.check(3, self.file(handled), "count<1", options=["--comm=audio", "--of=irqs", "--kind=nmi"])

    def test_every_name_and_id_must_match_a_thread(self):
        path = self.file(waiting([5], 2, "a,b", waiting([5])))
        for option, words in [("--comm=audoi,a*", "--comm 'audoi'"), ("--tid=1,77", "--tid 77"),
                              ("--comm=x", "--comm 'x'")]:
            err = self.run_whylate("check", "--assert=max<1s", option, path, status=3).err
            self.assertIn(f"cannot be decided: no thread matches {words}", err)
        self.check(1, path, "max<1us", options=["--comm=audoi,a*"])
        self.check(0, path, "max<1s", options=["--comm=a,b", "--comm=audio"])

    def test_a_gap_can_hide_waits_as_long_as_itself(self):
        script = waiting([5] * 3).lose(0, 90_000).add(60_000, 0, "tick", n=1)
        path = self.file(waiting([5] * 3, script=script))
        rows = self.check(3, path, "max<50ms", "p50<50ms", "total<1s", "count<99")
        self.assertEqual(columns(rows, "result"), ["undecided"] * 4)
        self.check(3, path, "count<1", options=["--min", "50ms"])
        self.check(0, path, "count<1", options=["--min", "70ms"])
        self.check(0, path, "max<70ms")
        self.check(0, path, "max<1ms", options=["--begin", "+60ms"])
        self.check(1, path, "max<1us")

    def test_events_that_are_missing_at_either_end_can_hide_anything(self):
        events = waiting([5] * 3).events
        for counts in "9/900", "90/90":
            header = f"# entries-in-buffer/entries-written: {counts}   #P:1\n"
            self.check(3, self.file(ftrace(events, header=header)), "max<1h")
        self.check(3, self.file(Dat(events[3:], unkept=events[:3]).v6()), "max<1h")
        self.check(0, self.folder / "trace", "max<1h", options=["--begin", "+1us"])

    def test_a_switch_in_with_no_wake_may_have_waited_since_its_switch_out(self):
        script = waiting([5] * 200)
        path = self.file(script.switch(script.end() + 2000, 0, 0, "R", 1))
        self.assertIn("audio (1) may have waited for up to 2.00 ms",
                      self.run_whylate("check", "--assert=max<1ms", path, status=3).err)
        self.check(3, path, "total<2ms")
        self.check(0, path, "max<=2ms", "p99<10us", "total<=3ms")
        self.check(1, path, "p50<1us")

    def test_without_wakes_only_preemption_can_be_checked(self):
        script = Script().switch(0, 0, 1, "R", 2).switch(5, 0, 2, "S", 1).switch(9, 0, 1, "S", 0)
        path = self.file(script.add(9000, 0, "tick", n=1))
        self.check(3, path, "max<1ms", options=["--tid", 1])
        self.check(0, path, "max<1ms", options=["--tid", 1, "--kind", "preempted"])

    def test_a_slow_call_is_explained(self):
        events = Script().switch(0, 0, 0, "R", 1).mark(1, "B|1|draw").mark(901, "E|1").events
        text = self.text("check", "--func=draw", "--assert=max<1us", self.file(Dat(events).v6()), status=1)
        self.assertIn("draw took 900 us", text)

    def test_a_bad_limit_is_refused(self):
        for text, words in [("p99", "in quotes"), ("p99<200", "its unit"), ("p0<1s", "percentile"),
                            ("p101<1s", "percentile"), ("worst<1s", "must start"),
                            ("count<1ms", "whole number"), ("max<1ms<2ms", "its unit")]:
            self.assert_refused(words, "check", "--assert", text, EXAMPLE)
        self.assert_refused("give a limit", "check", EXAMPLE)


class Many(Test):
    def setUp(self):
        self.a = str(self.file(waiting([10, 30], behind="hog"), "a"))
        lossy = waiting([20, 50], 5, script=waiting([7], 1, "video", Script(origin=7 * 10**9)),
                        behind="bully")
        self.b = str(self.file(Dat(lossy.lose(0, 4).add(900, 0, "tick", n=1).events).v6(), "b"))

    def test_names_are_pooled_and_threads_are_not(self):
        rows = self.rows("stats", "--by=comm", self.a, self.b)
        self.assertEqual(columns(rows, "comm", "count", "p50_ns", "max_in"),
                         [("audio", 4, 20_000, self.b), ("video", 1, 7000, self.b)])
        self.assertEqual(columns(self.rows("stats", self.a, self.b), "trace", "tid", "comm", "count"),
                         [(self.b, 5, "audio", 2), (self.a, 1, "audio", 2), (self.b, 1, "video", 1)])
        self.assertEqual(columns(self.rows("stats", "--by=trace", self.a, self.b), "trace", "total_ns"),
                         [(self.a, 40_000), (self.b, 77_000)])
        self.assertEqual(len(self.rows("stats", "--all", self.a, self.b)), 5)

    def test_each_row_has_the_names_of_its_own_trace(self):
        self.assertEqual(columns(self.rows("top", "--limit=2", self.a, self.b), "trace", "tid", "by_name"),
                         [(self.b, 5, "bully"), (self.a, 1, "hog")])
        rows = self.rows("hist", "--blame", "--comm=audio", self.a, self.b)
        self.assertEqual(set(columns(rows, "trace", "by_name")), {(self.a, "hog"), (self.b, "bully")})
        self.assertEqual(sum(columns(self.rows("hist", "--scale=linear", self.a, self.b), "count")), 5)

    def test_each_trace_has_its_own_windows(self):
        options = ["stats", "--every=40us", "--begin=+5us", "--by=total"]
        alone = [{"trace": path, **row} for path in (self.a, self.b) for row in self.rows(*options, path)]
        self.assertEqual(self.rows(*options, self.a, self.b), alone)

    def test_a_message_names_its_trace(self):
        self.assertIn(f"{self.b}: 4 events were lost", self.run_whylate("stats", self.a, self.b).err)
        self.assert_refused("nowhere: No such file", "diff", self.a, "nowhere")
        self.assert_refused("give one trace", "log", self.a, self.b)
        self.assert_refused("only one of the traces", "stats", "-", "-")
