"""Debian's curl, wget and borgmatic, used as their manuals say."""

import json
import subprocess
from pathlib import Path

import pytest

from harness.heartwatch import environment
from harness.lab import Lab

KEY = "0b7e4c1a-93d2-4f65-8a10-c2f9e7d35b48"
CONFIG = {"agents": [{"id": "backup", "key": KEY}]}


@pytest.mark.parametrize(
    ("line", "state", "output"),
    [
        ('curl -fsS -m 10 --retry 5 -o /dev/null "$PING"', "up", None),
        ('curl -fsS --head "$PING"', "up", None),
        ('curl -fsS --http1.0 "$PING/fail"', "down", None),
        ('false; curl -fsS --data-raw "no space" "$PING/$?"', "down", "no space"),
        ('seq 500000 | curl -fsS --data-binary @- "$PING"', "up", "500000"),
        ('seq 500000 | curl -fsS -T - "$PING"', "up", "500000"),
        ('curl -fsS "$PUSH?status=up&msg=OK&ping="', "up", None),
        ('wget -q -T 10 -t 5 -O /dev/null "$PING"', "up", None),
        ('wget -q --spider "$PING"', "up", None),
        ('wget -q -O /dev/null --post-data "no space" "$PING/fail"', "down", "no space"),
    ],
)
def test_a_one_liner_reports(lab: Lab, line: str, state: str, output: str | None) -> None:
    server = lab.serve(CONFIG)
    urls = {"PING": f"{server.url}/ping/{KEY}", "PUSH": f"{server.url}/api/push/{KEY}"}
    subprocess.run(["sh", "-c", line], env=environment(urls), check=True, timeout=60)
    job = server.agent("backup")
    assert job["lastHeartbeatAt"]
    assert (job["state"], job["output"] and job["output"].splitlines()[-1]) == (state, output)


def test_borgmatic_reports_a_failed_and_a_good_backup(lab: Lab, tmp_path: Path) -> None:
    server = lab.serve(CONFIG)
    source, repository = lab.new_directory("source"), tmp_path / "repository"
    (source / "letter.txt").write_text("Keep this.")
    settings = {
        "location": {"source_directories": [str(source)], "repositories": [str(repository)]},
        # Anything but a full URL would go to the hosted service.
        "hooks": {"healthchecks": {"ping_url": f"{server.url}/ping/{KEY}"}},
    }
    config = tmp_path / "borgmatic.yaml"
    config.write_text(json.dumps(settings))

    def run(*arguments: str) -> int:
        home = environment({"HOME": str(tmp_path)})
        return subprocess.run(arguments, env=home, check=False, timeout=120).returncode

    # With no log file, it would write to the machine's syslog.
    backup = ("borgmatic", "--config", str(config), "--log-file", str(tmp_path / "log"), "create")
    assert run(*backup) != 0
    job = server.agent("backup")
    assert (job["alert"]["reason"], "Error running actions" in job["output"]) == ("failed", True)

    assert run("borg", "init", "--encryption", "none", str(repository)) == 0
    assert run(*backup) == 0
    job = server.agent("backup")
    assert (job["openRuns"], job["lastRunSeconds"] > 0) == (0, True)
    assert [event["type"] for event in server.events()] == ["AGENT_DOWN", "AGENT_RECOVERED"]
