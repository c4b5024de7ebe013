"""--of calls. Times are microseconds."""

import random
import re
import shutil
import struct
from collections import Counter

from support import (ENTRY, EXIT, LAB, PUBLIC, SHARED, Ctf, Dat, Perf, Script, Test, Uftrace, columns, ftrace,
                     needs, needs_shared, peer, perfetto, report, write_uftrace)
from support.write_uftrace import LOST

FUNCS = LAB / "funcs"
INCUBATOR = PUBLIC / "tracecompass-incubator"
UNITS = {"us": 10**3, "ms": 10**6, "s": 10**9}
PLUGIN_HOST = """#include <dlfcn.h>
int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        void *library = dlopen(paths[i], RTLD_NOW);
        for (int call = 0; call < i; call++)
            ((int (*)(void))dlsym(library, "run"))();
        dlclose(library);
    }
}"""
EXEC_NEXT = """#include <unistd.h>
int main(int count, char **words) { WORK(); return count > 1 ? execv(words[1], words + 1) : 0; }"""


class Calls(Test):
    def calls(self, content, *options, **how):
        rows = self.rows("log", "--of", "calls", *options, self.file(content), **how)
        return [(row["name"], row["duration_ns"] / 1000, row["self_ns"] / 1000) for row in rows]


class FromUftrace(Calls):
    def test_self_leaves_out_callees_and_time_off_the_cpu(self):
        for order in "<>":
            data = Uftrace(["main", "work"], order).record(0, ENTRY, 0, "main").call(10, 40, 1, "work")
            data.switch(15, True).switch(35, False).switch(50, True).switch(55, False)
            data.record(100, EXIT, 0, "main")
            self.assertEqual(self.calls(data.folder()), [("work", 30, 10), ("main", 100, 65)])

    def test_recursion_counts_once_but_an_overload_is_another_function(self):
        data = Uftrace(["_Z3addi", "_Z3addl"]).record(0, ENTRY, 0, "_Z3addi").record(1, ENTRY, 1, "_Z3addi")
        data.call(2, 4, 2, "_Z3addl").record(6, EXIT, 1, "_Z3addi").record(10, EXIT, 0, "_Z3addi")
        rows = self.rows("stats", "--of", "calls", self.file(data.folder()))
        self.assertEqual(columns(rows, "name", "total_ns", "outer_ns", "self_ns"),
                         [("add", 17000, 12000, 10000)])

    def test_names_are_demangled(self):
        names = {"_ZNSt6vectorIiSaIiEE9push_backERKi": "std::vector::push_back", "_ZN1AlsEi": "A::operator<<",
                 "_ZN4core3fmt5write17h0123456789abcdefE": "core::fmt::write", "_RNvC4mine3run": "mine::run"}
        data = Uftrace(names)
        for time, symbol in enumerate(names):
            data.call(time, time, 0, symbol)
        self.assertEqual([name for name, _, _ in self.calls(data.folder())], list(names.values()))

    def test_payloads_of_any_size_are_passed_over(self):
        data, chance = Uftrace(["f"]), random.Random(1)
        for time in range(200):
            now = struct.pack("<Q", write_uftrace.ORIGIN + time * 10_000)
            data.call(time * 10, time * 10 + 3, 0, "f", payload=chance.randbytes(8 * (time % 40)) + now)
        self.assertEqual(self.calls(data.folder()), [("f", 3, 3)] * 200)

    def test_fork_exec_and_dlopen(self):
        data = Uftrace(["main", "fork"]).record(0, ENTRY, 0, "main").call(1, 3, 1, "fork").fork(2, 11)
        data.record(4, EXIT, 1, "fork", tid=11).call(5, 6, 1, "main", tid=11)
        data.dlopen(7, "libx.so", ["plugin"]).call(8, 10, 1, "plugin")
        data.session(20, 11, "other", ["start"]).call(21, 25, 0, "start", tid=11)
        rows = self.rows("log", "--of", "calls", self.file(data.folder()))
        self.assertEqual(columns(rows, "name", "tid", "comm"),
                         [("fork", 10, "app"), ("main", 11, "app"), ("plugin", 10, "app"),
                          ("start", 11, "other")])

    def counts(self, data, **how):
        return dict(columns(self.rows("stats", "--of", "calls", self.file(data.folder()), **how),
                            "name", "count"))

    def test_libraries_that_take_turns_at_one_address(self):
        for order, sizes in ("<", False), ("<", True), (">", False):
            data = Uftrace(["main"], order, sizes).thread(0, 12)
            for turn, name in enumerate("abacb"):
                data.dlopen(turn * 1000, f"lib{name}.so", [name])
                for time in range(turn * 1000 + 1, turn * 1000 + 601, 2):
                    data.call(time, time + 1, 0, name).call(time, time + 1, 0, name, tid=12)
            self.assertEqual(self.counts(data), {"a": 1200, "b": 1200, "c": 600})

    def test_a_library_replaces_only_those_that_it_overlaps(self):
        for sizes in False, True:
            data = Uftrace(["main"], sizes=sizes).dlopen(1, "libkept.so", ["kept"], base=0x7F100000)
            data.dlopen(2, "libold.so", ["old"], base=0x7F001000).call(3, 4, 0, "old").call(5, 6, 0, "kept")
            data.dlopen(7, "libnew.so", [f"new{n}" for n in range(17)])
            self.assertEqual(data.addresses["new16"], data.addresses["old"])
            data.call(8, 9, 0, "new16").call(10, 11, 0, "kept").call(12, 13, 0, "main")
            self.assertEqual(self.counts(data), {"old": 1, "kept": 2, "new16": 1, "main": 1})

    def test_a_child_has_its_own_libraries_after_the_fork(self):
        data = Uftrace(["main"]).dlopen(1, "liba.so", ["a"]).fork(2, 11).fork(2, 12)
        data.dlopen(3, "libb.so", ["b"]).dlopen(4, "libc.so", ["c"], tid=12)
        data.call(5, 6, 0, "b").call(7, 8, 0, "a", tid=11).call(9, 10, 0, "c", tid=12)
        self.assertEqual(columns(self.rows("log", "--of", "calls", self.file(data.folder())), "tid", "name"),
                         [(10, "b"), (11, "a"), (12, "c")])

    def test_programs_and_libraries_of_one_name(self):
        for ids in ["", "", ""], ["1111aa", "2222bb", "3333cc"]:
            data = Uftrace(["main"])
            for n, build_id in enumerate(ids):
                data.dlopen(n * 10 + 1, "libx.so", [f"lib{n}"], f"/lib{n}", build_id)
                data.call(n * 10 + 2, n * 10 + 3, 0, f"lib{n}")
            for n, build_id in enumerate(ids):
                data.session(n * 10 + 100, 10, "prog", [f"prog{n}"], f"/bin {n}", build_id)
                data.call(n * 10 + 101, n * 10 + 102, 0, f"prog{n}")
            self.assertEqual(self.counts(data),
                             {f"{kind}{n}": 1 for kind in ("lib", "prog") for n in range(3)})

    def test_a_missing_symbol_file_is_not_replaced_by_one_of_the_same_name(self):
        data = Uftrace(["main"]).call(0, 1, 0, "main").session(2, 10, "app", ["other"], "/usr")
        data.call(3, 4, 0, "other")
        del data.files[f"app-{sum(b'/usr/app'):04x}.sym"]
        self.assertEqual(self.counts(data, status=3), {"main": 1, "0x401008": 1})

    @needs("uftrace")
    def test_recordings_of_plugins_and_namesakes_agree_with_uftrace_report(self):
        def run(*words):
            return peer(*words, cwd=self.folder)

        def compile_to(name, source, *options):
            run("cc", "-pg", "-o", self.file("", name), self.file(source, "source.c"), *options)

        compile_to("host", PLUGIN_HOST, "-ldl")
        for name, build_id in zip("abcd", ["sha1", "sha1", "none", "none"]):
            function = f"int in_{name}(void) {{ return '{name}'; }}\n"
            compile_to(f"{name}/libp.so", function + f"int run(void) {{ return in_{name}(); }}",
                       "-shared", "-fPIC", f"-Wl,--build-id={build_id}")
            compile_to(f"{name}/prog", function + EXEC_NEXT.replace("WORK", f"in_{name}"),
                       f"-Wl,--build-id={build_id}")
        libraries = ["b/libp.so", "./a/libp.so", "a/libp.so", self.folder / "a/libp.so", "./b/libp.so",
                     "c/libp.so", "d/libp.so"]
        for command, counts in [(["./host", *libraries], [9, 6, 6, 7]),
                                (["a/prog", "b/prog", "c/prog", "d/prog", "b/prog"], [1, 2, 1, 1])]:
            run("uftrace", "record", "--no-event", *command)
            expected = {f"in_{name}": count for name, count in zip("abcd", counts)}
            theirs = re.findall(r"(\d+)  (in_\w)", run("uftrace", "report", "--no-pager"))
            self.assertEqual({name: int(count) for count, name in theirs}, expected)
            ours = self.rows("stats", "--of", "calls", "--func", "in_*", self.folder / "uftrace.data")
            self.assertEqual(dict(columns(ours, "name", "count")), expected)

    def test_calls_that_are_jumped_out_of_or_lost_have_no_duration(self):
        data = Uftrace(["main", "deep", "setjmp"]).record(0, ENTRY, 0, "main").record(1, ENTRY, 1, "deep")
        data.record(2, ENTRY, 2, "deep").record(3, EXIT, 1, "setjmp").call(4, 6, 1, "deep")
        data.record(7, LOST, 0, 12).call(8, 9, 1, "deep").record(10, EXIT, 0, "main")
        self.assertEqual(self.calls(data.folder()), [("deep", 2, 2), ("deep", 1, 1)])
        self.assertEqual(self.json("info", self.folder / "trace")["lost_events"], 12)

    def test_a_missing_or_cut_file_is_named(self):
        whole = Uftrace(["f"]).call(0, 2, 0, "f").call(3, 4, 0, "f").folder()
        for name, content, calls in [("10.dat", whole["10.dat"][:-5], 1), ("app.sym", None, 2),
                                     ("sid-app1.map", None, 2), ("task.txt", None, 2)]:
            files = {key: data for key, data in {**whole, name: content}.items() if data}
            self.assertEqual(len(self.calls(files, status=3)), calls)
            self.assertIn(name, self.run_whylate("info", self.folder / "trace", status=3).err)

    def test_no_file_of_the_folder_is_taken_for_another_trace(self):
        files = {**Uftrace(["f"]).call(0, 2, 0, "f").folder(),
                 "extern.dat": perfetto(Script().wait(0, 1, 1).events)}
        self.assertEqual(self.calls(files), [("f", 2, 2)])

    def test_a_misspelt_name_gets_the_near_ones(self):
        path = self.file(Uftrace(["read", "write"]).call(0, 2, 0, "read").call(3, 4, 0, "write").folder())
        self.assertIn("did you mean 'read'", self.run_whylate("hist", "--func", "raed", path).err)


