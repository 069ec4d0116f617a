"""docs/guides/kubernetes.md does what it says."""

import json
import shutil
from base64 import b64decode

import pytest

from e2e.kubernetes.stage import Space
from e2e.manual.pages import GUIDES
from e2e.manual.reader import Reader
from harness.kubernetes import MANIFESTS, ControlPlane, Watcher
from harness.lab import Lab
from harness.wait import eventually

pytestmark = pytest.mark.kubernetes


def start_the_pods(reader: Reader, cluster: ControlPlane) -> None:
    """There is no kubelet, so this runs both programs with the ConfigMap and the Secret."""
    made = json.loads(cluster.kubectl("get", "statefulset/heartwatch", "-o", "json"))
    name = made["spec"]["template"]["spec"]["volumes"][0]["configMap"]["name"]
    config = cluster.call("GET", f"/api/v1/namespaces/default/configmaps/{name}")["data"]
    secret = cluster.call("GET", "/api/v1/namespaces/default/secrets/heartwatch")["data"]
    server = reader.server
    server.env = {key: b64decode(value).decode() for key, value in secret.items()}
    server.token = server.env["HEARTWATCH_ADMIN_TOKEN"]
    server.configure(config["heartwatch.yaml"])
    token = {"HEARTWATCH_TOKEN": server.env["HEARTWATCH_WATCHER_TOKEN"]}
    Watcher(reader.lab, server.start(), *cluster.flags, env=token).start()


def test_the_guide_watches_a_whole_cluster(lab: Lab) -> None:
    # The shared cluster has the broken workloads of other tests, which would all be paged.
    cluster = lab.enter_context(ControlPlane(lab.new_directory("cluster"))).start()
    shop, staging = Space(cluster), Space(cluster)
    for space, name in ((shop, "shop"), (staging, "staging")):
        cluster.kubectl("create", "namespace", name)
        space.name = name
        space.cron_job("export")
    shop.workload("preview", replicas=0)

    with Reader(lab, GUIDES / "kubernetes.md") as reader:
        reader.install()
        reader.env["KUBECONFIG"] = str(cluster.directory / "kubeconfig")
        reader.env["KUBECACHEDIR"] = str(cluster.directory / "cache")
        shutil.copytree(MANIFESTS, reader.home / "deploy/kubernetes")
        reader.save("deploy/kubernetes/fleet.yaml")
        reader.run("kubectl apply")
        start_the_pods(reader, cluster)
        server = reader.server
        listed = reader.run("heartwatch status")
        assert "cronjob.shop.export" in listed and "deployment.shop.preview" in listed

        staging.run("export", "export-29985120", 1)
        eventually(lambda: bool(server.agent("cronjob.staging.export")["alert"]), "its incident")
        shop.job("export", "export-29985120")
        (pod,) = shop.new_pods("export")
        shop.end(pod, 137, "OOMKilled")
        reader.sees("DOWN", reader.phone.message(1).replace(pod, "export-29985120-x7k2p"))

        reader.run("annotate")

        def annotated() -> bool:
            agents = {one["agentId"]: one for one in server.get("/api/agents").json["agents"]}
            limit = agents["cronjob.shop.export"]["maxRuntimeSeconds"]
            return limit == 4 * 3600 and "deployment.shop.preview" not in agents

        eventually(annotated, "both annotations to apply")
        assert len(reader.phone.messages) == 1
