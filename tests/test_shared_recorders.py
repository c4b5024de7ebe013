"""The same scenarios as perf and LTTng recorded them."""

import re

from support import LAB, SHARED, Test, columns, needs, needs_shared, peer

WAIT = "start_ns", "end_ns", "kind", "tid", "comm", "prio", "cpu"


@needs_shared
class Recorders(Test):
    def waits(self, path):
        return columns(self.rows("log", path), *WAIT)

    def test_perf_data_gives_the_waits_of_its_script(self):
        scripts = sorted(LAB.glob("*/perf-script-ns.txt"))
        self.assertGreater(len(scripts), 4)
        for script in scripts:
            self.assertEqual(self.waits(script.with_name("perf.data")), self.waits(script), script)

    def test_losses_are_the_recorders_own_counts(self):
        for name, lost in ("perf.data", 11650), ("lttng", 10481):
            info = self.json("info", LAB / "lost" / name)
            self.assertEqual((info["lost_events"], info["lost_events_exact"]), (lost, True), name)
            self.assertGreater(info["left_out"], 0)

    def test_events_reads_back(self):
        for path in [*LAB.glob("*/perf.data"), *LAB.glob("*/lttng"), *LAB.glob("*/trace.dat"),
                     *LAB.glob("lost/*.dat")]:
            self.assertEqual(self.waits(self.file(self.text("events", path))), self.waits(path), path)

    @needs("babeltrace2")
    def test_times_are_babeltraces(self):
        path = LAB / "irq" / "lttng"
        theirs = peer("babeltrace2", "--clock-seconds", path)
        self.assertEqual(re.findall(r" (\d+\.\d{9}): ", self.text("events", path)),
                         re.findall(r"^\[(\d+\.\d{9})\]", theirs, re.M))

    @needs("perf")
    def test_ctf_from_perf_data_convert(self):
        source, converted = self.file((LAB / "hog" / "perf.data").read_bytes()), self.folder / "ctf"
        peer("perf", "data", "convert", "-i", source, "--to-ctf", converted)
        self.assertEqual(self.waits(converted), self.waits(source))

    def test_a_search_of_perf_data_runs_out_of_work_at_one_place_for_any_jobs(self):
        path = self.folder / "perf.data"
        peer("zstd", "-qd", "--long", SHARED / "traces/bench/perf.data.zst", "-o", path)
        expected = self.text("why", "--jobs=1", path)
        self.assertIn("late in at least", expected)
        for jobs in 3, 4, 8:
            self.assertEqual(self.text("why", f"--jobs={jobs}", path), expected)
