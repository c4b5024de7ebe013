"""Each rule of docs/why.md, on a trace written by hand. Times are microseconds."""

from collections import Counter

from support import ORIGIN, Ctf, Script, Test, columns, ftrace, perf_script, perfetto
from support.write_android import field

IRQ = {"context": "irq"}


def at(time):
    return f"{(ORIGIN + time * 1000) / 10**9:.6f}"


class Why(Test):
    def setUp(self):
        """Thread 1, the victim, goes to sleep at 0, and CPUs 0 and 1 idle."""
        self.script = Script().switch(-10, 1, 90, "S", 0).switch(-10, 0, 0, "R", 1).switch(0, 0, 1, "S", 0)

    def path(self):
        return self.file(self.script)

    def parts(self, *options, tid=1):
        rows = self.rows("why", "--of", "waits", "--tid", tid, "--limit", 1, *options, self.path())
        return [((row["start_ns"] - ORIGIN) // 1000, row["duration_ns"] // 1000, row["tid"], row["cause"],
                 row["by_name"]) for row in rows]

    def answer(self, *options):
        return self.json("why", "--of", "waits", "--tid", 1, *options, self.path())["answers"][0]

    def causes(self):
        return [part[3:] for part in self.parts()]


class Holders(Why):
    def test_priorities_decide_the_cause(self):
        for own, holder, cause in [
            (120, 49, "outranked"), (50, 49, "outranked"), (0, -1, "outranked"), (49, 49, "shared"),
            (120, 100, "shared"), (100, 139, "shared"), (49, 50, "not-preempted"), (49, 120, "not-preempted"),
        ]:
            self.script = Script(prios={1: own, 2: holder})
            self.script.switch(0, 0, 1, "S", 2).waking(10, 0, 1, 0, **IRQ).switch(5010, 0, 2, "S", 1)
            self.assertEqual(self.parts(), [(10, 5000, 1, cause, "t2")], (own, holder))

    def test_a_holder_has_the_priority_of_that_time(self):
        self.script.prios = {1: 60, 2: 19}
        self.script.switch(5, 0, 0, "R", 2).waking(10, 0, 1, 0, **IRQ)
        self.script.add(500, 0, "sched_pi_setprio", comm="t2", pid=2, oldprio=19, newprio=120)
        self.script.prios[2] = 120
        self.script.switch(510, 0, 2, "R", 1)
        self.assertEqual(self.causes(), [("outranked", "t2")])

    def test_handlers_and_the_idle_state(self):
        script = self.script.add(1, 0, "cpu_idle", state=3, cpu_id=0).waking(10, 1, 1, 0, **IRQ)
        script.add(20, 0, "irq_handler_entry", irq=5, name="eth0", **IRQ)
        script.add(30, 0, "irq_handler_exit", irq=5, ret=1, **IRQ).add(30, 0, "softirq_entry", vec=3)
        script.add(3000, 0, "softirq_exit", vec=3).add(3000, 0, "cpu_idle", state=2**32 - 1, cpu_id=0)
        script.switch(3000, 0, 0, "R", 1)
        self.assertEqual(self.causes(), [("idle-exit", "state 3"), ("irq", "eth0"), ("softirq", "NET_RX")])

    def test_idle_states_are_sorted_by_name_too(self):
        for start, state, length in [(0, 3, 500), (1000, 1, 100)]:
            self.script.add(start + 1, 0, "cpu_idle", state=state, cpu_id=0)
            self.script.waking(start + 10, 1, 1, 0, **IRQ)
            self.script.add(start + length, 0, "cpu_idle", state=2**32 - 1, cpu_id=0)
            self.script.switch(start + length, 0, 0, "R", 1).switch(start + 900, 0, 1, "S", 0)
        rows = self.rows("blame", "--by", "cause", "--sort", "by_name", self.path())
        self.assertEqual([row["by_name"] for row in rows], ["state 1", "state 3"])

    def test_queued_threads_and_idle_cpus(self):
        script = self.script.switch(5, 0, 0, "R", 2).wakeup(10, 0, 1, 0, **IRQ).wakeup(11, 0, 3, 0, **IRQ)
        script.switch(12, 2, 0, "R", 4).switch(900, 0, 2, "S", 1).switch(910, 0, 1, "S", 3)
        answer = self.answer()
        self.assertEqual((answer["queued"], answer["idle_cpus"]), (2, [1]))

    def test_a_plain_wake_up_has_no_culprit(self):
        self.script.waking(10, 1, 1, 0, **IRQ).switch(60, 0, 0, "R", 1)
        answer = self.answer()
        self.assertEqual((answer["routine"], answer["by_name"], answer["remedy"]), (True, None, None))

    def test_starvation_shows_as_at_least(self):
        self.script.switch(5, 0, 0, "R", 2).waking(10, 0, 1, 0, **IRQ).add(9010, 1, "tick", n=1)
        self.assertIn("at least 9.00 ms late", self.answer()["verdict"])
        self.assertIn("only round: at least 9.00 ms", self.text(self.path()))


