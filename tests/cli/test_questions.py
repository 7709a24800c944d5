"""count, seen, distinct and overlap."""

from collections import Counter

import pytest
from streams import skewed


def test_count_from_logs_is_exact_and_keeps_the_order_asked(lakar):
    result = lakar("count", "-e", "b", "-e", "nope", "-e", "a", "-e", "b", stdin="a\nb\nb\n")
    assert (result.rows, result.err) == ([(2, "b"), (0, "nope"), (1, "a"), (2, "b")], "")


def test_count_from_a_file_has_certain_bounds_and_says_so(lakar, write):
    keys = skewed(200_000, 10**7)
    lakar("save", "--keep", 100, "--epsilon", 0.001, "-o", "a.lk", write("a.log", keys))
    truth = Counter(keys)
    result = lakar("count", "--json", "--keys", write("keys", truth), "a.lk")
    assert len(result.objects) == len(truth)
    for row in result.objects:
        assert row["lower"] <= truth[row["key"]] <= row["upper"] == row["count"]
    missed = sum(row["likely_lower"] > truth[row["key"]] for row in result.objects)
    assert missed < 0.02 * len(truth)
    assert result.err.count("\n") == 1
    assert "not exact" in result.err


def test_more_keys_than_fit_in_memory_are_still_exact(lakar, write):
    keys = [f"k{i}" for i in range(60_000)]
    log = write("a.log", keys[::2])
    result = lakar("count", "--memory", "8M", "--keys", write("keys", keys), log)
    assert result.rows == [(1 - i % 2, key) for i, key in enumerate(keys)]


def test_a_key_file_as_windows_saves_it(lakar, write):
    keys = write("keys", b"\xef\xbb\xbfa\r\n\r\nb")
    assert lakar("count", "--keys", keys, stdin="a\nb\nb\n").rows == [(1, "a"), (2, "b")]
    assert "UTF-16" in lakar.error("count", "--keys", write("wide", "a\n".encode("utf-16")))


def test_seen_from_logs_is_certain(lakar, write):
    log = write("a.log", ["a", "b"])
    assert lakar("seen", "-e", "a", log).text == "yes\ta\n"
    assert lakar("seen", "-e", "a", "-e", "z", log, code=1).text == "yes\ta\nno\tz\n"
    assert lakar("seen", "-v", "-e", "a", "-e", "z", log, code=1).text == "z\n"


@pytest.mark.parametrize("structure", ["bloom", "cuckoo"])
def test_seen_from_a_filter(lakar, write, structure):
    log = write("a.log", range(20_000))
    lakar("save", "--with", structure, "--capacity", "20k", "-o", "a.lk", log)
    present = lakar("seen", "--keys", log, "a.lk")
    assert {line.split("\t")[0] for line in present.text.splitlines()} == {"probably"}
    assert "false-positive rate" in present.err
    others = "\n".join(f"other{i}" for i in range(100_000))
    answers = lakar.json("seen", "--keys", "-", "a.lk", stdin=others, code=1)
    assert 0 < sum(answer["seen"] for answer in answers) < 1100


def test_an_overfull_bloom_filter_states_its_real_rate(lakar, write):
    log = write("a.log", range(5000))
    for arguments in (
        ("save", "--with", "bloom", "--capacity", 1000, "-o", "a.lk", log),
        ("merge", "-o", "b.lk", "a.lk"),
        ("seen", "-e", "1", "b.lk"),
        ("info", "b.lk"),
    ):
        assert "past its capacity" in lakar(*arguments).err
    assert lakar.json("info", "b.lk")[0]["bloom"]["current_fp_rate"] > 0.2


def test_a_verb_names_the_structure_that_a_file_lacks(lakar):
    lakar("save", "--with", "cms", "-o", "a.lk", stdin="a\n")
    assert "--with bloom" in lakar.error("seen", "-e", "a", "a.lk")
    assert "--with hll" in lakar.error("distinct", "a.lk")
    assert "--with top" in lakar.error("top", "a.lk")


def test_distinct_is_exact_while_small_and_then_says_that_it_is_not(lakar, write):
    small = lakar("distinct", write("a.log", range(8192)))
    assert (small.text, small.err) == ("8192\n", "")
    large = lakar("distinct", "--json", write("b.log", range(300_000)))
    (answer,) = large.objects
    assert 294_000 < answer["lower"] < 300_000 < answer["upper"] < 306_000
    assert "estimate" in large.err
    assert lakar("distinct", "--exact", "--bounds", "b.log").text == "300000\t300000\t300000\n"


def test_overlap_is_exact_while_small(lakar, write):
    result = lakar("overlap", write("a.log", range(30)), write("b.log", range(20, 40)))
    assert result.text == "30\ta\n20\tb\n10\tboth\n40\teither\n0.2500\tjaccard\n"
    assert result.err == ""


def test_overlap_intervals_cover_the_truth(lakar, write):
    lakar("save", "--seed", 5, "-o", "b.lk", write("b.log", range(60_000, 200_000)))
    (found,) = lakar.json("overlap", write("a.log", range(100_000)), "b.lk")
    truth = {"a": 100_000, "b": 140_000, "both": 40_000, "either": 200_000, "jaccard": 0.2}
    for name, value in truth.items():
        assert 0.8 * value < found[name]["lower"] < value < found[name]["upper"] < 1.2 * value


@pytest.mark.parametrize("verb", ["diff", "overlap"])
def test_a_log_is_not_compared_with_a_file_that_counted_something_else(lakar, write, verb):
    log = write("a.log", ["x 5", "y 7"])
    lakar("save", "-f", 1, "-o", "a.lk", log)
    for inputs in (["a.lk", log], [log, "a.lk"]):
        assert "give the log the -f" in lakar.error(verb, *inputs)
        assert lakar(verb, "-f", 1, *inputs).out == lakar(verb, "a.lk", "a.lk").out
    plain_list = write("keys", ["x", "y"])
    assert lakar(verb, "--force", "a.lk", plain_list).out == lakar(verb, "a.lk", "a.lk").out


def test_sums_are_not_set_against_counts(lakar, write):
    log = write("a.log", ["x 5", "y 7"])
    lakar("save", "-f", 1, "--sum", 2, "-o", "a.lk", log)
    assert "the weight is 2 in one and none" in lakar.error("diff", "-f", 1, "a.lk", log)
    assert "give the log the -f" in lakar.error("top", "-f", 1, "a.lk", write("b.log", ["z 1"]))
