"""The command line and the forms of its output."""

import contextlib
import os
import pty
import shlex
import subprocess
import termios
import time

from support import EXAMPLE, ROOT, Dat, Script, Test, columns, program

AWKWARD_NAMES = ["=1+1", "@x", "-2", "a,\"b\"", "esc\x1b[31m", "new\nline", "cut\udcc5",
                 "线程", "\u202eabc", ""]


def shown_by(run):
    """What it writes to the terminal that it is given."""
    ours, theirs = pty.openpty()
    run(theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while more := terminal.read(1 << 16):
            shown += more
    return shown.decode()


class Terminals(Test):
    def test_a_long_name_is_shortened_to_fit(self):
        name = "start_" + "x" * 200 + "_end"
        trace = self.file(Dat(Script().mark(0, f"B|1|{name}", by=1).mark(9, "E|1", by=1).events).v6())

        def run(terminal):
            termios.tcsetwinsize(terminal, (24, 100))
            self.run_whylate("top", "--of=calls", trace, stdout=terminal, env={"NO_COLOR": "1"})

        lines = shown_by(run).splitlines()
        self.assertEqual([len(line) for line in lines], [100, 100])
        self.assertRegex(lines[1], r"start_x+\.\.x+_end")
        self.assertIn(name, self.text("top", "--of=calls", trace))

    def shown_in(self, width, command):
        def run(terminal):
            termios.tcsetwinsize(terminal, (24, width))
            self.run_whylate(*command.split(), stdout=terminal, env={"NO_COLOR": "1"}, status=(0, 1),
                             cwd=ROOT / "examples")

        return shown_by(run).splitlines()

    def test_every_report_fits_80_columns(self):
        for command in ("summary", "why", "stats", "stats --of rounds", "top --of rounds", "top --of locks",
                        "log --of disk", "hist --blame", "blame --by cause", "flame --limit 5", "info",
                        "check --assert max<1us", "diff before.dat", "why --help"):
            lines = self.shown_in(80, f"{command} mutex-disk.dat")
            self.assertEqual([line for line in lines if len(line) > 80], [], command)

    def test_a_column_is_left_out_only_for_want_of_room_and_is_then_named(self):
        whole = self.text("stats", "before.dat", cwd=ROOT / "examples").splitlines()
        self.assertEqual(self.shown_in(max(map(len, whole)), "stats before.dat"), whole)
        titles, *_, note = self.shown_in(80, "stats before.dat")
        left_out = note.removesuffix(".").split(": ")[1].split(", ")
        self.assertCountEqual(titles.split() + left_out, whole[0].split())
        self.assertNotIn("Max", left_out)
        self.assertIn("Stdev", left_out)
        self.assertIn("Stdev", self.shown_in(80, "stats --sort stdev before.dat")[0])

    def test_the_summary_fits_with_long_names(self):
        path = self.file(Script(names={123456: "a-longish-name"}).wait(0, 5, tid=123456))
        self.assertLessEqual(max(map(len, self.shown_in(80, f"summary {path}"))), 80)

    def test_narrow_bars_keep_their_proportions(self):
        path = self.file(Script().wait(0, 5, tid=1).wait(10, 5, tid=1).wait(20, 9, tid=1))
        longer, shorter = (line.count("#") for line in self.shown_in(62, f"hist {path}") if "#" in line)
        self.assertLess(longer, 40)
        self.assertEqual(shorter, (longer + 1) // 2)


class Progress(Test):
    def read_slowly(self, command, errors):
        """The last of the three traces is a pipe that stays empty until the bar is due."""
        slow = self.folder / f"slow-{command}"
        os.mkfifo(slow)
        paths = [self.file(Script().wait(0, 5, tid=1), name) for name in "ab"]
        with subprocess.Popen([program(), command, "--jobs=1", *paths, slow], stdout=subprocess.PIPE,
                              stderr=errors) as process:
            with slow.open("wb") as pipe:
                time.sleep(0.6)
                pipe.write(paths[0].read_bytes())
            out, err = process.communicate()
        self.assertEqual(process.returncode, 0)
        self.assertNotIn(b"reading", out)
        return err

    def test_a_terminal_gets_a_bar_that_is_then_erased(self):
        for command in "why", "stats":
            self.assertRegex(shown_by(lambda terminal: self.read_slowly(command, terminal)),
                             r"^(\rwhylate: reading \[[# ]{20}\] +\d+%)+\r\x1b\[K$")

    def test_a_pipe_gets_none(self):
        for command in "why", "stats":
            self.assertEqual(self.read_slowly(command, subprocess.PIPE), b"")


class Schemas(Test):
    def test_each_value_has_the_type_that_is_declared(self):
        types = {"bigint": [int], "double": [int, float], "boolean": [bool], "string": [str]}
        path = ROOT / "examples" / "mutex-disk.dat"
        for command in ("summary", "why", "stats", "stats --of rounds", "top", "log --of disk", "flame",
                        "hist --blame", "blame --by cause", "check --assert max<9s", f"diff {path}",
                        f"why {path}"):
            document = self.json(*command.split(), "--schema", path)
            schemas = {key.removesuffix("_schema"): document[key] for key in document if "_schema" in key}
            self.assertTrue(any(document[table] for table in schemas), command)
            for schema, row in ((schemas[table], row) for table in schemas for row in document[table]):
                self.assertEqual(list(row), list(schema), command)
                for key, value in row.items():
                    is_list = schema[key].startswith("array<")
                    items = [] if value is None else value if is_list else [value]
                    self.assertIsInstance(items, list)
                    self.assertLessEqual(set(map(type, items)),
                                         set(types[schema[key][6:-1] if is_list else schema[key]]), key)
        self.assert_refused("--schema needs --format json", "stats", "--schema", path)


class Usage(Test):
    def test_mistakes_get_one_line_and_status_2(self):
        for arguments, words in [
            (["stats"], "name a trace"),
            (["stat", EXAMPLE], "did you mean stats?"),
            (["stats", "--prior", "1", EXAMPLE], "did you mean --prio?"),
            (["stats", EXAMPLE, "--min"], "needs a value"),
            (["stats", "--min", "5", EXAMPLE], "with its unit"),
            (["stats", "--min", "2ms", "--max", "1ms", EXAMPLE], "--min is above --max"),
            (["stats", "--begin", "+2s", "--end", "+1s", EXAMPLE], "--begin is after --end"),
            (["stats", "--tid", "x", EXAMPLE], "numbers or ranges"),
            (["stats", "--by", "colour", EXAMPLE], "thread|process"),
            (["stats", "--kind", "running", EXAMPLE], "needs --of states"),
            (["stats", "--sort", "colour", EXAMPLE], "max_ns"),
            (["stats", "--blame", EXAMPLE], "hist has"),
            (["stats", "--every", "0s", EXAMPLE], "above 0"),
            (["hist", "--scale", "1", EXAMPLE], "1.01"),
            (["hist", "--scale", "linear", "--buckets", "0", EXAMPLE], "from 1"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(words, *arguments)

    def test_options_go_before_or_after_the_trace(self):
        expected = self.text("top", "--limit", "2", EXAMPLE)
        self.assertEqual(len(expected.splitlines()), 3)
        self.assertEqual(self.text("top", EXAMPLE, "--limit=2"), expected)
        self.assertEqual(self.text("--limit", "2", "top", "--", EXAMPLE), expected)

    def test_version_is_the_changelogs(self):
        version = self.text("--version").split()[1]
        self.assertIn(f"## {version}", (ROOT / "CHANGELOG.md").read_text())


class Summary(Test):
    def test_it_fits_a_screen_and_names_the_planted_hog(self):
        lines = self.text("hog.dat", cwd=EXAMPLE.parent).splitlines()
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertLessEqual(len(lines), 40)
        worst = next(line for line in lines if " woken " in line)
        self.assertRegex(worst, r"victim .* rt-hog \(205\), RT 50")

    def test_its_next_commands_run(self):
        path = self.file(EXAMPLE.read_bytes(), "it's a trace")
        commands = self.json("summary", path)["next"]
        self.assertGreater(len(commands), 1)
        for command in commands:
            self.assertEqual(self.run_whylate(*shlex.split(command)[1:]).err, "")

    def test_the_next_why_gets_the_same_symbols(self):
        symbols = self.file("ffffffff81000000 T _stext\n", "my symbols")
        why = self.json("summary", "--symfs", self.folder, "--kallsyms", symbols, EXAMPLE)["next"][0]
        self.assertLessEqual({"why", f"--symfs={self.folder}", f"--kallsyms={symbols}"},
                             set(shlex.split(why)))


class Output(Test):
    def awkward_trace(self):
        script = Script(names=enumerate(AWKWARD_NAMES, start=1))
        return self.file(Dat(script.take_turns(len(script.names), len(script.names)).events).v6())

    def on_terminal(self, *arguments, **env):
        env = {"TERM": "xterm", "NO_COLOR": "", **env}
        return shown_by(lambda terminal: self.run_whylate(*arguments, stdout=terminal, env=env))

    def test_json_has_the_names_as_they_are(self):
        expected = [name.replace("\udcc5", "\ufffd") for name in AWKWARD_NAMES]
        self.assertEqual(columns(self.rows("log", self.awkward_trace()), "comm"), expected)

    def test_a_spreadsheet_runs_no_name(self):
        names = columns(self.csv("log", self.awkward_trace()), "comm")
        self.assertEqual(names[:6], ["'=1+1", "'@x", "'-2", *AWKWARD_NAMES[3:6]])

    def test_a_terminal_gets_no_control_bytes(self):
        path = self.awkward_trace()
        for command in "summary", "stats", "top", "log", "blame", "hist", "why":
            grouping = ["--by", "thread"] * (command in ("blame", "hist"))
            self.assertNotRegex(self.text(command, *grouping, path), "[\x00-\x09\x0b-\x1f\u202e]")
        text = self.text("log", path)
        for shown in "esc\\x1b[31m", "new\\nline", "cut\\xc5", "线程  ":
            self.assertIn(shown, text)
        self.assertNotIn("\x1b", self.on_terminal("log", "--format", "csv", path))

    def test_a_warning_reaches_the_reader_once(self):
        path = self.file(Dat(Script().wait(0, 5, tid=1).lose(0, 9).wait(20, 7, tid=2).events).v6())
        ways = ["", "--format json", "--format csv", "| cat", "2>&1 | cat", ">/dev/null", "2>/dev/null",
                "--format json | cat >/dev/null"]
        for way in ways:
            words = ["sh", "-c", f'"$0" summary "$1" {way}', program(), path]
            shown = shown_by(lambda tty: subprocess.run(words, stdout=tty, stderr=tty, check=True))
            self.assertEqual(shown.count("9 events were lost"), 1, way)
        result = self.run_whylate(path)
        self.assertTrue("9 events were lost" in result.out and "9 events were lost" in result.err)

    def test_colour_is_for_terminals_that_want_it(self):
        self.assertIn("\x1b[", self.on_terminal("top", EXAMPLE))
        self.assertNotIn("\x1b", self.on_terminal("top", EXAMPLE, NO_COLOR="1"))

    def test_all_formats_have_the_same_rows(self):
        for command in ["stats"], ["top"], ["log"], ["blame"], ["hist", "--blame"], ["why"]:
            rows = self.rows(*command, EXAMPLE)
            lines = self.run_whylate(*command, "--format", "jsonl", EXAMPLE).json_lines()
            self.assertEqual(lines, rows)
            table = self.csv(*command, EXAMPLE)
            self.assertEqual([list(row) for row in table], [list(row) for row in rows])

    def test_durations_read_at_a_glance(self):
        script = Script()
        shown = {999: "999 ns", 1000: "1.00 us", 12_345: "12.3 us", 999_499: "999 us",
                 999_500: "1.00 ms", 1_500_000_000: "1.50 s", 1234 * 10**9: "1234 s"}
        for step, length in enumerate(shown):
            script.wait(step * 10**7, length / 1000, tid=1)
        lines = self.text("log", self.file(Dat(script.events).v6())).splitlines()[1:]
        self.assertEqual([" ".join(line.split()[2:4]) for line in lines], list(shown.values()))

    def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not(self):
        self.assert_closed_pipe_is_quiet_and_full_disk_is_not("log", EXAMPLE)

    def test_standard_input_may_be_a_file(self):
        with EXAMPLE.open("rb") as trace:
            self.assertEqual(self.rows("log", "-", stdin=trace), self.rows("log", EXAMPLE))
        self.assert_refused("is empty", "-", stdin=subprocess.DEVNULL)
