"""The figures of `report`, held against an exact model and against the other verbs."""

from collections import Counter
from pathlib import Path

import pytest
from streams import heaviest, skewed


def report(lakar, *arguments, **how):
    (found,) = lakar.json("report", *arguments, **how)
    return found


def bounds(rows):
    return [(row["key"], row["count"], row["lower"], row["upper"]) for row in rows]


def test_totals_and_heaviest_keys(lakar, write):
    keys = skewed(20_000, 3000)
    found = report(lakar, "-n", 5, write("a.log", keys[:15_000]), write("b.log", keys[15_000:]))
    assert found["total"] == len(keys)
    assert found["distinct"] == dict.fromkeys(("count", "lower", "upper"), len(set(keys)))
    *listed, (runner_up, _) = heaviest(keys, 6)
    assert bounds(found["top"]) == [(key, count, count, count) for count, key in listed]
    assert found["top"][0]["share"] == pytest.approx(listed[0][0] / len(keys))
    assert found["ceiling"] == runner_up
    shards = [(shard["name"], shard["records"]) for shard in found["largest_shards"]]
    assert shards == [("a.log", 15_000), ("b.log", 5000)]


def test_logs_are_recounted_as_top_does(lakar, write):
    keys = [f"once{n}" for n in range(400_000)] + [f"late{n % 20}" for n in range(3001)]
    found = report(lakar, write("a.log", keys))
    assert bounds(found["top"]) == bounds(lakar.json("top", "a.log"))
    assert [(row["lower"], row["key"]) for row in found["top"]] == heaviest(keys)


def test_bounds_from_sketch_files_hold(lakar, write):
    parts = [skewed(5000, 10**5, seed) for seed in range(4)]
    for n, keys in enumerate(parts):
        lakar("save", "--with", "top", "--keep", 20, "-o", f"{n}.lk", write(f"{n}.log", keys))
    files = [f"{n}.lk" for n in range(4)]
    found = report(lakar, "-n", 30, *files)
    truth = Counter(key for keys in parts for key in keys)
    assert bounds(found["top"]) == bounds(lakar.json("top", "-n", 30, *files))
    assert all(row["lower"] <= truth[row["key"]] <= row["upper"] for row in found["top"])
    assert any(row["lower"] < row["upper"] for row in found["top"])
    assert found["distinct"] is None


def test_structures_agree_with_info(lakar, write):
    sizes = ("--with", "cms,hll,top,bloom,cuckoo", "--capacity", 30_000)
    lakar("save", *sizes, "-o", "a.lk", write("a.log", range(20_000)))
    found, (info,) = report(lakar, "a.lk")["structures"], lakar.json("info", "a.lk")
    errors = {"cms": "error_bound", "hll": "standard_error", "top": "ceiling"}
    for name in ("cms", "hll", "top", "bloom", "cuckoo"):
        assert found[name]["memory"] == info[name]["memory"]
        assert found[name]["error"] == info[name][errors.get(name, "current_fp_rate")] > 0
    assert "bloom_warning" not in found and "cuckoo_warning" not in found


@pytest.mark.parametrize(
    ("options", "lines", "warning", "advice"),
    [
        ("--with bloom --capacity 100", range(5000), "bloom_warning", "larger --capacity"),
        ("--with cuckoo --capacity 100", range(104), "cuckoo_warning", "larger --capacity"),
        ("--with cuckoo --capacity 100", ["x"] * 5000, "cuckoo_warning", "no longer be removed"),
        ("--counter-bits 32 -f 1 --sum 2", [f"x {2**33}"], "cms_warning", "--counter-bits 64"),
        ("--keep 10", range(5000), "top_warning", "larger --keep"),
    ],
)
def test_advice(lakar, write, options, lines, warning, advice):
    lakar("save", *options.split(), "-o", "a.lk", write("a.log", lines))
    assert advice in report(lakar, "a.lk")["structures"][warning]


def test_signed_sums_have_no_shares(lakar):
    found = report(lakar, "-f", 1, "--sum", 2, stdin="a 5.5\nb -2\na 1\n")
    assert (found["total"], found["sum"]) == (4.5, "2")
    assert [(row["key"], row["count"], row["share"]) for row in found["top"]] == [
        ("a", 6.5, None),
        ("b", -2, None),
    ]


def test_empty_input(lakar):
    found = report(lakar, "-o", "a.html")
    assert (found["total"], found["shards"], found["top"]) == (0, 0, [])
    assert "There are no keys" in Path("a.html").read_text()


def test_long_keys_and_many_shards_make_a_small_page(lakar, write):
    long_key = "é" * 20_000
    logs = [write(f"{n}.log", [n] * (1 + n % 100)) for n in range(1500)]
    found = report(lakar, "-o", "a.html", *logs, write("long.log", [long_key] * 101))
    assert found["shards"] == 1501
    assert [shard["records"] for shard in found["largest_shards"]] == [101] + [100] * 11
    assert found["top"][0]["key"] == long_key
    page = Path("a.html").read_text()
    assert len(page) < 30_000
    assert "é... (40,000 bytes)" in page


def test_a_page_names_no_folders(lakar, write, tmp_path):
    page = lakar("report", "-o", "-", tmp_path / write("a.log", ["x"])).text
    assert page.startswith("<!doctype html>")
    assert "a.log" in page and tmp_path.name not in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.log", "-o OUT.html"),
        ("-o a.log a.log", "overwrite an input"),
        ("--json -n all a.log", "at most 1,000"),
        ("--json a.log a.log", "counted twice"),
    ],
)
def test_mistakes_are_named(lakar, write, arguments, message):
    write("a.log", ["x"])
    assert message in lakar.error("report", *arguments.split())


def test_a_failed_read_leaves_the_old_page(lakar, write):
    lakar("report", "-o", "a.html", write("a.log", ["x"]))
    before = Path("a.html").read_bytes()
    assert "missing.log" in lakar.error("report", "-o", "a.html", "a.log", "missing.log")
    assert Path("a.html").read_bytes() == before
