"""The watcher with 10,000 Pods and 1,000 CronJobs, which a fake API server gives it."""

import time
from datetime import datetime, timezone
from typing import Any

from bench.measure import (
    cpu_seconds,
    duration,
    median_of,
    peak_megabytes,
    print_heading,
    print_row,
    scratch_lab,
    seconds_of,
)
from harness.fake_api_server import FakeApiServer, line_of
from harness.kubernetes import Watcher
from harness.wait import eventually

OWNERS = 1000
IDLE_SECONDS = 90
NOW = datetime.now(timezone.utc).isoformat()
# A real object is mostly what the watcher has no use for. This makes a Pod 8 kB.
BULK: Any = {f"f:field-{number}": {"f:name": {}, "f:value": {}} for number in range(150)}


def item(name: str, owner: tuple[str, str, str] | None = None, **rest: Any) -> Any:
    metadata: Any = {"namespace": "shop", "name": name, "uid": f"{name:0>36}"}
    metadata |= {"creationTimestamp": NOW, "labels": {"pod-template-hash": "5d8f7c9b6d"}}
    if owner:
        reference: Any = dict(zip(("apiVersion", "kind", "name"), owner))
        metadata["ownerReferences"] = [reference | {"controller": True}]
    return {"metadata": metadata | {"managedFields": BULK}} | rest


def fill(api: FakeApiServer) -> None:
    containers = [{"name": name, "state": {"running": {"startedAt": NOW}}} for name in "ab"]
    ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    done = {"completionTime": NOW, "conditions": [{"type": "Complete", "status": "True"}]}
    for number in range(OWNERS):
        web, job = f"web-{number}", f"job-{number}"
        api.items["deployments"] += [item(web, spec={"replicas": 10}, status={"readyReplicas": 10})]
        api.items["cronjobs"] += [item(job, spec={"schedule": f"{number % 60} 3 * * *"})]
        for run in range(3):
            api.items["jobs"] += [item(f"{job}-{run}", ("batch/v1", "CronJob", job), status=done)]
        for replica in range(10):
            owner = ("apps/v1", "ReplicaSet", f"{web}-5d8f7c9b6d")
            status = ready | {"containerStatuses": containers}
            api.items["pods"] += [item(f"{owner[2]}-{replica}", owner, status=status)]


def main() -> None:
    with scratch_lab() as lab:
        server, api = lab.serve(), FakeApiServer(lab)
        fill(api)
        watcher = Watcher(lab, server, "--server", api.url)
        print_heading("Work", "Result")
        for label in ("First start", "Restart"):
            watcher.stop()
            api.streams.clear()  # Or a watch that has lost its client would take the next event.
            took = seconds_of(lambda: watcher.launch().wait_for_line("in step as", 600))
            print_row(label, duration(took))
        assert watcher.process
        pid = watcher.process.pid
        before = cpu_seconds(pid)
        time.sleep(IDLE_SECONDS)
        print_row("Idle, of one core", f"{(cpu_seconds(pid) - before) / IDLE_SECONDS:.1%}")
        wanted = 10

        def change() -> None:
            nonlocal wanted
            wanted += 1
            changed = item("web-0", spec={"replicas": wanted}, status={"readyReplicas": 10})
            api.streams["deployments"].put(line_of("MODIFIED", changed))
            agent = "deployment.shop.web-0"
            eventually(lambda: f"of {wanted}" in server.agent(agent)["message"], "the change")

        print_row(
            "From a change to heartwatch", duration(median_of(21, lambda: seconds_of(change)))
        )
        print_row("Peak memory", f"{peak_megabytes(pid):.0f} MB")


if __name__ == "__main__":
    main()
