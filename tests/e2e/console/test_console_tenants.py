"""Nothing that the status page asks for tells a tenant of another."""

import re

import pytest

from harness.fake import Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.services.paging import drain, fail, step
from harness.wait import eventually

READS = [
    "overview",
    "overview?cause=acme-1",
    "selection?for=silence",
    "agents/acme-1",
    "agents",
    "archived",
    "silences",
    "report/summary",
]


@pytest.fixture
def server(lab: Lab) -> Heartwatch:
    """`acme-1` is behind a gateway of the rival's, which the rival has acknowledged."""
    hook = lab.fake(Fake())
    names = ("acme", "rival")
    config = {
        "receivers": {name: {"type": "slack", "url": hook.url} for name in ("ops", *names)},
        "tenants": {name: {"agents": [f"{name}-*", "both"], "notify": [name]} for name in names},
        "tokens": [{"token": one, "role": "admin", "tenant": one, "name": one} for one in names],
        "agents": [
            {"match": "acme-1", "threshold": "100ms", "depends_on": "rival-gateway"},
            {"id": "both", "escalation": [step("ops"), step("rival", after="1h")]},
        ],
    }
    started = lab.serve(config, {"HEARTWATCH_ADMIN_TOKEN": "operator"}, "operator")
    fail(started, "rival-gateway", "rival-old", "rival-[x]", "both")
    started.beat("acme-1")
    eventually(lambda: bool(started.agent("acme-1")["alert"]), "acme-1 to fall silent")
    drain(started)
    started.request("POST", "/api/agents/rival-gateway/ack", token="rival")
    started.request("DELETE", "/api/agents/rival-old", token="rival")
    started.request("POST", "/api/silences", {"match": "*", "duration": "1h"}, "rival")
    return started


def test_no_answer_names_or_counts_another_tenant_s(server: Heartwatch) -> None:
    assert "rival" in server.get("/api/agents/acme-1").text
    server.token = "acme"
    for path in READS:
        assert not re.search("rival", server.get(f"/api/{path}").text), path
    overview = server.get("/api/overview").json
    assert (overview["counts"]["all"], overview["incidents"]["total"]) == (2, 2)
    assert (overview["fleet"]["down"], overview["fleet"]["explained"]) == (2, 0)
    totals = server.get("/api/report/summary").json["totals"]
    assert (totals["agents"], totals["incidents"]) == (2, 2)
    for probe in "q=rival", "q=tenant%3Drival", "tenant=rival", "cause=rival-gateway":
        assert server.get(f"/api/overview?{probe}").json["counts"]["all"] == 0, probe
    assert server.get("/api/report/summary?match=rival-gateway").json["agents"] == []


def test_a_tenant_acts_only_on_what_is_its_alone(server: Heartwatch) -> None:
    server.token = "acme"
    assert server.get("/api/selection?for=silence").json == {"agents": ["acme-1"], "shared": 1}
    assert [server.agent(one)["mayControl"] for one in ("acme-1", "both")] == [True, False]
    for route in "acknowledgements", "silences":
        terms: dict[str, object] = {"duration": 60} if route == "silences" else {}
        # One that exists and one that does not are refused alike.
        refusals = {
            server.request(
                "POST", f"/api/{route}", terms | {"agents": ["acme-1", other]}, "acme"
            ).text
            for other in ("both", "rival-gateway", "rival-none")
        }
        assert len(refusals) == 1 and "not all are this tenant's alone" in refusals.pop()

    for match in "rival-[x]", "*":
        added = server.request("POST", "/api/silences", {"match": match, "duration": 60}, "acme")
        assert added.json["agentCount"] is None
    server.token = "rival"
    assert len(server.get("/api/silences").json["silences"]) == 1
