"""The kernel's traps, one made-up trace each. Times are in microseconds."""

from support import Dat, Machine, Script, Test, columns, dat_file, ftrace, perf_script, report
from support.write_text import raw_wording


def in_us(rows, *names):
    return [(*(row[name] for name in names), row.get("duration_ns", row.get("held_ns")) / 1000)
            for row in rows]


class ModelTest(Test):
    def log(self, script, *names, options=(), write=ftrace):
        return in_us(self.rows("log", *options, self.file(write(script.events))), *names)

    def blame(self, script, *options, write=ftrace):
        rows = self.rows("blame", *options, self.file(write(script.events)))
        return in_us(rows, "holder", "by_name")

    def info(self, script):
        return self.json("info", self.file(script))


class Wakes(ModelTest):
    def test_a_wake_that_is_logged_twice_starts_one_wait(self):
        trace = Script().switch(0, 0, 0, "R", 1).wakeup(10, 0, 2, 0).wakeup(11, 0, 2, 0)
        self.assertEqual(self.log(trace.switch(30, 0, 1, "S", 2), "tid"), [(2, 20)])

    def test_a_waking_that_a_skewed_clock_puts_after_its_wakeup_is_no_second_wake(self):
        trace = Script().wait(0, 1, tid=2).wakeup(10, 0, 2, 0).waking(14, 1, 2, 0, by=7)
        self.assertEqual(self.log(trace.switch(30, 0, 0, "R", 2), "tid"), [(2, 1), (2, 20)])

    def test_a_wake_does_not_restart_a_preempted_wait(self):
        trace = Script().switch(0, 0, 1, "R+", 2).waking(10, 0, 1, 0).wakeup(11, 0, 1, 0)
        rows = self.log(trace.switch(30, 0, 2, "S", 1), "kind", "waker")
        self.assertEqual(rows, [("preempted", None, 30)])

    def test_a_waking_of_a_running_thread_gives_way_to_a_newer_one(self):
        trace = Script().switch(0, 0, 0, "R", 1).switch(0, 1, 0, "R", 2).waking(5, 1, 1, 0)
        trace.switch(10, 0, 1, "S", 0).waking(100, 1, 1, 0).switch(107, 0, 0, "R", 1)
        self.assertEqual(self.log(trace, "tid"), [(1, 7)])

    def test_a_waking_before_the_first_sight_of_the_switch_out(self):
        trace = Script().waking(0, 1, 1, 0, by=2).switch(3, 0, 1, "S", 0).wakeup(5, 0, 1, 0)
        self.assertEqual(self.log(trace.switch(9, 0, 0, "R", 1), "waker_tid"), [(2, 6)])

    def test_a_switch_in_without_a_wake_is_no_sample_and_is_counted(self):
        trace = Script().wait(0, 5, tid=1).switch(50, 0, 0, "R", 1)
        self.assertEqual(self.log(trace, "tid"), [(1, 5)])
        self.assertEqual(self.info(trace)["wakes_missing"], 1)

    def test_a_wake_after_its_switch_in_is_a_wait_of_zero(self):
        trace = Script().wait(0, 5, tid=1).switch(50, 0, 0, "R", 1).wakeup(52, 1, 1, 0, by=2)
        trace.switch(60, 0, 1, "S", 0).wait(900, 7, tid=1)
        self.assertEqual(self.log(trace, "tid"), [(1, 5), (1, 0), (1, 7)])
        self.assertIn("clocks disagree", " ".join(self.info(trace)["warnings"]))

    def test_a_sleeper_that_is_migrated_does_not_wait(self):
        trace = Script().wait(0, 5, tid=1).migrate(20, 1, 1, 0, 1).wait(100, 3, tid=1, cpu=1)
        self.assertEqual(self.log(trace, "cpu"), [(0, 5), (1, 3)])

    def test_wakers(self):
        trace = Script().switch(0, 1, 0, "R", 9)
        trace.waking(10, 1, 1, 0).switch(11, 0, 0, "R", 1)
        trace.waking(20, 1, 2, 0, context="irq").switch(21, 0, 1, "S", 2)
        trace.add(29, 1, "softirq_entry", context="softirq", vec=3)
        trace.waking(30, 1, 3, 0, context="softirq").switch(31, 0, 2, "S", 3)
        names = "waker_kind", "waker_tid", "waker", "waker_certain"
        self.assertEqual(self.log(trace, *names), [
            ("thread", 9, "t9", True, 1), ("irq", None, "irq", True, 1),
            ("softirq", None, "NET_RX", True, 1),
        ])
        self.assertEqual(self.log(trace, *names, write=perf_script), [
            ("thread", 9, "t9", False, 1), ("thread", 9, "t9", False, 1),
            ("softirq", None, "NET_RX", True, 1),
        ])

    def test_a_handed_over_wakeup_does_not_prove_its_waker(self):
        trace = Script().wakeup(0, 0, 1, 0, context="irq").switch(1, 0, 0, "R", 1)
        trace.wakeup(5, 0, 2, 1, context="irq").switch(6, 1, 0, "R", 2)
        self.assertEqual(self.log(trace, "waker_certain"), [(False, 1), (True, 1)])


