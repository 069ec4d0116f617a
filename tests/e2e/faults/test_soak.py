"""Agents come, fail and go for ten minutes, and heartwatch does not grow."""

import itertools
import json
import os
import time
from collections.abc import Callable
from functools import partial

import pytest

from e2e.faults.usage import KIB, MIB, SANITIZED, memory
from e2e.faults.watch import Pager, repeating
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import eventually

SECONDS = int(os.environ.get("HEARTWATCH_SOAK_SECONDS", 600))
STEADY = [{"agent_id": f"steady-{n}"} for n in range(200)]
READS = ("/metrics", "/api/agents", "/api/events", "/api/notifications")

# glibc gives each of the thousand threads a cache of freed blocks, which takes hours to fill at
# this load. Only without it can a small leak be seen.
NO_THREAD_CACHE = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


def silence(server: Heartwatch, match: str) -> None:
    body = {"match": match, "duration": "1500ms"}
    assert server.request("POST", "/api/silences", body).status == 200


def warm_up(server: Heartwatch) -> None:
    """Threads take requests in turn, and each touches its stack and its buffers on first use."""
    uses: list[Callable[[], object]] = [partial(server.get, path) for path in READS]
    uses += [partial(silence, server, "nobody"), partial(server.beat, "job")]
    for use in uses:
        for _ in range(1500):
            use()


@pytest.mark.soak
@pytest.mark.parametrize(
    "env, growth",
    [(NO_THREAD_CACHE, 2 * MIB), ({}, 32 * MIB)],
    ids=["no thread cache", "as installed"],
)
def test_memory_and_store_level_off_under_churn(lab: Lab, env: dict[str, str], growth: int) -> None:
    pager = lab.fake(Pager())
    spool = lab.new_directory("spool")
    pods = {"match": "pod-*", "threshold": "1s", "archive_after": "2s"}
    config = pager.config(agents=[pods], event_retention="5s", spool_dirs=[str(spool)])
    server = lab.serve(config, env)
    server.beat_all(STEADY)
    warm_up(server)
    rounds = itertools.count()
    born: set[str] = set()

    def churn() -> None:
        number = next(rounds)
        names = [f"pod-{number}-{n}" for n in range(10)]
        born.update(names)
        (spool / f"{number}.json").write_text(json.dumps({"agent_id": names[0]}))
        (spool / f"{number - 50}.json").unlink(missing_ok=True)
        boots = [{"agent_id": name, "boot_id": name, "version": name} for name in names[1:]]
        job = {"agent_id": "job", "type": "run-finished", "run_id": str(number), "output": "done"}
        server.beat_all([*boots, job])
        silence(server, f"pod-{number}-1*")

    resident, stored = [], []
    # The churn waits for the disk, and then ends. With nobody heard, heartwatch would be cut off.
    with repeating(partial(server.beat_all, STEADY)):
        with repeating(churn):
            for _ in range(SECONDS):
                time.sleep(1)
                for path in READS:
                    server.get(path)
                resident.append(memory(server, "VmRSS"))
                stored.append(sum(file.stat().st_size for file in server.data_dir.iterdir()))
        eventually(lambda: "pod-" not in server.get("/metrics").text, "the pods to be archived")
    # Ten pods that fall late between two reports are a cut-off too, and a webhook hears of each pod.
    paged = [request.json for request in pager.taken]
    assert {one["agentId"] for one in paged if one["agentId"] != "heartwatch"} == born
    own = [one for one in paged if one["agentId"] == "heartwatch" and one["notification"] == "down"]
    assert {one["reason"] for one in own} <= {"cut-off"}

    # The first quarter fills caches and the write-ahead log.
    quarter = SECONDS // 4
    resident_peaks, stored_peaks = (
        [max(samples[n * quarter : (n + 1) * quarter]) for n in range(4)]
        for samples in (resident, stored)
    )
    print(f"{len(born)} agents; peaks by quarter: memory {resident_peaks}, store {stored_peaks}")
    assert SANITIZED or resident_peaks[3] < resident_peaks[1] + growth
    assert stored_peaks[3] < stored_peaks[1] + 512 * KIB
