"""Pushes and their scrape, beside Pushgateway in one run."""

import statistics
from concurrent.futures import ThreadPoolExecutor

from bench.lock_holds import longest_hold, timing_locks
from bench.measure import (
    agent_id,
    duration,
    fetch_seconds,
    median_of,
    peak_megabytes,
    print_heading,
    print_row,
    scratch_lab,
    seconds_of,
    wrk,
)
from bench.side_by_side import report_ratio
from harness.client import request
from harness.pushgateway import Pushgateway

UNCHECKED = "--push.disable-consistency-check"
ROUNDS = 3

# The series that the wrk script pushes.
BATCH_JOB = "".join(
    f"# TYPE {name} gauge\n{name} 1\n"
    for name in ("rows_copied", "duration_seconds", "finished_timestamp_seconds")
)


def push(port: int, group: int, body: str, method: str = "PUT") -> None:
    reply = request(port, method, f"/metrics/job/fleet/instance/{agent_id(group)}", body)
    assert reply.status in (200, 202), reply.text


def fill(port: int, groups: int, body: str) -> None:
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda group: push(port, group, body), range(groups)))


def gauges(families: int, each: int, name: str = "batch_stage") -> str:
    return "".join(
        f"# HELP {name}_{family}_rows Rows that it handled.\n# TYPE {name}_{family}_rows gauge\n"
        + "".join(f'{name}_{family}_rows{{table="table_{n}"}} {n * 37}\n' for n in range(each))
        for family in range(families)
    )


def histograms(count: int) -> str:
    """Ten series each."""
    lines = ["# TYPE step_seconds histogram"]
    for step in range(count):
        bounds = ["0.01", "0.1", "0.5", "1", "5", "30", "300", "+Inf"]
        lines += [f'step_seconds_bucket{{step="s{step}",le="{le}"}} 3' for le in bounds]
        lines += [f'step_seconds_{part}{{step="s{step}"}} 3' for part in ("sum", "count")]
    return "\n".join(lines) + "\n"


def compare_rates(work: str, groups: int, must: float, goal: float, *flags: str) -> None:
    with scratch_lab() as lab:
        ports = (lab.serve().port, Pushgateway(lab, *flags).port)
        for port in ports:
            fill(port, groups, BATCH_JOB)
        rounds = [[wrk(port, "push", groups, 2).rate for port in ports] for _ in range(ROUNDS)]
    ours, theirs = (statistics.median(side) for side in zip(*rounds))
    report_ratio(work, f"{ours:,.0f}", f"{theirs:,.0f}", ours / theirs, must, goal)


def scrape_and_weigh(port: int, pid: int) -> tuple[float, float]:
    fill(port, 2000, gauges(25, 20))
    return median_of(ROUNDS, lambda: fetch_seconds(port, "/metrics")), peak_megabytes(pid)


def compare_scrapes() -> None:
    with scratch_lab() as lab:
        server, peer = lab.serve(), Pushgateway(lab, UNCHECKED)
        assert server.process
        our_time, our_size = scrape_and_weigh(server.port, server.process.pid)
        their_time, their_size = scrape_and_weigh(peer.port, peer.process.pid)
    times = (duration(our_time), duration(their_time))
    report_ratio("Scrape of a million series", *times, their_time / our_time, 5, 10)
    sizes = (f"{our_size:,.0f} MB", f"{their_size:,.0f} MB")
    report_ratio("Peak memory for them", *sizes, their_size / our_size, 4, 8)


def compare_large_pushes() -> None:
    body = histograms(1000)
    with scratch_lab() as lab:
        ours, theirs = (
            median_of(9, lambda: seconds_of(lambda: push(port, 0, body)))
            for port in (lab.serve().port, Pushgateway(lab).port)
        )
    work = "One push of 10,000 series, in histograms"
    print_row(work, duration(ours), duration(theirs), f"{theirs / ours:.3g}x", "", "", "")


def time_the_lock() -> None:
    """The largest groups, each replaced by other series, added to and deleted."""
    with scratch_lab() as lab:
        server = lab.serve(env=timing_locks(lab))
        bodies = [gauges(9_999, 10, name * 180) for name in "ab"]
        for group in range(10):
            push(server.port, group, gauges(10, 9_999))
        for body in bodies:
            push(server.port, 0, body)
        push(server.port, 0, "one_more 1\n", "POST")
        push(server.port, 0, "", "DELETE")
        print_row(
            "Longest hold of the lock, by the largest groups", longest_hold(server), *[""] * 5
        )


def main() -> None:
    print_heading("Work", "heartwatch", "Pushgateway", "Ratio", "Target", "Goal", "Result")
    compare_rates("Pushes a second among 1,000 groups", 1000, 50, 200)
    compare_rates("Among 10,000, with its check off", 10_000, 1.2, 2, UNCHECKED)
    compare_scrapes()
    compare_large_pushes()
    time_the_lock()


if __name__ == "__main__":
    main()
