"""However a failure is spelt, it is neither lost nor taken for a success."""

import json
import subprocess

import pytest

from harness.heartwatch import CUT_MARK, Heartwatch, environment
from harness.lab import Lab

KEY = "c41b7e90-52d6-4a3c-8f17-0e9d6b2a5c48"
TOKEN = "ingest-token-for-spellings"
RID = "33333333-aaaa-4aaa-8aaa-aaaaaaaaaaaa"
PING, PUSH = f"/ping/{KEY}", f"/api/push/{KEY}"


@pytest.fixture
def server(lab: Lab) -> Heartwatch:
    tokens = {"HEARTWATCH_INGEST_TOKEN": TOKEN, "HEARTWATCH_ADMIN_TOKEN": "admin"}
    return lab.serve({"agents": [{"id": "job", "key": KEY}]}, tokens, "admin")


def curl(url: str, *flags: str, body: bytes = b"") -> str:
    """curl sends a query as it is, which Python's client will not."""
    arguments = ["curl", "-sSg", "-m", "60", *flags, url]
    done = subprocess.run(arguments, input=body, env=environment(), capture_output=True, check=True)
    return done.stdout.decode()


def test_each_spelling_is_a_failed_run(server: Heartwatch) -> None:
    for path, code in {
        f"{PING}/TERM": 143,
        f"{PING}/SIGKILL": 137,
        f"{PING}/-1": -1,
        f"{PING}/3221225477": 3221225477,
        f"{PING}/2%0D": 2,
        f"{PING}/FAIL": None,
        f"{PING}//failed/": None,
        f"{PING}/fail?rid=17": None,
        f"{PING}?rid={RID}/4": 4,
        f"{PING}?create=1/fail?values.rows=many": None,
        f"/ping/{KEY.upper()}/5": 5,
        f"/ping/{TOKEN}/Job?create=1/6": 6,
        f"{PING}?state=Fail": None,
        f"{PING}?status=error&status_code=8": 8,
        f"{PING}?s=9&state=exploded": 9,
        f"{PUSH}?status=up&s=10": 10,
        f"{PUSH}?status=down&ping=-1": None,
        f"{PUSH}?status=up&msg=OK&ping=&status=down": None,
        f"{PUSH}?status=up&msg=OK&ping=/7": 7,
        f"{PUSH}/fail?status=up": None,
    }.items():
        assert server.request("GET", f"{PUSH}?msg=step+3/4").status == 200
        assert server.agent("job")["state"] == "up"
        assert server.request("GET", path).status == 200, path
        job = server.agent("job")
        assert (job["state"], job["lastExitCode"]) == ("down", code), path


@pytest.mark.parametrize("path", [PING, f"{PUSH}?status=up"])
def test_a_json_body_can_say_that_the_run_failed(server: Heartwatch, path: str) -> None:
    for body, state in (
        ({"status": "ERROR"}, "down"),
        ({"status": "odd"}, "up"),
        ({"exit_code": 2}, "down"),
    ):
        assert server.request("POST", path, body).status == 200
        assert server.agent("job")["state"] == state, body


def test_an_unknown_word_is_refused_and_ends_no_failure(server: Heartwatch) -> None:
    server.request("GET", f"{PING}/fail")
    reply = server.request("GET", f"{PING}?state=exploded")
    assert reply.status == 400 and reply.text.startswith("state: expected one of")
    assert server.agent("job")["state"] == "down"


def test_a_slash_in_somebody_else_s_parameter_is_text(server: Heartwatch) -> None:
    for query in "day=2027/05/06", "from=/srv/log":
        server.request("GET", f"{PING}/fail")
        assert server.request("GET", f"{PING}?{query}").status == 200
        assert server.agent("job")["state"] == "up", query


def test_beat_takes_the_same_words(server: Heartwatch) -> None:
    def after(agent: str, word: str) -> tuple[str, bool, int]:
        assert server.command("beat", agent, "--status", word).returncode == 0
        seen = server.agent(agent)
        return seen["state"], seen["job"], seen["openRuns"]

    assert after("web", "ok") == ("up", False, 0)
    assert after("web", "down") == ("down", False, 0)
    assert after("web", "up") == ("up", False, 0)
    assert after("etl", "in_progress") == ("up", True, 1)
    assert after("etl", "complete") == ("up", True, 0)


