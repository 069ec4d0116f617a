"""`heartwatch import`, whose output must always pass `check-config`."""

import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from harness.heartwatch import command


@dataclass
class Imported:
    text: str
    notes: str

    @property
    def agents(self) -> dict[str, Any]:
        return {entry.pop("id"): entry for entry in yaml.safe_load(self.text)["agents"]}

    def run(self, name: str, *arguments: str, stdin: str = "") -> str:
        """A command whose last argument is this configuration."""
        with TemporaryDirectory() as directory:
            path = Path(directory, "imported.yaml")
            path.write_text(self.text)
            done = command(name, *arguments, path, stdin=stdin)
        assert done.returncode == 0, done.stderr + self.text
        return done.stdout

    def downs(self, agent: str, *timeline: tuple[str, dict[str, Any]]) -> list[str]:
        """When the agent goes down, given the times and fields of its runs, or a `do`."""
        lines = [
            {"at": at} | (line if "do" in line else {"agent_id": agent, **FINISH, **line})
            for at, line in timeline
        ]
        printed = self.run("simulate", "-", "--config", stdin="\n".join(map(json.dumps, lines)))
        events = map(json.loads, printed.splitlines())
        return [e["at"] for e in events if e["type"] == "AGENT_DOWN" and e["agentId"] == agent]


FINISH = {"type": "run-finished"}
GOOD: dict[str, Any] = {}
FAILED = {"exit_code": 1}
WAIT = {"do": "wait"}


def imported(*arguments: object, stdin: str = "") -> Imported:
    done = command("import", *arguments, stdin=stdin)
    assert done.returncode == 0, done.stderr
    result = Imported(done.stdout, done.stderr)
    result.run("check-config")
    return result


def refused(*arguments: object, stdin: str = "") -> str:
    done = command("import", *arguments, stdin=stdin)
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr


def write(root: Path, files: dict[str, str]) -> None:
    """A text that starts with `-> ` is a link."""
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if text.startswith("-> "):
            path.symlink_to(text[3:])
        else:
            path.write_text(text)
