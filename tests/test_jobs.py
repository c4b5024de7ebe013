"""Each reader's threads change nothing. `make test` also runs these under ThreadSanitizer."""

from support import write_text
from support.cli import Test
from support.simulator import Simulation
from support.write_android import perfetto
from support.write_ctf import Ctf
from support.write_dat import Dat
from support.write_perf import Perf
from support.write_uftrace import Uftrace


def schedule():
    """Long enough to go round every pipeline's slots."""
    return Simulation(7, steps=50_000, cpus=5).events


class Jobs(Test):
    def check(self, content, commands=("summary", "stats", "hist --blame", "events", "events --end +1ms")):
        path = self.file(content)
        for command in commands:
            one, *others = (self.text(*command.split(), "--jobs", jobs, path) for jobs in (1, 2, 7))
            self.assertTrue(one and others == [one, one], command)

    def test_trace_dat(self):
        self.check(Dat(schedule()).v7("zstd"))

    def test_perf_data(self):
        self.check(Perf(schedule()).file())

    def test_ctf(self):
        self.check(Ctf(schedule()).v1())

    def test_perfetto(self):
        self.check(perfetto(schedule()))

    def test_text(self):
        self.check(write_text.ftrace(schedule()))

    def test_uftrace(self):
        data = Uftrace(["f", "g"]).fork(0, 11)
        for time in range(10_000):
            data.call(time * 9, time * 9 + time % 8, 0, "f").call(time * 9, time * 9 + 2, 0, "g", tid=11)
        self.check(data.folder(), ["summary", "stats --of calls", "events"])
