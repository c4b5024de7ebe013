"""Other people's traces, against the counts that other tools gave."""

import re

from support import PUBLIC, Test, needs_shared


def sources():
    for line in (PUBLIC / "SOURCES.md").read_text().splitlines():
        cells = [cell.strip() for cell in line.split("|")]
        if line.startswith("| `") and (count := re.match(r"\d+", cells[-2])):
            yield cells[1].strip("`"), int(count[0])


@needs_shared
class Public(Test):
    def test_every_trace_has_its_stated_number_of_switches(self):
        chosen = [row for row in sources() if not re.search("schedviz|uftrace", row[0])]
        self.assertGreater(len(chosen), 20)
        for name, switches in chosen:
            with self.subTest(name):
                info = self.json("info", PUBLIC / name)
                self.assertEqual(info["event_counts"].get("sched_switch", 0), switches)
                self.assertGreater(info["events"], 0)
                self.run_whylate(PUBLIC / name, status=0 if info["of"] else 2)
