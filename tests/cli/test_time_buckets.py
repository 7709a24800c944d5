"""Answers by time bucket, over ranges and with decay, against an exact model."""

import math
import random
import time
from collections import Counter

import pytest
from streams import heaviest
from timed import HOUR, START, as_csv, between, by_bucket, columns, iso, shuffled

KEY = ("-f", "key")
HOURLY = (*KEY, "--every", "1h")


def hourly_top(events, limit=10):
    return [
        (iso(start), str(count), key)
        for start, keys in by_bucket(events).items()
        for count, key in heaviest(keys, limit)
    ]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("ordered", [False, True])
def test_each_bucket_equals_the_model(lakar, write, threads, ordered):
    events = shuffled(90_000, 1500, hours=3 if ordered else 40)
    log = write("a.csv", as_csv(sorted(events) if ordered else events))
    buckets = by_bucket(events)
    ask = (*HOURLY, "-j", threads, log)
    top = lakar("top", *ask)
    assert (columns(top), top.err) == (hourly_top(events), "")
    assert columns(lakar("distinct", *ask)) == [
        (iso(start), str(len(set(keys)))) for start, keys in buckets.items()
    ]
    assert columns(lakar("count", "-e", "/page/900", *ask)) == [
        (iso(start), str(keys.count("/page/900")), "/page/900") for start, keys in buckets.items()
    ]
    seen = lakar("seen", "-e", "/page/900", "-e", "nowhere", "--json", *ask, code=1).objects
    assert [(row["time"], row["seen"]) for row in seen] == [
        (iso(start), present)
        for start, keys in buckets.items()
        for present in ("/page/900" in keys, False)
    ]


def test_flat_buckets_are_exact_from_files_and_pipes(lakar, write):
    draw = random.Random(2).randrange
    events = [(START + draw(2 * HOUR), f"k{draw(30_000)}") for _ in range(100_000)]
    from_file = lakar("top", *HOURLY, write("a.csv", as_csv(events)))
    from_pipe = lakar("top", *HOURLY, stdin=as_csv(events))
    assert columns(from_file) == columns(from_pipe) == hourly_top(events)
    assert from_file.err == from_pipe.err == ""


def test_late_leaders_are_recounted_in_little_memory(lakar, write):
    events = [(START + hour * HOUR, f"once{i}") for hour in range(2) for i in range(40_000)]
    events += [
        (START + hour * HOUR, f"late{i % 4}") for hour in range(2) for i in range(2003 * (hour + 1))
    ]
    ask = (*HOURLY, "-n", 3, "--memory", "3M", "-j", 1)
    log = write("a.csv", as_csv(events))
    top = lakar("top", *ask, log)
    assert (columns(top), top.err) == (hourly_top(events, 3), "")
    assert [row[1:] for row in columns(lakar("diff", *ask, log))] == [
        ("501", "late0"),
        ("501", "late1"),
        ("501", "late3"),
    ]
    assert "not exact" in lakar("top", *ask, stdin=as_csv(events)).err


def test_sums_of_either_sign(lakar, write):
    log = write("a.csv", ["time,key,sum", "0,a,1.5", "3600,a,-2", "1,a,0.25", "3601,b,7", "-1,c,1"])
    assert columns(lakar("top", *HOURLY, "--sum", "sum", log)) == [
        ("1969-12-31T23:00:00Z", "1", "c"),
        ("1970-01-01T00:00:00Z", "1.75", "a"),
        ("1970-01-01T01:00:00Z", "7", "b"),
        ("1970-01-01T01:00:00Z", "-2", "a"),
    ]


def test_the_sample_access_log(lakar, samples):
    log = samples / "elastic" / "access.log"
    assert len(lakar.json("distinct", "-f", "ip", "--every", "1h", log)) == 84
    changes = columns(lakar("diff", "-f", "path", "--every", "1h", log))
    first = next(row for row in changes if row[0] == "2015-05-19T19:00:00Z")
    assert first[1:] == ("17", "/images/logstash_OSCON.pdf")
    lakar("save", "-f", "ip", "--every", "1h", "-o", "hours.lk", log)
    assert lakar("distinct", "hours.lk").text == "1753\n"


