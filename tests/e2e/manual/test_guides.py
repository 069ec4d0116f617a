"""Each guide does what it says. The one for Kubernetes runs in e2e/kubernetes/test_guide.py."""

import re
import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import yaml

from e2e.deploy.shipped import load
from e2e.deploy.test_three_teams import PHONES, TEAMS, variables
from e2e.imports.test_kuma_import import EARLY
from e2e.manual.pages import GUIDES
from e2e.manual.reader import Reader
from harness.client import request
from harness.fake import Answer, Fake
from harness.heartwatch import ROOT
from harness.lab import Lab
from harness.postgres import PASSWORD, Postgres
from harness.pushgateway import Pushgateway
from harness.services.paging import drain
from harness.services.pushover import Pushover

WAIT = {"do": "wait"}


def test_every_guide_is_followed_by_a_test() -> None:
    tests = Path(__file__).read_text() + (ROOT / "tests/e2e/kubernetes/test_guide.py").read_text()
    followed = re.findall(r'Reader\(lab, GUIDES / "(.+?)"\)', tests)
    assert sorted(followed) == sorted(page.name for page in GUIDES.iterdir())


def run_as_cron(reader: Reader, crontab: str, job: str) -> int:
    """Runs the crontab's one command now, with `job` as the text of the program that it starts."""
    reader.write("backup", f"#!/bin/sh\n{job}\n").chmod(0o755)
    *settings, entry = crontab.splitlines()
    *_, line = entry.split(maxsplit=5)
    assert "%" not in line, "cron takes that for the end of the command"
    env = {"PATH": reader.env["PATH"]} | dict(setting.split("=", 1) for setting in settings)
    return subprocess.run(["sh", "-c", line], env=env, capture_output=True, timeout=120).returncode


def test_a_cron_job(lab: Lab) -> None:
    with Reader(lab, GUIDES / "cron-job.md") as reader:
        reader.swaps["/usr/local/bin/backup"] = f"{reader.home}/backup"
        reader.install_and_serve()
        wrapped = reader.take("crontab", "heartwatch run backup")
        assert run_as_cron(reader, wrapped, "true") == 0
        assert run_as_cron(reader, wrapped, "echo No space left on device; exit 3") == 3
        reader.sees("DOWN", reader.phone.message(1))
        reader.console("heartwatch runs")

        pinged = reader.take("crontab", "curl")
        assert run_as_cron(reader, pinged, "true") == 0
        assert "RECOVERED" in reader.phone.message(2)
        run_as_cron(reader, pinged.replace("token/backup", "token/unknown"), "exit 4")
        assert "unknown failed its last run (exit code 4)" in reader.phone.message(3)

        reader.add()
        reader.console("heartwatch reload")
        started = ("01:30", {"agent_id": "backup", "type": "run-started"})  # Berlin's 02:30.
        assert reader.simulate(("00:00", WAIT), ("09:00", WAIT)) == ["02:00 phone down backup"]
        assert reader.simulate(started, ("09:00", WAIT)) == ["03:30 phone down backup"]

        counting = reader.take("sh", "HEARTWATCH_VALUES")
        reader.add("expect_values")
        reader.shell("heartwatch reload")
        run_as_cron(reader, wrapped, f"count=12; {counting}")
        assert reader.server.agent("backup")["state"] == "up"
        run_as_cron(reader, wrapped, f"count=0; {counting}")
        assert re.search("DOWN: backup .*files", reader.phone.message(4))


