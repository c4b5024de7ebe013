#!/usr/bin/env python3
"""run.py BUILD_FOLDER SECONDS [TARGET...]: fuzzes each target, and keeps what it finds in found/."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.fuzzing import FOUND, TARGETS, as_bytes  # noqa: E402


def fuzz(build, seconds, name):
    place = build / "runs" / name
    corpus = place / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[name].seeds()):
        (corpus / f"seed-{number}").write_bytes(as_bytes(seed))
    with open(place / "log", "w") as log:
        result = subprocess.run(
            [build / "fuzzer", corpus, f"-max_total_time={seconds}", "-timeout=20", "-malloc_limit_mb=512",
             "-close_fd_mask=3", "-print_final_stats=1", f"-artifact_prefix={FOUND}/{name}-",
             "-report_slow_units=99"],
            cwd=place, stderr=log,
            env={**os.environ, "WHYLATE_FUZZ_COMMANDS": "\n".join(TARGETS[name].commands)})
    runs = re.findall(r"number_of_executed_units: (\d+)", (place / "log").read_text(errors="replace"))
    outcome = f"a finding; see {place / 'log'}" if result.returncode else "nothing found"
    print(f"{name}: {''.join(runs) or 0} runs, {outcome}", flush=True)
    return result.returncode


def main(build, seconds, *names):
    FOUND.mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return any(list(pool.map(partial(fuzz, Path(build).resolve(), seconds), names or TARGETS)))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
