"""lttng-sched beside lttng-analyses: the same values, but for that tool's known defects."""

import json
import re
import shutil
import subprocess

from support import LAB, Ctf, Script, Simulation, Test, needs, needs_shared, peer

EPOCH = 1_700_000_000 * 10**9
GROUPINGS = "--total", "--per-tid", "--per-prio"


class Near(float):
    """The two round halves differently."""

    def __eq__(self, other):
        return other is not None and abs(self - other) < 0.0011


def value_of(cell):
    if cell is None or cell["class"] == "unknown":
        return None
    value = cell.get("value", cell.get("tid", cell.get("id")))
    return Near(value) if isinstance(value, float) else value


def values_in(answer):
    """Each table's class, or its title, with the values of its rows."""
    return [(table["class"] if isinstance(table["class"], str) else table["class"]["title"],
             [[value_of(cell) for cell in row] for row in table["data"]]) for table in answer["results"]]


def numbers_in(text):
    return [[Near(word) for word in re.findall(r"-?\d+(?:\.\d+)?", line)]
            for line in text.splitlines()[1:] if re.search(r"\d", line)]


class Beside(Test):
    def trace(self, events):
        return self.file(Ctf(events).v1())

    def peer(self, name, *arguments, check=True):
        command = [f"lttng-sched{name}", "--skip-validation", *["--no-progress"] * ("mi" not in name)]
        result = subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True, check=check)
        return result.stdout if check else result

    def theirs(self, name, *arguments):
        return values_in(json.loads(self.peer(f"{name}-mi", *arguments)))

    def ours(self, name, *arguments):
        return values_in(json.loads(self.text("lttng-sched", "--mi", f"--{name}", *arguments)))


@needs("lttng-schedstats")
class Agreement(Beside):
    def setUp(self):
        avoided = "race", "wake_awake", "interrupt", "change", "fork"
        self.events = Simulation(1, tick=1, cpus=3, threads=4, without=avoided, opening_switches=True).events
        self.path = self.trace(self.events)

    def assert_same(self, name, *arguments):
        theirs = self.theirs(name, *arguments, self.path)
        self.assertTrue(theirs and theirs[0][1])
        self.assertEqual(self.ours(name, *arguments, self.path), theirs)

    def test_lami_tables(self):
        for name, *options in [
            ["log"], ["top"], ["top", "--limit", 3], ["stats"], ["stats", *GROUPINGS], ["freq", *GROUPINGS],
            ["freq", "--freq-uniform", "--freq-resolution", 7], ["freq", "--per-prio", "--freq-series"],
        ]:
            with self.subTest(name, options=options):
                self.assert_same(name, *options)

    def test_a_renamed_threads_statistics_have_its_first_name(self):
        script = Script(names={1: "first"}).wait(0, 5, tid=1)
        script.names[1] = "second"
        path = self.trace(script.wait(100, 7, tid=1).events)
        for options in [], ["--procname", "first"], ["--procname", "second"]:
            labels = [re.findall(r"(first|second) \(1\)", text) for text in (
                self.peer("stats", "--no-intersection", *options, path),
                self.text("lttng-sched", "--stats", "--no-intersection", *options, path))]
            self.assertEqual(labels, [options[1:] or ["first"]] * 2)
        self.assertIn("--procname 'third'", self.run_whylate("lttng-sched", "--procname", "third", path).err)

    def test_filters(self):
        wake = next(event for event in self.events if event.name == "sched_waking")
        middle, late = self.events[300].time, self.events[-200].time
        for options in [
            ["--tid", wake.fields["pid"]], ["--procname", wake.fields["comm"]], ["--cpu", "0,2"],
            ["--min", 500.5, "--max", 9000], ["--begin", middle, "--end", late], ["--no-intersection"],
            ["--period", ': $evt.$name == "sched_migrate_task" && $evt.dest_cpu == 1'],
            ["--period", 'run : $evt.$name == "sched_switch" && $evt.next_tid != 0 && $evt.cpu_id == 0'
                         ' : $evt.$name == "sched_switch" && $evt.prev_tid == $begin.$evt.next_tid'],
        ]:
            with self.subTest(options):
                self.assert_same("log", *options)

    def test_text_tables(self):
        for name, *options in ["log"], ["top", "--gmt"], ["stats", *GROUPINGS], ["freq", "--per-prio"]:
            with self.subTest(name):
                theirs = self.peer(name, *options, self.path)
                ours = self.text("lttng-sched", f"--{name}", *options, self.path)
                self.assertEqual(numbers_in(ours), numbers_in(theirs))
                self.assertEqual(ours.splitlines()[0], theirs.splitlines()[0])

    def test_metadata(self):
        theirs = json.loads(self.peer("stats-mi", "--metadata"))
        ours = json.loads(self.text("lttng-sched", "--mi", "--metadata"))
        self.assertEqual(ours["mi-version"], theirs["mi-version"])
        self.assertEqual(ours["table-classes"], theirs["table-classes"])

    @needs_shared
    def test_a_real_trace_differs_only_where_a_wake_came_before_the_switch_out(self):
        path = shutil.copytree(LAB / "hog" / "lttng", self.folder / "real")
        (_, theirs), = self.theirs("log", path)
        (_, ours), = self.ours("log", path)
        text = peer("babeltrace2", "--clock-seconds", path)
        switch_outs = {(int(whole + part), int(tid)) for whole, part, tid in
                       re.findall(r"^\[(\d+)\.(\d+)\].* sched_switch: .*prev_tid = (\d+)", text, re.M)}
        self.assertGreater(len(theirs), 200)
        self.assertEqual([[row[1], *row[3:6]] for row in ours], [[row[1], *row[3:6]] for row in theirs])
        for our, their in zip(ours, theirs):
            if our[0] != their[0]:
                self.assertIn((our[0], our[5]), switch_outs)


