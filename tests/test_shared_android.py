"""Other people's Android traces against Perfetto's figures, and the latency tracers against rtla's."""

import csv

from support import FAULTS, PUBLIC, SHARED, Test, columns, needs_shared

ANDROID, TRACERS = SHARED / "traces" / "android", SHARED / "traces" / "latency-tracers"
LIST_JANK, FLUTTER = ANDROID / "list_jank.html.zip", ANDROID / "flutter-wanandroid.html.zip"
API32 = PUBLIC / "perfetto" / "api32_startup_warm.perfetto-trace"


def peer_spans(name):
    with open(ANDROID / name) as file:
        return sorted((int(row["start_ns"]), int(row["duration_ns"])) for row in csv.DictReader(file))


@needs_shared
class Android(Test):
    def spans(self, *arguments):
        return sorted(columns(self.rows("log", *arguments), "start_ns", "duration_ns"))

    def test_frames(self):
        for name, path in ("list_jank", LIST_JANK), ("api32", API32):
            self.assertEqual(self.spans("--of=rounds", "--kind=frame", path),
                             peer_spans(f"peer-{name}-frames.csv"))

    def test_binder(self):
        for name, path, count in ("list_jank", LIST_JANK, 676), ("api32", API32, 433), ("flutter", FLUTTER,
                                                                                        1385):
            spans = self.spans("--of=binder", path)
            self.assertEqual(len(spans), count)
            self.assertLessEqual(set(peer_spans(f"peer-{name}-binder.csv")), set(spans))

    def test_monitors(self):
        """Perfetto leaves out those that do not name the owner's method."""
        for path, count, longest_us in (LIST_JANK, 21, 1746), (API32, 109, 9364):
            rows = [row for row in self.rows("log", "--of=locks", "--kind=monitor", path)
                    if row["name"] != "monitor"]
            self.assertEqual((len(rows), round(max(columns(rows, "duration_ns")) / 1000)),
                             (count, longest_us))

    def test_list_jank_leads_with_its_frames(self):
        finding = self.json("summary", LIST_JANK)["verdicts"][0]
        self.assertEqual([finding[key] for key in ("name", "rounds", "late_rounds", "duration_ns", "cause")],
                         ["sample.tencent.matrix", 142, 17, 38_238_000, "sleeping"])
        self.assertIn("within input", finding["verdict"])

    def test_api32_leads_with_its_launch(self):
        launch, frame = self.json("summary", API32)["verdicts"][:2]
        self.assertEqual((launch["start_ns"], round(launch["duration_ns"] / 1000), launch["cause"]),
                         (157479_786566030, 156_516, "sleeping"))
        self.assertRegex(launch["verdict"], "100 ms .* activityResume")
        self.assertEqual((frame["name"], frame["start_ns"]), ("com.android.systemui", 157479_809639353))

    def test_simpleperf(self):
        for name, count in ("perf_with_trace_offcpu_v2.data", 96), ("perf_with_tracepoint_event.data", 31):
            self.assertEqual(self.json("info", ANDROID / name)["event_counts"]["sched_switch"], count)


@needs_shared
class LatencyTracers(Test):
    def answer(self, path, *keys):
        answer = self.json("why", path)["answers"][0]
        return [answer[key] for key in keys]

    def test_rtla(self):
        path = TRACERS / "rtla" / "timerlat_trace.txt"
        self.assertEqual(self.answer(path, "tid", "rounds", "duration_ns", "culprit_tid", "cause_ns"),
                         [159, 269, 41_901_621, 157, 40_569_954])
        self.assertEqual(columns(self.rows("why", path), "cause", "duration_ns")[0], ("timer-late", 114_644))

    def test_timerlat(self):
        for name in "tracefs.txt", "trace.dat":
            self.assertEqual(self.answer(TRACERS / "timerlat" / name, "rounds", "duration_ns", "culprit_tid"),
                             [245, 40_045_808, 163])

    def test_wakeup_rt(self):
        self.assertEqual(self.answer(TRACERS / "wakeup_rt" / "tracefs.txt", "tid", "start_ns", "end_ns",
                                     "culprit_tid"), [27, 37_000, 580_000, 170])

    def test_breaktrace(self):
        tid, length, culprit = self.answer(TRACERS / "breaktrace" / "trace.dat", "tid", "duration_ns",
                                           "culprit_tid")
        self.assertEqual((tid, culprit), (178, 176))
        self.assertAlmostEqual(length, 38.6e6, delta=0.5e6)

    def test_excerpts(self):
        length, culprit = self.answer(FAULTS / "osnoise-trace.txt", "duration_ns", "culprit")
        self.assertEqual((round(length / 1000), culprit), (57, "kworker/5:1"))
        self.assertEqual(self.answer(FAULTS / "irqsoff-tracer.txt", "duration_ns", "culprit"),
                         [5_204_000, "loader"])
