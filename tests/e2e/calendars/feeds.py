"""What the calendar tests share: writing feeds, serving them, and asking what is read of them."""

import json
import re
import subprocess
from datetime import datetime, timedelta, timezone
from pathlib import Path

from harness.fake import Answer, Fake, Received
from harness.heartwatch import command
from harness.past import faked_clock

# The day on which `check` runs. A feed is then read up to the end of January 2029.
TODAY = datetime(2027, 1, 4, tzinfo=timezone.utc)
HORIZON = datetime(2029, 2, 1, tzinfo=timezone.utc)
SECRET = "private-5f0c1e7ab2"

Row = tuple[str, str, str]  # From, until and title.


def part(name: str, *lines: str) -> str:
    return "\r\n".join([f"BEGIN:{name}", *lines, f"END:{name}"])


def event(title: str, *lines: str, uid: str = "") -> str:
    return part("VEVENT", f"UID:{uid or title}", f"SUMMARY:{title}", *lines)


def feed(*parts: str) -> str:
    return part("VCALENDAR", "VERSION:2.0", *parts) + "\r\n"


def check(directory: Path, source: dict[str, object]) -> subprocess.CompletedProcess[str]:
    config = directory / "heartwatch.yaml"
    config.write_text(json.dumps({"calendars": {"team": source}}))
    env = faked_clock(FAKETIME=f"@{TODAY:%Y-%m-%d %H:%M:%S}", TZ="UTC")
    return command("check-config", config, "--calendar", "team", env=env)


def in_file(directory: Path, text: str | bytes, zone: str = "UTC") -> dict[str, object]:
    file = directory / "team.ics"
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return {"file": str(file), "timezone": zone}


def rows_of(result: subprocess.CompletedProcess[str]) -> list[Row]:
    assert result.returncode == 0, result.stderr
    return re.findall(r"^(\d\S+) +(\S+) +(.*)$", result.stdout, re.MULTILINE)


def read(directory: Path, text: str | bytes, zone: str = "UTC") -> list[Row]:
    return rows_of(check(directory, in_file(directory, text, zone)))


def refusal(directory: Path, source: dict[str, object]) -> str:
    result = check(directory, source)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    assert "the calendar team: " in result.stderr and SECRET not in result.stderr
    return result.stderr


def going_on(title: str) -> str:
    start = datetime.now(timezone.utc) - timedelta(hours=1)
    return feed(event(title, f"DTSTART:{start:%Y%m%dT%H%M%SZ}", "DURATION:P1D"))


class Publisher(Fake):
    """Serves one feed at a secret address."""

    def __init__(self, text: str | bytes = "") -> None:
        super().__init__()
        self.text = text
        self.headers: dict[str, str] = {}

    @property
    def address(self) -> str:
        return f"{self.url}/ical/{SECRET}/basic.ics"

    def answer(self, request: Received) -> Answer:
        if self.url + request.path != self.address:
            return Answer(404)
        return Answer(200, self.text, self.headers)
