"""One control plane for all the tests that need it, each of which has a namespace."""

from collections.abc import Iterator

import pytest

from e2e.kubernetes.stage import Space
from harness.kubernetes import ControlPlane


@pytest.fixture(scope="session")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ControlPlane]:
    with ControlPlane(tmp_path_factory.mktemp("cluster")) as plane:
        yield plane.start()


@pytest.fixture
def space(cluster: ControlPlane) -> Space:
    return Space(cluster)