class States(ModelTest):
    def kinds_after(self, idle_state, states, write):
        """Each thread leaves in its state; 100 us later it is woken, unless it is runnable."""
        trace = Script()
        for tid, (state, runnable) in enumerate(states, start=1):
            trace.switch(tid * 1000, 0, 0, idle_state, tid).switch(tid * 1000 + 1, 0, tid, state, 0)
            if not runnable:
                trace.wakeup(tid * 1000 + 100, 0, tid, 0)
            trace.switch(tid * 1000 + 101, 0, 0, idle_state, tid)
            trace.switch(tid * 1000 + 102, 0, tid, states[-1][0], 0)
        rows = self.rows("log", "--of", "states", "--min", "50us", self.file(write(trace.events)))
        kinds = dict(columns(rows, "tid", "kind"))
        return [kinds.get(tid, "dead") for tid in range(1, len(states) + 1)]

    def check(self, idle_state, expected, *writers):
        states = [(state, kind == "preempted") for state, kind in expected.items()]
        for write in writers:
            self.assertEqual(self.kinds_after(idle_state, states, write), list(expected.values()))

    def raw(self, events):
        return report(events, raw_wording)

    def test_raw_bits_before_4_14(self):
        expected = {0: "preempted", 512: "preempted", 1024: "preempted", 2048: "preempted",
                    4096: "preempted", 130: "blocked", 1026: "sleeping", 132: "stopped",
                    16: "dead", 32: "dead", 2: "blocked", 1: "sleeping"}
        self.check(0, expected, self.raw)

    def test_letters(self):
        expected = {"R+": "preempted", "D|K": "blocked", "D|W": "blocked", "D|N": "sleeping",
                    "W": "sleeping", "P": "sleeping", "T|K": "stopped", "t": "stopped",
                    "Z": "dead", "X": "dead", "S": "sleeping"}
        self.check("R", expected, ftrace)

    def test_a_state_that_is_not_known_is_never_runnable(self):
        self.check("R", {"K": "sleeping", "M": "sleeping", "K|W": "sleeping", "?": "sleeping",
                         "D|L": "blocked", "S": "sleeping"}, ftrace)
        self.check(0, {384: "sleeping", 1: "sleeping"}, self.raw)
        self.check(0, {16384: "sleeping", 1: "sleeping"}, self.raw, dat_file)

    def test_the_index_of_early_4_14(self):
        expected = {3: "stopped", 4: "stopped", 5: "dead", 6: "dead", 7: "sleeping", 8: "sleeping",
                    4096: "preempted", 2: "blocked", 1: "sleeping"}
        self.check(0, expected, self.raw, dat_file)

    def test_the_shifted_bits_of_4_15(self):
        expected = {1: "preempted", 256: "preempted", 4: "blocked", 8: "stopped", 64: "dead",
                    128: "sleeping", 2: "sleeping"}
        self.check(1, expected, self.raw, dat_file)
        # I and R+ are printed alike, and only a wake tells them apart.
        self.check("S", {"S": "preempted", "R+": "sleeping", "T": "blocked", "D": "sleeping"}, ftrace)

    def test_the_format_file_says_what_the_bits_mean(self):
        states = ('REC->prev_state & (1024-1) ? __print_flags(REC->prev_state & (1024-1), "|", '
                  '{ 1, "S"} , { 2, "D" }, { 64, "x" }, { 128, "K" }, { 256, "W" }, { 512, "P" }) : '
                  '"R", REC->prev_state & 1024 ? "+" : ""')
        expected = {1024: "preempted", 512: "sleeping", 64: "dead", 130: "blocked", 1: "sleeping"}
        self.check(0, expected, lambda events: Dat(events, Machine(states=states)).v6())

    def test_x_is_parked_if_the_thread_returns_and_dead_if_another_has_its_tid(self):
        trace = Script().wait(0, 1, tid=1).wait(10, 1, tid=2)
        for event in trace.events[2::3]:
            event.fields["prev_state"] = "x"
        trace.names[2] = "other"
        trace.wait(20, 1, tid=1).wait(30, 1, tid=2)
        rows = self.rows("stats", "--sort", "tid", self.file(trace))
        self.assertEqual(columns(rows, "comm", "count"), [("t1", 2), ("t2", 1), ("other", 1)])


