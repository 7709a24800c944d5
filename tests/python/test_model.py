"""Seeded random operations, beside an exact model: no bound is ever wrong."""

import pickle
import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import lakar
import pytest

SEEDS = range(40)
KEYS = [*map(str, range(-5, 60)), "", "042", "é", "a\0b", b"\xff", "k" * 300, "long" * 20_000]
PARTS = ["cms,hll,top", "top", "cms", "exact", "cms,top,bloom", "cms,cuckoo,exact", "cms,cuckoo"]
WEIGHTS = [
    lambda rng: 1,
    lambda rng: rng.randrange(5),
    lambda rng: rng.randrange(-50, 100),
    lambda rng: Decimal(rng.randrange(-999, 9999)).scaleb(-rng.randrange(7)),
    lambda rng: rng.choice([1, -1, 1]) * rng.randrange(2 ** rng.choice([2, 31, 33, 62, 64]) - 1),
]


class Case:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.weights = rng.sample(WEIGHTS, rng.randint(1, 3))
        self.settings = {
            "parts": PARTS[seed % len(PARTS)],
            "width": rng.choice([1, 7, 300]),
            "depth": rng.choice([1, 3]),
            "counter_bits": rng.choice([32, 64]),
            "capacity": rng.choice([40, 200]),
            "seed": rng.choice([0, seed]),
        }

    def build(self, kind, *arguments):
        sizes = {"keep": self.rng.choice([1, 3, 10, 100]), "precision": self.rng.choice([4, 12])}
        return kind(*arguments, **self.settings, **sizes)

    def rows(self):
        rng, weigh = self.rng, self.rng.choice(self.weights)
        count = rng.choice([0, 1, 5, 100, 700])
        keys = [KEYS[int(len(KEYS) * rng.random() ** 3) - 3] for _ in range(count)]
        return keys, [weigh(rng) for _ in keys]

    def round_trip(self, sketch):
        data = sketch.to_bytes()
        ways = [sketch.copy, lambda: type(sketch).from_bytes(data)]
        twin = self.rng.choice([*ways, lambda: pickle.loads(pickle.dumps(sketch))])()
        assert twin == sketch
        assert twin.to_bytes() == data
        return twin


def rows_taken(update, *columns):
    try:
        update(*columns)
    except (lakar.FullError, OverflowError) as error:
        return error.row
    return len(columns[0])


def succeeds(change, sketch, other):
    before = sketch.to_bytes()
    try:
        change(other)
    except (lakar.FullError, lakar.RemoveError, OverflowError):
        assert sketch.to_bytes() == before
        return False
    return True


def check_bounds(answer, truth):
    assert answer.lower <= truth <= answer.upper
    assert answer.lower <= answer.likely_lower <= answer.upper
    assert answer.exact == (answer.lower == answer.upper)


def check_ranking(ranking, model):
    listed = dict(ranking)
    assert len(listed) == len(ranking)
    for key, answer in ranking:
        check_bounds(answer, model[key])
    for key in model.keys() - listed.keys():
        assert model[key] == 0 or (not ranking.complete and model[key] <= ranking.ceiling)


def check_summary(summary, model, rng):
    for key, answer in zip(KEYS, summary.estimate_many(KEYS), strict=True):
        check_bounds(answer, model[key])
        check_bounds(summary.bounds(key), model[key])
    parts = set(summary.parts)
    if parts & {"top", "exact"}:
        check_ranking(summary.top(rng.choice([0, 3, None]), doubtful=rng.random() < 0.5), model)
    if parts & {"bloom", "cuckoo", "exact"}:
        assert all(summary.contains_many(list(model)))
    if parts & {"hll", "exact"} and summary.distinct().exact:
        assert summary.distinct() == len(model)


