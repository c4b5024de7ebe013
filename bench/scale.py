#!/usr/bin/env python3
"""scale.py PROGRAM: how time and memory grow when a trace of each kind is ten times as long."""

import subprocess
import sys
from pathlib import Path

from measure import RECORDING_NS, ROOT, WORK, make, prepare, record_calls, resident_megabytes, run
from repeat import repeat_ctf, repeat_perf

ROUNDS = 3
SHAPES = {"steady": 17_500_000, "cpus": 2_000_000, "short-lived": 200_000, "runnable": 2_000_000,
          "starved": 2_000_000, "names": 1_000_000}
PAIRS = [
    ("trace.dat", "trace-x10.dat"), ("perf.data", "perf-x10.data"), ("lttng", "lttng-x10"),
    ("uftrace.data", "uftrace-x10.data"), *((f"{shape}-tenth.txt", f"{shape}.txt") for shape in SHAPES),
]


def generate() -> None:
    prepare()
    record_calls("uftrace-x10.data", 10)
    if not (WORK / "perf-x10.data").exists():
        repeat_perf(WORK / "perf.data", WORK / "partial", 10, 2 * RECORDING_NS)
        (WORK / "partial").rename(WORK / "perf-x10.data")
    if not (WORK / "lttng-x10").exists():
        repeat_ctf(WORK / "lttng" / "kernel", WORK / "lttng-x10", 10, 2 * RECORDING_NS)
    subprocess.run(["cc", "-O2", "-o", WORK / "shapes", ROOT / "bench" / "shapes.c"], check=True)
    for shape, steps in SHAPES.items():
        make(f"{shape}-tenth.txt", [str(WORK / "shapes"), shape, str(steps // 10)])
        make(f"{shape}.txt", [str(WORK / "shapes"), shape, str(steps)])


def report(label: str, commands: list[list[str]]) -> None:
    sizes, times = zip(*((resident_megabytes(command), min(run(command) for _ in range(ROUNDS)))
                         for command in commands))
    print(f"{label:36}{times[1] * 1000:8.0f}{times[1] / times[0]:8.1f}{sizes[0]:8.0f}{sizes[1]:8.0f}",
          flush=True)


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    generate()
    print(f"The longer trace's time (best of {ROUNDS}), that over the shorter's, and the size for each.\n")
    print(f"{'':36}{'ms':>8}{'Growth':>8}{'MB':>8}{'MB x10':>8}")
    for pair in PAIRS:
        of_calls = pair[0].startswith(("uftrace", "names"))
        commands = ["stats --of calls", "summary"] if of_calls else ["stats", "blame", "summary"]
        for words in commands + ["blame --by cause"] * pair[0].startswith("runnable"):
            report(f"{words} {pair[1]}", [[program, *words.split(), str(WORK / name)] for name in pair])
    report("stats, from a pipe", [["sh", "-c", 'cat "$1" | "$0" stats -', program, str(WORK / name)]
                                  for name in PAIRS[0]])


if __name__ == "__main__":
    main()
