import random
from collections import Counter

import pytest
from streams import access_line, heaviest, skewed


@pytest.fixture(scope="module")
def long_tail():
    """More distinct keys than one pass can hold exactly."""
    return skewed(600_000, 10**12)


def test_ties_are_in_byte_order_and_exact_answers_are_silent(lakar):
    result = lakar("top", stdin="b\na\nc\nc\nB\n")
    assert (result.text, result.err) == ("2\tc\n1\tB\n1\ta\n1\tb\n", "")


def test_rows_bounds_and_json(lakar, write):
    log = write("a.log", ["x", "x", "y"])
    assert lakar("top", "-n", 1, "--bounds", log).text == "2\t2\t2\tx\n"
    assert lakar.json("top", "-n1", log) == [{"key": "x", "count": 2, "lower": 2, "upper": 2}]
    assert len(lakar("top", "-n", "all", log).rows) == 2


def test_empty_input_prints_nothing(lakar):
    result = lakar("top")
    assert (result.out, result.err) == (b"", "")


@pytest.mark.parametrize("threads", [1, 2, 7, 64])
def test_exact_up_to_100000_keys_of_100_bytes_from_a_pipe(lakar, threads):
    keys = [f"{i:0100x}" for i in range(100_000)]
    keys += random.Random(threads).choices(keys, k=100_000)
    result = lakar("top", "-n", "all", "-j", threads, stdin="\n".join(keys))
    assert result.err == ""
    assert result.rows == heaviest(keys, len(keys))


def test_a_heavy_key_that_comes_late_is_recounted_exactly(lakar, write, long_tail):
    keys = ["late", *long_tail, *["late"] * 50_000]
    rows = lakar.json("top", write("a.log", keys))
    assert [(row["count"], row["key"]) for row in rows] == heaviest(keys)
    assert all(row["lower"] == row["upper"] for row in rows)


def test_from_a_pipe_bounds_hold_and_doubt_is_stated(lakar, long_tail):
    result = lakar("top", "--json", "-n", 5000, stdin="\n".join(long_tail))
    truth = Counter(long_tail)
    assert len(result.objects) > 100
    for row in result.objects:
        assert row["lower"] <= truth[row["key"]] <= row["upper"] <= 2 * row["lower"]
    assert result.err.count("\n") == 1
    assert "--exact" in result.err


def test_all_distinct_keys_admit_that_others_could_outrank(lakar, write):
    result = lakar("top", write("a.log", range(400_000)))
    assert {count for count, _ in result.rows} == {1}
    assert "could outrank" in result.err


def test_exact_table_answers_everything_or_names_its_limit(lakar, write, long_tail):
    log = write("a.log", long_tail)
    result = lakar("top", "--exact", "-n", "all", log)
    assert (result.rows, result.err) == (heaviest(long_tail, len(long_tail)), "")
    assert "raise --memory" in lakar.error("top", "--exact", "--memory", "8M", log)


def test_a_small_memory_cap_still_finds_the_heaviest(lakar, write, long_tail):
    assert lakar("top", "--memory", "4M", write("a.log", long_tail)).rows == heaviest(long_tail)


def test_odd_keys_stay_apart_and_read_back(lakar, write):
    keys = [b"\xfe", b"\xff", b"a\0b", b"a\0c", b"back\\slash", b"\x1b[31m", b"a\tb", b"\xc2\x9b"]
    log = write("a.log", b"".join((key + b"\n") * (i + 1) for i, key in enumerate(keys)))
    lakar("save", "-o", "a.lk", log)
    listed = lakar("top", "a.lk").out
    assert not {0, 0x1B, 0x9B} & set(listed)
    write("keys", b"".join(line.split(b"\t")[1] + b"\n" for line in listed.splitlines()))
    assert lakar("count", "--keys", "keys", "a.lk").out == listed
    assert [row.get("key_hex") for row in lakar.json("top", "a.lk")][-2:] == ["ff", "fe"]


