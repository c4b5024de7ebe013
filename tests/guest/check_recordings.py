"""Judges what the script `recordings` leaves: record in each way of using it."""

import json
import re

from guest import GuestTest
from support import columns, peer


class Recordings(GuestTest):
    script = "recordings"

    def test_a_planted_hog_is_named(self):
        errors = self.ran("hog")
        self.assertRegex(errors, r"0 events lost; whylate itself used [<\d.]+% of a CPU")
        self.assertIn("no event no_such_event", errors)
        self.assert_sound("hog.dat")
        summary = json.loads(self.read("hog.out"))
        self.assertIn(("victim", "hog"), columns(summary["worst_waits"], "comm", "by_name"))
        answer = self.json("why", "--comm", "victim", self.results / "hog.dat")["answers"][0]
        self.assertEqual((answer["cause"], answer["by_name"]), ("outranked", "hog"))
        info = self.json("info", self.results / "hog.dat")
        self.assertEqual(info["lacks"], [])
        self.assertLessEqual({"sched_stat_runtime", "hrtimer_start", "cpu_idle"}, set(info["event_counts"]))

    def test_every_thread_has_its_process(self):
        rows = self.rows("stats", self.results / "hog.dat")
        pid = int(re.search(r"--pid (\d+)", self.ran("hog"))[1])
        self.assertNotIn(None, columns(rows, "pid"))
        self.assertEqual({row["comm"] for row in rows if row["pid"] == pid}, {"plant", "victim", "hog"})

    def test_trace_cmd_shows_each_thread_under_its_last_name(self):
        def names_in(name):
            report = peer("trace-cmd", "report", "-i", self.results / name)
            return {int(tid): comm for comm, tid in re.findall(r"^ *(.+?)-(\d+) +\[", report, re.M)}

        for name, command, others in ("hog", "plant", {"victim", "hog"}), ("renamed", "dd", {"sleep"}):
            names = names_in(f"{name}.dat")
            self.assertEqual(names[int(re.search(r"--pid (\d+)", self.ran(name))[1])], command)
            self.assertLessEqual(others, set(names.values()))
        self.assertLessEqual({"ticker", "spiker"}, set(names_in("spike.dat").values()))

    def test_standard_output_is_refused(self):
        self.assertIn("cannot write to standard output", self.ran("dash", 2))
        self.assertFalse((self.results / "-").exists())

    def test_ctrl_c_ends_the_reading_of_trace_pipe(self):
        self.assertIn("Ctrl-C stopped the reading early", self.ran("live", 3))
        info = json.loads(self.read("live.out"))
        self.assertGreater(info["event_counts"]["sched_switch"], 0)

    def test_unpacking_stops_before_the_disk_is_full(self):
        self.assertIn("would fill /small", self.ran("filling", 2))

    def test_a_single_spike_is_caught_and_explained(self):
        for name in "spike", "by-pid":
            self.ran(name)
            self.assert_sound(f"{name}.dat")
            [answer] = json.loads(self.read(f"{name}.out"))["answers"]
            [wait] = self.rows("top", "--comm", "ticker", "--min", "100ms", self.results / f"{name}.dat")
            self.assertEqual((answer["comm"], answer["cause"], answer["by_name"]),
                             ("ticker", "outranked", "spiker"))
            self.assertEqual(columns([answer], "start_ns", "end_ns"), columns([wait], "start_ns", "end_ns"))
        self.assertEqual(wait["pid"], int(self.read("by-pid.pid")))
        start_ns = json.loads(self.read("spike.out"))["answers"][0]["start_ns"]
        self.assertAlmostEqual(start_ns - self.json("info", self.results / "spike.dat")["start_ns"], 1e9,
                               delta=1e8)

    def test_several_spikes_get_a_file_each(self):
        self.ran("several")
        ends = re.findall(r"in all, up to (\S+)", self.read("several.out"))
        self.assertEqual(len(set(ends)), 3)
        for number in 1, 2, 3:
            self.assert_sound(f"several-{number}.dat")

    def test_generated_code_is_named_in_a_container(self):
        self.ran("container")
        self.assertIn("generated_spin", self.text("flame", "--comm", "jit", self.results / "container.dat"))

    def test_no_spike_leaves_no_file(self):
        self.assertIn("no file was written", self.ran("quiet"))
        self.assertFalse((self.results / "quiet.dat").exists())

    def test_tracefs_is_left_as_it_was_found(self):
        self.assertIn("module:module_load", self.read("before.settings"))
        for name in "INT", "TERM", "HUP", "KILL", "after":
            self.assertEqual(self.read(f"{name}.settings"), self.read("before.settings"), name)
        self.assertEqual(list(self.results.glob(".*")), [])

    def test_an_interrupted_recording_is_whole(self):
        for name in "INT", "TERM", "HUP":
            self.ran(name)
            self.assert_sound(f"{name}.dat")
            self.assertIn("trace.dat v6", self.read(f"{name}.out"))

    def test_no_file_is_replaced_unasked(self):
        self.assertIn("--force", self.ran("taken", 2))
        self.assertEqual(self.read("taken.dat"), "precious\n")
        self.ran("forced")
        self.assert_sound("forced.dat")

    def test_a_command_that_cannot_run_leaves_no_file(self):
        self.assertIn("cannot run no-such-program", self.ran("missing", 2))
        self.assertFalse((self.results / "missing.dat").exists())

    def test_under_sudo_the_caller_runs_the_command_and_owns_the_file(self):
        self.assertIn("sh exited with status 7", self.ran("sudo"))
        self.assertEqual(self.read("sudo.out").splitlines()[0], "1000 1000 29 /home/user")
        self.assertEqual(self.read("sudo.owner"), "1000 1000 600\n")

    def test_it_says_what_to_run(self):
        self.assertIn("sudo whylate record -o /tmp/a.dat -- echo 'a b'", self.ran("unprivileged", 2))
        self.assertIn("sudo mount -t tracefs", self.ran("unmounted", 2))
        self.assertEqual(self.read("unmounted.mounts"), "0\n")

    def test_a_full_disk_leaves_a_readable_file_and_a_clear_error(self):
        self.assertIn("No space left on device", self.ran("full", 3))
        self.assert_sound("full.dat", lossless=False)
        self.assertGreater(self.json("info", self.results / "full.dat")["lost_events"], 0)
        self.assertIn("No space left on device", self.ran("no-room", 2))
        self.assertEqual(self.read("small.files").split(), ["filler", "full.dat"])
