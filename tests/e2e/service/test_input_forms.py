"""Files as editors and other languages write them read the same as clean ones."""

import json
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

import pytest

from harness.heartwatch import command
from harness.lab import Lab
from harness.wait import eventually

Form = Callable[[str], str]

ANY_TEXT: dict[str, Form] = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last newline": str.rstrip,
    "trailing blanks": lambda text: text.replace("\n", "  \n\n"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "upper-case words": lambda text: re.sub("presence|failed", lambda m: m[0].upper(), text),
}

CONFIG = """\
agents:
  - id: other
    max_failures: 5
  - id: café
    max_failures: 5
    kind: presence
    interval: 90s
"""
YAML: dict[str, Form] = {
    "anchor and merge": lambda text: text.replace(
        "other\n    max_failures: 5", "other\n    <<: &usual {max_failures: 5, kind: always-on}"
    ).replace("café\n    max_failures: 5", "café\n    <<: *usual"),
    "quoted number": lambda text: text.replace("5", "'5'"),
    "bare seconds": lambda text: text.replace("90s", "90"),
    "document markers": lambda text: f"---\n{text}...\n",
}

PACKET = (
    '{"at": "2027-01-05T10:00:00Z", "agent_id": "café", "status": "failed", '
    '"consecutive_failures": 2, "last_success": "2027-01-05T09:00:00Z"}\n'
)
JSON: dict[str, Form] = {
    "camelCase": lambda text: re.sub("_(.)", lambda m: m[1].upper(), text),
    "escaped accents": lambda text: json.dumps(json.loads(text)),
    "padded id": lambda text: text.replace("café", " café "),
    "quoted number": lambda text: text.replace(": 2,", ': "2",'),
    "whole float": lambda text: text.replace(": 2,", ": 2.0,"),
    "nulls and extras": lambda text: text.replace("{", '{"type": null, "host": {"cpus": [1]}, '),
    "time with a space": lambda text: re.sub("T(.{8})Z", r" \1", text),
    "time with an offset": lambda text: text.replace("09:00:00Z", "10:00:00+01:00"),
    "Unix milliseconds": lambda text: text.replace('"2027-01-05T09:00:00Z"', "1799139600000"),
}


def rewritten(text: str, form: Form) -> bytes:
    assert form(text) != text
    return form(text).encode()


@pytest.mark.parametrize("name", [*ANY_TEXT, *YAML])
def test_a_configuration(tmp_path: Path, name: str) -> None:
    file = tmp_path / "fleet.yaml"
    file.write_bytes(rewritten(CONFIG, (ANY_TEXT | YAML)[name]))
    done = command("check-config", file, "--agent", "café")
    declared = dict(re.findall(r"^(\w+) +(\S+) +id café", done.stdout, re.MULTILINE))
    expected = {"kind": "presence", "interval": "1m30s", "max_failures": "5"}
    assert expected.items() <= declared.items(), done


@pytest.mark.parametrize("name", [*ANY_TEXT, *JSON])
def test_a_timeline(tmp_path: Path, name: str) -> None:
    file = tmp_path / "timeline.jsonl"
    file.write_bytes(rewritten(PACKET, (ANY_TEXT | JSON)[name]))
    down = json.loads(command("simulate", file).stdout)
    assert (down["at"], down["agentId"], down["reason"]) == (
        "2027-01-05T10:00:00Z",
        "café",
        "failed",
    )


@pytest.mark.parametrize("route", ["request", "spool"])
def test_a_packet(lab: Lab, route: str) -> None:
    spool = lab.new_directory("spool")
    server = lab.serve({"spool_dirs": [str(spool)]})
    path = f"/api/agents/{quote('café')}"
    for name, form in (ANY_TEXT | JSON).items():
        if route == "spool":
            (spool / "packet.json").write_bytes(rewritten(PACKET, form))
        else:
            server.request("POST", "/api/heartbeats", rewritten(PACKET, form))
        eventually(lambda: server.request("GET", path).status == 200, name)
        agent = server.get(path).json
        read = (agent["reportedStatus"], agent["consecutiveFailures"], agent["lastSuccessAt"])
        assert read == ("failed", 2, "2027-01-05T09:00:00Z"), name
        assert server.request("DELETE", path).status == 200
