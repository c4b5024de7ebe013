"""What users stored with a release opens, whole, in every later one."""

import lzma
import re
from collections import Counter

from support import ROOT, Test, columns, needs, peer

FIRST = ROOT / "tests" / "stored" / "1"
SECOND = FIRST.with_name("2")
EVENT = re.compile(r"-(\d+) +(?:\(.{7}\) )?\[(\d+)\] (?:\S+ )? *(\d+\.\d{9}): (\w+):")


def wake_up_waits(text, tid):
    """By the definition: from the first sched_waking of a sleeping thread to its switch-in."""
    waits, asleep, woken = [], False, None
    for seconds, fraction, body in re.findall(r" (\d+)\.(\d{9}): (.*)", text):
        time = int(seconds + fraction)
        if re.search(rf"prev_pid={tid} .*prev_state=S", body):
            asleep = True
        elif asleep and re.match(rf"sched_waking: .* pid={tid} ", body):
            asleep, woken = False, time
        elif woken and f"next_pid={tid} " in body:
            waits.append((woken, time))
            woken = None
    return waits


class Version1(Test):
    def assert_whole(self, path, text):
        """`text` has the events that the file must give."""
        events, info = EVENT.findall(text), self.json("info", path)
        self.assertGreater(len(events), 700)
        self.assertEqual(Counter(EVENT.findall(self.text("events", path))), Counter(events))
        self.assertEqual(info["event_counts"], Counter(name for *_, name in events))
        self.assertEqual(columns([info], "cpus", "lost_events", "not_understood", "damaged"),
                         [(4, 0, 0, False)])

    def test_a_recording_and_its_text_have_every_event(self):
        for name in "record.dat", "events.txt":
            self.assert_whole(FIRST / name, (FIRST / "events.txt").read_text())

    @needs("trace-cmd")
    def test_they_have_what_trace_cmd_reads(self):
        text = peer("trace-cmd", "report", "-t", "-i", FIRST / "record.dat")
        for name in "record.dat", "events.txt":
            self.assert_whole(FIRST / name, text)

    def test_they_have_the_waits(self):
        waits = wake_up_waits((FIRST / "events.txt").read_text(), 120)
        self.assertGreater(len(waits), 5)
        for name in "record.dat", "events.txt":
            rows = self.rows("log", "--tid", 120, "--kind", "woken", FIRST / name)
            self.assertEqual(columns(rows, "start_ns", "end_ns"), waits)

    def test_they_have_the_process_ids(self):
        """These threads are older than the recording, so no event tells their process."""
        threads = [line.split() for line in (FIRST / "threads.txt").read_text().splitlines()]
        for name in "record.dat", "events.txt":
            rows = self.rows("stats", "--pid", threads[0][1], "--sort", "tid", FIRST / name)
            self.assertEqual(columns(rows, "tid", "pid", "comm"),
                             [(int(tid), int(pid), comm) for tid, pid, comm in threads[1:]])

    def test_text_keeps_its_losses(self):
        path = FIRST / "events-lost.txt"
        self.assertEqual(self.json("info", path)["lost_events"], 412)
        self.assertEqual(self.durations(path), [10_000, 14_000])


class Version2(Test):
    def test_they_have_the_events_and_the_waits(self):
        text = lzma.decompress((SECOND / "events.txt.xz").read_bytes()).decode()
        tid = int(re.search(r"next_comm=victim next_pid=(\d+)", text)[1])
        waits = wake_up_waits(text, tid)
        self.assertGreater(len(waits), 50)
        for path in SECOND.iterdir():
            printed = self.text("events", path)
            self.assertEqual(Counter(EVENT.findall(printed)), Counter(EVENT.findall(text)))
            self.assertTrue(re.findall(r" => .*|clone_flags=\w+", printed) ==
                            re.findall(r" => .*|clone_flags=\w+", text), path)
            rows = self.rows("log", "--tid", tid, "--kind", "woken", path)
            self.assertEqual(columns(rows, "start_ns", "end_ns"), waits)

    def test_they_have_the_stacks(self):
        """The victim takes the mutex in update_prices()."""
        for path in SECOND.iterdir():
            answer = self.json("why", path)["answers"][0]
            self.assertEqual((answer["comm"], answer["culprit"]), ("victim", "culprit"))
            self.assertIn("update_prices", answer["functions"])
