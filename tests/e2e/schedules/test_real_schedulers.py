"""Seeded random expressions, around clock changes, against robfig/cron and systemd-analyze.

HEARTWATCH_SCHEDULES sets how many are tried at each change.
"""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from zoneinfo import ZoneInfo

import pytest

from harness.heartwatch import command, environment

ROUNDS = int(os.environ.get("HEARTWATCH_SCHEDULES", "40"))
RUNS = 6
ZONES = ["America/New_York", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"]
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]

Runs = list[int] | None  # Unix times; None if the expression is refused.


class NoAnswer(Exception):
    """systemd gives up when an hour's step overshoots into a skipped midnight."""


@dataclass
class Case:
    expression: str
    zone: str
    after: int


def clock_changes(zone: ZoneInfo) -> Iterator[datetime]:
    step = timedelta(minutes=30)
    for index in range(365 * 48):
        time = datetime(2027, 1, 1, tzinfo=UTC) + index * step
        if time.astimezone(zone).utcoffset() != (time - step).astimezone(zone).utcoffset():
            yield time


def cases(zone: str, make: Callable[[Random, datetime], str]) -> Iterator[Case]:
    random = Random(zone)
    spring, autumn = clock_changes(ZoneInfo(zone))
    for change in (spring, autumn) * ROUNDS:
        reach = random.choice([3600, 3 * 3600, 2 * 86400, 40 * 86400])
        after = int(change.timestamp()) + random.randint(-reach, min(reach, 7200))
        yield Case(make(random, change.astimezone(ZoneInfo(zone))), zone, after)


