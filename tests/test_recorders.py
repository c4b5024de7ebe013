"""What is particular to perf.data, CTF, Perfetto and Android's wrappers."""

from dataclasses import replace

from support import (Ctf, Perf, Scene, Script, Simulation, Test, columns, ftrace, perf_script, perfetto,
                     systrace, zipped)
from support.write_android import field, process_tree


def three_waits():
    return Script().wait(0, 4, tid=1).wait(10, 6, tid=2, cpu=1).wait(20, 8, tid=1)


class PerfData(Test):
    def test_a_pipe_on_standard_input(self):
        self.assertEqual(self.durations("-", input=Perf(three_waits().events).pipe()), [4000, 6000, 8000])

    def test_one_process_gives_no_waits_and_says_so(self):
        events = Simulation(1, cpus=2, threads=4, without=["interrupt", "fork"]).events
        tid = next(event.tid for event in events if event.tid)
        path = self.file(Perf([event for event in events if event.tid == tid]).file())
        self.assertIn("perf record -a", self.run_whylate("stats", path).err)
        self.assertEqual(self.rows("stats", path), [])
        self.assertEqual(self.json("info", path)["events"], sum(event.tid == tid for event in events))

    def test_unknown_events_just_before_a_switch_are_counted_and_listed(self):
        """As perf sched record logs sched_stat_runtime."""
        script = Script()
        for step in range(3000):
            time, cpu = step * 10, step % 2
            script.wakeup(time, cpu, 1 + cpu, cpu).switch(time + 2, cpu, 0, "R", 1 + cpu)
            script.add(time + 3, cpu, "tick", n=step).switch(time + 4, cpu, 1 + cpu, "S", 0)
        for stacks in False, True:
            path = self.file(Perf(script.events, stacks=stacks).file())
            self.assertEqual(self.json("info", path)["event_counts"],
                             {"sched_switch": 6000, "sched_wakeup": 3000, "tick": 3000})
            self.assertEqual(self.json("summary", path)["events"], 12_000)
            self.assertEqual(self.text("events", path).count(" tick: "), 3000)
            self.assertEqual(self.durations(path), [2000] * 3000)

    def test_a_stream_of_unknown_events_shows_that_the_machine_was_not_paused(self):
        """Thread 1 runs for 25 ms, and the timers of both CPUs fire only after that."""
        for step, is_paused in (45, False), (25_000, True):
            scene = Scene().wake(0, 1, 0).switch(5, 0, 0, "R", 1)
            for time in range(20, 25_000, step):
                scene.add(time, 0, "kmalloc", by=1, n=1)
            for cpu in 0, 1:
                timer = {"hrtimer": 16 + cpu, "function": "hrtimer_wakeup", "by": 1 - cpu}
                due = scene.ns(1000)
                scene.add(6, cpu, "hrtimer_start", expires=due, softexpires=due, **timer)
                scene.add(25_000 + cpu, cpu, "hrtimer_expire_entry", context="irq",
                          now=scene.ns(25_000 + cpu), **timer)
            scene.switch(25_400, 0, 1, "S", 0)
            path = self.file(Perf(scene.in_order(), events_per_round=len(scene.events)).file())
            causes = columns(self.rows("why", "--tid", 1, "--path", path), "cause")
            self.assertEqual("paused" in causes, is_paused)

    def test_events_that_perf_wrote_again_with_its_next_drain_change_nothing(self):
        # Perf's clock gives no two events of a CPU the same time.
        events = [replace(event, time=event.time + place)
                  for place, event in enumerate(Simulation(5, cpus=3, threads=9).events)]
        rounds = list(Perf(events, stacks=True).rounds())
        self.assertGreater(len(rounds), 3)
        for repeats in 1, len(rounds):
            writer = Perf(events, stacks=True)
            data = b"".join(b"".join(buffers) * (2 if number < repeats else 1)
                            for number, buffers in enumerate(rounds))
            path = self.file(writer.file(data))
            self.assertEqual(self.rows("log", path), self.rows("log", self.file(Perf(events).file())))
            self.assertNotIn("contradict", self.run_whylate("stats", path).err)

    def test_repeats_are_ignored_where_cpus_tie_in_time(self):
        script = Script()
        for step in range(3000):
            script.wait(step * 10, 4, tid=1).wait(step * 10, 4, tid=2, cpu=1)
        twice = sorted(script.events * 2, key=lambda event: event.time)
        for content in Perf(twice).file(), perf_script(twice):
            path = self.file(content)
            self.assertEqual(self.durations(path), [4000] * 6000)
            self.assertNotIn("contradict", self.run_whylate("stats", path).err)

    def test_the_same_switch_a_microsecond_later_is_no_repeat(self):
        script = Script().switch(0, 0, 0, "R", 1).switch(5, 0, 1, "S", 2).switch(6, 0, 1, "S", 2)
        path = self.file(Perf(script.events).file())
        self.assertIn("1 switch contradicts", self.run_whylate("stats", path).err)

    def test_a_brief_culprit_gets_a_stack_though_its_cpu_had_one_shortly_before(self):
        class WithUserCode(Perf):
            def records_of(self, event):
                return super().records_of(event).replace(
                    self.pack("QQ", 2**64 - 128, 0x1000), self.pack("QQ", 2**64 - 512, 0xabc000 + event.tid))

        scene = Scene().switch(0, 0, 0, "R", 3).add(100, 0, "kmalloc", by=3, n=1).switch(200, 0, 3, "S", 0)
        scene.switch(1500, 0, 0, "R", 2).wake(1510, 1, 0).add(1700, 0, "kmalloc", by=2, n=1)
        scene.switch(1800, 0, 2, "S", 1).switch(1900, 0, 1, "S", 0)
        path = self.file(WithUserCode(scene.in_order(), stacks=True).file())
        self.assertIn("0xabc002", str(self.json("why", "--of", "waits", "--tid", 1, path)["answers"][0]))

    def test_the_first_format_is_refused_by_name(self):
        self.assert_refused("first perf.data format", "info", self.file(b"PERFFILE" + bytes(200)))


