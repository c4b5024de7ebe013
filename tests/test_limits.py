"""Input that would fill the disk or run for minutes gets a quick refusal, and real input does not."""

import json
import lzma
import os
import random
import shutil
import struct
import subprocess
import tarfile

from support import EXAMPLE, Dat, Perf, Script, Test, ftrace, limited, write_perf, zipped, zstd

MIB = 1 << 20
EVENTS = Script().wait(0, 5, tid=1).events
# Past these, the refusal has other words, or there is none.
confine = limited(FSIZE=1100 * MIB, CPU=60)


class Expansion(Test):
    def assert_too_dense(self, *arguments, **how):
        self.assert_refused("limit of 1000 times its size", "info", *arguments, preexec_fn=confine, **how)

    def test_a_stream_that_states_no_size(self):
        """Its 100 GiB come from 3 MB, and what follows them buys them no room."""
        self.assert_too_dense("-", input=zstd(b"x" * 64 * MIB) * 1600 + zstd(random.randbytes(4 * MIB)))

    def test_a_stream_that_starts_as_a_trace(self):
        self.assert_too_dense(self.file(zstd(ftrace(EVENTS).encode()) + zstd(b"#" * 64 * MIB) * 200))

    def test_packing_within_packing(self):
        self.assert_too_dense(self.file(zipped({"inner": lzma.compress(b"x" * 16 * MIB, preset=0) * 500})))

    def test_compression_within_a_format(self):
        packed = zstd(b"x" * 64 * MIB)
        record = struct.pack("<IHH", write_perf.COMPRESSED, 0, 8 + len(packed)) + packed
        self.assert_too_dense(self.file(Perf(EVENTS).pipe() + record * 100))

    def test_a_small_trace_may_be_nearly_all_padding(self):
        packed = lzma.compress(Dat(EVENTS).v6() + bytes(50 * MIB), preset=1)
        self.assertGreater(50 * MIB / len(packed), 5000)
        self.assertEqual(len(self.rows("log", self.file(packed))), 1)

    def test_what_is_piped_as_it_is_has_not_expanded(self):
        """Over a GiB of a frame that zstd skips, and then the trace."""
        path = self.file(zstd(b"\n") + struct.pack("<II", 0x184D2A50, 1050 * MIB))
        os.truncate(path, path.stat().st_size + 1050 * MIB)
        with path.open("ab") as rest:
            rest.write(zstd(ftrace(EVENTS).encode()))
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as writer:
            self.assertEqual(len(self.rows("log", "-", stdin=writer.stdout)), 1)

    def test_a_stated_size_that_the_disk_cannot_hold(self):
        member = tarfile.TarInfo("trace")
        member.size = shutil.disk_usage(self.folder).free + (1 << 30)
        path = self.file(member.tobuf(tarfile.GNU_FORMAT) + bytes(9999))
        self.assert_refused("would fill" if member.size <= 256 << 30 else "256 GiB", "info", path,
                            env={"TMPDIR": str(self.folder)})


class Windows(Test):
    def test_lttng_sched_counts_empty_windows_too(self):
        self.assert_refused("limit of 1000000 windows; give --refresh", "lttng-sched", "--refresh", "1ns",
                            EXAMPLE, preexec_fn=confine, stdout=subprocess.DEVNULL)
        result = self.run_whylate("lttng-sched", "--mi", "--refresh", "1ns", EXAMPLE, status=2,
                                  preexec_fn=confine)
        self.assertIn("limit of 1000000 windows", json.loads(result.out)["error-message"])

    def test_every_counts_only_windows_that_have_a_wait(self):
        script = Script().wait(0, 5, tid=1).wait(10**7, 5, tid=1)
        self.assertEqual(len(self.rows("stats", "--every", "1ns", self.file(script))), 2)

    def test_every_with_a_window_for_each_of_many_waits(self):
        """Two threads preempt each other, so each switch ends a wait."""
        first, second = ftrace(Script(origin=0).switch(0, 0, 1, "R", 2).switch(0, 0, 2, "R", 1).events,
                               header="").replace("0.000000", "%d.000000").splitlines(True)
        both = first + second
        path = self.file("".join(both % (time, time + 1) for time in range(2, 1_000_100, 2)))
        for command in ["stats"], ["top"], ["why", "--of", "waits"]:
            self.assert_refused("limit of 1000000 windows; give --every", *command, "--every", "1ns", path)
        self.assertEqual(len(self.rows("stats", "--by", "total", "--every", "1000000s", path)), 2)

    def test_windows_of_one_trace_do_not_run_into_the_next(self):
        path = self.file(Script().wait(0, 5, tid=1).wait(2 * 10**10, 5, tid=1))
        self.assert_refused("windows", "stats", "--every", "1ns", path, path)
