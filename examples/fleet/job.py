"""job.py WHYLATE LIST OUTPUT: a Spark job that runs whylate on each listed trace and writes Parquet."""

import argparse
import codecs
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from pyspark import RDD, StorageLevel
from pyspark.sql import SparkSession

PARTIAL = 3  # whylate's exit status for a damaged trace


class Table(NamedTuple):
    name: str
    command: str
    options: list[str]
    key: str  # where the rows are in whylate's JSON


TABLES = [
    # Given many traces, "whylate why" also keeps ten findings from each.
    Table("findings", "why", ["--limit", "10"], "answers"),
    Table("stats", "stats", ["--by", "comm"], "rows"),
]


class Run(NamedTuple):
    trace: str
    command: str
    status: int
    message: str
    columns: dict[str, str]
    rows: list[dict[str, Any]]


def read_list(path: Path) -> list[bytes]:
    """The paths are made absolute, because an executor runs in a directory of its own."""
    lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
    return list(dict.fromkeys(os.path.join(os.getcwdb(), line) for line in lines if line))


def run_whylate(whylate: str, table: Table, trace: bytes) -> Run:
    # Spark gives each task one core.
    command = [whylate, table.command, *table.options, "--jobs", "1", "--format", "json", "--schema"]
    done = subprocess.run([*command, "--", trace], stdin=subprocess.DEVNULL, capture_output=True)
    columns, rows = {}, []
    if done.returncode in (0, PARTIAL):
        output = json.loads(done.stdout)
        columns, rows = output[f"{table.key}_schema"], output[table.key]
    return Run(trace.decode(errors="backslashreplace"), table.command, done.returncode,
               done.stderr.decode(errors="replace").strip(), columns, rows)


def write(spark: SparkSession, rows: "RDD[Any]", columns: dict[str, str], path: str) -> None:
    schema = ", ".join(f"`{name}` {ddl_type}" for name, ddl_type in columns.items())
    files = spark.sparkContext.defaultParallelism
    spark.createDataFrame(rows, schema).repartition(files).write.parquet(path)


def write_table(spark: SparkSession, runs: "RDD[Run]", table: Table, output: str) -> bool:
    own = runs.filter(lambda run: run.command == table.command)
    columns = own.map(lambda run: run.columns).fold({}, lambda left, right: left | right)
    if not columns:
        print(f"whylate {table.command} could read none of the traces; see {output}/runs", file=sys.stderr)
        return False
    rows = own.flatMap(
        lambda run: [{"trace": run.trace, "damaged": run.status == PARTIAL} | row for row in run.rows])
    write(spark, rows, {"trace": "string", "damaged": "boolean"} | columns, f"{output}/{table.name}")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs whylate on each listed trace and writes Parquet.")
    parser.add_argument("whylate", help="the program's absolute path on the workers")
    parser.add_argument("list", type=Path, help="a file with the path of one trace on each line")
    parser.add_argument("output", help="a new directory for the tables")
    args = parser.parse_args()
    traces = read_list(args.list)
    if not traces:
        parser.error(f"{args.list} names no trace")
    # Spark would refuse too, but only after it has read every trace.
    if os.path.exists(args.output):
        parser.error(f"{args.output} exists; name a new directory")

    with SparkSession.builder.appName("whylate").getOrCreate() as spark:
        runs = spark.sparkContext.parallelize(traces, len(traces)).flatMap(
            lambda trace: [run_whylate(args.whylate, table, trace) for table in TABLES])
        # Keep the results, or each table would run whylate again.
        runs.persist(StorageLevel.MEMORY_AND_DISK)
        write(spark, runs.map(lambda run: (run.trace, run.command, run.status, run.message)),
              {"trace": "string", "command": "string", "status": "bigint", "message": "string"},
              f"{args.output}/runs")
        written = [write_table(spark, runs, table, args.output) for table in TABLES]
    return 0 if all(written) else 1


if __name__ == "__main__":
    sys.exit(main())