class CommonTraceFormat(Test):
    def test_it_is_found_deep_down_beside_a_user_space_trace(self):
        user = Ctf(Script().add(5, 0, "app:frame", number=1).events, user=True).v1()
        files = {**Ctf(three_waits().events).v1(), **user}
        files = {f"host/today/{name}": data for name, data in files.items()}
        self.assertEqual(self.durations(self.file(files)), [4000, 6000, 8000])
        self.assertEqual(self.json("info", self.folder / "trace")["events"], 10)

    def test_the_state_dump_gives_processes(self):
        script = Script().add(0, 0, "lttng_statedump_process_state", tid=2, process=7, name="t2")
        files = Ctf(script.wait(10, 6, tid=2).events).v1(packets=False)
        files["kernel/metadata"] = files["kernel/metadata"].replace(b"_process;", b"_pid;")
        self.assertEqual(columns(self.rows("log", self.file(files)), "tid", "pid"), [(2, 7)])

    def test_discarded_events_are_counted_and_cost_no_other_waits(self):
        simulation = Simulation(2, cpus=2, without=["wake_awake"])
        events, _, _ = simulation.with_hole(1, 99, 29)
        answer = self.json("log", self.file(Ctf(events).v1()))
        self.assertEqual(answer["lost_events"], 29)
        self.assertGreater(len(answer["rows"]), len(simulation.waits) / 2)
        self.assertLessEqual(set(columns(answer["rows"], "end_ns", "tid")),
                             {(wait.end, wait.thread.tid) for wait in simulation.waits})

    def test_a_cut_stream_leaves_the_others(self):
        script = Script()
        for step in range(200):
            script.wait(step * 10, 4, tid=1 + step % 2, cpu=step % 2)
        files = Ctf(script.events).v1()
        files["kernel/channel0_1"] = files["kernel/channel0_1"][:3000]
        rows = self.rows("stats", "--sort", "tid", self.file(files), status=3)
        self.assertEqual((rows[0]["count"], rows[0]["max_ns"], rows[1]["max_ns"]), (100, 4000, 4000))

    def test_what_is_not_supported_is_refused_by_name(self):
        for old, new, words in [
            (b'"version": 2', b'"version": 2, "extensions": {"acme": {"zip": 1}}', "acme"),
            (b"null-terminated-string", b"rope-string", "rope-string"),
        ]:
            files = Ctf(three_waits().add(30, 0, "note", text="x").events).v2()
            files["kernel/metadata"] = files["kernel/metadata"].replace(old, new)
            self.assert_refused(words, "info", self.file(files))


class Android(Test):
    def test_the_process_tree_gives_processes(self):
        path = self.file(perfetto(three_waits().events, more=[process_tree({1: 50, 2: 50})]))
        self.assertEqual(columns(self.rows("stats", "--by", "process", path), "pid", "count"), [(50, 3)])

    def test_other_packets_are_passed_over(self):
        content = perfetto(three_waits().events, more=[field(11, field(23, "slice")), field(900, 5)])
        self.assertEqual(self.durations(self.file(content)), [4000, 6000, 8000])

    def test_a_cut_perfetto_trace(self):
        simulation = Simulation(1, cpus=1)
        waits = self.wait_times(self.file(perfetto(simulation.events)[:-5001]), status=3)
        self.assertGreater(len(waits), 10)
        self.assertLessEqual(set(waits), set(simulation.wait_times))

    def test_a_zipped_systrace(self):
        packed = zipped({"trace.html": systrace(ftrace(three_waits().events))})
        self.assertEqual(self.durations(self.file(packed)), [4000, 6000, 8000])
