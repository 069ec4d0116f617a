"""What the fault tests share: a receiver to page, agents that keep beating, and their outcome."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from harness.client import Reply
from harness.fake import Fake
from harness.heartwatch import Heartwatch
from harness.wait import eventually


class Pager(Fake):
    """A webhook receiver."""

    @property
    def receiver(self) -> dict[str, str]:
        return {"type": "webhook", "url": self.url}

    def config(self, /, **settings: Any) -> dict[str, Any]:
        return {"receivers": {"pager": self.receiver}} | settings

    def about(self, agent: str) -> list[Any]:
        return [body for request in self.taken if (body := request.json)["agentId"] == agent]

    def notices(self, agent: str) -> list[str]:
        return [body["notification"] for body in self.about(agent)]

    def expect(self, agent: str, *notices: str) -> None:
        eventually(lambda: len(self.about(agent)) >= len(notices), f"{notices} for {agent}", 60)
        assert self.notices(agent) == list(notices)


def post(server: Heartwatch, packets: object) -> Reply:
    """For heartbeats that may be refused."""
    return server.request("POST", "/api/heartbeats", packets)


def assert_limit(reply: Reply, words: str) -> None:
    assert (reply.status, reply.json["code"]) == (400, "limit-reached"), reply.text
    assert words in reply.text


def went_down(server: Heartwatch) -> list[str]:
    return [event["agentId"] for event in server.events() if event["type"] == "AGENT_DOWN"]


def queued(server: Heartwatch) -> list[Any]:
    return list(server.get("/api/notifications?state=queued").json["notifications"])


def await_empty_queue(server: Heartwatch) -> None:
    eventually(lambda: not queued(server), "the queue to empty", 120)


@contextmanager
def repeating(action: Callable[[], object], pause: float = 0.2) -> Iterator[None]:
    """Runs `action` again and again in the background. If it raises, the test fails."""
    done = threading.Event()

    def repeat() -> None:
        action()
        while not done.wait(pause):
            action()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(repeat)
        try:
            yield
        finally:
            done.set()
        running.result()


@contextmanager
def beating(server: Heartwatch, agent: str) -> Iterator[None]:
    """A healthy agent: it goes on whatever it is answered."""
    server.beat(agent)
    with repeating(lambda: post(server, {"agent_id": agent})):
        yield
