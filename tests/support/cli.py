"""Runs the program under test."""

import csv
import io
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "hog.dat"
SHARED = Path(os.environ["WHYLATE_SHARED"]) if os.environ.get("WHYLATE_SHARED") else None

needs_shared = unittest.skipUnless(SHARED, "WHYLATE_SHARED names no trace collection")


def program():
    return os.environ.get("WHYLATE", str(ROOT / "build" / "whylate"))


def needs(tool):
    """A peer's second opinion. CI installs every peer, so there its absence is a failure."""
    return unittest.skipUnless(shutil.which(tool) or os.environ.get("CI"), f"no {tool}")


def columns(rows, *names):
    if len(names) == 1:
        return [row[names[0]] for row in rows]
    return [tuple(row[name] for name in names) for row in rows]


class Test(unittest.TestCase):
    maxDiff = 2000

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, content, name="trace"):
        """A dict of names and contents makes a directory."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            shutil.rmtree(path)
        if isinstance(content, dict):
            path.unlink(missing_ok=True)
            for inner, data in content.items():
                self.file(data, f"{name}/{inner}")
            return path
        if isinstance(content, str):
            content = content.encode(errors="surrogateescape")
        path.write_bytes(content)
        return path

    def run_whylate(self, *arguments, status=0, env=None, **how):
        """`status` is the one expected, or a tuple of them."""
        how.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run(
            [program(), *map(str, arguments)],
            stderr=subprocess.PIPE,
            timeout=120,
            env={**os.environ, "LC_ALL": "C", **(env or {})},
            **how,
        )
        result.out = (result.stdout or b"").decode()
        result.err = result.stderr.decode()
        result.json_lines = lambda: [json.loads(line) for line in result.out.split("\n")[:-1]]
        allowed = status if isinstance(status, tuple) else (status,)
        self.assertIn(result.returncode, allowed, f"{arguments}: {result.err}")
        return result

    def text(self, *arguments, **how):
        return self.run_whylate(*arguments, **how).out

    def json(self, *arguments, **how):
        return json.loads(self.text(*arguments, "--format", "json", **how))

    def rows(self, *arguments, **how):
        return self.json(*arguments, **how)["rows"]

    def csv(self, *arguments, **how):
        text = self.text(*arguments, "--format", "csv", **how)
        return list(csv.DictReader(io.StringIO(text, newline="")))

    def assert_refused(self, words, *arguments, **how):
        """Status 2, no output, and one line that has the words."""
        result = self.run_whylate(*arguments, status=2, **how)
        self.assertEqual(result.out, "")
        self.assertEqual(result.err.count("\n"), 1, result.err)
        self.assertIn(words, result.err)
