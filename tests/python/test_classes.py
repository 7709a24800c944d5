"""Each class's own questions, and the habits that all share."""

import copy
import operator
import pickle
import random
import sys
from collections import Counter

import lakar
import pytest


def merged(a, b):
    return a | b if isinstance(a, lakar.HyperLogLog | lakar.Bloom | lakar.Cuckoo) else a + b


def zipf_keys(count, seed=1):
    rng = random.Random(seed)
    return [f"/{int(1e6 ** rng.random())}" for _ in range(count)]


def test_merging_equals_one_pass_and_leaves_the_operands(make):
    a, b = make(["x", "y"]), make(["y", "z"])
    assert merged(a, b) == make(["x", "y", "y", "z"]) != a
    assert (a, b) == (make(["x", "y"]), make(["y", "z"]))
    a.merge(b)
    assert a == make(["x", "y", "y", "z"])


def test_copies_and_pickles_are_equal_and_independent(make):
    original = make(["x", None])
    copies = [original.copy(), copy.copy(original), copy.deepcopy(original)]
    copies += [pickle.loads(pickle.dumps(original, protocol)) for protocol in (2, 5)]
    for twin in copies:
        assert (type(twin), twin, twin.skipped) == (type(original), original, 1)
        twin.merge(make(["y", None]))
        assert twin != original
        assert twin.skipped == 2
    assert original == make(["x"])


def test_other_seeds_do_not_merge_and_change_nothing(make):
    sketch = make(["x"], seed=1)
    with pytest.raises(lakar.MergeError, match="seed"):
        sketch.merge(make(["y"], seed=2), force=True)
    assert sketch == make(["x"], seed=1)
    assert sketch.seed == 1


def test_habits(make):
    sketch = make(["x"])
    assert repr(sketch).startswith(f"<lakar.{type(sketch).__name__} ")
    assert sys.getsizeof(sketch) > sketch.memory > 0
    assert sketch != "x"
    with pytest.raises(TypeError):
        hash(sketch)
    with pytest.raises(TypeError, match="expected a lakar"):
        sketch.merge({"x"})


def test_sums_use_plus_and_sets_use_bar():
    for operation, kind in [(operator.or_, lakar.CountMin), (operator.add, lakar.HyperLogLog)]:
        with pytest.raises(TypeError):
            operation(kind(), kind())
    with pytest.raises(TypeError, match=r"\+"):
        lakar.Summary() | lakar.Summary()
    with pytest.raises(TypeError):
        lakar.CountMin() + lakar.TopKeys()
    one = lakar.CountMin()
    one.add("x")
    total = alias = sum([one, one, one])
    total += one
    assert (alias.estimate("x"), one.estimate("x"), (total - one).total) == (4, 1, 3)


@pytest.mark.parametrize(
    "build",
    [
        lambda: lakar.CountMin(epsilon=0),
        lambda: lakar.CountMin(delta=float("nan")),
        lambda: lakar.CountMin(epsilon=0.1, width=10),
        lambda: lakar.CountMin(width=0),
        lambda: lakar.CountMin(depth=65),
        lambda: lakar.CountMin(counter_bits=16),
        lambda: lakar.CountMin(seed=-1),
        lambda: lakar.HyperLogLog(3),
        lambda: lakar.HyperLogLog(2**32 + 10),
        lambda: lakar.Bloom(0),
        lambda: lakar.Bloom(10, 1.0),
        lambda: lakar.Cuckoo(-5),
        lambda: lakar.TopKeys(0),
        lambda: lakar.Summary("cms,blom"),
        lambda: lakar.Summary([]),
        lambda: lakar.Summary("bloom"),
        lambda: lakar.Timeline("5 parsecs"),
        lambda: lakar.Timeline(0.5),
        lambda: lakar.Timeline(-60),
    ],
)
def test_bad_sizes_are_value_errors(build):
    with pytest.raises(ValueError):
        build()


def test_count_min():
    sketch = lakar.CountMin(epsilon=0.01, delta=0.01)
    assert (sketch.width, sketch.depth, sketch.counter_bits) == (272, 5, 64)
    keys = zipf_keys(20_000)
    sketch.update(keys)
    truth = Counter(keys)
    estimates = sketch.estimate_many(list(truth))
    assert estimates == [sketch.estimate(key) for key in truth]
    assert all(0 <= e - true <= 200 for e, true in zip(estimates, truth.values(), strict=True))
    assert 0 < sketch.bounds("/1").likely_lower <= truth["/1"]
    with pytest.raises(lakar.MergeError, match="width differs: 272 and 27183"):
        sketch.merge(lakar.CountMin())


