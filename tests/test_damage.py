"""Files that are cut, changed or past a limit."""

import functools
import gzip
import os
import random
import struct
import subprocess
import tarfile

from support import (ENTRY, EXAMPLE, EXIT, Ctf, Dat, Perf, Script, Simulation, Test, Uftrace, add_tests,
                     atrace, columns, ctf_folder, dat_file, ftrace, limited, perfetto, program, report,
                     systrace, tarred)
from support.fuzzing import FILE_MARK, FOUND, TARGETS, as_bytes, as_content
from support.write_android import field, varint

CUTS = 200
MUTATIONS = 100


def schedule():
    return Simulation(2, steps=3000, cpus=3).events


@functools.cache
def has_sanitizer(path):
    """A sanitizer's runtime lists its options when it is asked to."""
    asking = {f"{name}_OPTIONS": "help=1" for name in ("ASAN", "TSAN", "MSAN", "LSAN")}
    answer = subprocess.run([path, "--version"], capture_output=True, env={**os.environ, **asking})
    return b"Available flags for" in answer.stderr


class Cuts(Test):
    def cuts(self, content, name):
        """Yields each size, and a path with the file, or that one of the folder, cut to it."""
        data = as_bytes(content[name] if name else content)
        # At odd offsets, as a stream that ends between two records is a whole one.
        for size in {(len(data) - 2) * cut // CUTS | 1 for cut in range(CUTS)}:
            yield size, self.file({**content, name: data[:size]} if name else data[:size])

    def check(self, content, name=None, statuses=(2, 3), of="waits", kept=0.5):
        """No cut invents an interval, and the longest cuts keep at least `kept` of them."""
        keys = "start_ns", "end_ns", "kind", "tid", "cpu"
        whole = set(columns(self.rows("log", "--of", of, self.file(content)), *keys))
        most = 0
        self.assertGreater(len(whole), 100)
        for size, path in self.cuts(content, name):
            result = self.run_whylate("log", "--of", of, "--format=jsonl", path, status=statuses)
            found = set(columns(result.json_lines(), *keys))
            self.assertEqual(found - whole, set(), size)
            most = max(most, len(found))
        self.assertGreaterEqual(most, kept * len(whole))

    def test_compressed_trace_dat(self):
        self.check(EXAMPLE.read_bytes())

    def test_perf_file(self):
        """Its event formats follow the events, so only a cut after those leaves an answer."""
        data = Perf(schedule()).file()
        whole = self.rows("log", self.file(data))
        self.assertGreater(len(whole), 100)
        self.assertEqual(self.rows("log", self.file(data[:-3]), status=3), whole)
        for size, path in self.cuts(data, None):
            self.assert_refused("cut short" if size > 8 else "not a trace", "log", path)

    def test_ctf_metadata(self):
        files = Ctf(schedule()).v2()
        self.assertGreater(len(self.rows("log", self.file(files))), 100)
        for _, path in self.cuts(files, "kernel/metadata"):
            self.assert_refused("cut short", "log", path)

    def test_uftrace(self):
        data = Uftrace(["f", "g"])
        for time in range(0, 2000, 10):
            data.record(time, ENTRY, 0, "f").call(time + 1, time + 3, 1, "g").record(time + 5, EXIT, 0, "f")
        self.check(data.folder(), "10.dat", of="calls", kept=0.9)


add_tests(Cuts, lambda test, write, how: test.check(write(schedule()), **how), {
    "trace_dat_6": (dat_file, {}),
    "trace_dat_7": (lambda events: Dat(events).v7(), {}),
    "text": (ftrace, {"statuses": (0, 2, 3), "kept": 0.9}),
    "packed_text": (lambda events: gzip.compress(as_bytes(report(events))), {"kept": 0.8}),
    "atrace": (lambda events: atrace(ftrace(events)), {}),
    "systrace": (lambda events: systrace(ftrace(events)), {"statuses": (0, 2, 3)}),
    "perf_pipe": (lambda events: Perf(events).pipe(), {}),
    "ctf_stream": (ctf_folder, {"name": "kernel/channel0_1"}),
    "perfetto": (lambda events: perfetto(events, compact=True), {}),
})


class Mutations(Test):
    def run_on(self, data, command):
        """Whether it was answered. Otherwise it must be refused with a message."""
        words = {"FILE": self.file(as_content(data), "folder"), "TEXT": os.fsdecode(data.partition(b"\0")[0])}
        result = self.run_whylate(*(words.get(word, word) for word in command.split()), status=(0, 1, 2, 3),
                                  cwd=self.folder)
        if result.returncode == 2:
            self.assertRegex(result.err, r"(?m)^whylate: \S", command)
        return result.returncode != 2 and bool(result.out or result.err)

    def mutate(self, name):
        """Replays what the fuzzer has found, then changes the bytes of its seeds at random."""
        chance, commands = random.Random(name), TARGETS[name].commands
        for path in FOUND.glob(f"{name}-*"):
            for command in commands:
                self.run_on(path.read_bytes(), command)
        seeds = [as_bytes(seed) for seed in TARGETS[name].seeds()]
        for seed in seeds:
            self.assertTrue(any(self.run_on(seed, command) for command in commands), seed[:200])
        answered = 0
        for _ in range(MUTATIONS):
            # One file of a folder at a time, or CTF's long metadata would take nearly every change.
            parts = [bytearray(part) for part in chance.choice(seeds).split(FILE_MARK)]
            data = chance.choice([part for part in parts if part])
            used = [at for at, byte in enumerate(data) if byte]
            for at in chance.choices(used, k=chance.choice([1, 4, 12])):
                data[at] = chance.choice([0, 10, 48, 57, 127, 128, 255, chance.randrange(256)])
            answered += self.run_on(FILE_MARK.join(parts), chance.choice(commands))
        # A mutation that is refused at once tests little.
        self.assertGreaterEqual(answered, MUTATIONS // 20)


add_tests(Mutations, Mutations.mutate, {name: [name] for name in TARGETS})


class Limits(Test):
    def confined(self, words, *arguments, status=2):
        """In 256 MB of address space, which sanitizers cannot live in, and 5 s of CPU time."""
        confine = limited(CPU=5) if has_sanitizer(program()) else limited(CPU=5, AS=256 << 20)
        result = self.run_whylate(*arguments, "--jobs", 1, status=status, preexec_fn=confine)
        self.assertIn(words, result.err)
        self.assertNotIn("out of memory", result.err)

    def setUp(self):
        self.events = Script().wait(0, 5, tid=1).events
        self.trace = ftrace(self.events)

    def test_cpus(self):
        data = bytearray(Dat(self.events).v6())
        struct.pack_into("<I", data, data.index(b"options  \0") - 4, 2**31)
        self.confined("limit", "stats", self.file(bytes(data)))
        self.confined("limit of 8192", "stats", self.file(self.trace.replace("[000]", "[9000]")), status=3)

    def test_a_long_line(self):
        path = self.file(self.trace)
        os.truncate(path, 400 << 20)
        self.confined("not understood", "stats", path, status=0)

    def test_a_long_record(self):
        path = self.file(perfetto(self.events) + b"\x0a" + varint(300 << 20) + field(8, 1))
        os.truncate(path, 400 << 20)
        self.confined("damaged", "stats", path, status=3)

    def test_long_metadata(self):
        path = self.file(Ctf(self.events).v1(packets=False))
        os.truncate(path / "kernel" / "metadata", 400 << 20)
        self.confined("limit", "stats", path)

    def test_many_tracks_that_each_claim_a_large_chunk(self):
        script = Script()
        for cpu in range(100):
            script.wait(0, 5, tid=1 + cpu, cpu=cpu)
        one_page, large = (struct.pack("<II", size, 0xFD2FB528) for size in (4096, 60 << 20))
        data = Dat(script.events).v7("zstd")
        self.assertEqual(data.count(one_page), 100)
        self.confined("damaged", "stats", self.file(data.replace(one_page, large)), status=(2, 3))

    def test_nesting(self):
        data = self.trace.encode()
        for _ in range(9):
            data = tarred({"inner": data})
        self.confined("4 levels", "stats", self.file(data))
        files = Ctf(self.events).v1(packets=False)
        files["kernel/metadata"] += b"struct deep {" + b"struct {" * 100_000
        self.confined("deep", "stats", self.file(files))
        self.confined("nesting", "stats", "--period", ":" + "(" * 100_000, EXAMPLE)

    def test_unpacked_size(self):
        member = tarfile.TarInfo("trace")
        member.size = 300 << 30
        self.confined("256 GiB", "stats", self.file(member.tobuf(tarfile.GNU_FORMAT) + bytes(9999)))

    def test_an_archive_writes_nowhere(self):
        inside, link = self.folder / "a" / "b", tarfile.TarInfo("link")
        inside.mkdir(parents=True)
        link.type, link.linkname = tarfile.SYMTYPE, str(self.folder)
        path = self.file(link.tobuf() + tarred({"../trace": self.trace.encode(), "link/x": b"x",
                                                str(self.folder / "y"): b"y"}), "packed")
        self.assertEqual(len(self.rows("log", path, cwd=inside, env={"TMPDIR": str(inside)})), 1)
        self.assertCountEqual(self.folder.rglob("*"), [inside.parent, inside, path])


class FailedWrites(Test):
    def test_a_good_file_outlives_a_failed_write(self):
        small_disk = limited(FSIZE=4096)
        good = self.file("good", "out")
        for command in "export", "view":
            self.assert_refused("too large", command, "-o", good, EXAMPLE, preexec_fn=small_disk)
            self.assertEqual((list(self.folder.iterdir()), good.read_text()), ([good], "good"))
        self.assert_refused("too large", "-", input=EXAMPLE.read_bytes(), preexec_fn=small_disk)

    def test_no_report_is_silently_short(self):
        with open("/dev/full", "wb") as full:
            for command in "summary why stats top hist blame info events --help".split():
                result = self.run_whylate(command, EXAMPLE, stdout=full, status=2)
                self.assertIn("No space left", result.err)
