"""One server and one browser for all the browser tests."""

import os

import pytest

from tests.browser import driving


@pytest.fixture(scope="session")
def browser():
    if not driving.CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with driving.chromium() as running:
        yield running


@pytest.fixture(scope="session")
def address(browser):
    with driving.serving() as (url, _):
        yield url


@pytest.fixture
def visit(browser, address):
    """Open a path as a new viewer."""
    pages = []

    def open_path(path="", **options):
        pages.append(driving.open_page(browser, f"{address}/{path}", **options))
        return pages[-1]

    yield open_path
    for page in pages:
        page.context.close()
