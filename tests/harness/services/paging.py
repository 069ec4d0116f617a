"""Shorthand for the tests that page."""

from typing import Any

from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.services import EVERY_SERVICE, Service
from harness.wait import eventually

EXTERNAL_URL = "https://heartwatch.invalid"


def one_of_each(lab: Lab) -> dict[str, Service]:
    return {kind.__name__: lab.fake(kind()) for kind in EVERY_SERVICE}


def step(*notify: str, after: str = "0s", **keys: str) -> dict[str, Any]:
    return {"after": after, "notify": notify, **keys}


def paging(*steps: dict[str, Any], **receivers: Service | dict[str, Any]) -> dict[str, Any]:
    """A configuration. With no steps, every receiver is told at once."""
    return {
        "external_url": EXTERNAL_URL,
        "defaults": {"escalation": steps} if steps else {},
        "receivers": {
            name: given.receiver if isinstance(given, Service) else given
            for name, given in receivers.items()
        },
    }


def fail(server: Heartwatch, *agents: str, **fields: object) -> None:
    server.beat_all([{"agent_id": agent, "status": "failed", **fields} for agent in agents])


def recover(server: Heartwatch, *agents: str) -> None:
    server.beat_all([{"agent_id": agent} for agent in agents])


def notifications(server: Heartwatch, query: str = "") -> list[Any]:
    return list(server.get(f"/api/notifications?limit=10000&{query}").json["notifications"])


def drain(server: Heartwatch) -> list[tuple[str, str, str]]:
    """Waits for an empty outbox, and gives each notification's receiver, kind and state."""
    eventually(lambda: not notifications(server, "state=queued"), "an empty outbox", 60)
    return [(row["receiver"], row["notification"], row["state"]) for row in notifications(server)]


def attempts(server: Heartwatch, receiver: str, result: str) -> float:
    series = f'heartwatch_notifications_total{{receiver="{receiver}",result="{result}"}}'
    return server.metrics()[series]
