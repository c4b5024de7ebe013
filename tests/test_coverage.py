"""When each CPU was recorded, one made-up trace for each rule. Times are microseconds."""

import dataclasses

from support import (Ctf, Dat, Perf, Script, Simulation, Test, columns, dat_file, ftrace, perf_file,
                     perf_script, report)
from support.write_perf import SwitchRecords

WRITERS = ftrace, perf_script, dat_file, perf_file
PERF = 9


class CoverageTest(Test):
    def waits(self, content, *options):
        rows = self.rows("log", *options, self.file(content))
        return [(tid, length / 1000) for tid, length in columns(rows, "tid", "duration_ns")]

    def assert_waits(self, script, expected, still_waiting=()):
        for write in WRITERS:
            self.assertEqual(self.waits(write(script.events)), expected)
            found = columns(self.json("stats", self.folder / "trace")["open_waits"], "tid", "duration_ns")
            self.assertEqual([(tid, length / 1000) for tid, length in found], list(still_waiting))


class Evidence(CoverageTest):
    def test_a_second_wake_starts_the_wait_again(self):
        trace = Script().wait(0, 1, tid=2).wakeup(10, 0, 2, 0).wakeup(5000, 0, 2, 0)
        self.assert_waits(trace.switch(5020, 0, 0, "R", 2), [(2, 1), (2, 20)])
        self.assertIn("no run between", self.run_whylate("stats", self.folder / "trace").err)

    def test_a_second_wake_also_costs_the_others_in_that_queue(self):
        trace = Script().wait(0, 1, tid=2).switch(5, 0, 0, "R", 3).switch(8, 0, 3, "R", 4).wakeup(10, 0, 2, 0)
        trace.wakeup(5000, 0, 2, 0).switch(5020, 0, 4, "S", 2).switch(5030, 0, 2, "S", 3)
        self.assertNotIn(3, dict(self.waits(ftrace(trace.events))))

    def test_a_thread_that_runs_from_the_start_may_be_woken_again_and_again(self):
        trace = Script().waking(0, 1, 2, 0, by=7).waking(90_000, 1, 2, 0, by=7).wakeup(90_001, 1, 3, 0, by=7)
        trace.switch(200_000, 0, 2, "S", 3)
        self.assert_waits(trace, [(3, 109_999)])
        self.assertEqual(self.json("info", self.folder / "trace")["warnings"], [])

    def paired(self):
        """Every wake has both its events, and CPU 1 logs the second."""
        trace = Script().migrate(0, 0, 2, 0, 1)
        for time in range(10, 4000, 100):
            trace.waking(time, 0, 2, 1).wakeup(time + 1, 1, 2, 1).switch(time + 2, 1, 0, "R", 2)
            trace.switch(time + 3, 1, 2, "S", 0)
        return trace.waking(5000, 0, 2, 1)

    def test_a_wake_that_lacks_its_second_event(self):
        usual = [(2, 2)] * 40
        self.assert_waits(self.paired().switch(900_000, 1, 0, "R", 2), usual)
        self.assert_waits(self.paired().wakeup(900_000, 0, 2, 0).switch(900_007, 0, 0, "R", 2), usual)
        path = self.file(self.paired().wait(900_000, 7, tid=3))
        self.assertEqual(self.json("stats", path)["open_waits"], [])
        self.run_whylate("check", "--tid=2", "--assert=max<1ms", path, status=3)

    def test_an_open_wait_that_lacks_it_while_its_cpu_idles(self):
        path = self.file(self.paired().wait(900_000, 7, tid=3, cpu=1))
        self.assertEqual(self.json("stats", path)["open_waits"], [])

    def test_a_thread_that_leaves_a_silent_cpu_with_no_migration(self):
        trace = Script().migrate(0, 0, 7, 0, 1).wakeup_new(10, 0, 2, 1).switch(20_000, 0, 0, "R", 2)
        self.assert_waits(trace, [])

    def test_a_pinned_thread_starves_whatever_another_cpu_has_lost(self):
        trace = self.paired().wakeup(5001, 1, 2, 1).switch(5002, 1, 0, "R", 5).switch(6000, 0, 0, "R", 6)
        trace.switch(800_000, 0, 7, "S", 0).wait(905_000, 9, tid=3)
        self.assert_waits(trace, [(2, 2)] * 40 + [(3, 9)], [(2, 900_010)])

    def test_a_second_event_that_is_only_late_is_part_of_the_wait(self):
        trace = self.paired().wakeup(900_000, 1, 2, 1).switch(900_002, 1, 0, "R", 2)
        self.assert_waits(trace, [(2, 2)] * 40 + [(2, 895_002)])

    def test_a_cpu_that_idles_has_not_the_thread_that_was_queued_before_its_first_event(self):
        self.assert_waits(Script().wakeup(0, 0, 2, 1).wait(100, 5, 3, cpu=1).wait(900_000, 5, 3, cpu=1),
                          [(3, 5), (3, 5)])

    def started_by_perf(self):
        """It enables CPU 0 and moves on, and CPU 1 is first seen with perf already on it."""
        return Script().switch(0, 0, PERF, "R+", 16).migrate(10, 0, PERF, 0, 1).switch(20, 0, 16, "S", 0)

    def test_a_wait_on_a_cpu_that_perf_has_not_yet_enabled(self):
        trace = self.started_by_perf().wakeup(100, 0, 2, 1).wait(200, 30, tid=3)
        trace.switch(2000, 1, PERF, "S", 2).switch(2001, 1, 2, "S", 0).wait(3000, 7, tid=2, cpu=1)
        self.assert_waits(trace, [(3, 30), (2, 7)])

    def test_the_same_if_the_thread_moves_before_that_is_known(self):
        trace = self.started_by_perf().wakeup(100, 0, 2, 1).migrate(900, 0, 2, 1, 0).switch(901, 0, 0, "R", 2)
        self.assert_waits(trace.switch(2000, 1, PERF, "S", 0), [])

    def test_starvation_is_known_up_to_where_perf_stops_the_cpu(self):
        trace = Script().switch(0, 0, 0, "R", 5).switch(0, 1, 0, "R", 6).wakeup(10, 0, 2, 0)
        trace.switch(900_010, 0, 5, "R", PERF).switch(903_000, 1, 6, "R", PERF).wakeup(903_500, 1, 4, 0)
        self.assert_waits(trace.add(904_000, 1, "cpu_idle", state=1, cpu_id=1), [], [(2, 900_000), (6, 1000)])