def test_a_key_with_a_byte_order_mark_reads_back(lakar, write):
    log = write("a.log", ["x", "\ufeffx", "\ufeffx"])
    listed = lakar("top", log).rows
    keys = write("keys", [key for _, key in listed])
    assert lakar("count", "--keys", keys, log).rows == listed


def test_a_sum_beyond_64_bits_is_not_blamed_on_keep(lakar):
    lakar("save", "-f", 1, "--sum", 2, "-o", "a.lk", stdin=f"a {2**63 - 1}\n" * 3 + "b 1\n")
    result = lakar("top", "a.lk")
    assert result.rows == [(1, "b")]
    assert "outgrew 64 bits" in result.err and "--keep" not in result.err


def test_a_terminal_gets_a_table_in_which_keys_stay_text(lakar, write):
    log = write("a.log", ["x"] * 3000 + ["\x1b]0;title\x07\u202e"] * 1000)
    assert lakar.on_terminal("top", log).splitlines() == [
        "count  share                        key",
        "3,000  75.0%  ████████████████████  x",
        r"1,000  25.0%  ██████▊               \x1b]0;title\x07\xe2\x80\xae",
    ]


def test_signed_decimal_sums(lakar, write):
    log = write("a.csv", ["who,paid", "ann,0.1", "bob,5", "ann,0.2", "bob,-7.25", "cy,-"])
    expected = "0.3\tann\n0\tcy\n-2.25\tbob\n"
    assert lakar("top", "-f", "who", "--sum", "paid", log).text == expected
    lakar("save", "-f", "who", "--sum", "paid", "-o", "a.lk", log)
    assert lakar("top", "a.lk").text == expected


def test_skipped_records_are_reported_with_the_first_line(lakar, write):
    log = write("a.log", [access_line("/a")] * 20 + ["garbage", access_line("/a")])
    result = lakar("top", "-f", "path", log)
    assert result.rows == [(21, "/a")]
    assert "a.log, line 21" in result.err
    assert "a.log, line 21" in lakar.error("top", "-f", "path", "--strict", log)


def test_real_access_log(lakar, samples):
    log = samples / "elastic" / "access.log"
    paths = [(807, "/favicon.ico"), (575, "/"), (546, "/style2.css")]
    assert lakar("top", "-n3", "-f", "path", log).rows == paths
    assert lakar("top", "-n1", "-f", "ip", "--sum", "bytes", log).rows == [
        (168_132_893, "198.18.0.65")
    ]
    assert lakar("distinct", "-f", "ip", log).text == "1753\n"


FEW_VALUES = {
    "few": lambda i: f"k{i % 7}",
    "then many": lambda i: f"k{i % (7 if i < 30_000 else 900)}",
    "alike at both ends": lambda i: f"{'a' * 40}{i % 5}{'z' * 70}",
    "a word long, then longer": lambda i: "abcdefghij"[: 6 + i % (3 if i < 30_000 else 5)],
    "alike but for size": lambda i: "x" * (1 + i % 131),
}


@pytest.mark.parametrize("kind", FEW_VALUES)
@pytest.mark.parametrize("every", [(), ("--every", "1h")])
def test_a_field_with_few_values_counts_as_any_other(lakar, write, kind, every):
    keys = [FEW_VALUES[kind](i) for i in range(40_000)]
    log = write("a.log", [f'{{"time":{i},"k":"{key}","one":1}}' for i, key in enumerate(keys)])
    # Weights take no short cut.
    for name, weights in (("a.lk", ()), ("b.lk", ("--sum", "one"))):
        lakar("save", "-f", "k", *weights, *every, "-o", name, log)
    assert lakar.digests("a.lk") == lakar.digests("b.lk")
    assert lakar("top", "-n", "all", "a.lk").rows == heaviest(keys, len(keys))


def test_a_filter_that_forgets_meets_every_repeat(lakar):
    lakar("save", "--with", "cuckoo", "--capacity", 100, "-o", "a.lk", stdin="x\nx\n")
    lakar("remove", "-o", "a.lk", "-e", "x", "a.lk")
    assert lakar("seen", "-e", "x", "a.lk").text == "probably\tx\n"
