"""Tickets, as GitHub issues and as Markdown files."""

import re
from pathlib import Path
from typing import Any

import pytest

from harness.fake import Answer
from harness.heartwatch import command
from harness.lab import Lab
from harness.services import GitHub, Webhook
from harness.services.paging import attempts, drain, fail, notifications, paging, recover, step
from harness.wait import eventually


class Trackers:
    """One of each type."""

    def __init__(self, lab: Lab) -> None:
        self.github = lab.fake(GitHub())
        self.directory = lab.directory / "not" / "yet" / "made"
        self.receivers: dict[str, Any] = {
            "github": self.github,
            "directory": {"type": "directory", "path": str(self.directory)},
        }

    @property
    def files(self) -> list[Path]:
        return sorted(self.directory.iterdir())

    @property
    def tickets(self) -> list[list[str]]:
        """Each tracker's tickets, with their updates."""
        issues = ["\n".join([it.title, it.body, *it.comments]) for it in self.github.issues]
        return [issues, [file.read_text() for file in self.files]]


@pytest.fixture
def trackers(lab: Lab) -> Trackers:
    return Trackers(lab)


def test_a_ticket_has_its_fields_and_the_last_50_lines_of_the_logs(
    lab: Lab, trackers: Trackers
) -> None:
    agent = {"id": "etl", "log_command": ["seq", "--format={agent} line %g", "80"]}
    server = lab.serve(paging(**trackers.receivers) | {"agents": [agent]})
    fail(server, "etl", consecutive_failures=7, last_success="2020-02-03T04:05:06Z")
    trackers.github.wait_for_messages(1)
    drain(server)

    [down] = server.events("etl")
    for [ticket] in trackers.tickets:
        for field, value in {
            "Agent": "`etl`",
            "Failure Time": down["at"],
            "Last Known Good": "2020-02-03T04:05:06Z",
            "Consecutive Failures": "7",
        }.items():
            assert f"**{field}:** {value}\n" in ticket
        logs, actions = ticket.split("Recent Logs")[1].split("Suggested Actions")
        assert re.findall(r"etl line (\d+)", logs) == [str(n) for n in range(31, 81)]
        assert re.search("(?s)deployments.*outside services.*configuration.*Restart", actions)
        assert actions.count("- [ ] ") == 4


@pytest.mark.parametrize(
    "settings, logs",
    [
        ({"match": "*", "log_command": ["echo", "only for declared agents"]}, "disk full"),
        ({"id": "etl", "log_command": ["true"]}, "disk full"),
        ({"id": "etl", "log_command": ["false"]}, "disk full"),
        ({"id": "etl", "log_command": ["printf", r"caf\351 \033[31mred\0"]}, "caf\ufffd red"),
        ({"id": "etl", "log_command": ["printf", "%0200000d end", "0"]}, "000 end"),
    ],
    ids=["undeclared", "silent", "failing", "binary", "one long line"],
)
def test_recent_logs_when_the_command_is_of_little_use(
    lab: Lab, trackers: Trackers, settings: dict[str, object], logs: str
) -> None:
    server = lab.serve(paging(**trackers.receivers) | {"agents": [settings]})
    fail(server, "etl", message="disk full")
    trackers.github.wait_for_messages(1)
    drain(server)
    for [ticket] in trackers.tickets:
        assert logs in ticket.split("Recent Logs")[1]


def test_a_hung_log_command_delays_no_page(lab: Lab, trackers: Trackers) -> None:
    hook = lab.fake(Webhook())
    config = paging(hook=hook, **trackers.receivers) | {"command_timeout": "10m"}
    gate = lab.directory / "gate"
    hang = ["sh", "-c", f"until [ -e {gate} ]; do sleep 0.05; done; echo at last"]
    server = lab.serve(config | {"agents": [{"id": "etl", "log_command": hang}]})
    lab.callback(gate.touch)
    fail(server, "etl")
    assert drain(server) == [("hook", "down", "delivered")]
    gate.touch()
    assert "at last" in trackers.github.wait_for_texts(1)[0]


