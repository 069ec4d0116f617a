"""Listing and watching, tokens and flags, against a fake API server."""

import time
from typing import Any

import pytest

from e2e.kubernetes.stage import WATCHERS_TOKEN, OnCall
from harness.fake import Answer
from harness.fake_api_server import FakeApiServer, line_of
from harness.heartwatch import command
from harness.kubernetes import Watcher
from harness.lab import Lab
from harness.wait import eventually

GONE = {"kind": "Status", "code": 410, "reason": "Expired"}


def deployment(name: str, version: str = "1") -> Any:
    metadata = {"namespace": "shop", "name": name, "resourceVersion": version}
    return {"metadata": metadata, "spec": {"replicas": 0}}


def watched(on_call: OnCall, *names: str) -> None:
    wanted = {"kubernetes", *(f"deployment.shop.{name}" for name in names)}
    eventually(lambda: on_call.ids() == wanted, f"the agents {wanted}")


def test_a_watch_resumes_from_its_bookmark_with_the_token_of_the_moment(lab: Lab) -> None:
    on_call, api, token = OnCall(lab), FakeApiServer(lab), lab.directory / "token"
    token.write_text("first\n")
    Watcher(lab, on_call.server, "--server", api.url, "--kube-token-file", token).start()

    event = line_of("ADDED", deployment("web", "8"))
    api.streams["deployments"].put(event[:30])
    time.sleep(0.3)
    api.streams["deployments"].put(event[30:])
    watched(on_call, "web")
    token.write_text("second")
    bookmark = line_of("BOOKMARK", {"metadata": {"resourceVersion": "9"}})
    for piece in (bookmark + line_of("ADDED", deployment("cut-short", "10"))[:-9], b""):
        api.streams["deployments"].put(piece)

    eventually(lambda: len(api.requests["deployments"]) == 3, "a second watch")
    asked = [(each.get("resourceVersion"), each["token"]) for each in api.requests["deployments"]]
    assert asked == [(None, "Bearer first"), ("7", "Bearer first"), ("9", "Bearer second")]
    api.streams["deployments"].put(line_of("DELETED", deployment("web", "11")))
    watched(on_call)


@pytest.mark.parametrize(
    "last_words, answers",
    [
        (line_of("ERROR", GONE), []),
        (b"", [Answer(410, GONE)]),
        (b"not JSON\n", [Answer(429, {"message": "slow down"})]),
        (line_of("ERROR", {"code": 500}), [Answer(200, {"from": "some proxy"})]),
    ],
    ids=["410 in the stream", "410 as a status", "429", "no list"],
)
def test_it_lists_again_when_it_cannot_resume(
    lab: Lab, last_words: bytes, answers: list[Answer]
) -> None:
    on_call, api = OnCall(lab), FakeApiServer(lab)
    api.items["deployments"] = [deployment("stays"), deployment("goes")]
    Watcher(lab, on_call.server, "--server", api.url).start()
    eventually(lambda: len(api.requests["deployments"]) == 2, "the watch")

    api.items["deployments"] = [deployment("stays"), deployment("comes")]
    api.answers["deployments"] = list(answers)
    api.streams["deployments"].put(last_words)

    watched(on_call, "stays", "comes")
    assert len(on_call.server.events("deployment.shop.stays")) == 1


def test_a_throttled_feed_waits_as_told_and_goes_on_by_itself(lab: Lab) -> None:
    on_call, api = OnCall(lab), FakeApiServer(lab)
    api.items["pods"] = [deployment(f"pod-{number}") for number in range(1000)]
    api.items["deployments"] = [deployment("web")]
    # Each request is turned away once: the probe, every page and every watch.
    api.throttles = lambda resource, _: len(api.requests[resource]) % 2 == 1
    watcher = Watcher(lab, on_call.server, "--server", api.url).start()

    api.streams["deployments"].put(b"")
    api.streams["deployments"].put(line_of("ADDED", deployment("api", "8")))
    watched(on_call, "web", "api")
    pages = [each.get("continue", "0") for each in api.requests["pods"] if "watch" not in each]
    assert pages == [first for first in ("0", "250", "500", "750") for _ in range(2)]
    assert sum("watch" not in each for each in api.requests["deployments"]) == 2
    assert api.impatient == [] and watcher.log.count("in step as") == 1


def test_a_rollout_that_it_may_not_see_is_neither_hidden_nor_archived(lab: Lab) -> None:
    on_call, api = OnCall(lab), FakeApiServer(lab)
    api.items["deployments"] = api.items["rollouts"] = [deployment("web")]
    watcher = Watcher(lab, on_call.server, "--server", api.url).start()
    watcher.kill()
    api.answers["rollouts"] = [Answer(403, {"message": "rollouts.argoproj.io is forbidden"})]
    watcher.start()

    assert "Argo Rollout" in on_call.agent("deployment.shop.web")["message"]
    assert "rollout.shop.web" in on_call.ids() and "is forbidden" in watcher.log


def test_it_backs_off_from_a_server_that_fails(lab: Lab) -> None:
    on_call, api = OnCall(lab), FakeApiServer(lab)
    api.answers["kube-system"] = [Answer(503, {"message": "etcd is away"})] * 100
    watcher = Watcher(lab, on_call.server, "--server", api.url).launch()

    eventually(lambda: len(api.requests["kube-system"]) >= 1, "the first try")
    began = time.monotonic()
    eventually(lambda: len(api.requests["kube-system"]) >= 5, "the fifth try")
    assert time.monotonic() - began > 2
    assert watcher.log.count("etcd is away") == 1
    assert "etcd is away" in on_call.agent("kubernetes", lastHeartbeatAt=None)["message"]


