"""dashboards/, against Grafana's published types and a real Prometheus."""

import itertools
import json
import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pytest

from e2e.deploy.shipped import run
from harness.client import request
from harness.fake import Fake
from harness.heartwatch import ROOT, Heartwatch
from harness.lab import Lab
from harness.postgres import Postgres, url_of
from harness.prometheus import Prometheus
from harness.wait import eventually

FILES = {path.stem: path.read_text() for path in (ROOT / "dashboards").glob("*.json")}
DASHBOARDS = {name: json.loads(text) for name, text in FILES.items()}
VARIABLES = {
    "job": ".+",
    "instance": ".+",
    "agent": "etl",
    "__range": "1h",
    "__rate_interval": "1m",
}
MOST_SERIES = 100
MISTAKES = {
    "unknown_key": ('"gridPos"', '"gridPosition"'),
    "wrong_type": ('"schemaVersion": 42', '"schemaVersion": "42"'),
    "unknown_enum_value": ('"mode": "absolute"', '"mode": "absolutely"'),
    "unknown_panel_type": ('"state-timeline"', '"state-line"'),
    "unknown_panel_option": ('"graphMode"', '"graphMood"'),
}


def test_the_types_accept_each_dashboard_and_refuse_each_mistake(tmp_path: Path) -> None:
    source = Path(__file__).parent / "grafana-types"
    for name in ("package.json", "package-lock.json", "dashboard.ts"):
        shutil.copy(source / name, tmp_path)
    run("npm", "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", cwd=tmp_path)
    files = FILES | {name: FILES["fleet"].replace(*edit) for name, edit in MISTAKES.items()}
    for name, text in files.items():
        (tmp_path / f"{name}.ts").write_text(
            f'export const file: import("./dashboard").DashboardFile = {text}'
        )

    flags = "--noEmit --strict --skipLibCheck --lib es2022 --module preserve"
    checked = subprocess.run(
        ["node_modules/.bin/tsc", *flags.split(), *(f"{name}.ts" for name in files)],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    refused = set(re.findall(r"^(\w+)\.ts\(", checked.stdout, re.MULTILINE))
    assert refused == set(MISTAKES), checked.stdout + checked.stderr


@pytest.mark.parametrize("name", ["fleet", "agent", "self"])
def test_a_dashboard_is_ready_for_provisioning(name: str) -> None:
    dashboard = DASHBOARDS[name]
    assert dashboard["uid"] == f"heartwatch-{name}" and "id" not in dashboard
    defined = {variable["name"] for variable in dashboard["templating"]["list"]}
    assert set(re.findall(r"\$\{?([a-zA-Z]\w*)", FILES[name])) == defined
    assert set(re.findall(r"/d/heartwatch-(\w+)", FILES[name])) <= set(DASHBOARDS)

    cells: list[tuple[int, int]] = []
    for panel in dashboard["panels"]:
        assert panel["datasource"] == {"type": "prometheus", "uid": "${datasource}"}
        x, y, width, height = (panel["gridPos"][key] for key in "xywh")
        assert x + width <= 24
        cells += itertools.product(range(x, x + width), range(y, y + height))
    assert len(cells) == len(set(cells)), "panels overlap"


def expanded(query: str) -> str:
    return re.sub(r"\$(\w+)", lambda variable: VARIABLES[variable[1]], query)


def series_of(prometheus: Prometheus, target: Any) -> list[Any]:
    """What Grafana would draw: the series that have a number in them."""
    query = expanded(target["expr"])
    if target.get("instant"):
        # The fallback to zero must not pass for data.
        found = prometheus.query(query.removesuffix(" or vector(0)"))
        return [series for series in found if series["value"][1] != "NaN"]
    now = time.time()
    span = urlencode({"query": query, "start": now - 60, "end": now, "step": 1})
    reply = request(prometheus.port, "GET", f"/api/v1/query_range?{span}")
    assert reply.status == 200, reply.text
    found = reply.json["data"]["result"]
    return [series for series in found if any(value != "NaN" for _, value in series["values"])]


def populate(server: Heartwatch) -> None:
    """One agent with every series, and far more in trouble than a panel may show."""
    server.beat("etl", type="run-started")
    server.beat("etl", type="run-finished", exit_code=1)
    server.beat(
        "etl", instance="etl-0", version="1", consecutive_failures=1, last_success=time.time()
    )
    assert server.request("POST", "/api/agents/etl/ack").status == 200
    server.beat("late")
    pod = {"type": "started", "status": "failed"}
    server.beat_all([{"agent_id": f"pod-{n}"} | pod for n in range(3 * MOST_SERIES)])


def test_every_query_finds_data_and_no_more_than_a_panel_can_show(
    lab: Lab, postgres: Postgres
) -> None:
    agents = [
        {"id": "etl", "expected_version": "2"},
        {"id": "late", "interval": "1ms", "grace": "1h"},
        {"match": "brief-*", "threshold": "50ms"},
    ]
    receivers = {"hook": {"type": "webhook", "url": lab.fake(Fake()).url}}
    database = url_of(postgres.new_database(), postgres.port)
    server = lab.serve({"agents": agents, "receivers": receivers, "database_url": database})
    populate(server)
    prometheus = Prometheus(lab, [server.port])
    eventually(lambda: prometheus.query("heartwatch_build_info"), "the first scrape", 60)
    server.beat("brief-life")  # The histograms must grow between two scrapes.

    for name, dashboard in DASHBOARDS.items():
        for panel in dashboard["panels"]:
            what = f"data in '{panel['title']}' of {name}.json"
            for target in panel["targets"]:
                found = eventually(lambda: series_of(prometheus, target), what)
                assert len(found) <= MOST_SERIES, what
        for variable in dashboard["templating"]["list"]:
            if variable["type"] == "query":
                call = re.fullmatch(r"label_values\((.*), (\w+)\)", expanded(variable["query"]))
                assert call
                selector, label = call.groups()
                assert label in eventually(lambda: prometheus.query(selector), name)[0]["metric"]
