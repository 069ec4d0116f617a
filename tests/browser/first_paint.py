"""Benchmark: how soon the status page shows who is down. `python3 -m browser.first_paint [AGENTS]`"""

import statistics
import sys
import tempfile
from pathlib import Path

from browser.chromium import Browser
from harness.lab import Lab

LOADS = 10
DOWN = 20
LINKS: dict[str, dict[str, float]] = {
    "loopback": {"latency": 0, "downloadThroughput": -1},
    "10 Mbit/s, 50 ms": {"latency": 50, "downloadThroughput": 10_000_000 / 8},
}

# Notes the time once the frame with the first card has been painted.
STOPWATCH = """
new MutationObserver((_, observer) => {
  if (!document.querySelector(".card")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.paintedAt = performance.now())));
}).observe(document, { childList: true, subtree: true });
"""


def main(agents: int) -> None:
    with tempfile.TemporaryDirectory() as directory, Lab(Path(directory)) as lab:
        server = lab.serve()
        # Those that are down sort last, so that listing them walks the whole fleet.
        statuses = ["healthy"] * (agents - DOWN) + ["failed"] * DOWN
        server.beat_all([{"agent_id": f"a-{i:07}", "status": s} for i, s in enumerate(statuses)])
        page = Browser()
        lab.callback(page.driver.quit)
        page.emulate()
        devtools = page.driver.execute_cdp_cmd
        devtools("Page.addScriptToEvaluateOnNewDocument", {"source": STOPWATCH})
        devtools("Network.enable", {})
        for name, link in LINKS.items():
            conditions: dict[str, float] = {"offline": False, "uploadThroughput": -1, **link}
            devtools("Network.emulateNetworkConditions", conditions)
            times = []
            for _ in range(LOADS):
                page.open("about:blank")
                page.open(server.url)
                times.append(page.wait_for("window.paintedAt"))
            print(f"{name}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