def test_a_service(lab: Lab) -> None:
    with Reader(lab, GUIDES / "service.md") as reader:
        reader.install_and_serve()
        heartbeat = reader.take("sh", "/api/heartbeats")
        reader.shell(f"BOOT_ID=first; {heartbeat}")
        assert reader.server.agent("mailer")["state"] == "up"
        mailer = {"agent_id": "mailer"}
        assert reader.simulate(("10:00", mailer), ("11:00", WAIT)) == ["10:10 phone down mailer"]

        reader.run("--status failed")
        reader.sees("DOWN", reader.phone.message(1))
        reader.shell(f"BOOT_ID=first; {heartbeat}")
        assert "RECOVERED" in reader.phone.message(2)
        reader.shell(f"BOOT_ID=second; {heartbeat}")
        assert reader.server.agent("mailer")["state"] == "up"
        reader.shell(f"BOOT_ID=third; {heartbeat}")
        assert reader.server.agent("mailer")["alert"]["reason"] == "crashloop"

        reader.add()
        reader.shell("heartwatch reload")
        gateway, worker = {"agent_id": "gateway"}, {"agent_id": "worker-1"}
        both = [mailer | {"instance": name} for name in ("web1", "web2")]

        def told(at_first: list[Any], for_ten_minutes: list[Any]) -> list[str]:
            later = [(f"10:{n:02}", report) for n in range(1, 12) for report in for_ten_minutes]
            first = [("10:00", report) for report in [gateway, *both, *at_first]]
            return reader.simulate(*first, *later, ("10:11", WAIT))

        assert told([worker], [gateway, *both]) == []
        assert told([worker | {"busy": True}], [gateway, *both]) == ["10:10 phone down worker-1"]
        assert told([], [gateway]) == told([], [gateway, both[0]]) == ["10:05 phone down mailer"]
        assert told([], []) == ["10:03 phone down gateway"]

        assert 'agent="mailer"' in reader.scrape()


def test_replacing_a_pushgateway(lab: Lab) -> None:
    old = Pushgateway(lab)
    assert request(old.port, "PUT", "/metrics/job/backup", "files 12\n").status == 200
    with Reader(lab, GUIDES / "pushgateway.md") as reader:
        reader.swaps["http://old-gateway:9091"] = old.url
        for name in ("new-gateway", "pushgateway"):
            reader.swaps[f"http://{name}:9091"] = reader.server.url
        reader.install()
        reader.save("heartwatch.yaml")
        reader.serve(reader.take("sh", "heartwatch serve"))
        reader.run("import pushgateway")
        assert 'files{instance="",job="backup"} 12' in reader.scrape()

        reader.console("rows_copied 1200")
        assert reader.server.agent("export")["schedule"]["learned"]

        reader.add()
        reader.shell("heartwatch reload")
        reader.server.request("PUT", "/metrics/job/export", "rows_copied 0\n")
        assert re.search("DOWN: export .*rows_copied", reader.phone.message(1))


def test_moving_from_healthchecks_and_kuma(lab: Lab) -> None:
    check = {"slug": "export", "timeout": 3600, "grace": 600, "status": "up"}
    checks = {"checks": [check | {"uuid": "5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278"}]}
    healthchecks = lab.fake(Fake())
    healthchecks.script = lambda _: Answer(200, checks)
    with closing(sqlite3.connect(lab.directory / "kuma.db")) as kuma:
        kuma.executescript(EARLY + "UPDATE monitor SET push_token = 'Xq3vR8kLm2';")

    with Reader(lab, GUIDES / "healthchecks-and-kuma.md") as reader:
        reader.swaps["https://healthchecks.io"] = healthchecks.url
        reader.swaps["/srv/kuma/data"] = str(lab.directory)
        reader.env["API_KEY"] = "read-write"
        reader.install_and_serve()
        reader.run("mkdir")
        reader.add()
        reader.run("import healthchecks")
        (asked,) = healthchecks.requests
        assert (asked.path, asked.headers["X-Api-Key"]) == ("/api/v3/checks/", "read-write")
        reader.run("import uptime-kuma")

        reader.run("heartwatch reload")
        moved = ("export", "nightly-backup")
        for agent in map(reader.server.agent, moved):
            assert agent["silenced"] and not agent["lastSuccessAt"]
        reader.run("/api/push/")
        assert all(reader.server.agent(agent)["lastSuccessAt"] for agent in moved)

        assert reader.server.request("GET", "/api/push/an-old-key").status == 404
        shown = reader.run("/api/refusals")
        assert all(agent in shown for agent in moved) and "/api/push" in shown


