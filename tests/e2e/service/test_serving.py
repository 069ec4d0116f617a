"""Starting, restarting and reloading `serve`."""

import json
import signal
import socket
from datetime import datetime
from pathlib import Path

import pytest

from harness.fake import Fake
from harness.heartwatch import command
from harness.lab import Lab
from harness.wait import eventually

RELOAD_SUCCEEDED = "heartwatch_config_last_reload_successful"

# The harness's own --listen and --data-dir would override the file's, so this drops them.
WITH_ONLY_THE_CONFIG_FLAG = ("sh", "-c", 'exec "$0" "$1" "$2" "$3"')


def test_the_probes_answer_get_and_head(lab: Lab) -> None:
    server = lab.serve()
    for path in ("/-/healthy", "/-/ready"):
        assert server.get(path).text == "OK\n"
        assert server.request("HEAD", path).status == 200


def test_a_second_instance_on_the_same_data_names_the_holder(lab: Lab) -> None:
    first = lab.serve()
    assert first.process
    second = command("serve", "--data-dir", first.data_dir, "--listen", "127.0.0.1:0")
    assert second.returncode == 1
    assert f"pid {first.process.pid} on {socket.gethostname()}" in second.stderr
    first.beat("etl", status="failed")
    assert len(first.events()) == 1


def test_a_taken_port_is_named(lab: Lab, tmp_path: Path) -> None:
    address = f"127.0.0.1:{lab.serve().port}"
    second = command("serve", "--data-dir", tmp_path / "other", "--listen", address)
    assert (second.returncode, f"cannot listen on {address}" in second.stderr) == (1, True)


def test_a_declared_agent_that_never_reports_is_paged_across_a_restart(lab: Lab) -> None:
    hook = lab.fake(Fake())
    config = {"receivers": {"hook": {"type": "webhook", "url": hook.url}}}
    server = lab.serve(config | {"agents": [{"id": "etl"}]})
    metrics = server.metrics()
    assert metrics['heartwatch_heartbeat_status{agent="etl",status="ok"}'] == 1
    assert 'heartwatch_last_heartbeat_timestamp_seconds{agent="etl"}' not in metrics
    deadline = server.agent("etl")["deadlineAt"]
    server.stop()
    assert server.start().agent("etl")["deadlineAt"] == deadline

    server.stop()
    server.configure(config | {"agents": [{"id": "etl", "threshold": "500ms"}]})
    server.start()
    [page] = [request.json for request in hook.wait_for(1)]
    assert (page["reason"], page["lastHeartbeatAt"]) == ("heartbeat-stale", None)
    assert "never" in page["text"]


def test_every_line_of_the_json_log_is_json(lab: Lab) -> None:
    server = lab.prepare().start("--log-format", "json")
    server.beat('"é" {}', status="failed")
    server.reload("unknown: key")
    assert server.stop(signal.SIGINT) == 0
    lines = [json.loads(line) for line in server.log.splitlines()]
    assert all(datetime.fromisoformat(line["time"]).tzinfo for line in lines)
    levels = {line["msg"]: line["level"] for line in lines}
    assert levels['AGENT_DOWN "é" {} failed'] == "warning"
    assert set(levels.values()) == {"info", "warning", "error"}


def test_a_hangup_applies_the_file_and_keeps_the_timers(lab: Lab) -> None:
    server = lab.serve({"agents": [{"id": "unseen"}]})
    server.beat("kept")
    server.beat("hurried")
    before = {agent: server.agent(agent)["deadlineAt"] for agent in ("unseen", "kept")}
    server.configure({"agents": [{"id": "unseen"}, {"id": "hurried", "threshold": "100ms"}]})
    server.send_signal(signal.SIGHUP)
    [down] = eventually(server.events, "the shorter threshold to pass")
    assert (down["agentId"], down["reason"]) == ("hurried", "heartbeat-stale")
    assert {agent: server.agent(agent)["deadlineAt"] for agent in before} == before


def test_an_open_incident_goes_on_by_its_new_steps(lab: Lab) -> None:
    hook = lab.fake(Fake())
    receivers = {"receivers": {"hook": {"type": "webhook", "url": hook.url}}}
    steps = [{"notify": ["hook"]}, {"after": "1s", "notify": ["hook"], "urgency": "loud"}]
    server = lab.serve(receivers)
    server.beat("etl", status="failed")
    assert server.reload(receivers | {"defaults": {"escalation": steps}}).status == 200
    assert [request.json["notification"] for request in hook.wait_for(2)] == ["down", "escalation"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"agnets": []}, "did you mean 'agents'"),
        ({"listen": "localhost:0", "data_dir": "elsewhere"}, "data_dir: changing it needs"),
        ({"listen": "127.0.0.2:0"}, "listen: changing it needs"),
    ],
)
def test_a_refused_file_leaves_the_old_one_running(
    lab: Lab, change: dict[str, object], cause: str
) -> None:
    server = lab.prepare()
    places = {"listen": "127.0.0.1:0", "data_dir": str(server.data_dir)}
    server.configure(places | {"agents": [{"id": "old"}]})
    server.start(prefix=WITH_ONLY_THE_CONFIG_FLAG)

    reply = server.reload(places | change)
    assert (reply.status, cause in reply.json["error"]) == (400, True), reply.text
    server.send_signal(signal.SIGHUP)
    eventually(lambda: server.log.count(cause) == 2, "both refusals in the log")
    assert (server.metrics()[RELOAD_SUCCEEDED], server.agent("old")["declared"]) == (0, True)

    assert server.reload(places).status == 200
    assert server.metrics()[RELOAD_SUCCEEDED] == 1


@pytest.mark.parametrize("lost", ["everything", "receivers", "tokens"])
def test_a_reload_cannot_disarm_it_but_a_restart_can(lab: Lab, lost: str) -> None:
    hook = lab.fake(Fake())
    config: dict[str, object] = {
        "receivers": {"hook": {"type": "webhook", "url": hook.url}},
        "tokens": [{"token": "the-admin-token", "role": "admin"}],
    }
    server = lab.serve(config, token="the-admin-token")
    reply = server.reload("# To do\n" if lost == "everything" else config | {lost: None})
    assert (reply.status, "needs a restart" in reply.json["error"]) == (400, True), reply.text
    server.send_signal(signal.SIGHUP)
    eventually(lambda: server.log.count("needs a restart") == 2, "both refusals in the log")

    assert server.request("GET", "/api/agents").status == 401
    server.beat("etl", status="failed")
    hook.wait_for(1)
    assert server.stop() == 0
    assert server.start().agent("etl")["alert"]["reason"] == "failed"


@pytest.mark.parametrize("by", ["reload", "restart"])
def test_a_declared_agent_that_is_removed_is_archived(lab: Lab, by: str) -> None:
    server = lab.serve({"agents": [{"id": "etl"}]})
    server.beat("etl", status="failed")
    if by == "reload":
        assert server.reload({"agents": []}).status == 200
        eventually(lambda: "removed agents [etl]" in server.log, "the change in the log")
    else:
        server.stop()
        server.configure("")
        server.start()
    assert server.request("GET", "/api/agents/etl").status == 404
    assert [event["type"] for event in server.events()] == ["AGENT_DOWN", "AGENT_ARCHIVED"]
