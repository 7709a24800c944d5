"""save, merge, remove and info."""

import gzip
import random
from collections import Counter
from pathlib import Path

import pytest
from streams import access_line, heaviest, skewed


def summed(digests):
    return digests["cms"], digests["hll"]


@pytest.fixture
def shards(lakar, write):
    """a.lk, b.lk and c.lk, from logs of the same names."""
    for seed, name in enumerate("abc"):
        lakar("save", "-o", f"{name}.lk", write(f"{name}.log", skewed(3000, 500, seed)))


def test_100_shards_in_any_order_equal_one_pass(lakar, write):
    parts = [skewed(2000, 10**6, seed) for seed in range(100)]
    names = [f"{i}.lk" for i in range(100)]
    for name, keys in zip(names, parts, strict=True):
        lakar("save", "-o", name, write("part.log", keys))
    everything = [key for keys in parts for key in keys]
    lakar("save", "-o", "whole.lk", write("whole.log", everything))
    for seed in range(3):
        random.Random(seed).shuffle(names)
        lakar("merge", "-o", "half.lk", *names[:40])
        lakar("merge", "-o", "all.lk", *names[40:], "half.lk")
        assert summed(lakar.digests("all.lk")) == summed(lakar.digests("whole.lk"))
    (info,) = lakar.json("info", "all.lk")
    assert (info["total"], info["shards"]) == (200_000, 100)
    assert lakar("top", "all.lk").rows == heaviest(everything)


def test_state_is_the_same_for_any_threads_memory_kernel_or_pipe(lakar, write, monkeypatch):
    log = write("a.log", skewed(700_000, 10**9))
    ways = [("-j", 1, log), ("-j", 2, log), ("-j", 13, log), ("--memory", "12M", log), ("-",)]
    states = set()
    for way in ways:
        lakar("save", "-o", "a.lk", *way, stdin=Path(log).read_bytes() if "-" in way else b"")
        states.add(summed(lakar.digests("a.lk")))
        monkeypatch.setenv("LAKAR_KERNEL", "portable")
    assert len(states) == 1


def test_top_bounds_hold_after_merging_trimmed_shards(lakar, write):
    parts = [skewed(20_000, 10**5, seed) for seed in range(8)]
    for i, keys in enumerate(parts):
        lakar("save", "--keep", 50, "-o", f"{i}.lk", write("part.log", keys))
    truth = Counter(key for keys in parts for key in keys)
    rows = lakar.json("top", "-n", 100, *(f"{i}.lk" for i in range(8)))
    assert any(row["lower"] < row["upper"] for row in rows)
    assert all(row["lower"] <= truth[row["key"]] <= row["upper"] for row in rows)


def test_the_same_shard_twice_is_refused_also_inside_a_merge(lakar, shards):
    lakar("merge", "-o", "ab.lk", "a.lk", "b.lk")
    for verb in (("merge", "-o", "out.lk"), ("top",), ("count", "-e", "x")):
        message = lakar.error(*verb, "c.lk", "ab.lk", "b.lk")
        assert "ab.lk and b.lk" in message
        assert "--force" in message
    assert not Path("out.lk").exists()
    lakar("merge", "--force", "-o", "out.lk", "ab.lk", "b.lk")
    assert lakar.json("info", "out.lk")[0]["total"] == 9000


def test_a_copied_compressed_or_grown_log_is_recognised(lakar, write, shards):
    text = Path("a.log").read_bytes()
    for name, content in (("copy", text), ("a.gz", gzip.compress(text)), ("grown", text + b"x\n")):
        lakar("save", "-o", "again.lk", write(name, content))
        assert "twice" in lakar.error("merge", "-o", "out.lk", "a.lk", "again.lk")
    assert "twice" in lakar.error("save", "-o", "out.lk", "a.log", "copy")
    assert "twice" in lakar.error("top", "a.lk", "copy")


def test_pipes_and_named_batches(lakar):
    for name, keys in (("a", "x"), ("b", "x"), ("c", "y")):
        lakar("save", "-o", f"{name}.lk", stdin=keys)
    assert "twice" in lakar.error("top", "a.lk", "b.lk")
    assert lakar("top", "a.lk", "c.lk").rows == [(1, "x"), (1, "y")]
    for name, shard, keys in (("a", "web1", "x"), ("b", "web2", "x"), ("c", "web1", "y")):
        lakar("save", "-o", f"{name}.lk", "--shard", shard, stdin=keys)
    assert lakar("top", "a.lk", "b.lk").rows == [(2, "x")]
    assert "twice" in lakar.error("top", "a.lk", "c.lk")


