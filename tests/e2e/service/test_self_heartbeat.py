"""heartwatch's own heartbeat, and the ways in which it reaches the outside."""

import json
import re
import signal
import socket
import threading
from datetime import datetime
from pathlib import Path

from harness.fake import Answer, Fake
from harness.lab import Lab
from harness.wait import eventually


def test_the_first_and_every_tenth_beat_are_logged(lab: Lab) -> None:
    server = lab.serve({"self": {"interval": "100ms"}})
    eventually(lambda: "(10 so far)" in server.log, "ten beats")
    assert re.findall(r"\[SelfHeartbeat\] beat stored \((\d+)", server.log)[:2] == ["1", "10"]


def test_its_deadline_is_five_intervals_whatever_the_defaults_say(lab: Lab) -> None:
    server = lab.serve({"defaults": {"threshold": "1h", "kind": "scale-to-zero"}})
    eventually(lambda: "[SelfHeartbeat]" in server.log, "the first beat")
    agent = server.agent("heartwatch")
    heard, deadline = (datetime.fromisoformat(agent[k]) for k in ("lastHeartbeatAt", "deadlineAt"))
    assert agent["kind"] == "always-on"
    assert (deadline - heard).total_seconds() == 300
    assert server.request("DELETE", "/api/agents/heartwatch").status == 409


def test_each_beat_replaces_the_packet_file_even_inside_a_spool(lab: Lab) -> None:
    spool = lab.new_directory("spool")
    file = spool / "heartwatch.json"
    server = lab.serve(
        {"spool_dirs": [str(spool)], "self": {"interval": "100ms", "packet_file": str(file)}}
    )
    eventually(file.exists, "the packet file")
    with file.open() as held:
        first = held.read()
        eventually(lambda: file.read_text() != first, "the next packet")
        held.seek(0)
        assert held.read() == first, "it was rewritten in place"
    packet = json.loads(first)
    assert (packet["agent_id"], packet["status"]) == ("heartwatch", "healthy")
    assert server.metrics()["heartwatch_spool_errors_total"] == 0


def test_one_heartwatch_can_watch_another(lab: Lab) -> None:
    watcher = lab.serve({"agents": [{"match": "primary", "threshold": "500ms"}]})
    primary = lab.serve({"self": {"interval": "100ms", "ping_url": f"{watcher.url}/ping/primary"}})
    eventually(lambda: watcher.request("GET", "/api/agents/primary").status == 200, "a ping")
    primary.kill()
    assert eventually(watcher.events, "the silence to be noticed")[0]["agentId"] == "primary"


def test_a_failing_ping_is_logged_without_its_secret_and_tried_again(lab: Lab) -> None:
    switch = lab.fake(Fake())
    switch.script = lambda request: None if switch.requests else Answer(500, request.path)
    server = lab.serve({"self": {"interval": "100ms", "ping_url": f"{switch.url}/s3cret-path"}})
    assert switch.wait_for(1)[0].path == "/s3cret-path"
    eventually(lambda: "[SelfHeartbeat] ping_url: HTTP 500" in server.log, "the warning")
    assert "s3cret" not in server.log


def test_a_hung_ping_holds_up_neither_beats_nor_shutdown(lab: Lab) -> None:
    switch, released = lab.fake(Fake()), threading.Event()
    switch.script = lambda _: Answer() if released.wait(120) else None
    lab.callback(released.set)
    server = lab.serve({"self": {"interval": "100ms", "timeout": "10m", "ping_url": switch.url}})
    eventually(lambda: "(10 so far)" in server.log, "ten beats")
    assert (server.stop(), switch.requests) == (0, [])


def test_only_a_start_after_an_unclean_exit_is_a_restart(lab: Lab) -> None:
    server = lab.prepare()
    restarts = []
    for run, number in enumerate([signal.SIGTERM, signal.SIGKILL, signal.SIGINT, signal.SIGTERM]):
        server.start()
        eventually(lambda: server.log.count("(1 so far)") > run, "the first beat")
        restarts.append(server.metrics()['heartwatch_restarts_total{agent="heartwatch"}'])
        server.stop(number)
    assert restarts == [0, 0, 1, 1]


def test_systemd_is_told_of_readiness_life_reloads_and_stopping(lab: Lab, tmp_path: Path) -> None:
    def expect(state: str) -> None:
        eventually(lambda: systemd.recv(4096).decode().startswith(state), state)

    systemd = lab.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    systemd.bind(str(tmp_path / "notify"))
    systemd.settimeout(30)
    server = lab.serve(env={"NOTIFY_SOCKET": systemd.getsockname(), "WATCHDOG_USEC": "200000"})
    assert systemd.recv(4096) == b"READY=1"
    expect("WATCHDOG=1")
    expect("WATCHDOG=1")
    server.send_signal(signal.SIGHUP)
    expect("RELOADING=1")
    expect("READY=1")
    server.send_signal(signal.SIGTERM)
    expect("STOPPING=1")
