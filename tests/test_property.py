"""Random schedules with known answers come back exactly, from every format."""

import random
import re
from collections import Counter

from support import (Ctf, Dat, Machine, Perf, Simulation, Test, add_tests, atrace, columns, ctf_folder,
                     dat_file, ftrace, needs, peer, perf_file, perf_script, perfetto, report, systrace,
                     write_text)
from support.write_android import old_systrace

SEEDS = range(4)
EVENT_TIME = r" (\d+)\.(\d{9}): "


def irqs_apart(event):
    return "" if event.name.startswith(("sched", "task")) else "irqs"


MICROSECOND_WRITERS = {
    "ftrace": ftrace,
    "ftrace_without_flags": lambda events: ftrace(events, flags=None, header=""),
    "ftrace_rt_tgid": lambda events: ftrace(events, write_text.RT_FLAGS, tgid=True),
    "latency": write_text.latency,
    "report": report,
    "report_short": lambda events: report(events, short=True),
    "report_raw": lambda events: report(events, write_text.raw_wording),
    "perf_stacks": lambda events: perf_script(events, stacks=True),
    "atrace": lambda events: atrace(ftrace(events)),
    "systrace": lambda events: systrace(ftrace(events, tgid=True)),
    "systrace_old": lambda events: old_systrace(ftrace(events)),
}
NANOSECOND_WRITERS = {
    "report_buffers": lambda events: report(events, digits=9, buffer_of=irqs_apart),
    "perf_pids": lambda events: perf_script(events, digits=9, pids=True),
    "dat6": dat_file,
    "dat6_big_32": lambda events: Dat(events, Machine(">", 4), irqs_apart).v6(),
    "dat7": lambda events: Dat(events, Machine(dynamic_names=True), page_size=16384).v7(),
    "dat7_zlib_big": lambda events: Dat(events, Machine(">")).v7("zlib"),
    "dat7_zstd_32": lambda events: Dat(events, Machine("<", 4), irqs_apart).v7("zstd"),
    "perf_data": perf_file,
    "perf_data_old_big_stacks": lambda events: Perf(events, Machine(">", 4), 72, stacks=True).file(),
    "perf_data_future_zstd": lambda events: Perf(events, attr_size=200, compress=True).file(),
    "perf_data_pipe": lambda events: Perf(events).pipe(),
    "perf_data_pipe_big_zstd": lambda events: Perf(events, Machine(">"), compress=True).pipe(),
    "perf_data_threads": lambda events: Perf(events).directory(),
    "perf_data_threads_zstd": lambda events: Perf(events, compress=True).directory(),
    "ctf1": ctf_folder,
    "ctf1_big_plain": lambda events: Ctf(events, ">", offset=999_999_999).v1(packets=False),
    "ctf1_large_rotated": lambda events: Ctf(events, large=True, packets_per_file=2).v1(),
    "ctf2": lambda events: Ctf(events, offset=1_000_000_000).v2(),
    "ctf2_big_large": lambda events: Ctf(events, ">", large=True).v2(),
    "perfetto": perfetto,
    "perfetto_compact": lambda events: perfetto(events, compact=True),
    "perfetto_compact_compressed_shuffled": lambda events: perfetto(events, True, True, shuffle=True),
}


def actor(kind, who):
    return (kind, who.tid if kind == "thread" else who)


def actor_in(row, kind, tid, name):
    return (row[kind], {"thread": row[tid], "idle": None}.get(row[kind], row[name]))


def holders_in(rows):
    held = Counter()
    for row in rows:
        held[actor_in(row, "holder", "by_tid", "by_name")] += row["held_ns"]
    return held


def holders_of(waits, which="held"):
    held = Counter()
    for wait in waits:
        for holder, length in getattr(wait, which).items():
            held[actor(*holder)] += length
    return held


def times_in(text, pattern):
    return [int(seconds + nanoseconds) for seconds, nanoseconds in re.findall(pattern, text, re.M)]


