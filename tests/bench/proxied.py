"""8,000 kept-alive clients behind the shipped nginx, which is how a large fleet connects."""

import resource
import statistics

from bench.measure import duration, fleet, print_heading, print_row, scratch_lab, wrk
from bench.side_by_side import SMALL, start_victoria
from e2e.deploy.nginx import Nginx

CLIENTS = 8000
ROUNDS = 3
SECONDS = 15  # The handshakes take the first few.
TOKEN = "benchmark-token-0123456789"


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
        print_heading(f"{CLIENTS:,} clients behind nginx", "A second", "p99")
        for name, (port, interface) in sides.items():
            nginx = Nginx(lab, port, connections=2 * CLIENTS + 1000)
            header = f"Authorization: Bearer {TOKEN}"
            loads = [
                wrk(nginx.port, interface, SMALL, SECONDS, header, CLIENTS, "https")
                for _ in range(ROUNDS)
            ]
            rate = statistics.median(load.rate for load in loads)
            print_row(name, f"{rate:,.0f}", duration(statistics.median(one.p99 for one in loads)))
            nginx.stop()


if __name__ == "__main__":
    main()
