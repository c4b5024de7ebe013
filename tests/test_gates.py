"""Gates against a baseline, several runs on each side, and the findings of many traces."""

import json
import random
from xml.etree import ElementTree

from support import ROOT, Script, Test, columns, limited

BEFORE, AFTER = ROOT / "examples/before.dat", ROOT / "examples/after.dat"


class WithRuns(Test):
    runs = 0

    def run_of(self, lengths_us, names=None):
        """A trace in which each thread waits as long as its list says."""
        script, time = Script(names=names or {}), 0
        for tid, lengths in lengths_us.items():
            for length in lengths:
                script.wait(time, length, tid=tid)
                time += length + 10
        self.runs += 1
        return self.file(script, f"run-{self.runs}")


class Baselines(WithRuns):
    def check(self, limit, baselines, trace, *options, status):
        return self.rows("check", "--assert", limit, *(f"--baseline={path}" for path in baselines), *options,
                         trace, status=status)

    def test_a_ratio_is_of_the_baselines_figure(self):
        baseline = self.run_of({1: [10, 100]})
        for longest, limit, status in (119, "max<1.2x", 0), (120, "max<1.2x", 1), (120, "max<=1.2x", 0):
            rows = self.check(limit, [baseline], self.run_of({1: [10, longest]}), status=status)
            self.assertEqual(columns(rows, "value", "limit"), [(longest * 1000, 120_000)])

    def test_the_run_that_allows_the_most_counts(self):
        baselines = [self.run_of({1: [100] * 2}), self.run_of({1: [200] * 4})]
        trace = self.run_of({1: [150] * 3})
        self.assertEqual(columns(self.check("p50<1x", baselines, trace, status=0), "limit"), [200_000])
        self.assertEqual(columns(self.check("count>=1x", baselines, trace, status=0), "limit"), [2])

    def test_each_thread_has_its_own_limit_by_its_name(self):
        baseline = self.run_of({1: [10], 2: [1000]}, names={1: "quick", 2: "slow"})
        trace = self.run_of({7: [500], 8: [500]}, names={7: "slow", 8: "quick"})
        rows = self.check("max<2x", [baseline], trace, "--by=thread", status=1)
        self.assertEqual(columns(rows, "comm", "result"), [("quick", "fail"), ("slow", "pass")])

    def test_a_group_that_the_baseline_lacks_is_undecided(self):
        baseline, trace = self.run_of({1: [10]}), self.run_of({1: [10], 2: [10]})
        rows = self.check("max<2x", [baseline], trace, "--by=comm", status=3)
        self.assertEqual(columns(rows, "result", "limit"), [("pass", 20_000), ("undecided", None)])

    def test_a_group_that_only_the_baseline_has_does_not_pass_a_lower_limit(self):
        baseline, trace = self.run_of({1: [10], 2: [10]}), self.run_of({1: [10]})
        self.check("count>=0.9x", [baseline], trace, "--by=comm", status=3)
        self.check("max<2x", [baseline], trace, "--by=comm", status=0)

    def test_a_count_is_of_each_run_by_itself(self):
        baseline, half = self.run_of({1: [10] * 4}), self.run_of({1: [10] * 2})
        self.check("count>=0.9x", [baseline], half, self.run_of({1: [10] * 2}), status=1)
        self.check("count<=1x", [baseline], baseline, self.run_of({1: [10] * 4}), status=0)

    def test_a_count_of_none_is_a_figure(self):
        quick = self.run_of({1: [10]})
        self.check("count<=1x", [quick], self.run_of({1: [10, 5000]}), "--min=1ms", status=1)
        self.check("count<=1x", [quick], quick, "--min=1ms", status=0)

    def test_an_open_wait_counts_in_the_baseline_too(self):
        script = Script().wait(0, 5, tid=1).wait(10, 900, tid=2)
        script.events[-2:] = Script().wait(800, 5, tid=1, cpu=1).events
        trace = self.file(script)
        (row,) = self.check("max<=1x", [trace], trace, status=(0, 3))
        self.assertGreater(row["limit"], 700_000)

    def test_refusals(self):
        lossy = self.file(Script().wait(0, 5, tid=1).lose(0, 7).wait(900, 5, tid=1), "lossy")
        self.assert_refused("lost events", "check", "--assert=count>1x", "--baseline", lossy, BEFORE)
        self.run_whylate("check", "-p", "audio:119", "--min=1ms", "--assert=count<1", BEFORE, status=3)
        self.assert_refused("selects one thread", "stats", "-p", "indexer:119", "-p", "audio", BEFORE)
        self.assert_refused("needs --baseline", "check", "--assert=max<2x", BEFORE)
        self.assert_refused("missing.dat", "check", "--assert=max<2x", "--baseline=missing.dat", BEFORE)
        cut = self.file(BEFORE.read_bytes()[:-3000])
        self.assert_refused("baseline", "check", "--assert=max<2x", "--baseline", cut, BEFORE)
        self.assert_refused("only one of the traces", "check", "--assert=max<2x", "--baseline=-", "-")
        self.assert_refused("junit is for check", "stats", "--format=junit", BEFORE)

    def test_a_failed_gate_tells_only_a_finding_that_is_new(self):
        gate = "check", "--comm=audio", "--assert=max<0.5x", BEFORE, "--baseline"
        self.assertRegex(self.text(*gate, AFTER, status=1),
                         r"New since the baseline.*\n\naudio .*\n.* indexer")
        self.assertNotIn("New since", self.text(*gate, BEFORE, status=1))

    def test_junit_has_a_case_for_each_group_and_limit(self):
        trace = self.run_of({1: [10], 2: [90]}, names={1: "a", 2: '<b>&"\x1b'})
        suite = ElementTree.fromstring(self.text("check", "--assert=max<50us", "--assert=count>0",
                                                 "--by=comm", "--format=junit", trace, status=1))
        self.assertEqual([suite.get(name) for name in ("tests", "failures", "errors")], ["4", "1", "0"])
        (failed,) = suite.findall("testcase[failure]")
        self.assertEqual(failed.get("name"), "max<50us")
        self.assertIn('<b>&"', failed.get("classname"))
        self.assertIn('<b>&"', suite.find("system-out").text)

    def test_a_baseline_from_a_pipe_has_its_findings_too(self):
        text = self.text("check", "--assert=max<1.2x", "--baseline=-", BEFORE, input=AFTER.read_bytes(),
                         status=1)
        self.assertIn("New since the baseline", text)

    def test_junit_explains_the_failure(self):
        suite = ElementTree.fromstring(self.text("check", "--deadline=5ms", "--comm=audio", "--format=junit",
                                                 BEFORE, status=1))
        self.assertIn("while indexer", " ".join(suite.find("system-out").text.split()))

    def test_junit_does_not_pass_what_is_undecided(self):
        trace = self.file(Script().wait(0, 5, tid=1).lose(0, 7).wait(900, 5, tid=1))
        text = self.text("check", "--assert=max<50us", "--format=junit", trace, status=3)
        self.assertTrue(ElementTree.fromstring(text).findall("testcase/error"))


