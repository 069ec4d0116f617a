"""One browser for all the tests. Each of them also fails on anything in its console."""

from collections.abc import Iterator

import pytest

from browser.chromium import Browser
from harness.lab import Lab


@pytest.fixture(scope="session")
def chromium() -> Iterator[Browser]:
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(chromium: Browser, lab: Lab) -> Iterator[Browser]:
    """Depends on `lab` so that the page is left before its server stops."""
    chromium.expected_failures = []
    chromium.emulate()
    yield chromium
    chromium.evaluate("location.protocol === 'http:' && sessionStorage.clear()")
    chromium.open("about:blank")
    assert chromium.complaints() == []
