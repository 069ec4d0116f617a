"""Waiting for things that happen in other processes."""

import fcntl
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

# By default, Linux gives no port below this to a client, or to a server that asks for any.
FIRST_EPHEMERAL_PORT = 32_768
_untried_ports = iter(range(20_000, FIRST_EPHEMERAL_PORT))
# A process claims a port by locking the byte at that offset, until it exits.
_port_claims = os.open(f"/tmp/heartwatch-test-ports-{os.getuid()}", os.O_CREAT | os.O_WRONLY, 0o600)


def eventually(
    probe: Callable[[], T | None], what: str, seconds: float = 30, every: float = 0.02
) -> T:
    """The first truthy result of `probe`. The limit only ends a test that has already failed."""
    deadline = time.monotonic() + seconds
    while True:
        if result := probe():
            return result
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {seconds} s for {what}")
        time.sleep(every)


def free_port() -> int:
    """For a program that cannot be told to choose its own. No other test is given the same."""
    for port in _untried_ports:
        with suppress(OSError), socket.socket() as probe:
            fcntl.lockf(_port_claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            probe.bind(("127.0.0.1", port))
            return port
    raise AssertionError(f"no free port below the ephemeral ones, from {FIRST_EPHEMERAL_PORT}")
