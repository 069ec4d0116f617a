"""What the status page is drawn from: counts, incidents in order, and who has each."""

import gzip
import json
from typing import Any
from urllib.parse import urlencode

import pytest

from harness.fake import Answer, Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.services.paging import drain, fail, step
from harness.wait import eventually


def overview(server: Heartwatch, **query: object) -> Any:
    return server.get(f"/api/overview?{urlencode(query)}").json


def ids(page: Any) -> list[str]:
    return [item["agentId"] for item in page["items"]]


def shown(server: Heartwatch, **query: object) -> list[str]:
    answer = overview(server, **query)
    return sorted(ids(answer["incidents"]) + ids(answer["others"]))


def test_a_storm_is_paged_through_newest_first(lab: Lab) -> None:
    server = lab.serve()
    fallen = [f"a-{number * 37 % 620:03}" for number in range(620)]
    fail(server, *fallen)

    pages = [overview(server, limit=250)["incidents"]]
    fail(server, "a-meanwhile")
    eventually(lambda: int(overview(server)["fleet"]["down"]) == 621, "the newest to show")
    while pages[-1]["next"]:
        pages.append(overview(server, limit=250, older=pages[-1]["next"])["incidents"])
    assert [agent for page in pages for agent in ids(page)] == fallen[::-1]
    assert [page["skipped"] for page in pages] == [0, 251, 501]
    back = overview(server, limit=250, older=pages[2]["previous"])["incidents"]
    assert ids(back) == ids(pages[1])
    # All that was past a cursor may have recovered.
    assert ids(overview(server, limit=2, older=1)["incidents"]) == fallen[1::-1]


def test_each_count_is_what_its_filter_shows(lab: Lab) -> None:
    overdue = [{"match": "due-*", "interval": "1ms", "grace": "1h"}]
    server = lab.serve(
        {"agents": [*overdue, {"id": "unheard"}, {"match": "*nap", "kind": "presence"}]}
    )
    for agent in "due-late", "due-running", "due-paused", "well":
        server.beat(agent)
    server.beat("due-running", type="run-started")
    server.beat("due-nap", type="stopped")
    server.beat_all([{"agent_id": "loop", "type": "started"}] * 4)
    fail(server, "due-failed", "taken")
    server.request("POST", "/api/agents/due-paused/pause")
    server.request("POST", "/api/agents/taken/ack")

    for search in "", "due":
        answer = overview(server, q=search)
        for show, count in answer["counts"].items():
            assert len(shown(server, q=search, show="" if show == "all" else show)) == count, show
        for reason, row in answer["reasons"].items():
            assert len(shown(server, q=search, reason=reason)) == row["count"], reason
    assert shown(server, show="late") == ["due-late"]
    assert shown(server, show="unhandled") == ["due-failed", "loop"]
    assert server.get("/api/summary").json["late"] == 1
    [late] = server.get("/api/agents?condition=late").json["agents"]
    assert (late["agentId"], late["condition"]) == ("due-late", "late")


def test_the_search_takes_ids_names_tags_labels_reasons_and_tenants(lab: Lab) -> None:
    agents = [
        {"id": "db", "labels": {"team": "data"}, "name": "Main Ledger"},
        {"id": "etl", "labels": {"team": "database"}, "tags": "prod eu"},
    ]
    server = lab.serve({"agents": agents, "tenants": {"acme": {"agents": ["web"]}}})
    server.beat_all([{"agent_id": "web", "type": "started"}] * 4)
    for search, found in {
        "DATA": ["db", "etl"],
        "team=data": ["db"],
        "data  tag=prod": ["etl"],
        "tag=pro": [],
        "ledger main": ["db"],
        "Crashlooping": ["web"],
        "reason=crashloop": ["web"],
        "tenant=acme": ["web"],
        "=": [],
    }.items():
        assert shown(server, q=search) == found, search
    assert shown(server, tenant="acme") == ["web"]


