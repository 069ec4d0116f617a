"""The longest holds of the core's lock that a tenant's tokens can cause, with the timers and writes
that follow from them. Takes any of the names in CASES."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

from bench.lock_holds import longest_hold, timing_locks
from bench.measure import print_heading, print_row, scratch_lab
from harness.fake import Fake
from harness.heartwatch import Heartwatch
from harness.wait import eventually

RECEIVERS = [f"hook-{number}" for number in range(10)]
MANY = 300_000  # About a tenant's share by default.

Steps = Iterator[str]  # Each is yielded once it is done.


def ask(server: Heartwatch, method: str, path: str, body: object = None) -> Any:
    """Asks again while the store is busy with a large batch."""
    while (
        reply := server.request(method, quote(path, safe="/?="), body, "t", {"X-Api-Key": "t"})
    ).status == 503:
        time.sleep(0.5)
    assert reply.status < 300, reply.text[:500]
    return reply.json


def report(server: Heartwatch, packets: list[dict[str, Any]], at_once: int = 500) -> None:
    for first in range(0, len(packets), at_once):
        ask(server, "POST", "/api/heartbeats", packets[first : first + at_once])


def await_down(server: Heartwatch, count: int) -> None:
    def reached() -> bool:
        time.sleep(0.2 + count / 200_000)
        return bool(ask(server, "GET", "/api/summary")["states"]["down"] >= count)

    eventually(reached, f"{count} agents to be down", 600)


def long_id(number: int) -> str:
    """Ids that differ only at their end, and are not ASCII, take longest to compare and to match."""
    return "t::" + str(number).rjust(195, "a") + "é"


def add_costly_silences(server: Heartwatch) -> None:
    """All that a tenant may have. Each glob is tried at every place in a long id, and fails."""
    matches = ["*[[:upper:]]"] * 25 + ["t::" + "a" * 190] * 975

    def add(number: int) -> None:
        body = {"match": matches[number], "duration": "1h", "comment": str(number)}
        ask(server, "POST", "/api/silences", body)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(add, range(len(matches))))


def words(server: Heartwatch) -> Steps:
    lists = {
        f"{kind}_words": [f"{'a' * 32}{kind[1]}{number}" for number in range(256)]
        for kind in ("failure", "success", "start")
    }
    run = {"agent_id": "t::job", "type": "run-finished", "output": "a" * 900_000}
    with ThreadPoolExecutor(1) as pool:
        ask(server, "PUT", "/api/agents/t::job", {})
        reports = pool.submit(report, server, [run] * 5, 1)
        while not reports.done():
            for declaration in (lists, {"failure_words": "x"}):
                ask(server, "PUT", "/api/agents/t::job", declaration)
        reports.result()
    yield "768 words that come and go, and outputs of 900 kB that nearly have them"


def declarations(server: Heartwatch) -> Steps:
    parents = [long_id(number) for number in range(100)]
    for index, parent in enumerate(parents[1:]):
        ask(server, "PUT", f"/api/agents/{parent}", {"depends_on": parents[: index + 1]})
    labels = {f"l{number}": "x" * 20 for number in range(256)}
    steps = [{"after": f"{number}ms", "notify": RECEIVERS} for number in range(20)]
    heavy = {"depends_on": parents, "labels": labels, "escalation": steps}
    ask(server, "PUT", "/api/agents/t::heavy", heavy)
    report(server, [{"agent_id": "t::heavy", "status": "failed"}])
    time.sleep(1)
    yield "A declaration of 32 KiB with 100 parents, 256 labels and 20 steps, and its page"
    ask(server, "POST", "/api/v3/checks/", {"channels": ",".join([RECEIVERS[-1]] * 4600)})
    yield "A check that names 4,600 channels"


def schedules(server: Heartwatch) -> Steps:
    seconds = ",".join(str(second) for second in range(29))
    skipped = [f"Sun *-03-08..14 02:0{number}:{seconds}" for number in range(9)]
    rare = [f"*/{step} 2 8-14 3 */7" for step in range(1, 11)]
    for name, schedule in {
        "10 cron expressions that summer time skips": {"cron": rare},
        "9 that it skips, beside one for each millisecond": {
            "on_calendar": [*skipped, "*:*:0/0.001"]
        },
        "9 that it skips, beside milliseconds long ago": {
            "on_calendar": [*skipped, "2007-01-01 *:*:0/0.001"]
        },
    }.items():
        declaration = schedule | {"timezone": "America/New_York", "grace": 1, "max_runtime": 1}
        ask(server, "PUT", "/api/agents/t::job", declaration)
        for number in range(32):
            report(server, [{"agent_id": "t::job", "type": "run-started", "run_id": str(number)}])
        time.sleep(2)
        ask(server, "GET", "/api/agents/t::job/runs")
        report(server, [{"agent_id": "t::job", "type": "run-finished"}])
        ask(server, "DELETE", "/api/agents/t::job?purge=true")
        yield f"32 open runs of {name}"


def instances(server: Heartwatch) -> Steps:
    for kind in ("started", "run-finished", "heartbeat"):
        packet = {"agent_id": "t::web", "type": kind, "status": "failed", "message": "x" * 1000}
        values = {"values": {f"{number:064}": number for number in range(20)}}
        names = [{"instance": f"{n:064}", "boot_id": f"{n:064}"} for n in range(1200)]
        report(server, [packet | values | name for name in names], 200)
    ask(server, "GET", "/api/overview")
    yield "1,000 instances, processes and failed runs of one agent, and their listing"


def lists(server: Heartwatch) -> Steps:
    for length in (5000, 100_000):
        ids = [long_id(number) for number in range(length - 1)]
        for last in (0, 1, 2, 2):
            body = {"agents": [*ids, long_id(length + last)], "duration": "1h"}
            ask(server, "POST", "/api/silences", body)
        for silence in ask(server, "GET", "/api/silences")["silences"]:
            ask(server, "DELETE", f"/api/silences/{silence['id']}")
        yield f"Adding, replacing and lifting silences of {length:,} ids"


def chain(server: Heartwatch) -> Steps:
    add_costly_silences(server)
    ids = [long_id(number) for number in range(101)]
    for parent, child in zip(ids, ids[1:]):
        ask(server, "PUT", f"/api/agents/{child}", {"depends_on": parent, "threshold": "3s"})
    report(server, [{"agent_id": ids[0], "status": "failed"}])
    report(server, [{"agent_id": agent} for agent in ids[1:]])
    await_down(server, len(ids))
    for status in ("healthy", "failed") * 3:
        report(server, [{"agent_id": ids[0], "status": status}])
        body = {"match": "t::" + "a" * 190, "duration": "1h", "comment": "999"}
        ask(server, "POST", "/api/silences", body)
        ask(server, "GET", f"/api/agents/{ids[-1]}")
    ask(server, "POST", f"/api/agents/{ids[-1]}/ack")
    yield "A chain of 100 causes that flaps, under 1,000 of the costliest silences"


def crowd(server: Heartwatch) -> Steps:
    report(server, [{"agent_id": "t::gateway", "status": "failed"}])
    job = {"type": "run-finished", "declare": {"interval": "1s", "grace": "1s"}}
    report(server, [job | {"agent_id": f"t::job-{n}"} for n in range(10_000)], 5000)
    report(server, [{"agent_id": f"t::pod-{n}"} for n in range(MANY - 10_000)], 10_000)
    await_down(server, MANY)
    yield f"{MANY:,} agents and jobs go down behind one parent"
    for status in ("healthy", "failed") * 10:
        report(server, [{"agent_id": "t::gateway", "status": status}])
    time.sleep(10)
    yield "That parent flaps"


def lull(server: Heartwatch) -> Steps:
    add_costly_silences(server)
    declared = {"declare": {"interval": "20s", "grace": "1h"}}
    report(server, [declared | {"agent_id": long_id(n)} for n in range(MANY)], 3000)
    time.sleep(45)
    report(server, [{"agent_id": long_id(0)}])
    yield f"The first report after a lull, with {MANY:,} agents late under those silences"


def growth(server: Heartwatch) -> Steps:
    packet = {"declare": {"interval": "1h"}}
    report(server, [packet | {"agent_id": f"t::{n}"} for n in range(2 * MANY)], 10_000)
    yield f"{2 * MANY:,} agents declare themselves"


CASES: dict[str, Callable[[Heartwatch], Steps]] = {
    case.__name__: case
    for case in (words, declarations, schedules, instances, lists, chain, crowd, lull, growth)
}


def main() -> None:
    print_heading("What a tenant does", "Longest hold of the lock")
    for name in sys.argv[1:] or CASES:
        with scratch_lab() as lab:
            hook = {"type": "webhook", "url": lab.fake(Fake()).url}
            config = {
                "defaults": {"escalation": [{"notify": "chat"}]},
                "receivers": {"chat": hook | {"type": "slack"}} | dict.fromkeys(RECEIVERS, hook),
                "tenants": {"t": {"receivers": RECEIVERS, "max_agents": 2 * MANY}},
                "agents": [
                    {"match": "t::pod-*", "depends_on": "t::gateway", "threshold": "5s"},
                    {"match": "t::job-*", "depends_on": "t::gateway"},
                ],
                "tokens": [{"token": "t", "role": "admin", "tenant": "t"}],
            }
            server = lab.serve(config, timing_locks(lab))
            for step in CASES[name](server):
                print_row(step, longest_hold(server))
            server.kill()


if __name__ == "__main__":
    main()
