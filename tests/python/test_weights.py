"""Signed and decimal weights are summed exactly."""

import random
from decimal import Decimal

import lakar
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

RNG = random.Random(1)
PRICES = [Decimal(RNG.randrange(-99_999, 99_999)).scaleb(-2) for _ in range(2000)]
KEYS = [str(RNG.randrange(20)) for _ in PRICES]
FLOATS = [float(price) for price in PRICES]


@pytest.mark.parametrize(
    "weights",
    [
        PRICES,
        FLOATS,
        list(np.array(FLOATS, "f4")),
        np.array(FLOATS),
        np.array(FLOATS, "f4"),
        pd.Series(PRICES),
        pl.Series(PRICES),
        pa.array(FLOATS).dictionary_encode(),
        pa.array(PRICES, pa.decimal32(9, 2)),
        pa.array(PRICES, pa.decimal64(18, 4)),
        pa.array(PRICES, pa.decimal128(38, 18)),
    ],
    ids=lambda weights: type(weights).__name__,
)
def test_prices_sum_exactly(weights):
    summary, singly = lakar.Summary(), lakar.Summary()
    summary.update(KEYS, weights)
    truth = dict.fromkeys(KEYS, 0)
    for key, price in zip(KEYS, PRICES, strict=True):
        truth[key] += price
        singly.add(key, price)
    assert dict(summary.top(None)) == truth
    assert (summary.total, summary.rounded) == (sum(PRICES), 0)
    assert summary == singly


@pytest.mark.parametrize("wrap", [list, np.array, pa.array])
def test_more_than_six_places_are_rounded_and_counted(wrap):
    summary = lakar.Summary()
    summary.update(["a", "b", "c"], wrap([0.1234567, 0.1, 1e-9]))
    summary.add("b", Decimal("0.0000004"))
    assert summary.estimate_many(["a", "b", "c"]) == [Decimal("0.123457"), Decimal("0.1"), 0]
    assert summary.rounded == lakar.from_bytes(summary.to_bytes()).rounded == 3


@pytest.mark.parametrize("weight", [1e15, 2.0**63, 123456789012.125, 4503599627.370497, 0.000001])
def test_floats_of_any_size(weight):
    summary = lakar.Summary("exact")
    summary.add("a", weight)
    assert summary.total in (Decimal(repr(weight)), Decimal(weight))
    assert summary.rounded == 0


@pytest.mark.parametrize(("dtype", "digits"), [("f8", 15), ("f4", 7)])
def test_a_float_counts_as_it_prints_to_its_last_digit(dtype, digits):
    rng = random.Random(1)
    for _ in range(5000):
        column = np.array([round(rng.random() * 10 ** rng.randint(1, digits), 5)], dtype)
        summary = lakar.Summary("exact")
        summary.update(["a"], column)
        assert summary.total == Decimal(str(column[0]))


def test_a_large_float_is_rounded_to_the_nearest_millionth():
    summary = lakar.Summary("exact")
    summary.add("a", 5166716392.7382345)
    assert (summary.total, summary.rounded) == (Decimal("5166716392.738235"), 1)


def test_a_float32_is_the_same_alone_and_in_a_column():
    column = np.array([1.2345679e10], "f4")
    alone, together = lakar.Summary(), lakar.Summary()
    alone.add("a", column[0])
    together.update(["a"], column)
    assert alone == together


@pytest.mark.parametrize(
    "weights",
    [
        [None, 2],
        [Decimal("NaN"), 2],
        [np.float32("nan"), 2],
        np.array([np.nan, 2]),
        np.array([np.nan, 2], "f2"),
        pa.array([None, 2]),
    ],
)
def test_a_missing_weight_adds_nothing_but_the_key_is_seen(weights):
    summary = lakar.Summary()
    summary.update(["a", "b"], weights)
    assert (summary.total, summary.distinct(), summary.skipped) == (2, 2, 0)


@pytest.mark.parametrize("weight", [2**64, -(2**64), 1e20, float("inf"), Decimal("1e30")])
def test_a_weight_past_64_bits_stops_the_batch(weight):
    summary = lakar.Summary()
    with pytest.raises(OverflowError):
        summary.update(["a", "b", "c"], [1, weight, 1])
    assert summary.top() == [("a", 1)]


def test_weights_that_share_no_scale_are_not_wrapped():
    together, apart = lakar.Summary(), lakar.Summary()
    together.update(["big", "small"], [10**19, 0.5])
    apart.add("big", 10**19)
    apart.add("small", 0.5)
    assert together == apart
    assert together.estimate("big").upper >= 10**19


def test_a_lone_structure_stops_at_a_fraction():
    sketch = lakar.TopKeys()
    with pytest.raises(ValueError, match="Summary") as failure:
        sketch.update(np.arange(50_000), np.where(np.arange(50_000) == 30_000, 0.5, 1.0))
    assert failure.value.row == sketch.total == 30_000
