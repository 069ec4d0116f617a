"""Each limit, from both sides, at a bounded cost in memory and processor time."""

import gzip
import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from e2e.faults.usage import MIB, SANITIZED, capped, usage_of
from e2e.faults.watch import Pager, assert_limit, post
from harness.client import Reply
from harness.fake import Answer
from harness.heartwatch import CUT_MARK, Heartwatch
from harness.lab import Lab
from harness.wait import eventually

PACKET = '{"agent_id": "etl"}'


@pytest.fixture
def server(lab: Lab) -> Iterator[Heartwatch]:
    with capped(lab.serve()) as started:
        yield started


def post_chunked(server: Heartwatch, path: str, mebibytes: int) -> int:
    connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("POST", path, (b" " * MIB for _ in range(mebibytes)))
    with connection.getresponse() as response:
        return response.status


def test_a_body_is_at_most_a_mebibyte(server: Heartwatch) -> None:
    assert post(server, PACKET.ljust(MIB)).status == 200
    refusal = post(server, PACKET.ljust(MIB + 1))
    assert refusal.status == 413 and "1 MiB" in refusal.text
    assert post_chunked(server, "/api/heartbeats", 2) == 413
    promise = {"Content-Length": str(1 << 40), "Expect": "100-continue"}
    assert server.request("POST", "/api/heartbeats", headers=promise).status == 413


def test_a_ping_is_read_up_to_256_mebibytes_and_cut(server: Heartwatch) -> None:
    body = b"the end".rjust(16 * MIB, b"x")
    with ThreadPoolExecutor(32) as pool:
        replies = pool.map(lambda _: server.request("POST", "/ping/job", body), range(32))
    assert {reply.status for reply in replies} == {200}
    assert server.agent("job")["output"] == CUT_MARK + "the end".rjust(9975, "x")
    assert post_chunked(server, "/ping/job", 257) == 413


def test_gzip_expands_to_at_most_32_mebibytes(server: Heartwatch) -> None:
    mebibyte = gzip.compress(b"x" * MIB)
    for mebibytes, status in ((32, 200), (33, 413), (900, 413)):
        headers = {"Content-Encoding": "gzip"}
        reply = server.request("POST", "/ping/job", mebibyte * mebibytes, headers=headers)
        assert reply.status == status, mebibytes


def test_headers_are_limited_in_number_and_size(server: Heartwatch) -> None:
    def status(count: int, size: int) -> int:
        headers = {f"X-{number}": "x" * size for number in range(count)}
        try:
            return server.request("POST", "/api/heartbeats", PACKET, headers=headers).status
        except ConnectionError:  # The refusal closes the connection, with the rest unread.
            return 400

    assert [status(50, 1), status(1, 30_000)] == [200, 200]
    assert min(status(65, 1), status(1, 33_000)) >= 400


def test_a_match_is_at_most_400_bytes(server: Heartwatch) -> None:
    server.beat_all([{"agent_id": f"{n}".rjust(200, "a")} for n in range(2000)])
    for match, status in (("*a" * 199 + "*b", 200), ("*" * 401, 400)):
        for listing in ("agents", "report"):
            assert server.request("GET", f"/api/{listing}?match={match}").status == status
        silence = {"match": match, "duration": "1h"}
        assert server.request("POST", "/api/silences", silence).status == status


def test_json_is_at_most_32_deep(server: Heartwatch) -> None:
    def nested(depth: int) -> str:
        return '{"agent_id": "etl", "x": ' + "[" * (depth - 1) + "1" + "]" * (depth - 1) + "}"

    assert post(server, nested(32)).status == 200
    for depth in (33, 500_000):
        refusal = post(server, nested(depth))
        assert refusal.status == 400 and "32" in refusal.text