def test_who_was_told_and_who_has_it_belong_to_the_incident(lab: Lab) -> None:
    hook, gone = lab.fake(Fake()), lab.fake(Fake())
    gone.script = lambda _: Answer(404)
    urls = {"ops": hook.url, "old": gone.url, "boss": hook.url}
    config = {
        "receivers": {name: {"type": "webhook", "url": url} for name, url in urls.items()},
        "defaults": {"escalation": [step("ops", "old"), step("boss", after="1h", urgency="loud")]},
        "tokens": [{"token": "secret", "role": "admin", "name": "night shift"}],
    }
    server = lab.serve(config, token="secret")
    fail(server, "first")
    drain(server)
    upcoming = server.agent("first")["alert"]["nextPage"]
    assert (upcoming["receivers"], upcoming["urgency"]) == (["boss"], "loud")
    server.request("POST", "/api/agents/first/ack", token="secret")
    fail(server, *(f"later-{number}" for number in range(60)))
    drain(server)
    server.stop()
    server.start()

    [item] = overview(server, q="first")["incidents"]["items"]
    alert = item["alert"]
    assert {one["receiver"]: one["state"] for one in alert["told"]} == {
        "ops": "delivered",
        "old": "refused",
    }
    assert alert["acknowledgement"]["by"] == "night shift"
    assert alert["nextPage"]["reminder"] and alert["nextPage"]["at"] == alert["hold"]["until"]


def test_a_cause_is_one_incident_with_all_behind_it(lab: Lab) -> None:
    agents = [
        {"id": "gateway"},
        {"match": "host", "threshold": "100ms", "depends_on": "gateway"},
        {"match": "svc-*", "threshold": "100ms", "depends_on": "host"},
    ]
    server = lab.serve({"agents": agents})
    fail(server, "gateway")
    server.beat_all([{"agent_id": one} for one in ["host", *(f"svc-{n}" for n in range(12))]])
    eventually(lambda: int(overview(server)["fleet"]["explained"]) == 13, "all to be behind it")

    answer = overview(server, show="down")
    [card] = answer["incidents"]["items"]
    assert (card["agentId"], card["explains"]["count"], answer["shown"]) == ("gateway", 13, 14)
    assert len(shown(server, cause="gateway")) == 13
    assert shown(server, q="svc-11") == ["svc-11"]

    everyone = server.get("/api/selection?for=acknowledge").json["agents"]
    reply = server.request("POST", "/api/acknowledgements", {"agents": everyone})
    assert (len(everyone), reply.json["acknowledged"], reply.json["covered"]) == (14, 1, 13)
    assert overview(server)["counts"]["unhandled"] == 0
    assert server.agent("svc-3")["alert"]["acknowledgement"]["detail"] == "through the API"


def test_what_an_admin_changes_shows_at_once_in_a_large_fleet(lab: Lab) -> None:
    server = lab.serve()
    server.beat_all([{"agent_id": f"a-{number}"} for number in range(20_000)])
    assert overview(server)["counts"]["paused"] == 0
    server.request("POST", "/api/agents/a-1/pause")
    assert overview(server)["counts"]["paused"] == 1


def test_the_overview_is_compressed_for_those_who_ask(lab: Lab) -> None:
    server = lab.serve()
    fail(server, "etl")
    reply = server.request("GET", "/api/overview", headers={"Accept-Encoding": "gzip"})
    assert reply.headers["Content-Encoding"] == "gzip"
    assert ids(json.loads(gzip.decompress(reply.body))["incidents"]) == ["etl"]


def test_archived_agents_are_found_until_they_come_back(lab: Lab) -> None:
    server = lab.serve()
    for agent in "twice", "back", "old-1", "old-2", "twice":
        server.beat(agent)
        server.request("DELETE", f"/api/agents/{agent}")
    fail(server, "back")

    def archived(query: str) -> tuple[list[str], object]:
        page = server.get(f"/api/archived?{query}").json
        return [event["agentId"] for event in page["archived"]], page["next"]

    assert archived("") == (["twice", "old-2", "old-1"], None)
    first, cursor = archived("q=OLD&limit=1")
    assert (first, archived(f"q=OLD&after={cursor}")) == (["old-2"], (["old-1"], None))


@pytest.mark.parametrize(
    "path, cause",
    [
        ("overview?show=sad", "show: expected one of down"),
        ("overview?older=x", "older: expected an id"),
        ("overview?state=down", "unknown query parameter"),
        ("overview?q=" + "a+" * 21, "q: expected at most 20 words"),
        ("selection?show=down", "for: expected acknowledge or silence"),
        ("schedule", "expected either cron or on_calendar"),
        ("schedule?cron=61+*+*+*+*", "cron: minute '61'"),
        ("schedule?cron=0+0+L+*+*&scheduler=kubernetes", "cron: day of month"),
        ("schedule?on_calendar=daily&timezone=Oslo", "timezone: unknown time zone"),
        ("report/summary?timezone=Oslo", "timezone: unknown time zone"),
    ],
)
def test_a_bad_query_names_its_cause(lab: Lab, path: str, cause: str) -> None:
    reply = lab.serve().request("GET", f"/api/{path}")
    assert reply.status == 400 and reply.json["error"].startswith(cause), reply.text
