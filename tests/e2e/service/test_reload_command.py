"""`heartwatch reload`, by hand and as the systemd unit runs it."""

import re
import shlex

import pytest

from harness.heartwatch import ROOT, Heartwatch, command
from harness.lab import Lab

TOKENS = {"tokens": [{"token": "only-in-the-file", "role": "admin"}]}


def as_the_unit_does(server: Heartwatch) -> list[str]:
    unit = (ROOT / "deploy/systemd/heartwatch.service").read_text()
    [line] = re.findall("^ExecReload=heartwatch (.*)", unit, re.MULTILINE)
    assert server.process
    return shlex.split(line.replace("${MAINPID}", str(server.process.pid)))


@pytest.mark.parametrize("way", ["api", "unit"])
def test_it_prints_what_changed_or_fails_with_the_server_s_reason(lab: Lab, way: str) -> None:
    server = lab.serve({**TOKENS, "agents": [{"id": "a"}]}, token="only-in-the-file")
    arguments = ["reload", "--url", server.url, "--token", "only-in-the-file"]
    if way == "unit":
        arguments = as_the_unit_does(server)

    server.configure({**TOKENS, "agents": [{"id": "a", "interval": "1h"}, {"id": "b"}]})
    done = command(*arguments)
    changes = "added agents [b]; removed nothing; changed agents [a]"
    assert (done.returncode, done.stdout) == (0, f"reloaded: {changes}\n")

    # The command has the variable, and the server does not.
    server.configure({**TOKENS, "agents": [{"id": "c", "key": "${LATER}"}]})
    done = command(*arguments, env={"LATER": "a-key"})
    assert (done.returncode, done.stdout) == (1, "")
    assert "not reloaded" in done.stderr and "LATER is not set" in done.stderr
    assert server.agent("b")["declared"]
    assert server.metrics()["heartwatch_config_last_reload_successful"] == 0


def test_it_fails_without_a_token_or_a_server(lab: Lab) -> None:
    server = lab.serve(TOKENS)
    done = server.command("reload")
    assert done.returncode == 1 and "a token is required" in done.stderr
    assert command("reload", "--pid", "0").returncode == 2
    server.stop()
    done = server.command("reload")
    assert done.returncode == 1 and "cannot reach" in done.stderr
