"""Healthchecks' ping URLs and Uptime Kuma's push URL, answer for answer."""

from typing import Any

import pytest

from harness.fake import Fake
from harness.heartwatch import CUT_MARK, Heartwatch
from harness.lab import Lab
from harness.wait import eventually

KEY = "5f0c1d52-7a3e-4b8f-9c21-6d4e8a0b3f17"
UNKNOWN_KEY = "00000000-7a3e-4b8f-9c21-6d4e8a0b3f17"
TOKEN = "Project_ping-key012345"
RID, OTHER_RID = (f"{digit * 8}-aaaa-4aaa-8aaa-aaaaaaaaaaaa" for digit in "12")
BY_KEY, BY_SLUG = f"/ping/{KEY}", f"/ping/{TOKEN}/backup"


@pytest.fixture
def server(lab: Lab) -> Heartwatch:
    tokens = {"HEARTWATCH_INGEST_TOKEN": TOKEN, "HEARTWATCH_READ_TOKEN": "read"}
    return lab.serve({"agents": [{"id": "backup", "key": KEY}]}, tokens, "read")


def ping(server: Heartwatch, path: str, body: bytes | None = None) -> Any:
    """The job's state after a ping that must be taken."""
    reply = server.request("POST", path, body)
    assert (reply.status, reply.text) == (200, "OK")
    return server.agent("backup")


@pytest.mark.parametrize("url", [BY_KEY, BY_SLUG], ids=["key", "slug"])
def test_each_signal_does_what_it_says(server: Heartwatch, url: str) -> None:
    for signal in ("/log", "/start"):
        assert ping(server, url + signal)["lastHeartbeatAt"] is None
    for signal, expected in [
        ("/start", (1, 0, "up")),
        ("", (0, 0, "up")),
        ("/fail", (0, 1, "down")),
        ("/start", (1, 1, "down")),
        ("/log", (1, 1, "down")),
        ("/255", (0, 2, "down")),
        ("/0", (0, 0, "up")),
    ]:
        job = ping(server, url + signal, signal.encode() or b"bare")
        assert (job["openRuns"], job["failedRuns"], job["state"]) == expected, signal
        assert job["output"] == (signal or "bare")


@pytest.mark.parametrize("method", ["HEAD", "GET", "POST", "PUT"])
def test_any_method_pings_and_gets_the_usual_headers(server: Heartwatch, method: str) -> None:
    reply = server.request(method, f"{BY_KEY}/?unknown=ignored")
    assert (reply.status, reply.text) == (200, "" if method == "HEAD" else "OK")
    assert reply.headers["Content-Type"] == "text/plain; charset=utf-8"
    assert reply.headers["Ping-Body-Limit"] == "10000"
    assert reply.headers["Access-Control-Allow-Origin"] == "*"
    assert "no-cache" in reply.headers["Cache-Control"]
    assert server.agent("backup")["lastHeartbeatAt"]


def test_refusals_are_word_for_word_and_record_nothing(server: Heartwatch) -> None:
    for path, answer in {
        f"/ping/{UNKNOWN_KEY}": (404, "not found"),
        f"/ping/{KEY.replace('-', '')}": (404, "not found"),
        "/ping/unknown-token/backup": (404, "not found"),
        f"/ping/{TOKEN}/unknown": (404, "not found"),
        f"/ping/{TOKEN}/unknown?create=true": (404, "not found"),
        f"/ping/{TOKEN}/heartwatch": (404, "not found"),
        f"{BY_KEY}/finish": (404, "not found"),
        f"/ping/{TOKEN}/-backup?create=1": (400, "invalid url format"),
        f"{BY_KEY}?rid=1": (400, "invalid uuid format"),
        f"{BY_KEY}/start?rid=": (400, "invalid uuid format"),
    }.items():
        reply = server.request("GET", path)
        assert (reply.status, reply.text) == answer, path
    [job] = [a for a in server.get("/api/agents").json["agents"] if a["agentId"] != "heartwatch"]
    assert (job["lastHeartbeatAt"], job["openRuns"]) == (None, 0)


def test_create_registers_a_daily_job(server: Heartwatch) -> None:
    replies = [server.request("GET", f"/ping/{TOKEN}/new_job-1?create=1") for _ in range(2)]
    assert [(reply.status, reply.text) for reply in replies] == [(201, "Created"), (200, "OK")]
    heard, deadline = (
        server.metrics()[f'heartwatch_{name}_timestamp_seconds{{agent="new_job-1"}}']
        for name in ("last_heartbeat", "deadline")
    )
    assert deadline - heard == pytest.approx(25 * 3600)


