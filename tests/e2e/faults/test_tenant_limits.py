"""Each limit on what a tenant's tokens can cost, under the caps of test_limits.py."""

import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import pytest

from e2e.faults.usage import capped
from e2e.faults.watch import Pager, assert_limit
from harness.client import Reply
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import eventually

TENANTS: dict[str, Any] = {"acme": {"max_agents": 2000, "receivers": "pager"}, "rival": {}}


@pytest.fixture
def pager(lab: Lab) -> Pager:
    return lab.fake(Pager())


def serve(lab: Lab, pager: Pager) -> Heartwatch:
    """A tenant's admin token is its name."""
    tokens = [{"token": name, "role": "admin", "tenant": name} for name in TENANTS]
    defaults = {"escalation": [{"notify": "pager"}]}
    config = pager.config(tenants=TENANTS, tokens=tokens, defaults=defaults)
    return lab.serve(config, {"HEARTWATCH_ADMIN_TOKEN": "operator"}, "operator")


@pytest.fixture
def server(lab: Lab, pager: Pager) -> Iterator[Heartwatch]:
    with capped(serve(lab, pager)) as started:
        yield started


def report(server: Heartwatch, packets: object, tenant: str = "acme") -> Reply:
    return server.request("POST", "/api/heartbeats", packets, tenant)


def declare(server: Heartwatch, name: str, **settings: object) -> Reply:
    return server.request("PUT", f"/api/agents/acme::{name}", settings, "acme")


def test_a_full_share_of_agents_pages_the_operator_until_there_is_room(
    server: Heartwatch, pager: Pager
) -> None:
    assert report(server, [{"agent_id": f"acme::{n}"} for n in range(2000)]).status == 200
    assert_limit(
        report(server, {"agent_id": "acme::more"}), "max_agents of the tenant acme is 2000"
    )
    assert report(server, {"agent_id": "rival::first"}, "rival").status == 200
    pager.expect("heartwatch", "down")
    assert "new agents are turned away" in str(pager.about("heartwatch"))
    assert server.request("DELETE", "/api/agents/acme::0", token="acme").status == 200
    pager.expect("heartwatch", "down", "recovered")


def test_a_full_share_of_memory_stops_growth_and_loses_no_failure(
    server: Heartwatch, pager: Pager
) -> None:
    declared = {"failure_words": [f"{n}".ljust(120, "x") for n in range(256)]}
    for first in range(0, 900, 30):
        packets = [{"agent_id": f"acme::{first + n}", "declare": declared} for n in range(30)]
        reply = report(server, packets)
    assert_limit(reply, "MiB that max_agents of the tenant acme allows")
    assert report(server, {"agent_id": "rival::first", "declare": declared}, "rival").status == 200
    assert report(server, {"agent_id": "acme::0", "status": "failed"}).json["accepted"] == 1
    pager.expect("acme::0", "down")
    pager.expect("heartwatch", "down")


def test_silences_are_limited_for_each_tenant(server: Heartwatch) -> None:
    def silence(tenant: str = "acme", **coverage: object) -> Reply:
        return server.request("POST", "/api/silences", coverage | {"duration": "1h"}, tenant)

    assert silence(agents=[f"acme::{n}" for n in range(10_000)]).status == 200
    assert_limit(silence(agents=["acme::more"]), "10000 agents for a tenant")
    for number in range(4):
        assert silence(match=f"*{number}".ljust(75, "x")).status == 200
    assert_limit(silence(match="*"), "300 bytes")
    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(lambda n: silence(match=f"acme::{n}").status, range(995))) == {200}
    assert_limit(silence(match="acme::more"), "1000 silences")
    assert [silence(other, match="*").status for other in ("rival", "operator")] == [200, 200]


def test_a_declaration_is_taken_up_to_each_limit(server: Heartwatch) -> None:
    def steps(count: int) -> list[dict[str, str]]:
        return [{"after": f"{minutes}m", "notify": "pager"} for minutes in range(count)]

    def labels(count: int) -> dict[str, str]:
        return {f"label{number}": "x" for number in range(count)}

    def parents(count: int) -> list[str]:
        return [f"acme::{number}" for number in range(count)]

    step = {"notify": "pager"}
    rows: list[tuple[str, object, object, str]] = [
        ("description", "x" * 32_700, "x" * 32_768, "32 KiB"),
        ("failure_words", ["x"] * 256, ["x"] * 257, "256 items"),
        ("labels", labels(256), labels(257), "256 items"),
        ("escalation", steps(20), steps(21), "20 steps"),
        ("escalation", [step | {"repeat": "1m"}], [step | {"repeat": "59s"}], "1m"),
        ("cron", ["@daily"] * 10, ["@daily"] * 11, "10 expressions"),
        ("cron", "0," * 495 + "10 * * * *", "0," * 496 + "0 * * * *", "1000 bytes"),
        ("depends_on", parents(100), parents(101), "at most 100"),
    ]
    for key, most, more, words in rows:
        assert declare(server, "job", **{key: most}).status in (200, 201), key
        refusal = declare(server, "job", **{key: more})
        assert refusal.status == 400 and words in refusal.text, key


def test_the_most_words_are_sought_in_the_longest_output(server: Heartwatch, pager: Pager) -> None:
    words = {
        f"{kind}_words": [f"{'a' * 30}{kind}{number}!" for number in range(200)]
        for kind in ("failure", "success", "start")
    }
    assert declare(server, "job", **words).status == 201
    output = words["failure_words"][-1].ljust(1_000_000, "a")
    assert server.request("POST", "/ping/acme/job", output).status == 200
    pager.expect("acme::job", "down")
    assert "failure199!" in server.agent("acme::job")["message"]


def test_a_chain_is_refused_its_101st_ancestor_from_either_end(server: Heartwatch) -> None:
    def link(name: str, number: int) -> int:
        return declare(server, f"{name}{number}", depends_on=f"acme::{name}{number + 1}").status

    assert [link("down", number) for number in range(100, -1, -1)] == [201] * 100 + [400]

    assert [link("up", number) for number in range(100)] == [201] * 100
    assert declare(server, "up100").status == 201
    # Those behind a parent get their new ancestors a few at a time.
    eventually(lambda: int(server.agent("acme::up100")["dependents"]) == 100, "the whole chain")
    assert link("up", 100) == 400


def test_a_store_that_holds_a_deeper_chain_opens_serves_and_pages(lab: Lab, pager: Pager) -> None:
    length = 1800
    server = serve(lab, pager)

    def link(n: int) -> int:
        settings = {"threshold": "1s", "wait_for_first": True}
        return declare(server, f"n{n}", depends_on=f"acme::unlinked{n + 1}", **settings).status

    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(link, range(length))) == {201}
    assert server.stop() == 0
    with closing(sqlite3.connect(server.data_dir / "heartwatch.db")) as store, store:
        store.execute("UPDATE agents SET record = replace(record, 'unlinked', 'n')")

    with capped(server.start()):
        assert server.agent("acme::n0")["dependsOn"] == ["acme::n1"]
        server.beat_all([{"agent_id": f"acme::n{n}"} for n in reversed(range(length))])
        eventually(
            lambda: server.metrics()['heartwatch_agents{state="down"}'] >= length, "all down"
        )
        assert server.get("/api/overview").json["fleet"]["down"] >= length
        pager.wait_for(1)
