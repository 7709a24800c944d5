"""The Python package beside the fastest PyPI package for each structure, in ns per key.

Keys are URL paths, Zipf 1.0. Every run gets a new sketch and newly made strings, as a program
that reads its input does. A peer without a batch call is timed in a loop, which is all it offers.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import abloom
import datasketches
import HLL
import lakar
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import rbloom
import scf
from harness import (
    disagree,
    figure,
    is_selected,
    option_parser,
    print_table,
    seconds_for,
    times,
    verdict,
)

FP_RATE = 0.01
WAYS = ("add, one call per key", "add a list of str", "add an Arrow column")
EACH, LIST, ARROW = WAYS
ASK = "ask, one call per key"


@dataclass(frozen=True)
class Contender:
    name: str
    make: Callable[[], Any]
    add: str  # the method for one key
    ask: str  # an expression of `sketch` and `key`
    targets: tuple[float, ...] = ()  # lakar's ratio over this peer, for each of WAYS
    takes_lists: bool = False


@dataclass(frozen=True)
class Job:
    name: str
    ours: Contender
    peers: list[Contender]
    truth: Callable[[str], float]
    tolerance: float = 0
    repeats: bool = True  # False to give each key once


def zipf_paths(count: int) -> pa.Array:
    ranks = (1e8 ** np.random.default_rng(1).random(count)).astype(np.int64)
    sections = pa.array(["/p", "/blog/post", "/api/v2/users", "/static/images/products/large"])
    names = pa.array(ranks * 2654435761 % 2**32).cast(pa.string())
    return pc.binary_join_element_wise(sections.take(ranks % 4), names, "/")


def jobs(truth: Counter[str]) -> list[Job]:
    total, distinct = truth.total(), len(truth)
    shape = lakar.CountMin()
    estimate, peer_estimate = "sketch.estimate(key)", "sketch.get_estimate(key)"
    contains, ahead = "key in sketch", (1, 1, 1)

    def ours(make: Callable[[], Any], ask: str) -> Contender:
        return Contender("lakar", make, "add", ask)

    def apache(make: Callable[[], Any], ask: str, *targets: float) -> Contender:
        return Contender("datasketches", make, "update", ask, targets)

    def bloom(name: str, kind: Any, **options: bool) -> Contender:
        make = partial(kind, total, FP_RATE, **options)
        return Contender(name, make, "add", contains, ahead, takes_lists=True)

    count_min = partial(datasketches.count_min_sketch, shape.depth, shape.width)
    apache_hll = partial(datasketches.hll_sketch, 16, datasketches.tgt_hll_type.HLL_8)
    dense_hll = partial(HLL.HyperLogLog, 16, sparse=False)
    # Its 2**16 slots hold 49,152 keys, beside lakar's 40,000.
    frequent_items = partial(datasketches.frequent_strings_sketch, 16)
    cuckoo = partial(scf.PyScalableCuckooFilter, distinct, FP_RATE)
    return [
        Job(
            "Count-Min",
            ours(lakar.CountMin, estimate),
            [apache(count_min, peer_estimate, 3, 8, 10)],
            truth.__getitem__,
            1e-4 * total,
        ),
        Job(
            "HyperLogLog",
            ours(lakar.HyperLogLog, "sketch.distinct()"),
            [
                apache(apache_hll, "sketch.get_estimate()", 3, 8, 10),
                Contender("HLL", dense_hll, "add", "sketch.cardinality()", ahead),
            ],
            lambda _: distinct,
            0.02 * distinct,
        ),
        Job(
            "top keys",
            ours(lakar.TopKeys, estimate),
            [apache(frequent_items, peer_estimate, 3, 4, 4)],
            truth.__getitem__,
            1e-4 * total,
        ),
        Job(
            "Bloom",
            ours(partial(lakar.Bloom, total, FP_RATE), contains),
            # The first two use hash(), so their filters mean nothing to another process.
            [
                bloom("rbloom", rbloom.Bloom),
                bloom("abloom", abloom.BloomFilter),
                bloom("abloom, serializable", abloom.BloomFilter, serializable=True),
            ],
            lambda _: 1,
        ),
        Job(
            "cuckoo",
            ours(partial(lakar.Cuckoo, distinct, FP_RATE), contains),
            [Contender("scf", cuckoo, "insert", "sketch.might_contain(key)", (2, 2, 2))],
            lambda _: 1,
            repeats=False,  # the peer stores a key again each time that it is added
        ),
    ]


def loop_of(statement: str) -> Callable[[Any, list[str]], None]:
    """Compiled afresh, so that the interpreter specialises it for one contender alone."""
    scope: dict[str, Callable[[Any, list[str]], None]] = {}
    exec(f"def loop(sketch, keys):\n for key in keys: {statement}", scope)
    return scope["loop"]


def run(job: Job, who: Contender, way: str, column: pa.Array, probes: list[str]) -> float:
    sketch = who.make()
    keys = column if way == ARROW else column.to_pylist()
    work = loop_of(f"sketch.{who.add}(key)")
    if way == ASK:
        work(sketch, column.to_pylist())
        work = loop_of(who.ask)
    elif way != EACH:
        work = type(sketch).update
    seconds = seconds_for(lambda: work(sketch, keys))
    for key in probes:
        answer = eval(who.ask, {"sketch": sketch, "key": key})
        if abs(answer - job.truth(key)) > job.tolerance:
            disagree(job.name, f"{who.name} gives {answer} for {key}, not {job.truth(key)}")
    return seconds * 1e9 / len(column)


def best_way(peer: Contender, way: str) -> str:
    """No peer reads Arrow; turning the column into a list is left out of its time."""
    return way if way in (EACH, ASK) else LIST if peer.takes_lists else EACH


def rows_for(job: Job, column: pa.Array, probes: list[str], rounds: int) -> list[list[str]]:
    ways = [*WAYS, ASK] if "key" in job.ours.ask else WAYS
    runs = [(job.ours, way) for way in ways]
    runs += dict.fromkeys((peer, best_way(peer, way)) for peer in job.peers for way in ways)
    best = dict.fromkeys(runs, math.inf)
    for _ in range(rounds):
        for who, way in runs:
            best[who, way] = min(best[who, way], run(job, who, way, column, probes))
    rows = []
    for index, way in enumerate(ways):
        for peer in job.peers:
            mine, theirs = best[job.ours, way], best[peer, best_way(peer, way)]
            target = peer.targets[0 if way == ASK else index]
            judged = [times(theirs / mine), verdict(theirs / mine, target)]
            rows.append([job.name, way, figure(mine), peer.name, figure(theirs), *judged])
    return rows


def main() -> None:
    options = option_parser(__doc__).parse_args()
    column = zipf_paths(50_000 if options.quick else 1_000_000)
    truth = Counter(column.to_pylist())
    probes = [key for key, _ in truth.most_common(100)]
    rows = []
    for job in jobs(truth):
        if is_selected(f"Python {job.name}", options.names):
            keys = column if job.repeats else column.unique()
            rows += rows_for(job, keys, probes, 1 if options.quick else 5)
    header = ["Structure", "Job", "lakar", "Peer", "Its time", "Ratio", "Target"]
    print_table("Python, ns per key", header, rows)


if __name__ == "__main__":
    main()
