"""The cases in tests/cases/, each a test of its own."""

import csv
import io
import shlex

from support import ROOT, Test, add_tests


class Cases(Test):
    def check(self, folder):
        blocks = [block.splitlines() for block in (folder / "expected").read_text().split("\n\n")]
        blocks = [lines for lines in blocks if not lines[0].startswith("#")]
        self.assertTrue(blocks)
        for command, *lines in blocks:
            status, words = 0, ""
            if lines[0].startswith("!"):
                _, status, words = lines.pop(0).split(" ", 2)
            arguments = [*shlex.split(command)[1:], "--format", "csv", folder / "trace.txt"]
            result = self.run_whylate(*arguments, status=int(status))
            self.assertIn(words, result.err, command)
            header, *expected = list(csv.reader(lines)) or [[]]
            rows = csv.DictReader(io.StringIO(result.out))
            self.assertEqual([[row[key] for key in header] for row in rows], expected, command)


add_tests(Cases, Cases.check, {case.parent.name.replace("-", "_"): [case.parent]
                               for case in (ROOT / "tests" / "cases").glob("*/expected")})
