"""The library benchmark's jobs: what each library is fed, and how its answers are checked."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from harness import disagree, figure
from library_driver import Ids, Sketch, Style
from numpy.typing import NDArray

PER_KEY = "lakar, per key"
QUERIES = 1 << 20
# Cuckoo peers round their slots up to a power of two, and refuse keys at about 95% of them.
CUCKOO_LOAD = 0.9


@dataclass(frozen=True)
class Job:
    structure: str
    setting: str
    style: Style
    keys: int  # how many are added
    size: int = 0  # width, precision or capacity
    depth: int = 0
    fp_rate: float = 0
    universe: int = 0  # keys are drawn from this many, Zipf 1.0; or 0 for all distinct
    without: tuple[str, ...] = ()  # contenders that would take long, and are not the fastest

    @property
    def name(self) -> str:
        style = "URLs" if self.style == Style.URLS else self.style.name.lower()
        return ", ".join(filter(None, [self.setting, style]))


@dataclass
class Outcome:
    nanoseconds: dict[str, float] = field(default_factory=dict)  # a key, for each operation
    error: float = 0


@lru_cache(maxsize=2)
def stream(keys: int, universe: int) -> Ids:
    if not universe:
        return np.arange(keys, dtype=np.uint32)
    return ((universe + 1.0) ** np.random.default_rng(1).random(keys)).astype(np.uint32)


@lru_cache(maxsize=1)
def true_counts(keys: int, universe: int) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The count of each key that is asked about, and where each distinct one first appears."""
    ids = stream(keys, universe)
    values, counts = np.unique(ids, return_counts=True)
    asked = ids[:QUERIES]
    return counts[np.searchsorted(values, asked)], np.unique(asked, return_index=True)[1]


def ask_hashes(job: Job, sketch: Sketch, who: str) -> Outcome:
    ids = stream(job.keys, job.universe)[:QUERIES]
    hashes = np.empty(len(ids), np.uint64)
    seconds = sketch.query(ids, hashes)
    firsts = true_counts(job.keys, job.universe)[1]
    ordered = np.sort(hashes[firsts])
    if (ordered[1:] == ordered[:-1]).any():
        disagree(job.name, f"{who} gave two keys one hash")
    return Outcome({"hash": seconds * 1e9 / len(ids)})


def ask_counts(job: Job, sketch: Sketch, who: str) -> Outcome:
    truth, firsts = true_counts(job.keys, job.universe)
    answers = np.empty(len(truth), np.int64)
    seconds = sketch.query(stream(job.keys, job.universe)[:QUERIES], answers)
    over = (answers - truth)[firsts]
    if over.min() < 0:
        disagree(job.name, f"{who} undercounted a key")
    if over.mean() > 4 * job.keys / job.size:
        disagree(job.name, f"{who} is over by {over.mean():.0f} on average")
    return Outcome({"query": seconds * 1e9 / len(truth)}, float(over.mean()))


def ask_distinct(job: Job, sketch: Sketch, who: str) -> Outcome:
    ids = stream(job.keys, job.universe)
    truth = int(np.count_nonzero(np.bincount(ids))) if job.universe else job.keys
    error = abs(sketch.distinct() / truth - 1)
    if error > 5 * 1.04 / 2 ** (job.size / 2):
        disagree(job.name, f"{who} is {error:.1%} off")
    return Outcome({}, error)


def ask_members(job: Job, sketch: Sketch, who: str) -> Outcome:
    """Half of the keys asked about were added, in no order that a branch predictor could learn."""
    ids = np.random.default_rng(2).integers(2 * job.keys, size=2 * QUERIES, dtype=np.uint32)
    added = ids < job.keys
    ids[~added] = job.keys + np.arange(np.count_nonzero(~added), dtype=np.uint32)
    found = np.empty(len(ids), np.bool_)
    seconds = sketch.query(ids, found)
    if not found[added].all():
        disagree(job.name, f"{who} lost a key")
    rate = float(found[~added].mean())
    if rate > 2 * job.fp_rate:
        disagree(job.name, f"{who} has {rate:.1%} false positives")
    return Outcome({"query": seconds * 1e9 / len(ids)}, rate)


