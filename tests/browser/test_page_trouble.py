"""What the status page says when heartwatch itself is unwell, and how it fares behind a proxy."""

import sqlite3
from contextlib import closing

import pytest

from browser.chromium import Browser
from harness import client
from harness.fake import Answer, Fake, Received
from harness.lab import Lab

WARNINGS = ".warning strong"
NO_RECEIVER = "No receiver is configured."


def test_lost_contact_never_looks_healthy(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat("etl")
    page.open(server.url)
    page.expect("h1", "Nothing is down")
    page.expect(WARNINGS, NO_RECEIVER)

    page.expected_failures = ["net::ERR_"]
    server.stop()
    page.wake()
    page.expect(WARNINGS, "Lost contact with heartwatch: no answer.")
    page.expect("h1", "Status unknown")
    assert page.driver.title == "No contact · heartwatch"

    server.start()
    page.expect("h1", "Nothing is down")
    page.expect(WARNINGS, NO_RECEIVER)


@pytest.mark.parametrize("status, fate", [(503, "retrying"), (404, "refused")])
def test_a_receiver_in_trouble_is_named(lab: Lab, page: Browser, status: int, fate: str) -> None:
    hook = lab.fake(Fake())
    hook.script = lambda _: Answer(status, "<i>no</i>")
    server = lab.serve({"receivers": {"ops": {"type": "webhook", "url": hook.url}}})
    server.beat("etl", status="failed")
    page.open(server.url)
    page.expect(".paged li", f"ops {fate}")
    page.expect(".warning", f"Messages are not reaching ops. Last answer: HTTP {status}: <i>no</i>")


def test_who_is_down_shows_while_the_store_fails(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    [store] = server.data_dir.glob("*.db")
    with closing(sqlite3.connect(store, timeout=30)) as rival:
        rival.execute("BEGIN IMMEDIATE")
        server.request("POST", "/api/heartbeats", {"agent_id": "etl", "status": "failed"})
        page.open(server.url)
        page.expect_within(".card a.id", "etl")
        page.expect_within(WARNINGS, "The store is failing.")


class SubPathProxy(Fake):
    """Serves heartwatch under /watch/, and nothing elsewhere."""

    def __init__(self, upstream: int) -> None:
        super().__init__()
        self.upstream = upstream

    def answer(self, request: Received) -> Answer:
        if not request.path.startswith("/watch/"):
            return Answer(404)
        path = request.path.removeprefix("/watch")
        reply = client.request(self.upstream, request.method, path, request.body)
        kept = {k: v for k, v in reply.headers.items() if k.startswith(("Content-T", "Content-S"))}
        return Answer(reply.status, reply.text, kept)


def test_it_works_under_a_sub_path_and_without_the_history(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat("etl", status="failed")
    proxy = lab.fake(SubPathProxy(server.port))
    proxy.script = lambda got: Answer(502, "<h1>Oops</h1>") if "/api/events" in got.path else None
    page.expected_failures = ["status of 502"]

    page.open(f"{proxy.url}/watch/")
    page.expect(WARNINGS, NO_RECEIVER, "The history cannot be read: HTTP 502.")
    page.click("[data-click=acknowledge]")
    page.expect(".card .badge", "Failed", "Acknowledged")
    assert [got.path for got in proxy.requests if got.status == 404] == []
