"""Work that the old release begins, and that whichever release comes next must finish.

No step races a timer. What is still to come at the upgrade is an hour off, and `finish` reaches it
by starting the server with a later clock.
"""

import time
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from e2e.faults.watch import await_empty_queue, queued
from e2e.upgrade.installation import (
    ADMIN_TOKEN,
    EXTERNAL_URL,
    FILE_KEY,
    INGEST_TOKEN,
    Installation,
)
from harness.heartwatch import Heartwatch
from harness.past import set_clock
from harness.wait import eventually

DOWN = ["open", "linked", "acknowledged", "escalating", "silenced", "host", "guest", "queued"]
JOBS = ["failing", "running", "in-file", "by-api", "by-job", "by-check"]
AGENTS = [*DOWN, *JOBS, "paused"]

LONG_OUTPUT = "".join(f"row {number} of the café's ledger\n" for number in range(200)) + "done"

# What a restart has no reason to change in an agent's view.
LASTING = """state declaredBy declaration pingUrl lastHeartbeatAt reportedStatus message openRuns
    failedRuns lastExitCode lastRunSeconds values output silenced pausedAt manualResume""".split()
LASTING_IN_ALERT = "id reason since acknowledged acknowledgement silenced cause hold".split()

OWN_SCHEDULE = {"interval": "3d", "grace": "2h"}

WHOLE = ["down", "recovered"]


def call(server: Heartwatch, method: str, path: str, body: object = None) -> Any:
    reply = server.request(method, path, body, ADMIN_TOKEN, {"X-Api-Key": ADMIN_TOKEN})
    assert reply.status in (200, 201), reply.text
    return reply.json


def ping(server: Heartwatch, url: str, output: str = "") -> None:
    reply = server.request("POST", url.removeprefix(EXTERNAL_URL), output)
    assert reply.status == 200, reply.text


def runs_of(server: Heartwatch, agent: str) -> list[Any]:
    """Oldest first, and each finished one with its `output`."""
    path = f"/api/agents/{agent}/runs"
    runs = server.get(path).json["runs"][::-1]
    for run in runs:
        if run["outcome"] == "running":
            del run["durationSeconds"]
        else:
            run["output"] = server.get(f"{path}/{run['id']}/output").json["output"]
    return list(runs)


