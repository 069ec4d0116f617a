"""Pages, and `status`, say what an agent is."""

from harness.fake import Fake
from harness.lab import Lab

ABOUT = {"name": "Night bills", "description": "Sends the invoices.", "tags": "prod eu"}


def test_machines_get_the_name_the_description_and_the_tags(lab: Lab) -> None:
    hook, shaped, alerts = (lab.fake(Fake()) for _ in range(3))
    receivers = {
        "hook": {"type": "webhook", "url": hook.url},
        "shaped": {"type": "webhook", "url": shaped.url, "body": "{name}|{description}|{tags}"},
        "alerts": {"type": "alertmanager", "urls": [alerts.url]},
    }
    server = lab.serve({"receivers": receivers, "agents": [{"id": "etl", **ABOUT}]})
    server.beat("etl", status="failed")
    body = hook.wait_for(1)[0].json
    assert {key: body[key] for key in ABOUT} == ABOUT | {"tags": ["prod", "eu"]}
    assert "`etl` (Night bills) reports" in body["text"] and "Sends the invoices." in body["text"]
    assert shaped.wait_for(1)[0].json == "Night bills|Sends the invoices.|prod eu"
    annotations = alerts.wait_for(1)[0].json[0]["annotations"]
    assert annotations["agent_name"] == "Night bills" and "description" not in annotations
    assert annotations["agent_description"] == "Sends the invoices."


def test_a_dead_prometheus_is_no_pod_and_a_missed_run_is_the_same_event(lab: Lab) -> None:
    hook = lab.fake(Fake())
    config = {
        "receivers": {"hook": {"type": "webhook", "url": hook.url}},
        "agents": [{"match": "*", "interval": "1s", "grace": "1ms"}],
        "startup_grace": "1ms",
    }
    server = lab.serve(config)
    server.request("POST", "/api/heartbeats/alertmanager/prometheus", {"status": "firing"})
    server.beat("web")
    server.beat("backup", type="run-finished")
    pages = {request.json["agentId"]: request.json for request in hook.wait_for(3)}
    assert [agent for agent in pages if "CrashLoopBackOff" in pages[agent]["text"]] == ["web"]
    assert pages["backup"]["text"].startswith("🔴 **Run MISSED**: `backup`")
    kinds = {(page["type"], page["reason"], page["notification"]) for page in pages.values()}
    assert kinds == {("AGENT_DOWN", "heartbeat-stale", "down")}

    rows = [line.split() for line in server.command("status").stdout.splitlines()]
    assert {row[0]: row[3] for row in rows if row[0] in ("backup", "web")} == {
        "backup": "job",
        "web": "always-on",
    }
