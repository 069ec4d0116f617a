"""Debian's PostgreSQL, on loopback, with its files in a temporary directory.

As a program it prints a URL, and serves until its output is closed.
"""

import itertools
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness.wait import eventually, free_port

PASSWORD = "pg-s3cret"


def program(name: str) -> Path:
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    assert found, "PostgreSQL is not installed"
    return found[-1]


def unprivileged() -> dict[str, Any]:
    """For `subprocess`: PostgreSQL and PgBouncer refuse to run as root."""
    as_nobody = {"user": "nobody", "group": "nogroup", "extra_groups": []}
    return {"cwd": "/", "env": {"LC_ALL": "C"}} | (as_nobody if os.geteuid() == 0 else {})


def hand_over(path: Path) -> None:
    if os.geteuid() == 0:
        shutil.chown(path, "nobody")


class Postgres:
    """A server, or a standby of `primary`. heartwatch's role has a password and no privilege but to
    own its databases. Nothing is synced to disk unless the `settings` say so."""

    def __init__(self, primary: "Postgres | None" = None, /, **settings: object) -> None:
        # The usual temporary directory may be in memory.
        self.directory = Path(tempfile.mkdtemp(prefix="heartwatch-postgres-", dir="/var/tmp"))
        hand_over(self.directory)
        self.port = free_port()
        self.settings = {"fsync": "off", "shared_buffers": "32MB"} | settings
        self.process: subprocess.Popen[bytes] | None = None
        self._primary = primary
        self._numbers = itertools.count()

    def __enter__(self) -> "Postgres":
        data = self.directory / "data"
        if self._primary:
            copy = ["--pgdata", data, "--no-sync", "--checkpoint=fast", "--write-recovery-conf"]
            self._run("pg_basebackup", *self._primary.as_admin, *copy)
            self.start()
            return self
        trust = ["--auth-local=trust", "--auth-host=scram-sha-256"]
        self._run("initdb", data, "--no-sync", "--username=admin", "--encoding=UTF8", *trust)
        self.start()
        self.sql(f"CREATE ROLE heartwatch LOGIN PASSWORD '{PASSWORD}'")
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.directory)

    def _run(self, name: str, *arguments: object) -> str:
        command = [str(program(name)), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, **unprivileged())
        assert done.returncode == 0, done.stderr
        return str(done.stdout).strip()

    @property
    def as_admin(self) -> list[str]:
        return [f"--host={self.directory}", f"--port={self.port}", "--username=admin"]

    def start(self) -> None:
        places = {"listen_addresses": "127.0.0.1", "unix_socket_directories": self.directory}
        settings = self.settings | places | {"port": self.port}
        arguments = [f"--{name}={value}" for name, value in settings.items()]
        command = [str(program("postgres")), "-D", str(self.directory / "data"), *arguments]
        log = self.directory / "log"
        with log.open("ab") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, **unprivileged())
        self.process = process

        def ready() -> bool:
            assert process.poll() is None, log.read_text()
            probe = [str(program("pg_isready")), "--quiet", "--dbname=postgres", *self.as_admin]
            return subprocess.run(probe).returncode == 0

        eventually(ready, "PostgreSQL to be ready", 60)

    def stop(self, number: int = signal.SIGINT) -> None:
        """SIGQUIT is a crash: nothing is written, and the next start recovers."""
        if self.process:
            self.process.send_signal(number)
            self.process.wait(60)
            self.process = None

    def promote(self) -> None:
        self.sql("SELECT pg_promote()")

    def sql(self, statement: str, database: str = "postgres") -> str:
        return self._run("psql", *self.as_admin, "-XAt", "-d", database, "-c", statement)

    def new_database(self, options: str = "") -> str:
        name = f"store{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER heartwatch TEMPLATE template0 {options}")
        return name


def url_of(database: str, *ports: int) -> str:
    hosts = ",".join(f"127.0.0.1:{port}" for port in ports)
    return f"postgresql://heartwatch:{PASSWORD}@{hosts}/{database}"


def main() -> None:
    with Postgres() as server:
        # No encoding is less able to hold what agents send.
        print(url_of(server.new_database("ENCODING LATIN1"), server.port), flush=True)
        closed = select.poll()
        closed.register(sys.stdout, select.POLLERR)
        closed.poll()


if __name__ == "__main__":
    main()
