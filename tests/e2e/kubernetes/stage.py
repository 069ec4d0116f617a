"""A namespace of the real cluster, in which a test plays the kubelet and is the one on call."""

import threading
import time
import uuid
from datetime import datetime, timezone
from typing import Any

from harness.fake import Fake
from harness.kubernetes import ControlPlane, Watcher
from harness.lab import Lab
from harness.wait import eventually

TOKEN = "the-admins-token"
WATCHERS_TOKEN = "the-watchers-token"
APIS = {
    "pod": "api/v1",
    "job": "apis/batch/v1",
    "cronjob": "apis/batch/v1",
    "rollout": "apis/argoproj.io/v1alpha1",
}


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def container(state: Any, name: str = "app", restarts: int = 0, last: Any = None) -> Any:
    status = {"name": name, "image": "app", "imageID": "", "ready": False, "restartCount": restarts}
    states = dict.fromkeys(["running", "waiting", "terminated"])  # A merge patch clears them.
    return status | {"state": states | state, "lastState": last or {}}


def running() -> Any:
    return {"running": {"startedAt": now()}}


def waiting(reason: str, message: str = "") -> Any:
    return {"waiting": {"reason": reason, "message": message}}


def ended(code: int, reason: str = "Error") -> Any:
    return {"terminated": {"exitCode": code, "reason": reason, "finishedAt": now()}}


def template(name: str, **spec: Any) -> Any:
    pod = {"containers": [{"name": "app", "image": "app"}], "terminationGracePeriodSeconds": 0}
    return {"metadata": {"labels": {"app": name[-60:]}}, "spec": pod | spec}


class Space:
    def __init__(self, cluster: ControlPlane) -> None:
        self.cluster = cluster
        self.name = f"n{uuid.uuid4().hex[:8]}"
        cluster.call("POST", "/api/v1/namespaces", {"metadata": {"name": self.name}})

    def path(self, kind: str, name: str = "") -> str:
        api = APIS.get(kind, "apis/apps/v1")
        return f"/{api}/namespaces/{self.name}/{kind}s/{name}".rstrip("/")

    def create(self, kind: str, name: str, spec: Any, notes: Any = None, **metadata: Any) -> str:
        """Returns the id of its agent. `notes` are its annotations, without the prefix."""
        annotations = {f"heartwatch/{key}": value for key, value in (notes or {}).items()}
        metadata |= {"name": name, "annotations": annotations}
        self.cluster.call("POST", self.path(kind), {"metadata": metadata, "spec": spec})
        return f"{kind}.{self.name}.{name}"

    def patch(self, kind: str, name: str, **changes: Any) -> None:
        self.cluster.call("PATCH", self.path(kind, name), changes)

    def delete(self, kind: str, name: str) -> None:
        self.cluster.call("DELETE", self.path(kind, name) + "?propagationPolicy=Background")

    def workload(
        self,
        name: str,
        notes: Any = None,
        kind: str = "deployment",
        labels: Any = None,
        **spec: Any,
    ) -> str:
        usual = {"selector": {"matchLabels": {"app": name[-60:]}}, "template": template(name)}
        return self.create(kind, name, usual | spec, notes, labels=labels)

    def cron_job(self, name: str, notes: Any = None, job: Any = None, **spec: Any) -> str:
        job = {"backoffLimit": 0, "template": template(name, restartPolicy="Never")} | (job or {})
        usual = {"schedule": "0 0 29 2 *", "jobTemplate": {"spec": job}}
        return self.create("cronjob", name, usual | spec, notes)

    def job(self, cron_job: str, name: str) -> None:
        """As `kubectl create job --from` makes one, and sooner than a schedule could."""
        owner = self.cluster.call("GET", self.path("cronjob", cron_job))
        reference = {"apiVersion": "batch/v1", "kind": "CronJob", "name": cron_job}
        reference |= {"uid": owner["metadata"]["uid"], "controller": True}  # type: ignore[dict-item]
        self.create("job", name, owner["spec"]["jobTemplate"]["spec"], ownerReferences=[reference])

    def new_pods(self, app: str, count: int = 1) -> list[str]:
        """Waits for Pods that the test has not yet given a status."""

        def fresh() -> list[str] | None:
            path = f"{self.path('pod')}?labelSelector=app%3D{app[-60:]}"
            pods = self.cluster.call("GET", path)["items"]
            names = [pod["metadata"]["name"] for pod in pods if "conditions" not in pod["status"]]
            return names if len(names) >= count else None

        return eventually(fresh, f"{count} new Pods of {app}", 60)

    def status(
        self, pod: str, phase: str, *containers: Any, ready: bool = False, **more: Any
    ) -> None:
        condition = {"type": "Ready", "status": str(ready), "lastTransitionTime": now()}
        status = {"phase": phase, "conditions": [condition], "containerStatuses": containers}
        self.cluster.call("PATCH", self.path("pod", pod) + "/status", {"status": status | more})

    def bind(self, pod: str, node: str) -> None:
        """As the scheduler does. Once deleted, such a Pod waits for its kubelet."""
        binding = {"metadata": {"name": pod}, "target": {"kind": "Node", "name": node}}
        self.cluster.call("POST", self.path("pod", pod) + "/binding", binding)

    def boot(self, app: str, count: int = 1) -> list[str]:
        pods = self.new_pods(app, count)[:count]
        for pod in pods:
            self.status(pod, "Running", container(running()), ready=True)
        return pods

    def end(self, pod: str, code: int, reason: str = "Error") -> None:
        self.status(pod, "Failed" if code else "Succeeded", container(ended(code, reason)))

    def wait_until_finished(self, job: str) -> None:
        def finished() -> bool:
            conditions = self.cluster.call("GET", self.path("job", job))["status"].get("conditions")
            return any(each["type"] in ("Complete", "Failed") for each in conditions or [])

        eventually(finished, f"{job} to finish")

    def run(self, cron_job: str, name: str, code: int) -> None:
        self.job(cron_job, name)
        self.end(self.new_pods(cron_job)[0], code)
        self.wait_until_finished(name)


