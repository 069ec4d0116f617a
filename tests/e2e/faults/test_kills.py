"""kill -9 at random moments under load loses nothing that was acknowledged, and no page.

HEARTWATCH_KILLS sets how many, and HEARTWATCH_SEED the moments and the load.
"""

import os
import random
import subprocess
import time

from e2e.faults.stories import SEED, Clients, check_nothing_is_lost
from e2e.faults.watch import Pager
from harness.heartwatch import BINARY, Heartwatch, environment
from harness.lab import Lab

KILLS = int(os.environ.get("HEARTWATCH_KILLS", 20))


def kill_while_starting(server: Heartwatch, after: float) -> None:
    serve = ["serve", "--config", str(server.config_file), "--data-dir", str(server.data_dir)]
    with subprocess.Popen(
        [BINARY, *serve, "--listen", "127.0.0.1:0"], env=environment(), stderr=subprocess.DEVNULL
    ) as process:
        time.sleep(after)
        process.kill()


def test_nothing_acknowledged_is_lost(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = lab.prepare(pager.config(defaults={"threshold": "1d", "max_degraded": "1d"}))
    moments = random.Random(SEED)
    kill_while_starting(server, moments.uniform(0, 0.05))
    clients = Clients(server.start())
    with clients.busy():
        for _ in range(KILLS):
            clients.await_progress()
            time.sleep(moments.uniform(0, 0.15))
            server.kill()
            if moments.random() < 0.25:
                kill_while_starting(server, moments.uniform(0, 0.05))
            server.start()

    check_nothing_is_lost(server, clients, pager)
    print(f"{KILLS} kills, {len(clients.views)} agents, {len(pager.taken)} messages")
