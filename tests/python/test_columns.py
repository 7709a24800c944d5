"""NumPy, Arrow, pandas and Polars columns give what a list of their values gives."""

import array
import subprocess
import sys
from collections import Counter
from pathlib import Path

import lakar
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

WORDS = [f"{'é' * (i % 3)}{'long-' * (i % 5)}{i % 97}" if i % 41 else "" for i in range(1500)]
GAPPY = [word if i % 7 else None for i, word in enumerate(WORDS)]
NUMBERS = [i % 101 if i % 7 else None for i in range(1500)]


def check(column, values):
    summary = lakar.Summary("exact")
    summary.update(column)
    present = [v.decode() if isinstance(v, bytes) else str(v) for v in values if v is not None]
    truth = Counter(present)
    assert dict(summary.top(None)) == truth
    assert summary.skipped == len(values) - len(present)
    assert list(summary.contains_many(column)) == [value is not None for value in values]


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", ">i4", ">u8"])
def test_numpy_integers(dtype):
    limits = np.iinfo(dtype)
    column = np.array([limits.min, limits.max, *range(100)] * 20, dtype)
    for view in (column, column[::3], column[::-1], column.reshape(-1, 2)[:, 1], column[:0]):
        check(view, view.tolist())
    check(pa.array(column.astype(column.dtype.newbyteorder("=")))[1:], column[1:].tolist())


@pytest.mark.parametrize("dtype", ["U", ">U40", "O", np.dtypes.StringDType()])
def test_numpy_text(dtype):
    check(np.array(WORDS, dtype)[::-2], WORDS[::-2])


def test_numpy_odd_ones():
    encoded = [word.encode() for word in [*WORDS, "a\0b"]]
    check(np.array(encoded), encoded)
    check(np.array(GAPPY, np.dtypes.StringDType(na_object=None)), GAPPY)
    check(np.ma.masked_equal([1, 2, 3], 2), [1, None, 3])
    check(np.array([(1, 2), (3, 4)], "i1,i8")["f1"], [2, 4])
    check(array.array("h", [-1, 2]), [-1, 2])


@pytest.mark.parametrize(
    "kind",
    [
        pa.string(),
        pa.large_string(),
        pa.string_view(),
        pa.binary(),
        pa.large_binary(),
        pa.binary_view(),
        pa.dictionary(pa.int16(), pa.string()),
        pa.int32(),
        pa.uint8(),
    ],
    ids=str,
)
def test_arrow(kind):
    values = NUMBERS if pa.types.is_integer(kind) else GAPPY
    column = pa.array(values, kind)
    check(column, values)
    check(column[3:1001], values[3:1001])
    check(pa.chunked_array([column[:5], column[5:5], column[5:700], column[700:]]), values)
    check(pa.chunked_array([], kind), [])


def test_arrow_odd_ones():
    check(pa.array([b"a\0", None, b"bc", b"bc"], pa.binary(2))[1:], [None, b"bc", b"bc"])
    check(pa.array([b"a\0"], pa.binary(2)), [b"a\0"])
    check(pa.nulls(3), [None] * 3)
    check(pa.array(["", ""]), ["", ""])
    check(pa.array(NUMBERS).dictionary_encode()[9:], NUMBERS[9:])
    check(pa.array([None, None], pa.string()).dictionary_encode(), [None, None])
    words = pa.array(["cut", "a", None, "b"])[1:]
    check(pa.DictionaryArray.from_arrays([2, 1, None, 0], words), ["b", None, None, "a"])
    parts = [pa.array(part).dictionary_encode() for part in (["a", "b"], ["b", "c"])]
    check(pa.chunked_array(parts), list("abbc"))


def test_a_null_index_reads_no_value():
    size = 64 << 20
    no_values = pa.array([], pa.binary(size))
    column = pa.DictionaryArray.from_arrays(pa.array([None], pa.int8()), no_values)
    assert list(lakar.CountMin().estimate_many(column)) == [0]


def test_arrow_is_not_copied():
    column = pa.chunked_array([pa.array(GAPPY * 20)] * 3)
    pool = pa.default_memory_pool()
    before = pool.total_bytes_allocated()
    lakar.CountMin().update(column)
    assert pool.total_bytes_allocated() - before < 4096


