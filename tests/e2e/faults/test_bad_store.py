"""A store that heartwatch cannot use is reported, and left as it was for a person to rescue."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pytest

from harness.lab import Lab

Damage = Callable[[Path], object]
PAGE = 4096


def contents(store: Path) -> dict[Path, bytes]:
    """The file and its log. Even a reader may create an empty log."""
    files = (store, store.with_name(store.name + "-wal"))
    return {file: file.read_bytes() for file in files if file.exists() and file.stat().st_size}


def sql(script: str) -> Damage:
    def run(store: Path) -> None:
        with closing(sqlite3.connect(store)) as database:
            database.executescript(script)

    return run


def sql_left_in_the_log(script: str) -> Damage:
    """As after a crash: closing the file for writing would move the log into it."""

    def run(store: Path) -> None:
        with closing(sqlite3.connect(store)) as database:
            database.executescript(script)
            crashed = contents(store)
        assert len(crashed) == 2
        for file, content in crashed.items():
            file.write_bytes(content)

    return run


def rewritten(change: Callable[[bytes], bytes]) -> Damage:
    return lambda store: store.write_bytes(change(store.read_bytes()))


def emptied_beside_its_log(store: Path) -> None:
    sql_left_in_the_log("DELETE FROM events")(store)
    store.write_bytes(b"")


def another_programs(store: Path) -> None:
    store.unlink()
    sql("CREATE TABLE notes (text); PRAGMA user_version = 1")(store)


NEWER = "PRAGMA user_version = 1000"
BAD_RECORD = "UPDATE agents SET record = substr(record, 1, 10)"
DAMAGED = "damaged|malformed"
FOREIGN = "not a database|not a heartwatch store"
STORES: dict[str, tuple[Damage, str]] = {
    "newer": (sql(NEWER), "newer"),
    "newer, with a log": (sql_left_in_the_log(NEWER), "newer"),
    "cut short": (rewritten(lambda old: old[: len(old) // 2]), DAMAGED),
    "emptied, with a log": (emptied_beside_its_log, DAMAGED),
    "last page wiped": (rewritten(lambda old: old[:-PAGE] + bytes(PAGE)), DAMAGED),
    "header wiped": (rewritten(lambda old: bytes(100) + old[100:]), FOREIGN),
    "bad record": (sql(BAD_RECORD), DAMAGED),
    "bad record, with a log": (sql_left_in_the_log(BAD_RECORD), DAMAGED),
    "bad record, in a backup": (sql(f"{BAD_RECORD}; PRAGMA journal_mode = DELETE"), DAMAGED),
    "lost rows": (sql("DELETE FROM agents"), DAMAGED),
    "lost table, with a log": (sql_left_in_the_log("DROP TABLE outbox"), "outbox"),
    "text": (rewritten(lambda _: b"These are my notes.\n" * 100), FOREIGN),
    "another program's": (another_programs, FOREIGN),
}


@pytest.mark.parametrize("name", STORES)
def test_is_reported_and_left_untouched(lab: Lab, name: str) -> None:
    damage, complaint = STORES[name]
    server = lab.serve()
    server.beat_all([{"agent_id": f"agent-{n}", "status": "failed"} for n in range(100)])
    assert server.stop() == 0
    store = server.data_dir / "heartwatch.db"
    damage(store)
    before = contents(store)

    with pytest.raises(AssertionError, match="cannot start"):
        server.start()
    assert server.stop() == 1
    assert re.search(complaint, server.log.partition(str(store))[2]), server.log
    after = contents(store)
    assert [file.name for file in before | after if before.get(file) != after.get(file)] == []
