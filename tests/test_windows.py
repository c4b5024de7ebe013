"""Under --every, the earlier windows of a long trace wait in a temporary file."""

import functools
from collections import Counter, defaultdict

from support import Script, Test, columns, ftrace

STEPS = 110_000
STEP_US, WINDOW_US = 100, 5000
HOLDERS = 3


def length_us(step):
    """The longest wait of the trace is in its first window, and the shortest in its last."""
    return {0: 70, STEPS - 1: 1}.get(step, 4 + step * 7 % 11 + step // 40_000)


@functools.cache
def trace():
    """Thread 1 waits behind threads 10 and up in turn."""
    script = Script().switch(0, 0, 0, "R", 1)
    for step in range(STEPS):
        time, holder = step * STEP_US + 1, 10 + step % HOLDERS
        script.switch(time, 0, 1, "S", holder).wakeup(time + 1, 0, 1, 0)
        script.switch(time + 1 + length_us(step), 0, holder, "S", 1)
        script.wakeup(time + 90, 0, 10 + (step + 1) % HOLDERS, 0)
    return ftrace(script.events)


@functools.cache
def windows():
    """For each, the lengths of thread 1's waits in ns, and their sums by holder."""
    lengths, held = defaultdict(list), defaultdict(Counter)
    for step in range(STEPS):
        lengths[step * STEP_US // WINDOW_US].append(length_us(step) * 1000)
        held[step * STEP_US // WINDOW_US][10 + step % HOLDERS] += length_us(step) * 1000
    return list(zip(lengths.values(), held.values()))


class Windows(Test):
    def by_window(self, command, *names, part="rows"):
        rows = self.json(*command.split(), "--every", f"{WINDOW_US}us", self.file(trace()))[part]
        starts = columns(rows, "window_start_ns")
        self.assertTrue(starts == sorted(starts))
        found = defaultdict(list)
        for start, row in zip(starts, columns(rows, *names)):
            found[start].append(row)
        return list(found.values())

    def check(self, found, expected):
        for place, pair in enumerate(zip(found, expected, strict=True)):
            self.assertEqual(*pair, place)

    def test_top(self):
        self.check(self.by_window("top --tid 1 --limit 2", "duration_ns"),
                   [sorted(lengths)[:-3:-1] for lengths, _ in windows()])

    def test_blame(self):
        for command in "blame --tid 1", "blame --tid 1 --by cause":
            self.check([dict(rows) for rows in self.by_window(command, "by_tid", "held_ns")],
                       [held for _, held in windows()])
        self.check(self.by_window("blame --tid 1 --limit 1", "held_ns"),
                   [[max(held.values())] for _, held in windows()])

    def test_blame_of_rounds(self):
        """Thread 1's rounds are its waits and its runs, and the last has no end."""
        found = self.by_window("blame --of rounds --by cause --tid 1", "cause", "held_ns")
        waited = sum(time for rows in found for cause, time in rows if cause != "running")
        self.assertEqual(waited, sum(map(length_us, range(STEPS - 1))) * 1000)

    def test_hist_has_one_scale_for_all_windows(self):
        edges = [1000 << power for power in range(7)]
        self.check(self.by_window("hist --tid 1 --uniform", "low_ns", "count"),
                   [[(low, sum(low <= length < 2 * low for length in lengths)) for low in edges]
                    for lengths, _ in windows()])

    def test_hist_with_holders(self):
        for rows, (_, held) in zip(self.by_window("hist --tid 1 --blame", "by_tid", "held_ns"), windows(),
                                   strict=True):
            self.assertEqual({tid: sum(time for by, time in rows if by == tid) for tid in held}, held)

    def test_summary(self):
        self.check(self.by_window("summary --tid 1", "count", "total_ns", part="windows"),
                   [[(len(lengths), sum(lengths))] for lengths, _ in windows()])

    def test_a_temporary_file_that_cannot_be_made_is_named(self):
        self.assert_refused("TMPDIR", "top", "--every", "1ms", self.file(trace()),
                            env={"TMPDIR": str(self.folder / "none")})
