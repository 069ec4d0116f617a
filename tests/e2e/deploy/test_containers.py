"""The Dockerfile, Compose and Kubernetes files, as far as they can be checked without an engine."""

import json
import re
from pathlib import Path
from typing import Any

import pytest
import yaml

from e2e.deploy.shipped import DEPLOY, RULE_FILES, load, localised, run
from harness.fake import Fake
from harness.heartwatch import ROOT, command
from harness.lab import Lab

COMPOSE = DEPLOY / "compose"
KUBERNETES = DEPLOY / "kubernetes"
SERVICE_MONITOR = DEPLOY / "kubernetes-operator/service-monitor.yaml"
SERVICES = load(COMPOSE / "compose.yaml")["services"]
IMAGE = dict(re.findall(r"^([A-Z]+) (.*)$", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE))


def mounts(service: str) -> dict[str, Path]:
    """The shipped files that a Compose service sees, by their place in its container."""
    volumes = (volume.split(":") for volume in SERVICES[service]["volumes"])
    return {inside: COMPOSE / outside for outside, inside, *_ in volumes if outside[0] == "."}


def address(service: str) -> str:
    return f"{service}:{SERVICES[service]['ports'][0].split(':')[-1]}"


def manifest(name: str) -> Any:
    return load(KUBERNETES / f"{name}.yaml")


def filled_in(names: dict[str, str]) -> dict[str, str]:
    return {n: f"http://127.0.0.1/{n}" if n.endswith("_URL") else n.lower() for n in names}