class Node:
    """A node whose kubelet reports while it is `alive`. The real controller notices the rest."""

    def __init__(self, lab: Lab, cluster: ControlPlane, name: str) -> None:
        self.name, self.alive = name, True
        path, gone = f"/api/v1/nodes/{name}", threading.Event()
        cluster.call("POST", "/api/v1/nodes", {"metadata": {"name": name}})

        def report() -> None:
            ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": now()}
            cluster.call("PATCH", path + "/status", {"status": {"conditions": [ready]}})

        def keep_reporting() -> None:
            while not gone.wait(0.3):
                if self.alive:
                    report()

        report()
        kubelet = threading.Thread(target=keep_reporting)
        kubelet.start()
        lab.callback(cluster.call, "DELETE", path)
        lab.callback(kubelet.join)
        lab.callback(gone.set)


class OnCall:
    """A heartwatch, and the messages that it sends to a person."""

    def __init__(self, lab: Lab, **config: Any) -> None:
        self.lab = lab
        self._chat = lab.fake(Fake())
        receivers = {"chat": {"type": "discord", "url": self._chat.url}}
        config = {"burst": 100} | config | {"receivers": receivers | config.get("receivers", {})}
        tokens = {"HEARTWATCH_ADMIN_TOKEN": TOKEN, "HEARTWATCH_WATCHER_TOKEN": WATCHERS_TOKEN}
        self.server = lab.serve(config, tokens, TOKEN)

    def watcher(self, space: Space, *flags: object) -> Watcher:
        own = [*space.cluster.flags, "--namespace", space.name, "--token", WATCHERS_TOKEN]
        return Watcher(self.lab, self.server, *own, *flags)

    def messages(self, count: int = 0) -> list[str]:
        """All so far, once there are that many."""
        taken = self._chat.wait_for(count, 60)
        return [request.json["content"].replace("\\", "") for request in taken]

    def stays_quiet(self, seconds: float, after: int = 0) -> None:
        time.sleep(seconds)
        assert self.messages()[after:] == []

    def agent(self, agent: str, **fields: object) -> Any:
        """Waits until it exists, and has these fields."""
        seen: list[Any] = [None]

        def fits() -> Any:
            reply = self.server.request("GET", f"/api/agents/{agent}", token=TOKEN)
            seen[0] = reply.json
            return reply.status == 200 and all(seen[0][key] == fields[key] for key in fields)

        try:
            eventually(fits, f"{agent} to have {fields}")
        except AssertionError as error:
            raise AssertionError(f"{error}, not {seen[0]}") from None
        return seen[0]

    def ids(self) -> set[str]:
        agents = self.server.get("/api/agents").json["agents"]
        return {agent["agentId"] for agent in agents} - {"heartwatch"}

    def outcomes(self, agent: str) -> list[str]:
        """Oldest first."""
        runs = self.server.get(f"/api/agents/{agent}/runs").json["runs"]
        return [run["outcome"] for run in reversed(runs)]

    def wait_for_outcomes(self, agent: str, *outcomes: str) -> None:
        eventually(lambda: self.outcomes(agent) == list(outcomes), f"the runs {outcomes}")