class Throttling(Why):
    def leave_runnable(self, prio, to):
        self.script.prios[1] = prio
        return self.script.waking(1, 0, 1, 0, **IRQ).switch(2, 0, 0, "R", 1).switch(1000, 0, 1, "R", to)

    def test_it_is_likely_until_a_timer_of_its_class_proves_it(self):
        for prio, to, timer, likely in [
            (120, 0, "sched_cfs_period_timer", False), (120, 0, "sched_rt_period_timer", True),
            (49, 2, "sched_rt_period_timer", False), (49, 2, "tick_sched_timer", True),
            (-1, 2, "dl_task_timer", False),
        ]:
            self.setUp()
            self.leave_runnable(prio, to).expire_timer(5950, 1, timer).switch(6000, 0, to, "R", 1)
            self.assertEqual(self.parts(), [(1000, 5000, 1, "throttled", None)])
            self.assertEqual("likely" in self.answer()["verdict"], likely, timer)

    def test_threads_that_run_meanwhile_are_not_to_blame(self):
        self.leave_runnable(120, 0).switch(2000, 0, 0, "R", 2).switch(8000, 0, 2, "S", 0)
        self.script.switch(9000, 0, 0, "R", 1)
        self.assertEqual(self.causes(), [("throttled", None)])

    def test_a_wake_that_no_switch_follows(self):
        for length, cause in (3000, "idle-exit"), (30000, "throttled"):
            self.setUp()
            self.script.wakeup(10, 0, 1, 0, **IRQ).switch(length, 0, 0, "R", 1)
            self.assertEqual(self.causes(), [(cause, None)])

    def test_a_kernel_thread_has_no_quota(self):
        self.script.names[1] = "rcu_preempt"
        self.script.wakeup(10, 0, 1, 0, **IRQ).switch(30000, 0, 0, "R", 1)
        self.assertEqual(self.causes(), [("idle-exit", None)])
        self.script.switch(31000, 0, 1, "R", 0).switch(91000, 0, 0, "R", 1)
        self.assertEqual(self.parts(), [(31000, 60000, 1, "idle-exit", None)])

    def test_a_sleep_that_a_wake_overtook_is_none(self):
        self.script.waking(1, 0, 1, 0, **IRQ).switch(2, 0, 0, "R", 1).waking(995, 1, 1, 0, **IRQ)
        self.script.switch(1000, 0, 1, "R", 0).switch(3000, 0, 0, "R", 1)
        self.assertEqual(self.causes(), [("idle-exit", None)])

    def test_being_passed_over_tells_only_where_moves_are_recorded(self):
        self.script.waking(10, 1, 1, 0, **IRQ).switch(500, 0, 0, "R", 2).switch(600, 0, 2, "S", 0)
        self.script.switch(3000, 0, 0, "R", 1)
        self.assertEqual(self.causes(), [("unknown", None)])
        self.script.migrate(3001, 1, 90, 1, 0)
        self.assertEqual(self.causes(), [("throttled", None)])


