"""What one instance has heard, told or could not hear is allowed for by the one that leads."""

import socket
from contextlib import ExitStack, suppress

from e2e.faults.watch import await_empty_queue, repeating, went_down
from e2e.ha.cluster import Cluster, await_log, insist, offer
from harness.lab import Lab
from harness.link import Link
from harness.postgres import Postgres
from harness.wait import eventually, free_port


def test_whoever_got_a_stand_ins_page_gets_one_recovery(lab: Lab, postgres: Postgres) -> None:
    cluster = Cluster(lab, postgres, size=1)
    (first,), pager = cluster.instances, cluster.pager
    first.beat_all([{"agent_id": "fails"}, {"agent_id": "mends", "status": "failed"}])
    await_empty_queue(first)
    second = cluster.with_a_copy()
    cluster.links[second].cut()
    first.kill()
    pager.expect("heartwatch", "down")
    assert (offer(second, "fails", status="failed"), offer(second, "mends")) == (503, 503)
    pager.expect("fails", "down")
    pager.expect("mends", "down", "recovered")

    cluster.links[second].mend()
    insist(second, "mends")
    assert second.agent("fails")["state"] == "down"
    second.beat("fails")
    await_empty_queue(second)
    for agent in ("fails", "mends"):
        pager.expect(agent, "down", "recovered")
        assert len({message["incident"] for message in pager.about(agent)}) == 1


def test_a_leader_that_loses_its_lease_hands_over_and_has_not_restarted(
    lab: Lab, postgres: Postgres
) -> None:
    cluster = Cluster(lab, postgres)
    (first, second), pager = cluster.instances, cluster.pager
    cluster.links[first].cut()
    await_log(first, "the database cannot be used")
    assert offer(first, "etl", status="failed") == 503
    pager.expect("etl", "down")

    await_log(second, "AGENT_DOWN etl")
    second.beat("etl")
    await_empty_queue(second)
    pager.expect("etl", "down", "recovered")
    assert second.agent("heartwatch")["recentStartsAt"] == []
    assert second.request("POST", "/-/handover", {"agents": []}).status == 404


def test_an_overloaded_follower_is_a_gap_for_its_agents_only(lab: Lab, postgres: Postgres) -> None:
    cluster = Cluster(lab, postgres, max_connections=8, defaults={"threshold": "6s"})
    (first, second), pager = cluster.instances, cluster.pager
    opening = b"POST /api/heartbeats HTTP/1.1\r\nAuthorization: Bearer admin-token\r\n"
    with repeating(lambda: offer(first, "well")), ExitStack() as uploads:
        second.beat("relayed")
        first.beat("direct")
        for _ in range(24):
            upload = uploads.enter_context(socket.create_connection(("127.0.0.1", second.port)))
            with suppress(OSError):
                upload.sendall(opening + b"Content-Length: 900\r\n\r\n")
        pager.expect("direct", "down")
        assert "cannot pass reports on" in first.log and went_down(first) == ["direct"]
        uploads.close()
        pager.expect("relayed", "down")


def test_a_follower_that_never_reaches_the_leader_is_paged_and_hides_no_death(
    lab: Lab, postgres: Postgres
) -> None:
    agents = [{"match": "relayed", "threshold": "4s"}]
    cluster = Cluster(lab, postgres, size=0, self={"interval": "1s"}, agents=agents)
    first, pager = cluster.prepare(), cluster.pager
    first.port = free_port()
    path = lab.enter_context(Link(first.port))
    first.env["HEARTWATCH_ADVERTISE_URL"] = f"http://127.0.0.1:{path.port}"
    first.start().await_ready()
    second = cluster.prepare().start().await_ready()
    with repeating(lambda: offer(second, "relayed")):
        eventually(
            lambda: first.request("GET", "/api/agents/relayed", token=first.token).status == 200,
            "a report",
        )
        await_log(second, "this instance follows")
        path.close()
        pager.expect("relayed", "down")
    assert went_down(first) == ["heartwatch", "relayed"]
    assert "a follower cannot pass reports on" in pager.about("heartwatch")[0]["text"]