class SilenceIsNoEvidence(CoverageTest):
    def test_a_cpu_that_is_idle_for_long_costs_nothing(self):
        trace = Script().wait(0, 500, tid=2).wakeup(5_000_000, 0, 3, 1).switch(5_000_040, 1, 0, "R", 3)
        self.assert_waits(trace, [(2, 500), (3, 40)])

    def test_starvation_before_a_cpus_first_event(self):
        self.assert_waits(Script().wakeup(0, 0, 2, 1).switch(800_000, 1, 5, "S", 2), [(2, 800_000)])

    def test_starvation_after_a_cpus_last_event(self):
        trace = Script().switch(0, 1, 0, "R", 5).wakeup(10, 0, 2, 1).wait(800_000, 9, tid=3)
        self.assert_waits(trace, [(3, 9)], [(2, 800_000)])

    def test_a_ring_that_did_not_wrap(self):
        trace = Script()
        for time in range(0, 10_000, 100):
            trace.wait(time, 5, tid=2)
        events = trace.wait(20_000, 7, tid=3, cpu=1).events
        self.assertEqual(len(self.waits(Perf(events, backward=True).file())), 101)


class Stated(CoverageTest):
    def test_an_lttng_stream_whose_last_packets_are_missing(self):
        trace = Script().wait(0, 5, tid=2, cpu=1).add(1000, 0, "cpu_idle", state=1, cpu_id=0)
        trace.wakeup(2000, 0, 2, 1).wait(900_000, 9, tid=3)
        files = Ctf(trace.events).v1()
        self.assertEqual(len(self.json("stats", self.file(files))["open_waits"]), 1)
        short = Ctf(trace.events)
        short.events = trace.events[:4]
        files["kernel/channel0_1"] = short.v1()["kernel/channel0_1"]
        answer = self.json("log", self.file(files))
        self.assertEqual((columns(answer["rows"], "tid"), answer["open_waits"]), ([2, 3], []))

    def test_what_a_header_says_of_the_count(self):
        events = Script().wait(0, 5, tid=1).wait(10, 7, tid=2, cpu=1).events
        for counts, lost, words in [("6/6", 0, None), ("0/6", 0, None), ("30624/30624", 0, None),
                                    ("6/10", 4, "4 events were lost"), ("9/9", 0, "lacks 3 of the events"),
                                    ("0/9", 0, "lacks 3 of the events")]:
            header = f"# tracer: nop\n# entries-in-buffer/entries-written: {counts}   #P:4\n"
            info = self.json("info", self.file(ftrace(events, header=header)))
            self.assertEqual((info["lost_events"], bool(info["warnings"])), (lost, bool(words)), counts)
            self.assertIn(words or "", " ".join(info["warnings"]))

    def test_a_second_recording_that_was_overwritten_costs_the_first_nothing(self):
        first = Script().wait(0, 5, tid=1).wait(10, 6, tid=2, cpu=1)
        second = Script().wait(9000, 7, tid=1).wait(9100, 8, tid=2, cpu=1).wait(9200, 9, tid=1)
        header = "# tracer: nop\n# entries-in-buffer/entries-written: 9/99   #P:2\n"
        for text in (ftrace(first.events) + ftrace(second.events, header=header),
                     ftrace(second.events, header=header) + ftrace(first.events)):
            self.assertEqual(self.waits(text), [(1, 5), (2, 6), (2, 8), (1, 9)])

    def test_a_cut_of_two_recordings_keeps_the_gap(self):
        first = Script().switch(0, 0, 1, "R", 2).switch(4, 0, 2, "R", 1)
        second = Script().switch(9000, 0, 1, "R", 2).switch(9006, 0, 2, "R", 1)
        path = self.file(ftrace(first.events) + ftrace(second.events), "both")
        self.assertEqual(self.waits(self.text("events", path)), [(1, 4), (1, 6)])
        self.assertEqual(self.waits(self.export(path).read_bytes()), [(1, 4), (1, 6)])

    def test_joined_files_of_two_formats(self):
        first, second = Script().wait(0, 5, tid=1).events, Script().wait(9000, 7, tid=1).events
        for content in (Perf(first).file() + Dat(second).v7(), Dat(first).v6() + Perf(second).file(),
                        Dat(first).v7() + ftrace(second).encode()):
            self.assertEqual(self.waits(content), [(1, 5), (1, 7)])

    def test_perf_left_its_compressor_unflushed(self):
        perf = Perf(Simulation(1, cpus=1).events, compress=True)
        plain = Perf(perf.events).data()
        answer = self.json("log", self.file(perf.file(perf.squeezed(plain[:-20]))))
        self.assertFalse(answer["damaged"])
        self.assertGreater(len(answer["rows"]), 20)