class FromMarkers(Calls):
    def frame(self):
        """It takes 1000, of which 700 are in layout, where it waits 500 behind thread 2."""
        script = Script().switch(0, 0, 0, "R", 1).mark(5, "E|1").mark(10, "B|1|frame")
        script.mark(100, "B|1|lay out").mark(110, "C|1|counter|5")
        script.switch(200, 0, 1, "R", 2).mark(300, "B|2|other").switch(700, 0, 2, "S", 1)
        return script.mark(800, "E").mark(1010, "E|1").switch(1100, 0, 1, "S", 0).events

    def test_slices_nest_by_thread_in_every_format(self):
        events = self.frame()
        text = ftrace(events).replace("print: ip=1 buf=", "tracing_mark_write: ")
        listed = report(events).replace("ip=1 buf=", "tracing_mark_write: ")
        for content in text, listed, Dat(events).v6(), Perf(events).file(), perfetto(events):
            self.assertEqual(self.calls(content), [("lay out", 700, 200), ("frame", 1000, 300)])
            self.assertEqual(len(self.calls(self.text("events", self.folder / "trace"))), 2)

    def test_why_takes_a_call_apart(self):
        path = self.file(Dat(self.frame()).v6())
        result = self.json("why", "--func", "frame", path)
        self.assertEqual(columns(result["callees"], "name", "total_ns"), [("lay out", 700_000)])
        self.assertEqual(columns(result["rows"], "cause", "by_tid", "duration_ns"),
                         [("running", None, 190_000), ("shared", 2, 500_000), ("running", None, 310_000)])
        self.assertIn("frame took 1.00 ms in t1 (1), 700 us of it in lay out",
                      self.text("why", "--func", "frame", path))

    def nested_calls(self, slow):
        """Nine calls of job, which calls load, which calls parse and then hash. Times are microseconds."""
        data = Uftrace(["job", "load", "parse", "hash", "draw"])
        for number in range(9):
            parse, hashing = slow if number == 4 else (1000, 1000)
            start = (number + 1) * 10**6
            end = start + 20 + parse + hashing
            data.record(start, ENTRY, 0, "job").record(start + 10, ENTRY, 1, "load")
            data.call(start + 10, start + 10 + parse, 2, "parse").call(start + 10 + parse, end - 10, 2,
                                                                       "hash")
            data.record(end, EXIT, 1, "load").call(end, end + 50_000, 1, "draw")
            data.record(end + 50_000, EXIT, 0, "job")
        return self.file(data.folder())

    def test_why_descends_along_what_is_slower_than_usual(self):
        """draw is the largest callee, but it is no slower than in any other call."""
        for slow, place in ((41_000, 1000), "parse"), ((21_000, 21_000), "load"):
            path = self.nested_calls(slow)
            result = self.json("why", "--func", "job", "--limit", 1, path)
            self.assertEqual(columns(result["calls"], "usual_ns", "spent_in"), [(52_020_000, place)])
            self.assertEqual(columns(result["callees"], "name", "usual_ns"),
                             [("draw", 50_000_000), ("load", 2_010_000)])
            self.assertIn(("parse", slow[0] * 1000, 1_000_000, 2),
                          columns(result["deeper_callees"], "name", "total_ns", "usual_ns", "depth"))
            self.assertIn(f"of it in {place}", self.text("why", "--func", "job", "--limit", 1, path))

    def test_a_very_deep_stack_does_no_harm(self):
        depth, line = 70_000, "  t-1 [000] 1.{:06}: tracing_mark_write: {}\n".format
        text = "".join(line(time, "B|1|f" if time < depth else "E") for time in range(2 * depth))
        row, = self.rows("stats", "--of", "calls", self.file(text))
        self.assertEqual((row["count"], row["outer_ns"]), (65536, (2 * depth - 1) * 1000))

    def test_lttng_ust(self):
        script = Script()
        for time, what, address in [(0, "entry", 16), (1, "entry", 32), (4, "exit", 32), (9, "exit", 16)]:
            script.add(time, 0, f"lttng_ust_cyg_profile:func_{what}", addr=address)
        self.assertEqual(self.calls(Ctf(script.events, user=True).v1()), [("0x20", 3, 3), ("0x10", 9, 6)])


