"""Runs the built command, as a user would, in a temporary folder."""

import contextlib
import json
import os
import pty
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMAND = str(Path(os.environ.get("LAKAR", ROOT / "build" / "lakar")).resolve())


@dataclass
class Result:
    code: int
    out: bytes
    err: str

    @property
    def text(self):
        return self.out.decode()

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def rows(self):
        """The (count, key) pairs of piped output."""
        pairs = (line.split("\t") for line in self.text.split("\n")[:-1])
        return [(int(count), key) for count, key in pairs]


class Lakar:
    path = COMMAND

    def __call__(self, *arguments, stdin=b"", code=0, **how):
        """Runs it with `stdin` on a pipe, and demands the exit code unless that is None."""
        data = stdin.encode() if isinstance(stdin, str) else stdin
        done = subprocess.run(
            self.argv(*arguments), input=data, capture_output=True, timeout=300, **how
        )
        result = Result(done.returncode, done.stdout, done.stderr.decode())
        assert code is None or result.code == code, result.err
        return result

    def argv(self, *arguments):
        return [self.path, *(a if isinstance(a, bytes) else str(a) for a in arguments)]

    def json(self, verb, *arguments, **how):
        return self(verb, "--json", *arguments, **how).objects

    def error(self, *arguments, **how):
        """The message of a run that must fail and print no result."""
        result = self(*arguments, code=2, **how)
        assert result.out == b""
        return result.err

    def digests(self, path):
        (info,) = self.json("info", path)
        return {name: part["digest"] for name, part in info.items() if "digest" in _keys(part)}

    def on_terminal(self, *arguments, **environment):
        """What a terminal would receive, from both standard output and standard error."""
        screen, device = pty.openpty()
        settings = {**os.environ, "LC_ALL": "C.UTF-8", "NO_COLOR": "1", **environment}
        with subprocess.Popen(
            self.argv(*arguments), stdin=device, stdout=device, stderr=device, env=settings
        ):
            os.close(device)
            shown = b""
            with contextlib.suppress(OSError):
                while piece := os.read(screen, 65536):
                    shown += piece
        os.close(screen)
        return shown.decode().replace("\r\n", "\n")


def _keys(value):
    return value if isinstance(value, dict) else ()


@pytest.fixture
def lakar(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Lakar()


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes or a list of lines to a file in the folder, and returns its name."""

    def write_file(name, content):
        if not isinstance(content, (str, bytes)):
            content = "".join(f"{line}\n" for line in content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write_file


@pytest.fixture
def samples():
    """Real logs that may lie beside the checkout."""
    folder = ROOT.parent / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("no sample logs beside the checkout")
    return folder
