"""The reader that follows the documentation must agree with lakar."""

import ctypes
import json
import os
import random
import re
import struct
import subprocess
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
import reader
import xxhash

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("LAKAR", ROOT / "build" / "lakar")
GOLDEN = sorted((ROOT / "tests" / "golden").rglob("*.lk"))
EACH_GOLDEN = pytest.mark.parametrize("path", GOLDEN, ids=lambda p: f"{p.parent.name}/{p.stem}")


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


def check_provenance(measure, expected):
    assert [text.decode() for text in measure.subject] == expected.get("subject", [])
    for shard, line in zip(measure.shards, expected["ledger"], strict=True):
        identity = int(line["id"], 16), int(line["fingerprint"], 16)
        assert shard[:5] == (*identity, line["records"], line["skipped"], line["rounded"])
        assert list(map(list, shard.spans)) == line["spans"]


@EACH_GOLDEN
def test_golden_answers(path):
    answers = json.loads(path.with_suffix(".json").read_text())
    measures = reader.read(path.read_bytes())
    for measure, expected in zip(measures, answers.get("measures", [answers]), strict=True):
        assert [shard.name.decode() for shard in measure.shards] == expected["shards"]
        assert {part: measure.digest(part) for part in measure.digested} == expected["digests"]
        if "ledger" in expected:
            check_provenance(measure, expected)
        if measure.summary:
            check_answers(measure.summary, expected)
        assert list(measure.buckets) == [bucket["start"] for bucket in expected.get("buckets", [])]
        for bucket in expected.get("buckets", []):
            check_answers(measure.buckets[bucket["start"]], bucket)


def test_the_example_of_a_ledger():
    example = re.search(r"```\n(.*?)```", (ROOT / "docs" / "format.md").read_text(), re.DOTALL)[1]
    ledger = bytes.fromhex("".join(line[:32] for line in example.splitlines()))
    measure = reader.Measure(0, ())
    reader.read_ledger(reader.Cursor(ledger), [measure])
    assert measure.shards == [(5, 7, 9, 0, 0, b"a", ((0, 3600),))]


def sealed(contents):
    data = contents + struct.pack("<Q", len(contents) + 16)
    return data + struct.pack("<Q", xxhash.xxh3_64_intdigest(data))


def reader_accepts(data):
    try:
        return bool(reader.read(data))
    except ValueError:
        return False


@EACH_GOLDEN
def test_the_reader_refuses_just_what_the_loader_does(path):
    library = ctypes.CDLL(str(Path(COMMAND).parent / "liblakar.so"))
    options, over_the_limit = struct.pack("<3Q", 0, 0, 2**26), 10
    contents, draw = path.read_bytes()[:-16], random.Random(1)
    places = range(len(reader.MAGIC), len(contents))
    verdicts = set()
    # The framing is at both ends.
    for at in [*places[:200], *places[-32:], *draw.choices(places, k=200)]:
        for byte in {0, contents[at] ^ 1, contents[at] ^ 1 << draw.randrange(8)} - {contents[at]}:
            data, book = (
                sealed(contents[:at] + bytes([byte]) + contents[at + 1 :]),
                ctypes.c_void_p(),
            )
            status = library.lk_load(
                ctypes.byref(book), data, ctypes.c_size_t(len(data)), options, None
            )
            library.lk_book_free(book)
            if status != over_the_limit:
                assert reader_accepts(data) == (status == 0), f"byte {at} as {byte}"
                verdicts.add(status == 0)
    assert verdicts == {False, True}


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
    (file,) = reader.read(path.read_bytes())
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
    summary = reader.read(path.read_bytes())[0].summary
    rows = lakar("seen", "--json", "--keys", "-", path, keys=range(3000))
    assert [row["seen"] for row in rows] == [summary.seen(b"%d" % key) for key in range(3000)]


def test_a_book_from_the_command(tmp_path):
    rows = [{"time": 1798761600 + 100 * i, "path": f"/{i % 7}", "ip": i % 5} for i in range(100)]
    path, asked = tmp_path / "a.lk", ["-f", "path", "-f", "ip", "--every", "1h"]
    lakar("save", "-o", path, *asked, keys=map(json.dumps, rows))
    measures = reader.read(path.read_bytes())
    assert [(m.subject[0], m.period) for m in measures] == [(b"path", 3600), (b"ip", 3600)]
    for measure in measures:
        assert [bucket.total() for bucket in measure.buckets.values()] == [36, 36, 28]
        assert [shard.records for shard in measure.shards] == [len(rows)]
