"""The files that view -o and export -o write: who may read them, and what they may replace."""

import contextlib
import gzip
import json
import os
import pty
import struct
import subprocess
import time

from support import (EXAMPLE, Ctf, Dat, Perf, Script, Simulation, Test, Uftrace, ftrace, perfetto, program,
                     systrace, tarred, zipped)

COMMANDS = {"view": "report.html", "export": "part.pftrace"}
EVENTS = Script().wait(0, 5, tid=1).wait(20, 7, tid=2).events
TEXT = ftrace(EVENTS)


def mode_of(path):
    return path.stat().st_mode & 0o777


def folder_traces():
    """Each as its files, and the subject of its intervals."""
    yield {"trace.dat": Dat(EVENTS).v6()}, "waits"
    yield Ctf(EVENTS).v1(), "waits"
    yield {name.removeprefix("kernel/"): data for name, data in Ctf(EVENTS).v1().items()}, "waits"
    yield Perf(EVENTS).directory(), "waits"
    yield Uftrace(["main"]).call(1, 3, 0, "main").folder(), "calls"


class Modes(Test):
    def assert_mode(self, expected, trace, before=None, umask=0o022, **how):
        for command, name in COMMANDS.items():
            out = self.folder / name
            out.unlink(missing_ok=True)
            if before:
                self.file("old", name).chmod(before)
            if "stdin" in how:
                how["stdin"].seek(0)
            self.run_whylate(command, "-o", out, trace, umask=umask, **how)
            self.assertEqual(oct(mode_of(out)), oct(expected), command)

    def test_an_output_is_no_more_readable_than_its_trace(self):
        trace = self.file(gzip.compress(TEXT.encode()))
        for mode, expected in (0o600, 0o600), (0o440, 0o640), (0o604, 0o600), (0o444, 0o644):
            trace.chmod(mode)
            self.assert_mode(expected, trace)
        self.assert_mode(0o600, trace, umask=0o077)

    def test_nor_is_one_that_replaces_a_more_readable_file(self):
        trace = self.file(TEXT)
        trace.chmod(0o600)
        self.assert_mode(0o600, trace, before=0o666)

    def test_every_file_and_folder_of_a_trace_counts(self):
        trace = self.file(Ctf(EVENTS).v1())
        parts = [trace, *trace.rglob("*")]
        for part in parts:
            part.chmod(0o755)
        self.assert_mode(0o644, trace)
        for part in parts:
            part.chmod(0o700)
            self.assert_mode(0o600, trace)
            part.chmod(0o755)

    def test_another_group_gets_nothing(self):
        others = set(os.getgroups() if os.getuid() else [12345]) - {os.getgid()}
        if not others:
            self.skipTest("the user has only one group")
        trace = self.file(TEXT)
        os.chown(trace, -1, others.pop())
        trace.chmod(0o640)
        self.assert_mode(0o600, trace)

    def test_an_access_list_may_shut_out_the_group(self):
        """The owner and user 12345 may read; the mode then shows the list's mask as the group's."""
        entries = (0x01, 6, -1), (0x02, 4, 12345), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)
        trace = self.file(TEXT)
        try:
            os.setxattr(trace, "system.posix_acl_access",
                        struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries))
        except OSError:
            self.skipTest("the file system has no access lists")
        self.assertEqual(mode_of(trace), 0o640)
        self.assert_mode(0o600, trace)

    def test_standard_input(self):
        trace = self.file(TEXT)
        for mode in 0o600, 0o644:
            trace.chmod(mode)
            with trace.open("rb", buffering=0) as redirected:
                self.assert_mode(mode, "-", stdin=redirected)
        self.assert_mode(0o600, "-", input=TEXT.encode())

    def test_the_unfinished_file_is_private_too(self):
        trace, modes = self.file(Dat(Simulation(1, steps=20_000).events).v6()), set()
        trace.chmod(0o600)
        for _ in range(10):  # on a busy machine, it may be gone before it is seen
            with subprocess.Popen([program(), "view", "-o", self.folder / "page", trace], umask=0,
                                  stderr=subprocess.DEVNULL) as process:
                while process.poll() is None:
                    with contextlib.suppress(FileNotFoundError):
                        modes.update(map(mode_of, self.folder.glob(".whylate-*")))
                    time.sleep(0.001)
            if modes:
                break
        self.assertEqual(modes, {0o600})


