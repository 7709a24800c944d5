"""Memory follows the job, and stays within the cap."""

import subprocess
import sys
from pathlib import Path

import pytest
from conftest import COMMAND
from timed import START

MEASURE = (
    "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); "
    "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss >> 10)"
)
IS_SANITIZED = any(mark in Path(COMMAND).read_bytes() for mark in (b"__asan_init", b"__tsan_init"))
resident = pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer takes memory of its own")


def run_measured(lakar, *arguments, stdin=""):
    """The words printed, and the most MiB that were resident."""
    command = [sys.executable, "-c", MEASURE, *lakar.argv(*arguments)]
    *words, peak = subprocess.check_output(command, input=stdin, text=True).split()
    return words, int(peak)


def test_seen_holds_a_long_list_and_not_the_pipe(lakar, write):
    seen = ("seen", "-v", "--keys", write("keys", range(-3, 110_000)))
    megabytes = []
    for size in (500_000, 3_000_000):
        log = "".join(f"{i}\n" for i in range(size))
        absent, peak = run_measured(lakar, *seen, "-j", 1, stdin=log)
        assert absent == ["-3", "-2", "-1"]
        megabytes.append(peak)
    assert megabytes[1] < megabytes[0] + 32
    assert "from a file" in lakar.error(*seen, "--memory", "16M", stdin=log)


def test_a_long_list_is_counted_in_one_pass(lakar, write):
    keys = write("keys", range(300_000))
    result = lakar("count", "--keys", keys, stdin="".join(f"{2 * i}\n" for i in range(300_000)))
    assert (result.rows, result.err) == ([(1 - i % 2, str(i)) for i in range(300_000)], "")


def test_a_count_for_each_second_of_a_week_fits_96_megabytes(lakar, write):
    week = 7 * 86400
    log = write("a.csv", ["time,key", *(f"{START + i},k{i % 7}" for i in range(week))])
    rows = lakar("count", "-f", "key", "-e", "k1", "--every", "1s", "--memory", "96M", log).text
    assert [row.split("\t")[1] for row in rows.splitlines()] == ["0", "1", *"00000"] * 86400


def test_counts_by_time_keep_signs_decimals_and_keys_without_weight(lakar, write):
    log = write("a.csv", ["time,key,n", "0,a,1.5", "1,b,9", "2,a,-2", "60,a,0", "-60,b,1"])
    ask = ("-f", "key", "--sum", "n", "-e", "a", "-e", "a", "--every", "1m", log)
    assert [row["count"] for row in lakar.json("count", *ask)] == [0, 0, -0.5, -0.5, 0, 0]
    assert [row["seen"] for row in lakar.json("seen", *ask, code=1)] == [False] * 2 + [True] * 4


@resident
@pytest.mark.parametrize(
    "tool", [("lz4",), ("zstd", "--long=23"), ("xz", "-0", "--lzma2=dict=8MiB,mf=hc3,mode=fast")]
)
def test_many_threads_on_many_compressed_logs_keep_the_cap(lakar, tool):
    text = "".join(f"/page/{i * i % 1_000_003:032}\n" for i in range(350_000)).encode()
    Path("log").write_bytes(subprocess.check_output([*tool, "-c"], input=text))
    words, peak = run_measured(lakar, "top", "-n", 1, "-j", 16, *["log"] * 16)
    assert words[0] == "16"
    assert peak <= 64 + 16
