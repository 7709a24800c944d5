"""Sizes that take minutes. Times and peak memory are printed, and only memory is asserted."""

import json
import os
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LAKAR = os.environ.get("LAKAR", ROOT / "build" / "lakar")
MOST_MIB = 64 + 16


def run_within_memory(label, *arguments, stdin=None):
    start = time.perf_counter()
    command = ["/usr/bin/time", "-f", "%M", "-o", "peak", LAKAR, *arguments]
    output = subprocess.check_output(command, stdin=stdin)
    peak = int(Path("peak").read_text()) / 1024
    print(f"\n{label}: {time.perf_counter() - start:.1f} s, {peak:.0f} MiB")
    assert peak < MOST_MIB
    return output


def ask(*arguments):
    output = subprocess.check_output([LAKAR, *arguments, "--json"])
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("hot", "distinct"), [(440_000_000, 10**8), (4_400_000_000, 10**9)])
def test_billions_of_events(hot, distinct):
    subprocess.run(["cc", "-O2", "-o", "events", Path(__file__).with_name("events.c")], check=True)
    with subprocess.Popen(["./events", str(hot), str(distinct)], stdout=subprocess.PIPE) as events:
        run_within_memory(f"{hot + distinct:,} events", "save", "-o", "a.lk", stdin=events.stdout)
    assert ask("info", "a.lk")[0]["total"] == hot + distinct
    (heaviest,) = ask("top", "-n1", "a.lk")
    assert (heaviest["key"], heaviest["lower"], heaviest["upper"]) == ("x", hot, hot)
    (keys,) = ask("distinct", "a.lk")
    assert keys["lower"] <= distinct + 1 <= keys["upper"]
    Path("keys").write_text("".join(f"{i}\n" for i in range(0, distinct, distinct // 1000)))
    for row in ask("count", "--keys", "keys", "a.lk"):
        assert row["lower"] <= 1 <= row["upper"] <= 1e-4 * (hot + distinct)


def test_ten_thousand_shards():
    generate = [Path(LAKAR).with_name("generate"), "--format", "keys", "--lines", "5000", "--seed"]
    names = [f"{i}.lk" for i in range(10_000)]
    truth = Counter()
    with open("whole.log", "wb") as whole:
        for seed, name in enumerate(names):
            log = subprocess.check_output([*generate, str(seed)])
            subprocess.run([LAKAR, "save", "-o", name], input=log, check=True)
            whole.write(log)
    run_within_memory("1,000 shards", "merge", "-o", "merged.lk", *names[:1000])
    run_within_memory("10,000 shards", "merge", "-o", "merged.lk", *names)
    run_within_memory("one pass", "save", "-o", "whole.lk", "whole.log")
    merged, one_pass = ask("info", "merged.lk", "whole.lk")
    assert merged["shards"] == len(names)
    assert [merged[p]["digest"] for p in ("cms", "hll")] == [
        one_pass[p]["digest"] for p in ("cms", "hll")
    ]
    rows = {row["key"] + "\n": row for row in ask("top", "-n1000", "merged.lk")}
    with open("whole.log") as whole:
        truth.update(line for line in whole if line in rows)
    assert len(rows) == 1000
    assert all(row["lower"] <= truth[key] <= row["upper"] for key, row in rows.items())


@pytest.mark.parametrize("keys", [200, 2000])
def test_very_long_keys(keys):
    with open("a.log", "w") as log:
        for i in range(keys):
            log.write(f"{i:01000000}\nshort\n")
    output = run_within_memory(f"{keys:,} keys of 1 MB", "top", "-n1", "a.log")
    os.remove("a.log")
    assert output == b"%d\tshort\n" % keys
