"""Everything that one test starts, stopped together."""

import signal
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from harness.client import request
from harness.fake import Fake
from harness.heartwatch import Config, Heartwatch, environment
from harness.wait import eventually

AnyFake = TypeVar("AnyFake", bound=Fake)
Maker = Callable[[Path, Config, dict[str, str] | None, str | None], Heartwatch]


class Lab(ExitStack):
    def __init__(self, directory: Path, make: Maker = Heartwatch) -> None:
        super().__init__()
        self._make = make
        self.directory = directory
        self._started = 0

    def new_directory(self, name: str) -> Path:
        self._started += 1
        path = self.directory / f"{name}-{self._started}"
        path.mkdir()
        return path

    def prepare(
        self, config: Config = "", env: dict[str, str] | None = None, token: str | None = None
    ) -> Heartwatch:
        """A heartwatch that is not yet started. If it is running at the end, it must stop cleanly."""
        server = self._make(self.new_directory("heartwatch"), config, env, token)

        def finish() -> None:
            if server.process:
                server.send_signal(signal.SIGCONT)
                assert server.stop() == 0, server.log[-5000:]

        self.callback(finish)
        return server

    def serve(
        self, config: Config = "", env: dict[str, str] | None = None, token: str | None = None
    ) -> Heartwatch:
        return self.prepare(config, env, token).start()

    def fake(self, fake: AnyFake) -> AnyFake:
        fake.start()
        self.callback(fake.stop)
        return fake

    def program(self, arguments: list[str], port: int, ready: str) -> subprocess.Popen[bytes]:
        """Starts a real peer, and waits until the path `ready` answers 200 on `port`."""
        log = self.new_directory(Path(arguments[0]).name) / "log"
        with log.open("wb") as output:
            process = subprocess.Popen(arguments, env=environment(), stdout=output, stderr=output)
        self.callback(process.wait)
        self.callback(process.kill)

        def answers() -> bool:
            assert process.poll() is None, log.read_text()
            try:
                return request(port, "GET", ready).status == 200
            except OSError:
                return False

        eventually(answers, f"{arguments[0]} to be ready", 60)
        return process
