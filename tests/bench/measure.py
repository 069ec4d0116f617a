"""Load, stopwatches and tables for the benchmarks."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from harness.heartwatch import BINARY, Heartwatch, environment
from harness.lab import Lab

Rows = Iterator[tuple[str, str]]  # Each piece of work, and its result.

SCRIPT = Path(__file__).with_name("fleet.lua")
BATCH = 1000  # As in the script.
QUIET = {"defaults": {"threshold": "1h"}}


@contextmanager
def scratch_lab() -> Iterator[Lab]:
    """On the checkout's disk, because the usual temporary directory may be in memory."""
    with tempfile.TemporaryDirectory(dir=SCRIPT.parents[2] / "build") as directory:
        with Lab(Path(directory)) as lab:
            yield lab


def agent_id(number: int) -> str:
    return f"agent-{number:07d}"


def fleet(agents: int) -> list[dict[str, Any]]:
    """The packets that the wrk script sends."""
    facts = {
        "status": "healthy",
        "consecutive_failures": 0,
        "last_success": "2027-01-01T00:00:00Z",
        "version": "1.4.2",
    }
    return [{"agent_id": agent_id(number), **facts} for number in range(agents)]


@dataclass
class Load:
    rate: float  # Requests a second.
    p99: float  # Seconds.


def wrk(
    port: int,
    interface: str,
    agents: int,
    seconds: int = 3,
    header: str = "",
    clients: int = 16,
    scheme: str = "http",
) -> Load:
    arguments = [
        "-t1",
        f"-c{clients}",
        f"-d{seconds}s",
        "--timeout=60s",
        "-s",
        str(SCRIPT),
        f"{scheme}://127.0.0.1:{port}",
    ]
    output = subprocess.check_output(["wrk", *arguments, "--", interface, str(agents), header])
    result = json.loads(output.splitlines()[-1])
    assert result["failed"] == 0, output.decode()
    return Load(result["rate"], result["p99"])


def fetch_seconds(port: int, path: str, *headers: str) -> float:
    """As curl times it, to the last byte."""
    arguments = ["--fail", "--silent", "--output", "/dev/null", "--write-out", "%{time_total}"]
    arguments += [f"-H{header}" for header in headers]
    return float(subprocess.check_output(["curl", *arguments, f"http://127.0.0.1:{port}{path}"]))


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def median_of(rounds: int, measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(rounds))


def peak_megabytes(pid: int) -> float:
    found = re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) * 1024 / 1e6


def bytes_written(server: Heartwatch, stop: bool = False) -> int:
    """To the disk, and not only to the page cache. With `stop`, up to the end of a clean stop."""
    assert server.process
    pid = server.process.pid
    if stop:
        server.process.terminate()
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)  # Which leaves its counters readable.
    found = re.search(r"\nwrite_bytes: (\d+)", Path(f"/proc/{pid}/io").read_text())
    assert found and not (stop and server.stop())
    return int(found[1])


def cpu_seconds(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # Linux's id for the CPU clock of a process.


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def timed(work: Callable[[], object], rounds: int = 1) -> str:
    return duration(median_of(rounds, lambda: seconds_of(work)))


def run(*arguments: object) -> None:
    command = [str(BINARY), *map(str, arguments)]
    subprocess.run(command, env=environment(), stdout=DEVNULL, stderr=DEVNULL, check=True)


def reload(server: Heartwatch, config: dict[str, Any] | str) -> None:
    reply = server.reload(config)
    assert reply.status == 200, reply.text


def fetched(server: Heartwatch, path: str, *headers: str) -> str:
    return duration(median_of(3, lambda: fetch_seconds(server.port, path, *headers)))


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_by_size(title: str, measure: Callable[[int], Rows], usual: list[int]) -> None:
    """A column for each size on the command line, or else for the usual ones."""
    sizes = [int(size) for size in sys.argv[1:]] or usual
    columns = [dict(measure(size)) for size in sizes]
    print_heading(title, *(f"{size:,}" for size in sizes))
    for work in columns[0]:
        print_row(work, *(column.get(work, "") for column in columns))
