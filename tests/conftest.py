"""Fixtures that start things, and stop them after the test."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from harness.lab import Lab


@pytest.fixture
def lab(tmp_path: Path) -> Iterator[Lab]:
    with Lab(tmp_path) as started:
        yield started
