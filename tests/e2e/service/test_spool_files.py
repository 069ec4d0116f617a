"""Packet files in `spool_dirs`."""

import json
import os
import time
from collections.abc import Callable
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import pytest

from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.wait import eventually

ERRORS = "heartwatch_spool_errors_total"


@pytest.fixture
def spool(lab: Lab) -> Path:
    return lab.new_directory("spool")


@pytest.fixture
def server(lab: Lab, spool: Path) -> Heartwatch:
    return lab.serve({"spool_dirs": [str(spool)]})


def packet(agent: str = "etl", **fields: object) -> str:
    return json.dumps({"agent_id": agent, **fields})


def replace(path: Path, text: str, modified: float | None = None) -> None:
    draft = path.with_suffix(".tmp")
    draft.write_text(text)
    if modified:
        os.utime(draft, (modified, modified))
    draft.rename(path)


def once_read(server: Heartwatch, agent: str = "etl", version: str | None = None) -> Any:
    def read() -> Any:
        reply = server.request("GET", f"/api/agents/{agent}")
        return reply.status == 200 and reply.json["version"] == version and reply.json

    return eventually(read, f"the packet of {agent}")


@pytest.mark.parametrize("write", [replace, Path.write_text], ids=["by rename", "in place"])
def test_each_new_packet_is_a_heartbeat(
    server: Heartwatch, spool: Path, write: Callable[[Path, str], object]
) -> None:
    for version, status in enumerate(["healthy", "failed", "healthy"]):
        write(spool / "any-name.json", packet(version=str(version), status=status))
        assert once_read(server, version=str(version))["reportedStatus"] == status
    assert [event["type"] for event in server.events()] == ["AGENT_DOWN", "AGENT_RECOVERED"]


def test_other_files_are_left_alone(lab: Lab, spool: Path) -> None:
    (spool / "etl.json.tmp").write_text(packet())
    (spool / "directory.json").mkdir()
    os.mkfifo(spool / "pipe.json")
    server = lab.serve({"spool_dirs": [str(spool)]})
    assert server.request("GET", "/api/agents/etl").status == 404
    assert server.metrics()[ERRORS] == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param(packet(status="failed")[:-3], "not valid JSON", id="half-written"),
        pytest.param("", "empty", id="empty"),
        pytest.param(packet(status="failed", pad="x" * (1 << 20)), "limit", id="oversized"),
        pytest.param(packet(status="fine"), "status: expected", id="bad field"),
        pytest.param(packet("heartwatch", status="failed"), "reserved", id="reserved id"),
    ],
)
def test_a_broken_file_is_reported_once_and_changes_nothing(
    server: Heartwatch, spool: Path, text: str, cause: str
) -> None:
    file = spool / "etl.json"
    replace(file, packet())
    before = once_read(server)
    replace(file, text)
    eventually(lambda: server.metrics()[ERRORS] == 1, "the file to be counted")
    server.stop()
    server.start()
    assert server.agent("etl")["lastHeartbeatAt"] == before["lastHeartbeatAt"]
    assert server.events() == []
    [complaint] = [line for line in server.log.splitlines() if str(file) in line]
    assert cause in complaint.replace(str(file), "")

    replace(file, packet(version="mended"))
    once_read(server, version="mended")


def test_reading_a_file_again_is_no_heartbeat(server: Heartwatch, spool: Path) -> None:
    replace(spool / "etl.json", packet(type="started"))
    replace(spool / "gone.json", packet("gone"))
    before = once_read(server)
    once_read(server, "gone")
    server.request("DELETE", "/api/agents/gone")
    for _ in range(2):
        server.kill()
        server.start()
    after = server.agent("etl")
    assert (after["lastHeartbeatAt"], after["restartsInWindow"]) == (before["lastHeartbeatAt"], 1)
    assert server.request("GET", "/api/agents/gone").status == 404


def test_a_packet_written_during_an_outage_is_read_before_any_timer_fires(
    lab: Lab, spool: Path
) -> None:
    replace(spool / "etl.json", packet(), modified=time.time() - 1800)
    config = {"spool_dirs": [str(spool)], "startup_grace": 0}
    server = lab.serve(config | {"defaults": {"threshold": "1h"}})
    server.stop()
    replace(spool / "etl.json", packet())
    server.configure(config)  # By which the first packet is long overdue.
    assert server.start().agent("etl")["heartbeatStatus"] == "ok"
    assert server.events() == []


def test_a_packet_is_timed_by_its_timestamp_or_its_file(server: Heartwatch, spool: Path) -> None:
    def text(seconds: int, zone: timezone | None = timezone.utc) -> str:
        return datetime.fromtimestamp(seconds, timezone.utc).replace(tzinfo=zone).isoformat()

    modified = int(time.time()) - 60
    for agent, timestamp, expected in [
        ("none", None, modified),
        ("earlier", text(modified - 30), modified - 30),
        ("unix", modified - 30, modified - 30),
        ("later", text(modified + 30), modified),
        ("no-offset", text(modified - 7200, None), modified),
    ]:
        replace(spool / f"{agent}.json", packet(agent, timestamp=timestamp), modified)
        heard = datetime.fromisoformat(once_read(server, agent)["lastHeartbeatAt"])
        assert heard.timestamp() == expected, agent


def test_a_file_from_the_future_buys_no_time(server: Heartwatch, spool: Path) -> None:
    replace(spool / "etl.json", packet(), modified=time.time() + 86400)
    assert datetime.fromisoformat(once_read(server)["lastHeartbeatAt"]).timestamp() <= time.time()


def test_a_stuck_agent_that_rewrites_an_old_packet_is_stale(
    server: Heartwatch, spool: Path
) -> None:
    replace(spool / "etl.json", packet(timestamp=int(time.time()) - 3600))
    [down] = eventually(server.events, "the agent to be down")
    assert (down["reason"], down["staleSeconds"] >= 3600) == ("heartbeat-stale", True)


def test_a_missing_directory_is_reported_once_and_read_when_it_appears(
    lab: Lab, spool: Path
) -> None:
    late = spool / "late"
    server = lab.serve({"spool_dirs": [str(late)]})
    late.mkdir()
    replace(late / "etl.json", packet())
    once_read(server)
    assert (server.log.count(str(late)), server.metrics()[ERRORS]) == (1, 1)


def test_a_reload_adds_a_directory(lab: Lab, spool: Path) -> None:
    replace(spool / "etl.json", packet())
    server = lab.serve()
    assert server.reload({"spool_dirs": [str(spool)]}).status == 200
    once_read(server)
