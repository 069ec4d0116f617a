"""Silences of one agent or of a list, acknowledging many, and what the link's page says."""

import re

import pytest

from e2e.paging.test_acknowledging import links
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.services import Webhook
from harness.services.paging import drain, fail, paging, recover


def silenced(server: Heartwatch) -> list[str]:
    return [one["agentId"] for one in server.get("/api/agents").json["agents"] if one["silenced"]]


@pytest.mark.parametrize("match", ["db[1]", r"db\[1]"])
def test_a_match_that_is_an_agent_s_id_means_that_agent_alone(lab: Lab, match: str) -> None:
    hook = lab.fake(Webhook())
    server = lab.serve(paging(hook=hook))
    recover(server, "db[1]", "db1")
    assert server.command("silence", match, "1h").returncode == 0
    server.stop()
    server.start()
    fail(server, "db[1]", "db1")
    drain(server)
    assert [one["agentId"] for one in server.get("/api/notifications").json["notifications"]] == [
        "db1"
    ]
    assert server.get("/api/silences?agent=db1").json["silences"] == []
    for listing in "agents", "report":
        found = server.get(f"/api/{listing}?match=db%5B1%5D").json["agents"]
        assert [one["agentId"] for one in found] == ["db[1]"]


def test_silencing_twice_leaves_one_which_can_be_lifted(lab: Lab) -> None:
    server = lab.serve()
    recover(server, "db[1]", "db1", "web")
    pairs: list[list[dict[str, object]]] = [
        [{"match": "*b"}] * 2,
        [{"match": "db[1]"}, {"agents": ["db[1]"]}],
    ]
    for spellings in pairs:
        first, second = (
            server.request("POST", "/api/silences", spelling | {"duration": hours * 3600}).json
            for hours, spelling in enumerate(spellings, 1)
        )
        assert server.get("/api/silences").json["silences"] == [second]
        assert second["endsAt"] > first["endsAt"] and len(silenced(server)) == 1
        assert server.request("DELETE", f"/api/silences/{first['id']}").status == 200
        assert silenced(server) == []


@pytest.mark.parametrize(
    ("first", "second", "again", "left"),
    [
        ("ann", "bob", {"duration": "1m"}, ["long", "new"]),
        ("ann", "bob", {"duration": "9h"}, ["long", "new"]),
        ("ann", "unnamed", {"duration": "1m"}, ["long", "new"]),
        ("ann", "ann", {"duration": "1m"}, ["new"]),
        ("unnamed", "unnamed", {"duration": "1m", "comment": "long"}, ["long", "long"]),
        ("unnamed", "unnamed", {"duration": "9h"}, ["long", "new"]),
        ("unnamed", "unnamed", {"duration": "9h", "comment": "long"}, ["long"]),
    ],
)
def test_a_silence_replaces_only_its_maker_s_own(
    lab: Lab, first: str, second: str, again: dict[str, str], left: list[str]
) -> None:
    tokens = [{"token": f"{name}-secret", "role": "admin", "name": name} for name in ("ann", "bob")]
    config = {"tokens": [*tokens, {"token": "unnamed-secret", "role": "admin"}]}
    server = lab.serve(config, token="ann-secret")
    recover(server, "db-1")
    for who, terms in (first, {"duration": "8h", "comment": "long"}), (second, again):
        body = {"match": "db-*", "comment": "new"} | terms
        added = server.request("POST", "/api/silences", body, f"{who}-secret").json
    assert [one["comment"] for one in server.get("/api/silences").json["silences"]] == left
    server.request("DELETE", f"/api/silences/{added['id']}", token="ann-secret")
    assert silenced(server) == (["db-1"] if len(left) == 2 else [])


def test_acting_on_a_selection_leaves_out_who_fell_since(lab: Lab) -> None:
    hook = lab.fake(Webhook())
    server = lab.serve(paging(hook=hook))
    many = [f"web-{number:03}" for number in range(450)]
    fail(server, *many, "db")
    recover(server, "web-well")
    server.request("POST", "/api/agents/web-000/ack")
    to_take = server.get("/api/selection?q=web&for=acknowledge").json["agents"]
    to_hush = server.get("/api/selection?q=web&for=silence").json["agents"]
    assert (sorted(to_take), sorted(to_hush)) == (many[1:], [*many, "web-well"])

    fail(server, "web-new")
    recover(server, "web-001")
    taken = server.request("POST", "/api/acknowledgements", {"agents": to_take}).json
    assert (taken["acknowledged"], taken["recovered"], taken["agents"]) == (448, 1, many[2:])
    left = server.get("/api/selection?for=acknowledge").json["agents"]
    assert left == ["web-new", "db"]

    silence = server.request("POST", "/api/silences", {"agents": to_hush, "duration": "1h"}).json
    assert (silence["match"], silence["agentCount"]) == (None, 451)
    server.kill()
    server.start()
    assert silenced(server) == sorted(to_hush)
    fail(server, "web-well")
    assert server.agent("web-well")["alert"]["told"] == []
    server.request("DELETE", f"/api/silences/{silence['id']}")
    drain(server)
    assert [one["state"] for one in server.agent("web-well")["alert"]["told"]] == ["delivered"]


@pytest.mark.parametrize("route", ["acknowledgements", "silences"])
def test_a_bad_list_changes_nothing(lab: Lab, route: str) -> None:
    server = lab.serve()
    fail(server, "etl")
    lists: list[object] = [[], "etl", ["etl", 7], ["etl", "a/b"], ["etl"] * 100_001]
    for agents in lists:
        length = {"duration": "1h"} if route == "silences" else {}
        reply = server.request("POST", f"/api/{route}", {"agents": agents, **length})
        assert reply.status == 400 and reply.json["error"].startswith("agents: "), reply.text
    assert server.agent("etl")["alert"]["hold"] is None


def test_the_link_s_page_says_what_is_true_now(lab: Lab) -> None:
    hook = lab.fake(Webhook())
    tokens = [{"token": "secret", "role": "admin", "name": "<night>"}]
    server = lab.serve({**paging(hook=hook), "tokens": tokens}, token="secret")

    def page(link: str, method: str = "GET") -> tuple[int, str, bool]:
        reply = server.request(method, link)
        assert 'href="../../#agent=etl"' in reply.text
        [heading] = re.findall("<h1>(.*)</h1>", reply.text)
        return reply.status, re.sub("<.*?>", "", heading), "<button" in reply.text

    for _ in range(3):
        recover(server, "etl")
        fail(server, "etl")
        drain(server)
    first, _, flapping = links(hook)
    assert page(flapping) == (200, "etl is down", True)
    assert page(first, "POST") == (404, "etl is down again", False)
    recover(server, "etl")
    assert page(flapping) == (200, "etl has recovered", True)
    assert page(first) == (404, "etl has recovered", False)

    fail(server, "etl")
    server.request("POST", "/api/agents/etl/ack", token="secret")
    assert page(flapping) == (200, "etl is acknowledged", False)
    assert "by &lt;night&gt;" in server.request("GET", flapping).text
    server.request("POST", "/api/agents/etl/pause", token="secret")
    assert page(flapping) == (404, "etl is paused", False)
    server.request("DELETE", "/api/agents/etl", token="secret")
    assert page(first) == (404, "etl has been archived", False)
    assert "etl" not in server.request("GET", first[:-1]).text
