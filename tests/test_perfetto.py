"""What Perfetto loses, renumbers and describes for itself."""

import dataclasses
import random
import re

from support import (FAULTS, LAB, ORIGIN, PUBLIC, Script, Simulation, Test, add_tests, columns, needs_shared,
                     perfetto, zstd)
from support.write_android import (Loss, bundle, bundles_of, field, packets, process_tree, service_stats,
                                   trace_config)

DRAIN_NS = 20_000_000
OVERWRITTEN, DISCARDED, WRITER_LOSSES = 3, 18, 19
FLUSH = field(34, field(1, 2))
CLEARED = field(13, 1)
QUEUED = "--of", "irqs", "--kind", "queued"
LOSSES = "overwritten", "discarded", "dropped", "error"


def message(*values):
    """Its fields are numbered from 1."""
    return b"".join(field(number, value) for number, value in enumerate(values, 1))


def raw_event(time, number, body):
    return field(2, field(1, ORIGIN + time * 1000) + field(2, 5) + field(number, body))


def on_cpu(cpu, *parts):
    return field(1, field(1, cpu) + b"".join(parts))


def symbols(**numbers):
    return field(12, b"".join(field(26, message(number, name)) for name, number in numbers.items()))


def steady(start, end, tid=1, cpu=0):
    """A wait of 4 us in every 10."""
    script = Script()
    for time in range(start, end, 10):
        script.wait(time, 4, tid, cpu)
    return script.events


def merged(*lists):
    return sorted((event for events in lists for event in events), key=lambda event: event.time)


