"""Many jobs whose schedules have been learned: copies of one that has run nightly for a month."""

import sqlite3
from contextlib import closing

from bench.measure import (
    Rows,
    agent_id,
    duration,
    fetched,
    peak_megabytes,
    print_by_size,
    scratch_lab,
    seconds_of,
    wrk,
)
from harness.heartwatch import Heartwatch
from harness.past import ping_each_morning

TIMES = "heard_at, last_success, progress_at"


def copy_job(server: Heartwatch, size: int) -> None:
    with closing(sqlite3.connect(server.data_dir / "heartwatch.db")) as store, store:
        [(slot, record)] = store.execute("SELECT * FROM agents WHERE record ->> 'id' = 'model'")
        [times] = store.execute(f"SELECT {TIMES} FROM agent_times WHERE slot = ?", [slot])
        for number in range(size):
            copy = record.replace('"model"', f'"{agent_id(number)}"')
            store.execute("INSERT INTO agents VALUES (?, ?)", [number + 2, copy])
            store.execute(
                f"INSERT INTO agent_times (slot, {TIMES}) VALUES (?, ?, ?, ?)", [number + 2, *times]
            )


def measure(size: int) -> Rows:
    with scratch_lab() as lab:
        server = lab.serve({})
        ping_each_morning(server, "model", days=30)
        server.stop()
        copy_job(server, size)
        yield "Start", duration(seconds_of(server.start))
        assert server.process and server.agent(agent_id(0))["schedule"]["learnedSettings"]
        yield "Memory after it", f"{peak_megabytes(server.process.pid):,.0f} MB"
        yield "Reload", duration(seconds_of(lambda: server.reload({})))
        yield "A page of 1,000 in the API", fetched(server, "/api/agents?limit=1000")
        yield "Pings a second", f"{wrk(server.port, 'ping', size).rate:,.0f}"


if __name__ == "__main__":
    print_by_size("Learned jobs", measure, [1000, 100_000])
