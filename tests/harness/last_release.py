"""A build of the last release, to measure beside and to upgrade from."""

import subprocess
from pathlib import Path

from harness.heartwatch import ROOT

VERSION = "0.2.0"
COMMIT = "4649ba5"


def build() -> Path:
    """Gives its build directory. The first call takes minutes, and needs the git history."""
    source = ROOT / "build" / VERSION
    if not (source / "build" / "heartwatch").exists():
        source.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", COMMIT])
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
        subprocess.run([source / "deploy" / "build"], check=True)
    return source / "build"
