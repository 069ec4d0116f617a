"""The report of many agents together, and the preview of a schedule."""

from datetime import datetime
from urllib.parse import urlencode

import pytest

from harness.heartwatch import command
from harness.lab import Lab
from harness.past import set_clock, visit
from harness.services.paging import fail, recover


def near(value: float) -> object:
    """Starting takes a moment."""
    return pytest.approx(value, rel=0.02)


def test_days_are_the_zone_s_and_totals_are_of_all_agents(lab: Lab) -> None:
    server = lab.prepare({"defaults": {"threshold": "10w", "max_runtime": "1w"}})
    # In Oslo, 29 March 2026 has 23 hours.
    with visit(server, "2026-03-27T12:00Z"):
        recover(server, "db", "web", "job")
    with visit(server, "2026-03-28T22:00+01:00"):
        fail(server, "db")
        for _ in range(2):
            server.beat("job", type="run-started")
            server.beat("job", type="run-finished")
        server.beat("job", type="run-started")
    with visit(server, "2026-03-28T23:00+01:00"):
        server.request("POST", "/api/agents/db/ack")
        server.beat("job", type="run-finished")
    with visit(server, "2026-03-29T01:00+01:00"):
        recover(server, "db")
        server.request("POST", "/api/agents/web/pause")
    set_clock(server, datetime.fromisoformat("2026-04-01T00:00Z"))
    server.start()

    query = "from=2026-03-28&to=2026-03-31&timezone=Europe/Oslo&match=[dwj]*"
    report = server.get(f"/api/report/summary?{query}").json
    db, job, web = report["agents"]
    assert [day["date"][5:] for day in report["days"]] == ["03-28", "03-29", "03-30"]
    assert [1 - day["uptime"] for day in db["days"]] == [near(2 / 24), near(1 / 23), 0]
    assert [day["incidents"] for day in report["days"]] == [1, 0, 0]
    assert [day["uptime"] for day in web["days"]] == [1, 1, None]
    assert 1 - report["days"][1]["uptime"] == near(1 / (23 + 23 + 1))
    [outage] = db["outages"]
    assert datetime.fromisoformat(outage["to"]) > datetime.fromisoformat(outage["from"])

    totals = report["totals"]
    assert 1 - totals["uptime"] == near(3 / (71 + 71 + 25))
    assert totals["timeToAcknowledgeSeconds"] == near(3600)
    assert totals["timeToRecoverSeconds"] == near(3 * 3600)
    assert (totals["agents"], totals["incidents"], totals["runs"]) == (3, 1, 3)
    assert [one["agentId"] for one in report["slower"]] == [job["agentId"]] == ["job"]
    assert server.get(f"/api/report?{query}").json["agents"][0]["uptime"] == db["uptime"]


def test_the_totals_cover_more_agents_than_are_read_at_once(lab: Lab) -> None:
    server = lab.serve()
    recover(server, *(f"a-{number:04}" for number in range(5100)))
    fail(server, "a-5099")
    report = server.get("/api/report/summary?limit=2&match=a-*").json
    assert (report["totals"]["agents"], report["totals"]["incidents"]) == (5100, 1)
    assert [one["agentId"] for one in report["agents"]] == ["a-5099", "a-0000"]


def test_the_preview_gives_the_runs_that_a_check_is_then_held_to(lab: Lab) -> None:
    settings = {"cron": "30 2 29 2 *", "timezone": "Asia/Tokyo", "scheduler": "debian"}
    server = lab.serve({"agents": [{"id": "leap", **settings}]})
    preview = server.get(f"/api/schedule?limit=3&{urlencode(settings)}").json
    printed = command("schedule", settings["cron"], "--timezone", "Asia/Tokyo", "--count", 3)
    assert preview["nextRunsAt"] == printed.stdout.split()

    agent = server.agent("leap")
    assert agent["schedule"]["words"] == preview["words"] == "at 02:30 on the 29th of February"
    moments = agent["dueAt"], agent["schedule"]["nextRunAt"], preview["nextRunsAt"][0]
    assert len(set(map(datetime.fromisoformat, moments))) == 1
