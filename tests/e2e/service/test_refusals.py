"""A report that is refused is logged, counted and listed, with no secret."""

import socket
from typing import Any

import pytest

from harness.heartwatch import Heartwatch, command
from harness.lab import Lab
from harness.wait import eventually

KEY = "5d0c8a6e-7b1f-4e92-a3c4-9f8e7d6c5b4a"
OLD = "0ld5ecret-that-was-rotated-away"
CONFIG = {
    "max_agents": 2,
    "agents": [{"id": "backup", "key": KEY}, {"id": "acme-etl"}],
    "tenants": {"acme": {"agents": ["acme-*"]}, "shop": {"agents": ["shop-*"]}},
    "tokens": [
        {"token": "admin-secret", "role": "admin"},
        {"token": "ingest-secret", "role": "ingest"},
        {"token": "read-secret", "role": "read"},
        {"token": "acme-secret", "role": "admin", "tenant": "acme"},
        {"token": "shop-secret", "role": "admin", "tenant": "shop"},
    ],
}
BEATS = "POST /api/heartbeats"
BACKUP = {"agent_id": "backup"}


@pytest.fixture
def server(lab: Lab) -> Heartwatch:
    return lab.serve(CONFIG, token="admin-secret")


def refusals(server: Heartwatch, token: str = "admin-secret") -> list[Any]:
    return list(server.request("GET", "/api/refusals", token=token).json["refusals"])


def counted(server: Heartwatch, cause: str) -> float:
    return server.metrics()[f'heartwatch_reports_refused_total{{cause="{cause}"}}']


def test_every_way_of_being_refused_leaves_one_trace(server: Heartwatch) -> None:
    rows: list[tuple[str, object, str | None, str | None, str]] = [
        (BEATS, BACKUP, OLD, "backup", "unauthenticated"),
        (BEATS, BACKUP, None, "backup", "unauthenticated"),
        (BEATS, {"agent_id": KEY}, None, "backup", "unauthenticated"),
        (BEATS, {"agent_id": "read-secret"}, None, None, "unauthenticated"),
        (BEATS, BACKUP, "read-secret", "backup", "forbidden"),
        (BEATS, {"agent_id": "other"}, KEY, "other", "forbidden"),
        (BEATS, {"status": "purple"} | BACKUP, "ingest-secret", "backup", "invalid"),
        (BEATS, "agent_id=backup", KEY, "backup", "invalid"),
        (BEATS, [BACKUP] * 60_000, "ingest-secret", None, "too-large"),
        (BEATS, {"agent_id": "one-more"}, "ingest-secret", "one-more", "fleet-full"),
        ("PUT /api/heartbeats", BACKUP, "ingest-secret", "backup", "invalid"),
        (f"{BEATS}/alertmanager/prom", {"status": "firing"}, OLD, "prom", "unauthenticated"),
        (f"{BEATS}/alertmanager/prom", {}, "ingest-secret", "prom", "invalid"),
        (f"GET /ping/{OLD}/1", None, None, None, "unauthenticated"),
        (f"GET /ping/{OLD}/backup/1", None, None, "backup", "unauthenticated"),
        (f"GET /ping/ping/{OLD}", None, None, "0ld5…", "unauthenticated"),
        (f"GET /ping/ping/{KEY.upper()}", None, None, "backup", "unauthenticated"),
        ("GET /ping/backup", None, None, "backup", "unauthenticated"),
        ("GET /ping/read-secret/backup", None, None, "backup", "forbidden"),
        ("GET /ping/ingest-secret/bakup", None, None, "bakup", "unknown-agent"),
        ("GET /ping/ingest-secret/new?create=1", None, None, "new", "fleet-full"),
        (f"GET /ping/{KEY}?state=purple", None, None, "backup", "invalid"),
        (f"GET /ping/{KEY}/purple", None, None, "backup", "invalid"),
        (f"GET /api/push/{OLD}?status=down", None, None, None, "unauthenticated"),
        (f"GET /api/push/{KEY}?ping=-1", None, None, "backup", "invalid"),
    ]
    for line, body, token, agent, cause in rows:
        before = counted(server, cause)
        method, path = line.split()
        assert 400 <= server.request(method, path, body, token).status < 500, line
        latest = refusals(server)[0]
        assert (latest["agentId"], latest["cause"]) == (agent, cause), line
        assert counted(server, cause) == before + 1, line

    eventually(lambda: "Invalid ping value" in server.log, "the last line of the log")
    assert "refused a report for backup (unauthenticated): unknown token" in server.log
    shown = server.log + server.get("/api/refusals").text
    assert "0ld5…" in shown
    for secret in OLD[:5], KEY[:5], KEY[:5].upper(), "-secret":
        assert secret not in shown


