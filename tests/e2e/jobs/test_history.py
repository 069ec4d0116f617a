"""A job's runs and outputs, and the report on the fleet."""

import csv
import io
import json
import re
import time
from typing import Any
from urllib.parse import quote

import pytest

from e2e.faults.disk import BadDisk
from e2e.faults.watch import Pager, await_empty_queue, post
from harness.heartwatch import Heartwatch
from harness.lab import Lab


def finish(agent: str, **fields: object) -> dict[str, Any]:
    return {"agent_id": agent, "type": "run-finished", **fields}


def runs(server: Heartwatch, query: str = "") -> Any:
    return server.get(f"/api/agents/job/runs{query}").json


def output_of(server: Heartwatch, run: int) -> Any:
    return server.get(f"/api/agents/job/runs/{run}/output").json["output"]


def test_runs_are_listed_newest_first_and_outlive_a_crash(lab: Lab) -> None:
    server = lab.serve()
    server.beat("job", type="run-started", run_id="a")
    server.beat_all([finish("job", run_id="a", exit_code=0, output="7 rows")])
    server.beat_all([finish("job", run_id="b", exit_code=3, output="no space")])
    server.beat("job", type="run-started", run_id="c")
    server.kill()
    server.start()

    listed = runs(server)["runs"]
    assert [(run["id"], run["outcome"], run["exitCode"]) for run in listed] == [
        (None, "running", None),
        (2, "failed", 3),
        (1, "succeeded", 0),
    ]
    assert listed[0]["startedAt"] and not listed[0]["endedAt"]
    assert listed[1]["durationSeconds"] is None and listed[2]["durationSeconds"] >= 0
    page = runs(server, "?limit=1")
    paged = page["runs"]
    while page["next"]:
        page = runs(server, f"?limit=1&after={page['next']}")
        paged += page["runs"]
    assert paged == listed

    assert output_of(server, 1) == "7 rows" and server.agent("job")["output"] == "no space"
    table = [line.split()[:2] for line in server.command("runs", "job").stdout.splitlines()]
    assert table == [["RUN", "OUTCOME"], ["-", "running"], ["2", "failed"], ["1", "succeeded"]]
    assert json.loads(server.command("runs", "job", "--json").stdout) == runs(server)
    assert server.command("runs", "job", "--output", 2).stdout == "no space\n"


def test_history_is_bounded(lab: Lab) -> None:
    server = lab.serve({"defaults": {"keep_runs": 30}})
    server.beat_all([finish("job", run_id=str(n), output=f"{n:05}" * 2000) for n in range(1, 41)])
    assert [run["outputBytes"] for run in runs(server)["runs"]] == [10_000] * 25 + [0] * 5
    assert output_of(server, 16) == "00016" * 2000 and output_of(server, 15) is None
    assert server.request("GET", "/api/agents/job/runs/10/output").status == 404
    assert server.get("/api/report?match=job").json["agents"][0]["runs"] == 40


def test_a_failure_and_what_it_said_outlast_good_runs(lab: Lab) -> None:
    server = lab.serve()
    said = {"instance": "db-2", "message": "<b>disk</b> full"}
    server.beat_all([finish("job", exit_code=1, output="no space", **said)])
    server.beat_all([finish("job", run_id=str(n), output="fine " * 1000) for n in range(120)])

    *good, failed = runs(server)["runs"]
    assert len(good) == 100 and (good[0]["message"], good[0]["instance"]) == (None, None)
    assert said.items() <= failed.items() and output_of(server, 1) == "no space"
    assert server.command("runs", "job").stdout.endswith("on db-2, <b>disk</b> full\n")
    assert server.events("job")[0]["message"] == said["message"]


def test_what_is_logged_stays_with_its_run(lab: Lab) -> None:
    server = lab.serve({"agents": [{"id": "job", "success_words": ["done"]}]})
    for signal, body in ("/start", ""), ("/log", "one\n"), ("", "two"):
        assert server.request("POST", f"/ping/job{signal}", body.encode()).status == 200
    server.kill()
    assert server.start().request("POST", "/ping/job", b"done").status == 200
    assert output_of(server, 1) == "one\ntwo\ndone"


def now() -> str:
    """A moment that is later than all before it, and earlier than all after it."""
    time.sleep(0.02)
    moment = f"{time.time():.3f}"
    time.sleep(0.02)
    return moment


