"""Runs the program under test."""

import csv
import functools
import io
import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from .events import Script
from .scenes import Scene
from .simulator import Simulation
from .write_text import ftrace

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "hog.dat"
TRACES = ROOT / "tests" / "traces"
SHARED = Path(os.environ.get("WHYLATE_SHARED", ""))
FAULTS, LAB, PUBLIC = SHARED / "faults", SHARED / "traces" / "lab", SHARED / "traces" / "public"

needs_shared = unittest.skipUnless(os.environ.get("WHYLATE_SHARED"), "WHYLATE_SHARED names no traces")


def program():
    return os.environ.get("WHYLATE", str(ROOT / "build" / "whylate"))


def needs(tool):
    """A peer's second opinion. CI installs every peer, so there its absence is a failure."""
    return unittest.skipUnless(shutil.which(tool) or os.environ.get("CI"), f"no {tool}")


def peer(*words, **how):
    """The output of another program, which must succeed."""
    return subprocess.run([*map(str, words)], capture_output=True, text=True, check=True, **how).stdout


def limited(**limits):
    """For preexec_fn. Each name follows RLIMIT_."""
    def confine():
        for name, limit in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (limit, limit))

    return confine


def add_tests(owner, check, cases):
    """Gives the class a test for each name, which calls `check` with that name's arguments."""
    for name, arguments in cases.items():
        setattr(owner, f"test_{name}", lambda test, arguments=arguments: check(test, *arguments))


def columns(rows, *names):
    if len(names) == 1:
        return [row[names[0]] for row in rows]
    return [tuple(row[name] for name in names) for row in rows]


class Test(unittest.TestCase):
    maxDiff = 2000

    @functools.cached_property
    def folder(self):
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def file(self, content, name="trace"):
        """A dict of names and contents makes a directory, and a script or a simulation makes ftrace text."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            shutil.rmtree(path)
        if isinstance(content, dict):
            path.unlink(missing_ok=True)
            for inner, data in content.items():
                self.file(data, f"{name}/{inner}")
            return path
        if isinstance(content, Scene):
            content = ftrace(content.in_order(), digits=9)
        if isinstance(content, (Script, Simulation)):
            content = ftrace(content.events)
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

    def durations(self, *arguments, **how):
        return columns(self.rows("log", *arguments, **how), "duration_ns")

    def wait_times(self, *arguments, **how):
        """As Simulation.wait_times has them."""
        return columns(self.rows("log", *arguments, **how), "start_ns", "end_ns", "tid")

    def export(self, path, *options):
        self.run_whylate("export", "-o", self.folder / "out.pftrace", *options, path)
        return self.folder / "out.pftrace"

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.001)

    def assert_refused(self, words, *arguments, **how):
        """Status 2, no output, and one line that has the words."""
        result = self.run_whylate(*arguments, status=2, **how)
        self.assertEqual(result.out, "")
        self.assertEqual(result.err.count("\n"), 1, result.err)
        self.assertIn(words, result.err)

    def assert_closed_pipe_is_quiet_and_full_disk_is_not(self, *arguments):
        reading, writing = os.pipe()
        os.close(reading)
        with open(writing, "wb") as closed, open("/dev/full", "wb") as full:
            self.assertEqual(self.run_whylate(*arguments, stdout=closed, cwd=self.folder).err, "")
            self.assert_refused("No space left", *arguments, stdout=full, cwd=self.folder)