def test_with_no_tokens_an_id_is_enough_but_a_stray_key_never_becomes_one(lab: Lab) -> None:
    server = lab.serve()
    assert ping(server, "/ping/backup/3")["lastExitCode"] == 3
    assert server.request("GET", f"/ping/{UNKNOWN_KEY}").status == 404
    assert UNKNOWN_KEY not in server.get("/metrics").text


def test_run_ids_keep_overlapping_runs_and_retries_apart(server: Heartwatch) -> None:
    for query, expected in [
        (f"/start?rid={RID}", (1, 0)),
        (f"/start?rid={OTHER_RID}", (2, 0)),
        (f"/fail?rid={RID.upper()}", (1, 1)),
        (f"/fail?rid={RID}", (1, 1)),
        (f"/start?rid={RID}", (1, 1)),
        (f"?rid={OTHER_RID}", (0, 0)),
    ]:
        job = ping(server, BY_KEY + query)
        assert (job["openRuns"], job["failedRuns"]) == expected, query
    assert job["lastRunSeconds"] is not None


def test_a_run_that_never_finishes_is_overdue_until_one_does(lab: Lab) -> None:
    server = lab.serve({"defaults": {"max_runtime": "100ms"}})
    ping(server, "/ping/backup/start")
    assert eventually(server.events, "the run to be overdue")[0]["reason"] == "run-overdue"
    assert ping(server, "/ping/backup")["alert"] is None


def test_a_long_or_binary_body_is_cut_and_cleaned(server: Heartwatch) -> None:
    longest = b"the end".rjust(16 << 20, b"x")
    assert ping(server, BY_KEY, longest)["output"] == CUT_MARK + longest[-9975:].decode()

    output = ping(server, BY_KEY, bytes(range(256)) * 100 + b"\nthe end")["output"]
    assert output.endswith("the end") and len(output.encode()) <= 10_000
    assert not {"\0", "\x1b"} & set(output)


def test_a_key_that_the_job_prints_is_not_kept(server: Heartwatch) -> None:
    output = ping(server, BY_KEY, f"+ curl {BY_KEY}".encode())["output"]
    assert output.startswith("+ curl /ping/") and KEY not in output


def test_failed_runs_page_once_and_a_good_one_recovers_once(lab: Lab) -> None:
    hook = lab.fake(Fake())
    server = lab.serve(
        {
            "defaults": {"max_failed_runs": 2},
            "receivers": {"hook": {"type": "webhook", "url": hook.url}},
        }
    )
    jobs = [ping(server, f"/ping/backup/{code}") for code in (1, 1, 1, 1, 0, 0)]
    assert [job["state"] for job in jobs] == ["up", "up", "down", "down", "up", "up"]
    assert jobs[0]["lastHeartbeatAt"], "a failure is contact"
    down, recovered = (request.json for request in hook.wait_for(2))
    assert (down["reason"], recovered["notification"]) == ("failed", "recovered")
    assert len(server.get("/api/notifications").json["notifications"]) == 2


def test_a_kuma_push_is_down_if_its_status_is_unknown(server: Heartwatch) -> None:
    for query, expected in {
        "status=up&msg=OK&ping=": ("up", None),
        "status=down&msg=disk+is%20full": ("down", "disk is full"),
        "": ("up", None),
        "status=pending": ("down", None),
        "status=&ping=12.5ms": ("up", None),
        "ping=unknown": ("up", None),
    }.items():
        reply = server.request("GET", f"/api/push/{KEY}?{query}")
        assert (reply.status, reply.text) == (200, '{"ok":true}')
        job = server.agent("backup")
        assert (job["state"], job["message"]) == expected, query


def test_a_kuma_pushs_ping_is_a_value(server: Heartwatch) -> None:
    for text, values in {"42.5": {"ping": 42.5}, "": {}, "0": {"ping": 0}, "nan": {}}.items():
        assert server.request("GET", f"/api/push/{KEY}?status=up&ping={text}").status == 200
        assert (server.agent("backup")["values"] or {}) == values, text


def test_a_refused_kuma_push_is_a_404(server: Heartwatch) -> None:
    reply = server.request("GET", f"/api/push/{UNKNOWN_KEY}")
    assert (reply.status, reply.text) == (
        404,
        '{"ok":false,"msg":"Monitor not found or not active."}',
    )
    for milliseconds in ("-1", "1e12"):
        reply = server.request("POST", f"/api/push/{KEY}?ping={milliseconds}")
        assert (reply.status, reply.json["ok"]) == (404, False)
    assert server.agent("backup")["lastHeartbeatAt"] is None
