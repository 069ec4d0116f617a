"""Every interface at each size, to show that nothing grows faster than its job."""

import json
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bench.measure import (
    BATCH,
    agent_id,
    duration,
    fetch_seconds,
    fleet,
    median_of,
    peak_megabytes,
    print_heading,
    print_row,
    scratch_lab,
    seconds_of,
    wrk,
)
from harness.heartwatch import BINARY, Heartwatch, environment
from harness.lab import Lab

Rows = Iterator[tuple[str, str]]

QUIET = {"defaults": {"threshold": "1h"}}
TOKEN = "an-admin-token-of-the-usual-length"
TOKENS = {
    "tenants": {"small": {"agents": "agent-00000*"}},
    "tokens": [
        {"token": TOKEN, "role": "admin"},
        {"token": "tenant-token", "role": "read", "tenant": "small"},
    ],
}


def timed(work: Callable[[], object], rounds: int = 1) -> str:
    return duration(median_of(rounds, lambda: seconds_of(work)))


def run(*arguments: object) -> None:
    command = [str(BINARY), *map(str, arguments)]
    subprocess.run(command, env=environment(), stdout=subprocess.DEVNULL, check=True)


def reload(server: Heartwatch, config: dict[str, Any] | str) -> None:
    reply = server.reload(config)
    assert reply.status == 200, reply.text


def fetched(server: Heartwatch, path: str, *headers: str) -> str:
    return duration(median_of(3, lambda: fetch_seconds(server.port, path, *headers)))


def ingest(server: Heartwatch, size: int) -> Rows:
    def rate(interface: str, header: str = "", per_request: int = 1) -> str:
        return f"{wrk(server.port, interface, size, 3, header).rate * per_request:,.0f}/s"

    packets = fleet(size)
    yield "Registering the fleet in batches", timed(lambda: server.beat_all(packets))
    yield "Single heartbeats", rate("single")
    yield "With a connection per request", rate("single", "Connection: close")
    yield "Batched heartbeats", rate("batch", per_request=BATCH)
    yield "Ping URLs", rate("ping")
    reload(server, QUIET | TOKENS)
    yield "Single heartbeats with a token", rate("single", f"Authorization: Bearer {TOKEN}")
    tenant = "Authorization: Bearer tenant-token"
    yield "Scrape by a tenant of 100 agents", fetched(server, "/metrics", tenant)
    server.token = TOKEN
    reload(server, QUIET)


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


def runs(lab: Lab, size: int) -> Rows:
    """As many runs, 100 for each job, of which the last fails."""
    server = lab.serve()
    jobs = max(size // 100, 1)
    for turn in range(100):
        start: dict[str, Any] = {"type": "run-started"}
        finish = {"type": "run-finished", "exit_code": turn // 99, "values": {"rows": turn}}
        server.beat_all(
            [
                {"agent_id": agent_id(n), "run_id": str(turn), **report}
                for n in range(jobs)
                for report in (start, finish)
            ]
        )
    yield "A page of as many runs", fetched(server, f"/api/agents/{agent_id(jobs // 2)}/runs")
    yield "A report on their jobs, of 100 runs each", fetched(server, "/api/report?limit=10000")
    yield "As CSV", fetched(server, "/api/report?format=csv")
    server.stop()


def outputs(lab: Lab, size: int) -> Rows:
    """This stops at 20,000."""
    server = lab.serve()
    finish = {"type": "run-finished", "output": "a line of output\n" * 600}
    jobs = [{"agent_id": agent_id(n), **finish} for n in range(min(size, 20_000))]
    for first in range(0, len(jobs), 90):
        server.beat_all(jobs[first : first + 90])
    assert server.process
    peak = f"{peak_megabytes(server.process.pid):,.0f} MB"
    yield "Peak memory with 10 kB of output each, up to 20,000", peak
    server.stop()


def simulate(directory: Path, size: int) -> Rows:
    chance = random.Random(size)
    timeline = directory / "timeline.jsonl"
    with timeline.open("w") as lines:
        for number in range(size):
            agent = agent_id(chance.randrange(1000))
            print(json.dumps({"at": 1.8e9 + number / 10, "agent_id": agent}), file=lines)
    yield "`simulate`, as many lines", timed(lambda: run("simulate", timeline))


def files(lab: Lab, size: int) -> Rows:
    """These two stop at 10,000."""
    if size > 10_000:
        return
    entries = (f"- {{id: {agent_id(n)}, cron: '{n % 60} 3 * * *', key: k{n}}}" for n in range(size))
    text = "agents:\n" + "\n".join(entries)
    server = lab.serve(text)
    yield "`check-config`, as many entries", timed(lambda: run("check-config", server.config_file))
    yield "Their reload", timed(lambda: reload(server, text), 3)

    spool = lab.new_directory("spool")
    for packet in fleet(size):
        (spool / f"{packet['agent_id']}.json").write_text(json.dumps(packet))
    reader = lab.prepare({"spool_dirs": [str(spool)]})
    yield "Start with as many packet files", timed(reader.start)
    assert reader.agent(agent_id(size - 1))["lastHeartbeatAt"]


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
        server.stop()
        yield from history(lab, size)
        yield from runs(lab, size)
        yield from outputs(lab, size)
        yield from simulate(lab.directory, size)
        yield from files(lab, size)


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [100, 10_000, 1_000_000]
    columns = [dict(measure(size)) for size in sizes]
    print_heading("Agents", *(f"{size:,}" for size in sizes))
    for work in columns[0]:
        print_row(work, *(column.get(work, "") for column in columns))


if __name__ == "__main__":
    main()
