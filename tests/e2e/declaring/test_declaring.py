"""Agents that are declared through the API, or by themselves."""

import json
import re
import sqlite3
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import pytest

from harness.client import Reply
from harness.heartwatch import Heartwatch, command
from harness.lab import Lab
from harness.services.webhook import Webhook
from harness.wait import eventually

TOKENS = [
    {"token": "root", "role": "admin", "name": "ada"},
    {"token": "reader", "role": "read"},
    {"token": "fleet", "role": "ingest"},
]


def put(server: Heartwatch, agent: str, settings: object, token: str | None = None) -> Reply:
    return server.request("PUT", f"/api/agents/{quote(agent)}", settings, token or server.token)


def ping(server: Heartwatch, url: str) -> int:
    return server.request("POST", urlsplit(url).path).status


def in_force(server: Heartwatch, agent: str, key: str) -> tuple[str, str]:
    setting = server.agent(agent)["settings"][key]
    return setting["value"], setting["source"]


def changes(server: Heartwatch) -> list[tuple[str, str, str]]:
    return [(e["type"], e["detail"], e["by"]) for e in server.events() if "by" in e]


def test_a_declared_agent_works_at_once_and_survives_a_reload_and_a_kill(lab: Lab) -> None:
    hook = lab.fake(Webhook())
    config = {
        "tokens": TOKENS,
        "receivers": {"hook": hook.receiver},
        "defaults": {"early": "5s"},
        "agents": [{"match": "b*", "max_runtime": "2h"}],
    }
    server = lab.serve(config, token="root")
    made = put(server, "backup", {"cron": "30 2 * * *", "Grace": 600})
    assert (made.status, made.json["declaredBy"], made.json["declared"]) == (201, "api", True)
    url = made.json["pingUrl"]
    assert re.fullmatch(f"{server.url}/ping/[-0-9a-f]{{36}}", url)
    server.kill()
    server.start()
    assert server.reload(config).status == 200

    assert ping(server, url) == 200
    assert server.agent("backup")["declaration"] == {"cron": "30 2 * * *", "grace": 600}
    assert [in_force(server, "backup", key) for key in ("grace", "max_runtime", "early")] == [
        ("10m", "api"),
        ("2h", "match"),
        ("5s", "defaults"),
    ]
    changed = put(server, "backup", {"interval": "1h"})
    assert (changed.status, changed.json["pingUrl"]) == (200, url)
    assert "cron" not in changed.json["settings"]
    assert ping(server, url + "/fail") == 200
    eventually(lambda: hook.notices == ["down"], "the page")

    key = url.rsplit("/", 1)[1]
    assert server.request("POST", "/api/heartbeats", {"agent_id": "backup"}, key).status == 200
    assert server.request("POST", "/api/heartbeats", {"agent_id": "other"}, key).status == 403
    assert server.request("GET", f"/api/push/{key}").status == 200
    for path in ("/api/agents/backup", "/api/agents", "/api/events", "/metrics"):
        assert key not in server.request("GET", path, token="reader").text
    assert key not in server.log + json.dumps(hook.messages)


def test_a_key_can_be_replaced_and_goes_with_its_agent(lab: Lab) -> None:
    server = lab.serve({"tokens": TOKENS, "external_url": "https://watch.example/"}, token="root")
    first = put(server, "a", {}).json["pingUrl"]
    second = server.request("POST", "/api/agents/a/key", token="root").json["pingUrl"]
    assert (ping(server, first), ping(server, second)) == (404, 200)
    chosen = put(server, "a", {"key": "my key/é"}).json["pingUrl"]
    assert chosen == "https://watch.example/ping/my%20key%2F%C3%A9"
    assert (ping(server, second), ping(server, chosen)) == (404, 200)
    for taken in ("my key/é", "reader"):
        assert put(server, "b", {"key": taken}).json["error"].startswith("key: duplicate")

    assert server.request("DELETE", "/api/agents/a", token="root").status == 200
    server.kill()
    assert ping(server.start(), chosen) == 404
    assert changes(server) == [
        ("AGENT_DECLARED", "declared through the API", "ada"),
        *[("AGENT_DECLARED", "given a new key through the API", "ada")] * 2,
        ("AGENT_ARCHIVED", "on request", "ada"),
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {"grace": "soon"},
        {"gracee": "1m"},
        {"cron": "61 * * * *"},
        {"cron": "0 0 L * *", "scheduler": "kubernetes"},
        {"cron": "@daily", "interval": "1h"},
        {"threshold": "1h", "grace": "1m"},
        {"timezone": "/etc/localtime"},
        {"escalation": [{"notify": "nobody"}]},
        {"labels": {"agent": "x"}},
        {"max_runs": {"count": 0, "per": "1h"}},
    ],
)
def test_an_error_is_the_one_that_the_file_gets(lab: Lab, settings: dict[str, Any]) -> None:
    server = lab.serve()
    refused = put(server, "a", settings)
    config = json.dumps({"agents": [{"id": "a"} | settings]})
    checked = command("check-config", "/dev/stdin", stdin=config)
    assert refused.status == 400
    assert checked.stderr.strip().endswith(": " + refused.json["error"])
    assert server.request("GET", "/api/agents/a").status == 404


