"""Times liblakar beside other libraries on one thread, and checks every library's answers."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from harness import figure, is_selected, note, option_parser, print_table, times, verdict
from library_driver import Driver, Sizing
from library_jobs import STRUCTURES, Job, Outcome, all_jobs, merge_jobs, stream
from library_peers import BuildError, build_lakar, build_peers

BUILD = Path(__file__).resolve().parent.parent / "build-bench"
LAKAR = "lakar"
ROUNDS = 3
# A contender that has run twice, and for this long, has averaged out the noise.
ENOUGH_SECONDS = 0.5
MERGE_TARGET = 0.5
MERGED_BYTES = 1 << 28


def give_peers_huge_pages() -> None:
    """lakar's allocator asks for them; glibc's does only if it is told so at start-up."""
    if "GLIBC_TUNABLES" not in os.environ:
        environment = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
        os.execve(sys.executable, sys.orig_argv, environment)


def run_once(driver: Driver, job: Job, who: str, fp_rate: float) -> Outcome:
    with driver.sketch(job.structure, who, Sizing(job.size, job.depth, fp_rate), job.style) as it:
        adding = {}
        if it.contender.add:
            # Creation counts, since some libraries touch their memory then and some only later.
            seconds = it.seconds_to_create + it.add(stream(job.keys, job.universe))
            adding["add"] = seconds * 1e9 / job.keys
        outcome = STRUCTURES[job.structure].ask(job, it, who)
    return Outcome(adding | outcome.nanoseconds, outcome.error)


def race(driver: Driver, job: Job, rounds: int) -> dict[str, Outcome]:
    """Each library's best times. They take turns, so that a noisy spell hits them all."""
    best: dict[str, Outcome] = {}
    waiting = [who for who in driver.names(job.structure) if who not in job.without]
    for done in range(1, rounds + 1):
        for who in list(waiting):
            # A peer's filter is sized for the rate that lakar's turned out to have.
            fp_rate = job.fp_rate if who.startswith(LAKAR) else best[LAKAR].error
            outcome = run_once(driver, job, who, fp_rate)
            kept = best.setdefault(who, outcome).nanoseconds
            for operation, time in outcome.nanoseconds.items():
                kept[operation] = min(kept[operation], time)
            if done > 1 and done * kept.get("add", 0) * job.keys > ENOUGH_SECONDS * 1e9:
                waiting.remove(who)
    return best


def lead(nanoseconds: Mapping[str, float], rival: str) -> float | None:
    """How many times as fast lakar is as the fastest peer whose name starts with `rival`."""
    peers = [who for who in nanoseconds if who.startswith(rival) and not who.startswith(LAKAR)]
    return min(nanoseconds[who] for who in peers) / nanoseconds[LAKAR] if peers else None


def judge(job: Job, operation: str, nanoseconds: Mapping[str, float]) -> list[str]:
    """The cells for the lead over the fastest peer, over the target's peer, and the target."""
    structure = STRUCTURES[job.structure]
    target = structure.integer_target if job.style.name == "INTEGERS" else structure.text_target
    leads = [lead(nanoseconds, rival) for rival in dict.fromkeys(["", structure.rival])]
    cells = [times(ratio) if ratio else "" for ratio in leads]
    judged = leads[-1] if operation in structure.target_operations else None
    return [*cells, verdict(judged, target) if judged else ""]


def rows_of(job: Job, outcomes: Mapping[str, Outcome], names: Sequence[str]) -> Iterator[list[str]]:
    structure = STRUCTURES[job.structure]
    label = job.name
    for operation in outcomes[LAKAR].nanoseconds:
        nanoseconds = {who: outcome.nanoseconds[operation] for who, outcome in outcomes.items()}
        cells = [figure(nanoseconds[who]) if who in outcomes else "" for who in names]
        yield [label, operation, *cells, *judge(job, operation, nanoseconds)]
        label = ""
    if structure.error_name:
        errors = [structure.show_error(outcomes[n].error) if n in outcomes else "" for n in names]
        yield ["", structure.error_name, *errors, *judge(job, "", {})]


