"""Recordings of real kernels with planted causes, against the kernel's own figures."""

import re

from support import LAB, Test, columns, needs_shared

SCENARIOS = ["hog", "hog-6.12", "chain", "throttle", "lifecycle", "control-names", "instances"]
# The files of one ftrace buffer; the first is a trace.dat.
FTRACE_FORMS = "trace*.dat", "graph.dat", "tracefs*", "report*", "graph-[ar]*"


def files_of(scenario, *patterns):
    return [path for pattern in patterns for path in sorted((LAB / scenario).glob(pattern))]


def schedstat(scenario):
    text = (LAB / scenario / "schedstat.tsv").read_bytes().decode(errors="replace")
    rows = re.findall(r"(?ms)^(\d+)\t\d+\t(.*?)\t(\d{9,})\t\d+\t(\d+)\t(\d+)\t(\d+)\t(\d+)$", text)
    keys = "tid", "name", "read_at", "wait", "slices", "voluntary", "involuntary"
    return [{k: v if k == "name" else int(v) for k, v in zip(keys, row)} for row in rows]


def stated_total(scenario, tid):
    """In microseconds from sched_wakeup, as a separate script found from rounded times."""
    truth = (LAB / scenario / "TRUTH.md").read_text()
    return int(re.search(rf"^\| {tid} \|.*?\|.*?\| (\d+)", truth, re.M)[1])


