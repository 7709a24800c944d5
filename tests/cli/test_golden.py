"""The command reads from the golden files what the library does."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

GOLDEN = sorted((Path(__file__).resolve().parents[1] / "golden").glob("*.lk"))
FOLDER = Path(__file__).resolve().parent / "released"
# What the command of release 0.1.0 saved from released/web.csv, and with which options.
RELEASED = {
    "plain": "-f path",
    "hours": "-f path --every 1h",
    "bytes": "-f path --sum bytes --where bytes>99 --with cms,top,bloom --capacity 100",
}


def escaped(key):
    return "".join(f"\\x{byte:02x}" for byte in key)


def ask(lakar, verb, path, rows, *options):
    keys = [word for row in rows for word in ("-e", escaped(bytes.fromhex(row["key_hex"])))]
    result = lakar(verb, "--json", *options, *keys, path, code=None)
    return [json.loads(line, parse_float=Decimal) for line in result.out.splitlines()]


def check_answers(lakar, path, expected, *options):
    rows = expected["keys"]
    if "upper" in rows[0]:
        found = [(row["lower"], row["upper"]) for row in ask(lakar, "count", path, rows, *options)]
        assert found == [(Decimal(row["lower"]), Decimal(row["upper"])) for row in rows]
    if "seen" in rows[0]:
        found = [row["seen"] for row in ask(lakar, "seen", path, rows, *options)]
        assert found == [row["seen"] for row in rows]
    if "distinct" in expected:
        (found,) = lakar.json("distinct", *options, path)
        assert found["count"] == pytest.approx(expected["distinct"], abs=0.5)


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: path.stem)
def test_golden_answers(lakar, path):
    expected = json.loads(path.with_suffix(".json").read_text())
    (info,) = lakar.json("info", path)
    assert {part: info[part]["digest"] for part in expected["digests"]} == expected["digests"]
    assert info["shards"] == len(expected["shards"])
    if "keys" in expected:
        check_answers(lakar, path, expected)
    for bucket in expected.get("buckets", []):
        start = bucket["start"]
        check_answers(lakar, path, bucket, f"--since={start}", f"--until={start + 3600}")


@pytest.mark.parametrize("name", RELEASED)
def test_a_version_1_file_is_as_good_as_a_new_one(lakar, write, name):
    old, log = FOLDER / f"{name}.lk", FOLDER / "web.csv"
    save = ("save", *RELEASED[name].split(), "-o")
    lakar(*save, "same.lk", log)
    assert lakar.digests(old) == lakar.digests("same.lk")
    assert lakar("top", "-n", 99, "--bounds", old) == lakar("top", "-n", 99, "--bounds", "same.lk")
    for inputs in ((old, "same.lk"), ("same.lk", old), (old, log, *RELEASED[name].split())):
        verb = "save" if log in inputs else "merge"
        assert "counted twice" in lakar.error(verb, "-o", "twice.lk", *inputs)

    other = write("other.csv", ["time,path,bytes", "2027-01-01T02:30:00Z,/page/1,500"])
    lakar(*save, "other.lk", other)
    lakar(*save, "one-pass.lk", log, other)
    lakar("merge", "-o", "merged.lk", old, "other.lk")
    assert lakar.digests("merged.lk") == lakar.digests("one-pass.lk")
    assert "counted twice" in lakar.error("merge", "-o", "twice.lk", "merged.lk", "same.lk")
