"""One browser for all the tests. Each of them also fails on anything in its console."""

import os
from collections.abc import Iterator

import pytest

from browser.chromium import Browser
from browser.firefox import Firefox
from harness.lab import Lab


@pytest.fixture(scope="session")
def browser(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    firefox = os.environ.get("HEARTWATCH_BROWSER") == "firefox"
    browser = Firefox(tmp_path_factory.mktemp("firefox") / "log") if firefox else Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(browser: Browser, lab: Lab) -> Iterator[Browser]:
    """Depends on `lab` so that the page is left before its server stops."""
    browser.expected_failures = []
    browser.emulate()
    yield browser
    browser.evaluate("location.protocol === 'http:' && sessionStorage.clear()")
    browser.open("about:blank")
    assert browser.complaints() == []
