"""Times the holds of the core's lock, with lock_holds.c."""

import re
import subprocess
from pathlib import Path

from harness.heartwatch import Heartwatch
from harness.lab import Lab


def timing_locks(lab: Lab) -> dict[str, str]:
    """The environment for a server."""
    library = lab.directory / "lock_holds.so"
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", library, source], check=True)
    return {"LD_PRELOAD": str(library)}


def longest_hold(server: Heartwatch) -> str:
    """By any thread, since the last call."""
    holds = [float(held) for held in re.findall(r"lock held for (\S+) ms", server.log)]
    server.log_file.write_text("")
    return f"{max(holds):.0f} ms" if holds else "under 5 ms"
