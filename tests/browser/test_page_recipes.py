"""The lines to copy, each run as the page shows it."""

import re
import subprocess
import time
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import yaml

from browser.chromium import Browser
from harness.heartwatch import ROOT, Heartwatch, environment
from harness.lab import Lab
from harness.wait import eventually

# Each of these means something to cron, systemd or a shell.
ID = "My_job'\" 5%$x"
KEY = "50%$o'f\"f"


def serve(lab: Lab) -> Heartwatch:
    tokens = [
        {"token": "admin", "role": "admin"},
        {"token": "acme", "role": "admin", "tenant": "acme"},
    ]
    return lab.serve({"tokens": tokens, "tenants": {"acme": {}}}, token="admin")


def show(page: Browser, server: Heartwatch, agent: str, **settings: object) -> None:
    reply = server.request("PUT", f"/api/agents/{quote(agent)}", settings, "admin")
    assert reply.status == 201, reply.text
    page.visit(server, f"agent={quote(agent)}")
    page.expect("h1", agent)


def lines_for(page: Browser, name: str) -> str:
    page.click(f"[data-click=recipe][value='{name}']")
    return str(page.find(f"[data-key='lines for {name}'] pre").get_property("textContent"))


def run(arguments: list[str], **env: str) -> int:
    return subprocess.run(arguments, env=environment(env), timeout=60, check=False).returncode


def runs_of(server: Heartwatch) -> list[tuple[str, int | None, bool]]:
    """Oldest first: the outcome, the exit code, and whether it was timed."""
    runs = server.get(f"/api/agents/{quote(ID)}/runs").json["runs"]
    return [(r["outcome"], r["exitCode"], r["durationSeconds"] is not None) for r in runs[::-1]]


def exec_lines(drop_in: str, directory: Path) -> dict[str, list[str]]:
    """The arguments of each, as systemd itself reads them."""
    unit = directory / "job.service"
    unit.write_text(f"[Service]\nExecStart=/bin/true\n{drop_in}\n")
    verify = ["systemd-analyze", "verify", str(unit)]
    verdict = subprocess.run(verify, capture_output=True, text=True, check=False)
    assert verdict.returncode == 0 and "job.service" not in verdict.stderr, verdict.stderr
    debug = environment({"SYSTEMD_LOG_LEVEL": "debug"})
    dump = subprocess.run(verify, env=debug, capture_output=True, text=True, check=True).stdout
    lines = {}
    for name, line in re.findall(r"-> (Exec\w+):\n\s*Command Line: (.*)", dump):
        # The dump is quoted for a shell. Variables are expanded only when a command is started.
        split = ["sh", "-c", f"printf '%s\\0' {line}"]
        words = subprocess.check_output(split, text=True).split("\0")[:-1]
        assert not any("$" in word.replace("$$", "") for word in words), words
        lines[name] = [word.replace("$$", "$") for word in words]
    return lines


def test_the_lines_for_a_job_time_it_and_report_how_it_ended(
    lab: Lab, page: Browser, tmp_path: Path
) -> None:
    server = serve(lab)
    show(page, server, ID, cron="30 2 * * *", timezone="Europe/Oslo", key=KEY)
    page.expect("[data-click=recipe]", "curl", "cron", "systemd timer", "Kubernetes")

    line = lines_for(page, "cron").replace("your-command", "(exit 3)")
    # crontab(5): a % that is not escaped ends the command.
    assert line.startswith("30 2 * * * ") and "%" not in line.replace("\\%", "")
    assert run(["sh", "-c", line.removeprefix("30 2 * * * ").replace("\\%", "%")]) == 0

    job = yaml.safe_load(lines_for(page, "Kubernetes").replace("your-command", "(exit 4)"))
    assert (job["metadata"]["name"], job["spec"]["timeZone"]) == ("my-job-5-x", "Europe/Oslo")
    [container] = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
    env = {one["name"]: one["value"] for one in container["env"]}
    assert run(container["command"] + container["args"], **env) == 4

    unit = exec_lines(lines_for(page, "systemd timer"), tmp_path)
    for result, status in ("success", "0"), ("signal", "TERM"), ("timeout", "0"), ("resources", ""):
        assert run(unit["ExecStartPre"]) == 0
        assert run(unit["ExecStopPost"], SERVICE_RESULT=result, EXIT_STATUS=status) == 0

    assert run(["sh", "-c", lines_for(page, "curl")]) == 0
    assert runs_of(server) == [
        ("failed", 3, True),
        ("failed", 4, True),
        ("succeeded", 0, True),
        ("failed", 143, True),
        ("failed", None, True),
        ("failed", None, True),
        ("succeeded", None, False),
    ]


