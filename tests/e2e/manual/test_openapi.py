"""openapi.json, against the router and against the real server's answers."""

import re
from copy import deepcopy
from typing import Any

import pytest
from jsonschema import Draft202012Validator

from e2e.manual.contract import (
    COMPONENTS,
    OPENAPI,
    OPERATIONS,
    Contract,
    answered_fields,
    credentials,
    name_in,
    validator,
)
from harness.fake import Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.past import ping_each_morning
from harness.wait import eventually
from reference.api_source import source
from reference.operations import joined
from reference.tables import Json, tables

ROLES = tables()["words"]["Role"]
TOKENS = [{"token": f"{role}-token", "role": role, "name": role} for role in ROLES]
RUN = "0b7c5a52-6f0e-4a3c-9d53-0d1f0a6f7c11"
PUSHED = """\
# HELP rows Rows copied.
# TYPE rows gauge
rows 7
# TYPE wait histogram
wait_bucket{le="+Inf"} 1
wait_sum 2
wait_count 1
# TYPE size summary
size{quantile="0.5"} 3
size_sum 3
size_count 1
"""

# The tour gives every other field a value. These are always null, or need a state that it lacks.
UNFILLED = {"RefusalList.next", "RotationList.next", "SilenceList.next"} | {
    "AgentDetail.declarationProblem",
    "Receipt.error",
    "Rotation.calendar",
    "Rotation.problem",
    "Service.user",
    "Told.about",
}


def config(hook: Fake) -> Json:
    webhook = {"type": "webhook", "url": hook.url}
    steps = [{"notify": ["chat", "duty"]}, {"after": "1h", "notify": ["phone"]}]
    return {
        "external_url": "http://heartwatch.example.org",
        "tokens": [*TOKENS, {"token": "data-token", "role": "read", "tenant": "data"}],
        "tenants": {"data": {}},
        "receivers": {"chat": webhook, "phone": webhook, "unused": webhook},
        "rotations": {"duty": {"members": ["chat", "phone"], "every": "1w", "from": "2027-01-04"}},
        "defaults": {"escalation": steps},
        "agents": [
            {"id": "gateway", "wait_for_first": True},
            {"match": "web", "depends_on": ["gateway"], "threshold": "200ms"},
        ],
    }


def report(call: Contract) -> None:
    beat = {"agent_id": "api", "type": "started", "instance": "a", "version": "1", "boot_id": "b"}
    news = {"message": "fine", "consecutive_failures": 0, "last_success": 1}
    call("POST /api/heartbeats", [beat, beat | news | {"type": "heartbeat", "busy": True}])
    call("POST /api/heartbeats", {"agent_id": "own", "declare": {"interval": "1h"}})
    call("POST /api/heartbeats", [beat] + [{}] * 1001, 400)
    call("POST /api/heartbeats", beat, 401, token="wrong")
    run = [{"agent_id": "timed", "type": type} for type in ("run-started", "run-finished")]
    call("POST /api/heartbeats", run * 6)
    call("POST /api/heartbeats/alertmanager/prometheus", {"status": "firing"})

    job = {"cron": "30 2 * * *", "tags": "prod", "labels": {"team": "data"}, "name": "Backup"}
    job |= {"description": "Copies it.", "runbook_url": "https://example.org", "early": "1d"}
    job |= {"expect_values": {"ping": {"max": 5}}}
    etag = call("PUT /api/agents/backup", job, 201, headers={"If-None-Match": "*"})["etag"]
    call("PUT /api/agents/backup", job | {"grace": "1h"}, headers={"If-Match": etag})
    call("PUT /api/agents/backup", job, 412, headers={"If-Match": etag})
    call("PUT /api/agents/gateway", job, 409)
    call("POST /api/declarations", {"agents": [{"id": "export", "interval": "1d"}]})
    call("POST /api/declarations", {"agents": [{"id": "gateway"}]}, 400)
    key = call("POST /api/agents/backup/key")["pingUrl"].rpartition("/")[2]
    for method in ("GET", "POST"):
        call(f"{method} /api/push/{key}?status=up&msg=OK&ping=3")
        call(f"{method} /api/push/wrong", status=404)
        call(f"{method} /ping/ingest-token/backup/start")
        call(f"{method} /ping/{key}?state=ok&s=0")
        call(f"{method} /ping/{key}/start?rid={RUN}")
        call(f"{method} /ping/ingest-token/new-by-{method}?create=1", status=201)
        call(f"{method} /ping/wrong", status=404)
    call(f"POST /ping/{key}?rid={RUN}&exit_code=0", "7 rows")
    call("GET /api/agents/backup")
    failed = {"agent_id": "backup", "type": "run-finished", "instance": "a", "message": "no luck"}
    call("POST /api/heartbeats", failed)
    runs = call("GET /api/agents/backup/runs?limit=50")["runs"]
    with_output = next(run for run in runs if run["outputBytes"])
    call(f"GET /api/agents/backup/runs/{with_output['id']}/output")
    call("GET /api/agents/nobody/runs", status=404)


