"""The figures of `compare`, held against an exact model and against the other verbs."""

from collections import Counter

import pytest
from streams import access_line, skewed

A, B = skewed(40_000, 10**6, seed=1), skewed(30_000, 10**6, seed=2)
MERGED_WITHOUT_LOSS = ("bloom", "hll", "cms")


@pytest.fixture
def compare(lakar, write):
    def run(a, b, *options):
        (found,) = lakar.json("compare", *options, write("a.log", a), write("b.log", b))
        return found

    return run


def saved(lakar, *arguments):
    lakar("save", "-o", "saved.lk", *arguments)
    return lakar.json("info", "saved.lk")[0]


def test_sets_and_counts_are_exact(compare):
    found = compare(A, B)
    a, b = set(A), set(B)
    assert (found["records_a"], found["records_b"]) == (len(A), len(B))
    exact = [found["union"][name]["exact"] for name in ("a", "b", "either")]
    assert exact == [len(a), len(b), len(a | b)]
    assert found["distinct"] == len(a | b) <= found["capacity"] < 1.1 * len(a | b)
    assert found["intersection"]["in_both"] == len(a & b)
    assert found["intersection"]["in_one"] == len(a ^ b)
    key, count = Counter(A + B).most_common(1)[0]
    assert (found["one_key"]["key"], found["one_key"]["count"]) == (key, count)


def test_promises_are_kept(compare):
    errors = compare(A, B)["accuracy"]["errors"]
    assert [name for name, row in errors.items() if not row["within"]] == ["cms_overcount"]
    assert errors["cms_overcount"]["promised"] == 7
    for name in ("bloom_false_positives", "cuckoo_false_positives"):
        assert 0.005 < errors[name]["measured"] <= 0.01


def test_count_min_error_is_that_of_a_saved_sketch(lakar, compare, write):
    sizes = ("--width", 300, "--depth", 1, "--seed", 5)
    errors = compare(A, B, *sizes)["accuracy"]["errors"]
    truth = Counter(A + B)
    bound = saved(lakar, "--with", "cms", *sizes, "a.log", "b.log")["cms"]["error_bound"]
    counts = lakar("count", "--keys", write("keys", truth), "saved.lk").rows
    overcounts = [count - truth[key] for count, key in counts]
    assert errors["cms_overcount"]["measured"] == max(overcounts) > bound
    share = sum(overcount > bound for overcount in overcounts) / len(truth)
    assert errors["cms_over_bound"]["measured"] == pytest.approx(share)


def test_merged_figures_are_those_of_saved_sketches(lakar, compare):
    sizes = ("--capacity", 50_000, "--precision", 10)
    found = compare(A, B, *sizes)
    merge = found["merge"]
    for side, logs in {"a": ["a.log"], "b": ["b.log"], "merged": ["a.log", "b.log"]}.items():
        info = saved(lakar, "--with", "cms,hll,bloom", *sizes, *logs)
        assert merge["bloom"][side] == round(info["bloom"]["fill"] * info["bloom"]["bits"])
        assert merge["hll"][side] == lakar.json("distinct", "saved.lk")[0]
        assert merge["cms"][side] == info["total"]
    assert all(merge[name]["same_bytes"] for name in MERGED_WITHOUT_LOSS)
    union = found["union"]["either"]
    assert union["estimate"] == merge["hll"]["merged"]
    assert union["error"] == pytest.approx(union["estimate"]["count"] / union["exact"] - 1)
    assert found["accuracy"]["structures"]["bloom"]["memory"] == info["bloom"]["memory"]


def test_only_count_min_changes_when_merged_with_itself(compare):
    twice = compare(A, B)["self_merge"]
    for name in ("bloom", "hll"):
        assert twice[name]["same_bytes"]
        assert twice[name]["after"] == twice[name]["before"]
    for name in ("cms", "cms_key"):
        assert not twice[name]["same_bytes"]
        assert twice[name]["after"] == 2 * twice[name]["before"] > 0


def test_and_is_looser_than_the_true_intersection(lakar, compare, write):
    found = compare(A, B)
    anded, built = found["intersection"]["anded"], found["intersection"]["built"]
    assert not found["intersection"]["same_bytes"]
    assert anded["lost"] == built["lost"] == 0
    assert anded["bits_set"] > built["bits_set"]
    assert anded["passed_in_one"]["rate"] > 3 * anded["passed_in_neither"]["rate"]
    shared = write("shared.log", sorted(set(A) & set(B)))
    bloom = saved(lakar, "--with", "bloom", "--capacity", found["capacity"], shared)["bloom"]
    assert built["bits_set"] == round(bloom["fill"] * bloom["bits"])


@pytest.mark.parametrize("b", [A, A[:500], []], ids=["identical", "contained", "empty"])
def test_the_and_check_passes_where_it_should(lakar, compare, b):
    assert compare(A, b)["intersection"]["same_bytes"]
    assert "no such bit is left over" in " ".join(lakar("compare", "a.log", "b.log").text.split())


def test_disjoint_streams(lakar, compare):
    found = compare(range(5000), range(5000, 9000))
    assert found["intersection"]["in_both"] == found["intersection"]["built"]["bits_set"] == 0
    assert found["intersection"]["anded"]["bits_set"] > 0
    assert "share no key" in lakar("compare", "a.log", "b.log").text


def test_nothing_is_claimed_of_empty_streams(compare):
    found = compare([], [])
    assert found["distinct"] == 0
    assert "empty" in found["empty_warning"]
    assert found["accuracy"]["errors"]["hll_error"]["within"] is None
    assert found["intersection"]["anded"]["passed_in_one"] is None
    assert found["self_merge"]["cms"]["same_bytes"]


