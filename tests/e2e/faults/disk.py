"""A disk that can be small, full or stalled, without root: see bad_disk.c."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from harness.heartwatch import Config, environment
from harness.lab import Lab

Fault = Literal["full", "stalled"]


class BadDisk:
    """Comes with a running `server` whose data directory is on it."""

    def __init__(self, lab: Lab, config: Config) -> None:
        self._flags = lab.new_directory("disk")
        library = self._flags / "bad_disk.so"
        source = Path(__file__).with_name("bad_disk.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
        self.server = lab.prepare(config)
        self.server.env = {
            "LD_PRELOAD": str(library),
            "BAD_DISK_DIRECTORY": str(self.server.data_dir.resolve()),
            "BAD_DISK_FLAGS": str(self._flags),
            # ASan otherwise insists on being the first library.
            "ASAN_OPTIONS": environment().get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }
        self.server.start()

    def resize(self, size: int) -> None:
        # In one step, or the disk would have no size at all for a moment.
        with (self._flags / "next-size").open("wb") as flag:
            flag.truncate(size)
        (self._flags / "next-size").replace(self._flags / "size")

    @property
    def used(self) -> int:
        total = 0
        for file in self.server.data_dir.iterdir():
            with suppress(FileNotFoundError):
                total += file.stat().st_size
        return total

    @contextmanager
    def being(self, fault: Fault) -> Iterator[None]:
        flag = self._flags / fault
        flag.touch()
        try:
            yield
        finally:
            flag.unlink()
