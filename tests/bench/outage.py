"""Peak memory and the longest hold of the core's lock, while a whole fleet is down behind failing
receivers. Takes the number of agents, and then any of the names in CASES."""

import sys
from collections.abc import Callable

from bench.lock_holds import longest_hold, timing_locks
from bench.measure import Rows, peak_megabytes, print_heading, print_row, scratch_lab
from harness.heartwatch import Heartwatch
from harness.outage import HEAVY, PATIENCE, PLAIN, Outage, Shape
from harness.postgres import Postgres, url_of
from harness.wait import eventually


def figures(server: Heartwatch) -> str:
    """The peak of this process so far, and the longest hold since the last call."""
    assert server.process
    mebibytes = peak_megabytes(server.process.pid) * 1e6 / 2**20
    return f"{mebibytes:,.0f} MiB; {longest_hold(server)}"


def on_sqlite(shape: Shape, agents: int) -> Rows:
    with scratch_lab() as lab:
        outage = Outage(lab, shape, agents)
        server = lab.serve(outage.config("1h"), timing_locks(lab))
        outage.register(server)
        yield "All are up", figures(server)
        server.kill()
        server.configure(outage.config("2s"))
        outage.fall_silent(server.start())
        server.get("/metrics")
        yield "All are down, and scraped", figures(server)
        server.kill()
        outage.fall_silent(server.start())
        yield "After `kill -9`", figures(server)
        outage.receiver.script = lambda _: None
        outage.receiver.wait_for(10, PATIENCE)
        outage.recover(server)
        yield "The receivers work again, and all recover", figures(server)
        server.kill()


def on_postgres(shape: Shape, agents: int) -> Rows:
    with Postgres() as postgres, scratch_lab() as lab:
        outage = Outage(lab, shape, agents)
        database = postgres.new_database()
        env = timing_locks(lab) | {"HEARTWATCH_DATABASE_URL": url_of(database, postgres.port)}
        leader = lab.serve(outage.config("1h"), env).await_ready()
        outage.register(leader)
        yield "All are up", figures(leader)
        leader.stop()
        leader.configure(outage.config("2s"))
        outage.fall_silent(leader.start().await_ready())
        leader.get("/metrics")
        yield "All are down, and scraped", figures(leader)
        follower = lab.serve(outage.config("2s"), env).await_ready()
        copied = """SELECT 1 FROM heartwatch.members WHERE status LIKE '%"remembers":true%'"""
        eventually(lambda: postgres.sql(copied, database), "its copy", PATIENCE)
        yield "A follower has its copy", figures(follower)
        leader.kill()
        eventually(lambda: "this instance leads" in follower.log, "a leader", PATIENCE)
        outage.fall_silent(follower)
        yield "After `kill -9`", figures(follower)
        outage.receiver.script = lambda _: None
        outage.receiver.wait_for(10, PATIENCE)
        outage.recover(follower)
        yield "The receivers work again, and all recover", figures(follower)
        follower.kill()


CASES: dict[str, tuple[Callable[[Shape, int], Rows], Shape]] = {
    "plain": (on_sqlite, PLAIN),
    "heavy": (on_sqlite, HEAVY),
    "plain-postgresql": (on_postgres, PLAIN),
    "heavy-postgresql": (on_postgres, HEAVY),
}


def main() -> None:
    agents = int(sys.argv[1]) if sys.argv[1:] else 400_000
    for name in sys.argv[2:] or CASES:
        run, shape = CASES[name]
        print_heading(f"{agents:,} agents, {name}", "Peak memory; longest hold of the lock")
        for phase, result in run(shape, agents):
            print_row(phase, result)
        print()


if __name__ == "__main__":
    main()
