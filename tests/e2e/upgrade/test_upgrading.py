"""One instance goes from the last release's package to this build's, and back by a backup."""

import shutil
import signal

import pytest

from e2e.upgrade.installation import Installation, Releases, assert_refuses_to_start, on_store
from e2e.upgrade.story import Story, call, ping
from harness.lab import Lab
from harness.postgres import Postgres

pytestmark = pytest.mark.upgrade


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture
def installation(lab: Lab, releases: Releases, postgres: Postgres, store: str) -> Installation:
    return Installation(lab, releases, postgres if store == "postgresql" else None)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_nothing_is_lost_or_sent_twice(installation: Installation, ending: int) -> None:
    server = installation.start_old()
    story = Story(installation, server)
    assert server.stop(ending) == (0 if ending == signal.SIGTERM else -ending)

    installation.upgrade(server)

    story.finish(server)


def test_a_backup_from_before_the_upgrade_is_the_way_back(
    installation: Installation, store: str
) -> None:
    server = installation.start_old()
    story = Story(installation, server)
    copy = server.directory / "copy.db"
    assert on_store(server, "backup", copy).returncode == 0
    installation.upgrade(server)
    server.beat("newcomer", type="run-finished")
    assert server.stop() == 0

    server.binary = installation.releases.old
    assert_refuses_to_start(server)
    server.data_dir.mkdir(exist_ok=True)
    for file in server.data_dir.glob("heartwatch.db*"):
        file.unlink()
    shutil.copy(copy, server.data_dir / "heartwatch.db")
    if store == "postgresql":
        installation.sql("DROP SCHEMA heartwatch CASCADE")
        copied = on_store(server, "copy-store", "--to", "postgresql")
        assert copied.returncode == 0, copied.stderr
    server.start().await_ready()

    assert server.request("GET", "/api/agents/newcomer", token=server.token).status == 404
    # On PostgreSQL, the key that signs links went with the schema.
    story.finish(server, links_work=store == "sqlite")


@pytest.mark.parametrize("store", ["postgresql"])
def test_only_the_old_program_backs_up_the_old_database(installation: Installation) -> None:
    server = installation.start_old()
    assert server.stop() == 0
    server.binary = installation.releases.new

    refused = on_store(server, "backup", server.directory / "copy.db")

    assert refused.returncode == 1 and "its format is older" in refused.stderr
    assert installation.sql("SELECT version FROM heartwatch.format") == "1"


def test_a_pause_heeds_the_manual_resume_of_an_old_check(installation: Installation) -> None:
    server = installation.start_old()
    check = call(server, "POST", "/api/v3/checks/", {"name": "backup", "manual_resume": True})
    installation.upgrade(server)

    assert server.command("pause", "backup").returncode == 0
    ping(server, check["ping_url"])

    assert server.agent("backup")["state"] == "paused"
