"""Each rule of docs/rounds.md for what a round is, on a trace written by hand. Times are microseconds."""

from support import ORIGIN, Ctf, Scene, Test, columns, ftrace, perf_script

NET_RX, TASKLET = 3, 6


class Rounds(Test):
    def rounds(self, trace, *options, tid=1):
        rows = self.rows("log", "--of", "rounds", "--tid", tid, *options, self.file(trace))
        return [((row["start_ns"] - ORIGIN) / 1000, row["duration_ns"] / 1000) for row in rows]

    def with_gap(self, **how):
        """Thread 1 works every 1,000. In its sixth round it sleeps from 5,100 to 5,500."""
        return Scene(**how).beat(1, 0, 1000, 100, 12).run(5500, 5550, 1, 0)

    def assert_held_up(self, trace, held_up=True):
        self.assertIn((5000, 550 if held_up else 100), self.rounds(trace))


class Sleeps(Rounds):
    def test_a_round_runs_from_the_wake_to_the_next_idle_sleep(self):
        self.assertEqual(self.rounds(Scene().beat(1, 0, 1000, 100, 3)), [(0, 100), (1000, 100), (2000, 100)])

    def test_it_starts_when_the_timer_was_due(self):
        scene = Scene().wake(0, 1, 0).switch(10, 0, 0, "R", 1).start_timer(90, 0, 1000).switch(100, 0, 1,
                                                                                               "S", 0)
        scene.expire_timer(1300, 0).job(1301, 100, 1, 0).end_timer(1302, 0)
        self.assertEqual(self.rounds(scene, "--kind", "periodic"), [(1000, 401)])

    def test_state_d_and_a_stop_are_inside_it(self):
        for state in "D", "T":
            scene = Scene().job(0, 100, 1, 0, state=state).job(700, 100, 1, 0)
            self.assertEqual(self.rounds(scene), [(0, 800)], state)

    def test_a_beat_is_broken_only_by_a_waker_that_was_busy_throughout(self):
        for since, held_up in (5050, True), (5400, False):
            scene = self.with_gap().wake(since - 1, 2, 1).run(since, 5600, 2, 1).wake(5490, 1, 0, by=(2, 1))
            self.assert_held_up(scene, held_up)

    def test_without_flags_the_wake_must_also_end_that_wakers_burst(self):
        for until, length in (9500, 4550), (12_000, 100):
            scene = Scene().beat(1, 0, 1000, 100, 30, skip=range(6, 10)).run(9500, 9550, 1, 0)
            scene.wake(5049, 2, 1).run(5050, until, 2, 1).wake(9490, 1, 0, by=(2, 1))
            self.assertIn((5000, length), self.rounds(ftrace(scene.in_order(), flags=None)))

    def test_a_sleep_with_a_timeout_is_the_threads_event_loop(self):
        scene = self.with_gap().wake(5049, 2, 1).run(5050, 5600, 2, 1).wake(5490, 1, 0, by=(2, 1))
        scene.add(5090, 0, "hrtimer_start", by=1, hrtimer=1, function="hrtimer_wakeup",
                  expires=scene.ns(6000), softexpires=scene.ns(6000))
        self.assert_held_up(scene, False)

    def test_a_futex_is_a_lock_only_if_it_is_a_mutex(self):
        for op, value, held_up in (0x80, 2, True), (0x86, 0, True), (0x189, 0, False), (0x80, 0, False):
            scene = self.with_gap().job(5400, 100, 2, 1).wake(5490, 1, 0, by=(2, 1))
            fields = f"uaddr: 0x004b6c20, op: 0x{op:08x}, val: 0x{value:08x}, utime: 0x00000000"
            self.assert_held_up(scene.say(5090, 0, "sys_enter_futex", fields, by=1), held_up)

    def test_its_stack_settles_it(self):
        for function, held_up in ("pipe_write", True), ("locks_lock_inode_wait", True), ("pipe_read", False):
            scene = self.with_gap().job(5400, 100, 2, 1).wake(5490, 1, 0, by=(2, 1))
            self.assert_held_up(scene.stack(5101, 0, 1, f"__schedule {function}"), held_up)

    def test_a_sleep_in_a_marked_slice_is_inside_it(self):
        scene = self.with_gap().wake(5490, 1, 0)
        self.assert_held_up(scene, False)
        for time, marker in (5020, "B|1|frame"), (5540, "E"):
            scene.say(time, 0, "tracing_mark_write", marker, by=1)
        self.assert_held_up(scene)

    def test_a_parent_that_waits_for_its_child_is_idle(self):
        for state in "S", "D":
            scene = Scene().job(0, 100, 1, 0, state=state)
            scene.about(50, 0, "sched_wakeup_new", 2, by=1, target_cpu=1).run(60, 9000, 2, 1, "X")
            self.assertEqual(self.rounds(scene.job(8990, 100, 1, 0, by=(2, 1))), [(0, 100), (8990, 100)])


