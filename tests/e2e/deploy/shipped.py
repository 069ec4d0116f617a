"""The files that the project ships, and the programs that check them."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import yaml

from harness.heartwatch import ROOT

DEPLOY = ROOT / "deploy"
RULE_FILES = sorted((ROOT / "rules").glob("*.yml"))


def run(*arguments: object, **options: Any) -> str:
    """The output of a program that must succeed."""
    done = subprocess.run(
        list(map(str, arguments)), capture_output=True, text=True, timeout=1800, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return str(done.stdout)


def sbin(name: str) -> str:
    found = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    assert found, f"{name} is not installed"
    return found


def load(path: Path) -> Any:
    return yaml.safe_load(path.read_text())


def localised(path: Path, replacements: dict[str, object]) -> str:
    """A shipped file with a test's own addresses and paths."""
    text = path.read_text()
    for shipped, local in replacements.items():
        assert shipped in text, f"{path} no longer has {shipped}"
        text = text.replace(shipped, str(local))
    return text
