"""Tenants see and touch only their own agents, and share one record of those that they both list."""

import re

import pytest

from harness.fake import Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab

TENANTS = ("acme", "rival")
AGENTS = ("acme-1", "rival-1", "shared", "unlisted")


@pytest.fixture
def hooks(lab: Lab) -> dict[str, Fake]:
    return {name: lab.fake(Fake()) for name in ("operator", *TENANTS)}


@pytest.fixture
def server(lab: Lab, hooks: dict[str, Fake]) -> Heartwatch:
    """Every agent is down. A tenant's admin token and its receiver both bear its name."""
    config = {
        "external_url": "https://watch.example",
        "receivers": {name: {"type": "webhook", "url": hook.url} for name, hook in hooks.items()},
        "tenants": {
            name: {"agents": [f"{name}-*", "shared"], "notify": [name]} for name in TENANTS
        },
        "tokens": [{"token": name, "role": "admin", "tenant": name} for name in TENANTS],
    }
    started = lab.serve(config, {"HEARTWATCH_ADMIN_TOKEN": "operator"}, "operator")
    started.beat_all([{"agent_id": agent, "status": "failed"} for agent in AGENTS])
    return started


def test_a_tenant_reads_of_its_own_agents_only(server: Heartwatch) -> None:
    server.request("POST", "/api/silences", {"match": "rival-1", "duration": "1h"}, "rival")
    server.request("POST", "/api/silences", {"match": "unlisted", "duration": "1h"}, "operator")
    server.token = "acme"
    for name in ("agents", "events", "notifications"):
        items = server.get(f"/api/{name}").json[name]
        assert {item["agentId"] for item in items} == {"acme-1", "shared"}, name
    assert [row["agentId"] for row in server.get("/api/report").json["agents"]] == [
        "acme-1",
        "shared",
    ]
    assert set(re.findall('agent="(.*?)"', server.get("/metrics").text)) == {"acme-1", "shared"}
    assert server.metrics()['heartwatch_agents{state="down"}'] == 2
    assert server.get("/api/summary").json["states"] == {"up": 0, "idle": 0, "down": 2, "paused": 0}
    assert server.events("rival-1") == []
    for path in ("/metrics", "/api/summary", "/api/notifications", "/api/silences"):
        assert not re.search("rival|unlisted", server.get(path).text), path


def test_a_tenant_is_not_shown_an_escalation_to_another(lab: Lab, hooks: dict[str, Fake]) -> None:
    config = {
        "receivers": {"rival": {"type": "webhook", "url": hooks["rival"].url}},
        "tenants": {"acme": {"agents": "shared"}, "rival": {"agents": "shared", "notify": "rival"}},
        "agents": [{"id": "shared", "escalation": [{"notify": "rival"}]}],
        "tokens": [{"token": name, "role": "read", "tenant": name} for name in TENANTS],
    }
    server = lab.serve(config)
    answers = [server.request("GET", "/api/agents/shared", token=name).text for name in TENANTS]
    assert ["rival" in answer for answer in answers] == [False, True]


def test_a_tenant_pages_through_its_own_items_without_empty_pages(server: Heartwatch) -> None:
    server.token = "rival"
    for name in ("agents", "events"):
        first = server.get(f"/api/{name}?limit=1").json
        last = server.get(f"/api/{name}?limit=1&after={first['next']}").json
        assert [item["agentId"] for item in first[name] + last[name]] == ["rival-1", "shared"]
        assert last["next"] is None


def test_another_tenants_agent_looks_like_none(server: Heartwatch) -> None:
    foreign, missing = (
        server.request("GET", f"/api/agents/rival-{number}", token="acme") for number in (1, 2)
    )
    assert (foreign.status, foreign.text) == (missing.status, missing.text)


def test_a_tenant_cannot_quieten_a_shared_agent(server: Heartwatch) -> None:
    for agent, status in (("shared", 403), ("acme-1", 200)):
        for method, path, body in [
            ("POST", f"/api/agents/{agent}/ack", None),
            ("POST", "/api/silences", {"match": agent, "duration": "1h"}),
            ("POST", "/api/heartbeats", {"agent_id": agent, "snooze": "1h"}),
            ("DELETE", f"/api/agents/{agent}", None),
        ]:
            assert server.request(method, path, body, "acme").status == status, (agent, path)
    assert [event["type"] for event in server.events("shared")] == ["AGENT_DOWN"]


def test_a_tenants_glob_silences_only_what_is_its_alone(server: Heartwatch) -> None:
    server.request("POST", "/api/silences", {"match": "*", "duration": "1h"}, "acme")
    assert [agent for agent in AGENTS if server.agent(agent)["alert"]["silenced"]] == ["acme-1"]


def test_a_foreign_item_spoils_no_other(server: Heartwatch) -> None:
    reply = server.request("POST", "/api/heartbeats", [{"agent_id": a} for a in AGENTS], "acme")
    assert (reply.status, [error["index"] for error in reply.json["errors"]]) == (400, [1, 3])
    assert [agent for agent in AGENTS if server.agent(agent)["alert"]] == ["rival-1", "unlisted"]


def test_liveness_is_fleet_wide_and_each_tenant_is_told_of_its_own(
    server: Heartwatch, hooks: dict[str, Fake]
) -> None:
    def told(receiver: str, count: int) -> list[str]:
        messages = [request.json for request in hooks[receiver].wait_for(count)]
        assert any("ackUrl" in message for message in messages) == (receiver == "operator")
        return sorted(f"{message['agentId']} {message['notification']}" for message in messages)

    assert told("operator", 4) == [f"{agent} down" for agent in AGENTS]
    server.request("POST", "/api/heartbeats", {"agent_id": "shared"}, "acme")
    for tenant in TENANTS:
        assert told(tenant, 3) == [f"{tenant}-1 down", "shared down", "shared recovered"]
        server.token = tenant
        types = [event["type"] for event in server.events("shared")]
        assert types == ["AGENT_DOWN", "AGENT_RECOVERED"]


def test_a_tenant_neither_reads_the_runs_of_others_nor_pauses_them(server: Heartwatch) -> None:
    server.beat_all([{"agent_id": id, "type": "run-finished", "output": id} for id in AGENTS])
    for method, route, statuses in [
        ("GET", "runs", [200, 404, 200, 404]),
        ("GET", "runs/1/output", [200, 404, 200, 404]),
        ("POST", "pause", [200, 404, 403, 404]),
        ("POST", "resume", [200, 404, 403, 404]),
    ]:
        replies = [
            server.request(method, f"/api/agents/{id}/{route}", None, "acme") for id in AGENTS
        ]
        assert [reply.status for reply in replies] == statuses, route


def test_a_slug_neither_takes_nor_blocks_the_pings_of_others(server: Heartwatch) -> None:
    server.beat("nightly", type="run-finished")
    for tenant in TENANTS:
        for slug in ("nightly", "weekly"):
            reply = server.request("PUT", f"/api/agents/{tenant}-{slug}", {"slug": slug}, tenant)
            assert reply.status == 201
    for path, status in (
        ("operator/nightly", 200),
        ("operator/weekly", 404),
        ("acme/nightly", 200),
    ):
        assert server.request("POST", f"/ping/{path}/fail").status == status, path
    failed = server.get("/api/agents?state=down&q=ly").json["agents"]
    assert [agent["agentId"] for agent in failed] == ["acme-nightly", "nightly"]
