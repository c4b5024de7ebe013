"""Each rule of docs/android.md, on made-up traces. Times are microseconds."""

import re

from support import ORIGIN, Dat, Test, columns, perfetto
from support.phone import (APP, PACKAGE, RENDER, SERVER, SYSTEM, WORKER, Phone, frame_timeline, thread_track,
                           track_event)
from support.write_android import field
from support.write_perf import Simpleperf

APP_DEADLINE_MISSED, ON_TIME, SURFACEFLINGER_CPU, DROPPED = 64, 1, 16, 1024


class Android(Test):
    def forms(self, phone):
        """As systrace and Perfetto save it, and what events and export make of those."""
        page, trace = self.file(phone.as_text(), "page"), self.file(phone.as_perfetto(), "proto")
        return [page, trace, self.file(self.text("events", trace), "events"), self.export(page)]

    def spans(self, *arguments, more=()):
        return [((row["start_ns"] - ORIGIN) / 1000, row["duration_ns"] / 1000, *(row[key] for key in more))
                for row in self.rows("log", *arguments)]

    def frames(self, path, *more):
        return self.spans("--of=rounds", "--kind=frame", path, more=more)

    def findings(self, path):
        return self.json("summary", path)["verdicts"]


class Frames(Android):
    def test_a_frame_runs_from_do_frame_to_the_end_of_its_draw_frame(self):
        for path in self.forms(Phone().frame(0).frame(20_000, 3000, 5000)):
            self.assertEqual(self.frames(path, "tid", "name"),
                             [(20, 3000, APP, PACKAGE), (20_020, 8000, APP, PACKAGE)], path)

    def test_numbers_pair_a_draw_frame_that_comes_after_the_next_do_frame(self):
        phone = Phone().run(0, 9000, APP, 0).run(0, 9000, RENDER, 1)
        phone.slice(100, 200, "Choreographer#doFrame 7").slice(300, 400, "Choreographer#doFrame 8")
        phone.slice(500, 600, "DrawFrames 7", RENDER, 1).slice(700, 900, "DrawFrames 8", RENDER, 1)
        for path in self.forms(phone):
            self.assertEqual(self.frames(path), [(100, 500), (300, 600)], path)
            self.assertEqual(sorted(columns(self.rows("stats", "--of=calls", path), "name", "count")),
                             [("Choreographer#doFrame", 2), ("DrawFrames", 2)])

    def test_a_do_frame_that_draws_nothing_is_no_frame(self):
        phone = Phone().frame(0).job(20_000, 500, APP, 0).slice(20_100, 20_400, "Choreographer#doFrame")
        self.assertEqual(len(self.frames(self.file(phone.as_text()))), 1)

    def test_the_deadline_is_the_displays_period(self):
        for hertz, late in (60, []), (120, [10_000]):
            period = 10**6 / hertz
            phone = Phone().smooth(period=period, skip=[10, 11]).frame(10 * period, 9000)
            path = self.file(phone.as_perfetto())
            self.assertEqual([length for _, length, is_late in self.frames(path, "late") if is_late], late)
            self.assertEqual(columns(self.findings(path), "deadline_ns"), [10**9 // 120] * len(late))

    def test_slow_frames_are_grouped_by_cause_and_name_their_slice(self):
        phone = Phone().smooth(40, 50_000, skip=[5, 10, 20]).vsyncs(16_667, 120)
        for start in 250_000, 500_000:
            phone.frame(start, 32_000, pause=(start + 1000, start + 31_000))
            phone.slice(start + 500, start + 31_500, "input")
        phone.frame(1_000_000, 22_000).slice(1_000_500, 1_021_000, "inflate")
        for path in self.forms(phone):
            findings = self.findings(path)
            self.assertEqual(columns(findings, "kind", "tid", "cause", "slice", "late_rounds", "rounds"),
                             [("frame", APP, "sleeping", "Choreographer#doFrame;input", 2, 40),
                              ("frame", APP, "running", "Choreographer#doFrame;inflate", 1, 40)])
            self.assertIn("in 3 of 40 frames, 2 of them for this reason", findings[0]["verdict"])

    def test_the_render_threads_time_is_the_frames(self):
        phone = Phone().smooth(skip=[10, 11]).frame(166_670, draw=25_000)
        phone.slice(169_000, 193_000, "uploadTexture", RENDER, 1)
        finding, = self.findings(self.file(phone.as_text()))
        self.assertEqual([finding[key] for key in ("tid", "cause", "culprit_tid", "slice")],
                         [APP, "running", RENDER, "DrawFrame;uploadTexture"])

    def test_blame_by_cause_follows_a_frame_into_its_render_thread(self):
        path = self.file(Phone().frame(0, 2000, 25_000).as_text())
        rows = self.rows("blame", "--by=cause", "--of=rounds", "--kind=frame", path)
        self.assertEqual(columns(rows, "cause", "held_ns"), [("running", 27_000_000)])

    def test_a_draw_frame_belongs_to_the_do_frame_that_waits_for_it(self):
        phone = Phone().frame(0, 5000).job(1000, 500, WORKER, 2).slice(1100, 1400, "Choreographer#doFrame",
                                                                       WORKER, 2)
        self.assertEqual(self.frames(self.file(phone.as_text()), "tid"), [(20, 6000, APP)])

    def test_a_draw_that_no_frame_asked_for_makes_none_late(self):
        for name in "DrawFrame", "DrawFrames -1":
            phone = Phone().smooth().job(900_000, 1000, RENDER, 1).slice(900_200, 900_900, name, RENDER, 1)
            self.assertEqual(self.findings(self.file(phone.as_text())), [], name)

    def test_a_main_thread_that_is_busy_between_frames_is_a_finding(self):
        phone = Phone().smooth(60, skip=range(10, 41)).job(166_000, 500_000, APP, 0)
        finding, = self.findings(self.file(phone.slice(220_000, 665_000, "onClick").as_text()))
        self.assertEqual([finding[key] for key in ("duration_ns", "cause", "slice")],
                         [500_000_000, "running", "onClick"])

    def test_so_is_one_that_never_ends_its_frame(self):
        phone = Phone().smooth(10).vsyncs(16_667, 300).job(200_000, 1000, APP, 0)
        finding, = self.findings(self.file(phone.marker(200_500, 0, APP, "B",
                                                        "Choreographer#doFrame").as_text()))
        self.assertEqual((finding["at_least"], finding["cause"]), (True, "sleeping"))

    def test_a_failed_check_explains_the_frame_with_its_render_thread(self):
        path = self.file(Phone().smooth(skip=[10, 11]).frame(166_670, draw=25_000).as_text())
        self.assertIn("RenderThread (101) ran",
                      self.text("check", "--of=rounds", "--kind=frame", "--assert=max<9ms", path, status=1))

    def test_a_trace_with_no_frames_still_has_its_other_rounds(self):
        self.assertIn("among the rounds that the filters choose",
                      self.text("why", "--kind=frame", self.file(Phone().beat(WORKER, 2, 1000, 100, 20))))

    def test_smooth_frames_give_no_finding(self):
        self.assertIn("None of 30 frames missed its deadline.",
                      self.text(self.file(Phone().smooth().as_text())))

    def test_frame_timeline_decides_where_it_is_present(self):
        phone, packets = Phone(), []
        for number, (work, jank) in enumerate([(20_000, ON_TIME), (9000, APP_DEADLINE_MISSED),
                                               (2000, SURFACEFLINGER_CPU), (8000, DROPPED)], 1):
            start = number * 50_000
            phone.frame(start, work, number=number)
            packets += frame_timeline(3, 2 * number, number, start, start + 8000)
            packets += frame_timeline(4, 2 * number + 1, number, start + 20, start + work + 1500, jank)
        path = self.file(phone.as_perfetto(*packets))
        self.assertEqual(self.frames(path, "late"),
                         [(50_020, 21_480, False), (100_020, 10_480, True), (150_020, 3480, False),
                          (200_020, 9480, True)])
        finding, = self.findings(path)
        self.assertEqual(finding["deadline_ns"], 8_000_000)
        self.assertIn("App Deadline Missed", finding["verdict"])


class Launches(Android):
    def launch(self):
        phone = Phone().run(900, 1100, SYSTEM, 2).run(199_000, 202_000, SYSTEM, 2)
        phone.wake(1050, APP, 0, by=(SYSTEM, 2)).run(1100, 60_000, APP, 0).slice(2000, 50_000,
                                                                                 "bindApplication")
        phone.wake(179_990, APP, 0).run(180_000, 200_000, APP, 0).slice(55_000, 185_000, "activityStart")
        return phone

    def test_a_launch_is_taken_apart_by_phase_and_cause(self):
        phone = self.launch().marker(1000, 2, SYSTEM, "S", f"launching: {PACKAGE}", 0)
        phone.marker(201_000, 2, SYSTEM, "F", f"launching: {PACKAGE}", 0)
        for path in self.forms(phone):
            self.assertEqual(self.spans("--of=rounds", "--kind=startup", path, more=("tid", "name")),
                             [(1000, 200_000, APP, PACKAGE)], path)
            finding = self.findings(path)[0]
            self.assertEqual((finding["kind"], finding["cause"], finding["slice"]),
                             ("startup", "sleeping", "activityStart"))
            self.assertEqual(finding["phases"][:2],
                             ["130000000 sleeping activityStart", "48000000 running bindApplication"])

    def test_from_android_13_the_package_and_type_come_at_the_end(self):
        phone = self.launch().marker(1000, 2, SYSTEM, "S", "launchingActivity#4", 0)
        phone.marker(200_500, 2, SYSTEM, "F", "launchingActivity#4", 0)
        phone.marker(200_600, 2, SYSTEM, "I", f"launchingActivity#4:completed-cold:{PACKAGE}")
        self.assertIn(f"{PACKAGE} (100) took 200 ms to launch (a cold start)",
                      self.findings(self.file(phone.as_perfetto()))[0]["verdict"])

    def test_a_launch_that_was_cancelled_or_stayed_in_its_process_is_none(self):
        for outcome, count in ("canceled", 0), (f"completed-same-process:{PACKAGE}",
                                                0), (f"completed-warm:{PACKAGE}", 1):
            phone = self.launch().marker(1000, 2, SYSTEM, "S", "launchingActivity#4", 0)
            for start, end, package in (1010, 1020, "com.example.trampoline"), (1030, 200_000, PACKAGE):
                phone.marker(start, 2, SYSTEM, "S", f"launching: {package}",
                             0).marker(end, 2, SYSTEM, "F", f"launching: {package}", 0)
            phone.marker(200_500, 2, SYSTEM, "F", "launchingActivity#4",
                         0).marker(200_600, 2, SYSTEM, "I", f"launchingActivity#4:{outcome}")
            self.assertEqual(len(self.spans("--of=rounds", "--kind=startup", self.file(phone.as_perfetto()))),
                             count, outcome)


class Binder(Android):
    def test_a_transaction_lasts_until_its_reply_arrives(self):
        phone = Phone().frame(0, 5000, pause=(1020, 3990), by=(SERVER, 2)).call(1000, 4000)
        phone.transaction(4500, 0, APP, 60, SYSTEM, flags=0x11).job(100, 100, SYSTEM, 3)
        for path in *self.forms(phone), self.file(Dat(phone.in_order()).v6()):
            self.assertEqual(self.spans("--of=binder", path,
                                        more=("kind", "tid", "name", "server_tid", "interface")),
                             [(1000, 3000, "transaction", APP, "system_server", SERVER,
                               "IPackageManager::getPackageInfo")], path)

    def test_the_server_may_call_its_client_back(self):
        phone = Phone().run(0, 999, APP, 0).run(0, 999, SERVER, 2)
        phone.transaction(100, 0, APP, 1, SYSTEM).received(110, 2, SERVER, 1)
        phone.transaction(200, 2, SERVER, 2, APP, APP).received(210, 0, APP, 2)
        phone.transaction(300, 0, APP, 3, SYSTEM, SERVER, 1, 0).received(310, 2, SERVER, 3)
        phone.transaction(400, 2, SERVER, 4, APP, APP, 1, 0).received(410, 0, APP, 4)
        self.assertEqual(self.spans("--of=binder", self.file(phone.as_text()), more=["tid"]),
                         [(200, 110, SERVER), (100, 310, APP)])

    def test_the_path_goes_into_the_servers_thread(self):
        phone = Phone().smooth(skip=[10, 11]).frame(170_000, 27_000, pause=(171_020, 195_990), by=(SERVER, 2))
        finding, = self.findings(self.file(phone.call(171_000, 196_000).as_perfetto()))
        self.assertEqual([finding[key] for key in ("via", "cause", "culprit_tid", "interface")],
                         ["binder", "running", SERVER, "IPackageManager::getPackageInfo"])
        self.assertIn("system_server", finding["verdict"])
        answer, = self.json("why", "--of=binder", self.file(phone.as_text()))["answers"]
        self.assertEqual((answer["duration_ns"], answer["waiter_tid"]), (25_000_000, SERVER))


class Monitors(Android):
    def held_up(self, *slices):
        """A frame waits 25 ms for the loader, within these slices."""
        phone = Phone().smooth(skip=[10, 11]).frame(170_000, 27_000, pause=(171_020, 196_000), by=(WORKER, 2))
        phone.job(170_000, 26_500, WORKER, 2)
        for depth, name in enumerate(slices):
            phone.slice(171_000 + depth, 196_010 - depth, name)
        return self.file(phone.as_text())

    def test_contention_names_the_owner_and_its_method(self):
        text = ("monitor contention with owner loader ({}) at void a.Cache.fill(int, long)(Cache.java:12) "
                "waiters=0 blocking from int a.Cache.get(int)(Cache.java:40)")
        # Some versions of ART give their own number for the owner, and its tid only in an inner slice.
        for slices in [text.format(WORKER)], [text.format(9),
                                              f"Lock contention on a monitor lock (owner tid: {WORKER})"]:
            path = self.held_up(*slices)
            self.assertEqual(self.spans("--of=locks", path, more=("kind", "tid", "name", "owner_tid")),
                             [(171_000, 25_010, "monitor", APP, "a.Cache.fill", WORKER)])
            finding, = self.findings(path)
            self.assertEqual((finding["via"], finding["culprit_tid"]), ("lock", WORKER))
            self.assertIn("a.Cache.fill", finding["verdict"])

    def test_a_wait_for_garbage_collection_is_told_as_one(self):
        finding, = self.findings(self.held_up("GC: Wait For Completion Alloc"))
        self.assertIn("garbage collection", finding["verdict"])


class Cores(Android):
    def slowed(self, khz):
        """The same cycles, with CPU 0 at that frequency, or more cycles at the same one."""
        phone = Phone().smooth(skip=[10, 11]).frame(170_000, 20_000)
        for time, state in (0, 2_000_000), (169_000, khz), (195_000, 2_000_000):
            phone.add(time, 3, "cpu_frequency", by=0, state=state, cpu_id=0)
        return self.findings(self.file(phone.as_perfetto()))[0]

    def test_a_low_frequency_explains_the_excess(self):
        finding = self.slowed(200_000)
        self.assertEqual((finding["cause"], finding["detail"]), ("running", "slow-core"))
        self.assertIn("at 200 MHz", finding["verdict"])
        self.assertIsNone(self.slowed(1_900_000)["detail"])

    def test_a_small_core_explains_the_excess(self):
        phone = Phone().beat(WORKER, 2, 10_000, 5000, 30, skip=range(10, 13)).job(100_000, 25_000, WORKER, 3)
        capacities = field(67, b"".join(field(1, field(3, size)) for size in (1024, 1024, 1024, 200)))
        finding, = self.json("why", "--tid", WORKER, self.file(phone.as_perfetto(capacities)))["answers"]
        self.assertEqual(finding["detail"], "slow-core")
        self.assertIn("on a small core", finding["verdict"])

    def test_a_call_that_moved_has_the_cpu_where_it_mostly_ran(self):
        phone = Phone().run(0, 100, APP, 0, "R").run(110, 900, APP, 1, "R").run(910, 1000, APP, 2)
        phone.marker(10, 0, APP, "B", "decode").marker(990, 2, APP, "E")
        self.assertEqual(self.spans("--of=calls", self.file(phone.as_text()), more=["cpu"]), [(10, 980, 1)])


class Markers(Android):
    def test_async_slices_and_counters_are_there_when_asked_for(self):
        phone = Phone().run(0, 999, APP, 0).run(0, 999, WORKER, 2).slice(1, 2, "plain")
        phone.marker(10, 0, APP, "S", "fetch", 1).marker(20, 0, APP, "S", "fetch", 2).marker(50, 2, WORKER,
                                                                                             "F", "fetch", 2)
        phone.marker(90, 2, WORKER, "F", "fetch", 1)
        phone.marker(100, 0, APP, "G", "net", "upload", 3).marker(150, 0, APP, "H", "net", 3)
        phone.marker(200, 0, APP, "C", "queue", 5).marker(260, 0, APP, "C", "queue", 0)
        for path in self.forms(phone):
            self.assertEqual(self.spans("--of=calls", path, more=["name"]), [(1, 1, "plain")])
            self.assertEqual(self.spans("--of=calls", "--kind=async", path, more=["name"]),
                             [(20, 30, "fetch"), (10, 80, "fetch"), (100, 50, "upload")], path)
            self.assertEqual(self.spans("--of=calls", "--kind=counter", path)[0], (200, 60))

    def test_they_need_no_other_slice(self):
        phone = Phone().run(0, 99, APP, 0).marker(10, 0, APP, "S", "fetch", 1).marker(30, 0, APP, "F",
                                                                                      "fetch", 1)
        self.assertEqual(self.spans("--of=calls", "--kind=async", self.file(phone.as_text())), [(10, 20)])

    def test_comm_takes_the_full_name_and_the_kernels_cut_one(self):
        for path in self.forms(Phone().frame(0)):
            for name in PACKAGE, PACKAGE[-15:], "com.example.*":
                self.assertEqual(columns(self.rows("stats", "--comm", name, path), "tid", "comm"),
                                 [(APP, PACKAGE)], path)

    def test_track_events_are_calls(self):
        interned = field(12, field(2, field(1, 1) + field(2, "outer")))
        packets = [thread_track(5, WORKER), field(60, field(1, 6) + field(2, "io") + field(5, 5)),
                   track_event(10, 1, 5, field(10, 1)) + interned, track_event(20, 1, 5, field(23, "inner")),
                   track_event(25, 1, 6, field(23, "read")), track_event(30, 2, 5), track_event(70, 2, 5),
                   track_event(95, 2, 6)]
        for content in Phone().run(0, 99, WORKER, 2).as_perfetto(*packets), perfetto([], more=packets):
            path = self.file(content)
            self.assertEqual(self.spans("--of=calls", path, more=("tid", "name")),
                             [(20, 10, WORKER, "inner"), (10, 60, WORKER, "outer")])
            self.assertEqual(self.spans("--of=calls", "--kind=async", path, more=["name"]),
                             [(25, 70, "read")])

    def test_thousands_of_track_events_of_one_time_keep_their_order(self):
        packets = [thread_track(5, WORKER)]
        for number in range(3000):
            time = 10 + max(number - 2000, 0)
            packets += [track_event(time, 1, 5, field(23, f"n{number}")), track_event(time, 2, 5)]
        listing = self.text("events", self.file(Phone().run(0, 2000, WORKER, 2).as_perfetto(*packets)))
        self.assertTrue(re.findall(r"\|n(\d+)", listing) == list(map(str, range(3000))))

    def test_info_lists_what_it_passed_over(self):
        path = self.file(Phone().frame(0).as_perfetto(field(39, b""), field(39, b""), field(7, b"")))
        self.assertEqual(self.json("info", path)["passed_over"],
                         ["android_log: 2 packets", "sys_stats: 1 packet"])


class SimpleperfFiles(Android):
    def test_samples_with_no_fields_and_switch_records_give_a_threads_states(self):
        phone = Phone().run(10, 20, APP, 0, "R+").run(50, 60, APP, 1).run(90, 95, APP, 0)
        path = self.file(Simpleperf(phone.in_order(), [APP]).file())
        self.assertEqual(self.spans("--of=states", path, more=["kind"]),
                         [(10, 10, "running"), (20, 30, "preempted"), (50, 10, "running"),
                          (60, 30, "sleeping"),
                          (90, 5, "running")])