def report_structure(driver: Driver, kind: str, jobs: Sequence[Job], rounds: int) -> None:
    structure, names = STRUCTURES[kind], driver.names(kind)
    rows: list[list[str]] = []
    for job in jobs:
        note(f"{structure.title}: {job.name}")
        rows += rows_of(job, race(driver, job, rounds), names)
    leads = [f"vs {rival or 'fastest'}" for rival in dict.fromkeys(["", structure.rival])]
    print_table(f"{structure.title}, ns a key", ["Job", "", *names, *leads, "Target"], rows)


def merge_speeds(driver: Driver, job: Job, size: int, rounds: int) -> tuple[float, float]:
    """GB/s of a merge and of memcpy. Each side takes half of the keys, and the merged sketch must
    answer for all."""
    structure, ids = STRUCTURES[job.structure], stream(job.keys, job.universe)
    arguments = (job.structure, LAKAR, Sizing(job.size, job.depth, job.fp_rate), job.style)
    repeats = max(MERGED_BYTES // size, 1)
    into, source = np.ones(size, np.uint8), np.ones(size, np.uint8)
    with driver.sketch(*arguments) as first, driver.sketch(*arguments) as second:
        first.add(ids[: job.keys // 2])
        second.add(ids[job.keys // 2 :])
        first.merge(second, 1)
        structure.ask(job, first, "the merged sketch")
        pairs = [
            (first.merge(second, repeats), driver.copy(into, source, repeats))
            for _ in range(rounds)
        ]
    merging, copying = (size * repeats / 1e9 / min(side) for side in zip(*pairs, strict=True))
    return merging, copying


def merge_row(driver: Driver, job: Job, size: int, rounds: int) -> list[str]:
    merging, copying = merge_speeds(driver, job, size, rounds)
    ratio = merging / copying
    speeds = [figure(size / 1e6), figure(merging), figure(copying)]
    return [
        f"{STRUCTURES[job.structure].title}, {job.setting}",
        *speeds,
        times(ratio),
        verdict(ratio, MERGE_TARGET),
    ]


def label_of(job: Job) -> str:
    """What a name on the command line is looked for in."""
    return f"{job.structure} {job.name}, {STRUCTURES[job.structure].title}"


def selected_jobs(names: Sequence[str], quick: bool) -> tuple[list[Job], list[tuple[Job, int]]]:
    jobs = [job for job in all_jobs(quick) if is_selected(label_of(job), names)]
    merges = [
        (job, size)
        for job, size in merge_jobs(quick)
        if is_selected(f"merge {job.structure}", names)
    ]
    return jobs, merges


def main() -> None:
    parser = option_parser(__doc__)
    parser.epilog = "Names: hash, cms, hll, bloom, cuckoo, top, merge, or part of a job's name."
    parser.add_argument(
        "--peers",
        type=Path,
        default=Path(os.environ.get("LAKAR_BENCH_PEERS", BUILD / "peers")),
        help="where peers are fetched, built and kept; or $LAKAR_BENCH_PEERS",
    )
    options = parser.parse_args()
    give_peers_huge_pages()
    jobs, merges = selected_jobs(options.names, options.quick)
    if not jobs and not merges:
        return
    try:
        lakar = build_lakar(BUILD / "library")
    except BuildError as error:
        sys.exit(f"lakar does not build: {error}")
    peers, missing = build_peers(options.peers.resolve())
    for sentence in missing:
        print(sentence, end="\n\n")

    driver, rounds = Driver(lakar, peers), 1 if options.quick else ROUNDS
    for kind in STRUCTURES:
        report_structure(driver, kind, [job for job in jobs if job.structure == kind], rounds)
    rows = [merge_row(driver, job, size, rounds) for job, size in merges]
    print_table("Merges, GB/s", ["Job", "MB", LAKAR, "memcpy", "vs memcpy", "Target"], rows)


if __name__ == "__main__":
    main()