class FromFunctionGraph(Calls):
    def test_calls_pair_by_task_and_an_exit_needs_no_entry(self):
        def change(cpu, before, after):
            return f" {'-' * 42}\n {cpu})  {before}  =>  {after}\n {'-' * 42}\n\n"

        text = ("# tracer: function_graph\n 0)   1.000 us    |    early();\n"
                " 0)   9.000 us    |  } /* cut */\n"
                " 0)               |  sleeper() {\n"
                + change(0, "a-1", "b-2") + " 0)               |  open() {\n"
                + change(1, "c-3", "a-1") + " 1)   2.000 us    |    leaf();\n 1) + 50.000 us   |  }\n")
        self.assertCountEqual(self.calls(text),
                              [("early", 1, 1), ("cut", 9, 8), ("leaf", 2, 2), ("sleeper", 50, 48)])
        self.assertEqual(self.rows("top", "--of", "calls", self.folder / "trace")[0]["start_ns"], None)
        self.assertEqual(self.json("summary", self.folder / "trace")["calls"][0]["name"], "sleeper")
        self.assert_refused("funcgraph-abstime", "stats", "--of", "calls", "--every", "1s",
                            self.folder / "trace")


@needs_shared
class Recorded(Test):
    def uftrace(self, command, source):
        copy = self.folder / source.name
        if not copy.exists():
            shutil.copytree(source, copy, copy_function=shutil.copyfile)
        return peer("uftrace", command, "--no-pager", "-d", copy)

    @needs("uftrace")
    def test_uftrace_report(self):
        for path in [*FUNCS.glob("uftrace*.data"), INCUBATOR / "uftrace-ls"]:
            ours = {row["name"]: row for row in self.rows("stats", "--of", "calls", path)}
            theirs = re.findall(r"([\d.]+) +(\w?s) +([\d.]+) +(\w?s) +(\d+)  (?!linux:|<)(.*)",
                                self.uftrace("report", path))
            self.assertGreater(len(theirs), 3)
            # Its child returns from these without having entered them.
            never_entered = {"main", "fork"} if "cxx" in path.name else set()
            for total, total_unit, own, own_unit, count, name in theirs:
                if name in never_entered:
                    continue
                with self.subTest(path.name, function=name):
                    self.assertEqual(ours[name]["count"], int(count))
                    for key, value, unit in ("outer_ns", total, total_unit), ("self_ns", own, own_unit):
                        self.assertAlmostEqual(ours[name][key] / UNITS[unit], float(value), delta=0.0011)

    @needs("uftrace")
    def test_buckets_are_those_of_uftrace_dump(self):
        path, stacks, buckets = FUNCS / "uftrace-args.data", {}, Counter()
        for whole, part, tid, kind, name in re.findall(r"(\d+)\.(\d{9}) +(\d+): \[(entry|exit) ?\] (\w+)",
                                                       self.uftrace("dump", path)):
            if name == "fib" and kind == "entry":
                stacks.setdefault(tid, []).append(int(whole + part))
            elif name == "fib":
                microseconds = (int(whole + part) - stacks[tid].pop()) // 1000
                buckets[1000 << microseconds.bit_length()] += 1
        rows = self.rows("hist", "--func", "fib", path)
        self.assertEqual({row["high_ns"]: row["count"] for row in rows if row["count"]}, buckets)

    @needs("uftrace")
    def test_a_directory_whose_names_our_uftrace_cannot_resolve(self):
        path = INCUBATOR / "uftrace-foobar"
        theirs = re.findall(r"([\d.]+) us +([\d.]+) us +(\d+)  <", self.uftrace("report", path))
        self.assertEqual(columns(self.rows("stats", "--of", "calls", path), "outer_ns", "self_ns", "count"),
                         [tuple(int(cell.replace(".", "")) for cell in row) for row in theirs])

    def test_a_directory_that_our_uftrace_cannot_read(self):
        path = INCUBATOR / "uftrace-utc"
        self.assertIn("main", columns(self.rows("stats", "--of", "calls", path), "name"))

    def test_the_five_forms_of_function_graph_agree(self):
        reference = {row["name"]: row for row in self.rows("stats", "--of", "calls", FUNCS / "graph.dat")}
        self.assertEqual((reference["do_nanosleep"]["count"], reference["vfs_read"]["count"]), (66, 258))
        forms = [*FUNCS.glob("graph-*.txt"), self.file(self.text("events", FUNCS / "graph.dat"))]
        self.assertEqual(len(forms), 5)
        for path in forms:
            rows = self.rows("stats", "--of", "calls", path)
            self.assertEqual(dict(columns(rows, "name", "count")),
                             {n: r["count"] for n, r in reference.items()}, path)
            for row in rows:
                self.assertAlmostEqual(row["total_ns"], reference[row["name"]]["total_ns"],
                                       delta=100 * row["count"])

    def test_the_cases(self):
        rows = self.rows("log", "--of", "calls", SHARED / "cases" / "no-flags-markers.txt")
        self.assertEqual(columns(rows, "name", "duration_ns"),
                         [("layout", 300000), ("frame", 2000000), ("frame", 250000)])
        rows = self.rows("stats", "--of", "calls", SHARED / "cases" / "funcgraph-long.txt")
        self.assertEqual(columns(rows, "name", "count", "total_ns", "self_ns"), [
            ("outer_wait", 1, 5000020000, 7250), ("long_nap", 1, 5000000000, 5000000000),
            ("small_step", 2, 12750, 12750),
        ])