def archive(server: Heartwatch, agent: str, query: str = "", token: str | None = None) -> int:
    return server.request("DELETE", f"/api/agents/{quote(agent)}{query}", token=token).status


def reported(server: Heartwatch, query: str = "") -> list[str]:
    """The ids in a report, which is read one at a time."""
    ids: list[str] = []
    after = ""
    while after is not None:
        page = server.get(f"/api/report?limit=1&after={quote(after)}&{query}").json
        ids += [row["agentId"] for row in page["agents"]]
        after = page["next"]
    return ids


def test_archiving_changes_no_past_report_and_keeps_the_runs(lab: Lab) -> None:
    server = lab.serve()
    start = now()
    server.beat_all([{"agent_id": agent} for agent in ("down", "paused", "well")])
    server.beat("job", type="run-started")
    server.beat_all([finish("job", output="7 rows")])
    now()
    server.beat("down", status="failed")
    server.request("POST", "/api/agents/down/ack")
    server.request("POST", "/api/agents/paused/pause")
    span = f"from={start}&to={now()}"
    server.beat("later")

    def reports() -> list[str]:
        paths = ("report?", "report?format=csv&", "report?match=job&", "report/summary?")
        texts = [server.get(f"/api/{path}{span}").text for path in paths]
        return [re.sub('"to":[^}]*', "", text) for text in texts]  # An outage now has an end.

    before, listed = reports(), runs(server)
    for agent in ("down", "job", "later", "paused", "well"):
        assert archive(server, agent) == 200
    assert reports() == before
    assert reported(server, span) == ["down", "heartwatch", "job", "paused", "well"]
    assert reported(server, f"from={now()}") == ["heartwatch"]
    assert runs(server) == listed
    assert server.command("runs", "job", "--output", 1).stdout == "7 rows\n"
    assert server.request("GET", "/api/agents/never/runs").status == 404

    server.beat_all([{"agent_id": agent} for agent in ("job", "paused", "well")])
    assert reports() == before


def test_an_agent_that_comes_back_was_not_watched_meanwhile(lab: Lab) -> None:
    server = lab.serve()
    server.beat_all([finish("job", run_id="a", exit_code=1)])
    server.beat_all([finish("job", run_id="b")])
    archive(server, "job")
    left, back = now(), now()
    server.beat_all([finish("job", run_id="c")])

    [row] = server.get("/api/report?match=job").json["agents"]
    assert (row["incidents"], row["runs"], row["failedRuns"]) == (1, 3, 1)
    assert reported(server, f"match=job&from={left}&to={back}") == []
    assert runs(server)["runs"][0]["runId"] == "c"


def test_a_match_that_is_an_id_means_that_agent_alone_even_once_archived(lab: Lab) -> None:
    server = lab.serve()
    server.beat_all([{"agent_id": agent} for agent in ("a*", "a1", "a2", "a3", "b")])
    for agent in ("a*", "a2", "b"):
        archive(server, agent)
    assert reported(server, "match=a*") == reported(server, "match=a%5C*") == ["a*"]
    assert reported(server, "match=a?") == ["a*", "a1", "a2", "a3"]


@pytest.mark.parametrize("archived", [False, True])
def test_a_purge_destroys_the_history(lab: Lab, archived: bool) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(agents=[{"id": "listed"}]))
    for agent in ("job", "other"):
        server.beat_all([finish(agent, run_id="a", exit_code=1, output="no space")])
        pager.expect(agent, "down")
        server.beat_all([finish(agent, run_id="b", output="fine")])
    await_empty_queue(server)
    if archived:
        archive(server, "job")
    assert archive(server, "job", "?purge=yes-please") == archive(server, "job", "?prge=1") == 400
    assert archive(server, "listed", "?purge=true") == 409

    assert [archive(server, "job", "?purge=true") for _ in range(2)] == [200, 404]
    assert server.request("GET", "/api/agents/job/runs").status == 404
    for name in ("events", "notifications"):
        assert {row["agentId"] for row in server.get(f"/api/{name}").json[name]} == {"other"}
    assert reported(server) == ["heartwatch", "listed", "other"]
    server.beat("job")
    assert runs(server)["runs"] == [] and server.agent("job")["output"] is None
    assert server.get("/api/report?match=job").json["agents"][0]["runs"] == 0


