"""Every interface at each size, to show that nothing grows faster than its job."""

import json
import random
from pathlib import Path

from bench import wide_incidents, wide_jobs, wide_setup
from bench.measure import (
    BATCH,
    QUIET,
    Rows,
    agent_id,
    fetched,
    fleet,
    peak_megabytes,
    print_by_size,
    reload,
    run,
    scratch_lab,
    timed,
    wrk,
)
from harness.heartwatch import Heartwatch

TOKEN = "an-admin-token-of-the-usual-length"
TOKENS = {
    "tenants": {"small": {"agents": "agent-00000*"}},
    "tokens": [
        {"token": TOKEN, "role": "admin"},
        {"token": "tenant-token", "role": "read", "tenant": "small"},
    ],
}


def rate(server: Heartwatch, size: int, interface: str, header: str = "") -> str:
    each = BATCH if interface == "batch" else 1
    return f"{wrk(server.port, interface, size, 3, header).rate * each:,.0f}/s"


def ingest(server: Heartwatch, size: int) -> Rows:
    packets = fleet(size)
    yield "Registering the fleet in batches", timed(lambda: server.beat_all(packets))
    yield "Single heartbeats", rate(server, size, "single")
    yield "With a connection per request", rate(server, size, "single", "Connection: close")
    yield "Batched heartbeats", rate(server, size, "batch")


def tokens(server: Heartwatch, size: int) -> Rows:
    """Only a restart takes them away again."""
    reload(server, QUIET | TOKENS)
    admin, tenant = (f"Authorization: Bearer {token}" for token in (TOKEN, "tenant-token"))
    yield "Single heartbeats with a token", rate(server, size, "single", admin)
    yield "Scrape by a tenant of 100 agents", fetched(server, "/metrics", tenant)


def identities(server: Heartwatch, size: int) -> Rows:
    """Of 10,000 agents at most, so that few of the reports are the first of their kind."""
    for work, interface in ("With `instance` and `boot_id`", "replica"), ("Ping URLs", "ping"):
        rate(server, min(size, 10_000), interface)
        yield work, rate(server, min(size, 10_000), interface)


def reads(server: Heartwatch, size: int) -> Rows:
    yield "Scrape", fetched(server, "/metrics")
    yield "Scrape with gzip", fetched(server, "/metrics", "Accept-Encoding: gzip")
    yield "A page of agents", fetched(server, f"/api/agents?limit=100&after={agent_id(size // 2)}")
    yield "Agents filtered by state", fetched(server, "/api/agents?state=down")
    yield "Agents filtered by glob", fetched(server, "/api/agents?match=*999*&limit=100")
    yield "Summary", fetched(server, "/api/summary")


def commands(server: Heartwatch) -> Rows:
    url = f"--url={server.url}"
    yield "`beat`", timed(lambda: run("beat", url, agent_id(1)), 21)
    yield "`run -- true`", timed(lambda: run("run", url, agent_id(1), "--", "true"), 21)
    yield "`status`", timed(lambda: run("status", url))
    server.beat(agent_id(2), status="failed")
    yield "`ack`", timed(lambda: run("ack", url, agent_id(2)))
    yield "`silence`", timed(lambda: run("silence", url, agent_id(2), "1h"))
    yield "`pause`", timed(lambda: run("pause", url, agent_id(3)))
    yield "`resume`", timed(lambda: run("resume", url, agent_id(3)))
    yield "`declare`", timed(lambda: run("declare", url, agent_id(3), "--cron=30 2 * * *"))
    yield "`archive`", timed(lambda: run("archive", url, agent_id(2)))
    copy = server.directory / "copy.db"
    yield "`backup`", timed(lambda: run("backup", "--data-dir", server.data_dir, copy))


def rules(server: Heartwatch) -> Rows:
    shapes = ["agent-{:04d}*", "*-{:04d}99", "*t-{:04d}?1*"]
    globs = [shapes[number % 3].format(number) for number in range(1000)]
    matches = {"agents": [{"match": glob, "max_failures": 5} for glob in globs]}
    yield "Reload with 1,000 `match` entries", timed(lambda: reload(server, QUIET | matches))
    for glob in globs:
        silence = {"match": glob, "duration": "1h"}
        assert server.request("POST", "/api/silences", silence).status == 200
    yield "A page of agents under 1,000 silences", fetched(server, "/api/agents?limit=100")


def simulate(directory: Path, size: int) -> Rows:
    chance = random.Random(size)
    timeline = directory / "timeline.jsonl"
    with timeline.open("w") as lines:
        for number in range(size):
            agent = agent_id(chance.randrange(1000))
            print(json.dumps({"at": 1.8e9 + number / 10, "agent_id": agent}), file=lines)
    yield "`simulate`, as many lines", timed(lambda: run("simulate", timeline))


def measure(size: int) -> Rows:
    with scratch_lab() as lab:
        server = lab.serve(QUIET)
        yield from ingest(server, size)
        yield from reads(server, size)
        yield from commands(server)
        yield from rules(server)
        assert server.process
        yield "Peak memory so far", f"{peak_megabytes(server.process.pid):,.0f} MB"
        server.stop()
        yield "Restart", timed(server.start)
        reload(server, QUIET)
        server.beat_all(fleet(size))  # The first heartbeat after a gap waits for the disk.
        yield from identities(server, size)
        yield from tokens(server, size)
        server.stop()
        yield from simulate(lab.directory, size)
    setup = wide_setup.PARTS if size <= wide_setup.LARGEST else ()
    for part in (*wide_incidents.PARTS, *wide_jobs.PARTS, *setup):
        with scratch_lab() as lab:
            yield from part(lab, size)


if __name__ == "__main__":
    print_by_size("Agents", measure, [100, 10_000, 1_000_000])
