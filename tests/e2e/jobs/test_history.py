"""A job's runs and outputs, and the report on the fleet."""

import csv
import io
import json
import time
from typing import Any

import pytest

from e2e.faults.disk import BadDisk
from e2e.faults.watch import Pager, post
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


def test_history_is_bounded_and_goes_with_its_agent(lab: Lab) -> None:
    server = lab.serve({"defaults": {"keep_runs": 30}})
    server.beat_all([finish("job", run_id=str(n), output=f"{n:05}" * 2000) for n in range(1, 41)])
    assert [run["outputBytes"] for run in runs(server)["runs"]] == [10_000] * 25 + [0] * 5
    assert output_of(server, 16) == "00016" * 2000 and output_of(server, 15) is None
    assert server.request("GET", "/api/agents/job/runs/10/output").status == 404
    assert server.get("/api/report?match=job").json["agents"][0]["runs"] == 40

    assert server.request("DELETE", "/api/agents/job").status == 200
    server.beat("job")
    assert runs(server)["runs"] == [] and server.agent("job")["output"] is None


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
    [row] = server.get("/api/report?match=job&from=2001-01-01&to=2001-02-01").json["agents"]
    assert (row["uptime"], row["incidents"], row["runs"]) == (None, 0, 0)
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
