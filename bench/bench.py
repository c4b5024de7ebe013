#!/usr/bin/env python3
"""bench.py PROGRAM: runs whylate and its peers in turn, and prints ratios."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from measure import ROOT, WORK, prepare, resident_megabytes, run

ROUNDS = int(os.environ.get("ROUNDS", "7"))

# The trace, our command, the peer's, and the least that the peer's time over ours should be.
RACES = [
    ("trace.dat", "stats", "trace-cmd report --profile -i", 12),
    ("perf.data", "stats", "perf sched timehist -s -i", 6),
    ("lttng", "stats", "babeltrace2 -o dummy", 35),
    ("report.txt", "stats", "grep -c sched_switch", 1.1),
    ("uftrace.data", "stats --of calls", "uftrace report --no-pager -d", 12),
    ("trace.dat", "summary", "trace-cmd report --profile -i", 4),
    ("stacks/perf.data", "summary --kallsyms KALLSYMS", "perf sched timehist -s --kallsyms KALLSYMS -i", 5),
    *((name, words, peer, 0) for words in ("stats", "summary") for name, peer in [
        ("128/trace.dat", "trace-cmd report --profile -i"), ("128/perf.data", "perf sched timehist -s -i"),
        ("everything/trace.dat", "trace-cmd report --profile -i")]),
    ("trace.dat", "events", "trace-cmd report -i", 6),
    ("perf.data", "log", "perf sched timehist -i", 3),
    ("small.dat", "summary", "trace-cmd report -i", 1),
    ("trace.dat", "events --begin +100s --end +100.01s", "whylate stats", 3),
    ("trace.dat", "stats --jobs 2", "whylate stats --jobs 1", 1),
]
# The trace, our command, and the most that its time over that of `stats` should be, or 0.
MULTIPLES = [
    ("trace.dat", "stats --end +1s", 0),
    ("trace.pftrace", "stats", 2),
    ("trace.dat", "blame", 0),
    ("trace.dat", "hist --blame", 0),
    ("trace.dat", "why", 0),
    ("trace.dat", "summary", 3),
    ("trace.dat", "blame --by cause", 3),
    ("trace.dat", "stats --every 10ms", 3),
    ("trace.dat", "export -o EXPORT", 10),
    ("trace.dat", "view -o PAGE", 15),
    *((name, f"stats --of {subject}", 2) for name in ("android.txt", "android.pftrace")
      for subject in ("rounds --kind frame", "binder", "locks", "calls")),
]


def read(trace: Path) -> float:
    """The time to merely read it."""
    buffer = bytearray(128 << 10)
    start = time.perf_counter()
    for path in filter(Path.is_file, [trace, *trace.rglob("*")]):
        with open(path, "rb", buffering=0) as file:
            while file.readinto(buffer):
                pass
    return time.perf_counter() - start


def command(program: str, words: str, name: str) -> list[str]:
    stand_ins = {"whylate": program, "KALLSYMS": WORK / "stacks/kallsyms", "EXPORT": WORK / "out.pftrace",
                 "PAGE": WORK / "out.html"}
    return [*(str(stand_ins.get(word, word)) for word in words.split()), str(WORK / name)]


def race(ours: list[str], peer: list[str]) -> list[float]:
    """The median milliseconds of each, and of reading our trace. The first round warms the cache."""
    times = [(run(ours), run(peer), read(Path(ours[-1]))) for _ in range(ROUNDS + 1)][1:]
    # What one race has written must not be flushed during the next.
    os.sync()
    return [statistics.median(side) * 1000 for side in zip(*times)]


def shown(words: str) -> str:
    return words.replace(" --kallsyms KALLSYMS", "").replace(" --no-pager", "")


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    prepare()
    shutil.copy(ROOT / "examples" / "before.dat", WORK / "small.dat")
    for source, export in ("trace.dat", "trace.pftrace"), ("android.txt", "android.pftrace"):
        run([program, "export", "-o", str(WORK / export), str(WORK / source)])
    os.sync()
    print(f"Median of {ROUNDS} rounds, each running both, with a warm cache on {os.cpu_count()} cores.\n")
    print(f"{'Trace':22}{'whylate':37}{'ms':>5}{'MB':>5}{'Read ms':>9}  {'Peer':30}{'ms':>6}"
          f"{'Peer/ours':>11}")
    for name, words, peer_words, least in RACES:
        ours = command(program, f"whylate {words}", name)
        our_ms, peer_ms, read_ms = race(ours, command(program, peer_words, name))
        print(f"{name:22}{shown(words):37}{our_ms:5.0f}{resident_megabytes(ours):5.0f}{read_ms:9.0f}  "
              f"{shown(peer_words):30}{peer_ms:6.0f}{peer_ms / our_ms:11.2f}"
              + f"  short of {least}" * (peer_ms < least * our_ms), flush=True)
    print(f"\n{'Trace':22}{'whylate':37}{'ms':>5}{'MB':>5}{'stats ms':>10}{'Ours/stats':>12}")
    for name, words, most in MULTIPLES:
        ours = command(program, f"whylate {words}", name)
        our_ms, stats_ms, _ = race(ours, command(program, "whylate stats",
                                                 name.replace("trace.pftrace", "trace.dat")))
        print(f"{name:22}{words:37}{our_ms:5.0f}{resident_megabytes(ours):5.0f}{stats_ms:10.0f}"
              f"{our_ms / stats_ms:12.2f}" + f"  over {most}" * (0 < most * stats_ms < our_ms), flush=True)
    print(flush=True)
    traces = [str(WORK / name) for name in ("trace.dat", "trace-x10.dat")]
    subprocess.run(["node", str(ROOT / "viewer/bench/view.js"), *traces],
                   env={**os.environ, "WHYLATE": program},
                   check=True)


if __name__ == "__main__":
    main()