def have_an_incident(call: Contract, hook: Fake) -> None:
    call("POST /api/heartbeats", {"agent_id": "gateway", "status": "failed", "message": "no link"})
    call("POST /api/heartbeats", {"agent_id": "web"})
    eventually(lambda: bool(call("GET /api/agents/web")["alert"]), "web to fall silent")
    eventually(
        lambda: bool(
            call("GET /api/notifications?agent=gateway")["notifications"][0]["finishedAt"]
        ),
        "the page",
    )
    call("GET /api/agents?state=down,up&limit=2")
    call("GET /api/overview?limit=5")
    call("GET /api/agents/gateway/explanation")

    link = next(one.json["ackUrl"] for one in hook.requests if one.json["agentId"] == "gateway")
    call(f"GET {link}")
    call(f"POST {link}")
    call("POST /ack/1/wrong", status=404)
    call("POST /api/agents/gateway/ack")
    call("GET /api/agents/gateway")
    call("GET /api/agents?condition=down")
    call("GET /api/overview?show=down")
    call("DELETE /api/agents/gateway/ack?asOf=2020-01-01T00:00:00Z", status=412)
    call("DELETE /api/agents/gateway/ack")
    call("POST /api/agents/api/ack", status=409)
    selection = call("GET /api/selection?for=acknowledge")
    call("POST /api/acknowledgements", selection)
    call("GET /api/agents/gateway")
    call("POST /api/acknowledgements", {"agents": selection["agents"], "undo": True})

    silence = call("POST /api/silences", {"match": "gate*", "duration": "1h", "comment": "work"})
    call("POST /api/silences", {"agents": ["data::a"], "duration": "1h", "tenant": "data"})
    call(
        "POST /api/silences",
        {"match": "api", "endsAt": "2100-01-01T00:00:00Z", "expectRuns": False},
    )
    call("GET /api/silences")
    call("GET /api/silence-preview?match=*")
    call("POST /api/heartbeats", [{"agent_id": "web", "snooze": "1h"}, {"agent_id": "gateway"}])
    call("GET /api/agents/web")
    call(f"DELETE /api/silences/{silence['id']}")
    call("DELETE /api/silences/999", status=404)


def look_after_agents(call: Contract) -> None:
    call("POST /api/agents/api/pause", {"manual_resume": True})
    call("GET /api/agents/api")
    call("POST /api/agents/api/resume")
    call("POST /api/agents/gateway/key", status=409)
    call("POST /api/agents/gateway/replay", status=409)
    call("POST /api/agents/heartwatch/pause", status=409)
    call("POST /api/agents/own/pause")
    call("DELETE /api/agents/own")
    call("DELETE /api/agents/new-by-GET")
    call("DELETE /api/agents/prometheus?purge=true")
    call("DELETE /api/agents/gateway", status=409)
    call("GET /api/agents/nightly")
    call("POST /api/agents/nightly/keep-learned?timezone=UTC")
    call("POST /api/agents/api/keep-learned", status=409)
    call("GET /api/routing")
    call("GET /api/schedule?cron=@daily&scheduler=debian&timezone=Europe/Oslo&limit=2")
    call("GET /api/schedule", status=400)

    cover = call("POST /api/rotations/duty/covers", {"member": "phone"})
    [rotation] = call("GET /api/rotations?days=14")["rotations"]
    call(f"GET {rotation['feedUrl']}?member=phone")
    call(f"DELETE /api/rotations/duty/covers/{cover['id']}")


