"""Without its database, heartwatch goes on paging, says so, and stops no agent."""

from pathlib import Path

import pytest

from e2e.faults.watch import await_empty_queue, went_down
from e2e.ha.cluster import Cluster, admin, appending, await_log, insist, offer
from harness.lab import Lab
from harness.postgres import PASSWORD, Postgres
from harness.wait import eventually


def test_the_leader_pages_from_memory_and_stores_it_all_afterwards(
    lab: Lab, postgres: Postgres, tmp_path: Path
) -> None:
    stopped = tmp_path / "stopped"
    cluster = Cluster(lab, postgres, agents=[{"id": "etl", "stop_command": appending(stopped)}])
    (first, second), pager = cluster.instances, cluster.pager
    for link in cluster.links.values():
        link.cut()
    await_log(first, "the database cannot be used")

    assert offer(second, "etl", status="failed") == 503
    pager.expect("etl", "down")
    pager.expect("heartwatch", "down")
    assert "the store is" in pager.about("heartwatch")[0]["text"]
    assert [each.request("GET", "/-/ready").status for each in (first, second)] == [200, 200]
    assert stopped.read_text() == ""

    cluster.links[second].mend()
    cluster.links[first].mend()
    pager.expect("heartwatch", "down", "recovered")
    eventually(lambda: stopped.read_text() == "etl\n", "the stop, which has waited")
    assert cluster.leader() is first and "this instance leads" not in second.log
    assert went_down(second) == ["etl", "heartwatch"] and pager.notices("etl") == ["down"]
    assert PASSWORD not in first.log + second.log + str(pager.about("heartwatch"))


def test_a_follower_stands_in_when_the_leader_dies_with_the_database(
    lab: Lab, postgres: Postgres, tmp_path: Path
) -> None:
    stopped = tmp_path / "stopped"
    agents = [
        {"id": "etl", "stop_command": appending(stopped)},
        {"match": "pod", "threshold": "8s"},
    ]
    cluster = Cluster(lab, postgres, size=1, agents=agents)
    (first,), pager = cluster.instances, cluster.pager
    admin(first, "/api/silences", {"match": "quiet", "duration": "1h"})
    first.beat("pod")
    second = cluster.with_a_copy()
    cluster.links[second].cut()
    first.kill()

    pager.expect("heartwatch", "down")
    assert "no leader can be found" in pager.about("heartwatch")[0]["text"]
    assert [offer(second, agent, status="failed") for agent in ("quiet", "etl")] == [503, 503]
    pager.expect("etl", "down")
    eventually(lambda: pager.about("pod"), "a page for an agent that only its copy knows")
    assert pager.notices("quiet") == [] and stopped.read_text() == "" and not second.leads

    cluster.links[second].mend()
    pager.expect("heartwatch", "down", "recovered")
    insist(second, "later")
    eventually(lambda: second.leads, "it to lead")


def test_one_that_starts_without_it_pages_only_about_that(lab: Lab, postgres: Postgres) -> None:
    cluster = Cluster(lab, postgres, size=0, agents=[{"id": "declared", "threshold": "2s"}])
    only = cluster.prepare()
    cluster.links[only].cut()
    only.start()

    cluster.pager.expect("heartwatch", "down")
    assert "can watch no agent" in cluster.pager.about("heartwatch")[0]["text"]
    assert [only.request("GET", f"/-/{probe}").status for probe in ("healthy", "ready")] == [
        200,
        503,
    ]
    assert offer(only, "declared") == 503 and cluster.pager.notices("declared") == []

    cluster.links[only].mend()
    cluster.pager.expect("heartwatch", "down", "recovered")
    insist(only, "declared")


def test_a_standby_that_was_behind_is_given_what_the_leader_remembers(lab: Lab) -> None:
    primary = lab.enter_context(Postgres())
    standby = Postgres(primary)
    cluster = Cluster(lab, primary, standby)
    (first, second), pager = cluster.instances, cluster.pager
    first.beat("recovers", status="failed")
    with standby:
        standby.stop()
        assert first.stop() == 0
        await_log(second, "this instance leads")
        first.start()
        insist(second, "recovers")
        second.beat("known", status="failed")
        pager.expect("known", "down")
        admin(second, "/api/agents/known/ack")
        admin(second, "/api/agents/declared", {"interval": "1h"}, "PUT")
        admin(second, "/api/silences", {"match": "quiet", "duration": "1h"})
        await_empty_queue(second)

        cluster.lose_primary()
        standby.start()
        standby.promote()
        insist(first, "quiet", status="failed")
        assert cluster.leader() is second and "lost its latest writes" in second.log

        second.kill()
        insist(first, "last", status="failed")
        assert first.agent("known")["alert"]["acknowledged"] and first.agent("quiet")["silenced"]
        assert (
            first.agent("declared")["declaredBy"] == "api" and not first.agent("recovers")["alert"]
        )
        pager.expect("last", "down")
        assert pager.notices("known").count("down") == 1 and pager.notices("quiet") == []
        assert first.stop() == 0


@pytest.mark.ha
def test_a_stand_in_that_hears_nobody_pages_once_and_takes_it_back(
    lab: Lab, postgres: Postgres
) -> None:
    cluster = Cluster(lab, postgres, size=1, defaults={"threshold": "12s"})
    (first,), pager = cluster.instances, cluster.pager
    first.beat_all([{"agent_id": f"pod-{n}"} for n in range(9)])
    second = cluster.with_a_copy()
    cluster.links[second].cut()
    first.kill()
    await_log(second, "AGENT_DOWN pod-8")
    assert second.agent("pod-8")["alert"]["cause"] == "heartwatch"

    cluster.links[second].mend()
    eventually(lambda: pager.notices("heartwatch")[-1] == "recovered", "its last word")


@pytest.mark.ha
def test_a_damaged_store_is_left_alone_and_paged_about(lab: Lab, postgres: Postgres) -> None:
    cluster = Cluster(lab, postgres, size=1)
    (only,) = cluster.instances
    only.beat("etl")
    assert only.stop() == 0
    postgres.sql("UPDATE heartwatch.agents SET record = '{'", cluster.database)
    only.start()
    cluster.pager.expect("heartwatch", "down")
    assert "damaged" in cluster.pager.about("heartwatch")[0]["text"]
    assert (
        postgres.sql("SELECT DISTINCT record FROM heartwatch.agents", cluster.database) == r"\x7b"
    )
