"""A Book answers as its measures would alone, and refuses as a whole."""

import pickle
import random
from datetime import timedelta
from decimal import Decimal
from functools import partial

import lakar
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from lakar import Book, Measure

PATH = Measure("path", keep=50)
BYTES = Measure("ip", weight="bytes", every="1h", keep=50)
USER = Measure("user", parts="hll,bloom", capacity=5000)
MEASURES = [PATH, BYTES, USER]


def events(count, seed=1):
    rng = random.Random(seed)

    def column(value):
        return [None if rng.random() < 0.05 else value() for _ in range(count)]

    return {
        "path": column(lambda: f"/{int(1e4 ** rng.random())}"),
        "ip": column(lambda: f"192.0.2.{int(256 ** rng.random())}"),
        "user": column(lambda: rng.randrange(3000)),
        "bytes": column(lambda: rng.randrange(-100, 10_000) / 4),
        "time": column(lambda: rng.randrange(4 * 3600)),
    }


def first(rows, count):
    return {name: values[:count] for name, values in rows.items()}


def book_of(rows, measures=MEASURES, **settings):
    book = Book(measures, **settings)
    book.update(rows)
    return book


def fed_alone(rows):
    paths, users = lakar.Summary(keep=50), lakar.Summary("hll,bloom", capacity=5000)
    traffic = lakar.Timeline("1h", keep=50)
    paths.update(rows["path"])
    traffic.update(rows["ip"], rows["time"], rows["bytes"])
    users.update(rows["user"])
    return paths, traffic, users


def state(book):
    return book.digests, book.info()


def assert_answers_alike(book, paths, traffic, users):
    """Compares the reprs, which hold the bounds."""
    keys = ["/1", "/77", "192.0.2.1", "192.0.2.200", "never", None]
    bytes_by_ip = {"key": "ip", "weight": "bytes"}
    for alone, subject, window in [
        (paths, {"key": "path"}, {}),
        (traffic, bytes_by_ip, {}),
        (traffic, bytes_by_ip, {"since": 3600, "until": 3 * 3600}),
        (traffic, bytes_by_ip, {"until": 7200, "half_life": "1h"}),
    ]:
        for verb, argument in [("top", 20), ("estimate", keys[0]), ("estimate_many", keys)]:
            answer = getattr(book, verb)(argument, **subject, **window)
            assert repr(answer) == repr(getattr(alone, verb)(argument, **window))
        assert book.top(**subject, **window).ceiling == alone.top(**window).ceiling
        assert book.extract(**subject) == alone
    assert repr(book.distinct("user")) == repr(users.distinct())
    assert book.distinct(**bytes_by_ip, since=7200) == traffic.distinct(since=7200)
    assert book.contains_many(range(4000), key="user") == users.contains_many(range(4000))
    assert [key in book for key in range(100)] == [key in users for key in range(100)]
    assert list(book.digests.values()) == [paths.digests, traffic.digests, users.digests]
    assert list(book.skipped.values()) == [paths.skipped, traffic.skipped, users.skipped]


@pytest.mark.parametrize(
    "frame",
    [
        dict,
        lambda rows: {name: iter(values) for name, values in rows.items()},
        lambda rows: pd.DataFrame(rows).astype({"user": "Int64"}),
        pl.DataFrame,
        pa.table,
        pa.record_batch,
        lambda rows: pa.concat_tables(pa.table(rows).slice(at, 700) for at in range(0, 21000, 700)),
    ],
)
def test_each_answer_is_that_of_the_measure_fed_alone(frame):
    rows = events(20_000)
    assert_answers_alike(book_of(frame(rows)), *fed_alone(rows))


def test_so_it_is_after_merges_in_any_order_of_measures():
    shards = [events(3000, seed) for seed in range(3)]
    book = book_of(shards[0]) + book_of(shards[1], MEASURES[::-1])
    book += book_of(shards[2])
    alone = zip(*map(fed_alone, shards), strict=True)
    assert_answers_alike(book, *(sum(sketches) for sketches in alone))
    assert len(book.shards) == 3


def test_a_row_is_skipped_only_by_the_measure_that_it_fails():
    rows = {"path": ["/", None, "/"], "ip": ["a", "a", "a"], "bytes": [1, 2, 4]}
    book = Book(["path", BYTES])
    book.update(rows, time=[0, 0, None])
    assert book.skipped == {Measure("path"): 1, BYTES: 1}
    assert (book.top(key="path"), book.top(key="ip", weight="bytes")) == ([("/", 2)], [("a", 3)])


