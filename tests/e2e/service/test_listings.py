"""Reading and steering the fleet through the API: agents, events, notifications and silences."""

from datetime import datetime
from typing import Any

import pytest

from harness.fake import Answer, Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import eventually


@pytest.fixture
def hook(lab: Lab) -> Fake:
    return lab.fake(Fake())


@pytest.fixture
def server(lab: Lab, hook: Fake) -> Heartwatch:
    return lab.serve(
        {
            "agents": [{"match": "worker-*", "kind": "scale-to-zero", "threshold": "2ms"}],
            "receivers": {"hook": {"type": "webhook", "url": hook.url}},
        }
    )


def seconds_between(earlier: str, later: str) -> float:
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()


def pages_of(server: Heartwatch, name: str, query: str) -> list[list[str]]:
    """The agent ids on each page of a listing."""
    pages, after = [], ""
    while after is not None:
        page = server.get(f"/api/{name}?{query}&after={after}").json
        pages.append([item["agentId"] for item in page[name]])
        after = page["next"]
    return pages


def test_an_agent_shows_what_it_reported(server: Heartwatch) -> None:
    server.beat_all([{"agent_id": "café 1", "type": "started"}] * 12)
    server.beat(
        "café 1", status="degraded", consecutive_failures=2, last_success=1_700_000_000, version="7"
    )
    agent = server.agent("café 1")
    expected = {
        "agentId": "café 1",
        "kind": "always-on",
        "heartbeatStatus": "ok",
        "restartsInWindow": 12,
        "reportedStatus": "degraded",
        "consecutiveFailures": 2,
        "lastSuccessAt": "2023-11-14T22:13:20Z",
        "version": "7",
    }
    assert {key: agent[key] for key in expected} == expected
    assert seconds_between(agent["lastHeartbeatAt"], agent["deadlineAt"]) == 600
    assert len(agent["recentStartsAt"]) == 10
    alert = agent["alert"]
    assert (alert["reason"], alert["acknowledged"], alert["silenced"]) == (
        "crashloop",
        False,
        False,
    )
    assert alert["since"] == server.events()[0]["at"]


def test_agents_can_be_filtered(server: Heartwatch) -> None:
    for agent in ("api-1", "human-on-call", "worker-1"):
        server.beat(agent)
    server.beat("api-2", status="failed")
    server.beat("db", consecutive_failures=4)
    eventually(lambda: bool(server.agent("worker-1")["state"] == "idle"), "the worker to idle")
    for query, expected in {
        "state=down": ["api-2", "db"],
        "state=idle,down": ["api-2", "db", "worker-1"],
        "status=down": ["worker-1"],
        "kind=presence": ["human-on-call"],
        "reason=consecutive-failures": ["db"],
        "match=api-*": ["api-1", "api-2"],
        "match=api-*&state=up": ["api-1"],
        "q=ON-C": ["human-on-call"],
        "match=nobody": [],
    }.items():
        assert pages_of(server, "agents", query) == [expected], query


@pytest.mark.parametrize("name", ["agents", "events", "notifications"])
def test_paging_gives_each_item_once_in_order(server: Heartwatch, name: str) -> None:
    server.beat_all([{"agent_id": agent, "status": "failed"} for agent in "abcd"])
    only_down = "&state=down" if name == "agents" else ""
    assert pages_of(server, name, f"limit=3{only_down}") == [["a", "b", "c"], ["d"]]
    assert pages_of(server, name, f"limit=2{only_down}") == [["a", "b"], ["c", "d"]]


def test_a_page_holds_a_thousand_agents_by_default(server: Heartwatch) -> None:
    ids = [f"pod-{number:04}" for number in range(2100)]
    server.beat_all([{"agent_id": agent} for agent in reversed(ids)])
    assert pages_of(server, "agents", "match=pod-*") == [ids[:1000], ids[1000:2000], ids[2000:]]


def test_events_tell_each_transition_once(server: Heartwatch) -> None:
    server.beat("other", status="failed")
    server.beat("etl", status="failed")
    failed_at = server.agent("etl")["lastHeartbeatAt"]
    server.beat("etl", consecutive_failures=9)
    for _ in range(2):
        assert server.request("POST", "/api/agents/etl/ack").status == 200
    assert server.agent("etl")["alert"]["acknowledged"]
    server.beat("etl")

    down, acknowledged, recovered = server.events("etl")
    assert down == {
        "id": 2,
        "type": "AGENT_DOWN",
        "stream": "etl!watchdog",
        "at": failed_at,
        "agentId": "etl",
        "lastHeartbeatAt": failed_at,
        "staleSeconds": 0,
        "reason": "failed",
    }
    assert (acknowledged["type"], recovered["type"]) == ("AGENT_ACKNOWLEDGED", "AGENT_RECOVERED")
    assert recovered["heartbeatRestoredAt"] == server.agent("etl")["lastHeartbeatAt"]
    assert server.agent("etl")["alert"] is None
    assert pages_of(server, "events", "order=newest&limit=3") == [["etl"] * 3, ["other"]]


def test_notifications_show_what_is_queued_and_who_was_told(server: Heartwatch, hook: Fake) -> None:
    def listed(query: str) -> list[Any]:
        return list(server.get(f"/api/notifications?{query}").json["notifications"])

    hook.script = lambda _: Answer(503)
    server.beat("etl", status="failed")
    [queued] = eventually(lambda: [n for n in listed("state=queued") if n["answer"]], "an attempt")
    assert (queued["receiver"], queued["notification"]) == ("hook", "down")
    assert ("503" in queued["answer"], queued["finishedAt"]) == (True, None)

    hook.script = lambda _: None
    eventually(lambda: not listed("state=queued"), "the queue to empty")
    [told] = listed("agent=etl")
    assert (told["state"], told["attempts"]) == ("delivered", len(hook.requests))
    assert ("200" in told["answer"], told["eventId"]) == (True, server.events()[0]["id"])
    assert listed("agent=other") == []