def test_one_key_is_made_up_to_overload_the_filters(compare):
    found = compare(["x"], ["x"])
    assert found["union"]["either"]["estimate"] == {"count": 1, "lower": 1, "upper": 1}
    assert found["overload"]["made_up"] == 5 * found["overload"]["capacity"] - 1


def test_probes_are_never_keys_of_the_streams(compare):
    # The first candidates for probes are these integers.
    a, b = range(10**18, 10**18 + 20_000, 2), range(10**18 + 1, 10**18 + 20_000, 2)
    accuracy = compare(a, b)["accuracy"]
    assert accuracy["probes"] == 200_000
    assert accuracy["errors"]["bloom_false_positives"]["measured"] < 0.011


def test_filters_that_are_too_small_fail_their_check(compare):
    found = compare(A, B, "--capacity", 1000)
    errors = found["accuracy"]["errors"]
    assert errors["bloom_false_positives"]["within"] is False
    assert errors["cuckoo_false_negatives"]["measured"] == 0
    assert 1000 <= found["distinct"] - found["accuracy"]["cuckoo_left_out"] < 1100
    assert "Raise --capacity" in found["accuracy"]["capacity_warning"]


def test_past_capacity_bloom_errs_and_cuckoo_refuses(compare):
    overload = compare(A, B, "--capacity", 2000, "--fp-rate", 0.02)["overload"]
    steps = overload["steps"]
    assert [step["keys"] for step in steps] == list(range(0, 10_001, 1000))
    assert overload["made_up"] == 0
    rates = [step["bloom_false_positives"] for step in steps]
    assert rates == sorted(set(rates))
    assert 0.01 < rates[2] <= 0.02 and rates[-1] > 0.5
    assert all(step["cuckoo_false_positives"] < 0.02 for step in steps)
    assert steps[2]["cuckoo_refused"] == 0
    assert 7500 < steps[-1]["cuckoo_refused"] < 8000


def test_cuckoo_filters_merge_only_if_sized_for_the_union(compare):
    found = compare(A, B, "--capacity", 2000)["cuckoo_merge"]
    tight, roomy = found["sized_for_one"], found["sized_for_both"]
    assert (tight["merged"], tight["lost"]) == (False, 0)
    assert 2000 < tight["entries"] - tight["did_not_fit"] < 2200
    assert (roomy["merged"], roomy["lost"], roomy["did_not_fit"]) == (True, 0, 0)


def test_a_chosen_key(compare):
    options = ("--width", 100, "--depth", 3, "--precision", 8)
    key = compare(["a\tb", "c"], ["a\tb"], "-e", r"a\tb", *options)["one_key"]
    assert (key["key"], key["count"], key["in_bloom"], key["in_cuckoo"]) == ("a\tb", 2, True, True)
    assert key["hll"] == {"cells": 256, "selected": [int(key["h1"], 16) >> 56]}
    for name, count in {"bloom": 8, "cms": 3, "cuckoo": 2}.items():
        assert len(key[name]["selected"]) == count
        assert max(key[name]["selected"]) < key[name]["cells"]
    absent = compare(["a"], ["b"], "-e", "c")["one_key"]
    assert (absent["count"], absent["in_bloom"], absent["in_cuckoo"]) == (0, False, False)


def test_fields_and_sums_with_different_decimal_places(compare):
    a, b = ["k,v", "x,2", "y,1", "x,3"], ["k,v", "x,0.25", "z,0"]
    found = compare(a, b, "--format", "csv", "-f", "k", "--sum", "v")
    assert found["merge"]["cms"] == {"a": 6, "b": 0.25, "merged": 6.25, "same_bytes": True}
    assert (found["one_key"]["count"], found["distinct"]) == (5.25, 3)
    assert found["accuracy"]["errors"]["cms_overcount"]["measured"] == 0


def test_a_pipe_gives_what_a_file_gives(lakar, compare):
    a, b = [access_line(path) for path in A[:5000]], [access_line(path) for path in B[:5000]]
    from_files = compare(a, b, "-f", "path")
    (piped,) = lakar.json("compare", "-f", "path", "-", "b.log", stdin="\n".join(a))
    assert piped == {**from_files, "a": "standard input"}
    assert piped["distinct"] == len(set(A[:5000] + B[:5000]))


def test_built_in_streams_overlap_and_repeat(lakar):
    (found,) = lakar.json("compare")
    assert 0 < found["intersection"]["in_both"] < found["union"]["a"]["exact"]
    assert lakar.json("compare") == [found]
    text = lakar("compare").text
    assert all(f"\n{part}. " in text for part in range(1, 9))
    assert f"{found['intersection']['anded']['bits_set']:,}" in text


def test_keys_stay_text_on_a_terminal(lakar, write):
    shown = lakar.on_terminal("compare", write("a\x1b[2J", ["\x1b[31m"]), write("b", ["\x1b[31m"]))
    assert "\x1b" not in shown
    assert r"\x1b[31m" in shown and r"a\x1b[2J" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.log", "two logs"),
        ("- -", "only one"),
        ("-f path", "built-in streams have no fields"),
        ("a.log a.lk", "a.lk is a sketch file"),
        ("a.log missing.log", "missing.log"),
        ("--with cms", "every structure"),
        ("-e a -e b", "single -e"),
        ("--json -o -", "both write to standard output"),
        ("-o a.log a.log a.log", "overwrite an input"),
        ("--fp-rate 1e-30", "--fp-rate"),
        ("--memory 12M", "raise --memory"),
        ("-f 1 --sum 2 a.log a.log", "negative"),
        ("-f 1 --sum 3 a.log a.log", "too large"),
    ],
)
def test_mistakes_are_named(lakar, write, arguments, message):
    lakar("save", "-o", "a.lk", write("a.log", [f"x -1 {10**19}"]))
    assert message in lakar.error("compare", *arguments.split())
