"""Recorded incidents whose causes are known. No score may drop."""

import re
import sys
from collections import Counter

from support import FAULTS, SHARED, Test, columns, needs, needs_shared, peer, program

INCIDENTS = SHARED / "incidents"
# What each set has reached. `wrong` counts mistakes, so it may only fall.
SCORES = {"made": {"found": 56, "cause": 56, "whole": 56, "code": 35, "quiet": 6, "wrong": 0},
          "real": {"found": 9, "cause": 9, "whole": 9, "quiet": 3, "wrong": 0}}


@needs_shared
class Incidents(Test):
    def check_score(self, name):
        report = peer(sys.executable, INCIDENTS / "score", program(), INCIDENTS / name)
        score = {key: int(count) for key, count in re.findall(r"(\w+) (\d+)/\d+", report.splitlines()[-1])}
        for key, reached in SCORES[name].items():
            (self.assertLessEqual if key == "wrong" else self.assertGreaterEqual)(score[key], reached, report)

    def test_planted_kinds(self):
        self.check_score("made")

    def test_real_programs(self):
        self.check_score("real")

    def first(self, path):
        return self.json("summary", path)["verdicts"][0]

    def test_a_client_of_redis_waits_for_its_reply(self):
        finding = self.first(INCIDENTS / "recorded" / "redis.dat.zst")
        self.assertEqual([finding[key] for key in ("tid", "via", "cause", "culprit_tid")],
                         [139, "reply", "running", 123])
        # The slowlog's time includes a stall of the emulator.
        rows = self.json("why", "--limit=1", INCIDENTS / "recorded" / "redis.dat.zst")["rows"]
        self.assertAlmostEqual(sum(row["duration_ns"] for row in rows if row["tid"] == 123
                                   and row["cause"] in ("running", "paused")), 183e6, delta=10e6)

    def test_cyclictest_is_the_victim_and_not_the_kernels_threads(self):
        finding, = self.json("summary", SHARED / "traces/latency-tracers/breaktrace/trace.dat")["verdicts"]
        self.assertEqual((finding["tid"], finding["culprit_tid"]), (178, 176))
        self.assertAlmostEqual(finding["waiting_ns"], 38.6e6, delta=0.2e6)

    def test_a_kernel_helper_inherits_nothing(self):
        finding, = self.json("why", FAULTS / "kernel-helper-held-up.txt")["answers"]
        self.assertEqual({finding["tid"], *finding["also_late"]}, {700, 701})

    def test_short_parts_and_a_pending_softirq(self):
        findings = [self.first(FAULTS / name) for name in ("stopper-ping-pong.txt", "audio-softirq-late.txt")]
        self.assertEqual(columns(findings, "tid", "cause", "culprit"),
                         [(15, "throttled", None), (330, "softirq", "NET_RX")])
        self.assertAlmostEqual(findings[0]["waiting_ns"], 11.5e6, delta=0.05e6)
        self.assertEqual(findings[1]["cause_ns"], 3_000_000)

    def test_sqlite_waits_in_fdatasync_for_a_disk_that_dd_writes(self):
        finding = self.first(INCIDENTS / "recorded" / "sqlite.dat.zst")
        self.assertEqual(columns([finding], "tid", "cause", "detail", "culprit"),
                         [(704, "blocked", "disk", "dd")])
        self.assertIn("fdatasync", finding["verdict"])

    def test_the_wrong_causes_of_the_faults(self):
        for name, options, expected, said, unsaid in [
            ("rt-lock-logged-as-preempted.txt", "--tid 4100", ("running", None), "rcuc/2", "higher priority"),
            ("irq-burst-flags-only.txt", "", ("irq", None), "interrupt", "PREEMPT_RT"),
            ("other-cgroups-timer.txt", "--tid 7", ("idle-exit", None), "idle", "throttled"),
            ("scx-idle-not-kicked.txt", "", ("idle-exit", None), "another CPU", "cpu.max"),
            ("fair-server.txt", "--tid 7", ("throttled", "fair-server"), "fair_server",
             "sched_rt_runtime_us"),
            ("rt-throttle-by-lower.txt", "--comm control", ("throttled", "rt-budget"), "poller",
             "Let it sleep"),
            ("stop-class.dat", "--tid 7", ("outranked", None), "stop class", "preempt=full"),
            ("equal-rt-prio.txt", "", ("shared", None), "ower", "higher priority"),
        ]:
            with self.subTest(name):
                answer = self.json("why", *options.split(), FAULTS / name)["answers"][0]
                words = f"{answer['verdict']} {answer['remedy']}"
                self.assertEqual((answer["cause"], answer["detail"]), expected, words)
                self.assertIn(said, words)
                self.assertNotIn(unsaid, words)

    @needs("perf")
    def test_the_innermost_functions_are_those_of_perf_script(self):
        """Further out, perf names the instruction after a call, which can be the next function's."""
        folder = INCIDENTS / "made" / "convoy"
        options = ["--symfs", INCIDENTS / "made" / "symfs", "--kallsyms", folder / "kallsyms"]
        text = self.file(peer("perf", "script", "--ns", *options, "-i", folder / "perf.data"))

        def leaves(*arguments):
            found = Counter()
            for row in self.rows("flame", "--kind=running", *arguments):
                found[(row["stack"] or "").rpartition(";")[2]] += row["total_ns"]
            return found

        # No file holds the vDSO's functions.
        ours = {name: time for name, time in leaves(*options, folder / "perf.data").items()
                if not re.search(r"0x|\[vdso\]|^$", name)}
        theirs = leaves(text)
        self.assertGreater(len(ours), 10)
        self.assertEqual([name for name in ours if name not in theirs], [])

    @needs("trace-cmd")
    def test_time_in_service_is_from_issue_to_completion(self):
        path, issued, expected = INCIDENTS / "made" / "disk-fsync" / "trace.dat", {}, []
        line = r" (\d+\.\d{9}): block_rq_(issue|complete): .* (\d+ \+ [1-9]\d*) "
        for time, event, request in re.findall(line, peer("trace-cmd", "report", "-t", "-i", path)):
            if event == "issue":
                issued[request] = int(time.replace(".", ""))
            elif request in issued:
                expected.append((issued.pop(request), int(time.replace(".", ""))))
        found = {(row["start_ns"] + row["queued_ns"], row["end_ns"])
                 for row in self.rows("log", "--of=disk", path)}
        self.assertGreater(len(expected), 50)
        self.assertLessEqual(set(expected), found)
