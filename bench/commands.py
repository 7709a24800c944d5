"""Times the lakar command beside DuckDB, ClickHouse, Polars and the shell, checking its answers."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from command_inputs import Inputs
from command_jobs import (
    ACCESS_TOP,
    DISTINCT,
    DISTINCT_FIELDS,
    FIELDS,
    FOUR_FIELDS,
    HOURLY,
    MERGE,
    SHAPE_JOBS,
    SMALL_LOGS,
    START_UP,
    TINY_KEYS,
    TOPS,
    VARIANTS,
    Job,
    Lakar,
    parse_options,
)
from command_peers import TOP, Reading, clickhouse_summaries, readings
from command_runs import Run, race, run_peer, run_program
from harness import (
    disagree,
    figure,
    is_selected,
    note,
    option_parser,
    print_table,
    times,
    verdict,
)

MEMORY_MIB = 64 + 16  # the default --memory, and what the process may take beyond it
TIMELINE_MEMORY_MIB = 512 + 16
DISTINCT_ERROR = 0.03  # about five standard errors of the coarsest estimator
Row = list[str]
Rows = list[dict[str, Any]]


@dataclass
class Bench:
    lakar: Lakar
    names: Sequence[str]
    rounds: int
    # The fastest `top` on the access log so far, which other jobs are measured against.
    access_runs: list[Run] = field(default_factory=list)

    @property
    def inputs(self) -> Inputs:
        return self.lakar.inputs

    def wants(self, job: str) -> bool:
        wanted = is_selected(job, self.names)
        if wanted:
            note(job)
        return wanted

    def run(self, job: Job) -> Run:
        run = self.lakar.run(job)
        limit = TIMELINE_MEMORY_MIB if "--every" in job.options else MEMORY_MIB
        if run.peak_mib > limit:
            raise SystemExit(f"{job.name}: lakar took {run.peak_mib:.0f} MiB, more than {limit}")
        if job is ACCESS_TOP:
            self.access_runs.append(run)
        return run

    def fastest(self, way: Callable[[], Run]) -> Run:
        return race([[way]], self.rounds)[0]

    def access_seconds(self) -> float:
        while len(self.access_runs) < self.rounds:
            self.run(ACCESS_TOP)
        return min(run.seconds for run in self.access_runs)


@cache
def duckdb(query: str) -> Run:
    return run_peer("duckdb", query)


def check_top(job: str, rows: Rows, truth: Sequence[Sequence[Any]]) -> None:
    """The right keys in the right order, each proven exact."""
    found = [[row["key"], row["lower"], row["upper"]] for row in rows]
    if found != [[key, count, count] for key, count in truth]:
        disagree(job, f"lakar has {found}, DuckDB {truth}")


def check_bounds(job: str, rows: Rows, true_count: Callable[[dict[str, Any]], int]) -> None:
    for row in rows:
        if not row["lower"] <= true_count(row) <= row["upper"]:
            disagree(job, f"lakar has {row}, DuckDB {true_count(row)}")


def check_counts(job: str, counts: Sequence[int], truth: Sequence[Sequence[Any]]) -> None:
    """For the exact peers, which break ties in their own ways."""
    if sorted(counts, reverse=True) != [count for _, count in truth]:
        disagree(job, f"a peer counts {counts}, DuckDB {truth}")


def own_row(job: str, run: Run, answer: str) -> Row:
    return [job, "lakar", figure(run.seconds), f"{run.peak_mib:,.0f}", "", "", answer]


def peer_row(name: str, run: Run, ours: Run, answer: str, target: float | None = None) -> Row:
    ratio = run.seconds / ours.seconds
    cells = [figure(run.seconds), f"{run.peak_mib:,.0f}", times(ratio), verdict(ratio, target)]
    return ["", name, *cells, answer]


def reference_rows(job: str, path: Path, ours: Run) -> Iterator[Row]:
    """The exact tools, and the cost of only reading the file. Each runs once."""
    exact = duckdb(readings(path)[0].top())
    yield peer_row("DuckDB GROUP BY", exact, ours, "exact")
    polars = run_peer("polars", "top", path)
    check_counts(job, [count for _, count in polars.answer], exact.answer)
    yield peer_row("Polars group_by", polars, ours, "exact")
    if path.suffix == ".log":
        extract = """awk '{ sub(/[?].*/, "", $7); print $7 }' "$0" """
        count = f"sort -S 25% | uniq -c | sort -rn | sed -n 1,{TOP}p"
        shell = run_program(["sh", "-c", f"{extract} | {count}", path])
        check_counts(
            job, [int(line.split()[0]) for line in shell.answer.splitlines()], exact.answer
        )
        yield peer_row("awk | sort | uniq -c", shell, ours, "exact")
    yield peer_row("wc -l", run_program(["wc", "-l", path]), ours, "")


def top_rows(bench: Bench, top: Job, target: float, references: bool) -> Iterator[Row]:
    job, path = top.title(bench.inputs), bench.inputs.file(top.input)
    queries = [partial(run_peer, "duckdb", reading.approximate_top()) for reading in readings(path)]
    ours, theirs = race([[partial(bench.run, top)], queries], bench.rounds)
    truth = duckdb(readings(path)[0].top()).answer

    def score(keys: Sequence[str]) -> str:
        return f"{len(set(keys) & {key for key, _ in truth})} of the top {TOP}"

    if top.input == "uniform.keys":  # no key stands out, so nothing in fixed memory finds the top
        keys = [row["key"] for row in ours.answer]
        counts = dict(duckdb(readings(path)[0].counts(keys)).answer)
        check_bounds(job, ours.answer, lambda row: counts[row["key"]])
        yield own_row(job, ours, f"{score(keys)}, with true counts")
    else:
        check_top(job, ours.answer, truth)
        if theirs.answer[0][0][0] != truth[0][0]:
            disagree(job, f"approx_top_k has {theirs.answer}, GROUP BY {truth}")
        yield own_row(job, ours, "proven exact")
    answer = f"{score(theirs.answer[0][0])}, no counts"
    yield peer_row("DuckDB approx_top_k", theirs, ours, answer, target)
    if references:
        yield from reference_rows(job, path, ours)


def distinct_rows(bench: Bench) -> Iterator[Row]:
    job, path = DISTINCT.title(bench.inputs), bench.inputs.file(DISTINCT.input)
    reading = readings(path)[0]
    ours, polars = race(
        [[partial(bench.run, DISTINCT)], [partial(run_peer, "polars", "distinct", path)]],
        bench.rounds,
    )
    exact, approximate = duckdb(reading.distinct()), duckdb(reading.approximate_distinct())
    truth = exact.answer[0][0]
    check_bounds(job, ours.answer, lambda _: truth)

    def error(estimate: float) -> str:
        return f"{abs(estimate / truth - 1):.2%} off"

    yield own_row(job, ours, error(ours.answer[0]["count"]))
    yield peer_row("Polars approx_n_unique", polars, ours, error(polars.answer[0][0]), 2)
    yield peer_row(
        "DuckDB approx_count_distinct", approximate, ours, error(approximate.answer[0][0])
    )
    yield peer_row("DuckDB count(DISTINCT)", exact, ours, "exact")


def hourly_rows(bench: Bench) -> Iterator[Row]:
    job, path = HOURLY.title(bench.inputs), bench.inputs.file(HOURLY.input)
    queries = [partial(run_peer, "duckdb", way.approximate_hourly_top()) for way in readings(path)]
    hourly, whole = partial(bench.run, HOURLY), partial(bench.run, ACCESS_TOP)
    ours, plain, theirs = race([[hourly], [whole], queries], bench.rounds)
    keys = sorted({row["key"] for row in ours.answer})
    truth = duckdb(readings(path)[0].hourly_counts(keys)).answer
    counts = {(hour, key): count for hour, key, count in truth}
    check_bounds(job, ours.answer, lambda row: counts[row["time"], row["key"]])
    if len(ours.answer) != TOP * len(theirs.answer):
        disagree(job, f"lakar has {len(ours.answer)} rows for {len(theirs.answer)} hours")
    proven = sum(row["lower"] == row["upper"] for row in ours.answer)
    yield own_row(job, ours, f"{proven} of {len(ours.answer)} counts proven exact")
    yield peer_row("DuckDB approx_top_k, grouped", theirs, ours, "no counts", 4)
    cost = ours.seconds / plain.seconds
    cells = [figure(plain.seconds), f"{plain.peak_mib:,.0f}", "", verdict(cost, 1.5, at_most=True)]
    yield ["", "lakar without --every", *cells, f"--every costs {times(cost)}"]


def top_keys_found(job: str, reading: Reading, keys: Sequence[str]) -> int:
    """How many of the true top keys these are. The first must be right."""
    truth = [key for key, _ in duckdb(reading.top()).answer]
    if keys[:1] != truth[:1]:
        disagree(job, f"the top of {reading.key} is {truth}, not {keys}")
    return len(set(keys) & set(truth))


def four_field_rows(bench: Bench) -> Iterator[Row]:
    job, path = FOUR_FIELDS.title(bench.inputs), bench.inputs.file(FOUR_FIELDS.input)
    queries = clickhouse_summaries(path, FIELDS, DISTINCT_FIELDS)
    ways = [partial(run_peer, "clickhouse", query) for query in queries]
    ours, theirs = race([[partial(bench.run, FOUR_FIELDS)], ways], bench.rounds)
    columns = {name: replace(readings(path)[0], key=name) for name in FIELDS}

    def checked(verb: str, name: str) -> Rows:
        rows: Rows = bench.lakar.ask(verb, "-f", name).answer
        if verb == "distinct":
            check_bounds(job, rows, lambda _: duckdb(columns[name].distinct()).answer[0][0])
        else:
            counts = dict(duckdb(columns[name].counts([row["key"] for row in rows])).answer)
            check_bounds(job, rows, lambda row: counts[row["key"]])
        return rows

    def score(tops: Sequence[Sequence[Any]], distincts: Sequence[float]) -> str:
        found = wanted = 0
        for column, keys in zip(columns.values(), tops, strict=True):
            found += top_keys_found(job, column, [str(key) for key in keys])
            wanted += len(duckdb(column.top()).answer)
        error = max(
            abs(float(estimate) / duckdb(columns[name].distinct()).answer[0][0] - 1)
            for name, estimate in zip(DISTINCT_FIELDS, distincts, strict=True)
        )
        if error > DISTINCT_ERROR:
            disagree(job, f"the distinct counts {distincts} are {error:.1%} off")
        return f"{found} of {wanted} top keys; {error:.2%} off"

    tops = [[row["key"] for row in checked("top", name)] for name in FIELDS]
    distincts = [checked("distinct", name)[0]["count"] for name in DISTINCT_FIELDS]
    yield own_row(job, ours, score(tops, distincts))
    [answers] = theirs.answer
    answer = score(answers[: len(FIELDS)], answers[len(FIELDS) :])
    yield peer_row("ClickHouse topK and uniq", theirs, ours, answer, 2.5)


def unusual_rows(bench: Bench) -> Iterator[Row]:
    """Inputs of other shapes, with the other verbs beside `top`."""
    for name, jobs in SHAPE_JOBS.items():
        if not bench.wants(f"shape, {name}"):
            continue
        path = bench.inputs.file(jobs[0].input)
        runs = [bench.fastest(partial(bench.run, job)) for job in jobs]
        check_top(name, runs[0].answer, duckdb(readings(path)[0].top()).answer)
        yield [name, *(figure(run.seconds * 1e9 / bench.inputs.lines(path.name)) for run in runs)]


def peer_rows(bench: Bench) -> Iterator[Row]:
    for job, target, references in TOPS:
        if bench.wants(job.name):
            yield from top_rows(bench, job, target, references)
    if bench.wants(DISTINCT.name):
        yield from distinct_rows(bench)
    if bench.wants(HOURLY.name):
        yield from hourly_rows(bench)
    if bench.wants(FOUR_FIELDS.name):
        yield from four_field_rows(bench)


def per_byte_rows(bench: Bench) -> Iterator[Row]:
    inputs = bench.inputs
    for variant in VARIANTS:
        if not bench.wants(variant.job.name):
            continue
        path, size = inputs.file(variant.input), inputs.text_size(variant.input)
        run = bench.fastest(partial(bench.run, variant.job))
        if variant.truth:
            reading = variant.truth(path)
        else:
            reading = replace(readings(inputs.file("events.csv"))[0], key=variant.key)
        check_top(
            variant.label, run.answer, duckdb(reading.top(variant.weight, variant.where)).answer
        )
        cost = run.seconds / size / (bench.access_seconds() / inputs.text_size("access.log"))
        speed = [figure(run.seconds), figure(size / run.seconds / 1e9), f"{run.peak_mib:,.0f}"]
        source = partial(run_program, ["sh", "-c", variant.source, path])
        yield [
            variant.label,
            figure(size / 1e6),
            *speed,
            times(cost),
            verdict(cost, 2.5, at_most=True),
            figure(bench.fastest(source).seconds) if variant.source else "",
        ]


def start_up_row(bench: Bench) -> Row:
    job, run = START_UP.name, bench.run(START_UP)
    truth = sorted(Counter(TINY_KEYS).items(), key=lambda item: (-item[1], item[0]))
    check_top(job, run.answer, truth)
    seconds = min(bench.lakar.bare_seconds(START_UP) for _ in range(50))
    return [job, figure(seconds * 1e3), figure(seconds * 1e3), f"{run.peak_mib:,.0f}"]


def many_files_row(bench: Bench, job: Job) -> Row:
    run, files = bench.fastest(partial(bench.run, job)), bench.inputs.scaled(job.pieces)
    truth = duckdb(readings(bench.inputs.file("events.csv"))[0].top()).answer
    check_top(job.name, (bench.lakar.ask("top") if job.writes else run).answer, truth)
    cells = [figure(run.seconds * 1e3), figure(run.seconds * 1e3 / files), f"{run.peak_mib:,.0f}"]
    return [job.title(bench.inputs), *cells]


def file_rows(bench: Bench) -> Iterator[Row]:
    if bench.wants(START_UP.name):
        yield start_up_row(bench)
    for job in (SMALL_LOGS, MERGE):
        if bench.wants(job.name):
            yield many_files_row(bench, job)


def report(bench: Bench) -> None:
    print_table(
        "Commands beside their peers",
        ["Job", "Tool", "Seconds", "Peak MiB", "lakar's lead", "Target", "Answer"],
        peer_rows(bench),
    )
    print_table(
        "Other inputs and options: time per byte of text, against the access log",
        ["top of", "MB", "Seconds", "GB/s", "Peak MiB", "Cost", "Target", "Its tool alone"],
        per_byte_rows(bench),
    )
    header = ["Keys", "top", "distinct", "count", "save"]
    print_table("Other shapes of input, ns a line", header, unusual_rows(bench))
    header = ["Job", "Milliseconds", "Per file", "Peak MiB"]
    print_table("Start-up and many files", header, file_rows(bench))


def main() -> None:
    options, inputs = parse_options(option_parser(__doc__))
    with tempfile.TemporaryDirectory() as scratch:
        lakar = Lakar(options.lakar.resolve(), inputs, Path(scratch))
        report(Bench(lakar, options.names, 1 if options.quick else 5))


if __name__ == "__main__":
    main()
