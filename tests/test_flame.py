"""Stacks in text, --by stack, and whylate flame. Times are microseconds."""

from support import Script, Test, columns, ftrace, perf_script


def stacked():
    """Thread 1 runs for 40 with two samples, is blocked for 100, waits for 10, and sleeps to the end."""
    script = Script(names={1: "api"}).switch(0, 0, 0, "R", 1)
    for time, function in (10, "parse"), (30, "render"):
        script.say(time, 0, "cpu_sample", "at the tick").stack(time, 0, 1, user=f"{function} main")
    script.switch(40, 0, 1, "D", 0).stack(40, 0, 1, "__schedule io_schedule vfs_read", "load main")
    script.wakeup(140, 0, 1, 0).switch(150, 0, 0, "R", 1).switch(150, 0, 1, "S", 0)
    return script.stack(150, 0, 1, user="idle main").wait(199, 0, tid=2)


class Flame(Test):
    def folded(self, *options):
        lines = self.text("flame", "--format=folded", "--comm=api", *options,
                          self.file(stacked())).splitlines()
        return {stack: int(time) / 1000 for stack, time in (line.rsplit(" ", 1) for line in lines)}

    def test_all_of_a_threads_time_is_under_its_stacks(self):
        read = "api;main;load;vfs_read;io_schedule;__schedule"
        self.assertEqual(self.folded(), {
            "api;main;parse": 20, "api;main;render": 20, f"{read};[blocked]": 100,
            f"{read};[runnable]": 10, "api;main;idle;[sleeping]": 50})

    def test_a_sample_stands_for_two_periods_at_most(self):
        script = stacked().wakeup(300, 0, 1, 0).switch(300, 0, 0, "R", 1).switch(1300, 0, 1, "S", 0)
        rows = self.rows("flame", "--kind=running", "--comm=api", self.file(script))
        self.assertEqual(columns(rows, "stack", "total_ns"),
                         [(None, 960_000), ("main;parse", 40_000), ("main;render", 40_000)])

    def test_filters_choose_the_time(self):
        self.assertEqual(sum(self.folded("--kind=running").values()), 40)
        self.assertEqual(list(self.folded("--min=60us").values()), [100])

    def test_a_name_stays_text_in_the_page(self):
        script = Script().switch(0, 0, 0, "R", 1).switch(1, 0, 1, "D", 0).stack(1, 0, 1, user="a</script><b>")
        self.run_whylate("flame", "-o", self.folder / "page.html", self.file(script.wait(9, 1, tid=1)))
        self.assertNotIn("<b>", (self.folder / "page.html").read_text())

    def test_other_commands_do_not_fold(self):
        self.assert_refused("folded", "stats", "--format=folded", self.file(stacked()))


class ByStack(Test):
    def test_an_interval_has_the_stack_at_which_it_began(self):
        rows = self.rows("stats", "--of=states", "--kind=blocked", "--by=stack", self.file(stacked()))
        self.assertEqual(columns(rows, "stack", "total_ns"),
                         [("main;load;vfs_read;io_schedule;__schedule", 100_000)])

    def test_padding_is_no_frame_and_events_text_reads_back(self):
        script = Script()
        for time in range(0, 900, 10):
            script.switch(time, 0, 0, "R", 1).switch(time + 1, 0, 1, "D", 0)
            script.stack(time + 1, 0, 1, "io_schedule", "<0000000000401000> <0000000000000000>")
        text = self.text("events", self.file(script)).partition("#P:")[0] + ftrace(script.events, header="")
        rows = self.rows("stats", "--of=states", "--kind=blocked", "--by=stack", self.file(text),
                         env={"MALLOC_PERTURB_": "165"})
        self.assertEqual(columns(rows, "stack", "count"), [("0x401000;io_schedule", 89)])

    def test_perf_scripts_call_chains(self):
        script = Script().switch(0, 0, 0, "R", 1).switch(1, 0, 1, "D", 0).wait(9, 1, tid=1)
        rows = self.rows("stats", "--of=states", "--kind=blocked", "--by=stack",
                         self.file(perf_script(script.events, stacks=True)))
        self.assertEqual(columns(rows, "stack"), ["0x7f3c1a2b4e10;__schedule"])
