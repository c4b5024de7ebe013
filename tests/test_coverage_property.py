"""Random schedules lose events as each recorder loses them. No wait is invented, and few are lost."""

import random

from support import (Dat, Perf, Simulation, Test, atrace, columns, ctf_folder, dat_file, ftrace, perf_file,
                     perf_script, perfetto, report, systrace, write_text)

SEEDS = range(8)
CPUS = 3
WRITERS = ftrace, report, perf_script, lambda events: Dat(events).v7(), perf_file, ctf_folder, perfetto


def time_at(simulation, share):
    return simulation.events[int(share * len(simulation.events))].time


def newest(simulation, starts):
    """Each CPU's events from its own start on, and the time from which all are there."""
    events = [event for event in simulation.events if event.time >= starts.get(event.cpu, 0)]
    return events, max(next(e.time for e in events if e.cpu == cpu) for cpu in starts)


def wrapped(simulation, seed):
    chance = random.Random(seed)
    return newest(simulation, {cpu: time_at(simulation, chance.uniform(0.1, 0.4)) for cpu in range(CPUS)})


def with_hole(simulation, seed):
    first = random.Random(seed).randrange(100, len(simulation.events_on(seed % CPUS)) - 200)
    return simulation.with_hole(seed % CPUS, first, 58)


class Losses(Test):
    def check(self, content, start, end, kept=1.0):
        """Events are missing from `start` to `end`. Of the waits clear of that, `kept` are there."""
        answer = self.json("log", self.file(content))
        found = set(columns(answer["rows"], "start_ns", "end_ns", "kind", "tid"))
        real = {(w.start, w.end, w.kind, w.thread.tid) for w in self.waits}
        clear = {wait for wait in real if wait[1] < start or wait[0] > end}
        self.assertEqual(found - real, set(), self.seed)
        self.assertGreater(len(clear), 50)
        self.assertGreaterEqual(len(found & clear), kept * len(clear), self.seed)
        # A wait that is said to be open did last that long.
        for wait in answer["open_waits"]:
            self.assertTrue(any(w.thread.tid == wait["tid"] and w.start == wait["start_ns"]
                                and (w.end is None or w.end >= wait["end_ns"]) for w in self.spans), wait)

    def schedules(self):
        for seed in SEEDS:
            # After missing events, a wake of a thread that is not asleep looks like any other.
            simulation = Simulation(seed, steps=2500, cpus=CPUS, threads=10, without=["wake_awake", "race"],
                                    opening_switches=True)
            self.spans = simulation.spans + [thread.span for thread in simulation.threads if thread.span]
            self.seed, self.waits = seed, simulation.waits
            yield seed, simulation

    def test_kernel_text_whose_ring_was_overwritten(self):
        for seed, simulation in self.schedules():
            events, whole_from = wrapped(simulation, seed)
            header = f"# entries-in-buffer/entries-written: {len(events)}/{len(simulation.events)}   #P:3\n"
            self.check(ftrace(events, header=header), 0, whole_from)

    def test_perf_record_overwrite(self):
        for seed, simulation in self.schedules():
            events, whole_from = wrapped(simulation, seed)
            self.check(Perf(events, backward=True).file(), 0, whole_from)

    def test_trace_cmd_record_m(self):
        for seed, simulation in self.schedules():
            events, whole_from = newest(simulation, {seed % CPUS: time_at(simulation, 0.4)})
            kept = set(map(id, events))
            dat = Dat(events, unkept=[event for event in simulation.events if id(event) not in kept])
            self.check(dat.v7("zstd") if seed % 2 else dat.v6(), 0, whole_from)

    def test_a_full_buffer(self):
        for seed, simulation in self.schedules():
            events, start, end = with_hole(simulation, seed)
            for write in WRITERS:
                # LTTng only says in which packet it lost events.
                self.check(write(events), start, end, 0.8 if write is ctf_folder else 1)

    def test_an_older_kernel_stamps_perfs_loss_after_the_next_sample(self):
        for seed, simulation in self.schedules():
            events, start, end = with_hole(simulation, seed)
            self.check(Perf(events, loss_delay=3000).file(), start, end)
            lines = perf_script(events).splitlines(True)
            at = next(i for i, line in enumerate(lines) if "PERF_RECORD_LOST" in line)
            notice = lines[at].replace(write_text.seconds(end, 6), write_text.seconds(end + 1000, 6))
            lines[at : at + 2] = lines[at + 1], notice
            self.check("".join(lines), start, end + 1000)

    def test_a_cpu_that_starts_late_and_nothing_says_so(self):
        for seed, simulation in self.schedules():
            events, whole_from = newest(simulation, {seed % CPUS: time_at(simulation, 0.2)})
            for write in set(WRITERS) - {ctf_folder}:
                self.check(write(events), 0, whole_from, 0.97)

    def test_a_cpu_that_stops_early_and_nothing_says_so(self):
        for seed, simulation in self.schedules():
            stop = time_at(simulation, 0.7)
            events = [event for event in simulation.events if event.cpu != seed % CPUS or event.time < stop]
            last = max(event.time for event in events if event.cpu == seed % CPUS)
            for write in WRITERS:
                self.check(write(events), last, 2**63)

    def test_a_second_trace_appended(self):
        writers = [ftrace, report, lambda e: atrace(ftrace(e)),
                   lambda e: systrace(ftrace(e)), dat_file,
                   lambda e: Dat(e).v7("zstd"), perf_file, lambda e: Perf(e).pipe()]
        for seed, simulation in self.schedules():
            start, end = time_at(simulation, 0.4), time_at(simulation, 0.6)
            first = [event for event in simulation.events if event.time <= start]
            second = [event for event in simulation.events if event.time >= end]
            write = writers[seed]
            self.check(write(first) + write(second), start, end)

    def test_two_copies_of_a_buffer_that_overlap(self):
        for _, simulation in self.schedules():
            events = simulation.events
            third = len(events) // 3
            text = ftrace(events[: 2 * third]) + ftrace(events[third:])
            self.check(text, 0, 0)
