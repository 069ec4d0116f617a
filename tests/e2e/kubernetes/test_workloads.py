"""Deployments, StatefulSets and DaemonSets, under the real controllers."""

import time

import pytest

from e2e.kubernetes.stage import OnCall, Space, container, ended, running, template, waiting
from harness.lab import Lab
from harness.wait import eventually

pytestmark = pytest.mark.kubernetes


def test_a_pod_that_cannot_boot_is_one_page_that_says_why(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    on_call.watcher(space).start()
    soon = {"threshold": "4s"}
    with_init = template("init", initContainers=[{"name": "migrate", "image": "app"}])
    agents = {
        "image": space.workload("image", soon),
        "init": space.workload("init", soon, template=with_init),
        "big": space.workload("big", soon, "statefulset"),
    }
    image, init, big = (space.new_pods(name)[0] for name in agents)
    space.status(image, "Pending", container(waiting("ImagePullBackOff", "no such tag")))
    looping = container(waiting("CrashLoopBackOff"), "migrate", 1, ended(137, "OOMKilled"))
    starting = container(waiting("PodInitializing"))
    space.status(init, "Pending", starting, initContainerStatuses=[looping])
    no_node = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    space.status(big, "Pending", conditions=[no_node | {"message": "Insufficient memory."}])

    pages = on_call.messages(3)
    kubectl = f"kubectl -n {space.name}"
    for name, why, line in [
        ("image", "ImagePullBackOff: no such tag", f"{kubectl} describe pod {image}"),
        ("init", "CrashLoopBackOff: OOMKilled", f"{kubectl} logs {init} -c migrate --previous"),
        ("big", "Unschedulable: Insufficient memory", f"{kubectl} describe pod big-0"),
    ]:
        (page,) = (page for page in pages if agents[name] in page)
        assert "No replica has been ready for 4s" in page and why in page and line in page

    space.status(image, "Running", container(running()), ready=True)
    assert "RECOVERED" in on_call.messages(4)[3]
    space.patch("statefulset", "big", spec={"replicas": 0})
    assert "RECOVERED" in on_call.messages(5)[4]
    on_call.agent(agents["big"], state="idle")
    on_call.stays_quiet(1, after=5)


def test_scaling_from_zero_a_rollout_and_a_drain_page_nobody(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    agent = space.workload("web", {"threshold": "10s"}, replicas=0)
    on_call.watcher(space).start()
    on_call.agent(agent, state="idle")

    space.patch("deployment", "web", spec={"replicas": 3})
    on_call.agent(agent, state="up", reportedStatus="degraded")
    space.boot("web", 3)
    on_call.agent(agent, message="3 of 3 replicas are ready.", reportedStatus="healthy")
    space.patch("deployment", "web", spec={"template": {"metadata": {"annotations": {"v": "2"}}}})
    pods = [space.boot("web")[0] for _ in range(3)]
    for pod in pods:
        space.delete("pod", pod)
    pods = space.boot("web", 3)

    time.sleep(1)
    seen = on_call.agent(agent, reportedStatus="healthy", restartsInWindow=0)
    assert {each["instance"] for each in seen["instances"]} == set(pods)
    space.patch("deployment", "web", spec={"replicas": 0})
    on_call.agent(agent, state="idle", instances=[])
    assert [event["type"] for event in on_call.server.events(agent)] == ["AGENT_DECLARED"]
    on_call.stays_quiet(0)


def test_too_few_replicas_and_a_stuck_rollout_are_degraded(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab, agents=[{"match": "deployment.*", "max_degraded": "2s"}])
    short = space.workload("short", replicas=2)
    stuck = space.workload("stuck", progressDeadlineSeconds=2)
    space.boot("short")
    space.boot("stuck")
    on_call.watcher(space).start()
    space.patch("deployment", "stuck", spec={"template": {"metadata": {"annotations": {"v": "2"}}}})
    space.status(space.new_pods("stuck")[0], "Pending", container(waiting("ErrImagePull")))

    pages = on_call.messages(2)
    assert all("has been degraded" in page for page in pages)
    assert any(short in page and "1 of 2 replicas are ready" in page for page in pages)
    assert any(stuck in page and "is stuck" in page and "ErrImagePull" in page for page in pages)


def test_a_daemon_set_is_idle_until_there_is_a_node(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    anywhere = template("logs", tolerations=[{"operator": "Exists"}])
    agent = space.workload("logs", {"threshold": "2s"}, "daemonset", template=anywhere)
    on_call.watcher(space).start()
    on_call.agent(agent, state="idle")

    space.cluster.call("POST", "/api/v1/nodes", {"metadata": {"name": space.name}})
    assert "No replica has been ready" in on_call.messages(1)[0]
    space.boot("logs")
    assert "RECOVERED" in on_call.messages(2)[1]


def test_restarts_count_for_each_pod_and_once_across_a_restart(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    agent = space.workload("web", replicas=3)
    pods = space.boot("web", 3)
    watcher = on_call.watcher(space).start()

    def restart(pod: str, count: int) -> None:
        status = container(running(), restarts=count, last=ended(137, "OOMKilled"))
        space.status(pod, "Running", status, ready=True)

    for pod in pods:
        restart(pod, 1)
    on_call.agent(agent, restartsInWindow=3)
    watcher.kill()
    watcher.start()
    on_call.stays_quiet(0.5)

    watcher.kill()
    restart(pods[0], 3)
    watcher.start()
    (page,) = on_call.messages(1)
    assert "CRASHLOOPING" in page and "OOMKilled" in page
    assert f"logs {pods[0]} -c app --previous" in page
    counts = {
        each["instance"]: each["restartsInWindow"] for each in on_call.agent(agent)["instances"]
    }
    assert counts == {pods[0]: 3, pods[1]: 1, pods[2]: 1}


def test_an_agent_with_its_own_heartbeats_is_only_told_of_failure(lab: Lab, space: Space) -> None:
    own = [
        {"id": "worker", "kind": "scale-to-zero", "threshold": "3s"},
        {"id": "hung", "threshold": "3s", "wait_for_first": True},
    ]
    on_call = OnCall(lab, agents=own)
    space.workload("worker", {"agent": "worker"})
    space.workload("hung", {"agent": "hung"})
    space.boot("hung")
    on_call.watcher(space).start()
    (pod,) = space.new_pods("worker")
    space.status(pod, "Pending", container(waiting("ImagePullBackOff")))
    on_call.server.beat("hung")

    pages = on_call.messages(2)
    assert any("`worker`" in page and "ImagePullBackOff" in page for page in pages)
    assert any("`hung` has not sent a heartbeat" in page for page in pages)
    space.delete("deployment", "worker")
    assert "RECOVERED" in on_call.messages(3)[2]
    assert on_call.ids() == {"worker", "hung", f"kubernetes.{space.name}"}


def test_an_argo_rollout_is_a_workload(lab: Lab, space: Space) -> None:
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1alpha1", "served": True, "storage": True}
    definition = {
        "group": "argoproj.io",
        "scope": "Namespaced",
        "names": {"plural": "rollouts", "kind": "Rollout"},
        "versions": [version | {"schema": {"openAPIV3Schema": anything}}],
    }
    definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
    name = "rollouts.argoproj.io"
    space.cluster.call("POST", definitions, {"metadata": {"name": name}, "spec": definition})
    eventually(lambda: space.cluster.request("GET", space.path("rollout"))[0] == 200, "Rollouts")

    # As Argo's controller leaves it, once it has taken a Deployment over.
    deployment = space.workload("web", replicas=0)
    metadata = {"name": "web", "annotations": {"heartwatch/threshold": "2s"}}
    spec = {"workloadRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}
    rollout = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": metadata}
    space.cluster.call("POST", space.path("rollout"), rollout | {"spec": spec})
    pods = template("canary")
    pods["metadata"]["labels"]["rollouts-pod-template-hash"] = "5d8f7c"
    selector = {"matchLabels": pods["metadata"]["labels"]}
    space.create("replicaset", "web-5d8f7c", {"selector": selector, "template": pods})
    space.status(space.new_pods("canary")[0], "Pending", container(waiting("ImagePullBackOff")))
    on_call = OnCall(lab)
    on_call.watcher(space).start()

    (page,) = on_call.messages(1)
    assert f"rollout.{space.name}.web" in page and "ImagePullBackOff" in page
    on_call.agent(deployment, state="idle", message="It wants no replica.")
    space.patch("rollout", "web", status={"readyReplicas": 1})
    assert "RECOVERED" in on_call.messages(2)[1]
    space.cluster.call("DELETE", f"{definitions}/{name}")
    eventually(lambda: f"rollout.{space.name}.web" not in on_call.ids(), "it to be archived")
    on_call.stays_quiet(1, after=2)
