"""No credential comes back out, whatever a receiver answers."""

import base64
import json
import re
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

import pytest

from harness.fake import Answer, Fake, Received
from harness.heartwatch import command
from harness.lab import Lab
from harness.services import Webhook
from harness.services.paging import fail, notifications, one_of_each, paging
from harness.services.service import MARKER
from harness.wait import eventually

BASIC_AUTHENTICATION = base64.b64encode(f"user:{MARKER}".encode()).decode()


def with_password(fake: Fake) -> str:
    return fake.url.replace("//", f"//user:{MARKER}@")


def everything_said(lab: Lab, receivers: dict[str, Any]) -> dict[str, str]:
    """All of heartwatch's output, once it has tried each receiver."""
    witness = lab.fake(Webhook())
    server = lab.serve(paging(witness=witness, **receivers))
    fail(server, "etl")
    with ThreadPoolExecutor() as pool:
        arguments = "test-receiver", "--config", server.config_file
        tests = list(pool.map(lambda name: command(*arguments, name), receivers))
    assert all(test.returncode != 0 and test.stderr for test in tests)
    eventually(lambda: all(row["answer"] for row in notifications(server)), "every answer")
    assert sum(row["agentId"] == "etl" for row in notifications(server)) == len(receivers) + 1

    paths = "/metrics", "/api/notifications", "/api/events", "/api/agents/etl", "/api/summary", "/"
    said = {path: server.get(path).text for path in paths}
    said["test-receiver"] = "".join(test.stdout + test.stderr for test in tests)
    said["messages"] = json.dumps(witness.messages)
    server.kill()  # Which leaves the write-ahead log to be searched too.
    said["log"] = server.log
    return said | {name: str(content) for name, content in server.stored().items()}


def leaks(said: dict[str, str], secret: str = MARKER) -> list[str]:
    return [where for where, text in said.items() if secret in text]


def with_secrets(lab: Lab, prepare: Callable[[Fake], None]) -> dict[str, Any]:
    services = one_of_each(lab)
    other = lab.fake(Fake())
    for fake in (*services.values(), other):
        prepare(fake)
    headers = {"X-Api-Key": f"{MARKER}-key", "Authorization": f"Bearer {MARKER}-bearer"}
    return {
        **services,
        "headers": {"type": "webhook", "url": other.url, "headers": headers},
        "ntfy_token": {"type": "ntfy", "url": f"{other.url}/alerts", "token": f"tk_{MARKER}"},
        "alertmanager": {"type": "alertmanager", "urls": [with_password(other)]},
    }


def echoing(part: Callable[[Received], str], status: int = 400) -> Callable[[Fake], None]:
    def prepare(fake: Fake) -> None:
        fake.script = lambda request: Answer(status, f"echo {part(request)}")

    return prepare


def credentials(request: Received) -> str:
    return f"{request.headers['Authorization']} {request.headers['X-Api-Key']}"


ECHOES: dict[str, Callable[[Received], str]] = {
    "url": lambda request: f"http://{request.headers['Host']}{request.path}",
    "encoded url": lambda request: quote(request.path, safe=""),
    "headers": credentials,
    # Answers are cut, so the rest of the body must not come first.
    "body": lambda request: str(re.findall(rf"\w*{MARKER}[-\w]*", request.body.decode())),
}


@pytest.mark.parametrize("part", ECHOES)
def test_an_answer_that_echoes_the_request(lab: Lab, part: str) -> None:
    said = everything_said(lab, with_secrets(lab, echoing(ECHOES[part])))
    assert {"log", "/api/notifications", "test-receiver"} <= set(leaks(said, "echo"))
    assert leaks(said) == leaks(said, BASIC_AUTHENTICATION) == []


@pytest.mark.parametrize(
    "escape",
    [lambda text: text.replace("/", "\\/"), lambda text: quote(text, safe="")],
    ids=["as JSON", "as a URL"],
)
def test_an_echo_that_escapes_a_base64_token(lab: Lab, escape: Callable[[str], str]) -> None:
    fake = lab.fake(Fake())
    echoing(lambda request: escape(request.headers["X-Api-Key"]))(fake)
    receiver = {"type": "webhook", "url": fake.url, "headers": {"X-Api-Key": f"a/{MARKER}+b=="}}
    assert leaks(everything_said(lab, {"hook": receiver})) == []


def test_an_echo_of_the_acknowledgement_link(lab: Lab) -> None:
    fake = lab.fake(Fake())
    echoing(lambda request: str(request.json.get("ackUrl")))(fake)
    said = everything_said(lab, {"hook": {"type": "webhook", "url": fake.url}})
    link = next(sent.json["ackUrl"] for sent in fake.requests if "ackUrl" in sent.json)
    assert leaks(said, link.rsplit("/", 1)[1]) == ["messages"]


def test_a_refused_connection(lab: Lab) -> None:
    assert leaks(everything_said(lab, with_secrets(lab, lambda fake: fake.stop()))) == []


def test_a_time_out(lab: Lab) -> None:
    """With the type that gives up soonest. All of them word it the same way."""
    fake, released = lab.fake(Fake()), threading.Event()
    lab.callback(released.set)
    fake.script = lambda _: Answer(500, released.wait())
    url = f"{with_password(fake)}/{MARKER}"
    said = everything_said(lab, {"slow": {"type": "alertmanager", "urls": [url]}})
    assert "Timeout" in said["/api/notifications"] and '"queued"' in said["/api/notifications"]
    assert leaks(said) == []
