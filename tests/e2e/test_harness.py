"""What tests that run side by side rely on."""

import subprocess
import sys
from pathlib import Path

from harness.wait import FIRST_EPHEMERAL_PORT, free_port


def test_a_free_port_is_given_to_no_other_test_and_no_client() -> None:
    ours = [free_port() for _ in range(10)]
    script = "from harness.wait import free_port; print(*(free_port() for _ in range(10)))"
    theirs = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1])
    ports = {*ours, *map(int, theirs.split())}
    assert len(ports) == 20 and max(ports) < FIRST_EPHEMERAL_PORT
