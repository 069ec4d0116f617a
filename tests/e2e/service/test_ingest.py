"""POST /api/heartbeats: its forms, its refusals, and retries that change nothing."""

import http.client
import json
import socket
from datetime import datetime
from typing import Any

import pytest

from harness.heartwatch import CUT_MARK, Heartwatch
from harness.lab import Lab

PATH = "/api/heartbeats"
A, B = '{"agent_id": "a"}', '{"agent_id": "b"}'


@pytest.fixture
def server(lab: Lab) -> Heartwatch:
    return lab.serve()


def reporters(server: Heartwatch) -> list[str]:
    ids = [agent["agentId"] for agent in server.get("/api/agents").json["agents"]]
    return [agent for agent in ids if agent != "heartwatch"]


@pytest.mark.parametrize(
    ("body", "content_type", "agents"),
    [
        pytest.param(A, "application/json", ["a"], id="object"),
        pytest.param(A, "application/x-www-form-urlencoded", ["a"], id="curl's default type"),
        pytest.param('{\n  "agent_id": "a"\n}\n', "text/plain", ["a"], id="indented"),
        pytest.param(f"[{A}, {B}]", "application/json", ["a", "b"], id="array"),
        pytest.param("[]", "application/json", [], id="empty array"),
        pytest.param(f"{A}\n\n{B}\n", "application/json", ["a", "b"], id="lines"),
    ],
)
def test_each_form_of_body_is_taken(
    server: Heartwatch, body: str, content_type: str, agents: list[str]
) -> None:
    reply = server.request("POST", PATH, body, headers={"Content-Type": content_type})
    assert (reply.status, reply.json) == (200, {"accepted": len(agents)})
    assert reporters(server) == agents


def test_chunked_bodies_are_taken_on_one_connection(server: Heartwatch) -> None:
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    for packet in (A, B):
        connection.request("POST", PATH, iter([packet[:5].encode(), packet[5:].encode()]))
        response = connection.getresponse()
        assert json.load(response) == {"accepted": 1}
        assert not response.will_close
    connection.close()
    assert reporters(server) == ["a", "b"]


@pytest.mark.parametrize(("length", "statuses"), [(len(A), [b"100", b"200"]), (1 << 30, [b"413"])])
def test_a_client_that_asks_first_is_told_whether_to_go_on(
    server: Heartwatch, length: int, statuses: list[bytes]
) -> None:
    head = f"POST {PATH} HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        for part, status in zip([f"{head}Content-Length: {length}\r\n\r\n", A], statuses):
            connection.sendall(part.encode())
            assert connection.recv(4096).split()[1] == status


BAD_ITEMS: list[tuple[object, str]] = [
    ({"status": "healthy"}, "agent_id: required"),
    ({"agent_id": "  "}, "agent_id: must not be empty"),
    ({"agent_id": "x" * 201}, "agent_id: must be at most 200 bytes"),
    ({"agent_id": "x/y"}, "agent_id: must not contain a slash"),
    ({"agent_id": "x\ny"}, "agent_id: must not contain control"),
    ({"agent_id": "-x"}, "agent_id: must not start"),
    ({"agent_id": ".x"}, "agent_id: must not start"),
    ({"agent_id": ["x"]}, "agent_id: expected text"),
    ({"agent_id": "heartwatch"}, "agent_id: 'heartwatch' is reserved"),
    ({"agent_id": "x", "type": "pulse"}, "type: expected one of"),
    ({"agent_id": "x", "status": "fine"}, "status: expected one of"),
    ({"agent_id": "x", "timestamp": "01/02/2027"}, "timestamp: expected RFC 3339"),
    ({"agent_id": "x", "last_success": "yesterday"}, "last_success: expected RFC 3339"),
    ({"agent_id": "x", "consecutive_failures": -1}, "consecutive_failures: expected"),
    ({"agent_id": "x", "exit_code": 1.5}, "exit_code: expected"),
    ({"agent_id": "x", "busy": "perhaps"}, "busy: expected"),
    ({"agent_id": "x", "snooze": "8d"}, "snooze: expected at most 7d"),
    (7, "expected a JSON object"),
]


@pytest.mark.parametrize("form", ["array", "lines"])
def test_a_bad_item_names_its_field_and_spoils_no_other(server: Heartwatch, form: str) -> None:
    items = [A, *(json.dumps(item) for item, _ in BAD_ITEMS), B]
    body = "\n".join(items) if form == "lines" else f"[{','.join(items)}]"
    reply = server.request("POST", PATH, body)
    assert (reply.status, reply.json["accepted"]) == (400, 2)
    errors = {error["index"]: error["error"] for error in reply.json["errors"]}
    for index, (_, cause) in enumerate(BAD_ITEMS, start=1):
        assert cause in errors.pop(index)
    assert not errors
    assert reporters(server) == ["a", "b"]


