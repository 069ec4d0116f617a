"""Idle, slow and numerous clients neither keep heartbeats out nor cause a false page."""

import json
import os
import re
import resource
import select
import socket
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPResponse, ResponseNotReady
from pathlib import Path

import pytest

from e2e.faults.disk import BadDisk
from e2e.faults.watch import Pager, beating, repeating, went_down
from harness.client import Reply
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import eventually

MOST_READS = 16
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

    def ask(agent: str) -> None:
        clients[agent].request("POST", "/api/heartbeats", json.dumps({"agent_id": agent}))

    def answer_to(agent: str) -> HTTPResponse:
        """As real clients do, it asks again if a kept connection turns out to have been closed."""
        try:
            return clients[agent].getresponse()
        except (ConnectionError, ResponseNotReady):
            clients[agent].close()
            ask(agent)
            return clients[agent].getresponse()

    for _ in range(2):
        # All ask before any reads. Each keeps its connection for as long as heartwatch lets it.
        for agent in clients:
            with suppress(ConnectionError):
                ask(agent)
        for agent in clients:
            response = answer_to(agent)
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


def test_heartbeats_that_wait_for_a_stalled_disk_are_refused_but_count(lab: Lab) -> None:
    disk = BadDisk(lab, "")
    server = disk.server
    sent = {f"agent-{n}" for n in range(900)}
    clients = [connect(lab, server, heartbeat(agent)[:-1]) for agent in sent]
    with disk.being("stalled"):
        for client in clients:
            client.sendall(b"}")
        replies = [reply_to(client) for client in clients]
    for reply in replies:
        assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
        assert reply.json["accepted"] == 1
    eventually(lambda: server.metrics()["heartwatch_store_healthy"], "the store to work")
    assert server.stop() == 0
    listed = server.start().get("/api/agents?limit=10000").json["agents"]
    heard = {view["agentId"] for view in listed if view["state"] == "up"}
    assert heard >= sent


@pytest.mark.parametrize(
    "opening", [b"", POST + b"Content-Length: 100\r\n\r\n"], ids=["idle", "stuck"]
)
def test_more_silent_clients_than_threads_cause_no_false_page(lab: Lab, opening: bytes) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(defaults={"threshold": "3s"}, max_connections=200))
    with beating(server, "alive"):
        server.beat("dead")
        for _ in range(240):
            connect(lab, server, opening)
        pager.expect("dead", "down")
        assert went_down(server) == ["dead"]
    assert "every connection is held" in server.log


def threads_of(server: Heartwatch) -> int:
    assert server.process
    return len(list(Path(f"/proc/{server.process.pid}/task").iterdir()))


def test_threads_start_as_connections_come(lab: Lab) -> None:
    server = lab.serve()
    server.beat("etl")
    assert threads_of(server) < 40
    clients = [connect(lab, server, heartbeat("etl")) for _ in range(900)]
    assert {reply_to(client).headers["Connection"] for client in clients} == {"keep-alive"}
    assert 900 < threads_of(server) < 1300


def test_clients_that_slow_links_leave_waiting_are_not_paged(lab: Lab) -> None:
    """Requests get in all the time, but later than a client waits."""
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(defaults={"threshold": "5s"}, max_connections=16))
    ended = time.monotonic() + 10

    def impatient() -> None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", server.port), 1) as client:
            client.sendall(
                heartbeat("alive").replace(b"\r\n", b"\r\nExpect: 100-continue\r\n", 1)[:-1]
            )
            client.recv(100)
            client.sendall(b"}")

    def slow(_: int) -> None:
        while time.monotonic() < ended:
            with socket.create_connection(("127.0.0.1", server.port), 60) as client:
                client.sendall(POST + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
                client.recv(100)
                time.sleep(0.4)

    with repeating(impatient):
        server.beat_all([{"agent_id": "alive"}, {"agent_id": "dead"}])
        with ThreadPoolExecutor(120) as crowd:
            list(crowd.map(slow, range(120)))
        pager.expect("dead", "down")
        assert went_down(server) == ["dead"]


def test_a_body_may_pause_for_longer_than_the_headers_may_take(lab: Lab) -> None:
    client = connect(lab, lab.serve(), heartbeat("etl")[:-1])
    time.sleep(6.5)
    client.sendall(b"}")
    assert reply_to(client).status == 200


def test_a_page_goes_out_while_clients_want_more_descriptors_than_there_are(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = lab.prepare(pager.config()).start(prefix=("prlimit", "--nofile=256"))
    failure = b'{"agent_id": "etl", "status": "failed"}'
    first = connect(lab, server, POST + b"Content-Length: %d\r\n\r\n" % len(failure))
    crowd = [connect(lab, server, heartbeat("slow")[:-1]) for _ in range(1000)]
    eventually(lambda: "every connection is held" in server.log, "the pool to fill")
    first.sendall(failure)
    pager.expect("etl", "down")
    assert count_closed(crowd) == 0
    assert not re.search("(?i)too many open files|: retry", server.log)
    for client in crowd:
        client.close()


def test_under_a_limit_on_tasks_it_starts_and_keeps_room_to_page(lab: Lab) -> None:
    """The limit is a user's and does not bind root, so the server gets a user of its own."""
    pager = lab.fake(Pager())
    config = pager.config(agents=[{"id": "etl", "log_command": ["echo", "its logs"]}])
    config = json.loads(json.dumps(config).replace("127.0.0.1", "localhost"))
    config["receivers"]["tickets"] = {"type": "directory", "path": "tickets"}
    server = lab.prepare(config)
    user = ("unshare", "--user", "--map-current-user")
    if os.geteuid() == 0:
        user = (
            "setpriv",
            f"--ruid={100_000 + os.getpid()}",
            "--bounding-set=-sys_resource,-sys_admin",
        )
    server.start(prefix=(*user, "prlimit", "--nproc=128"))
    crowd = [connect(lab, server, heartbeat("kept")) for _ in range(200)]
    server.beat("etl", status="failed")
    pager.expect("etl", "down")
    tickets = server.directory / "tickets"
    eventually(lambda: any("its logs" in f.read_text() for f in tickets.glob("*.md")), "the ticket")
    assert "the limit on tasks leaves room for only" in server.log
    assert {reply_to(client).status for client in crowd} == {200}


def test_a_gap_that_does_not_end_is_paged(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(max_connections=8, self={"interval": "500ms"}))
    crowd = [connect(lab, server, heartbeat("stuck")[:-1]) for _ in range(100)]
    pager.expect("heartwatch", "down")
    assert "overloaded" in pager.about("heartwatch")[0]["text"]
    for client in crowd:
        client.close()
    pager.expect("heartwatch", "down", "recovered")