def test_empty_shards_merge_any_number_of_times(lakar, shards):
    lakar("save", "-o", "empty.lk")
    lakar("merge", "-o", "out.lk", "empty.lk", "a.lk", "empty.lk")
    assert summed(lakar.digests("out.lk")) == summed(lakar.digests("a.lk"))
    assert lakar.json("info", "out.lk")[0]["shards"] == 1


def test_sets_may_merge_with_themselves(lakar, write):
    lakar("save", "--with", "hll,bloom", "--capacity", 100, "-o", "a.lk", write("a", range(50)))
    lakar("merge", "-o", "b.lk", "a.lk", "a.lk")
    assert Path("a.lk").read_bytes() == Path("b.lk").read_bytes()


@pytest.mark.parametrize(
    ("option", "named"),
    [
        ("--width=9", "width"),
        ("--depth=3", "depth"),
        ("--seed=1", "seed"),
        ("--counter-bits=32", "bits"),
    ],
)
def test_a_mismatch_is_named_and_cannot_be_forced(lakar, shards, option, named):
    lakar("save", option, "-o", "odd.lk", "b.log")
    message = lakar.error("merge", "--force", "-o", "out.lk", "a.lk", "odd.lk")
    assert named in message
    assert "a.lk and odd.lk" in message


def test_files_that_counted_different_things_do_not_mix(lakar, write):
    lakar("save", "-f", "path", "-o", "paths.lk", write("a.log", [access_line("/a")]))
    lakar("save", "-f", "ip", "-o", "ips.lk", write("b.log", [access_line("/b")]))
    assert "--force" in lakar.error("top", "paths.lk", "ips.lk")
    assert "--force" in lakar.error("overlap", "paths.lk", "ips.lk")
    assert len(lakar("top", "--force", "paths.lk", "ips.lk").rows) == 2


def test_options_that_a_file_cannot_honour_are_not_ignored(lakar, write):
    lakar("save", "-f", "path", "-o", "a.lk", write("a.log", [access_line("/a")]))
    assert lakar("top", "-f", "path", "a.lk").rows == [(1, "/a")]
    for option in (("-f", "ip"), ("--where", "status=200"), ("--sum", "bytes"), ("--epsilon", 0.1)):
        assert "a.lk" in lakar.error("top", *option, "a.lk")


def test_a_log_beside_a_file_is_counted_with_its_sizes(lakar, shards):
    lakar("save", "--width", 99, "--seed", 3, "-o", "day.lk", "a.log")
    lakar("save", "-o", "day.lk", "b.log", "day.lk")
    lakar("save", "--width", 99, "--seed", 3, "-o", "both.lk", "a.log", "b.log")
    assert summed(lakar.digests("day.lk")) == summed(lakar.digests("both.lk"))


def test_merge_takes_no_logs_and_no_damaged_files(lakar, write, shards):
    whole = Path("b.lk").read_bytes()
    assert "lakar save" in lakar.error("merge", "-o", "out.lk", "a.lk", "b.log")
    for name, content in (
        ("empty.lk", b""),
        ("cut.lk", whole[:-1]),
        ("text.lk", b"a\n"),
        ("cut", whole[:99]),
    ):
        assert name in lakar.error("top", write(name, content))
        assert name in lakar.error("merge", "-o", "out.lk", "a.lk", name)
    assert not Path("out.lk").exists()


def test_a_full_cuckoo_filter_fails_without_writing(lakar, write):
    sized = ("--with", "cuckoo", "--capacity", 1000)
    assert "--capacity" in lakar.error("save", *sized, "-o", "a.lk", write("a", range(5000)))
    assert not Path("a.lk").exists()
    lakar("save", *sized, "-o", "a.lk", write("a", range(1000)))
    lakar("save", *sized, "-o", "b.lk", write("b", range(1000, 2000)))
    assert "union" in lakar.error("merge", "-o", "out.lk", "a.lk", "b.lk")


@pytest.mark.parametrize("shard", ["b.lk", "b.log"])
def test_removing_a_shard_gives_the_bytes_of_a_file_without_it(lakar, shards, shard):
    lakar("merge", "-o", "abc.lk", "a.lk", "b.lk", "c.lk")
    lakar("merge", "-o", "ac.lk", "a.lk", "c.lk")
    assert "--with cms" in lakar.error("remove", "-o", "out.lk", "abc.lk", shard)
    assert lakar("remove", "--with", "cms", "-o", "out.lk", "abc.lk", shard).err == ""
    assert lakar.digests("out.lk") == {"cms": lakar.digests("ac.lk")["cms"]}
    assert lakar.json("info", "out.lk")[0]["shards"] == 2


