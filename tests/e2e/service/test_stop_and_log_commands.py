"""`log_command` and `stop_command`, with real child processes."""

from pathlib import Path
from typing import Any

import pytest

from harness.fake import Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import eventually


class Trace:
    """A file in which commands note that they ran."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.touch()

    def command(self, word: str, before: str = ":") -> list[str]:
        script = f'{before}; printf "{word} %s\\n" "$1" >> "$0"'
        return ["sh", "-c", script, str(self.path), "{agent}"]

    @property
    def lines(self) -> list[str]:
        return self.path.read_text().splitlines()


@pytest.fixture
def trace(tmp_path: Path) -> Trace:
    return Trace(tmp_path / "trace")


def stops(server: Heartwatch, count: int = 1) -> list[Any]:
    def enough() -> list[Any] | None:
        found = [event for event in server.events() if event["type"] == "AGENT_STOP_COMMAND"]
        return found if len(found) >= count else None

    return eventually(enough, f"{count} stop events")


def test_the_logs_are_taken_and_then_the_agent_is_stopped_once(lab: Lab, trace: Trace) -> None:
    tickets = lab.new_directory("tickets")
    commands = {
        "log_command": trace.command("logs", before="sleep 0.2; seq -f 'line %g.' 60"),
        "stop_command": trace.command("stop"),
    }
    server = lab.serve(
        {
            "agents": [{"id": "etl", **commands}, {"id": "last", **commands}],
            "receivers": {"tickets": {"type": "directory", "path": str(tickets)}},
        }
    )
    server.beat("etl", status="failed")
    assert stops(server)[0]["result"] == "ran"
    [ticket] = eventually(lambda: list(tickets.glob("*.md")), "the ticket")
    assert [n for n in range(61) if f"line {n}." in ticket.read_text()] == list(range(11, 61))

    server.beat("etl", status="failed")
    server.kill()
    server.start().beat("last", status="failed")
    stops(server, 2)
    assert trace.lines == ["logs etl", "stop etl", "logs last", "stop last"]


def test_a_new_incident_stops_the_agent_again(lab: Lab, trace: Trace) -> None:
    server = lab.serve({"agents": [{"id": "etl", "stop_command": trace.command("stop")}]})
    for count in (1, 2):
        server.beat("etl", status="failed")
        stops(server, count)
        server.beat("etl")
    assert trace.lines == ["stop etl"] * 2


def test_only_declared_agents_are_stopped_and_only_for_listed_reasons(
    lab: Lab, trace: Trace
) -> None:
    server = lab.serve(
        {
            "defaults": {"stop_command": trace.command("stop")},
            "agents": [
                {"match": "undeclared", "log_command": trace.command("logs")},
                {"id": "looping"},
                {"id": "exempt", "stop_on": ["heartbeat-stale"]},
                {"id": "last"},
            ],
        }
    )
    server.beat_all([{"agent_id": "looping", "boot_id": boot} for boot in range(3)])
    for agent in ("undeclared", "exempt", "last"):
        server.beat(agent, status="failed")
    assert [event["agentId"] for event in stops(server)] == ["last"]
    assert trace.lines == ["stop last"]


def test_an_agent_that_recovers_while_its_logs_are_taken_is_not_stopped(
    lab: Lab, trace: Trace
) -> None:
    until_released = 'echo waiting >> "$0"; until [ -e "$0.go" ]; do sleep 0.02; done'
    server = lab.serve(
        {
            "defaults": {"stop_command": trace.command("stop")},
            "agents": [
                {"id": "etl", "log_command": trace.command("logs", until_released)},
                {"id": "last"},
            ],
        }
    )
    server.beat("etl", status="failed")
    eventually(lambda: trace.lines, "the log command to start")
    server.beat("etl")
    trace.path.with_suffix(".go").touch()
    eventually(lambda: "logs etl" in trace.lines, "the log command to end")
    server.beat("last", status="failed")
    assert [event["agentId"] for event in stops(server)] == ["last"]


def test_an_id_reaches_the_command_as_one_plain_argument(lab: Lab, trace: Trace) -> None:
    agent = "a b; echo $(echo c) `echo d` '{agent}'"
    server = lab.serve({"agents": [{"id": agent, "stop_command": trace.command("stop")}]})
    server.beat(agent, status="failed")
    stops(server)
    assert trace.lines == [f"stop {agent}"]


@pytest.mark.parametrize(
    ("arguments", "timeout", "detail"),
    [
        (["sleep", "600"], "200ms", "timed out"),
        (["yes"], "1m", "cut off"),
        (["sh", "-c", "exit 3"], "1m", "exit code 3"),
        (["no-such-program"], "1m", "could not be started"),
    ],
)
def test_a_command_that_goes_wrong_is_ended_and_explained(
    lab: Lab, arguments: list[str], timeout: str, detail: str
) -> None:
    agent = {"id": "etl", "log_command": arguments, "stop_command": arguments}
    server = lab.serve({"command_timeout": timeout, "agents": [agent]})
    server.beat("etl", status="failed")
    [event] = stops(server)
    assert (event["result"], detail in event["detail"]) == ("failed", True), event


def test_a_hung_command_delays_no_page_and_does_not_outlive_heartwatch(
    lab: Lab, trace: Trace
) -> None:
    hook = lab.fake(Fake())
    hang = trace.command("logs", before='echo $$ >> "$0"; exec sleep 600')
    server = lab.serve(
        {
            "command_timeout": "10m",
            "agents": [{"id": "etl", "log_command": hang}],
            "receivers": {"hook": {"type": "webhook", "url": hook.url}},
        }
    )
    server.beat("etl", status="failed")
    hook.wait_for(1)
    process = Path("/proc", eventually(lambda: trace.lines, "the command to start")[0])
    assert process.exists()
    assert server.stop() == 0
    assert not process.exists()


def test_silence_that_overlaps_a_gap_stops_nothing(lab: Lab, trace: Trace) -> None:
    server = lab.serve()
    server.beat("etl")
    server.stop()
    agent = {"id": "etl", "threshold": "300ms", "stop_command": trace.command("stop")}
    server.configure({"agents": [agent]})
    [event] = stops(server.start())
    assert (event["result"], "not listening" in event["detail"]) == ("skipped", True)
    assert trace.lines == []

    server.beat("etl")
    assert stops(server, 2)[1]["result"] == "ran"


def test_at_most_ten_agents_are_stopped_in_a_minute(lab: Lab, trace: Trace) -> None:
    ids = [f"etl-{number}" for number in range(13)]
    server = lab.serve({"agents": [{"id": i, "stop_command": trace.command("stop")} for i in ids]})
    server.beat_all([{"agent_id": agent, "status": "failed"} for agent in ids])
    assert sorted(event["result"] for event in stops(server, 13)) == ["ran"] * 10 + ["skipped"] * 3
    assert len(trace.lines) == 10


def test_a_silence_postpones_the_stop(lab: Lab, trace: Trace) -> None:
    ids = ["silenced", "other"]
    server = lab.serve({"agents": [{"id": i, "stop_command": trace.command("stop")} for i in ids]})
    silence = server.request("POST", "/api/silences", {"match": "silenced", "duration": "1h"}).json
    for agent in ids:
        server.beat(agent, status="failed")
    stops(server)
    server.request("DELETE", f"/api/silences/{silence['id']}")
    stops(server, 2)
    assert trace.lines == ["stop other", "stop silenced"]
