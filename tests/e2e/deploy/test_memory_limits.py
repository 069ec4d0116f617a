"""No shipped memory limit kills heartwatch in an outage of every agent that it admits."""

import re

import pytest

from e2e.deploy.shipped import DEPLOY, load
from e2e.faults.usage import MIB, SANITIZED, memory
from harness.heartwatch import ROOT
from harness.lab import Lab
from harness.outage import HEAVY, Outage

AGENTS = 30_000

# The manual's rule for a limit.
FIXED_BYTES = 100 * MIB
BYTES_PER_AGENT = 4000

WITHOUT_A_LIMIT = [
    "systemd/heartwatch.service",
    "compose/compose.yaml",
    "kubernetes-ha/two-instances.yaml",  # It keeps that of the StatefulSet.
]


def test_each_shipped_limit_has_room_for_max_agents() -> None:
    source = (ROOT / "evaluator/config/config.h").read_text()
    (default,) = re.findall(r"max_agents = (\d[\d']+);", source)
    admitted = load(DEPLOY / "kubernetes/fleet.yaml").get("max_agents", default.replace("'", ""))
    pod = load(DEPLOY / "kubernetes/stateful-set.yaml")["spec"]["template"]["spec"]
    gibibytes = int(pod["containers"][0]["resources"]["limits"]["memory"].removesuffix("Gi"))
    assert gibibytes * 1024 * MIB >= FIXED_BYTES + int(admitted) * BYTES_PER_AGENT

    for file in WITHOUT_A_LIMIT:
        assert not re.search(r"MemoryMax|MemoryHigh|mem_limit|memory:", (DEPLOY / file).read_text())


@pytest.mark.skipif(SANITIZED, reason="a sanitizer multiplies the memory")
def test_an_agent_in_an_outage_costs_less_than_the_limits_allow(lab: Lab) -> None:
    outage = Outage(lab, HEAVY, AGENTS)
    server = lab.serve(outage.config("1h"))
    empty = memory(server, "VmHWM")
    outage.register(server)
    server.configure(outage.config("1s"))

    peaks = []
    for _ in range(2):
        server.kill()
        outage.fall_silent(server.start())
        metrics = server.metrics()
        for receiver in HEAVY.receivers:
            assert metrics[f'heartwatch_notifications_pending{{receiver="{receiver}"}}'] >= AGENTS
        peaks.append(memory(server, "VmHWM"))
    outage.recover(server)
    peaks.append(memory(server, "VmHWM"))
    assert (max(peaks) - empty) / AGENTS < BYTES_PER_AGENT, peaks
