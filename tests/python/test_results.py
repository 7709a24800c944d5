"""Answers are numbers, and an estimate never passes for an exact figure."""

import copy
import json
import pickle
from decimal import Decimal

import lakar


def crowded_summary(weight):
    summary = lakar.Summary(width=50, keep=5, precision=8)
    summary.update(range(5000), [weight] * 5000)
    summary.add("late", 1000 * weight)
    return summary


def test_an_exact_count_is_shown_as_its_number():
    summary = lakar.Summary()
    summary.update({"a": 3, "b": 0.5})
    assert repr(summary.top()) == "[('a', 3), ('b', 0.5)]"
    assert repr(summary.distinct()) == "2"
    count = summary.estimate("a")
    assert (count.exact, count.lower, count.upper) == (True, 3, 3)


def test_count_min_gives_only_an_upper_bound():
    sketch = lakar.CountMin()
    sketch.add("a", 3)
    sketch.add("b", 10**12)
    assert repr(sketch.estimate("a")) == "Estimate(3, lower=0, upper=3)"
    assert repr(sketch.bounds("a")) == "Estimate(3, lower=0, likely_lower=3, upper=3)"
    assert not sketch.estimate("b").exact
    assert sketch.estimate("never").exact


def test_estimates_show_their_bounds_and_act_as_numbers():
    summary = crowded_summary(1)
    count, distinct = summary.estimate("late"), summary.distinct()
    assert count.lower <= 1000 < count.upper
    assert distinct.lower < 5001 < distinct.upper
    for figure in (count, distinct):
        assert f"lower={figure.lower}" in repr(figure)
        assert not figure.exact
        assert json.dumps(figure) == str(figure) == f"{figure}" == str(figure + 0)
    assert f"{count:,}".startswith("1,")


def test_only_bounds_works_out_a_likely_lower_bound():
    summary = lakar.Summary("cms", width=50)
    summary.update({"heavy": 1000, **dict.fromkeys(range(500), 1)})
    quick, full = summary.estimate("heavy"), summary.bounds("heavy")
    assert (quick.lower, quick.upper) == (full.lower, full.upper)
    assert quick.likely_lower == 0
    assert 950 < full.likely_lower <= 1000


def test_bounds_survive_copies_and_pickles():
    whole, decimal = crowded_summary(1), crowded_summary(Decimal("0.001"))
    figures = [whole.top(), decimal.top(), whole.overlap(whole), lakar.CountMin().estimate(1)]
    for figure in figures:
        assert repr(pickle.loads(pickle.dumps(figure))) == repr(copy.deepcopy(figure))
        assert repr(copy.deepcopy(figure)) == repr(figure)
    assert pickle.loads(pickle.dumps(whole.top())).ceiling == whole.top().ceiling > 0
