"""The Python package beside the fastest PyPI package for each structure, in ns per key.

Keys are URL paths, Zipf 1.0. Every run gets a new sketch and newly made strings, as a program
that reads its input does. A peer without a batch call is timed in a loop, which is all it offers.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import abloom
import datasketches
import HLL
import lakar
import numpy as np
import pyarrow as pa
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
WAYS = ("one call per key", "list of str", "Arrow column")


@dataclass(frozen=True)
class Contender:
    name: str
    make: Callable[[], Any]
    add: str  # the method for one key
    answer: Callable[[Any, str], float]
    update: str | None = None  # the method for a list
    targets: tuple[float, ...] = ()  # lakar's ratio over this peer, for each of WAYS


@dataclass(frozen=True)
class Job:
    name: str
    ours: Contender
    peers: list[Contender]
    truth: Callable[[str], float]
    tolerance: float = 0
    repeats: bool = True  # False to give each key once


def zipf_paths(count: int) -> pa.Array:
    ranks = (1e8 ** np.random.default_rng(1).random(count)).astype(int).tolist()
    sections = ["/p", "/blog/post", "/api/v2/users", "/static/images/products/large"]
    return pa.array(f"{sections[rank % 4]}/{rank * 2654435761 % 2**32:x}" for rank in ranks)


def ours(make: Callable[[], Any], answer: Callable[[Any, str], float]) -> Contender:
    return Contender("lakar", make, "add", answer, "update")


def jobs(truth: Counter[str]) -> list[Job]:
    total, distinct = truth.total(), len(truth)
    shape = lakar.CountMin()

    def estimate(sketch: Any, key: str) -> float:
        return float(sketch.get_estimate(key))

    def contains(sketch: Any, key: str) -> float:
        return key in sketch

    def bloom(name: str, make: Callable[[], Any], *targets: float) -> Contender:
        return Contender(name, make, "add", contains, "update", targets)

    count_min = Contender(
        "datasketches",
        lambda: datasketches.count_min_sketch(shape.depth, shape.width),
        "update",
        estimate,
        targets=(3, 8, 10),
    )
    hyperloglogs = [
        Contender(
            "datasketches",
            lambda: datasketches.hll_sketch(16, datasketches.tgt_hll_type.HLL_8),
            "update",
            lambda sketch, _: sketch.get_estimate(),
            targets=(3, 8, 10),
        ),
        Contender(
            "HLL",
            lambda: HLL.HyperLogLog(16, sparse=False),
            "add",
            lambda sketch, _: sketch.cardinality(),
            targets=(1, 1, 1),
        ),
    ]
    # Its 2**16 slots hold 49,152 keys, beside lakar's 40,000.
    frequent_items = Contender(
        "datasketches",
        lambda: datasketches.frequent_strings_sketch(16),
        "update",
        estimate,
        targets=(3, 4, 4),
    )
    # rbloom, and abloom unless told otherwise, use hash(), so their filters cannot be saved.
    blooms = [
        bloom("abloom", lambda: abloom.BloomFilter(total, FP_RATE), 1, 1, 1),
        bloom("abloom, serializable", lambda: abloom.BloomFilter(total, FP_RATE, True), 1, 1, 1),
        bloom("rbloom", lambda: rbloom.Bloom(total, FP_RATE), 1, 1, 1),
    ]
    cuckoo = Contender(
        "scalable-cuckoo-filter",
        lambda: scf.PyScalableCuckooFilter(distinct, FP_RATE),
        "insert",
        lambda sketch, key: sketch.might_contain(key),
        targets=(2, 2, 2),
    )
    return [
        Job(
            "Count-Min",
            ours(lakar.CountMin, lakar.CountMin.estimate),
            [count_min],
            truth.__getitem__,
            1e-4 * total,
        ),
        Job(
            "HyperLogLog",
            ours(lakar.HyperLogLog, lambda sketch, _: sketch.distinct()),
            hyperloglogs,
            lambda _: distinct,
            0.02 * distinct,
        ),
        Job(
            "top keys",
            ours(lakar.TopKeys, lakar.TopKeys.estimate),
            [frequent_items],
            truth.__getitem__,
            1e-4 * total,
        ),
        Job("Bloom", ours(lambda: lakar.Bloom(total, FP_RATE), contains), blooms, lambda _: 1),
        # The peer stores a key again each time that it is added.
        Job(
            "cuckoo",
            ours(lambda: lakar.Cuckoo(distinct, FP_RATE), contains),
            [cuckoo],
            lambda _: 1,
            repeats=False,
        ),
    ]


def call_for_each(sketch: Any, method: str, keys: list[str]) -> None:
    # Compiled afresh, so that the interpreter specialises the call for this contender alone.
    scope: dict[str, Any] = {}
    exec("def loop(call, keys):\n for key in keys: call(key)", scope)
    scope["loop"](getattr(sketch, method), keys)


def run(job: Job, who: Contender, way: str, column: pa.Array, probes: list[str]) -> float:
    sketch = who.make()
    keys = column if way == "Arrow column" else column.to_pylist()
    if way == "one call per key":
        seconds = seconds_for(lambda: call_for_each(sketch, who.add, keys))
    else:
        seconds = seconds_for(lambda: getattr(sketch, who.update or "")(keys))
    for key in probes:
        answer = who.answer(sketch, key)
        if abs(answer - job.truth(key)) > job.tolerance:
            disagree(job.name, f"{who.name} gives {answer} for {key}, not {job.truth(key)}")
    return seconds * 1e9 / len(column)


def best_way(peer: Contender, way: str) -> str:
    """No peer reads Arrow; turning the column into a list is left out of its time."""
    return "list of str" if peer.update and way != "one call per key" else "one call per key"


def rows_for(job: Job, column: pa.Array, probes: list[str], rounds: int) -> list[list[str]]:
    runs = [(job.ours, way) for way in WAYS]
    runs += dict.fromkeys((peer, best_way(peer, way)) for peer in job.peers for way in WAYS)
    best = dict.fromkeys(runs, math.inf)
    for _ in range(rounds):
        for who, way in runs:
            best[who, way] = min(best[who, way], run(job, who, way, column, probes))
    rows = []
    for index, way in enumerate(WAYS):
        for peer in job.peers:
            mine, theirs = best[job.ours, way], best[peer, best_way(peer, way)]
            ratio = theirs / mine
            judged = [times(ratio), verdict(ratio, peer.targets[index])]
            rows.append([job.name, way, figure(mine), peer.name, figure(theirs), *judged])
    return rows


def main() -> None:
    options = option_parser(__doc__).parse_args()
    column = zipf_paths(50_000 if options.quick else 2_000_000)
    truth = Counter(column.to_pylist())
    probes = [key for key, _ in truth.most_common(100)]
    rows = []
    for job in jobs(truth):
        if is_selected(f"Python {job.name}", options.names):
            keys = column if job.repeats else column.unique()
            rows += rows_for(job, keys, probes, 1 if options.quick else 5)
    header = ["Structure", "Added as", "lakar", "Peer", "Its time", "Ratio", "Target"]
    print_table("Python, ns per key", header, rows)


if __name__ == "__main__":
    main()
