"""The manual's examples run and print what it says, and its links lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LAKAR", ROOT / "build" / "lakar")).parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_the_guide_prints_what_it_says(tmp_path):
    session = "".join(blocks(ROOT / "docs" / "guide.md", "console"))
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE)
    assert len(steps) > 20
    environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    for command, shown in steps:
        done = subprocess.run(
            ["bash", "-c", f"exec 2>&1; {command}"],
            cwd=tmp_path,
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
        )
        # "..." stands for anything, and any blank for any other.
        pattern = ".*".join(re.escape(piece) for piece in " ".join(shown.split()).split("..."))
        assert re.fullmatch(pattern, " ".join(done.stdout.split())), f"{command}\n{done.stdout}"


def test_the_c_programs_run(tmp_path):
    sources = blocks(ROOT / "docs" / "c.md", "c")
    printed = [run_c(source, tmp_path / "program") for source in sources]
    assert printed == ["at most 2\n", "0 /home 2\n3600 /cart 1\n"]


def run_c(source, program):
    flags = ["-Wall", "-Werror", f"-I{ROOT / 'include'}", "-o", program]
    sources = ["-xc", "-", "-xnone", BUILD / "liblakar.a", "-lm"]
    subprocess.run(["cc", *flags, *sources], input=source, text=True, check=True)
    return subprocess.check_output([program], text=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
