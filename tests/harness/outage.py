"""A whole fleet that falls silent while every receiver fails, and then comes back."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from harness.fake import Answer, Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import eventually

BATCH = 2000
PATIENCE = 600  # Seconds for a phase, at any size.


@dataclass
class Shape:
    id_format: str
    labels: dict[str, str]
    receivers: list[str]  # Their types.
    cut_off: bool  # Nobody else reports, so that all are behind heartwatch's own incident.


PLAIN = Shape("pod-{}", {}, ["webhook"], cut_off=True)
HEAVY = Shape(
    "production.checkout-service.7d9f8b6c5d-{:07d}",
    {"team": "payments", "environment": "production", "region": "eu-central-1"},
    ["webhook", "alertmanager", "slack"],
    cut_off=False,
)


def _store(server: Heartwatch, path: str, body: object) -> None:
    """The answer is a 503 while the store is busy with a large batch."""

    def stored() -> bool:
        reply = server.request("POST", path, body)
        assert reply.status in (200, 201, 503), reply.text
        return reply.status != 503

    eventually(stored, "the store to catch up", PATIENCE)


class Outage:
    """Each method is one phase, and returns when the server has stored it."""

    def __init__(self, lab: Lab, shape: Shape, agents: int) -> None:
        self._shape = shape
        self._ids = [shape.id_format.format(number) for number in range(agents)]
        self.receiver = lab.fake(Fake())
        self.receiver.script = lambda _: Answer(503)

    def config(self, threshold: str) -> dict[str, Any]:
        url = self.receiver.url
        return {
            "max_agents": len(self._ids) + 1,
            "defaults": {"threshold": threshold, "labels": self._shape.labels},
            "agents": [{"match": "survivor", "threshold": "1h"}],
            "receivers": {
                kind: {"type": kind, "urls" if kind == "alertmanager" else "url": url}
                for kind in self._shape.receivers
            },
        }

    def register(self, server: Heartwatch) -> None:
        self._report(server)
        if not self._shape.cut_off:
            server.beat("survivor")

    def fall_silent(self, server: Heartwatch) -> None:
        """For a server that has just been started with a short threshold."""
        with self._survivor(server):
            self._await_down(server, len(self._ids) + self._shape.cut_off)

    def recover(self, server: Heartwatch) -> None:
        self._report(server, snooze="1h")
        self._await_down(server, 0)

    def _report(self, server: Heartwatch, **fields: str) -> None:
        for first in range(0, len(self._ids), BATCH):
            packets = [{"agent_id": agent} | fields for agent in self._ids[first : first + BATCH]]
            _store(server, "/api/heartbeats", packets)

    def _await_down(self, server: Heartwatch, count: int) -> None:
        def reached() -> bool:
            time.sleep(len(self._ids) / 500_000)  # A summary is a pass over the fleet.
            return bool(server.get("/api/summary").json["states"]["down"] == count)

        eventually(reached, f"{count} agents to be down", PATIENCE)
        # This changes nothing, and is answered once all before it is stored.
        _store(server, f"/api/agents/{self._ids[0]}/resume", None)

    @contextmanager
    def _survivor(self, server: Heartwatch) -> Iterator[None]:
        done = threading.Event()

        def beat() -> None:
            while not self._shape.cut_off and not done.wait(0.05):
                with suppress(OSError):
                    server.request("POST", "/api/heartbeats", {"agent_id": "survivor"})

        thread = threading.Thread(target=beat)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
