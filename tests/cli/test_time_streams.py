"""Endless input: live answers, checkpoints and --append. Each test waits for an effect, never for
a fixed time."""

import contextlib
import json
import os
import pty
import select
import shutil
import signal
import subprocess
import time

import pytest
from timed import START, as_csv

PATIENCE = 60
CHECKPOINT = ("save", "--checkpoint", "1s", "-o", "run.lk")


@pytest.fixture
def start(lakar):
    """Starts the command on a pipe that stays open."""
    with contextlib.ExitStack() as stack:

        def started(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
            process = subprocess.Popen(
                lakar.argv(*arguments),
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                bufsize=0,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield started


def wait_for_total(lakar, total):
    deadline = time.monotonic() + PATIENCE
    while [info["total"] for info in lakar.json("info", "run.lk", code=None)] != [total]:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def read_until(descriptor, is_enough):
    deadline, text = time.monotonic() + PATIENCE, ""
    while not is_enough(text):
        assert select.select([descriptor], [], [], max(0, deadline - time.monotonic()))[0], text
        piece = os.read(descriptor, 65536)
        assert piece, text
        text += piece.decode(errors="replace")
    return text


def test_kill_loses_only_what_came_after_the_last_checkpoint(lakar, start):
    run = start(*CHECKPOINT)
    run.stdin.write(b"a\na\nb\n")
    wait_for_total(lakar, 3)
    shutil.copy("run.lk", "earlier.lk")
    assert "another lakar" in lakar.error(*CHECKPOINT, "--append", stdin="x\n")
    run.stdin.write(b"b\nb\n")
    wait_for_total(lakar, 5)
    run.kill()
    run.wait()
    assert lakar("top", "run.lk").rows == [(3, "b"), (2, "a")]
    assert "twice" in lakar.error("merge", "-o", "both.lk", "earlier.lk", "run.lk")

    assert "--append" in lakar.error(*CHECKPOINT, stdin="c\n")
    lakar(*CHECKPOINT, "--append", stdin="a\na\n")
    assert lakar("top", "run.lk").rows == [(4, "a"), (3, "b")]
    assert "twice" in lakar.error("merge", "-o", "both.lk", "earlier.lk", "run.lk")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_all_that_was_sent(lakar, start, number):
    run = start("save", "--checkpoint", "1h", "-o", "run.lk")
    # More than a pipe holds, so that the command is running when the write returns.
    assert run.stdin.write(b"key\n" * 1_000_000) == 4_000_000
    run.send_signal(number)
    assert run.wait(PATIENCE) == 0
    assert lakar("top", "run.lk").rows == [(1_000_000, "key")]


def test_checkpoints_of_a_timeline_equal_one_pass(lakar, start):
    events = [(START + i * 37 % 7200, f"k{i % 50}") for i in range(400)]
    text = as_csv(events).encode()
    half = text.index(b"\n", len(text) // 2) + 1
    run = start(*CHECKPOINT, "-f", "key", "--every", "10m")
    run.stdin.write(text[:half])
    wait_for_total(lakar, text[:half].count(b"\n") - 1)
    run.communicate(text[half:], PATIENCE)
    lakar("save", "-f", "key", "--every", "10m", "-o", "whole.lk", stdin=text)
    assert lakar.digests("run.lk") == lakar.digests("whole.lk")


def test_a_file_replaced_by_someone_else_is_left_alone(lakar, start):
    run = start(*CHECKPOINT)
    run.stdin.write(b"a\n")
    wait_for_total(lakar, 1)
    lakar("save", "-o", "run.lk", stdin="other\n")
    _, complaint = run.communicate(b"b\n", PATIENCE)
    assert run.returncode == 2 and b"something else" in complaint
    assert lakar("top", "run.lk").rows == [(1, "other")]


def test_append_adds_and_never_cuts_down(lakar, write):
    append = ("save", "--append", "-f", "key", "-o", "run.lk")
    first = write("first.csv", as_csv([(START, "a")]))
    lakar(*append, "--every", "1h", first)
    lakar(*append, "--since", START + 3600, stdin=as_csv([(START, "early"), (START + 3600, "b")]))
    assert "twice" in lakar.error(*append, first)
    assert "--with" in lakar.error(*append, "--with", "hll", stdin=as_csv([(START, "c")]))
    assert "key" in lakar.error(
        "save", "--append", "-f", "time", "-o", "run.lk", stdin=as_csv([(START, "c")])
    )
    assert lakar("top", "run.lk").rows == [(1, "a"), (1, "b")]
    assert lakar.json("info", "run.lk")[0]["buckets"] == 2


def test_append_drops_only_buckets_that_are_too_old(lakar):
    now = int(time.time())
    append = ("save", "--append", "-f", "key", "-o", "run.lk")
    lakar(*append, "--every", "5m", stdin=as_csv([(now - 9000, "old"), (now + 9000, "ahead")]))
    assert "leave out --every" in lakar.error(*append, "--every", "1d", stdin=as_csv([(now, "a")]))
    lakar(*append, "--last", "1h", stdin=as_csv([(now, "new")]))
    assert lakar("top", "run.lk").rows == [(1, "ahead"), (1, "new")]


def test_a_named_shard_is_carried_on(lakar):
    for _ in range(2):
        lakar(*CHECKPOINT, "--append", "--shard", "web1", stdin="a\nb\n")
    (shard,) = lakar.json("info", "run.lk")[0]["shard_list"]
    assert (shard["name"], shard["records"]) == ("web1", 4)


def test_live_snapshots_go_on_while_the_window_empties(start):
    run = start("top", "-f", "key", "--last", "3s", "--live", "--json")
    run.stdin.write(as_csv([(int(time.time()) + 1, "a")] * 2).encode())
    text = read_until(run.stdout.fileno(), lambda text: '"key"' in text and text.endswith('Z"}\n'))
    rows = [json.loads(line) for line in text.splitlines()]
    assert {(row["key"], row["count"]) for row in rows if "key" in row} == {("a", 2)}
    assert [row["snapshot"] for row in rows] == list(range(1, len(rows) + 1))


@pytest.mark.parametrize(
    ("verb", "first", "second"),
    [("top", "100.0%", "66.7%"), ("distinct", "1 distinct key", "2 distinct keys")],
)
def test_live_redraws_a_terminal(start, verb, first, second):
    screen, device = pty.openpty()
    run = start(verb, "--live", stdout=device, stderr=device)
    os.close(device)
    run.stdin.write(b"\x1b[31mred\n")
    read_until(screen, lambda text: first in text)
    run.stdin.write(b"b\nb\n")
    frame = read_until(screen, lambda text: second in text)
    assert "\x1b[H\x1b[J" in frame and "3 records read" in frame and "\x1b[31mred" not in frame
    run.send_signal(signal.SIGINT)
    assert run.wait(PATIENCE) == 0
    os.close(screen)
