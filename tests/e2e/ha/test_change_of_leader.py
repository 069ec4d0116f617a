"""Whatever ends a leader, the next one carries on, and the last does nothing more."""

import re
import signal
from pathlib import Path

import pytest

from e2e.calendars.feeds import Publisher, going_on
from e2e.faults.watch import Pager, await_empty_queue, queued, repeating, went_down
from e2e.ha.cluster import Cluster, admin, appending, await_log, insist, offer
from harness.lab import Lab
from harness.postgres import Postgres
from harness.wait import eventually


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM], ids=["killed", "stopped"])
def test_the_next_leader_has_everything(lab: Lab, postgres: Postgres, ending: int) -> None:
    cluster = Cluster(lab, postgres, external_url="https://heartwatch.example.org")
    (first, second), pager = cluster.instances, cluster.pager
    key = admin(second, "/api/agents/declared", {"interval": "1h"}, "PUT")["pingUrl"].split("/")[-1]
    second.beat("job", type="run-finished", output="copied")
    second.beat_all([{"agent_id": agent, "status": "failed"} for agent in ("known", "linked")])
    await_empty_queue(second)
    admin(second, "/api/agents/known/ack")
    admin(second, "/api/silences", {"match": "quiet", "duration": "1h"})
    await_empty_queue(second)
    pager.stop()
    second.beat("owed", status="failed")
    assert len(queued(second)) == 1
    events = second.events()

    first.stop(ending)
    pager.start()
    insist(second, "quiet", status="failed")

    assert cluster.leader() is second and second.events()[: len(events)] == events
    assert second.agent("known")["alert"]["acknowledged"] and second.agent("quiet")["silenced"]
    assert second.get("/api/agents/job/runs/1/output").json["output"] == "copied"
    assert second.request("GET", f"/ping/{key}").status == 200
    first.start().await_ready()
    link = re.findall(r"/ack/\d+/\w+", str(pager.about("linked")))[0]
    assert first.request("POST", link).status == 200
    assert second.agent("linked")["alert"]["acknowledged"]
    pager.expect("owed", "down")
    await_empty_queue(first)
    assert [pager.notices(agent).count("down") for agent in ("known", "owed", "quiet")] == [1, 1, 0]
    assert ("did not exit cleanly" in second.log) == (ending == signal.SIGKILL)


def test_the_next_leader_knows_who_is_on_call_and_what_is_planned(
    lab: Lab, postgres: Postgres
) -> None:
    publisher = lab.fake(Publisher(going_on("phone-1")))
    phones = {name: lab.fake(Pager()) for name in ("phone-1", "phone-2")}
    rotation = {"members": list(phones), "calendar": "rota"}
    cluster = Cluster(
        lab,
        postgres,
        receivers={name: phone.receiver for name, phone in phones.items()},
        calendars={"rota": {"url": publisher.address}},
        rotations={"listed": rotation, "covered": rotation},
        agents=[
            {"match": name, "escalation": [{"notify": name}]} for name in ("listed", "covered")
        ],
    )
    first, second = cluster.instances
    eventually(
        lambda: not second.get("/api/rotations").json["rotations"][0]["now"]["hole"], "a read"
    )
    admin(second, "/api/rotations/covered/covers", {"member": "phone-2"})
    admin(
        second, "/api/silences", {"match": "*", "startsAt": "2099-01-01T00:00:00Z", "duration": 60}
    )
    publisher.stop()

    first.kill()
    for agent, member in (("listed", "phone-1"), ("covered", "phone-2")):
        insist(second, agent, status="failed")
        phones[member].expect(agent, "down")
    await_empty_queue(second)
    assert not phones["phone-2"].about("listed") and not phones["phone-1"].about("covered")
    assert second.get("/api/silences").json["silences"][0]["startsAt"] == "2099-01-01T00:00:00Z"
    actions = [entry["action"] for entry in second.get("/api/audit-log").json["entries"]]
    assert actions == ["cover", "silence"]


