"""`lakar plan`: its advice, and that the commands it prints do what it says."""

import random
from collections import Counter
from pathlib import Path

import pytest

KEYS = 20_000
EVENTS = 100_000
STREAM = ("--events", EVENTS, "--distinct", KEYS)


def plan(lakar, *arguments):
    (advice,) = lakar.json("plan", *arguments)
    return advice


@pytest.fixture
def truth(write):
    """Writes LOG, with exactly KEYS keys in EVENTS records, and returns its counts."""
    draw = random.Random(1)
    ids = [*range(KEYS), *(int(KEYS ** draw.random()) - 1 for _ in range(EVENTS - KEYS))]
    draw.shuffle(ids)
    lines = [f"/page/{i}" for i in ids]
    write("LOG", lines)
    return Counter(lines)


def follow(lakar, advice):
    """Types the two commands of a plan, and returns what `info` says of the structure."""
    lakar(*advice["save"].split()[1:])
    assert lakar(*advice["ask"].replace("KEY", "/page/7").split()[1:]).out
    (info,) = lakar.json("info", "OUT.lk")
    return info[advice["structure"]]


def test_frequency_keeps_its_error_in_events(lakar, truth, write):
    advice = plan(lakar, "frequency", *STREAM, "--error", 73)
    assert (advice["structure"], advice["error_count"]) == ("cms", 73)
    assert "at most 73 too high" in advice["promise"]
    assert follow(lakar, advice)["memory"] == advice["memory"]
    answers = lakar("count", "--keys", write("keys", list(truth)), "OUT.lk").rows
    excess = [count - truth[key] for count, key in answers]
    assert min(excess) >= 0
    assert sum(over > 73 for over in excess) <= KEYS / 100


@pytest.mark.parametrize(
    ("extra", "structure"),
    [((), "bloom"), (("--removable",), "cuckoo")],
)
@pytest.mark.parametrize("limit", [("--error", "0.5%"), ("--memory", "45K")])
@pytest.mark.usefixtures("truth")
def test_membership_keeps_its_rate(lakar, limit, extra, structure):
    advice = plan(lakar, "membership", *STREAM, *limit, *extra)
    assert advice["structure"] == structure
    built = follow(lakar, advice)
    assert built["memory"] == advice["memory"] <= 45 * 1024
    assert built["current_fp_rate"] <= advice["error"] <= 0.005


@pytest.mark.usefixtures("truth")
def test_distinct_keeps_its_error_in_keys(lakar):
    advice = plan(lakar, "distinct", *STREAM, "--error", "5%")
    assert advice["options"] == "--with hll --precision 12"
    follow(lakar, advice)
    assert abs(int(lakar("distinct", "OUT.lk").text) - KEYS) <= advice["error_count"] <= KEYS / 20


def test_heaviest_keeps_every_key_above_its_error(lakar, truth):
    advice = plan(lakar, "heaviest", *STREAM, "--error", "0.2%")
    assert (advice["structure"], advice["error_count"]) == ("top", 200)
    follow(lakar, advice)
    kept = {row["key"]: row for row in lakar.json("top", "-n", "all", "OUT.lk")}
    heavy = [key for key, count in truth.items() if count > 200]
    assert len(heavy) > 20
    assert all(kept[key]["upper"] - kept[key]["lower"] <= 200 for key in heavy)


@pytest.mark.parametrize("question", ["frequency", "membership", "distinct", "heaviest"])
@pytest.mark.usefixtures("truth")
def test_a_budget_is_spent_and_not_exceeded(lakar, question):
    errors = []
    for size in (40_000, 160_000):
        advice = plan(lakar, question, *STREAM, "--memory", size)
        assert size / 2.5 < advice["memory"] <= size
        follow(lakar, advice)
        errors.append(advice["error"])
    assert errors[1] < errors[0]


@pytest.mark.parametrize(
    "arguments",
    [
        ("membership", "--distinct", "80e6"),
        ("membership", "--distinct", "40e6", "--removable"),
        ("frequency", "--memory", "80M"),
        ("heaviest", "--memory", "80M"),
    ],
)
def test_sizes_above_the_default_memory_cap_work_as_printed(lakar, write, arguments):
    write("LOG", ["/page/7"])
    advice = plan(lakar, *arguments)
    assert advice["memory"] > 64 << 20
    follow(lakar, advice)


