"""The real binary: as a command, and as a server on loopback."""

import json
import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

from harness.client import Reply, request
from harness.wait import eventually

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("HEARTWATCH_BINARY", ROOT / "build" / "heartwatch"))

# The first line of an output that has lost its start.
CUT_MARK = "[earlier output was cut]\n"

# The values of a store that may be Zstandard frames.
COMPRESSED = """SELECT entries FROM journal UNION ALL SELECT text FROM run_outputs
    UNION ALL SELECT text FROM last_outputs"""

Config = str | dict[str, Any]


def expanded(values: list[bytes]) -> bytes:
    frames = b"".join(value for value in values if value.startswith(b"\x28\xb5\x2f\xfd"))
    return subprocess.check_output(["zstd", "--decompress"], input=frames) if frames else b""


def environment(extra: dict[str, str] | None = None) -> dict[str, str]:
    """Without the user's own variables, which could define a real receiver or a proxy."""
    kept = {k: v for k, v in os.environ.items() if k == "PATH" or k.endswith("SAN_OPTIONS")}
    return kept | (extra or {})


def command(
    *arguments: object, env: dict[str, str] | None = None, stdin: str = ""
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [BINARY, *map(str, arguments)],
        input=stdin,
        env=environment(env),
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


class Heartwatch:
    """`heartwatch serve` with its files in `directory`. It keeps its port across restarts."""

    def __init__(
        self,
        directory: Path,
        config: Config = "",
        env: dict[str, str] | None = None,
        token: str | None = None,
    ) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.binary = BINARY
        self.directory = directory
        self.config_file = directory / "heartwatch.yaml"
        self.data_dir = directory / "data"
        self.log_file = directory / "heartwatch.log"
        self.env = env or {}
        self.token = token  # For the methods that read.
        self.host = "127.0.0.1"
        self.port = 0
        self.process: subprocess.Popen[bytes] | None = None
        self.configure(config)

    def configure(self, config: Config) -> None:
        text = config if isinstance(config, str) else json.dumps(config, ensure_ascii=False)
        self.config_file.write_text(text)

    def start(self, *flags: str, prefix: tuple[str, ...] = ()) -> "Heartwatch":
        """`prefix` is a program to run it under, such as prlimit."""
        serve = [self.binary, "serve", "--config", self.config_file, "--data-dir", self.data_dir]
        with self.log_file.open("ab") as log:
            logged_before = log.tell()
            process = self.process = subprocess.Popen(
                [*prefix, *map(str, serve), "--listen", f"{self.host}:{self.port}", *flags],
                env=environment(self.env),
                stdout=log,
                stderr=log,
            )

        def listening() -> re.Match[bytes] | None:
            assert process.poll() is None, self.log
            fresh = self.log_file.read_bytes()[logged_before:]
            return re.search(rb"listening on http://\S+:(\d+)", fresh)

        self.port = int(eventually(listening, "heartwatch to listen", 60)[1])
        return self

    @property
    def leads(self) -> bool:
        """Of an instance that shares a database."""
        reply = self.request("GET", "/metrics", token=self.token)
        return "\nheartwatch_leader 1\n" in reply.text

    def await_ready(self) -> "Heartwatch":
        eventually(lambda: self.request("GET", "/-/ready").status == 200, "a leader", 60)
        return self

    def send_signal(self, number: int) -> None:
        assert self.process
        self.process.send_signal(number)

    def stop(self, number: int = signal.SIGTERM) -> int:
        assert self.process
        process, self.process = self.process, None
        process.send_signal(number)
        return process.wait(60)

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def reload(self, config: Config) -> Reply:
        self.configure(config)
        return self.request("POST", "/-/reload", token=self.token)

    @property
    def url(self) -> str:
        return f"http://{self.host}:{self.port}"

    @property
    def log(self) -> str:
        return self.log_file.read_text()

    def stored(self) -> dict[str, bytes]:
        """All that it keeps, for searching."""
        with closing(
            sqlite3.connect(f"file:{self.data_dir}/heartwatch.db?mode=ro", uri=True)
        ) as db:
            db.text_factory = bytes
            values = [value for (value,) in db.execute(COMPRESSED)]
        files = {file.name: file.read_bytes() for file in self.data_dir.iterdir()}
        return files | {"what is compressed": expanded(values)}

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        token: str | None = None,
        headers: dict[str, str] | None = None,
    ) -> Reply:
        return request(self.port, method, path, body, token, headers)

    def get(self, path: str) -> Reply:
        reply = self.request("GET", path, token=self.token)
        assert reply.status == 200, reply.text
        return reply

    def beat(self, agent: str, **fields: object) -> None:
        self.beat_all([{"agent_id": agent, **fields}])

    def beat_all(self, packets: list[dict[str, Any]]) -> None:
        for first in range(0, len(packets), 2000):
            batch = packets[first : first + 2000]
            reply = self.request("POST", "/api/heartbeats", batch, self.token)
            assert reply.status == 200, reply.text

    def agent(self, agent: str) -> Any:
        return self.get(f"/api/agents/{quote(agent)}").json

    def events(self, agent: str = "") -> list[Any]:
        return list(self.get(f"/api/events?limit=10000&agent={quote(agent)}").json["events"])

    def metrics(self) -> dict[str, float]:
        """Each value by its series, spelt as in the exposition."""
        lines = self.get("/metrics").text.splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {series: float(value) for series, value in samples}

    def command(self, name: str, *arguments: object) -> subprocess.CompletedProcess[str]:
        """One of the client commands, pointed at this server."""
        token = {"HEARTWATCH_TOKEN": self.token} if self.token else {}
        return command(name, *arguments, env={"HEARTWATCH_URL": self.url} | token)