class Buffers(CoverageTest):
    def setUp(self):
        self.trace = Script()
        for time in range(0, 3000, 1000):
            self.trace.wait(time, 20, tid=1).wait(time + 500, 300, tid=2)

    def test_each_has_other_threads(self):
        def buffer_of(event):
            return "one" if 1 in (event.tid, event.fields.get("pid"), event.fields.get("next_pid")) else "two"

        events = self.trace.events
        for content in report(events, buffer_of=buffer_of), Dat(events, buffer_of=buffer_of).v7():
            self.assertEqual(self.waits(content), [(1, 20), (2, 300)] * 3)

    def copied(self, delay_ns, events):
        copies = [dataclasses.replace(event, time=event.time + delay_ns) for event in events]
        both = sorted(self.trace.events + copies, key=lambda event: event.time)
        marked = set(map(id, copies))
        return report(both, digits=9, buffer_of=lambda event: "copy" * (id(event) in marked))

    def test_one_has_some_of_the_others_events(self):
        self.assertEqual(self.waits(self.copied(300, self.trace.events[4:14])), [(1, 20), (2, 300)] * 3)

    def test_they_are_on_clocks_that_differ(self):
        self.trace = Script()
        for step, time in enumerate(range(0, 60_000, 3000)):
            self.trace.wakeup(time, 0, 1 + step, 0).switch(time + 20, 0, 0, "R", 1 + step)
            self.trace.switch(time + 2500, 0, 1 + step, "S", 0)
        self.assertEqual(self.durations(self.file(self.copied(4_100_000, self.trace.events))), [20_000] * 20)
        self.assertIn("use different clocks", self.run_whylate("log", self.folder / "trace").err)


