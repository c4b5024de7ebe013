"""Filters, groups, windows and scales, on traces whose figures are worked out here."""

import dataclasses
import math
import random
import statistics
from fractions import Fraction

from support import Script, Test, columns, ftrace

US, MS = 1000, 1_000_000


def nearest_rank(values, thousandths):
    return sorted(values)[math.ceil(Fraction(len(values) * thousandths, 1000)) - 1]


class ViewTest(Test):
    def trace(self, lengths_by_tid, origin=100 * 10**9):
        """Thread N is on CPU N - 1 with prio 100 + N, and its waits start a second apart."""
        script = Script(origin)
        for tid, lengths in lengths_by_tid.items():
            script.prios[tid] = 100 + tid
            for second, length in enumerate(lengths):
                script.wait(second * 1_000_000, length / 1000, tid, tid - 1)
        return self.file(ftrace(sorted(script.events, key=lambda e: e.time), digits=9))


class Stats(ViewTest):
    def test_figures(self):
        row = self.rows("stats", self.trace({1: [4 * MS, 1 * MS, 7 * MS, 2 * MS, 3 * MS]}))[0]
        expected = {"count": 5, "total_ns": 17 * MS, "min_ns": MS, "avg_ns": 3_400_000,
                    "max_ns": 7 * MS, "max_at_ns": 102_007_000_000, "stdev_ns": 2_302_173,
                    "p50_ns": 3 * MS, "p99_ns": 7 * MS, "prios": [101]}
        self.assertEqual({key: row[key] for key in expected}, expected)

    def test_percentiles_and_stdev_of_many(self):
        chance = random.Random(1)
        lengths = {tid: [int(chance.lognormvariate(10, 2)) % (900 * MS) for _ in range(count)]
                   for tid, count in ((1, 5003), (2, 1000))}
        path = self.trace(lengths)
        rows = self.rows("stats", "--sort", "tid", path) + self.rows("stats", "--by", "total", path)
        for row, values in zip(rows, [lengths[1], lengths[2], lengths[1] + lengths[2]], strict=True):
            expected = [nearest_rank(values, part) for part in (500, 990, 999)]
            self.assertEqual([row["p50_ns"], row["p99_ns"], row["p999_ns"]], expected)
            self.assertEqual(row["stdev_ns"], round(statistics.stdev(values)))

    def test_what_is_unknown_is_missing_not_zero(self):
        path = self.trace({1: [5 * US], 2: [9 * US]})
        rows = self.csv("stats", "--all", "--max", "5us", path)
        self.assertEqual(
            columns(rows, "tid", "count", "max_ns", "stdev_ns"),
            [("1", "1", "5000", ""), ("2", "0", "", "")],
        )

    def test_groups_sorting_and_limit(self):
        path = self.trace({1: [1, 2, 3], 2: [50], 3: [7, 8]})
        self.assertEqual(columns(self.rows("stats", path), "tid"), [2, 3, 1])
        rows = self.rows("stats", "--sort", "count", "--limit", 2, path)
        self.assertEqual(columns(rows, "tid"), [1, 3])
        rows = self.rows("stats", "--by", "prio,cpu,kind,comm", "--sort", "prio", path)
        self.assertEqual(
            columns(rows, "prio", "cpu", "kind", "comm", "total_ns"),
            [(101, 0, "woken", "t1", 6), (102, 1, "woken", "t2", 50), (103, 2, "woken", "t3", 15)],
        )

    def test_states_are_by_thread_and_kind(self):
        rows = self.rows("stats", "--of", "states", self.trace({1: [4 * US, 4 * US]}))
        self.assertEqual(
            columns(rows, "kind", "count", "total_ns"),
            [("woken", 2, 8 * US), ("running", 2, 2 * US), ("sleeping", 1, 10**9 - 5 * US)],
        )


