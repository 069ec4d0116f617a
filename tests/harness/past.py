"""Gives a server a past, by running it for a moment at each of some earlier times."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from harness.heartwatch import Heartwatch


def faked_clock(**settings: str) -> dict[str, str]:
    """The environment in which libfaketime, with these settings, gives the wall time."""
    [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    return {
        "LD_PRELOAD": str(library),
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        "ASAN_OPTIONS": "verify_asan_link_order=0",
        **settings,
    }


def set_clock(server: Heartwatch, moment: datetime) -> None:
    """For its next start, from which the clock runs on."""
    server.env |= faked_clock(FAKETIME=f"{moment.timestamp() - time.time():+.0f}")


@contextmanager
def visit(server: Heartwatch, moment: str) -> Iterator[None]:
    """Each visit must be later than the one before."""
    set_clock(server, datetime.fromisoformat(moment))
    server.start()
    yield
    assert server.stop() == 0


def ping_each_morning(server: Heartwatch, agent: str, days: int) -> None:
    """At 06:45 UTC from 1 June 2027. Leaves the server running at noon of the last day."""
    server.stop()
    for day in range(1, days + 1):
        with visit(server, f"2027-06-{day:02}T06:45:05Z"):
            assert server.request("GET", f"/ping/{agent}?create=1").status < 300
    set_clock(server, datetime.fromisoformat(f"2027-06-{days:02}T12:00:00Z"))
    server.start()
