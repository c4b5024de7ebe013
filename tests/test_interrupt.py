"""Ctrl-C while a pipe is open."""

import fcntl
import json
import os
import signal
import struct
import subprocess
import termios
import zlib
from pathlib import Path

from support import Perf, Script, Test, columns, ftrace, program

EVENTS = Script().wait(0, 5, tid=1).wait(20, 7, tid=2).events
TEXT = ftrace(EVENTS).encode()
NOTICE = "Ctrl-C stopped the reading early"


def catches_interrupt(process):
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return int(fields["SigCgt"], 16) >> (signal.SIGINT - 1) & 1


class Interrupt(Test):
    def interrupt(self, data, command="log", path="-", disposition=signal.SIG_DFL, by=signal.SIGINT):
        """Sends the signal once the process has read the data. Gives the process and its open pipe."""
        process = subprocess.Popen([program(), command, "--format", "json", path], stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0,
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, disposition))
        self.enterContext(process)
        self.addCleanup(process.kill)
        pipe = process.stdin if path == "-" else self.enterContext(open(path, "wb", buffering=0))
        pipe.write(data)
        self.wait_until(lambda: fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)) == struct.pack("i", 0))
        process.send_signal(by)
        return process, pipe

    def answer(self, process, status=3):
        out, err = process.stdout.read(), process.stderr.read().decode()
        self.assertEqual(process.wait(), status, err)
        self.assertEqual(err.count(NOTICE), status != 0, err)
        return out and json.loads(out)

    def assert_both_waits(self, process, status=3):
        self.assertEqual(columns(self.answer(process, status)["rows"], "duration_ns"), [5000, 7000])

    def test_it_answers_for_what_it_has_read(self):
        packer = zlib.compressobj(wbits=31)
        for data in TEXT, Perf(EVENTS).pipe(), packer.compress(TEXT) + packer.flush():
            for writer_ends in False, True:
                with self.subTest(data[:10], writer_ends=writer_ends):
                    process, pipe = self.interrupt(data)
                    if writer_ends:
                        pipe.close()
                    self.assert_both_waits(process)

    def test_a_named_pipe(self):
        os.mkfifo(self.folder / "fifo")
        process, _ = self.interrupt(TEXT, path=self.folder / "fifo")
        self.assert_both_waits(process)

    def test_what_the_writer_adds_as_it_ends_is_kept(self):
        process, pipe = self.interrupt(TEXT[:200], by=signal.SIGSTOP)
        process.send_signal(signal.SIGINT)
        pipe.write(TEXT[200:])
        process.send_signal(signal.SIGCONT)
        self.assert_both_waits(process)

    def test_a_cut_line_gives_no_event(self):
        line = ftrace(Script().wakeup(40, 0, 3, 12).events, header="").encode()
        self.assertTrue(line.endswith(b"target_cpu=012\n"))
        process, _ = self.interrupt(TEXT + line[:-2], "info")
        self.assertEqual(columns([self.answer(process)], "events", "not_understood"), [(len(EVENTS), 0)])

    def test_too_little_to_answer(self):
        process, _ = self.interrupt(b"#")
        self.assertEqual(self.answer(process, status=2), b"")

    def test_a_second_one_ends_the_program(self):
        """It cannot finish, as no one reads its long answer."""
        process, _ = self.interrupt(ftrace(Script().take_turns(2000).events).encode())
        self.wait_until(lambda: not catches_interrupt(process))
        self.assertIsNone(process.poll())
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(30), -signal.SIGINT)

    def test_a_background_job_still_ignores_it(self):
        process, pipe = self.interrupt(TEXT, disposition=signal.SIG_IGN)
        pipe.close()
        self.assert_both_waits(process, status=0)
