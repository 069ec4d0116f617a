"""The store neither gets stuck on a disk that it has filled, nor keeps room that it does not need."""

import base64
import random
import re
import sqlite3
import time
from contextlib import closing
from datetime import timedelta

import pytest

from e2e.faults.disk import BadDisk
from e2e.faults.test_old_stores import aged, read
from e2e.faults.watch import post
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import eventually

MIB = 1 << 20


def report_runs(server: Heartwatch, agent: str) -> int:
    """250 kB of them, which compression does little for."""
    run = {"agent_id": agent, "type": "run-finished"}
    noise = random.Random(agent)
    outputs = [base64.b85encode(noise.randbytes(7920)).decode() for _ in range(25)]
    return post(server, [run | {"output": output} for output in outputs]).status


def fill(server: Heartwatch) -> int:
    """Returns how many jobs that took."""
    return next(n for n in range(100) if report_runs(server, f"job-{n}") != 200)


def await_working(server: Heartwatch) -> None:
    eventually(lambda: post(server, {"agent_id": "later"}).status == 200, "the store to work", 60)


def make_as_earlier_releases_did(server: Heartwatch) -> None:
    with closing(sqlite3.connect(server.data_dir / "heartwatch.db")) as store:
        store.executescript("PRAGMA auto_vacuum = NONE; VACUUM")


@pytest.mark.parametrize("how", ["reload", "restart", "restart of an old file", "purge"])
def test_a_store_that_has_filled_its_disk_frees_itself_and_shrinks(lab: Lab, how: str) -> None:
    disk = BadDisk(lab, "")
    server = disk.server
    disk.resize(12 * MIB)
    jobs = fill(server)
    assert disk.used > 9 * MIB
    eventually(lambda: server.metrics()["heartwatch_store_free_bytes"] < 3 * MIB, "the metric")

    if how == "reload":
        assert server.reload({"event_retention": "1s"}).status == 200
    elif how == "purge":
        for n in range(jobs):
            server.request("DELETE", f"/api/agents/job-{n}?purge=true")
    else:
        server.kill()
        if how == "restart of an old file":
            make_as_earlier_releases_did(server)
        server.configure({"event_retention": "1s"})
        server.start()
    await_working(server)
    if how == "purge":
        assert server.reload({}).status == 200  # Or else it shrinks within the minute.
    eventually(lambda: server.metrics()["heartwatch_store_size_bytes"] < 3 * MIB, "it to shrink")
    assert disk.used < 4 * MIB and report_runs(server, "later") == 200


@pytest.mark.parametrize("full", [True, False], ids=["a full disk", "a disk with room"])
def test_runs_that_expire_after_a_reload_are_pruned_too(lab: Lab, full: bool) -> None:
    disk = BadDisk(lab, "")
    server = disk.server
    assert {report_runs(server, f"old-{n}") for n in range(15)} == {200}
    time.sleep(4)
    assert {report_runs(server, f"new-{n}") for n in range(20)} == {200}
    if full:
        assert server.get("/api/report").status == 200  # This empties the journal.
        with closing(sqlite3.connect(server.data_dir / "heartwatch.db")) as store:
            store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        disk.resize(disk.used + MIB)
        fill(server)
    assert server.reload({"event_retention": "4s"}).status == 200
    await_working(server)
    eventually(lambda: disk.used < 3 * MIB, "it to shrink")


def test_by_default_a_tenant_cannot_fill_it(lab: Lab) -> None:
    disk = BadDisk(lab, {"tenants": {"a": {}, "b": {}}})
    server = disk.server
    disk.resize(16 * MIB)
    assert server.reload({"tenants": {"a": {}, "b": {}}}).status == 200
    assert report_runs(server, "b::job") == 200
    assert {report_runs(server, f"a::{n}") for n in range(100)} == {200}
    kept = [len(server.get(f"/api/agents/{id}/runs").json["runs"]) for id in ("b::job", "a::99")]
    assert kept == [25, 25] and server.get("/api/agents/a::0/runs").json["runs"] == []
    assert server.log.count("tenant a has reached max_tenant_history_mib") == 1


MANY = "WITH n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n LIMIT {})"
TIMES = "INSERT INTO agent_times SELECT slot, 1, 1, 1 FROM agents WHERE slot >= 1000;"
EVENTS = f"""{MANY.format(20_000)} INSERT INTO events
    SELECT i, unixepoch() * 1000, 'agent-' || (i % 500), json_object('type', 'AGENT_ARCHIVED')"""
BULK = {
    "events": ("store-v1.sql", f"{EVENTS} FROM n;"),
    "outputs": (
        "store-v1.sql",
        f"""{MANY.format(500)} INSERT INTO agents SELECT i, json_object('id', 'job-' || i,
            'job', json('true'), 'output', hex(zeroblob(2500))) FROM n; {TIMES}""",
    ),
    "archivings": ("store-v2.sql", f"{EVENTS}, 'AGENT_ARCHIVED' FROM n;"),
}


@pytest.mark.parametrize("bulk", BULK)
def test_a_migration_says_how_much_room_it_needs_and_that_is_enough(lab: Lab, bulk: str) -> None:
    disk = BadDisk(lab, "")
    server = disk.server
    assert server.stop() == 0
    for file in server.data_dir.glob("heartwatch.db*"):
        file.unlink()
    path = server.data_dir / "heartwatch.db"
    dump, more = BULK[bulk]
    with closing(sqlite3.connect(path)) as store:
        store.executescript(aged(read(dump), timedelta(minutes=1)) + more)
        store.execute("PRAGMA journal_mode = WAL")
    before, used = path.read_bytes(), disk.used

    disk.resize(used + MIB)
    with pytest.raises(AssertionError, match="cannot start"):
        server.start()
    assert server.stop() == 1
    assert path.read_bytes() == before and disk.used < used + MIB // 16

    (needed,) = re.findall(r"needs (\d+) MiB free on its disk, which has 0 MiB", server.log)
    disk.resize(disk.used + int(needed) * MIB)
    await_working(server.start())
    assert server.agent("open")["state"] == "down"
    assert server.stop() == 0
    with closing(sqlite3.connect(path)) as store:
        assert store.execute("PRAGMA user_version").fetchone() == (7,)
