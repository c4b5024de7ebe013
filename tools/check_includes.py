#!/usr/bin/env python3
"""Fails if a source file includes a header from a folder that its own may not use."""

import re
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"
# As in docs/architecture.md. A folder may also use whatever those that it names may use.
USES: dict[str, list[str]] = {
    "base": [],
    "event": ["base"],
    "formats": ["event"],
    "model": ["event"],
    "timeline": ["model"],
    "analysis": ["timeline"],
    "report": ["analysis"],
    "serve": ["base"],
    "record": ["formats", "analysis"],
    "cli": ["report", "serve", "record"],
}


def allowed(folder: str) -> set[str]:
    return {folder}.union(*(allowed(used) for used in USES[folder]))


def main() -> int:
    faults = [
        f"src/{path.relative_to(SOURCE)}: may not include from {included}/"
        for path in sorted(SOURCE.glob("*/**/*.[ch]"))
        for included in re.findall(r'^#include "(\w+)/', path.read_text(), re.M)
        if included not in allowed(path.relative_to(SOURCE).parts[0])
    ]
    for fault in faults:
        print(fault)
    return len(faults) > 0


if __name__ == "__main__":
    sys.exit(main())
