"""The commands that need no server: help, `check-config`, `schedule` and `simulate`."""

import json
import re
from pathlib import Path
from typing import Any

import pytest

from harness.heartwatch import command

COMMANDS = (
    "serve check-config simulate schedule beat run status events ack silence archive "
    "test-receiver backup import"
).split()

CONFIG = """\
defaults: {max_failures: 5, threshold: 20m, crashloop_window: 1h}
agents:
  - {match: "etl-*", kind: scale-to-zero, max_failures: 6}
  - {id: etl-1, interval: 5m, key: "${ETL_KEY}"}
receivers:
  hook: {type: webhook, url: "https://hook.example/s3cret"}
"""
ENVIRONMENT = {"ETL_KEY": "s3cret-key", "AGENT_CRASHLOOP_WINDOW_SECONDS": "120"}


@pytest.fixture
def config(tmp_path: Path) -> Path:
    path = tmp_path / "fleet.yaml"
    path.write_text(CONFIG)
    return path


def test_the_version_is_printed() -> None:
    done = command("--version")
    assert done.returncode == 0
    assert re.fullmatch(r"heartwatch \d+\.\d+\.\d+\n", done.stdout)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_listed_and_has_help_with_an_example(name: str) -> None:
    assert f"\n  {name} " in command("--help").stdout
    done = command(name, "--help")
    assert (done.returncode, f"Example: heartwatch {name} " in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("", "Usage"),
        ("stauts", "stauts"),
        ("schedule", "EXPR"),
        ("schedule @daily --on-calendar daily", "--on-calendar"),
        ("schedule @daily --cuont", "cuont"),
    ],
)
def test_a_usage_error_names_the_mistake(line: str, named: str) -> None:
    done = command(*line.split())
    assert (done.returncode, done.stdout, named in done.stderr) == (2, "", True), done.stderr


def test_check_config_says_where_each_setting_came_from(config: Path) -> None:
    assert f"{config}: OK" in command("check-config", config, env=ENVIRONMENT).stdout
    printed = command("check-config", config, "--agent", "etl-1", env=ENVIRONMENT).stdout
    rows = {row[0]: row[1:] for row in (re.split(" {2,}", line) for line in printed.splitlines())}
    expected = {
        "max_degraded": ["15m", "built-in"],
        "crashloop_window": ["2m", "environment (AGENT_CRASHLOOP_WINDOW_SECONDS)"],
        "max_failures": ["6", f"match etl-* ({config}:3)"],
        "interval": ["5m", f"id etl-1 ({config}:4)"],
        "grace": ["5m", f"id etl-1 ({config}:4)"],
    }
    assert {key: rows[key] for key in expected} == expected
    assert "s3cret" not in printed


@pytest.mark.parametrize(
    ("good", "bad", "line", "cause"),
    [
        ("threshold", "treshold", 1, "did you mean 'threshold'"),
        ("max_failures: 6", "max_failures: many", 3, "max_failures"),
        ("ETL_KEY", "UNSET_KEY", 4, "UNSET_KEY"),
        ("interval: 5m", "cron: 61 * * * *", 4, "minute"),
        ("interval: 5m", "timezone: Mars/Olympus", 4, "timezone"),
    ],
)
def test_check_config_gives_file_line_and_cause(
    config: Path, good: str, bad: str, line: int, cause: str
) -> None:
    config.write_text(CONFIG.replace(good, bad))
    done = command("check-config", config, env=ENVIRONMENT)
    assert done.returncode == 1
    assert cause in done.stderr.partition(f"{config}:{line}:")[2], done.stderr


@pytest.mark.parametrize("name", ["check-config", "simulate"])
def test_a_missing_file_or_a_directory_is_named(name: str, tmp_path: Path) -> None:
    for path in (tmp_path / "missing", tmp_path):
        done = command(name, path)
        assert (done.returncode, str(path) in done.stderr) == (1, True)