def look_back(call: Contract) -> None:
    for listing in ("events", "notifications", "audit-log", "archived", "refusals", "report"):
        call(f"GET /api/{listing}?limit=100")
        call(f"GET /api/{listing}?limit=1")
    call("GET /api/agents/backup/runs?limit=1")
    call("GET /api/overview?limit=1&after=api")
    call("GET /api/summary", token="data-token")
    call("GET /api/report?format=csv")
    call("GET /api/report/summary")
    call("GET /api/summary")
    call("GET /api/audit")
    call("POST /api/replay?days=30", "agents: [{id: nightly, interval: 1h}]")
    call("POST /api/agents/nightly/replay", {"interval": "1h"})
    call("PUT /api/agents/nightly", {"interval": "7d"})


def push(call: Contract) -> None:
    for group in ("/metrics/job/copy", "/metrics/job/copy/host/a"):
        call(f"PUT {group}", PUSHED)
        call(f"POST {group}", "more 1\n")
        call(f"POST {group}", "not a metric\n", 400)
    listing = call("GET /api/v1/metrics")
    call("GET /metrics")
    call("GET /metrics/pushed")
    call("DELETE /metrics/job/copy", status=202)
    call("DELETE /metrics/job/copy/host/a", status=202)
    call("PUT /api/v1/admin/wipe", status=202)
    listing["data"].append(listing["data"][0] | {"labels": {"host": "with no job"}})
    call("POST /api/v1/admin/import", listing)


def manage_checks(call: Contract) -> None:
    fields = {"name": "sync", "tags": "prod", "timeout": 3600, "channels": "*", "unique": ["name"]}
    check = call("POST /api/v3/checks/", fields, 201)
    url = check["update_url"]
    call(f"POST {url}", {"schedule": "0 * * * *", "tz": "UTC"})
    call(f"POST {url}", {"grace": "soon"}, 400)
    call(f"POST {check['ping_url']}/start?rid={RUN}")
    call(f"POST {check['ping_url']}?rid={RUN}", "done")
    call(f"GET {call(f'GET {url}/pings/')['pings'][0]['body_url']}")
    call(f"GET {url}")
    call(f"POST {url}/pause")
    call(f"POST {url}/resume")
    call(f"POST {url}/resume", status=409)
    call(f"GET {url}/flips/?seconds=3600&start=1&end=9999999999")
    call("GET /api/v3/checks/?tag=prod", token="read-token")
    call("GET /api/v3/channels/")
    call("GET /api/v3/status/")
    for badges in call("GET /api/v3/badges/")["badges"].values():
        for badge in badges.values():
            call(f"GET {badge}")
    call(f"GET {check['badge_url']}")
    call(f"DELETE {url}")
    call(f"GET {url}", status=404)


def run_the_service(call: Contract) -> None:
    for path in ("/-/healthy", "/-/ready", "/"):
        page = call(f"GET {path}")
    for asset in re.findall(r'"(?:\./)?(assets/[^"]+)"', page):
        call(f"GET /{asset}")
    call("POST /-/reload")
    call.server.configure("no_such_key: 1")
    call("POST /-/reload", status=400)
    call("GET /api/summary")


def test_every_operation_answers_as_it_is_described(lab: Lab) -> None:
    hook = lab.fake(Fake())
    server = lab.serve(token="admin-token")
    ping_each_morning(server, "nightly", days=10)
    assert server.reload(config(hook)).status == 200
    call = Contract(server)
    report(call)
    have_an_incident(call, hook)
    look_after_agents(call)
    look_back(call)
    push(call)
    manage_checks(call)
    run_the_service(call)

    assert OPERATIONS.keys() - call.succeeded == set()
    assert answered_fields() - call.seen_fields - UNFILLED == set()


