"""Behind real HAProxy and under load, nothing that was answered 200 is lost, no healthy agent is
paged, and the terms that write never overlap."""

import http.client
import random
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pytest

from e2e.faults.stories import SEED, Clients, check_nothing_is_lost
from e2e.faults.watch import repeating
from e2e.ha.cluster import Cluster, await_log, balanced, insist, offer
from harness.lab import Lab
from harness.postgres import Postgres
from harness.wait import eventually

SETTINGS: dict[str, Any] = {
    "defaults": {"threshold": "1d", "max_degraded": "1d"},
    "agents": [{"match": "steady", "threshold": "6s"}],
}

# The database's own record of which term each committed write belonged to.
AUDIT = """
    CREATE TABLE public.audit (id bigserial, term bigint);
    CREATE FUNCTION public.note() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql AS
      'BEGIN INSERT INTO public.audit (term) SELECT term FROM heartwatch.last_write; RETURN NULL; END';
    CREATE TRIGGER note AFTER INSERT ON heartwatch.meta EXECUTE FUNCTION public.note()"""
TERMS = """
    SELECT count(DISTINCT term), count(*) FILTER (WHERE term < before)
    FROM (SELECT term, lag(term) OVER (ORDER BY id) AS before FROM public.audit) AS writes"""


@contextmanager
def judged(
    cluster: Cluster, first: Postgres, last: Postgres, terms: int, repeats: bool = False
) -> Iterator[Clients]:
    """`first` and `last` are the primary at the start and at the end."""
    first.sql(AUDIT, cluster.database)
    front = balanced(cluster.lab, *cluster.instances)
    clients = Clients(front)

    def beat() -> None:
        with suppress(OSError, http.client.HTTPException):
            offer(front, "steady")

    front.beat("steady")
    # A few at a time, as one request may be held by an instance that hangs.
    with repeating(beat), repeating(beat), repeating(beat):
        with clients.busy(pause=0.05):
            clients.await_progress(50)
            yield clients
            clients.await_progress(50)
        leader = cluster.leader()
        insist(leader, "steady", message="stored")
        check_nothing_is_lost(leader, clients, cluster.pager, repeats)
        assert cluster.pager.notices("steady") == []
    seen, overlaps = map(int, last.sql(TERMS, cluster.database).split("|"))
    assert seen >= terms and overlaps == 0
    print(f"{seen} terms, {len(clients.views)} agents, {len(cluster.pager.taken)} messages")


@pytest.mark.parametrize("kills", [3, pytest.param(50, marks=pytest.mark.ha)])
def test_the_leader_is_killed(lab: Lab, postgres: Postgres, kills: int) -> None:
    cluster = Cluster(lab, postgres, **SETTINGS)
    moments = random.Random(SEED)
    with judged(cluster, postgres, postgres, terms=kills + 1) as clients:
        for _ in range(kills):
            leader = cluster.leader()
            insist(leader, "steady")
            time.sleep(moments.uniform(0, 0.3))
            leader.kill()
            if moments.random() < 0.5:
                cluster.leader()
            leader.start().await_ready()
            clients.await_progress()


@pytest.mark.ha
def test_the_leader_hangs_past_its_lease(lab: Lab, postgres: Postgres) -> None:
    cluster = Cluster(lab, postgres, **SETTINGS)
    with judged(cluster, postgres, postgres, terms=6) as clients:
        for _ in range(5):
            leader = cluster.leader()
            (other,) = set(cluster.instances) - {leader}
            leader.send_signal(signal.SIGSTOP)
            eventually(lambda: other.leads, "the other to lead")
            insist(other, "steady")
            leader.send_signal(signal.SIGCONT)
            insist(leader, "steady")
            clients.await_progress(50)
            assert cluster.leader() is other


@pytest.mark.ha
def test_one_link_to_the_database_is_cut(lab: Lab, postgres: Postgres) -> None:
    cluster = Cluster(lab, postgres, **SETTINGS)
    first, second = cluster.instances
    with judged(cluster, postgres, postgres, terms=2, repeats=True) as clients:
        cluster.links[second].cut()
        await_log(second, "the database cannot be used")
        time.sleep(12)
        assert cluster.leader() is first
        cluster.links[second].mend()
        await_log(second, "the database can be used again")

        cluster.links[first].cut()
        await_log(second, "this instance leads")
        clients.await_progress()
        time.sleep(12)
        cluster.links[first].mend()
    assert cluster.leader() is second and cluster.pager.notices("heartwatch") == []


@pytest.mark.ha
def test_the_database_restarts_and_crashes(lab: Lab) -> None:
    postgres = lab.enter_context(Postgres())
    cluster = Cluster(lab, postgres, **SETTINGS)
    with judged(cluster, postgres, postgres, terms=1) as clients:
        for ending, away in [(signal.SIGINT, 0), (signal.SIGQUIT, 0), (signal.SIGQUIT, 9)] * 2:
            postgres.stop(ending)
            time.sleep(away)
            postgres.start()
            insist(cluster.instances[0], "steady")
            clients.await_progress()
    assert "this instance leads" not in cluster.instances[1].log


@pytest.mark.ha
@pytest.mark.parametrize("with_leader", [False, True], ids=["alone", "with the leader"])
def test_the_primary_dies_and_its_standby_is_promoted(lab: Lab, with_leader: bool) -> None:
    primary = lab.enter_context(Postgres())
    standby = lab.enter_context(Postgres(primary))
    primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
    primary.sql("SELECT pg_reload_conf()")
    cluster = Cluster(lab, primary, standby, **SETTINGS)
    with judged(cluster, primary, standby, terms=1 + with_leader):
        time.sleep(2)
        if with_leader:
            cluster.instances[0].kill()
        cluster.lose_primary()
        time.sleep(2)
        standby.promote()
    assert cluster.leader() is cluster.instances[with_leader]