def test_several_measures_of_one_column_and_one_time_for_all():
    book = Book(["ip", Measure("ip", every="1m"), Measure("ip", every="1h")])
    book.update({"ip": (ip for ip in "aab")}, time=90)
    book.update(np.array([(b"b", 7200)], [("ip", "S1"), ("at", "i8")]), time="at")
    assert book.top() == [("a", 2), ("b", 2)]
    assert book.top(since=60, until=120) == [("a", 2), ("b", 1)]
    assert type(book.extract()) is lakar.Summary
    for minutes in (1, 5, 60):
        timeline = book.extract(every=60 * minutes)
        assert (timeline.every, timeline.estimate("b")) == (timedelta(minutes=minutes), 2)
    with pytest.raises(lakar.UnanswerableError, match="multiple"):
        book.extract(every=90)
    book.expire(3600)
    assert (book.top(since=0), book.estimate("a")) == ([("b", 1)], 2)


def test_names_match_in_any_case():
    book = book_of({"PATH": ["/"], "Größe": [3]}, [Measure("Path", weight="GRößE")])
    assert book.measures == (Measure("path", weight="größe"),)
    assert book.estimate("/", key="Path", weight="Größe") == 3
    with pytest.raises(ValueError, match="any of the columns"):
        book.update({"path": ["/"], "Path": ["/"], "größe": [1]})


def test_a_question_that_fits_no_measure_lists_them():
    book = book_of(events(10))
    for ask in [
        book.top,
        book.extract,
        partial(book.top, key="status"),
        partial(book.top, key="user"),
        partial(book.distinct, "path", where="status=5xx"),
        partial(book.contains, "/", key="path"),
    ]:
        with pytest.raises(lakar.UnanswerableError, match=r"path \(.*ip summing bytes.*user \("):
            ask()
    for window in ({"since": 0}, {"half_life": "1h"}):
        with pytest.raises(lakar.UnanswerableError, match="no time buckets"):
            book.top(key="path", **window)
    with pytest.warns(lakar.RangeWarning, match="since 1970-01-01 01:00"):
        book.distinct("ip", weight="bytes", since=3601)


@pytest.mark.parametrize(
    ("measures", "error"),
    [
        ([], ValueError),
        ([f"column{i}" for i in range(33)], ValueError),
        (["path", "PATH"], ValueError),
        ([Measure("path", parts="bloom")], ValueError),
        ([Measure("path", every=0.5)], ValueError),
        ([Measure("path", where="status=5xx")], ValueError),
        ("path", TypeError),
        ([7], TypeError),
    ],
)
def test_bad_measures(measures, error):
    with pytest.raises(error):
        Book(measures)


def test_as_many_measures_as_a_book_holds():
    rows = {f"column{i}": [i, i] for i in range(32)}
    book = book_of(rows, [Measure(name, parts="exact") for name in rows])
    assert [book.top(key=name) for name in rows] == [[(str(i), 2)] for i in range(32)]


@pytest.mark.parametrize(
    ("spoil", "error"),
    [
        (lambda rows: {**rows, "user": rows["user"][1:]}, ValueError),
        (lambda rows: {**rows, "user": np.ones(1000)}, TypeError),
        (lambda rows: {**rows, "user": "x" * 1000}, TypeError),
        (lambda rows: {name: rows[name] for name in rows if name != "time"}, KeyError),
        (lambda rows: rows["path"], TypeError),
    ],
)
def test_a_bad_frame_changes_nothing(spoil, error):
    book = book_of(events(10))
    before = state(book)
    with pytest.raises(error) as failure:
        book.update(spoil(events(1000)))
    assert (failure.value.row, state(book)) == (0, before)


@pytest.mark.parametrize(
    ("name", "measure"), [("path", "path"), ("bytes", "ip"), ("time", "ip"), ("user", "user")]
)
def test_a_bad_row_stops_every_measure_there(name, measure):
    rows, book = events(1000), Book(MEASURES)
    rows[name][700] = object()
    with pytest.raises(TypeError) as failure:
        book.update(rows)
    assert failure.value.row == 700
    assert failure.value.__notes__[-1].startswith(f"in Measure('{measure}'")
    assert state(book) == state(book_of(first(rows, 700)))