class Replies(Rounds):
    def calls(self, think=0, softirq=False):
        """Client 1 calls server 2 every 1,000. In the last call, the server sleeps for `think` first."""
        scene = Scene()

        def send(time, tid, cpu, by):
            if softirq:
                scene.add(time - 2, by[1], "softirq_raise", by=by[0], vec=NET_RX)
                scene.add(time - 1, by[1], "softirq_entry", by=by[0], context="softirq", vec=NET_RX)
                scene.add(time + 1, by[1], "softirq_exit", by=by[0], context="softirq", vec=NET_RX)
            scene.wake(time, tid, cpu, by, "softirq" if softirq else "task")

        for start in range(0, 12_000, 1000):
            scene.job(start, 100, 1, 0)
            send(start + 90, 2, 1, (1, 0))
            scene.run(start + 100, start + 200, 2, 1)
            if think and start == 11_000:
                start += think
                scene.job(start + 100, 100, 2, 1)
            send(start + 190, 1, 0, (2, 1))
            scene.run(start + 200, start + 300, 1, 0)
        return scene

    def test_the_client_waits_inside_its_round_and_the_server_between_its_own(self):
        for softirq in False, True:
            scene = self.calls(think=5000, softirq=softirq)
            self.assertEqual(self.rounds(scene)[-2:], [(10_000, 300), (11_000, 5300)])
            self.assertEqual(self.rounds(scene, tid=2)[:2], [(90, 110), (1090, 110)])

    def test_the_path_goes_through_a_softirq_that_the_server_raised(self):
        path = self.file(self.calls(think=5000, softirq=True))
        answer, = self.json("why", path)["answers"]
        self.assertEqual([answer[key] for key in ("tid", "via", "cause", "culprit_tid")],
                         [1, "reply", "sleeping", 2])
        self.assertEqual(self.rows("log", "--tid", 1, path)[-1]["waker"], "NET_RX")

    def test_scheduler_events_alone_show_it_too(self):
        scene = self.calls(think=5000, softirq=True)
        scene.events = [event for event in scene.events if event.name.startswith("sched_")]
        answer, = self.json("why", "--tid", 1, self.file(scene))["answers"]
        self.assertEqual([answer[key] for key in ("duration_ns", "culprit_tid", "likely")],
                         [5_300_000, 2, True])

    def test_a_server_that_has_answered_is_idle_though_its_next_client_is_busy(self):
        scene = self.calls().job(5210, 600, 3, 2).job(5800, 50, 2, 1, by=(3, 2))
        self.assertEqual(self.rounds(scene, tid=2)[5:7], [(5090, 110), (5800, 50)])

    def test_in_a_closed_loop_each_reply_ends_a_round(self):
        scene = Scene().job(0, 100, 1, 0)
        for start in range(0, 8000, 200):
            scene.job(start + 95, 105, 2, 1, by=(1, 0)).job(start + 195, 105, 1, 0, by=(2, 1))
        self.assertEqual(self.rounds(scene)[5:7], [(995, 200), (1195, 200)])