class SwitchEvents(CoverageTest):
    def setUp(self):
        self.simulation = Simulation(3, cpus=2, without=["change", "fork"])
        self.preempted = [(w.start, w.end, w.thread.tid, w.comm) for w in self.simulation.waits
                          if w.kind == "preempted"]

    def found(self, content):
        return columns(self.rows("log", self.file(content)), "start_ns", "end_ns", "tid", "comm")

    def test_of_all_cpus(self):
        self.assertEqual(self.found(SwitchRecords(self.simulation.events).file()), self.preempted)
        self.assertEqual(self.found(self.text("events", self.folder / "trace")), self.preempted)

    def test_of_one_thread(self):
        tid = self.preempted[0][2]
        content = SwitchRecords(self.simulation.events, [tid]).file()
        self.assertEqual(self.found(content), [wait for wait in self.preempted if wait[2] == tid])
        self.assertEqual(columns(self.rows("blame", self.folder / "trace"), "holder"), ["unknown"])

    def test_as_text_and_beside_the_tracepoint(self):
        def lines(time, leaver, comer, how):
            start = f"[000] 100.{time:06}: PERF_RECORD_SWITCH_CPU_WIDE"
            return (f" t{leaver} {leaver} {start} OUT {how:7}  next pid/tid: {comer:5}/{comer}\n"
                    f" t{comer} {comer} {start} IN           prev pid/tid: {leaver:5}/{leaver}\n")

        records = lines(1, 1, 2, "preempt"), lines(61, 2, 1, "")
        self.assertEqual(self.waits("".join(records)), [(1, 60)])
        self.assertEqual(columns(self.rows("blame", self.folder / "trace"), "by_name"), ["t2"])
        events = Script().switch(0, 0, 1, "R", 2).switch(60, 0, 2, "S", 1).events
        both = "".join(perf_script([event]) + text for event, text in zip(events, records))
        self.assertEqual(self.waits(both), [(1, 60)])
        self.assertEqual(self.json("info", self.folder / "trace")["event_counts"], {"sched_switch": 2})


class OpenWaits(Test):
    def test_every_view_tells_of_a_thread_that_still_waits(self):
        trace = Script().wait(0, 5, tid=1).switch(10, 0, 0, "R", 2).wakeup(20, 0, 1, 0)
        path = self.file(trace.add(900_020, 1, "cpu_idle", state=1, cpu_id=1))
        for command in ("stats", "top", "hist", "blame", "blame --by cause", "log", "why", "summary",
                        "why --of waits", "stats --of rounds", "check --assert max<1s", f"diff {path}",
                        "stats --of states"):
            answer = self.json(*command.split(), path)
            longest = columns(answer["open_waits"], "tid", "duration_ns")[0]
            self.assertEqual(longest, (1, 900_000_000), command)
            self.assertIn("t1 (1) for at least 900 ms", self.run_whylate(*command.split(), path).err, command)
        self.assertEqual(self.json("stats", "--tid", 2, path)["open_waits"], [])


class Boosts(Test):
    def test_lttng_logs_the_end_of_a_boost_with_the_priority_still_boosted(self):
        def answer(logged):
            trace = Script(prios={2: 50}).switch(0, 0, 0, "R", 1)
            for time, old, new in (10, 120, 10), (20, 10, logged):
                trace.add(time, 0, "sched_pi_setprio", comm="t1", pid=1, oldprio=old, newprio=new)
            trace.wakeup(30, 0, 2, 0).switch(5030, 0, 1, "S", 2)
            path = self.file(Ctf(trace.events).v1())
            return [self.rows(*command, path)[0]["cause"] for command in (["blame", "--by=cause"], ["why"])]

        right = answer(120)
        self.assertNotIn("outranked", right)
        self.assertEqual(answer(10), right)
