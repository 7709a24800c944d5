"""What counts as a key, and the state after a batch that fails."""

import enum
import random
import sys
from collections import Counter

import lakar
import numpy as np
import pytest


def counted(keys, weights=None):
    summary = lakar.Summary("exact")
    summary.update(keys, weights)
    return dict(summary.top(None))


class Colour(enum.IntEnum):
    RED = 42


@pytest.mark.parametrize(
    "spellings",
    [
        [42, "42", b"42", np.int8(42), np.uint64(42), np.str_("42"), np.bytes_(b"42"), Colour.RED],
        [-7, "-7", np.int16(-7)],
        [2**64 - 1, str(2**64 - 1), np.uint64(2**64 - 1)],
        [2**70, str(2**70)],
        [-(2**63) - 1, str(-(2**63) - 1)],
        ["é😀", "é😀".encode()],
        ["a\udcff", b"a\xff"],
    ],
)
def test_spellings_of_one_key(spellings):
    sketch = lakar.CountMin()
    for key in spellings:
        sketch.add(key)
        sketch.update([key])
    sketch.update(spellings)
    assert {sketch.estimate(key) for key in spellings} == {3 * len(spellings)}


def test_keys_that_differ_stay_apart_and_come_back():
    keys = [b"\xfe", b"\xff", "a\0b", "a\0c", "", "042", "42.0", "42"]
    assert counted(keys) == dict.fromkeys(keys, 1)
    assert counted([-1, 2**64 - 1]) == {"-1": 1, str(2**64 - 1): 1}


def test_batches_of_any_length_equal_single_calls():
    rng = random.Random(1)
    keys = [rng.randbytes(rng.randrange(300)) for _ in range(1500)] + list(range(-600, 600))
    singly, batched = lakar.Summary(), lakar.Summary()
    for key in keys:
        singly.add(key)
    start = 0
    while start < len(keys):
        end = start + rng.choice([0, 1, 511, 512, 513])
        batched.update(rng.choice([list, tuple, iter])(keys[start:end]))
        start = end
    assert singly == batched


@pytest.mark.parametrize(
    "key", [True, np.True_, 1.0, np.float32(1), ("a",), bytearray(b"a"), np.array([1]), object()]
)
def test_other_types_are_refused(key):
    sketch = lakar.Summary("exact")
    for call in (sketch.add, sketch.estimate, sketch.__contains__, lambda k: sketch.update([k])):
        with pytest.raises(TypeError, match="str, bytes or int"):
            call(key)
    assert sketch.total == 0


def test_none_is_no_key_but_is_skipped_in_a_batch():
    sketch = lakar.CountMin()
    with pytest.raises(TypeError):
        sketch.add(None)
    sketch.update([None, "a", float("nan"), 1, None], [5, 1, 5, 1, 5])
    assert (sketch.total, sketch.skipped) == (2, 3)
    sketch.add("")
    assert sketch.estimate_many(["a", None, ""]) == [1, 0, 1]


@pytest.mark.parametrize("lone", ["abc", b"abc", bytearray(b"abc")])
def test_a_lone_key_is_not_a_batch(make, lone):
    with pytest.raises(TypeError, match="not one"):
        make(lone)


def test_a_mapping_gives_weights_to_those_that_count():
    assert counted(Counter("aab")) == {"a": 2, "b": 1}
    seen = lakar.HyperLogLog()
    seen.update({"a": "anything", "b": None})
    assert seen.distinct() == 2
    with pytest.raises(TypeError, match="mapping"):
        counted({"a": 1}, [2])
    with pytest.raises(TypeError, match="mapping"):
        counted([1], {1: 2})


@pytest.mark.parametrize("row", [0, 1, 512, 700])
@pytest.mark.parametrize("fault", ["key", "weight", "iterator"])
def test_a_failed_batch_keeps_just_the_rows_before(fault, row):
    keys, weights = list(range(1000)), [1] * 1000
    if fault == "key":
        keys[row] = 1.5
    elif fault == "weight":
        weights[row] = "1"
    else:
        keys = (key if key != row else key + "" for key in keys)
    summary = lakar.Summary("exact")
    with pytest.raises(TypeError) as failure:
        summary.update(keys, weights)
    assert failure.value.row == row
    assert dict(summary.top(None)) == {str(key): 1 for key in range(row)}


def test_lengths_must_match():
    sketch = lakar.CountMin()
    with pytest.raises(ValueError, match="3 keys but 2 weights"):
        sketch.update(["a", "b", "c"], [1, 2])
    assert sketch.total == 0
    with pytest.raises(ValueError, match="fewer weights"):
        sketch.update(iter("abc"), [1, 2])
    with pytest.raises(ValueError, match="more weights"):
        sketch.update(["a"], iter([1, 2]))


@pytest.mark.parametrize(
    "total_of",
    [
        lambda s: s.total,
        lambda s: s.info()["records"],
        lambda s: s.estimate("a"),
        lambda s: s.estimate_many(["a"])[0],
        lambda s: s.estimate_many(np.array([b"a"] * 20_000))[0],
        lambda s: s.top()[0][1],
        lambda s: s.copy().total,
        lambda s: lakar.from_bytes(s.to_bytes()).total,
        lambda s: (lakar.Summary() + s).total,
        lambda s: lakar.Summary().diff(s).rose[0][1],
    ],
)
def test_single_adds_are_seen_at_once(total_of):
    summary = lakar.Summary()
    for added in range(1, 4):
        summary.add("a")
        assert total_of(summary) == added


def test_single_adds_keep_their_order_among_others():
    rng = random.Random(1)
    keys = [rng.choice([i, str(i), f"é{i}", -i, "x" * i]) for i in rng.choices(range(400), k=5000)]
    weights = rng.choices([1, 1, 3], k=5000)
    singly, batched = lakar.TopKeys(5), lakar.TopKeys(5)
    for key, weight in zip(keys, weights, strict=True):
        singly.add(key, weight)
    batched.update(keys, weights)
    assert singly == batched


def test_no_reference_to_a_key_is_kept_or_lost():
    keys = [f"key {i}" for i in range(3)] + [f"é{i}" for i in range(3)] + [2**70]
    before = list(map(sys.getrefcount, keys))
    summary = lakar.Summary()
    for batch in (keys, keys[:3], np.array(keys, object), iter(keys), dict.fromkeys(keys, 1)):
        summary.update(batch)
    summary.estimate_many(keys)
    with pytest.raises(TypeError):
        summary.update([*keys, 1.5])
    list(map(summary.add, keys[::-1]))
    del summary, batch
    assert list(map(sys.getrefcount, keys)) == before
