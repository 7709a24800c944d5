"""Seeded streams of timed events, as CSV, and the exact answers for them."""

import random
from collections import defaultdict
from datetime import datetime, timezone

from streams import skewed

START = 1_780_272_000  # 2026-06-01T00:00:00Z
HOUR = 3600


def iso(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def shuffled(count, universe, hours, seed=1):
    """(time, key) pairs in no order."""
    draw = random.Random(seed + 1000).randrange
    return [(START + draw(hours * HOUR), key) for key in skewed(count, universe, seed)]


def as_csv(events):
    return "time,key\n" + "".join(f"{time},{key}\n" for time, key in events)


def by_bucket(events, period=HOUR):
    buckets = defaultdict(list)
    for time, key in events:
        buckets[time - time % period].append(key)
    return dict(sorted(buckets.items()))


def between(events, since, until):
    return [key for time, key in events if since <= time < until]


def columns(result):
    return [tuple(line.split("\t")) for line in result.text.splitlines()]