@needs_shared
class Lab(Test):
    def assert_same_waits(self, reference, path):
        keys = "kind", "tid", "comm", "prio", "cpu"
        rows = self.rows("log", path)
        self.assertEqual(columns(rows, *keys), columns(reference, *keys))
        fine = path.suffix == ".dat" or path.name == "report-t.txt"
        origin = reference[0]["end_ns"] - rows[0]["end_ns"] if "latency" in path.name else 0
        for ours, theirs in zip(rows, reference):
            for key in "start_ns", "end_ns":
                self.assertAlmostEqual(ours[key] + origin, theirs[key], delta=0 if fine else 1500)

    def test_all_forms_of_one_buffer_give_the_same_waits(self):
        groups = [files_of(scenario, *FTRACE_FORMS) for scenario in [*SCENARIOS, "irq", "funcs"]]
        for name in "overwritten", "dropped":
            texts = [LAB / "lost" / f"{name}-{form}.txt" for form in ("report", "tracefs")]
            groups.append([LAB / "lost" / f"{name}.dat", *filter(lambda p: p.exists(), texts)])
        groups.append([LAB / "hog" / "perf-script-ns.txt", LAB / "hog" / "perf-script.txt"])
        for first, *others in groups:
            reference = self.rows("log", first)
            self.assertTrue(reference and others)
            for path in others:
                with self.subTest(str(path)):
                    self.assert_same_waits(reference, path)

    def test_whole_recordings_raise_no_doubt(self):
        for scenario in [*SCENARIOS, "irq", "funcs"]:
            for path in files_of(scenario, *FTRACE_FORMS, "perf-script*"):
                info = self.json("info", path)
                marker_lines = int(scenario == "lifecycle" and path.name[:4] in ("repo", "trac")
                                   and path.suffix == ".txt")
                self.assertEqual(
                    (info["contradictions"], info["gaps"], info["not_understood"]),
                    (0, 0, marker_lines),
                    path,
                )

    def lives(self, scenario, path):
        """Each line of schedstat.tsv with that thread's waits up to then."""
        rows = self.rows("log", "--from", "wakeup", path)
        threads = schedstat(scenario)
        self.assertTrue(threads)
        for thread in threads:
            own = [r for r in rows if r["tid"] == thread["tid"] and r["end_ns"] <= thread["read_at"]]
            birth = max(i for i, row in enumerate(own) if row["kind"] == "new")
            yield thread, own[birth:]

    def test_timeslices_and_totals_are_the_kernels(self):
        for scenario in SCENARIOS[:-1]:  # the last is on another clock
            for thread, waits in self.lives(scenario, files_of(scenario, *FTRACE_FORMS)[0]):
                total = sum(columns(waits, "duration_ns"))
                with self.subTest(scenario, tid=thread["tid"]):
                    self.assertEqual(len(waits), thread["slices"])
                    if thread["involuntary"] > thread["voluntary"] and thread["wait"] > 10**8:
                        self.assertAlmostEqual(total / thread["wait"], 1, delta=0.01)
                    if scenario not in ("lifecycle", "control-names"):
                        stated = stated_total(scenario, thread["tid"])
                        self.assertAlmostEqual(total / 1000, stated, delta=len(waits))

    def test_every_name_is_right(self):
        for scenario in "lifecycle", "control-names":
            for path in [*files_of(scenario, *FTRACE_FORMS), LAB / scenario / "perf-script-ns.txt"]:
                names = columns(self.rows("stats", path), "tid", "comm")
                for thread in schedstat(scenario):
                    last_name = thread["name"].replace("pre-exec", "sleep")
                    last_name = last_name.replace("\\t", "\t").replace("\\n", "\n")
                    self.assertIn((thread["tid"], last_name), names, path)
        names = columns(self.rows("stats", "--all", LAB / "lifecycle" / "trace.dat"), "tid", "comm")
        self.assertCountEqual(
            [row for row in names if row[0] in (215, 216, 217, 219, 4242)],
            [(215, "sleep"), (216, "old-leader"), (216, "sleep"), (217, "exec-thread"),
             (219, "first-owner"), (219, "second-owner")],
        )

    def assert_hogs_are_named(self, *patterns):
        planted = [("hog", "victim", "rt-hog"), ("hog", "cfs-hog-a", "cfs-hog-b"),
                   ("hog-6.12", "victim", "rt-hog"), ("instances", "victim", "rt-hog"),
                   ("chain", "stage-b", "blocker"), ("chain", "pi-low", "pi-mid"),
                   ("throttle", "capped", "idle")]
        for scenario, victim, hog in planted:
            for path in files_of(scenario, *patterns):
                self.assertEqual(self.rows("blame", "--comm", victim, path)[0]["by_name"], hog, path)

    def test_blame_names_each_planted_hog(self):
        self.assert_hogs_are_named(*FTRACE_FORMS, "perf-script-ns.txt")

    def test_perf_and_lttng_name_the_same_culprit(self):
        self.assert_hogs_are_named("perf*.data", "lttng")

    def test_a_softirq_on_an_idle_cpu_is_not_idleness(self):
        window = "--begin", "39.3793", "--end", "39.3795"
        first = self.rows("blame", "--tid", 202, *window, LAB / "irq" / "trace.dat")[0]
        self.assertEqual((first["holder"], first["by_name"]), ("softirq", "TIMER"))

    def test_losses_are_the_tracers_own_counts(self):
        expected = {"overwritten.dat": 10967, "overwritten-tracefs.txt": 10967, "dropped.dat": 9863,
                    "dropped-trace_pipe.txt": 3217, "perf-script-lost.txt": 11650}
        for name, lost in expected.items():
            self.assertEqual(self.json("info", LAB / "lost" / name)["lost_events"], lost, name)
        text = self.run_whylate("stats", LAB / "lost" / "dropped-report.txt").err
        self.assertIn("at least 2,767 events were lost", text)

    def test_no_wait_spans_a_gap(self):
        for name in "dropped-report", "dropped-trace_pipe", "overwritten-report", "perf-script-lost":
            path = LAB / "lost" / f"{name}.txt"
            last, open_gaps, gaps = {}, set(), []
            for line in path.read_text().splitlines():
                event = re.search(r"\[(\d+)\].*? (\d+)\.(\d{6}): ", line)
                if not event or "PERF_RECORD_LOST" in line:
                    open_gaps |= {int(cpu) for cpu in re.findall(r"^CPU:(\d+)", line)}
                    open_gaps |= {int(event[1])} if event else set()
                    continue
                cpu, time = int(event[1]), int(event[2] + event[3]) * 1000
                if cpu in open_gaps:
                    gaps.append((last.get(cpu, 0), time))
                    open_gaps.remove(cpu)
                last[cpu] = time
            answer = self.json("log", path)
            self.assertTrue(gaps and answer["rows"] and answer["left_out"], name)
            for start, end in gaps:
                spanning = [r for r in answer["rows"] if r["start_ns"] < end and r["end_ns"] > start]
                self.assertEqual(spanning, [], name)