class Property(Test):
    def check_waits(self, path, simulation):
        rows = self.rows("log", path)
        self.assertGreater(len(rows), 20)
        self.assertEqual(
            columns(rows, "start_ns", "end_ns", "kind", "tid", "comm", "prio", "cpu"),
            [(w.start, w.end, w.kind, w.thread.tid, w.comm, w.prio, w.cpu) for w in simulation.waits],
        )
        self.assertEqual(
            [row["waker_kind"] and actor_in(row, "waker_kind", "waker_tid", "waker") for row in rows],
            [wait.waker and actor(*wait.waker) for wait in simulation.waits],
        )

    def check_holders(self, path, simulation):
        buckets = {}
        for row in self.rows("hist", "--blame", path):
            buckets.setdefault((row["low_ns"], row["high_ns"]), []).append(row)
        self.assertEqual(sum(rows[0]["count"] for rows in buckets.values()), len(simulation.waits))
        for (low, high), rows in buckets.items():
            waits = [wait for wait in simulation.waits if low <= wait.end - wait.start < high]
            self.assertEqual(holders_in(row for row in rows if row["holder"]), holders_of(waits))

    def check_states(self, path, simulation):
        rows = self.rows("log", "--of", "states", path)
        self.assertEqual(columns(rows, "end_ns"), sorted(columns(rows, "end_ns")))
        self.assertEqual(
            sorted(columns(rows, "start_ns", "end_ns", "kind", "tid", "self_ns")),
            sorted((s.start, s.end, s.kind, s.thread.tid, s.end - s.start - s.interrupted)
                   for s in simulation.spans),
        )

    def check_format(self, write, tick):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                # These do not say who logged an event, so only a CPU's first switch tells.
                anonymous = re.search("ctf|compact", self.id())
                simulation = Simulation(f"{self.id()}{seed}", tick=tick, opening_switches=anonymous)
                path = self.file(write(simulation.events))
                self.check_waits(path, simulation)
                self.check_holders(path, simulation)
                self.check_states(path, simulation)
                info = self.json("info", path)
                self.assertEqual(info["event_counts"], Counter(e.name for e in simulation.events))
                self.assertEqual(info["warnings"], [])
                self.check_waits(self.file(self.text("events", path), "cut"), simulation)

    def test_from_wakeup(self):
        for seed in SEEDS:
            simulation = Simulation(seed)
            path = self.file(simulation)
            rows = self.rows("log", "--from", "wakeup", path)
            expected = [(wait.queued_at, wait.end) for wait in simulation.waits]
            self.assertEqual(columns(rows, "start_ns", "end_ns"), expected)
            held = holders_in(self.rows("blame", "--from", "wakeup", path))
            self.assertEqual(held, holders_of(simulation.waits, "held_since_wakeup"))

    def test_without_sched_wakeup_as_perf_records(self):
        for seed in SEEDS:
            simulation = Simulation(seed)
            events = [event for event in simulation.events if event.name != "sched_wakeup"]
            path = self.file(perf_script(events))
            self.check_waits(path, simulation)
            self.check_holders(path, simulation)

    def test_without_a_cpu_column(self):
        simulation = Simulation(1, without=["interrupt"])
        path = self.file(perf_script(simulation.events, cpu=False))
        self.assertEqual(
            columns(self.rows("log", path), "start_ns", "end_ns", "tid", "cpu"),
            [(wait.start, wait.end, wait.thread.tid, None) for wait in simulation.waits],
        )
        self.assert_refused("+cpu", "blame", path)

    def test_a_reused_tid_is_a_new_row_and_knows_its_process(self):
        simulation = Simulation(2, steps=6000, cpus=4)
        path = self.file(ftrace(simulation.events, tgid=True))
        counts = Counter(wait.thread for wait in simulation.waits)
        self.assertGreater(len(counts), len({thread.tid for thread in counts}))
        self.assertCountEqual(
            columns(self.rows("stats", path), "tid", "pid", "count"),
            [(thread.tid, thread.pid, count) for thread, count in counts.items()],
        )
        by_process = Counter(wait.thread.pid for wait in simulation.waits)
        rows = self.rows("stats", "--by", "process", path)
        self.assertEqual(dict(columns(rows, "pid", "count")), by_process)

    def test_a_long_trace_with_deep_queues_on_any_number_of_threads(self):
        """Long enough for several blocks of text and for the log of holders to be compacted."""
        simulation = Simulation(3, steps=260_000, cpus=2, threads=10)
        self.assertGreater(len(simulation.events), 120_000)
        for write in ftrace, NANOSECOND_WRITERS["dat6"], NANOSECOND_WRITERS["perf_data"]:
            path = self.file(write(simulation.events))
            self.check_holders(path, simulation)
            outputs = {self.text("stats", "--jobs", jobs, path) for jobs in (1, 2, 5)}
            self.assertEqual(len(outputs), 1)

    def test_lines_out_of_order(self):
        simulation = Simulation(4, steps=8000)
        by_stretch = sorted(enumerate(simulation.events), key=lambda e: (e[1].time >> 31, e[1].cpu))
        self.check_waits(self.file(ftrace(e for _, e in by_stretch)), simulation)

    def test_a_gap_costs_only_the_waits_that_overlap_it(self):
        writers = [ftrace, report, perf_script, lambda e: Dat(e).v7(), perf_file, perfetto]
        for seed in range(36):
            # After a gap, a wake of a thread that is not asleep looks like any other.
            simulation = Simulation(seed, cpus=3, without=["wake_awake"])
            first = random.Random(seed).randrange(20, len(simulation.events_on(1)) - 100)
            events, start, end = simulation.with_hole(1, first, 38)
            write = writers[seed % len(writers)]
            path = self.file(write(events))
            real, found = set(simulation.wait_times), set(self.wait_times(path))
            clear = {wait for wait in real if wait[1] < start or wait[0] > end}
            with self.subTest(seed=seed):
                self.assertFalse([w for w in found if w[0] < end and w[1] > start])
                self.assertEqual(clear - found, set())
                self.assertEqual(found - real, set())
                if write is not perfetto:  # which does not count them
                    self.assertEqual(self.json("info", path)["lost_events"], 38)
                cut = self.file(self.text("events", path), "cut")
                self.assertEqual(set(self.wait_times(cut)), found)

    def test_a_pid_filter_keeps_the_waits_of_its_thread(self):
        for seed in SEEDS:
            simulation = Simulation(seed, steps=4000, cpus=2, threads=4, without=["interrupt"])
            tids = Counter(wait.thread.tid for wait in simulation.waits)
            tid = tids.most_common(1)[0][0]
            events = [
                event for event in simulation.events
                if tid in (event.tid, event.fields.get("pid"), event.fields.get("next_pid"))
            ]
            result = self.run_whylate("log", self.file(ftrace(events)))
            self.assertIn("only some threads were traced", result.err)
            self.assertEqual(self.wait_times("--tid", tid, self.folder / "trace"),
                             [wait for wait in simulation.wait_times if wait[2] == tid])

    @needs("trace-cmd")
    def test_trace_cmd_reads_our_test_files_as_we_do(self):
        simulation = Simulation(5, tick=1)
        for name in "dat6", "dat6_big_32", "dat7", "dat7_zstd_32":
            path = self.file(NANOSECOND_WRITERS[name](simulation.events))
            text = peer("trace-cmd", "report", "-R", "-t", "-i", path)
            self.assertEqual(self.wait_times("-", input=text.encode()), simulation.wait_times, name)

    def check_times(self, simulation, names, command, pattern):
        times = [event.time for event in simulation.events]
        for name in names:
            path = self.file(NANOSECOND_WRITERS[name](simulation.events))
            self.assertEqual(times_in(peer(*command.split(), path), pattern), times)
            self.assertEqual(times_in(self.text("events", path), EVENT_TIME), times)

    @needs("perf")
    def test_perf_reads_our_test_files_as_we_do(self):
        self.check_times(Simulation(6, tick=1, without=["change"]),
                         ["perf_data", "perf_data_pipe", "perf_data_threads"],
                         "perf script --ns -F cpu,time,event -i", r" (\d+)\.(\d+):")

    @needs("babeltrace2")
    def test_babeltrace_reads_our_test_files_as_we_do(self):
        self.check_times(Simulation(7, tick=1), ["ctf1", "ctf1_big_plain", "ctf1_large_rotated"],
                         "babeltrace2 --clock-seconds", r"^\[(\d+)\.(\d+)\]")


for tick, writers in (1000, MICROSECOND_WRITERS), (1, NANOSECOND_WRITERS):
    add_tests(Property, Property.check_format, {name: (write, tick) for name, write in writers.items()})
