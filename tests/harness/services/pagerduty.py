"""PagerDuty's Events API v2."""

from datetime import datetime
from typing import Any

from harness.fake import Answer, Received
from harness.services.service import MARKER, RateLimit, Service, characters, require

ROUTING_KEY = MARKER.ljust(32, "0")


class PagerDuty(Service):
    MALFORMED = Answer(400, {"status": "invalid event", "errors": ["Event object is invalid"]})

    def __init__(self) -> None:
        super().__init__()
        self.rate = RateLimit(120, 60)
        self.open_alerts: dict[str, str] = {}  # "triggered" or "acknowledged", by dedup_key.

    @property
    def receiver(self) -> dict[str, Any]:
        return {"type": "pagerduty", "routing_key": ROUTING_KEY, "api_url": self.url}

    @property
    def texts(self) -> list[str]:
        return [m["payload"]["summary"] for m in self.messages if m["event_action"] == "trigger"]

    def take(self, request: Received) -> Answer:
        body = request.json
        require(request.path == "/v2/enqueue", "unknown path")
        if body["routing_key"] != ROUTING_KEY:
            return Answer(400, "Invalid routing key")
        key, action = body["dedup_key"], body["event_action"]
        require(len(request.body) <= 512_000, "an event has at most 512 kB")
        require(0 < characters(key) <= 255, "dedup_key has 1 to 255 characters")
        require(action in ("trigger", "acknowledge", "resolve"), "unknown event_action")
        if action == "trigger":
            payload = body["payload"]
            require(0 < characters(payload["summary"]) <= 1024, "summary has 1 to 1024 characters")
            require(payload["source"], "source is required")
            require(payload["severity"] in ("critical", "error", "warning", "info"), "severity")
            datetime.fromisoformat(payload["timestamp"])
        if not self.rate.admit(request.at):
            return Answer(429, {"status": "throttle event"})

        if action == "trigger":
            self.open_alerts.setdefault(key, "triggered")
        elif action == "resolve":
            self.open_alerts.pop(key, None)
        elif key in self.open_alerts:
            self.open_alerts[key] = "acknowledged"
        self.messages.append(body)
        return Answer(202, {"status": "success", "dedup_key": key})
