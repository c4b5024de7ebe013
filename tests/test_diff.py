"""diff. Times are microseconds."""

import math
import random

from support import (EXAMPLE, FAULTS, ROOT, SHARED, Ctf, Dat, Scene, Script, Test, Uftrace, columns,
                     needs_shared, peer, waiting)

UNCLEAR = "no clear change", "too few to tell"


def starved(script, length, tids=(1,)):
    """The trace ends when the audio threads have waited that long behind a hog."""
    script.names.update({98: "hog", **dict.fromkeys(tids, "audio")})
    time = script.end() + 10
    script.switch(time, 0, 0, "R", 98)
    for tid in tids:
        script.wakeup(time + 1, 0, tid, 0)
    return script.add(time + 1 + length, 0, "tick", n=1)


def correlated(chance, count, memory):
    """Standard normal values, each of which keeps that share of the one before."""
    value = chance.gauss(0, 1)
    for _ in range(count):
        value = memory * value + math.sqrt(1 - memory**2) * chance.gauss(0, 1)
        yield value


class Diff(Test):
    def paths(self, before, after):
        return self.file(before, "a"), self.file(after, "b")

    def row(self, before, after):
        [row] = self.rows("diff", "--comm", "audio", *self.paths(before, after))
        return row

    def verdict(self, before, after):
        return self.row(waiting(before), waiting(after))["verdict"]

    def verdicts(self, pairs):
        """Of many pairs of series in one run, as calls of a function for each pair."""
        names, paths = [f"f{number}" for number in range(len(pairs))], []
        for side in 0, 1:
            data, time = Uftrace(names, sizes=True), 0
            for name, pair in zip(names, pairs):
                data.calls(time, pair[side], name)
                time += sum(pair[side]) + len(pair[side])
            paths.append(self.file(data.folder(), f"side{side}"))
        verdicts = dict(columns(self.rows("diff", "--of", "calls", *paths), "name", "verdict"))
        return [verdicts[name] for name in names]


class Findings(Diff):
    def test_it_says_which_findings_are_gone_or_new(self):
        before, after = ROOT / "examples/before.dat", ROOT / "examples/after.dat"
        for *pair, ending in (before, after, " gone"), (after, before, " new"), (before, before, " ms"):
            self.assertRegex(self.text("diff", *pair), rf"\n  audio +outranked +indexer .*{ending}\n")
        self.assertNotIn("Findings", self.text("diff", after, after))

    def hogged(self, victims, lost_on=None):
        """Each thread has a CPU, and is held up once. Later ones wait longer."""
        scene = Scene(prios={100 + tid: 49 for tid in victims})
        for tid in range(1, 14):
            scene.beat(tid, tid, 10_000, 100, 40, skip=range(20, 28) if tid in victims else ())
            if tid in victims:
                scene.job_behind(200_000, 50_000 + tid * 1000, 100, tid, tid, 100 + tid)
        return scene if lost_on is None else scene.lose(lost_on, 40).job(500_000, 100, lost_on, lost_on)

    def test_the_changed_one_of_many_findings_comes_first(self):
        text = self.text("diff", *self.paths(self.hogged(range(2, 14)), self.hogged(range(1, 14))))
        self.assertRegex(text, r"After\n  t1 +outranked +t101 .* new\n")
        self.assertEqual(text.count(" new\n") + text.count(" gone\n"), 1)

    def test_a_finding_is_not_gone_where_events_are_lost(self):
        text = self.text("diff", *self.paths(self.hogged([1]), self.hogged([], lost_on=1)))
        self.assertRegex(text, r"t1 +outranked +t101 .* may be hidden\n")

    def test_they_are_the_same_for_any_subject_and_beside_a_trace_that_is_read_twice(self):
        paths = self.paths(self.hogged([1]), self.hogged([2], lost_on=3))
        for options in [], ["--of=rounds"], ["--of=states", "--kind=running"], ["--min=1s"]:
            self.assertRegex(self.text("diff", *options, *paths),
                             r"After\n  t2 +outranked +t102 .* new\n  t1 +outranked +t101 .* hidden\n")

    def test_a_trace_that_is_read_twice_is_counted_once(self):
        """It shows only near the end that CPU 1 lost events while thread 1 had ten of its waits."""
        def scene():
            return Scene().beat(1, 0, 10_000, 100, 4000).job(39_095_000, 100, 2, 1)

        paths = self.paths(scene(), scene().lose(1, 40).job(39_195_000, 100, 2, 1))
        for sides in (0, 1), (1, 0), (1, 1):
            rows = self.rows("diff", "--comm", "t1", *(paths[side] for side in sides))
            self.assertEqual(columns(rows, "before_count", "after_count"),
                             [tuple(4000 - 10 * side for side in sides)])

    def test_an_idle_cpu_is_not_blamed_for_throttling(self):
        healthy = Scene().beat(1, 0, 10_000, 100, 40)
        throttled = Script(names={1: "t1"})
        for step in range(40):
            time, stop = step * 10_000 + (step > 20) * 80_000, (step == 20) * 80_000
            throttled.wakeup(time, 0, 1, 0).switch(time + 5, 0, 0, "R", 1)
            if stop:
                throttled.switch(time + 50, 0, 1, "R", 0).switch(time + 50 + stop, 0, 0, "R", 1)
            throttled.switch(time + 100 + stop, 0, 1, "S", 0)
        before, after = self.paths(healthy, throttled)
        self.assertIn("Idle may include time", self.text("diff", before, after))
        self.assertNotIn("throttled", self.text("diff", before, before))
        summary = self.text("summary", after)
        self.assertRegex(summary, r"80.0 ms +preempted .* idle \(likely throttled\)\n")
        self.assertRegex(summary, r"5.00 us +woken .* idle CPU\n")


