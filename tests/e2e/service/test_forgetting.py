"""A mistake in the file, a change of leader or a longer threshold forgets no failure."""

from typing import Any

from e2e.faults.watch import Pager, await_empty_queue
from e2e.ha.cluster import Cluster, insist
from harness.lab import Lab
from harness.postgres import Postgres
from harness.wait import eventually


def nightly(agent: str) -> list[dict[str, Any]]:
    return [{"id": agent, "interval": "1d"}]


def test_a_job_comes_back_from_a_typo_with_its_runs_and_its_failure(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(agents=nightly("backup")))
    for run, code in enumerate((0, 0, 1)):
        server.beat("backup", type="run-finished", run_id=str(run), exit_code=code)
    pager.expect("backup", "down")
    assert server.reload(pager.config(agents=nightly("bakup"))).status == 200
    pager.expect("backup", "down", "archived")
    await_empty_queue(server)
    server.kill()
    assert server.start().reload(pager.config(agents=nightly("backup"))).status == 200

    pager.expect("backup", "down", "archived", "down")
    assert "RECOVERED" not in "".join(message["text"] for message in pager.about("backup"))
    server.beat("backup", type="run-finished", run_id="mended")
    assert [run["id"] for run in server.get("/api/agents/backup/runs").json["runs"]] == [4, 3, 2, 1]
    [row] = server.get("/api/report?match=backup").json["agents"]
    assert (row["runs"], row["failedRuns"]) == (4, 1)


def test_a_leader_whose_file_lacks_a_job_destroys_nothing(lab: Lab, postgres: Postgres) -> None:
    cluster = Cluster(lab, postgres)
    first, second = cluster.instances
    file = cluster.config | {"agents": nightly("backup")}
    assert first.reload(file).status == 200
    first.beat("backup", type="run-finished", exit_code=1, output="disk error")
    cluster.pager.expect("backup", "down")
    await_empty_queue(first)

    first.stop()
    insist(second, "witness")
    assert second.events("backup")[-1]["type"] == "AGENT_ARCHIVED"
    assert second.reload(file).status == 200
    eventually(lambda: bool(second.agent("backup")["state"] == "down"), "its failure to stand")
    assert second.get("/api/agents/backup/runs/1/output").json["output"] == "disk error"


def test_a_longer_threshold_by_the_api_is_no_recovery(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config())
    assert server.request("PUT", "/api/agents/etl", {"threshold": "200ms"}).status == 201
    pager.expect("etl", "down")
    assert server.request("PUT", "/api/agents/etl", {"threshold": "1h"}).status == 200
    server.beat("witness", status="failed")
    pager.expect("witness", "down")
    assert server.agent("etl")["state"] == "down"
    server.beat("etl")
    pager.expect("etl", "down", "recovered")


def test_beat_with_an_exit_code_is_a_run(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config())
    assert server.command("beat", "sync", "--exit-code", 3).returncode == 0
    pager.expect("sync", "down")
    assert server.command("beat", "sync", "--exit-code", 0).returncode == 0
    pager.expect("sync", "down", "recovered")
    runs = server.get("/api/agents/sync/runs").json["runs"]
    assert [(run["outcome"], run["exitCode"]) for run in runs] == [("succeeded", 0), ("failed", 3)]