def test_variables_files_and_commands_mean_nothing(lab: Lab) -> None:
    server = lab.serve({}, {"SECRET": "hunter2"})
    made = put(server, "a", {"hint": "${SECRET} $${x}", "labels": {"x": "${SECRET}"}})
    assert made.json["settings"]["hint"]["value"] == "${SECRET} $${x}"
    assert "hunter2" not in made.text
    for settings in ({"key_file": "/etc/hostname"}, {"stop_command": ["true"]}):
        assert put(server, "a", settings).status == 400


def test_limits_and_conditions(lab: Lab) -> None:
    server = lab.serve({"max_agents": 1})
    assert put(server, "a", b'\xef\xbb\xbf{"interval": "1h"}\r\n').status == 201
    assert "max_agents" in put(server, "b", {}).json["error"]
    assert server.request("PUT", "/api/agents/a", {}, None, {"If-None-Match": "*"}).status == 412
    assert [put(server, name, {}).status for name in ("heartwatch", "a*", "-a")] == [409, 400, 400]
    assert in_force(server, "a", "interval") == ("1h", "api")


def test_the_file_wins_and_the_history_and_the_ping_url_stay(lab: Lab) -> None:
    server = lab.serve({"defaults": {}})
    url = put(server, "a", {"interval": "1h"}).json["pingUrl"]
    ping(server, url)
    assert server.reload({"agents": [{"id": "a", "interval": "2h"}]}).status == 200
    assert in_force(server, "a", "interval") == ("2h", "file")
    assert (put(server, "a", {}).status, ping(server, url)) == (409, 200)
    assert server.request("DELETE", "/api/agents/a").status == 409

    server.reload({"agents": [{"id": "a", "key": "from-the-file"}]})
    assert (ping(server, url), server.agent("a")["pingUrl"]) == (404, None)
    server.reload({"defaults": {}})
    assert in_force(server, "a", "interval") == ("1h", "api")
    assert len(server.get("/api/agents/a/runs").json["runs"]) == 2


