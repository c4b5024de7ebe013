"""Each rule of docs/rounds.md for what is told, and the advice. Times are microseconds."""

import random

from support import ORIGIN, Scene, Test, columns


class Findings(Test):
    def verdicts(self, scene, *options):
        path = self.file(scene)
        verdicts = self.json("summary", *options, path)["verdicts"]
        if not options:
            answers = self.json("why", path)["answers"]
            self.assertEqual(columns(verdicts, "verdict"), columns(answers, "verdict"))
        return verdicts

    def hogged(self, late=(7,), delay=2500, prios=(), names=()):
        """Thread 1 works for 100 in every 1,000, and thread 2 keeps it off CPU 0 in the late rounds."""
        scene = Scene(prios={2: 49, **dict(prios)}, names=names)
        scene.beat(1, 0, 1000, 100, 40, skip=[n + lost for n in late for lost in range(delay // 1000 + 1)])
        for number in late:
            scene.job_behind(number * 1000, delay + number, 100, 1, 0, 2)
        return scene


class Telling(Findings):
    def test_a_finding_has_its_worst_round_and_how_often_it_recurred(self):
        finding, = self.verdicts(self.hogged(late=(7, 20, 30), names={1: "audio", 2: "indexer"}))
        self.assertEqual(finding["verdict"],
                         "audio (1) was late in 3 of 34 rounds: up to 2.63 ms, usually 100 us. "
                         "It waited 2.53 ms for CPU 0 while indexer (2), real-time priority 50, ran.")
        self.assertEqual([finding[key]
                          for key in ("usual_ns", "rounds", "late_rounds", "culprit_tid", "via")],
                         [100_000, 34, 3, 2, None])
        self.assertEqual((finding["start_ns"] - ORIGIN, finding["end_ns"] - ORIGIN), (30_000_000, 32_630_000))

    def test_nothing_is_said_in_one_line(self):
        path = self.file(self.hogged(late=()))
        self.assertEqual(self.json("why", path)["answers"], [])
        for command in "summary", "why":
            self.assertIn("Nothing was unusually late, in 40 rounds of 1 thread.\n", self.text(command, path))
        answer, = self.json("why", "--tid", 1, path)["answers"]
        self.assertEqual((answer["routine"], answer["duration_ns"]), (True, 100_000))
        self.assertEqual(self.verdicts(self.hogged(late=()), "--tid", 1), [])

    def test_one_incident_is_told_once(self):
        """Threads 1 and 3 wait behind one burst of 2, whose own round is late too."""
        scene = Scene(prios={1: 59, 2: 49}).beat(1, 0, 1000, 100, 40, skip=range(20, 26))
        scene.beat(3, 0, 1000, 100, 40, skip=range(20, 26), start=200)
        scene.beat(2, 0, 1000, 100, 40, skip=range(19, 26), start=900)
        scene.wake(19_900, 2, 0).switch(19_910, 0, 0, "R", 2)
        scene.waking(20_000, 0, 1, 0, by=2, context="irq").waking(20_200, 0, 3, 0, by=2, context="irq")
        scene.switch(25_500, 0, 2, "S", 1).switch(25_600, 0, 1, "S", 3).switch(25_700, 0, 3, "S", 0)
        self.assertEqual(columns(self.verdicts(scene), "tid", "also_late", "culprit_tid"), [(1, [3], 2)])

    def test_each_cause_is_a_finding_of_its_own(self):
        scene = Scene(prios={2: 49}).beat(1, 0, 1000, 100, 40, skip=(7, 8, 9, 20, 21, 22, 23))
        scene.job_behind(7000, 2500, 100, 1, 0, 2).job(20_000, 100, 1, 0, state="T").job(23_400, 100, 1, 0)
        self.assertEqual(columns(self.verdicts(scene), "cause", "detail", "late_rounds"),
                         [("stopped", "signal", 1), ("outranked", None, 1)])

    def test_the_cause_is_what_took_the_time_beyond_the_usual(self):
        """It runs for longer than it waits, but it always runs that long."""
        scene = Scene(prios={2: 49}).beat(1, 0, 10_000, 6000, 20, skip=(7,)).job_behind(70_000, 3500, 6000,
                                                                                        1, 0, 2)
        finding, = self.verdicts(scene, "--deadline", "8ms")
        self.assertEqual((finding["cause"], finding["cause_ns"]), ("outranked", 3_500_000))
        self.assertRegex(self.text("why", "--deadline", "8ms", self.file(scene)),
                         r"6.00 ms +63.2% +5.40 ms +t1 ran")

    def test_many_short_parts_add_up(self):
        scene = Scene().beat(1, 0, 1000, 100, 40, skip=range(7, 12)).job(7000, 400, 1, 0, state="D")
        for start in range(7500, 11_000, 110):
            scene.job(start, 10, 1, 0, state="D")
        finding, = self.verdicts(scene.job(11_020, 10, 1, 0))
        self.assertEqual((finding["cause"], finding["cause_ns"]), ("blocked", 33 * 100_000))

    def test_a_thread_that_is_always_late_is_judged_by_its_waiting(self):
        for holder, cause in (49, "outranked"), (120, "shared"):
            scene = Scene(prios={2: holder})
            for start in range(0, 100_000, 5000):
                scene.job_behind(start, 4000, 100, 1, 0, 2)
            self.assertEqual(columns(self.verdicts(scene), "tid", "late_rounds", "cause"), [(1, 20, cause)])

    def test_a_thread_that_never_sleeps_can_be_starved(self):
        scene = Scene(prios={2: 49}).beat(3, 1, 100_000, 100, 20).switch(0, 0, 0, "R", 1)
        scene.switch(900_000, 0, 1, "R", 2).switch(1_200_000, 0, 2, "S", 1)
        self.assertEqual(columns(self.verdicts(scene), "tid", "duration_ns", "culprit_tid"),
                         [(1, 300_000_000, 2)])

    def test_so_can_one_that_a_quota_stops_for_less_each_time(self):
        scene = Scene().beat(3, 1, 100_000, 100, 20)
        for start in range(0, 2_000_000, 100_000):
            scene.run(start, start + 25_000, 1, 0, "R")
        self.assertEqual(columns(self.verdicts(scene), "tid", "cause"), [(1, "throttled")])

    def test_an_inversion_shows_in_an_excerpt(self):
        scene = Scene(prios={1: 19, 3: 59}).switch(0, 1, 0, "R", 2).switch(50, 1, 2, "R", 3).job(60, 40, 1, 0)
        scene.switch(9000, 1, 3, "S", 2).job(9100, 40, 1, 0, by=(2, 1)).switch(9110, 1, 2, "S", 0)
        self.assertEqual(columns(self.verdicts(scene), "tid", "cause", "culprit_tid", "also_late"),
                         [(1, "inversion", 3, [2])])

    def test_a_thread_that_a_cpu_preempts_and_then_leaves_idle_is_passed_over(self):
        scene = Scene(prios={1: 97, 2: 0})
        for start in range(0, 4000, 400):
            scene.switch(start, 0, 0, "R", 1).switch(start + 5, 0, 1, "R", 2).switch(start + 13, 0, 2, "S", 0)
        finding, = self.verdicts(scene.run(4000, 4005, 1, 0))
        self.assertEqual((finding["cause"], finding["cause_ns"], finding["likely"]),
                         ("throttled", 3_870_000, True))

    def test_each_window_has_its_own(self):
        answers = self.json("why", "--every", "15ms", self.file(self.hogged(late=(3, 7, 35))))["answers"]
        self.assertEqual([(answer["window_start_ns"] - ORIGIN, answer["late_rounds"]) for answer in answers],
                         [(0, 2), (30_000_000, 1)])

    def test_the_priority_is_that_of_the_time(self):
        scene = self.hogged(prios={1: 59})
        scene.prios[1] = 9
        summary = self.json(self.file(scene.job(50_000, 100, 1, 0)))
        self.assertEqual((summary["verdicts"][0]["prio"], summary["worst_threads"][0]["prio"]), (59, 59))


class Ranking(Findings):
    def test_who_is_no_victim_unless_asked_for(self):
        for how in {"names": {1: "trace-cmd"}}, {"names": {1: "kworker/0:1"}}, {"prios": {1: 139}}:
            self.assertEqual(self.verdicts(self.hogged(**how)), [], how)
            self.assertEqual(columns(self.verdicts(self.hogged(**how), "--tid", 1), "tid"), [1])

    def test_a_long_wait_behind_a_normal_thread_counts_from_one_period_on(self):
        """A wait of under 24 ms is within the scheduler's round, so it takes one and a half.
        No period counts as more than 100 ms."""
        for period, delay, victims in [(40_000, 36_000, []), (40_000, 46_000, [1]), (10_000, 12_000, []),
                                       (10_000, 17_000, [1]), (1_000_000, 90_000, []),
                                       (1_000_000, 110_000, [1])]:
            scene = Scene().beat(1, 0, period, 1000, 40, skip=(20, 21))
            scene.job_behind(20 * period, delay, 1000, 1, 0, 2)
            self.assertEqual(columns(self.verdicts(scene), "tid"), victims, (period, delay))

    def test_a_tracer_can_be_the_culprit(self):
        self.assertEqual(columns(self.verdicts(self.hogged(names={2: "perf"})), "culprit"), ["perf"])

    def two_victims(self, **how):
        """Thread 3 is late by more milliseconds than thread 1, but by fewer of its periods."""
        scene = self.hogged(delay=4500, **how)
        scene.prios[4] = 49
        return scene.beat(3, 1, 4000, 100, 20, skip=(5, 6), start=100).job_behind(20_100, 7000, 100, 3, 1, 4)

    def test_by_periods_missed_and_by_priority(self):
        self.assertEqual(columns(self.verdicts(self.two_victims()), "tid"), [1, 3])
        self.assertEqual(columns(self.verdicts(self.two_victims(prios={3: 80})), "tid"), [3, 1])

    def test_the_recorded_command_comes_first(self):
        scene = self.two_victims(names={9: "whylate"})
        scene.switch(-100, 1, 0, "R", 9).add(-90, 1, "sched_wakeup_new", comm="whylate", pid=8, prio=120,
                                             target_cpu=1)
        scene.switch(-80, 1, 9, "S", 8).wakeup_new(-70, 1, 3, 1).switch(-60, 1, 8, "S", 3).switch(-50, 1, 3,
                                                                                                  "S", 0)
        self.assertEqual(columns(self.verdicts(scene), "tid"), [3, 1])


class Searching(Findings):
    def test_a_threads_longest_rounds_do_not_hide_its_others(self):
        """Twenty long jobs of its own are no finding, and twenty waits behind 2 are only one."""
        for holder, culprits in (None, [3]), (2, [2, 3]):
            scene = Scene(prios={2: 10, 3: 10})
            for number in range(200):
                if number == 107:
                    scene.job_behind(number * 50_000, 40_000, 100, 1, 0, 3)
                elif number % 10 == 3 and holder:
                    scene.job_behind(number * 50_000, 45_000, 100, 1, 0, holder)
                else:
                    scene.job(number * 50_000, 45_000 if number % 10 == 3 else 100, 1, 0)
            self.assertEqual(columns(self.verdicts(scene), "culprit_tid"), culprits)

    def test_a_lock_that_is_never_released(self):
        scene = Scene().beat(1, 0, 1000, 100, 20).beat(2, 1, 1000, 100, 70, start=300)
        scene.say(19_090, 0, "sys_enter_futex", "uaddr: 0x10, op: 0x80, val: 0x2, utime: 0x0", by=1)
        finding, = self.verdicts(scene)
        self.assertIn("at least 50.4 ms, usually 100 us. It slept on a lock for 50.3 ms.", finding["verdict"])

    def test_a_closed_loop_has_no_beat_to_miss(self):
        chance, time = random.Random(1), 18
        scene = Scene().job(0, 20, 1, 0)
        for _ in range(2000):
            length = round(50 * chance.lognormvariate(0, 0.5))
            scene.wake(time, 2, 1, by=(1, 0)).run(time + 3, time + length + 5, 2, 1)
            time += length + 3
            scene.wake(time, 1, 0, by=(2, 1)).run(time + 3, time + 15, 1, 0)
            time += 13
        self.assertEqual(self.verdicts(scene), [])

    def test_a_name_that_only_resembles_a_kernel_helpers(self):
        for name, told in ("flush-8:0", []), ("flush-worker", [1]), ("events/net", [1]), ("rcu_test", [1]):
            self.assertEqual(columns(self.verdicts(self.hogged(names={1: name})), "tid"), told)


class Wording(Findings):
    def crowded(self):
        """Thread 1 waits 1,000 behind each of 30 normal threads, and then 9,000 behind a real-time one."""
        scene = Scene(prios={2: 49}).beat(1, 0, 10_000, 100, 30, skip=range(10, 14))
        scene.switch(99_990, 0, 0, "R", 10).waking(100_000, 0, 1, 0, by=10, context="irq")
        for number, tid in enumerate(range(10, 40), 1):
            scene.switch(100_000 + number * 1000, 0, tid, "S", tid + 1 if tid < 39 else 2)
        return scene.switch(139_000, 0, 2, "S", 1).switch(139_100, 0, 1, "S", 0)

    def test_the_tables_largest_line_is_in_the_verdict(self):
        finding, = self.verdicts(self.crowded())
        self.assertIn("It waited 30.0 ms for CPU 0 while 30 normal threads ran, chiefly t10 (10). "
                      "It also waited 9.00 ms for CPU 0 while t2 (2), real-time priority 50, ran.",
                      finding["verdict"])

    def test_a_crowd_is_not_left_in_other_parts(self):
        self.assertRegex(self.text("why", self.file(self.crowded())),
                         r"29.0 ms .* while 29 more normal threads ran")

    def test_filters_limit_what_is_claimed(self):
        path = self.file(self.hogged(late=(20,)))
        self.assertIn("not late in any of its chosen rounds",
                      self.text("why", "--tid", 1, "--end", "+10ms", path))
        self.assertIn("among the rounds that the filters choose",
                      self.text("why", "--deadline", "1ms", "--min", "20ms", path))
        self.assertIn("no such slices", self.run_whylate("why", "--name", "job", path).err)

    def test_a_busy_thread_that_cannot_be_judged_is_named(self):
        scene = Scene().beat(1, 0, 10_000, 100, 40).job(0, 300_000, 2, 1)
        self.assertIn("t2 (2) has too few rounds to judge; its longest took 300 ms.",
                      " ".join(self.text(self.file(scene)).split()))


class Advice(Findings):
    def text_of(self, scene):
        return " ".join(self.text("why", "--tid", 1, self.file(scene.job(50_000, 10, 7, 1))).split())

    def test_no_higher_priority_where_there_is_none(self):
        self.assertIn("Raise the waiter's priority", self.text_of(self.hogged()))
        for prios in {1: 0, 2: 0}, {1: 10, 2: 0}, {1: 0, 2: -1}:
            self.assertNotRegex(self.text_of(self.hogged(prios=prios)), "Raise|higher priority")

    def test_no_affinity_for_a_thread_that_has_none_to_change(self):
        for name, hinted in ("audio", True), ("ksoftirqd/0", False):
            scene = self.hogged(names={1: name}).job(0, 10, 7, 1)
            text = self.text_of(scene)
            self.assertEqual(("affinity" in text, "pin them" in text), (hinted, hinted), text)

    def test_no_preempt_rt_on_preempt_rt(self):
        for name, advised in ("t7", True), ("ktimers/1", False):
            text = self.text_of(self.hogged(prios={1: 10, 2: 120}, names={7: name}))
            self.assertEqual("PREEMPT_RT" in text, advised, text)

    def test_no_tuning_of_idle_states_for_a_quick_exit(self):
        for exit_us, advised in (2, False), (300, True):
            scene = Scene().wake(0, 1, 0).run(exit_us, exit_us + 1, 1, 0)
            answer, = self.json("why", "--deadline", "1us", self.file(scene))["answers"]
            self.assertEqual((answer["cause"], answer["remedy"] is not None), ("idle-exit", advised))
