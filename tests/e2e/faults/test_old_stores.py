"""Every build opens the stores of every released format, whole."""

import json
import re
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from e2e.faults.watch import Pager
from fixtures.sample_store import LONG_OUTPUT, SPOOL, sample_config
from harness.heartwatch import ROOT, Heartwatch
from harness.lab import Lab
from harness.postgres import Postgres, program

DUMPS = pytest.mark.parametrize("dump", [f"store-v{version}.sql" for version in range(1, 8)])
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
SINCE_2: dict[str, dict[str, object]] = {
    "loader": {"state": "down", "lastExitCode": 2, "output": "refused"},
    "replicas": {"reportedStatus": "degraded"},
    "office": {"state": "down"},
    "paused": {"state": "paused", "manualResume": True},
    "host": {"state": "down"},
    "guest": {"state": "down"},
}
SINCE_3: dict[str, dict[str, object]] = {"sharded": {"state": "down"}}
SINCE_4: dict[str, dict[str, object]] = {
    "pusher": {"dependents": 1},
    "pusher@db1": {"labels": {"instance": "db1", "job": "pusher"}, "values": {"rows": 7}},
}
SINCE_7: dict[str, dict[str, object]] = {"talkative": {"output": LONG_OUTPUT}}


def agents_in(version: int) -> dict[str, dict[str, object]]:
    """`version` is that of SQLite's format."""
    added: list[dict[str, dict[str, object]]] = [AGENTS, SINCE_2, SINCE_3, SINCE_4, {}, {}, SINCE_7]
    return {k: v for new in added[:version] for k, v in new.items()}


def check_pushes(server: Heartwatch, version: int) -> None:
    kept = server.metrics().get('rows{instance="db1",job="pusher"}')
    assert kept == (7 if version >= 4 else None)
    assert server.request("PUT", "/metrics/job/later", "more 1").status == 200


def check_pings(server: Heartwatch, version: int) -> None:
    (job,) = server.get("/api/v3/checks/?slug=job").json["checks"]
    assert server.request("POST", f"/ping/{job['uuid']}/log", "later").status == 200
    pings = server.get(f"/api/v3/checks/{job['uuid']}/pings/").json["pings"]
    assert [ping["type"] for ping in pings].count("log") == (2 if version >= 6 else 1)


def check_people(server: Heartwatch, version: int) -> None:
    log = server.get("/api/audit-log").json["entries"]
    rotations = server.get("/api/rotations").json["rotations"]
    assert [each["now"]["members"] for each in rotations] == [["spare"]] * (version >= 5) * 2
    assert ("cover" in [entry["action"] for entry in log]) == (version >= 5)
    planned = [each["expectRuns"] for each in server.get("/api/silences").json["silences"][1:]]
    assert planned == [False] * (version >= 5)


def version_of(sql: str) -> int:
    return int(re.findall(r"user_version = (\d+)", sql)[0])


def events_in(sql: str) -> list[object]:
    rows = re.findall(r"""INTO (?:"events"|heartwatch.events) VALUES.*?'({.*})'""", sql)
    return [json.loads(each) for each in rows]


def aged(sql: str, age: timedelta) -> str:
    """As if it was last written `age` ago, so that today's date does not matter."""
    written = int(re.findall(r'"listening_at":(\d+)', sql)[0])
    shift = round((time.time() - age.total_seconds()) * 1000) - written
    return re.sub(r"\b\d{13}\b", lambda millis: str(int(millis[0]) + shift), sql)


def read(dump: str) -> str:
    return (ROOT / "tests" / "fixtures" / dump).read_text()


def serve(lab: Lab, pager: Pager, sql: str) -> Heartwatch:
    spool = lab.new_directory("spool")
    server = lab.prepare(sample_config(pager, spool, version_of(sql)))
    server.data_dir.mkdir()
    with closing(sqlite3.connect(server.data_dir / "heartwatch.db")) as store:
        store.executescript(sql.replace(SPOOL, str(spool)))
    return server.start()


