"""Headless Chromium, and the few things that the tests do with a page in it."""

import os
import re
import shutil
from contextlib import suppress
from typing import Any

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys

from harness.heartwatch import Heartwatch
from harness.wait import eventually

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--disable-smooth-scrolling",
    "--no-proxy-server",
]

NAMED = """[...document.querySelectorAll('a, button, label, summary')].some(one =>
  one.checkVisibility() && (one.ariaLabel ?? one.textContent.trim()) === arguments[0])"""


def installed(program: str) -> str:
    path = shutil.which(program)
    assert path, f"{program} is not on PATH"
    return path


class Browser:
    def __init__(self) -> None:
        self.driver = self.launch()
        # Parts of the console messages that this test causes on purpose, such as "net::ERR".
        self.expected_failures: list[str] = []

    def launch(self) -> Any:
        options: Any = webdriver.ChromeOptions()  # Selenium is only partly typed.
        options.binary_location = installed("chromium")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        return webdriver.Chrome(service=Service(installed("chromedriver")), options=options)

    def emulate(self, width: int = 1280, scheme: str = "light", height: int = 800) -> None:
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)

    def add_headers(self, headers: dict[str, str]) -> None:
        """To each request from now on, as a proxy would."""
        self.driver.execute_cdp_cmd("Network.enable", {})
        self.driver.execute_cdp_cmd("Network.setExtraHTTPHeaders", {"headers": headers})

    def open(self, url: str) -> None:
        self.driver.get(url)

    def visit(self, server: Heartwatch, fragment: str = "", token: str | None = None) -> None:
        """With the server's token, unless another is given."""
        token = token or server.token
        self.open(
            f"{server.url.replace('//', f'//me:{token}@') if token else server.url}/#{fragment}"
        )

    def evaluate(self, expression: str, *arguments: object) -> Any:
        return self.driver.execute_script(f"return {expression}", *arguments)

    def wait_for(self, expression: str, *arguments: object) -> Any:
        [value] = eventually(
            lambda: [got] if (got := self.evaluate(expression, *arguments)) else None,
            f"{expression} {arguments}",
        )
        return value

    def texts(self, selector: str) -> list[str]:
        """Of the visible elements that fit, each on one line."""
        # Firefox gives nothing while a page is being left.
        [texts] = self.wait_for(
            "[[...document.querySelectorAll(arguments[0])]"
            ".filter(one => one.checkVisibility()).map(one => one.innerText)]",
            selector,
        )
        return [" ".join(text.split()) for text in texts]

    def expect(self, selector: str, *texts: str) -> None:
        """Waits until the elements that fit read exactly so. No text means no element."""
        try:
            eventually(lambda: self.texts(selector) == list(texts), selector)
        except AssertionError:
            assert (found := self.texts(selector)) == list(texts), found

    def expect_within(self, selector: str, part: str) -> None:
        try:
            eventually(lambda: part in " ".join(self.texts(selector)), selector)
        except AssertionError:
            assert part in (found := " ".join(self.texts(selector))), found

    def find(self, selector: str) -> Any:
        script = "[...document.querySelectorAll(arguments[0])].find(one => one.checkVisibility())"
        return self.wait_for(script, selector)

    def ready(self, selector: str) -> Any:
        """A button that has just taken another's place takes no click until it has faded in."""
        element = self.find(selector)
        self.wait_for("document.getAnimations().length === 0")
        return element

    def click(self, selector: str) -> None:
        def clicked() -> bool:
            with suppress(StaleElementReferenceException):  # A refresh has replaced it.
                self.ready(selector).click()
                return True
            return False

        eventually(clicked, f"a click on {selector}")

    def mouse(self) -> Any:
        chain: Any = webdriver.ActionChains
        return chain(self.driver, duration=0)

    def point_at(self, selector: str) -> None:
        self.mouse().move_to_element(self.ready(selector)).perform()

    def box(self, selector: str) -> Any:
        return self.evaluate("arguments[0].getBoundingClientRect().toJSON()", self.find(selector))

    def press(self, *keys: str) -> None:
        chain: Any = webdriver.ActionChains
        chain(self.driver).send_keys(*keys).perform()

    def tab_to(self, name: str) -> None:
        """Presses Tab until what is so called has the focus, going round the page if need be."""
        passed = []
        while self.focused != name:
            passed.append(self.focused)
            assert len(passed) < 100, f"Tab does not reach {name}: {passed}"
            self.press(Keys.TAB)

    def activate(self, name: str, *then: str) -> None:
        """Uses a link or a button by keyboard, once it is there."""
        self.wait_for(NAMED, name)
        self.tab_to(name)
        self.press(Keys.ENTER, *then)

    def fill(self, label: str, text: str) -> None:
        """Tabbing into a line of text selects it, so this replaces what was there."""
        self.wait_for(NAMED, label)
        self.tab_to(label)
        self.press(text)

    @property
    def focused(self) -> str:
        """What a screen reader would call the focused element."""
        return str(self.driver.switch_to.active_element.accessible_name)

    def wake(self) -> None:
        """Makes the page refresh now, which spares a test the wait for its timer."""
        self.evaluate("dispatchEvent(new Event('online'))")

    def complaints(self) -> list[str]:
        """The console's errors and warnings since the last call, CSP violations among them."""
        messages = [entry["message"] for entry in self.driver.get_log("browser")]
        # The form previews a schedule whenever the typing pauses, even if it is half typed.
        messages = [one for one in messages if not re.search(r"/api/schedule\?.* 400 ", one)]
        return [one for one in messages if not any(part in one for part in self.expected_failures)]
