"""8,000 kept-alive clients behind the shipped nginx, which is how a large fleet connects."""

import re
import resource
import time
from concurrent.futures import ThreadPoolExecutor

from bench.measure import fleet, print_heading, print_row, scratch_lab, wrk
from bench.side_by_side import SMALL, start_victoria
from e2e.deploy.nginx import Nginx

CLIENTS = 8000
WARM_UP = 30  # Seconds, which the handshakes take on two cores.
SECONDS = 10
TOKEN = "benchmark-token-0123456789"


def rate_behind(nginx: Nginx, interface: str) -> float:
    """As nginx's access log counts the good answers."""

    def answered() -> int:
        return len(re.findall(r" 20\d \d+ \d+ ", nginx.logs))

    header = f"Authorization: Bearer {TOKEN}"
    with ThreadPoolExecutor() as pool:
        seconds = WARM_UP + SECONDS + 3
        load = pool.submit(wrk, nginx.port, interface, SMALL, seconds, header, CLIENTS, "https")
        time.sleep(WARM_UP)
        began, before = time.monotonic(), answered()
        time.sleep(SECONDS)
        took, count = time.monotonic() - began, answered() - before
        load.result()
    return count / took


def main() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with scratch_lab() as lab:
        tokens = [{"name": "fleet", "token": TOKEN, "role": "ingest"}]
        server = lab.serve({"tokens": tokens}, token=TOKEN)
        server.beat_all(fleet(SMALL))
        sides = {
            "heartwatch": (server.port, "single"),
            "VictoriaMetrics": (start_victoria(lab), "victoria"),
        }
        print_heading(f"{CLIENTS:,} clients behind nginx", "A second")
        for name, (port, interface) in sides.items():
            nginx = Nginx(lab, port, connections=2 * CLIENTS + 1000)
            print_row(name, f"{rate_behind(nginx, interface):,.0f}")
            nginx.stop()


if __name__ == "__main__":
    main()
