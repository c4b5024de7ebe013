#!/usr/bin/env python3
"""scale.py PROGRAM: how time and memory grow when a trace of each kind is ten times as long."""

import os
import resource
import subprocess
import sys
from pathlib import Path

from measure import RECORDING_NS, RECORDINGS, ROOT, WORK, make, prepare, record_calls, resident_megabytes, run
from repeat import repeat_ctf, repeat_perf

ROUNDS = 3
SHAPES = {"steady": 17_500_000, "cpus": 2_000_000, "short-lived": 200_000, "runnable": 2_000_000,
          "starved": 2_000_000, "names": 1_000_000}
PAIRS = [
    ("trace.dat", "trace-x10.dat"), ("perf.data", "perf-x10.data"), ("lttng", "lttng-x10"),
    ("uftrace.data", "uftrace-x10.data"), *((f"{shape}-tenth.txt", f"{shape}.txt") for shape in SHAPES),
]
# The shapes of the trace collection's own generator, with their threads at full size.
CROWDS = {"ring": 5000, "xring": 5000, "queue": 5000, "rtqueue": 500, "pool": 1000, "herd": 1000,
          "forks": 1000, "frames": 1000, "cpus": 500}
CROWD_STEPS = 200_000
COMMANDS = ["stats", "stats --every 10ms", "hist", "log", "top --by thread --limit 1", "top --every 1ms",
            "blame",
            "blame --by cause", "blame --by thread --limit 3", "summary", "why --every 10ms --limit 1",
            "why --of waits", "stats --of rounds", "flame", "check --assert max<1000s", "info", "events",
            "export -o out.pftrace", "view -o out.html"]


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
    subprocess.run(["cc", "-O2", "-o", WORK / "crowds", RECORDINGS.parents[1] / "faults" / "shapes.c"],
                   check=True)
    for shape, threads in CROWDS.items():
        for name, part in (f"crowd-{shape}-tenth.txt", 10), (f"crowd-{shape}.txt", 1):
            make(name, [str(WORK / "crowds"), shape, str(CROWD_STEPS // part), str(threads // part)])


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report_crowds(program: str) -> None:
    print(f"\nWith ten times the events and threads:\n\n{'':50}{'CPU ms':>8}{'Growth':>8}{'Over stats':>12}")
    os.chdir(WORK)
    for shape in *(f"crowd-{shape}" for shape in CROWDS), "cpus", "short-lived", "runnable", "starved":
        times = [[min(cpu_seconds([program, *words.split(), name]) for _ in range(ROUNDS))
                  for name in (f"{shape}-tenth.txt", f"{shape}.txt")]
                 for words in COMMANDS]
        for words, (tenth, whole) in zip(COMMANDS, times):
            print(f"{words + ', ' + shape:50}{whole * 1000:8.0f}{whole / tenth:8.1f}"
                  f"{whole / times[0][1]:12.1f}" + "  over 13" * (whole > 13 * tenth)
                  + "  over 25" * (whole > 25 * times[0][1]), flush=True)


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
    for words in "stats", "hist", "top", "blame", "blame --by cause", "summary", "why":
        report(f"{words} --every 10ms",
               [[program, *words.split(), "--every", "10ms", str(WORK / name)] for name in PAIRS[0]])
    report("view -o",
           [[program, "view", "-o", str(WORK / "out.html"), str(WORK / name)] for name in PAIRS[0]])
    report("stats, from a pipe", [["sh", "-c", 'cat "$1" | "$0" stats -', program, str(WORK / name)]
                                  for name in PAIRS[0]])
    report_crowds(program)


if __name__ == "__main__":
    main()
