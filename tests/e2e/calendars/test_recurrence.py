"""Seeded random calendars are read as dateutil and recurring-ical-events read them.

HEARTWATCH_CALENDARS sets how many there are of each kind.
"""

import os
from datetime import datetime, timedelta, timezone
from itertools import islice
from pathlib import Path
from random import Random
from zoneinfo import ZoneInfo

import icalendar  # type: ignore
import pytest
import recurring_ical_events  # type: ignore
from dateutil.rrule import rrulestr  # type: ignore

from e2e.calendars.feeds import HORIZON, TODAY, Row, event, feed, part, read

SEEDS = range(int(os.environ.get("HEARTWATCH_CALENDARS", 6)))
DAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
PLACES = ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", "UTC"]
# dateutil looks for a day that never comes until the year 9999. The calendar repeats itself every
# 400 years, so it is asked about the same days shortly before then.
SHIFT = 7600


def season(name: str, start: str, rule: str, before: str, after: str) -> str:
    offsets = f"TZOFFSETFROM:{before}", f"TZOFFSETTO:{after}"
    return part(name, f"DTSTART:{start}", f"RRULE:FREQ=YEARLY;{rule}", *offsets)


# Known to the reader only by the feed's own definition. It keeps the time of Berlin.
DEFINED = part(
    "VTIMEZONE",
    "TZID:Office",
    season("STANDARD", "16010101T030000", "BYDAY=-1SU;BYMONTH=10", "+0200", "+0100"),
    season("DAYLIGHT", "16010101T020000", "BYDAY=-1SU;BYMONTH=3", "+0100", "+0200"),
)


def stamp(time: datetime) -> str:
    return f"{time:%Y%m%dT%H%M%S}"


def row(start: datetime, end: datetime, title: str) -> list[Row]:
    """As it is printed, if it is."""
    start, end = start.astimezone(timezone.utc), end.astimezone(timezone.utc)
    shown = start < end and end > TODAY and start < HORIZON
    return [(f"{start:%FT%TZ}", f"{end:%FT%TZ}", title)] if shown else []


def random_rule(random: Random, all_day: bool) -> str:
    def some(name: str, *values: object) -> str:
        chosen = random.sample(values, random.randint(1, min(3, len(values))))
        return f"{name}={','.join(map(str, chosen))}"

    unit = random.choice(["DAILY", "WEEKLY", "MONTHLY", "YEARLY"] * 3 + ["HOURLY"] * (not all_day))
    intervals = [23, 36, 100] if unit == "HOURLY" else [1, 1, 2, 3, 5]
    months = some("BYMONTH", *range(1, 13))
    weekdays = some("BYDAY", *DAYS)
    month_days = some("BYMONTHDAY", 1, 2, 13, 15, 28, 29, 30, 31, -1, -2, -31)
    numbered = some("BYDAY", *(f"{n}{day}" for n in (1, 2, 4, 5, -1, -2) for day in DAYS))
    choices: dict[str, list[list[str]]] = {
        "HOURLY": [[], [weekdays]],
        "DAILY": [[], [weekdays], [months], [month_days]],
        "WEEKLY": [[], [weekdays], [weekdays], [weekdays, months]],
        "MONTHLY": [[], [weekdays], [numbered], [month_days], [weekdays, month_days], [months]],
        "YEARLY": [
            [],
            [months],
            [month_days],
            [months, month_days],
            [numbered],
            [months, numbered],
            [months, weekdays],
            [some("BYYEARDAY", 1, 60, 100, 365, 366, -1, -366)],
            # dateutil can take the first days of January for week 53 of a year that has 52.
            [some("BYWEEKNO", 1, 2, 26, 51, -1), weekdays],
        ],
    }
    clauses = list(random.choice(choices[unit]))
    if not all_day and unit != "HOURLY" and random.random() < 0.2:
        clauses.append(some("BYHOUR", 0, 5, 9, 17, 23))
    if not all_day and random.random() < 0.1:
        clauses.append(some("BYMINUTE", 0, 30))
    if weekdays in clauses and unit not in ("HOURLY", "DAILY") and random.random() < 0.3:
        clauses.append(some("BYSETPOS", 1, 2, -1))
    clauses += [f"INTERVAL={random.choice(intervals)}", f"WKST={random.choice(DAYS)}"]
    random.shuffle(clauses)
    return ";".join([f"FREQ={unit}", *clauses])


def by_dateutil(rule: str, start: datetime) -> list[datetime]:
    """Local times, up to a little after the horizon."""
    shifted = start.replace(year=start.year + SHIFT)
    # It counts a weekly BYSETPOS from the start in the first week, and not from that week's first
    # day. Starting one round earlier gets past that.
    lead = timedelta()
    if "WEEKLY" in rule and "BYSETPOS" in rule:
        lead = timedelta(weeks=int(rule.split("INTERVAL=")[1].split(";")[0]))
    times = rrulestr(rule, dtstart=shifted - lead).between(
        shifted, datetime(HORIZON.year + SHIFT, HORIZON.month, 3), inc=True
    )
    return [time.replace(year=time.year - SHIFT) for time in times]


