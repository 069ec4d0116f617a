"""heartwatch beside VictoriaMetrics, Pushgateway and the Prometheus stack, in one run."""

import statistics
import threading
import time

from bench import paging_lag
from bench.measure import (
    BATCH,
    cpu_seconds,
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
from harness.client import request
from harness.heartwatch import BINARY, Heartwatch
from harness.lab import Lab
from harness.wait import free_port

SMALL = 10_000
LARGE = 100_000
ROUNDS = 9

# Each has its name, a header, the number of connections, the target and the goal.
SHAPES = [
    ("Heartbeats a second, 16 connections", "", 16, 2, 2.5),
    ("A connection for each heartbeat", "Connection: close", 16, 1.8, 2.5),
    ("900 busy connections", "", 900, 1.2, 2),
]


def verdict(score: float, must: float, goal: float) -> str:
    """Higher is better where the goal is above the target, and lower where it is below."""
    sign = 1 if goal > must else -1
    if sign * score >= sign * goal:
        return "goal met"
    return "target met" if sign * score >= sign * must else "MISSED"


def report_ratio(work: str, ours: str, theirs: str, ratio: float, must: float, goal: float) -> None:
    print_row(
        work, ours, theirs, f"{ratio:.3g}x", f"{must}x", f"{goal}x", verdict(ratio, must, goal)
    )


def report(work: str, value: float, unit: str, must: float, goal: float) -> None:
    shown = f"{value:,.0f}" if value >= 100 else f"{value:.2g}"
    limits = (f"{must:,}{unit}", f"{goal:,}{unit}")
    print_row(work, shown + unit, "", "", *limits, verdict(value, must, goal))


def start_victoria(lab: Lab) -> int:
    port = free_port()
    flags = [f"-httpListenAddr=127.0.0.1:{port}", f"-storageDataPath={lab.new_directory('vm')}"]
    lab.program(["victoria-metrics", *flags], port, "/health")
    return port


def start_empty_handler(lab: Lab, clients: int) -> int:
    port = free_port()
    program = BINARY.parent / "tests" / "bench" / "empty_handler"
    lab.program([str(program), f"127.0.0.1:{port}", str(clients + 8)], port, "/")
    return port


def compare_ingest() -> None:
    with scratch_lab() as lab:
        server = lab.serve()
        server.beat_all(fleet(SMALL))
        sides = ((server.port, "single"), (start_victoria(lab), "victoria"))
        wrk(*sides[1], SMALL, 3)
        series = request(sides[1][0], "GET", "/api/v1/series/count").json["data"]
        assert series == [3 * SMALL], series
        for work, header, clients, must, goal in SHAPES:
            three = (*sides, (start_empty_handler(lab, clients), "single"))
            rounds = [
                [wrk(*side, SMALL, 2, header, clients).rate for side in three]
                for _ in range(ROUNDS)
            ]
            ours, theirs, empty = (statistics.median(side) for side in zip(*rounds))
            report_ratio(work, f"{ours:,.0f}", f"{theirs:,.0f}", ours / theirs, must, goal)
            rates = f"{ours:,.0f}", f"{empty:,.0f}"
            report_ratio(
                "The same, against an empty civetweb handler", *rates, ours / empty, 0.88, 0.95
            )


def scrape_and_weigh(port: int, pid: int, interface: str, series: bytes) -> tuple[float, float]:
    """Fills a server one request at a time, and gives its scrape time and then its peak memory."""
    while request(port, "GET", "/metrics").body.count(b"\n" + series) < LARGE:
        wrk(port, interface, LARGE, 8)
    return median_of(5, lambda: fetch_seconds(port, "/metrics")), peak_megabytes(pid)


def compare_scrape(server: Heartwatch) -> None:
    assert server.process
    ours = scrape_and_weigh(server.port, server.process.pid, "single", b"heartwatch_agent_info{")
    with scratch_lab() as lab:
        theirs = scrape_and_weigh(*paging_lag.start_pushgateway(lab), "pushgateway", b"agent_info{")
    times = (duration(ours[0]), duration(theirs[0]))
    report_ratio("Scrape, 100,000 agents", *times, theirs[0] / ours[0], 5, 10)
    sizes = (f"{ours[1]:,.0f} MB", f"{theirs[1]:,.0f} MB")
    report_ratio("Peak memory, 100,000 agents", *sizes, theirs[1] / ours[1], 14, 20)


def compare_paging(server: Heartwatch) -> None:
    with scratch_lab() as lab:
        ours = paging_lag.of_heartwatch(lab, server)
        theirs = paging_lag.of_the_stack(lab)
    work = "Deadline to webhook, median"
    report_ratio(work, duration(ours), duration(theirs), theirs / ours, 20, 50)


def p99_during_scrapes(server: Heartwatch) -> float:
    done = threading.Event()

    def scrape_until_done() -> None:
        while not done.is_set():
            fetch_seconds(server.port, "/metrics")

    scraper = threading.Thread(target=scrape_until_done)
    scraper.start()
    try:
        return wrk(server.port, "single", LARGE, 5).p99
    finally:
        done.set()
        scraper.join()


def restart_seconds(server: Heartwatch) -> float:
    server.stop()
    return seconds_of(lambda: server.start().get("/-/ready"))


def idle_percent(server: Heartwatch, seconds: int = 30) -> float:
    assert server.process
    time.sleep(2)
    before = cpu_seconds(server.process.pid)
    time.sleep(seconds)
    return (cpu_seconds(server.process.pid) - before) / seconds * 100


def main() -> None:
    print_heading("Work", "heartwatch", "Peer", "Ratio", "Target", "Goal", "Result")
    compare_ingest()
    with scratch_lab() as lab:
        server = lab.serve()
        compare_scrape(server)
        compare_paging(server)
        batched = median_of(3, lambda: wrk(server.port, "batch", LARGE).rate * BATCH)
        report("Batched heartbeats a second", batched, "", 800_000, 1_200_000)
        report("Heartbeat p99 during scrapes", p99_during_scrapes(server) * 1000, " ms", 20, 5)
        report("Ready after a restart", median_of(5, lambda: restart_seconds(server)), " s", 1, 0.3)
        report("Idle CPU, of one core", idle_percent(server), "%", 1, 0.2)


if __name__ == "__main__":
    main()