def check_diff(before, after, old, new):
    changes = before.diff(after, 5)
    truth = {key: new[key] - old[key] for key in KEYS}
    for ranking, sign in (changes.rose, 1), (changes.fell, -1):
        for key, answer in ranking:
            check_bounds(answer, truth[key])
        for key in truth.keys() - dict(ranking).keys():
            assert sign * truth[key] <= (0 if ranking.complete else ranking.ceiling)


def summed(rows):
    model = Counter()
    for key, weight in rows:
        model[key] += Fraction(weight)
    return model


@pytest.mark.parametrize("seed", SEEDS)
def test_a_summary(seed):
    case = Case(seed)
    summary, rows, shards, inside = case.build(lakar.Summary), [], [], []
    for _ in range(12):
        keys, weights = case.rows()
        action = case.rng.choice(["update", "merge", "merge", "subtract", "reload"])
        if action == "update":
            taken = rows_taken(summary.update, keys, weights)
            rows += zip(keys[:taken], weights, strict=False)
        elif action == "merge":
            shard = case.build(lakar.Summary)
            taken = rows_taken(shard.update, keys, weights)
            its_rows = list(zip(keys[:taken], weights, strict=False))
            if {"top", "exact"} & set(summary.parts):
                check_diff(summary, shard, summed(inside), summed(its_rows))
            if succeeds(summary.merge, summary, case.round_trip(shard)):
                shards.append((shard, its_rows))
        elif action == "subtract" and shards:
            if succeeds(summary.subtract, summary, shards[0][0]):
                del shards[0]
        else:
            summary = case.round_trip(summary)
        inside = rows + [row for _, its_rows in shards for row in its_rows]
        check_summary(summary, summed(inside), case.rng)

    if inside:
        one_pass = case.build(lakar.Summary)
        if rows_taken(one_pass.update, *zip(*inside, strict=True)) == len(inside):
            for part in {"cms", "bloom", "exact"} & set(summary.parts):
                assert summary.digests[part] == one_pass.digests[part]


def check_timeline(timeline, rows, rng):
    period = timeline.every.seconds
    since, until = sorted(period * rng.randrange(-6, 7) for _ in range(2))
    inside = [(key, weight, time) for key, weight, time in rows if since <= time < until]
    starts = sorted({time // period * period for _, _, time in rows})
    try:
        assert [start.timestamp() for start, _ in timeline.buckets()] == starts
        check_summary(timeline.range(since, until), summed(row[:2] for row in inside), rng)
    except (lakar.FullError, OverflowError):
        assert {"cuckoo", "exact"} & set(timeline.parts)

    faded = summed(
        (key, Fraction(weight) / 2 ** (until // period - time // period - 1))
        for key, weight, time in inside
    )
    window = {"since": since, "until": until, "half_life": period}
    for key, answer in zip(KEYS, timeline.estimate_many(KEYS, **window), strict=True):
        check_bounds(answer, faded[key])
    if {"top", "exact"} & set(timeline.parts):
        check_ranking(timeline.top(3, doubtful=rng.random() < 0.5, **window), faded)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_timeline(seed):
    case = Case(seed)
    rng, timeline, rows = case.rng, case.build(lakar.Timeline, 10), []
    for _ in range(10):
        keys, weights = case.rows()
        times = [rng.randrange(-50, 50) for _ in keys]
        if rng.random() < 0.5:
            times.sort()
        action = rng.choice(["update", "update", "merge", "merge", "expire", "reload"])
        if action == "update":
            taken = rows_taken(timeline.update, keys, times, weights)
            rows += zip(keys[:taken], weights, times, strict=False)
        elif action == "merge":
            shard = case.build(lakar.Timeline, rng.choice([5, 10, 20]))
            taken = rows_taken(shard.update, keys, times, weights)
            if succeeds(timeline.merge, timeline, rng.choice([shard, case.round_trip(shard)])):
                rows += zip(keys[:taken], weights, times, strict=False)
        elif action == "expire":
            timeline.expire(-20)
            rows = [row for row in rows if row[2] >= -20]
        else:
            timeline = case.round_trip(timeline)
        check_timeline(timeline, rows, rng)