class SeveralRuns(WithRuns):
    def compare(self, before, after):
        chance = random.Random(1)
        runs = [[self.run_of({1: [round(usual * chance.uniform(0.97, 1.03)) for _ in range(60)]})
                 for usual in side] for side in (before, after)]
        (row,) = self.rows("diff", *runs[0], "--vs", *runs[1])
        self.assertEqual((row["before_count"], row["after_count"]), (60 * len(before), 60 * len(after)))
        return row["verdict"]

    def test_a_change_is_judged_against_the_spread_between_runs(self):
        self.assertEqual(self.compare([1000], [1500]), "worse")
        self.assertEqual(self.compare([1000, 1020, 980], [1500, 1530, 1470]), "worse")
        self.assertEqual(self.compare([1500, 1530, 1470], [1000]), "better")
        self.assertEqual(self.compare([1000, 2000, 500], [1500, 3000, 750]), "no clear change")
        self.assertEqual(self.compare([1000, 4000], [9000]), "too few to tell")

    def test_each_side_needs_a_trace(self):
        for words in (BEFORE, AFTER, "--vs"), ("--vs", BEFORE, AFTER), (BEFORE, AFTER, AFTER):
            self.assert_refused("each side of --vs", "diff", *words)


class ManyTraces(Test):
    def test_findings_are_merged_across_formats_and_a_bad_file_stops_nothing(self):
        text, bad = self.file(self.text("events", BEFORE)), self.file("no trace", "bad")
        relay = ROOT / "tests/traces/relay.dat"
        traces = relay, BEFORE, bad, AFTER, text
        results = [self.run_whylate("why", "--format=json", "--jobs", jobs, *traces, status=3)
                   for jobs in (1, 4)]
        self.assertEqual(results[0].out, results[1].out)
        self.assertIn(f"{bad}: is not a trace", results[0].err)
        document = self.json("why", *traces, status=3)
        self.assertEqual((document["traces_read"], document["unread"]), (4, [str(bad)]))
        self.assertEqual(columns(document["answers"], "comm", "culprit", "traces"),
                         [("audio", "indexer", [str(BEFORE), str(text)]), ("leg-2", "bully", [str(relay)])])
        (alone,) = self.json("why", BEFORE)["answers"]
        self.assertLessEqual(alone.items(), document["answers"][0].items())

    def bad_files(self):
        """The first two cannot be opened, and the fault of the last shows only once it is read."""
        return [self.file("no trace", "bad"), self.file(BEFORE.read_bytes()[:40], "cut"),
                self.file(Script().mark(0, "hello"), "no-switches")]

    def test_the_other_views_go_on_without_a_bad_file_too(self):
        bad = self.bad_files()
        for command in "stats", "top", "hist", "stats --every 1s":
            result = self.run_whylate(*command.split(), *bad[:2], BEFORE, bad[2], AFTER, status=3)
            self.assertEqual(result.out, self.text(*command.split(), BEFORE, AFTER))
            self.assertEqual([str(path) in result.err for path in bad], [True] * 3)
            self.assertEqual(self.run_whylate(*command.split(), *bad, status=2).err.count("\n"), 3)
        self.assertEqual(columns(self.rows("stats", "--by=total", bad[2], BEFORE, status=3), "count"),
                         columns(self.rows("stats", "--by=total", BEFORE), "count"))
        self.assertEqual(self.json("top", bad[0], BEFORE, bad[2], status=3)["unread"],
                         [str(bad[0]), str(bad[2])])
        late = self.file(Script().wait(0, 5, tid=1), "from-100-s")
        self.assertTrue(self.rows("stats", "--begin=+0.1s", "--end=10", late, BEFORE, status=3))
        self.assert_refused("Too many open", "stats", *[BEFORE] * 40, preexec_fn=limited(NOFILE=32))

    def test_a_gate_names_a_bad_file_and_then_never_passes(self):
        good = self.file(Script().wait(0, 5, tid=1).wait(10, 7, tid=1), "good")
        for bad in self.bad_files():
            # The missing trace could mend a count or a median, but not a maximum.
            for limit, by, verdict, status in [
                ("max<1s", "total", "undecided", 3), ("max<1s", "trace", "pass", 3),
                ("max<6us", "total", "fail", 1), ("count>2", "total", "undecided", 3),
                ("p50<1us", "total", "undecided", 3), ("p50<1us", "trace", "fail", 1),
            ]:
                result = self.run_whylate("check", "--assert", limit, "--by", by, "--format=json", bad, good,
                                          status=status)
                document = json.loads(result.out)
                self.assertIn(f"{bad}: ", result.err)
                self.assertEqual((columns(document["rows"], "result", "count"), document["unread"]),
                                 ([(verdict, 2)], [str(bad)]))
                self.assertIn("worst_trace", document["rows"][0])
            suite = ElementTree.fromstring(
                self.text("check", "--assert=max<1s", "--by=trace", "--format=junit", good, bad, status=3))
            self.assertEqual([case.get("classname") for case in suite.findall("testcase[error]")], [str(bad)])
            rows = self.rows("check", "--assert=max<1x", "--baseline=-", good, bad, input=good.read_bytes(),
                             status=1)
            self.assertEqual(columns(rows, "limit"), [7000])
        self.assertEqual(self.text("check", "--assert=max<1s", *self.bad_files(), status=2), "")

    def test_diff_goes_on_while_each_side_has_a_trace(self):
        bad = self.bad_files()
        traces = bad[0], BEFORE, bad[2], "--vs", bad[1], AFTER, AFTER
        self.assertEqual(self.text("diff", *traces, status=3),
                         self.text("diff", BEFORE, "--vs", AFTER, AFTER))
        self.assertCountEqual(self.json("diff", *traces, status=3)["unread"], map(str, bad))
        for traces in (*bad, "--vs", BEFORE, AFTER), (BEFORE, AFTER, "--vs", *bad):
            result = self.run_whylate("diff", *traces, status=2)
            self.assertEqual((result.out, [f"{path}: " in result.err for path in bad]), ("", [True] * 3))

    def test_a_windows_total_stays_under_its_trace_if_only_one_is_left(self):
        self.assertEqual(self.text("stats", "--every=1h", "missing", BEFORE, status=3).count("Trace "), 1)

    def test_a_warning_names_the_only_trace_that_is_left(self):
        lossy = self.file(Script().wait(0, 5, tid=1).lose(0, 7).wait(900, 5, tid=1), "lossy")
        self.assertIn(f"{lossy}: 7 events", self.run_whylate("stats", "missing", lossy, status=3).err)

    def test_a_later_trace_with_a_gap_counts_once(self):
        clean = self.file(Script().wait(0, 5, tid=1), "clean")
        script = Script().wait(0, 7, tid=1).wakeup(20, 0, 1, 0).lose(0, 9).switch(900, 0, 0, "R", 1)
        lossy = self.file(script.switch(901, 0, 1, "S", 0).wait(1000, 11, tid=1), "lossy")
        rows = self.rows("stats", "--by=total", clean, lossy, clean, lossy)
        self.assertEqual(columns(rows, "count", "total_ns"), [(6, 2 * (5 + 7 + 11) * 1000)])

    def test_csv_has_the_lists_too(self):
        (row,) = self.csv("why", BEFORE, AFTER)
        self.assertEqual(json.loads(row["traces"]), [str(BEFORE)])

    def test_the_workers_of_one_pool_are_one_culprit(self):
        text = self.text("events", BEFORE)
        names = "kworker/1:0", "kworker/1:2", "kworker/2:0", "kworker/1:0H"
        paths = [self.file(text.replace("indexer", name), f"run-{place}") for place, name in enumerate(names)]
        self.assertEqual(columns(self.json("why", *paths)["answers"], "trace_count"), [2, 1, 1])

    def test_the_text_counts_the_traces(self):
        self.assertIn("In 1 of 2 traces, audio was late behind indexer", self.text("why", BEFORE, AFTER))
        self.assertIn("Nothing was unusually late, in 2 traces", self.text("why", AFTER, AFTER))

    def test_refusals(self):
        self.assert_refused("give one trace", "why", "--of=waits", BEFORE, AFTER)
        self.assertIn("standard input: ", self.run_whylate("why", "missing", "-", input=b"", status=2).err)