def test_the_image_is_built_from_all_that_cmake_reads_and_does_not_run_as_root() -> None:
    kept = re.findall(r"^!(.*)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    built = re.findall(r"add_subdirectory\((\w+)\)", (ROOT / "CMakeLists.txt").read_text())
    installed = re.findall(r" \.\./([\w.]+)", (DEPLOY / "CMakeLists.txt").read_text())

    assert {"CMakeLists.txt", *built, *installed} - {"tests"} == set(kept)
    assert re.fullmatch(r"[1-9]\d*:[1-9]\d*", IMAGE["USER"])


def test_compose_gives_heartwatch_a_valid_configuration() -> None:
    arguments = json.loads(IMAGE["CMD"])
    file = mounts("heartwatch")[arguments[arguments.index("--config") + 1]]

    checked = command("check-config", file, env=filled_in(SERVICES["heartwatch"]["environment"]))

    assert checked.returncode == 0, checked.stderr
    assert f"heartwatch:{load(file)['data_dir']}" in SERVICES["heartwatch"]["volumes"]
    assert load(file)["receivers"]["alertmanager"]["urls"] == [f"http://{address('alertmanager')}"]
    assert address("heartwatch") == f"heartwatch:{IMAGE['EXPOSE']}"


def test_compose_gives_prometheus_a_valid_configuration(tmp_path: Path) -> None:
    seen = mounts("prometheus")
    (secret,) = SERVICES["prometheus"]["secrets"]
    (tmp_path / secret).touch()
    places = {"/etc/prometheus/rules": seen["/etc/prometheus/rules"], "/run/secrets": tmp_path}
    text = localised(seen["/etc/prometheus/prometheus.yml"], dict(places))
    (tmp_path / "prometheus.yml").write_text(text)

    run("promtool", "check", "config", tmp_path / "prometheus.yml")

    assert re.findall(r'targets: \["(.*)"\]', text) == [
        *map(address, ["alertmanager", "heartwatch"])
    ]
    assert load(COMPOSE / "compose.yaml")["secrets"][secret] == {
        "environment": "HEARTWATCH_READ_TOKEN"
    }
    assert not any("paging" in file for file in yaml.safe_load(text)["rule_files"])


@pytest.mark.parametrize(("severity", "receiver"), [("critical", "slack"), ("info", "nobody")])
def test_compose_routes_alerts(severity: str, receiver: str) -> None:
    file = mounts("alertmanager")["/etc/alertmanager/alertmanager.yml"]

    run("amtool", "check-config", file)
    routed = run(
        "amtool", "config", "routes", "test", "--config.file", file, f"severity={severity}"
    )

    assert routed.split() == [receiver]
    assert (
        re.findall(r"/run/secrets/(\w+)", file.read_text()) == SERVICES["alertmanager"]["secrets"]
    )


def test_compose_provisions_grafana() -> None:
    seen = mounts("grafana")
    (source,) = load(seen["/etc/grafana/provisioning/datasources/heartwatch.yml"])["datasources"]
    (provider,) = load(seen["/etc/grafana/provisioning/dashboards/heartwatch.yml"])["providers"]

    assert source["url"] == f"http://{address('prometheus')}"
    assert seen[provider["options"]["path"]].resolve() == ROOT / "dashboards"


def test_the_manifests_refer_to_each_other() -> None:
    stateful_set, service, secret = map(manifest, ["stateful-set", "service", "secret"])
    monitor = load(SERVICE_MONITOR)
    spec = stateful_set["spec"]
    pod = spec["template"]["spec"]
    (container,) = pod["containers"]
    (endpoint,) = monitor["spec"]["endpoints"]
    (port,) = service["spec"]["ports"]
    credentials = endpoint["authorization"]["credentials"]
    labels = spec["template"]["metadata"]["labels"]

    assert spec["replicas"] == 1 and spec["serviceName"] == service["metadata"]["name"]
    assert labels == spec["selector"]["matchLabels"] == service["spec"]["selector"]
    assert monitor["spec"]["selector"]["matchLabels"] == service["metadata"]["labels"]
    assert endpoint["port"] == port["name"] and port["targetPort"] == container["ports"][0]["name"]
    assert container["envFrom"] == [{"secretRef": secret["metadata"]}]
    assert credentials["name"] == secret["metadata"]["name"]
    assert credentials["key"] in secret["stringData"]
    assert IMAGE["USER"] == "{runAsUser}:{runAsGroup}".format(**pod["securityContext"])
    assert all((KUBERNETES / name).is_file() for name in manifest("kustomization")["resources"])


def test_the_watchers_pod_finds_its_account_its_token_and_the_service() -> None:
    pod = manifest("watcher")["spec"]["template"]["spec"]
    account, *_ = yaml.safe_load_all((KUBERNETES / "watcher-role.yaml").read_text())
    (container,) = pod["containers"]
    (token,) = (variable["valueFrom"]["secretKeyRef"] for variable in container["env"])
    service, secret = manifest("service"), manifest("secret")
    url = f"http://{service['metadata']['name']}:{service['spec']['ports'][0]['port']}"

    assert pod["serviceAccountName"] == account["metadata"]["name"]
    assert token["name"] == secret["metadata"]["name"] and token["key"] in secret["stringData"]
    assert container["args"][-1] == url
    assert "outside a pod" in command(*container["args"]).stderr


def test_the_pod_serves_its_probes_and_its_scrape(lab: Lab) -> None:
    (container,) = manifest("stateful-set")["spec"]["template"]["spec"]["containers"]
    (config_map,) = manifest("kustomization")["configMapGenerator"]
    key, source = config_map["files"][0].split("=")
    mounted = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
    config = load(KUBERNETES / source)
    assert container["args"][-1] == f"{mounted['config']}/{key}"
    assert config["data_dir"] == mounted["data"]
    assert config["listen"] == f"0.0.0.0:{container['ports'][0]['containerPort']}"

    blanks = manifest("secret")["stringData"]
    assert command("check-config", KUBERNETES / source, env=blanks).returncode != 0
    config["receivers"]["phone"]["api_url"] = receiver = lab.fake(Fake()).url
    env = filled_in(blanks) | {"DISCORD_ADMIN_WEBHOOK_URL": receiver}
    server = lab.serve(config, env)

    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        assert server.request("GET", container[probe]["httpGet"]["path"]).status == 200
    (endpoint,) = load(SERVICE_MONITOR)["spec"]["endpoints"]
    token = env[endpoint["authorization"]["credentials"]["key"]]
    assert server.request("GET", "/metrics", token=token).status == 200


@pytest.mark.parametrize("given", [[], RULE_FILES], ids=["default", "all"])
def test_the_prometheus_rule_holds_the_rule_files(given: list[Path]) -> None:
    made = yaml.safe_load(run(KUBERNETES / "prometheus-rule", *given))

    files = given or [file for file in RULE_FILES if file.name != "paging.yml"]
    assert made["kind"] == "PrometheusRule"
    assert made["spec"]["groups"] == [group for file in files for group in load(file)["groups"]]
