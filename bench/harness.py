"""What the benchmarks share: options, timing side by side, and Markdown tables."""

from __future__ import annotations

import argparse
import math
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NoReturn


def option_parser(
    description: str | None, *parents: argparse.ArgumentParser
) -> argparse.ArgumentParser:
    """The options that every benchmark takes: `names` and `quick`."""
    parser = argparse.ArgumentParser(description=description, parents=parents)
    parser.add_argument("names", nargs="*", help="run only jobs whose name contains one of these")
    parser.add_argument("--quick", action="store_true", help="small inputs: checks, not figures")
    return parser


def is_selected(job: str, names: Sequence[str]) -> bool:
    return not names or any(name.lower() in job.lower() for name in names)


def seconds_for(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_of(contenders: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """Each contender's shortest time. They take turns, so that a noisy spell hits them all."""
    best = dict.fromkeys(contenders, math.inf)
    for _ in range(rounds):
        for name, work in contenders.items():
            best[name] = min(best[name], seconds_for(work))
    return best


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    decimals = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{max(decimals, 0)}f}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 10 else f"{ratio:,.0f}x"


def verdict(ratio: float, target: float | None, *, at_most: bool = False) -> str:
    """A table's cell for a target, which says so if the ratio misses it."""
    if target is None:
        return ""
    met = ratio <= target if at_most else ratio >= target
    return f"{'at most ' if at_most else ''}{target:g}x{'' if met else ' (missed)'}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints nothing without rows. Columns of figures are aligned to the right."""
    body = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    if not body:
        return
    columns = list(zip(header, *body, strict=True))
    widths = [max(3, *map(len, column)) for column in columns]
    right = [all(cell[:1].isdigit() for cell in column[1:] if cell) for column in columns]
    rule = ["-" * (width - 1) + ":-"[not flush] for width, flush in zip(widths, right, strict=True)]
    print(f"### {title}\n")
    for row in (header, rule, *body):
        cells = zip(row, widths, right, strict=True)
        print("|", " | ".join(c.rjust(w) if r else c.ljust(w) for c, w, r in cells), "|")
    print(flush=True)


def note(text: str) -> None:
    """Progress goes to standard error, so that standard output is only Markdown."""
    print(text, file=sys.stderr, flush=True)


def disagree(job: str, what: str) -> NoReturn:
    """A time for a wrong answer means nothing, so the benchmark fails."""
    sys.exit(f"{job}: the answers disagree: {what}")
