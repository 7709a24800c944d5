"""The Python benchmark's jobs: what lakar is fed, and how any contender is timed and checked.

Run as a program, this times lakar's part once and prints it as JSON. One process cannot import two
builds of the package, so that is how they are compared.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import lakar
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from harness import disagree, is_selected, option_parser, seconds_for

FP_RATE = 0.01
WAYS = ("add, one call per key", "add a list of str", "add an Arrow column")
EACH, LIST, ARROW = WAYS
ASK = "ask, one call per key"
CONTAINS = "key in sketch"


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
    truth: Callable[[str], float]
    tolerance: float = 0
    repeats: bool = True  # False to give each key once

    @property
    def ways(self) -> Sequence[str]:
        return [*WAYS, ASK] if "key" in self.ours.ask else WAYS


def zipf_paths(count: int) -> pa.Array:
    ranks = (1e8 ** np.random.default_rng(1).random(count)).astype(np.int64)
    sections = pa.array(["/p", "/blog/post", "/api/v2/users", "/static/images/products/large"])
    names = pa.array(ranks * 2654435761 % 2**32).cast(pa.string())
    return pc.binary_join_element_wise(sections.take(ranks % 4), names, "/")


def jobs(truth: Counter[str]) -> list[Job]:
    total, distinct = truth.total(), len(truth)
    estimate = "sketch.estimate(key)"

    def ours(make: Callable[[], Any], ask: str) -> Contender:
        return Contender("lakar", make, "add", ask)

    hll = ours(lakar.HyperLogLog, "sketch.distinct()")
    cuckoo = ours(partial(lakar.Cuckoo, distinct, FP_RATE), CONTAINS)
    return [
        Job("Count-Min", ours(lakar.CountMin, estimate), truth.__getitem__, 1e-4 * total),
        Job("HyperLogLog", hll, lambda _: distinct, 0.02 * distinct),
        Job("top keys", ours(lakar.TopKeys, estimate), truth.__getitem__, 1e-4 * total),
        Job("Bloom", ours(partial(lakar.Bloom, total, FP_RATE), CONTAINS), lambda _: 1),
        # The peer stores a key again each time that it is added.
        Job("cuckoo", cuckoo, lambda _: 1, repeats=False),
    ]


class Workload:
    def __init__(self, quick: bool) -> None:
        self._column = zipf_paths(50_000 if quick else 1_000_000)
        self.truth = Counter(self._column.to_pylist())
        self.probes = [key for key, _ in self.truth.most_common(100)]

    def selected(self, names: Sequence[str]) -> list[tuple[Job, pa.Array]]:
        """Each job with its keys."""
        return [
            (job, self._column if job.repeats else self._column.unique())
            for job in jobs(self.truth)
            if is_selected(f"Python {job.name}", names)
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


def main() -> None:
    options = option_parser(__doc__).parse_args()
    workload = Workload(options.quick)
    nanoseconds = {
        f"{job.name}: {way}": run(job, job.ours, way, keys, workload.probes)
        for job, keys in workload.selected(options.names)
        for way in job.ways
    }
    print(json.dumps(nanoseconds))


if __name__ == "__main__":
    main()
