"""Routine heartbeats go to a log beside the SQLite file, and come back from it."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from harness.heartwatch import ROOT, Heartwatch, command
from harness.lab import Lab
from harness.wait import eventually


def log_of(server: Heartwatch) -> Path:
    return server.data_dir / "heartwatch.db-times"


def beat_until_logged(server: Heartwatch, agent: str, success: int) -> dict[str, str]:
    server.beat(agent, last_success=success)
    logged = (success * 1000).to_bytes(8, "little")
    eventually(lambda: log_of(server).exists() and logged in log_of(server).read_bytes(), "the log")
    return times_of(server, agent)


def times_of(server: Heartwatch, agent: str) -> dict[str, str]:
    view = server.agent(agent)
    return {field: view[field] for field in ("lastHeartbeatAt", "lastSuccessAt")}


def successes_in(store: Path) -> list[int]:
    with closing(sqlite3.connect(f"file:{store}?mode=ro", uri=True)) as database:
        rows = database.execute("SELECT last_success / 1000 FROM agent_times WHERE last_success")
        return [success for (success,) in rows]


@pytest.fixture
def server(lab: Lab) -> Heartwatch:
    started = lab.serve()
    started.beat("etl", last_success=1_000_000_000)
    return started


def test_they_leave_the_database_alone_and_survive_a_kill_and_a_torn_write(
    server: Heartwatch,
) -> None:
    times = beat_until_logged(server, "etl", 1_000_000_001)
    assert successes_in(server.data_dir / "heartwatch.db") == [1_000_000_000]
    server.kill()
    with log_of(server).open("ab") as log:
        log.write(b"\x01\x00\x00\x00" * 7)
    assert times_of(server.start(), "etl") == times

    server.beat("etl")  # The first after a gap is not routine.
    times = beat_until_logged(server, "etl", 1_000_000_002)
    server.kill()
    assert times_of(server.start(), "etl") == times


def test_a_clean_stop_and_a_backup_need_no_log(server: Heartwatch, tmp_path: Path) -> None:
    beat_until_logged(server, "etl", 1_000_000_001)
    assert command("backup", "--data-dir", server.data_dir, tmp_path / "copy.db").returncode == 0
    assert successes_in(tmp_path / "copy.db") == [1_000_000_001]
    assert server.stop() == 0
    assert not log_of(server).exists()
    assert successes_in(server.data_dir / "heartwatch.db") == [1_000_000_001]


def test_the_log_undoes_nothing_that_came_after_it(server: Heartwatch) -> None:
    server.beat("gone")
    beat_until_logged(server, "etl", 1_000_000_001)
    beat_until_logged(server, "gone", 1_000_000_002)
    server.beat("etl", version="2", last_success=1_000_000_003)
    server.request("DELETE", "/api/agents/gone")
    server.request("PUT", "/api/agents/in-its-place", {})
    before = [times_of(server, agent) for agent in ("etl", "in-its-place")]
    server.kill()
    server.start()
    assert [times_of(server, agent) for agent in ("etl", "in-its-place")] == before
    server.stop()
    server.start()
    assert [times_of(server, agent) for agent in ("etl", "in-its-place")] == before


def test_a_dead_agent_does_not_wake_with_the_times_of_an_archived_one(lab: Lab) -> None:
    spool = lab.new_directory("spool")
    server = lab.serve({"spool_dirs": [str(spool)]})
    server.beat("gone", last_success=1_000_000_000)
    beat_until_logged(server, "gone", 1_000_000_001)
    server.request("DELETE", "/api/agents/gone")
    packet = lab.directory / "dead.json"
    packet.write_text('{"agent_id": "dead"}')
    os.utime(packet, (1_700_000_000, 1_700_000_000))
    packet.rename(spool / packet.name)
    eventually(lambda: server.request("GET", "/api/agents/dead").status == 200, "the packet")
    before = times_of(server, "dead")
    assert server.stop() == 0
    assert times_of(server.start(), "dead") == before


def test_a_long_log_is_moved_into_the_database(server: Heartwatch) -> None:
    packets = [{"agent_id": f"agent-{n}", "last_success": 1_000_000_000} for n in range(4000)]
    server.beat_all(packets)

    def moved() -> bool:
        server.beat_all([packet | {"last_success": 1_000_000_001} for packet in packets])
        return successes_in(server.data_dir / "heartwatch.db").count(1_000_000_001) == 4000

    eventually(moved, "the log to be moved", 90)


def from_a_release(lab: Lab, change: str = "") -> Heartwatch:
    """Not yet started. `change` is SQL for its store."""
    fixture = ROOT / "tests/fixtures"
    server = lab.prepare()
    server.data_dir.mkdir()
    with closing(sqlite3.connect(server.data_dir / "heartwatch.db")) as database:
        database.executescript((fixture / "store-with-times.sql").read_text() + change)
    log_of(server).write_bytes(bytes.fromhex((fixture / "store-with-times.hex").read_text()))
    return server


@pytest.mark.parametrize("slot_was_taken", [False, True])
def test_a_log_from_a_release_goes_to_its_own_agents_only(
    lab: Lab, tmp_path: Path, slot_was_taken: bool
) -> None:
    later = "UPDATE agents SET record = json_set(record, '$.known_since', 4000000000000);"
    server = from_a_release(lab, later if slot_was_taken else "")
    assert command("backup", "--data-dir", server.data_dir, tmp_path / "copy.db").returncode == 0
    with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        assert copy.execute("PRAGMA user_version").fetchone() == (2,)
    assert server.start().stop() == 0
    for store in (tmp_path / "copy.db", server.data_dir / "heartwatch.db"):
        assert successes_in(store) == [1_000_000_000 if slot_was_taken else 1_000_000_001]


def test_a_log_from_a_release_is_read(lab: Lab) -> None:
    server = from_a_release(lab)
    server.start()
    assert server.agent("etl")["lastSuccessAt"] == "2001-09-09T01:46:41Z"
    assert server.agent("etl")["declaration"] == {"threshold": "30m"}
    assert server.request("POST", "/ping/its-key").status == 200
