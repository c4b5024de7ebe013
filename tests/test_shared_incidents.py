"""Recorded incidents whose causes are known. No score may drop."""

import re
import sys

from support import FAULTS, SHARED, Test, columns, needs_shared, peer, program

INCIDENTS = SHARED / "incidents"
# What each set has reached. `wrong` counts mistakes, so it may only fall.
SCORES = {"made": {"found": 55, "cause": 51, "whole": 29, "quiet": 6, "wrong": 5},
          "real": {"found": 9, "cause": 8, "whole": 5, "quiet": 3, "wrong": 1}}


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
        self.assertAlmostEqual(finding["cause_ns"], 183e6, delta=10e6)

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
