"""A node whose kubelet falls silent, under the real node controller."""

import pytest

from e2e.kubernetes.stage import Node, OnCall, Space, container, running
from harness.fake import Fake
from harness.lab import Lab

pytestmark = pytest.mark.kubernetes


def test_a_dead_node_is_one_page_for_each_team_that_it_hurts(lab: Lab, space: Space) -> None:
    theirs = lab.fake(Fake())
    on_call = OnCall(
        lab,
        receivers={"dba": {"type": "discord", "url": theirs.url}},
        defaults={"threshold": "6s", "max_degraded": "8s", "escalation": [{"notify": ["chat"]}]},
        agents=[{"match": "statefulset.*", "escalation": [{"notify": ["dba"]}]}],
    )
    node, spare = (Node(lab, space.cluster, f"{space.name}-{name}") for name in "ab")
    agents = [space.workload("web", replicas=2), space.workload("db", kind="statefulset")]
    agents += [space.workload("api")]
    spared, *lost = space.new_pods("web", 2) + space.new_pods("db") + space.new_pods("api")
    for pod in (spared, *lost):
        space.bind(pod, "elsewhere" if pod == spared else node.name)
        space.status(pod, "Running", container(running()), ready=True)
    watcher = on_call.watcher(space).start()

    node.alive = spare.alive = False
    cause = f"node.kubernetes.{space.name}.{node.name}"
    (page,) = on_call.messages(1)
    assert cause in page and "Kubelet stopped posting node status" in page
    assert f"statefulset {space.name}/db (0 of 1 ready)" in page
    assert cause in theirs.wait_for(1, 60)[0].json["content"].replace("\\", "")
    for agent in agents:
        assert on_call.agent(agent, state="down")["alert"]["cause"] == cause
    assert on_call.ids() == {*agents, cause, f"kubernetes.{space.name}"}

    heard = [on_call.agent(agent)["lastHeartbeatAt"] for agent in agents]
    watcher.kill()
    watcher.start()
    assert [on_call.agent(agent)["lastHeartbeatAt"] for agent in agents] == heard

    node.alive = True
    assert f"`{cause}` is back" in on_call.messages(2)[1]
    for pod in lost:
        space.status(pod, "Running", container(running()), ready=True)
    for agent in agents:
        on_call.agent(agent, reportedStatus="healthy", dependsOn=[f"kubernetes.{space.name}"])
    on_call.stays_quiet(1, after=2)
    assert len(theirs.wait_for(2)) == 2
