"""Which series /metrics has, and what they say."""

import gzip
import subprocess
from datetime import datetime

import pytest

from harness.fake import Answer, Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import eventually

TIMES = {"heartbeat_age_seconds", "deadline_timestamp_seconds", "last_heartbeat_timestamp_seconds"}


def series_of(server: Heartwatch, agent: str) -> dict[str, float]:
    """Without the common prefix and the agent's label."""
    label = f'agent="{agent}"'
    return {
        name.removeprefix("heartwatch_").replace(f"{{{label}}}", "").replace(f"{label},", ""): value
        for name, value in server.metrics().items()
        if label in name
    }


def buckets(current: str) -> dict[str, int]:
    return {
        f'heartbeat_status{{status="{s}"}}': int(s == current) for s in ("ok", "degraded", "down")
    }


def test_a_bare_heartbeat_has_only_the_series_that_apply(lab: Lab) -> None:
    server = lab.serve()
    server.beat("etl")
    series = series_of(server, "etl")
    assert TIMES <= series.keys()
    assert {name: value for name, value in series.items() if name not in TIMES} == {
        **buckets("ok"),
        "restarts_in_window": 0,
        "restarts_total": 0,
        'agent_info{kind="always-on",version="",reported_status="healthy"}': 1,
    }
    heard = datetime.fromisoformat(server.agent("etl")["lastHeartbeatAt"]).timestamp()
    assert series["last_heartbeat_timestamp_seconds"] == pytest.approx(heard, abs=0.001)
    assert series["deadline_timestamp_seconds"] == pytest.approx(heard + 600, abs=0.001)
    age = "heartbeat_age_seconds"
    eventually(lambda: series_of(server, "etl")[age] > series[age], "the age to grow")


def test_a_full_report_has_every_series(lab: Lab) -> None:
    settings = {"id": "etl", "expected_version": "2", "labels": {"team": "data"}}
    server = lab.serve({"agents": [settings]})
    server.beat("etl", type="run-started", run_id="1", boot_id="1")
    server.beat("etl", type="run-finished", run_id="1", boot_id="2")
    server.beat("etl", status="degraded", version="1", consecutive_failures=2, last_success=1e9)
    series = series_of(server, "etl")
    assert series.pop("run_duration_seconds") == server.agent("etl")["lastRunSeconds"]
    assert {name: value for name, value in series.items() if name not in TIMES} == {
        **buckets("ok"),
        "restarts_in_window": 2,
        "restarts_total": 2,
        'agent_info{kind="always-on",version="1",reported_status="degraded",team="data"}': 1,
        "consecutive_failures": 2,
        "last_success_timestamp_seconds": 1e9,
        "version_drift": 1,
    }
    server.beat("etl", version="2")
    assert series_of(server, "etl")["version_drift"] == 0


@pytest.mark.parametrize(
    ("settings", "bucket", "alerts"),
    [
        ({"interval": "1ms", "grace": "1h"}, "degraded", []),
        ({"threshold": "2ms"}, "down", ['alert_firing{reason="heartbeat-stale"}']),
        ({"threshold": "2ms", "kind": "scale-to-zero"}, "down", []),
    ],
)
def test_the_bucket_follows_age_alone(
    lab: Lab, settings: dict[str, str], bucket: str, alerts: list[str]
) -> None:
    server = lab.serve({"defaults": settings})
    server.beat("etl")

    def settled() -> bool:
        series = series_of(server, "etl")
        firing = [name for name in series if name.startswith("alert_")]
        return buckets(bucket).items() <= series.items() and firing == alerts

    eventually(settled, f"the bucket {bucket} with {alerts}")


@pytest.mark.parametrize("path", ["/api/agents/etl/ack", "/api/silences"])
def test_alert_series_exist_only_while_down(lab: Lab, path: str) -> None:
    def alerts() -> dict[str, float]:
        return {k: v for k, v in series_of(server, "etl").items() if k.startswith("alert_")}

    server = lab.serve()
    server.beat("etl", status="failed")
    assert alerts() == {'alert_firing{reason="failed"}': 1}
    server.request("POST", path, {"match": "etl", "duration": "1h"} if "silences" in path else None)
    assert alerts() == {'alert_firing{reason="failed"}': 1, "alert_suppressed": 1}
    server.beat("etl")
    assert alerts() == {}


def test_heartwatch_accounts_for_its_own_work(lab: Lab) -> None:
    taking, busy = lab.fake(Fake()), lab.fake(Fake())
    busy.script = lambda _: Answer(503)
    server = lab.serve(
        {
            "agents": [{"match": "brief", "threshold": "2ms"}],
            "receivers": {
                "taking": {"type": "webhook", "url": taking.url},
                "busy": {"type": "webhook", "url": busy.url},
            },
        }
    )
    server.beat("human-on-call", type="stopped")
    server.request("POST", "/api/heartbeats", [{"agent_id": "brief"}, {}])
    for result in ('"taking",result="delivered"', '"busy",result="retry"'):
        name = f"heartwatch_notifications_total{{receiver={result}}}"
        eventually(lambda: server.metrics()[name], name)
    expected = {
        'agents{state="up"}': 1,
        'agents{state="idle"}': 1,
        'agents{state="down"}': 1,
        'heartbeats_total{result="accepted"}': 2,
        'heartbeats_total{result="refused"}': 1,
        'events_total{type="AGENT_DOWN"}': 1,
        'events_total{type="AGENT_RECOVERED"}': 0,
        'notifications_total{receiver="busy",result="delivered"}': 0,
        'notifications_pending{receiver="taking"}': 0,
        'notifications_pending{receiver="busy"}': 1,
        "delivery_duration_seconds_count": 1,
        "detection_lag_seconds_count": 1,
        "store_errors_total": 0,
        "config_last_reload_successful": 1,
        f'build_info{{version="{server.agent("heartwatch")["version"]}"}}': 1,
    }
    metrics = server.metrics()
    assert {name: metrics[f"heartwatch_{name}"] for name in expected} == expected


def test_a_compressed_scrape_of_awkward_names_satisfies_promtool(lab: Lab) -> None:
    server = lab.serve()
    ids = [f'pod "é" {{{number}}}' for number in range(1100)]
    server.beat_all([{"agent_id": agent, "version": 'a\\"b\n'} for agent in ids])
    reply = server.request("GET", "/metrics", headers={"Accept-Encoding": "gzip"})
    assert reply.headers["Content-Encoding"] == "gzip"
    text = gzip.decompress(reply.body)
    assert text.count(b'heartwatch_agent_info{agent="pod ') == len(ids)
    subprocess.run(["promtool", "check", "metrics"], input=text, check=True, timeout=60)
