"""lakar on Apache Spark.

Each task builds sketches from its partition's Arrow batches and returns them as rows; rounds of
further tasks merge those rows, and the driver merges the last few. All state travels as task
output, of which Spark keeps one attempt's, so a retried or speculative task never counts twice.
"""

import math
import pickle
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby, pairwise
from operator import iadd, itemgetter
from typing import Any, cast, overload

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame, functions, types

from lakar import Bloom, Cuckoo, Summary, Timeline

__all__ = ["bloom_of", "filter_seen", "summarize"]

# Sketches that one task, or the driver, merges for each group.
_FAN_IN = 32

_KEY_TYPES = (types.StringType, types.BinaryType, types.IntegralType, types.NullType)
_DATE_TYPES = (types.TimestampType, types.TimestampNTZType, types.DateType)
_COLUMN_TYPES = {
    "keys": _KEY_TYPES,
    "weights": (types.NumericType,),
    "times": (*_DATE_TYPES, types.IntegralType, types.DoubleType),
    "groups": (*_KEY_TYPES, *_DATE_TYPES, types.BooleanType, types.DecimalType),
}

_ColumnOrName = Column | str
_Duration = timedelta | str | float
_Labels = tuple[Any, ...]


@overload
def summarize(
    df: DataFrame,
    key: _ColumnOrName,
    *,
    weight: _ColumnOrName | None = None,
    time: None = None,
    group: None = None,
    **settings: Any,
) -> Summary: ...
@overload
def summarize(
    df: DataFrame,
    key: _ColumnOrName,
    *,
    weight: _ColumnOrName | None = None,
    time: _ColumnOrName,
    every: _Duration = "1h",
    group: None = None,
    **settings: Any,
) -> Timeline: ...
@overload
def summarize(
    df: DataFrame,
    key: _ColumnOrName,
    *,
    weight: _ColumnOrName | None = None,
    time: _ColumnOrName | None = None,
    every: _Duration = "1h",
    group: _ColumnOrName | Sequence[_ColumnOrName],
    **settings: Any,
) -> dict[Any, Any]: ...
def summarize(
    df: DataFrame,
    key: _ColumnOrName,
    *,
    weight: _ColumnOrName | None = None,
    time: _ColumnOrName | None = None,
    every: _Duration | None = None,
    group: _ColumnOrName | Sequence[_ColumnOrName] | None = None,
    **settings: Any,
) -> Summary | Timeline | dict[Any, Any]:
    """A Summary of a column, or with `time` a Timeline with a bucket for `every` hour.

    With `group` the result is a dict with one of those for each value of that column, or for each
    tuple of values of several. `settings` are those of Summary and Timeline.
    """
    if time is None and every is not None:
        raise TypeError("every= needs a time column: add time=")
    if time is not None:
        settings["every"] = "1h" if every is None else every
    if isinstance(key, str) and not isinstance(weight, Column):
        settings = {"key_name": key, "weight_name": weight, **settings}
    shard = settings.pop("shard", None)
    groups = [] if group is None else [group] if isinstance(group, str | Column) else list(group)
    job = _Job(settings, [f"group{i}" for i in range(len(groups))])
    empty = job.new_sketch()  # bad settings fail here, not in every task

    roles = {"keys": key, "weights": weight, "times": time}
    columns = [_typed(df, c, role).alias(role) for role, c in roles.items() if c is not None]
    columns += [_typed(df, c, "groups").alias(n) for c, n in zip(groups, job.groups, strict=True)]
    sketches = _run(job, df.select(*columns))
    for labels, sketch in sketches.items():
        sketch.collapse_shards(shard and "/".join([shard, *map(repr, labels)]))
    if group is None:
        return sketches.get((), empty)
    if isinstance(group, str | Column):
        return {labels[0]: sketch for labels, sketch in sketches.items()}
    return sketches


