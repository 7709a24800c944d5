"""The figures of `report`, held against an exact model and against the other verbs."""

import random
from bisect import bisect
from collections import Counter
from datetime import datetime
from itertools import pairwise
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


def test_logs_that_begin_alike_are_both_counted(lakar, write):
    found = report(lakar, write("a.log", ["x"]), write("b.log", ["x"]))
    assert (found["total"], found["shards"]) == (2, 2)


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
        ("--json a.lk a.log", "twice"),
    ],
)
def test_mistakes_are_named(lakar, write, arguments, message):
    lakar("save", "-o", "a.lk", write("a.log", ["x"]))
    assert message in lakar.error("report", *arguments.split())


def test_a_failed_read_leaves_the_old_page(lakar, write):
    lakar("report", "-o", "a.html", write("a.log", ["x"]))
    before = Path("a.html").read_bytes()
    assert "missing.log" in lakar.error("report", "-o", "a.html", "a.log", "missing.log")
    assert Path("a.html").read_bytes() == before


HOUR = 3600
NEW_YEAR = 1_798_761_600
BY_TIME = ("--time", 1, "-f", 2)


def timed_log(events):
    return [f"{time} {key}" for time, key in events]


def seconds(text):
    return int(datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp())


def model_steps(steps, events):
    """The exact counts in each step of a report."""
    starts = [seconds(step["time"]) for step in steps]
    assert [seconds(step["until"]) for step in steps[:-1]] == starts[1:]
    counts = [Counter() for _ in steps]
    for time, key in events:
        counts[bisect(starts, time) - 1][key] += 1
    return counts


@pytest.mark.parametrize(("every", "step_seconds"), [("1h", HOUR), ("1m", HOUR // 2)])
def test_steps_curves_and_movers(lakar, write, every, step_seconds):
    draw = random.Random(1)
    events = [(NEW_YEAR + draw.randrange(48 * HOUR), key) for key in skewed(20_000, 300)]
    events += [(NEW_YEAR + 7 * HOUR, "burst")] * 400
    found = report(lakar, *BY_TIME, "--every", every, write("a.log", timed_log(events)))
    assert found["timeline"]["step_seconds"] == step_seconds
    steps = found["timeline"]["steps"]
    model = model_steps(steps, events)
    assert [step["total"] for step in steps] == [counts.total() for counts in model]
    assert [step["distinct"]["count"] for step in steps] == [len(counts) for counts in model]
    for row in found["top"]:
        assert [point["count"] for point in row["curve"]] == [each[row["key"]] for each in model]
    for name, sign in {"rose": 1, "fell": -1}.items():
        largest = Counter()
        for before, after in pairwise(model):
            largest |= after - before if sign > 0 else before - after
        movers = found["movers"][name]
        *sizes, next_size = [size for _, size in largest.most_common(6)]
        assert [sign * row["change"] for row in movers] == sizes
        assert [largest[row["key"]] for row in movers] == sizes
        assert next_size <= found["movers"]["ceiling"]
    assert seconds(found["movers"]["rose"][0]["time"]) == NEW_YEAR + 7 * HOUR


def test_buckets_do_not_change_the_heaviest_keys(lakar, write):
    # Far more keys than a bucket keeps, none of them heavy, and a record without a time.
    draw = random.Random(2)
    events = [(NEW_YEAR + n // 20, draw.randrange(50_000)) for n in range(150_000)]
    expected = lakar.json("top", "-f", 2, write("a.log", timed_log(events)))
    log = write("b.log", [*timed_log(events), f"never {expected[0]['key']}"])
    found = report(lakar, *BY_TIME, "--every", "1h", log)
    assert bounds(found["top"]) == bounds(expected)
    assert found["skipped"] == 1


def test_a_wild_date_does_not_flatten_the_chart(lakar):
    events = [(NEW_YEAR + hour * HOUR, "x") for hour in (-200_000, 0, 1, 4)]
    found = report(lakar, *BY_TIME, "--every", "1h", stdin="\n".join(timed_log(events)))
    assert [step["total"] for step in found["timeline"]["steps"]] == [1, 0, 1, 1, 0, 0, 1]


def test_thousands_of_saved_buckets_make_a_small_page(lakar, write):
    events = [(NEW_YEAR + n * HOUR, n % 7) for n in range(5000)]
    lakar("save", *BY_TIME, "--every", "1h", "-o", "a.lk", write("a.log", timed_log(events)))
    timeline = report(lakar, "-o", "a.html", "a.lk")["timeline"]
    assert (timeline["buckets"], timeline["step_seconds"]) == (5000, 48 * HOUR)
    assert max(step["distinct"]["count"] for step in timeline["steps"]) == 7
    assert Path("a.html").stat().st_size < 100_000
    part = report(lakar, "--since", "2027-01-02T00:30", "--until", "2027-01-03", "a.lk")
    assert (part["total"], part["since"]) == (24, "2027-01-02T00:00:00Z")


@pytest.mark.parametrize("parts", ["cuckoo", "top,cuckoo", "hll", "bloom", "exact"])
def test_timelines_of_any_structures(lakar, write, parts):
    # Each bucket fits its cuckoo filter, but their sum would not.
    log = write("a.log", timed_log((NEW_YEAR + 60 * n, n) for n in range(600)))
    sizes = ("--capacity", 100) if parts not in ("hll", "exact") else ()
    lakar("save", *BY_TIME, "--every", "1h", "--with", parts, *sizes, "-o", "a.lk", log)
    found = report(lakar, "-o", "a.html", "a.lk")
    assert set(found["structures"]) >= set(parts.split(","))
    assert ("timeline" in found) == (parts not in ("cuckoo", "bloom"))


def test_an_empty_timeline(lakar):
    found = report(lakar, *BY_TIME, "--every", "1h", "-o", "a.html")
    assert (found["total"], "timeline" in found) == (0, False)
