"""heartwatch on PostgreSQL, for tests that are written for a single one on SQLite."""

import signal
import subprocess
from pathlib import Path

from harness.client import Reply, request
from harness.heartwatch import COMPRESSED, Config, Heartwatch, expanded
from harness.postgres import program


class Leader(Heartwatch):
    """Alone with its database. Once started, it leads."""

    def start(self, *flags: str, prefix: tuple[str, ...] = ()) -> Heartwatch:
        return super().start(*flags, prefix=prefix).await_ready()

    def stored(self) -> dict[str, bytes]:
        url = self.env["HEARTWATCH_DATABASE_URL"]
        dump = [str(program("pg_dump")), url]
        query = [str(program("psql")), "-XAtc", COMPRESSED, url]
        lines = subprocess.check_output(query, env={"PGOPTIONS": "-c search_path=heartwatch"})
        return {
            "dump": subprocess.check_output(dump, env={"PGOPTIONS": "-c bytea_output=escape"}),
            "what is compressed": expanded([bytes.fromhex(x[2:].decode()) for x in lines.split()]),
        }


class Followed(Leader):
    """The process and the log are the leader's, and the port is a follower's."""

    def __init__(
        self, directory: Path, config: Config, env: dict[str, str] | None, token: str | None
    ) -> None:
        super().__init__(directory, config, env, token)
        self._own_port = 0
        self._follower = Heartwatch(directory / "follower", env=env)
        self._follower.config_file = self.config_file

    def start(self, *flags: str, prefix: tuple[str, ...] = ()) -> Heartwatch:
        self.port = self._own_port
        self._own_port = super().start(*flags, prefix=prefix).port
        self.port = self._follower.start().await_ready().port
        return self

    def stop(self, number: int = signal.SIGTERM) -> int:
        if self._follower.process:
            assert self._follower.stop() == 0, self._follower.log
        return super().stop(number)

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        token: str | None = None,
        headers: dict[str, str] | None = None,
    ) -> Reply:
        """Each instance is scraped and reloaded by itself."""
        if path == "/metrics" and not headers:
            return request(self._own_port, method, path, body, token, headers)
        if path == "/-/reload":
            request(self._own_port, method, path, body, token)
        return super().request(method, path, body, token, headers)
