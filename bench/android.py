"""Writes a long Android trace as atrace prints it: an app that draws at 120 Hz, and calls a service."""

import random
from collections.abc import Iterator
from pathlib import Path

PERIOD_US = 8333
Thread = tuple[str, int, int]  # its name, tid and pid
Line = tuple[int, int, Thread, str]  # its time, CPU, thread and text

IDLE: Thread = ("<idle>", 0, 0)
APP: Thread = ("example.gallery", 900, 900)
RENDER: Thread = ("RenderThread", 901, 900)
LOADER: Thread = ("loader", 902, 900)
SERVER: Thread = ("binder:500_1", 501, 500)
FLINGER: Thread = ("surfaceflinger", 300, 300)
OTHERS: list[Thread] = [(f"service{n}", 2000 + n, 2000 + n // 8 * 8) for n in range(200)]


def switch(time: int, cpu: int, prev: Thread, to: Thread) -> Line:
    return time, cpu, prev, (f"sched_switch: prev_comm={prev[0]} prev_pid={prev[1]} prev_prio=120 "
                             f"prev_state={'RS'[prev != IDLE]} ==> next_comm={to[0]} next_pid={to[1]} "
                             "next_prio=120")


def job(start: int, end: int, cpu: int, thread: Thread, waker: Thread = IDLE, at: int = -1) -> list[Line]:
    waking = f"sched_waking: comm={thread[0]} pid={thread[1]} prio=120 target_cpu={cpu:03}"
    return [(start - 15, cpu if at < 0 else at, waker, waking), switch(start, cpu, IDLE, thread),
            switch(end, cpu, thread, IDLE)]


def slices(start: int, end: int, cpu: int, thread: Thread, *names: str) -> Iterator[Line]:
    """Each lies within the one before."""
    for depth, name in enumerate(names):
        yield start + depth, cpu, thread, f"tracing_mark_write: B|{thread[2]}|{name}"
        yield end - depth, cpu, thread, f"tracing_mark_write: E|{thread[2]}"


def binder(sent: int, received: int, number: int, sides: list[tuple[int, Thread]]) -> Iterator[Line]:
    to, is_reply = sides[1][1], number % 2
    yield sent, *sides[0], (f"binder_transaction: transaction={number} dest_node=7 dest_proc={to[2]} "
                            f"dest_thread={to[1] * is_reply} reply={is_reply} flags=0x10 code=0x1")
    yield received, *sides[1], f"binder_transaction_received: transaction={number}"


def frame(number: int, chance: random.Random) -> Iterator[Line]:
    """One in a hundred has a slow call, and takes two periods."""
    reply = 900 + chance.randrange(300) + PERIOD_US * (number % 100 == 98)
    unlock, drawn = reply + 400, reply + 1500
    yield from job(20, 300, 3, FLINGER)
    yield 30, 3, FLINGER, f"tracing_mark_write: C|300|VSYNC-app|{number % 2}"
    for other in range(6):
        start = 100 + 1300 * other + chance.randrange(500)
        yield from job(start, start + 100 + chance.randrange(600), 4 + other % 4, chance.choice(OTHERS))
    if number % 100 == 99:
        return
    yield from job(60, 520, 0, APP, FLINGER, 3) + job(530, reply, 2, SERVER, APP, 0)
    yield from job(reply + 5, reply + 200, 0, APP, SERVER, 2) + job(reply + 50, unlock, 2, LOADER)
    yield from job(unlock + 5, drawn, 0, APP, LOADER, 2) + job(drawn - 100, drawn + 2000, 1, RENDER, APP, 0)
    yield from slices(70, drawn - 10, 0, APP, f"Choreographer#doFrame {number + 1}", "traversal", "measure")
    yield from binder(500, 540, 2 * number + 2, [(0, APP), (2, SERVER)])
    yield from slices(550, reply - 40, 2, SERVER, "AIDL::java::IWindowSession::relayout::server", "layout")
    yield from binder(reply - 30, reply + 10, 2 * number + 3, [(2, SERVER), (0, APP)])
    yield from slices(reply + 190, unlock + 10, 0, APP, "monitor contention with owner loader (902) at void "
                      "a.Cache.fill()(Cache.java:9) waiters=0 blocking from int a.Cache.get()(Cache.java:4)")
    yield from slices(drawn - 90, drawn + 1990, 1, RENDER, f"DrawFrames {number + 1}", "flush", "queueBuffer")


def write_android(path: Path, frames: int) -> None:
    chance = random.Random(1)
    lines: list[Line] = []
    with open(path, "w") as file:
        file.write("# tracer: nop\n#\n")
        for number in range(frames):
            lines += [(time + number * PERIOD_US, cpu, thread, text)
                      for time, cpu, thread, text in frame(number, chance)]
            if number % 100 == 99:
                file.writelines(f"{name:>16}-{tid:<5} ({pid or '-----':>5}) [{cpu:03}] d..2 "
                                f"{1000 + time / 1e6:.6f}: {text}\n"
                                for time, cpu, (name, tid, pid), text in sorted(lines))
                lines = []
