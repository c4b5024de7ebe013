"""What the benchmarks share: their files, and how a command is timed."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from android import write_android
from big_machine import write_big_machine
from repeat import repeat_dat

ROOT = Path(__file__).resolve().parents[1]
RECORDINGS = Path(os.environ.get("WHYLATE_SHARED", ROOT.parent / "shared")) / "traces" / "bench"
WORK = ROOT / "build" / "bench"
RECORDING_NS = 201 * 10**9


def make(name: str, command: list[str]) -> None:
    if not (WORK / name).exists():
        with open(WORK / "partial", "wb") as partial:
            subprocess.run(command, stdout=partial, check=True)
        (WORK / "partial").rename(WORK / name)


def record_calls(name: str, times: int) -> None:
    if not (WORK / name).exists():
        subprocess.run(["cc", "-pg", "-o", "calls", str(ROOT / "bench" / "calls.c")], cwd=WORK, check=True)
        # With no events, it asks nothing of the kernel's tracing.
        subprocess.run(["uftrace", "record", "--no-event", "--no-sched", "-d", name, "./calls", str(times)],
                       cwd=WORK, check=True)


def prepare() -> None:
    if not RECORDINGS.is_dir():
        sys.exit(f"No recordings in {RECORDINGS}; set WHYLATE_SHARED to the trace collection.")
    WORK.mkdir(exist_ok=True)
    make("trace.dat", ["zstd", "-dc", "--long", str(RECORDINGS / "trace.dat.zst")])
    make("perf.data", ["zstd", "-dc", "--long", str(RECORDINGS / "perf.data.zst")])
    if not (WORK / "lttng").exists():
        archive = str(RECORDINGS / "lttng.tar.zst")
        subprocess.run(["tar", "-I", "zstd --long", "-C", str(WORK), "-xf", archive], check=True)
    record_calls("uftrace.data", 1)
    if not (WORK / "trace-x10.dat").exists():
        repeat_dat(WORK / "trace.dat", WORK / "partial", 10, RECORDING_NS)
        (WORK / "partial").rename(WORK / "trace-x10.dat")
    if not (WORK / "stacks" / "kallsyms").exists():
        subprocess.run([ROOT / "tests/guest/boot", "linux-image-amd64", ROOT / "bench/record-stacks",
                        WORK / "stacks", "/usr/bin/perf"], check=True)
    if not (WORK / "everything" / "trace.dat").exists():
        subprocess.run([ROOT / "tests/guest/boot", "linux-image-amd64", ROOT / "bench/record-everything",
                        WORK / "everything", "/usr/bin/perf", ROOT / "build/whylate"], check=True)
    if not (WORK / "128" / "trace.dat").exists():
        write_big_machine(WORK / "128", 1500)
    if not (WORK / "android.txt").exists():
        write_android(WORK / "partial", 40_000)
        (WORK / "partial").rename(WORK / "android.txt")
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