class Interrupts(ModelTest):
    def waiting_behind_1(self):
        return Script().switch(0, 0, 2, "R", 1)

    def test_an_nmi_is_logged_at_its_end(self):
        trace = self.waiting_behind_1().add(50, 0, "nmi_handler", handler=0x1010, delta_ns=20000)
        trace.switch(100, 0, 1, "S", 2)

        def write(events):
            return Dat(events, kallsyms="1000 t perf_nmi\n2000 t other\n").v7("zstd")

        self.assertEqual(self.blame(trace, write=write), [("thread", "t1", 80), ("irq", "perf_nmi", 20)])

    def test_an_ipi_is_named_from_the_printk_formats(self):
        trace = self.waiting_behind_1().add(10, 0, "ipi_entry", reason=0xC0DE)
        trace.add(40, 0, "ipi_exit", reason=0xC0DE).switch(100, 0, 1, "S", 2)
        rows = self.blame(trace, write=lambda e: Dat(e, strings='0xc0de : "Timer broadcast"\n').v6())
        self.assertEqual(rows, [("thread", "t1", 70), ("irq", "Timer broadcast", 30)])

    def test_a_softirq_in_ksoftirqd_is_its_own_work(self):
        trace = Script(names={1: "ksoftirqd/0"}).switch(0, 0, 2, "R", 1).add(10, 0, "softirq_entry", vec=3)
        trace.add(90, 0, "softirq_exit", vec=3).switch(100, 0, 1, "S", 2)
        self.assertEqual(self.blame(trace), [("thread", "ksoftirqd/0", 100)])

    def test_a_switch_closes_handlers_and_a_stray_exit_is_ignored(self):
        trace = self.waiting_behind_1().add(5, 0, "irq_handler_exit", irq=4, ret=1)
        trace.add(10, 0, "irq_handler_entry", irq=9, name="acpi").switch(30, 0, 1, "S", 3)
        rows = self.blame(trace.switch(100, 0, 3, "S", 2))
        self.assertEqual(rows, [("thread", "t3", 70), ("irq", "acpi", 20), ("thread", "t1", 10)])

    def test_a_preempted_softirq_returns_with_its_thread(self):
        trace = self.waiting_behind_1().add(10, 0, "softirq_entry", vec=1)
        trace.switch(20, 0, 1, "R+", 3).switch(50, 0, 3, "S", 1).add(90, 0, "softirq_exit", vec=1)
        rows = self.blame(trace.switch(100, 0, 1, "S", 2), "--tid", 2)
        self.assertEqual(rows, [("softirq", "TIMER", 50), ("thread", "t3", 30), ("thread", "t1", 20)])

    def test_entries_whose_exits_were_not_recorded_take_no_time(self):
        trace = self.waiting_behind_1()
        for time in 10, 20, 30:
            trace.add(time, 0, "irq_work_entry", vector=246)
        self.assertEqual(self.blame(trace.switch(100, 0, 1, "S", 2)), [("thread", "t1", 100)])

    def test_the_first_switch_tells_who_held_the_cpu_before_it(self):
        trace = Script().wakeup(0, 1, 2, 0).switch(40, 0, 7, "R", 2)
        self.assertEqual(self.blame(trace), [("thread", "t7", 40)])


class Identity(ModelTest):
    def before_exec(self):
        trace = Script().wait(0, 1, tid=11).wakeup(10, 0, 10, 0).switch(12, 0, 0, "R", 10)
        trace.wakeup(20, 1, 11, 1).switch(23, 1, 0, "R", 11)
        return trace.about(30, 0, "sched_process_exit", 10)

    def check_exec(self, trace):
        trace.names[10] = "new"
        trace.add(70, 1, "sched_process_exec", by=10, filename="/bin/new", pid=10, old_pid=11)
        trace.switch(80, 1, 10, "S", 0).wait(90, 5, tid=10, cpu=1)
        path = self.file(trace)
        self.assertEqual(self.json("info", path)["warnings"], [])
        return columns(self.rows("stats", "--sort", "tid", path), "tid", "comm", "total_ns")

    def test_an_exec_takes_the_leaders_tid(self):
        rows = self.check_exec(self.before_exec().switch(40, 0, 10, "Z", 0))
        self.assertEqual(rows, [(10, "t10", 2000), (10, "new", 5000), (11, "t11", 4000)])

    def test_the_new_tid_can_leave_the_cpu_before_the_exec_event(self):
        trace = self.before_exec().switch(40, 0, 10, "Z", 0)
        trace.names[10] = "t11"
        trace.switch(50, 1, 10, "R+", 0).switch(57, 1, 0, "R", 10)
        self.assertIn((10, "new", 12000), self.check_exec(trace))

    def test_the_leader_can_die_under_the_threads_tid(self):
        trace = self.before_exec()
        trace.names[11] = "t10"
        self.assertIn((10, "new", 5000), self.check_exec(trace.switch(40, 0, 11, "Z", 0)))

    def test_a_row_has_the_last_name_and_an_interval_the_name_at_its_end(self):
        trace = Script().wait(0, 1, tid=1).wakeup(10, 0, 1, 0).switch(12, 0, 0, "R", 1)
        trace.add(13, 0, "task_rename", oldcomm="t1", newcomm="later", oom_score_adj=0)
        rows = self.rows("stats", "--comm", "t1", self.file(trace))
        self.assertEqual(columns(rows, "comm", "count"), [("later", 2)])

    def test_prios_are_in_order_of_appearance(self):
        trace = Script()
        for step, prio in enumerate([120, 130, 110, 120, -1]):
            trace.prios[1] = prio
            trace.wait(step * 10, 1, tid=1)
        rows = self.rows("stats", self.file(trace))
        self.assertEqual(rows[0]["prios"], [120, 130, 110, -1])


