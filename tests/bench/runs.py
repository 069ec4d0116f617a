"""What jobs send, beside the last release: pings, outputs and batches of runs."""

import statistics
from collections.abc import Callable
from pathlib import Path

from bench.measure import agent_id, bytes_written, duration, print_heading, print_row
from bench.measure import scratch_lab, seconds_of, wrk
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


def written_by(server: Heartwatch, work: Callable[[], object]) -> int:
    """With all that it puts off: a clean stop leaves nothing to write."""
    before = bytes_written(server)
    work()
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
        return seconds_of(lambda: send_runs(server, JOBS)) + seconds_of(server.stop)

    old, new = map(seconds, binaries)
    print_row("A million runs in batches", duration(old), duration(new), f"{old / new:.2f}x")


def main() -> None:
    binaries = [last_release.build() / "heartwatch", BINARY]
    print_heading("Work", last_release.VERSION, "This build", "Better by")
    for shape in (pings, outputs, batches):
        with scratch_lab() as lab:
            shape(lab, binaries)


if __name__ == "__main__":
    main()
