import random
from datetime import date, datetime, timedelta, timezone
from itertools import pairwise

import lakar
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

UTC = timezone.utc
SECONDS = [-1, 0, 3599, 3600, 1_800_000_000]
TIMES = [datetime.fromtimestamp(0, UTC) + timedelta(seconds=s + 0.5) for s in SECONDS]
NAIVE = [time.replace(tzinfo=None) for time in TIMES]
EASTERN = [time.astimezone(timezone(timedelta(hours=8))) for time in TIMES]


def totals(timeline):
    return {start.timestamp(): summary.total for start, summary in timeline.buckets()}


@pytest.mark.parametrize(
    "times",
    [
        SECONDS,
        [s + 0.5 for s in SECONDS],
        TIMES,
        NAIVE,
        EASTERN,
        [time.isoformat() for time in EASTERN],
        [time.isoformat() + "Z" for time in NAIVE],
        np.array(SECONDS),
        np.array(SECONDS) + 0.5,
        np.array(NAIVE, "datetime64[ns]"),
        list(np.array(NAIVE, "datetime64[ms]")),
        pd.Series(NAIVE),
        pd.Series(EASTERN),
        list(pd.Series(EASTERN)),
        pl.Series(TIMES),
        pa.array(SECONDS, pa.timestamp("s")),
        *(pa.array(TIMES, pa.timestamp(unit, "+08:00")) for unit in ("ms", "us", "ns")),
    ],
    ids=lambda times: type(times).__name__,
)
def test_every_spelling_of_a_time(times):
    timeline = lakar.Timeline(timedelta(hours=1))
    timeline.update(["a"] * 5, times)
    assert totals(timeline) == {-3600: 1, 0: 2, 3600: 1, 1_800_000_000: 1}


@pytest.mark.parametrize(
    "times",
    [
        [date(1970, 1, 2), None],
        pa.array([date(1970, 1, 2), None], pa.date32()),
        pa.array([date(1970, 1, 2), None], pa.date64()),
        np.array(["1970-01-02", "NaT"], "datetime64[D]"),
        pd.to_datetime(["1970-01-02", None], utc=True),
        np.array([86400, np.nan]),
        np.ma.array(np.array(["1970-01-02"] * 2, "datetime64[ns]"), mask=[False, True]),
        pd.Series(["1970-01-02", None], dtype="string[pyarrow]"),
        pd.Series(["1970-01-02", None], dtype="category"),
        pl.Series(["1970-01-02", None]),
        pl.Series(["1970-01-02", None], dtype=pl.Categorical),
        pa.array(["1970-01-02", None]),
        [np.datetime64("1970-01-02"), np.datetime64("NaT", "s")],
    ],
)
def test_dates_and_missing_times(times):
    timeline = lakar.Timeline("1d")
    timeline.update(["a", "b"], times, [5, 7])
    assert (totals(timeline), timeline.skipped) == ({86400: 5}, 1)


@pytest.mark.parametrize("wrap", [list, np.array])
def test_milliseconds_are_not_taken_for_seconds(wrap):
    with pytest.raises(ValueError, match="seconds since 1970"):
        lakar.Timeline(60).update(["a"], wrap([1_800_000_000_000]))


def test_buckets_at_the_ends_of_the_calendar():
    timeline = lakar.Timeline("1w")
    timeline.update(["a"] * 3, ["0001-01-01", "2027-01-01", "9999-12-31"], [1, 2, 3])
    found = [(start.year, bucket.total) for start, bucket in timeline.buckets()]
    assert found == [(1, 1), (2026, 2), (9999, 3)]


def two_hours():
    timeline = lakar.Timeline("1h")
    timeline.update({"old": 8, "both": 2}, "2027-01-01T00:30")
    timeline.update(iter(["new", "both"]), datetime(2027, 1, 1, 1, 30), [6, 1])
    return timeline


def test_ranges():
    timeline = two_hours()
    assert timeline.top() == [("old", 8), ("new", 6), ("both", 3)]
    assert timeline.top(1, since="2027-01-01T01:00") == [("new", 6)]
    assert timeline.estimate("both", until="2027-01-01T01:00") == 2
    assert timeline.estimate_many(["both", "never"]) == [3, 0]
    assert (timeline.distinct(), timeline.distinct(since="2027-01-01T01:00")) == (3, 2)
    with pytest.warns(lakar.RangeWarning, match="since 2027-01-01 01:00") as warnings:
        assert timeline.range("2027-01-01T01:45").total == 7
    assert warnings[0].filename == __file__
    with pytest.raises(ValueError, match="later"):
        timeline.range(7200, 3600)


@pytest.mark.parametrize("until", [60.5, "1970-01-01T00:01:00.500", np.datetime64(60_500, "ms")])
def test_an_end_within_a_second_leaves_out_nothing_before_it(until):
    timeline = lakar.Timeline("1m")
    timeline.add("a", 60.25)
    with pytest.warns(lakar.RangeWarning, match="until 1970-01-01 00:02"):
        assert timeline.range(until=until).total == 1


def test_decay_and_expiry():
    timeline = two_hours()
    assert timeline.top(half_life="1h") == [("new", 6), ("old", 4), ("both", 2)]
    assert timeline.estimate("old", half_life=3600) == 4
    assert timeline.estimate_many(["both"], half_life="1h") == [2]
    timeline.expire("2027-01-01T01:00")
    assert timeline.top() == [("new", 6), ("both", 1)]


@pytest.mark.parametrize("unit", ["h", "ns"])
def test_a_numpy_duration_keeps_its_unit(unit):
    hour = np.timedelta64(1, "h").astype(f"timedelta64[{unit}]")
    assert two_hours().estimate("old", half_life=hour) == 4
    with pytest.raises(TypeError, match="a time must be"):
        two_hours().add("old", hour)


def test_a_finer_timeline_merges_into_a_multiple():
    fine = lakar.Timeline("5m")
    fine.add("new", "2027-01-01T01:07", weight=-0.5)
    both = fine + two_hours()
    assert (both.every, both.estimate("new")) == (timedelta(hours=1), 5.5)
    with pytest.raises(lakar.MergeError):
        fine.merge(lakar.Timeline("7m"))
    assert lakar.Timeline("1h") != lakar.Timeline("1h30m")


def test_the_size_of_batches_changes_no_byte():
    rng = random.Random(1)
    keys = [int(5000 * rng.random() ** 3) for _ in range(20_000)]
    times = [time for _ in range(400) for time in [rng.randrange(30)] * 50]
    whole, split = lakar.Timeline(10, keep=20), lakar.Timeline(10, keep=20)
    whole.update(keys, times)
    for start, end in pairwise([0, *sorted(rng.sample(range(20_000), 1000)), 20_000]):
        split.update(keys[start:end], times[start:end])
    assert split.digests == whole.digests
