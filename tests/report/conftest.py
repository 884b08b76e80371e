import importlib.util

import pytest

from tests.report.browser import DESKTOP, NEEDS, Page, chromium
from tests.support import skip_outside_ci


@pytest.fixture(scope="session")
def driver():
    if not importlib.util.find_spec("selenium") or not (started := chromium()):
        skip_outside_ci(NEEDS)
    with started:
        yield started


@pytest.fixture
def opened(driver):
    """Open a file. Any request or console error fails the test."""
    pages = []

    def open_page(path, size=DESKTOP):
        pages.append(Page(driver, path, size))
        return pages[-1].ready()

    yield open_page
    assert not pages or (pages[-1].errors(), pages[-1].requests()) == ([], [])
