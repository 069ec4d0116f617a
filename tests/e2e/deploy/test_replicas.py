"""Two replicas behind real nginx, paging through a real Alertmanager cluster."""

import json
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from e2e.deploy.nginx import Nginx
from e2e.deploy.shipped import DEPLOY, localised
from harness.client import request
from harness.fake import Fake
from harness.heartwatch import Heartwatch, command
from harness.lab import Lab
from harness.prometheus import Alertmanager
from harness.wait import eventually, free_port

TOKEN = "the-admin-token"


def start_replicas(lab: Lab, config: str = "") -> tuple[list[Heartwatch], Nginx]:
    replicas = [lab.serve(config, {"HEARTWATCH_ADMIN_TOKEN": TOKEN}, TOKEN) for _ in range(2)]
    return replicas, Nginx(lab, *(replica.port for replica in replicas))


def report(nginx: Nginx, agent: str, **fields: str) -> None:
    body = json.dumps({"agent_id": agent, **fields}).encode()
    reply = nginx.request("POST", "/api/heartbeats", body, TOKEN)
    assert reply.status == 200 and reply.json == {"accepted": 1}, reply.text


def await_agent(replica: Heartwatch, agent: str) -> None:
    path = f"/api/agents/{agent}"
    eventually(lambda: replica.request("GET", path, token=TOKEN).status == 200, agent)


def await_down(replica: Heartwatch, agent: str) -> None:
    await_agent(replica, agent)
    eventually(lambda: replica.agent(agent)["alert"] is not None, f"{agent} to be down")


def start_cluster(lab: Lab, webhook: str) -> list[Alertmanager]:
    addresses = [f"127.0.0.1:{free_port()}" for _ in range(2)]
    timing = ("--cluster.peer-timeout=3s", "--cluster.gossip-interval=20ms")
    nodes = [
        Alertmanager(
            lab,
            webhook,
            cluster=(f"--cluster.listen-address={own}", f"--cluster.peer={addresses[0]}", *timing),
        )
        for own in addresses
    ]

    def settled(node: Alertmanager) -> bool:
        cluster = request(node.port, "GET", "/api/v2/status").json["cluster"]
        return bool(cluster["status"] == "ready" and len(cluster["peers"]) == 2)

    eventually(lambda: all(map(settled, nodes)), "the cluster to settle", 60)
    return nodes


def decisions(node: Alertmanager) -> int:
    """How often this node has considered whether to send a group."""
    text = request(node.port, "GET", "/metrics").text
    return int(re.findall(r"^alertmanager_nflog_queries_total (\d+)", text, re.MULTILINE)[0])


def test_a_dead_agent_pages_once_with_both_replicas_or_either(lab: Lab) -> None:
    pager = lab.fake(Fake())
    nodes = start_cluster(lab, pager.url)
    urls = {"http://192.0.2.21:9093": nodes[0].url, "http://192.0.2.22:9093": nodes[1].url}
    config = localised(DEPLOY / "replica.yaml", dict(urls)) + "defaults: {threshold: 5s}\n"
    (first, second), nginx = start_replicas(lab, config)
    finished = Event()

    def stay_healthy() -> None:
        while not finished.wait(0.25):
            report(nginx, "healthy")

    def paged() -> list[str]:
        alerts = (alert for message in pager.taken for alert in message.json["alerts"])
        return [f"{alert['labels']['agent']} {alert['status']}" for alert in alerts]

    # It has the healthy agent's threshold, so by its page a lost heartbeat would have paged too.
    def let_die(agent: str, *judges: Heartwatch) -> None:
        report(nginx, agent)
        eventually(lambda: f"{agent} firing" in paged(), f"the page for {agent}", 60)
        for replica in judges:
            await_down(replica, agent)

    with ThreadPoolExecutor() as pool:
        healthy = pool.submit(stay_healthy)
        try:
            await_agent(second, "healthy")
            let_die("with-both", first, second)
            first.kill()
            let_die("without-first", second)
            first.start()
            second.kill()
            let_die("without-second", first)
            # The node that waits its turn must have had it, for each of the three.
            for node, before in [(node, decisions(node)) for node in nodes]:
                eventually(lambda: decisions(node) >= before + 4, "both nodes to decide again")
            pages = paged()
        finally:
            finished.set()
        healthy.result()

    assert pages == ["with-both firing", "without-first firing", "without-second firing"]
    assert [len(node.alerts()) for node in nodes] == [3, 3]


@pytest.mark.parametrize("killed", [None, 0, 1])
def test_each_living_replica_gets_each_report_exactly_once(lab: Lab, killed: int | None) -> None:
    replicas, nginx = start_replicas(lab, "agents: [{id: kuma, key: the-push-key}]")
    report(nginx, "warm-up")
    if killed is not None:
        replicas.pop(killed).kill()

    # With no boot_id or timestamp, a second copy would count as a second start.
    report(nginx, "api", type="started")
    ping = nginx.request("POST", f"/ping/{TOKEN}/job/fail?create=1", b"x" * (16 << 20))
    assert (ping.status, ping.text) == (201, "Created")
    assert nginx.request("GET", "/api/push/the-push-key?status=down").json == {"ok": True}
    assert nginx.request("POST", "/api/heartbeats", b'{"agent_id": "stranger"}').status == 401
    assert nginx.request("GET", "/api/agents/kuma", token=TOKEN).status == 200

    for replica in replicas:
        for agent in ("job", "kuma"):
            await_down(replica, agent)
        await_agent(replica, "api")
        assert replica.agent("api")["restartsInWindow"] == 1
    assert TOKEN not in nginx.logs


def test_a_replica_that_hangs_loses_the_other_no_heartbeat(lab: Lab) -> None:
    replicas, nginx = start_replicas(lab)

    for hung, awake in (replicas, replicas[::-1]):
        hung.send_signal(signal.SIGSTOP)
        report(nginx, f"for-{awake.port}", type="started")
        assert awake.agent(f"for-{awake.port}")["restartsInWindow"] == 1
        hung.send_signal(signal.SIGCONT)


def test_a_replica_catches_up_from_the_others_backup(lab: Lab) -> None:
    (stayed, away), nginx = start_replicas(lab)
    report(nginx, "nightly", status="failed")
    await_down(away, "nightly")
    away.kill()
    report(nginx, "nightly", status="healthy")

    state = lab.directory / "state.db"
    assert command("backup", "--data-dir", stayed.data_dir, state).returncode == 0
    for file in away.data_dir.glob("heartwatch.db*"):
        file.unlink()
    state.rename(away.data_dir / "heartwatch.db")

    caught_up = away.start().agent("nightly")
    assert caught_up["alert"] is None
    assert caught_up["lastHeartbeatAt"] == stayed.agent("nightly")["lastHeartbeatAt"]
