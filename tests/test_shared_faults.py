"""Inputs that were once answered wrongly, against the answers that come with them."""

from support import FAULTS, LAB, Test, columns, needs_shared


@needs_shared
class Faults(Test):
    def test_exact_waits(self):
        for name, microseconds in [("late-cpu.txt", [20]), ("hitrace-state-k.txt", [100]),
                                   ("hitrace-header.txt", [2000, 20]), ("two-buffers.txt", [20, 5000] * 3),
                                   ("grep-n.txt", [20, 5000, 30]), ("lost-quoted.txt", [20, 5000, 20]),
                                   ("perf-switch-records.txt", [6000])]:
            self.assertEqual(self.durations(FAULTS / name), [length * 1000 for length in microseconds], name)
        self.assertEqual(self.json("info", FAULTS / "hitrace-header.txt")["lost_events"], 0)
        self.assertEqual(self.rows("log", FAULTS / "mail-wrapped.txt"),
                         self.rows("log", FAULTS / "equal-rt-prio.txt"))

    def test_longest_waits(self):
        for name, limit in [("perf-overwrite.data.zst", 39.65e6), ("trace-cmd-m.dat.zst", 39.7e6),
                            ("perf-lost-old.data", 1e6), ("concat.txt", 4e6)]:
            self.assertLessEqual(max(self.durations(FAULTS / name)), limit, name)

    def test_what_is_left_of_a_ring_is_in_the_whole_recording(self):
        for name, whole in ("perf-overwrite.data.zst", "perf.data"), ("trace-cmd-m.dat.zst", "trace-v6.dat"):
            found, real = (set(self.wait_times(path)) for path in (FAULTS / name, LAB / "hog" / whole))
            self.assertTrue(len(found) > 100 and found <= real, name)

    def test_a_wake_onto_a_cpu_that_perf_had_not_enabled(self):
        rows = self.rows("log", "--tid", 56, "--end", "29.5", LAB / "throttle" / "perf.data")
        self.assertAlmostEqual(max(columns(rows, "duration_ns")), 3.3e6, delta=0.1e6)
        self.run_whylate("check", "--tid=56", "--assert=max<10ms", LAB / "throttle" / "perf.data")

    def test_perf_script_that_hides_its_losses(self):
        told, hidden = (self.rows("top", "--limit=1", LAB / "lost" / name)[0]["duration_ns"]
                        for name in ("perf-script-lost.txt", "perf-script.txt"))
        self.assertLess(hidden, 2 * told)

    def test_check(self):
        hog = LAB / "hog" / "trace-v6.dat"
        for status, path, options in [
            (3, FAULTS / "check-lost.txt", "--comm audio --assert max<1ms"),
            (3, FAULTS / "check-switch-only.txt", "--comm audio --assert max<1ms"),
            (3, FAULTS / "cut-head.txt", "--comm victim --assert max<20ms"),
            (1, FAULTS / "check-starved.txt", "--comm audio --assert total<1ms"),
            (0, hog, "--comm victim --min 50ms --assert count<1"),
            (3, hog, "--comm victm,rt-hog --assert max<5ms"),
        ]:
            self.run_whylate("check", *options.split(), path, status=status)

    def test_whole_recordings_decide_a_check(self):
        for path in [*(LAB / "hog").glob("*.dat*"), LAB / "hog" / "lttng", LAB / "hog" / "perf-script.txt"]:
            self.run_whylate("check", "--comm=victim", "--assert=max<50ms", "--assert=total<1s", path)

    def test_gpuvis(self):
        info = self.json("info", FAULTS / "gpuvis.zip")
        self.assertEqual((info["cpus"], info["event_counts"]["sched_switch"]), (4, 43806))

    def test_info_offers_only_what_is_answered(self):
        path = FAULTS / "funcgraph-no-time.txt"
        self.assertEqual(self.json("info", path)["of"], ["calls"])
        self.assertTrue(self.rows("stats", "--of", "calls", path))
