"""The commands that talk to a running heartwatch."""

import json
import re
import socket
import subprocess
from datetime import datetime

import pytest

from harness.fake import Answer, Fake
from harness.heartwatch import BINARY, Heartwatch, command, environment
from harness.lab import Lab


@pytest.fixture
def server(lab: Lab) -> Heartwatch:
    return lab.serve(env={"HEARTWATCH_ADMIN_TOKEN": "admin"}, token="admin")


def output(server: Heartwatch, *arguments: str) -> str:
    done = server.command(*arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def table(server: Heartwatch, *arguments: str) -> list[dict[str, str]]:
    head, *rows = (re.split(" {2,}", line) for line in output(server, *arguments).splitlines())
    return [dict(zip(head, row, strict=True)) for row in rows]


def test_beat_has_a_flag_for_each_field(server: Heartwatch) -> None:
    for flags in (
        "--type started --timestamp 1700000000",
        "--type started --timestamp 1700000000",
        "--boot-id second",
        "--type run-started --run-id 1",
        "--type run-started --run-id 2",
        "--type run-finished --run-id 2 --exit-code 3 --output [a,b] --status degraded --busy "
        "--consecutive-failures 2 --last-success 1700000000 --version 1.10 --message é --snooze 1d",
    ):
        assert output(server, "beat", "etl", *flags.split()) == ""
    agent = server.agent("etl")
    expected = {
        "restartsInWindow": 2,
        "openRuns": 1,
        "lastExitCode": 3,
        "output": "[a,b]",
        "reportedStatus": "degraded",
        "busy": True,
        "consecutiveFailures": 2,
        "lastSuccessAt": "2023-11-14T22:13:20Z",
        "version": "1.10",
        "message": "é",
    }
    assert {key: agent[key] for key in expected} == expected
    heard, due = (datetime.fromisoformat(agent[key]) for key in ("lastHeartbeatAt", "dueAt"))
    assert (due - heard).total_seconds() == 86400


def test_beat_loses_nothing_to_a_restart(server: Heartwatch) -> None:
    server.stop()
    arguments = [str(BINARY), "beat", "etl", "--url", server.url, "--token", "admin"]
    with subprocess.Popen(arguments, env=environment(), stderr=subprocess.PIPE) as beat:
        assert beat.stderr and b"trying again" in beat.stderr.readline()
        server.start()
    assert beat.returncode == 0
    assert server.agent("etl")["heartbeatStatus"] == "ok"


@pytest.mark.parametrize(
    ("flags", "count"),
    [("--type started", "restartsInWindow"), ("--type run-finished --exit-code 1", "failedRuns")],
)
def test_a_report_whose_answer_is_lost_counts_once(
    lab: Lab, server: Heartwatch, flags: str, count: str
) -> None:
    proxy = lab.fake(Fake())
    proxy.script = lambda _: Answer(200, {"accepted": 1}) if proxy.requests else Answer(502)
    assert command("beat", "etl", "--url", proxy.url, *flags.split()).returncode == 0
    first, retry = proxy.requests
    server.beat_all([first.json, retry.json])
    assert server.agent("etl")[count] == 1


def test_status_lists_the_agents_that_are_down_first(server: Heartwatch) -> None:
    server.beat("app-a", version="7")
    server.beat("app-é", status="failed")
    rows = table(server, "status", "--match", "app-*")
    assert [(row["AGENT"], row["STATE"], row["ALERT"], row["VERSION"]) for row in rows] == [
        ("app-é", "down", "failed", "-"),
        ("app-a", "up", "-", "7"),
    ]
    assert [row["AGENT"] for row in table(server, "status", "--state", "down")] == ["app-é"]
    assert [row["AGENT"] for row in table(server, "status", "app-a")] == ["app-a"]
    assert table(server, "status", "--kind", "presence") == []
    assert json.loads(output(server, "status", "app-é", "--json"))["alert"]["reason"] == "failed"


def test_status_follows_every_page(server: Heartwatch) -> None:
    ids = [f"pod-{number:05}" for number in range(10_001)]
    server.beat_all([{"agent_id": agent} for agent in ids])
    assert [row["AGENT"] for row in table(server, "status", "--match", "pod-*")] == ids


def test_events_shows_the_latest_oldest_first(server: Heartwatch) -> None:
    def agents(*flags: str) -> str:
        return "".join(row["AGENT"] for row in table(server, "events", *flags))

    server.beat_all([{"agent_id": agent, "status": "failed"} for agent in "abcd"])
    assert (agents(), agents("--limit", "2"), agents("--agent", "b")) == ("abcd", "cd", "b")
    assert agents("--after", "1", "--limit", "2") == "bc"
    assert json.loads(output(server, "events", "--json"))["events"] == server.events()


def test_ack_silence_and_archive_act_on_the_agent(server: Heartwatch) -> None:
    agent = "pod #1?é"
    server.beat(agent, status="failed")
    assert output(server, "ack", agent) == f"acknowledged {agent}\n"
    silence = json.loads(output(server, "silence", "pod*", "2h", "--comment", "why", "--json"))
    assert (server.get("/api/silences").json["silences"], silence["comment"]) == ([silence], "why")
    assert table(server, "status", agent)[0]["ALERT"] == "failed, acknowledged, silenced"
    assert output(server, "archive", agent) == f"archived {agent}\n"
    assert server.events(agent)[-1]["type"] == "AGENT_ARCHIVED"


def test_a_refusal_is_explained_and_not_retried(server: Heartwatch) -> None:
    server.beat("etl")
    for line, cause in {
        "beat etl --status fine": "status: expected one of",
        "beat heartwatch": "reserved",
        "beat etl --retry-for soon": "--retry-for",
        "status nobody": "no such agent",
        "status --state dead": "state: expected",
        "events --limit 0": "--limit",
        "ack etl": "not down",
        "silence etl soon": "duration",
        "archive nobody": "no such agent",
    }.items():
        done = server.command(*line.split())
        assert (done.returncode, done.stdout) == (1, ""), line
        [complaint] = done.stderr.splitlines()
        assert cause in complaint


@pytest.mark.parametrize("line", ["status", "events", "beat etl", "silence etl 1h"])
def test_a_flag_overrides_the_environment(lab: Lab, server: Heartwatch, line: str) -> None:
    assert "unknown token" in server.command(*line.split(), "--token", "wrong").stderr
    other = lab.fake(Fake())
    other.script = lambda _: Answer(400, {"error": "from the other server"})
    assert "from the other server" in server.command(*line.split(), "--url", other.url).stderr


@pytest.mark.parametrize("line", ["status", "beat etl --retry-for 300ms"])
def test_an_unreachable_server_is_named(line: str) -> None:
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        done = command(*line.split(), "--url", f"http://{address}")
    assert (done.returncode, f"cannot reach {address}" in done.stderr) == (1, True)


@pytest.mark.parametrize("line", ["status --json", "beat etl --retry-for 0s"])
def test_an_error_that_lists_agents_is_not_taken_for_success(lab: Lab, line: str) -> None:
    other = lab.fake(Fake())
    other.script = lambda _: Answer(400, {"agents": [], "next": None, "error": "not today"})
    done = command(*line.split(), "--url", other.url)
    assert (done.returncode, "not today (HTTP 400)" in done.stderr) == (1, True)


def test_a_page_from_some_other_server_is_not_taken_for_success(lab: Lab) -> None:
    other = lab.fake(Fake())
    other.script = lambda _: Answer(200, "<html>Sign in</html>")
    done = command("beat", "etl", "--url", other.url, "--retry-for", "0s")
    assert (done.returncode, "unexpected answer" in done.stderr) == (1, True)