class Chains(Why):
    def held_up_waker(self, start=100, wait=5000):
        """An interrupt wakes 2, which waits behind 3 on CPU 1, works, and wakes the victim."""
        script = self.script.switch(start - 50, 1, 0, "R", 3).waking(start, 1, 2, 1, **IRQ)
        script.switch(start + wait, 1, 3, "S", 2).waking(start + wait + 200, 1, 1, 0)
        script.switch(start + wait + 210, 0, 0, "R", 1).switch(start + wait + 220, 1, 2, "S", 0)
        return script.switch(start + wait + 300, 0, 1, "S", 0)

    def test_the_answer_starts_at_the_wake_that_began_the_chain(self):
        self.script.prios = {3: 49}
        self.held_up_waker()
        self.assertEqual(self.parts(), [(100, 5000, 2, "outranked", "t3"), (5100, 200, 2, "running", None),
                                        (5300, 10, 1, "idle-exit", None)])
        self.assertEqual(self.answer()["verdict"],
                         "t1 (1) was 5.21 ms late: its waker t2 (2) waited 5.00 ms for CPU 1 "
                         "while t3 (3), real-time priority 50, ran.")

    def test_or_at_the_switch_out_if_that_is_later(self):
        self.script = Script().switch(0, 1, 2, "R", 3).switch(1000, 0, 1, "S", 0).switch(3000, 1, 3, "S", 2)
        self.script.waking(3100, 1, 1, 0).switch(3110, 0, 0, "R", 1)
        self.assertEqual(self.parts()[0], (1000, 2000, 2, "shared", "t3"))

    def test_a_wakers_waker_counts_only_while_the_waker_slept(self):
        script = self.script.switch(1, 2, 4, "R", 5).switch(1, 1, 0, "R", 2).switch(9000, 1, 2, "S", 0)
        script.switch(9500, 2, 5, "S", 4).waking(9600, 2, 2, 1).switch(9600, 1, 0, "R", 2)
        script.waking(9700, 1, 1, 0).switch(9700, 0, 0, "R", 1)
        self.assertEqual(self.answer()["waiting_ns"], 500_000)

    def test_a_long_sleep_is_not_late(self):
        self.script.waking(10**6, 0, 1, 0, **IRQ).switch(10**6 + 7, 0, 0, "R", 1)
        self.assertEqual(self.parts(), [(10**6, 7, 1, "idle-exit", None)])

    def test_inversion_needs_a_holder_between_the_two(self):
        for holder, cause in (59, "inversion"), (19, "outranked"), (9, "outranked"), (120, "shared"):
            self.script = Script(prios={1: 19, 3: holder}).switch(-10, 1, 90, "S", 0).switch(0, 0, 1, "S", 0)
            self.held_up_waker()
            self.assertEqual(self.causes()[0], (cause, "t3"))

    def test_filters_test_the_whole_delay_and_times_clip_it(self):
        self.held_up_waker().add(6000, 0, "tick", n=1)
        self.assertEqual(len(self.parts("--min", "5ms")), 3)
        self.assertEqual(self.parts("--max", "5ms"), [])
        self.assertEqual(self.parts("--begin", at(1000), "--end", at(3000)),
                         [(1000, 2000, 2, "shared", "t3")])
        self.assertEqual(self.parts("--end", at(50)), [])

    def test_recurrence(self):
        for start, wait in (100, 5000), (10000, 3000), (20000, 100):
            self.held_up_waker(start, wait)
        self.script.wait(30000, 900, tid=1)
        answer = self.answer()
        self.assertEqual((answer["recurrences"], answer["similar_delays"]), (2, 3))

    def test_a_gap_ends_the_path(self):
        script = self.script.switch(50, 1, 0, "R", 3).waking(100, 1, 2, 1, **IRQ).lose(1, 9)
        script.switch(5100, 1, 3, "S", 2).waking(5300, 1, 1, 0).switch(5310, 0, 0, "R", 1)
        self.assertEqual(self.parts(), [(5300, 10, 1, "idle-exit", None)])
        whole = self.parts("--path", "--begin", at(0), "--end", at(5310))
        self.assertEqual(whole[0], (0, 5300, 1, "unknown", None))

    def test_an_unsure_waker_is_hedged_and_not_followed_for_nothing(self):
        self.held_up_waker().switch(6000, 0, 0, "R", 3).waking(7000, 0, 1, 0).switch(7900, 0, 3, "S", 1)
        path = self.file(Ctf(self.script.events).v1())
        first, second = self.json("why", "--of", "waits", "--tid", 1, path)["answers"]
        self.assertIn("its likely waker", first["verdict"])
        self.assertEqual(second["duration_ns"], 900_000)

    def test_blame_adds_up_each_threads_own_waits(self):
        self.script.prios = {3: 49}
        self.held_up_waker()
        rows = self.rows("blame", "--by", "cause", self.path())
        self.assertEqual(columns(rows, "cause", "by_tid", "held_ns"),
                         [("outranked", 3, 5_000_000), ("idle-exit", None, 10_000)])