def narrowed(new: Any, old: Any) -> Any:
    """`new` without the fields that `old` lacks, since a release may add some."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: narrowed(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [narrowed(*pair) for pair in zip(new, old)]
    return new


class Story:
    def __init__(self, installation: Installation, server: Heartwatch) -> None:
        """Begins it. All that the receivers have taken by the end is stored as delivered."""
        self._at = installation
        self._began = int(time.time())
        self._open_run = str(uuid4())
        self._declare(server)
        self._run_jobs(server)
        self._open_incidents(server)
        eventually(
            lambda: [(each["receiver"], each["agentId"]) for each in queued(server)]
            == [("away", "queued")],
            "the other pages to be stored as delivered",
        )
        self._until = int(time.time()) + 1
        eventually(lambda: time.time() > self._until + 0.1, "the report's range to be over")
        self._history = self._read_history(server)
        self._check_history()
        paged = {agent: ["down"] for agent in ["open", "linked", "escalating", "host", "failing"]}
        assert installation.transcript() == {
            "chat": paged | {"acknowledged": ["down", "acknowledged"], "queued": ["down"]},
            "hook": paged | {"acknowledged": ["down"], "guest": ["down"]},
            "phone": {},
            "away": {},
        }

    def _declare(self, server: Heartwatch) -> None:
        by_api = call(server, "PUT", "/api/agents/by-api", {"interval": "2d", "tags": "db prod"})
        server.beat("by-job", type="run-finished", declare=OWN_SCHEDULE)
        check = {"name": "by-check", "timeout": 4 * 86400, "manual_resume": True}
        self._check = call(server, "POST", "/api/v3/checks/", check)
        self._ping_urls = {
            "by-api": by_api["pingUrl"],
            "by-job": f"/ping/{INGEST_TOKEN}/by-job",
            "by-check": self._check["ping_url"],
            "in-file": f"/ping/{FILE_KEY}",
        }
        server.beat("paused")
        call(server, "POST", "/api/agents/paused/pause", {"manual_resume": True})

    def _run_jobs(self, server: Heartwatch) -> None:
        for agent, url in self._ping_urls.items():
            ping(server, f"{url}/start")
            ping(server, url, f"{agent} before")
        server.beat("running", type="run-finished", output="loaded", values={"rows": 7})
        server.beat("running", type="run-started", run_id=self._open_run)
        for exit_code, output in [(0, "fine"), (3, LONG_OUTPUT)]:
            run = {"run_id": f"exits-{exit_code}"}
            server.beat("failing", type="run-started", **run)
            server.beat("failing", type="run-finished", exit_code=exit_code, output=output, **run)

    def _open_incidents(self, server: Heartwatch) -> None:
        self._at.away.stop()
        call(server, "POST", "/api/silences", {"match": "silenced", "duration": "1h"})
        for agent in DOWN:
            server.beat(agent, status="healthy" if agent == "guest" else "failed")
        self._at.hook.expect("guest", "down")
        for receiver in (self._at.chat, self._at.hook):
            receiver.expect("acknowledged", "down")
        call(server, "POST", "/api/agents/acknowledged/ack")
        self._at.chat.expect("acknowledged", "down", "acknowledged")

    def _read_history(self, server: Heartwatch) -> dict[str, Any]:
        def lasting(view: Any) -> dict[str, Any]:
            alert = view["alert"] and {field: view["alert"][field] for field in LASTING_IN_ALERT}
            return {field: view[field] for field in LASTING} | {"alert": alert}

        report = server.get(f"/api/report?from={self._began}&to={self._until}").json["agents"]
        notifications = server.get("/api/notifications").json["notifications"]
        check = call(server, "GET", f"/api/v3/checks/{self._check['uuid']}")
        del check["badge_url"]  # Empty in 0.2.0, which had no badges.
        return {
            "agents": {agent: lasting(server.agent(agent)) for agent in AGENTS},
            "runs": {agent: runs_of(server, agent) for agent in JOBS},
            "events": [each for each in server.events() if each["agentId"] in AGENTS],
            "report": {row["agentId"]: row for row in report if row["agentId"] in AGENTS},
            "delivered": [
                each
                for each in notifications
                if each["agentId"] in AGENTS and each["state"] == "delivered"
            ],
            "silences": server.get("/api/silences").json,
            "check": check,
        }

    def _check_history(self) -> None:
        """It has what the comparison is meant to cover."""
        agents, runs = self._history["agents"], self._history["runs"]
        holds = {each: hold["by"] for each in DOWN if (hold := agents[each]["alert"]["hold"])}
        assert holds == {"acknowledged": "acknowledgement", "silenced": "silence", "guest": "cause"}
        declared = [agents[each]["declaredBy"] for each in ("by-api", "by-job", "by-check")]
        assert declared == ["api", "self", "api"]
        assert [run["output"] for run in runs["failing"]] == ["fine", LONG_OUTPUT]
        assert [run["outcome"] for run in runs["running"]] == ["succeeded", "running"]
        assert set(self._history["report"]) == set(AGENTS)

    def assert_unchanged(self, server: Heartwatch) -> None:
        now = self._read_history(server)
        for part, before in self._history.items():
            assert narrowed(now[part], before) == before, part

    def finish(self, server: Heartwatch, links_work: bool = True) -> None:
        """For the only instance that runs. It is stopped at the end."""
        self.assert_unchanged(server)
        self._at.away.start()
        self._use_old_ping_urls(server)
        self._use_old_link(server, links_work)
        self._repeat_old_reports(server)
        self._at.away.expect("queued", "down")
        self._end_holds(server)
        for agent in DOWN:
            server.beat(agent, snooze="1d")
        server.beat("failing", type="run-finished")
        await_empty_queue(server)
        assert server.stop() == 0
        self._check_transcript()

    def _use_old_ping_urls(self, server: Heartwatch) -> None:
        for agent, url in self._ping_urls.items():
            ping(server, url, f"{agent} after")
            outputs = [run["output"] for run in runs_of(server, agent)]
            assert outputs[-2:] == [f"{agent} before", f"{agent} after"]

        ping(server, f"/ping/{INGEST_TOKEN}/running?rid={self._open_run}", LONG_OUTPUT)
        first, second = runs_of(server, "running")
        assert (first["output"], second["output"]) == ("loaded", LONG_OUTPUT)
        assert second["startedAt"] == self._history["runs"]["running"][1]["startedAt"]

    def _use_old_link(self, server: Heartwatch, works: bool) -> None:
        link = self._at.hook.about("linked")[0]["ackUrl"].removeprefix(EXTERNAL_URL)
        assert server.request("POST", link).status == (200 if works else 404)
        assert server.agent("linked")["alert"]["acknowledged"] == works
        if not works:
            call(server, "POST", "/api/agents/linked/ack")
        self._at.chat.expect("linked", "down", "acknowledged")

    def _repeat_old_reports(self, server: Heartwatch) -> None:
        """As a client does whose answer was lost, and a job that declares itself on every run."""
        finish = {"run_id": "exits-3", "exit_code": 3, "output": LONG_OUTPUT}
        server.beat("failing", type="run-finished", **finish)
        assert len(runs_of(server, "failing")) == 2
        server.beat("by-job", type="run-finished", declare=OWN_SCHEDULE)
        assert [event["type"] for event in server.events("by-job")] == ["AGENT_DECLARED"]

    def _end_holds(self, server: Heartwatch) -> None:
        await_empty_queue(server)
        assert self._at.chat.about("guest") == []
        server.beat("host")
        self._at.chat.expect("guest", "down")

        await_empty_queue(server)
        assert self._at.chat.about("silenced") == self._at.phone.taken == []
        assert server.stop() == 0
        set_clock(server, datetime.now() + timedelta(hours=2))
        server.start().await_ready()
        # After a gap, a step waits for its agent to say that it is still down.
        for agent in ("escalating", "acknowledged", "silenced"):
            server.beat(agent, status="failed")
        self._at.phone.expect("escalating", "escalation")
        for receiver in (self._at.chat, self._at.hook):
            receiver.expect("silenced", "down")

    def _check_transcript(self) -> None:
        everyone = {agent: WHOLE for agent in [*DOWN, "failing"]}
        acknowledged = ["down", "acknowledged", "recovered"]
        # A webhook hears of a held agent at once, and again when it outlasts its cause.
        outlasting = {"guest": ["down", "escalation", "recovered"]}
        assert [each.get("cause") for each in self._at.hook.about("guest")[:2]] == ["host", None]
        assert self._at.transcript() == {
            "chat": everyone | {"acknowledged": acknowledged, "linked": acknowledged},
            "hook": {agent: WHOLE for agent in everyone if agent != "queued"} | outlasting,
            "phone": {"escalating": ["escalation", "recovered"]},
            "away": {"queued": WHOLE},
        }
        for receiver in (self._at.hook, self._at.phone, self._at.away):
            for agent in everyone:
                opened = self._history["agents"][agent]["alert"]["id"]
                assert all(each["incident"] == opened for each in receiver.about(agent)), agent
