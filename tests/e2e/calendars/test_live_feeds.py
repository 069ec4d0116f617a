"""A running heartwatch follows a feed, and publishes each rotation as one."""

from datetime import datetime, timedelta, timezone
from typing import Any
from urllib.parse import quote, urlsplit

import icalendar  # type: ignore
import pytest

from e2e.calendars.feeds import SECRET, Publisher, feed, going_on
from e2e.faults.watch import Pager
from harness.fake import Answer
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import eventually

MEMBERS = ["phone-1", "phone-2", "phone-3"]


def rotation_of(server: Heartwatch) -> dict[str, Any]:
    [rotation] = server.get("/api/rotations").json["rotations"]
    return dict(rotation)


class Team:
    """Three members, whose rota is a feed, and the operator of heartwatch."""

    def __init__(self, lab: Lab, text: str) -> None:
        self.publisher = lab.fake(Publisher(text))
        self.pagers = {name: lab.fake(Pager()) for name in ["operator", *MEMBERS]}
        self.server = lab.serve(
            {
                "receivers": {name: pager.receiver for name, pager in self.pagers.items()},
                "calendars": {"rota": {"url": "${ROTA_URL}", "refresh": "100ms"}},
                "rotations": {"payments": {"members": MEMBERS, "calendar": "rota"}},
                "agents": [{"match": "job-*", "escalation": [{"notify": "payments"}]}],
                "self": {"escalation": [{"notify": "operator"}]},
            },
            {"ROTA_URL": self.publisher.address},
        ).await_ready()

    def await_on_call(self, *members: str) -> None:
        eventually(
            lambda: tuple(rotation_of(self.server)["now"]["members"]) == members, f"{members}"
        )

    def assert_pages(self, agent: str, *members: str) -> None:
        """The agent fails and recovers, which they alone hear of."""
        self.server.beat(agent, status="failed")
        for member in members:
            self.pagers[member].expect(agent, "down")
        self.server.beat(agent)
        for member in members:
            self.pagers[member].expect(agent, "down", "recovered")
        assert [name for name, pager in self.pagers.items() if pager.about(agent)] == list(members)


def test_titles_name_who_is_paged_and_a_hole_pages_all(lab: Lab) -> None:
    team = Team(lab, going_on("On call: Phone 2"))
    team.await_on_call("phone-2")
    team.assert_pages("job-1", "phone-2")

    team.publisher.text = going_on("phone-1 and phone-3")
    team.await_on_call("phone-1", "phone-3")
    team.assert_pages("job-2", "phone-1", "phone-3")

    team.publisher.text = going_on("Summer party")
    team.await_on_call(*MEMBERS)
    assert rotation_of(team.server)["now"]["hole"]
    team.assert_pages("job-3", *MEMBERS)


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_the_last_good_copy_outlasts_a_broken_feed_and_a_restart(lab: Lab) -> None:
    team = Team(lab, going_on("phone-2"))
    server, operator = team.server, team.pagers["operator"]
    team.await_on_call("phone-2")

    team.publisher.text = going_on("phone-1").removesuffix("END:VCALENDAR\r\n")
    operator.expect("heartwatch", "down")
    trouble = "the calendar rota cannot be read, and its last copy stays in force: it is cut short"
    assert trouble in str(operator.about("heartwatch"))
    team.assert_pages("job-1", "phone-2")

    # Some servers quote the address in their errors.
    team.publisher.script = lambda request: Answer(404, f"{request.path} was not found")
    eventually(lambda: str(rotation_of(server)["problem"]) == "HTTP 404", "the new cause")
    team.publisher.stop()
    assert server.stop() == 0
    server.start().await_ready()
    team.assert_pages("job-2", "phone-2")

    team.publisher.text, team.publisher.script = going_on("phone-3"), lambda _: None
    team.publisher.start()
    team.await_on_call("phone-3")
    eventually(lambda: operator.notices("heartwatch")[-1] == "recovered", "the trouble to end")

    paths = "/api/rotations", "/api/events", "/api/notifications", "/api/agents", "/metrics"
    shown = [server.log, *(server.get(path).text for path in paths), str(server.stored())]
    shown += [str(request.body) for pager in team.pagers.values() for request in pager.requests]
    assert "the calendar rota cannot be read: HTTP 404" in server.log
    assert not [text for text in shown if SECRET in text]


def test_a_feed_that_was_never_read_pages_all_members_and_the_operator(lab: Lab) -> None:
    team = Team(lab, "<!doctype html><title>Sign in</title>")
    team.assert_pages("job-1", *MEMBERS)
    team.pagers["operator"].expect("heartwatch", "down")
    assert "and is empty: it is not iCalendar" in str(team.pagers["operator"].about("heartwatch"))


def test_an_event_in_a_file_is_a_maintenance_window(lab: Lab) -> None:
    file, pager = lab.directory / "freeze.ics", lab.fake(Pager())
    file.write_text(going_on("Freeze"))
    server = lab.serve(
        pager.config(
            calendars={"freeze": {"file": str(file), "refresh": "100ms"}},
            maintenance=[{"match": "db-*", "calendar": "freeze"}],
        )
    )
    eventually(lambda: "the calendar freeze has 1 event" in server.log, "the file to be read")
    server.beat("db-1", status="failed")
    server.beat("web-1", status="failed")
    pager.expect("web-1", "down")
    assert pager.about("db-1") == []

    file.write_text(feed())
    pager.expect("db-1", "down")


def test_a_rotations_feed_is_read_back_by_icalendar(lab: Lab) -> None:
    # No name may hold a line break. icalendar misreads an escaped backslash before an n.
    name = "pay;ments, \\ ü"
    members = ["plain", 'a;b,c\\d"e":<b>', "x;END:VEVENT,BEGIN:VEVENT", "電話" * 15]
    first = datetime.now(timezone.utc) - timedelta(days=30)
    rotation = {
        "members": [{member: "pager"} for member in members],
        "every": "1w",
        "from": f"{first:%F} 09:00",
        "timezone": "Europe/Berlin",
    }
    server = lab.serve(lab.fake(Pager()).config(rotations={name: rotation}))
    listed = rotation_of(server)

    def events_at(query: str) -> list[Any]:
        reply = server.get(urlsplit(listed["feedUrl"]).path + query)
        assert reply.headers["Content-Type"] == "text/calendar; charset=utf-8"
        lines = reply.body.split(b"\r\n")
        assert all(len(line) <= 75 and line.decode().isprintable() for line in lines)
        calendar = icalendar.Calendar.from_ical(reply.body)
        assert set(calendar) == {"VERSION", "PRODID", "X-WR-CALNAME"}
        for one in calendar.subcomponents:
            assert set(one) == {"UID", "DTSTAMP", "DTSTART", "DTEND", "SUMMARY", "TRANSP"}
        return list(calendar.subcomponents)

    events = events_at("")
    assert len({one["UID"] for one in events}) == len(events) > 52
    titles = {(one["DTSTART"].dt, one["DTEND"].dt): one["SUMMARY"] for one in events}
    assert len(listed["shifts"]) >= len(members)
    for shift in listed["shifts"]:
        span = datetime.fromisoformat(shift["from"]), datetime.fromisoformat(shift["until"])
        assert titles[span] == f"{name}: {shift['members'][0]}"
    own = events_at(f"?member={quote(members[0])}")
    assert [one["UID"] for one in own] == [
        one["UID"] for one in events if "plain" in one["SUMMARY"]
    ]