class Stretches(Why):
    def block_on_disk(self):
        script = self.script.waking(10, 0, 1, 0, **IRQ).switch(20, 0, 0, "R", 1).switch(100, 0, 1, "D", 0)
        script.add(9000, 0, "irq_handler_entry", irq=5, name="nvme", **IRQ).waking(9010, 0, 1, 0, **IRQ)
        script.add(9020, 0, "irq_handler_exit", irq=5, ret=1, **IRQ).switch(9020, 0, 0, "R", 1)
        script.add(9100, 0, "irq_handler_entry", irq=6, name="eth0", **IRQ)
        return script.add(9200, 0, "irq_handler_exit", irq=6, ret=1, **IRQ).switch(9500, 0, 1, "S", 0)

    def test_at_gives_all_the_time_off_the_cpu(self):
        self.block_on_disk()
        for time in 100, 5000, 9015, 9020:
            self.assertEqual(self.parts("--at", at(time)),
                             [(100, 8910, 1, "blocked", "nvme"), (9010, 10, 1, "irq", "nvme")])

    def test_a_path_has_the_running_too(self):
        self.block_on_disk()
        self.assertEqual(self.parts("--path", "--begin", at(9015), "--end", at(9300)),
                         [(9015, 5, 1, "irq", "nvme"), (9020, 80, 1, "running", None),
                          (9100, 100, 1, "irq", "eth0"), (9200, 100, 1, "running", None)])

    def test_where_it_was_blocked(self):
        events = self.block_on_disk().events
        leaving = next(i for i, event in enumerate(events) if event.fields.get("prev_state") == "D")
        before, after = events[: leaving + 1], events[leaving + 1 :]
        frames = "__schedule", "io_schedule", "folio_lock_slow", "vfs_read"
        perf_stack = "".join(f"\tffffffff8100 {name}+0x10 ([kernel.kallsyms])\n" for name in frames)
        ftrace_stack = f"  t1-1 [000] d..2. {at(101)}: <stack trace>\n"
        ftrace_stack += "".join(f" => {name}\n" for name in frames)
        symbol = field(12, field(26, field(1, 7) + field(2, "folio_lock_slow")))

        def with_reason(caller):
            reason = Script().add(9011, 0, "sched_blocked_reason", pid=1, io_wait=1, caller=caller).events
            return sorted(events + reason, key=lambda event: event.time)

        for content in [
            perf_script(before) + perf_stack + perf_script(after),
            ftrace(before) + ftrace_stack + ftrace(after, header=""),
            ftrace(with_reason("folio_lock_slow+0x18/0x24")),
            perfetto(with_reason(7), interned=symbol),
        ]:
            answer = self.json("why", "--tid", 1, "--at", at(5000), self.file(content))["answers"][0]
            self.assertEqual(answer["blocked_in"], "folio_lock_slow")

    def test_mistakes(self):
        self.block_on_disk()
        for options, words in [
            (["--at", at(50)], "needs a thread"), (["--tid", 1, "--at", at(50)], "running then"),
            (["--tid", 1, "--at", "5"], "does not cover"), (["--tid", 7, "--path"], "no such thread"),
            (["--comm", "t*", "--path"], "choose one"),
            (["--tid", 1, "--path", "--min", "1ms"], "it takes are --tid"),
            (["--from", "wakeup"], "waking or timer"), (["--from", "timer"], "hrtimer_start"),
        ]:
            self.assert_refused(words, "why", *options, self.path())
        self.assert_refused("only blame", "stats", "--by", "cause", self.path())


