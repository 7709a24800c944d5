import json
import os
import subprocess
from pathlib import Path

import lakar
import pytest

ROOT = Path(__file__).resolve().parents[2]

MAKERS = {
    "CountMin": lakar.CountMin,
    "HyperLogLog": lakar.HyperLogLog,
    "Bloom": lambda **more: lakar.Bloom(20_000, **more),
    "Cuckoo": lambda **more: lakar.Cuckoo(20_000, **more),
    "TopKeys": lakar.TopKeys,
    "Summary": lakar.Summary,
    "Timeline": lambda **more: lakar.Timeline("1h", **more),
}


@pytest.fixture(params=MAKERS)
def make(request):
    """Builds each of the seven classes in turn from some keys."""

    def build(keys=(), **settings):
        sketch = MAKERS[request.param](**settings)
        sketch.update(keys, *([0] if request.param == "Timeline" else []))
        return sketch

    return build


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the built command in a temporary folder, and gives the JSON objects that it prints."""
    path = Path(os.environ.get("LAKAR", ROOT / "build" / "lakar")).resolve()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LD_PRELOAD", raising=False)  # a sanitized command has its own runtime

    def run(*arguments, stdin=""):
        done = subprocess.run([path, *arguments], input=stdin, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run
