"""People who have signed in, with the test in the place of the proxy."""

from typing import Any

from harness.client import Reply
from harness.heartwatch import Heartwatch
from harness.services.paging import step

SECRET = "the-secret-of-the-proxy"
TENANTS = ("data", "web", "shop")


def company(hook: str) -> dict[str, Any]:
    """Three tenants, each with a rotation. A group is named for its grant, such as `web-admin`."""
    roles = ("read", "responder", "admin")
    grants = [{"group": f"all-{role}", "role": role} for role in roles]
    grants += [
        {"group": f"{t}-{role}", "role": role, "tenant": t} for t in TENANTS for role in roles
    ]
    members = {team: [f"{team}-phone-1", f"{team}-phone-2"] for team in ("ops", *TENANTS)}
    turns = {"every": "1w", "from": "2024-01-01 09:00", "timezone": "Europe/Berlin"}
    return {
        "sign_in": {"secret": SECRET, "grants": grants},
        "tokens": [{"token": "operator", "role": "admin", "name": "operator"}],
        "receivers": {
            name: {"type": "webhook", "url": hook} for team in members.values() for name in team
        },
        "rotations": {team: {"members": names} | turns for team, names in members.items()},
        "agents": [{"match": "both", "escalation": "none"}],
        "tenants": {
            t: {"agents": [f"{t}-*", "both"], "escalation": [step(t)], "receivers": [t]}
            for t in TENANTS
        },
    }


class Person:
    def __init__(self, server: Heartwatch, *groups: str, user: str = "dba@example.org") -> None:
        self.server = server
        self.headers = {
            "Authorization": f"Bearer {SECRET}",
            "X-Forwarded-Email": user,
            "X-Forwarded-Groups": ",".join(groups),
        }

    def request(self, method: str, path: str, body: object = None) -> Reply:
        return self.server.request(method, path, body, headers=self.headers)

    def do(self, method: str, path: str, body: object = None) -> Reply:
        """A request that must succeed."""
        reply = self.request(method, path, body)
        assert reply.status < 300, (method, path, reply.text)
        return reply

    def get(self, path: str) -> Any:
        return self.do("GET", path).json
