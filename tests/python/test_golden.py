"""The package reads from the golden files what the library does."""

import json
from decimal import Decimal
from pathlib import Path

import lakar
import pytest

GOLDEN = sorted((Path(__file__).resolve().parents[1] / "golden").glob("*.lk"))


def check_answers(summary, expected):
    assert summary.total == (Decimal(expected["total"]) if "total" in expected else None)
    if "distinct" in expected:
        assert summary.distinct() == pytest.approx(expected["distinct"], abs=0.5)
    for row in expected["keys"]:
        key = bytes.fromhex(row["key_hex"])
        if "upper" in row:
            count = summary.estimate(key)
            assert (count.lower, count.upper) == (Decimal(row["lower"]), Decimal(row["upper"]))
        if "seen" in row:
            assert (key in summary) == row["seen"]


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: path.stem)
def test_golden_answers(path):
    expected = json.loads(path.with_suffix(".json").read_text())
    loaded = lakar.load(path)
    assert loaded.digests == expected["digests"]
    assert loaded.to_bytes() == path.read_bytes()
    if "buckets" not in expected:
        check_answers(lakar.Summary.load(path), expected)
        return
    for (start, summary), bucket in zip(loaded.buckets(), expected["buckets"], strict=True):
        assert start.timestamp() == bucket["start"]
        check_answers(summary, bucket)
