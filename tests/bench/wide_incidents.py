"""For `wide`: events, storms, causes and receivers."""

import time

from bench.measure import QUIET, Rows, agent_id, duration, fetch_seconds, fetched, fleet, run, timed
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.services import EVERY_SERVICE, Discord, Smtp
from harness.wait import eventually

DAY_AND_NIGHT = {
    "hours": {"office": {"from": "09:00", "until": "18:00", "timezone": "Europe/Oslo"}},
    "escalations": {
        "shifts": [
            {"after": "0s", "notify": ["chat"], "during": "office"},
            {"after": "0s", "notify": ["chat"], "outside": "office"},
        ]
    },
}


def history(lab: Lab, size: int) -> Rows:
    server = lab.serve(QUIET)
    agents = min(size // 2, 10_000)
    for turn in range(size // agents):
        status = "healthy" if turn % 2 else "failed"
        server.beat_all([{"agent_id": agent_id(n), "status": status} for n in range(agents)])
    yield "A page of as many events", fetched(server, f"/api/events?limit=100&after={size // 2}")
    yield "One agent's events", fetched(server, f"/api/events?agent={agent_id(7)}")
    yield "`events`", timed(lambda: run("events", f"--url={server.url}"))
    server.stop()
    yield "Restart with as many events", timed(server.start)


def act_on_all(server: Heartwatch, purpose: str, route: str, **more: str) -> None:
    agents = server.get(f"/api/selection?for={purpose}&show=down").json["agents"]
    reply = server.request("POST", route, {"agents": agents, **more})
    assert agents and reply.status == 200, reply.text


def storm(lab: Lab, size: int) -> Rows:
    """A tenth of the fleet fails. All of it depends on one parent."""
    chat, parent = lab.fake(Discord()), agent_id(2)
    defaults = QUIET["defaults"] | {"depends_on": parent, "escalation": "shifts"}
    server = lab.serve(DAY_AND_NIGHT | {"defaults": defaults, "receivers": {"chat": chat.receiver}})
    packets = fleet(size)
    server.beat_all(packets)
    failures = [packet | {"status": "failed"} for packet in packets[::10]]
    yield "A tenth of the fleet fails", timed(lambda: server.beat_all(failures))
    yield "The overview, with a new snapshot", duration(fetch_seconds(server.port, "/api/overview"))
    yield "Searching it", fetched(server, "/api/overview?q=99+reason%3Dfailed")
    yield "A page of notifications", fetched(server, "/api/notifications?limit=100")
    acknowledge = "acknowledge", "/api/acknowledgements"
    yield "Acknowledging them all", timed(lambda: act_on_all(server, *acknowledge))
    silence = "silence", "/api/silences"
    yield "Silencing them all", timed(lambda: act_on_all(server, *silence, duration="1h"))
    yield "Their parent fails", timed(lambda: server.beat(parent, status="failed"))
    yield "They recover", timed(lambda: server.beat_all(packets[::10]))
    assert server.request("DELETE", f"/api/agents/{agent_id(1)}").status == 200
    yield "The archived", fetched(server, "/api/archived")


def receivers(lab: Lab, size: int) -> Rows:
    services = [lab.fake(kind()) for kind in (*EVERY_SERVICE, Smtp)]
    named = {f"r{number}": service.receiver for number, service in enumerate(services)}
    server = lab.serve(QUIET | {"receivers": named})
    server.beat_all(fleet(min(size, 100_000)))
    began = time.perf_counter()
    server.beat(agent_id(7), status="failed")
    eventually(lambda: all(service.messages for service in services), "every page", every=0.001)
    yield f"One page to {len(services)} kinds of receiver", duration(time.perf_counter() - began)


PARTS = (history, storm, receivers)
