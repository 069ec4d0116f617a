"""The status page in a storm: its first paint, and what ten open pages cost the heartbeats."""

import statistics
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from bench.measure import cpu_seconds, duration, fleet, print_heading, print_row, scratch_lab, wrk
from browser.chromium import Browser
from harness.heartwatch import Heartwatch

LOADS = 10
ROUNDS = 5
WATCHED_SECONDS = 12
LINKS: dict[str, dict[str, float]] = {
    "Loopback": {"latency": 0, "downloadThroughput": -1},
    "Emulated 10 Mbit/s, 50 ms": {"latency": 50, "downloadThroughput": 10_000_000 / 8},
}
OPEN_PAGES = [
    *[""] * 4,
    *["show=down", "show=unhandled", "reason=failed", "q=agent-009", "q=77"],
    "agent=agent-0000001",
]

# Notes the time once the frame with the first card has been painted.
STOPWATCH = """
new MutationObserver((_, observer) => {
  if (!document.querySelector(".card")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.paintedAt = performance.now())));
}).observe(document, { childList: true, subtree: true });
"""

REQUESTS = """performance.getEntriesByType('resource').filter(one => one.name.includes('/api/'))
  .map(one => [one.startTime / 1000, one.name.slice(one.name.indexOf('/api/'))])"""

Requests = list[tuple[float, str]]


def time_first_paint(server: Heartwatch, page: Browser) -> None:
    devtools = page.driver.execute_cdp_cmd
    devtools("Page.addScriptToEvaluateOnNewDocument", {"source": STOPWATCH})
    devtools("Network.enable", {})
    print_heading("First paint", "Median", "Slowest")
    for name, link in reversed(LINKS.items()):
        conditions: dict[str, float] = {"offline": False, "uploadThroughput": -1, **link}
        devtools("Network.emulateNetworkConditions", conditions)
        times = []
        for _ in range(LOADS):
            page.open("about:blank")
            # An admin's request ends the snapshot, so that each load pays for its own.
            assert server.request("POST", "/api/agents/agent-0000000/resume").status == 200
            time.sleep(0.5)
            page.open(server.url)
            times.append(page.wait_for("window.paintedAt") / 1000)
        print_row(name, duration(statistics.median(times)), duration(max(times)))


def record(server: Heartwatch, page: Browser, fragment: str) -> Requests:
    page.open("about:blank")
    page.visit(server, fragment)
    time.sleep(WATCHED_SECONDS)
    return [(at, path) for at, path in page.evaluate(REQUESTS) if at < WATCHED_SECONDS]


@contextmanager
def replayed(server: Heartwatch, pages: list[Requests]) -> Iterator[None]:
    """Ten browsers on this machine would take their own CPU from the heartbeats."""

    def replay(requests: Requests, began: float) -> None:
        for at, path in requests:
            time.sleep(max(began + at - time.monotonic(), 0))
            assert server.request("GET", path, headers={"Accept-Encoding": "gzip"}).status == 200

    now = time.monotonic()
    threads = [
        threading.Thread(target=replay, args=(one, now + n / 5)) for n, one in enumerate(pages)
    ]
    for thread in threads:
        thread.start()
    yield
    for thread in threads:
        thread.join()


def main(agents: int) -> None:
    well = agents * 4 // 5
    with scratch_lab() as lab:
        server = lab.serve({"defaults": {"threshold": "50m"}})
        packets = fleet(agents)
        server.beat_all(packets[:well] + [one | {"status": "failed"} for one in packets[well:]])
        page = Browser()
        try:
            page.emulate()
            time_first_paint(server, page)
            recorded = {fragment: record(server, page, fragment) for fragment in set(OPEN_PAGES)}
        finally:
            page.driver.quit()
        pages = [recorded[fragment] for fragment in OPEN_PAGES]

        assert server.process
        before = cpu_seconds(server.process.pid)
        with replayed(server, pages):
            pass
        share = (cpu_seconds(server.process.pid) - before) / WATCHED_SECONDS
        print(f"\nTen open pages take {share:.1%} of a core.\n")

        alone, watched = [], []
        for _ in range(ROUNDS):
            alone.append(wrk(server.port, "single", well, WATCHED_SECONDS))
            with replayed(server, pages):
                watched.append(wrk(server.port, "single", well, WATCHED_SECONDS))
        print_heading("Open pages", "Heartbeats a second", "p99")
        for name, loads in ("None", alone), ("Ten", watched):
            rate = statistics.median(load.rate for load in loads)
            print_row(name, f"{rate:,.0f}", duration(statistics.median(load.p99 for load in loads)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