def test_an_incident_has_one_ticket_which_its_recovery_updates(
    lab: Lab, trackers: Trackers
) -> None:
    names = list(trackers.receivers)
    steps = step(*names), step(*names, after="10ms", repeat="1s")
    server = lab.serve(paging(*steps, **trackers.receivers))
    fail(server, "etl", "web")
    drain(server)
    server.kill()
    with trackers.files[1].open("a") as ticket:
        ticket.write("A note from whoever looked into it.\n")
    server.start()
    recover(server, "web")
    drain(server)

    for etl, web in trackers.tickets:
        assert "Agent DOWN: etl" in etl and "RECOVERED" not in etl
        assert "Agent DOWN: web" in web and web.count("Agent RECOVERED") == 1
    assert "A note from" in trackers.files[1].read_text()


def test_a_recovery_that_is_queued_behind_its_ticket_finds_it(lab: Lab, trackers: Trackers) -> None:
    server = lab.serve(paging(**trackers.receivers))
    server.beat_all([{"agent_id": "etl", "status": status} for status in ("failed", "healthy")])
    drain(server)
    for [ticket] in trackers.tickets:
        assert "Agent DOWN" in ticket and "Agent RECOVERED" in ticket
    assert [request.status for request in trackers.github.requests] == [201, 201]


@pytest.mark.parametrize("waiting, in_first_ticket", [(20, 1), (21, 21)])
def test_tickets_merge_only_when_more_than_20_are_waiting(
    lab: Lab, waiting: int, in_first_ticket: int
) -> None:
    github = lab.fake(GitHub())
    server = lab.serve(paging(github=github))
    fail(server, *(f"pod-{n}" for n in range(waiting)))
    assert len(set(re.findall(r"pod-\d+", github.wait_for_texts(1)[0]))) == in_first_ticket


def test_a_merged_ticket_gets_its_recoveries(lab: Lab, trackers: Trackers) -> None:
    server = lab.serve(paging(**trackers.receivers))
    agents = [f"pod-{n}" for n in range(25)]
    fail(server, *agents)
    drain(server)
    recover(server, *agents)
    drain(server)
    for [ticket] in trackers.tickets:
        assert ticket.count("Agent RECOVERED") == 25 and "Suggested Actions" in ticket


def test_a_renamed_repository_is_followed(lab: Lab) -> None:
    github = lab.fake(GitHub())
    github.answer_first(Answer(301, "", {"Location": f"/repos/{github.repo}/issues"}))
    server = lab.serve(paging(github=github.receiver | {"repo": "acme/old-name"}))
    fail(server, "etl")
    drain(server)
    assert [issue.title for issue in github.issues] == ["Agent DOWN: etl"]


def test_a_recovery_never_comments_on_another_repositorys_issue(lab: Lab) -> None:
    old, new = lab.fake(GitHub()), lab.fake(GitHub())
    new.repo = "acme/elsewhere"
    server = lab.serve(paging(github=old))
    fail(server, "etl")
    drain(server)
    assert server.reload(paging(github=new)).status == 200
    fail(server, "web")
    drain(server)
    recover(server, "etl")
    drain(server)
    assert (new.issues[0].title, new.issues[0].comments) == ("Agent DOWN: web", [])


def test_a_ticket_waits_for_a_directory_that_cannot_be_written(lab: Lab) -> None:
    path = lab.directory / "tickets"
    path.touch()
    server = lab.serve(paging(files={"type": "directory", "path": str(path)}))
    fail(server, "a..b: *?")
    eventually(lambda: attempts(server, "files", "retry"), "a failed write")
    assert "tickets" in notifications(server)[0]["answer"]
    path.unlink()
    drain(server)
    [ticket] = path.iterdir()
    assert re.fullmatch(r"[-\w]+\.md", ticket.name)


def test_test_receiver_writes_a_file(lab: Lab, trackers: Trackers) -> None:
    config_file = lab.prepare(paging(**trackers.receivers)).config_file
    result = command("test-receiver", "--config", config_file, "directory")
    [file] = trackers.files
    assert result.returncode == 0 and file.name in result.stdout
    assert "heartwatch test" in file.read_text()
