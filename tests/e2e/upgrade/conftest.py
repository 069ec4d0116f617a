"""The programs of the two Debian packages. Nothing is installed on the machine."""

import fcntl
import os
from pathlib import Path

import pytest

from e2e.deploy.shipped import run
from e2e.upgrade.installation import Releases
from harness import last_release
from harness.heartwatch import BINARY

pytest.register_assert_rewrite("e2e.upgrade.story")


def unpacked(build: Path, directory: Path) -> Path:
    """The program in the package that cpack makes of `build`."""
    root = directory / "root"
    if not root.exists():
        directory.mkdir(exist_ok=True)
        run("cpack", "--config", build / "CPackConfig.cmake", "-B", directory, cwd=directory)
        (package,) = directory.glob("*.deb")
        run("dpkg-deb", "--extract", package, root)
    return root / "usr/bin/heartwatch"


@pytest.fixture(scope="session")
def releases(tmp_path_factory: pytest.TempPathFactory) -> Releases:
    """The first worker builds and packs them for all."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    with (shared / "packages.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        old = unpacked(last_release.build(), shared / "old-package")
        new = unpacked(BINARY.parent, shared / "new-package")
    assert last_release.VERSION in run(old, "--version")
    assert last_release.VERSION not in run(new, "--version")
    return Releases(old, new)
