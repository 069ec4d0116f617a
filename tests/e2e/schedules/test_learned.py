"""Jobs that nobody gives a schedule."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from harness.heartwatch import command
from harness.lab import Lab
from harness.past import ping_each_morning


def test_a_weekday_job_pages_for_its_first_weekend_and_for_its_death(tmp_path: Path) -> None:
    config = tmp_path / "fleet.yaml"
    config.write_text("receivers: {hook: {type: webhook, url: 'http://127.0.0.1/hook'}}\n")
    days = [datetime(2027, 6, 7, 6, 45, tzinfo=UTC) + timedelta(days=n) for n in range(18)]
    runs = [day for day in days if day.weekday() < 5]
    lines = [{"at": at.isoformat(), "agent_id": "job", "type": "run-finished"} for at in runs]
    lines.append({"at": "2027-06-26T00:00:00Z", "do": "wait"})
    done = command("simulate", "--config", config, "-", stdin="\n".join(map(json.dumps, lines)))
    printed = map(json.loads, done.stdout.splitlines())
    pages = {row["at"][5:16]: row["text"] for row in printed if row.get("notification") == "down"}
    assert list(pages) == ["06-12T08:15", "06-25T08:15"]
    assert (
        "It is still new, and has run at about 06:45 on each of the last 5 days"
        in pages["06-12T08:15"]
    )
    assert "It has run at about 06:45 on each of the last 14 weekdays." in pages["06-25T08:15"]


def test_what_is_learned_is_shown_and_can_be_kept(lab: Lab) -> None:
    server = lab.serve({})
    server.beat("new", type="run-finished")
    assert server.agent("new")["schedule"]["words"] == "still being learned"
    refused = server.command("declare", "new", "--keep-learned")
    assert refused.returncode == 1 and "no cron expression or interval" in refused.stderr

    server = lab.serve({})
    ping_each_morning(server, "backup", days=10)
    schedule = server.agent("backup")["schedule"]
    assert (schedule["learned"], schedule["words"]) == (True, "at about 06:45 every day")
    assert schedule["nextRunAt"].startswith("2027-06-11T06:45")
    status = server.command("status", "backup").stdout
    assert "auto: at about 06:45 every day (UTC); next Fri 11 Jun 06:45 UTC" in status

    kept = server.command("declare", "backup", "--keep-learned", "--timezone", "Europe/Oslo")
    assert kept.returncode == 0, kept.stderr
    agent = server.agent("backup")
    assert (agent["declaration"]["cron"], agent["declaration"]["timezone"]) == (
        "45 8 * * *",
        "Europe/Oslo",
    )
    assert (agent["schedule"]["learned"], agent["schedule"]["drift"]) == (False, None)
    assert (agent["state"], agent["dueAt"]) == ("up", "2027-06-11T06:45:00Z")

    assert server.command("declare", "backup", "--interval", "7d").returncode == 0
    assert (
        "It is declared to run every 7d, and has run at about 06:45"
        in server.agent("backup")["schedule"]["drift"]
    )


def test_a_check_of_healthchecks_api_may_run_for_its_grace(lab: Lab) -> None:
    server = lab.serve({})
    made = server.request("POST", "/api/v3/checks/", {"name": "sync", "grace": 120})
    assert server.agent("sync")["maxRuntimeSeconds"] == 120
    server.request("POST", f"/api/v3/checks/{made.json['uuid']}", {"grace": 300})
    assert server.agent("sync")["maxRuntimeSeconds"] == 300
