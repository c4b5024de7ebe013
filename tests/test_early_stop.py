"""A question with --end or --begin reads only what it must. Times are microseconds."""

from support import Dat, Script, Simulation, Test, add_tests, columns, report

ROUNDS = 30_000
END = "--end=+10ms"
LAST = ROUNDS * 100


def busy(trace, cpus):
    """Every 100 us, thread 10 + N waits 5 us on CPU N. That is enough switches to stop early."""
    for time in range(100, LAST, 100):
        for cpu in cpus:
            trace.wait(time + 10 * cpu, 5, tid=10 + cpu, cpu=cpu)
    return trace


class EarlyStop(Test):
    def test_a_loss_long_after_the_end_is_not_read_unless_to_check(self):
        trace = busy(Script().wait(0, 5, tid=10), (0, 1)).lose(1, 7).wait(LAST, 5, tid=11, cpu=1)
        path = self.file(report(trace.events))
        for jobs in 1, 7:
            self.assertEqual(self.json("stats", END, "--jobs", jobs, path)["lost_events"], 0)
        self.assertEqual(columns(self.rows("stats", END, path), "tid", "count", "max_ns"),
                         [(10, 100, 5000), (11, 99, 5000)])
        self.assertEqual(self.json("check", END, "--assert=max<1ms", path)["lost_events"], 7)
        for options in [END], ["--limit=3"], ["--limit=3", "--begin=+1s"]:
            self.assertEqual(self.run_whylate("events", *options, path).err, "")
            self.assertEqual(self.run_whylate("events", *options, path).out,
                             self.run_whylate("events", *options, "--cpu=0,1", "--pid=0-99", path).out)
        for options in ["--limit=3", "--cpu=1"], [f"--limit={10 * ROUNDS}"]:
            self.assertIn("7 events", self.run_whylate("events", *options, path).err)

    def test_a_wait_that_is_open_at_the_end_is_followed(self):
        trace = Script().switch(0, 1, 0, "R", 3).wakeup(50, 1, 2, 1)
        for time in range(1000, LAST, 1000):
            trace.switch(time, 1, 3, "R", 4).switch(time + 1, 1, 4, "S", 3).wakeup(time + 999, 1, 4, 1)
        busy(trace, [0]).switch(LAST, 1, 3, "R", 4).switch(LAST + 6, 1, 4, "S", 3)
        found = self.json("stats", END, self.file(Dat(trace.events).v6()))["open_waits"]
        self.assertEqual(columns(found, "tid", "duration_ns"), [(2, (LAST + 6 - 50) * 1000)])

    def test_a_gap_is_known_only_from_the_event_after_it(self):
        trace = busy(Script().wait(0, 5, tid=12, cpu=2), (0, 1)).lose(2, 7).wait(LAST, 5, tid=12, cpu=2)
        self.assertEqual(self.json("stats", END, self.file(report(trace.events)))["lost_events"], 7)

    def test_a_cpu_that_starts_late_may_have_lost_its_start(self):
        events = busy(Script(), (0, 1)).events
        unkept = [event for event in events[:6000] if event.cpu == 1]
        kept = [event for event in events[:6000] if event.cpu == 0] + events[6000:]
        path = self.file(Dat(kept, unkept=unkept).v6())
        self.assertEqual(self.json("stats", END, path)["lost_events"], len(unkept))


class LateStart(Test):
    """`events --begin` passes over the earlier switches of a trace.dat."""

    def check(self, seed):
        events = Simulation(seed, steps=45_000, tick=1, without=["wake_awake"]).events
        dat = Dat(events)
        path = self.file(dat.v7("zstd") if seed % 2 else dat.v6())
        lines = self.text("events", path).splitlines()
        header = len(lines) - len(events)
        for first in len(events) * 2 // 3, len(events) - 500:
            while events[first - 1].time == events[first].time:
                first -= 1
            after_start = f"--begin=+{events[first].time - events[0].time}ns"
            result = self.run_whylate("events", after_start, path)
            self.assertEqual(result.err, "")
            self.assertEqual(result.out.splitlines(), lines[:header] + lines[header + first:])

    def test_a_cpu_that_stops_just_before_is_told_as_that(self):
        trace = busy(Script(), (0, 1))
        start = trace.events[0].time
        events = [event for event in trace.events if event.cpu == 0 or event.time < start + 1_999_000_000]
        path = self.file(Dat(events).v6())
        self.assertEqual(self.run_whylate("events", "--begin=+2s", path).err,
                         self.run_whylate("events", path).err)

    def test_an_earlier_loss_is_still_told(self):
        trace = busy(Script().wait(0, 5, tid=10).lose(0, 7), (0, 1))
        self.assertIn("7 events",
                      self.run_whylate("events", "--begin=+2s", self.file(Dat(trace.events).v6())).err)


add_tests(LateStart, LateStart.check, {f"seed_{seed}": (seed,) for seed in range(4)})
