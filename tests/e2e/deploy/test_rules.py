"""rules/, under promtool and against a live heartwatch."""

import re
from pathlib import Path
from typing import Any

import pytest

from e2e.deploy.shipped import RULE_FILES, load, run
from harness.fake import Fake
from harness.heartwatch import ROOT
from harness.lab import Lab
from harness.postgres import Postgres, url_of
from harness.prometheus import Prometheus
from harness.wait import eventually

each_file = pytest.mark.parametrize("file", RULE_FILES, ids=[f.name for f in RULE_FILES])


def rules_in(file: Path) -> list[Any]:
    return [rule for group in load(file)["groups"] for rule in group["rules"]]


@each_file
def test_promtool_cases_pass(file: Path) -> None:
    run("promtool", "check", "rules", "--lint-fatal", file)
    run("promtool", "test", "rules", file.parent / "tests" / file.name)


@each_file
def test_each_rule_has_a_case_that_fires_and_one_that_does_not(file: Path) -> None:
    cases = set()
    for test in load(file.parent / "tests" / file.name)["tests"]:
        cases |= {(c["alertname"], "exp_alerts" in c) for c in test.get("alert_rule_test", [])}
        cases |= {(c["expr"], "exp_samples" in c) for c in test.get("promql_expr_test", [])}

    names = [rule.get("alert") or rule["record"] for rule in rules_in(file)]
    assert {(name, fires) for name in names for fires in (True, False)} <= cases


@each_file
def test_each_alert_has_a_severity_a_summary_and_a_runbook_entry(file: Path) -> None:
    for rule in (rule for rule in rules_in(file) if "alert" in rule):
        assert rule["labels"]["severity"] and rule["annotations"]["summary"]
        page, anchor = rule["annotations"]["runbook"].split("#")
        assert anchor == rule["alert"].lower()
        assert f"\n### {rule['alert']}\n" in (ROOT / page).read_text()


def test_the_rules_fit_what_heartwatch_exports(lab: Lab, postgres: Postgres) -> None:
    server = lab.serve(
        {
            "database_url": url_of(postgres.new_database(), postgres.port),
            "defaults": {"labels": {"team": "data"}, "expected_version": "2"},
            "agents": [{"id": "behind", "threshold": "1s", "depends_on": ["dead"]}],
            "receivers": {"hook": {"type": "webhook", "url": lab.fake(Fake()).url}},
        }
    )
    server.beat_all([{"agent_id": agent, "status": "failed"} for agent in ("dead", "known")])
    server.beat_all([{"agent_id": "looping", "type": "started"}] * 4)
    server.beat("slow", status="degraded")
    server.beat("old", version="1")
    assert server.request("POST", "/api/agents/known/ack").status == 200
    assert server.reload("not: a setting").status == 400
    prometheus = Prometheus(lab, [server.port], {"rule_files": list(map(str, RULE_FILES))})

    def alerts() -> set[tuple[str, ...]]:
        labels = (series["metric"] for series in prometheus.query("ALERTS"))
        return {(of["alertname"], of.get("agent", ""), of.get("team", "")) for of in labels}

    expected = {
        ("AgentDown", "dead", "data"),
        ("AgentCrashlooping", "looping", "data"),
        ("AgentDegraded", "slow", ""),
        ("AgentVersionDrift", "old", ""),
        ("HeartwatchReloadFailed", "", ""),
    }
    eventually(lambda: alerts() == expected, "these alerts and no others", 60)

    # A misspelt name would leave a rule silent for ever.
    expressions = " ".join(rule["expr"] for file in RULE_FILES for rule in rules_in(file))
    on_sqlite, its_own = lab.serve(), "heartwatch_store_free_bytes"
    eventually(lambda: its_own in on_sqlite.metrics(), its_own)
    for name in set(re.findall(r"(?<!:)\bheartwatch_\w+", expressions)) - {its_own}:
        assert prometheus.query(f"last_over_time({name}[5m])"), name
