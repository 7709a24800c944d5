"""Runs every benchmark, and prints their tables under a line about the machine."""

from __future__ import annotations

import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from harness import option_parser

BENCHMARKS = ["commands.py", "library.py", "python_package.py", "spark.py"]
PEERS = ["DuckDB", "chdb-core", "Polars", "DataSketches"]


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    peers = ", ".join(f"{name} {version(name)}" for name in PEERS)
    return f"{cores} cores of {model[1] if model else platform.machine()}; {peers}."


def main() -> None:
    option_parser(__doc__).parse_args()
    print(machine(), end="\n\n", flush=True)
    failed = [
        name
        for name in BENCHMARKS
        if subprocess.run(
            [sys.executable, Path(__file__).with_name(name), *sys.argv[1:]]
        ).returncode
    ]
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