def test_a_second_cluster_with_no_prefix_is_refused(lab: Lab) -> None:
    on_call, first, second = OnCall(lab), FakeApiServer(lab), FakeApiServer(lab)
    first.items["deployments"] = [deployment("web")]
    second.uid = "another-cluster"
    Watcher(lab, on_call.server, "--server", first.url).start()

    refused = on_call.server.command("kubernetes", "--server", second.url)
    assert refused.returncode == 1 and "--prefix" in refused.stderr
    watched(on_call, "web")


def test_a_watchers_token_can_do_nothing_else(lab: Lab) -> None:
    server = OnCall(lab).server

    def ask(method: str, path: str, body: Any = None) -> Any:
        return server.request(method, path, body, token=WATCHERS_TOKEN)

    declared = ask("PUT", "/api/agents/a", {"threshold": "1h", "description": "Any"})
    assert (declared.status, declared.json["pingUrl"]) == (201, None)
    for settings in ({"escalation": "none"}, {"key": "chosen"}, {"include_output": True}):
        assert ask("PUT", "/api/agents/a", settings).status == 403
    for line in (
        "DELETE /api/agents/a?purge=true",
        "POST /api/agents/a/ack",
        "POST /api/agents/a/key",
        "GET /api/agents/a/runs/1/output",
        "POST /api/silences",
        "POST /api/replay",
        "POST /-/reload",
        "PUT /api/v1/admin/wipe",
        "GET /api/audit-log",
        "GET /api/routing",
        "GET /metrics",
    ):
        assert ask(*line.split()).status == 403, line
    checks = server.request("GET", "/api/v3/checks/", headers={"X-Api-Key": WATCHERS_TOKEN})
    assert checks.status == 401


def test_it_takes_a_watchers_token_which_can_be_a_tenants(lab: Lab) -> None:
    tokens = [{"token": role, "role": role} for role in ("ingest", "read", "responder")]
    tokens += [{"token": "eu", "role": "watcher", "tenant": "eu"}]
    on_call, api = OnCall(lab, tokens=tokens, tenants={"eu": {}}), FakeApiServer(lab)
    foreign = deployment("foreign")
    foreign["metadata"]["annotations"] = {"heartwatch/agent": "not-ours"}
    foreign["spec"]["replicas"] = 1
    foreign["status"] = {"conditions": [{"type": "ReplicaFailure", "status": "True"}]}
    api.items["deployments"] = [deployment("web"), foreign]

    for token in ("ingest", "read", "responder", "unknown", "eu"):
        refused = on_call.server.command("kubernetes", "--server", api.url, "--token", token)
        cause = "starts with 'eu::'" if token == "eu" else "the watcher role"
        assert refused.returncode == 1 and cause in refused.stderr
    assert on_call.ids() == set()

    Watcher(lab, on_call.server, "--server", api.url, "--token", "eu", "--prefix", "eu::").start()
    own = on_call.agent("eu::kubernetes", reportedStatus="degraded")
    assert "deployment.shop.foreign" in own["message"]
    assert on_call.ids() == {"eu::kubernetes", "eu::deployment.shop.web"}


@pytest.mark.parametrize(
    "flags, cause",
    [
        ([], "outside a pod, give --server"),
        (["--server", "ftp://127.0.0.1"], "--server: expected"),
        (["--server", "127.0.0.1:1", "--kube-token-file", "/nonexistent"], "--kube-token-file:"),
        (["--server", "127.0.0.1:1", "--ca-file", "/dev/null"], "--ca-file:"),
        (["--namespace", "../x"], "--namespace: expected"),
        (["--prefix", "eu/"], "--prefix: must not contain a slash"),
        (["--timezone", "Mars"], "--timezone:"),
    ],
)
def test_a_bad_flag_is_named(flags: list[str], cause: str) -> None:
    refused = command("kubernetes", *flags)
    assert refused.returncode == 1 and cause in refused.stderr


def test_what_was_down_is_not_paged_again_for_the_watchers_death(lab: Lab) -> None:
    entries = [
        {"match": "kubernetes", "threshold": "6s"},
        {"match": "deployment.*", "threshold": "4s", "max_degraded": "1s"},
    ]
    on_call, api = OnCall(lab, agents=entries), FakeApiServer(lab)
    owner = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "short", "controller": True}
    ready = {"conditions": [{"type": "Ready", "status": "True"}], "containerStatuses": [{}]}
    api.items["pods"] = [deployment("pod") | {"status": ready}]
    api.items["pods"][0]["metadata"]["ownerReferences"] = [owner]
    api.items["deployments"] = [
        deployment(name) | {"spec": {"replicas": 2}, "status": {"readyReplicas": count}}
        for name, count in (("dead", 0), ("short", 1))
    ]
    watcher = Watcher(lab, on_call.server, "--server", api.url).start()
    on_call.messages(2)

    watcher.kill()
    assert "`kubernetes`" in on_call.messages(3)[2]
    watcher.start()
    assert "`kubernetes` is back" in on_call.messages(4)[3]
    on_call.stays_quiet(2, after=4)