@DUMPS
@pytest.mark.parametrize("days", [0, 3650, -365], ids=["new", "ten years old", "from the future"])
def test_agents_history_and_queue_are_kept(lab: Lab, dump: str, days: int) -> None:
    pager = lab.fake(Pager())
    server = serve(lab, pager, aged(read(dump), timedelta(days)))

    version = version_of(read(dump))
    agents = agents_in(version)
    assert {view["agentId"] for view in server.get("/api/agents").json["agents"]} == set(agents)
    for agent, expected in agents.items():
        assert expected.items() <= server.agent(agent).items(), agent
    events = events_in(read(dump))
    assert len(events) >= 12 and server.events()[: len(events)] == events
    told = server.get("/api/notifications?agent=open").json["notifications"][0]
    assert (told["notification"], told["state"]) == ("down", "delivered")
    pager.expect("queued", "down", "recovered")
    assert "no space" in pager.about("queued")[0]["text"]

    assert server.metrics()['heartwatch_heartbeats_total{result="accepted"}'] == 0, "spool reread"
    server.beat("worker", type="started", boot_id="first")
    assert len(server.agent("worker")["recentStartsAt"]) == 2
    server.beat("job", type="run-finished", run_id="running")
    assert server.agent("job")["openRuns"] == 0
    check_pushes(server, version)
    check_pings(server, version)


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

    [row] = server.get("/api/report?match=flapping").json["agents"]
    assert row["incidents"] == 3

    server.beat("job", type="run-started", run_id="done")
    assert server.agent("job")["openRuns"] == 1, "a late copy of a start opened a run"

    check_people(server, version_of(read(dump)))
    silence, *planned = server.get("/api/silences").json["silences"]
    assert (silence["id"], silence["match"], silence["comment"]) == (1, "silenced*", "upgrade")
    added = server.request("POST", "/api/silences", {"match": "x", "duration": 60})
    assert added.json["id"] == 2 + len(planned)
    assert server.request("DELETE", "/api/silences/1").status == 200
    pager.expect("silenced", "down")

    server.beat("open")
    pager.expect("open", "recovered")
    assert (pager.about("open")[0]["id"], pager.about("open")[0]["labels"]) == (
        len(events_in(read(dump))) + 1,
        {"team": "data"},
    )
    assert pager.notices("acknowledged") == pager.notices("flapping") == []


@pytest.mark.parametrize("dump", ["store-v2.sql", "store-v3.sql"])
def test_what_came_with_format_2_carries_on(lab: Lab, dump: str) -> None:
    pager = lab.fake(Pager())
    server = serve(lab, pager, aged(read(dump), timedelta(minutes=1)))

    failed, good = server.get("/api/agents/loader/runs").json["runs"]
    assert (failed["outcome"], good["outcome"], good["values"]) == (
        "failed",
        "succeeded",
        {"rows": 7},
    )
    assert server.get("/api/agents/loader/runs/1/output").json["output"] == "loaded"
    server.beat("loader", type="run-finished", run_id="third")
    assert server.get("/api/agents/loader/runs").json["runs"][0]["id"] == 3
    [row] = server.get("/api/report?match=loader").json["agents"]
    assert (row["runs"], row["failedRuns"]) == (3, 1)

    assert [each["instance"] for each in server.agent("replicas")["instances"]] == [
        "pod-0",
        "pod-1",
    ]
    assert server.agent("guest")["alert"]["cause"] == "host"
    server.beat("paused")
    assert server.agent("paused")["state"] == "paused"

    # An acknowledgement has the incident written again, from what was read.
    assert server.request("POST", "/api/agents/office/ack").status == 200
    with closing(sqlite3.connect(server.data_dir / "heartwatch.db")) as store:
        query = "SELECT record FROM incidents WHERE record ->> '$.opened.agent' = 'office'"
        ladder = json.loads(store.execute(query).fetchone()[0])["ladder"]
    assert ladder["steps"][1]["hours"]["zone"] == "Europe/Oslo" and ladder["asides"]


