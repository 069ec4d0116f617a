"""Where the machine's time goes in each shape of load, as perf samples it."""

import os
import subprocess
from collections import Counter
from pathlib import Path

from bench.measure import fleet, print_heading, print_row, scratch_lab, wrk
from bench.side_by_side import SHAPES, SMALL

PARTS = ("`wrk`", "Idle", "Kernel", "civetweb", "libc", "heartwatch")


def part_of(thread: str, library: str) -> str:
    if thread == "wrk":
        return "`wrk`"
    if thread == "swapper":
        return "Idle"
    if library.startswith("[kernel"):
        return "Kernel"
    if library.startswith("libcivetweb"):
        return "civetweb"
    return "libc" if library.startswith(("libc.so", "[vdso]")) else "heartwatch"


def shares_in(samples: Path) -> Counter[str]:
    report = ["perf", "report", f"--input={samples}", "--sort=comm,dso", "--stdio", "--quiet"]
    table = subprocess.check_output([*report, "-t|", "--show-nr-samples"], text=True)
    shares: Counter[str] = Counter()
    for line in filter(None, table.splitlines()):
        _, count, thread, library = map(str.strip, line.split("|"))
        shares[part_of(thread, library)] += int(count)
    return shares


def main() -> None:
    print_heading("Of one core", *PARTS)
    with scratch_lab() as lab:
        server = lab.serve()
        server.beat_all(fleet(SMALL))
        samples = lab.directory / "samples"
        record = ["perf", "record", "--quiet", "--all-cpus", "--event=cpu-clock", "--freq=1000"]
        for work, header, clients, _, _ in SHAPES:
            with subprocess.Popen([*record, f"--output={samples}", "--delay=1000", "sleep", "9"]):
                wrk(server.port, "single", SMALL, 10, header, clients)
            shares = shares_in(samples)
            one_core = shares.total() / len(os.sched_getaffinity(0))
            print_row(work, *(f"{shares[part] / one_core:.0%}" for part in PARTS))


if __name__ == "__main__":
    main()