def test_a_hung_leader_is_replaced_and_on_waking_does_nothing(
    lab: Lab, postgres: Postgres, tmp_path: Path
) -> None:
    stopped = tmp_path / "stopped"
    agents = [
        {"match": "*ing", "threshold": "4s"},
        {"id": "etl", "threshold": "1h", "stop_command": appending(stopped)},
    ]
    cluster = Cluster(lab, postgres, agents=agents)
    (first, second), pager = cluster.instances, cluster.pager
    pager.stop()
    second.beat("owed", status="failed")
    second.beat("dying")
    with repeating(lambda: offer(second, "living")):
        first.send_signal(signal.SIGSTOP)
        await_log(second, "this instance leads")
        pager.start()
        insist(second, "etl", status="failed")
        pager.expect("owed", "down")
        pager.expect("dying", "down")

        first.send_signal(signal.SIGCONT)
        insist(first, "later", status="failed")
        pager.expect("later", "down")
        assert cluster.leader() is second and "no longer leads" in first.log
        assert sorted(went_down(first)) == ["dying", "etl", "later", "owed"]
    assert sorted(each.json["agentId"] for each in pager.taken) == ["dying", "etl", "later", "owed"]
    eventually(lambda: stopped.read_text() == "etl\n", "one stop")


def test_a_leader_whose_link_is_cut_pages_until_it_is_replaced_and_then_follows(
    lab: Lab, postgres: Postgres, tmp_path: Path
) -> None:
    stopped = tmp_path / "stopped"
    slow = appending(
        stopped, f"touch {tmp_path}/began$$; until [ -e {tmp_path}/go ]; do sleep 0.1; done"
    )
    agents = [{"id": "etl", "stop_command": slow}]
    cluster = Cluster(lab, postgres, agents=agents)
    (first, second), pager = cluster.instances, cluster.pager
    second.beat("etl", status="failed")
    eventually(lambda: list(tmp_path.glob("began*")), "the command to begin")

    cluster.links[first].cut()
    assert offer(second, "meanwhile", status="failed") == 503
    pager.expect("meanwhile", "down")
    await_log(second, "this instance leads")
    assert "cut off, as another instance may be taking over" in first.log
    (tmp_path / "go").touch()

    insist(first, "afterwards", status="failed")
    assert cluster.leader() is second and second.agent("afterwards")["alert"]
    assert first.metrics()["heartwatch_database_reachable"] == 0
    eventually(stopped.read_text, "the stop")
    cluster.links[first].mend()
    await_log(first, "the database can be used again")
    assert cluster.leader() is second and stopped.read_text() == "etl\n"


@pytest.mark.parametrize("table", [b"journal", b"runs"], ids=["a batch", "a fold"])
def test_a_commit_whose_answer_is_lost_counts_once(
    lab: Lab, postgres: Postgres, table: bytes
) -> None:
    cluster = Cluster(lab, postgres, size=1)
    (only,) = cluster.instances
    cluster.links[only].lose_answer_to(b"INSERT INTO " + table)
    offer(only, "job", type="run-finished", exit_code=1, output="once")
    insist(only, "other")
    assert len(only.get("/api/agents/job/runs").json["runs"]) == 1
    assert cluster.links[only].answers_lost == 1 and "lost its latest writes" not in only.log
    assert only.get("/api/report?match=job").json["agents"][0]["runs"] == 1
    cluster.pager.expect("job", "down")


def test_only_the_leader_reads_the_spool_and_each_writes_its_packet_file(
    lab: Lab, postgres: Postgres
) -> None:
    spool = lab.new_directory("spool")
    own = {"packet_file": "self.json", "interval": "200ms"}
    cluster = Cluster(lab, postgres, spool_dirs=[str(spool)], self=own)
    first, second = cluster.instances
    (spool / "job.json").write_text('{"agent_id": "job", "type": "run-finished", "exit_code": 1}')
    cluster.pager.expect("job", "down")
    eventually((second.directory / "self.json").exists, "the follower's packet file")

    assert first.stop() == 0
    await_log(second, "this instance leads")
    assert second.metrics()['heartwatch_heartbeats_total{result="accepted"}'] == 0
    assert len(second.get("/api/agents/job/runs").json["runs"]) == 1
