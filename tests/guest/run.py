#!/usr/bin/env python3
"""run.py PROGRAM [KERNEL...]: runs each script on each kernel in QEMU, and judges what it leaves."""

import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from check_incidents import Incidents
from check_recordings import Recordings

HERE = Path(__file__).resolve().parent
KERNELS = {"6.1": "linux-image-amd64", "6.12": "linux-image-6.12-amd64", "6.1-rt": "linux-image-rt-amd64"}


def main():
    program = HERE.parents[1] / "build" / "guest" / "whylate"
    program.parent.mkdir(parents=True, exist_ok=True)
    os.environ["WHYLATE"] = str(shutil.copy(sys.argv[1], program))
    passed = failed = 0
    for kernel in sys.argv[2:] or KERNELS:
        # On PREEMPT_RT, the hog of plant.c holds up the thread that runs timers, so nobody waits.
        for tests in [Incidents] if kernel.endswith("-rt") else [Recordings, Incidents]:
            tests.kernel = kernel
            tests.results = HERE.parents[1] / "build" / "guest" / f"{tests.script}-{kernel}"
            shutil.rmtree(tests.results, ignore_errors=True)
            subprocess.run([HERE / "boot", KERNELS[kernel], HERE / tests.script, tests.results, program,
                            "/usr/bin/perf", "/usr/bin/setpriv"], check=True)
            result = unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(tests))
            failed += len(result.failures + result.errors)
            passed += result.testsRun - len(result.failures + result.errors)
    print(f"{passed} passed, {failed} failed")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
