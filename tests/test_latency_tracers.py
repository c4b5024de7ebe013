"""Each rule of docs/latency-tracers.md, on made-up text and on what tests/guest/latency-tracers recorded."""

import gzip
import re

from support import ORIGIN, TRACES, Scene, Test, columns, needs, peer

TIMERLAT, HOG = 50, 60
RECORDED = TRACES / "latency-tracers"


def line(time, comm, tid, text, flags="......."):
    return f"{comm:>16}-{tid:<7} [001] {flags} {100 + time / 1e6:12.6f}: {text}\n"


def noise(event, source, end, length):
    return f"{event}: {source} start {100 + (end - length) / 1e6:.9f} duration {length * 1000} ns"


def frames(functions):
    return "".join(f" => {name}\n" for name in functions.split())


def gap(time, length, interference):
    return line(time, "osnoise/1", 50, f"sample_threshold: start {100 + (time - length) / 1e6:.9f} "
                                       f"duration {length * 1000} ns interference {interference}")


def activation(number, irq=5, thread=20, between="", running=("<idle>", 0)):
    """The timer is due at `number` milliseconds."""
    due = number * 1000
    return (line(due + irq, *running, f"#{number:<5} context    irq timer_latency {irq * 1000:9} ns",
                 "d..h1..") + between
            + line(due + thread, "timerlat/1", TIMERLAT,
                   f"#{number:<5} context thread timer_latency {thread * 1000:9} ns"))


def timerlat(last):
    return "# tracer: timerlat\n#\n" + "".join(activation(number) for number in range(1, 40)) + last


def longest_section(tracer):
    return (f"# tracer: {tracer}\n#\n# {tracer} latency trace v1.1.5 on 6.1.0\n"
            "# latency: 900 us, #4/4, CPU#1 | (M:preempt VP:0, KP:0, SP:0 HP:0 #P:2)\n"
            "#    | task: modem-70 (uid:0 nice:0 policy:0 rt_prio:0)\n"
            "#  => started at: uart_drain\n#  => ended at:   uart_drain\n#\n"
            "   modem-70        1d..1.    1us!: _raw_spin_lock_irqsave <-uart_drain\n"
            "   modem-70        1d..1.  900us : _raw_spin_unlock_irqrestore <-uart_drain\n"
            "   modem-70        1d..1.  905us : <stack trace>\n => uart_drain\n => tty_write\n")


class Tracers(Test):
    def answer(self, content):
        return self.json("why", self.file(content))["answers"][0]

    def totals(self, *arguments):
        return dict(columns(self.rows("stats", "--by=name", *arguments), "name", "total_ns"))


class Timerlat(Tracers):
    def interfered(self):
        between = (line(40_040, "hog", HOG, noise("irq_noise", "local_timer:236", 40_040, 10), "d..h1..")
                   + line(40_240, "hog", HOG, noise("irq_noise", "eth0:41", 40_240, 100), "d..h1..")
                   + line(40_440, "hog", HOG, noise("softirq_noise", "NET_RX:3", 40_440, 200), "..s1...")
                   + line(43_440, "hog", HOG, noise("thread_noise", f"hog:{HOG}", 43_440, 3100), "d...3.."))
        return timerlat(activation(40, 30, 3440, between, ("hog", HOG)))

    def test_each_sample_is_a_periodic_round(self):
        path = self.file(self.interfered())
        rows = self.rows("log", "--of=rounds", path)
        self.assertEqual(columns(rows, "kind", "duration_ns", "late"),
                         [("periodic", 20_000, False)] * 39 + [("periodic", 3_440_000, True)])
        self.assertEqual(rows[-1]["start_ns"], ORIGIN + 40_000_000)
        self.assertEqual(sum(columns(self.rows("hist", "--of=rounds", path), "count")), 40)
        self.run_whylate("check", "--of=rounds", "--assert=max<4ms", path)
        self.run_whylate("check", "--of=rounds", "--assert=max<3ms", path, status=1)

    def test_the_worst_is_split_by_what_interfered(self):
        answer = self.answer(self.interfered())
        self.assertEqual((answer["tid"], answer["culprit_tid"], answer["rounds"]), (TIMERLAT, HOG, 40))
        totals = {}
        for part in self.rows("why", self.file(self.interfered())):
            totals[part["cause"]] = totals.get(part["cause"], 0) + part["duration_ns"]
        self.assertEqual(totals,
                         {"timer-late": 30_000, "irq": 110_000, "softirq": 200_000, "outranked": 3_100_000})

    def test_blame_by_cause_splits_a_sample_in_the_same_way(self):
        rows = self.rows("blame", "--by=cause", "--of=rounds", "--min=1ms", self.file(self.interfered()))
        self.assertEqual(columns(rows, "cause", "by_name", "held_ns"),
                         [("outranked", "hog", 3_100_000), ("softirq", "NET_RX", 200_000),
                          ("irq", "eth0", 100_000), ("timer-late", "hog", 30_000),
                          ("irq", "local_timer", 10_000)])

    def test_a_late_interrupt_comes_with_the_stack_that_held_it_off(self):
        stack = line(42_030, "timerlat/1", TIMERLAT, "<stack trace>")
        stack += frames("timerlat_irq hrtimer_interrupt asm_sysvec_apic_timer_interrupt uart_drain tty_write")
        answer = self.answer(timerlat(activation(40, 2000, 2020, running=("modem", 70)) + stack))
        self.assertEqual((answer["cause"], answer["culprit_tid"]), ("timer-late", 70))
        self.assertIn("uart_drain", answer["functions"])

    def test_the_sample_in_whose_interrupt_the_tracer_stopped_counts(self):
        text = timerlat(activation(40, 850, running=("modem", 70)).splitlines(True)[0])
        text += line(40_852, "modem", 70, "<stack trace>")
        text += frames("timerlat_irq hrtimer_interrupt uart_drain")
        answer = self.answer(text)
        self.assertEqual([answer[key] for key in ("tid", "duration_ns", "at_least", "cause", "culprit_tid")],
                         [TIMERLAT, 850_000, True, "timer-late", 70])
        self.assertIn("uart_drain", answer["functions"])
        self.assertIn("modem (70)",
                      self.text("check", "--of=rounds", "--assert=max<100us", self.file(text), status=1))

    def test_steady_samples_give_no_finding_but_the_worst_is_explained(self):
        self.assertEqual(self.json("summary", self.file(timerlat("")))["verdicts"], [])
        self.assertTrue(self.answer(timerlat(""))["routine"])