def within(part: Any, whole: Any) -> bool:
    if isinstance(part, dict):
        return all(key in whole and within(part[key], whole[key]) for key in part)
    return bool(part == whole)


def test_teams_and_on_call(lab: Lab) -> None:
    """The table of Easter is played in e2e/deploy/test_three_teams.py."""
    with Reader(lab, GUIDES / "teams.md") as reader:
        config = load(TEAMS)
        sections = ("receivers:", "rotations:", "escalations:", "tenants:", "sign_in:")
        shown = yaml.safe_load("".join(reader.take("yaml", section) for section in sections))
        assert within(shown["receivers"], config["receivers"]) and len(config["receivers"]) == 10
        not_shown = {key: config[key] for key in ("receivers", "data_dir", "external_url")}
        assert shown | not_shown == config

        now, day = datetime.now(timezone.utc), timedelta(days=1)
        reader.install()
        reader.env |= variables(lab, {"web-1": (now - day, now + day)})
        reader.write("deploy/teams.yaml", TEAMS.read_text())
        reader.write("night.jsonl", reader.take("json", "invoices"))
        assert reader.console("simulate") in (GUIDES / "teams.md").read_text()  # Times and all.

        pushover = lab.fake(Pushover())
        for name in PHONES:
            config["receivers"][name]["api_url"] = pushover.url
        for team in ("PLATFORM", "DATA", "WEB"):
            reader.env[f"SLACK_{team}_URL"] = lab.fake(Fake()).url
        config["tokens"].append({"token": reader.env["HEARTWATCH_TOKEN"], "role": "responder"})
        reader.write("heartwatch.yaml", yaml.safe_dump(config | {"data_dir": "data"}))
        reader.serve("heartwatch serve --config heartwatch.yaml")
        assert re.search(r"(?m)^platform +platform-2 ", reader.run("heartwatch cover"))


def test_high_availability(lab: Lab, postgres: Postgres) -> None:
    with Reader(lab, GUIDES / "high-availability.md") as reader:
        first, second = reader.server, reader.new_server()
        reader.swaps |= {
            "db.example.org/heartwatch": f"127.0.0.1:{postgres.port}/{postgres.new_database()}",
            "http://hw1:10042": first.url,
            "http://hw2:10042": second.url,
        }
        reader.env["DB_PASSWORD"] = PASSWORD
        reader.install_and_serve()
        first.beat("from-before")
        reader.interrupt()

        reader.add()
        reader.run("copy-store")
        serve = reader.take("sh", "heartwatch serve")
        reader.serve(serve, first)
        reader.serve(serve, second)
        reader.console("heartwatch_leader")
        assert second.agent("from-before")["lastHeartbeatAt"]

        reader.env["HEARTWATCH_URL"] = second.url  # As the balancer of e2e/ha would choose.
        reader.run("--status failed")
        drain(first)
        first.kill()
        reader.run("heartwatch archive drill")
        drain(second)
        assert second.leads
        titles = [message["title"] for message in reader.phone.messages]
        assert titles == ["Agent DOWN: drill", "Agent RECOVERED: drill"]


def test_why_was_i_paged(lab: Lab) -> None:
    with Reader(lab, GUIDES / "why-was-i-paged.md") as reader:
        reader.install()
        base = (reader.home / "heartwatch.yaml").read_text()
        reader.write("heartwatch.yaml", base + "agents: [{id: sync, interval: 1h}]\n")
        reader.serve("heartwatch serve --config heartwatch.yaml")
        reader.shell("heartwatch run sync -- false", 1)
        drain(reader.server)
        reader.console("explain sync")

        reader.shell("heartwatch silence 'db*' 1h; heartwatch beat db1 --status failed")
        reader.console("explain db1")
        reader.console("test-receiver")
        assert "this receiver works" in reader.phone.message(2)
        reader.console("heartwatch audit", 1)

        reader.shell("heartwatch run sync -- true")
        drain(reader.server)
        reader.write("next.yaml", base + reader.take("yaml", "retry_window"))
        reader.console("--against")
