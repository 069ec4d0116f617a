"""The worked configurations for one team do what their comments say."""

import json
from pathlib import Path
from typing import Any

from e2e.deploy.shipped import DEPLOY, load
from harness.heartwatch import command

FLEET = DEPLOY / "kubernetes/fleet.yaml"
AGENTS = DEPLOY / "systemd/agents.yaml"
PUSHOVER = {"PUSHOVER_TOKEN": "a" * 30, "PUSHOVER_USER": "b" * 30}

Line = tuple[int, dict[str, Any]]  # The minute, and what happens in it.


def beats(agent: str, first: int, last: int) -> list[Line]:
    return [(minute, {"agent_id": agent}) for minute in range(first, last + 1)]


def simulate(config: Path, env: dict[str, str], timeline: list[Line]) -> list[str]:
    """Each message and stop, as `HH:MM agent what`."""
    lines = (
        json.dumps({"at": f"2027-01-05T{minute // 60:02}:{minute % 60:02}:00Z"} | fields)
        for minute, fields in sorted(timeline, key=lambda line: line[0])
    )
    done = command("simulate", "--config", config, "-", env=env | PUSHOVER, stdin="\n".join(lines))
    assert (done.returncode, done.stderr) == (0, "")
    told = []
    for line in map(json.loads, done.stdout.splitlines()):
        if line["type"] == "NOTIFICATION":
            what = [*line["agents"], line["receiver"], line["notification"], line["urgency"]]
            told.append(" ".join([line["at"][11:16], *what]))
        elif "STOP" in line["type"]:
            told.append(f"{line['at'][11:16]} {line['agentId']} stopped")
    return sorted(told)


def test_the_kubernetes_fleet() -> None:
    env = {"DISCORD_ADMIN_WEBHOOK_URL": "http://127.0.0.1/discord", "HEARTWATCH_ADMIN_TOKEN": "t"}
    timeline = beats("dispatcher", 0, 90) + beats("gateway", 0, 20) + beats("gateway", 90, 90)
    timeline += beats("worker-scaled-away", 0, 5)
    timeline += [(5, {"agent_id": "worker-busy", "busy": True})]
    timeline += [(n, {"agent_id": "worker-looping", "type": "started"}) for n in (1, 2, 4)]

    assert simulate(FLEET, env, timeline) == [
        "00:04 worker-looping admin down normal",
        "00:15 worker-busy admin down normal",
        "00:23 gateway admin down loud",
        "00:23 gateway phone escalation emergency",
        "00:34 worker-looping admin recovered normal",
        "01:23 gateway phone reminder emergency",
        "01:30 gateway admin recovered normal",
        "01:30 gateway phone recovered normal",
    ]


def test_the_systemd_agents() -> None:
    env = {f"SLACK_{name}_URL": f"http://127.0.0.1/{name}" for name in ("ALERTS", "ONCALL")}
    declared = [agent["id"] for agent in load(AGENTS)["agents"]]
    last_beat = dict.fromkeys(declared, 260) | {"mailer": 0, "payments": 30}
    timeline = [
        (minute, fields | {"last_success": 1_799_107_200 + 60 * minute})
        for agent, last in last_beat.items()
        for minute, fields in beats(agent, 0, last)
    ]

    assert simulate(AGENTS, env, timeline) == [
        "00:05 mailer alerts down normal",
        "00:05 mailer stopped",
        "00:05 mailer tickets down normal",
        "00:35 payments alerts down normal",
        "00:35 payments stopped",
        "00:35 payments tickets down normal",
        "01:05 mailer oncall escalation loud",
        "01:35 payments oncall escalation loud",
        "01:35 payments phone escalation emergency",
        "04:05 mailer phone escalation emergency",
    ]
