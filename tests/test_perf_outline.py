"""A perf.data with large rings is read once, on probes of it. A wrong guess changes no result."""

import os
import struct
import subprocess
from dataclasses import replace

from support import Perf, Script, Simulation, Test, columns, program
from support.programs import IN_USER, MMAP2, USER_MARK
from support.write_perf import SAMPLE, padded

RUN_SIZE = 256 << 10
CODE = 0x400000
CHAIN = [2**64 - 128, *range(0x1000, 0x1000 + 100), USER_MARK, CODE + 0x10]
FORK, IS_EXEC = 7, 1 << 13


class LargeRings(Perf):
    """Each sample has a long chain. `before` has side records to put before events, by their ids."""

    def __init__(self, events, rounds=2, pid_shift=0):
        super().__init__(events, stacks=True, events_per_round=len(events) // rounds + 1)
        self.before, self.pid_shift = {}, pid_shift

    def chain_of(self, event):
        return self.pack(f"{len(CHAIN) + 1}Q", len(CHAIN), *CHAIN)

    def sampled_ids(self, event):
        return (event.pid + self.pid_shift, event.tid + self.pid_shift) if event.tid else (0, 0)

    def records_of(self, event):
        return self.before.get(id(event), b"") + super().records_of(event)

    def add(self, event, kind, body, misc=0):
        self.before[id(event)] = self.before.get(id(event), b"") + self.side_record(kind, body, event,
                                                                                    misc=misc)

    def map(self, event, pid, path, start=CODE):
        pid += self.pid_shift
        body = self.pack("IIQQQ3QII", pid, pid, start, 0x1000, 0, 0, 0, 0, 5, 2) + padded(path + b"\0")
        self.add(event, MMAP2, body, IN_USER)


def sleepers(cycles=2400):
    """Thread 7 on CPU 0 and thread 8 on CPU 1 each block once in a cycle. It gives 8's switches too."""
    script, marks = Script(), []
    for cycle in range(cycles):
        time = cycle * 100
        script.switch(time, 1, 0, "R", 8)
        marks.append(script.events[-1])
        script.switch(time + 1, 0, 0, "R", 7).switch(time + 10, 0, 7, "D", 0).switch(time + 11, 1, 8, "D", 0)
        script.wakeup(time + 98, 1, 8, 1).wakeup(time + 99, 0, 7, 0)
    return script.events, marks


def evicted(path):
    with open(path, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return path


def misses_the_cache(path):
    with open(path, "rb") as file:
        try:
            os.preadv(file.fileno(), [bytearray(1)], path.stat().st_size // 2, os.RWF_NOWAIT)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False


class Outline(Test):
    def times_read(self, path, *arguments):
        """How often the program reads the file's bytes, by the kernel's count."""
        with subprocess.Popen([program(), *arguments, path], stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as process:
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
            with open(f"/proc/{process.pid}/io") as counts:
                return int(counts.readline().split()[1]) / path.stat().st_size

    def sleeps_by_file(self, path, tid, *options):
        rows = self.rows("stats", "--of", "states", "--kind", "blocked", "--by", "stack", "--tid", tid,
                         *options, path)
        return {stack.split(";")[0]: count for stack, count in columns(rows, "stack", "count")}

    def assert_as_a_pipe(self, perf, data, *commands, status=0):
        """A pipe is always scanned whole."""
        data = perf.data() if data is None else data
        file, pipe = self.file(perf.file(data), "file"), self.file(perf.pipe(data), "pipe")
        for command in commands or ("stats --of states --by stack", "stats", "log", "events --end +9ms"):
            ours, theirs = (self.run_whylate(*command.split(), path, status=status) for path in (file, pipe))
            self.assertEqual((ours.out, ours.err.replace(str(file), "")),
                             (theirs.out, theirs.err.replace(str(pipe), "")), command)
        return file

    def test_a_random_schedule_is_read_once(self):
        simulation = Simulation(3, steps=40_000, cpus=3, threads=9)
        path = self.file(LargeRings(simulation.events).file())
        self.assertLess(self.times_read(path, "stats"), 1.6)
        for jobs in 1, 4:
            self.assertEqual(self.wait_times("--jobs", jobs, path), simulation.wait_times)

    def test_a_file_that_is_not_cached_is_first_read_in_order(self):
        simulation = Simulation(3, steps=40_000, cpus=3, threads=9)
        path = self.file(LargeRings(simulation.events).file())
        if not any(misses_the_cache(evicted(path)) for _ in range(3)):
            self.skipTest("the file system keeps its files in memory")
        self.assertTrue(any(self.times_read(evicted(path), "stats") > 1.9 for _ in range(5)))
        self.assertEqual(self.wait_times(evicted(path)), simulation.wait_times)

    def test_a_mapping_on_one_cpu_names_the_stacks_of_another_from_then_on(self):
        events, marks = sleepers()
        for pid_shift in 0, 1000:
            perf = LargeRings(events, pid_shift=pid_shift)
            for cycle, name in (0, b"/a"), (500, b"/b"), (501, b"/c"), (1700, b"/a"):
                perf.map(marks[cycle], 7, name)
            path = self.file(perf.file())
            self.assertLess(self.times_read(path, "stats", "--of", "states", "--by", "stack"), 1.7)
            for jobs in 1, 4:
                self.assertEqual(self.sleeps_by_file(path, 7, "--jobs", jobs),
                                 {"a+0x10": 500 + 700, "b+0x10": 1, "c+0x10": 1199})

    def test_a_mapping_names_a_chain_that_was_seen_before_it(self):
        events, marks = sleepers()
        perf = LargeRings(events)
        perf.map(marks[0], 7, b"/early", start=2 * CODE)
        perf.map(marks[1200], 7, b"/late")
        self.assertGreaterEqual(self.sleeps_by_file(self.file(perf.file()), 7).get("late+0x10", 0), 1200)

    def test_chains_that_differ_in_one_frame(self):
        class Varied(LargeRings):
            def chain_of(self, event):
                inner = CODE + event.time // 100_000 % 3
                return self.pack(f"{len(CHAIN) + 2}Q", len(CHAIN) + 1, *CHAIN[:-1], inner, CHAIN[-1])

        path = self.file(Varied(sleepers()[0]).file())
        rows = self.rows("stats", "--of", "states", "--kind", "blocked", "--by", "stack", "--tid", 7, path)
        self.assertEqual(sorted((row["stack"].split(";")[1], row["count"]) for row in rows),
                         [(hex(CODE + step), 800) for step in range(3)])

    def test_a_fork_and_an_exec_within_a_run(self):
        events, marks = sleepers()
        perf = LargeRings(events)
        perf.map(marks[0], 8, b"/shell")
        perf.add(marks[400], FORK, perf.pack("IIIIQ", 7, 8, 7, 8, marks[400].time))
        perf.add(marks[700], 3, perf.pack("II", 7, 7) + padded(b"t7\0"), IS_EXEC)
        perf.map(marks[700], 7, b"/tool")
        path = self.file(perf.file())
        self.assertEqual(self.sleeps_by_file(path, 7),
                         {"0x400010": 400, "shell+0x10": 300, "tool+0x10": 1700})
        self.assertEqual(self.sleeps_by_file(path, 8), {"shell+0x10": 2400})

    def test_old_records_hidden_in_a_run(self):
        """perf does not write this, so the probes miss it."""
        events, marks = sleepers()
        hidden = Script().wakeup(50, 2, 9, 2).switch(60, 2, 0, "R", 9).switch(70, 2, 9, "S", 0).events
        perf = LargeRings(events + hidden)
        perf.before[id(marks[1800])] = b"".join(map(perf.records_of, hidden))
        perf.events = events
        path = self.assert_as_a_pipe(perf, None)
        self.assertEqual(self.durations("--tid", 9, path), [10_000])
        self.assertGreater(self.times_read(path, "stats"), 2)

    def test_an_old_mapping_hidden_in_a_run(self):
        events, marks = sleepers()
        perf = LargeRings(events)
        perf.map(marks[100], 7, b"/a")
        perf.before[id(marks[1800])] = perf.before.pop(id(marks[100]))
        self.assertEqual(self.sleeps_by_file(self.file(perf.file()), 7), {"0x400010": 100, "a+0x10": 2300})

    def test_a_loss_within_a_run(self):
        events, marks = sleepers()
        marks[1800].lost_before = 5
        path = self.assert_as_a_pipe(LargeRings(events), None)
        self.assertIn("5 events", self.run_whylate("stats", path).err)

    def test_a_surprise_in_one_of_several_traces(self):
        perf = LargeRings(sleepers()[0])
        data = bytearray(perf.data())
        data[RUN_SIZE * 5 + 50_000 : RUN_SIZE * 5 + 52_000] = bytes(2000)
        paths = [self.file(perf.file(), "sound"), self.file(perf.file(bytes(data)), "damaged")]
        counts = [self.rows("stats", "--comm", "t7", path, status=status)[0]["count"]
                  for path, status in zip(paths, (0, 3))]
        self.assertEqual(counts[0], 2399)
        for step in 1, -1:
            rows = self.rows("diff", "--comm", "t7", *paths[::step], status=3)
            self.assertEqual(columns(rows, "before_count", "after_count"), [tuple(counts[::step])])
            rows = self.rows("hist", "--blame", "--comm", "t7", *paths[::step], status=3)
            self.assertEqual(sum(row["count"] for row in rows), sum(counts))

    def test_records_that_are_a_little_out_of_order(self):
        events, _ = sleepers()
        swapped = [replace(event) for event in events]
        for at in range(2, len(swapped) - 6, 6):
            swapped[at - 1], swapped[at] = swapped[at], swapped[at - 1]
        path = self.file(LargeRings(swapped).file())
        self.assertEqual(self.durations("--tid", 7, path), [2000] * 2399)
        self.assertLess(self.times_read(path, "stats"), 1.7)

    def test_what_only_looks_like_a_sample(self):
        """Each probe in turn falls into a chain that holds the headers of samples."""
        events, _ = sleepers()
        perf = LargeRings(events)
        whole = perf.data()
        restarts = 0
        for probe in range(RUN_SIZE * 2, RUN_SIZE * 8, RUN_SIZE):
            data, at = bytearray(whole), 0
            while at + (size := struct.unpack_from("H", data, at + 6)[0]) <= probe:
                at += size
            if not at + 72 <= probe <= at + 72 + 8 * 100 - 3 * 64:
                continue
            fake = struct.pack("IHH", SAMPLE, 0, 64) + data[at + 8 : at + 64]
            data[probe : probe + 3 * 64] = fake * 3
            path = self.assert_as_a_pipe(perf, bytes(data), "stats", "log")
            self.assertEqual(self.durations("--tid", 7, path), [2000] * 2399)
            restarts += self.times_read(path, "stats") > 1.9
        self.assertGreater(restarts, 0)

    def test_damage_within_a_run(self):
        events, _ = sleepers()
        perf = LargeRings(events)
        data = bytearray(perf.data())
        data[RUN_SIZE * 5 + 50_000 : RUN_SIZE * 5 + 52_000] = bytes(2000)
        path = self.assert_as_a_pipe(perf, bytes(data), "stats", "log", status=3)
        self.assertEqual(self.rows("stats", path, status=3)[0]["max_ns"], 2000)
        self.assertIn("cut short or damaged", self.run_whylate("stats", path, status=3).err)