def test_schedule_prints_the_next_runs_in_their_zone() -> None:
    flags = "--timezone America/New_York --after 2026-03-07T17:00:00Z --count 2".split()
    done = command("schedule", "30 2 * * *", *flags)
    assert done.stdout == "2026-03-08T03:00:00-04:00\n2026-03-09T02:30:00-04:00\n"
    assert len(command("schedule", "@hourly").stdout.splitlines()) == 5
    assert command("schedule", *flags, "--", "30 2 * * *").stdout == done.stdout
    for wrong in ("", "@daily --on-calendar daily"):
        assert command("schedule", *wrong.split()).returncode == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["* 24 * * *"], "hour"),
        (["0 0 30 2 *"], "never"),
        (["@reboot"], "@reboot"),
        (["@every 1h"], "kubernetes"),
        (["@daily", "--scheduler", "quartz"], "--scheduler"),
        (["--on-calendar", "25:00"], "--on-calendar: hour"),
        (["@daily", "--timezone", "Mars/Olympus"], "--timezone"),
        (["@daily", "--after", "tomorrow"], "--after"),
    ],
)
def test_schedule_explains_a_refusal(arguments: list[str], cause: str) -> None:
    done = command("schedule", *arguments)
    assert (done.returncode, done.stdout, cause in done.stderr) == (1, "", True), done.stderr


def simulate(config: Path, *lines: tuple[str, dict[str, str]]) -> list[Any]:
    timeline = "\n".join(json.dumps({"at": f"2027-01-05T{at}:00Z", **line}) for at, line in lines)
    done = command("simulate", "--config", config, "-", env=ENVIRONMENT, stdin=timeline)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_simulate_prints_events_and_messages_and_fires_timers_before_a_line(config: Path) -> None:
    beat = {"agent_id": "db"}
    down, page, recovered, relief = simulate(config, ("10:00", beat), ("10:20", beat))
    assert (down["type"], down["staleSeconds"]) == ("AGENT_DOWN", 1200)
    assert "has not sent a heartbeat in **20m**" in page.pop("text")
    assert page == {
        "type": "NOTIFICATION",
        "at": "2027-01-05T10:20:00Z",
        "receiver": "hook",
        "notification": "down",
        "urgency": "normal",
        "agents": ["db"],
    }
    assert (recovered["type"], relief["notification"]) == ("AGENT_RECOVERED", "recovered")


def test_simulate_obeys_each_control_line(config: Path) -> None:
    printed = simulate(
        config,
        ("10:00", {"do": "silence", "match": "d*", "duration": "5m"}),
        ("10:01", {"agent_id": "db", "status": "failed"}),
        ("10:06", {"do": "ack", "agent_id": "db"}),
        ("10:07", {"do": "archive", "agent_id": "db"}),
        ("10:08", {"agent_id": "web"}),
        ("10:09", {"do": "shutdown"}),
        ("10:30", {"agent_id": "lost", "status": "failed"}),
        ("11:00", {"do": "boot"}),
        ("12:00", {"do": "wait"}),
    )
    assert [
        f"{line['at'][11:16]} {line.get('notification', line['type'])}" for line in printed
    ] == [
        "10:01 AGENT_DOWN",
        "10:05 down",
        "10:06 AGENT_ACKNOWLEDGED",
        "10:07 AGENT_ARCHIVED",
        "10:07 recovered",
        "11:20 AGENT_DOWN",  # A whole threshold of listening after the gap.
        "11:20 down",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"agent_id": "db"}', "at: expected"),
        ('{"at": 1699999999, "do": "wait"}', "earlier than the line before"),
        ('{"at": 1700000001, "do": "dance"}', "do: expected one of"),
        ('{"at": 1700000001, "do": "ack"}', "agent_id: required"),
        ('{"at": 1700000001, "do": "silence", "match": "*"}', "duration"),
        ('{"at": 1700000001, "agent_id": "db", "status": "fine"}', "status: expected"),
        ('{"at": ', "not valid JSON"),
    ],
)
def test_simulate_gives_line_and_cause(line: str, cause: str) -> None:
    done = command("simulate", "-", stdin=f'{{"at": 1700000000, "do": "wait"}}\n\n{line}\n')
    assert (done.returncode, cause in done.stderr.partition(":3:")[2]) == (1, True), done.stderr