class Perfetto(Test):
    def starts(self, content, **how):
        """Of the waits, in microseconds."""
        return [(row["start_ns"] - ORIGIN) // 1000 for row in self.rows("log", self.file(content), **how)]

    def says_lost(self, content):
        return "lost" in self.run_whylate("log", self.file(content)).err

    def gaps(self, content):
        return self.json("info", self.file(content))["gaps"]


class RandomLosses(Perfetto):
    def check(self, kind, end_field):
        clear_count = kept_count = 0
        for seed in range(6):
            # After a gap, a wake of a thread that is not asleep looks like any other. With
            # compact_sched, so does one of a thread that is about to leave its CPU.
            simulation = Simulation(f"{kind}{end_field}{seed}", steps=5000, cpus=2 + seed % 4,
                                    without=["wake_awake"] + ["race"] * (seed % 2), opening_switches=True)
            groups = bundles_of(simulation.events, DRAIN_NS)
            at = random.Random(seed).randrange(len(groups) // 3, len(groups) * 2 // 3)
            loss = Loss(kind, {"overwritten": range(at), "discarded": range(at, len(groups))}
                        .get(kind, range(at, at + 1 + seed)))
            lost = [event.time for place in loss.bundles for event in loss.missing(place, groups[place])]
            start, end = min(lost), max(lost)
            content = perfetto(simulation.events, compact=seed % 2, compress=seed % 3 == 0 and "zstd",
                               drain_ns=DRAIN_NS, loss=loss, end_field=end_field, buffer=seed // 2 % 2)
            found = set(self.wait_times(self.file(content)))
            real = set(simulation.wait_times)
            clear = {wait for wait in real if wait[1] < start or wait[0] > end}
            # A wake whose sched_waking was lost starts at its sched_wakeup.
            real |= {(w.queued_at, w.end, w.thread.tid) for w in simulation.waits if w.start <= end}
            with self.subTest(seed=seed):
                self.assertEqual(found - real, set())
                self.assertTrue(self.says_lost(content))
            clear_count += len(clear)
            kept_count += len(clear & found)
        self.assertGreater(clear_count, 1000)
        self.assertGreater(kept_count, 0.95 * clear_count)

    def test_a_whole_trace_has_no_gap(self):
        simulation = Simulation(1, cpus=4)
        for end_field in None, 9, 10:
            for shuffle in False, True:
                path = self.file(perfetto(simulation.events, shuffle=shuffle, drain_ns=DRAIN_NS,
                                          end_field=end_field))
                self.assertEqual(self.json("info", path)["warnings"], [])
                self.assertEqual(self.wait_times(path), simulation.wait_times)


add_tests(RandomLosses, RandomLosses.check,
          {f"{kind}_with_end_field_{end}": (kind, end) for kind in LOSSES for end in (None, 9, 10)})


class Coverage(Perfetto):
    def two_cpus(self, **how):
        return perfetto(merged(steady(0, 100), steady(51, 100, 2, 1)), **how)

    def test_a_quiet_cpu_loses_its_share_of_the_ring_and_no_more(self):
        quiet = Script().wakeup(101, 1, 7, 0).switch(106, 0, 0, "R", 7).switch(107, 0, 7, "S", 0)
        events = merged(steady(110, 1000, cpu=1), quiet.switch(900, 0, 0, "R", 7).events)
        for end_field in 9, 10:
            content = perfetto(events, drain_ns=100_000, loss=Loss("overwritten", range(1)),
                               end_field=end_field)
            self.assertEqual(self.starts(content), list(range(110, 1000, 10)))

    def test_without_stated_ends_a_quiet_cpu_costs_only_the_first_drains(self):
        events = merged(steady(0, 1000), steady(1, 1000, 2, 1), steady(955, 960, 3, 2))
        content = perfetto(events, drain_ns=100_000, loss=Loss("overwritten", range(2)))
        self.assertLessEqual(set(range(300, 1000, 10)), set(self.starts(content)))

    def test_a_cpu_of_which_nothing_is_left_may_have_run_a_thread(self):
        script = Script().switch(1, 1, 0, "R", 7).switch(2, 1, 7, "R", 0).switch(3, 0, 0, "R", 7)
        script.switch(4, 0, 7, "S", 0).switch(500, 1, 0, "R", 7)
        content = perfetto(merged(script.events, steady(10, 400, cpu=1)), drain_ns=100_000, end_field=10,
                           loss=Loss("overwritten", range(1)))
        self.assertEqual(self.starts(content), list(range(100, 400, 10)))

    def test_another_buffers_losses_cost_nothing(self):
        by_name = field(33, field(1, field(7, "apps")) + field(1, field(7, "kernel"))
                        + field(2, field(1, field(1, "linux.ftrace") + field(11, "kernel"))))
        for counter in OVERWRITTEN, DISCARDED, WRITER_LOSSES:
            for buffer in 0, 1:
                stats = service_stats(buffer, counter)
                by_writer = field(35, stats[3:] + field(18, field(1, 1) + field(4, 1)))
                for more in [trace_config(1), stats], [by_name, stats], [by_writer]:
                    self.assertEqual(self.says_lost(self.two_cpus(more=more)), buffer == 1)
                self.assertTrue(self.says_lost(self.two_cpus(more=[stats])))
        self.assertEqual(self.gaps(self.two_cpus(more=[service_stats(1, OVERWRITTEN)], end_field=10)), 0)

    def test_a_tail_that_may_not_have_arrived_is_a_cut(self):
        for stats in service_stats(0, WRITER_LOSSES), field(35, field(15, 2)):
            self.assertTrue(self.says_lost(self.two_cpus(more=[stats])))
            self.assertFalse(self.says_lost(self.two_cpus(more=[FLUSH, stats])))
        self.assertTrue(self.says_lost(self.two_cpus(more=[FLUSH + field(42, 1)])))

    def test_a_discarded_tail_shows_no_thread_as_waiting_in_it(self):
        script = Script().wait(0, 4, 1, cpu=1).wakeup(110, 0, 1, 1).switch(114, 1, 0, "R", 1)
        content = perfetto(merged(script.events, steady(10, 200, tid=2)), drain_ns=100_000,
                           loss=Loss("discarded", range(3, 9)))
        path = self.file(content)
        answers = self.json("why", "--of", "waits", path)["answers"]
        self.assertEqual(set(columns(answers, "duration_ns")), {4000})
        self.assertTrue(self.says_lost(content))

    def test_only_the_end_of_a_written_bundle_proves_a_hole(self):
        first, second = bundle(steady(0, 20), False), bundle(steady(100, 120), False)
        for end_field, gaps in (9, 0), (10, 1):
            content = packets(field(1, first), field(1, second + field(end_field, ORIGIN + 50_000)))
            self.assertEqual(self.gaps(content), gaps)

    def test_each_data_source_has_its_own_bundles(self):
        idle = Script()
        for time in range(8, 300, 70):
            idle.add(time, 0, "cpu_idle", state=1, cpu_id=0)
        second = packets(*(field(1, bundle([event], False) + field(10, before and before.time))
                           for before, event in zip([0, *idle.events], idle.events)), sequence=2)
        self.assertEqual(self.gaps(perfetto(steady(0, 300), end_field=10) + second), 0)

    def test_the_kernels_counters_are_reported(self):
        def stats(phase, overrun):
            return field(34, field(1, phase) + field(2, field(1, 0) + field(3, overrun) + field(4, overrun)))

        once = [trace_config(), stats(1, 5), stats(2, 8)]
        content = perfetto(steady(0, 50), more=once) + perfetto([], more=once)
        self.assertEqual(self.json("info", self.file(content))["lost_events"], 12)

    def test_no_wait_spans_two_joined_traces(self):
        early = merged(steady(0, 50), steady(1, 50, 2, 1), Script().wakeup(47, 0, 7, 1).events)
        late = merged(Script().switch(9000, 1, 0, "R", 7).switch(9001, 1, 7, "S", 0).events,
                      steady(9010, 9030))
        for header, how in [(packets(trace_config()), {}), (packets(field(45, b"")), {"compress": "zstd"}),
                            (b"", {"end_field": 10})]:
            a, b = (header + perfetto(events, **how) for events in (early, late))
            for content in a + b, b + a:
                starts = self.starts(content)
                self.assertNotIn(47, starts)
                self.assertLessEqual({0, 1, 30, 31, 9020}, set(starts))
                self.assertEqual(self.gaps(content), 2)

    def test_a_writer_that_starts_after_another_has_ended_leaves_a_gap(self):
        early = Script().wait(0, 4, 1).wakeup(10, 0, 7, 0).events
        late = Script().switch(900, 0, 0, "R", 7).switch(901, 0, 7, "S", 0).wait(910, 4, 1).events
        content = perfetto(early) + packets(field(1, bundle(late, False)) + field(42, 1), sequence=2)
        self.assertEqual(self.starts(content), [0, 910])

    def test_traces_of_the_same_stretch_count_no_wait_twice(self):
        a, b = (packets(trace_config()) + perfetto(steady(*span)) for span in ((0, 50), (30, 80)))
        self.assertEqual(self.starts(a + b), [0, 10, 20, 50, 60, 70])

    def test_an_apps_trace_can_be_joined_to_the_systems(self):
        app = packets(trace_config(), field(11, b""), service_stats(0, OVERWRITTEN))
        self.assertEqual(self.gaps(packets(trace_config()) + self.two_cpus() + app), 0)

    def test_damaged_compressed_packets_are_a_gap(self):
        script = Script().wait(0, 4, 1).wakeup(10, 0, 7, 0).switch(12, 0, 0, "R", 7).switch(13, 0, 7, "R", 0)
        events = script.switch(90, 0, 0, "R", 7).switch(91, 0, 7, "S", 0).wait(100, 4, 1).events
        a, b, c = (zstd(perfetto(part)) for part in (events[:4], events[4:6], events[6:]))
        content = b"".join(field(1, field(133, part)) for part in (a, b[:-3], c))
        self.assertEqual(self.starts(content, status=3), [0, 100])


class Pointers(Perfetto):
    @staticmethod
    def queue(time, work):
        return raw_event(time, 59, message(work, 2))

    @staticmethod
    def execute(time, work):
        return raw_event(time, 58, message(work, 2)) + raw_event(time + 1, 57, message(work, 2))

    def delays(self, *contents):
        path = self.file(packets(*contents))
        found = [[length // 1000 for length in self.durations(*QUEUED, form)]
                 for form in (path, self.export(path), self.file(self.text("events", path), "text"))]
        self.assertEqual(found[1:], found[:1] * 2)
        return found[0]

    def test_a_work_item_is_paired_within_a_marked_drain_only(self):
        named = CLEARED + symbols(flush_fn=2)
        self.assertEqual(self.delays(on_cpu(0, self.queue(0, 1), self.queue(1, 3)) + named,
                                     on_cpu(1, self.execute(7, 1)),
                                     on_cpu(2, self.execute(100, 3)) + named), [7])

    def test_without_symbols_the_order_and_times_of_bundles_tell_the_drain(self):
        self.assertEqual(self.delays(on_cpu(0, self.queue(0, 1), self.queue(1, 3), self.queue(9, 4)),
                                     on_cpu(1, self.execute(7, 1)),
                                     on_cpu(2, self.execute(100, 3), self.queue(110, 1)),
                                     on_cpu(0, self.execute(200, 1), self.queue(210, 3),
                                            self.execute(215, 3))), [7, 5])

    def test_an_index_in_a_generic_event_is_no_address(self):
        def generic(time, name, work, value_field):
            return raw_event(time, 327, field(1, name) + b"".join(
                field(2, field(1, key) + field(value_field, work)) for key in ("work", "function")))

        for work, value_field, expected in (1, 5, []), (1, 4, [100]), (0xFFFF888000001000, 5, [100]):
            self.assertEqual(
                self.delays(on_cpu(0, generic(0, "workqueue_queue_work", work, value_field)),
                            on_cpu(0, generic(100, "workqueue_execute_start", work, value_field))), expected)

    def test_a_timer_is_not_due_when_another_of_its_number_was(self):
        def start(time, due):
            return raw_event(time, 551, message(1, 2, ORIGIN + due * 1000, ORIGIN + due * 1000))

        def sleep_and_wake(asleep, time):
            script = Script().switch(asleep, 0, 1, "S", 0).waking(time + 1, 0, 1, 0, context="irq")
            expiry = field(2, field(1, ORIGIN + time * 1000) + field(2, 0) + field(5, 9)
                           + field(553, message(1, ORIGIN + time * 1000, 2)))
            events = script.switch(time + 5, 0, 0, "R", 1).events
            return expiry + raw_event(time + 2, 554, message(1)) + bundle(events, False)

        named = CLEARED + symbols(hrtimer_wakeup=2)
        path = self.file(packets(on_cpu(0, start(0, 40), sleep_and_wake(1, 50), start(60, 90)) + named,
                                 on_cpu(0, sleep_and_wake(70, 500)) + named))
        self.assertEqual(self.durations("--from", "timer", path), [15000, 4000])


class Messages(Perfetto):
    def intervals(self, subject, *contents):
        rows = self.rows("log", "--of", subject, self.file(packets(*contents)))
        return columns(rows, "name", "duration_ns")

    def test_zstd(self):
        content = perfetto(steady(0, 9000), compress="zstd")
        self.assertEqual(self.starts(content), list(range(0, 9000, 10)))
        large = field(1, field(133, zstd(perfetto(steady(0, 30_000)))))
        self.assertEqual(self.starts(large), list(range(0, 30_000, 10)))

    def test_generic_events_are_read_by_their_descriptors_in_each_recording(self):
        def describe(name, **numbers):
            fields = b"".join(field(2, field(1, key) + field(3, number)) for key, number in numbers.items())
            return field(11, field(1, 65536) + field(2, field(1, name) + fields))

        nmi = on_cpu(0, raw_event(50, 65536, message(1, 5000)),
                     describe("nmi_handler", delta_ns=2, handler=1))
        other = on_cpu(0, raw_event(90, 65536, message(3)), describe("my_event", size=1))
        self.assertEqual(self.intervals("irqs", trace_config(), nmi + symbols(perf_nmi=1)),
                         [("perf_nmi", 5000)])
        path = self.file(packets(trace_config(), nmi, trace_config(), other))
        self.assertEqual(self.json("info", path)["event_counts"], {"nmi_handler": 1, "my_event": 1})
        self.assertIn("my_event: size=3", self.text("events", path))

    def test_wake_locks_wheel_timers_and_kernel_functions(self):
        named = symbols(delayed_work_timer_fn=2, vfs_read=3)
        content = on_cpu(0, raw_event(0, 404, message("radio", 1)), raw_event(9, 405, message("radio", 0)),
                         raw_event(10, 557, message(1, 400, 2)), raw_event(17, 558, message(1)),
                         raw_event(20, 437, message(0, 3)), raw_event(23, 438, message(100, 0, 3, 0, 3100)))
        for subject, expected in [("power", ("radio", 9000)), ("irqs", ("delayed_work_timer_fn", 7000)),
                                  ("calls", ("vfs_read", 3000))]:
            self.assertEqual(self.intervals(subject, content + named), [expected])

    def test_a_boost(self):
        script = Script().add(0, 0, "sched_pi_setprio", comm="t1", pid=1, oldprio=120, newprio=9)
        self.assertIn("comm=t1 pid=1 oldprio=120 newprio=9",
                      self.text("events", self.file(perfetto(script.events))))

    def test_symbols_start_afresh_when_the_state_is_cleared_or_packets_are_dropped(self):
        def work(time, function):
            return raw_event(time, 58, message(9, function)) + raw_event(time + 1, 57, message(9, function))

        found = self.intervals("irqs", on_cpu(0, work(0, 2)) + CLEARED + symbols(first=2),
                               on_cpu(0, work(10, 1), work(20, 2)) + CLEARED + symbols(second=1, third=2),
                               CLEARED + symbols(fourth=3), on_cpu(0, work(30, 3), work(40, 1)),
                               on_cpu(0, work(50, 3)) + field(42, 1))
        self.assertEqual([name for name, _ in found], ["first", "second", "third", "fourth", "0x1", "0x3"])


class Machines(Perfetto):
    @staticmethod
    def machine(number, pid, release, losses):
        stats = field(34, field(1, 2) + field(2, field(3, losses)))
        return [each + field(98, number)
                for each in (process_tree({1: pid}), field(45, field(1, field(3, release))), stats)]

    def test_only_the_machine_with_ftrace_events_is_read(self):
        host, guest = self.machine(0, 50, "6.1-host", 99), self.machine(7, 60, "6.6-guest", 3)
        for others in host + guest, guest + host:
            path = self.file(packets(*others, field(1, bundle(steady(0, 20), False)) + field(98, 7)))
            self.assertEqual(columns(self.rows("log", path), "pid"), [60, 60])
            info = self.json("info", path)
            self.assertEqual((info["kernel"], info["lost_events"]), ("6.6-guest", 3))

    def test_two_machines_with_ftrace_events_are_refused(self):
        events = field(1, bundle(steady(0, 20), False))
        self.assert_refused("several machines", "log", self.file(packets(events, events + field(98, 7))))

    def test_too_many_sequences_are_refused(self):
        event = steady(0, 10)[0]
        content = b"".join(packets(field(1, bundle([dataclasses.replace(event, time=time)], False)),
                                   sequence=time) for time in range(1, 1026))
        self.assert_refused("limit of 1024 sequences", "log", self.file(content))


class Samples(Perfetto):
    """The host's monotonic clock is 1 ms behind its boot clock, and its sample is taken at 12 us."""

    STACK = field(12, field(5, message(1, "work")) + field(6, message(1, 1)) + field(7, message(1, 1)))
    SAMPLE = field(8, ORIGIN - 1_000_000 + 12_000) + field(58, 3) + field(66, message(0, 1, 1, 1))

    @staticmethod
    def clocks(monotonic, boot=ORIGIN):
        return field(6, field(1, message(6, boot)) + field(1, message(3, monotonic)))

    def times(self, before=b"", between=b"", machine=0):
        content = before + packets(self.clocks(ORIGIN - 1_000_000), self.STACK, sequence=2) + between
        content += packets(self.SAMPLE, sequence=2)
        content += packets(field(1, bundle(steady(0, 20), False)) + field(98, machine))
        return re.findall(r"(\S+): cpu_sample", self.text("events", self.file(content)))

    def test_another_machines_clocks_do_not_move_them(self):
        guest = packets(self.clocks(ORIGIN - 5_000_000) + field(98, 7), sequence=3)
        self.assertEqual(self.times(before=guest), ["100.000012000"])

    def test_the_latest_snapshot_before_a_sample_places_it(self):
        """The machine is suspended for 3 us, before the sample or after it."""
        for time, expected in (5000, "100.000015000"), (14_000, "100.000012000"):
            resumed = self.clocks(ORIGIN - 1_000_000 + time, ORIGIN + time + 3000)
            self.assertEqual(self.times(between=packets(resumed, sequence=2)), [expected])

    def test_the_hosts_do_not_go_with_another_machines_events(self):
        self.assertEqual(self.times(machine=7), [])

    def test_sequences_past_the_limit_cost_the_earlier_ones_nothing(self):
        others = b"".join(packets(CLEARED, sequence=number) for number in range(3, 70_000))
        self.assertEqual(self.times(between=others), ["100.000012000"])


@needs_shared
class Recordings(Perfetto):
    def longest(self, name, *options):
        return max(self.durations(*options, FAULTS / name))

    def test_no_wait_is_longer_than_the_recording_had(self):
        self.assertLessEqual(self.longest("pf-hog-ring-buffer1.pftrace"), 39_700_000)
        self.assertLess(self.longest("pf-ring-quiet-cpu.pftrace"), 1_000_000)
        self.assertLessEqual(self.longest("pf-irq.pftrace.zst", "--from", "timer"), 13_150_000)
        answers = self.json("why", "--of", "waits", FAULTS / "pf-pinned-discard.pftrace")
        self.assertLessEqual(max(columns(answers["answers"], "duration_ns")), 23_850_000)

    def test_every_pairing_is_one_that_the_real_pointers_give(self):
        for options in ("--from", "timer"), QUEUED:
            ours, real = (set(columns(self.rows("log", *options, path), "start_ns", "end_ns"))
                          for path in (FAULTS / "pf-irq.pftrace.zst",
                                       LAB / "irq" / "trace.dat"))
            unpaired = set(columns(self.rows("log", FAULTS / "pf-irq.pftrace.zst"), "start_ns", "end_ns"))
            self.assertEqual(ours - real - unpaired, set())
            self.assertGreater(len(ours & real), 0.9 * len(real))

    def test_newer_files_are_read(self):
        self.assertTrue(self.rows("log", FAULTS / "pf-zstd.pftrace"))
        self.assertEqual(self.longest("pf-one-remote-machine.pftrace"), 50_000)
        self.assertLessEqual({"nmi_handler", "sched_pi_setprio"},
                             set(self.json("info", FAULTS / "pf-dense-generic.pftrace")["event_counts"]))
        answer = self.json("why", "--tid", 7, "--at", "100.05", FAULTS / "pf-symbols.pftrace")["answers"][0]
        self.assertEqual(answer["blocked_in"], "io_schedule")

    def test_whole_recordings_have_no_gap(self):
        for name in ("perfetto/api32_startup_warm.perfetto-trace",
                     "ms-performance-tools/cpu_sampling.pftrace",
                     "ms-performance-tools/test_trace.perfetto-trace"):
            self.assertEqual(self.json("info", PUBLIC / name)["gaps"], 0)
