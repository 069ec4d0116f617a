"""Idle, slow and numerous clients neither keep heartbeats out nor cause a false page."""

import json
import resource
import select
import socket
from collections.abc import Iterable
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPResponse

import pytest

from e2e.faults.disk import BadDisk
from e2e.faults.watch import Pager, beating, repeating, went_down
from harness.client import Reply
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import eventually

THREADS = 1000
MOST_READS = 16
MOST_WAITING = 800
POST = b"POST /api/heartbeats HTTP/1.1\r\nHost: 127.0.0.1\r\n"


@pytest.fixture(autouse=True)
def many_files() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def heartbeat(agent: str) -> bytes:
    body = json.dumps({"agent_id": agent}).encode()
    return POST + b"Content-Length: %d\r\n\r\n" % len(body) + body


def connect(lab: Lab, server: Heartwatch, opening: bytes = b"") -> socket.socket:
    client = lab.enter_context(socket.socket())
    client.settimeout(60)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)  # So that not reading blocks.
    client.connect(("127.0.0.1", server.port))
    client.sendall(opening)
    return client


def reply_to(client: socket.socket) -> Reply:
    with HTTPResponse(client) as response:
        response.begin()
        return Reply(response.status, response.headers, response.read())


def count_closed(clients: Iterable[socket.socket]) -> int:
    poll = select.poll()
    for client in clients:
        poll.register(client, select.POLLRDHUP)
    return len(poll.poll(0))


def test_idle_and_dripping_clients_hold_up_no_heartbeat_and_are_cut_off(lab: Lab) -> None:
    server = lab.serve()
    openings = [
        POST + b"X-Slow: ",
        POST + b"Content-Length: 100000\r\n\r\n",
        POST + b"Transfer-Encoding: chunked\r\n\r\nffff\r\n",
        POST + b"Transfer-Encoding: chunked\r\n\r\n",
        POST + b"Content-Length: 9000000\r\n\r\n",  # Refused, and then discarded.
        POST.replace(b"heartbeats", b"typo") + b"Transfer-Encoding: chunked\r\n\r\nffff\r\n",
    ]
    idle = [connect(lab, server) for _ in range(100)]
    dripping = [connect(lab, server, opening) for opening in openings for _ in range(50)]

    def drip() -> None:
        for client in dripping:
            with suppress(OSError):
                client.send(b"0")

    with repeating(drip):
        server.beat("etl")
        assert count_closed(idle) == 0, "the heartbeat waited for a thread to come free"
        eventually(lambda: count_closed(idle + dripping) == 400, "all to be cut off", 60)
    assert server.metrics()['heartwatch_heartbeats_total{result="accepted"}'] == 1


def test_five_thousand_keep_alive_clients_are_all_served(lab: Lab) -> None:
    server = lab.serve()
    clients = {
        f"agent-{n}": lab.enter_context(closing(HTTPConnection("127.0.0.1", server.port, 60)))
        for n in range(5000)
    }
    for _ in range(2):
        # All ask before any reads. Each keeps its connection for as long as heartwatch lets it.
        for agent, client in clients.items():
            client.request("POST", "/api/heartbeats", json.dumps({"agent_id": agent}))
        for client in clients.values():
            response = client.getresponse()
            assert json.load(response)["accepted"] == 1
            assert response.status == 200 or response.headers["Retry-After"]
        assert any(client.sock for client in clients.values())
    assert server.metrics()['heartwatch_heartbeats_total{result="accepted"}'] == 10_000


def test_too_many_scrapes_are_refused_and_heartbeats_are_not(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(agents=[{"match": "watched-*", "threshold": "3s"}]))
    # An exposition too large for the kernel's buffers, so a scraper that does not read stays.
    server.beat_all([{"agent_id": f"{n:0200}"} for n in range(5000)])
    with beating(server, "watched-alive"):
        server.beat("watched-dead")
        scrape = b"GET /metrics HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"
        scrapers = [connect(lab, server, scrape) for _ in range(MOST_READS + 4)]
        refused = [each for each in scrapers if b" 503" in each.recv(12, socket.MSG_PEEK)]
        assert len(refused) == 4
        for reply in (*map(reply_to, refused), server.request("GET", "/api/agents")):
            assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
        server.beat("newcomer")
        pager.expect("watched-dead", "down")

        for scraper in scrapers:
            scraper.close()
        eventually(lambda: server.request("GET", "/api/events").status == 200, "a free turn")
        assert went_down(server) == ["watched-dead"]


def test_too_many_heartbeats_waiting_for_the_disk_are_refused_but_count(lab: Lab) -> None:
    disk = BadDisk(lab, "")
    server = disk.server
    sent: set[str] = set()

    # On a busy machine the store can be found stalled before they have all arrived.
    def overloaded() -> bool:
        agents = [f"agent-{len(sent) + n}" for n in range(MOST_WAITING + 100)]
        sent.update(agents)
        clients = [connect(lab, server, heartbeat(agent)[:-1]) for agent in agents]
        with disk.being("stalled"):
            for client in clients:
                client.sendall(b"}")
            replies = [reply_to(client) for client in clients]
        for client, reply in zip(clients, replies):
            client.close()
            assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
            assert reply.json["accepted"] == 1
        eventually(lambda: server.metrics()["heartwatch_store_healthy"], "the store to work")
        return any("overloaded" in reply.text for reply in replies)

    eventually(overloaded, "a refusal for overload", 60)
    assert server.stop() == 0
    listed = server.start().get("/api/agents?limit=10000").json["agents"]
    heard = {view["agentId"] for view in listed if view["state"] == "up"}
    assert heard >= sent


@pytest.mark.parametrize(
    "opening", [b"", POST + b"Content-Length: 100\r\n\r\n"], ids=["idle", "stuck"]
)
def test_more_silent_clients_than_threads_cause_no_false_page(lab: Lab, opening: bytes) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(defaults={"threshold": "3s"}))
    with beating(server, "alive"):
        server.beat("dead")
        for _ in range(THREADS + 200):
            connect(lab, server, opening)
        pager.expect("dead", "down")
        assert went_down(server) == ["dead"]
    assert "every connection is held" in server.log
