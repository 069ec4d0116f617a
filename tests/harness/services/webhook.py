"""A consumer of heartwatch's own webhook, which checks what a careful one would."""

import hmac
from typing import Any

from harness.fake import Answer, Received
from harness.services.service import MARKER, Service, require

SECRET = f"{MARKER}-signing"


class Webhook(Service):
    @property
    def receiver(self) -> dict[str, Any]:
        return {"type": "webhook", "url": f"{self.url}/hook?key={MARKER}", "secret": SECRET}

    def take(self, request: Received) -> Answer:
        require(request.headers["Idempotency-Key"], "an Idempotency-Key is promised")
        signature = hmac.new(SECRET.encode(), request.body, "sha256").hexdigest()
        if request.headers["X-Heartwatch-Signature"] != f"sha256={signature}":
            return Answer(401, "bad signature")
        self.messages.append(request.json)
        return Answer(204)

    @property
    def notices(self) -> list[str]:
        return [message["notification"] for message in self.messages]
