"""Feeds in the shapes that Google Calendar and Outlook give them, and feeds that are refused."""

import gzip
import re
from collections.abc import Callable
from pathlib import Path

import pytest

from e2e.calendars.feeds import (
    Publisher,
    check,
    event,
    feed,
    in_file,
    read,
    refusal,
    rows_of,
)
from harness.fake import Answer
from harness.lab import Lab

HERE = Path(__file__).parent
MIB = 1 << 20
NINE = "DTSTART:20270301T090000Z"
HOUR = "DURATION:PT1H"

# In Berlin, where the clocks go forward on 28 March.
WANTED = {
    "google.ics": """
2027-02-10T09:00:00+01:00 2027-02-10T10:30:00+01:00 Moving the databases from the old racks to \
the new ones; expect two restarts
2027-03-16T22:00:00+01:00 2027-03-17T01:00:00+01:00 Patching
2027-03-30T22:00:00+02:00 2027-03-31T01:00:00+02:00 Patching
2027-04-07T20:00:00+02:00 2027-04-07T23:00:00+02:00 Patching, a day late
2027-04-20T22:00:00+02:00 2027-04-21T01:00:00+02:00 Patching
2027-12-24T00:00:00+01:00 2027-12-27T00:00:00+01:00 Büro geschlossen
""",
    "outlook.ics": """
2027-02-26T18:00:00+01:00 2027-02-26T20:00:00+01:00 Month end
2027-03-31T18:00:00+02:00 2027-03-31T20:00:00+02:00 Month end
2027-06-30T18:00:00+02:00 2027-06-30T20:00:00+02:00 Month end
2027-07-05T00:00:00+02:00 2027-07-06T00:00:00+02:00 Freeze
2027-07-13T00:00:00+02:00 2027-07-14T00:00:00+02:00 Freeze
2027-07-19T00:00:00+02:00 2027-07-20T00:00:00+02:00 Freeze
2027-08-02T00:00:00+02:00 2027-08-03T00:00:00+02:00 Stocktaking
2027-09-01T18:00:00+02:00 2027-09-01T19:00:00+02:00 In a zone that is not defined
2027-10-01T05:30:00+02:00 2027-10-01T06:30:00+02:00 In a zone with a long name
""",
}

