"""A declaration means what its sender meant: its zone, and its digits."""

import os

import pytest

from harness.lab import Lab


def machine_zone() -> str:
    """As cron sees it."""
    path = os.readlink("/etc/localtime") if os.path.lexists("/etc/localtime") else "/UTC"
    return "UTC" if path.endswith("/UTC") else path.split("zoneinfo/")[1]


@pytest.mark.parametrize("schedule", [("--cron", "0 4 * * *"), ("--set", "onCalendar=04:00")])
def test_a_job_s_own_schedule_is_in_its_machine_s_zone(lab: Lab, schedule: tuple[str, str]) -> None:
    server = lab.serve({"defaults": {"timezone": "Pacific/Chatham"}})
    server.command("run", "ran", *schedule, "--", "true")
    server.command("beat", "beat", *schedule)
    server.command("beat", "told", *schedule, "--set", "TimeZone=Asia/Tokyo")
    zones = [server.agent(name)["schedule"]["timezone"] for name in ("ran", "beat", "told")]
    assert zones == [machine_zone(), machine_zone(), "Asia/Tokyo"]


def test_declare_says_so_if_the_zone_is_not_this_machine_s(lab: Lab) -> None:
    server = lab.serve({"defaults": {"timezone": "Pacific/Chatham"}})
    declare = ("declare", "job", "--cron", "0 4 * * *")
    done = server.command(*declare)
    assert "Pacific/Chatham" in done.stderr and f"--timezone {machine_zone()}" in done.stderr
    assert done.stdout == server.agent("job")["pingUrl"] + "\n"
    assert server.command(*declare, "--timezone", "Asia/Tokyo").stderr == ""


def test_numbers_that_are_text_keep_their_digits(lab: Lab) -> None:
    server = lab.serve()
    server.request("PUT", "/api/agents/web", '{"expected_version": 1.10, "labels": {"api": 2.50}}')
    for version, drift in ("1.10", False), ("1.1", True):
        server.request("POST", "/api/heartbeats", f'{{"agent_id": "web", "version": {version}}}')
        web = server.agent("web")
        assert (web["version"], web["versionDrift"]) == (version, drift)
    assert web["labels"] == {"api": "2.50"}
    silence = server.request("POST", "/api/silences", '{"match": 1.10, "duration": 60.0}').json
    assert silence["match"] == "1.10"
