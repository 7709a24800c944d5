"""The stubs match the extension, and the examples in the documentation run."""

import doctest
import subprocess
import sys

import lakar
import pytest

from .conftest import ROOT


def test_stubs(tmp_path):
    command = [sys.executable, "-m", "mypy.stubtest", "lakar._core"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_importing_needs_no_other_package():
    script = "import sys, lakar; print({'numpy', 'pandas', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("source", ["manual", "module"])
def test_examples(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs/python.md").read_text() if source == "manual" else lakar.__doc__
    examples = doctest.DocTestParser().get_doctest(text.replace("```", "\n"), {}, source, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted > 0 == failed
