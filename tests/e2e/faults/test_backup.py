"""`backup` copies a busy store, and a heartwatch started on the copy carries on from it."""

import itertools
import shutil
import stat
from pathlib import Path

from e2e.faults.watch import Pager, await_empty_queue, repeating, went_down
from harness.heartwatch import Config, Heartwatch, command
from harness.lab import Lab
from harness.wait import eventually


def back_up(lab: Lab, server: Heartwatch) -> Path:
    copy = lab.new_directory("backup") / "copy.db"
    result = command("backup", "--data-dir", server.data_dir, copy)
    assert result.returncode == 0, result.stderr
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    return copy


def restore(lab: Lab, copy: Path, config: Config = "") -> Heartwatch:
    server = lab.prepare(config)
    server.data_dir.mkdir()
    shutil.copy(copy, server.data_dir / "heartwatch.db")
    return server.start()


def test_a_backup_under_load_is_consistent_and_has_all_that_was_acknowledged(lab: Lab) -> None:
    server = lab.serve()
    batches = itertools.count()
    acknowledged: list[str] = []

    def fail_some() -> None:
        batch = next(batches)
        agents = [f"agent-{batch}-{n}" for n in range(5)]
        server.beat_all([{"agent_id": agent, "status": "failed"} for agent in agents])
        acknowledged.extend(agents)

    copies = {}
    with repeating(fail_some, pause=0.005):
        for least in (100, 300, 500):
            eventually(lambda: len(acknowledged) >= least, "the load")
            before = frozenset(acknowledged)
            copies[back_up(lab, server)] = before

    for copy, before in copies.items():
        restored = restore(lab, copy)
        down = went_down(restored)
        assert before <= set(down)
        views = restored.get("/api/agents?limit=10000").json["agents"]
        assert sorted(down) == sorted(view["agentId"] for view in views if view["alert"])


def test_a_restored_heartwatch_carries_on_with_its_incidents(lab: Lab) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config())
    server.beat("told", status="failed")
    await_empty_queue(server)
    pager.stop()
    server.beat("owed", status="failed")
    assert server.request("POST", "/api/silences", {"match": "db", "duration": "1d"}).status == 200
    copy = back_up(lab, server)
    history = {path: server.get(path).json for path in ("/api/events", "/api/silences")}
    server.kill()

    pager.start()
    restored = restore(lab, copy, pager.config())
    assert {path: restored.get(path).json for path in history} == history
    pager.expect("owed", "down")
    restored.beat("told")
    pager.expect("told", "down", "recovered")


def test_a_backup_after_a_crash_has_what_was_only_in_the_log(lab: Lab) -> None:
    server = lab.serve()
    server.beat("etl", status="failed")
    server.kill()
    assert went_down(restore(lab, back_up(lab, server))) == ["etl"]


def test_a_backup_replaces_no_file_and_leaves_none_when_it_fails(lab: Lab) -> None:
    server = lab.serve()
    copy = back_up(lab, server)
    content = copy.read_bytes()
    assert server.stop() == 0
    assert "already exists" in command("backup", "--data-dir", server.data_dir, copy).stderr
    assert copy.read_bytes() == content

    copy.unlink()
    (server.data_dir / "heartwatch.db").write_bytes(content[: len(content) // 2])
    assert command("backup", "--data-dir", server.data_dir, copy).returncode == 1
    assert not copy.exists()
