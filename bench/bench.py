#!/usr/bin/env python3
"""bench.py PROGRAM: runs whylate and its peers in turn, and prints ratios."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from measure import ROOT, WORK, prepare, resident_megabytes, run

ROUNDS = int(os.environ.get("ROUNDS", "7"))

# The trace, our command, and the peer's.
RACES = [
    ("trace.dat", "stats", "trace-cmd report --profile -i"),
    ("report.txt", "stats", "grep -c sched_switch"),
    ("perf.data", "stats", "perf sched timehist -s -i"),
    ("stacks/perf.data", "summary --kallsyms KALLSYMS", "perf sched timehist -s --kallsyms KALLSYMS -i"),
    ("lttng", "stats", "babeltrace2 -o dummy"),
    ("uftrace.data", "stats --of calls", "uftrace report --no-pager -d"),
    # Two cores against one, and the first second against the whole.
    ("trace.dat", "stats --jobs 2", "whylate stats --jobs 1"),
    ("trace.dat", "stats --end +1s", "whylate stats"),
    ("trace.dat", "blame", "whylate stats"),
    ("trace.dat", "hist --blame", "whylate stats"),
    ("trace.dat", "why", "whylate stats"),
    ("trace.dat", "summary", "whylate stats"),
    *((name, f"stats --of {subject}", "whylate stats") for name in ("android.txt", "android.pftrace")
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


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    stand_ins = {"whylate": program, "KALLSYMS": str(WORK / "stacks/kallsyms")}
    prepare()
    run([program, "export", "-o", str(WORK / "android.pftrace"), str(WORK / "android.txt")])
    print(f"Median of {ROUNDS} rounds, each running both, with a warm cache on {os.cpu_count()} cores.\n")
    print(f"{'Trace':18}{'whylate':18}{'ms':>6}{'MB':>5}  {'Peer':32}{'ms':>6}{'Peer/ours':>11}"
          f"{'Read ms':>9}")
    for name, words, peer_words in RACES:
        trace = str(WORK / name)
        ours = [program, *(stand_ins.get(word, word) for word in words.split()), trace]
        peer = [*(stand_ins.get(word, word) for word in peer_words.split()), trace]
        times = [(run(ours), run(peer), read(Path(trace))) for _ in range(ROUNDS + 1)][1:]
        our_ms, peer_ms, read_ms = (statistics.median(side) * 1000 for side in zip(*times))
        print(
            f"{name:18}{words.partition(' --kallsyms')[0]:18}{our_ms:6.0f}{resident_megabytes(ours):5.0f}  "
            f"{peer_words.replace(' --kallsyms KALLSYMS', ''):32}{peer_ms:6.0f}"
            f"{peer_ms / our_ms:11.2f}{read_ms:9.0f}"
        )
    print(flush=True)
    traces = [str(WORK / name) for name in ("trace.dat", "trace-x10.dat")]
    subprocess.run(["node", str(ROOT / "viewer/bench/view.js"), *traces],
                   env={**os.environ, "WHYLATE": program},
                   check=True)


if __name__ == "__main__":
    main()