def test_other_requests_leave_none(server: Heartwatch) -> None:
    assert server.request("GET", "/api/agents", token=OLD).status == 401
    assert server.request("GET", "/nowhere").status == 404
    taken = server.request("POST", "/api/heartbeats", BACKUP | {"declare": {"x": 1}}, KEY)
    assert taken.json["accepted"] == 1
    assert refusals(server) == []


def test_a_tenant_sees_only_its_own(server: Heartwatch) -> None:
    for agent, token in [
        ("acme-etl", OLD),
        ("shop-etl", OLD),
        ("backup", OLD),
        ("shop-web", "acme-secret"),
        ("acmeetl", "acme-secret"),
    ]:
        server.request("POST", "/api/heartbeats", {"agent_id": agent}, token)
    server.request("GET", f"/ping/{OLD}")
    assert [one["agentId"] for one in refusals(server, "acme-secret")] == ["acmeetl", "acme-etl"]
    assert [one["agentId"] for one in refusals(server, "shop-secret")] == ["shop-etl"]
    assert len(refusals(server, "read-secret")) == 6
    assert len(server.get("/api/refusals?agent=backup").json["refusals"]) == 1
    assert len(server.get("/api/refusals?limit=2").json["refusals"]) == 2


def test_a_url_with_a_space_is_traced_to_its_agent(lab: Lab) -> None:
    server = lab.serve(CONFIG, token="admin-secret")
    with socket.create_connection(("127.0.0.1", server.port), 60) as connection:
        connection.sendall(f"GET /api/push/{KEY}?msg=disk full HTTP/1.1\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 400")
    [refusal] = refusals(server)
    assert refusal["agentId"] == "backup" and "a space in the URL" in refusal["error"]


def test_a_broken_packet_file_is_listed(lab: Lab) -> None:
    spool = lab.new_directory("spool")
    (spool / "etl.json").write_text('{"agent_id": "etl", "status": "purple"}')
    server = lab.serve({"spool_dirs": [str(spool)]})
    [refusal] = server.get("/api/refusals").json["refusals"]
    assert refusal["agentId"] == "etl" and "etl.json is ignored: status" in refusal["error"]
    assert counted(server, "invalid") == 1


def test_run_and_beat_say_that_they_were_refused(server: Heartwatch) -> None:
    env = {"HEARTWATCH_URL": server.url, "HEARTWATCH_TOKEN": OLD}
    ran = command("run", "backup", "--", "sh", "-c", "exit 3", env=env)
    beat = command("beat", "backup", env=env)
    for done, code in (ran, 3), (beat, 1):
        assert done.returncode == code and OLD not in done.stderr
        assert "was refused" in done.stderr and "unknown token" in done.stderr
    [refusal] = refusals(server)
    assert (refusal["agentId"], refusal["count"], refusal["address"]) == ("backup", 3, "127.0.0.1")


@pytest.mark.parametrize("engine", ["follower"])
def test_the_instance_that_refuses_keeps_the_trace(server: Heartwatch) -> None:
    assert server.request("POST", "/api/heartbeats", BACKUP, OLD).status == 401
    crowded = {f"X-{number}": "1" for number in range(59)}
    assert server.request("POST", "/api/heartbeats", BACKUP, KEY, crowded).status == 400

    [refusal] = refusals(server)
    assert (refusal["agentId"], refusal["address"]) == ("backup", None)
    log = server.directory / "follower/heartwatch.log"
    eventually(lambda: "refused a report for backup (invalid)" in log.read_text(), "its line")
    assert "unknown token" not in log.read_text()