def bloom_of(
    df: DataFrame, key: _ColumnOrName, capacity: float, fp_rate: float = 0.01, *, seed: int = 0
) -> Bloom:
    """A Bloom filter of a column, sized for `capacity` distinct keys."""
    summary = summarize(df, key, parts="bloom", capacity=capacity, fp_rate=fp_rate, seed=seed)
    bloom = Bloom.from_bytes(summary.to_bytes(), memory_limit=sys.maxsize)
    info = bloom.info()
    if info["over_capacity"]:
        rate = f"{info['current_fp_rate']:.2g}"
        warnings.warn(f"more keys than the capacity: the fp_rate is {rate}", stacklevel=2)
    return bloom


def filter_seen(
    df: DataFrame, key: _ColumnOrName, seen: Bloom | Cuckoo | Summary, *, invert: bool = False
) -> DataFrame:
    """The rows whose key may be in a filter, which is broadcast as it is now.

    With `invert`, the other rows: those whose key is null or surely not in it.
    """
    keys = _typed(df, key, "keys")
    seen.contains_many([0])  # a summary without a filter fails here, not in every task
    shared = df.sparkSession.sparkContext.broadcast(seen)

    def may_contain(batch: pa.Array) -> pa.Array:
        return pa.array(shared.value.contains_many(batch), pa.bool_())

    # PySpark's type stubs lack this function.
    found = functions.arrow_udf(may_contain, "boolean")(keys)  # type: ignore[attr-defined]
    return df.filter(~found if invert else found)


def _typed(df: DataFrame, column: _ColumnOrName, role: str) -> Column:
    (found,) = df.select(column).schema.fields
    if not isinstance(found.dataType, _COLUMN_TYPES[role]):
        raise TypeError(
            f"{found.name} is {found.dataType.simpleString()}; cast it to use as {role}"
        )
    chosen = functions.col(column) if isinstance(column, str) else column
    if isinstance(found.dataType, types.StringType):
        return chosen.cast(types.StringType())  # by bytes, whatever its collation
    return chosen


@dataclass
class _Job:
    """What every task needs to know."""

    settings: dict[str, Any]
    groups: list[str]

    def new_sketch(self) -> Summary | Timeline:
        kind = Timeline if "every" in self.settings else Summary
        return kind(**self.settings)

    def runs(self, batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[_Labels, pa.RecordBatch]]:
        """The batches, cut wherever the group changes."""
        for batch in batches:
            ends = {0, batch.num_rows}
            for name in self.groups:
                ends.update(pc.run_end_encode(batch[name]).run_ends.to_pylist())
            for start, end in pairwise(sorted(ends)):
                labels = tuple(batch[name][start] for name in self.groups)
                yield labels, batch.slice(start, end - start)

    def build(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """One partition's rows as a row for each group. Only one sketch is held at a time."""
        partition = cast(TaskContext, TaskContext.get()).partitionId()
        for labels, runs in groupby(self.runs(batches), key=itemgetter(0)):
            sketch = self.new_sketch()
            for _, run in runs:
                sketch.update(**{n: run[n] for n in run.schema.names if n not in self.groups})
            values = [*labels, pa.scalar(partition), pa.scalar(pickle.dumps(sketch))]
            columns = [pa.repeat(value, 1) for value in values]
            yield pa.record_batch(columns, names=[*self.groups, "branch", "sketch"])


def _run(job: _Job, rows: DataFrame) -> dict[_Labels, Summary | Timeline]:
    fields = [rows.schema[name] for name in job.groups]
    schema = types.StructType(fields).add("branch", "long").add("sketch", "binary")
    if job.groups:
        rows = rows.sortWithinPartitions(*job.groups)
    built = rows.mapInArrow(job.build, schema).rdd
    partials = built.map(lambda row: ((row[:-2], row.branch), pickle.loads(row.sketch)))

    # The driver is left with one sketch for each group, or a few if there are no groups.
    branches = built.getNumPartitions()
    while branches > (1 if job.groups else _FAN_IN):
        tasks, branches = branches, math.ceil(branches / _FAN_IN)
        joined = partials.map(lambda item: ((item[0][0], item[0][1] // _FAN_IN), item[1]))
        partials = joined.reduceByKey(iadd, tasks if job.groups else branches)

    merged: dict[_Labels, Summary | Timeline] = {}
    for (labels, _), sketch in partials.collect():
        if merged.setdefault(labels, sketch) is not sketch:
            merged[labels].merge(sketch)
    return merged