def test_weights_chunked_differently_from_keys():
    weights = list(range(1500))
    truth = Counter()
    for key, weight in zip(GAPPY, weights, strict=True):
        truth[key] += weight
    del truth[None]
    summary = lakar.Summary("exact")
    summary.update(
        pa.chunked_array([GAPPY[:1], GAPPY[1:900], GAPPY[900:]], pa.string()),
        pa.chunked_array([weights[:600], weights[600:601], weights[601:]]),
    )
    assert dict(summary.top(None)) == truth


@pytest.mark.parametrize(
    "dtype", ["object", "str", "string[python]", "string[pyarrow]", "category", "Int64"]
)
def test_pandas(dtype):
    values = NUMBERS if dtype == "Int64" else GAPPY
    column = pd.Series(values, dtype=dtype)
    for view in (column, column.array, pd.Index(column)):
        check(view, values)
    check(column[::2], values[::2])


def test_pandas_odd_ones():
    check(pd.Series(["a", np.nan, pd.NA, pd.NaT, 7]), ["a", None, None, None, 7])
    check(pd.Series([2**60 + 1, None], dtype="Int64").astype("category"), [2**60 + 1, None])
    check(pd.Series([1, None, 2], dtype=object).astype("category"), [1, None, 2])
    check(pd.Series(NUMBERS, dtype="int64[pyarrow]"), NUMBERS)
    check(pd.RangeIndex(3), [0, 1, 2])


def test_pandas_without_pyarrow(tmp_path):
    installed = Path(pd.__file__).parents[1]
    for package in installed.iterdir():
        if package.name not in ("lakar", "pyarrow"):
            (tmp_path / package.name).symlink_to(package)
    (tmp_path / "lakar").symlink_to(lakar.__path__[0])
    script = """
import importlib.util, pandas as pd, lakar
assert not importlib.util.find_spec("pyarrow")
timeline = lakar.Timeline("1h")
times = pd.Series(pd.to_datetime([0, 0, 0], utc=True))
for dtype in ["object", "str", "string", "category", "Int64"]:
    keys = pd.Series(["7", None, "7"]).astype(dtype)
    timeline.update(keys, times, pd.Series([1.5, 9, None], dtype="Float64"))
print(timeline.top(), timeline.skipped)
"""
    output = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path, text=True)
    assert output == "[('7', 7.5)] 5\n"


@pytest.mark.parametrize("dtype", [pl.String, pl.Binary, pl.Categorical, pl.Object, pl.Int128])
def test_polars(dtype):
    values = NUMBERS if dtype == pl.Int128 else GAPPY
    column = pl.Series(values, dtype=dtype) if dtype == pl.Object else pl.Series(values).cast(dtype)
    check(column[5:], values[5:])
    check(pl.concat([column, column[:9]], rechunk=False), values + values[:9])


def test_polars_widest_integers():
    check(pl.Series([2**127, None], dtype=pl.UInt128), [2**127, None])


@pytest.mark.parametrize(
    "column",
    [
        np.array([1.0]),
        np.array([True]),
        np.array([[1, 2]]),
        np.array([1], "datetime64[s]"),
        np.array([1], "timedelta64[ns]"),
        pa.array([1.0]),
        pa.array([True]),
        pa.array([[1]]),
        pa.array([1], pa.timestamp("s")),
        pa.table({"a": [1]}),
        pd.Series([1, None]),
        pd.Series([True, None], dtype="boolean"),
        pd.DataFrame({"a": ["x"]}),
        pl.DataFrame({"a": ["x"]}),
        7,
    ],
    ids=lambda column: type(column).__name__,
)
def test_columns_that_are_not_keys(column):
    sketch = lakar.CountMin()
    with pytest.raises(TypeError):
        sketch.update(column)
    assert sketch.total == 0


def test_a_column_of_questions_gets_an_array():
    frame = pd.DataFrame({"url": ["a", "b", None, "a"] * 10_000})
    seen, counts = lakar.Bloom(10), lakar.CountMin()
    seen.add("a")
    counts.update(frame["url"])
    assert len(frame[~seen.contains_many(frame["url"])]) == 20_000
    assert counts.estimate_many(frame["url"]).tolist() == [20_000, 10_000, 0, 20_000] * 10_000
