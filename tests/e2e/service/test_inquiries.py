"""`explain`, `audit`, `check-config --against`, and a team's test of its paging in `simulate`."""

import json
import time
from pathlib import Path
from typing import Any

import yaml

from e2e.faults.watch import Pager, await_empty_queue
from harness.fake import Fake
from harness.heartwatch import command
from harness.lab import Lab


def test_explain_tells_of_the_present_the_past_and_the_future(lab: Lab) -> None:
    pager = lab.fake(Pager())
    later = {"after": "1h", "notify": "pager", "urgency": "loud"}
    server = lab.serve(pager.config(defaults={"escalation": [{"notify": "pager"}, later]}))
    assert server.command("silence", "etl", "1h").returncode == 0
    server.beat("etl", status="failed", message="no \x1b[31mspace")
    time.sleep(0.01)  # A hold that ends within its first millisecond is not recorded.
    server.beat("etl")
    went_down = server.events("etl")[0]["at"]
    server.beat("api", status="failed")
    await_empty_queue(server)
    assert server.stop() == 0
    server.start()

    now = server.command("explain", "api").stdout
    assert now.startswith("`api` is down: it reports that it has failed. `pager` was paged.\n")
    assert "`pager` would get a further page loudly" in now
    past = server.command("explain", "etl", "--at", went_down).stdout
    assert "was down. Nobody was paged." in past and "It said `no space`" in past
    assert ": a silence.\n" in past

    env = {"HEARTWATCH_URL": server.url, "TZ": "Asia/Tokyo"}
    year = int(went_down[:4]) + 1
    story = json.loads(
        command("explain", "api", "--at", f"{year}-06-01 03:00", "--json", env=env).stdout
    )
    assert f"1 Jun {year} 03:00 JST, `pager` would be paged at once" in story["summary"]
    assert [page["at"][5:] for page in story["forecast"]] == ["05-31T18:00:00Z", "05-31T19:00:00Z"]

    server.request("POST", "/api/heartbeats", {"agent_id": "typo", "status": "fine"})
    assert "heartwatch refused 1 report" in server.command("explain", "typo").stdout
    assert "at: " in server.command("explain", "api", "--at", "soon").stderr


def test_audit_fails_until_each_finding_is_mended_or_meant(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(agents=[{"match": "wbe-*", "grace": "1m"}]))
    server.beat("web-1", status="failed")
    server.request("POST", "/api/heartbeats", {"agent_id": "etl", "status": "fine"})
    await_empty_queue(server)

    audit = server.command("audit")
    kinds = [line.split()[0] for line in audit.stdout.splitlines() if line.startswith("[")]
    assert (audit.returncode, kinds) == (1, ["[refused-reports]", "[unwatched]", "[unused-match]"])
    assert audit.stdout.count("  Fix: ") == 3 and "`web-1`: 1 page" in audit.stdout

    server.metrics()
    assert server.reload(pager.config(agents=[{"match": "web-*", "grace": "1m"}])).status == 200
    assert server.command("audit").returncode == 1
    assert server.command("audit", "--ignore", "refused-reports").returncode == 0
    assert server.command("audit", "--ignore", "refused").returncode == 2


