"""The released files give their recorded answers, and save to the same bytes."""

import json
from decimal import Decimal

import lakar
import pytest

from .conftest import ROOT

GOLDEN = ROOT / "tests" / "golden"
NAMES = sorted(path.stem for path in GOLDEN.glob("*.lk"))


def check(sketch, recorded):
    if "total" in recorded:
        assert sketch.total == Decimal(recorded["total"])
    if "distinct" in recorded:
        assert sketch.distinct() == round(recorded["distinct"])
    if "top" in recorded:
        keys = [key for key, _ in sketch.top(4, doubtful=True)]
        assert [(k.encode() if isinstance(k, str) else k).hex() for k in keys] == recorded["top"]
    for row in recorded["keys"]:
        key = bytes.fromhex(row["key_hex"])
        if "upper" in row:
            count = sketch.estimate(key)
            assert (count.lower, count.upper) == (Decimal(row["lower"]), Decimal(row["upper"]))
        if "seen" in row:
            assert (key in sketch) == row["seen"]


@pytest.mark.parametrize("name", NAMES)
def test_golden_file(name):
    path = GOLDEN / f"{name}.lk"
    recorded = json.loads(path.with_suffix(".json").read_text())
    sketch = lakar.load(path)
    assert sketch.to_bytes() == path.read_bytes()
    assert sketch.digests == recorded["digests"]
    assert getattr(sketch, "shards", []) == recorded["shards"]
    if "buckets" in recorded:
        for (start, bucket), answers in zip(sketch.buckets(), recorded["buckets"], strict=True):
            assert start.timestamp() == answers["start"]
            check(bucket, answers)
    else:
        check(sketch, recorded)
        check(lakar.Summary.load(path), recorded)