SAVED: dict[str, Callable[[bytes], bytes]] = {
    "LF": lambda text: text,
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "BOM": lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
    "no last line end": lambda text: text.rstrip(),
    "folded inside characters": lambda text: re.sub(rb"([\x80-\xff;=])", rb"\1\r\n\t", text),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", WANTED)
def test_a_feed_is_read_however_it_was_saved(tmp_path: Path, name: str, saved: str) -> None:
    rows = read(tmp_path, SAVED[saved]((HERE / name).read_bytes()), "Europe/Berlin")
    assert [" ".join(row) for row in rows] == WANTED[name].strip().splitlines()


def test_only_the_latest_revision_of_an_event_counts(tmp_path: Path) -> None:
    text = feed(
        event("new", NINE, HOUR, "SEQUENCE:2", uid="edited"),
        event("old", NINE, HOUR, "SEQUENCE:1", uid="edited"),
        event("series", NINE, HOUR, "RRULE:FREQ=DAILY", "STATUS:CANCELLED"),
        event("its exception", NINE, HOUR, "RECURRENCE-ID:20270302T090000Z", uid="series"),
    )
    assert [title for _, _, title in read(tmp_path, text)] == ["new"]


def test_faults_that_move_no_coming_event_are_passed_over(tmp_path: Path) -> None:
    text = feed(
        event("past", "DTSTART;TZID=Nowhere:20190301T090000", "DTEND:20190201T090000Z"),
        event("coming", "DESCRIPTION:Two", "lines, not folded", NINE, HOUR, "PRIORITY:high"),
    )
    assert read(tmp_path, text) == [("2027-03-01T09:00:00Z", "2027-03-01T10:00:00Z", "coming")]


def test_a_long_list_of_exceptions_is_read_to_its_end(tmp_path: Path) -> None:
    hours = [f"202703{1 + hour // 24:02}T{hour % 24:02}0000Z" for hour in range(9, 709)]
    rule = "RRULE:FREQ=HOURLY;COUNT=701"
    rows = read(tmp_path, feed(event("x", NINE, HOUR, rule, f"EXDATE:{','.join(hours)}")))
    assert rows == [("2027-03-30T13:00:00Z", "2027-03-30T14:00:00Z", "x")]


def many(count: int, *lines: str) -> str:
    return feed(*(event(f"e{number}", NINE, HOUR, *lines) for number in range(count)))


def one(*lines: str) -> str:
    return feed(event("Freeze", *lines))


REFUSED: dict[str, Callable[[], str]] = {
    "it is not iCalendar": lambda: "<!doctype html><title>Sign in</title>",
    "it is cut short": lambda: one(NINE, HOUR).removesuffix("END:VCALENDAR\r\n"),
    "line 6: 'DTSTART:1 March' cannot be read": lambda: one("DTSTART:1 March"),
    "'20270303' cannot be read": lambda: one(NINE, HOUR, "RDATE;VALUE=DATE:20270302,", "20270303"),
    "'Freeze': its DTSTART is no date": lambda: one("DTSTART:20270230T090000Z"),
    "'Freeze': it has no DTSTART": lambda: one(HOUR),
    "it ends before it begins": lambda: one(NINE, "DTEND:20270301T080000Z"),
    "does not define its time zone 'Office'": lambda: one("DTSTART;TZID=Office:20270301T090000"),
    "'RRULE:FREQ=OFTEN' cannot be read": lambda: one(NINE, HOUR, "RRULE:FREQ=OFTEN"),
    "it repeats oftener than hourly": lambda: one(NINE, HOUR, "RRULE:FREQ=SECONDLY"),
    "EXRULE is not supported": lambda: one(NINE, HOUR, "EXRULE:FREQ=DAILY"),
    "RANGE": lambda: one(NINE, HOUR, "RECURRENCE-ID;RANGE=THISANDFUTURE:20270301T090000Z"),
    "larger than the limit of 8388608 bytes": lambda: one(
        NINE, HOUR, "DESCRIPTION:" + "x" * 8 * MIB
    ),
    "more than 20,000 occurrences": lambda: many(30, "RRULE:FREQ=DAILY"),
    "more than 300,000 dates": lambda: one(NINE, HOUR, "RDATE:" + "20270302T090000Z," * 300_000),
    "repeat too many times": lambda: many(70, "RRULE:FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_feed_that_cannot_be_read_for_sure_is_refused(tmp_path: Path, cause: str) -> None:
    assert cause in refusal(tmp_path, in_file(tmp_path, REFUSED[cause]()))


def test_a_feed_at_the_limits_is_read(tmp_path: Path) -> None:
    text = many(40, "RRULE:FREQ=DAILY;COUNT=500")
    assert len(read(tmp_path, text.ljust(8 * MIB))) == 20_000


def test_a_download_may_be_redirected_and_compressed(lab: Lab) -> None:
    publisher = lab.fake(Publisher(gzip.compress(one(NINE, HOUR).encode())))
    publisher.headers = {"Content-Encoding": "gzip"}
    moved = Answer(302, headers={"Location": publisher.address})
    publisher.script = lambda request: moved if request.path == "/old" else None
    rows = rows_of(check(lab.directory, {"url": f"{publisher.url}/old"}))
    assert rows == [("2027-03-01T09:00:00Z", "2027-03-01T10:00:00Z", "Freeze")]


@pytest.mark.parametrize("compressed", [False, True])
def test_a_download_has_the_same_limit_of_size(lab: Lab, compressed: bool) -> None:
    publisher = lab.fake(Publisher(text := one(NINE, HOUR).ljust(9 * MIB)))
    if compressed:
        publisher.text = gzip.compress(text.encode(), 1)
        publisher.headers = {"Content-Encoding": "gzip"}
    assert "it is larger than 8 MiB" in refusal(lab.directory, {"url": publisher.address})
