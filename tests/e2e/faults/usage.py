"""Memory and processor time. Processor time, unlike the clock, does not grow on a busy machine.

RLIMIT_AS cannot be the cap: thread stacks and malloc arenas reserve far more than they use.
"""

import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.heartwatch import Heartwatch

KIB = 1 << 10
MIB = 1 << 20

# Sanitizers multiply both figures, and hold on to freed memory.
SANITIZED = os.environ.get("HEARTWATCH_SANITIZED") == "1"


@dataclass
class Usage:
    peak_bytes: int
    seconds: float

    def assert_within(self, mebibytes: int, seconds: float) -> None:
        assert SANITIZED or self.peak_bytes < mebibytes * MIB, self
        assert self.seconds < seconds * (20 if SANITIZED else 1), self


def _proc(server: Heartwatch, name: str) -> str:
    assert server.process
    return Path(f"/proc/{server.process.pid}/{name}").read_text()


def memory(server: Heartwatch, field: str) -> int:
    """A field of /proc/PID/status, in bytes."""
    return int(_proc(server, "status").split(f"{field}:")[1].split()[0]) * KIB


def usage_of(server: Heartwatch) -> Usage:
    user, system = _proc(server, "stat").rpartition(")")[2].split()[11:13]
    return Usage(memory(server, "VmHWM"), (int(user) + int(system)) / os.sysconf("SC_CLK_TCK"))


@contextmanager
def capped(server: Heartwatch) -> Iterator[Heartwatch]:
    """Whatever a test does to it, it stays within the cap and goes on taking heartbeats."""
    assert server.process
    resource.prlimit(server.process.pid, resource.RLIMIT_CPU, (200, 200))  # Ends a runaway.
    yield server
    server.beat("afterwards")
    usage_of(server).assert_within(mebibytes=400, seconds=10)
