"""What each receiver is sent."""

from typing import Any
from urllib.parse import unquote

import pytest

from harness.lab import Lab
from harness.services import Discord, Ntfy, PagerDuty, Pushover, Service
from harness.services import SlackApi, SlackWebhook, Teams, Telegram, Webhook
from harness.services.paging import drain, fail, one_of_each, paging, recover, step


def page_and_recovery(lab: Lab, service: Service, urgency: str, **keys: object) -> list[Any]:
    receiver = lab.fake(service).receiver | keys
    server = lab.serve(paging(step("it", urgency=urgency), it=receiver))
    fail(server, "etl")
    recover(server, "etl")
    drain(server)
    assert len(service.requests) == 2, "none was rate-limited"
    return service.messages


@pytest.mark.parametrize(
    "kind, urgency, mention, pings",
    [
        (Discord, "normal", "<@&42>", []),
        (Discord, "loud", "<@&42> <@7>", ["<@&42>", "<@7>"]),
        (Discord, "loud", "7", ["<@7>"]),
        (Discord, "emergency", "@here", ["@here"]),
        (SlackWebhook, "normal", "@channel", []),
        (SlackWebhook, "loud", "@channel <!subteam^S1>", ["<!channel>", "<!subteam^S1>"]),
        (SlackApi, "emergency", "U1", ["<@U1>"]),
    ],
)
def test_a_chat_gets_a_siren_and_its_mention_from_loud_up(
    lab: Lab, kind: type[Discord | SlackWebhook], urgency: str, mention: str, pings: list[str]
) -> None:
    service = kind()
    page, recovery = page_and_recovery(lab, service, urgency, mention=mention)
    assert (service.pings(page), service.pings(recovery)) == (pings, [])
    assert [text[0] for text in service.texts] == ["🚨" if pings else "🔴", "✅"]
    bold = "**" if kind is Discord else "*"
    assert f"🔴 {bold}Agent DOWN{bold}: `etl`" in service.texts[0]


@pytest.mark.parametrize(
    "urgency, keys, expected",
    [
        ("normal", {}, {"priority": 1, "sound": None, "retry": None}),
        ("loud", {"sound": "bugle"}, {"priority": 1, "sound": "bugle"}),
        ("emergency", {}, {"priority": 2, "sound": "siren", "retry": 60, "expire": 3000}),
        ("emergency", {"retry": "30s", "expire": "3h"}, {"retry": 216, "expire": 10800}),
    ],
)
def test_pushover_priorities(
    lab: Lab, urgency: str, keys: dict[str, str], expected: dict[str, object]
) -> None:
    pushover = lab.fake(Pushover())
    server = lab.serve(paging(step("phone", urgency=urgency), phone=pushover.receiver | keys))
    fail(server, "etl")
    recover(server, "etl")
    page, recovery = pushover.wait_for_messages(2)
    assert {key: page.get(key) for key in expected} == expected
    assert (page["title"], recovery["title"]) == ("Agent DOWN: etl", "Agent RECOVERED: etl")
    assert (recovery["priority"], recovery.get("sound")) == (0, None)
    assert "**" not in page["message"], "Pushover shows no Markdown"


@pytest.mark.parametrize("urgency, priority", [("normal", 4), ("loud", 5), ("emergency", 5)])
def test_ntfy_priorities(lab: Lab, urgency: str, priority: int) -> None:
    page, recovery = page_and_recovery(lab, Ntfy(), urgency)
    assert page["priority"] == priority and recovery["priority"] <= 3


def test_a_recovery_makes_no_sound_in_telegram(lab: Lab) -> None:
    page, recovery = page_and_recovery(lab, Telegram(), "normal", thread=7)
    assert (page["disable_notification"], recovery["disable_notification"]) == (False, True)
    assert page["message_thread_id"] == recovery["message_thread_id"] == 7
    assert "/ack/" in page["text"]


def test_telegrams_general_topic_is_not_named(lab: Lab) -> None:
    assert len(page_and_recovery(lab, Telegram(), "normal", thread=1)) == 2


