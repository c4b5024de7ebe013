#!/usr/bin/env python3
"""run.py BUILD_FOLDER... [-k WORD]: runs every test against the program in each folder."""

import argparse
import io
import multiprocessing
import os
import re
import subprocess
import sys
import unittest
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
SANITIZER_STATUS = "exitcode=99"


def test_names(suite):
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from test_names(item)
        else:
            yield item.id()


def run_test(job):
    build, name = job
    os.environ["WHYLATE"] = str(build / "whylate")
    log = io.StringIO()
    result = unittest.TextTestRunner(log).run(unittest.defaultTestLoader.loadTestsFromName(name))
    if not result.wasSuccessful():
        return "failed", f"FAILED with {build.name}: {name}\n{log.getvalue()}"
    return ("skipped" if result.skipped else "passed"), ""


def run_tap(words, counts, cwd=None, **env):
    """Runs tests that report in the Test Anything Protocol."""
    result = subprocess.run(words, capture_output=True, text=True, cwd=cwd, env={**os.environ, **env})
    failed = len(re.findall(r"^not ok \d", result.stdout, re.M))
    counts["passed"] += len(re.findall(r"^ok \d", result.stdout, re.M))
    counts["failed"] += max(failed, result.returncode != 0)
    if result.returncode:
        print(f"FAILED: {words[-1]}\n{result.stdout}{result.stderr}")


def run_page_tests(build, counts):
    viewer = HERE.parent / "viewer"
    if (viewer / "node_modules").is_dir() or os.environ.get("CI"):
        for name in "page", "findings", "faults", "firefox":
            run_tap(["node", "--test-reporter=tap", f"tests/{name}.js"], counts, viewer,
                    WHYLATE=build / "whylate")
    else:
        counts["skipped"] += 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("-k", default="", help="only tests whose name has this word")
    parser.add_argument("--threads", type=lambda path: Path(path).resolve(), nargs="*", default=[],
                        help="a build with ThreadSanitizer, for the tests of threads alone")
    arguments = parser.parse_args()
    for sanitizer in "ASAN", "UBSAN", "TSAN":
        os.environ[f"{sanitizer}_OPTIONS"] = f"halt_on_error=1:{SANITIZER_STATUS}"
    # It would wait a second for the spare worker threads.
    os.environ["TSAN_OPTIONS"] += ":atexit_sleep_ms=0"
    loader = unittest.TestLoader()
    names = [name for name in test_names(loader.discover(HERE)) if arguments.k in name]
    if loader.errors:
        sys.exit("\n".join(loader.errors))
    counts = Counter()
    jobs = [(build, name) for name in names for build in arguments.builds]
    jobs += [(build, name) for name in names for build in arguments.threads if name.startswith("test_jobs.")]
    with multiprocessing.Pool() as pool:
        for outcome, report in pool.imap_unordered(run_test, jobs):
            counts[outcome] += 1
            print(report, end="", flush=True)
    for build in arguments.builds:
        for program in sorted(build.glob("tests/unit/*-test")):
            if arguments.k in program.name:
                run_tap([program], counts, CMOCKA_MESSAGE_OUTPUT="TAP")
    if arguments.k in "page":
        run_page_tests(arguments.builds[-1], counts)
    if counts["skipped"]:
        print(f"{counts['skipped']} skipped, for want of a peer, WHYLATE_SHARED or `make page-tools`")
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    return bool(counts["failed"]) or not counts["passed"]


if __name__ == "__main__":
    sys.exit(main())