class Filters(ViewTest):
    def lengths(self, *options, **how):
        path = self.trace({1: [10, 20, 30], 2: [40, 50], 3: [60]}, how.pop("origin", 100 * 10**9))
        return sorted(self.durations(*options, path, **how))

    def test_any_of_a_list_and_all_of_the_options(self):
        self.assertEqual(self.lengths("--cpu", "0"), [10, 20, 30])
        self.assertEqual(self.lengths("--tid", "2-3"), [40, 50, 60])
        self.assertEqual(self.lengths("--tid", "1", "--tid=3"), [10, 20, 30, 60])
        self.assertEqual(self.lengths("--comm", "t[12],zzz", "--prio", "102,103"), [40, 50])
        self.assertEqual(self.lengths("--min", "20ns", "--max", "0.04us"), [20, 30, 40])
        self.assertEqual(self.lengths("--kind", "preempted,new"), [])

    def test_an_interval_belongs_to_the_time_of_its_end(self):
        self.assertEqual(self.lengths("--begin", "101.000000020", "--end", "101.000000049"), [20])
        self.assertEqual(self.lengths("--begin", "+1.5s"), [30])
        self.assertEqual(self.lengths("--end", "+40ns"), [10, 40])

    def test_time_of_day(self):
        noon = 1_700_049_600 * 10**9  # 2023-11-15 12:00:00 UTC
        how = {"origin": noon, "env": {"TZ": "EST5"}}
        self.assertEqual(self.lengths("--gmt", "--begin", "12:00:01.5", **how), [30])
        self.assertEqual(self.lengths("--begin", "07:00:01", **how), [20, 30, 50])
        self.assertEqual(self.lengths("--end", "2023-11-15 07:00:00.000000010", **how), [10])
        self.assert_refused("no wall clock", "log", "--begin", "12:00:01", self.trace({1: [1]}))
        midnight = self.trace({1: [1, 1, 1]}, noon + 43199 * 10**9)
        self.assert_refused("give the date", "log", "--gmt", "--end", "00:00:01", midnight)

    def test_windows_are_fixed_and_have_their_own_limit(self):
        path = self.trace({1: [10, 20, 30], 2: [40, 5]})
        rows = self.rows("stats", "--by", "total", "--every", "2s", path)
        self.assertEqual(
            columns(rows, "window_start_ns", "window_end_ns", "total_ns"),
            [(100 * 10**9, 102 * 10**9, 75), (102 * 10**9, 104 * 10**9, 30)],
        )
        for command, expected in ("top", [40, 20, 30]), ("log", [10, 5, 30]):
            rows = self.rows(command, "--every", "1s", "--limit", 1, path)
            self.assertEqual(columns(rows, "duration_ns"), expected)

    def test_no_match_is_explained(self):
        script = Script(names={1: "AudioMixer", 2: "a-very-long-nam"})
        path = self.file(script.wait(0, 1, 1).wait(5, 1, 2))
        for options, words in [
            (["--comm", "audiomixr"], "did you mean 'AudioMixer'?"),
            (["--comm", "audio"], "did you mean 'AudioMixer'?"),
            (["--comm", "a-very-long-name-indeed"], "'a-very-long-nam'"),
            (["--tid", "99"], "no thread matches --tid"),
            (["--min", "1s"], "no wait matches the filters, out of 2"),
            (["--end", "1.5"], "the trace runs from 100.000000"),
        ]:
            result = self.run_whylate("stats", "--format", "csv", *options, path)
            self.assertIn(words, result.err)
            self.assertEqual(result.out.count("\n"), 1)
        self.assert_refused("record-tgid", "stats", "--pid", 1, path)


