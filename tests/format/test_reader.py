"""The reader that follows the documentation must agree with lakar."""

import json
import os
import random
import subprocess
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
import reader

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("LAKAR", ROOT / "build" / "lakar")
GOLDEN = sorted((ROOT / "tests" / "golden").glob("*.lk"))


def check_answers(summary, expected):
    if "total" in expected:
        assert summary.total() == Fraction(expected["total"])
    if "distinct" in expected:
        assert summary.distinct() == pytest.approx(expected["distinct"], abs=1e-3)
    if "top" in expected:
        assert [key.hex() for key in summary.heaviest()[:4]] == expected["top"]
    for row in expected["keys"]:
        key = bytes.fromhex(row["key_hex"])
        if "upper" in row:
            assert summary.bounds(key) == (Fraction(row["lower"]), Fraction(row["upper"]))
        if "seen" in row:
            assert summary.seen(key) == row["seen"]


def test_every_structure_has_a_golden_file():
    assert {path.stem for path in GOLDEN} >= {*reader.PARTS, "timeline"}


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: path.stem)
def test_golden_answers(path):
    file = reader.read(path.read_bytes())
    expected = json.loads(path.with_suffix(".json").read_text())
    assert [shard.name for shard in file.shards] == expected["shards"]
    assert {part: file.digest(part) for part in file.digested} == expected["digests"]
    if file.summary:
        check_answers(file.summary, expected)
    assert list(file.buckets) == [bucket["start"] for bucket in expected.get("buckets", [])]
    for bucket in expected.get("buckets", []):
        check_answers(file.buckets[bucket["start"]], bucket)


def lakar(*arguments, keys=()):
    text = "".join(f"{key}\n" for key in keys).encode()
    done = subprocess.run([COMMAND, *map(str, arguments)], input=text, capture_output=True)
    assert done.returncode < 2, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_file_of_the_default_size(tmp_path):
    draw = random.Random(1).random
    keys = [f"/{int(200_000 ** draw())}" for _ in range(200_000)]
    path, truth = tmp_path / "a.lk", Counter(keys)
    lakar("save", "-o", path, keys=keys)
    file = reader.read(path.read_bytes())
    assert file.summary.total() == len(keys) == file.shards[0].records
    (distinct,) = lakar("distinct", "--json", path)
    assert file.summary.distinct() == pytest.approx(distinct["count"], abs=1)
    rows = lakar("count", "--json", "--keys", "-", path, keys=keys[:500])
    assert len(rows) >= len(set(keys[:500]))
    for row in rows:
        assert file.summary.bounds(row["key"].encode()) == (row["lower"], row["upper"])
        assert row["lower"] <= truth[row["key"]] <= row["upper"]


@pytest.mark.parametrize("part", ["bloom", "cuckoo"])
@pytest.mark.parametrize("rate", [0.2, 1e-5, 1e-9])
@pytest.mark.parametrize("added", [20, 2000])
def test_filters_of_every_layout(tmp_path, part, rate, added):
    path = tmp_path / "a.lk"
    lakar(
        "save", "--with", part, "--capacity=2000", "--fp-rate", rate, "-o", path, keys=range(added)
    )
    summary = reader.read(path.read_bytes()).summary
    rows = lakar("seen", "--json", "--keys", "-", path, keys=range(3000))
    assert [row["seen"] for row in rows] == [summary.seen(b"%d" % key) for key in range(3000)]
