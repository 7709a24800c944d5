"""Times the lakar command beside DuckDB, Polars and the shell, and checks every answer."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from command_inputs import SHAPES, Inputs
from command_peers import TOP, Reading, blank_separated, readings
from command_runs import Run, race, run_json, run_peer, run_program
from harness import (
    best_of,
    disagree,
    figure,
    is_selected,
    note,
    option_parser,
    print_table,
    times,
    verdict,
)

BUILD = Path(__file__).resolve().parent.parent / "build-bench"
MEMORY_MIB = 64 + 16  # the default --memory, and what the process may take beyond it
TIMELINE_MEMORY_MIB = 512 + 16
PATH = ("-f", "path")
Row = list[str]
Rows = list[dict[str, Any]]


@dataclass
class Bench:
    program: Path
    inputs: Inputs
    names: Sequence[str]
    rounds: int
    # The fastest `top` on the access log so far, which other jobs are measured against.
    access_runs: list[Run] = field(default_factory=list)

    def wants(self, job: str) -> bool:
        wanted = is_selected(job, self.names)
        if wanted:
            note(job)
        return wanted

    def lakar(self, verb: str, *arguments: str | Path, piped_from: Path | None = None) -> Run:
        output = [] if "-o" in arguments else ["--json"]
        run = run_json([self.program, verb, *output, *arguments], piped_from)
        limit = TIMELINE_MEMORY_MIB if "--every" in arguments else MEMORY_MIB
        if run.peak_mib > limit:
            raise SystemExit(f"lakar {verb} took {run.peak_mib:.0f} MiB, more than {limit}")
        return run

    def fastest(self, way: Callable[[], Run]) -> Run:
        return race([[way]], self.rounds)[0]

    def access_top(self) -> Run:
        self.access_runs.append(self.lakar("top", *PATH, self.inputs.file("access.log")))
        return self.access_runs[-1]

    def access_seconds(self) -> float:
        while len(self.access_runs) < self.rounds:
            self.access_top()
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


def top_rows(bench: Bench, job: str, name: str, target: float, references: bool) -> Iterator[Row]:
    path = bench.inputs.file(name)
    options = () if path.suffix == ".keys" else PATH
    way = bench.access_top if name == "access.log" else partial(bench.lakar, "top", *options, path)
    queries = [partial(run_peer, "duckdb", reading.approximate_top()) for reading in readings(path)]
    ours, theirs = race([[way], queries], bench.rounds)
    truth = duckdb(readings(path)[0].top()).answer

    def score(keys: Sequence[str]) -> str:
        return f"{len(set(keys) & {key for key, _ in truth})} of the top {TOP}"

    if name == "uniform.keys":  # no key stands out, so nothing in fixed memory finds the top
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


def distinct_rows(bench: Bench, job: str, name: str) -> Iterator[Row]:
    path = bench.inputs.file(name)
    reading = readings(path)[0]
    ours, polars = race(
        [[partial(bench.lakar, "distinct", path)], [partial(run_peer, "polars", "distinct", path)]],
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


def hourly_rows(bench: Bench, job: str) -> Iterator[Row]:
    path = bench.inputs.file("access.log")
    queries = [partial(run_peer, "duckdb", way.approximate_hourly_top()) for way in readings(path)]
    hourly = partial(bench.lakar, "top", *PATH, "--every", "1h", path)
    ours, plain, theirs = race([[hourly], [bench.access_top], queries], bench.rounds)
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


def unusual_rows(bench: Bench) -> Iterator[Row]:
    """Inputs of other shapes, with the other verbs beside `top`."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in SHAPES:
            if not bench.wants(f"shape, {name}"):
                continue
            path = bench.inputs.file(f"{name}.keys")
            verbs = [["top"], ["distinct"], ["count", "-e", "/"], ["save", "-o", f"{scratch}/a.lk"]]
            runs = [bench.fastest(partial(bench.lakar, *verb, path)) for verb in verbs]
            check_top(name, runs[0].answer, duckdb(readings(path)[0].top()).answer)
            yield [
                name,
                *(figure(run.seconds * 1e9 / bench.inputs.lines(path.name)) for run in runs),
            ]


