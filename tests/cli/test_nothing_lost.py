"""An output file survives rivals and late runs, and shows no more than its inputs did."""

import fcntl
import os
import struct
import subprocess
from pathlib import Path

import pytest
from timed import HOUR, START, iso


def mode_of(path):
    return os.stat(path).st_mode & 0o777


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("every", [(), ("--every", "1h")])
def test_appends_at_the_same_moment_all_count(lakar, write, exists, every):
    logs = [
        write(f"{n}.csv", ["time,key,n", *(f"{START + i},a,{n}" for i in range(20_000))])
        for n in range(5)
    ]
    for trial in range(4):
        append = ("save", "--append", "-f", "key", *every, "-o", f"{trial}.lk")
        if exists:
            lakar(*append, logs[4])
        runs = [subprocess.Popen(lakar.argv(*append, log)) for log in logs[:4]]
        assert [run.wait(60) for run in runs] == [0] * 4
        assert lakar("top", f"{trial}.lk").rows == [(80_000 + 20_000 * exists, "a")]
    assert list(Path().glob(".*")) == []


def test_an_append_adds_to_a_file_that_was_made_while_it_read(lakar, write):
    append = ("save", "--append", "-o", "a.lk")
    with subprocess.Popen(lakar.argv(*append), stdin=subprocess.PIPE) as slow:
        slow.stdin.write(b"a\n" * 2_000_000)  # more than a pipe holds, so the run has begun
        lakar(*append, write("b.log", ["b"]))
    assert slow.returncode == 0
    assert lakar("top", "a.lk").rows == [(2_000_000, "a"), (1, "b")]


def test_an_append_waits_for_its_turn(lakar, write):
    lakar("save", "-o", "a.lk", write("a.log", ["a"]))
    with open("a.lk", "r+b") as held:
        fcntl.fcntl(held, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 0, 1, 0))
        run = subprocess.Popen(lakar.argv("save", "--append", "-o", "a.lk", write("b.log", ["b"])))
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(0.3)
    assert run.wait(60) == 0
    assert lakar("top", "a.lk").rows == [(1, "a"), (1, "b")]


@pytest.mark.parametrize("source", ["web.lk", "web.csv"])
def test_an_empty_result_does_not_replace_an_archive(lakar, write, source):
    log = write("web.csv", ["time,key", f"{START},a"])
    lakar("save", "-f", "key", "--every", "1h", "-o", "web.lk", log)
    roll_up = ("merge",) if source == "web.lk" else ("save", "-f", "key")
    lakar(*roll_up, "--since", iso(START), "-o", "hour.lk", source)
    late = (*roll_up, "--since", iso(START + HOUR), "-o", "hour.lk", source)
    assert "result is empty" in lakar.error(*late)
    assert lakar("top", "hour.lk").rows == [(1, "a")]
    lakar(*late, "--force")
    lakar(*late)
    assert lakar("top", "hour.lk").rows == []


def test_a_window_without_errors_is_an_empty_answer(lakar, write):
    log = write("a.csv", ["time,key,status", f"{START},a,500", f"{START + HOUR},a,200"])
    window = ("top", "-f", "key", "--last", "5m", "--until")
    result = lakar(*window, iso(START + HOUR + 1), "--where", "status=5xx", log)
    assert result.rows == [] and "passes --where" in result.err
    assert "nothing lies" in lakar.error(*window, iso(START + 2 * HOUR), log)


@pytest.mark.parametrize("verb", [("save",), ("save", "--append"), ("report",)])
@pytest.mark.parametrize(
    ("modes", "expected"),
    [((0o644, 0o664), 0o644), ((0o644, 0o640), 0o640), ((0o640, 0o600), 0o600)],
)
def test_a_new_file_is_no_more_readable_than_its_inputs(lakar, write, verb, modes, expected):
    logs = [write(f"{mode}.log", [mode]) for mode in modes]
    for log, mode in zip(logs, modes, strict=True):
        os.chmod(log, mode)
    lakar(*verb, "-o", "out", *logs, umask=0o022)
    assert mode_of("out") == expected


@pytest.mark.skipif(os.getuid() != 0, reason="only root can hand files to any group")
def test_a_new_file_is_for_the_one_group_that_could_read_its_inputs(lakar, write):
    for group in (4, 5):
        os.chown(write(f"{group}.log", [group]), -1, group)
        os.chmod(f"{group}.log", 0o640)
    lakar("save", "-o", "one.lk", "4.log", umask=0o022)
    lakar("save", "-o", "two.lk", "4.log", "5.log", umask=0o022)
    assert (mode_of("one.lk"), os.stat("one.lk").st_gid, mode_of("two.lk")) == (0o640, 4, 0o600)


def test_a_link_to_a_file_not_yet_made_is_followed(lakar):
    os.mkdir("store")
    os.symlink("real.lk", "store/next.lk")
    os.symlink("store/next.lk", "now.lk")
    lakar("save", "-o", "now.lk", stdin="a\n")
    assert os.path.islink("now.lk") and os.path.islink("store/next.lk")
    assert lakar("top", "store/real.lk").rows == [(1, "a")]
    os.symlink("loop.lk", "loop.lk")
    assert "symbolic links" in lakar.error("save", "-o", "loop.lk", stdin="a\n")
