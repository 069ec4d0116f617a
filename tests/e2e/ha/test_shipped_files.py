"""The Kubernetes overlay, as kubectl renders it, and HAProxy's file."""

from pathlib import Path

import pytest
import yaml

from e2e.deploy.shipped import DEPLOY, load, localised, run, sbin
from harness.heartwatch import command
from harness.tls import Authority

OVERLAY = DEPLOY / "kubernetes-ha"


@pytest.mark.ha
def test_the_overlay_spreads_two_pods_that_keep_nothing() -> None:
    made = {each["kind"]: each for each in yaml.safe_load_all(run("kubectl", "kustomize", OVERLAY))}
    spec = made["StatefulSet"]["spec"]
    pod, labels = spec["template"]["spec"], spec["template"]["metadata"]["labels"]
    (container,) = pod["containers"]
    (apart,) = pod["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    budget, secret = made["PodDisruptionBudget"]["spec"], load(OVERLAY / "secret.yaml")
    env = {each["name"]: each for each in container["env"]}
    reference = env["HEARTWATCH_DATABASE_URL"]["valueFrom"]["secretKeyRef"]

    assert spec["replicas"] - budget["maxUnavailable"] == 1 and not spec.get("volumeClaimTemplates")
    assert labels == apart["labelSelector"]["matchLabels"] == budget["selector"]["matchLabels"]
    assert {each["name"] for each in container["volumeMounts"]} == {
        each["name"] for each in pod["volumes"]
    }
    assert (
        reference["name"] == secret["metadata"]["name"] and reference["key"] in secret["stringData"]
    )
    for address in ("10.0.0.7", "fd00::7"):
        advertised = env["HEARTWATCH_ADVERTISE_URL"]["value"].replace("$(POD_IP)", address)
        checked = command("check-config", "/dev/null", env={"HEARTWATCH_ADVERTISE_URL": advertised})
        assert checked.returncode == 0, checked.stderr
    assert container["startupProbe"]["httpGet"] == container["livenessProbe"]["httpGet"]


def test_haproxy_takes_its_file_with_a_certificate(tmp_path: Path) -> None:
    Authority(tmp_path).server()
    both = (tmp_path / "server.key").read_text() + (tmp_path / "server.pem").read_text()
    (tmp_path / "key-and-chain.pem").write_text(both)
    file = tmp_path / "haproxy.cfg"
    file.write_text(localised(DEPLOY / "haproxy/haproxy.cfg", {"/etc/ssl/heartwatch": tmp_path}))
    run(sbin("haproxy"), "-c", "-f", file)