def peer_rows(bench: Bench) -> Iterator[Row]:
    tops = [
        ("top, access log", "access.log", 5, True),
        ("top, skewed keys", "skewed.keys", 3.5, True),
        ("top, uniform keys", "uniform.keys", 2, False),
        ("top, CSV", "events.csv", 3, False),
        ("top, CSV", "long.csv", 3, False),
        ("top, JSON Lines", "events.jsonl", 2.5, False),
        ("top, JSON Lines", "long.jsonl", 2.5, False),
        ("top, gzip", "events.log.gz", 3, False),
    ]

    def sized(job: str, name: str) -> str:
        return f"{job}, {bench.inputs.lines(name) / 1e6:g}M lines"

    for job, name, target, references in tops:
        if bench.wants(job):
            yield from top_rows(bench, sized(job, name), name, target, references)
    if bench.wants(job := "distinct, skewed keys"):
        yield from distinct_rows(bench, sized(job, "skewed.keys"), "skewed.keys")
    if bench.wants(job := "top --every 1h, access log"):
        yield from hourly_rows(bench, sized(job, "access.log"))


@dataclass(frozen=True)
class Variant:
    """A `top` whose answer DuckDB gives from the same events as CSV, or else from `truth`."""

    job: str
    name: str
    options: Sequence[str] = PATH
    key: str = "path"
    weight: str = "1"
    where: str = "true"
    truth: Callable[[Path], Reading] | None = None
    piped: bool = False
    source: str = ""  # a script that only produces the text of the file "$0"


def nth_field(n: int) -> Callable[[Path], Reading]:
    return lambda path: Reading(blank_separated(path, n), f"c{n}")


def own_paths(path: Path) -> Reading:
    """For a compressed log, from the plain one beside it."""
    return readings(path.with_suffix(""))[0]


VARIANTS = [
    Variant("CSV", "events.csv"),
    Variant("TSV", "events.tsv"),
    Variant("JSON Lines", "events.jsonl"),
    Variant("logfmt", "events.logfmt"),
    Variant("W3C", "events.w3c", ("-f", "cs-uri-stem")),
    Variant("ALB", "events.alb"),
    Variant("syslog", "events.syslog", ("-f", "host"), truth=nth_field(5)),
    Variant("-f 7", "events.log", ("-f", "7"), truth=nth_field(7)),
    Variant("-f ip", "events.log", ("-f", "ip"), key="ip"),
    Variant("-f agent", "events.log", ("-f", "agent"), key="agent"),
    Variant("-f method,path", "events.log", ("-f", "method,path"), key="method || '\t' || path"),
    Variant("--regex", "events.log", ("--regex", '"[A-Z]+ ([^ ?]+)', "-f", "1")),
    Variant("--where", "events.log", (*PATH, "--where", "status=2xx"), where="status LIKE '2__'"),
    Variant("--sum", "events.log", (*PATH, "--sum", "bytes"), weight="bytes::BIGINT"),
    Variant("pipe", "events.log", piped=True, source='cat "$0" | cat >/dev/null'),
    Variant("gzip", "events.log.gz", source='gzip -t "$0"'),
    Variant("zstd", "events.log.zst", source='zstd -qt "$0"'),
    Variant("lz4", "events.log.lz4", source='lz4 -qt "$0"'),
    Variant("xz", "short.log.xz", truth=own_paths, source='xz -t "$0"'),
    Variant("bzip2", "short.log.bz2", truth=own_paths, source='bzip2 -t "$0"'),
]


