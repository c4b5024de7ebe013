"""Files as users really have them, and files that are no good."""

import bz2
import gzip
import json
import lzma
import random
import zipfile

from support import (EXAMPLE, FAULTS, Dat, Machine, Script, Simulation, Test, columns, ftrace, needs_shared,
                     perf_script, report, tarred, write_dat, zipped, zstd)


class Packing(Test):
    def test_packed_and_piped_input_gives_the_same(self):
        packers = [bytes, gzip.compress, lzma.compress, bz2.compress, zstd,
                   lambda data: zipped({"README": b"see the trace", "a/trace": data}),
                   lambda data: gzip.compress(tarred({"../../trace": data})),
                   lambda data: zipped({"trace.gz": gzip.compress(data)})]
        for data in EXAMPLE.read_bytes(), ftrace(Simulation(1).events).encode():
            expected = self.rows("log", self.file(data))
            for pack in packers:
                self.assertEqual(self.rows("log", self.file(pack(data))), expected)
                self.assertEqual(self.rows("log", "-", input=pack(data)), expected)

    def test_a_folder_with_one_trace(self):
        self.file(EXAMPLE.read_bytes(), "run/deep/trace.dat")
        self.file("notes", "run/notes.txt")
        self.assertEqual(self.rows("log", self.folder / "run"), self.rows("log", EXAMPLE))

    def test_nothing_is_left_in_the_temporary_folder(self):
        self.text("-", input=EXAMPLE.read_bytes(), env={"TMPDIR": str(self.folder)})
        self.assertEqual(list(self.folder.iterdir()), [])
        missing = {"TMPDIR": str(self.folder / "missing")}
        self.assert_refused("set TMPDIR", "-", input=EXAMPLE.read_bytes(), env=missing)


class Copies(Test):
    def test_a_copy_through_other_hands_gives_the_same(self):
        changes = {
            "crlf": lambda text: text.replace("\n", "\r\n").encode(),
            "cr": lambda text: text.replace("\n", "\r"),
            "bom": lambda text: text.encode("utf-8-sig"),
            "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
            "blank lines": lambda text: text.replace("\n", "\n\n"),
            "prompts": lambda text: f"root@box:~# cat trace\n{text}root@box:~# ",
            "fenced": lambda text: f"It looks like this:\n```\n{text}```\n",
            "unindented": lambda text: "".join(line.lstrip(" ") for line in text.splitlines(True)),
            "indented": lambda text: "".join("    " + line for line in text.splitlines(True)),
            "quoted": lambda text: "".join("> " + line for line in text.splitlines(True)),
            "squeezed": lambda text: "\n".join(" ".join(line.split()) for line in text.split("\n")),
            "padded": lambda text: text.replace("\n", "  \n"),
            "no last newline": lambda text: text.rstrip("\n"),
            "systrace": lambda text: text.replace("\n", "\\n\\\n"),
        }
        events = Simulation(1, steps=400).events
        for text in ftrace(events, header=""), report(events), perf_script(events, stacks=True):
            expected = self.rows("log", self.file(text))
            for name, change in changes.items():
                with self.subTest(name, dialect=text[:60]):
                    self.assertEqual(self.rows("log", self.file(change(text))), expected)

    def test_a_newline_in_a_name(self):
        script = Script(names={1: "new\nline", 2: "a\n\nb\n"}).take_turns(3000, 2)
        for write in ftrace, report, perf_script:
            rows = self.rows("stats", "--sort", "tid", self.file(write(script.events)))
            self.assertEqual(columns(rows, "comm", "count"), [("new\nline", 1500), ("a\n\nb\n", 1500)])

    def test_lines_that_are_not_understood_are_counted(self):
        lines = ftrace(Script().wait(0, 5, tid=1).events).splitlines(True)
        lines[3:3] = ["what is this\n", "x" * 200_000 + "\n", lines[3].replace("next_pid", "nxt")]
        path = self.file("".join(lines))
        self.assertEqual(self.durations(path), [5000])
        self.assertEqual(self.json("info", path)["not_understood"], 3)

    def test_a_digit_in_an_events_name_is_not_perfs_period(self):
        text = perf_script(Script().wait(0, 5, tid=1).events)
        for period in "", "1 ", "":
            text += f"  cat 7 [000] 101.000000: {period}9p_client_req: tag 0\n"
        self.assertEqual(self.json("info", self.file(text))["event_counts"]["9p_client_req"], 3)

    def test_only_a_frame_of_the_kernel_or_a_module_is_what_a_thread_blocked_in(self):
        """The address has 32 bits, so only the file tells."""
        script = Script().switch(0, 0, 0, "R", 1).switch(1, 0, 1, "D", 0).wait(9, 1, tid=1)
        text = perf_script(script.events, stacks=True)
        for path, expected in [("/lib/modules/ext4.ko", "load"), ("/lib/modules/ext4.ko.xz", "load"),
                               ("/home/a/.konan/app", None), ("/data/app/com.kodi/libkodi.so", None)]:
            frame = f"bf001000 load+0x1 ({path})"
            trace = self.file(text.replace("7f3c1a2b4e10 [unknown] (/usr/lib/libc.so.6)", frame))
            [answer] = self.json("why", "--tid", 1, "--at", "100.000005", trace)["answers"]
            self.assertEqual(answer["blocked_in"], expected, path)

    def test_a_marker_cannot_pose_as_an_event(self):
        text = ftrace(Script().wait(0, 5, tid=1).events)
        text += "  m-7 [000] ..... 101.000000: tracing_mark_write: " + text.splitlines()[2] + "\n"
        counts = self.json("info", self.file(text))["event_counts"]
        self.assertEqual(counts, {"sched_switch": 2, "sched_wakeup": 1, "tracing_mark_write": 1})

    def test_events_among_function_graph_calls(self):
        text = """\
   30.000100 |   1)    <idle>-0    |  d.h2. |               |  /* sched_waking: comm=a|b pid=7 prio=9 target_cpu=001 */
   30.000110 |   1)    <idle>-0    |  d..2. | + 20.373 us   |  mutex_unlock();
   30.000150 |   1)    <idle>-0    |  d..2. |               |  /* sched_switch: prev_comm=swapper/1 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=a|b next_pid=7 next_prio=9 */
"""  # noqa: E501
        rows = self.rows("log", self.file(text))
        self.assertEqual(columns(rows, "comm", "duration_ns", "waker_kind"), [("a|b", 50000, "irq")])
        untimed = "".join(line.split("|", 1)[1] for line in text.splitlines(True))
        self.assert_refused("funcgraph-abstime", "log", self.file(untimed))

    def test_events_too_far_out_of_order_leave_a_gap(self):
        script = Script().take_turns(60_000).wakeup(11, 1, 2, 1)
        info = self.json("info", self.file(script))
        self.assertEqual((info["out_of_order"], info["left_out"]), (1, 1))