def random_series(random: Random, title: str) -> tuple[str, list[Row]]:
    all_day = random.random() < 0.3
    rule = random_rule(random, all_day)
    first = datetime(2026, 1, 1) + timedelta(days=random.randrange(700))
    if not all_day:
        first += timedelta(hours=random.choice([0, 1, 2, 9, 23]), minutes=random.choice([0, 30]))
    starts = by_dateutil(rule, first)
    if not starts:
        return random_series(random, title)
    name = "UTC" if all_day else random.choice([*PLACES, "Office"])
    zone = ZoneInfo("Europe/Berlin" if name == "Office" else name)
    length = timedelta(days=random.randint(1, 7)) if all_day else timedelta(hours=3)

    def written(*times: datetime) -> str:
        values = ",".join(stamp(time)[: 8 if all_day else None] for time in times)
        return f";VALUE=DATE:{values}" if all_day else f";TZID={name}:{values}"

    def in_utc(time: datetime) -> datetime:
        return time.replace(tzinfo=zone).astimezone(timezone.utc)

    lines = [f"DTSTART{written(starts[0])}", f"DTEND{written(starts[0] + length)}"]
    kept = random.randint(1, len(starts))
    if (ending := random.random()) < 0.3:
        rule, starts = f"{rule};COUNT={kept}", starts[:kept]
    elif ending < 0.6:
        until = in_utc(starts[kept - 1])
        rule += f";UNTIL={stamp(until)[:8] if all_day else stamp(until) + 'Z'}"
        starts = [start for start in starts if in_utc(start) <= until]
    gone = random.sample(starts, min(len(starts), random.randrange(4)))
    lines += [f"RRULE:{rule}", *([f"EXDATE{written(*gone)}"] if gone else [])]
    # A time that the clocks skip is the same instant as the one an hour later, and counts once.
    ends = {in_utc(start): in_utc(start + length) for start in reversed(starts)}
    for start in gone:
        ends.pop(in_utc(start), None)
    return event(title, *lines), [one for span in ends.items() for one in row(*span, title)]


def assert_same(got: list[Row], wanted: list[Row], events: dict[str, str]) -> None:
    differing = sorted(set(got) ^ set(wanted))
    assert not differing, (events[differing[0][2].split()[0]], differing[0], differing[0] in got)
    assert len(got) == len(wanted) > 0


@pytest.mark.parametrize("seed", SEEDS)
def test_rules_give_the_times_that_dateutil_gives(tmp_path: Path, seed: int) -> None:
    random = Random(seed)
    series = {f"e{number}": random_series(random, f"e{number}") for number in range(25)}
    events = {title: text for title, (text, _) in series.items()}
    wanted = [one for _, rows in series.values() for one in rows]
    assert_same(read(tmp_path, feed(DEFINED, *events.values())), wanted, events)


def random_edited_series(random: Random, title: str) -> str:
    """What a calendar program offers, with days that are deleted, added and moved."""
    zone = random.choice(PLACES[:4])
    rule = random.choice(
        ["DAILY;INTERVAL=9", "WEEKLY", "WEEKLY;INTERVAL=2;BYDAY=MO,TH", "MONTHLY;BYDAY=-1FR"]
    )
    after = datetime(2026, 11, 1, random.randint(6, 18)) + timedelta(days=random.randrange(200))
    starts = list(islice(rrulestr(f"FREQ={rule}", dtstart=after), random.randint(8, 20)))
    gone, also_gone, *moved = random.sample(starts, 5)

    def times(start: datetime) -> list[str]:
        end = start + timedelta(hours=2)
        return [f"DTSTART;TZID={zone}:{stamp(start)}", f"DTEND;TZID={zone}:{stamp(end)}"]

    parts = [
        event(
            title,
            *times(starts[0]),
            f"RRULE:FREQ={rule};COUNT={len(starts)}",
            f"EXDATE;TZID={zone}:{stamp(gone)}",
            f"EXDATE:{stamp(also_gone.replace(tzinfo=ZoneInfo(zone)).astimezone(timezone.utc))}Z",
            f"RDATE;TZID={zone}:{stamp(starts[-1] + timedelta(days=3))}",
        )
    ]
    for start in moved:
        replaces = f"RECURRENCE-ID;TZID={zone}:{stamp(start)}"
        later = start + timedelta(hours=random.choice([1, 2, 25]))
        parts.append(event(f"{title} moved", replaces, *times(later), uid=title))
    random.shuffle(parts)
    return "\r\n".join(parts)


@pytest.mark.parametrize("seed", SEEDS)
def test_exceptions_are_read_as_recurring_ical_events_reads_them(tmp_path: Path, seed: int) -> None:
    random = Random(seed)
    events = {f"e{number}": random_edited_series(random, f"e{number}") for number in range(8)}
    text = feed(*events.values())
    theirs = recurring_ical_events.of(icalendar.Calendar.from_ical(text))
    wanted = [
        shown
        for one in theirs.between(TODAY - timedelta(days=100), HORIZON)
        for shown in row(one["DTSTART"].dt, one["DTEND"].dt, str(one["SUMMARY"]))
    ]
    assert_same(read(tmp_path, text), wanted, events)