def test_telegram_is_left_alone_for_as_long_as_it_asks(lab: Lab) -> None:
    telegram = lab.fake(Telegram())
    telegram.answer_first(Telegram.error(429, "Too Many Requests", retry_after=3))
    fail(lab.serve(paging(it=telegram)), "etl")
    telegram.wait_for(1)
    assert telegram.requests[1].at - telegram.requests[0].at >= 3


def test_a_telegram_group_is_followed_to_its_new_id(lab: Lab) -> None:
    telegram = lab.fake(Telegram())
    telegram.chat = -1004000000001
    server = lab.serve(paging(it=telegram))
    fail(server, "etl", "backup")
    drain(server)
    assert [request.status for request in telegram.requests] == [400, 200, 200]
    assert "set 'chat' to -1004000000001" in server.log


def test_a_teams_card_has_a_title_and_a_button_to_acknowledge(lab: Lab) -> None:
    page, recovery = page_and_recovery(lab, Teams(), "normal")
    assert (page["title"], recovery["title"]) == ("Agent DOWN: etl", "Agent RECOVERED: etl")
    assert "/ack/" in page["actions"][0]["url"] and "/ack/" not in str(recovery)


def test_a_webhook_gets_the_event_and_each_kind_of_notification(lab: Lab) -> None:
    hook = lab.fake(Webhook())
    steps = step("hook"), step("hook", after="50ms", urgency="loud", repeat="1s")
    server = lab.serve(paging(*steps, hook=hook.receiver | {"headers": {"X-Team": "data"}}))
    fail(server, "etl")
    hook.wait_for_messages(3)
    recover(server, "etl")
    drain(server)

    down, recovered = server.events("etl")
    expected = [
        down | {"notification": "down", "urgency": "normal"},
        down | {"notification": "escalation", "urgency": "loud"},
        down | {"notification": "reminder", "urgency": "loud"},
        recovered | {"notification": "recovered", "urgency": "normal"},
    ]
    for message, fields in zip([*hook.messages[:3], hook.messages[-1]], expected):
        assert message.items() >= fields.items() and "`etl`" in message["text"]
    assert {request.headers["X-Team"] for request in hook.requests} == {"data"}
    assert len({sent.headers["Idempotency-Key"] for sent in hook.requests}) == len(hook.messages)


def test_a_webhooks_signature_depends_on_its_secret(lab: Lab) -> None:
    hook = lab.fake(Webhook())
    server = lab.serve(paging(hook=hook.receiver | {"secret": "another"}))
    fail(server, "etl")
    assert drain(server) == [("hook", "down", "refused")]


def test_pagerduty_follows_an_incident_and_keeps_the_next_apart(lab: Lab) -> None:
    pagerduty = lab.fake(PagerDuty())
    server = lab.serve(paging(step("pd"), step("pd", after="50ms"), pd=pagerduty))
    fail(server, "etl")
    pagerduty.wait_for_messages(2)
    [(key, state)] = pagerduty.open_alerts.items()
    assert state == "triggered" and pagerduty.messages[0]["payload"]["source"] == "etl"

    server.stop()
    server.start()
    server.command("ack", "etl")
    drain(server)
    assert pagerduty.open_alerts == {key: "acknowledged"}
    recover(server, "etl")
    drain(server)
    assert pagerduty.open_alerts == {}

    fail(server, "etl")
    drain(server)
    assert len(pagerduty.open_alerts) == 1 and key not in pagerduty.open_alerts
    server.command("archive", "etl")
    drain(server)
    assert pagerduty.open_alerts == {}


@pytest.mark.parametrize("include_output", [False, True])
def test_a_jobs_output_is_sent_only_on_request(lab: Lab, include_output: bool) -> None:
    services = one_of_each(lab)
    defaults = {"include_output": include_output, "runbook_url": "https://wiki.invalid/{agent}"}
    server = lab.serve(paging(**services) | {"defaults": defaults})
    server.beat("backup", type="run-finished", exit_code=3, output="password=hunter2")
    drain(server)
    for name, service in services.items():
        [request] = service.requests
        body = unquote(request.body)
        assert ("hunter2" in body) == include_output, name
        assert "https://wiki.invalid/backup" in body, name
        assert "exit code" in body and "kubectl" not in body, name
