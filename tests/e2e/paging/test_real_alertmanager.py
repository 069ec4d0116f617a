"""A real Alertmanager, as a receiver and as a source of heartbeats."""

from datetime import datetime, timedelta, timezone
from typing import Any

from harness.client import request
from harness.fake import Fake
from harness.heartwatch import command
from harness.lab import Lab
from harness.prometheus import Alertmanager
from harness.services.paging import attempts, drain, fail, notifications, paging, recover
from harness.wait import eventually


def sending_to(*urls: str, team: str = "data") -> dict[str, Any]:
    config = paging(am={"type": "alertmanager", "urls": urls})
    return config | {"defaults": {"labels": {"team": team}}}


def ends_at(alert: Any) -> datetime:
    return datetime.fromisoformat(alert["endsAt"])


def test_an_alert_is_received_kept_alive_and_resolved(lab: Lab) -> None:
    sink = lab.fake(Fake())
    alertmanager = Alertmanager(lab, sink.url)
    server = lab.serve(sending_to(alertmanager.url))
    fail(server, "etl")
    assert sink.wait_for(1)[0].json["status"] == "firing"
    [first] = alertmanager.alerts()
    labels = {"alertname": "AgentDown", "agent": "etl", "severity": "critical", "team": "data"}
    assert first["labels"] == labels and first["annotations"]["reason"] == "failed"
    assert ends_at(first) > datetime.now(timezone.utc) + timedelta(minutes=2)

    def renewed(previous: Any) -> Any:
        eventually(lambda: ends_at(alertmanager.alerts()[-1]) > ends_at(previous), "a later end")
        [alert] = alertmanager.alerts()
        assert (alert["labels"], alert["startsAt"]) == (labels, first["startsAt"])
        return alert

    # Other labels would make it another alert, so neither of these changes may reach them.
    server.beat("etl", consecutive_failures=9)
    assert server.reload(sending_to(alertmanager.url, team="web")).status == 200
    second = renewed(first)
    assert second["annotations"]["reason"] == "consecutive-failures"
    server.kill()
    server.start()
    renewed(second)

    server.beat("etl", consecutive_failures=0)
    assert sink.wait_for(2)[1].json["status"] == "resolved"
    assert alertmanager.alerts() == [] and len(sink.taken) == 2


def test_every_replica_gets_the_alert_and_a_dead_one_stops_nothing(lab: Lab) -> None:
    sink, dead = lab.fake(Fake()), lab.fake(Fake())
    replicas = [Alertmanager(lab, sink.url) for _ in range(2)]
    dead.stop()
    server = lab.serve(sending_to(dead.url, *(replica.url for replica in replicas)))

    def firing() -> list[list[str]]:
        drain(server)
        return [sorted(alert["labels"]["agent"] for alert in it.alerts()) for it in replicas]

    fail(server, "etl", "web")
    assert firing() == [["etl", "web"]] * 2
    assert "another of its URLs failed" in notifications(server)[0]["answer"]
    server.command("archive", "web")
    assert firing() == [["etl"]] * 2
    # The new alert has the labels of the one that has only just been resolved.
    recover(server, "etl")
    fail(server, "etl")
    assert firing() == [["etl"]] * 2


def test_test_receiver_sends_an_alert_that_is_not_an_agent_down(lab: Lab) -> None:
    alertmanager = Alertmanager(lab, lab.fake(Fake()).url)
    config_file = lab.prepare(sending_to(alertmanager.url)).config_file
    assert command("test-receiver", "--config", config_file, "am").returncode == 0
    assert [alert["labels"]["alertname"] for alert in alertmanager.alerts()] == ["HeartwatchTest"]


def test_a_watchdog_alert_is_a_heartbeat_only_while_it_fires(lab: Lab) -> None:
    server = lab.serve(env={"HEARTWATCH_ADMIN_TOKEN": "token"}, token="token")
    webhook = f"{server.url}/api/heartbeats/alertmanager/prometheus"
    alertmanager = Alertmanager(lab, webhook.replace("//", "//alertmanager:token@"))

    def posts_answered() -> int:
        text = request(alertmanager.port, "GET", "/metrics").text
        samples = dict(line.rsplit(" ", 1) for line in text.splitlines())
        webhooks = '{integration="webhook"}'
        assert samples[f"alertmanager_notification_requests_failed_total{webhooks}"] == "0"
        return int(samples[f"alertmanager_notification_requests_total{webhooks}"])

    def tell_alertmanager(ends_in: timedelta, posts: int) -> None:
        now = datetime.now(timezone.utc)
        times = {
            "startsAt": (now - timedelta(1)).isoformat(),
            "endsAt": (now + ends_in).isoformat(),
        }
        alerts = [{"labels": {"alertname": "Watchdog"}} | times]
        json = {"Content-Type": "application/json"}
        assert (
            request(alertmanager.port, "POST", "/api/v2/alerts", alerts, None, json).status == 200
        )
        eventually(lambda: posts_answered() == posts, "Alertmanager's webhook")

    tell_alertmanager(timedelta(hours=1), posts=1)
    heard_at = server.agent("prometheus")["lastHeartbeatAt"]
    assert heard_at is not None
    tell_alertmanager(timedelta(seconds=-1), posts=2)
    assert server.agent("prometheus")["lastHeartbeatAt"] == heard_at


def test_a_regular_test_is_taken_and_passed_on_to_nobody(lab: Lab) -> None:
    sink = lab.fake(Fake())
    alertmanager = Alertmanager(lab, sink.url)
    config = sending_to(alertmanager.url)
    config["receivers"]["am"]["test_every"] = "1s"
    server = lab.serve(config)
    eventually(lambda: attempts(server, "am", "delivered") >= 2, "two tests")
    assert alertmanager.alerts() == [] and sink.taken == []