def test_a_file_is_tried_on_the_past_and_nothing_changes(lab: Lab, tmp_path: Path) -> None:
    pager = lab.fake(Pager())
    tokens = [{"token": role + "-token", "role": role} for role in ("admin", "read")]
    config = pager.config(tokens=tokens, agents=[{"id": "sync", "interval": "1h"}])
    server = lab.serve(config, token="admin-token")
    for code in (0, 24, 0, 1, 0):
        server.beat("sync", type="run-finished", exit_code=code)
    await_empty_queue(server)
    events = server.events()

    def against(proposed: dict[str, Any], url: str = server.url, token: str = "admin-token") -> str:
        file = tmp_path / "next.yaml"
        file.write_text(yaml.safe_dump(proposed))
        done = command("check-config", file, "--against", url, "--token", token)
        return done.stdout if done.returncode == 0 else done.stderr

    assert against(config).startswith("In the last 30 days this would have sent the same pages.\n")
    lenient = config | {"agents": [{"id": "sync", "interval": "1h", "ok_exit_codes": [0, 24]}]}
    said = against(lenient)
    assert "1 fewer page, all for `sync`, and paged nobody for 1 reported failure." in said
    assert "5 runs and 0 outages give 2 pages now, and 1 with this file." in said
    assert "What the history cannot show" in said
    assert "admin role" in against(lenient, token="read-token")
    assert "next.yaml:" in against(config | {"agents": [{"id": "sync", "intervall": "1h"}]})
    assert server.events() == events

    listener = lab.fake(Fake())
    against(config, f"http://127.0.0.1:{listener.port}")
    [request] = listener.taken
    assert b"sync" in request.body and b"-token" not in request.body
    assert str(pager.port).encode() not in request.body


def test_one_check_is_tried_by_its_tenant(lab: Lab) -> None:
    pager = lab.fake(Pager())
    tokens = [{"token": "acme-token", "role": "admin", "tenant": "acme"}]
    server = lab.serve(pager.config(tokens=tokens, tenants={"acme": {}}), token="acme-token")
    assert server.request("PUT", "/api/agents/acme::job", {}, server.token).status == 201
    for code in (1, 0):
        server.beat("acme::job", type="run-finished", exit_code=code)
    reply = server.request(
        "POST", "/api/agents/acme::job/replay", {"max_failed_runs": 1}, server.token
    )
    assert reply.json["pages"] == {"before": 1, "after": 0}
    assert server.agent("acme::job")["declaration"] == {}
    assert server.request("POST", "/api/replay", {}, server.token).status == 403


def test_simulate_reloads_and_has_receivers_fail(tmp_path: Path) -> None:
    receivers = {name: {"type": "ntfy", "url": f"http://127.0.0.1/{name}"} for name in "abc"}
    for file, first in (("now.yaml", "a"), ("next.yaml", "c")):
        steps = [{"notify": first}, {"after": "1h", "notify": "b"}]
        config = {"receivers": receivers, "defaults": {"threshold": "1w", "escalation": steps}}
        (tmp_path / file).write_text(yaml.safe_dump(config))

    def play(*lines: dict[str, object]) -> list[tuple[str, str, str]] | str:
        stamped = [{"at": f"2027-01-05T10:{10 * i:02}:00Z"} | line for i, line in enumerate(lines)]
        (tmp_path / "night.jsonl").write_text("\n".join(map(json.dumps, stamped)))
        done = command("simulate", "--config", tmp_path / "now.yaml", tmp_path / "night.jsonl")
        said = [line for line in map(json.loads, done.stdout.splitlines()) if "receiver" in line]
        return done.stderr or [(one["at"][14:16], one["receiver"], one["type"]) for one in said]

    fails: dict[str, object] = {"agent_id": "etl", "status": "failed"}
    assert play({"do": "refuse", "receiver": "a"}, fails) == [
        ("10", "a", "NOTIFICATION_REFUSED"),
        ("10", "b", "NOTIFICATION"),
    ]
    away = play(
        {"do": "disconnect", "receiver": "a"},
        fails,
        {"do": "accept", "receiver": "a"},
        {"do": "wait"},
    )
    assert [one[:2] for one in away] == [("15", "b"), ("20", "a")]
    assert play(fails, {"do": "reload", "config": "next.yaml"}) == [
        ("00", "a", "NOTIFICATION"),
        ("10", "c", "NOTIFICATION"),
    ]
    assert "night.jsonl:1: receiver: expected one of a, b, c" in play(
        {"do": "refuse", "receiver": "d"}
    )
    assert "missing.yaml" in play({"do": "reload", "config": "missing.yaml"})
