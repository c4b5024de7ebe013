"""How the addresses in stacks get their names, on a program that is built here."""

import platform
import random
import shutil
import subprocess
import unittest

from support import Test, needs, peer
from support.programs import PID, SOURCE, Mapping, Program, SampledPerf, stacked_dat

CALLS = ["main", "serve_request", "update_prices"]
ELSEWHERE = "/opt/shop/prices"


class Symbols(Test):
    def stack(self, content, *options):
        """The frames of the one blocked sleep, from the outermost, and the notes."""
        result = self.run_whylate("stats", "--of=states", "--kind=blocked", "--by=stack", "--format=jsonl",
                                  *options, self.file(content), env={"HOME": str(self.folder)})
        return result.json_lines()[0]["stack"].split(";"), result.err


@unittest.skipUnless(platform.machine() == "x86_64", "prices.c reads x86-64's registers")
class Binaries(Symbols):
    def setUp(self):
        self.program = Program(self.folder / "prices")

    def trace(self, **how):
        return SampledPerf(self.program.mappings, self.program.chain, **how).file()

    def symfs(self, source, name=ELSEWHERE):
        self.file(source.read_bytes(), f"symfs{name}")
        return "--symfs", self.folder / "symfs"

    def test_a_chain_is_named_from_the_file_that_was_mapped(self):
        for build_id in None, self.program.build_id:
            frames, notes = self.stack(self.trace(build_id=build_id))
            self.assertEqual((frames[-3:], notes), (CALLS, ""))

    @needs("perf")
    def test_perf_script_agrees(self):
        text = peer("perf", "script", "-F", "ip,sym", "-i", self.file(self.trace()))
        theirs = [line.split()[1] for line in text.splitlines() if line.startswith("\t")]
        self.assertEqual(self.stack(self.trace())[0][-3:], theirs[2::-1])

    def test_a_copy_of_the_stack_is_unwound_without_frame_pointers(self):
        frames, _ = self.stack(self.trace(program=self.program))
        self.assertEqual(frames, self.stack(self.trace())[0])
        self.assertEqual(frames[-3:], CALLS)

    def test_why_gives_the_file_and_line(self):
        line = next(number for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
                    if "the line of the sample" in text)
        answer = self.json("why", "--tid", PID, "--path", "--begin=+10us", "--end=+100us",
                           self.file(self.trace()))["answers"][0]
        self.assertIn(f"update_prices (prices.c:{line})", answer["verdict"])

    def test_a_file_of_another_machine_is_found_under_symfs(self):
        trace = self.trace(path=ELSEWHERE, build_id=self.program.build_id)
        frames, notes = self.stack(trace)
        self.assertRegex(frames[-1], r"^prices\+0x[0-9a-f]+$")
        self.assertIn(f"{ELSEWHERE} was not found", notes)
        self.assertEqual(self.stack(trace, *self.symfs(self.program.path))[0][-3:], CALLS)

    def test_another_build_gives_addresses_and_a_note(self):
        other = Program(self.folder / "other", "-O0").path
        frames, notes = self.stack(self.trace(path=ELSEWHERE, build_id=self.program.build_id),
                                   *self.symfs(other))
        self.assertRegex(" ".join(frames[-3:]), r"^(prices\+0x[0-9a-f]+ ?){3}$")
        self.assertIn("is not what was traced", notes)

    def test_a_file_that_was_replaced_gives_no_names(self):
        trace = self.trace()
        Program(self.folder / "other", "-O0").path.replace(self.program.path)
        self.assertEqual(set(self.stack(trace)[0]) & set(CALLS), set())

    def test_a_stripped_file_gets_its_names_from_its_debug_file(self):
        build_id = self.program.build_id
        options = self.symfs(self.program.path,
                             f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
        subprocess.run(["strip", self.program.path], check=True)
        self.symfs(self.program.path)
        self.assertEqual(self.stack(self.trace(path=ELSEWHERE, build_id=build_id), *options)[0][-3:], CALLS)

    def test_a_damaged_file_does_no_harm(self):
        whole, chance = self.program.path.read_bytes(), random.Random(1)
        traces = [self.trace(path=ELSEWHERE), self.trace(path=ELSEWHERE, program=self.program)]
        for number in range(60):
            damaged = bytearray(whole[:chance.randrange(1, len(whole))] if number % 4 == 0 else whole)
            for _ in range(chance.choice([1, 10, 300])):
                damaged[chance.randrange(len(damaged))] = chance.choice([0, 255, chance.randrange(256)])
            shutil.rmtree(self.folder / "symfs", ignore_errors=True)
            self.file(damaged, f"symfs{ELSEWHERE}")
            self.assertTrue(self.stack(traces[number % 2], "--symfs", self.folder / "symfs")[0])


class Lists(Symbols):
    def test_generated_code_is_named_by_its_map(self):
        trace = SampledPerf([Mapping(0x5000, 0x9000, 0, 0, "//anon")], [0x5010, 0x6001, 0x7001]).file()
        self.file("5000 20 Shop::price(int)\nnonsense\n6000 10 interpret\n", f"symfs/tmp/perf-{PID}.map")
        self.assertEqual(self.stack(trace, "--symfs", self.folder / "symfs")[0],
                         ["0x7000", "interpret", "Shop::price(int)"])

    def test_a_recording_holds_its_own_names(self):
        code = (f"file - {ELSEWHERE}\nmap 0 1000 401000 402000 {PID} 0\ngenerated {PID}\n"
                "function 0 1010 update_prices\tprices.c:88\nfunction 0 1120 main\t\n"
                "function 1 9000 interpret\t\nfunction 9 0 of no file\t\n")
        self.assertEqual(self.stack(stacked_dat([0x401010, 0x9001, 0x401121, 0], code)),
                         (["main", "interpret", "update_prices"], ""))

    def test_events_prints_a_stack_as_ftrace_does(self):
        code = f"file - {ELSEWHERE}\nmap 0 0 1000 2000 {PID} 0\nfunction 0 10 update_prices\t\n"
        text = self.text("events", self.file(stacked_dat([0x1010, 0x5001], code)))
        self.assertIn(": <user stack trace>\n => update_prices\n => <0000000000005000>\n", text)
        self.assertEqual(self.stack(text)[0], ["0x5000", "update_prices"])
