"""ntfy, for the tests that run without a real server."""

from typing import Any

from harness.fake import Answer, Received
from harness.services.service import MARKER, RateLimit, Service, require

TOPIC = f"{MARKER}-topic"


class Ntfy(Service):
    TEXT = "message"
    MALFORMED = Answer(400, {"code": 40000, "http": 400, "error": "invalid request"})

    def __init__(self) -> None:
        super().__init__()
        self._rate = RateLimit(60, 300)

    @property
    def receiver(self) -> dict[str, Any]:
        return {"type": "ntfy", "url": f"{self.url}/{TOPIC}"}

    def take(self, request: Received) -> Answer:
        body = request.json
        require(request.path == "/", "anywhere else, the JSON becomes the message")
        if body["topic"] != TOPIC:
            return Answer(403, {"code": 40301, "http": 403, "error": "forbidden"})
        require(len(request.body) <= 8192, "the JSON has at most 8192 bytes")
        require(len(body["message"].encode()) < 4096, "it would become an attachment")
        require(len(body.get("title", "").encode()) <= 1024, "title has at most 1024 bytes")
        require(body.get("priority", 3) in range(1, 6), "priority is 1 to 5")
        require(len(body.get("actions", [])) <= 3, "at most three actions")
        if not self._rate.admit(request.at):
            return self.rate_limited(42901)
        self.messages.append(body)
        return Answer(200, {"id": str(len(self.messages))})

    @staticmethod
    def rate_limited(code: int) -> Answer:
        return Answer(429, {"code": code, "http": 429, "error": "limit reached"})