def test_a_signal_name_is_an_exit_code_everywhere(server: Heartwatch) -> None:
    server.beat("packet", type="run-finished", exit_code="SEGV")
    server.command("beat", "command", "--type", "run-finished", "--exit-code", "TERM")
    assert [server.agent(name)["lastExitCode"] for name in ("packet", "command")] == [139, 143]


def test_a_slug_in_mixed_case_registers_as_it_is_spelt(server: Heartwatch) -> None:
    reply = server.request("GET", f"/ping/{TOKEN}/Disk-B/fail?create=1")
    assert (reply.status, reply.text) == (201, "Created")
    assert server.agent("Disk-B")["state"] == "down"


def test_raw_utf8_in_the_query(server: Heartwatch) -> None:
    assert curl(f"{server.url}{PUSH}?msg=−4°C&status=down") == '{"ok":true}'
    job = server.agent("job")
    assert (job["state"], job["message"]) == ("down", "−4°C")

    assert "not found" in curl(f"{server.url}/ping/job/1?host=ø")
    assert "percent-encode" in curl(f"{server.url}{PING}?host=ø", "-d", "unread")
    assert "percent-encode" in curl(f"{server.url}/api/agents?match=ø")
    assert curl(f"{server.url}{PING}/9?host=ø", "-d", "unread") == "OK"
    assert server.agent("job")["lastExitCode"] == 9


def test_raw_utf8_passes_no_guard_of_a_server_without_tokens(lab: Lab) -> None:
    server = lab.serve()
    url = f"{server.url}/ping/job/1?host=ø"
    for header in ("Host: example.org", "X-Forwarded-For: 192.0.2.1", "Sec-Fetch-Site: cross-site"):
        assert curl(url, "-H", header, "-w", "%{http_code}").endswith("403"), header
    assert server.request("GET", "/api/agents/job").status == 404
    assert curl(url, "-w", "%{http_code}").endswith(("200", "201"))
    assert server.agent("job")["state"] == "down"


def test_an_oversized_body_is_cut(server: Heartwatch) -> None:
    body = b"x" * 20_000_000 + b"." * 10_000
    assert curl(f"{server.url}{PING}/1", "--data-binary", "@-", body=body) == "OK"
    job = server.agent("job")
    assert (job["state"], job["output"]) == ("down", CUT_MARK.ljust(10_000, "."))


def test_a_body_too_large_to_read_loses_only_itself(server: Heartwatch) -> None:
    promise = {"Content-Length": str(1 << 40), "Expect": "100-continue"}
    assert server.request("POST", PING, headers=promise).status == 413
    assert server.request("POST", f"{PING}/1", headers=promise).status == 200
    job = server.agent("job")
    assert job["state"] == "down" and "over the limit" in job["message"]


@pytest.mark.parametrize("escaped", [True, False])
def test_a_packet_whose_output_is_over_the_limit(server: Heartwatch, escaped: bool) -> None:
    output = 'a "🔴" \\u line\n' * 200_000
    packet = {"output": output, "agent_id": "job", "type": "run-finished", "exit_code": 1}
    body = json.dumps(packet, ensure_ascii=escaped)
    assert server.request("POST", "/api/heartbeats", body, TOKEN).status == 200
    job = server.agent("job")
    assert job["state"] == "down" and len(job["output"]) > 8000
    assert output.endswith(job["output"].removeprefix(CUT_MARK))


def test_a_bad_field_does_not_lose_a_failure(server: Heartwatch) -> None:
    server.beat("job", type="run-finished", timestamp="noon", snooze="9d", exit_code=1)
    job = server.agent("job")
    assert (job["state"], job["snoozedUntil"]) == ("down", None)
    assert "timestamp: expected" in job["message"]


def test_control_sequences_leave_only_the_text(server: Heartwatch) -> None:
    text = f"\x1b]0;title\a\x1b(Bsee {TOKEN[:9]}\x1b]8;;file:///log\x1b\\{TOKEN[9:]}\x1b[2 q"
    packet = {"agent_id": "job", "output": text, "message": text}
    assert server.request("POST", "/api/heartbeats", packet, TOKEN).status == 200
    job = server.agent("job")
    assert job["output"] == job["message"] == "see [secret]"
