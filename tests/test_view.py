"""What `view` serves and writes. viewer/tests/page.js drives the page itself."""

import base64
import bisect
import json
import os
import random
import re
import signal
import socket
import subprocess
import zlib
from collections import Counter, defaultdict
from urllib.parse import urlsplit

from support import EXAMPLE, ROOT, Dat, Script, Simulation, Test, columns, limited, program
from support.server import Segment, Server, Summary, varints

TONES = {"running": 0, "woken": 1, "new": 1, "preempted": 2, "sleeping": 3, "stopped": 3, "blocked": 4}


def tracks_of(chart, track_type):
    """By subject."""
    return {track[1]: number for number, track in enumerate(chart["tracks"]) if track[0] == track_type}


class RandomSchedules(Test):
    """Long enough for several levels of summary nodes, and for the model to flush."""

    def setUp(self):
        self.simulation = Simulation(1, steps=150_000, tick=1, cpus=2, threads=6)
        self.path = self.file(Dat(self.simulation.events).v6())
        self.server = Server(self, "view", self.path)
        self.chart = self.server.chart()
        self.origin = int(self.chart["origin"])
        self.random = random.Random(2)
        self.ids = {track: id for id, track in tracks_of(self.chart, "states").items()}
        self.tids = {track: self.chart["threads"][id][0] for track, id in self.ids.items()}

    def test_every_answer_is_the_simulators(self):
        for name in dir(self):
            if name.startswith("check_"):
                with self.subTest(name):
                    getattr(self, name)()

    def stretch(self, longest):
        """It keeps off the trace's ends, where some intervals are open."""
        start = self.random.randrange(self.chart["length"] // 4, self.chart["length"] // 2)
        return start, start + self.random.randrange(1, longest)

    def check_a_range_has_the_clipped_time_of_each_state(self):
        for longest in 10**4, 10**6, 10**8, self.chart["length"] // 4:
            start, end = self.stretch(min(longest, self.chart["length"] // 4))
            expected, found = Counter(), Counter()
            for span in self.simulation.spans:
                if TONES[span.kind] <= 2:
                    overlap = min(span.end - self.origin, end) - max(span.start - self.origin, start)
                    expected[span.thread.tid, TONES[span.kind]] += max(overlap, 0)
            totals = self.server.totals(start, end)
            for track, tid in self.tids.items():
                for tone in range(3):
                    found[tid, tone] += totals[track][tone]
            self.assertEqual(+found, +expected)
            self.assertEqual(sum(totals[track][0] for track in tracks_of(self.chart, "cpu").values()),
                             sum(time for (_, tone), time in expected.items() if tone == 0))

    def check_interrupted_time_is_what_self_time_leaves_out(self):
        totals = self.server.totals(0, self.chart["length"])
        found = sum(totals[track][0] for track in tracks_of(self.chart, "interrupted").values())
        self.assertGreater(found, 0)
        self.assertEqual(found, sum(span.interrupted for span in self.simulation.spans))

    def check_run_queues_hold_as_many_as_wait(self):
        starts, ends = (sorted(getattr(span, side) - self.origin for span in self.simulation.waits)
                        for side in ("start", "end"))
        for _ in range(300):
            moment = self.stretch(2)[0]
            queued = sum(piece.who for track in tracks_of(self.chart, "queue").values()
                         for piece in self.server.pieces(track, moment, moment + 1))
            self.assertEqual(queued, bisect.bisect_right(starts, moment) - bisect.bisect_right(ends, moment))

    def check_summaries_follow_the_pixels_and_keep_every_spike(self):
        track = max(self.tids, key=lambda track: len(
            self.server.get("pieces", tracks=track, start=0, end=10**18, step=0)))
        life = self.server.pieces(track)
        waits = [(span.start - self.origin, span.end - span.start) for span in self.simulation.waits
                 if span.thread.tid == self.tids[track]]
        for pixels in 3, 40:
            pieces = self.server.pieces(track, step=(life[-1].end - life[0].start) // pixels)
            self.assertLessEqual(len(pieces), 2 * pixels + 1)
            self.assertTrue(any(isinstance(piece, Summary) for piece in pieces))
            for node in (piece for piece in pieces[:-1] if isinstance(piece, Summary)):
                within = [length for start, length in waits if node.start <= start < node.end]
                self.assertEqual(node.tones[1] + node.tones[2], sum(within))
                self.assertEqual(node.longest[1] if node.longest else 0, max(within, default=0))

    def check_spikes_come_in_order_both_ways(self):
        waits = self.simulation.waits
        limit = sorted(span.end - span.start for span in waits)[-400]
        moment = self.stretch(2)[0]
        long = sorted(span.start - self.origin for span in waits if span.end - span.start >= limit)
        later, earlier = [at for at in long if at > moment], [at for at in long[::-1] if at < moment]
        for backward, expected in enumerate([later, earlier]):
            spikes = self.server.get("spikes", waits=limit, handlers=10**18, start=moment, track=0,
                                     backward=backward)
            self.assertEqual(list(varints(spikes))[1::3], expected[:64])

    def check_a_wait_is_explained_as_why_explains_it(self):
        ranked = self.json("why", "--of", "waits", "--limit", 20, self.path)["answers"]
        self.assertEqual([(entry["end"] + self.origin, entry["waiting"]) for entry in self.chart["worst"]],
                         columns(ranked, "end_ns", "waiting_ns"))
        waits = [(track, piece) for track in self.tids
                 for piece in self.server.pieces(track, *self.stretch(10**7))
                 if isinstance(piece, Segment) and piece.state in (1, 2)]
        for track, wait in self.random.sample(waits, 6):
            answer = json.loads(self.server.get("answer", thread=self.ids[track], at=wait.start))
            begin, end = (f"{(self.origin + answer[side]) // 10**9}.{(self.origin + answer[side]) % 10**9:09}"
                          for side in ("start", "end"))
            own = self.json("why", "--of=waits", "--tid", self.tids[track], "--begin", begin, "--end", end,
                            self.path)["answers"][0]
            self.assertEqual((answer["verdict"], answer["end"]), (own["verdict"], wait.end))


class Tracks(Test):
    def show(self, lines):
        """By type and name, in microseconds from 100 s, each with its `who`."""
        text = "".join(f"  t-{tid} [00{cpu}] ..... {100 + time / 1e6:.6f}: {body}\n"
                       for time, cpu, tid, body in lines)
        server = Server(self, "view", self.file(text))
        self.chart = server.chart()
        found = defaultdict(list)
        for track, (kind, subject, *_) in enumerate(self.chart["tracks"]):
            of_cpu = kind.startswith("cpu") or kind in ("idle", "freq", "residency", "expected", "predicted")
            found[kind, subject if of_cpu else self.chart["labels"][subject]] += [
                (segment.start // 1000, segment.end // 1000, segment.who) for segment in server.pieces(track)]
        return {key: sorted(segments) for key, segments in found.items()}

    def test_one_handler_on_two_cpus_is_not_cut_short(self):
        shown = self.show([(0, 0, 1, "irq_handler_entry: irq=3 name=eth"),
                           (2, 1, 2, "irq_handler_entry: irq=3 name=eth"),
                           (5, 0, 1, "irq_handler_exit: irq=3 ret=handled"),
                           (9, 1, 2, "irq_handler_exit: irq=3 ret=handled")])
        self.assertEqual(shown["irq", "eth"], [(0, 5, 0), (2, 9, 0)])
        self.assertEqual(shown["cpuIrq", 1], [(2, 9, self.chart["labels"].index("eth"))])

    def test_power_has_states_steps_and_the_governors_bars(self):
        shown = self.show([(0, 0, 0, "menu_select: expected:900 predicted 400 state:C3 3"),
                           (1, 0, 0, "cpu_idle: state=3 cpu_id=0"),
                           (2, 1, 1, "cpu_frequency: state=800000 cpu_id=0"),
                           (7, 0, 0, "cpu_idle: state=4294967295 cpu_id=0"), (2000, 1, 1, "tick: n=1")])
        self.assertEqual([shown[kind, 0] for kind in ("idle", "freq", "expected", "predicted")],
                         [[(1, 7, 3)], [(2, 2000, 800000)], [(1, 901, 0)], [(1, 401, 0)]])

    def test_a_device_has_status_callbacks_and_usage(self):
        shown = self.show([(0, 0, 1, "rpm_resume: d flags-0 cnt-2  dep-0  auto-1 p-0 irq-0 child-0"),
                           (4, 0, 1, "rpm_return_int: rpm_resume+0x1/0x2:d ret=0"), (9, 0, 1, "tick: n=1")])
        label = self.chart["labels"].index
        self.assertEqual(shown["status", "d"], [(0, 4, label("resuming")), (4, 9, label("active"))])
        self.assertEqual(shown["callback", "d"], [(0, 4, label("rpm_resume = 0"))])
        self.assertEqual(shown["usage", "d"], [(0, 9, 2 + 1)])

    def test_spi_is_first_in_first_out_and_all_else_is_instants(self):
        shown = self.show([(0, 0, 1, "spi_async <-touch_read"), (1, 0, 1, "spi_sync <-flash_write"),
                           (3, 0, 1, "spi_complete <-pump"), (4, 0, 1, "kfree <-pump"),
                           (6, 0, 1, "spi_complete <-pump"),
                           (7, 0, 1, "spi_message_start: spi1.0 00000000abc"), (8, 0, 1, "tick: n=1"),
                           (8, 1, 2, "tick: n=2"),
                           (9, 0, 1, "spi_message_done: spi1.0 00000000abc len=4/4")])
        self.assertEqual(shown, {("spi", "touch_read"): [(0, 3, 0)], ("spi", "flash_write"): [(1, 6, 0)],
                                 ("spi", "spi1.0 messages"): [(7, 9, 0)], ("instants", "kfree"): [(4, 4, 1)],
                                 ("instants", "tick"): [(8, 8, 2)]})

    def test_a_gap_is_neither_idle_nor_busy(self):
        script = Script().switch(0, 0, 0, "R", 1).switch(10, 0, 1, "S", 0).lose(0, 5).switch(50, 0, 0, "R", 1)
        server = Server(self, "view", self.file(script.switch(60, 0, 1, "S", 0)))
        chart = server.chart()
        self.assertEqual(chart["gaps"], [{"cpu": 0, "start": 10_000, "end": 50_000, "lost": 5}])
        self.assertEqual([segment[:2] for segment in server.pieces(tracks_of(chart, "cpu")[0])],
                         [(0, 10_000), (50_000, 60_000)])

    def test_the_histogram_and_the_events_are_the_command_lines(self):
        options = ["--comm", "victim", "--min", "50us", "--end", "+0.9s", EXAMPLE]
        server = Server(self, "view", *options)
        self.assertEqual(columns(server.chart()["histogram"], "low", "count"),
                         columns(self.rows("hist", *options), "low_ns", "count"))
        self.assertEqual(server.get("events", start=3 * 10**8, end=4 * 10**8, limit=10**9).decode(),
                         self.text("events", "--begin", "+0.3s", "--end", "+0.4s", EXAMPLE))


class Guards(Test):
    def test_only_its_own_pages_are_served_and_only_to_who_has_the_token(self):
        server = Server(self, "view", EXAMPLE)
        home = server.address.path
        self.assertEqual(server.address.hostname, "127.0.0.1")
        self.assertNotEqual(home, Server(self, "view", EXAMPLE).address.path)
        for path, host, status in [
            (home, "localhost:9", 200), ("/", "127.0.0.1", 403), ("/chart", "127.0.0.1", 403),
            (home[:-2] + "x/", "127.0.0.1", 403), (home[:-3] + "/", "127.0.0.1", 403),
            (home, "example.org", 403), (home, "127.0.0.1.example.org", 403),
            (home, "localhost:1@example.org", 403),
            (home + "hog.dat", "127.0.0.1", 404), (home + "../" + home, "127.0.0.1", 404),
            (home + "pieces?start=0&end=1&step=1&tracks=99999", "127.0.0.1", 400),
            (home + "totals?start=x", "127.0.0.1", 400),
        ]:
            with self.subTest(path=path, host=host):
                self.assertEqual(server.call(path, Host=host).status, status)
        self.assertEqual(server.call(home, "POST").status, 405)
        with open("/proc/net/tcp") as table:
            listening = [line.split()[1] for line in table if line.split()[3] == "0A"]
        self.assertEqual([at for at in listening if at.endswith(f":{server.address.port:04X}")],
                         [f"0100007F:{server.address.port:04X}"])

    def test_the_browser_gets_a_ticket_that_works_once(self):
        browser = self.file(f'#!/bin/sh\ncd {self.folder} && echo "$1" >t && mv t opened\n', "browser")
        browser.chmod(0o755)
        server = Server(self, "view", EXAMPLE, env={"BROWSER": str(browser)})
        self.wait_until((self.folder / "opened").exists)
        ticket = urlsplit((self.folder / "opened").read_text().strip()).path
        self.assertNotEqual(ticket, server.address.path)
        self.assertEqual(server.call(ticket).getheader("Location"), server.address.path)
        self.assertEqual(server.call(ticket).status, 403)

    def test_a_taken_port_is_refused(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            self.assert_refused("choose another --port", "view", "--port", taken.getsockname()[1], EXAMPLE)

    def test_it_ends_on_a_signal_and_leaves_nothing(self):
        for number in signal.SIGINT, signal.SIGTERM:
            with open(EXAMPLE, "rb") as trace, subprocess.Popen(["gzip"], stdin=trace,
                                                                stdout=subprocess.PIPE) as pipe:
                server = Server(self, "view", "-", stdin=pipe.stdout, env={"TMPDIR": str(self.folder)})
            server.chart()
            self.assertEqual(server.stop(number), 0)
            self.assertEqual(os.listdir(self.folder), [])


class Files(Test):
    def test_a_file_is_replaced_whole_or_not_at_all(self):
        page = self.file("good", "page.html")
        self.assert_refused("page.html: File too large", "view", "-o", page, EXAMPLE,
                            preexec_fn=limited(FSIZE=9999))
        self.assert_refused("is not a trace", "view", "-o", page, ROOT / "LICENSE")
        self.assertEqual((os.listdir(self.folder), page.read_text()), (["page.html"], "good"))
        page.chmod(0o600)
        self.run_whylate("view", "-o", page, EXAMPLE)
        self.assertEqual((page.read_text()[:15], page.stat().st_mode & 0o777), ("<!DOCTYPE html>", 0o600))
        self.assert_refused("No space left", "view", "-o", "/dev/full", EXAMPLE)

    def test_an_interrupt_leaves_no_part_of_a_file(self):
        trace = self.file(Dat(Simulation(1, steps=40_000).events).v6())
        with subprocess.Popen([program(), "view", "-o", self.folder / "page.html", trace],
                              stderr=subprocess.DEVNULL) as process:
            self.wait_until(lambda: process.poll() is not None or len(os.listdir(self.folder)) > 1)
            self.assertEqual(len(os.listdir(self.folder)), 2)
            process.send_signal(signal.SIGINT)
        self.assertIn(process.returncode, (0, -signal.SIGINT))
        expected = ["trace"] if process.returncode else ["page.html", "trace"]
        self.assertEqual(sorted(os.listdir(self.folder)), expected)

    def test_the_trace_is_never_replaced(self):
        trace = self.file(EXAMPLE.read_bytes())
        (self.folder / "link").symlink_to(trace)
        for target, source in (trace, trace), (self.folder / "link", trace), (trace, self.folder):
            self.assert_refused("", "view", "-o", target, source)
        self.assertEqual(trace.read_bytes(), EXAMPLE.read_bytes())

    def test_it_is_the_same_for_any_jobs_and_tells_nothing_of_where_the_trace_lay(self):
        trace = self.file(Simulation(3, steps=20_000), "secret/trace")
        pages = [self.text("view", "-o", "/dev/stdout", "--jobs", jobs, trace) for jobs in (1, 4)]
        self.assertEqual(*pages)
        chart = zlib.decompress(base64.b64decode(re.search(r'class="chunk-chart">([^<]*)', pages[0])[1]))
        self.assertIn(b'"trace"', chart)
        self.assertNotIn(b"secret", chart)

    def test_a_directory_gives_a_flame_graph_its_title(self):
        folder = self.file({"trace.dat": EXAMPLE.read_bytes()}, "nightly")
        self.assertIn('{"title":"nightly",', self.text("flame", "-o", "-", f"{folder}/"))

    def test_a_pair_is_no_more_readable_than_either_and_replaces_neither(self):
        first, second = self.file(EXAMPLE.read_bytes(), "a.dat"), self.file(EXAMPLE.read_bytes(), "b.dat")
        os.chmod(second, 0o600)
        self.run_whylate("view", "-o", self.folder / "pair.html", first, second)
        self.assertEqual(os.stat(self.folder / "pair.html").st_mode & 0o077, 0)
        self.assert_refused("b.dat", "view", "-o", second, first, second)
        self.assert_refused("two for a comparison", "view", "-o", "-", first, second, first)
