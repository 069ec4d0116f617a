"""The watcher itself: its scope, its role, and what happens when either side goes away."""

import shutil
import signal

import pytest

from e2e.kubernetes.stage import OnCall, Space
from harness.kubernetes import MANIFESTS, ControlPlane, Watcher
from harness.lab import Lab
from harness.wait import eventually

pytestmark = pytest.mark.kubernetes


def test_the_manifests_fit_a_bare_cluster_and_the_role_only_reads(cluster: ControlPlane) -> None:
    applied = cluster.kubectl("apply", "-k", MANIFESTS, "--dry-run=server")
    assert "deployment.apps/heartwatch-kubernetes" in applied
    assert "ServiceMonitor" in cluster.kubectl("kustomize", f"{MANIFESTS}-operator")

    account = "--as=system:serviceaccount:default:heartwatch-kubernetes"
    rows = [row.split() for row in cluster.kubectl("auth", "can-i", "--list", account).splitlines()]
    own = [row for row in rows[1:] if not row[0].startswith(("[", "selfsubject"))]
    assert len(own) == 9 and all(row[-1] in ("watch]", "[get]") for row in own), own


@pytest.mark.parametrize("victim", ["watcher", "API server"])
def test_a_death_is_one_page_for_all_that_it_hides(lab: Lab, space: Space, victim: str) -> None:
    on_call = OnCall(lab, agents=[{"match": "kubernetes.*", "threshold": "6s"}])
    names = [f"web-{number}" for number in range(6)]
    agents = [space.workload(name, {"threshold": "4s"}) for name in names]
    for name in names:
        space.boot(name)
    watcher = on_call.watcher(space).start()
    on_call.agent(f"kubernetes.{space.name}", reportedStatus="healthy", dependents=6)

    if victim == "watcher":
        watcher.kill()
    else:
        space.cluster.api_server.send_signal(signal.SIGSTOP)
        lab.callback(space.cluster.api_server.send_signal, signal.SIGCONT)
    (page,) = on_call.messages(1)
    assert f"`kubernetes.{space.name}`" in page and "6 agents" in page
    for agent in agents:
        assert on_call.agent(agent, state="down")["alert"]["cause"] == f"kubernetes.{space.name}"

    space.cluster.api_server.send_signal(signal.SIGCONT)
    if victim == "watcher":
        watcher.start()
    assert "RECOVERED" in on_call.messages(2)[1]
    on_call.stays_quiet(1, after=2)


def test_a_role_that_is_not_bound_is_paged_with_its_cause(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab, defaults={"threshold": "3s"})
    space.cluster.kubectl("-n", space.name, "create", "serviceaccount", "nobody")
    token = lab.directory / "token"
    token.write_text(space.cluster.kubectl("-n", space.name, "create", "token", "nobody"))
    flags = [token if flag == space.cluster.token_file else flag for flag in space.cluster.flags]
    Watcher(lab, on_call.server, *flags).launch()

    (page,) = on_call.messages(1)
    assert "is forbidden" in page and "HTTP 403" in page

    # As the manual has it for one namespace.
    bind = ["create", "rolebinding", "it", "--clusterrole=heartwatch-kubernetes"]
    space.cluster.kubectl("-n", space.name, *bind, f"--serviceaccount={space.name}:nobody")
    agent = space.workload("web", replicas=0)
    confined = Watcher(lab, on_call.server, *flags, "--namespace", space.name).start()
    on_call.agent(agent, state="idle")
    assert "nodes are not watched" in confined.log


def test_watchers_archive_what_has_gone_and_only_their_own(lab: Lab, space: Space) -> None:
    on_call, other = OnCall(lab), Space(space.cluster)
    long_names = ["x" * 240 + ending for ending in ("-a", "-b")]
    for name in ["live", "away", "left-out", *long_names]:
        space.workload(name, replicas=0)
    chosen = other.workload("chosen", labels={"team": "a"}, replicas=0)
    other.workload("not-chosen", replicas=0)
    watcher = on_call.watcher(space).start()
    on_call.watcher(other, "--selector", "team in (a)", "--id", "team-a").start()
    on_call.watcher(other, "--prefix", "eu.").start()
    everything = on_call.ids()
    assert len(everything) == 11 and {chosen, f"eu.{chosen}", "team-a"} < everything

    space.delete("deployment", "live")
    space.patch("deployment", "left-out", metadata={"annotations": {"heartwatch/ignore": "true"}})
    gone = {f"deployment.{space.name}.{name}" for name in ("live", "left-out")}
    eventually(lambda: on_call.ids() == everything - gone, "two to be archived")
    watcher.kill()
    space.delete("deployment", "away")
    watcher.start()
    assert on_call.ids() == everything - gone - {f"deployment.{space.name}.away"}
    on_call.stays_quiet(0)


def test_it_waits_for_heartwatch_and_refills_one_that_lost_its_data(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    brief = space.cron_job("brief", {"grace": "soon"}, failedJobsHistoryLimit=0)
    paused = space.cron_job("paused", suspend=True)
    watcher = on_call.watcher(space).start()
    assert "heartwatch/grace is passed over" in on_call.agent(brief)["description"]
    assert "heartwatch/grace is passed over" in watcher.log

    on_call.server.stop()
    shutil.rmtree(on_call.server.data_dir)
    space.job("brief", "brief-1")
    space.end(space.new_pods("brief")[0], 3)
    path = space.path("job", "brief-1")
    eventually(lambda: space.cluster.request("GET", path)[0] == 404, "the Job to be cleared away")
    on_call.server.start()

    assert "brief-1 failed" in on_call.messages(1)[0]
    on_call.agent(paused, state="paused", declaredBy="api")


def test_the_files_entry_wins_and_is_still_reported_to(lab: Lab, space: Space) -> None:
    job, idle = space.cron_job("etl"), space.workload("idle", replicas=0)
    entries = [{"id": job, "interval": "1d"}, {"id": idle, "threshold": "3s"}]
    on_call = OnCall(lab, agents=entries)
    watcher = on_call.watcher(space).start()

    space.run("etl", "etl-1", 0)
    on_call.wait_for_outcomes(job, "succeeded")
    on_call.stays_quiet(2)
    assert on_call.agent(idle)["declaredBy"] == "file"
    assert f"{job}: the file declares it" in watcher.log


def test_in_a_pod_it_needs_no_flag_and_lists_in_pages(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    agent = space.workload("zebra", {"threshold": "1s"})
    for number in range(260):
        space.create("pod", f"a-{number}", {"containers": [{"name": "app", "image": "app"}]})
    (pod,) = space.new_pods("zebra")
    env = {
        "KUBERNETES_SERVICE_HOST": "127.0.0.1",
        "KUBERNETES_SERVICE_PORT": str(space.cluster.port),
    }
    files = space.cluster.flags[2:]  # Which a pod has under /var/run.
    Watcher(lab, on_call.server, *files, "--namespace", space.name, env=env).start()

    (page,) = on_call.messages(1)
    assert agent in page and f"Pod {pod} is Pending" in page
