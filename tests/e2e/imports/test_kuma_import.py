"""`import uptime-kuma`, on the columns of Kuma's own migrations."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from harness.imports import FAILED, GOOD, WAIT, imported, refused
from harness.lab import Lab

# As it was when push monitors came.
EARLY = """
PRAGMA journal_mode = WAL;
CREATE TABLE monitor (
  id INTEGER PRIMARY KEY, name VARCHAR(150), active BOOLEAN DEFAULT 1, interval INTEGER DEFAULT 20,
  type VARCHAR(20) DEFAULT 'push', maxretries INTEGER DEFAULT 0, upside_down BOOLEAN DEFAULT 0,
  retry_interval INTEGER DEFAULT 0, push_token VARCHAR(20));
INSERT INTO monitor (name, interval, maxretries, retry_interval, push_token)
  VALUES ('Nightly Backup', 86400, 2, 600, 'Tok3nOfBackup');
"""
LATER = """
ALTER TABLE monitor ADD description TEXT;
ALTER TABLE monitor ADD resend_interval INTEGER DEFAULT 0;
CREATE TABLE tag (id INTEGER PRIMARY KEY, name, color);
CREATE TABLE monitor_tag (id INTEGER PRIMARY KEY, monitor_id, tag_id, value);
CREATE TABLE maintenance (id INTEGER PRIMARY KEY, title, active);
CREATE TABLE monitor_maintenance (id INTEGER PRIMARY KEY, monitor_id, maintenance_id);
INSERT INTO tag VALUES (1, 'on call', ''), (2, 'env', '');
INSERT INTO monitor_tag VALUES (1, 1, 1, ''), (2, 1, 2, 'prod');
INSERT INTO maintenance VALUES (1, 'Sundays', 1);
INSERT INTO monitor_maintenance VALUES (1, 1, 1);
UPDATE monitor SET description = CAST(x'41ff' AS TEXT), resend_interval = 3;
INSERT INTO monitor (name, type, active, upside_down, push_token) VALUES
  ('https://u:hunter2@shop.example', 'http', 1, 0, 'unused'), ('Paused', 'push', 0, 0, '0123'),
  ('Flipped', 'push', 1, 1, 'flipped'), ('Clone', 'push', 1, 0, 'Tok3nOfBackup');
"""


@pytest.fixture
def path(tmp_path: Path) -> Path:
    (tmp_path / "data #1?").mkdir()
    return tmp_path / "data #1?" / "kuma.db"


@pytest.fixture
def kuma(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path)) as running:
        running.executescript(EARLY)
        yield running


def test_push_urls_change_only_their_host(kuma: sqlite3.Connection, path: Path, lab: Lab) -> None:
    kuma.executescript(LATER)
    result = imported("uptime-kuma", path)
    assert list(result.agents) == ["nightly-backup", "paused"]
    assert result.agents["nightly-backup"]["tags"] == "on-call env:prod"
    assert result.agents["paused"]["escalation"] == "none"
    for note in ["monitor 2: left", "Flipped: left", "Clone: left", "maintenance", "resending"]:
        assert note in result.notes
    assert "hunter2" not in result.notes and "Tok3n" not in result.notes
    server = lab.serve(result.text)
    for token in ("Tok3nOfBackup", "0123"):
        assert server.request("GET", f"/api/push/{token}?status=up&msg=OK&ping=").json["ok"]
    assert server.agent("nightly-backup")["lastSuccessAt"]


@pytest.mark.usefixtures("kuma")
def test_retries_postpone_a_page_but_do_not_lose_it(path: Path) -> None:
    result = imported("uptime-kuma", path.parent)
    end = ("2027-01-06T11:00:00Z", WAIT)
    good, failed = ("2027-01-05T10:00:00Z", GOOD), ("2027-01-05T10:00:00Z", FAILED)
    assert result.downs("nightly-backup", good, end) == ["2027-01-06T10:20:01Z"]
    assert result.downs("nightly-backup", failed, end) == ["2027-01-05T10:20:01Z"]
    retried = [failed, ("2027-01-05T10:15:00Z", GOOD), ("2027-01-05T12:00:00Z", WAIT)]
    assert not result.downs("nightly-backup", *retried)


@pytest.mark.parametrize("state", ["running", "stopped", "killed", "copied"])
def test_all_is_read_and_nothing_changed(kuma: sqlite3.Connection, path: Path, state: str) -> None:
    if state == "running":
        kuma.execute("DELETE FROM monitor")  # Not committed.
    elif state == "stopped":
        kuma.close()
    else:
        path = shutil.copytree(path.parent, path.parent.with_name("copy")) / path.name
        if state == "copied":
            path.with_name("kuma.db-shm").unlink()

    def files() -> dict[Path, tuple[int, int]]:  # Reading them would drop this process's locks.
        return {f: (f.stat().st_size, f.stat().st_mtime_ns) for f in path.parent.iterdir()}

    before = files()
    assert list(imported("uptime-kuma", path).agents) == ["nightly-backup"]
    assert files() == before


def test_another_file_is_refused(path: Path) -> None:
    assert "No such file" in refused("uptime-kuma", path)
    assert not path.exists()
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE agents (id)")
    assert "not Uptime Kuma's" in refused("uptime-kuma", path)
    assert "not an SQLite file" in refused("uptime-kuma", __file__)
    assert "give the path" in refused("uptime-kuma", "-")
