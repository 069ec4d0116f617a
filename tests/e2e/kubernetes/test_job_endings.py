"""How a Job ends, and who is to blame, under the real Job controller."""

from typing import Any

import pytest

from e2e.kubernetes.stage import OnCall, Space, container, ended, running, template, waiting
from harness.lab import Lab
from harness.wait import eventually

pytestmark = pytest.mark.kubernetes

EXCUSES_24 = {"ok_exit_codes": "[0, 24]"}


def lingering(name: str) -> Any:
    return template(name, restartPolicy="Never", terminationGracePeriodSeconds=30)


def conditions(space: Space, job: str) -> set[str]:
    status = space.cluster.call("GET", space.path("job", job))["status"]
    return {each["type"] for each in status.get("conditions", [])}


def start_on_a_node(space: Space, cron_job: str) -> str:
    space.job(cron_job, f"{cron_job}-1")
    (pod,) = space.new_pods(cron_job)
    space.bind(pod, "some-node")
    space.status(pod, "Running", container(running()), ready=True)
    return pod


def test_a_pod_that_never_stops_holds_up_no_outcome(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    job = {"template": lingering("doomed")}
    doomed = space.cron_job("doomed", job=job, concurrencyPolicy="Forbid")
    retried = space.cron_job("retried", job={"template": lingering("retried"), "backoffLimit": 1})
    watcher = on_call.watcher(space).start()
    for name in ("doomed", "retried"):
        space.delete("pod", start_on_a_node(space, name))

    (page,) = on_call.messages(1)
    assert doomed in page and "BackoffLimitExceeded" in page and "under Forbid" in page
    space.end(space.new_pods("retried")[0], 0)
    on_call.wait_for_outcomes(retried, "succeeded")
    assert conditions(space, "doomed-1") == {"FailureTarget"}
    assert conditions(space, "retried-1") == {"SuccessCriteriaMet"}

    watcher.kill()
    for pod in space.cluster.call("GET", space.path("pod"))["items"]:
        if "deletionTimestamp" in pod["metadata"]:
            space.end(pod["metadata"]["name"], 137)
    space.wait_until_finished("doomed-1")
    space.wait_until_finished("retried-1")
    watcher.start()
    assert (on_call.outcomes(doomed), on_call.outcomes(retried)) == (["failed"], ["succeeded"])
    on_call.stays_quiet(0, after=1)


def test_an_exit_code_excuses_only_a_job_whose_work_is_all_done(lab: Lab, space: Space) -> None:
    def exits(**codes: int) -> list[Any]:
        return [container(ended(code), name) for name, code in codes.items()]

    def containers(*names: str, **more: Any) -> list[Any]:
        return [{"name": name, "image": "app"} | more for name in names]

    two = {"containers": containers("a", "b")}
    inits = {"initContainers": containers("proxy", restartPolicy="Always") + containers("fetch")}
    not_started = [container(waiting("PodInitializing"))]
    # The Pod's spec, how its containers and its init containers end, and the words of the page.
    rows: dict[str, tuple[Any, Any, Any, str | None]] = {
        "mixed": (two, exits(a=24, b=1), [], "Container b of Pod"),
        "both": (two, exits(a=24, b=24), [], None),
        "one": (two, exits(a=0, b=24), [], None),
        "unstarted": (inits, not_started, exits(proxy=143, fetch=24), "Init container fetch"),
        "beside": (inits, exits(app=24), exits(proxy=143, fetch=0), None),
    }
    on_call, agents = OnCall(lab), {}
    for name, (spec, *_) in rows.items():
        pod = template(name, restartPolicy="Never", **spec)
        agents[name] = space.cron_job(name, EXCUSES_24, {"template": pod})
    agents["half"] = space.cron_job("half", EXCUSES_24, {"completions": 2})
    on_call.watcher(space).start()
    for name in agents:
        space.job(name, f"{name}-1")
    for name, (_, mains, others, _) in rows.items():
        space.status(space.new_pods(name)[0], "Failed", *mains, initContainerStatuses=others)
    space.end(space.new_pods("half")[0], 24)

    pages = on_call.messages(3)
    for name, words in ({name: row[3] for name, row in rows.items()} | {"half": "24"}).items():
        on_call.wait_for_outcomes(agents[name], "failed" if words else "succeeded")
        assert not words or any(agents[name] in page and words in page for page in pages), pages
    on_call.stays_quiet(0, after=3)


def test_a_job_that_waits_in_a_queue_is_timed_from_when_it_leaves(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    agent = space.cron_job("queued", {"grace": "3s", "max_runtime": "4s"}, {"suspend": True})
    on_call.watcher(space).start()
    space.job("queued", "queued-1")
    on_call.stays_quiet(5)
    assert "queued-1 is suspended" in on_call.agent(agent)["message"]

    space.patch("job", "queued-1", spec={"suspend": False})
    space.boot("queued")
    on_call.stays_quiet(1)
    assert "overdue" in on_call.messages(1)[0]


def test_the_page_of_a_job_that_was_stopped_says_by_what(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    space.cron_job("drained", job={"template": lingering("drained")})
    patient = {"template": lingering("preempted"), "podReplacementPolicy": "Failed"}
    space.cron_job("preempted", {"ok_exit_codes": "[0, 143]"}, patient)
    on_call.watcher(space).start()

    pod = start_on_a_node(space, "drained")
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
    space.cluster.call("POST", space.path("pod", pod) + "/eviction", eviction)
    assert "was stopped: EvictionByEvictionAPI" in on_call.messages(1)[0]

    pod = start_on_a_node(space, "preempted")
    marked = {"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}
    space.status(pod, "Running", container(running()), conditions=[marked])
    space.delete("pod", pod)
    space.status(pod, "Failed", container(ended(143)), conditions=[marked])
    space.cluster.call("DELETE", space.path("pod", pod) + "?gracePeriodSeconds=0")
    eventually(lambda: "Failed" in conditions(space, "preempted-1"), "the Job to fail")
    assert "was stopped: PreemptionByScheduler" in on_call.messages(2)[1]
