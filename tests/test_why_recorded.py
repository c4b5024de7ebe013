"""Recordings of real kernels, with the causes that were planted in them."""

from support import EXAMPLE, LAB, PUBLIC, TRACES, Test, columns, needs_shared

MS = 10**6


class Recorded(Test):
    def first(self, path, victim, *options):
        return self.json("why", "--of", "waits", "--comm", victim, *options, path)["answers"][0]

    def assert_cause(self, answer, cause, culprit):
        self.assertEqual((answer["cause"], answer["by_name"]), (cause, culprit), answer["verdict"])


class Planted(Recorded):
    """As tests/guest/plant.c plants them."""

    def test_a_storm_of_timers(self):
        answer = self.first(TRACES / "storm.dat", "victim")
        self.assert_cause(answer, "irq", "local_timer")
        self.assertFalse(answer["routine"])

    def test_the_real_time_limit_with_and_without_its_proof(self):
        answer = self.first(TRACES / "rt-limit.dat", "greedy")
        self.assert_cause(answer, "throttled", None)
        self.assertAlmostEqual(answer["duration_ns"], 50 * MS, delta=8 * MS)
        self.assertFalse(answer["likely"])
        bare = self.file(self.text("events", "--event", "sched_*", TRACES / "rt-limit.dat"))
        self.assertIn("likely throttled", self.first(bare, "greedy")["verdict"])

    def test_threads_pinned_to_one_cpu(self):
        answer = self.first(TRACES / "pinned.dat", "worker-a")
        self.assertEqual((answer["cause"], answer["queued"], answer["idle_cpus"]), ("shared", 2, [0, 2, 3]))
        self.assertIn(answer["by_name"], ("worker-b", "worker-c"))

    def test_a_chain_of_five(self):
        result = self.json("why", "--of", "waits", "--comm", "leg-5", "--limit", 1, TRACES / "relay.dat")
        self.assert_cause(result["answers"][0], "outranked", "bully")
        self.assertEqual(list(dict.fromkeys(columns(result["rows"], "comm"))),
                         [f"leg-{n}" for n in range(1, 6)])
        self.assertEqual(result["answers"][0]["recurrences"], 4)
        finding, = self.json("summary", TRACES / "relay.dat")["verdicts"]
        self.assertEqual((finding["comm"], finding["culprit"], finding["late_rounds"]), ("leg-2", "bully", 4))
        self.assertEqual(finding["also_late"][:3], [finding["tid"] + n for n in (1, 2, 3)])

    def test_a_sleep_on_a_disk_that_takes_20_ms(self):
        options = self.text("why", "--of=waits", "--comm=reader",
                            TRACES / "disk.dat").splitlines()[-1].split()
        answer = self.json("why", *options, TRACES / "disk.dat")["answers"][0]
        self.assertEqual((answer["cause"], answer["blocked_in"]), ("blocked", "submit_bio_wait"))
        self.assertRegex(answer["by_name"], "^virtio")
        self.assertAlmostEqual(answer["cause_ns"], 21 * MS, delta=2 * MS)

    def test_a_healthy_thread_has_no_culprit(self):
        answers = self.json("why", "--of", "waits", "--comm", "ticker", TRACES / "healthy.dat")["answers"]
        self.assertEqual(columns(answers, "routine", "by_name"), [(True, None)] * 3)
        self.assertEqual(self.json("summary", TRACES / "healthy.dat")["verdicts"], [])

    def test_on_a_pipe(self):
        text = self.text("why", "-", input=EXAMPLE.read_bytes())
        self.assertIn("victim", text)
        self.assertEqual(text, self.text("why", EXAMPLE))


@needs_shared
class Lab(Recorded):
    def test_every_recorder_gives_the_planted_cause(self):
        for scenario, victim, cause, culprit, late_ms in [
            ("hog", "victim", "outranked", "rt-hog", 40.0),
            ("hog-6.12", "victim", "outranked", "rt-hog", None),
            ("chain", "stage-c", "outranked", "blocker", 36.2),
            ("chain", "pi-high", "inversion", "pi-mid", 36.9),
            ("throttle", "capped", "throttled", None, None),
        ]:
            paths = [path for name in ("trace*.dat", "perf.data", "lttng")
                     for path in (LAB / scenario).glob(name)]
            self.assertGreater(len(paths), 1)
            for path in paths:
                with self.subTest(str(path)):
                    answer = self.first(path, victim)
                    self.assert_cause(answer, cause, culprit)
                    if late_ms:
                        self.assertAlmostEqual(answer["duration_ns"] / MS, late_ms, delta=0.6)

    def test_inheritance_shows_in_the_rounds_that_have_it(self):
        path = LAB / "chain" / "trace.dat"
        sleeps = self.rows("log", "--of", "states", "--kind", "sleeping", "--comm", "pi-high", "--min", "5ms",
                           "--max", "38ms", path)
        boosted = [self.first(path, "pi-high", "--at",
                              f"{sleep['end_ns'] / 10**9 - 0.001:.6f}")["boosted_tid"]
                   for sleep in sleeps]
        self.assertEqual(boosted, [197, None] * 3)

    def test_both_stalls_of_cyclictest(self):
        for name in "trace.dat", "perf.data", "lttng":
            path = LAB / "irq" / name
            self.assert_cause(self.json("why", "--of=waits", "--tid=202", path)["answers"][0], "softirq",
                              "TIMER")
            answers = self.json("why", "--tid", 202, "--from", "timer", path)["answers"]
            self.assert_cause(answers[0], "timer-late", "dd")

    def test_lateness_from_the_timer_is_what_truth_md_found(self):
        """It took due times as they stand; we go through `now`, which is read before its event."""
        row, = self.rows("stats", "--tid", 202, "--kind", "woken", "--from", "timer",
                         LAB / "irq" / "trace.dat")
        self.assertAlmostEqual(row["max_at_ns"] / 10**9, 38.823964, delta=1e-6)
        self.assertAlmostEqual(row["max_ns"] / 1000, 6994, delta=300)
        self.assertAlmostEqual(row["p50_ns"] / 1000, 246, delta=30)

    def test_phones_that_record_no_migrations_are_not_said_to_throttle(self):
        path = PUBLIC / "perfetto" / "api32_startup_warm.perfetto-trace"
        self.assertNotIn("throttled", columns(self.rows("blame", "--by", "cause", path), "cause"))
