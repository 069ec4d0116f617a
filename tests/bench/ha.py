"""heartwatch on PostgreSQL beside SQLite, through a follower, and changing its leader."""

import signal
import statistics
import time

from bench.measure import duration, fleet, median_of, print_heading, print_row, scratch_lab
from bench.measure import seconds_of, wrk
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.postgres import Postgres, url_of
from harness.wait import eventually

ROUNDS = 5
DEFAULTS = {"threshold": "1h"}
DURABLE = {"fsync": "on", "shared_buffers": "128MB"}  # PostgreSQL's own defaults.


def pair(lab: Lab, postgres: Postgres) -> list[Heartwatch]:
    config = {"defaults": DEFAULTS, "database_url": url_of(postgres.new_database(), postgres.port)}
    return [lab.serve(config).await_ready() for _ in range(2)]


def rates(postgres: Postgres, name: str, interface: str, agents: int) -> None:
    with scratch_lab() as lab:
        servers = [lab.serve({"defaults": DEFAULTS}), *pair(lab, postgres)]
        for server in servers[:2]:
            server.beat_all(fleet(agents))
        rounds = [
            [wrk(each.port, interface, agents).rate for each in servers] for _ in range(ROUNDS)
        ]
    alone, leader, follower = (statistics.median(each[n] for each in rounds) for n in range(3))
    print_row(name, f"{alone:,.0f}", f"{leader:,.0f}", f"{leader / alone:.0%}", f"{follower:,.0f}")


def changes_of_leader(postgres: Postgres, agents: int) -> None:
    with scratch_lab() as lab:
        servers = pair(lab, postgres)
        servers[0].beat_all(fleet(agents))

        def change(number: int) -> float:
            leader, follower = servers
            began = time.perf_counter()
            leader.send_signal(number)
            eventually(
                lambda: follower.log.count("this instance leads") > terms[follower], "a leader"
            )
            follower.beat("probe", message=str(began))
            took = time.perf_counter() - began
            terms[follower] += 1
            leader.kill()
            leader.start().await_ready()
            servers.reverse()
            time.sleep(2)
            return took

        terms = {servers[0]: 1, servers[1]: 0}
        for name, number in (
            ("SIGTERM", signal.SIGTERM),
            ("kill -9", signal.SIGKILL),
            ("SIGSTOP", signal.SIGSTOP),
        ):
            times = [change(number) for _ in range(ROUNDS)]
            print_row(name, duration(statistics.median(times)), duration(max(times)))
        report = median_of(3, lambda: seconds_of(lambda: servers[0].get("/api/report?limit=1000")))
        print(f"\nA report on 1,000 agents: {duration(report)}")


def main() -> None:
    with Postgres(**DURABLE) as postgres:
        print_heading("A second", "SQLite", "To the leader", "Ratio", "Through a follower")
        rates(postgres, "Plain heartbeats, 10,000 agents", "single", 10_000)
        rates(postgres, "Plain heartbeats, 100,000 agents", "single", 100_000)
        rates(postgres, "Finished runs, 1,000 jobs", "run", 1000)
        print()
        print_heading("Until the next leader stores a report, 100,000 agents", "Median", "Slowest")
        changes_of_leader(postgres, 100_000)


if __name__ == "__main__":
    main()