class Histograms(WithRuns):
    def test_the_overflow_has_all_that_is_longer(self):
        trace = self.run_of({1: [1, 3, 5, 6, 900]})
        for scale, expected in [
            ("2", [(1000, 2000, 1), (2000, 4000, 1), (4000, 6000, 1), (6000, None, 2)]),
            ("linear", [(1000, 3500, 2), (3500, 6000, 1), (6000, None, 2)]),
        ]:
            buckets = ["--buckets=2"] * (scale == "linear")
            rows = self.rows("hist", "--overflow=6us", "--scale", scale, *buckets, trace)
            self.assertEqual(columns(rows, "low_ns", "high_ns", "count"), expected)

    def test_it_says_how_many_were_left_out(self):
        result = self.run_whylate("hist", "--min=2us", "--max=5us", self.run_of({1: [1, 3, 5, 6, 900]}))
        self.assertIn("--min and --max left out 3 waits", result.err)

    def test_the_older_tools_options_and_the_heading(self):
        trace = self.run_of({1: [5], 2: [2000], 3: [7]}, names={1: "audio-in", 2: "audio-out", 3: "video"})
        for prefix, counts in ("audio", [1, 0, 1]), ("audio-out:2", [1]), ("audio-in:", [1]):
            rows = self.rows("hist", "-p", prefix, "-u", "ms", "-C", 0, trace)
            self.assertEqual(columns(rows, "count"), counts)
        self.assertTrue(self.text("hist", "--comm=video", trace).startswith("Lengths of waits of video\n"))
