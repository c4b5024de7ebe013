"""What the tests of recording share."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import Test  # noqa: E402


class GuestTest(Test):
    """Judges the files that `script` has left in the guest."""

    script = None
    results = None
    kernel = None

    def read(self, name):
        return (self.results / name).read_text()

    def ran(self, name, status=0):
        """Gives its standard error."""
        self.assertEqual(int(self.read(f"{name}.status")), status, self.read(f"{name}.err"))
        return self.read(f"{name}.err")

    def assert_sound(self, name, lossless=True):
        """trace-cmd reads it, with the same events at the same times."""
        path = self.results / name
        report = subprocess.run(["trace-cmd", "report", "-t", "-i", path], capture_output=True, check=True)
        line = r"\[(\d+)\] (?:\S+ )? *(\d+\.\d{9}): (\w+):"
        ours = self.text("events", path).replace("<stack trace>", "kernel_stack:")
        ours = ours.replace("<user stack trace>", "user_stack:")
        theirs = Counter(re.findall(line, report.stdout.decode()))
        self.assertGreater(len(theirs), 20)
        self.assertEqual(Counter(re.findall(line, ours)), theirs)
        self.assertEqual(report.stderr, b"")
        if lossless:
            self.assertEqual(self.json("info", path)["warnings"], [])

    def test_it_is_that_kernel(self):
        self.assertTrue(self.read("kernel").startswith(self.kernel.removesuffix("-rt") + "."))
        self.assertEqual("PREEMPT_RT" in self.read("kernel"), self.kernel.endswith("-rt"))