def test_a_full_filter_stops_every_measure_there():
    measures = [PATH, BYTES, Measure("user", parts="cuckoo", capacity=500)]
    rows, book = events(3000), Book(measures)
    rows["bytes"] = [1] * 500 + [Decimal(i).scaleb(-i // 200 % 3 - 2) for i in range(2500)]
    with pytest.raises(lakar.FullError) as failure:
        book.update(rows)
    assert 500 <= failure.value.row < 3000
    assert state(book) == state(book_of(first(rows, failure.value.row), measures))


def test_of_two_that_fill_up_one_may_be_ahead():
    book = Book([Measure("a", parts="exact"), "b", Measure("c", parts="cuckoo", capacity=100)])
    with pytest.raises(lakar.FullError) as failure:
        book.update(dict.fromkeys("abc", range(2000)))
    taken = [each["records"] for each in book.info()["measures"].values()]
    row = failure.value.row
    assert row <= taken[0] <= row + 512
    assert taken[1:] == [row, row]


def test_weights_of_very_different_scales_beside_each_other():
    rows = {"key": ["a", "b"] * 300, "x": [2**62, 0] + [0, 0.5] * 299, "y": [1] * 599 + [0.25]}
    book = book_of(rows, [Measure("key", weight="y"), Measure("key", weight="x")])
    for weight in "xy":
        alone = lakar.Summary()
        alone.update(rows["key"], rows[weight])
        assert book.extract("key", weight=weight) == alone


@pytest.mark.parametrize(
    ("other", "error", "reason"),
    [
        (lambda: Book(MEASURES, seed=1), lakar.MergeError, "seed"),
        (lambda: Book(MEASURES[:2]), lakar.MergeError, r"different measures.*\)$"),
        (
            lambda: Book([PATH, BYTES, Measure("user", parts="hll,bloom", capacity=9)]),
            lakar.MergeError,
            "capacity|size",
        ),
        (lambda: Book(MEASURES, shard="monday"), lakar.DuplicateShardError, "monday"),
    ],
)
def test_a_refused_merge_changes_nothing(other, error, reason):
    book, other = book_of(events(100), shard="monday"), other()
    other.update(events(100, seed=2))
    before = state(book), state(other)
    with pytest.raises(error, match=reason):
        book.merge(other)
    assert (state(book), state(other)) == before


def test_copies_are_equal_independent_and_share_their_shards(tmp_path):
    book = book_of(events(100), seed=7)
    book.save(tmp_path / "a.lk")
    for twin in [
        book.copy(),
        pickle.loads(pickle.dumps(book)),
        lakar.load(tmp_path / "a.lk"),
        Book.load(tmp_path / "a.lk"),
        Book.from_bytes(book.to_bytes()),
    ]:
        assert (type(twin), len(twin), twin.seed, state(twin)) == (Book, 3, 7, state(book))
        assert twin == book
        with pytest.raises(lakar.DuplicateShardError):
            twin + book
        twin.merge(book, force=True)
        assert twin != book
    paths = book.extract("path")
    with pytest.raises(lakar.DuplicateShardError):
        paths + book.extract("path")
    paths.add("/new")
    assert book.estimate("/new", key="path") == 0


def test_a_book_describes_itself():
    book = book_of(events(100), shard="monday") + book_of(events(100), shard="tuesday")
    assert book.measures == tuple(MEASURES)
    assert "Measure('ip', weight='bytes', every='3600s', parts='cms,hll,top')" in repr(book)
    assert book.info()["measures"][BYTES] == book.extract("ip", weight="bytes").info()
    assert book + Book(book.measures) == book
    assert book.memory > book.extract("path").memory
    assert book.shards == ["monday", "tuesday"]
    skipped = book.skipped
    book.collapse_shards("week")
    assert (book.shards, book.skipped) == (["week"], skipped)


def test_any_file_is_a_book_but_a_book_is_no_other_class(make):
    sketch = make(["a", "b"])
    book = Book.from_bytes(sketch.to_bytes())
    assert list(book.digests.values()) == [sketch.digests]
    assert list((make(["c"]) + book).digests.values()) == [make(["a", "b", "c"]).digests]
    with pytest.raises(lakar.UnanswerableError, match=r"(?i)book"):
        type(sketch).from_bytes(Book(MEASURES).to_bytes())


def test_a_book_of_one_measure_merges_with_its_file():
    data = book_of({"path": ["/"]}, ["path"]).to_bytes()
    loaded = lakar.from_bytes(data)
    assert type(loaded) is lakar.Summary
    assert (book_of({"path": ["/"]}, ["path"]) + loaded).top() == [("/", 2)]
