"""An admin route refuses what it does not know, and a report does not."""

import pytest

from harness.lab import Lab

ORDERS: list[tuple[str, str, dict[str, object]]] = [
    ("POST", "/api/silences", {"match": "etl", "duration": "1h"}),
    ("POST", "/api/acknowledgements", {"agents": ["etl"], "shared": 0}),
    ("POST", "/api/agents/etl/ack", {}),
    ("POST", "/api/agents/etl/pause", {"manualResume": True}),
    ("POST", "/api/agents/etl/resume", {}),
    ("POST", "/api/agents/etl/key", {}),
    ("PUT", "/api/agents/etl", {"interval": "2h"}),
    ("POST", "/api/declarations", {"agents": [{"id": "etl", "interval": "3h"}]}),
    ("POST", "/-/reload", {}),
    ("DELETE", "/api/silences/1", {}),
    ("DELETE", "/api/agents/etl", {}),
]


def test_each_order_names_what_it_does_not_know_and_does_nothing(lab: Lab) -> None:
    server = lab.serve()
    server.request("PUT", "/api/agents/etl", {"interval": "1h"})
    server.beat("etl", status="failed")
    events = server.events()
    for method, path, body in ORDERS:
        for name in "beginsAt", "x-until":
            for reply in (
                server.request(method, path, body | {name: "2027-06-01"}),
                server.request(method, f"{path}?{name}=2027-06-01", body),
            ):
                assert reply.status == 400 and f"'{name}'" in reply.json["error"], path
    assert server.events() == events and server.get("/api/silences").json["silences"] == []
    for method, path, body in ORDERS:
        assert server.request(method, path, body).status == 200, path


@pytest.mark.parametrize("path", ["/api/routing?x=1", "/api/selection?for=silence&x=1"])
def test_an_admin_s_question_is_checked_too(lab: Lab, path: str) -> None:
    assert "unknown query parameter 'x'" in lab.serve().request("GET", path).json["error"]


def test_a_report_may_have_anything(lab: Lab) -> None:
    server = lab.serve()
    assert server.request("POST", "/api/heartbeats?x=1", {"agent_id": "a", "x": 1}).status == 200
    assert server.request("POST", "/ping/b?x=1", {"x": 1}).status == 200


def test_archive_can_ask_for_a_purge(lab: Lab) -> None:
    server = lab.serve()
    server.beat("etl")
    assert server.request("DELETE", "/api/agents/etl", {"purge": True}).status == 400
    assert server.command("archive", "etl", "--purge").stdout == "purged etl\n"
    assert server.request("GET", "/api/agents/etl").status == 404