class Origins(Rounds):
    def test_work_that_was_held_up_starts_with_its_chain(self):
        scene = Scene()
        for start in range(0, 100_000, 10_000):
            delay = 5000 if start == 70_000 else 10
            scene.job_behind(start, delay, 100, 2, 1, holder=3).job(start + delay + 90, 50, 1, 0, by=(2, 1))
        self.assertEqual(self.rounds(scene)[6:8], [(60_100, 50), (70_000, 5140)])
        self.assertEqual(self.rounds(ftrace(scene.in_order()).replace("=t1 ", "=kworker/0:1 "))[7],
                         (75_090, 50))

    def test_a_pending_softirq_goes_back_to_its_interrupt(self):
        irq, soft = {"by": 0, "context": "irq"}, {"by": 0, "context": "softirq"}
        scene = Scene(prios={1: 10}).job(0, 10, 1, 0).add(1000, 0, "irq_handler_entry", irq=5, name="snd",
                                                          **irq)
        scene.add(1003, 0, "softirq_raise", vec=TASKLET, **irq).add(1005, 0, "irq_handler_exit", irq=5, ret=1)
        for start, end, vector in (1005, 4005, NET_RX), (4005, 4020, TASKLET):
            scene.add(start, 0, "softirq_entry", vec=vector, **soft).add(end, 0, "softirq_exit", vec=vector,
                                                                         **soft)
        scene.waking(4010, 0, 1, 0, **soft).run(4020, 4100, 1, 0)
        self.assertEqual(self.rounds(scene)[1], (1000, 3100))
        answer, = self.json("why", self.file(scene))["answers"]
        self.assertEqual([answer[key] for key in ("cause", "culprit", "cause_ns")],
                         ["softirq", "NET_RX", 3_000_000])

    def waker_over_busy_thread(self, write):
        """Without flags, the wake of thread 1 is logged in the name of thread 2."""
        scene = Scene().wake(0, 1, 0).switch(10, 0, 0, "R", 1).start_timer(90, 0, 1000).switch(100, 0, 1,
                                                                                               "S", 2)
        scene.waking(1050, 0, 1, 0).switch(1060, 0, 2, "R", 1)
        return self.rows("log", "--tid", 1, self.file(write(scene.events)))[-1]["waker_kind"]

    def test_a_wake_at_the_sleepers_timeout_is_the_timers(self):
        self.assertEqual(self.waker_over_busy_thread(lambda events: Ctf(events).v1()), "irq")
        self.assertEqual(self.waker_over_busy_thread(lambda events: Ctf(events[:2] + events[3:]).v1()),
                         "thread")

    def test_so_is_one_whose_stack_or_whose_sleepers_stack_shows_a_timer(self):
        def stack_after(place, *names):
            frames = "".join(f"\tffffffff8100 {name}+0x10 ([kernel.kallsyms])\n" for name in names)
            return lambda events: (perf_script(events[:2] + events[3:place + 1]) + frames
                                   + perf_script(events[place + 1:]))

        for write, kind in [(stack_after(4, "try_to_wake_up", "hrtimer_wakeup"), "irq"),
                            (stack_after(3, "schedule", "do_nanosleep"), "irq"),
                            (stack_after(4, "try_to_wake_up", "do_syscall_64"), "thread")]:
            self.assertEqual(self.waker_over_busy_thread(write), kind)


class Stated(Rounds):
    def busy_loop(self):
        """Thread 1 never sleeps. Its jobs take 100, but the sixth takes 700."""
        scene = Scene().switch(0, 0, 0, "R", 1)
        for number in range(1, 12):
            scene.add(number * 1000, 0, "begin", n=1).add(number * 1000 + (700 if number == 6 else 100), 0,
                                                          "end", n=1)
        return scene.switch(12_000, 0, 1, "S", 0)

    def check(self, trace, *options):
        path = self.file(trace)
        rows = self.rows("log", "--of", "rounds", *options, path)
        self.assertEqual(columns(rows, "name", "duration_ns", "late")[4:6],
                         [("job", 100_000, False), ("job", 700_000, True)])
        self.assertEqual(columns(self.rows("stats", "--of", "rounds", *options, path), "tid", "count"),
                         [(1, 11)])
        answer, = self.json("why", *options, path)["answers"]
        self.assertEqual((answer["start_ns"] - ORIGIN, answer["cause"]), (6_000_000, "running"))
        return answer

    def test_by_periods(self):
        answer = self.check(self.busy_loop(), "--period", 'job : $evt.$name == "begin" : $evt.$name == "end"')
        self.assertEqual(answer["period"], 6)

    def test_by_slices(self):
        text = ftrace(self.busy_loop().in_order()).replace("begin: n=1", "tracing_mark_write: B|1|job")
        self.check(text.replace("end: n=1", "tracing_mark_write: E"), "--name", "job")

    def test_periods_may_overlap_and_end_together(self):
        scene = Scene().switch(0, 0, 0, "R", 1).add(10, 0, "begin", n=1).add(20, 0, "begin", n=1)
        scene.add(50, 0, "end", n=1).switch(60, 0, 1, "S", 0)
        self.assertEqual(self.rounds(scene, "--period", ': $evt.$name == "begin" : $evt.$name == "end"'),
                         [(10, 40), (20, 30)])


