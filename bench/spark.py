"""lakar.spark beside Spark's own sketches and its exact answers, over one Parquet column."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lakar
import pyarrow as pa
import pyarrow.parquet as pq
from harness import best_of, disagree, figure, is_selected, option_parser, print_table, times
from lakar.spark import summarize
from pyspark.sql import DataFrame, SparkSession, functions
from python_jobs import zipf_paths

CORES = len(os.sched_getaffinity(0))


def start_spark(folder: str) -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings: dict[str, Any] = {
        "spark.driver.memory": "4g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": folder,
        "spark.sql.warehouse.dir": folder,
        "spark.sql.shuffle.partitions": CORES,
    }
    return SparkSession.builder.master(f"local[{CORES}]").config(map=settings).getOrCreate()


def write_events(folder: Path, files: int, rows_each: int) -> lakar.Summary:
    """Returns the exact counts."""
    truth = lakar.Summary("exact")
    paths = zipf_paths(files * rows_each)
    truth.update(paths)
    folder.mkdir()
    for part in range(files):
        table = pa.table({"url": paths.slice(part * rows_each, rows_each)})
        pq.write_table(table, folder / f"{part}.parquet")
    return truth


Contenders = dict[str, Callable[[], float]]


def jobs(events: DataFrame, truth: lakar.Summary) -> dict[str, tuple[float, float, Contenders]]:
    """For each job: the true answer, the share by which one may be off, and who gives one."""
    ((heaviest, count),) = truth.top(1)
    jvm: Any = events.sparkSession.sparkContext._jvm

    def only(column: Any) -> Any:
        return events.agg(column).collect()[0][0]

    def count_min() -> float:
        data = only(functions.count_min_sketch("url", 1e-4, 0.99, 1))
        sketch = jvm.org.apache.spark.util.sketch.CountMinSketch.readFrom(data)
        return float(sketch.estimateCount(heaviest))

    def top_by_grouping() -> float:
        counts = events.groupBy("url").count().orderBy(functions.desc("count"))
        return float(counts.limit(10).collect()[0]["count"])

    def all_three() -> float:
        sketches = [functions.count_min_sketch("url", 1e-4, 0.99, 1), functions.expr(top_k)]
        row = events.agg(functions.hll_sketch_agg("url", 16), *sketches).collect()[0]
        return float(row[2][0]["count"])

    top_k = "approx_top_k(url, 10, 40000)"
    rsd = 0.01  # gives 2**14 registers, as the other two have
    frequency: Contenders = {
        "lakar": lambda: float(summarize(events, "url", parts="cms").estimate(heaviest)),
        "count_min_sketch": count_min,
    }
    distinct: Contenders = {
        "lakar": lambda: summarize(events, "url", parts="hll", precision=14).distinct(),
        "approx_count_distinct": lambda: only(functions.approx_count_distinct("url", rsd)),
        "hll_sketch_agg": lambda: only(
            functions.hll_sketch_estimate(functions.hll_sketch_agg("url", 14))
        ),
    }
    everything: Contenders = {
        "lakar": lambda: summarize(events, "url").top(10)[0][1],
        "count_min_sketch, hll_sketch_agg and approx_top_k": all_three,
        "groupBy, exact top 10 alone": top_by_grouping,
    }
    return {
        "Count-Min": (count, 0.01, frequency),
        "distinct": (truth.distinct(), 0.02, distinct),
        "Count-Min, distinct and top keys": (count, 0.01, everything),
    }


def checked(job: str, name: str, work: Callable[[], float], true: float, share: float) -> Any:
    def run() -> None:
        if abs((answer := work()) - true) > share * true:
            disagree(job, f"{name} gives {answer}, not {true}")

    return run


def main() -> None:
    options = option_parser(__doc__).parse_args()
    rows_each = 25_000 if options.quick else 4_000_000
    rows = []
    with tempfile.TemporaryDirectory() as folder, start_spark(folder) as spark:
        truth = write_events(Path(folder, "events"), CORES, rows_each)
        events = spark.read.parquet(f"{folder}/events")
        for job, (true, share, contenders) in jobs(events, truth).items():
            if not is_selected(f"Spark {job}", options.names):
                continue
            work = {name: checked(job, name, run, true, share) for name, run in contenders.items()}
            best = best_of(work, 1 if options.quick else 3)
            mine = best.pop("lakar")
            rows += [[job, figure(mine), n, figure(t), times(t / mine)] for n, t in best.items()]
    title = f"Spark on {CORES} cores, {CORES * rows_each:,} rows, seconds"
    print_table(title, ["Job", "lakar", "Spark's own", "Its time", "Ratio"], rows)


if __name__ == "__main__":
    main()