def test_a_range_of_a_log_is_exact_to_the_second(lakar, write):
    events = shuffled(5000, 300, hours=5)
    log = write("a.csv", as_csv(events))
    since, until = sorted(events)[1000][0], sorted(events)[3000][0]
    span = ("--since", iso(since), "--until", iso(until))
    assert lakar("top", *KEY, *span, log).rows == heaviest(between(events, since, until))
    local = lakar("top", *KEY, "--since", "2026-06-01 04:00", "--tz", "Europe/Berlin", log)
    assert local.rows == heaviest(between(events, START + 2 * HOUR, math.inf))
    nothing = lakar("top", *KEY, "--until", "2026-06-01", log)
    assert nothing.rows == [] and "the input runs from 2026-06-01T00:00" in nothing.err


def test_a_range_of_files_merges_whole_buckets(lakar, write):
    events = shuffled(6000, 500, hours=6)
    lakar("save", *HOURLY, "-o", "a.lk", stdin=as_csv(events[:3000]))
    lakar("save", *KEY, "--every", "5m", "-o", "b.lk", stdin=as_csv(events[3000:]))
    whole = lakar(
        "distinct", "--since", "2026-06-01T01:00", "--until", "2026-06-01T04:00", "a.lk", "b.lk"
    )
    assert int(whole.text) == len(set(between(events, START + HOUR, START + 4 * HOUR)))
    assert whole.err == ""
    cut = lakar("top", "--since", "2026-06-01T01:30", "--until", "2026-06-01T02:10", "a.lk")
    assert cut.rows == heaviest(between(events[:3000], START + HOUR, START + 3 * HOUR))
    assert "from 2026-06-01T01:00:00Z to 2026-06-01T03:00:00Z" in cut.err
    assert columns(lakar("top", "--every", "1h", "b.lk", "a.lk")) == hourly_top(events)
    assert "twice" in lakar.error("top", "--since", "2026-06-01", "a.lk", "a.lk")