def test_an_answer_with_a_field_more_or_less_is_noticed(lab: Lab) -> None:
    server = lab.serve()
    server.beat("web", status="failed")
    agent = server.agent("web")
    judge = validator({"$ref": "#/components/schemas/AgentDetail"})
    assert judge.is_valid(agent)
    assert not judge.is_valid(agent | {"alert": agent["alert"] | {"more": 1}})
    assert not judge.is_valid(agent | {"lastHeartbeatAt": "yesterday"})
    del agent["alert"]["cause"]
    assert not judge.is_valid(agent)


@pytest.fixture
def guarded(lab: Lab) -> Heartwatch:
    return lab.serve({"tokens": TOKENS}, token="admin-token")


def anywhere(path: str) -> str:
    return re.sub(r"\{\w+\}", "x", path)


def test_each_operation_admits_the_roles_that_it_names(guarded: Heartwatch) -> None:
    call = Contract(guarded)
    for (method, path), operation in OPERATIONS.items():
        admitted = []
        for role in ("nobody", *ROLES):
            headers = credentials(operation, f"{role}-token")
            reply = guarded.request(method, anywhere(path), headers=headers)
            call.checked_answer(operation, reply)
            admitted += [role] * (reply.status not in (401, 403))
        assert admitted == operation.get("x-roles", ["nobody", *ROLES]), (method, path)


def names_taken(server: Heartwatch, method: str, path: str, body: Any) -> set[str] | None:
    """A route that refuses an unknown name says which it takes."""
    reply = server.request(method, anywhere(path), body, server.token)
    listed = re.search(r"unknown [a-z ]+ 'no_such_name'; expected ([\w, ]+)", reply.text)
    return set(listed[1].split(", ")) - {"none"} if listed else None


def test_each_operation_has_the_parameters_and_fields_that_the_server_takes(
    guarded: Heartwatch,
) -> None:
    lenient = set()
    for (method, path), operation in OPERATIONS.items():
        query = {one["name"] for one in operation.get("parameters", []) if one["in"] == "query"}
        taken = names_taken(guarded, method, f"{path}?no_such_name=1", None)
        assert taken in (query, None), (method, path)
        if query and taken is None:
            lenient.add(path.split("/{")[0])

        body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
        schema = COMPONENTS["schemas"].get(name_in(body.get("schema", {})), {})
        taken = names_taken(guarded, method, path, {"no_such_name": 1})
        assert taken in (set(schema.get("properties", ())), None), (method, path)
    # These follow other services, or are links, and ignore what they do not know.
    assert lenient == {"/ping", "/api/push", "/ack", "/api/v3/checks/", "/api/v3/checks"}


def test_a_route_needs_an_operation_and_an_operation_a_route() -> None:
    routes = tables()["routes"] + tables()["healthchecksRoutes"]
    written = deepcopy(source("operations"))
    described = joined(written, routes)
    assert {(method, one.path) for one in described for method in one.methods} == OPERATIONS.keys()
    with pytest.raises(ValueError, match="lacks .'PUT /api/more'"):
        joined(written, [*routes, {"method": "PUT", "path": "api/more"}])
    written["Agents"]["PATCH /api/agents/{id}"] = {}
    with pytest.raises(ValueError, match="no route for PATCH"):
        joined(written, routes)


def test_the_document_is_well_formed() -> None:
    schemas = OPENAPI["components"]["schemas"]
    Draft202012Validator.check_schema({"$defs": schemas})
    assert set(re.findall(r"'#/components/schemas/([\w-]+)'", str(OPENAPI))) <= schemas.keys()
    assert len({operation["operationId"] for operation in OPERATIONS.values()}) == len(OPERATIONS)
    for (_, path), operation in OPERATIONS.items():
        in_path = {one["name"] for one in operation.get("parameters", []) if one["in"] == "path"}
        assert in_path == set(re.findall(r"\{(\w+)\}", path))
