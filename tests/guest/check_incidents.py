"""Judges what the script `record-incidents` leaves. The program that it recorded is not on this side."""

import json
import re
from pathlib import Path

from guest import GuestTest
from support import columns

SOURCE = Path(__file__).with_name("incidents.c").read_text().splitlines()


class Incidents(GuestTest):
    script = "record-incidents"

    def assert_told(self, name, cause, detail, via, *functions, culprit="culprit"):
        """The summary leads with the victim, and why has the rest. Gives why's answer."""
        self.assertIn("0 events lost", self.ran(name))
        path = self.results / f"{name}.dat"
        self.assertEqual(self.json("summary", path)["verdicts"][0]["comm"], "victim")
        answer = self.json("why", "--comm", "victim", path)["answers"][0]
        self.assert_answer(answer, cause, detail, via, *functions, culprit=culprit)
        return answer

    def assert_answer(self, answer, cause, detail, via, *functions, culprit="culprit"):
        self.assertEqual(columns([answer], "cause", "detail", "via", "culprit"),
                         [(cause, detail, via, culprit)], answer["verdict"])
        for function in functions:
            self.assertIn(function, answer["functions"])
            line = int(re.search(rf"{function} \(incidents\.c:(\d+)\)", answer["verdict"])[1])
            heading = next(text for text in reversed(SOURCE[:line]) if re.match(r"\w.*\)$", text))
            self.assertIn(f" {function}(", heading)

    def test_a_real_time_hog(self):
        self.assert_told("hog", "outranked", None, None, "crunch_numbers")
        self.assert_sound("hog.dat")

    def test_its_own_code(self):
        self.assert_told("own-code", "running", None, None, "rebuild_index", culprit="victim")

    def test_a_mutex(self):
        self.assert_told("mutex", "running", None, "lock", "update_prices", "crunch_numbers")

    def test_a_mutex_with_priority_inheritance(self):
        self.assert_told("pi-mutex", "running", None, "lock", "update_prices", "crunch_numbers")

    def test_a_priority_inversion(self):
        self.assert_told("inversion", "inversion", None, "lock", "update_prices", "crunch_numbers")

    def test_a_mutex_that_is_held_over_a_write(self):
        answer = self.assert_told("mutex-disk", "blocked", "disk", "lock", "update_prices", "save_snapshot")
        self.assertEqual(answer["resource"], self.read("disk").strip())
        self.assert_sound("mutex-disk.dat")

    def test_a_disk_that_another_fills(self):
        self.assert_told("disk", "blocked", "disk", None, "append_to_log", "copy_backup")

    def test_a_file_lock(self):
        self.assert_told("flock", "running", None, "lock", "read_settings", "crunch_numbers")

    def test_the_lock_of_an_inode(self):
        self.assert_told("inode-lock", "running", None, "lock", "append_to_log", "dump_table")

    def test_a_quota(self):
        answer = self.assert_told("quota", "throttled", "quota", None, "burn_quota")
        self.assertEqual((answer["resource"], answer["likely"]), ("/tenant", False))
        self.assertIn("80.0 ms in each 300 ms", answer["verdict"])

    def test_a_stop_signal(self):
        self.assert_told("sigstop", "stopped", "signal", None)

    def test_the_freezer(self):
        self.assertEqual(self.assert_told("freezer", "stopped", "freezer", None)["resource"], "/tenant")

    def test_affinity_is_a_fact(self):
        self.assertRegex(" ".join(self.text("why", "--comm", "victim", self.results / "hog.dat").split()),
                         r"s affinity[^.]* CPU 1\b")

    def test_the_bpf_program_is_loaded_only_while_it_records(self):
        self.assertEqual((self.results / "bpf-programs").read_text().split(), ["1", "0"])

    def test_bpf_and_the_filter_of_perf_give_a_blocked_thread_the_same_stack(self):
        """--stacks uses the filter."""
        stacks = []
        for name in "disk", "disk-stacks":
            rows = self.rows("stats", "--of", "states", "--kind", "blocked", "--comm", "victim",
                             "--by", "stack", self.results / f"{name}.dat")
            self.assertTrue(all(row["stack"] for row in rows))
            stacks.append(max(rows, key=lambda row: row["count"])["stack"])
        self.assertEqual(*stacks)
        self.assertIn("__schedule", stacks[0])

    def test_light_has_no_further_events(self):
        self.ran("light")
        counts = self.json("info", self.results / "light.dat")["event_counts"]
        self.assertIn("sched_switch", counts)
        self.assertEqual([name for name in counts if re.search("stack|sample|sys_|contention", name)], [])

    def test_with_stacks_every_sleep_has_one(self):
        self.assert_told("stacks", "running", None, "lock", "update_prices", "crunch_numbers")
        self.assert_sound("stacks.dat")
        rows = self.rows("stats", "--of", "states", "--kind", "sleeping", "--comm", "victim", "--by", "stack",
                         self.results / "stacks.dat")
        self.assertTrue(all(row["stack"] for row in rows))
        self.assertGreater(sum(row["count"] for row in rows if "clock_nanosleep" in row["stack"]), 100)

    def test_the_flight_recorder_keeps_the_stacks(self):
        for name in "until-late", "until-round":
            self.ran(name)
            [answer] = json.loads(self.read(f"{name}.out"))["answers"]
            self.assertGreater(answer["duration_ns"], 150e6)
            self.assert_answer(answer, "running", None, "lock", "update_prices", "crunch_numbers")
            self.assert_told(name, "running", None, "lock", "update_prices", "crunch_numbers")
        self.assert_told("until-blocked", "blocked", "disk", None, "append_to_log", "copy_backup")
        self.assert_sound("until-blocked.dat")