class Gaps(ModelTest):
    def test_a_gap_on_one_cpu_costs_the_waits_of_all_but_touching_it_is_no_overlap(self):
        trace = Script().wakeup(0, 0, 1, 0).switch(10, 0, 0, "R", 1).switch(10, 1, 0, "R", 9)
        trace.switch(11, 0, 1, "S", 0).wait(20, 2, tid=1)
        trace.lose(1, 5).switch(50, 1, 8, "S", 0).wait(50, 3, tid=1)
        for write in ftrace, dat_file:
            self.assertEqual(self.log(trace, "tid", write=write), [(1, 10), (1, 3)])
        info = self.info(trace)
        self.assertEqual((info["left_out"], info["contradictions"]), (1, 0))

    def test_a_running_interval_is_lost_only_on_the_cpu_of_the_gap(self):
        trace = Script().switch(0, 0, 0, "R", 1).switch(0, 1, 0, "R", 2).switch(30, 0, 1, "S", 0)
        trace.lose(1, 5).switch(50, 1, 2, "S", 0)
        self.assertEqual(self.log(trace, "tid", options=["--of", "states"]), [(1, 30)])

    def test_each_cpu_of_an_overwritten_buffer_starts_at_its_own_time(self):
        trace = Script().wait(0, 1, tid=1).wait(50, 2, tid=2, cpu=1).wait(60, 3, tid=1)
        header = "# entries-in-buffer/entries-written: 9/109   #P:2\n"
        path = self.file(ftrace(trace.events, header=header))
        self.assertEqual(self.durations(path), [2000, 3000])
        self.assertEqual(self.json("info", path)["lost_events"], 100)

    def test_a_contradiction_spoils_the_threads_it_names_and_no_other(self):
        trace = Script().switch(0, 0, 0, "R", 1).wakeup(5, 0, 2, 0).wakeup(5, 0, 3, 1)
        trace.switch(10, 0, 7, "S", 2).switch(20, 1, 0, "R", 3)
        self.assertEqual(self.log(trace, "tid"), [(3, 15)])
        info = self.info(trace)
        self.assertEqual((info["contradictions"], info["gaps"]), (1, 0))

    def test_a_thread_that_was_queued_during_a_missed_switch_may_have_run(self):
        trace = Script().switch(0, 0, 5, "R", 1).switch(10, 0, 7, "R", 2).switch(40, 0, 2, "S", 5)
        self.assertEqual(self.log(trace.switch(45, 0, 5, "S", 7), "tid"), [(7, 35)])

    def test_a_thread_that_runs_on_an_untraced_cpu_has_no_long_wait(self):
        trace = Script().switch(0, 0, 0, "R", 9).wakeup(10, 0, 1, 1).wakeup(5000, 0, 1, 1)
        trace.wakeup(9000, 0, 1, 0).switch(9004, 0, 9, "S", 1)
        self.assertEqual(self.log(trace, "tid"), [(1, 4)])

    def test_two_buffers_with_the_same_events(self):
        once = Script().wait(0, 5, tid=1).wait(10, 7, tid=1).events
        twice = [line for line in report(once).splitlines(True)[1:] for line in (line, "b: " + line)]
        result = self.run_whylate("log", "--format", "csv", self.file("".join(twice)))
        self.assertEqual((result.out.count("woken"), result.err), (2, ""))

    def test_starvation_shows_in_the_summary_and_is_no_sample(self):
        trace = Script().wait(0, 5, tid=1).switch(10, 0, 0, "R", 2).wakeup(20, 0, 1, 0)
        path = self.file(trace.add(900_020, 1, "cpu_idle", state=1, cpu_id=1))
        self.assertEqual(self.durations(path), [5000])
        starved = columns(self.json("summary", path)["open_waits"], "tid", "duration_ns", "by_tid")
        self.assertEqual(starved, [(1, 900_000_000, 2)])
        self.assertRegex(self.text(path), r"(?s)at least.*900 ms")