def numbers(random: Random, least: int, most: int, near: int, stars: float, dash: str) -> str:
    """Leans towards `near`, or few expressions would meet the clock change."""
    if random.random() < stars:
        return "*"

    def item() -> str:
        close = min(max(near + random.randint(-1, 1), least), most)
        first = random.choice([close, close, random.randint(least, most)])
        span = f"{first}{dash}{random.randint(first, most)}"
        step = random.randint(1, max(2, (most - least) // 4))
        return random.choice([f"{first}"] * 4 + [span, f"{span}/{step}", f"{first}/{step}"])

    return ",".join(item() for _ in range(random.choice([1, 1, 2, 3])))


def cron_expression(random: Random, near: datetime) -> str:
    if random.random() < 0.08:
        return random.choice(
            ["@weekly", "@daily", "@hourly", "@monthly", "@every 1h30m", "@every 90.5s"]
            + ["0 0 30 2 *", "0 0 L * *", "0 0 * * 5L", "0 0 * * sat-sun", "0 0 * * mon-fri"]
        )

    def field(least: int, most: int, value: int, stars: float) -> str:
        text = numbers(random, least, most, value, stars, "-")
        if text == "*":
            return random.choice(["*", "*", "*", "?", "*/1", "*/2", f"{most},*"])
        return text

    prefix = random.choice([""] * 9 + ["CRON_TZ=Europe/Dublin "])
    return prefix + " ".join(
        [
            field(0, 59, random.choice([0, 30]), 0.2),
            field(0, 23, near.hour, 0.3),
            field(1, 31, near.day, 0.7),
            field(1, 12, near.month, 0.8),
            field(0, random.choice([6, 6, 7]), 0, 0.7),
        ]
    )


def calendar_expression(random: Random, near: datetime) -> str:
    if random.random() < 0.1:
        return random.choice(
            ["minutely", "hourly", "Daily", "weekly", "monthly", "quarterly", "semiannually"]
            + ["yearly", "weekly UTC", "@1830000000", "*-02-30", "*:*/15", "Sat..Mon", "*-*~29"]
        )

    def field(least: int, most: int, value: int, stars: float) -> str:
        return numbers(random, least, most, value, stars, "..")

    first, last = (WEEKDAYS[day] for day in sorted(random.choices(range(7), k=2)))
    weekdays = random.choice([first, f"{first}..{last}", f"{first}-{last},Sunday"])
    year = random.choice(["", "*-", "*-", "27-", "2026..2030/2-", "2027/3-"])
    day = random.choice([f"-{field(1, 31, near.day, 0.6)}"] * 3 + [f"~{field(1, 22, 7, 0.1)}"])
    seconds = random.choice(["", "", "", f":{field(0, 59, 0, 0.1)}", ":10.25/20.5"])
    time = f"{field(0, 23, near.hour, 0.3)}:{field(0, 59, random.choice([0, 30]), 0.1)}{seconds}"
    parts = [(weekdays, 0.25), (f"{year}{field(1, 12, near.month, 0.8)}{day}", 0.4), (time, 0.9)]
    chosen = " ".join(text for text, share in parts if random.random() < share) or time
    return chosen + random.choice([""] * 8 + [" UTC", " Europe/London"])


def ours(case: Case, *flags: str) -> Runs:
    after = datetime.fromtimestamp(case.after, UTC).isoformat()
    done = command(
        "schedule", *flags, case.expression, "--timezone", case.zone, "--after", after,
        "--count", RUNS,
    )  # fmt: skip
    assert done.returncode in (0, 1), done.stderr
    runs = [int(datetime.fromisoformat(line).timestamp()) for line in done.stdout.split()]
    return runs if done.returncode == 0 else None


def systemds(case: Case) -> Runs:
    done = subprocess.run(
        ["systemd-analyze", "calendar", f"--base-time=@{case.after}", f"--iterations={RUNS}"]
        + [case.expression],
        env=environment({"TZ": case.zone}),
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    if "Failed to parse" in done.stderr:
        return None
    if "Infinite loop" in done.stderr:
        raise NoAnswer
    assert done.returncode == 0, (case, done.stderr)
    times = re.findall(r"\(in UTC\): \w+ (\S+ \S+) UTC", done.stdout)
    return [int(datetime.fromisoformat(f"{time}Z").timestamp()) for time in times]


def test_kubernetes_agrees_with_robfig(tmp_path: Path) -> None:
    tried = [case for zone in ZONES for case in cases(zone, cron_expression)]
    go = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode", "GOCACHE": str(tmp_path)}
    answers = subprocess.run(
        ["go", "run", Path(__file__).with_name("robfig.go")],
        input="".join(f"{case.zone}|{case.after}|{RUNS}|{case.expression}\n" for case in tried),
        env=environment(go),
        stdout=subprocess.PIPE,
        text=True,
        timeout=300,
        check=True,
    ).stdout.splitlines()
    wanted = [None if line == "refused" else list(map(int, line.split())) for line in answers]
    assert sum(map(bool, wanted)) > len(tried) / 2
    got = [ours(case, "--scheduler", "kubernetes") for case in tried]
    assert [row for row in zip(tried, got, wanted, strict=True) if row[1] != row[2]] == []


@pytest.mark.parametrize("zone", ZONES)
def test_on_calendar_agrees_with_systemd(zone: str) -> None:
    rows = []
    for case in cases(zone, calendar_expression):
        with suppress(NoAnswer):
            rows.append((case, ours(case, "--on-calendar"), systemds(case)))
    assert sum(bool(wanted) for _, _, wanted in rows) > ROUNDS
    assert [row for row in rows if row[1] != row[2]] == []


@pytest.mark.parametrize(
    "expression", ["*-*-1/7", "Sat *-*-1/7", "0/5:00", "0/5,23:00", "*:0/7", "*:2/7", "*:*:0/7"]
)
def test_a_step_that_overshoots_loses_the_runs_that_systemd_loses(expression: str) -> None:
    new_year = int(datetime(2028, 1, 1, tzinfo=ZoneInfo("America/New_York")).timestamp())
    version = int(subprocess.check_output(["systemd-analyze", "--version"]).split()[1])
    for before in (0, 10, 600, 5 * 86400):
        case = Case(expression, "America/New_York", new_year - before)
        demanded, started = ours(case, "--on-calendar"), systemds(case)
        assert demanded and started
        if expression.endswith("1/7") and version > 252:
            # It may keep the run on New Year's Day, which heartwatch then only does not demand.
            started = [run for run in started if run != new_year or run in demanded]
            demanded = demanded[: len(started)]
        assert demanded == started, before
