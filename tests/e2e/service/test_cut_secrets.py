"""No part of a secret is kept, wherever a limit cuts the text around it."""

import json
from pathlib import Path
from urllib.parse import quote

import pytest

from harness.fake import Answer, Fake
from harness.heartwatch import Heartwatch, command
from harness.lab import Lab
from harness.services.paging import notifications
from harness.wait import eventually

TOKEN = "QZ7XJ4WK9VQ2ZX8JW5KV3QX6ZJ1WV0KQ"
KEY = TOKEN.lower()
CONFIG = {"tokens": [{"token": TOKEN, "role": "admin"}], "agents": [{"id": "keyed", "key": KEY}]}


def across_head(limit: int, secret: str = TOKEN) -> str:
    return "." * (limit - 20) + secret


def across_tail(limit: int, secret: str = TOKEN) -> str:
    """Mostly colour codes, so that a cut far back still shows once they are removed."""
    return secret + ("\x1b[0m" * (limit // 4 - 100) if limit > 10_000 else "").ljust(
        limit - 20, "."
    )


OUTPUTS = {
    "at the limit": across_tail(10_000),
    "at the end of what is read": "-" * 100_000 + across_tail(40_000),
    "in colours": f"{TOKEN[:16]}\x1b[1m{TOKEN[16:]}" + "." * 9980,
}


def assert_nothing_kept(server: Heartwatch) -> None:
    server.kill()  # Which leaves the write-ahead log to be searched too.
    kept = b"".join(server.stored().values()).upper()
    assert b"." * 50 in kept
    assert TOKEN[:8].encode() not in kept and TOKEN[-8:].encode() not in kept


@pytest.mark.parametrize("output", OUTPUTS)
def test_output(lab: Lab, tmp_path: Path, output: str) -> None:
    server, text = lab.serve(CONFIG, token=TOKEN), OUTPUTS[output]
    (tmp_path / "output").write_text(text)
    server.beat("posted", output=text)
    assert server.request("POST", f"/ping/{TOKEN}/pinged?create=1", text).status == 201
    assert server.command("beat", "sent", "--output", text[-50_000:]).returncode == 0
    assert server.command("run", "wrapped", "--", "cat", tmp_path / "output").returncode == 0
    with_password = server.url.replace("//", f"//any:{TOKEN}@")
    command("run", "--url", with_password, "basic", "--", "cat", tmp_path / "output")
    for agent in "posted", "pinged", "sent", "wrapped", "basic":
        assert "." * 50 in json.dumps(server.agent(agent))
    assert_nothing_kept(server)


def test_messages_versions_and_comments(lab: Lab) -> None:
    server = lab.serve(CONFIG, token=TOKEN)
    server.beat("posted", message=across_head(1000), version=across_head(100))
    push = f"/api/push/{KEY}?status=down&msg={quote(across_head(1000, KEY))}"
    assert server.request("GET", push).status == 200
    assert server.command("silence", "a", "1h", "--comment", across_head(1000)).returncode == 0
    assert_nothing_kept(server)


def test_a_packet_file(lab: Lab) -> None:
    spool = lab.new_directory("spool")
    packet = {"agent_id": "keyed", "message": across_head(1000, KEY), "output": across_tail(10_000)}
    (spool / "keyed.json").write_text(json.dumps(packet))
    server = lab.serve(CONFIG | {"spool_dirs": [str(spool)]}, token=TOKEN)
    server.beat("stored-after-it")
    assert_nothing_kept(server)


@pytest.mark.parametrize("cut", ["start", "end"])
def test_what_a_log_command_prints(lab: Lab, tmp_path: Path, cut: str) -> None:
    logs, tickets = tmp_path / "logs", lab.new_directory("tickets")
    whole = across_tail(32 << 10).rjust((64 << 10) + 1, "-")
    logs.write_text(whole if cut == "start" else "." * 50 + TOKEN[:20])
    script = f"cat {logs}" if cut == "start" else f"cat {logs}; sleep 60"
    config = CONFIG | {
        "command_timeout": "2s",
        "agents": [{"id": "etl", "log_command": ["sh", "-c", script]}],
        "receivers": {"files": {"type": "directory", "path": str(tickets)}},
    }
    server = lab.serve(config, token=TOKEN)
    server.beat("etl", status="failed")
    eventually(lambda: list(tickets.glob("*.md")), "the ticket")
    server.beat("stored-after-it")
    assert_nothing_kept(server)


def test_a_receivers_answer_in_colours(lab: Lab) -> None:
    hook = lab.fake(Fake())
    hook.script = lambda _: Answer(400, f"{'.' * 50}{TOKEN[:16]}\x1b[1m{TOKEN[16:]}")
    receiver = {"type": "webhook", "url": hook.url, "headers": {"X-Api-Key": TOKEN}}
    server = lab.serve({"receivers": {"hook": receiver}})
    server.beat("etl", status="failed")
    eventually(lambda: any(row["answer"] for row in notifications(server)), "the answer")
    server.beat("stored-after-it")
    assert_nothing_kept(server)
