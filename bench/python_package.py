"""The Python package beside the fastest PyPI package for each structure, in ns per key.

Keys are URL paths, Zipf 1.0. Every run gets a new sketch and newly made strings, as a program
that reads its input does. A peer without a batch call is timed in a loop, which is all it offers.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import abloom
import datasketches
import HLL
import lakar
import pyarrow as pa
import rbloom
import scf
from harness import (
    figure,
    option_parser,
    print_table,
    times,
    verdict,
)
from python_jobs import ASK, CONTAINS, EACH, FP_RATE, LIST, Contender, Job, Workload, run


def peers_by_job(truth: Counter[str]) -> dict[str, list[Contender]]:
    total, distinct = truth.total(), len(truth)
    shape = lakar.CountMin()
    estimate, ahead = "sketch.get_estimate(key)", (1, 1, 1)

    def apache(make: Callable[[], Any], ask: str, *targets: float) -> Contender:
        return Contender("datasketches", make, "update", ask, targets)

    def bloom(name: str, kind: Any, **options: bool) -> Contender:
        make = partial(kind, total, FP_RATE, **options)
        return Contender(name, make, "add", CONTAINS, ahead, takes_lists=True)

    count_min = partial(datasketches.count_min_sketch, shape.depth, shape.width)
    apache_hll = partial(datasketches.hll_sketch, 16, datasketches.tgt_hll_type.HLL_8)
    dense_hll = partial(HLL.HyperLogLog, 16, sparse=False)
    # Its 2**16 slots hold 49,152 keys, beside lakar's 40,000.
    frequent_items = partial(datasketches.frequent_strings_sketch, 16)
    cuckoo = partial(scf.PyScalableCuckooFilter, distinct, FP_RATE)
    return {
        "Count-Min": [apache(count_min, estimate, 3, 8, 10)],
        "HyperLogLog": [
            apache(apache_hll, "sketch.get_estimate()", 3, 8, 10),
            Contender("HLL", dense_hll, "add", "sketch.cardinality()", ahead),
        ],
        "top keys": [apache(frequent_items, estimate, 3, 4, 4)],
        # The first two use hash(), so their filters mean nothing to another process.
        "Bloom": [
            bloom("rbloom", rbloom.Bloom),
            bloom("abloom", abloom.BloomFilter),
            bloom("abloom, serializable", abloom.BloomFilter, serializable=True),
        ],
        "cuckoo": [Contender("scf", cuckoo, "insert", "sketch.might_contain(key)", (2, 2, 2))],
    }


def best_way(peer: Contender, way: str) -> str:
    """No peer reads Arrow; turning the column into a list is left out of its time."""
    return way if way in (EACH, ASK) else LIST if peer.takes_lists else EACH


def rows_for(
    job: Job, peers: list[Contender], column: pa.Array, probes: list[str], rounds: int
) -> list[list[str]]:
    ways = job.ways
    runs = [(job.ours, way) for way in ways]
    runs += dict.fromkeys((peer, best_way(peer, way)) for peer in peers for way in ways)
    best = dict.fromkeys(runs, math.inf)
    for _ in range(rounds):
        for who, way in runs:
            best[who, way] = min(best[who, way], run(job, who, way, column, probes))
    rows = []
    for index, way in enumerate(ways):
        for peer in peers:
            mine, theirs = best[job.ours, way], best[peer, best_way(peer, way)]
            target = peer.targets[0 if way == ASK else index]
            judged = [times(theirs / mine), verdict(theirs / mine, target)]
            rows.append([job.name, way, figure(mine), peer.name, figure(theirs), *judged])
    return rows


def main() -> None:
    options = option_parser(__doc__).parse_args()
    workload, rounds = Workload(options.quick), 1 if options.quick else 5
    peers = peers_by_job(workload.truth)
    rows = []
    for job, keys in workload.selected(options.names):
        rows += rows_for(job, peers[job.name], keys, workload.probes, rounds)
    header = ["Structure", "Job", "lakar", "Peer", "Its time", "Ratio", "Target"]
    print_table("Python, ns per key", header, rows)


if __name__ == "__main__":
    main()
