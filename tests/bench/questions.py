"""`explain`, `audit` and a replay, for jobs that have run every six hours."""

import json
from datetime import UTC, datetime, timedelta

from bench.lock_holds import longest_hold, timing_locks
from bench.measure import (
    Rows,
    agent_id,
    duration,
    fetched,
    peak_megabytes,
    print_by_size,
    run,
    scratch_lab,
    seconds_of,
    timed,
)
from harness.heartwatch import Heartwatch
from harness.past import set_clock, visit
from harness.fake import Fake

MOST_RUNS = 1_000_000
FIRST_RUN = datetime(2027, 6, 1, 0, 0, 5, tzinfo=UTC)
EVERY = timedelta(hours=6)


def give_history(server: Heartwatch, jobs: int) -> datetime:
    """One run in 500 fails. Gives the time of the last."""
    server.stop()
    for turn in range(min(100, MOST_RUNS // jobs)):
        moment = FIRST_RUN + turn * EVERY
        with visit(server, moment.isoformat()):
            server.beat_all(
                [
                    {"agent_id": agent_id(n), "type": "run-finished", "exit_code": int(failed)}
                    for n in range(jobs)
                    for failed in [(n + 7 * turn) % 500 == 63]
                ]
            )
    return moment


def measure(jobs: int) -> Rows:
    with scratch_lab() as lab:
        receivers = {"hook": {"type": "webhook", "url": lab.fake(Fake()).url}}
        config = {"defaults": {"cron": "0 */6 * * *", "grace": "1h"}, "receivers": receivers}
        server = lab.serve(config)
        last = give_history(server, jobs)
        set_clock(server, last + timedelta(minutes=30))
        server.env["LD_PRELOAD"] += " " + timing_locks(lab)["LD_PRELOAD"]
        server.start()
        longest_hold(server)

        story = f"/api/agents/{agent_id(0)}/explanation"
        yield "One job's story", fetched(server, story)
        yield "At a time past", fetched(server, story + "?at=2027-06-03T06:10:00Z")
        yield "At a time to come", fetched(server, story + "?at=2027-08-01T00:00:00Z")
        yield "`explain`", timed(lambda: run("explain", f"--url={server.url}", agent_id(0)), 3)
        yield "The audit", fetched(server, "/api/audit")

        def replay(path: str, body: object) -> str:
            def ask() -> None:
                reply = server.request("POST", path, body)
                assert reply.status == 200 and reply.json["runs"] > 0, reply.text

            return duration(seconds_of(ask))

        gentler = {"cron": "0 */6 * * *", "grace": "1h", "max_failed_runs": 1}
        yield "A replay of one job", replay(f"/api/agents/{agent_id(0)}/replay", gentler)
        proposed = lab.directory / "proposed.yaml"
        proposed.write_text(json.dumps(config | {"defaults": gentler}))
        against = f"--against={server.url}"
        yield "`check-config --against`", timed(lambda: run("check-config", proposed, against))
        yield "Longest hold of the lock", longest_hold(server)
        assert server.process
        yield "Peak memory", f"{peak_megabytes(server.process.pid):,.0f} MB"


if __name__ == "__main__":
    print_by_size("Jobs", measure, [100, 10_000, 100_000])
