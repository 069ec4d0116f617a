"""sendMessage of Telegram's Bot API."""

import math
import re
from typing import Any

from harness.fake import Answer, Received
from harness.services.service import MARKER, RateLimit, Service, characters, require

TOKEN = f"123456:{MARKER}-telegram"
CHAT = -4000000001


class Telegram(Service):
    MALFORMED = Answer(400, {"ok": False, "error_code": 400, "description": "Bad Request"})

    def __init__(self) -> None:
        super().__init__()
        self.chat = CHAT  # Another, once the group has become a supergroup.
        self._rates = RateLimit(1, 1), RateLimit(20, 60)

    @property
    def receiver(self) -> dict[str, Any]:
        return {"type": "telegram", "token": TOKEN, "chat": CHAT, "api_url": self.url}

    def take(self, request: Received) -> Answer:
        body = request.json
        if request.path != f"/bot{TOKEN}/sendMessage":
            return self.error(401, "Unauthorized")
        if body["chat_id"] != self.chat:
            moved = {"migrate_to_chat_id": self.chat} if body["chat_id"] == CHAT else {}
            return self.error(400, "Bad Request: chat not found", **moved)
        if body.get("message_thread_id") == 1:
            return self.error(400, "Bad Request: message thread not found")
        require(0 < characters(body["text"]) <= 4096, "text has 1 to 4096 characters")
        require("parse_mode" not in body, "this fake knows no markup")
        require(body["link_preview_options"]["is_disabled"], "Telegram would fetch the first link")
        for rate in self._rates:
            if not rate.admit(request.at):
                wait = math.ceil(rate.reset_after(request.at))
                return self.error(429, "Too Many Requests", retry_after=wait)
        self.messages.append(body)
        return Answer(200, {"ok": True, "result": {"message_id": len(self.messages)}})

    @staticmethod
    def error(code: int, text: str, **parameters: int) -> Answer:
        body = {"ok": False, "error_code": code, "description": text, "parameters": parameters}
        return Answer(code, body)

    @staticmethod
    def pings(message: Any) -> list[str]:
        return re.findall(r"(?<!\w)@\w{2,32}", message["text"])
