"""Files cross between Python and the command with the same state and answers."""

import random
from decimal import Decimal
from pathlib import Path

import lakar
import pytest

RNG = random.Random(1)
KEYS = [f"{RNG.choice(['', '/é'])}{int(1e6 ** RNG.random())}" for _ in range(60_000)]
LINES = "\n".join(KEYS)


def digests(command, path):
    (info,) = command("info", "--json", path)
    parts = {name: part for name, part in info.items() if isinstance(part, dict)}
    return {name: part["digest"] for name, part in parts.items() if "digest" in part}


def bounds(row):
    return tuple(Decimal(str(row[name])) for name in ("count", "lower", "upper"))


@pytest.mark.parametrize("writer", ["Python", "command"])
def test_a_summary_gives_the_same_answers_in_both(command, writer):
    built = lakar.Summary("cms,hll,top,bloom,cuckoo", capacity=30_000, keep=100)
    built.update(KEYS)
    if writer == "Python":
        built.save("a.lk")
    else:
        sizes = ["--with", "cms,hll,top,bloom,cuckoo", "--capacity", "30000", "--keep", "100"]
        command("save", *sizes, "-o", "a.lk", stdin=LINES)
    loaded = lakar.load("a.lk")
    assert loaded.digests == digests(command, "a.lk")
    assert loaded.only("cms,hll,bloom") == built.only("cms,hll,bloom")

    rows = command("top", "--json", "-n", "50", "a.lk")
    assert [(row["key"], *bounds(row)) for row in rows] == [
        (key, count, count.lower, count.upper) for key, count in loaded.top(50)
    ]
    (row,) = command("count", "--json", "-e", KEYS[1], "a.lk")
    assert row["likely_lower"] == loaded.bounds(KEYS[1]).likely_lower
    for question, answer in [
        (["count", "-e", KEYS[0]], loaded.estimate(KEYS[0])),
        (["distinct"], loaded.distinct()),
    ]:
        (row,) = command(*question, "--json", "a.lk")
        assert bounds(row) == (answer, answer.lower, answer.upper)


def test_the_command_reads_every_class(make, command):
    sketch = make(["a", "b", "a"])
    sketch.save("a.lk")
    assert digests(command, "a.lk") == sketch.digests


def test_decimal_weights_give_the_same_state(command):
    weights = [Decimal(RNG.randrange(-999, 9999)).scaleb(-2) for _ in range(1000)]
    log = "".join(f"{key} {weight}\n" for key, weight in zip(KEYS, weights, strict=False))
    command("save", "-f", "1", "--sum", "2", "-o", "a.lk", stdin=log)
    summary = lakar.Summary()
    summary.update(KEYS[:1000], [float(weight) for weight in weights])
    loaded = lakar.load("a.lk")
    assert loaded.only("cms,hll") == summary.only("cms,hll")
    assert loaded.top(None) == summary.top(None)


def test_each_refuses_the_others_repeated_shards(command):
    Path("web1.log").write_text(LINES)
    command("save", "-o", "web1.lk", "web1.log")
    with pytest.raises(lakar.DuplicateShardError, match="web1"):
        lakar.load("web1.lk") + lakar.load("web1.lk")

    summary = lakar.Summary()
    summary.add("a")
    summary.save("python.lk")
    command("merge", "-o", "both.lk", "web1.lk", "python.lk")
    assert lakar.load("both.lk").total == len(KEYS) + 1
    with pytest.raises(RuntimeError, match="--force"):
        command("merge", "-o", "twice.lk", "both.lk", "python.lk")


def test_a_named_shard_is_the_same_shard_in_both(command):
    command("save", "--with", "cms", "--shard", "monday", "-o", "a.lk", stdin=LINES)
    summary = lakar.Summary("cms", shard="monday")
    summary.update(KEYS)
    assert (lakar.load("a.lk") - summary).total == 0


TABLE = {"Path": KEYS[:3000], "ip": KEYS[3000:6000], "bytes": list(range(3000))}
CSV = "".join(f"{a},{b},{c}\n" for a, b, c in [TABLE, *zip(*TABLE.values(), strict=True)])


@pytest.mark.parametrize("writer", ["Python", "command"])
def test_a_book_gives_the_same_answers_in_both(command, writer):
    built = lakar.Book(["Path", lakar.Measure("ip", weight="bytes")])
    built.update(TABLE)
    if writer == "Python":
        built.save("a.lk")
    else:
        Path("a.csv").write_text(CSV)
        command("save", "-o", "a.lk", "-f", "Path", "--ask", "top -f ip --sum bytes", "a.csv")
    loaded = lakar.load("a.lk")
    assert set(loaded.measures) == set(built.measures)
    for options, subject in [
        (["-f", "Path"], {"key": "Path"}),
        (["-f", "ip", "--sum", "bytes"], {"key": "ip", "weight": "bytes"}),
    ]:
        rows = [(row["key"], row["count"]) for row in command("top", "--json", *options, "a.lk")]
        assert rows == loaded.top(**subject) == built.top(**subject)


def test_a_filter_is_asked_for_by_its_text_and_takes_no_rows(command):
    Path("a.csv").write_text(CSV)
    command("save", "-o", "a.lk", "-f", "ip", "--where", "bytes=7", "a.csv")
    book = lakar.Book.load("a.lk")
    assert book.measures == (lakar.Measure("ip", where="bytes=7"),)
    assert book.top(key="ip", where="bytes=7") == [(TABLE["ip"][7], 1)]
    with pytest.raises(ValueError, match="only the command"):
        book.update(TABLE)