class Timers(Why):
    def late_timer(self, due=1000, offset=0):
        self.script = Script().switch(-10, 0, 0, "R", 1).start_timer(-5, 0, due, offset)
        self.script.switch(0, 0, 1, "S", 2)
        self.script.expire_timer(4000, 0, clock_offset=offset).waking(4010, 0, 1, 0, **IRQ).end_timer(4020, 0)
        return self.script.waking(4030, 0, 3, 0, **IRQ).switch(4100, 0, 2, "S", 1).switch(4200, 0, 1, "S", 3)

    def starts(self, path):
        return [(row["tid"], (row["start_ns"] - ORIGIN) // 1000)
                for row in self.rows("log", "--from", "timer", path)]

    def test_a_wait_starts_when_its_timer_was_due_on_any_clock(self):
        for offset in 0, 1_700_000_000 * 10**9, -(10**9):
            self.late_timer(offset=offset)
            self.assertEqual(self.starts(self.path()), [(1, 1000), (3, 4030)])
            for path in self.file(Ctf(self.script.events).v1(), "ctf"), self.path():
                self.assertEqual(self.starts(self.file(self.text("events", path), "cut")),
                                 [(1, 1000), (3, 4030)])

    def test_but_never_before_the_switch_out(self):
        self.late_timer(due=-3)
        self.assertEqual(self.starts(self.path())[0], (1, 0))

    def test_its_lateness_is_a_part_and_has_a_holder(self):
        self.late_timer()
        self.assertEqual(self.parts("--from", "timer"),
                         [(1000, 3010, 1, "timer-late", "t2"), (4010, 90, 1, "shared", "t2")])
        self.assertEqual(self.parts(), [(4010, 90, 1, "shared", "t2")])
        self.assertIn("past its timer by 3.01 ms", self.text("why", "--of", "waits", "--tid", 1, self.path()))
        self.assertEqual([part[3] for part in self.parts("--at", at(500))],
                         ["sleeping", "timer-late", "shared"])
        rows = self.rows("blame", "--from", "timer", "--tid", 1, self.path())
        self.assertEqual(columns(rows, "by_tid", "held_ns"), [(2, 3_100_000)])


class Windows(Why):
    def test_each_window_has_its_own_worst(self):
        for start, length in (100, 30), (200, 50), (1100, 20), (1300, 10), (3100, 5):
            self.script.wait(start, length, 1)
        options = ["why", "--of", "waits", "--tid", 1, "--limit", 1, "--begin", at(0), "--every", "1ms",
                   self.path()]
        answers = self.json(*options)["answers"]
        self.assertEqual([(answer["window_start_ns"] - ORIGIN, answer["duration_ns"]) for answer in answers],
                         [(0, 50_000), (1_000_000, 20_000), (3_000_000, 5_000)])
        self.assertEqual(self.text(*options).count("From 100.00"), 3)

    def test_periods_choose_the_delays_that_end_in_them(self):
        self.script.wait(100, 50, 1).add(190, 1, "begin", n=1).wait(200, 30, 1).add(300, 1, "end", n=1)
        rows = self.rows("why", "--of", "waits", "--period", ': $evt.$name == "begin" : $evt.$name == "end"',
                         self.path())
        self.assertEqual(columns(rows, "period", "duration_ns"), [(1, 30_000)])


class DeepQueue(Test):
    def test_causes_add_up_behind_many(self):
        """300 threads take turns of 10 us, so each waits for the turns of all the others."""
        script = Script()
        for turn in range(1500):
            script.switch(turn * 10, 0, turn and 1 + (turn - 1) % 300, "R", 1 + turn % 300)
        rows = self.rows("blame", "--by", "cause", self.file(script))
        expected = Counter()
        for turn in range(1200):
            for other in range(turn + 1, turn + 300):
                expected["shared", 1 + other % 300] += 10_000
        self.assertEqual({(row["cause"], row["by_tid"]): row["held_ns"] for row in rows}, expected)
