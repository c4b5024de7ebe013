"""--of irqs and --of power. Times are microseconds."""

import re

from support import LAB, ORIGIN, PUBLIC, SHARED, Ctf, Dat, Perf, Script, Test, columns, ftrace, needs_shared

IRQ = LAB / "irq"


def text_of(*lines):
    """Each is a time, a CPU and an event as the kernel prints it."""
    return "".join(f"  t-5 [{cpu:03}] ..... 100.{time:06}: {event}\n" for time, cpu, event in lines)


class Intervals(Test):
    def spans(self, content, *options, more=()):
        rows = self.rows("log", "--of", self.subject, *options, self.file(content))
        return [((row["start_ns"] - ORIGIN) // 1000, row["duration_ns"] // 1000, row["kind"], row["name"],
                 *(row[key] and row[key] // 1000 for key in more)) for row in rows]


class Handlers(Intervals):
    subject = "irqs"

    def test_nesting_and_delays_in_every_format(self):
        script = Script().add(0, 0, "softirq_raise", vec=3).add(5, 0, "softirq_raise", vec=3)
        script.add(10, 0, "softirq_entry", vec=3).add(20, 0, "irq_handler_entry", irq=5, name="eth0")
        script.add(25, 0, "irq_handler_exit", irq=5, ret=1).add(30, 0, "local_timer_entry", vector=236)
        script.add(37, 0, "local_timer_exit", vector=236).add(50, 0, "softirq_exit", vec=3)
        events = script.events
        for content in ftrace(events), Dat(events).v6(), Perf(events).file(), Ctf(events).v1():
            self.assertEqual(self.spans(content, more=("self_ns", "delay_ns")), [
                (20, 5, "irq", "eth0", 5, None), (30, 7, "irq", "local_timer", 7, None),
                (10, 40, "softirq", "NET_RX", 28, 10),
            ])
            self.assertEqual(self.spans(content, "--kind", "raised"), [(0, 10, "raised", "NET_RX")])

    def test_an_ipi_can_come_again_within_the_softirq_that_it_runs(self):
        """Older ARM kernels log ipi_exit only after irq_exit() has run the softirqs."""
        trace = text_of(
            (0, 0, "ipi_entry: (Function call)"), (4, 0, "softirq_entry: vec=7 [action=SCHED]"),
            (6, 0, "ipi_entry: (Function call)"), (9, 0, "ipi_exit: (Function call)"),
            (15, 0, "softirq_exit: vec=7 [action=SCHED]"), (16, 0, "ipi_exit: (Function call)"),
        )
        self.assertEqual(self.spans(trace, more=["self_ns"]), [
            (6, 3, "irq", "Function call", 3), (4, 11, "softirq", "SCHED", 8),
            (0, 16, "irq", "Function call", 5),
        ])

    def test_callbacks_and_nmis(self):
        trace = text_of(
            (0, 0, "tasklet_entry: tasklet=0xffff01 function=usb_bh [usbcore]"),
            (4, 0, "nmi_handler: perf_event_nmi_handler() delta_ns: 1000 handled: 1"),
            (9, 0, "tasklet_exit: tasklet=0xffff01 function=usb_bh [usbcore]"),
            (10, 0, "timer_expire_entry: timer=00000000ab function=process_timeout now=429 baseclk=429"),
            (12, 0, "timer_expire_exit: timer=00000000ab"),
            (20, 0, "hrtimer_expire_entry: hrtimer=0xffff02 now=77 function=tick_sched_timer/0x0"),
            (23, 0, "hrtimer_expire_exit: hrtimer=0xffff02"),
        )
        self.assertEqual(self.spans(trace, more=["self_ns"]), [
            (3, 1, "nmi", "perf_event_nmi_handler", 1), (0, 9, "tasklet", "usb_bh", 8),
            (10, 2, "timer", "process_timeout", 2), (20, 3, "timer", "tick_sched_timer", 3),
        ])

    def test_work_follows_its_thread(self):
        script = Script().add(0, 2, "workqueue_queue_work", work=0x10, function="flush")
        script.switch(5, 0, 0, "R", 7).add(8, 0, "workqueue_execute_start", work=0x10, function="flush")
        script.switch(10, 0, 7, "D", 9).add(11, 0, "workqueue_execute_start", work=0x20, function="other")
        script.add(12, 0, "workqueue_execute_end", work=0x20).switch(100, 1, 0, "R", 7)
        script.add(103, 1, "workqueue_execute_end", work=0x10)
        self.assertEqual(self.spans(ftrace(script.events), more=("self_ns", "delay_ns")),
                         [(11, 1, "work", "other", 1, None), (8, 95, "work", "flush", 5, 8)])
        self.assertEqual(columns(self.rows("log", "--of", "irqs", self.folder / "trace"), "tid"), [9, 7])

    def test_what_is_cut_off_has_no_duration(self):
        script = Script().add(0, 0, "irq_handler_exit", irq=5, ret=1)
        for time in 10, 20:
            script.add(time, 0, "irq_handler_entry", irq=5, name="eth0")
        script.add(22, 0, "irq_handler_exit", irq=5, ret=1).add(30, 0, "softirq_entry", vec=1)
        script.lose(0, 4).add(90, 0, "softirq_exit", vec=1).add(95, 0, "softirq_entry", vec=2)
        self.assertEqual(self.spans(ftrace(script.events)), [(20, 2, "irq", "eth0")])
        said = self.run_whylate("stats", "--of", "irqs", self.folder / "trace").err
        self.assertIn("1 handler has no recorded exit", said)
        self.assertIn("1 interval left out", said)

    def test_a_trace_without_them_says_what_to_record(self):
        path = self.file(Script().wait(0, 1, tid=1))
        self.assert_refused("irq_vectors", "stats", "--of", "irqs", path)
        self.assert_refused("power and rpm", "stats", "--of", "power", path)
        self.assert_refused("needs --of irqs", "stats", "--kind", "raised", path)


class Power(Intervals):
    subject = "power"

    def test_idle_states_old_and_new_count_once(self):
        leave = "cpu_idle: state=4294967295 cpu_id=1"
        trace = text_of(
            (0, 1, leave), (10, 1, "power_start: type=1 state=2 cpu_id=1"),
            (11, 1, "cpu_idle: state=2 cpu_id=1"),
            (50, 1, "power_end: cpu_id=1"), (51, 1, leave), (60, 1, "cpu_idle: state=0 cpu_id=1"),
            (60, 1, leave),
            (70, 1, "cpu_idle: state=1 cpu_id=1"), (80, 1, "cpu_idle: state=3 cpu_id=1"),
            (90, 0, "power_start: type=1 state=4"), (95, 0, "power_end: dummy=65535"),
        )
        self.assertEqual(self.spans(trace), [(10, 40, "idle", "state 2"), (60, 0, "idle", "state 0"),
                                             (70, 10, "idle", "state 1"), (90, 5, "idle", "state 4")])

    def test_the_governor(self):
        trace = text_of(
            (0, 0, "menu_select: expected:900 predicted 400 state:C3 3"),
            (1, 0, "cpu_idle: state=3 cpu_id=0"),
            (21, 0, "cpu_idle: state=4294967295 cpu_id=0"),
            (22, 0, "cpu_idle_miss: cpu_id=0 state=3 type=above"),
        )
        self.assertEqual(self.spans(trace, more=("expected_ns", "predicted_ns")),
                         [(1, 20, "idle", "state 3", 900, 400)])
        self.assertEqual(self.spans(trace, "--kind", "missed"), [(1, 20, "missed", "state 3 too deep")])

    def test_a_frequency_belongs_to_the_cpu_that_it_names_until_it_changes(self):
        trace = text_of(*((time, 0, f"cpu_frequency: state={khz} cpu_id=2")
                          for time, khz in [(0, 800), (10, 800), (30, 1200)]), (100, 0, "tick: n=1"))
        self.assertEqual(self.spans(trace, "--cpu", 2),
                         [(0, 30, "freq", "800 kHz"), (30, 70, "freq", "1200 kHz")])
        self.assertIn("1200 kHz", self.text(self.folder / "trace"))

    def test_stated_statuses_usage_and_wake_locks(self):
        trace = text_of(
            (0, 0, "rpm_status: 0000:00:1f.2 status=RPM_ACTIVE"),
            (1, 0, "wakeup_source_activate: a b state=0x1"),
            (2, 0, "runtime_pm_usage: driver=spi dev=spi0 usage=-1"),
            (3, 0, "wakelock_lock: name=gps type=0"),
            (5, 1, "wakeup_source_deactivate: a b state=0x10000"), (7, 0, "wakelock_unlock: name=gps"),
            (8, 0, "rpm_status: 0000:00:1f.2 status=RPM_SUSPENDED"), (9, 0, "tick: n=1"),
        )
        self.assertEqual(self.spans(trace), [
            (1, 4, "wakelock", "a b"), (3, 4, "wakelock", "gps"), (0, 8, "device", "0000:00:1f.2 active"),
            (8, 1, "device", "0000:00:1f.2 suspended"),
        ])
        self.assertEqual(self.spans(trace, "--kind", "usage"), [(2, 7, "usage", "spi0 usage -1")])

    def test_an_autosuspend_counts_only_if_the_next_attempt_bears_it_out(self):
        def attempt(time, what, flags, result):
            return [(time, 0, f"rpm_{what}: d flags-{flags} cnt-0  dep-0  auto-1 p-0 irq-0 child-0"),
                    (time + 2, 0, f"rpm_return_int: rpm_{what}+0x1/0x2:d ret={result}")]

        trace = text_of(*attempt(0, "resume", 0, 1), *attempt(10, "suspend", 8, 0),
                        *attempt(20, "resume", 4, 1),
                        *attempt(30, "suspend", "a", 0), *attempt(50, "resume", 0, 0), (60, 0, "tick: n=1"))
        self.assertEqual([(start, name) for start, _, _, name in self.spans(trace)], [
            (2, "d active"), (30, "d suspending"), (32, "d suspended"), (50, "d resuming"), (52, "d active"),
        ])


@needs_shared
class Recorded(Test):
    def assert_figures(self, path, stated):
        """Those of lttng-irqstats, in microseconds, with the raise latency after a bar."""
        lines = re.findall(r"^\d+: +<(.*?)(_SOFTIRQ)?> +(.*)", stated.read_text(), re.M)
        self.assertTrue(lines)
        for name, soft, figures in lines:
            for kind, part in zip(["softirq", "raised"] if soft else ["irq"], figures.split("|")):
                row, = self.rows("stats", "--of", "irqs", "--kind", kind, "--name", name, path)
                count, *times = part.split()
                self.assertEqual(row["count"], int(count), name)
                for key, value in zip(["min_ns", "avg_ns", "max_ns", "stdev_ns"], times):
                    if value != "?":
                        self.assertAlmostEqual(row[key], float(value) * 1000, delta=1.01, msg=(name, key))

    def test_lttng_irqstats(self):
        self.assert_figures(IRQ / "lttng", IRQ / "peer-lttng-irqstats.txt")
        public = PUBLIC / "lttng-analyses" / "irq"
        self.assert_figures(public, public / "expected-irqstats.txt")

    def test_text_trace_dat_and_events_agree(self):
        cut = self.file(self.text("events", IRQ / "trace.dat"))
        for options in ["irqs"], ["irqs", "--kind", "raised,queued"], ["power"], ["power", "--kind", "usage"]:
            reference, *others = (sorted(columns(self.rows("stats", "--of", *options, path), "name", "count"))
                                  for path in (IRQ / "trace.dat", IRQ / "tracefs.txt", cut))
            self.assertEqual(others, [reference] * 2, options)

    def test_the_usb_device_that_was_resumed_twice(self):
        rows = self.rows("log", "--of", "power", "--name", "1-1 *", IRQ / "trace.dat")
        self.assertEqual(columns(rows, "name"),
                         ["1-1 resuming", "1-1 active", "1-1 suspending", "1-1 suspended"] * 2)

    def test_the_case_of_idle_states(self):
        rows = self.rows("log", "--of", "power", "--kind", "idle", SHARED / "cases" / "idle-states.txt")
        self.assertEqual(columns(rows, "cpu", "name", "duration_ns"),
                         [(1, "state 2", 1000000), (1, "state 0", 0), (1, "state 2", 500000)])
