"""Instances on PostgreSQL are upgraded one at a time, and what becomes of one that is left behind."""

import itertools
from http.client import HTTPException
from typing import Any

import pytest

from e2e.faults.watch import await_empty_queue, repeating
from e2e.ha.cluster import await_log
from e2e.upgrade.installation import (
    INGEST_TOKEN,
    REFUSAL,
    Installation,
    Releases,
    assert_refuses_to_start,
)
from e2e.upgrade.story import Story, runs_of
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.postgres import Postgres
from harness.wait import eventually

pytestmark = pytest.mark.upgrade


@pytest.fixture
def installation(lab: Lab, releases: Releases, postgres: Postgres) -> Installation:
    return Installation(lab, releases, postgres)


def offer(server: Heartwatch, packets: object) -> int:
    """The status of the answer, or 0 if there is none."""
    try:
        return server.request("POST", "/api/heartbeats", packets, INGEST_TOKEN).status
    except (OSError, HTTPException):
        return 0


class Stream:
    """Heartbeats and runs, sent to each instance in turn, and to the next until one stores them."""

    def __init__(self, *instances: Heartwatch) -> None:
        self._instances = itertools.cycle(instances)
        self._rounds = 0
        self._outputs: dict[str, list[str]] = {}

    def _send(self, packets: list[dict[str, Any]]) -> None:
        def stored() -> bool:
            status = offer(next(self._instances), packets)
            assert status in (0, 200, 503)
            return status == 200

        eventually(stored, "an instance to store the reports", 60)

    def send_round(self) -> None:
        """Each long job stays within what is kept. The short one has its old runs deleted."""
        number = self._rounds
        jobs = [f"stream-{number // 400}-{number % 5}", "stream-short"]
        runs = [{"agent_id": job, "run_id": str(number)} for job in jobs]
        # Every other output is long enough to be compressed.
        output = f"run {number}" + "\nanother row is loaded" * (100 * (number % 2))
        self._send([{"agent_id": "worker"}, *(run | {"type": "run-started"} for run in runs)])
        self._send([run | {"type": "run-finished", "output": output} for run in runs])
        for job in jobs:
            self._outputs.setdefault(job, []).append(output)
        self._rounds += 1

    def await_more(self) -> None:
        wanted = self._rounds + 20
        eventually(lambda: self._rounds >= wanted, "more runs", 120)

    def assert_stored_once(self, server: Heartwatch) -> None:
        report = server.get("/api/report?match=stream-*").json["agents"]
        counts = {row["agentId"]: (row["runs"], row["failedRuns"]) for row in report}
        assert counts == {job: (len(outputs), 0) for job, outputs in self._outputs.items()}
        for job, outputs in self._outputs.items():
            kept = outputs[-3:] if job == "stream-short" else outputs
            runs = runs_of(server, job)
            assert [run.get("output") for run in runs] == kept, job
            assert all(run["startedAt"] for run in runs), job
            assert server.agent(job)["output"] == outputs[-1]


def test_the_old_leader_carries_on_until_it_is_upgraded_last(installation: Installation) -> None:
    leader, follower = installation.start_old(), installation.start_old()
    story = Story(installation, follower)
    stream = Stream(leader, follower)
    term = installation.sql("SELECT term FROM heartwatch.leader")

    with repeating(stream.send_round, pause=0.02):
        stream.await_more()
        installation.upgrade(follower)
        assert installation.sql("SELECT version FROM heartwatch.format") != "1"
        stream.await_more()
        story.assert_unchanged(follower)
        assert leader.leads and installation.sql("SELECT term FROM heartwatch.leader") == term
        assert follower.request("GET", "/api/audit-log", token=follower.token).status == 404

        installation.upgrade(leader)
        stream.await_more()
        # Either may lead: a quick restart can win the lease back.
        assert [leader.leads, follower.leads].count(True) == 1
        assert follower.request("GET", "/api/audit-log", token=follower.token).status == 200

    stream.assert_stored_once(leader)
    assert leader.stop() == 0
    eventually(lambda: follower.leads, "the remaining instance to lead", 60)
    story.finish(follower)


def test_an_old_leader_that_is_killed_is_replaced_and_cannot_start_again(
    installation: Installation,
) -> None:
    leader, follower = installation.start_old(), installation.start_old()
    installation.upgrade(follower)
    story = Story(installation, follower)
    stream = Stream(leader, follower)

    with repeating(stream.send_round, pause=0.02):
        stream.await_more()
        leader.kill()
        stream.await_more()
        assert_refuses_to_start(leader)

    stream.assert_stored_once(follower)
    story.finish(follower)


def test_an_old_leader_that_has_to_reconnect_loses_the_lease(installation: Installation) -> None:
    leader, follower = installation.start_old(), installation.start_old()
    installation.upgrade(follower)
    story = Story(installation, follower)

    installation.sql(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
        "WHERE datname = current_database() AND usename = 'heartwatch'"
    )

    eventually(lambda: follower.leads, "the new release to lead", 60)
    await_log(leader, "this instance no longer leads")
    eventually(lambda: offer(leader, {"agent_id": "worker"}) == 200, "it to forward a report")
    assert leader.stop() == 0
    story.finish(follower)


def test_an_old_follower_leaves_the_lead_to_the_new_release_and_forwards_to_it(
    installation: Installation,
) -> None:
    leader, left_behind, upgraded = (installation.start_old() for _ in range(3))
    story = Story(installation, left_behind)
    stream = Stream(left_behind)

    with repeating(stream.send_round, pause=0.02):
        installation.upgrade(upgraded)
        stream.await_more()
        assert leader.stop() == 0
        stream.await_more()
        assert upgraded.leads

    stream.assert_stored_once(left_behind)
    assert left_behind.stop() == 0
    story.finish(upgraded)


def test_an_old_instance_that_is_left_alone_can_only_stand_in(installation: Installation) -> None:
    leader, left_behind = installation.start_old(), installation.start_old()
    copied = """SELECT 1 FROM heartwatch.members WHERE status LIKE '%"remembers":true%'"""
    eventually(lambda: installation.sql(copied), "the follower's copy of the store")
    upgraded = installation.start_old()
    installation.upgrade(upgraded)
    assert upgraded.stop() == 0

    assert leader.stop() == 0

    installation.chat.expect("heartwatch", "down")
    assert "cannot lead" in left_behind.log and REFUSAL in left_behind.log
    assert offer(left_behind, {"agent_id": "etl", "status": "failed"}) == 503
    installation.chat.expect("etl", "down")

    upgraded.start().await_ready()
    eventually(lambda: upgraded.leads, "the new release to lead", 60)
    eventually(lambda: offer(left_behind, {"agent_id": "etl"}) == 200, "it to forward a report")
    installation.chat.expect("heartwatch", "down", "recovered")
    await_empty_queue(upgraded)
    # The old release hands nothing over, so this page never gets its recovery.
    assert upgraded.events("etl") == [] and installation.chat.notices("etl") == ["down"]
