"""`import healthchecks`, and the pings that follow it."""

import json
from typing import Any
from uuid import UUID

from harness.imports import GOOD, WAIT, Imported, imported, refused
from harness.lab import Lab


def uuid(number: int) -> str:
    return str(UUID(int=number + 1))


def checks(*fields: dict[str, Any], prefix: str = "") -> Imported:
    usual = {"name": "", "slug": "", "timeout": 3600, "grace": 600, "status": "up"}
    listed = [usual | {"uuid": uuid(n)} | own for n, own in enumerate(fields)]
    return imported("healthchecks", "-", "--prefix", prefix, stdin=json.dumps({"checks": listed}))


def test_ping_urls_change_only_their_host(lab: Lab) -> None:
    old = {"name": "Old", "uuid": None, "ping_url": f"https://hc.example/ping/{uuid(1)}"}
    result = checks({"name": "Nightly", "slug": "db_backup"}, old, {"slug": "heartwatch"})
    tokens = "tokens: [{token: ping-key, role: ingest}, {token: boss, role: admin}]\n"
    server = lab.serve(result.text + tokens, token="boss")
    for path, agent in [
        ("ping-key/db_backup", "db_backup"),
        (uuid(1), "old"),
        ("ping-key/heartwatch", "heartwatch-2"),
    ]:
        assert server.agent(agent)["state"] == "up"
        assert server.request("GET", f"/ping/{path}/fail").text == "OK"
        assert server.agent(agent)["state"] == "down"
    assert uuid(1) not in result.notes


def test_projects_as_tenants_keep_their_slugs_apart(lab: Lab) -> None:
    tokens = [{"token": f"{name}-key", "role": "ingest", "tenant": name} for name in "ab"]
    main = {"include": "?.yaml", "tenants": {"a": {}, "b": {}}, "tokens": tokens}
    server = lab.prepare(main, {"HEARTWATCH_ADMIN_TOKEN": "boss"}, "boss")
    for number, name in enumerate("ab"):
        project = checks({"slug": "backup", "uuid": uuid(number)}, prefix=f"{name}::")
        (server.directory / f"{name}.yaml").write_text(project.text)
    assert server.start().request("GET", "/ping/b-key/backup/fail").text == "OK"
    assert [server.agent(f"{name}::backup")["state"] for name in "ab"] == ["up", "down"]


def test_the_output_can_be_declared_through_the_api(lab: Lab) -> None:
    fields = {"slug": "1e3", "name": "true", "desc": "${HOME}", "status": "new", "methods": "POST"}
    server = lab.serve(env={"HEARTWATCH_ADMIN_TOKEN": "boss"}, token="boss")
    (server.directory / "checks.yaml").write_text(checks(fields).text)
    assert server.command("declare", "--from", server.directory / "checks.yaml").returncode == 0
    agent = server.agent("1e3")
    assert (agent["name"], agent["description"], agent["state"]) == ("true", "${HOME}", "idle")
    assert server.request("POST", f"/ping/{uuid(0)}").text == "OK"
    assert server.agent("1e3")["state"] == "up"


def test_each_kind_of_check_is_paged_when_it_was_there() -> None:
    result = checks(
        {"slug": "period"},
        {"slug": "cron", "schedule": "0 9 13 * fri", "tz": "Asia/Tokyo"},
        {"slug": "calendar", "schedule": "Sat 12:00\r\nWed 06:00\r\n", "tz": "UTC"},
    )
    timeline = [("2027-01-05T10:00:00Z", GOOD), ("2027-01-20T00:00:00Z", WAIT)]
    assert result.downs("period", *timeline) == ["2027-01-05T11:10:00Z"]
    assert result.downs("cron", *timeline) == ["2027-01-08T00:10:00Z"]
    assert result.downs("calendar", *timeline) == ["2027-01-06T06:10:00Z"]


def test_new_and_paused_checks_wait_for_a_ping() -> None:
    held = {"slug": "held", "status": "paused", "manual_resume": True}
    result = checks({"slug": "new", "status": "new"}, {"slug": "paused", "status": "paused"}, held)
    timeline = [("2027-01-01T00:00:00Z", WAIT), ("2027-01-05T10:00:00Z", GOOD)]
    for agent in ("new", "paused"):
        downs = result.downs(agent, *timeline, ("2027-01-06T00:00:00Z", WAIT))
        assert downs == ["2027-01-05T11:10:00Z"]
    assert result.agents["held"]["escalation"] == "none"


def test_manual_resume_is_carried_through_a_declaration(lab: Lab) -> None:
    server, file = lab.serve(), lab.directory / "checks.yaml"
    file.write_text(checks({"slug": "held", "manual_resume": True}).text)
    assert server.command("declare", "--from", file).returncode == 0
    assert server.get("/api/v3/checks/").json["checks"][0]["manual_resume"]
    assert server.command("pause", "held").returncode == 0
    assert server.request("POST", "/ping/held").status == 200
    assert server.agent("held")["state"] == "paused"


def test_keywords_count_only_if_they_were_for_http() -> None:
    words = {"success_kw": "done, ${OK} ,", "failure_kw": "ERROR", "methods": "POST"}
    result = checks(
        {"slug": "http", "filter_http_body": True, "filter_default_fail": True, **words},
        {"slug": "mail", "filter_subject": True, **words},
    )
    assert "done ${OK}" in result.run("check-config", "--agent", "http")
    assert result.agents["http"]["post_only"] and result.agents["http"]["fail_without_words"]
    assert "success_words" not in result.agents["mail"]
    assert "(mail): it takes pings by email" in result.notes


def test_any_text_stays_text() -> None:
    names = ["Nightly backup (DB)", "null", "- a: [b", "${HOME} $${", "Копия 🎉", "../*", "", "1e3"]
    text = "a \"quote\"\n# ${not}: 'a key'\n\\"
    agents = checks(*({"name": name, "desc": text} for name in [*names, names[0]])).agents
    ids = ["nightly-backup-db", "null", "a-b", "home", "Копия", "job", "check", "1e3"]
    assert list(agents) == [*ids, "nightly-backup-db-2"]
    assert agents["a-b"]["name"] == "- a: [b"
    assert agents["a-b"]["description"] == text.replace("${", "$${")


def test_a_bad_check_costs_no_other_and_a_bad_detail_no_check() -> None:
    result = checks(
        {"name": "zone", "schedule": "0 0 * * *", "tz": "Mars/Base"},
        {"name": "kept", "slug": "Kept!"},
        {"name": "twin", "uuid": uuid(1)},
        {"name": "empty", "timeout": None},
        {"name": "read-only", "uuid": None, "unique_key": "0" * 40},
    )
    assert list(result.agents) == ["kept", "read-only"]
    for note in ["zone: left", "twin: left", "empty: left", "over: slug", "read-write API key"]:
        assert note in result.notes


def test_another_answer_is_refused() -> None:
    assert "wrong api key" in refused("healthchecks", "-", stdin='{"error": "wrong api key"}')
    assert "cut off" in refused("healthchecks", "-", stdin='{"checks": [{"name": "a"},')
    assert "no list" in refused("healthchecks", "-", stdin='{"channels": []}')
