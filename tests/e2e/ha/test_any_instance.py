"""A follower gives the leader's answers, and is honest about what it is itself."""

import json
import re
import socket

from e2e.deploy.shipped import RULE_FILES
from e2e.ha.cluster import TOKEN, Cluster, await_log, offer
from harness.fake import Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.postgres import Postgres, url_of
from harness.prometheus import Prometheus
from harness.wait import eventually, free_port


def pair(lab: Lab, postgres: Postgres) -> list[Heartwatch]:
    """With no tokens."""
    config = {"database_url": url_of(postgres.new_database(), postgres.port)}
    return [lab.serve(config).await_ready() for _ in range(2)]


def raw(server: Heartwatch, request: bytes) -> tuple[bytes, bytes]:
    """The status and the body."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(request)
        head, body = connection.makefile("rb").read().split(b"\r\n\r\n", 1)
    return head.split()[1], body


def test_without_tokens_a_visitor_is_no_administrator_through_a_follower(
    lab: Lab, postgres: Postgres
) -> None:
    cases = [
        ("", b"200"),
        ("Host: localhost\r\n", b"200"),
        ("Host: rebound.example\r\n", b"403"),
        ("Host: localhost\r\nX-Forwarded-For: 192.0.2.1\r\n", b"403"),
        ("Host: localhost\r\nForwarded: for=192.0.2.1\r\n", b"403"),
        ("Host: localhost\r\nOrigin: http://other.example\r\n", b"403"),
        ("Host: localhost\r\nSec-Fetch-Site: cross-site\r\n", b"403"),
    ]
    leader, follower = pair(lab, postgres)
    for target in ("/api/silences", "/ping/etl?msg=71°C"):
        for headers, status in cases:
            request = f"GET {target} HTTP/1.0\r\n{headers}\r\n".encode()
            assert raw(follower, request) == raw(leader, request), (target, headers)
            assert raw(follower, request)[0] == status, (target, headers)


def test_one_with_tokens_passes_nothing_to_one_without(lab: Lab, postgres: Postgres) -> None:
    config = {"database_url": url_of(postgres.new_database(), postgres.port)}
    leader = lab.serve(config).await_ready()
    guarded = lab.serve(config, {"HEARTWATCH_ADMIN_TOKEN": TOKEN}, TOKEN).await_ready()
    reply = guarded.request("GET", "/api/agents")
    assert reply.status == 503 and "the leader has none" in reply.text
    for each in (leader, guarded):
        await_log(each, "has a different configuration")
        assert each.metrics()["heartwatch_config_differs"] == 1

    assert guarded.stop() == 0
    eventually(lambda: leader.metrics()["heartwatch_config_differs"] == 0, "no difference")


def test_long_bodies_pass_both_ways(lab: Lab, postgres: Postgres) -> None:
    leader, follower = pair(lab, postgres)
    follower.beat_all([{"agent_id": f"agent-{n}", "message": "x" * 100} for n in range(2000)])
    listing = "/api/events?limit=10000", "/api/report?to=2020-01-01", "/api/silences"
    assert [follower.get(path).body for path in listing] == [
        leader.get(path).body for path in listing
    ]
    assert len(follower.get("/api/agents?limit=10000").json["agents"]) == 2001

    assert follower.request("POST", "/ping/job/1", "line\n" * 2_000_000 + "end").status == 200
    assert follower.agent("job")["output"].endswith("line\nend")
    chunked = "Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n20000\r\n" + "y" * 0x20000
    request = f"POST /ping/job/1 HTTP/1.1\r\nHost: localhost\r\n{chunked}\r\n1\r\nz\r\n0\r\n\r\n"
    assert raw(follower, request.encode()) == (b"200", b"OK")
    assert leader.agent("job")["output"].endswith("yz")
    too_long = {"description": "x" * 2_000_000}
    assert follower.request("PUT", "/api/agents/job", too_long).status == 413
    assert follower.request("HEAD", "/api/agents").status == 200


def test_a_request_is_passed_on_once_and_only_to_the_leader_itself(
    lab: Lab, postgres: Postgres
) -> None:
    stranger = lab.fake(Fake())
    config = {"database_url": url_of(postgres.new_database(), postgres.port)}
    misled = lab.prepare(config)
    misled.port = free_port()
    leader = lab.serve(config | {"advertise_url": misled.url}).await_ready()
    await_log(misled.start(), f"the leader does not answer at {misled.url}")
    assert [offer(misled, "etl"), misled.request("GET", "/-/ready").status] == [503, 503]
    assert leader.leads and misled.metrics()["heartwatch_leader_reachable"] == 0

    assert leader.stop() == 0
    misled.await_ready()
    follower = lab.serve(config | {"advertise_url": stranger.url}).await_ready()
    assert (
        follower.request("GET", "/api/agents", headers={"Heartwatch-Forwarded": "1"}).status == 503
    )
    told = stranger.wait_for(1)[0].body.decode()
    forged = re.sub(r'"term":\d+', '"term":9000000000000', told)
    assert [misled.request("POST", "/-/peer", body).status for body in ("", forged)] == [404, 404]
    assert misled.leads and json.loads(told.split(" ", 1)[1])["post"] == "leader"


def test_prometheus_counts_each_agent_once_and_knows_who_leads(
    lab: Lab, postgres: Postgres
) -> None:
    first, second = Cluster(lab, postgres).instances
    second.beat("dead", status="failed")
    targets = [{"targets": [f"127.0.0.1:{each.port}" for each in (first, second)]}]
    job = {
        "job_name": "heartwatch",
        "authorization": {"credentials": TOKEN},
        "static_configs": targets,
    }
    config = {"scrape_configs": [job], "rule_files": list(map(str, RULE_FILES))}
    prometheus = Prometheus(lab, [], config)

    def sees(leader: Heartwatch) -> bool:
        down = 'job_state:heartwatch_agents:sum{state="down"} == 1'
        paged = 'count(ALERTS{alertname="AgentDown"}) == 1'
        leading = [
            series["metric"]["instance"] for series in prometheus.query("heartwatch_leader > 0")
        ]
        return leading == [f"127.0.0.1:{leader.port}"] and all(map(prometheus.query, (down, paged)))

    eventually(lambda: sees(first), "the first leader", 60)
    assert "agent=" not in second.get("/metrics").text
    first.kill()
    eventually(lambda: sees(second), "the second", 60)
