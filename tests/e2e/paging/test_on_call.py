"""A team runs its on-call from the command line."""

import json
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import yaml

from e2e.faults.watch import Pager, await_empty_queue
from harness.heartwatch import Heartwatch, command
from harness.lab import Lab
from harness.wait import eventually

MEMBERS = ["phone-1", "phone-2", "phone-3"]


def from_now(**delta: float) -> str:
    return (datetime.now(timezone.utc) + timedelta(**delta)).isoformat(timespec="seconds")


def team(pagers: dict[str, Pager], **rotation: object) -> dict[str, Any]:
    """By default the first member has been on call for a day."""
    turns = {"members": MEMBERS, "every": "1w", "from": from_now(days=-1)}
    return {
        "receivers": {name: pager.receiver for name, pager in pagers.items()},
        "rotations": {"payments": turns | rotation},
        "defaults": {"escalation": [{"notify": "payments"}]},
    }


def serve(lab: Lab, **rotation: object) -> tuple[Heartwatch, list[Pager]]:
    pagers = {name: lab.fake(Pager()) for name in MEMBERS}
    return lab.serve(team(pagers, **rotation)), list(pagers.values())


def run(server: Heartwatch, *arguments: str) -> str:
    done = server.command(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def on_call(server: Heartwatch) -> tuple[list[str], list[str]]:
    [rotation] = json.loads(run(server, "on-call", "--json"))["rotations"]
    return rotation["now"]["members"], rotation["next"]["members"]


def test_a_cover_takes_over_what_is_open_and_outlasts_a_restart(lab: Lab) -> None:
    server, (first, second, third) = serve(lab)
    assert run(server, "on-call").splitlines()[1].split()[:2] == ["payments", "phone-1"]
    server.beat("api", status="failed")
    first.expect("api", "down")

    run(server, "cover", "payments", "phone-3", "--until", from_now(hours=2))
    third.expect("api", "down")
    assert third.about("api")[0]["handedOver"]
    assert server.agent("api")["alert"]["onCall"]

    await_empty_queue(server)  # A page whose delivery is not yet stored would be sent again.
    server.kill()
    server.start()
    assert on_call(server) == (["phone-3"], ["phone-2"])
    assert "phone-3 (cover 1)" in run(server, "on-call", "payments")
    server.beat("web", status="failed")
    third.expect("web", "down")

    run(server, "cover", "payments", "--remove", "1")
    assert on_call(server) == (["phone-1"], ["phone-2"])
    first.expect("web", "down")
    server.beat("api")
    first.expect("api", "down", "recovered")
    third.expect("api", "down", "recovered")
    assert not second.taken


def test_a_shift_changes_by_itself(lab: Lab) -> None:
    server, (first, second, _) = serve(lab, every="1h")
    run(server, "cover", "payments", "phone-2", "--until", from_now(hours=1))
    server.beat_all([{"agent_id": agent, "status": "failed"} for agent in ("open", "seen")])
    second.expect("seen", "down")
    run(server, "ack", "seen")

    run(server, "cover", "payments", "phone-1", "--from", from_now(seconds=2))
    first.expect("open", "down")
    first.expect("seen", "hand-over")

    run(server, "ack", "seen", "--undo")
    first.expect("seen", "hand-over", "down")
    assert server.events("seen")[-1]["type"] == "AGENT_UNACKNOWLEDGED"


def test_a_reload_that_changes_the_route_hands_over(lab: Lab) -> None:
    pagers = {name: lab.fake(Pager()) for name in MEMBERS}
    config = team(pagers) | {"defaults": {"escalation": [{"notify": "phone-1"}]}}
    server = lab.serve(config)
    server.beat("api", status="failed")
    pagers["phone-1"].expect("api", "down")

    config["defaults"] = {"escalation": [{"notify": "phone-2"}]}
    assert server.reload(config).status == 200
    pagers["phone-2"].expect("api", "down")
    server.beat("api")
    for name in ("phone-1", "phone-2"):
        pagers[name].expect("api", "down", "recovered")


def test_mistakes_in_a_cover_are_named(lab: Lab) -> None:
    server, _ = serve(lab)
    for arguments, cause in [
        (["billing", "phone-1"], "no such rotation"),
        (["payments", "phone-9"], "expected one of phone-1, phone-2, phone-3"),
        (["payments", "phone-2", "--from", "Saturday"], "from: "),
        (["payments", "phone-2", "--until", from_now(hours=-1)], "until: must be after"),
        (["payments", "--remove", "7"], "no such cover"),
    ]:
        done = server.command("cover", *arguments)
        assert done.returncode == 1 and cause in done.stderr, done.stderr
    assert on_call(server) == (["phone-1"], ["phone-2"])


def test_planned_work_holds_pages_only_once_it_has_begun(lab: Lab) -> None:
    server, (first, _, _) = serve(lab)
    run(server, "silence", "later", "1h", "--starts-at", from_now(hours=1), "--no-runs")
    run(server, "silence", "soon", "1h", "--starts-at", from_now(seconds=2))
    server.beat("soon")
    server.kill()
    server.start()
    silences = server.get("/api/silences").json["silences"]
    assert [(one["match"], one["expectRuns"]) for one in silences] == [
        ("later", False),
        ("soon", True),
    ]

    eventually(lambda: bool(server.agent("soon")["silenced"]), "the work to begin")
    server.beat_all([{"agent_id": agent, "status": "failed"} for agent in ("soon", "later")])
    first.expect("later", "down")
    assert server.agent("soon")["alert"]["hold"]["by"] == "silence" and not first.about("soon")


def test_simulate_takes_covers_plans_and_undoing(tmp_path: Path) -> None:
    config = {
        "receivers": {
            name: {"type": "ntfy", "url": f"http://127.0.0.1/{name}"} for name in MEMBERS
        },
        "rotations": {"payments": {"members": MEMBERS, "every": "1w", "from": "2027-01-04 09:00"}},
        "defaults": {"escalation": [{"notify": "payments"}]},
        "agents": [{"id": "backup", "cron": "0 2 * * *", "grace": "10m"}],
    }
    (tmp_path / "heartwatch.yaml").write_text(yaml.safe_dump(config))
    work = {"startsAt": "2027-01-06T01:00:00Z", "duration": "2h", "expectRuns": False}
    lines: list[tuple[str, dict[str, object]]] = [
        ("05T02:00", {"agent_id": "backup", "type": "run-finished"}),
        ("05T12:00", {"do": "silence", "match": "backup", **work}),
        ("06T12:00", {"do": "cover", "rotation": "payments", "member": "phone-3"}),
        ("07T03:00", {"do": "ack", "agent_id": "backup"}),
        ("07T04:00", {"do": "unack", "agent_id": "backup"}),
        ("07T05:00", {"do": "wait"}),
    ]
    timeline = "\n".join(json.dumps({"at": f"2027-01-{at}:00Z"} | line) for at, line in lines)

    done = command("simulate", "--config", tmp_path / "heartwatch.yaml", "-", stdin=timeline)
    assert done.returncode == 0, done.stderr
    said = [line for line in map(json.loads, done.stdout.splitlines()) if "receiver" in line]
    assert [(line["at"][8:16], line["receiver"], line["notification"]) for line in said] == [
        ("07T02:10", "phone-3", "down"),
        ("07T03:00", "phone-3", "acknowledged"),
        ("07T04:00", "phone-3", "reminder"),
    ]
