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
