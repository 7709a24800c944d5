"""Opens pages in headless Chromium. The command's fixtures are those of tests/cli."""

import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS))

from cli.conftest import lakar, write  # noqa: E402, F401


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a file, and afterwards demands that it loaded nothing and complained of nothing."""
    context = browser.new_context(offline=True)
    files, requests, complaints = [], [], []

    def open_page(name):
        page = context.new_page()
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: complaints.append(str(what)))
        files.append(Path(name).resolve().as_uri())
        page.goto(files[-1])
        return page

    yield open_page
    context.close()
    assert requests == files
    assert complaints == []