class Matching(Diff):
    def test_threads_and_culprits_are_matched_by_name_across_formats(self):
        before = waiting([900] * 30, 2, "video", waiting([100] * 30, behind="hog"), behind="hog")
        after = waiting([5], 9, "fresh", waiting([890] * 30, 8, "video", waiting([10] * 40, 7)))
        paths = self.file(Dat(before.events).v6(), "a"), self.file(Ctf(after.events).v1(), "b")
        diff = self.json("diff", *paths)
        self.assertEqual(columns(diff["rows"], "comm", "before_count", "after_count", "after_p99_ns",
                                 "change_ns", "verdict"),
                         [("audio", 30, 40, 10_000, -90_000, "better"),
                          ("video", 30, 30, 890_000, -10_000, "no clear change"),
                          ("fresh", 0, 1, 5000, None, "only after")])
        self.assertEqual({(row["holder"], row["by_name"]): (row["before_held_ns"], row["after_held_ns"])
                          for row in diff["culprits"]},
                         {("thread", "hog"): (30_000_000, 0), ("idle", None): (0, 27_105_000)})
        for side, path in zip(("before_count", "after_count"), paths):
            self.assertEqual([bucket for bucket in columns(diff["histogram"], "low_ns", side) if bucket[1]],
                             [bucket for bucket in columns(self.rows("hist", path), "low_ns", "count")
                              if bucket[1]])
        self.assertEqual(len(self.csv("diff", *paths)), 3)
        self.assertIn("only after", self.text("diff", *paths))

    def test_new_columns_follow_those_of_the_first_release(self):
        figures = [f"{side}_{figure}" for figure in ("count", "p50_ns", "p99_ns", "p999_ns", "max_ns")
                   for side in ("before", "after")]
        self.assertEqual(list(self.csv("diff", EXAMPLE, EXAMPLE)[0]),
                         ["comm", *figures, "change_ns", "verdict", "before_max_at_least",
                          "after_max_at_least"])

    def test_it_takes_two_traces_and_names_the_one_at_fault(self):
        self.assert_refused("two traces", "diff", EXAMPLE)
        self.assert_refused("matches by name", "diff", "--by=process", EXAMPLE, EXAMPLE)
        odd = self.file(Script().add(0, 0, "tick", n=1), "odd")
        self.assert_refused("odd: has no sched_switch", "diff", odd, EXAMPLE)


