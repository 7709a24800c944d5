"""Times this build of lakar beside that of an earlier commit, on the other benchmarks' jobs."""

from __future__ import annotations

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import library
import library_jobs
from command_inputs import Inputs
from command_jobs import ALL_JOBS, BUILD, FIELDS, FOUR_FIELDS, START_UP, Job, Lakar, parse_options
from command_runs import ProgramFailed, run_program
from harness import figure, is_selected, note, option_parser, print_table, times
from library_driver import Driver
from library_peers import BuildError, build_lakar, run
from python_jobs import Workload

ROOT = Path(__file__).resolve().parent.parent
SLOWER = 1.05
# Noise only ever adds time, so a job that seems slower gets up to this many times its rounds.
PATIENCE = 3
Row = list[str]
Times = Mapping[str, float]


def check_out(commit: str) -> Path:
    """The commit's files, in a folder that is named by its hash and kept for the next run."""
    resolve = [
        "git",
        "-C",
        str(ROOT),
        "rev-parse",
        "--verify",
        "--short=12",
        f"{commit}^{{commit}}",
    ]
    source = Path(ROOT, "build", "against", run_program(resolve).answer.strip())
    if not source.exists():
        draft = source.with_suffix(".part")
        draft.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile() as archive:
            run("git", "-C", ROOT, "archive", "-o", archive.name, source.name)
            run("tar", "-xf", archive.name, "-C", draft)
        draft.rename(source)
    return source


def build_command(source: Path) -> Path:
    note(f"building the command of {source.name}")
    run("cmake", "-S", source, "-B", source / "build")
    run("cmake", "--build", source / "build", "--target", "lakar", "-j", str(os.cpu_count() or 1))
    return source / "build" / "lakar"


def build_package(source: Path) -> Path:
    folder = source / "build-python"
    if not (folder / "lakar").exists():
        note(f"building the Python package of {source.name}")
        run(sys.executable, "-m", "pip", "install", "--no-deps", f"--target={folder}", source)
    return folder


def compare(earlier: Callable[[], Times], this: Callable[[], Times], rounds: int) -> list[Row]:
    """A row for each time that both report. They take turns, also at going first."""
    before: dict[str, float] = {}
    now: dict[str, float] = {}
    turns = [(earlier, before), (this, now)]
    ratios: Times = {}
    for done in range(1, rounds * PATIENCE + 1):
        for measure, best in turns:
            for name, time in measure().items():
                best[name] = min(best.get(name, math.inf), time)
        turns.reverse()
        ratios = {name: now[name] / before[name] for name in now}
        if done >= rounds and all(ratio <= SLOWER for ratio in ratios.values()):
            break
    return [
        [name, figure(before[name]), figure(now[name]), times(ratio), "SLOWER" * (ratio > SLOWER)]
        for name, ratio in ratios.items()
    ]


def answer_of(lakar: Lakar, job: Job) -> list[object]:
    """Keys and counts alone, so that a build may add to its output. A file is asked for its top."""
    runs = [lakar.run(job)]
    if job.input == "uniform.keys":  # no key stands out, so the top varies from run to run
        return []
    if job is FOUR_FIELDS:
        runs = [lakar.ask("top", "-f", name) for name in FIELDS]
    elif job.writes:
        runs = [lakar.ask("top")]
    return [[row.get(part) for part in ("time", "key", "count")] for r in runs for row in r.answer]


def time_command(lakar: Lakar, job: Job) -> Times:
    seconds = lakar.bare_seconds(job) if job is START_UP else lakar.run(job).seconds
    return {job.title(lakar.inputs): seconds * 1e3}


def command_row(earlier: Lakar, this: Lakar, job: Job, rounds: int) -> Row:
    note(job.name)
    answer = answer_of(this, job)
    try:
        differs = answer != answer_of(earlier, job)
    except ProgramFailed as failure:
        note(str(failure))
        return [job.title(this.inputs), "", "", "", "the earlier build fails"]
    ways = partial(time_command, earlier, job), partial(time_command, this, job)
    [[*cells, mark]] = compare(*ways, 50 if job is START_UP else rounds)
    return [*cells, ", ".join(filter(None, [mark, "ANSWERS DIFFER" * differs]))]


def command_rows(source: Path, options: argparse.Namespace, inputs: Inputs) -> list[Row]:
    jobs = [job for job in ALL_JOBS if is_selected(job.name, options.names)]
    if not jobs:
        return []
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        earlier = Lakar(build_command(source), inputs, Path(one))
        this = Lakar(options.lakar.resolve(), inputs, Path(other))
        return [command_row(earlier, this, job, 1 if options.quick else 5) for job in jobs]


def time_structure(job: library_jobs.Job, who: str, driver: Driver) -> Times:
    title = f"{library_jobs.STRUCTURES[job.structure].title}, {job.name}"
    manner = who.removeprefix(library.LAKAR)
    nanoseconds = library.run_once(driver, job, who, job.fp_rate).nanoseconds
    return {f"{title}: {operation}{manner}": time for operation, time in nanoseconds.items()}


def time_merge(job: library_jobs.Job, size: int, driver: Driver) -> Times:
    title = f"{library_jobs.STRUCTURES[job.structure].title}, {job.setting}"
    return {f"{title}: merge, a kB": 1e3 / library.merge_speeds(driver, job, size, 1)[0]}


def library_rows(source: Path, names: Sequence[str], quick: bool) -> Iterator[Row]:
    jobs, merges = library.selected_jobs(names, quick)
    if not jobs and not merges:
        return
    note("building both libraries")
    earlier = Driver(build_lakar(source / "build-library", source), [])
    this = Driver(build_lakar(BUILD / "library"), [])
    measures = [
        partial(time_structure, job, who)
        for job in jobs
        for who in this.names(job.structure)
        if who in earlier.names(job.structure) and who not in job.without
    ]
    measures += [partial(time_merge, job, size) for job, size in merges]
    rounds = 1 if quick else library.ROUNDS
    for measure in measures:
        note(library.label_of(measure.args[0]))
        yield from compare(partial(measure, earlier), partial(measure, this), rounds)


def time_package(name: str, quick: bool, folder: Path | None) -> Times:
    """Of the package in `folder`, or else of the installed one."""
    worker = [sys.executable, str(Path(__file__).with_name("python_jobs.py")), name]
    environment = os.environ | ({"PYTHONPATH": str(folder)} if folder else {})
    output = subprocess.check_output(worker + ["--quick"] * quick, env=environment)
    return dict(json.loads(output))


def python_rows(source: Path, names: Sequence[str], quick: bool) -> Iterator[Row]:
    for job, _ in Workload(quick=True).selected(names):
        note(name := f"Python {job.name}")
        measure = partial(time_package, name, quick)
        ways = partial(measure, build_package(source)), partial(measure, None)
        yield from compare(*ways, 1 if quick else 5)


def main() -> None:
    first = argparse.ArgumentParser(add_help=False)
    first.add_argument("commit", help="the commit to compare with")
    options, inputs = parse_options(option_parser(__doc__, first))
    try:
        source = check_out(options.commit)
        header = ["Job", f"At {source.name[:7]}", "Now", "Now / then", "Remark"]
        print_table("Commands, ms", header, command_rows(source, options, inputs))
        print_table("Library, ns a key", header, library_rows(source, options.names, options.quick))
        print_table("Python, ns a key", header, python_rows(source, options.names, options.quick))
    except BuildError as error:
        sys.exit(f"lakar does not build: {error}")


if __name__ == "__main__":
    main()