def test_what_came_with_format_3_carries_on(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = serve(lab, pager, aged(read("store-v3.sql"), timedelta(minutes=1)))

    server.beat("sharded", type="run-finished", instance="db2", run_id="later")
    assert server.agent("sharded")["state"] == "down", "another host's run cleared the failure"
    server.beat("sharded", type="run-finished", instance="db1")
    pager.expect("sharded", "recovered")

    server.beat("retired", type="run-started")
    assert server.agent("retired")["state"] == "down"
    assert server.get("/api/agents/retired/runs/1/output").json["output"] == "gone wrong"


def test_runs_that_were_left_in_the_journal_are_kept(lab: Lab) -> None:
    sql = read("journal-v7.sql")
    assert 'INSERT INTO "journal"' in sql and sql.count('INSERT INTO "runs"') == 2
    server = serve(lab, lab.fake(Pager()), sql)
    for agent in ("folded", "job"):
        runs = server.get(f"/api/agents/{agent}/runs").json["runs"]
        assert [(run["runId"], run["exitCode"]) for run in runs][-2:] == [
            ("second", 3),
            ("first", None),
        ]
        output = server.get(f"/api/agents/{agent}/runs/1/output").json["output"]
        assert output == "logged\n" + LONG_OUTPUT
        assert server.agent(agent)["values"] == {"rows": 7}


def prepare_postgresql(lab: Lab, dump: str, version: int, more: str = "") -> Heartwatch:
    """`version` is that of SQLite's format with the same rows. `more` is SQL to add to them."""
    spool = lab.new_directory("spool")
    server = lab.prepare(sample_config(lab.fake(Pager()), spool, version))
    psql = [str(program("psql")), "-Xq", "-vON_ERROR_STOP=1", server.env["HEARTWATCH_DATABASE_URL"]]
    sql = aged(read(dump), timedelta(minutes=1)).replace(SPOOL, str(spool))
    subprocess.run(psql, input=f"{sql} SET search_path = heartwatch; {more}", text=True, check=True)
    return server


def serve_format_2(lab: Lab, engine: str, more: str) -> Heartwatch:
    if engine == "postgresql":
        return prepare_postgresql(lab, "store-postgresql-v1.sql", 2, more).start()
    return serve(lab, lab.fake(Pager()), aged(read("store-v2.sql"), timedelta(minutes=1)) + more)


@pytest.mark.parametrize("engine", ["postgresql"])
@pytest.mark.parametrize("version", [1, 2, 3, 4, 5, 6])
def test_each_format_of_postgresql_opens_whole(lab: Lab, engine: str, version: int) -> None:
    dump = f"store-postgresql-v{version}.sql"
    server = prepare_postgresql(lab, dump, version + 1).start()
    for agent, expected in agents_in(version + 1).items():
        assert expected.items() <= server.agent(agent).items(), agent
    events = events_in(read(dump))
    assert len(events) >= 12 and server.events()[: len(events)] == events
    assert server.agent("acknowledged")["alert"]["acknowledged"]
    assert server.get("/api/agents/loader/runs/1/output").json["output"] == "loaded"
    server.beat("loader", type="run-finished", run_id="third")
    [row] = server.get("/api/report?match=loader").json["agents"]
    assert (row["runs"], row["failedRuns"]) == (3, 1)
    check_pushes(server, version + 1)
    check_pings(server, version + 1)
    check_people(server, version + 1)


@pytest.mark.parametrize("engine", ["postgresql"])
@pytest.mark.parametrize("version", [0, 1, 2, 3, 4, 5, 6])
def test_a_database_that_publishes_every_table_is_served(
    lab: Lab, engine: str, postgres: Postgres, version: int
) -> None:
    server = lab.prepare()
    if version > 0:
        server = prepare_postgresql(lab, f"store-postgresql-v{version}.sql", version + 1)
    database = server.env["HEARTWATCH_DATABASE_URL"].rsplit("/", 1)[1]
    postgres.sql("CREATE PUBLICATION everything FOR ALL TABLES", database)
    server.start()
    server.beat("etl", type="run-finished", exit_code=1, output="refused")
    assert server.request("DELETE", "/api/agents/etl?purge=true").status == 200
    assert server.stop() == 0
    assert "the database cannot be used" not in server.log and "is failing" not in server.log


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_watch_that_an_old_format_ended_began_with_its_first_event(lab: Lab, engine: str) -> None:
    start = round(time.time()) - 3600
    story = {0: "DOWN", 10: "RECOVERED", 40: "ARCHIVED", 100: "DOWN", 110: "ARCHIVED"}
    more = "".join(
        f"INSERT INTO events VALUES ({1000 + second}, {(start + second) * 1000}, 'gone', '{{}}', "
        f"'AGENT_{name}');"
        for second, name in story.items()
    )
    server = serve_format_2(lab, engine, more)
    [row] = server.get("/api/report?match=gone").json["agents"]
    assert (row["uptime"], row["incidents"]) == (pytest.approx(30 / 50), 2)
    between = f"/api/report?match=gone&from={start + 41}&to={start + 100}"
    assert server.get(between).json["agents"] == []