def per_byte_rows(bench: Bench) -> Iterator[Row]:
    inputs = bench.inputs
    for variant in VARIANTS:
        if not bench.wants(f"per byte, {variant.job}"):
            continue
        path, size = inputs.file(variant.name), inputs.text_size(variant.name)
        top = partial(bench.lakar, "top", *variant.options)
        run = bench.fastest(partial(top, piped_from=path) if variant.piped else partial(top, path))
        if variant.truth:
            reading = variant.truth(path)
        else:
            reading = replace(readings(inputs.file("events.csv"))[0], key=variant.key)
        check_top(
            variant.job, run.answer, duckdb(reading.top(variant.weight, variant.where)).answer
        )
        cost = run.seconds / size / (bench.access_seconds() / inputs.text_size("access.log"))
        speed = [figure(run.seconds), figure(size / run.seconds / 1e9), f"{run.peak_mib:,.0f}"]
        source = partial(run_program, ["sh", "-c", variant.source, path])
        yield [
            variant.job,
            figure(size / 1e6),
            *speed,
            times(cost),
            verdict(cost, 2.5, at_most=True),
            figure(bench.fastest(source).seconds) if variant.source else "",
        ]


def start_up_row(bench: Bench, job: str, scratch: Path) -> Row:
    keys = [f"/page/{n * n % 7}" for n in range(100)]
    path = scratch / "tiny.keys"
    path.write_text("".join(f"{key}\n" for key in keys))
    run = bench.lakar("top", path)
    check_top(job, run.answer, sorted(Counter(keys).items(), key=lambda item: (-item[1], item[0])))
    bare = partial(subprocess.run, [bench.program, "top", path], stdout=subprocess.DEVNULL)
    seconds = best_of({job: bare}, rounds=50)[job]
    return [job, figure(seconds * 1e3), figure(seconds * 1e3), f"{run.peak_mib:,.0f}"]


def many_files_row(job: str, run: Run, files: int) -> Row:
    cells = [figure(run.seconds * 1e3), figure(run.seconds * 1e3 / files), f"{run.peak_mib:,.0f}"]
    return [f"{job}: {files:,} files", *cells]


def file_rows(bench: Bench, scratch: Path) -> Iterator[Row]:
    def truth() -> Any:
        return duckdb(readings(bench.inputs.file("events.csv"))[0].top()).answer

    if bench.wants(job := "start-up: top of 100 lines"):
        yield start_up_row(bench, job, scratch)
    if bench.wants(job := "top of small logs"):
        logs = bench.inputs.pieces("events.log", bench.inputs.scaled(5000))
        run = bench.fastest(partial(bench.lakar, "top", *PATH, *logs))
        check_top(job, run.answer, truth())
        yield many_files_row(job, run, len(logs))
    if bench.wants(job := "merge of shards"):
        logs = bench.inputs.pieces("events.log", bench.inputs.scaled(200))
        shards, merged = [scratch / f"{log.name}.lk" for log in logs], scratch / "merged.lk"
        for log, shard in zip(logs, shards, strict=True):
            bench.lakar("save", *PATH, "-o", shard, log)
        run = bench.fastest(partial(bench.lakar, "merge", "-o", merged, *shards))
        check_top(job, bench.lakar("top", merged).answer, truth())
        yield many_files_row(job, run, len(shards))


def main() -> None:
    parser = option_parser(__doc__)
    program, data = os.environ.get("LAKAR"), os.environ.get("LAKAR_BENCH_DATA")
    parser.add_argument("--lakar", type=Path, default=program or BUILD / "lakar", help="or $LAKAR")
    parser.add_argument(
        "--data",
        type=Path,
        default=data or BUILD / "data",
        help="where inputs are generated and kept, about 12 GB; or $LAKAR_BENCH_DATA",
    )
    options = parser.parse_args()
    if not options.lakar.is_file():
        parser.error(f"{options.lakar} is missing; build it, or name it with --lakar")
    inputs = Inputs(options.data / "quick" if options.quick else options.data, options.quick)
    bench = Bench(options.lakar.resolve(), inputs, options.names, 1 if options.quick else 5)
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
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Job", "Milliseconds", "Per file", "Peak MiB"]
        print_table("Start-up and many files", header, file_rows(bench, Path(scratch)))


if __name__ == "__main__":
    main()
