"""A push is paged for, outlasts its server, and can be carried over."""

import pytest

from e2e.faults.watch import Pager
from e2e.ha.cluster import Cluster
from e2e.pushgateway.scrapes import scraped
from harness.client import request
from harness.lab import Lab
from harness.postgres import Postgres
from harness.pushgateway import Pushgateway
from harness.wait import eventually

SERIES = 'rows{instance="db1",job="backup"} 7\n'


def test_a_push_survives_a_kill_and_its_silence_is_paged(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(agents=[{"match": "backup*", "threshold": "3s"}]))
    assert server.request("PUT", "/metrics/job/backup/instance/db1", "rows 7").status == 200
    assert server.request("PUT", "/metrics/job/gone", "rows 1").status == 200
    assert server.request("DELETE", "/metrics/job/gone").status == 202
    before = server.get("/metrics/pushed").text
    server.kill()
    server.start()
    assert SERIES in before and server.get("/metrics/pushed").text == before
    pager.expect("backup@db1", "down")
    assert pager.about("backup@db1")[0]["labels"] == {"instance": "db1", "job": "backup"}
    assert pager.notices("backup") == []


@pytest.mark.parametrize("engine", ["sqlite"])  # The cluster brings its own database.
def test_the_next_leader_has_the_groups(lab: Lab, postgres: Postgres) -> None:
    cluster = Cluster(lab, postgres)
    first, second = cluster.instances
    large = "".join(f'wide{{n="{n}"}} 1\n' for n in range(80_000))
    reply = second.request(
        "PUT", "/metrics/job/backup/instance/db1", large + "rows 7", second.token
    )
    assert reply.status == 200
    first.kill()
    eventually(lambda: second.leads, "a new leader")
    scrape = second.get("/metrics").text
    assert SERIES in scrape and scrape.count("\nwide{") == 80_000


def test_an_import_keeps_series_and_times_and_expects_nothing(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(agents=[{"match": "*", "threshold": "1s"}]))
    old = Pushgateway(lab)
    histogram = '# TYPE h histogram\nh_bucket{le="10"} 2\nh_bucket{le="2"} 1\nh_count 2\n'
    assert request(old.port, "PUT", "/metrics/job/a/instance/b", histogram).status == 200
    assert request(old.port, "PUT", "/metrics/job/refused", "x 1 1\n").status == 400

    done = server.command("import", "pushgateway", old.url)
    assert done.returncode == 0, done.stderr
    assert "Looks dead: refused" in done.stdout and "imported: 2, of which 1" in done.stdout
    ours, theirs = (
        {
            name: float(group[name]["metrics"][0]["value"])
            for group in request(port, "GET", "/api/v1/metrics").json["data"]
            for name in ["push_time_seconds" if "h" in group else "push_failure_time_seconds"]
        }
        for port in (server.port, old.port)
    )
    assert len(ours) == 2 and all(abs(ours[name] - theirs[name]) < 0.001 for name in ours)
    assert [view["agentId"] for view in server.get("/api/agents").json["agents"]] == ["heartwatch"]
    assert scraped(server.port, "/metrics/pushed") == scraped(old.port)

    assert server.request("POST", "/metrics/job/a/instance/b").status == 200
    pager.expect("a@b", "down")
    assert pager.notices("refused") == []