class Views(Rounds):
    def setUp(self):
        scene = Scene(prios={2: 49}).beat(1, 0, 1000, 100, 20, skip=(7, 8, 9)).job_behind(7000, 2500, 100, 1,
                                                                                          0, 2)
        self.path = self.file(scene, "late")

    def test_usual_and_late(self):
        rows = self.rows("log", "--of", "rounds", "--tid", 1, self.path)
        self.assertEqual(set(columns(rows, "duration_ns", "usual_ns", "late")),
                         {(100_000, 100_000, False), (2_600_000, 100_000, True)})
        for deadline, late in ("99us", 18), ("100us", 1), ("3ms", 0):
            row, = self.rows("stats", "--deadline", deadline, "--tid", 1, self.path)
            self.assertEqual((row["count"], row["usual_ns"], row["late"]), (18, 100_000, late))

    def test_holders(self):
        options = "--of", "rounds", "--tid", 1, "--min", "1ms", self.path
        for view in ["blame"], ["top"], ["hist", "--blame"]:
            self.assertEqual(columns(self.rows(*view, *options), "by_tid", "held_ns"), [(2, 2_500_000)], view)
        self.assertEqual(columns(self.rows("blame", "--by", "cause", *options), "cause", "held_ns"),
                         [("outranked", 2_500_000), ("running", 100_000)])

    def test_check_and_diff(self):
        self.assertIn("while t2 (2)",
                      self.text("check", "--deadline", "1ms", "--tid", 1, self.path, status=1))
        self.run_whylate("check", "--of", "rounds", "--assert", "p50<=100us", "--tid", 1, self.path)
        healthy = self.file(Scene().beat(1, 0, 1000, 100, 20))
        row = self.rows("diff", "--of", "rounds", "--comm", "t1", self.path, healthy)[0]
        self.assertEqual((row["before_max_ns"], row["after_max_ns"]), (2_600_000, 100_000))

    def test_a_round_that_the_trace_ends_in_fails_a_check(self):
        scene = Scene().beat(1, 0, 1000, 100, 9).job(9000, 100, 1, 0, state="D").job(50_000, 10, 2, 0)
        self.run_whylate("check", "--deadline", "1ms", "--tid", 1, self.file(scene), status=1)

    def check_deadline(self, scene, *options, status):
        self.run_whylate("check", "--deadline", "1ms", "--tid", 1, *options, self.file(scene), status=status)

    def test_so_does_one_that_the_trace_begins_in(self):
        for length, status in (500, 0), (5000, 1):
            scene = Scene().switch(0, 0, 1, "R", 3).switch(length, 0, 3, "S", 1)
            scene.switch(length + 100, 0, 1, "S", 0).beat(1, 0, 1000, 100, 20, start=6000)
            self.check_deadline(scene, status=status)

    def test_a_missing_wake_leaves_a_check_undecided_if_the_round_can_have_been_too_long(self):
        """The wake came after 19,100, so the round that runs for 300 can have begun then."""
        for start, status in (19_700, 0), (19_900, 3):
            scene = Scene().beat(1, 0, 1000, 100, 20).run(start, start + 300, 1, 0)
            self.check_deadline(scene.beat(1, 0, 1000, 100, 20, start=30_000), status=status)

    def test_lost_events_may_join_two_stated_rounds(self):
        scene = Scene().beat(1, 0, 1000, 100, 10).add(9020, 0, "begin", by=1).lose(0, 40)
        scene.beat(1, 0, 1000, 100, 10, start=20_000).add(20_050, 0, "end", by=1)
        period = "--period", 'job : $evt.$name == "begin" : $evt.$name == "end"'
        self.check_deadline(scene, *period, status=3)
        self.assertEqual(self.json("why", "--deadline", "1ms", *period, self.file(scene))["answers"], [])

    def test_exclude(self):
        for command in "stats", "log", "top":
            for subject in "waits", "rounds":
                rows = self.rows(command, "--of", subject, "--exclude", "t[13],x", self.path)
                self.assertEqual(set(columns(rows, "tid")), {2})
        self.assertNotIn("pid=1 prio", self.text("events", "--exclude", "t1,<idle>,swapper*,t2", self.path))
        self.assertEqual(self.json("--exclude", "t1", self.path)["verdicts"], [])

    def test_mistakes(self):
        self.assert_refused("needs --of rounds", "stats", "--of", "waits", "--deadline", "1ms", self.path)
        self.assert_refused("needs --of rounds", "stats", "--kind", "periodic", self.path)
        self.assert_refused("used with rounds", "why", "--of", "rounds", "--tid", 1, "--path", self.path)