class WithNoLocale(Test):
    def test_a_glob_matches_whole_characters(self):
        path = self.file(Script(names={1: "线程"}).wait(0, 5, tid=1))
        self.assertEqual(self.durations("--comm", "?程", path), [5000])

    def test_the_files_of_a_zip_keep_their_names(self):
        with zipfile.ZipFile(self.folder / "two.zip", "w") as archive:
            for name in "mesuré-1", "mesuré-2":
                archive.writestr(name, ftrace(Script().wait(0, 5, tid=1).events))
        self.assert_refused("mesuré-1 and mesuré-2", self.folder / "two.zip")


class ChromeJson(Test):
    def setUp(self):
        script = Script(names={1: 'a"b\\n', 2: "线程😀", 3: "</x>\t"}).take_turns(3000, 3)
        self.trace = ftrace(script.events)
        self.expected = self.rows("log", self.file(self.trace))

    def test_the_ftrace_text_in_it_gives_the_same(self):
        decoy = {"name": '"systemTraceEvents": "}', "args": {"systemTraceEvents": "# tracer: nop\n"}}
        small = {"systemTraceEvents": self.trace, "traceEvents": []}
        large = {"traceEvents": [decoy] * 30_000, "a\\": "systemTraceEvents", "systemTraceEvents": self.trace}
        forms = {
            "plain": json.dumps(small),
            "far in": json.dumps(large),
            "pretty": "\n" + json.dumps(large, indent=2, separators=(",", " : ")).replace("\n", "\r\n"),
            "bom": json.dumps(small, ensure_ascii=False).encode("utf-8-sig"),
            "utf-16": json.dumps(small).encode("utf-16"),
            "other escapes": json.dumps(small).replace("/", "\\/").replace("<", "\\u003C"),
            "packed": gzip.compress(json.dumps(small).encode()),
        }
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(self.rows("log", self.file(content)), self.expected)

    def test_a_cut_one_is_partial(self):
        whole = json.dumps({"systemTraceEvents": self.trace})
        result = self.run_whylate("log", "--format", "jsonl", self.file(whole[:-200]), status=3)
        self.assertIn("cut short", result.err)
        self.assertEqual(result.json_lines(), self.expected[:-1])

    def test_one_without_ftrace_text_is_named(self):
        events = [{"ph": "X", "name": "paint", "ts": 1, "dur": 2}]
        for content in events, {"traceEvents": events}, {"systemTraceEvents": ""}, {"systemTraceEvents": {}}:
            self.assert_refused("no ftrace text in systemTraceEvents", self.file(json.dumps(content)))

    def test_text_after_a_line_of_json_is_still_text(self):
        for line in '{"run": 7}\n', "[  12.345678] dumping the buffer\n", "[1] 4711\n":
            self.assertEqual(self.rows("log", self.file(line + self.trace)), self.expected)

    @needs_shared
    def test_the_shared_one(self):
        self.assertEqual(self.text("events", FAULTS / "chrome-with-ftrace.json"),
                         self.text("events", FAULTS / "rt-throttle-by-lower.txt"))


