"""check.py WHYLATE LIST OUTPUT EVENT_LOG: compares the job's tables with what whylate gives by itself."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb

Row = tuple[Any, ...]
QUERIES = Path(__file__).resolve().with_name("queries.sql")
TOTALS = ["count", "total_ns", "min_ns", "max_ns"]
DUCKDB_TYPES = {"bigint": "BIGINT", "double": "DOUBLE", "boolean": "BOOLEAN", "string": "VARCHAR",
                "array<bigint>": "BIGINT[]", "array<string>": "VARCHAR[]"}


def run(whylate: str, options: list[str], traces: list[str]) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([whylate, *options, "--format", "json", "--schema", "--", *traces],
                          capture_output=True, encoding="utf-8", errors="replace")


def ask(whylate: str, options: list[str], traces: list[str]) -> Any:
    done = run(whylate, options, traces)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def query(sql: str) -> list[Row]:
    return list(duckdb.execute(sql).fetchall())


def same(what: str, from_job: Iterable[Row], from_whylate: Iterable[Row]) -> bool:
    got, expected = Counter(from_job), Counter(from_whylate)
    print(f"{'ok' if got == expected else 'FAILED'}: {what} ({expected.total()} expected)")
    for source, rows in ("the job", got - expected), ("whylate", expected - got):
        for row in rows:
            print(f"    only from {source}: {row}")
    return got == expected


def pooled(name: str | None) -> str | None:
    return name and re.sub(r"^(kworker/[^:]*):[0-9]*(H?).*", r"\1:*\2", name)


def check_tables(whylate: str, traces: list[str]) -> list[bool]:
    statuses = {(trace, command): run(whylate, [command], [trace]).returncode
                for trace in traces for command in ("why", "stats")}
    readable = [trace for trace in traces if statuses[trace, "stats"] in (0, 3)]
    why = ask(whylate, ["why"], traces)
    totals = ", ".join(TOTALS)
    results = [
        same("the exit status of each run", query("SELECT trace, command, status FROM runs"),
             [(*key, status) for key, status in statuses.items()]),
        same("unread traces, with a message",
             query("SELECT trace FROM problems WHERE command = 'why' AND status <> 3 AND message <> ''"),
             [(trace,) for trace in why["unread"]]),
        same("damaged traces keep their rows", query("SELECT DISTINCT trace FROM stats WHERE damaged"),
             [(trace,) for trace in readable if statuses[trace, "stats"] == 3]),
        same("stats --by total", query(f"SELECT {totals} FROM total_waits"),
             [tuple(row[column] for column in TOTALS)
              for row in ask(whylate, ["stats", "--by", "total"], readable)["rows"]]),
        same("stats --by comm", query(f"SELECT comm, {totals} FROM worst_waits"),
             [tuple(row[column] for column in ["comm", *TOTALS])
              for row in ask(whylate, ["stats", "--by", "comm"], readable)["rows"]]),
        same("the trace counts of why",
             query("SELECT thread, cause, culprit, trace_count, traces_read, max_ns FROM late_threads"),
             [(pooled(row["comm"]), row["cause"], pooled(row["culprit"]), row["trace_count"],
               why["traces_read"], row["duration_ns"]) for row in why["answers"]]),
    ]
    for table, options, key in (("findings", ["why"], "answers_schema"),
                                ("stats", ["stats", "--by", "comm"], "rows_schema")):
        declared = {"trace": "string", "damaged": "boolean"} | ask(whylate, options, readable[:1])[key]
        results.append(same(f"the column types of {table}", [row[:2] for row in query(f"DESCRIBE {table}")],
                            [(name, DUCKDB_TYPES[ddl_type]) for name, ddl_type in declared.items()]))
    return results


def check_workers(event_log: Path) -> bool:
    """Each worker has one core, and so one executor. The job's first stage is the one that runs whylate."""
    events = [json.loads(line) for line in event_log.read_bytes().splitlines()]
    tasks = Counter(event["Task Info"]["Executor ID"] for event in events
                    if event["Event"] == "SparkListenerTaskEnd" and event["Stage ID"] == 0
                    and event["Task End Reason"]["Reason"] == "Success")
    print(f"{'ok' if len(tasks) == 2 else 'FAILED'}: two workers read traces (by executor: {dict(tasks)})")
    return len(tasks) == 2


def main() -> int:
    whylate, listing, output, event_log = (Path(argument).absolute() for argument in sys.argv[1:])
    traces = [os.path.join(os.getcwd(), line) for line in listing.read_text().splitlines()]
    os.chdir(output)
    duckdb.execute(QUERIES.read_text())
    results = [check_workers(event_log), *check_tables(str(whylate), traces)]
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
