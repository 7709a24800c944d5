"""Runs a program and takes its time, its peak memory and its answer."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

PEERS = Path(__file__).with_name("command_peers.py")
Command = Sequence[str | Path]


class ProgramFailed(SystemExit):
    """Ends the benchmark with its message, unless it is caught."""


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mib: float
    answer: Any = field(repr=False)


def run_program(command: Command, piped_from: Path | None = None) -> Run:
    """GNU time gives the peak, since a direct child would inherit this interpreter's."""
    with tempfile.NamedTemporaryFile("r") as usage:
        measured: Command = ["time", "-f", "%M", "-o", usage.name, *command]
        if piped_from:
            measured = ["sh", "-c", 'cat "$0" | env "$@"', piped_from, *measured]
        environment = {**os.environ, "LC_ALL": "C"}
        start = time.perf_counter()
        done = subprocess.run(measured, capture_output=True, text=True, env=environment)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise ProgramFailed(f"{shlex.join(map(str, command[:12]))} failed:\n{done.stderr}")
        return Run(seconds, int(usage.read()) / 1024, done.stdout)


def run_json(command: Command, piped_from: Path | None = None) -> Run:
    """The answer is a list of the objects printed."""
    run = run_program(command, piped_from)
    return Run(run.seconds, run.peak_mib, [json.loads(line) for line in run.answer.splitlines()])


def run_peer(*arguments: str | Path) -> Run:
    """The answer is a list of rows, and the time is the query's alone."""
    run = run_json([sys.executable, PEERS, *arguments])
    return Run(run.answer[0]["seconds"], run.peak_mib, run.answer[0]["rows"])


def race(contenders: Sequence[Sequence[Callable[[], Run]]], rounds: int) -> list[Run]:
    """Each contender's fastest run, with its highest peak. They take turns, so that a noisy spell
    hits them all. A contender with several ways to run goes on with the one that was fastest."""
    ways = [min(((way(), way) for way in own), key=lambda p: p[0].seconds) for own in contenders]
    best = [run for run, _ in ways]
    for _ in range(rounds - 1):
        for n, (_, way) in enumerate(ways):
            run = way()
            fastest = min(run.seconds, best[n].seconds)
            best[n] = Run(fastest, max(run.peak_mib, best[n].peak_mib), run.answer)
    return best
