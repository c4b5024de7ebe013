#!/usr/bin/env python3
"""Fails if a source file includes from a folder that its own may not use, or in a circle."""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"
# As in docs/architecture.md. A folder may also use whatever those that it names may use.
USES: dict[str, list[str]] = {
    "base": [],
    "symbols": ["base"],
    "event": ["symbols"],
    "formats": ["event"],
    "model": ["event"],
    "engine": ["model"],
    "timeline": ["model"],
    "rounds": ["timeline"],
    "query": ["engine", "rounds"],
    "output": ["query"],
    "aggregate": ["query"],
    "session": ["aggregate", "output", "formats"],
    "why": ["session"],
    "report": ["why"],
    "chart": ["report"],
    "lttng": ["session"],
    "record": ["why"],
    "cli": ["chart", "lttng", "record"],
}


def allowed(folder: str) -> set[str]:
    return {folder}.union(*(allowed(used) for used in USES[folder]))


def main() -> int:
    faults: list[str] = []
    # A source file and its header count as one.
    uses: dict[str, set[str]] = {}
    for path in sorted(SOURCE.glob("*/**/*.[ch]")):
        own = path.relative_to(SOURCE)
        module = str(own.with_suffix(""))
        included = set(re.findall(r'^#include "([\w/]+)\.h"', path.read_text(), re.M))
        uses.setdefault(module, set()).update(included - {module})
        faults += [f"src/{own}: may not include {name}.h" for name in sorted(included)
                   if name.split("/")[0] not in allowed(own.parts[0])]
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        faults.append("these include each other in a circle: " + ", ".join(error.args[1][1:]))
    for fault in faults:
        print(fault)
    return len(faults) > 0


if __name__ == "__main__":
    sys.exit(main())