class Noise(Tracers):
    TICK = line(100, "osnoise/1", 50, noise("irq_noise", "local_timer:236", 100, 4))

    def test_osnoise_by_source(self):
        text = self.TICK + line(130, "flusher", 61, noise("thread_noise", "flusher:61", 130, 30))
        text += gap(131, 35, 2) + gap(500, 10, 0)
        self.assertEqual(self.totals("--of=irqs", self.file(text)),
                         {"flusher": 30_000, "hardware": 10_000, "local_timer": 4000})
        answer = self.answer(text)
        self.assertEqual((answer["duration_ns"], answer["culprit_tid"]), (35_000, 61))

    def test_what_osnoises_events_leave_over_is_likely_the_hardwares(self):
        answer = self.answer(self.TICK + gap(900, 810, 1))
        self.assertEqual((answer["cause"], answer["likely"]), ("paused", True))

    def test_osnoises_own_line_without_events(self):
        sums = "1000000        190  99.98100      90     0      0    907      0      1"
        answer = self.answer("# tracer: osnoise\n" + line(10**6, "osnoise/1", 50, sums))
        self.assertEqual((answer["duration_ns"], answer["culprit"]), (90_000, None))
        self.assertIn("907 from interrupts", answer["verdict"])

    def test_hwlat_takes_the_longer_of_its_two_gaps(self):
        form = "#{:<5} inner/outer(us): {:4}/{:<5} ts:1.000000000 count:1"
        text = "".join(line(sample[0] * 10**6, "<...>", 50, form.format(*sample))
                       for sample in [(1, 12, 15), (2, 400, 11)])
        self.assertEqual(self.durations("--of=irqs", self.file(text)), [15_000, 400_000])
        self.assertEqual([self.answer(text)[key] for key in ("comm", "cause", "duration_ns")],
                         ["hwlatd", "paused", 400_000])


class Wakeup(Tracers):
    def test_the_wait_lies_between_its_two_lines(self):
        text = ("# tracer: wakeup_rt\n#\n"
                "   modem-70        1dN.h4.    2us!:       70:120:R   + [001]      80:  9:R motor\n"
                "   modem-70        1dN.h4.    5us!: <stack trace>\n"
                + frames("try_to_wake_up hrtimer_wakeup uart_drain")
                + "   modem-70        1d...3.  150us :       70:120:R ==> [001]      80:  9:R motor\n"
                "   modem-70        1d...3.  155us : <stack trace>\n"
                + frames("__schedule preempt_schedule uart_drain"))
        self.assertEqual(columns(self.rows("log", self.file(text)), "tid", "comm", "duration_ns"),
                         [(80, "motor", 148_000)])
        answer = self.answer(text)
        self.assertEqual([answer[key] for key in ("tid", "duration_ns", "cause", "culprit_tid")],
                         [80, 148_000, "not-preempted", 70])
        self.assertIn("uart_drain", answer["functions"])

    def test_a_deadline_threads_priority_is_printed_as_255(self):
        form = "   modem-70        1d...3. {:4}us :       70:120:R {:>3} [001]      80:255:R motor\n"
        answer = self.answer(form.format(0, "+") + form.format(500, "==>"))
        self.assertEqual((answer["prio"], answer["cause"]), (-1, "not-preempted"))


