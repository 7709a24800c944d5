"""Seeded streams of keys, and the exact answers for them."""

import random
from collections import Counter


def skewed(count, universe, seed=1):
    """Keys whose frequency falls with about the first power of their rank."""
    draw = random.Random(seed).random
    return [f"/page/{int(universe ** draw())}" for _ in range(count)]


def heaviest(keys, limit=10):
    ranked = sorted(Counter(keys).items(), key=lambda item: (-item[1], item[0].encode()))
    return [(count, key) for key, count in ranked[:limit]]


def access_line(path, ip="192.0.2.1", status=200, size=10):
    request = f'"GET {path} HTTP/1.1" {status} {size}'
    return f'{ip} - - [01/Jan/2027:05:00:00 +0000] {request} "-" "curl/8.0"'
