"""The released files give their recorded answers, whichever version of the format they have."""

import json
from decimal import Decimal

import lakar
import pytest

from .conftest import ROOT

GOLDEN = ROOT / "tests" / "golden"
NAMES = sorted(str(path.relative_to(GOLDEN)) for path in GOLDEN.rglob("*.lk"))
VERSION_BYTE = 8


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


def check_measure(sketch, recorded):
    assert sketch.digests == recorded["digests"]
    assert getattr(sketch, "shards", []) == recorded["shards"]
    if "buckets" in recorded:
        for (start, bucket), answers in zip(sketch.buckets(), recorded["buckets"], strict=True):
            assert start.timestamp() == answers["start"]
            check(bucket, answers)
    else:
        check(sketch, recorded)


@pytest.mark.parametrize("name", NAMES)
def test_golden_file(name):
    path = GOLDEN / name
    recorded = json.loads(path.with_suffix(".json").read_text())
    measures = recorded.get("measures", [recorded])
    data, saved = path.read_bytes(), lakar.load(path).to_bytes()
    assert (saved == data) == (saved[VERSION_BYTE] == data[VERSION_BYTE])
    for file in (data, saved):
        book = lakar.Book.from_bytes(file)
        for measure, answers in zip(book.measures, measures, strict=True):
            subject = {"weight": measure.weight, "where": measure.where, "every": measure.every}
            check_measure(book.extract(measure.key, **subject), answers)
        if len(measures) == 1:
            check_measure(lakar.from_bytes(file), measures[0])


@pytest.mark.parametrize("name", ["signed.lk", "timeline.lk"])
def test_a_version_1_file_is_refused_beside_its_version_2_copy(name):
    data = (GOLDEN / name).read_bytes()
    copy = lakar.from_bytes(data).to_bytes()
    assert (data[VERSION_BYTE], copy[VERSION_BYTE]) == (1, 2)
    for load in (lakar.from_bytes, lakar.Book.from_bytes):
        with pytest.raises(lakar.DuplicateShardError):
            load(data) + load(copy)