def test_count_min_weights_and_removal():
    sketch = lakar.CountMin()
    sketch.add("a", 5)
    sketch.add(key="a", weight=2.0)
    sketch.remove("a", 3)
    with pytest.raises(lakar.RemoveError):
        sketch.remove("a", 5)
    for weight in (-1, 0.5, 1e-9):
        with pytest.raises(ValueError, match="Summary"):
            sketch.add("a", weight)
    for call in (sketch.add, lambda: sketch.add("a", 1, 2), lambda: sketch.add("a", key="b")):
        with pytest.raises(TypeError):
            call()
    assert (sketch.estimate("a"), sketch.total) == (4, 4)


def test_a_count_past_64_bits_is_infinite_not_wrapped():
    sketch = lakar.CountMin()
    sketch.update(["a"] * 3, [2**63] * 3)
    assert sketch.estimate("a") == sketch.total == float("inf")


def test_hyperloglog():
    a, b = lakar.HyperLogLog(), lakar.HyperLogLog(12)
    a.update(range(1000))
    assert a.distinct() == 1000
    assert a.distinct().exact
    b.update(range(500, 100_000))
    union = (a | b).distinct()
    assert union.lower < 100_000 < union.upper < 110_000
    assert (a | b).precision == 12
    c = lakar.HyperLogLog()
    c.update(range(750, 2000))
    assert a.overlap(c) == (1000, 1250, 250, 2000, 0.125)


@pytest.mark.parametrize("kind", [lakar.Bloom, lakar.Cuckoo])
def test_filters(kind):
    seen = kind(1e4, fp_rate=0.01)
    seen.update(range(10_000))
    assert all(key in seen for key in range(10_000))
    others = seen.contains_many(range(10_000, 110_000))
    assert others == [key in seen for key in range(10_000, 110_000)]
    assert 0 < sum(others) <= 1100


def test_a_loose_intersection_is_marked():
    a, b = lakar.Bloom(100), lakar.Bloom(100)
    a.update(["ab", "both"])
    b.update(["both", "c"])
    both = a.intersect_loosely(b)
    assert both.contains_many(["both", "ab", "c"]) == [True, False, False]
    assert (both.info()["intersected"], both.info()["estimated_keys"]) == (True, None)
    assert "ab" in a


def test_a_full_cuckoo_filter_loses_nothing():
    seen = lakar.Cuckoo(100)
    with pytest.raises(lakar.FullError) as refusal:
        seen.update([key for i in range(1000) for key in (i, None)])
    accepted = range(refusal.value.row // 2)
    assert 100 <= len(accepted) == seen.skipped
    assert all(seen.contains_many(accepted))
    seen.remove(0)
    seen.remove_many(accepted[1:])
    assert seen == lakar.Cuckoo(100)
    with pytest.raises(lakar.RemoveError):
        seen.remove(0)


@pytest.mark.parametrize("kind", [lakar.TopKeys, lakar.Summary])
def test_top_bounds_hold(kind):
    keys = zipf_keys(100_000)
    truth = Counter(keys)
    sketch = kind(keep=100)
    sketch.update(keys)
    assert [key for key, _ in sketch.top(5)] == [key for key, _ in truth.most_common(5)]
    for doubtful in (False, True):
        rows = sketch.top(None, doubtful=doubtful)
        assert all(count.lower <= truth[key] <= count.upper == count for key, count in rows)
        assert all(count <= 2 * count.lower for _, count in rows) != doubtful
        assert not rows.complete
        assert rows.ceiling >= max(truth[key] for key in truth.keys() - dict(rows).keys())


def test_summary_questions():
    before, after = lakar.Summary("exact"), lakar.Summary(["exact"])
    before.update({"up": 1, "down": 9, "same": 2})
    after.update({"up": 5, "same": 2})
    assert before.diff(after) == ([("up", 4)], [("down", -9)])
    assert before.overlap(after).both == 2
    assert ("down" in before, after.contains_many(["down", "up"])) == (True, [False, True])
    assert before.top().complete


def test_a_summary_names_the_part_that_it_lacks():
    summary = lakar.Summary().only("hll")
    assert (summary.parts, summary.total) == (("hll",), None)
    questions = {
        "top": summary.top,
        "cms": lambda: summary.estimate_many(["x"]),
        "bloom": lambda: "x" in summary,
        "hll": lakar.Summary("cms").distinct,
    }
    for part, ask in questions.items():
        with pytest.raises(lakar.UnanswerableError, match=f"'{part}'"):
            ask()


def test_a_full_structure_names_the_way_out():
    with pytest.raises(lakar.FullError, match="larger capacity="):
        lakar.Cuckoo(10).update(range(1000))
    with pytest.raises(lakar.FullError, match="larger exact_memory_limit="):
        lakar.Summary("exact", exact_memory_limit=1000).update(range(1000))


def test_keeping_no_keys_is_not_taken_for_the_default():
    with pytest.raises(ValueError, match="keep must be"):
        lakar.Summary(keep=0)
