"""The inputs of the command benchmark, generated when they are first needed."""

from __future__ import annotations

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import note

SOURCE = Path(__file__).with_name("generate.c")
QUICK_DIVISOR = 50


@dataclass(frozen=True)
class Recipe:
    lines: int
    options: str = ""
    through: str = "cat"


SHAPES = {
    "sorted": Recipe(10_000_000, "--format keys --order sorted"),
    "bursty": Recipe(10_000_000, "--format keys --order bursty"),
    "few": Recipe(10_000_000, "--format keys --paths 1000"),
    "300-byte": Recipe(3_000_000, "--format keys --key-length 300"),
    "integer": Recipe(10_000_000, "--format keys", through="tr -cd '0-9\\n' | sed 's/^/1/'"),
}

# A seed fixes the events, so the logs and tables are all the same stream, cut at some length.
RECIPES = {
    "access.log": Recipe(10_000_000),
    "skewed.keys": Recipe(30_000_000, "--format keys"),
    "uniform.keys": Recipe(30_000_000, "--format keys --skew 0"),
    **{
        f"events.{name}": Recipe(3_000_000, f"--format {name}")
        for name in ("csv", "tsv", "jsonl", "logfmt", "w3c", "alb", "syslog")
    },
    **{f"{name}.keys": recipe for name, recipe in SHAPES.items()},
    "asked.keys": Recipe(100_000, "--format keys --seed 2"),
    "long.csv": Recipe(5_000_000, "--format csv"),
    "long.jsonl": Recipe(5_000_000, "--format jsonl"),
    "events.log": Recipe(3_000_000),
    "events.log.gz": Recipe(3_000_000, through="gzip"),
    "events.log.zst": Recipe(3_000_000, through="zstd -q"),
    "events.log.lz4": Recipe(3_000_000, through="lz4 -q"),
    "short.log": Recipe(300_000),
    "short.log.xz": Recipe(300_000, through="xz -2"),
    "short.log.bz2": Recipe(300_000, through="bzip2"),
}


@dataclass(frozen=True)
class Inputs:
    folder: Path
    quick: bool

    def lines(self, name: str) -> int:
        return self.scaled(RECIPES[name].lines)

    def scaled(self, count: int) -> int:
        return count // QUICK_DIVISOR if self.quick else count

    def file(self, name: str) -> Path:
        path, recipe = self.folder / name, RECIPES[name]
        if not path.exists():
            note(f"generating {path}")
            draft = path.with_name(f"{name}.part")
            generate = f"{self._generator()} --lines {self.lines(name)} {recipe.options}"
            with draft.open("wb") as out:
                script = f"set -o pipefail; {generate} | {recipe.through}"
                subprocess.run(["bash", "-c", script], stdout=out, check=True)
            draft.rename(path)
        return path

    def text_size(self, name: str) -> int:
        """In bytes, after decompression."""
        plain = Path(name).stem if Path(name).stem in RECIPES else name
        return self.file(plain).stat().st_size

    def pieces(self, name: str, count: int) -> list[Path]:
        """An input cut into `count` files of whole lines."""
        folder = self.folder / f"{name}.{count}"
        if not folder.exists():
            draft = folder.with_name(f"{folder.name}.part")
            draft.mkdir(parents=True, exist_ok=True)
            split = [
                "split",
                "-d",
                "-a",
                "5",
                "-n",
                f"l/{count}",
                str(self.file(name)),
                f"{draft}/",
            ]
            subprocess.run(split, check=True)
            draft.rename(folder)
        return sorted(folder.iterdir())

    def _generator(self) -> str:
        program = self.folder / "generate"
        if not program.exists() or program.stat().st_mtime < SOURCE.stat().st_mtime:
            self.folder.mkdir(parents=True, exist_ok=True)
            compiler = shlex.split(os.environ.get("CC", "cc"))
            subprocess.run([*compiler, "-O2", SOURCE, "-lm", "-o", program], check=True)
        return shlex.quote(str(program.resolve()))
