"""What real fleets do: idle for days, beat steadily, finish at midnight, sit on slow links."""

import asyncio
import json
import random
import resource
import select
import socket
import time
from collections import Counter
from collections.abc import Awaitable, Callable

from bench.measure import (
    Rows,
    agent_id,
    bytes_written,
    duration,
    fleet,
    peak_megabytes,
    print_heading,
    print_row,
    scratch_lab,
    wrk,
)
from e2e.faults.watch import went_down
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import free_port

DAY = 86_400


def daily_writes(lab: Lab) -> Rows:
    """Each agent beats once a minute, at a moment of its own. The three run side by side."""
    seconds = 180
    servers = {size: lab.serve() for size in (0, 50, 100_000)}
    packets = {size: random.Random(1).sample(fleet(size), size) for size in servers}
    for size, server in servers.items():
        server.beat_all(packets[size])
    time.sleep(2)
    before = {size: bytes_written(server) for size, server in servers.items()}
    began = time.monotonic()
    for tenth in range(seconds * 10):
        for size, server in servers.items():
            first, end = ((tenth % 600 + step) * size // 600 for step in (0, 1))
            server.beat_all(packets[size][first:end])
        time.sleep(max(0.0, began + (tenth + 1) / 10 - time.monotonic()))
    for size, server in servers.items():
        daily = (bytes_written(server) - before[size]) * DAY / (time.monotonic() - began)
        yield f"Written in a day, {size:,} agents", f"{daily / 1e6:,.0f} MB"
        server.stop()


def head_of(body: bytes) -> bytes:
    return b"POST /api/heartbeats HTTP/1.0\r\nContent-Length: %d\r\n\r\n" % len(body)


async def post(server: Heartwatch, packet: dict[str, object], pause: float) -> int:
    """On a connection of its own. The body follows the headers after `pause`."""
    body = json.dumps(packet).encode()
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    try:
        writer.write(head_of(body))
        await asyncio.sleep(pause)
        writer.write(body)
        return int((await reader.read())[9:12])
    finally:
        writer.close()


def for_each(agents: int, spread: float, act: Callable[[int], Awaitable[None]]) -> None:
    """Starts `act` for each agent within `spread` seconds, and waits for them all."""

    async def everyone() -> None:
        began = time.monotonic()
        tasks = []
        for number in range(agents):
            if (wait := began + number * spread / agents - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            tasks.append(asyncio.ensure_future(act(number)))
        await asyncio.gather(*tasks)

    asyncio.run(everyone())


def finish_together(server: Heartwatch, jobs: int, spread: float) -> tuple[float, int]:
    """Each job sends 10 kB of output. Gives the seconds that it took, and how many were refused.

    Without asyncio, which would take longer to send them than heartwatch to store them.
    """
    finish = {
        "type": "run-finished",
        "output": random.Random(1).randbytes(5000).hex("\n", 40)[:10_000],
    }
    bodies = [json.dumps({"agent_id": agent_id(n), **finish}).encode() for n in range(jobs)]

    waiting: dict[int, socket.socket] = {}
    answers: Counter[int] = Counter()
    began = time.monotonic()
    with select.epoll() as readable:
        while bodies or waiting:
            while bodies and (time.monotonic() - began) / spread >= 1 - len(bodies) / jobs:
                client = socket.socket()
                client.connect(("127.0.0.1", server.port))
                client.sendall(head_of(bodies[-1]) + bodies.pop())
                waiting[client.fileno()] = client
                readable.register(client, select.EPOLLIN)
            for descriptor, _ in readable.poll(0.002):
                with waiting.pop(descriptor) as client:
                    answers[int(client.recv(4096)[9:12])] += 1
    return time.monotonic() - began, jobs - answers[200]


def midnight(lab: Lab) -> Rows:
    server = lab.serve({"defaults": {"cron": "0 * * * *"}})
    server.beat_all([{"agent_id": agent_id(n), "type": "run-started"} for n in range(20_000)])
    took, refused = finish_together(server, 20_000, 4)
    yield "20,000 jobs finish within 4 s, with 10 kB each", f"{duration(took)}, {refused} refusals"


def slow_links(lab: Lab) -> Rows:
    """200 of them are on fast links, and give up after 5 s."""
    server = lab.serve({"defaults": {"threshold": "25s"}})

    async def beat_on(number: int) -> None:
        for _ in range(6):
            pause = 0 if number % 50 == 0 else 3
            attempt = asyncio.wait_for(
                post(server, {"agent_id": agent_id(number)}, pause), 5 + pause
            )
            await asyncio.gather(attempt, asyncio.sleep(10), return_exceptions=True)

    for_each(10_000, 10, beat_on)
    assert server.process
    result = f"{len(went_down(server))} paged, {peak_megabytes(server.process.pid):,.0f} MB"
    yield "10,000 agents beat every 10 s, with bodies that take 3 s", result
    server.stop()


def many_receivers(lab: Lab) -> Rows:
    nowhere = f"http://127.0.0.1:{free_port()}"
    names = [f"team{number}" for number in range(3000)]
    server = lab.serve(
        {
            "receivers": {name: {"type": "webhook", "url": f"{nowhere}/{name}"} for name in names},
            "tenants": {name: {"notify": name} for name in names},
        }
    )
    server.beat_all(fleet(1000))
    rates = [wrk(server.port, "single", 1000).rate]
    server.beat("team0::job", status="failed")
    rates.append(wrk(server.port, "single", 1000).rate)
    yield "Heartbeats a second with 3,000 receivers; while a page is stuck", "; ".join(
        f"{rate:,.0f}" for rate in rates
    )
    server.stop()


def main() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    print_heading("Work", "Result")
    for shape in (midnight, slow_links, many_receivers, daily_writes):
        with scratch_lab() as lab:
            for row in shape(lab):
                print_row(*row)


if __name__ == "__main__":
    main()
