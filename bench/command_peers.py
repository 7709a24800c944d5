"""How DuckDB, ClickHouse and Polars are asked each question.

Run as a program, this answers one and prints its rows and the seconds that it took, which leave out
the interpreter's start-up and the imports. A process of its own keeps each peak of memory apart.
"""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TOP = 10


@dataclass(frozen=True)
class Reading:
    """One way for DuckDB to get keys out of a file."""

    table: str
    key: str = "path"
    time: str = ""

    def approximate_top(self) -> str:
        return f"SELECT approx_top_k({self.key}, {TOP}) FROM {self.table}"

    def approximate_hourly_top(self) -> str:
        hour = f"date_trunc('hour', {self.time})"
        return f"{self.approximate_top()} GROUP BY {hour}"

    def approximate_distinct(self) -> str:
        return f"SELECT approx_count_distinct({self.key}) FROM {self.table}"

    def distinct(self) -> str:
        return f"SELECT count(DISTINCT {self.key}) FROM {self.table}"

    def top(self, weight: str = "1", where: str = "true") -> str:
        return (
            f"SELECT {self.key} AS item, sum({weight}) AS n FROM {self.table} WHERE {where} "
            f"GROUP BY item ORDER BY n DESC, item LIMIT {TOP}"
        )

    def hourly_counts(self, keys: Sequence[str]) -> str:
        hour = f"strftime(date_trunc('hour', {self.time}), '%Y-%m-%dT%H:%M:%SZ')"
        return (
            f"SELECT {hour} AS hour, {self.key} AS item, count(*) FROM {self.table} "
            f"WHERE item IN ({', '.join(map(literal, keys))}) GROUP BY hour, item"
        )

    def counts(self, keys: Sequence[str]) -> str:
        return (
            f"SELECT {self.key} AS item, count(*) FROM {self.table} "
            f"WHERE item IN ({', '.join(map(literal, keys))}) GROUP BY item"
        )


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def text_columns(path: Path, names: Sequence[str], options: str) -> str:
    """A stated dialect and no types to convert: no time goes to detection or other fields."""
    columns = ", ".join(f"{name}: 'VARCHAR'" for name in names)
    return f"read_csv({literal(path)}, auto_detect=false, columns={{{columns}}}, {options})"


def blank_separated(path: Path, count: int, quote: str = "") -> str:
    options = f"header=false, delim=' ', quote='{quote}', escape='{quote}'"
    names = [f"c{n}" for n in range(1, count + 1)]
    return text_columns(path, names, options if quote else f"{options}, strict_mode=false")


def readings(path: Path) -> list[Reading]:
    """The ways worth trying; the benchmark keeps the fastest."""
    if path.suffix == ".keys":
        return [Reading(text_columns(path, ["path"], "header=false, quote='', escape=''"))]
    if path.suffix == ".csv":
        names = ["time", "ip", "method", "path", "status", "bytes", "agent"]
        return [Reading(text_columns(path, names, "header=true, quote='\"', escape='\"'"))]
    if path.suffix == ".jsonl":
        return [Reading(f"read_ndjson({literal(path)}, columns={{path: 'VARCHAR'}})")]
    when = "strptime(c4, '[%d/%b/%Y:%H:%M:%S')"
    without_query = "if(contains(c7, '?'), split_part(c7, '?', 1), c7)"
    request_path = "split_part(split_part(c6, ' ', 2), '?', 1)"
    return [
        Reading(blank_separated(path, 7), without_query, when),
        Reading(blank_separated(path, 10, quote='"'), request_path, when),
    ]


def clickhouse_summaries(path: Path, tops: Sequence[str], distincts: Sequence[str]) -> list[str]:
    """The ways worth trying for a CSV file. The schema leaves out the columns that are not used."""
    schema = ", ".join(f"{name} {'UInt16' if name == 'status' else 'String'}" for name in tops)
    table = f"file({literal(path.resolve())}, CSVWithNames, {literal(schema)})"
    answers = [f"topK({TOP})({name})" for name in tops]
    return [
        f"SELECT {', '.join(answers + [f'{uniq}({name})' for name in distincts])} FROM {table} "
        f"SETTINGS input_format_parallel_parsing = {parallel}"
        for uniq in ("uniq", "uniqCombined64")
        for parallel in (0, 1)
    ]


def clickhouse_job(query: str) -> Callable[[], Any]:
    import chdb

    connection = chdb.connect(":memory:")  # type: ignore[no-untyped-call]
    connection.query(f"SET max_threads = {len(os.sched_getaffinity(0))}")
    # A first query starts the engine's threads and tables, which is no part of the job.
    connection.query("SELECT topK(number), uniq(number) FROM numbers(10)")
    return lambda: json.loads(connection.query(query, "JSONCompact").bytes())["data"]


def duckdb_job(query: str) -> Callable[[], Any]:
    import duckdb

    connection = duckdb.connect(config={"preserve_insertion_order": False})
    connection.execute("SET enable_progress_bar = false")
    return lambda: connection.sql(query).fetchall()


def polars_job(question: str, path: str) -> Callable[[], Any]:
    import polars as pl

    key = pl.col("line")
    if not path.endswith(".keys"):
        key = key.str.split_exact(" ", 7).struct[6].str.split_exact("?", 1).struct[0]
    keys = pl.scan_lines(path, name="line").select(key=key)
    if question == "distinct":
        query = keys.select(pl.col("key").approx_n_unique())
    else:
        query = keys.group_by("key").len().top_k(TOP, by="len")
    return lambda: query.collect(engine="streaming").rows()


JOBS: dict[str, Callable[..., Callable[[], Any]]] = {
    "clickhouse": clickhouse_job,
    "duckdb": duckdb_job,
    "polars": polars_job,
}


def main(peer: str, *arguments: str) -> None:
    job = JOBS[peer](*arguments)
    start = time.perf_counter()
    rows = job()
    print(json.dumps({"seconds": time.perf_counter() - start, "rows": rows}))


if __name__ == "__main__":
    main(*sys.argv[1:])
