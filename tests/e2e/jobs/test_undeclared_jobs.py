"""A job that registers itself, under the configuration that is installed."""

import json

from harness.heartwatch import ROOT, command

INSTALLED = ROOT / "deploy" / "heartwatch.yaml"


def test_it_is_expected_daily_and_a_service_every_ten_minutes() -> None:
    lines = [
        {"at": "2027-01-05T02:00:00Z", "agent_id": "nightly", "type": "run-finished"},
        {"at": "2027-01-05T02:00:00Z", "agent_id": "service"},
        {"at": "2027-01-07T00:00:00Z", "do": "wait"},
    ]
    replay = command(
        "simulate", "--config", INSTALLED, "-", stdin="\n".join(map(json.dumps, lines))
    )
    events = map(json.loads, replay.stdout.splitlines())
    assert [(event["agentId"], event["at"][:16]) for event in events] == [
        ("service", "2027-01-05T02:10"),
        ("nightly", "2027-01-06T03:00"),
    ]


def test_check_config_tells_of_both() -> None:
    table, as_job = command("check-config", INSTALLED, "--agent", "new").stdout.split("As a job")
    assert "10m" in table and "interval auto" in as_job
