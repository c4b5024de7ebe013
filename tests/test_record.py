"""
record's writer, ring and trigger, on made-up pages. Nothing here may reach this machine's tracing:
what needs a kernel is in tests/guest/.
"""

import re
import struct
import subprocess
from collections import defaultdict
from dataclasses import replace

from support import ROOT, Dat, Scene, Script, Simulation, Test, columns, limited, needs, peer
from support.write_dat import Ring

REPLAY = ROOT / "build-sanitize" / "tests" / "unit" / "replay"
MS = 10**6


class Replay(Test):
    def replay(self, events, interval, *words, status=0, **how):
        """The kernel is read every `interval`, and then gives pages that are seldom full."""
        dat = Dat(events)
        ring, batches, pages = Ring(dat.tracepoints), defaultdict(list), []
        for event in events:
            batches[-(-event.time // interval) * interval, event.cpu].append(event)
        for (time, cpu), batch in sorted(batches.items()):
            pages += [struct.pack("=Qq", cpu, time) + page for page in ring.pages(batch)]
        self.pages_given = len(pages)
        path = self.folder / "recorded"
        with open(path, "w+b") as out:
            result = subprocess.run([REPLAY, self.file(b"".join(dat.parts[:3]), "formats"), str(dat.cpus),
                                     *map(str, words)],
                                    input=b"".join(pages), stdout=out, stderr=subprocess.PIPE, **how)
        self.assertEqual(result.returncode, status, result.stderr)
        return path

    def events(self, path):
        return re.findall(r"\[\d+\] \S+ \d+\.\d{9}: .*", self.text("events", path))

    def events_of(self, events):
        return self.events(self.file(Dat(events).v6(), "expected"))


class Writer(Replay):
    def setUp(self):
        self.simulation = Simulation(5, steps=12_000, tick=1, cpus=4)
        self.all = self.simulation.events
        self.length = self.all[-1].time - self.all[0].time

    def test_mixed_pages_come_out_in_order_and_packed(self):
        for reads in 3, 2000:
            path = self.replay(self.all, self.length // reads, "spool")
            self.assertEqual(self.events(path), self.events_of(self.all))
            self.assertEqual(self.wait_times(path), self.simulation.wait_times)
        self.assertLess(path.stat().st_size, self.pages_given * 4096 / 4)

    @needs("trace-cmd")
    def test_trace_cmd_reads_the_same_events(self):
        middle = self.all[len(self.all) // 2].time
        for words, start in (["spool"], 0), (["ring", 10**8, middle, 2**62], middle):
            text = peer("trace-cmd", "report", "-t", "-i", self.replay(self.all, self.length // 999, *words))
            found = re.findall(r"\[(\d+)\] +(\d+)\.(\d{9}): (\w+):", text)
            self.assertEqual(sorted((int(seconds + ns), int(cpu), name) for cpu, seconds, ns, name in found),
                             sorted((event.time, event.cpu, event.name) for event in self.all
                                    if event.time >= start))

    def test_a_full_disk_costs_only_what_came_after(self):
        path = self.replay(self.all, self.length // 50, "spool", status=3, preexec_fn=limited(FSIZE=500_000))
        info = self.json("info", path)
        self.assertGreater(info["events"], 2000)
        self.assertEqual((info["events"] + info["lost_events"], info["damaged"]), (len(self.all), False))
        self.assertLess(set(self.wait_times(path)), set(self.simulation.wait_times))

    def test_a_ring_gives_every_cpu_the_same_stretch(self):
        start, end = (self.all[len(self.all) * part // 10].time for part in (3, 7))
        path = self.replay(self.all, self.length // 300, "ring", 10**8, start, end)
        self.assertEqual(self.events(path),
                         self.events_of([event for event in self.all if start <= event.time <= end]))

    def test_a_full_ring_forgets_the_oldest_of_all_cpus(self):
        path = self.replay(self.all, self.length // 300, "ring", 20 * 4096, 0, 2**62)
        start = self.json("info", path)["start_ns"]
        self.assertGreater(start, self.all[len(self.all) // 2].time)
        # A fork's parent is named from the list of threads, which a replay does not have.
        kept, expected = self.events(path), self.events_of([e for e in self.all if e.time >= start])
        self.assertEqual([line.partition("fork: ")[0] for line in kept],
                         [line.partition("fork: ")[0] for line in expected])


class Small(Replay):
    def test_threads_have_their_processes(self):
        path = self.replay(Script().wait(0, 5, 1).wait(10, 5, 2).wait(20, 5, 3).events, MS, "spool")
        self.assertEqual(columns(self.rows("log", path), "tid", "pid"), [(1, 7), (2, 7), (3, None)])

    def test_a_loss_is_kept_where_it_may_lie_in_the_stretch(self):
        script = Script().wait(0, 5, 1).wait(0, 5, 2, cpu=1).lose(0, 9).wait(3000, 5, 1)
        script.wait(1000, 5, 2, cpu=1).wait(3100, 5, 1).events.sort(key=lambda event: event.time)
        for start, end, lost in (0, 9000, 9), (0, 2000, 9), (2000, 9000, 9), (3050, 9000, 0):
            path = self.replay(script.events, MS, "ring", 10**8, script.ns(start), script.ns(end))
            self.assertEqual(self.json("info", path)["lost_events"], lost, (start, end))


class Names(Replay):
    def renamed(self, count):
        """Each thread starts as its parent, whylate, on CPU 1, and takes its own name on CPU 0."""
        script = Script()
        # Until a thread logs an event, trace-cmd may prefer the names in events to those in the list.
        script.names[1] = "job-1"
        script.wait(0, 5, 1)
        for tid in range(2, count + 1):
            script.names[tid] = "whylate"
            script.wait(tid * 100, 5, tid, cpu=1).switch(tid * 100 + 10, 0, 0, "R", tid)
            if tid % 2:  # for the others, that event was lost
                script.add(tid * 100 + 11, 0, "task_rename", pid=tid, oldcomm="whylate", newcomm=f"job-{tid}")
            script.names[tid] = f"job-{tid}"
            script.switch(tid * 100 + 12, 0, tid, "S", 0)
        return script

    def shown_names(self, path):
        return set(re.findall(r"^ *(\S.*?)-([1-9]\d*) +\[", peer("trace-cmd", "report", "-i", path), re.M))

    @needs("trace-cmd")
    def test_trace_cmd_shows_each_threads_last_name(self):
        """The longer list makes the header grow over the first pages of events."""
        for count in 3, 6000:
            events = self.renamed(count).events
            for words in ["spool"], ["ring", 10**8, 0, 2**62]:
                path = self.replay(events, 50 * MS, *words)
                self.assertEqual(self.shown_names(path),
                                 {(f"job-{tid}", str(tid)) for tid in range(1, count + 1)})
                self.assertEqual(self.events(path), self.events_of(events))

    @needs("trace-cmd")
    def test_a_name_that_the_list_cannot_hold_spoils_no_other(self):
        script = self.renamed(2)
        script.names.update({8: " ", 9: "a\nb"})
        script.wait(20, 5, 8).wait(30, 5, 9).events.sort(key=lambda event: event.time)
        path = self.replay(script.events, MS, "spool")
        self.assertLessEqual({("a", "9"), ("job-2", "2")}, self.shown_names(path))

    def test_a_disk_with_no_room_for_the_names_costs_no_event(self):
        events = self.renamed(6000).events
        size = self.replay(events, 50 * MS, "spool").stat().st_size - 4096
        path = self.replay(events, 50 * MS, "spool", preexec_fn=limited(FSIZE=size))
        self.assertEqual(self.events(path), self.events_of(events))


class Trigger(Replay):
    def catches(self, waits, limit, end):
        """All in milliseconds. Thread 1 waits on CPU 0, while thread 2 ticks on CPU 1."""
        script = Script()
        for start, length in waits:
            script.wakeup(start * 1000, 0, 1, 0)
            if length:
                script.switch((start + length) * 1000, 0, 0, "R", 1)
                script.switch((start + length) * 1000 + 1, 0, 1, "S", 0)
        for time in range(0, end, 10):
            script.wait(time * 1000, 7000, 2, cpu=1)
        script.events.sort(key=lambda event: event.time)
        lines = self.replay(script.events, 250 * MS, "wait", limit * MS, 1).read_text().splitlines()
        return [((int(start) - script.origin) // MS, (int(stop) - int(start)) // MS)
                for start, stop in map(str.split, lines)]

    def test_each_long_wait_is_caught_once_wherever_it_lies_among_the_looks(self):
        waits = [(10, 4), (100, 5), (120, 6), (248, 5), (499, 4), (746, 9), (990, 800), (1800, 5), (2000, 5),
                 (2245, 5)]
        self.assertEqual(self.catches(waits, 5, 2500), [wait for wait in waits if wait[1] >= 5])

    def test_a_limit_that_is_longer_than_a_look_is_found(self):
        self.assertEqual(self.catches([(100, 599), (900, 601)], 600, 2000), [(900, 601)])

    def test_a_thread_that_never_runs_is_caught_all_the_same(self):
        [(start, length)] = self.catches([(100, None)], 50, 5000)
        self.assertEqual(start, 100)
        self.assertTrue(2050 <= length <= 2300, length)


class OtherTriggers(Replay):
    def catches(self, scene, mode, limit):
        lines = self.replay(scene.in_order(), 250 * MS, mode, limit, 1).read_text().splitlines()
        return [tuple((int(time) - scene.origin) / MS for time in line.split()) for line in lines]

    def held_up(self):
        """Thread 1 works every 10 ms, and is blocked for 85 ms in the rounds at 1.2 s and at 2.45 s."""
        scene = Scene().beat(1, 0, 10_000, 500, 400, skip=[*range(120, 129), *range(245, 254)])
        for start in 1_200_000, 2_450_000:
            scene.job(start, 1000, 1, 0, state="D").job(start + 86_000, 1000, 1, 0)
        return scene

    def test_a_long_or_late_round_is_caught_once_and_whole(self):
        for limit in 50 * MS, -1:
            self.assertEqual(self.catches(self.held_up(), "round", limit), [(1200, 1287), (2450, 2537)])
        self.assertEqual(self.catches(self.held_up(), "round", 90 * MS), [])
        self.assertEqual(self.catches(Scene().beat(1, 0, 10_000, 500, 400), "round", -1), [])

    def test_a_block_is_caught_even_if_it_never_ends(self):
        self.assertEqual(self.catches(self.held_up(), "blocked", 50 * MS), [(1201, 1286), (2451, 2536)])
        scene = Scene().beat(2, 1, 10_000, 500, 400).job(100_000, 1000, 1, 0, state="D")
        self.assertEqual([start for start, _ in self.catches(scene, "blocked", 600 * MS)], [101])


class Weaver(Replay):
    def test_added_records_stand_among_the_kernels_in_time(self):
        """The long name makes records that need a word for their size, and the gap a time extension."""
        for step, name in (7001, "a"), (70 * MS + 1, "a" * 200):
            script = Script().add(0, 0, "own", name=name).take_turns(3000)
            events = script.wait(script.end() + step * 9 // 1000 + 400_000 * (step > MS), 2, tid=1).events
            first, last = events[0].time, -(-events[-1].time // MS) * MS
            added = [replace(events[0], time=time)
                     for time in range((first // step + 1) * step, last + 1, step)]
            self.assertEqual(self.events(self.replay(events, MS, "weave", step)),
                             self.events_of(sorted(events + added, key=lambda event: event.time)))


class Usage(Test):
    def test_a_bad_value_is_refused(self):
        """--help keeps a mistake in the parser from starting a recording."""
        for arguments, words in [(["--until", "10ms"], "'wait>10ms'"),
                                 (["--until", "wait>10"], "'wait>10ms'"),
                                 (["--until", "late>1s"], "takes late"),
                                 (["--duration", "0s"], "above 0"), (["--count", "0"], "from 1")]:
            self.assert_refused(words, "record", "--help", *arguments)