class Replacing(Test):
    def assert_kept(self, path, commands=COMMANDS):
        before = path.read_bytes()
        for command in commands:
            self.assert_refused("name another file", command, "-o", path, self.file(TEXT, "input"))
        self.assertEqual(path.read_bytes(), before)

    def test_no_trace_is_replaced(self):
        dat = Dat(EVENTS).v6()
        for content in [dat, dat[:200], TEXT, TEXT.encode("utf-16"), Perf(EVENTS).file(), perfetto(EVENTS),
                        systrace(TEXT), gzip.compress(dat), zipped({"a": dat}), tarred({"a": dat}),
                        json.dumps({"traceEvents": []})]:
            with self.subTest(content[:20]):
                self.assert_kept(self.file(content, "other"))
        (self.folder / "link").symlink_to("other")
        self.assert_kept(self.folder / "link")

    def test_no_part_of_a_trace_is_replaced(self):
        for files, _ in folder_traces():
            folder = self.file(files, "other")
            for name in filter(files.get, files):
                with self.subTest(name):
                    self.assert_kept(folder / name)
        self.assert_kept(self.file({**Ctf(EVENTS).v1(), "kernel/index/a.idx": "x"}) / "kernel/index/a.idx")

    def test_a_report_is_replaced_by_the_next(self):
        for command, name in COMMANDS.items():
            out, written = self.file("notes", name), []
            for trace in EXAMPLE, self.file(TEXT), EXAMPLE:
                self.run_whylate(command, "-o", out, trace)
                written.append(out.read_bytes())
            self.assertTrue(written[0] == written[2] != written[1])

    def test_an_export_is_a_trace_too(self):
        out = self.folder / "only" / "part.pftrace"
        out.parent.mkdir()
        self.run_whylate("export", "-o", out, self.file(TEXT))
        self.assert_kept(out, ["view"])
        for trace in out, out.parent:
            self.assert_refused("name another file", "export", "-o", out, trace)
        self.run_whylate("view", "-o", out.parent / "report.html", out.parent)
        self.assertEqual(len(self.rows("log", out.parent)), 2)

    def test_a_folder_stays_readable_with_reports_in_it(self):
        for files, subject in folder_traces():
            with self.subTest(list(files)):
                folder = self.file(files)
                expected = self.rows("log", "--of", subject, folder)
                self.assertTrue(expected)
                self.file("<html><body>Notes</body></html>\n", "trace/index.html")
                self.file('{"run": 7}\n', "trace/settings.json")
                for command, name in [*COMMANDS.items()] * 2:
                    self.run_whylate(command, "-o", folder / name, folder)
                    self.assertEqual(self.rows("log", "--of", subject, folder), expected)

    def test_a_second_trace_in_a_folder_is_still_one(self):
        for other in systrace(TEXT), perfetto(EVENTS), json.dumps({"systemTraceEvents": TEXT}):
            self.assert_refused("more than one trace", "log", self.file({"a": TEXT, "b": other}))


class StandardOutput(Test):
    def test_it_gets_the_file_and_nothing_else(self):
        trace = self.file(Script().wait(0, 5, tid=1).lose(0, 9).wait(20, 7, tid=2))
        for command, name in COMMANDS.items():
            self.run_whylate(command, "-o", self.folder / name, trace, cwd=self.folder)
            with open(self.folder / "redirected", "wb") as out:
                result = self.run_whylate(command, "-o", "-", trace, cwd=self.folder, stdout=out)
            self.assertIn("lost", result.err)
            self.assertEqual((self.folder / "redirected").read_bytes(), (self.folder / name).read_bytes())
            self.assertFalse((self.folder / "-").exists())

    def test_a_terminal_gets_no_binary_data(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        for name in "-", os.ttyname(theirs):
            self.assert_refused("terminal", "export", "-o", name, self.file(TEXT), stdout=theirs,
                                cwd=self.folder)

    def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not(self):
        for command in COMMANDS:
            self.assert_closed_pipe_is_quiet_and_full_disk_is_not(command, "-o", "-", self.file(TEXT))
