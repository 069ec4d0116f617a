"""Headless Firefox, in Chromium's place for `tests/run firefox`."""

from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.firefox.service import Service

from browser.chromium import Browser, installed

PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "general.smoothScroll": False}


class Firefox(Browser):
    def __init__(self, log: Path) -> None:
        self.log = log
        self.lines_read = 0
        super().__init__()

    def launch(self) -> Any:
        options: Any = webdriver.FirefoxOptions()
        options.binary_location = installed("firefox-esr")
        options.add_argument("-headless")
        for name, value in PREFERENCES.items():
            options.set_preference(name, value)
        # Selenium's name for the log's argument depends on its version.
        starter = self.log.with_name("geckodriver")
        starter.write_text(
            f'#!/bin/sh\nexec "{installed("geckodriver")}" "$@" >"{self.log}" 2>&1\n'
        )
        starter.chmod(0o755)
        return webdriver.Firefox(service=Service(str(starter)), options=options)

    def emulate(self, width: int = 1280, scheme: str = "light", height: int = 800) -> None:
        """Its window is never as narrow as a phone, and the scheme stays light."""
        self.driver.set_window_size(width, height + self.evaluate("outerHeight - innerHeight"))

    def complaints(self) -> list[str]:
        """Its log has the scripts' errors, but no failed requests."""
        lines = self.log.read_text().splitlines()[self.lines_read :]
        self.lines_read += len(lines)
        return [line for line in lines if line.startswith("JavaScript error: http")]
