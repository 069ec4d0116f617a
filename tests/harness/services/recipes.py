"""The services that docs/reference/webhooks.md has recipes for. Each is sent to by its recipe."""

import base64
import re
from typing import Any
from urllib.parse import parse_qsl

import yaml

from harness.fake import Answer, Received
from harness.heartwatch import ROOT
from harness.services.service import MARKER, RateLimit, Service, characters, require

SECRET = f"{MARKER}0recipe"  # The value of every variable.


class Recipe(Service):
    NAME = ""

    @property
    def receiver(self) -> dict[str, Any]:
        recipes = (
            (ROOT / "docs/reference/webhooks.md").read_text().split("```yaml")[-1].split("```")[0]
        )
        recipe = yaml.safe_load(re.sub(r"\$\{\w+\}", SECRET, recipes))["receivers"][self.NAME]
        scheme, host = self.url.split("://")
        recipe["url"] = re.sub(r"https://(\S+@)?[^/]+", rf"{scheme}://\g<1>{host}", recipe["url"])
        return dict(recipe)

    def keep(self, message: Any, answer: Answer) -> Answer:
        self.messages.append(message)
        return answer


class Gotify(Recipe):
    NAME, TEXT = "gotify", "message"

    def take(self, request: Received) -> Answer:
        require(request.path == "/message" and request.headers["X-Gotify-Key"] == SECRET, "token")
        require(request.json["message"] and type(request.json["priority"]) is int, "priority")
        return self.keep(request.json, Answer(200, {"id": 1}))


class GoogleChat(Recipe):
    NAME = "google-chat"

    def __init__(self) -> None:
        super().__init__()
        self._rate = RateLimit(60, 60)

    def take(self, request: Received) -> Answer:
        require(request.path == f"/v1/spaces/SPACE/messages?key={SECRET}&token={SECRET}", "URL")
        require(list(request.json) == ["text"] and len(request.body) <= 32_000, "32,000 bytes")
        return self.keep(request.json, Answer()) if self._rate.admit(request.at) else Answer(429)

    @staticmethod
    def pings(message: Any) -> list[str]:
        """Mentions, and links that hide their address."""
        return re.findall(r"<users/\w+>|<\w\S*\|.*?>", message["text"])


class Matrix(Recipe):
    NAME, TEXT, METHOD = "matrix", "body", "PUT"

    def __init__(self) -> None:
        super().__init__()
        self._transactions: set[str] = set()

    def take(self, request: Received) -> Answer:
        room, transaction = request.path.split("/send/m.room.message/")
        require(room == "/_matrix/client/v3/rooms/%21ROOM%3Aexample.org", "unknown room")
        require(request.headers["Authorization"] == f"Bearer {SECRET}", "token")
        require(request.json["msgtype"] == "m.text" and len(request.body) < 65_536, "an event")
        require(re.fullmatch(r"[-\w]+", transaction), "a transaction id")
        if transaction not in self._transactions:
            self._transactions.add(transaction)
            self.messages.append(request.json)
        return Answer(200, {"event_id": f"${transaction}"})

    @staticmethod
    def pings(message: Any) -> list[str]:
        """Without `m.mentions`, any name in the text would ping its owner."""
        return list(message["m.mentions"]) + re.findall("@room", message["body"])


class Mattermost(Recipe):
    NAME = "mattermost"

    def take(self, request: Received) -> Answer:
        require(request.path == f"/hooks/{SECRET}", "unknown hook")
        require(0 < characters(request.json["text"]) <= 16_383, "it would be split")
        return self.keep(request.json, Answer(200, "ok"))

    @staticmethod
    def pings(message: Any) -> list[str]:
        prose = re.sub(r"```.*?```|`.*?`", "", message["text"], flags=re.DOTALL)
        return re.findall(r"\B@\w+|<!\w+>", prose)


class Twilio(Recipe):
    NAME, TEXT, CONTENT_TYPE = "twilio", "Body", "application/x-www-form-urlencoded"

    def take(self, request: Received) -> Answer:
        login = base64.b64encode(f"{SECRET}:{SECRET}".encode()).decode()
        require(request.path == f"/2010-04-01/Accounts/{SECRET}/Messages.json", "unknown account")
        require(request.headers["Authorization"] == f"Basic {login}", "login")
        form = dict(parse_qsl(request.body.decode(), strict_parsing=True, errors="strict"))
        require(all(re.fullmatch(r"\+\d+", form[key]) for key in ("From", "To")), "E.164")
        require(0 < characters(form["Body"]) <= 1600, "Body has 1 to 1600 characters")
        return self.keep(form, Answer(201, {"status": "queued"}))
