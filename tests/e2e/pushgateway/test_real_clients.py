"""The real clients push to both programs, and real Prometheus stores the same from each."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

import prometheus_client
import yaml
from prometheus_client.exposition import basic_auth_handler

from e2e.deploy.shipped import run
from e2e.pushgateway.scrapes import OWN, TIMES
from harness.heartwatch import ROOT, environment
from harness.lab import Lab
from harness.prometheus import Prometheus
from harness.pushgateway import Pushgateway
from harness.wait import eventually

CLIENTS = Path(__file__).with_name("clients")


def push_with_python(url: str) -> None:
    handler = partial(basic_auth_handler, username="job", password="pusher")
    registry = prometheus_client.CollectorRegistry()
    prometheus_client.Gauge("python_rows", "Rows.", ["table"], registry=registry).labels("é").set(7)
    key = {"path": "/var/db", "empty": ""}
    prometheus_client.push_to_gateway(url, "python", registry, key, handler=handler)
    prometheus_client.pushadd_to_gateway(url, "gone", registry, handler=handler)
    prometheus_client.delete_from_gateway(url, "gone", handler=handler)


def stored(prometheus: Prometheus) -> list[Any]:
    found = prometheus.query('{job!="heartwatch", job!=""}')
    assert not any(each["metric"]["__name__"].startswith(OWN) for each in found)
    return sorted(
        (sorted(each["metric"].items()), each["metric"]["__name__"] in TIMES or each["value"][1])
        for each in found
    )


def test_each_client_pushes_and_deletes(lab: Lab, tmp_path: Path) -> None:
    tokens = {"HEARTWATCH_INGEST_TOKEN": "pusher", "HEARTWATCH_READ_TOKEN": "reader"}
    ours, theirs = lab.serve(env=tokens, token="reader"), Pushgateway(lab)
    work = Path(shutil.copytree(CLIENTS, tmp_path / "clients"))
    go = {
        "GO111MODULE": "off",
        "GOPATH": "/usr/share/gocode",
        "GOCACHE": str(ROOT / "build" / "go"),
    }
    run("go", "build", "-o", "go-push", "push.go", cwd=work, env=environment(go))
    run(
        "c++",
        "push.cc",
        "-o",
        "cpp-push",
        "-lprometheus-cpp-push",
        "-lprometheus-cpp-core",
        cwd=work,
    )
    run("npm", "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", cwd=work)
    for port in (ours.port, theirs.port):
        url = f"http://127.0.0.1:{port}"
        push_with_python(url)
        run(work / "go-push", url, "pusher", env=environment())
        run(work / "cpp-push", port, "pusher", env=environment())
        run("node", "push.js", url, "pusher", cwd=work, env=environment())

    [job] = yaml.safe_load((ROOT / "deploy/compose/prometheus.yml").read_text())["scrape_configs"]
    job["authorization"] = {"credentials": "reader"}
    both = [
        Prometheus(lab, [], {"scrape_configs": [job | {"static_configs": [{"targets": [target]}]}]})
        for target in (f"127.0.0.1:{ours.port}", f"127.0.0.1:{theirs.port}")
    ]
    got, want = (eventually(lambda: stored(each), "a scrape") for each in both)
    assert got == want
    assert {dict(labels)["job"] for labels, _ in got} == {"python", "golang", "cpp", "node"}
    assert ours.agent("node@a b")["values"] == {"node_rows": 7}
