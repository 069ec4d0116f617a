"""Fixtures that start things, and stop them after the test."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness.engines import Followed, Leader
from harness.heartwatch import Config, Heartwatch
from harness.lab import Lab, Maker
from harness.postgres import Postgres, url_of

# Besides SQLite. HEARTWATCH_ENGINE runs any file on one of these alone.
ENGINES: dict[str, Maker] = {"postgresql": Leader, "follower": Followed}
ALSO_RUN_ON = {
    "test_access.py": "follower",
    "test_acknowledging.py": "postgresql",
    "test_audit_log.py": "postgresql",
    "test_history.py": "postgresql",
    "test_inquiries.py": "postgresql",
    "test_main_job.py": "postgresql",
    "test_pushing.py": "follower",
}


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    also = ALSO_RUN_ON.get(metafunc.definition.path.name)
    marks = metafunc.definition.iter_markers("parametrize")
    chosen = "HEARTWATCH_ENGINE" in os.environ or any(mark.args[0] == "engine" for mark in marks)
    if also and "engine" in metafunc.fixturenames and not chosen:
        metafunc.parametrize("engine", ["sqlite", also])


@pytest.fixture
def engine() -> str:
    return os.environ.get("HEARTWATCH_ENGINE", "sqlite")


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    """For tests that leave the server alone. Each makes a database of its own."""
    with Postgres() as server:
        yield server


@pytest.fixture
def lab(tmp_path: Path, engine: str, request: pytest.FixtureRequest) -> Iterator[Lab]:
    server: Postgres | None = None if engine == "sqlite" else request.getfixturevalue("postgres")

    def make(
        directory: Path, config: Config, env: dict[str, str] | None, token: str | None
    ) -> Heartwatch:
        if not server:
            return Heartwatch(directory, config, env, token)
        database = {"HEARTWATCH_DATABASE_URL": url_of(server.new_database(), server.port)}
        return ENGINES[engine](directory, config, (env or {}) | database, token)

    with Lab(tmp_path, make) as started:
        yield started
