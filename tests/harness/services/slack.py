"""Slack's incoming webhook and its chat.postMessage."""

import re
from typing import Any

from harness.fake import Answer, Received
from harness.services.service import MARKER, RateLimit, Service, characters, require

HOOK = f"/services/T0000000000/B0000000000/{MARKER}Slack"
TOKEN = f"xoxb-{MARKER}"
CHANNEL = "U0000000001"


class Slack(Service):
    def __init__(self) -> None:
        super().__init__()
        self._rate = RateLimit(1, 1)

    def post(self, request: Received, success: Answer) -> Answer:
        text = request.json["text"]
        require(0 < characters(text) <= 4000, "text has 1 to 4000 characters")
        require(not re.search(r"&(?!amp;|lt;|gt;)", text), "& is escaped")
        if not self._rate.admit(request.at):
            return Answer(429, {"ok": False, "error": "ratelimited"}, {"Retry-After": "1"})
        self.messages.append(request.json)
        return success

    @staticmethod
    def pings(message: Any) -> list[str]:
        """The mentions that would notify someone."""
        return re.findall(r"<[@!][^>]*>", message["text"])


class SlackWebhook(Slack):
    MALFORMED = Answer(400, "invalid_payload")

    @property
    def receiver(self) -> dict[str, Any]:
        return {"type": "slack", "url": self.url + HOOK}

    def take(self, request: Received) -> Answer:
        if request.path != HOOK:
            return Answer(404, "no_service")
        return self.post(request, Answer(200, "ok"))


class SlackApi(Slack):
    MALFORMED = Answer(200, {"ok": False, "error": "invalid_arguments"})

    @property
    def receiver(self) -> dict[str, Any]:
        return {"type": "slack", "token": TOKEN, "channel": CHANNEL, "api_url": self.url}

    def take(self, request: Received) -> Answer:
        require(request.path == "/api/chat.postMessage", "unknown method")
        require(request.headers.get_content_charset() == "utf-8", "Slack warns of missing_charset")
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.error("invalid_auth")
        if request.json["channel"] != CHANNEL:
            return self.error("channel_not_found")
        return self.post(request, Answer(200, {"ok": True, "channel": "D0000000001", "ts": "1.0"}))

    @staticmethod
    def error(name: str) -> Answer:
        return Answer(200, {"ok": False, "error": name})