def test_a_broken_line_spoils_no_other(server: Heartwatch) -> None:
    reply = server.request("POST", PATH, f'{A}\n{{"agent_id": "cut\n{B}')
    assert (reply.status, [error["index"] for error in reply.json["errors"]]) == (400, [1])
    assert reporters(server) == ["a", "b"]


@pytest.mark.parametrize(
    "fields",
    [{"message": "half an emoji \ud83d"}, {"trace": 2**127}],
    ids=["surrogate", "128 bits"],
)
def test_odd_but_valid_json_is_still_a_heartbeat(
    server: Heartwatch, fields: dict[str, Any]
) -> None:
    server.beat_all([{"agent_id": "a"}, {"agent_id": "b", **fields}])
    assert reporters(server) == ["a", "b"]


def test_an_unreadable_body_is_refused_with_its_cause(server: Heartwatch) -> None:
    def nested(depth: int) -> str:
        return f'{{"agent_id": "a", "x": {"[" * (depth - 1)}0{"]" * (depth - 1)}}}'

    for body, status, cause in [
        ("", 400, "empty"),
        ("agent_id=a", 400, "not valid JSON"),
        (nested(33), 400, "limit of 32"),
        (A.ljust((1 << 20) + 1), 413, "1 MiB"),
    ]:
        reply = server.request("POST", PATH, body)
        assert (reply.status, cause in reply.text) == (status, True), reply.text
    assert reporters(server) == []
    for body in (nested(32), A.ljust(1 << 20)):
        assert server.request("POST", PATH, body).status == 200


def test_a_full_fleet_refuses_only_newcomers(lab: Lab) -> None:
    server = lab.serve({"max_agents": 1})
    reply = server.request("POST", PATH, f"[{A}, {B}, {A}]")
    assert (reply.status, reply.json["accepted"]) == (400, 2)
    assert "max_agents" in reply.json["errors"][0]["error"]


def test_long_texts_are_cut_between_characters(server: Heartwatch) -> None:
    server.beat("a", message="€" * 1000, version="€" * 100, output="€" * 10_000 + "end")
    agent = server.agent("a")
    assert (agent["message"], agent["version"]) == ("€" * 333, "€" * 33)
    assert agent["output"] == CUT_MARK + "€" * 3324 + "end"


@pytest.mark.parametrize("timestamp", ["2001-01-01T00:00:00Z", "2099-01-01T00:00:00Z"])
def test_age_runs_from_receipt(server: Heartwatch, timestamp: str) -> None:
    before = datetime.now().timestamp()
    server.beat("a", timestamp=timestamp)
    heard = datetime.fromisoformat(server.agent("a")["lastHeartbeatAt"]).timestamp()
    assert before - 0.001 <= heard <= datetime.now().timestamp()


def test_a_retried_request_changes_nothing_twice_even_after_a_crash(server: Heartwatch) -> None:
    packets: list[dict[str, Any]] = [
        {"agent_id": "by-boot", "type": "started", "boot_id": "1"},
        {"agent_id": "by-time", "type": "AGENT_STARTED", "timestamp": 1_700_000_000},
        {"agent_id": "by-beat", "boot_id": "1"},
        {"agent_id": "job", "type": "run-finished", "run_id": "1", "exit_code": 2},
        {"agent_id": "job", "type": "run-started", "run_id": "1"},
    ]
    server.beat_all(packets * 2)
    server.kill()
    server.start().beat_all(packets)
    for agent in ("by-boot", "by-time", "by-beat"):
        assert server.agent(agent)["restartsInWindow"] == 1
    assert (server.agent("job")["failedRuns"], server.agent("job")["openRuns"]) == (1, 0)
    assert [event["type"] for event in server.events()] == ["AGENT_DOWN"]


def test_only_a_firing_alertmanager_webhook_is_a_heartbeat(server: Heartwatch) -> None:
    def post(status: str, agent: str = "prometheus") -> int:
        body = {"version": "4", "status": status, "alerts": [{"status": "firing"}]}
        return server.request("POST", f"{PATH}/alertmanager/{agent}", body).status

    assert (post("resolved"), post("pending"), post("firing", "heartwatch")) == (200, 400, 400)
    assert reporters(server) == []
    assert post("firing") == 200
    assert reporters(server) == ["prometheus"]