def test_only_the_very_shard_that_went_in_comes_out(lakar, write, shards):
    lakar("merge", "--with", "cms", "-o", "ab.lk", "a.lk", "b.lk")
    before = Path("ab.lk").read_bytes()
    lakar("save", "-o", "grown.lk", write("grown.log", Path("a.log").read_text() + "/page/1\n"))
    for wrong in ("c.lk", "grown.lk", "grown.log"):
        assert wrong in lakar.error("remove", "-o", "ab.lk", "ab.lk", wrong)
    assert Path("ab.lk").read_bytes() == before


def test_removing_raw_keys_marks_the_file(lakar):
    lakar("save", "--with", "cms,cuckoo", "--capacity", 100, "-o", "a.lk", stdin="x\nx\ny\n")
    assert "assumes" in lakar("remove", "-o", "a.lk", "-e", "x", "a.lk").err
    lakar("remove", "-o", "a.lk", "a.lk", stdin="y\n")
    result = lakar("count", "-e", "x", "-e", "y", "a.lk")
    assert result.rows == [(1, "x"), (0, "y")]
    assert "assume" in result.err
    assert lakar("seen", "-v", "-e", "x", "-e", "y", "a.lk", code=1).text == "y\n"
    lakar.error("remove", "-o", "a.lk", "-e", "y", "a.lk")


def test_a_sketch_under_another_name_is_checked_against_logs_too(lakar, write):
    log, other = write("a.log", ["x 1", "y 2"]), write("b.log", ["x 3"])
    saved = lakar("save", "-f", 1, "-o", "-", log).out
    packed = write("a.lk.gz", gzip.compress(saved))
    assert "twice" in lakar.error("top", "-f", 1, packed, log)
    assert "twice" in lakar.error("top", "-f", 1, log, "-", stdin=saved)
    assert "different things" in lakar.error("top", packed, other)
    assert lakar("top", "-f", 1, packed, "-", stdin="x 3\n").rows == [(2, "x"), (1, "y")]
    assert lakar("count", "-f", 1, "-e", "x", other, packed).rows == [(2, "x")]
    assert lakar("top", "-f", 1, packed, other).rows == [(2, "x"), (1, "y")]


def test_the_bytes_of_a_file_count_against_the_memory_cap(lakar, write):
    lakar("save", "--exact", "-o", "a.lk", write("a.log", [f"{i:01000}" for i in range(8000)]))
    held = lakar.json("info", "a.lk")[0]["memory"]
    size = Path("a.lk").stat().st_size
    assert "raise --memory" in lakar.error("distinct", "--memory", held + size // 2, "a.lk")
    assert lakar("distinct", "--memory", held + size * 3 // 2, "a.lk").text == "8000\n"


def test_a_named_batch_of_several_logs_comes_out_as_it_went_in(lakar, write):
    logs = [write("a.log", ["x 1", "y 2"]), write("b.log", ["x 3"])]
    lakar("save", "-f", 1, "--with", "cms", "--shard", "web1", "-o", "all.lk", *logs)
    remove = ("remove", "--shard", "web1", "-o", "rest.lk", "all.lk", *logs)
    assert "give the log the -f" in lakar.error(*remove)
    assert lakar(*remove, "-f", 1).err == ""
    (info,) = lakar.json("info", "rest.lk")
    assert (info["total"], info["shards"]) == (0, 0)


def test_remove_does_not_overwrite_its_list_of_keys(lakar, write):
    lakar("save", "--with", "cms", "-o", "all.lk", stdin="x\n")
    keys = write("keys.lk", ["x"])
    assert "an input" in lakar.error("remove", "-o", keys, "--keys", keys, "all.lk")
    assert Path(keys).read_text() == "x\n"


def test_the_way_out_that_is_named_can_be_taken(lakar, shards):
    lakar("save", "--exact", "-o", "exact.lk", stdin="x\n")
    assert "same --with or --exact" in lakar.error("top", "exact.lk", "a.lk")
    lakar("save", "--every", "1h", "-o", "hours.lk", stdin="2027-01-01T00:00:00Z x\n")
    assert "--every changes" in lakar.error("top", "hours.lk", "a.lk")
    assert "--sum is fixed when" in lakar.error("top", "--sum", 2, "a.lk")
    assert "--shard names logs" in lakar.error("save", "--shard", "x", "-o", "x.lk", "a.lk")
