"""The jobs of the command benchmark, and how a build of lakar is given one."""

from __future__ import annotations

import argparse
import os
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from command_inputs import SHAPES, Inputs
from command_peers import Reading, blank_separated, readings
from command_runs import Command, Run, run_json
from harness import seconds_for

BUILD = Path(__file__).resolve().parent.parent / "build-bench"
PATH = ("-f", "path")
TINY_KEYS = [f"/page/{n * n % 7}" for n in range(100)]


@dataclass(frozen=True)
class Job:
    name: str
    input: str  # a recipe, or nothing for TINY_KEYS
    options: Sequence[str]  # the verb first
    piped: bool = False
    pieces: int = 0  # the input is cut into this many files
    keys: str = ""  # a recipe, for --keys

    @property
    def writes(self) -> bool:
        return self.options[0] in ("save", "merge")

    def title(self, inputs: Inputs) -> str:
        if self.pieces:
            return f"{self.name}: {inputs.scaled(self.pieces):,} files"
        if self.input:
            return f"{self.name}, {inputs.lines(self.input) / 1e6:g}M lines"
        return self.name


@dataclass(frozen=True)
class Lakar:
    """One build of the command, with a folder of its own for what it writes."""

    program: Path
    inputs: Inputs
    scratch: Path

    @property
    def output(self) -> Path:
        return self.scratch / "output.lk"

    def files(self, job: Job) -> list[Path]:
        if not job.input:
            path = self.scratch / "tiny.keys"
            path.write_text("".join(f"{key}\n" for key in TINY_KEYS))
            return [path]
        if not job.pieces:
            return [self.inputs.file(job.input)]
        logs = self.inputs.pieces(job.input, self.inputs.scaled(job.pieces))
        return [self._shard(log) for log in logs] if job.options[0] == "merge" else logs

    def run(self, job: Job) -> Run:
        files = self.files(job)
        output: Command = ["-o", self.output] if job.writes else ["--json"]
        keys: Command = ["--keys", self.inputs.file(job.keys)] if job.keys else []
        command = [self.program, *job.options, *keys, *output]
        return run_json(command, files[0]) if job.piped else run_json([*command, *files])

    def bare_seconds(self, job: Job) -> float:
        """For a job so short that measuring its memory would double its time."""
        command: Command = [self.program, *job.options, *self.files(job)]
        return seconds_for(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))

    def ask(self, *question: str) -> Run:
        """Of the file that the last job wrote."""
        return run_json([self.program, *question, "--json", self.output])

    def _shard(self, log: Path) -> Path:
        shard = self.scratch / f"{log.parent.name}.{log.name}.lk"
        if not shard.exists():
            run_json([self.program, "save", *PATH, "-o", shard, log])
        return shard


def parse_options(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, Inputs]:
    """Adds `lakar` and `data` to the parser's own."""
    program, data = os.environ.get("LAKAR"), os.environ.get("LAKAR_BENCH_DATA")
    parser.add_argument("--lakar", type=Path, default=program or BUILD / "lakar", help="or $LAKAR")
    parser.add_argument(
        "--data",
        type=Path,
        default=data or BUILD / "data",
        help="where inputs are generated and kept, about 12 GB; or $LAKAR_BENCH_DATA",
    )
    options = parser.parse_intermixed_args()
    if not options.lakar.is_file():
        parser.error(f"{options.lakar} is missing; build it, or name it with --lakar")
    folder = options.data / "quick" if options.quick else options.data
    return options, Inputs(folder, options.quick)


ACCESS_TOP = Job("top, access log", "access.log", ("top", *PATH))
# Each with its target, and whether the exact tools run too.
TOPS = [
    (ACCESS_TOP, 5, True),
    (Job("top, skewed keys", "skewed.keys", ["top"]), 3.5, True),
    (Job("top, uniform keys", "uniform.keys", ["top"]), 2, False),
    (Job("top, CSV", "events.csv", ("top", *PATH)), 3, False),
    (Job("top, CSV", "long.csv", ("top", *PATH)), 3, False),
    (Job("top, JSON Lines", "events.jsonl", ("top", *PATH)), 2.5, False),
    (Job("top, JSON Lines", "long.jsonl", ("top", *PATH)), 2.5, False),
    (Job("top, gzip", "events.log.gz", ("top", *PATH)), 3, False),
]
DISTINCT = Job("distinct, skewed keys", "skewed.keys", ["distinct"])
HOURLY = Job("top --every 1h, access log", "access.log", ("top", *PATH, "--every", "1h"))
# What is asked for, by whom, with what outcome and from which client.
FIELDS = ("path", "ip", "status", "agent")
DISTINCT_FIELDS = ("path", "ip")
FOUR_FIELDS = Job(
    "save four fields, CSV", "long.csv", ["save", *(w for name in FIELDS for w in ("-f", name))]
)
START_UP = Job("start-up: top of 100 lines", "", ["top"])
SMALL_LOGS = Job("top of small logs", "events.log", ("top", *PATH), pieces=5000)
MERGE = Job("merge of shards", "events.log", ["merge"], pieces=200)

SHAPE_VERBS = [["top"], ["distinct"], ["count", "-e", "/"], ["save"]]
SHAPE_JOBS = {
    shape: [Job(f"shape, {shape}: {verb[0]}", f"{shape}.keys", verb) for verb in SHAPE_VERBS]
    for shape in SHAPES
}


@dataclass(frozen=True)
class Variant:
    """A `top` whose answer DuckDB gives from the same events as CSV, or else from `truth`."""

    label: str
    input: str
    options: Sequence[str] = PATH
    key: str = "path"
    weight: str = "1"
    where: str = "true"
    truth: Callable[[Path], Reading] | None = None
    piped: bool = False
    source: str = ""  # a script that only produces the text of the file "$0"

    @property
    def job(self) -> Job:
        return Job(f"per byte, {self.label}", self.input, ("top", *self.options), self.piped)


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


ALL_JOBS = [
    *(job for job, _, _ in TOPS),
    DISTINCT,
    HOURLY,
    FOUR_FIELDS,
    # These four have no peer, and are timed only against another build.
    Job("save, access log", "access.log", ("save", *PATH)),
    Job("save --every 1m, access log", "access.log", ("save", *PATH, "--every", "1m")),
    Job("count -e, access log", "access.log", ("count", *PATH, "-e", "/favicon.ico")),
    Job("count --keys, access log", "access.log", ("count", *PATH), keys="asked.keys"),
    *(variant.job for variant in VARIANTS),
    *(job for jobs in SHAPE_JOBS.values() for job in jobs),
    START_UP,
    SMALL_LOGS,
    MERGE,
]