@pytest.mark.parametrize("item", ["1,", "{},", "{}\n", "{\n", "\n"])
def test_bodies_full_of_bad_items_get_short_answers(server: Heartwatch, item: str) -> None:
    items = item * ((MIB - 100) // len(item))
    body = f"[{items}{PACKET}]" if item.endswith(",") else f"{PACKET}\n{items}x"
    with ThreadPoolExecutor(4) as pool:
        for reply in pool.map(lambda _: post(server, body), range(4)):
            assert (reply.status, reply.json["accepted"]) == (400, 1)
            assert len(reply.body) < MIB // 4


def test_long_fields_are_cut(server: Heartwatch) -> None:
    long = "start" + "x" * 300_000 + "end"
    server.beat("job", type="run-finished", output=long, message=long, version=long)
    view = server.agent("job")
    assert (view["output"], view["message"]) == (CUT_MARK + long[-9975:], long[:1000])
    assert view["version"] == long[:100]


def test_only_the_oldest_32_runs_stay_open(server: Heartwatch) -> None:
    def runs(type: str, numbers: range) -> int:
        server.beat_all([{"agent_id": "job", "type": type, "run_id": str(n)} for n in numbers])
        return int(server.agent("job")["openRuns"])

    assert runs("run-started", range(50_000)) == 32
    assert runs("run-finished", range(32)) == 0


def test_an_agent_has_1000_instances_and_a_page_of_such_agents_ends_early(
    server: Heartwatch,
) -> None:
    for agent in range(10):
        for half in ("a", "b"):
            packet = {"agent_id": f"web-{agent}", "message": "x" * 1000}
            server.beat_all([packet | {"instance": f"{half}{n}"} for n in range(600)])
    page = server.get("/api/agents?match=web-*").json
    assert {len(agent["instances"]) for agent in page["agents"]} == {1000}
    assert page["next"] == page["agents"][-1]["agentId"] != "web-9"


def test_a_failing_receiver_keeps_5000_ended_incidents(lab: Lab) -> None:
    pager = lab.fake(Pager())
    pager.script = lambda _: Answer(503)
    with capped(lab.serve(pager.config())) as server:
        server.beat_all([{"agent_id": f"pod-{n}", "status": "failed"} for n in range(6000)])
        eventually(lambda: len(pager.requests) > 1, "failures")
        server.beat_all([{"agent_id": f"pod-{n}"} for n in range(6000)])
        dropped = 'heartwatch_notifications_dropped_total{receiver="pager"}'
        eventually(lambda: server.metrics()[dropped] > 0, "the oldest to be dropped")
        assert server.metrics()[dropped] <= 2 * 1000


def test_one_agent_cannot_grow_without_end(server: Heartwatch) -> None:
    long = "x" * 400_000
    for n in range(40):
        packet = {"type": "run-started", "run_id": f"{n}{long}", "boot_id": f"{n}{long}"}
        assert post(server, {"agent_id": "etl"} | packet).status in (200, 400)
    boots = 20_000 if SANITIZED else 100_000  # Under TSan, more would use up the cap on CPU time.
    server.beat_all([{"agent_id": "etl", "boot_id": str(n)} for n in range(boots)])
    server.get("/api/report")  # Which has the journal folded, as each minute does.
    with closing(sqlite3.connect(server.data_dir / "heartwatch.db")) as store:
        assert store.execute("SELECT sum(pgsize) FROM dbstat").fetchone()[0] < MIB


@pytest.mark.parametrize(
    "config, most",
    [("max_agents: 1000", 1000), pytest.param("", 1_000_000, marks=pytest.mark.soak)],
)
def test_a_full_fleet_refuses_only_new_agents(lab: Lab, config: str, most: int) -> None:
    server = lab.serve(config)
    server.beat_all([{"agent_id": f"agent-{n}"} for n in range(most - 1)])
    # heartwatch's own record may take the last place.
    refusal = post(server, [{"agent_id": agent} for agent in ("last", "too-many", "agent-0")])
    assert refusal.status == 400
    assert refusal.json["errors"][-1]["index"] == 1 and "max_agents" in refusal.text
    assert server.request("GET", "/api/agents/too-many").status == 404
    server.beat("agent-1", status="failed")
    assert server.request("DELETE", "/api/agents/agent-1").status == 200
    server.beat("too-many")
    usage_of(server).assert_within(mebibytes=100 + most // 1000, seconds=60)


def test_there_are_at_most_ten_thousand_silences(server: Heartwatch) -> None:
    def silence(number: int) -> int:
        body = {"match": f"*-{number}-*", "duration": "1h"}
        return server.request("POST", "/api/silences", body).status

    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(silence, range(10_000))) == {200}
    refusal = server.request("POST", "/api/silences", {"match": "etl", "duration": "1h"})
    assert_limit(refusal, "10000 silences")
    server.beat_all([{"agent_id": f"pod-{n}-a", "status": "failed"} for n in range(9000, 11_000)])
    suppressed = [name for name in server.metrics() if name.startswith("heartwatch_alert_supp")]
    assert len(suppressed) == 1000
    assert server.request("DELETE", "/api/silences/1").status == 200
    assert silence(10_000) == 200


def test_silences_list_a_million_agents_and_have_100_000_bytes_of_globs(server: Heartwatch) -> None:
    def silence(**coverage: object) -> Reply:
        return server.request("POST", "/api/silences", coverage | {"duration": "1h"})

    for first in range(0, 1_000_000, 100_000):
        assert silence(agents=[str(n) for n in range(first, first + 100_000)]).status == 200
    assert_limit(silence(agents=["etl"]), "1000000 agents")
    for number in range(250):
        assert silence(match=f"*{number}".ljust(400, "x")).status == 200
    assert_limit(silence(match="*"), "100000 bytes")


def test_a_packet_file_is_at_most_a_mebibyte(lab: Lab, server: Heartwatch) -> None:
    spool = lab.new_directory("spool")
    for agent, size in {"fits": MIB, "over": MIB + 1}.items():
        (spool / f"{agent}.json").write_text(json.dumps({"agent_id": agent}).ljust(size))
    with (spool / "huge.json").open("wb") as sparse:
        sparse.truncate(2 << 30)
    assert server.reload({"spool_dirs": [str(spool)]}).status == 200
    eventually(lambda: server.request("GET", "/api/agents/fits").status == 200, "the packet")
    eventually(lambda: server.log.count("is ignored") == 2, "both refusals")
    assert server.log.count("larger than the limit") == 2
    assert server.request("GET", "/api/agents/over").status == 404


def filled(opening: str, piece: str, closing: str = "") -> str:
    """As large as a configuration file may be."""
    return opening + piece * ((8 * MIB - len(opening + closing)) // len(piece)) + closing


def merge_bomb() -> str:
    levels = [f"x-{n}: &m{n} {{<<: [{', '.join([f'*m{n - 1}'] * 10)}]}}" for n in range(1, 10)]
    return "\n".join(["x-0: &m0 {threshold: 1m}", *levels, "defaults: *m9"])


def alias_bomb(anchored: str, use: str) -> str:
    return f"x-shared: &shared {anchored}\nagents:\n" + f"- {{match: a, {use}: *shared}}\n" * 5000


# What the refusal says, or None if the file is accepted.
CONFIGURATIONS: dict[str, tuple[Callable[[], str], str | None]] = {
    "8 MiB": (lambda: filled("burst: 5 #", " "), None),
    "a byte more": (lambda: filled("#", " ") + " ", "larger than the limit"),
    "50,000 agents": (lambda: "agents:\n" + "".join(f"- id: a{n}\n" for n in range(50_000)), None),
    "32 deep": (lambda: "x-a: " + "[" * 31 + "]" * 31, None),
    "33 deep": (lambda: "x-a: " + "[" * 32 + "]" * 32, "32 deep"),
    "only brackets": (lambda: filled("", "["), "32 deep|too large"),
    "only dashes": (lambda: filled("", "- "), "32 deep"),
    "one long list": (lambda: filled("x-a: [", "a,", "]"), "too large"),
    "one long list in JSON": (lambda: filled('{"x-a": [', "1,", "1]}"), "too large"),
    "aliases of aliases": (merge_bomb, "million values"),
    "aliases of a list": (
        lambda: alias_bomb(f"[{'a,' * 20_000}]", "log_command"),
        "million values",
    ),
    "aliases of a text": (lambda: alias_bomb("x" * MIB, "hint"), "million values"),
}


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_configuration(server: Heartwatch, name: str) -> None:
    text, complaint = CONFIGURATIONS[name]
    reply = server.reload(text())
    assert reply.status == (400 if complaint else 200), reply.text
    assert re.search(complaint or "reloaded", reply.text)
