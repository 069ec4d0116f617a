"""Every build opens the stores of every released format, whole."""

import json
import re
import sqlite3
import time
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from e2e.faults.watch import Pager
from fixtures.sample_store import SPOOL, sample_config
from harness.heartwatch import ROOT, Heartwatch
from harness.lab import Lab

DUMPS = pytest.mark.parametrize("dump", ["store-v1.sql"])
AGENTS: dict[str, dict[str, object]] = {
    "worker": {
        "reportedStatus": "degraded",
        "consecutiveFailures": 2,
        "version": "1.2",
        "message": "it's slow: café",
        "busy": True,
    },
    "job": {"openRuns": 1, "lastExitCode": 0, "output": "3 rows\nok", "state": "up"},
    "declared": {"declared": True, "lastHeartbeatAt": None, "state": "up"},
    "spooled": {"version": "7"},
    "resting": {"state": "up"},
    "open": {"state": "down", "reportedStatus": "failed"},
    "acknowledged": {"state": "down"},
    "silenced": {"state": "down"},
    "flapping": {"state": "down"},
    "queued": {"state": "up", "failedRuns": 0},
    "heartwatch": {"state": "up", "restartsInWindow": 0},
}


def aged(sql: str, age: timedelta) -> str:
    """As if it was last written `age` ago, so that today's date does not matter."""
    written = int(re.findall(r'"listening_at":(\d+)', sql)[0])
    shift = round((time.time() - age.total_seconds()) * 1000) - written
    return re.sub(r"\b\d{13}\b", lambda millis: str(int(millis[0]) + shift), sql)


def read(dump: str) -> str:
    return (ROOT / "tests" / "fixtures" / dump).read_text()


def serve(lab: Lab, pager: Pager, sql: str) -> Heartwatch:
    spool = lab.new_directory("spool")
    server = lab.prepare(sample_config(pager, spool))
    server.data_dir.mkdir()
    with closing(sqlite3.connect(server.data_dir / "heartwatch.db")) as store:
        store.executescript(sql.replace(SPOOL, str(spool)))
    return server.start()


@DUMPS
@pytest.mark.parametrize("days", [0, 3650, -365], ids=["new", "ten years old", "from the future"])
def test_agents_history_and_queue_are_kept(lab: Lab, dump: str, days: int) -> None:
    pager = lab.fake(Pager())
    server = serve(lab, pager, aged(read(dump), timedelta(days)))

    assert {view["agentId"] for view in server.get("/api/agents").json["agents"]} == set(AGENTS)
    for agent, expected in AGENTS.items():
        assert expected.items() <= server.agent(agent).items(), agent
    events = re.findall(r"""INTO "events" VALUES.*?'({.*})'""", read(dump))
    assert len(events) == 12 and server.events()[:12] == [json.loads(each) for each in events]
    told = server.get("/api/notifications?agent=open").json["notifications"][0]
    assert (told["notification"], told["state"]) == ("down", "delivered")
    pager.expect("queued", "down", "recovered")
    assert "no space" in pager.about("queued")[0]["text"]

    assert server.metrics()['heartwatch_heartbeats_total{result="accepted"}'] == 0, "spool reread"
    server.beat("worker", type="started", boot_id="first")
    assert len(server.agent("worker")["recentStartsAt"]) == 2
    server.beat("job", type="run-started", run_id="done")
    server.beat("job", type="run-finished", run_id="running")
    assert server.agent("job")["openRuns"] == 0


@DUMPS
def test_incidents_and_silences_carry_on(lab: Lab, dump: str) -> None:
    pager = lab.fake(Pager())
    server = serve(lab, pager, aged(read(dump), timedelta(minutes=1)))

    assert server.agent("acknowledged")["alert"]["acknowledged"]
    assert server.agent("flapping")["flapping"]
    assert server.agent("resting")["snoozedUntil"]
    worker = server.agent("worker")
    assert worker["restartsInWindow"] == 2 and worker["lastSuccessAt"]
    heard = datetime.fromisoformat(worker["lastHeartbeatAt"])
    assert heard.timestamp() < time.time() - 60

    [silence] = server.get("/api/silences").json["silences"]
    assert (silence["id"], silence["match"], silence["comment"]) == (1, "silenced*", "upgrade")
    assert server.request("POST", "/api/silences", {"match": "x", "duration": 60}).json["id"] == 2
    assert server.request("DELETE", "/api/silences/1").status == 200
    pager.expect("silenced", "down")

    server.beat("open")
    pager.expect("open", "recovered")
    assert (pager.about("open")[0]["id"], pager.about("open")[0]["labels"]) == (
        13,
        {"team": "data"},
    )
    assert pager.notices("acknowledged") == pager.notices("flapping") == []
