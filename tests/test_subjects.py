"""Every view and grouping works on every sort of interval, and they agree."""

from support import ENTRY, EXIT, TRACES, Test, Uftrace, columns

HEALTHY = TRACES / "healthy.dat"
GROUPINGS = "total", "name", "thread,kind", "comm,prio", "cpu,name"


class Subjects(Test):
    def check(self, subject, path):
        lengths = self.durations("--of", subject, path)
        self.assertGreater(len(lengths), 2)
        self.assertEqual(columns(self.rows("top", "--of", subject, "--limit", 2, path), "duration_ns"),
                         sorted(lengths, reverse=True)[:2])
        for view in ["stats"], ["stats", "--all"], ["stats", "--every", "50ms"], ["hist"]:
            for by in GROUPINGS:
                rows = self.rows(*view, "--of", subject, "--by", by, path)
                self.assertEqual((sum(columns(rows, "count")), sum(columns(rows, "total_ns"))),
                                 (len(lengths), sum(lengths)), (view, by))
        for command in "summary", "stats", "top", "log", "hist":
            self.assertTrue(self.text(command, "--of", subject, path))
            self.assertTrue(self.csv(command, "--of", subject, path))
        if subject != "rounds":
            self.assert_refused("held the CPU during waits", "blame", "--of", subject, path)
            self.assert_refused("held the CPU during waits", "hist", "--blame", "--of", subject, path)

    def test_rounds(self):
        self.check("rounds", HEALTHY)

    def test_irqs(self):
        self.check("irqs", HEALTHY)

    def test_power(self):
        self.check("power", HEALTHY)

    def test_calls(self):
        data = Uftrace(["main", "work"]).record(0, ENTRY, 0, "main")
        for time in range(1, 9):
            data.call(time * 20_000, time * 20_000 + 3**time, 1, "work")
        self.check("calls", self.file(data.record(200_000, EXIT, 0, "main").folder()))