def percent(share: float) -> str:
    return f"{figure(100 * share)}%"


@dataclass(frozen=True)
class Structure:
    title: str
    ask: Callable[[Job, Sketch, str], Outcome]
    error_name: str = ""
    show_error: Callable[[float], str] = figure
    rival: str = ""  # the target is set against peers whose names start so
    text_target: float | None = None
    integer_target: float | None = None
    target_operations: tuple[str, ...] = ("add", "query")


STRUCTURES = {
    "hash": Structure("Key hash", ask_hashes),
    "cms": Structure("Count-Min", ask_counts, "mean overcount", text_target=4),
    "hll": Structure("HyperLogLog", ask_distinct, "error", percent, "DataSketches", 2.5, 2.5),
    "bloom": Structure("Bloom", ask_members, "false positives", percent, "Boost", 1.5, 1),
    "cuckoo": Structure("Cuckoo", ask_members, "false positives", percent, "", 2, 2),
    "top": Structure(
        "Top keys", ask_counts, "mean overcount", figure, "DataSketches", 2.5, 2.5, ("add",)
    ),
}


def sized_jobs(style: Style, shift: int) -> list[Job]:
    """`shift` halves the number of keys that many times."""
    some, many, zipf = 1 << 22 >> shift, 1 << 26 >> shift, 10**8
    jobs = [
        Job("cms", "27,183 x 5 (1 MB)", style, some, 27_183, 5, universe=zipf),
        Job("cms", "2,718,282 x 5 (109 MB)", style, 2 * some, 2_718_282, 5, universe=zipf),
        Job("hll", "precision 16", style, 2 * some, 16),
    ]
    without: tuple[str, ...]
    for keys, without in ((some // 4, ()), (many * 3 // 2, (PER_KEY, "libbloom", "fastbloom"))):
        jobs.append(Job("bloom", f"{keys:,} keys", style, keys, keys, 0, 0.01, without=without))
    for slots, without in ((some // 4, ()), (many, (PER_KEY, "atomic-cuckoo-filter"))):
        keys = int(slots * CUCKOO_LOAD)
        # The rate of 8-bit fingerprints, which is all that `cuckoofilter` has.
        jobs.append(Job("cuckoo", f"{keys:,} keys", style, keys, keys, 0, 1 / 32, without=without))
    # DataSketches keeps three quarters of a power of two.
    for capacity, keys in ((3 << 10, some), (3 << 14, some), (3 << 19, 3 * some)):
        jobs.append(Job("top", f"{capacity:,} entries", style, keys, capacity, universe=zipf))
    return jobs


def all_jobs(quick: bool) -> list[Job]:
    shift = 6 if quick else 0
    jobs = [Job("hash", "", style, QUERIES >> shift, universe=10**8) for style in Style]
    pairs = zip(sized_jobs(Style.URLS, shift), sized_jobs(Style.INTEGERS, shift), strict=True)
    jobs += [job for pair in pairs for job in pair]
    jobs.append(Job("hll", "1,000 distinct", Style.ADDRESSES, 1 << 22 >> shift, 16, universe=1000))
    return jobs


def merge_jobs(quick: bool) -> list[tuple[Job, int]]:
    """Each with the bytes that a merge reads from the other sketch."""
    keys, style = 1 << 20, Style.INTEGERS
    large = 10 if quick else 100
    merges = [(Job("hll", "precision 16", style, keys, 16), 1 << 16)]
    for width in (27_183, 27_183 * large):
        # Counters take four bytes while the total is this small.
        merges.append((Job("cms", f"{width:,} x 5", style, keys, width, 5), width * 5 * 4))
    for capacity in (keys, keys * large):
        # About 10.5 bits a key.
        job = Job("bloom", f"{capacity:,} keys", style, keys, capacity, 0, 0.01)
        merges.append((job, capacity * 21 // 16))
    return merges
