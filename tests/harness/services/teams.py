"""A Teams workflow that posts the card which it is sent."""

import json
import re
from typing import Any

from harness.fake import Answer, Received
from harness.services.service import MARKER, RateLimit, Service, require

TRIGGER = f"/workflows/0f0f/triggers/manual/paths/invoke?api-version=1&sig={MARKER}-teams"


class Teams(Service):
    def __init__(self) -> None:
        super().__init__()
        self._requests, self._posts = RateLimit(4, 1), RateLimit(25, 300)

    @property
    def receiver(self) -> dict[str, Any]:
        return {"type": "teams", "url": self.url + TRIGGER}

    def take(self, request: Received) -> Answer:
        if request.path != TRIGGER:
            return Answer(401, {"error": {"code": "AuthorizationFailed"}})
        [attachment] = request.json["attachments"]
        card = attachment["content"]
        require(request.json["type"] == "message", "the envelope is a message")
        require(attachment["contentType"] == "application/vnd.microsoft.card.adaptive", "a card")
        require((card["type"], card["version"]) == ("AdaptiveCard", "1.2"), "phones know 1.2")
        escaped = re.sub("[<>&']", "u0000_", json.dumps(card))
        require(len(escaped) <= 24_000, "the flow would fail after its 202")
        require(all(block["type"] == "RichTextBlock" for block in card["body"]), "not Markdown")
        for action in card.get("actions", []):
            require(action["type"] == "Action.OpenUrl", "a workflow's card only opens links")
        if not self._requests.admit(request.at):
            return Answer(429)
        require(self._posts.admit(request.at), "the flow's bot would be throttled after its 202")
        title, text = (block["inlines"][0]["text"] for block in card["body"])
        self.messages.append(card | {"title": title, "text": text})
        return Answer(202)

    @staticmethod
    def pings(message: Any) -> list[str]:
        """Mentions, and the functions that a card evaluates in any text."""
        return re.findall(r"<at>|\{\{(?:DATE|TIME)\(", message["title"] + message["text"])