@needs("lttng-schedstats")
class Defects(Beside):
    """Each shows what the peer prints, and the right value."""

    def setUp(self):
        self.script = Script(EPOCH).switch(0, 0, 8, "S", 1).switch(0, 1, 9, "S", 2)

    def both(self, name, *options):
        path = self.trace(self.script.add(10**5, 0, "end", n=0).events)
        return self.theirs(name, *options, path), self.ours(name, *options, path)

    def latencies_and_wakers(self):
        return [[(row[2], row[6]) for _, rows in side for row in rows] for side in self.both("log")]

    def waits(self, *lengths):
        self.script.switch(1, 0, 1, "S", 0)
        for step, length in enumerate(lengths, start=1):
            self.script.wait(step * 10**4, length, tid=3)

    def test_a_waking_before_the_switch_out(self):
        self.script.waking(10, 1, 1, 0).switch(12, 0, 1, "S", 4).wakeup(15, 0, 1, 0).switch(20, 0, 4, "S", 1)
        self.assertEqual(self.latencies_and_wakers(), [[(5000, 4)], [(8000, 2)]])

    def test_an_interrupts_wake(self):
        self.script.add(9, 0, "irq_handler_entry", irq=5, name="eth0").waking(10, 0, 3, 0)
        self.script.add(11, 0, "irq_handler_exit", irq=5, ret=1).switch(20, 0, 1, "S", 3)
        self.assertEqual(self.latencies_and_wakers(), [[(10000, 1)], [(10000, None)]])
        self.assertIn("irq eth0", self.text("lttng-sched", "--log", self.folder / "trace"))

    def test_a_wake_of_a_preempted_thread(self):
        self.script.switch(5, 0, 1, "R", 4).waking(10, 1, 1, 0).wakeup(11, 1, 1, 0).switch(20, 0, 4, "S", 1)
        self.assertEqual(self.latencies_and_wakers(), [[(10000, 2)], []])

    def test_uniform_edges_with_a_minimum(self):
        self.waits(1000, 2000, 3000)
        theirs, ours = self.both("freq", "--freq-uniform", "--min", 1500)
        self.assertEqual((theirs[0][1][0][0], ours[0][1][0][0]), (1500 * 10**6, 1500 * 10**3))

    def test_equal_latencies(self):
        self.waits(7, 7)
        theirs, ours = self.both("freq")
        self.assertEqual((theirs, ours[0][1]), ([], [[7000, 7000, 2]]))
        self.assert_refused("from 1", "lttng-sched", "--freq-resolution", 0, self.folder / "trace")

    def test_a_total_of_nothing(self):
        self.waits(7)
        theirs, ours = self.both("stats", "--total", "--min", 100)
        self.assertEqual((theirs[0][1], ours[0][1]), ([[0, 0, 0, 0, None]], [[0, None, None, None, None]]))

    def test_priorities_in_order_of_time(self):
        self.waits(7)
        self.script.prios[3] = 110
        self.script.wait(20000, 7, tid=3)
        theirs, ours = self.both("stats")
        self.assertEqual((theirs[0][1][0][-1], ours[0][1][0][-1]), ("[10, 20]", "[20, 10]"))

    def test_a_reused_tid(self):
        self.script.waking(10, 1, 3, 0).switch(12, 0, 1, "S", 3).switch(13, 0, 3, "X", 0)
        self.script.wakeup_new(20, 1, 3, 0).switch(25, 0, 0, "R", 3)
        counts = [[row[1] for row in side[0][1]] for side in self.both("stats")]
        self.assertEqual(counts, [[2], [1, 1]])

    def test_limits_as_lami_has_them(self):
        self.waits(1, 2, 3)
        theirs, ours = self.both("log", "--limit=2")
        self.assertEqual((len(theirs[0][1]), len(ours[0][1])), (3, 2))
        path = self.folder / "trace"
        self.assertNotEqual(self.peer("top-mi", "--limit=unlimited", path, check=False).returncode, 0)
        self.assertEqual(len(self.ours("top", "--limit=unlimited", path)[0][1]), 3)

    def test_refresh_windows_do_not_drift(self):
        self.waits(1, 2, 3, 4)
        self.both("log")
        arguments = "--refresh", "15ms", self.folder / "trace"
        answers = self.peer("log-mi", *arguments), self.text("lttng-sched", "--mi", "--log", *arguments)
        theirs, ours = ({(table["time-range"]["begin"]["value"] - EPOCH) % (15 * 10**6)
                         for table in json.loads(answer)["results"]} for answer in answers)
        self.assertEqual((len(theirs) > 1, ours), (True, {0}))

    def test_a_slash_in_a_period_and_a_folder_of_any_name(self):
        self.script.names[3] = "kworker/0:1"
        self.waits(1, 2)
        self.both("log")
        path, period = self.folder / "trace", ("--period", ': $evt.comm == "kworker/0:1"')
        self.assertNotEqual(self.peer("log-mi", *period, path, check=False).returncode, 0)
        self.assertEqual([len(rows) for _, rows in self.ours("log", *period, path)], [1, 1])
        (path / "kernel").rename(path / "copy")
        self.assertNotEqual(self.peer("log-mi", path, check=False).returncode, 0)
        self.assertEqual(len(self.ours("log", path)[0][1]), 2)


class Lami(Beside):
    def test_the_calls_of_trace_compass(self):
        path = self.trace(Script(EPOCH).wait(0, 4, tid=1).wait(10, 6, tid=1).events)
        self.assertEqual(self.text("--mi-version"), "1.0\n")
        self.assertEqual(self.text("lttng-sched", "--mi", "--top", "--test-compatibility", path), "")
        text = self.text("lttng-sched", "--mi", "--top", "--output-progress", f"--begin={EPOCH}",
                         "--end", EPOCH + 5000, path)
        progress, _, answer = text.partition("\n{")
        self.assertTrue(all(0 <= float(line.split()[0]) <= 1 for line in progress.splitlines()))
        self.assertEqual(values_in(json.loads("{" + answer)),
                         [("top", [[EPOCH, EPOCH + 4000, 4000, 20, 0, 1, None]])])

    def test_errors_are_json_on_standard_output(self):
        no_switches = self.trace(Script(EPOCH).add(0, 0, "tick", n=1).events)
        for arguments in ["--test-compatibility", no_switches], [self.folder / "missing"], ["--colour"]:
            self.assertIn("error-message", json.loads(self.text("lttng-sched", "--mi", *arguments, status=2)))