class Clocks(Test):
    def times(self, *options, **dat):
        events = Script(origin=10**9).wait(0, 8, tid=1).events
        path = self.file(Dat(events, **dat).v7())
        return columns(self.rows("log", *options, path), "start_ns", "end_ns")[0]

    def test_offsets(self):
        date = (write_dat.DATE, b"0x10\0")
        offset = (write_dat.OFFSET, b"-7\0")
        self.assertEqual(self.times(options=[date, offset]), (10**9 + 15993, 10**9 + 23993))

    def test_cycles_need_a_frequency(self):
        quarter = (write_dat.TSC2NSEC, Machine().pack("IIQ", 256, 10, 12345))
        expected = (250_000_000, 250_002_000)
        self.assertEqual(self.times(clock="x86-tsc", options=[quarter]), expected)
        self.assertEqual(self.times("--clock-hz", 4 * 10**9, clock="x86-tsc"), expected)
        self.assert_refused("--clock-hz", "log", self.folder / "trace")
        self.assertEqual(self.json("info", self.folder / "trace")["events"], 3)

    def test_a_guest_is_put_on_its_hosts_clock(self):
        # The offset grows from 100 to 900 ns over the wait.
        shift = Machine().pack("QIII6Q", 1, 1, 1, 2, 10**9, 10**9 + 8000, 100, 900, 1, 1)
        times = self.times(options=[(write_dat.TIME_SHIFT, shift)])
        self.assertEqual(times, (10**9 + 100, 10**9 + 8900))

    def test_a_counter_measures_nothing(self):
        path = self.file(Dat(Script().wait(0, 8, tid=1).events, clock="counter").v6())
        self.assert_refused("clock counter", "stats", path)

    def test_the_top_bits_of_a_wall_clock_survive_a_time_stamp_record(self):
        script = Script(origin=1_800_000_000 * 10**9).take_turns(300)
        rows = self.rows("log", self.file(Dat(script.events, clock="tai").v6()))
        self.assertEqual(columns(rows, "start_ns"), [script.ns(step * 10) for step in range(300)])


class BadInput(Test):
    def test_each_cause_is_named(self):
        idle = ftrace(Script().add(0, 0, "cpu_idle", state=1, cpu_id=0).events)
        two = tarred({"a.dat": EXAMPLE.read_bytes(), "b.txt": idle.encode()})
        for content, words in [
            (b"", "is empty"),
            (b"Dear diary,\n", "is not a trace"),
            (random.Random(1).randbytes(5000), "is not a trace"),
            ("# tracer: nop\n#\n", "has no events"),
            (idle, "has no sched_switch events; record"),
            (EXAMPLE.read_bytes()[:300], "cut short"),
            (EXAMPLE.read_bytes().replace(b"tracing7", b"tracing9"), "version 9"),
            (EXAMPLE.read_bytes().replace(b"zstd", b"zzzz"), "compressed with zzzz"),
            (gzip.compress(idle.encode())[:20], "cannot be unpacked"),
            (two, "a.dat and b.txt"),
        ]:
            with self.subTest(words):
                self.assert_refused(words, "stats", self.file(content))
        self.assert_refused("No such file", self.folder / "missing")
        self.assertEqual(self.json("info", self.file(idle))["event_counts"], {"cpu_idle": 1})

    def test_a_text_cut_within_an_event_is_partial(self):
        text = ftrace(Script().wait(0, 5, tid=1).events)
        result = self.run_whylate("stats", self.file(text[:-30]), status=3)
        self.assertIn("middle of a line", result.err)
        self.assertIn("5.00 us", result.out)
