"""For `wide`: schedules, runs and their history."""

from typing import Any

from bench.measure import Rows, agent_id, fetched, peak_megabytes, run, timed, wrk
from harness.heartwatch import Heartwatch
from harness.lab import Lab

RULES = {
    "defaults": {
        "on_calendar": "Mon..Fri 03:00",
        "timezone": "Europe/Oslo",
        "retry_window": "30m",
        "ok_exit_codes": [0, 24],
        "expect_values": {"rows": {"min": 0}},
        "max_failure_rate": {"percent": 50, "window": "1h"},
        "max_runs": {"count": 1000, "per": "1h"},
        "failure_words": ["ERROR"],
    }
}


def send_runs(server: Heartwatch, jobs: int) -> None:
    """100 for each job, of which the last fails."""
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


def runs(lab: Lab, size: int) -> Rows:
    server = lab.serve(RULES)
    jobs = max(size // 100, 1)
    yield "As many runs in batches, under every rule", timed(lambda: send_runs(server, jobs))
    yield "A page of them", fetched(server, f"/api/agents/{agent_id(jobs // 2)}/runs")
    yield "A report on their jobs, of 100 runs each", fetched(server, "/api/report?limit=10000")
    yield "As CSV", fetched(server, "/api/report?format=csv")
    yield "By day", fetched(server, "/api/report/summary")
    url = f"--url={server.url}"
    yield "`runs`", timed(lambda: run("runs", url, agent_id(0)))
    yield "`report`", timed(lambda: run("report", url))
    yield "Finished runs", f"{wrk(server.port, 'run', jobs).rate:,.0f}/s"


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
    yield "One run's output", fetched(server, f"/api/agents/{agent_id(7)}/runs/1/output")


def schedules(lab: Lab, size: int) -> Rows:
    preview = "/api/schedule?cron=30+2+*+*+1-5&timezone=Europe/Oslo&limit=100"
    yield "The next 100 runs of a schedule", fetched(lab.serve(), preview)
    yield "`schedule`", timed(lambda: run("schedule", "--on-calendar=Mon 03:00", "--count=100"))


PARTS = (runs, outputs, schedules)