@pytest.mark.parametrize("other", ["5m.lk", "other.csv"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_range_that_cuts_one_file_widens_for_all_inputs(lakar, write, other, order):
    events = shuffled(6000, 500, hours=6)
    lakar("save", *HOURLY, "-o", "1h.lk", stdin=as_csv(events[:3000]))
    lakar("save", *KEY, "--every", "5m", "-o", "5m.lk", write("other.csv", as_csv(events[3000:])))
    inputs = [*KEY, *["1h.lk", other][::order]]
    cutting = ("--since", "2026-06-01T01:32", "--until", "2026-06-01T02:10")
    whole = ("--since", "2026-06-01T01:00", "--until", "2026-06-01T03:00")
    assert lakar("top", *cutting, *inputs).rows == heaviest(
        between(events, START + HOUR, START + 3 * HOUR)
    )
    for verb in ("top", "distinct", "diff", "overlap"):
        cut = lakar(verb, *cutting, *inputs)
        assert cut.out == lakar(verb, *whole, *inputs).out
        assert cut.err.count("\n") == 1
        assert "from 2026-06-01T01:00:00Z to 2026-06-01T03:00:00Z" in cut.err
    lakar("save", *cutting, "-o", "cut.lk", *inputs)
    lakar("save", *whole, "-o", "whole.lk", *inputs)
    assert lakar.digests("cut.lk") == lakar.digests("whole.lk")


def test_a_piped_or_renamed_file_widens_the_range_too(lakar, write):
    events = shuffled(600, 50, hours=3)
    saved = lakar("save", *HOURLY, "-o", "-", stdin=as_csv(events[:300])).out
    cutting = (*KEY, "--since", "2026-06-01T01:30")
    assert "T01:00:00Z on" in lakar("top", *cutting, stdin=saved).err
    log = write("a.csv", as_csv(events[300:]))
    whole = (*KEY, "--since", "2026-06-01T01:00")
    assert lakar("top", *cutting, log, "-", stdin=saved).rows == heaviest(
        between(events, START + HOUR, math.inf)
    )
    pair = ("-", write("a.bin", saved))
    changes = [lakar("diff", *span, *pair, stdin=as_csv(events)).out for span in (cutting, whole)]
    assert changes[0] == changes[1] != b""


def test_merged_timelines_equal_one_pass(lakar, write):
    events = shuffled(60_000, 20_000, hours=4)
    for shard, period in enumerate(["5m", "1h", "30m"]):
        log = write(f"{shard}.csv", as_csv(events[shard::3]))
        lakar("save", *KEY, "--every", period, "-o", f"{shard}.lk", log)
    lakar("merge", "-o", "merged.lk", "0.lk", "1.lk", "2.lk")
    lakar("save", *HOURLY, "-j", 3, "-o", "whole.lk", write("all.csv", as_csv(events)))
    merged, whole = lakar.digests("merged.lk"), lakar.digests("whole.lk")
    assert (merged["cms"], merged["hll"]) == (whole["cms"], whole["hll"])
    (info,) = lakar.json("info", "merged.lk")
    assert (info["total"], info["shards"], info["every"], info["buckets"]) == (60_000, 3, "1h", 4)
    assert (info["since"], info["until"]) == (iso(START), iso(START + 4 * HOUR))
    assert (info["cms"]["width"], info["hll"]["precision"], info["top"]["keep"]) == (2719, 14, 1000)
    assert "1.lk" in lakar.error("merge", "-o", "twice.lk", "merged.lk", "1.lk")

    lakar("merge", "--every", "2h", "--since", iso(START + 2 * HOUR), "-o", "late.lk", "merged.lk")
    (info,) = lakar.json("info", "late.lk")
    assert (info["buckets"], info["total"]) == (1, len(between(events, START + 2 * HOUR, math.inf)))


def test_two_ranges_of_one_log_are_two_shards(lakar, write):
    log = write("a.csv", as_csv(shuffled(500, 50, hours=2)))
    lakar("save", *KEY, "--until", iso(START + HOUR), "-o", "early.lk", log)
    lakar("save", *KEY, "--since", iso(START + HOUR), "-o", "late.lk", log)
    lakar("merge", "-o", "both.lk", "early.lk", "late.lk")
    (info,) = lakar.json("info", "both.lk")
    assert info["total"] == sum(shard["records"] for shard in info["shard_list"]) == 500


def test_hours_cut_from_one_timeline_add_up(lakar):
    lakar("save", *KEY, "--every", "5m", "-o", "run.lk", stdin=as_csv(shuffled(900, 50, hours=3)))
    for hour in range(3):
        lakar(
            "merge",
            "--last",
            "1h",
            "--until",
            START + (hour + 1) * HOUR,
            "-o",
            f"{hour}.lk",
            "run.lk",
        )
    assert lakar("top", "2.lk", "0.lk", "1.lk").rows == lakar("top", "run.lk").rows
    lakar("merge", "-o", "again.lk", "0.lk", "1.lk", "2.lk")
    assert lakar.digests("again.lk") == lakar.digests("run.lk")
    assert "twice" in lakar.error("top", "0.lk", "1.lk", "1.lk")
    assert "twice" in lakar.error("top", "1.lk", "run.lk")


def test_filters_by_bucket(lakar):
    events = [(START + hour * HOUR, f"k{hour}-{i}") for hour in range(4) for i in range(90)]
    sizes = ("--with", "cms,cuckoo", "--capacity", 100, "--fp-rate", "1e-6")
    lakar("save", *HOURLY, *sizes, "-o", "a.lk", stdin=as_csv(events))
    answers = columns(lakar("seen", "-e", "k2-5", "--every", "1h", "a.lk", code=1))
    assert [row[1] for row in answers] == ["no", "no", "probably", "no"]
    assert "--every" in lakar.error("seen", "-e", "k2-5", "a.lk")
    (info,) = lakar.json("info", "a.lk")
    assert (info["total"], info["cuckoo"]["entries"]) == (360, 90)


def test_the_rate_stated_for_overfull_buckets_is_the_worst(lakar):
    events = [(START, f"a{i}") for i in range(400)] + [(START + HOUR, f"b{i}") for i in range(9000)]
    sizes = ("--with", "bloom", "--capacity", 100)
    saved = lakar("save", *HOURLY, *sizes, "-o", "a.lk", stdin=as_csv(events))
    assert "fullest bucket" in saved.err and "rate is 100.0%" in saved.err
    assert "2 answers only probable" in lakar("seen", "-e", "a1", "--every", "1h", "a.lk").err


@pytest.mark.parametrize("piped", [False, True])
def test_last_ends_at_the_clock_whatever_the_records_say(lakar, write, piped):
    now = int(time.time())
    events = [(now - 7200, "old"), (now - 600, "new"), (4_000_000_000, "wild"), (now - 9, "new")]
    source = ["-"] if piped else [write("a.csv", as_csv(events))]
    result = lakar("top", *KEY, "--last", "1h", *source, stdin=as_csv(events))
    assert result.rows == [(2, "new")] and "2 records outside" in result.err
    lakar(
        "save", *KEY, "--every", "5m", "--last", "1h", "-o", "a.lk", *source, stdin=as_csv(events)
    )
    assert lakar("top", "a.lk").rows == [(2, "new")]


def test_last_on_an_old_log_suggests_until(lakar, write):
    log = write("a.csv", as_csv([(0, "a"), (4000, "b"), (7200, "c")]))
    lakar("save", *HOURLY, "-o", "a.lk", log)
    assert "--until 1970-01-01T02:00:01Z" in lakar.error("top", *KEY, "--last", "1h", log)
    assert "--until 1970-01-01T03:00:00Z" in lakar.error("top", "--last", "1h", "a.lk")
    window = ("--last", "1h", "--until", "1970-01-01T02:00:01Z")
    assert lakar("top", *KEY, *window, log).rows == [(1, "b"), (1, "c")]


def test_half_life(lakar, write):
    events = [(START, "old")] * 80 + [(START + 3 * HOUR, "new")] * 11 + [(START + 2 * HOUR, "new")]
    log = write("a.csv", as_csv(events))
    lakar("save", *HOURLY, "-o", "a.lk", log)
    assert lakar("top", "--half-life", "1h", "a.lk").text == "11.5\tnew\n10\told\n"
    assert lakar("top", *KEY, "--half-life", "1h", log).text == "11.5\tnew\n10\told\n"
    assert (
        lakar("top", "--half-life", "1h", "--until", iso(START + 2 * HOUR), "a.lk").text
        == "40\told\n"
    )
    for source in (["a.lk"], [*HOURLY, log]):
        (row,) = lakar.json("count", "-e", "old", "--half-life", "7h", *source)
        assert row["lower"] < 80 * 2 ** (-3 / 7) < row["upper"] < row["lower"] + 1e-5
    wild = lakar("top", *KEY, "--half-life", "1h", stdin=as_csv([*events, (9_000_000_000, "x")]))
    assert "in the future" in wild.err


def changes(before, after, limit=10):
    change = Counter(after)
    change.subtract(before)
    rose = sorted((-size, key) for key, size in change.items() if size > 0)[:limit]
    fell = sorted((size, key) for key, size in change.items() if size < 0)[:limit]
    return [(-size, key) for size, key in rose] + fell


def test_diff_of_two_inputs(lakar, write):
    before, after = ([key for _, key in shuffled(40_000, 10**6, 1, seed)] for seed in (1, 2))
    before += ["gone"] * 900
    after += ["new"] * 800
    logs = write("before.log", before), write("after.log", after)
    exact = lakar("diff", *logs)
    assert (exact.rows, exact.err) == (changes(before, after), "")
    assert lakar("diff", "-n", 1, "--memory", "1M", *logs).rows == changes(before, after, 1)

    for log in logs:
        lakar("save", "--keep", 100, "-o", f"{log}.lk", log)
    result = lakar("diff", "--json", "before.log.lk", "after.log.lk")
    assert {"new", "gone"} <= {row["key"] for row in result.objects} and "not exact" in result.err
    for row in result.objects:
        assert row["lower"] <= after.count(row["key"]) - before.count(row["key"]) <= row["upper"]
    assert "+800" in lakar.on_terminal("diff", *logs)


def test_diff_of_each_bucket_with_the_period_before(lakar, write):
    events = [
        event for event in shuffled(60_000, 10**5, hours=6) if event[0] // HOUR % 24 not in (2, 3)
    ]
    buckets = by_bucket(events)
    assert columns(lakar("diff", *HOURLY, write("a.csv", as_csv(events)))) == [
        (iso(start), str(size), key)
        for start in range(START + HOUR, START + 6 * HOUR, HOUR)
        for size, key in changes(buckets.get(start - HOUR, []), buckets.get(start, []))
    ]


def test_quiet_buckets_are_cheap_and_the_limit_is_an_error(lakar, write, tmp_path):
    log = write("a.csv", as_csv((START + 60 * i, f"k{i % 7}") for i in range(20_000)))
    lakar("save", *KEY, "--every", "1m", "--memory", "16M", "-o", "a.lk", log)
    assert (tmp_path / "a.lk").stat().st_size < 100 * 20_000
    message = lakar.error("save", *KEY, "--every", "1m", "--memory", "2M", "-o", "b.lk", log)
    assert "--every" in message and "--memory" in message
    assert not (tmp_path / "b.lk").exists()


def test_tables_on_a_terminal(lakar, write):
    log = write("a.csv", as_csv([(0, "a"), (1, "a"), (2, "b"), (3600, "b")]))
    top = [line.split() for line in lakar.on_terminal("top", *HOURLY, log).splitlines()]
    assert [row[0] for row in top] == ["time", "1970-01-01T00:00:00Z", "1", "1970-01-01T01:00:00Z"]
    assert "1970-01-01T00:00:00Z         2  █" in lakar.on_terminal("distinct", *HOURLY, log)


def test_times_as_people_save_them(lakar, write):
    clean = lakar("top", *HOURLY, stdin="time,key\n2026-02-01T17:05:00Z,a\n").text
    split = "day;clock;key\r\n01.02.2026;18:05;a\r\n"
    fields = ("--time", "day,clock", "--tz", "Europe/Berlin")
    assert lakar("top", *HOURLY, *fields, "--time-format", "dmy", stdin=split).text == clean
    assert "ambiguous" in lakar.error("top", *HOURLY, *fields, stdin=split)
    broken = lakar("top", *HOURLY, stdin="time,key\n2026-02-01T17:05:00Z,a\nsoon,b\n")
    assert broken.text == clean and "'soon' is not a time" in broken.err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("top --every 5 a.csv", "not a duration"),
        ("top --since yesterday a.csv", "not a date"),
        ("top --since 2027-01-02 --until 2027-01-01 a.csv", "before --until"),
        ("top --since 2027-01-02 --last 1h a.csv", "give one"),
        ("top --tz Mars/Olympus --every 1h a.csv", "unknown time zone"),
        ("top --live a.csv", "--json"),
        ("top --since 2027-01-02 plain.lk", "no time buckets"),
        ("top --half-life 1h plain.lk", "--every"),
        ("top --every 90m hours.lk", "multiple"),
        ("distinct --half-life 1h hours.lk", "does not apply"),
        ("overlap --every 1h hours.lk hours.lk", "does not apply"),
        ("diff hours.lk", "--every"),
        ("merge -o out.lk hours.lk odd.lk", "multiple"),
        ("merge -o out.lk hours.lk plain.lk", "only one of them has time buckets"),
        ("remove --with cms -o out.lk hours.lk a.csv", "time buckets"),
    ],
)
def test_refusals(lakar, write, arguments, complaint):
    log = write("a.csv", as_csv([(START, "a")]))
    for name, period in {"plain": (), "hours": ("--every", "1h"), "odd": ("--every", "7m")}.items():
        if f"{name}.lk" in arguments:
            lakar("save", *KEY, *period, "--shard", name, "-o", f"{name}.lk", log)
    assert complaint in lakar.error(*arguments.split())
