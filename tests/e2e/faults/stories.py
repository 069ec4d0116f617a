"""A load whose every acknowledged request is checked afterwards. HEARTWATCH_SEED chooses it."""

import http.client
import itertools
import os
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from e2e.faults.watch import Pager, await_empty_queue, repeating
from harness.client import Reply
from harness.heartwatch import Heartwatch
from harness.wait import eventually

SEED = int(os.environ.get("HEARTWATCH_SEED", 1))
CLIENTS = 4


class Clients:
    """Each story is about a new agent. It repeats a request only until that is acknowledged, and
    notes what must be true ever after."""

    def __init__(self, server: Heartwatch) -> None:
        self.server = server
        self.views: dict[str, dict[str, object]] = {}
        self.events: dict[str, list[str]] = {}
        self.silences: dict[int, str] = {}
        self._random = random.Random(SEED)
        self._numbers = itertools.count()

    @contextmanager
    def busy(self, pause: float = 0.005) -> Iterator[None]:
        with ExitStack() as load:
            for _ in range(CLIENTS):
                load.enter_context(repeating(self.tell_a_story, pause))
            yield

    def await_progress(self, stories: int = 1) -> None:
        told = len(self.views)
        eventually(lambda: len(self.views) >= told + stories, "the load to resume", 120)

    def tell_a_story(self) -> None:
        stories: list[Callable[[str], None]]
        stories = [self.restart, self.degrade, self.acknowledge, self.recover, self.silence]
        story = self._random.choice(stories)
        story(f"{story.__name__}-{next(self._numbers)}")

    def restart(self, agent: str) -> None:
        for boot in ("first", "second"):
            self._beat(agent, type="started", boot_id=boot)
        self.views[agent] = {"restartsInWindow": 2}

    def degrade(self, agent: str) -> None:
        self._beat(agent)
        self._beat(agent, status="degraded", consecutive_failures=2)
        self.views[agent] = {"reportedStatus": "degraded", "consecutiveFailures": 2}

    def acknowledge(self, agent: str) -> None:
        self._beat(agent, status="failed")
        self._insist(f"/api/agents/{agent}/ack")
        self.views[agent] = {"reportedStatus": "failed", "acknowledged": True}
        self.events[agent] = ["AGENT_DOWN", "AGENT_ACKNOWLEDGED"]

    def recover(self, agent: str) -> None:
        self._beat(agent, status="failed")
        self._beat(agent)
        self.views[agent] = {"reportedStatus": "healthy", "alert": None}
        self.events[agent] = ["AGENT_DOWN", "AGENT_RECOVERED"]

    def silence(self, agent: str) -> None:
        silence = self._insist("/api/silences", {"match": agent, "duration": "1d"}).json
        assert self.silences.setdefault(silence["id"], agent) == agent
        self._beat(agent, status="failed")
        self.views[agent] = {"reportedStatus": "failed", "silenced": True}
        self.events[agent] = ["AGENT_DOWN"]

    def _beat(self, agent: str, **fields: object) -> None:
        self._insist("/api/heartbeats", fields | {"agent_id": agent})

    def _insist(self, path: str, body: object = None) -> Reply:
        def answered() -> Reply | None:
            with suppress(OSError, http.client.HTTPException):
                reply = self.server.request("POST", path, body, self.server.token)
                return None if reply.status in (502, 503, 504) else reply
            return None

        reply = eventually(answered, f"an answer to {path}", 120)
        assert reply.status == 200, reply.text
        return reply


def everything(server: Heartwatch, listing: str) -> list[Any]:
    """The whole of a listing, apart from heartwatch's own crash loop."""
    items, cursor = [], ""
    while cursor is not None:
        page = server.get(f"/api/{listing}?after={cursor}").json
        items += page[listing]
        cursor = page["next"]
    return [item for item in items if item["agentId"] != "heartwatch"]


def check_nothing_is_lost(
    server: Heartwatch, clients: Clients, pager: Pager, repeats: bool = False
) -> None:
    """With `repeats`, a leader has paged from memory and been replaced, so the next may page again."""
    agents = {
        view["agentId"]: view | (view["alert"] or {}) for view in everything(server, "agents")
    }
    for agent, expected in clients.views.items():
        assert {key: agents[agent][key] for key in expected} == expected, agent
    silences = server.get("/api/silences").json["silences"]
    assert clients.silences.items() <= {(each["id"], each["match"]) for each in silences}

    # A kill may repeat a message whose answer it cut off, but under the same key.
    await_empty_queue(server)
    notices = defaultdict(list)
    for body in {each.headers["Idempotency-Key"]: each.json for each in pager.taken}.values():
        notices[body["agentId"]].append(body["notification"])
    owed = {"acknowledge": ["down"], "recover": ["down", "recovered"]}
    sent = everything(server, "notifications")
    postponed = {each["agentId"] for each in sent if each["state"] == "postponed"}
    assert all(agent.startswith("acknowledge") for agent in postponed)
    for agent in clients.views.keys() - postponed:
        told = list(dict.fromkeys(notices[agent])) if repeats else notices[agent]
        assert told == owed.get(agent.split("-")[0], []), agent

    events = defaultdict(list)
    for event in everything(server, "events"):
        events[event["agentId"]].append(event["type"])
    for agent in events.keys() | clients.events.keys():
        story = clients.events.get(agent, [])
        # An incident that is handed over after the leader's own has ended is on record too.
        paged_by_both = repeats and notices[agent].count("down") == 2
        twice = paged_by_both and story[-1:] == ["AGENT_RECOVERED"] and events[agent] == story * 2
        assert events[agent] == story or twice, f"{agent} has {events[agent]}"