class Sections(Tracers):
    def test_the_longest_section_may_be_the_idle_tasks(self):
        answer = self.answer(longest_section("irqsoff").replace("modem-70 ", "<idle>-0 "))
        self.assertEqual((answer["tid"], answer["duration_ns"], answer["functions"]),
                         (0, 900_000, ["uart_drain", "tty_write"]))

    def test_the_longest_section_has_its_function_and_stack(self):
        for tracer, kind in ("irqsoff", "irqs-off"), ("preemptoff", "preempt-off"), ("preemptirqsoff",
                                                                                     "critical"):
            path = self.file(longest_section(tracer))
            for each in path, self.file(self.text("events", path), "events"):
                self.assertEqual(columns(self.rows("log", "--of=irqs", each), "kind", "name", "duration_ns"),
                                 [(kind, "uart_drain", 900_000)])
            answer = self.answer(longest_section(tracer))
            self.assertEqual((answer["culprit_tid"], answer["functions"]), (70, ["uart_drain", "tty_write"]))

    def held_off(self, sort):
        """The real-time thread 1 is due at 20,000, and thread 2 has a section from 19,900 to 23,000."""
        scene = Scene(prios={1: 49}).beat(1, 0, 1000, 100, 40, skip=range(20, 24)).job(19_500, 200, 2, 0,
                                                                                       state="R")
        scene.switch(19_800, 0, 0, "R", 2)
        for time, word, function in (19_900, "disable", "_raw_spin_lock"), (23_000, "enable",
                                                                            "_raw_spin_unlock"):
            scene.say(time, 0, f"{sort}_{word}", f"caller={function}+0x1c/0x40 parent=uart_drain+0x33/0x90",
                      by=2)
        return scene.switch(23_010, 0, 2, "S", 1).switch(23_100, 0, 1, "S", 0)

    def test_preemptirq_events_name_the_code_behind_not_preempted(self):
        scene = self.held_off("preempt").waking(20_000, 0, 1, 0, by=2, context="irq")
        self.assertEqual(self.totals("--of=irqs", self.file(scene)), {"uart_drain": 3_100_000})
        answer = self.answer(scene)
        self.assertEqual((answer["cause"], answer["functions"]), ("not-preempted", ["uart_drain"]))

    def test_preemptirq_events_name_the_code_behind_timer_late(self):
        scene = self.held_off("irq").add(19_090, 0, "hrtimer_start", by=1, hrtimer=0xABC0,
                                         function="hrtimer_wakeup",
                                         expires=ORIGIN + 20_000_000, softexpires=ORIGIN + 20_000_000)
        scene.add(23_002, 0, "hrtimer_expire_entry", by=2, context="irq", hrtimer=0xABC0,
                  function="hrtimer_wakeup", now=ORIGIN + 23_002_000)
        scene.waking(23_003, 0, 1, 0, by=2, context="irq").add(23_004, 0, "hrtimer_expire_exit", by=2,
                                                               context="irq", hrtimer=0xABC0)
        answer = self.answer(scene)
        self.assertEqual((answer["cause"], answer["functions"]), ("timer-late", ["uart_drain"]))


class Recorded(Tracers):
    """The expected values are in the text that the kernel printed of the same buffer."""

    def both(self, name):
        text = RECORDED / f"{name}.txt.gz"
        paths = [text, RECORDED / f"{name}.dat"]
        paths += [self.file(self.text("events", path), path.name) for path in paths]
        return gzip.decompress(text.read_bytes()).decode(), paths

    def test_timerlat_with_scheduler_events(self):
        text, paths = self.both("timerlat")
        samples = [int(ns) for ns in re.findall(r"context thread timer_latency +(\d+)", text)]
        for path in paths:
            self.assertEqual(self.durations("--of=rounds", "--comm=timerlat/*", path), samples)
            answer = self.json("why", path)["answers"][0]
            self.assertEqual((answer["duration_ns"], answer["culprit"], answer["cause"]),
                             (max(samples), "spinner", "outranked"))

    def test_osnoise(self):
        text, paths = self.both("osnoise")
        timer = sum(int(ns) for ns in re.findall(r"local_timer:\d+ start \S+ duration (\d+)", text))
        for path in paths:
            self.assertEqual(self.totals("--of=irqs", path)["local_timer"], timer)
            self.assertEqual(self.durations("--of=rounds", path),
                             [int(ns) for ns in re.findall(r"duration (\d+) ns interference", text)])

    def test_hwlat(self):
        text, paths = self.both("hwlat")
        gaps = [1000 * max(map(int, pair)) for pair in re.findall(r"\(us\): +(\d+)/(\d+)", text)]
        for path in paths:
            self.assertEqual(self.durations("--of=irqs", path), gaps)

    def test_a_trace_dat_that_holds_the_kernels_text(self):
        for path in RECORDED / "wakeup-v6.dat.gz", RECORDED / "wakeup-v7.dat.gz":
            woken, ran = re.findall(rb"(\d+)us.: +\d+: *\d+:\w +(?:\+|==>) ",
                                    gzip.decompress(path.read_bytes()))
            self.assertEqual(self.durations("--kind=woken", path), [1000 * (int(ran) - int(woken))])

    @needs("trace-cmd")
    def test_as_trace_cmd_reports_them(self):
        for name in "timerlat", "osnoise", "hwlat":
            path = RECORDED / f"{name}.dat"
            report = self.file(peer("trace-cmd", "report", "-t", path))
            self.assertEqual(self.durations("--of=rounds", report), self.durations("--of=rounds", path), name)