def test_without_a_limit_it_gives_the_default_sizes(lakar):
    questions = ("count", "SEEN", "distinct", "top")
    assert [plan(lakar, question, "--events", "1e10")["options"] for question in questions] == [
        "--with cms --epsilon 0.0001",
        "--with bloom --capacity 10000000000 --fp-rate 0.01",
        "--with hll --precision 16",
        "--with top --keep 10000",
    ]


@pytest.mark.parametrize(
    ("arguments", "reason", "required"),
    [
        (("frequency", *STREAM, "--error", 1), "smaller", False),
        (("heaviest", "--events", 1000), "smaller", False),
        (("distinct", *STREAM, "--memory", "1G"), "fits the budget", False),
        (("membership", *STREAM, "--error", 0), "every sketch can err", True),
        (("membership", *STREAM, "--error", "1e-17"), "no sketch reaches", True),
        (("distinct", "--error", "0.1%"), "no sketch reaches", True),
        (("distinct", "--removable"), "cannot forget", True),
        (("heaviest", "--removable"), "cannot forget", True),
        (("membership", "--events", "1e9", "--distinct", "1e6", "--removable"), "repeat", True),
    ],
)
def test_it_says_when_an_exact_table_is_the_answer(lakar, write, arguments, reason, required):
    advice = plan(lakar, *arguments)
    assert (advice["structure"], advice["error"]) == ("exact", 0)
    assert reason in advice["reason"]
    assert advice["exact_is_required"] == required
    write("LOG", ["/page/7"])
    assert follow(lakar, advice)["keys"] == 1


@pytest.mark.parametrize("question", ["frequency", "membership", "distinct", "heaviest"])
def test_what_it_plans_for_removal_can_forget(lakar, write, question):
    advice = plan(lakar, question, *STREAM, "--removable")
    write("LOG", ["/page/7", "/page/8"])
    follow(lakar, advice)
    lakar("remove", "-o", "rest.lk", "OUT.lk", "LOG")
    assert "added" in advice["removal"]


def test_the_table_speaks_in_the_users_numbers(lakar):
    shown = lakar("plan", "frequency", "--events", "2e9", "--distinct", "50e6", "--error", "10,000")
    assert "for 99% of keys at most 10,000 too high" in shown.text
    assert "10 MiB" in shown.text
    assert "lakar save --with cms --epsilon 5e-06 --counter-bits 32 -o OUT.lk LOG\n" in shown.text
    shown = lakar("plan", "membership", "--distinct", "1M", "--error", "1e-9")
    assert "up to 1,000,000 keys, at most 1 in 1,000,000,000 absent keys" in shown.text


def test_the_guide_shows_what_it_prints(lakar):
    guide = (Path(__file__).parents[2] / "docs" / "choosing.md").read_text()
    command, shown = guide.split("$ lakar ")[1].split("```")[0].split("\n", 1)
    assert lakar(*command.split()).text == shown


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "name one question"),
        (("median",), "'median' is not a question"),
        (("membership",), "--distinct"),
        (("membership", *STREAM, "--error", 5), "false-positive rate"),
        (("frequency", "--error", 500), "--events"),
        (("distinct", "--distinct", 10, "--error", 500), "larger --distinct"),
        (("frequency", "--error", "nan"), "needs a share"),
        (("frequency", "--events", 5, "--distinct", 6), "more than --events"),
        (("membership", *STREAM, "--error", "1e-9", "--memory", "30K"), "accept an error of"),
        (("membership", "--distinct", "1e9", "--memory", "1M"), "nothing useful fits"),
        (("distinct", *STREAM, "--removable", "--memory", "30K"), "exact table is required"),
        (("membership", "--distinct", "1e19"), "no machine"),
    ],
)
def test_a_plan_that_cannot_be_made_names_the_way_out(lakar, arguments, words):
    assert words in lakar.error("plan", *arguments)
