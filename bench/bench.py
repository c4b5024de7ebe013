#!/usr/bin/env python3
"""bench.py PROGRAM: runs whylate and its peers in turn, and prints ratios."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from repeat import repeat_dat

ROUNDS = int(os.environ.get("ROUNDS", "7"))
ROOT = Path(__file__).resolve().parents[1]
RECORDINGS = Path(os.environ.get("WHYLATE_SHARED", ROOT.parent / "shared")) / "traces" / "bench"
WORK = ROOT / "build" / "bench"


@dataclass
class Race:
    trace: str
    ours: str
    peer: str


RACES = [
    Race("trace.dat", "stats", "trace-cmd report --profile -i"),
    Race("report.txt", "stats", "grep -c sched_switch"),
    Race("perf.data", "stats", "perf sched timehist -s -i"),
    Race("lttng", "stats", "babeltrace2 -o dummy"),
    Race("uftrace.data", "stats --of calls", "uftrace report --no-pager -d"),
    Race("trace.dat", "blame", "whylate stats"),
    Race("trace.dat", "hist --blame", "whylate stats"),
    Race("trace.dat", "why", "whylate stats"),
    Race("trace.dat", "summary", "whylate stats"),
]


def make(name: str, command: list[str]) -> None:
    if not (WORK / name).exists():
        with open(WORK / "partial", "wb") as partial:
            subprocess.run(command, stdout=partial, check=True)
        (WORK / "partial").rename(WORK / name)


def prepare() -> None:
    if not RECORDINGS.is_dir():
        sys.exit(f"No recordings in {RECORDINGS}; set WHYLATE_SHARED to the trace collection.")
    WORK.mkdir(exist_ok=True)
    make("trace.dat", ["zstd", "-dc", "--long", str(RECORDINGS / "trace.dat.zst")])
    make("perf.data", ["zstd", "-dc", "--long", str(RECORDINGS / "perf.data.zst")])
    if not (WORK / "lttng").exists():
        archive = str(RECORDINGS / "lttng.tar.zst")
        subprocess.run(["tar", "-I", "zstd --long", "-C", str(WORK), "-xf", archive], check=True)
    if not (WORK / "uftrace.data").exists():
        subprocess.run(["cc", "-pg", "-o", "calls", str(ROOT / "bench" / "calls.c")], cwd=WORK, check=True)
        # With no events, it asks nothing of the kernel's tracing.
        subprocess.run(["uftrace", "record", "--no-event", "--no-sched", "./calls"], cwd=WORK, check=True)
    if not (WORK / "trace-x10.dat").exists():
        repeat_dat(WORK / "trace.dat", WORK / "partial", 10, 201 * 10**9)
        (WORK / "partial").rename(WORK / "trace-x10.dat")
    make("report.txt", ["trace-cmd", "report", "-t", "-i", str(WORK / "trace.dat")])


def run(command: list[str]) -> float:
    # Not /dev/null, for which grep stops at its first match.
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        subprocess.run(
            command, stdout=output, stderr=output, env={**os.environ, "LC_ALL": "C"}, check=True
        )
        return time.perf_counter() - start


def resident_megabytes(command: list[str]) -> float:
    with tempfile.NamedTemporaryFile("r") as report:
        run(["/usr/bin/time", "-f", "%M", "-o", report.name, *command])
        return int(report.read()) / 1024


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    prepare()
    print(f"Median of {ROUNDS} rounds, each running both, with a warm cache on {os.cpu_count()} cores.\n")
    print(f"{'Trace':14}{'whylate':18}{'ms':>6}{'MB':>5}  {'Peer':32}{'ms':>6}{'Peer/ours':>11}")
    for race in RACES:
        trace = str(WORK / race.trace)
        ours = [program, *race.ours.split(), trace]
        peer = [program if word == "whylate" else word for word in race.peer.split()] + [trace]
        times = [(run(ours), run(peer)) for _ in range(ROUNDS + 1)][1:]
        our_ms, peer_ms = (statistics.median(side) * 1000 for side in zip(*times))
        print(
            f"{race.trace:14}{race.ours:18}{our_ms:6.0f}{resident_megabytes(ours):5.0f}  "
            f"{race.peer:32}{peer_ms:6.0f}{peer_ms / our_ms:11.2f}"
        )
    print(flush=True)
    traces = [str(WORK / name) for name in ("trace.dat", "trace-x10.dat")]
    subprocess.run(["node", str(ROOT / "viewer/bench/view.js"), *traces],
                   env={**os.environ, "WHYLATE": program},
                   check=True)


if __name__ == "__main__":
    main()