def test_a_tenant_reads_and_purges_only_its_own_archived_agents(lab: Lab) -> None:
    names = ("acme", "rival")
    config = {
        "tenants": {name: {"agents": [f"{name}-*", "*shared"]} for name in names},
        "tokens": [{"token": name, "role": "admin", "tenant": name} for name in names],
    }
    server = lab.serve(config, {"HEARTWATCH_ADMIN_TOKEN": "operator"}, "operator")
    agents = ("acme-1", "rival-1", "shared")
    server.beat_all([finish(agent) for agent in agents])
    for agent in agents:
        archive(server, agent, token="operator")

    server.token = "acme"
    assert reported(server) == ["acme-1", "shared"] and reported(server, "match=rival-1") == []
    read = [server.request("GET", f"/api/agents/{id}/runs", token="acme").status for id in agents]
    assert read == [200, 404, 200]
    assert [archive(server, agent, "?purge=true", "acme") for agent in agents] == [200, 404, 403]


@pytest.mark.parametrize("engine", ["sqlite"])
def test_output_is_paged_and_shown_while_the_disk_is_full(lab: Lab) -> None:
    pager = lab.fake(Pager())
    disk = BadDisk(lab, pager.config(defaults={"include_output": True}))
    with disk.being("full"):
        assert post(disk.server, finish("job", exit_code=1, output="cannot connect")).status == 503
        pager.expect("job", "down")
        assert "cannot connect" in pager.about("job")[0]["text"]
        assert disk.server.agent("job")["output"] == "cannot connect"


def test_the_report_has_the_figures_of_its_range(lab: Lab) -> None:
    server = lab.serve()
    server.beat("job", type="run-started", run_id="a")
    server.beat_all([finish("job", run_id="a", exit_code=1)])
    assert server.request("POST", "/api/agents/job/ack").status == 200
    time.sleep(0.05)
    server.beat_all([finish("job", run_id="b", exit_code=0)])
    recovered = server.events("job")[-1]["at"]

    [row] = server.get("/api/report?match=job").json["agents"]
    assert (row["incidents"], row["runs"], row["failedRuns"]) == (1, 2, 1)
    assert 0 < row["uptime"] < 1 and row["timeToAcknowledgeSeconds"] < row["timeToRecoverSeconds"]
    assert row["latestDurationSeconds"] >= 0 and row["usualDurationSeconds"] is None
    [row] = server.get(f"/api/report?match=job&to={recovered}").json["agents"]
    assert (row["incidents"], row["runs"], row["timeToRecoverSeconds"]) == (1, 1, None)
    assert server.get("/api/report?match=job&from=2001-01-01&to=2001-02-01").json["agents"] == []
    line = server.command("report", "--match", "job").stdout.splitlines()[1].split()
    assert line[0] == "job" and line[1].endswith("%") and line[5:7] == ["2", "1"]


def test_csv_keeps_text_as_text_and_is_paged(lab: Lab) -> None:
    server = lab.serve()
    server.beat_all([{"agent_id": agent} for agent in ("+1", "=SUM(1,2)", "@a", 'a,"b"')])
    time.sleep(0.01)
    first = server.get("/api/report?format=csv&limit=3")
    second = server.get("/api/report" + first.headers["Link"].split(">")[0][1:])
    rows = [row for page in (first, second) for row in csv.DictReader(io.StringIO(page.text))]
    ids = [row["agentId"] for row in rows]
    assert ids == ["'+1", "'=SUM(1,2)", "'@a", 'a,"b"', "heartwatch"]
    assert (rows[0]["uptime"], rows[0]["timeToRecoverSeconds"]) == ("1.0", "")
    assert "Link" not in second.headers
    whole = server.request("GET", "/api/report", headers={"Accept": "text/csv"})
    assert server.command("report", "--csv").stdout.splitlines() == whole.text.splitlines()


@pytest.mark.parametrize(
    "path, cause",
    [
        ("report?from=yesterday", "from:"),
        ("report?from=2020-01-02&to=2020-01-01", "before"),
        ("report?format=xml", "format:"),
        ("report?since=1", "unknown query parameter"),
        ("agents/heartwatch/runs?after=x", "after:"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(lab: Lab, path: str, cause: str) -> None:
    reply = lab.serve().request("GET", f"/api/{path}")
    assert reply.status == 400 and cause in reply.json["error"]
