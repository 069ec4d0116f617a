"""This build beside the last release: what jobs send, and the work on a large fleet."""

import statistics
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

from bench.measure import agent_id, bytes_written, duration, print_heading, print_row
from bench.measure import BATCH, QUIET, fetch_seconds, fleet, scratch_lab, seconds_of, wrk
from bench.pressure import finish_together
from bench.wide_jobs import RULES, send_runs
from harness import last_release
from harness.heartwatch import BINARY, Config, Heartwatch
from harness.lab import Lab

JOBS = 10_000
ROUNDS = 3
SECONDS = 15  # Long enough for the journal to be folded meanwhile.


def serve(lab: Lab, binary: Path, config: Config) -> Heartwatch:
    server = lab.prepare(config)
    server.binary = binary
    return server.start()


def fold(server: Heartwatch) -> None:
    """A report waits until the whole journal is in the tables."""
    server.get("/api/report?limit=1")


def written_by(server: Heartwatch, work: Callable[[], object]) -> int:
    """With all that it puts off, up to the end of a clean stop."""
    before = bytes_written(server)
    work()
    fold(server)
    return bytes_written(server, stop=True) - before


def pings(lab: Lab, binaries: list[Path]) -> None:
    servers = [serve(lab, binary, {"defaults": {"interval": "1h"}}) for binary in binaries]
    rates: dict[Heartwatch, list[float]] = {server: [] for server in servers}
    written = dict.fromkeys(servers, 0)
    for server in servers:
        server.beat_all([{"agent_id": agent_id(n), "type": "run-finished"} for n in range(JOBS)])
    for server in servers * ROUNDS:
        written[server] += written_by(
            server,
            lambda: rates[server].append(wrk(server.port, "ping", JOBS, SECONDS, clients=256).rate),
        )
        server.start()
    old, new = (statistics.median(each) for each in rates.values())
    print_row("Pings a second", f"{old:,.0f}", f"{new:,.0f}", f"{new / old:.2f}x")
    old, new = (written[server] / sum(rates[server]) / SECONDS / 1000 for server in servers)
    print_row("Written for each", f"{old:.2f} kB", f"{new:.2f} kB", f"{old / new:.2f}x")


def outputs(lab: Lab, binaries: list[Path]) -> None:
    def megabytes(binary: Path) -> float:
        server = serve(lab, binary, {"defaults": {"cron": "0 * * * *"}})
        server.beat_all([{"agent_id": agent_id(n), "type": "run-started"} for n in range(20_000)])
        return written_by(server, lambda: finish_together(server, 20_000, 4)) / 1e6

    old, new = map(megabytes, binaries)
    print_row(
        "Written for 200 MB of outputs", f"{old:.0f} MB", f"{new:.0f} MB", f"{old / new:.2f}x"
    )


def batches(lab: Lab, binaries: list[Path]) -> None:
    def seconds(binary: Path) -> float:
        server = serve(lab, binary, RULES)
        return seconds_of(lambda: send_runs(server, JOBS)) + seconds_of(lambda: fold(server))

    print_times("A million runs in batches", map(seconds, binaries))


def print_times(work: str, times: Iterable[float]) -> None:
    old, new = times
    print_row(work, duration(old), duration(new), f"{old / new:.2f}x")


def client_seconds(server: Heartwatch, *arguments: object) -> float:
    command = [str(server.binary), *map(str, arguments), f"--url={server.url}"]
    return seconds_of(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))


def listings(lab: Lab, binaries: list[Path]) -> None:
    def seconds(binary: Path) -> tuple[float, float]:
        server = serve(lab, binary, QUIET)
        server.beat_all(fleet(999_999))
        times = client_seconds(server, "status"), fetch_seconds(server.port, "/api/v3/checks/")
        server.stop()
        return times

    status, checks = zip(*map(seconds, binaries))
    print_times("`status` among a million agents", status)
    print_times("Healthchecks' list of them", checks)


def declarations(lab: Lab, binaries: list[Path]) -> None:
    file = lab.directory / "jobs.yaml"
    entries = (f"- {{id: {agent_id(n)}, cron: '{n % 60} 3 * * *'}}\n" for n in range(JOBS))
    file.write_text("agents:\n" + "".join(entries))
    servers = (serve(lab, binary, "") for binary in binaries)
    print_times(
        "`declare --from` 10,000",
        (client_seconds(each, "declare", "--from", file) for each in servers),
    )


def heartbeats(lab: Lab, binaries: list[Path]) -> None:
    servers = [serve(lab, binary, QUIET) for binary in binaries]
    for server in servers:
        server.beat_all(fleet(100_000))
    rounds = [[wrk(each.port, "batch", 100_000).rate for each in servers] for _ in range(ROUNDS)]
    old, new = (statistics.median(side) * BATCH for side in zip(*rounds))
    print_row("Batched heartbeats a second", f"{old:,.0f}", f"{new:,.0f}", f"{new / old:.2f}x")


def main() -> None:
    binaries = [last_release.build() / "heartwatch", BINARY]
    print_heading("Work", last_release.VERSION, "This build", "Better by")
    for shape in (pings, outputs, batches, listings, declarations, heartbeats):
        with scratch_lab() as lab:
            shape(lab, binaries)


if __name__ == "__main__":
    main()
