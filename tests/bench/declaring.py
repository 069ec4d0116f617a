"""Declaring an agent among many, and starting with many that are declared."""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from bench.measure import (
    Rows,
    agent_id,
    duration,
    fleet,
    median_of,
    peak_megabytes,
    print_by_size,
    scratch_lab,
    seconds_of,
)
from harness.heartwatch import Heartwatch

CLIENTS = 32
ZONES = ("UTC", "Europe/Oslo", "America/New_York")
CONFIG = {"defaults": {"threshold": "1h"}, "max_agents": 2_000_000}


def settings(number: int) -> dict[str, str]:
    """No two are alike, so none can share anything."""
    return {
        "name": f"Job {number}",
        "cron": f"{number % 60} {number % 24} * * *",
        "timezone": ZONES[number % 3],
        "grace": "30m",
    }


def declare_all(server: Heartwatch, size: int) -> None:
    def declare_share(first: int) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        for number in range(first, size, CLIENTS):
            connection.request(
                "PUT", f"/api/agents/{agent_id(number)}", json.dumps(settings(number))
            )
            response = connection.getresponse()
            assert response.read() and response.status == 201

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(declare_share, range(CLIENTS)))


def one_more(server: Heartwatch) -> Rows:
    numbers = count()

    def timed(method: str, path: str, body: dict[str, object], status: int) -> float:
        def call() -> None:
            assert server.request(method, path, body).status == status

        return seconds_of(call)

    def put() -> float:
        return timed("PUT", f"/api/agents/new-{next(numbers)}", {**settings(next(numbers))}, 201)

    def report() -> float:
        packet = {"agent_id": f"new-{next(numbers)}", "declare": {"cron": "7 3 * * *"}}
        return timed("POST", "/api/heartbeats", {**packet}, 200)

    def create() -> float:
        body = {"name": f"New {next(numbers)}", "unique": ["name"]}
        return timed("POST", "/api/v3/checks/", {**body}, 201)

    yield "`PUT` one more", duration(median_of(101, put))
    yield "One more declares itself", duration(median_of(101, report))
    yield "One more check, with `unique`", duration(median_of(101, create))


def measure(size: int) -> Rows:
    with scratch_lab() as lab:
        server = lab.serve(CONFIG)
        declared = min(size, 100_000)
        server.beat_all(fleet(size)[declared:])
        declare_all(server, declared)
        yield from one_more(server)
        yield "Reload", duration(seconds_of(lambda: server.reload(CONFIG)))
        server.stop()
        yield "Restart", duration(seconds_of(server.start))
        assert server.process
        yield "Memory after it", f"{peak_megabytes(server.process.pid):,.0f} MB"


if __name__ == "__main__":
    print_by_size("Agents, of which up to 100,000 are declared", measure, [100, 100_000, 1_000_000])
