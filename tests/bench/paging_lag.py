"""From an agent's deadline to its webhook: in heartwatch, and in the Prometheus stack."""

import json
import random
import statistics
import time
from collections.abc import Callable
from typing import Any

from e2e.faults.watch import repeating
from harness.client import request
from harness.fake import Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.prometheus import Alertmanager, Prometheus
from harness.pushgateway import Pushgateway

PROBES = 31
THRESHOLD = 3


def start_pushgateway(lab: Lab) -> tuple[int, int]:
    """At its fastest: in memory, and with no consistency check. Returns its port and pid."""
    gateway = Pushgateway(lab, "--push.disable-consistency-check")
    return gateway.port, gateway.process.pid


def median_lag(hook: Fake, beat: Callable[[str], object], agent_of: Callable[[Any], str]) -> float:
    """Each deadline counts from just before its heartbeat is sent, for both sides alike."""
    moments = random.Random(1)
    deadlines = {}
    for number in range(PROBES):
        time.sleep(moments.uniform(0.1, 0.5))
        deadlines[f"probe-{number}"] = time.monotonic() + THRESHOLD
        beat(f"probe-{number}")
    pages = hook.wait_for(PROBES)
    return statistics.median(page.at - deadlines[agent_of(page.json)] for page in pages)


def of_heartwatch(lab: Lab, server: Heartwatch) -> float:
    hook = lab.fake(Fake())
    config = {
        "agents": [{"match": "probe-*", "threshold": THRESHOLD}],
        "receivers": {"hook": {"type": "webhook", "url": hook.url}},
    }
    assert server.reload(config).status == 200
    # With nobody heard, the probes would be paged together, as a cut-off.
    with repeating(lambda: server.beat("survivor")):
        return median_lag(hook, server.beat, lambda page: str(page["agentId"]))


def of_the_stack(lab: Lab) -> float:
    """With the probes alone: a whole fleet could not be scraped within the 1 s interval."""
    hook = lab.fake(Fake())
    gateway, _ = start_pushgateway(lab)
    alertmanager = Alertmanager(lab, hook.url)
    rules = lab.directory / "rules.yml"
    rule = {"alert": "AgentDown", "expr": f"time() - push_time_seconds > {THRESHOLD}"}
    rules.write_text(json.dumps({"groups": [{"name": "fleet", "rules": [rule]}]}))
    targets = [{"static_configs": [{"targets": [f"127.0.0.1:{alertmanager.port}"]}]}]
    Prometheus(lab, [gateway], {"rule_files": [str(rules)], "alerting": {"alertmanagers": targets}})
    time.sleep(10)  # Prometheus takes up its targets after five seconds.

    def push(agent: str) -> None:
        reply = request(gateway, "PUT", f"/metrics/job/fleet/agent/{agent}", "agent_up 1\n")
        assert reply.status < 300, reply.text

    return median_lag(hook, push, lambda page: str(page["alerts"][0]["labels"]["agent"]))
