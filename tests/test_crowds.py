"""Behind a long queue, blame and top take short cuts. Here every wait is added up plainly instead."""

import random
from bisect import bisect_left
from collections import Counter, defaultdict

from support import Dat, Script, Test, add_tests, columns


class Crowd:
    """Threads take turns on two CPUs, nearly in order, and interrupts come between."""

    def __init__(self, seed, threads, turns):
        chance, script = random.Random(seed), Script()
        self.waits = []  # each is a tid, a length, and the time of each holder
        for cpu in 0, 1:
            queue = [1000 * (cpu + 1) + number for number in range(threads)]
            current, left, time, starts, slices = 0, {}, 0, [], []
            for _ in range(turns):
                tid = queue.pop(chance.randrange(4))
                script.switch(time, cpu, current, "R", tid)
                if tid in left:
                    held = Counter()
                    for holder, length in slices[bisect_left(starts, left[tid]):]:
                        held[holder] += length * 1000
                    self.waits.append((tid, (time - left[tid]) * 1000, held))
                left[current], current = time, tid
                queue.append(tid)
                parts = [(f"t{tid}", chance.randint(1, 9))]
                if chance.random() < 0.01:
                    script.add(time + parts[0][1], cpu, "irq_handler_entry", irq=5, name="disk")
                    script.add(time + parts[0][1] + 4, cpu, "irq_handler_exit", irq=5, ret=1)
                    parts += [("disk", 4), (f"t{tid}", 1)]
                for part in parts:
                    starts.append(time)
                    slices.append(part)
                    time += part[1]
        self.file = Dat(sorted(script.events, key=lambda event: event.time)).v6()


class Crowds(Test):
    def check(self, seed, threads, turns):
        crowd = Crowd(seed, threads, turns)
        path = self.file(crowd.file)
        totals, holders = defaultdict(Counter), defaultdict(list)
        for tid, length, held in crowd.waits:
            totals[tid].update(held)
            holders[tid, length].append(held)
        rows = self.rows("blame", "--by", "thread", "--limit", 2, path)
        self.assertEqual(columns(rows, "tid", "held_ns"),
                         [(tid, time) for tid in sorted(totals) for _, time in totals[tid].most_common(2)])
        for row in rows:
            self.assertEqual(totals[row["tid"]][row["by_name"]], row["held_ns"])
            self.assertAlmostEqual(row["share"], row["held_ns"] / totals[row["tid"]].total())
        rows = self.rows("top", "--every", "1ms", "--limit", 20, path)
        self.assertGreater(len(rows), 500)
        for row in rows:
            self.assertTrue(any(held[row["by_name"]] == max(held.values()) == row["held_ns"]
                                for held in holders[row["tid"], row["duration_ns"]]), row)


add_tests(Crowds, Crowds.check, {"one_flush": (1, 300, 6000), "several_flushes": (2, 160, 25_000)})