def test_a_tenant_declares_its_own_agents_and_routes_where_it_may(lab: Lab) -> None:
    hooks = {name: lab.fake(Webhook()) for name in ("ops", "own", "extra", "secret")}
    config: dict[str, Any] = {
        "receivers": {name: hook.receiver for name, hook in hooks.items()},
        "escalations": {name: [{"notify": name}] for name in ("ops", "secret")},
        "defaults": {"escalation": "ops"},
        "agents": [{"match": ["acme-*", "rival-*"], "depends_on": "rival-db"}],
        "tenants": {
            "acme": {"agents": ["acme-*", "both"], "notify": "own", "receivers": "extra"},
            "rival": {"agents": ["both", "*-db", "*::*"], "escalations": "secret"},
        },
        "tokens": [{"token": name, "role": "admin", "tenant": name} for name in ("acme", "rival")],
    }
    server = lab.serve(config, {"HEARTWATCH_ADMIN_TOKEN": "root"}, "acme")
    ids = ("acme-1", "acme::x-db", "both", "rival::x", "other")
    assert [put(server, name, {}).status for name in ids] == [201, 201, 403, 403, 403]
    assert server.request("GET", "/api/agents/acme::x-db", token="rival").status == 404
    assert "rival" not in server.get("/api/agents/acme-1").text
    routing = server.get("/api/routing").json
    assert routing.pop("formFields")["cron"] == "lines"
    assert routing == {
        "receivers": [{"name": name, "type": "webhook"} for name in ("own", "extra")],
        "escalations": ["none"],
        "rotations": [],
        "calendars": [],
        "tenants": ["acme"],
        "idPrefix": "acme::",
    }
    for settings in (
        {"escalation": "secret"},
        {"escalation": [{"notify": "secre"}]},
        {"depends_on": "rival-db"},
    ):
        refused = put(server, "acme-1", settings)
        assert refused.status == 400 and "mean 'secret'" not in refused.text
    assert put(server, "rival::x", {"escalation": "secret"}, "rival").status == 201

    routed = put(server, "acme::job", {"escalation": [{"notify": ["own", "extra"]}]})
    ping(server, routed.json["pingUrl"] + "/fail")
    ping(server, routed.json["pingUrl"])
    eventually(lambda: all("recovered" in hooks[n].notices for n in ("own", "extra")), "pages")
    assert [len(hook.messages) for hook in hooks.values()] == [0, 2, 2, 0]
    assert changes(server)[0][2] == "an admin token of acme"

    only_extra = put(server, "acme::job", {"escalation": [{"notify": "extra"}]})
    del config["tenants"]["acme"]["receivers"]
    server.configure(config)
    assert server.request("POST", "/-/reload", token="root").status == 200
    ping(server, only_extra.json["pingUrl"] + "/fail")
    eventually(lambda: hooks["ops"].notices == ["down"], "the page by the default route")
    assert "unknown receiver 'extra'" in server.agent("acme::job")["declarationProblem"]
    assert "acme::job is watched without part of its declaration" in server.log


def test_a_job_declares_itself_once(lab: Lab) -> None:
    server = lab.serve({"tokens": TOKENS}, token="root")

    def record() -> str:
        server.get("/api/report")  # Which has the journal folded.
        with sqlite3.connect(server.data_dir / "heartwatch.db") as store:
            query = "SELECT record ->> 'declaration' FROM agents WHERE record ->> 'id' = 'etl'"
            return str(store.execute(query).fetchone()[0])

    packet = {"agent_id": "etl", "declare": {"cron": "7 3 * * *", "grace": "5m"}}
    assert server.request("POST", "/api/heartbeats", packet, "fleet").status == 200
    stored = record()
    server.beat("etl", declare={"grace": "5m", "CRON": "7 3 * * *"})
    server.beat("etl")
    assert record() == stored
    server.kill()
    server.start()
    assert in_force(server, "etl", "cron") == ("7 3 * * *", "self")
    assert server.agent("etl")["dueAt"].endswith("T03:07:00Z")
    assert changes(server) == [("AGENT_DECLARED", "declared by its report", "an ingest token")]
    assert put(server, "etl", {"interval": "1h"}).status == 201


def test_a_job_overrides_neither_the_file_nor_the_api(lab: Lab) -> None:
    server = lab.serve({"agents": [{"id": "filed", "interval": "1m"}]})
    put(server, "declared", {"interval": "1m"})
    for agent in ("filed", "declared"):
        before = server.agent(agent)["settings"]
        server.beat(agent, declare={"interval": "1w", "max_failed_runs": 100})
        assert server.agent(agent)["settings"] == before


@pytest.mark.parametrize("bad", [{"cron": "often"}, {"escalation": "none"}, {"key": "k"}, "x", [1]])
def test_a_report_with_a_bad_declaration_still_counts(lab: Lab, bad: object) -> None:
    server = lab.serve()
    server.beat("etl", declare={"interval": "2h"})
    packets = [{"agent_id": "etl", "status": "failed", "declare": bad}, {"agent_id": "next"}]
    reply = server.request("POST", "/api/heartbeats", packets)
    assert (reply.status, reply.json["accepted"]) == (400, 2)
    assert [(e["index"], e["error"][:9]) for e in reply.json["errors"]] == [(0, "declare: ")]
    assert "Its declaration is refused" in server.agent("etl")["message"]
    assert server.agent("etl")["state"] == "down"
    assert in_force(server, "etl", "interval") == ("2h", "self")