def test_a_silence_outlives_a_crash_and_holds_the_page_until_removed(
    server: Heartwatch, hook: Fake
) -> None:
    body = {"match": "db-*", "duration": "2h", "comment": "upgrade"}
    silence = server.request("POST", "/api/silences", body).json
    assert (silence["match"], silence["comment"]) == ("db-*", "upgrade")
    assert seconds_between(silence["createdAt"], silence["endsAt"]) == 7200
    server.kill()
    assert server.start().get("/api/silences").json["silences"] == [silence]

    server.beat("db-1", status="failed")
    assert server.agent("db-1")["alert"]["silenced"]
    assert pages_of(server, "events", "") == [["db-1"]]
    assert pages_of(server, "notifications", "") == [[]]

    assert server.request("DELETE", f"/api/silences/{silence['id']}").status == 200
    assert hook.wait_for(1)[0].json["agentId"] == "db-1"
    assert server.get("/api/silences").json["silences"] == []


def test_a_silence_that_ends_is_no_longer_listed(server: Heartwatch) -> None:
    assert server.request("POST", "/api/silences", {"match": "*", "duration": "50ms"}).status == 200
    eventually(lambda: not server.get("/api/silences").json["silences"], "the silence to end")


def test_an_archived_agent_leaves_and_comes_back_afresh(server: Heartwatch, hook: Fake) -> None:
    server.beat("pod", status="failed", version="1")
    hook.wait_for(1)
    assert server.request("DELETE", "/api/agents/pod").status == 200
    assert hook.wait_for(2)[1].json["notification"] == "archived"
    assert 'agent="pod"' not in server.get("/metrics").text
    server.kill()
    assert server.start().request("GET", "/api/agents/pod").status == 404

    server.beat("pod")
    assert (server.agent("pod")["alert"], server.agent("pod")["version"]) == (None, None)
    assert [event["type"] for event in server.events("pod")] == ["AGENT_DOWN", "AGENT_ARCHIVED"]


def test_a_mistaken_request_is_refused_with_its_cause(lab: Lab) -> None:
    server = lab.serve({"agents": [{"id": "etl"}]})
    for line, body, status, cause in [
        ("GET /api/agents?state=dead", None, 400, "state: expected"),
        ("GET /api/agents?stat=down", None, 400, "unknown query parameter"),
        ("GET /api/agents?limit=0", None, 400, "limit"),
        ("GET /api/events?after=yesterday", None, 400, "after"),
        ("GET /api/notifications?state=lost", None, 400, "state"),
        ("GET /api/agents/ETL", None, 404, "no such agent"),
        ("POST /api/agents/nobody/ack", None, 404, "no such agent"),
        ("POST /api/agents/etl/ack", None, 409, "not down"),
        ("DELETE /api/agents/etl", None, 409, "remove it from the configuration"),
        ("POST /api/silences", {"duration": "1h"}, 400, "match"),
        ("POST /api/silences", {"match": "etl"}, 400, "duration"),
        ("POST /api/silences", {"match": "etl", "duration": 0}, 400, "duration"),
        ("DELETE /api/silences/1", None, 404, "no such silence"),
        ("GET /api/heartbeats", None, 405, "POST"),
        ("GET /api/nothing", None, 404, "no such route"),
    ]:
        method, path = line.split()
        reply = server.request(method, path, body)
        assert (reply.status, cause in reply.json["error"]) == (status, True), (line, reply.text)


def test_a_filter_by_state_follows_each_change_and_a_restart(lab: Lab) -> None:
    server = lab.serve()

    def check(down: str, paused: str) -> None:
        for query, ids in [("state=down", down), ("state=paused", paused), ("reason=failed", down)]:
            listed = server.get(f"/api/agents?{query}").json["agents"]
            assert "".join(agent["agentId"] for agent in listed) == ids, query

    server.beat_all([{"agent_id": agent, "status": "failed"} for agent in "abcde"])
    check("abcde", "")
    server.beat("a")
    for agent in "abc":
        server.request("POST", f"/api/agents/{agent}/pause")
    server.request("DELETE", "/api/agents/d")
    check("e", "abc")
    server.request("POST", "/api/agents/a/resume")
    server.beat("b", status="failed")
    check("be", "c")
    server.kill()
    server.start()
    check("be", "c")


@pytest.mark.parametrize("limit", [249, 250, 251, 500])
def test_pages_of_chosen_fields_have_every_agent_once(server: Heartwatch, limit: int) -> None:
    ids = [f"n-{number:03}" for number in range(750)]
    server.beat_all([{"agent_id": id, "version": 'é"1'} for id in ids])
    listed, after = [], ""
    while after is not None:
        page = server.get(
            f"/api/agents?match=n-*&fields=version,agentId&limit={limit}&after={after}"
        )
        listed += page.json["agents"]
        after = page.json["next"]
    assert listed == [{"agentId": id, "version": 'é"1'} for id in ids]
    checks = server.get("/api/v3/checks/").json["checks"]
    assert [check["slug"] for check in checks if check["slug"].startswith("n-")] == ids
    refused = server.request("GET", "/api/agents?fields=agentid")
    assert refused.status == 400 and "agentId" in refused.text