class Top(ViewTest):
    def test_the_longest_come_first_and_ties_keep_their_order(self):
        lengths = [5, 9, 1, 9, 7, 3, 8, 2, 6, 4, 9, 10]
        path = self.trace({1: lengths})
        rows = self.rows("top", path)
        expected = sorted(enumerate(lengths), key=lambda wait: -wait[1])[:10]
        self.assertEqual([(row["start_ns"] // 10**9 - 100, row["duration_ns"]) for row in rows], expected)

    def test_each_group_has_its_own(self):
        rows = self.rows("top", "--by", "thread", "--limit", 1, self.trace({1: [1, 3], 2: [9, 2]}))
        self.assertEqual(columns(rows, "tid", "duration_ns", "holder"), [(1, 3, "idle"), (2, 9, "idle")])


class Histograms(ViewTest):
    def buckets(self, lengths, *options):
        return columns(self.rows("hist", *options, self.trace(lengths)), "low_ns", "high_ns", "count")

    def test_log2_has_inclusive_lower_edges_and_empty_buckets_between(self):
        self.assertEqual(
            self.buckets({1: [0, 999, 1000, 1999, 8000]}),
            [(0, 1000, 2), (1000, 2000, 2), (2000, 4000, 0), (4000, 8000, 0), (8000, 16000, 1)],
        )
        self.assertEqual(self.buckets({1: [5, 3 * MS]}, "--unit", "ms")[-1], (2 * MS, 4 * MS, 1))

    def test_the_edges_of_a_ratio_are_exact_and_rounded_up(self):
        for ratio, unit, unit_ns in ("1.33", "us", US), ("1.1", "ns", 1), ("10", "us", US):
            exact = {math.ceil(unit_ns * Fraction(ratio) ** k) for k in range(300)}
            edges = [0, *sorted(edge for edge in exact if edge <= 900 * MS)]
            buckets = self.buckets({1: [0, 900 * MS]}, "--scale", ratio, "--unit", unit)
            self.assertEqual([low for low, _, _ in buckets], edges)

    def test_linear(self):
        linear = "--scale", "linear", "--buckets", 2
        lengths = {1: [10, 19, 20, 30], 2: [50, 50]}
        self.assertEqual(
            self.buckets(lengths, *linear, "--by", "thread"), [(10, 20, 2), (20, 30, 2), (50, 50, 2)]
        )
        self.assertEqual(
            self.buckets(lengths, *linear, "--by", "thread", "--uniform"),
            [(10, 30, 3), (30, 50, 1), (10, 30, 0), (30, 50, 2)],
        )
        self.assertEqual(
            self.buckets(lengths, *linear, "--min", "0", "--max", "41ns"), [(0, 21, 3), (21, 41, 1)]
        )
        self.assertEqual(len(self.buckets({1: [0, MS]}, "--scale", "linear")), 20)

    def test_the_weight_sets_the_bars(self):
        path = self.trace({1: [1000] * 4 + [3200] * 2 + [7200]})
        for weight, bars in ("count", [40, 20, 10]), ("time", [23, 36, 40]):
            lines = self.text("hist", "--weight", weight, path).splitlines()[2:5]
            self.assertEqual([line.count("#") for line in lines], bars)

    def test_shares_add_up_for_people_too(self):
        script = Script().switch(0, 0, 99, "R", 1)
        for tid in range(1, 11):
            script.switch(tid * 10, 0, tid, "S", tid + 1 if tid < 10 else 99)
        lines = self.text("hist", "--blame", self.file(script)).splitlines()
        shares = [line.split()[0] for line in lines if "behind" in line]
        self.assertEqual(shares, ["10.0%"] * 4 + ["60.0%"])


class ManyWindows(Test):
    def assert_windows(self, path, every_us, *options):
        """Against the rows of `log`."""
        start_ns, windows = self.json("info", path)["start_ns"], {}
        for row in self.rows("log", *options, path):
            key = start_ns + (row["end_ns"] - start_ns) // (every_us * 1000) * every_us * 1000, row["tid"]
            windows.setdefault(key, []).append(row["duration_ns"])
        rows = self.rows("stats", "--by=thread", f"--every={every_us}us", *options, path)
        self.assertEqual(sorted(columns(rows, "window_start_ns", "tid", "count", "total_ns", "p50_ns",
                                        "p99_ns")),
                         [(*key, len(each), sum(each), nearest_rank(each, 500), nearest_rank(each, 990))
                          for key, each in sorted(windows.items())])
        self.assertEqual(columns(rows, "window_start_ns"), sorted(columns(rows, "window_start_ns")))
        return rows

    def test_more_rows_than_are_held_in_memory(self):
        script, chance = Script(), random.Random(1)
        for step in range(20_000):
            script.wait(step * 10, chance.randrange(1, 8), tid=chance.randrange(1, 4))
        self.assertGreater(len(self.assert_windows(self.file(script), 70)), 5000)
        self.assert_windows(self.file(script), 9000)
        arguments = "stats", "--every=70us", self.file(script)
        self.assertEqual(self.rows(*arguments, env={"TMPDIR": str(self.folder / "none")}),
                         self.rows(*arguments))

    def test_numbers_of_every_length(self):
        lengths = [10**power + step for power in range(1, 18) for step in (-1, 0)]
        events = Script(origin=10**9).wait(0, 1, 1).events
        for length in lengths:
            start = events[-1].time
            events += [dataclasses.replace(event, time=start + offset) for event,
                       offset in zip(events, (1, 1 + length, 2 + length))]
        self.assertEqual(self.durations(self.file(ftrace(events, digits=9)))[1:], lengths)


class LongQueues(Test):
    def test_a_limit_keeps_the_largest_shares_of_the_whole(self):
        script, chance, size = Script().switch(0, 0, 0, "R", 1), random.Random(1), 40
        for step in range(1, 9000):
            script.switch(script.end() + chance.randrange(1, 9), 0, (step - 1) % size + 1, "R",
                          step % size + 1)
        path = self.file(script)
        whole = self.rows("blame", "--by=thread", path)
        self.assertEqual(len(whole), size * (size - 1))
        self.assertEqual(self.rows("blame", "--by=thread", "--limit=3", path),
                         [row for place, row in enumerate(whole) if place % (size - 1) < 3])
