"""Heartbeats in, gauges out, one page for a failure and one recovery."""

import gzip
import re
import subprocess

import pytest

from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.prometheus import Prometheus
from harness.services import Discord, Ntfy, Pushover, Service
from harness.services.paging import drain, paging
from harness.wait import eventually

FAMILIES = """
    heartbeat_age_seconds heartbeat_status restarts_in_window restarts_total
    last_heartbeat_timestamp_seconds deadline_timestamp_seconds alert_firing alert_suppressed
    agent_info consecutive_failures last_success_timestamp_seconds run_duration_seconds
    version_drift agents heartbeats_total events_total notifications_total notifications_pending
    delivery_duration_seconds detection_lag_seconds store_errors_total
    config_last_reload_successful build_info
""".split()


def stay_up(server: Heartwatch) -> None:
    """A snooze stands in for steady beating, which a busy machine could interrupt."""
    server.beat("etl", snooze="1h")


def assert_one_page_and_one_recovery(server: Heartwatch, *services: Service) -> None:
    drain(server)
    assert [event["type"] for event in server.events()] == ["AGENT_DOWN", "AGENT_RECOVERED"]
    for service in services:
        page, recovery = service.texts
        assert re.match(r"🔴 \**Agent DOWN\W+etl\W+has not sent a heartbeat in \**\d+s", page)
        assert "kubectl logs -l agent=etl --tail=50" in page
        assert re.match(r"✅ \**Agent RECOVERED\W+etl\W.*heartbeat restored", recovery)


def test_silence_shows_in_prometheus_and_pages_once(lab: Lab) -> None:
    discord, pushover = lab.fake(Discord()), lab.fake(Pushover())
    server = lab.serve(paging(admin=discord, phone=pushover) | {"defaults": {"threshold": "1s"}})
    stay_up(server)
    prometheus = Prometheus(lab, [server.port])

    def sees(expression: str) -> None:
        eventually(lambda: prometheus.query(expression), expression, 60)

    sees('heartwatch_heartbeat_status{agent="etl",status="ok"} == 1')
    assert discord.requests == pushover.requests == []

    server.beat("etl")
    sees('heartwatch_alert_firing{agent="etl",reason="heartbeat-stale"} == 1')
    sees('heartwatch_heartbeat_status{agent="etl",status="down"} == 1')
    sees('heartwatch_heartbeat_age_seconds{agent="etl"} > 2')

    stay_up(server)
    sees("absent(heartwatch_alert_firing)")
    assert_one_page_and_one_recovery(server, discord, pushover)


def test_the_environment_alone_is_enough(lab: Lab) -> None:
    discord, ntfy = lab.fake(Discord()), lab.fake(Ntfy())
    variables = {
        "AGENT_DOWN_THRESHOLD_SECONDS": "1",
        "DISCORD_ADMIN_WEBHOOK_URL": discord.receiver["url"],
        "NTFY_URL": ntfy.receiver["url"],
    }
    server = lab.serve(env=variables)
    server.beat("etl")
    discord.wait_for_messages(1)
    stay_up(server)
    assert_one_page_and_one_recovery(server, discord, ntfy)


@pytest.fixture
def busy_server(lab: Lab) -> Heartwatch:
    """One with a series in every family, and label values that need escaping."""
    defaults = {"expected_version": "2", "labels": {"team": 'a "b"\\'}}
    server = lab.serve(paging(admin=lab.fake(Discord())) | {"defaults": defaults})
    agent = 'étl "one"'
    server.beat(agent, type="run-started", run_id="1")
    server.beat(agent, type="run-finished", run_id="1", exit_code=0)
    server.beat(agent, status="failed", version='1"\\', consecutive_failures=1, last_success=1e9)
    assert server.command("ack", agent).returncode == 0
    drain(server)
    return server


def test_promtool_finds_no_fault_in_any_family(busy_server: Heartwatch) -> None:
    text = busy_server.get("/metrics").text
    for family in FAMILIES:
        assert re.search(rf"^heartwatch_{family}(_count)?[{{ ]", text, re.MULTILINE), family
    lint = subprocess.run(
        ["promtool", "check", "metrics"], input=text, capture_output=True, text=True, check=False
    )
    assert (lint.returncode, lint.stdout + lint.stderr) == (0, "")


@pytest.mark.parametrize(
    "accepted, encoding",
    [("gzip", "gzip"), ("br, gzip;q=0.5", "gzip"), ("identity", None), ("gzip;q=0", None)],
)
def test_the_exposition_is_typed_and_compressed_on_request(
    busy_server: Heartwatch, accepted: str, encoding: str | None
) -> None:
    headers = {"Accept-Encoding": accepted, "Accept": "application/openmetrics-text,*/*;q=0.1"}
    reply = busy_server.request("GET", "/metrics", headers=headers)
    assert reply.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    assert reply.headers["Content-Encoding"] == encoding
    text = (gzip.decompress(reply.body) if encoding else reply.body).decode()
    assert text.endswith("\n")
    series = [line.rsplit(" ", 1)[0] for line in text.splitlines() if line[0] != "#"]
    assert sorted(series) == sorted(busy_server.metrics())