def test_a_tenant_cannot_loosen_an_agent_that_it_shares(lab: Lab) -> None:
    tenants = {name: {"agents": "both"} for name in ("acme", "rival")}
    tokens = [{"token": "acme", "role": "admin", "tenant": "acme"}]
    server = lab.serve({"tenants": tenants, "tokens": tokens}, token="acme")
    packet = {"agent_id": "both", "declare": {"interval": "1w"}}
    assert server.request("POST", "/api/heartbeats", packet, "acme").json["accepted"] == 1
    assert server.agent("both")["declaredBy"] is None


def test_the_commands_declare(lab: Lab, tmp_path: Path) -> None:
    server = lab.serve()
    flags = ("--cron", "30 2 * * *", "--timezone", "Europe/Oslo", "--set", "ok_exit_codes=[0, 24]")
    assert server.command("run", "job", *flags, "--", "sh", "-c", "exit 24").returncode == 24
    assert in_force(server, "job", "timezone") == ("Europe/Oslo", "self")
    assert server.agent("job")["state"] == "up"

    mistaken = server.command("run", "job", "--cron", "often", "--", "echo", "ran")
    assert (mistaken.returncode, mistaken.stdout) == (0, "ran\n")
    assert "declare: cron: " in mistaken.stderr
    assert len(server.get("/api/agents/job/runs").json["runs"]) == 2

    url = server.command("declare", "a", *flags, "--set", "hint={agent} is ill").stdout.strip()
    assert ping(server, url) == 200
    assert in_force(server, "a", "hint") == ("{agent} is ill", "api")
    assert ping(server, server.command("declare", "a", "--new-key").stdout.strip()) == 200
    assert (ping(server, url), in_force(server, "a", "cron")) == (404, ("30 2 * * *", "api"))

    file = tmp_path / "list.yaml"
    file.write_text("agents:\n- {id: bad, grace: x}\n- {id: b, key: kept, ok_exit_codes: [0, 1]}")
    listed = server.command("declare", "--from", file)
    assert (listed.returncode, listed.stdout) == (1, f"b {server.url}/ping/kept\n")
    assert "bad: grace: " in listed.stderr


def test_many_are_declared_at_once_and_outlive_a_crash(lab: Lab, tmp_path: Path) -> None:
    server = lab.serve({"agents": [{"id": "p-in-file"}]})
    entries = [{"id": f"job-{n}", "interval": "1h", "description": "x" * 900} for n in range(1200)]
    file = tmp_path / "list.yaml"
    file.write_text(json.dumps({"agents": [{"id": "in-file"}, *entries, {"id": "a*"}]}))
    done = server.command("declare", "--from", file, "--prefix", "p-")
    assert done.returncode == 1 and "2 of 1202 were refused" in done.stderr
    assert "p-in-file: the configuration file declares" in done.stderr
    urls = dict(line.split() for line in done.stdout.splitlines())
    assert list(urls) == [f"p-{entry['id']}" for entry in entries]

    server.kill()
    server.start()
    assert ping(server, urls["p-job-1199"]) == 200
    assert server.agent("p-job-1199")["declaration"] == {"interval": "1h", "description": "x" * 900}

    typed = (
        '{"agents": [{"id": "v", "expected_version": 1.10}, 7, {"id": "w", "stop_command": "x"}]}'
    )
    answers = server.request("POST", "/api/declarations", typed).json["agents"]
    assert ["pingUrl" in answer for answer in answers] == [True, False, False]
    assert in_force(server, "v", "expected_version") == ("1.10", "api")
    for body in ({"agents": entries[:1] * 1001}, {"agents": {}}, [], {"agent": []}):
        assert server.request("POST", "/api/declarations", body).status == 400


def test_a_tenant_declares_only_its_own_among_many(lab: Lab) -> None:
    tokens = [{"token": "acme-admin-token", "role": "admin", "tenant": "acme"}]
    server = lab.serve({"tenants": {"acme": {}}, "tokens": tokens}, token="acme-admin-token")
    body = {"agents": [{"id": "acme::own"}, {"id": "other"}]}
    own, other = server.request("POST", "/api/declarations", body, server.token).json["agents"]
    assert "pingUrl" in own and "this tenant's alone" in other["error"]
    assert [agent["agentId"] for agent in server.get("/api/agents").json["agents"]] == ["acme::own"]
