"""-o leaves the old file or the new one, whole, and never costs the user a log."""

import contextlib
import os
import resource
import stat
import subprocess
import time
from pathlib import Path

import pytest

WRITERS = {
    "save": ("save", "--with", "cms", "--width", "1M", "-o", "out.lk", "a.log", "b.log"),
    "merge": ("merge", "-o", "out.lk", "a.lk", "b.lk"),
    "remove": ("remove", "-o", "out.lk", "both.lk", "b.lk"),
}


@pytest.fixture
def old(lakar, write):
    """The inputs of WRITERS; returns the bytes of the out.lk that they replace."""
    for name, keys in (("a", range(200_000)), ("b", range(200_000, 400_000))):
        lakar(
            "save", "--with", "cms", "--width", "1M", "-o", f"{name}.lk", write(f"{name}.log", keys)
        )
    lakar("merge", "-o", "both.lk", "a.lk", "b.lk")
    lakar("save", "-o", "out.lk", stdin="old\n")
    return Path("out.lk").read_bytes()


def temporary_files():
    return [name for name in os.listdir() if name.startswith(".lakar-")]


@pytest.mark.parametrize("verb", WRITERS)
def test_a_disk_that_fills_leaves_the_old_file(lakar, old, verb):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert "cannot write out.lk" in lakar.error(*WRITERS[verb], preexec_fn=limit_file_size)
    assert Path("out.lk").read_bytes() == old
    assert not temporary_files()


def is_writing(process):
    """A file without a name shows among the descriptors as "#" and its inode."""
    with contextlib.suppress(OSError):
        targets = map(os.readlink, Path(f"/proc/{process.pid}/fd").iterdir())
        return any(Path(target).name.startswith(("#", ".lakar-")) for target in targets)


def has_unnamed_files():
    with contextlib.suppress(OSError):
        os.close(os.open(".", os.O_TMPFILE | os.O_RDWR))
        return True


@pytest.mark.parametrize("verb", WRITERS)
def test_kill_9_while_writing_leaves_a_whole_file(lakar, old, verb):
    lakar(*WRITERS[verb])
    new = Path("out.lk").read_bytes()
    caught_writing = 0
    for delay in [0, 0, 0, 0.0005, 0.002, 0.008] * 10:
        Path("out.lk").write_bytes(old)
        with subprocess.Popen(lakar.argv(*WRITERS[verb])) as process:
            while process.poll() is None and not is_writing(process):
                pass
            time.sleep(delay)
            process.kill()
        assert Path("out.lk").read_bytes() in (old, new)
        caught_writing += Path("out.lk").read_bytes() == old
        for name in temporary_files():
            # It has a name only for the instant before the rename, and is whole by then.
            assert Path(name).read_bytes() == new or not has_unnamed_files()
            os.remove(name)
        if caught_writing and delay == 0.008:
            break
    assert caught_writing


def test_logs_are_never_overwritten(lakar, write):
    log, other = write("a.log", ["x"]), write("b.log", ["y"])
    os.link(log, "hard.lk")
    os.symlink(log, "soft.lk")
    for output in (log, "./a.log", "hard.lk", "soft.lk", other):
        assert "would overwrite" in lakar.error("save", "-o", output, log)
    with open(log) as source:
        assert subprocess.run(lakar.argv("save", "-o", "hard.lk"), stdin=source).returncode == 2
    assert (Path(log).read_text(), Path(other).read_text()) == ("x\n", "y\n")


def test_links_and_permissions_are_kept(lakar):
    lakar("save", "-o", "real.lk", stdin="old\n")
    os.chmod("real.lk", 0o600)
    os.symlink("real.lk", "link.lk")
    lakar("save", "-o", "link.lk", stdin="new\n")
    assert lakar("top", "real.lk").rows == [(1, "new")]
    assert stat.S_IMODE(os.stat("real.lk").st_mode) == 0o600


def test_a_failed_read_writes_nothing(lakar, write):
    assert "gone.log" in lakar.error("save", "-o", "out.lk", write("a.log", ["x"]), "gone.log")
    assert "nowhere/out.lk" in lakar.error("save", "-o", "nowhere/out.lk", "a.log")
    assert os.listdir() == ["a.log"]


def test_a_sketch_can_travel_through_a_pipe(lakar):
    assert lakar("top", stdin=lakar("save", "-o", "-", stdin="x\n").out).rows == [(1, "x")]
    assert "No space" in lakar.error("save", "-o", "/dev/full", stdin="x\n")