def test_the_line_for_a_service_beats_while_it_lives(
    lab: Lab, page: Browser, tmp_path: Path
) -> None:
    server = serve(lab)
    show(page, server, ID, interval="2s", grace="1h", key=KEY)
    unit = exec_lines(lines_for(page, "systemd service"), tmp_path)
    main = subprocess.Popen(["sleep", "60"])
    lab.callback(main.kill)
    env = environment({"MAINPID": str(main.pid), "INVOCATION_ID": "0123abcd"})
    post = subprocess.Popen(unit["ExecStartPost"], env=env, stderr=subprocess.PIPE)
    assert post.wait(60) == 0  # Or the service would never count as started.

    def heard_at() -> str:
        return str(server.agent(ID)["lastHeartbeatAt"] or "")

    first = eventually(heard_at, "a heartbeat")
    eventually(lambda: heard_at() != first, "another")
    agent = server.agent(ID)
    assert (agent["state"], agent["job"], agent["openRuns"]) == ("up", False, 0)
    main.kill()
    main.wait()
    post.communicate(timeout=60)  # The loop holds the pipe open until it ends.


def test_each_cron_job_runs_when_its_check_expects(lab: Lab, page: Browser, tmp_path: Path) -> None:
    server = serve(lab)
    checks: dict[str, dict[str, Any]] = {
        "x" * 60: {"cron": ["0 3 * * 7", "CRON_TZ=Asia/Tokyo 0 9 * * sat-sun"]},
        "timer": {"on_calendar": "Mon..Fri 03:15", "timezone": "Asia/Tokyo"},
        "weekly": {"interval": "1w"},
        "uneven": {"interval": "90m"},
    }
    jobs = {}
    for agent, settings in checks.items():
        show(page, server, agent, **settings)
        jobs[agent] = list(yaml.safe_load_all(lines_for(page, "Kubernetes")))
    assert [job["metadata"]["name"] for job in jobs["x" * 60]] == [f"{'x' * 50}-{n}" for n in "12"]

    now = int(time.time())
    specs = [(agent, job["spec"]) for agent in jobs for job in jobs[agent]]
    go = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode", "GOCACHE": str(tmp_path)}
    answers = subprocess.check_output(
        ["go", "run", ROOT / "tests/e2e/schedules/robfig.go"],
        input="".join(f"{spec['timeZone']}|{now}|12|{spec['schedule']}\n" for _, spec in specs),
        env=environment(go),
        text=True,
        timeout=300,
    )
    starts: dict[str, list[int]] = {agent: [] for agent in checks}
    for (agent, _), answer in zip(specs, answers.splitlines(), strict=True):
        starts[agent] = sorted(starts[agent] + [int(word) for word in answer.split()])
    for agent, seconds in ("weekly", 7 * 86_400), ("uneven", 5400):
        assert {b - a for a, b in zip(starts[agent], starts[agent][1:])} == {seconds}
    for agent in "x" * 60, "timer":
        query = {
            key: "\n".join(v) if isinstance(v, list) else v for key, v in checks[agent].items()
        }
        expected = server.get(f"/api/schedule?{urlencode(query)}").json["nextRunsAt"]
        times = [datetime.fromisoformat(one).timestamp() for one in expected]
        assert times == [start for start in starts[agent] if start >= times[0]][:5]


def test_a_schedule_that_cannot_be_said_is_left_out(lab: Lab, page: Browser) -> None:
    server = serve(lab)
    show(page, server, "weekly", interval="1w")
    assert lines_for(page, "cron").startswith("0 0 * * 0 curl")
    show(page, server, "monthly", cron="0 3 L * *")
    assert lines_for(page, "cron").startswith("curl")
    assert list(yaml.safe_load(lines_for(page, "Kubernetes"))) == ["env", "command", "args"]
    page.expect_within(".connect .note", "Kubernetes cannot start a job exactly at 03:00 on the")


def test_the_first_command_is_taken_from_whoever_is_shown_it(lab: Lab, page: Browser) -> None:
    for token, agent in ("acme", "acme::my-first-agent"), ("admin", "my-first-agent"):
        server = serve(lab)
        page.visit(server, token=token)
        command = page.find(".welcome pre").get_property("textContent")
        assert run(["sh", "-c", command], HEARTWATCH_TOKEN=token) == 0
        assert server.agent(agent)["state"] == "up"