class Verdicts(Diff):
    def test_a_slower_median_with_a_far_shorter_tail_is_mixed(self):
        self.assertEqual(self.verdict([50] * 295 + [3000] * 5, [90] * 300), "mixed")
        self.assertEqual(self.verdict([50] * 295 + [120] * 5, [90] * 300), "worse")

    def test_the_verdict_needs_enough_samples(self):
        usual = [10] * 300
        for before, after, verdict in [
            ([10] * 3, [900] * 3, "too few to tell"), (usual + [900] * 2, usual, "too few to tell"),
            (usual + [900] * 12, usual, "better"), (usual, usual + [900] * 12, "worse"),
            ([100] * 300, usual + [500] * 30, "mixed"), (usual + [9000] * 30, [20] * 300, "better"),
            (usual, [11] * 300, "no clear change"), ([10] * 10, [13] * 10, "worse"),
            (usual, usual + [50_000], "too few to tell"), (usual, ([10] * 24 + [20]) * 12, "worse"),
        ]:
            self.assertEqual(self.verdict(before, after), verdict, (before[-1], after[-1]))

    def test_a_shift_of_30_percent_is_found_at_any_length(self):
        chance = random.Random(1)
        for name, draw in [("constant", lambda: 1), ("narrow", lambda: chance.uniform(0.99, 1.01)),
                           ("normal", lambda: chance.gauss(1, 0.1)),
                           ("uniform", lambda: chance.uniform(0.7, 1.3)),
                           ("lognormal", lambda: chance.lognormvariate(0, 0.2))]:
            for ratio, verdict in (1.3, "worse"), (1 / 1.3, "better"), (0.7, "better"):
                with self.subTest(name, ratio=ratio):
                    pairs = [[[0.1 * 1.19**step * factor * draw() for _ in range(200)]
                              for factor in (1, ratio)] for step in range(100)]
                    self.assertEqual(self.verdicts(pairs), [verdict] * 100)

    def test_a_shift_of_a_fifth_is_no_change_at_any_length(self):
        pairs = [[[1.07**step * factor] * 200 for factor in (1, 1.19)] for step in range(100)]
        self.assertEqual(self.verdicts(pairs), ["no clear change"] * 100)

    def test_chance_alone_is_no_change_however_long_the_samples_stay_alike(self):
        chance = random.Random(1)
        for count, memory in (400, 0), (1000, 0.9), (2000, 0.99):
            pairs = [[[50 * math.exp(value / 2) for value in correlated(chance, count, memory)] for _ in "ab"]
                     for _ in range(50)]
            self.assertLessEqual(sum(verdict not in UNCLEAR for verdict in self.verdicts(pairs)), 2, memory)

    def test_changes_show_through_samples_that_stay_alike(self):
        chance = random.Random(1)

        def series(factor=1):
            return [50 * factor * math.exp(value / 5) for value in correlated(chance, 2000, 0.95)]

        self.assertEqual(self.verdicts([(series(), series(2)) for _ in range(20)]), ["worse"] * 20)
        self.assertEqual(self.verdicts([(series() + [2000] * 12, series()) for _ in range(20)]),
                         ["better"] * 20)

    def test_long_series_are_judged_like_short_ones(self):
        chance = random.Random(1)
        for count in 24_576, 24_577, 120_000:
            usual = [chance.uniform(40, 60) for _ in range(count)]
            start = count // 2
            slow_spell = usual[:start] + [length * 1.5 for length in usual[start:][:count // 20]]
            pairs = [(usual, usual[::-1]), (usual, [length * 1.3 for length in usual]),
                     (usual[12:] + [5000] * 12, usual), (usual, slow_spell + usual[len(slow_spell):])]
            self.assertEqual(self.verdicts(pairs), ["no clear change", "worse", "better", "no clear change"])

    def test_the_tutorial_fix(self):
        rows = self.rows("diff", "--comm", "audio", ROOT / "examples/before.dat", ROOT / "examples/after.dat")
        self.assertEqual(columns(rows, "verdict"), ["better"])


class OpenWaits(Diff):
    def usual(self, count=60):
        return waiting([20] * count, pause=5000)

    def test_a_thread_that_is_starved_at_the_end_is_worse(self):
        for finished in 60, 3, 0:
            stuck = starved(self.usual(finished), 200_000)
            keys = "verdict", "before_max_ns", "after_max_ns", "before_max_at_least", "after_max_at_least"
            worse, better = self.row(self.usual(), stuck), self.row(stuck, self.usual())
            self.assertEqual(columns([worse, better], *keys), [("worse", 20_000, 200_000_000, False, True),
                                                               ("better", 200_000_000, 20_000, True, False)])
            self.assertEqual((worse["after_count"], worse["change_ns"]), (finished, 199_980_000))

    def test_it_is_shown_as_a_lower_bound_with_its_culprit(self):
        paths = self.paths(self.usual(), starved(self.usual(), 200_000))
        self.assertRegex(self.text("diff", *paths), r"audio .* at least 200 ms +worse")
        self.assertEqual(columns(self.json("diff", *paths)["culprits"], "by_name", "after_held_ns")[0],
                         ("hog", 200_000_000))

    def test_it_outweighs_finished_waits_that_got_shorter(self):
        row = self.row(waiting([100] * 60), starved(waiting([20] * 60), 200_000))
        self.assertEqual(row["verdict"], "worse")

    def test_the_verdict_stays_if_the_thread_runs_at_last(self):
        self.assertEqual(self.verdict([20] * 60, [20] * 60 + [2_000_000]), "worse")

    def test_a_short_one_decides_nothing(self):
        for length, verdict in (5, UNCLEAR[0]), (30, UNCLEAR[0]), (3000, UNCLEAR[1]):
            row = self.row(self.usual(), starved(self.usual(), length))
            self.assertEqual((row["verdict"], row["after_max_at_least"]), (verdict, length > 20))
        self.assertEqual(self.row(waiting([100] * 60), starved(self.usual(), 30))["verdict"], "better")
        self.assertEqual(self.row(self.usual(), starved(Script(), 5))["verdict"], "only before")
        self.assertEqual(self.row(waiting([9000] * 60), starved(Script(), 2000))["verdict"], UNCLEAR[1])

    def test_a_side_that_ends_starved_is_never_the_faster(self):
        for before, after in [(starved(self.usual(), 200_000), starved(self.usual(), 60_000_000)),
                              (waiting([90_000] * 60), starved(self.usual(), 200_000)),
                              (waiting([9_000_000] * 60), starved(self.usual(), 200_000))]:
            self.assertEqual(self.row(before, after)["verdict"], "too few to tell")

    def test_many_of_them_count_as_spikes(self):
        row = self.row(self.usual(), starved(self.usual(), 3000, range(1, 13)))
        self.assertEqual(row["verdict"], "worse")


@needs_shared
class Recorded(Test):
    def test_the_faults(self):
        for before, after, name, verdict in [
            ("diff-2ms", "diff-3ms", "audio", "worse"), ("diff-before", "diff-starved", "audio", "worse"),
            ("diff-starved", "diff-before", "audio", "better"),
            ("steady-1", "steady-2", "sched-pipe", "no clear change"),
        ]:
            paths = [FAULTS / f"{side}.txt.gz" for side in (before, after)]
            self.assertEqual(columns(self.rows("diff", "--comm", name, *paths), "verdict"), [verdict])

    def test_adjacent_seconds_of_a_steady_run(self):
        whole = self.folder / "trace.dat"
        peer("zstd", "-qd", "--long", SHARED / "traces/bench/trace.dat.zst", "-o", whole)
        # Its sched-pipe phase runs from 78.2 s, and is steady until 180 s.
        text = self.text("events", "--begin", "120", "--end", "146", whole)
        slices = {}
        for line in text.splitlines(keepends=True):
            if not line.startswith("#"):
                slices.setdefault(line.split(": ")[0].split()[-1].split(".")[0], []).append(line)
        paths = [self.file("".join(slices[str(second)]), str(second)) for second in range(120, 146)]
        verdicts = [self.rows("diff", "--comm", "sched-pipe", *pair)[0]["verdict"]
                    for pair in zip(paths, paths[1:])]
        self.assertGreaterEqual(verdicts.count("no clear change"), 23, verdicts)
