"""Traces of an Android phone: an app, its RenderThread, and system_server. Times are microseconds."""

from .events import ORIGIN
from .scenes import Scene
from .write_android import field, perfetto, process_tree, systrace
from .write_text import ftrace

APP, RENDER, WORKER, SYSTEM, SERVER, FLINGER = 100, 101, 102, 200, 201, 300
PACKAGE = "com.example.gallery"
PROCESSES = {APP: PACKAGE, SYSTEM: "system_server"}


class Phone(Scene):
    """The app's main thread runs on CPU 0, its RenderThread on 1, and others on 2 and 3."""

    def __init__(self):
        super().__init__(names={APP: PACKAGE[-15:], RENDER: "RenderThread", WORKER: "loader",
                                SYSTEM: "system_server", SERVER: "binder:200_1", FLINGER: "surfaceflinger"},
                         pids={RENDER: APP, WORKER: APP, SERVER: SYSTEM})

    def marker(self, time, cpu, tid, letter, *parts):
        return self.mark(time, "|".join(map(str, (letter, self.pids.get(tid, tid), *parts))), cpu, by=tid)

    def slice(self, start, end, name, tid=APP, cpu=0):
        return self.marker(start, cpu, tid, "B", name).marker(end, cpu, tid, "E")

    def vsyncs(self, period, count):
        for number in range(count):
            self.marker(number * period, 3, FLINGER, "C", "VSYNC-app", number % 2)
        return self

    def frame(self, start, work=2000, draw=1000, number="", pause=None, state="S", by=None):
        """The main thread is off its CPU during `pause`. The frame lasts work + draw."""
        begin, end = start + 20, start + 20 + work
        self.wake(start, APP, 0).slice(begin, end, f"Choreographer#doFrame {number}".strip())
        if pause:
            self.run(start + 10, pause[0], APP, 0, state).wake(pause[1] - 10, APP, 0, by)
        self.run(pause[1] if pause else start + 10, end + 10, APP, 0)
        self.wake(end - 100, RENDER, 1, by=(APP, 0)).run(end - 90, end + draw + 10, RENDER, 1)
        return self.slice(end - 50, end + draw, f"DrawFrames {number}" if number else "DrawFrame", RENDER, 1)

    def smooth(self, count=30, period=16_667, skip=()):
        for number in range(count):
            if number not in skip:
                self.frame(number * period)
        return self.vsyncs(period, count)

    def transaction(self, time, cpu, tid, number, to_pid, to_tid=0, reply=0, flags=0x10):
        return self.add(time, cpu, "binder_transaction", by=tid, debug_id=number, target_node=7,
                        to_proc=to_pid, to_thread=to_tid, reply=reply, code=1, flags=flags)

    def received(self, time, cpu, tid, number):
        return self.add(time, cpu, "binder_transaction_received", by=tid, debug_id=number)

    def call(self, start, end, number=50, interface="IPackageManager::getPackageInfo"):
        """The main thread must pause from start + 20 to end - 10, and be woken by the server."""
        self.transaction(start, 0, APP, number, SYSTEM).wake(start + 5, SERVER, 2, by=(APP, 0))
        self.run(start + 30, end, SERVER, 2).received(start + 40, 2, SERVER, number)
        self.slice(start + 50, end - 50, f"AIDL::java::{interface}::server", SERVER, 2)
        return self.transaction(end - 40, 2, SERVER, number + 1, APP, APP, 1, 0).received(end, 0, APP,
                                                                                          number + 1)

    def as_text(self):
        text = ftrace(self.in_order(), tgid=True).replace("print: ip=1 buf=", "tracing_mark_write: ")
        return systrace(text, PROCESSES)

    def as_perfetto(self, *more):
        processes = field(2, b"".join(field(1, field(1, pid) + field(3, name)) for pid,
                                      name in PROCESSES.items()))
        threads = process_tree({tid: self.pids.get(tid, tid) for tid in self.names})
        return perfetto(self.in_order(), more=[processes, threads, *more])


def at(time):
    """A packet's timestamp."""
    return field(8, ORIGIN + round(time * 1000))


def frame_timeline(kind, cookie, number, start, end, jank=0):
    """The two packets of an app's expected (3) or actual (4) frame."""
    body = field(1, cookie) + field(2, number) + field(4, APP) + field(9, jank) * bool(jank)
    return [at(start) + field(76, field(kind, body)), at(end) + field(76, field(5, field(1, cookie)))]


def thread_track(track, tid):
    return field(60, field(1, track) + field(4, field(1, APP) + field(2, tid)))


def track_event(time, kind, track, *parts):
    """It begins (1) or ends (2) a slice."""
    return at(time) + field(11, field(9, kind) + field(11, track) + b"".join(parts))
