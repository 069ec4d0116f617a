"""One operator's heartwatch: its configuration, its receivers and its instances, of either release."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from e2e.faults.watch import Pager
from harness.heartwatch import Heartwatch, environment
from harness.lab import Lab
from harness.postgres import Postgres, url_of

ADMIN_TOKEN = "admin-token"
INGEST_TOKEN = "ingest-token"
FILE_KEY = "key-from-the-file"
EXTERNAL_URL = "https://heartwatch.example.org"
REFUSAL = "written by a newer heartwatch"


@dataclass
class Releases:
    old: Path
    new: Path


class Installation:
    """On SQLite, unless it is given `postgres`. Both releases read the same configuration."""

    def __init__(self, lab: Lab, releases: Releases, postgres: Postgres | None) -> None:
        self.lab = lab
        self.releases = releases
        self._postgres = postgres
        self._database = postgres.new_database() if postgres else ""
        self.chat = lab.fake(Pager())  # People, who get one page for a cause.
        self.hook = lab.fake(Pager())  # A machine, which hears of every agent.
        self.phone = lab.fake(Pager())  # The second step.
        self.away = lab.fake(Pager())

    def _config(self) -> dict[str, Any]:
        first = {"after": "0s", "notify": ["chat", "hook"]}
        two_steps = [first, {"after": "1h", "notify": ["phone"]}]
        for_people = {
            "audience": "people",
            "burst": 100,
            "body": {"agentId": "{agent}", "notification": "{notification}"},
        }
        return {
            "external_url": EXTERNAL_URL,
            "tokens": [
                {"token": ADMIN_TOKEN, "role": "admin"},
                {"token": INGEST_TOKEN, "role": "ingest"},
            ],
            "receivers": {
                "chat": self.chat.receiver | for_people,
                "hook": self.hook.receiver,
                "phone": self.phone.receiver,
                "away": self.away.receiver,
            },
            "defaults": {"interval": "1d", "max_runtime": "1d", "escalation": [first]},
            "agents": [
                {"match": ["escalating", "acknowledged"], "escalation": two_steps},
                {"match": "queued", "escalation": [{"notify": ["chat", "away"]}]},
                {"match": "guest", "threshold": "1s", "depends_on": ["host"]},
                {"match": "stream-short", "keep_runs": 3},
                {"id": "in-file", "key": FILE_KEY},
            ],
        }

    def start_old(self) -> Heartwatch:
        """One more instance."""
        env = {}
        if self._postgres:
            env["HEARTWATCH_DATABASE_URL"] = url_of(self._database, self._postgres.port)
        server = self.lab.prepare(self._config(), env, ADMIN_TOKEN)
        server.binary = self.releases.old
        return server.start().await_ready()

    def upgrade(self, server: Heartwatch) -> None:
        """Restarts it with the new program, as the package does."""
        if server.process:
            assert server.stop() == 0, server.log
        server.binary = self.releases.new
        server.start().await_ready()

    def sql(self, statement: str) -> str:
        assert self._postgres
        return self._postgres.sql(statement, self._database)

    def transcript(self) -> dict[str, dict[str, list[str]]]:
        """All that each receiver has taken, by agent."""
        receivers = {"chat": self.chat, "hook": self.hook, "phone": self.phone, "away": self.away}
        return {
            name: {(agent := each.json["agentId"]): pager.notices(agent) for each in pager.taken}
            for name, pager in receivers.items()
        }


def on_store(server: Heartwatch, name: str, *more: object) -> subprocess.CompletedProcess[str]:
    """A command of the server's own release, given the server's configuration and store."""
    places = ["--config", server.config_file, "--data-dir", server.data_dir]
    return subprocess.run(
        [server.binary, name, *map(str, [*places, *more])],
        env=environment(server.env),
        capture_output=True,
        text=True,
        timeout=60,
    )


def assert_refuses_to_start(server: Heartwatch) -> None:
    refused = on_store(server, "serve", "--listen", "127.0.0.1:0")
    assert refused.returncode == 1 and REFUSAL in refused.stderr, refused.stderr
