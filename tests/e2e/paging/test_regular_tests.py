"""`test_every`: a quiet message to a receiver that has had none for long."""

from harness.fake import Answer
from harness.lab import Lab
from harness.services import Discord, Smtp, Webhook
from harness.services.paging import notifications, one_of_each, paging
from harness.wait import eventually

OFTEN = {"test_every": "2s"}


def test_every_service_takes_it_and_nobody_is_woken(lab: Lab) -> None:
    services = one_of_each(lab) | {"Smtp": lab.fake(Smtp())}
    receivers = {name: service.receiver | OFTEN for name, service in services.items()}
    folder = lab.directory / "tickets"
    receivers["folder"] = {"type": "directory", "path": str(folder)} | OFTEN
    server = lab.serve(paging(**receivers))
    series = 'heartwatch_notifications_total{{receiver="{}",result="delivered"}}'
    eventually(
        lambda: all(server.metrics()[series.format(name)] for name in receivers), "each to take one"
    )

    first = {name: service.messages[0] for name, service in services.items() if service.messages}
    assert "needs no action" in first["Teams"]["text"] and first["Webhook"]["type"] == "TEST"
    assert first["Discord"]["flags"] & 4096 and first["Telegram"]["disable_notification"]
    assert (first["Pushover"]["priority"], first["Ntfy"]["priority"]) == (-1, 2)
    assert first["PagerDuty"]["event_action"] == "resolve" and "GitHub" not in first
    assert [file.name for file in folder.glob("*.md")] == [] and notifications(server) == []


def test_one_that_is_refused_is_heartwatchs_own_trouble(lab: Lab) -> None:
    chat, hook = lab.fake(Discord()), lab.fake(Webhook())
    chat.script = lambda _: Answer(404, {"message": "Unknown Webhook"})
    server = lab.serve(paging(chat=chat.receiver | OFTEN, hook=hook))
    (page,) = hook.wait_for_messages(1)
    assert page["agentId"] == "heartwatch"
    message = server.get("/api/agents/heartwatch").json["message"]
    assert "chat has not taken its test message" in message and "Unknown Webhook" in message

    chat.script = lambda _: None
    assert hook.wait_for_messages(2)[1]["type"] == "AGENT_RECOVERED"
