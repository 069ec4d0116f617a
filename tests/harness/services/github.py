"""GitHub's issues and their comments."""

import re
from dataclasses import dataclass, field
from typing import Any

from harness.fake import Answer, Received
from harness.services.service import MARKER, RateLimit, Service, characters, require

TOKEN = f"ghp_{MARKER}"


@dataclass
class Issue:
    title: str
    body: str
    comments: list[str] = field(default_factory=list)


class GitHub(Service):
    TEXT = "body"
    MALFORMED = Answer(422, {"message": "Validation Failed"})

    def __init__(self) -> None:
        super().__init__()
        self.repo = "acme/operations"
        self.issues: list[Issue] = []  # Numbered from 1.
        self._rate = RateLimit(1, 0.99)  # A second apart, on a clock of whole milliseconds.

    @property
    def receiver(self) -> dict[str, Any]:
        return {"type": "github", "repo": self.repo, "token": TOKEN, "api_url": self.url}

    def answer(self, request: Received) -> Answer:
        if (request.method, request.path) != ("GET", f"/repos/{self.repo}/issues?per_page=1"):
            return super().answer(request)
        return Answer(200 if request.headers["Authorization"] == f"Bearer {TOKEN}" else 401, [])

    def take(self, request: Received) -> Answer:
        require(request.headers["User-Agent"], "a User-Agent is mandatory")
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return Answer(401, {"message": "Bad credentials"})
        # An Enterprise Server may not know the newer one, and the older one is being retired.
        require("X-GitHub-Api-Version" not in request.headers, "no version suits every server")
        route = re.fullmatch(rf"/repos/{self.repo}/issues(?:/(\d+)/comments)?", request.path)
        if not route or int(route[1] or 0) > len(self.issues):
            return Answer(404, {"message": "Not Found"})
        body = request.json
        require(characters(body["body"]) <= 65_536, "body has at most 65,536 characters")
        require(route[1] or 0 < characters(body["title"]) <= 256, "title has 1 to 256 characters")
        if not self._rate.admit(request.at):
            return self.throttled({"Retry-After": "1"})

        if route[1]:
            self.issues[int(route[1]) - 1].comments.append(body["body"])
        else:
            self.issues.append(Issue(body["title"], body["body"]))
        self.messages.append(body)
        # The answer repeats the text, so it can be long.
        return Answer(201, body | ({"id": 1} if route[1] else {"number": len(self.issues)}))

    @staticmethod
    def throttled(headers: dict[str, str]) -> Answer:
        return Answer(403, {"message": "You have exceeded a secondary rate limit."}, headers)
