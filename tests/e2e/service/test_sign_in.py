"""Whom heartwatch believes, and what a person's grants let them see and do."""

import base64
import http.client
import json
import re
from typing import Any

import pytest

from harness.fake import Fake
from harness.heartwatch import Heartwatch, command
from harness.lab import Lab
from harness.people import SECRET, TENANTS, Person, company
from harness.services.paging import drain, fail

USER, GROUPS = "X-Forwarded-Email", "X-Forwarded-Groups"
TEAMS = ("ops", *TENANTS)
HOUR = {"duration": "1h"}


@pytest.fixture
def server(lab: Lab) -> Heartwatch:
    """Each team has a declared agent that is down. `ops-job` is the operator's."""
    started = lab.serve(company(lab.fake(Fake()).url), token="operator")
    for team in TEAMS:
        assert started.request("PUT", f"/api/agents/{team}-job", {}, "operator").status == 201
    fail(started, "both", *(f"{team}-job" for team in TEAMS))
    return started


def summary(server: Heartwatch, *headers: tuple[str, str]) -> tuple[int, Any]:
    """With the secret, and with headers that may be repeated."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.putrequest("GET", "/api/summary")
    for name, value in ("Authorization", f"Bearer {SECRET}"), *headers:
        connection.putheader(name, value)
    connection.endheaders()
    with connection.getresponse() as response:
        answer = response.status, json.load(response)
    connection.close()
    return answer


def test_the_headers_count_only_with_the_secret(server: Heartwatch) -> None:
    claims = {USER: "dba@example.org", GROUPS: "all-admin"}
    for token in None, "wrong":
        assert server.request("GET", "/api/summary", token=token, headers=claims).status == 401
    assert server.request("GET", "/api/summary", None, "operator", claims).json["user"] is None

    basic = {"Authorization": "Basic " + base64.b64encode(f"x:{SECRET}".encode()).decode()}
    seen = server.request("GET", "/api/summary", headers=claims | basic).json
    assert (seen["user"], seen["role"]) == ("dba@example.org", "admin")

    # Nor is the secret a key.
    assert server.request("GET", f"/ping/{SECRET}/ops-job", headers=claims).status >= 400
    as_key = claims | {"X-Api-Key": SECRET}
    assert server.request("GET", "/api/v3/checks/", headers=as_key).status == 401


def test_the_secret_needs_exactly_one_user(server: Heartwatch) -> None:
    one, other = (USER, "dba@example.org"), (USER.lower(), "sre@example.org")
    unfit = [[(USER, name)] for name in ("", "a@b, c@d", "a" * 255)]
    unfit += [[], [one, other]]
    for users in unfit:
        status, answer = summary(server, (GROUPS, "all-admin"), *users)
        assert (status, answer["code"]) == (403, "not-signed-in"), users
    beat = server.request("POST", "/api/heartbeats", {"agent_id": "x"}, SECRET)
    assert beat.status == 403


def test_groups_come_in_lists_and_in_several_headers(server: Heartwatch) -> None:
    user = (USER, "dba@example.org")
    _, seen = summary(server, user, (GROUPS, "staff , web-read"), (GROUPS, "all-responder,x"))
    assert (seen["role"], seen["wholeFleet"]) == ("responder", True)
    for near in "all-admins", "not-all-admin", "ALL-ADMIN", "all-admin x", ",":
        assert summary(server, user, (GROUPS, near))[1]["code"] == "no-grant", near


def test_grants_by_user_under_other_headers_and_after_a_reload(lab: Lab) -> None:
    grants = [
        {"user": "*@Example.org", "role": "read"},
        {"user": "*@example.org", "group": "CN=sre,OU=groups", "role": "admin"},
    ]
    sign_in = {"secret": SECRET, "user_header": "Remote-User", "groups_header": "Remote-Groups"}
    server = lab.serve(
        {"sign_in": sign_in | {"grants": grants}}, {"HEARTWATCH_ADMIN_TOKEN": "t"}, "t"
    )

    def role(user: str, groups: str = "") -> str:
        answer = summary(server, ("Remote-User", user), ("Remote-Groups", groups))[1]
        return str(answer.get("role") or answer["code"])

    assert role("DBA@example.ORG") == "read"
    assert role("dba@example.org", "CN=web,OU=groups,CN=sre,OU=groups") == "admin"
    assert role("dba@example.org.example.com", "CN=sre,OU=groups") == "no-grant"
    assert summary(server, (USER, "dba@example.org"))[1]["code"] == "not-signed-in"
    assert server.reload({"sign_in": sign_in | {"grants": grants[1:]}}).status == 200
    assert role("dba@example.org") == "no-grant"


def test_a_person_with_no_grant_is_told_whom_to_ask(server: Heartwatch) -> None:
    guest = Person(server, user="<b>guest</b>@example.org")
    page = guest.request("GET", "/")
    assert (page.status, page.headers.get_content_type()) == (403, "text/html")
    assert "ask someone in the group all-admin." in page.text and "<b>" not in page.text
    assert guest.request("GET", "/api/agents").json["code"] == "no-grant"

    config = json.loads(server.config_file.read_text())
    config["sign_in"]["contact"] = "the service desk"
    server.reload(config)
    assert "ask the service desk." in guest.request("GET", "/").text


@pytest.mark.parametrize(
    "grant, complaint",
    [
        ({"role": "read"}, "give a 'group' or a 'user'"),
        ({"group": "g", "role": "ingest"}, "read, responder or admin"),
        ({"group": "g", "role": "read", "tenant": "nobody"}, "nobody"),
    ],
)
def test_a_bad_grant_is_refused(lab: Lab, grant: dict[str, str], complaint: str) -> None:
    file = lab.prepare({"sign_in": {"secret": SECRET, "grants": [grant]}}).config_file
    checked = command("check-config", file)
    assert checked.returncode != 0 and complaint in checked.stderr


def orders(team: str) -> dict[str, list[tuple[str, str, object]]]:
    """What each role adds, in an order in which all of it can be done."""
    agent = f"/api/agents/{team}-job"
    return {
        "responder": [
            ("POST", f"{agent}/ack", None),
            ("DELETE", f"{agent}/ack", None),
            ("POST", "/api/acknowledgements", {"agents": [f"{team}-job"]}),
            ("POST", "/api/silences", {"match": f"{team}-job"} | HOUR),
            ("POST", "/api/silences", {"agents": [f"{team}-job"]} | HOUR),
            ("POST", f"{agent}/pause", None),
            ("POST", f"{agent}/resume", None),
            ("POST", f"/api/rotations/{team}/covers", {"member": f"{team}-phone-2"}),
        ],
        "admin": [
            ("PUT", agent, {"interval": "1h"}),
            ("PUT", f"/api/agents/{team}-new", {}),
            ("POST", f"{agent}/key", None),
            ("POST", "/api/heartbeats", {"agent_id": f"{team}-job"}),
            ("DELETE", agent, None),
            ("DELETE", f"{agent}?purge=true", None),
        ],
    }


@pytest.mark.parametrize(
    "groups, roles",
    [
        ("all-read data-responder web-admin", "read responder admin read"),
        ("data-responder web-admin", "none responder admin none"),
        ("data-admin web-admin shop-read", "none admin admin read"),
        ("all-responder shop-admin", "responder responder responder admin"),
    ],
)
def test_each_agent_takes_a_grant_of_its_own(server: Heartwatch, groups: str, roles: str) -> None:
    person = Person(server, *groups.split())
    assert person.request("POST", "/-/reload").status == 403
    shared = person.request("POST", "/api/agents/both/ack")
    assert shared.status == (200 if "all-responder" in groups else 403)
    rotations = {one["name"]: one["mayCover"] for one in person.get("/api/rotations")["rotations"]}

    for team, role in zip(TEAMS, roles.split()):
        has = {"responder": role in ("responder", "admin"), "admin": role == "admin"}
        view = person.request("GET", f"/api/agents/{team}-job")
        assert view.status == (404 if role == "none" else 200)
        assert rotations.get(team) == (None if role == "none" else has["responder"])
        if role != "none":
            assert [view.json["mayRespond"], view.json["mayControl"]] == list(has.values())
        key = server.agent(f"{team}-job")["pingUrl"].rsplit("/", 1)[1]
        for path in f"/api/agents/{team}-job", "/api/agents", "/api/overview", "/api/audit-log":
            assert has["admin"] or key not in person.request("GET", path).text, (team, path)
        assert (key in view.text) == has["admin"]

        for needed, requests in orders(team).items():
            for request in requests:
                reply = person.request(*request)
                # With several tenants and none of their agents, a silence is asked whose it is.
                refusals = (400, 403) if request[1] == "/api/silences" else (403, 404)
                expected = (200, 201) if has[needed] else refusals
                assert reply.status in expected, (request, reply.text)


def test_a_responder_s_token(server: Heartwatch) -> None:
    config = json.loads(server.config_file.read_text())
    config["tokens"].append({"token": "pager", "role": "responder"})
    assert server.reload(config).status == 200
    assert server.request("GET", "/api/agents/web-job", token="pager").json["pingUrl"] is None
    for method, path, body in orders("web")["responder"]:
        assert server.request(method, path, body, "pager").status == 200, path
    for method, path, body in orders("web")["admin"] + [("POST", "/-/reload", None)]:
        assert server.request(method, path, body, "pager").status == 403, path
    checks = server.request("GET", "/api/v3/checks/", headers={"X-Api-Key": "pager"})
    assert checks.status == 200 and "ping_url" not in checks.text


READS = {
    "/api/agents": "-job",
    "/api/overview": "-job",
    "/api/selection?for=silence": "-job",
    "/api/silence-preview?match=*-job": "-job",
    "/api/archived": "-old",
    "/api/events": "-job",
    "/api/notifications": "-phone",
    "/api/refusals": "-odd",
    "/api/silences": "-old",
    "/api/rotations": "-phone",
    "/api/audit-log": "-job",
    "/api/report": "-old",
    "/api/report/summary": "-job",
    "/api/v1/metrics": "-batch",
    "/metrics": "-job",
    "/metrics/pushed": "-batch",
}


def test_a_person_sees_all_of_their_tenants_and_no_other(server: Heartwatch) -> None:
    for team in TEAMS:
        admin = Person(server, "all-admin" if team == "ops" else f"{team}-admin")
        admin.do("POST", "/api/heartbeats", {"agent_id": f"{team}-old"})
        admin.do("POST", "/api/silences", {"match": f"{team}-old"} | HOUR)
        admin.do("DELETE", f"/api/agents/{team}-old")
        admin.do("PUT", f"/metrics/job/{team}-batch", "rows 1\n")
        admin.request("POST", "/api/heartbeats", {"agent_id": f"{team}-odd", "status": "?"})
    drain(server)

    # One after the other, so that each could be served the snapshot of the one before.
    for tenants in ["all"], ["data", "web"], ["data"], ["web", "shop"], ["shop", "data"]:
        person = Person(server, *(f"{tenant}-responder" for tenant in tenants))
        expected = set(TEAMS if tenants == ["all"] else tenants)
        for path, suffix in READS.items():
            text = person.do("GET", path).text
            named = {team for team in TEAMS if re.search(rf'\b{team}\b(?!":)', text)}
            assert named == {team for team in TEAMS if team + suffix in text} == expected, path
        overview = person.get("/api/overview")
        assert overview["fleet"]["down"] == len(expected) + 1
        assert person.get("/api/summary")["states"]["down"] == len(expected) + 1
        assert bool(overview["receivers"]) == (tenants == ["all"])
        assert set(person.get("/api/agents/both")["tenants"]) == expected - {"ops"}
        own_metrics = "heartwatch_notifications_total" in person.do("GET", "/metrics").text
        assert own_metrics == (tenants == ["all"])


def test_a_silence_is_one_tenant_s(server: Heartwatch) -> None:
    person = Person(server, "all-read", "data-responder", "web-responder")

    def add(**fields: object) -> Any:
        reply = person.request("POST", "/api/silences", fields | HOUR)
        return reply.json["tenant"] if reply.status == 200 else reply.status

    assert [add(match="web-*"), add(match="data-job"), add(agents=["web-job"])] == [
        "web",
        "data",
        "web",
    ]
    assert [add(match="*"), add(agents=["web-job", "data-job"]), add(match="new-*")] == [400] * 3
    assert [add(match="*", tenant="shop"), add(agents=["web-job"], tenant="data")] == [403] * 2
    assert add(match="*", tenant="data") == "data"
    silenced = {one["agentId"] for one in person.get("/api/agents")["agents"] if one["silenced"]}
    assert silenced == {"data-job", "web-job"}

    Person(server, "shop-admin").do("POST", "/api/silences", {"match": "*"} | HOUR)
    Person(server, "all-responder").do("POST", "/api/silences", {"match": "*-job"} | HOUR)
    for silence in person.get("/api/silences")["silences"]:
        assert silence["mayLift"] == (silence["tenant"] in ("data", "web"))
        lifted = person.request("DELETE", f"/api/silences/{silence['id']}")
        assert lifted.status == (200 if silence["mayLift"] else 403)


def test_a_cover_is_removed_only_by_its_rotation_s_responders(server: Heartwatch) -> None:
    person = Person(server, "all-read", "data-responder")
    path = "/api/rotations/web/covers"
    cover = Person(server, "web-responder").do("POST", path, {"member": "web-phone-1"}).json
    assert cover["createdBy"] == "dba@example.org"
    assert person.request("DELETE", f"{path}/{cover['id']}").status == 403
    assert person.request("DELETE", f"/api/rotations/data/covers/{cover['id']}").status == 404
    Person(server, "web-admin").do("DELETE", f"{path}/{cover['id']}")


def test_the_admin_of_two_tenants_routes_each_to_its_own(server: Heartwatch) -> None:
    person = Person(server, "all-read", "data-admin", "web-admin", "shop-responder")
    assert person.get("/api/routing")["tenants"] == ["data", "web"]
    assert person.get("/api/routing?tenant=web")["idPrefix"] == "web::"
    assert person.request("GET", "/api/routing?tenant=shop").status == 403

    def declare(agent: str, to: str) -> int:
        body = {"escalation": [{"notify": [to]}]}
        return person.request("PUT", f"/api/agents/{agent}", body).status

    assert [declare("web::a", "web"), declare("data::a", "data")] == [201, 201]
    assert [declare("web::b", "data"), declare("data::b", "ops-phone-1")] == [400, 400]
    assert declare("shop::a", "shop") == 403


def test_reading_everything_does_not_change_where_a_push_goes(server: Heartwatch) -> None:
    for groups in ["web-admin"], ["web-admin", "all-read"]:
        Person(server, *groups).do("PUT", "/metrics/job/backup", "rows 1\n")
    assert server.agent("web::backup")["tenants"] == ["web"]

    Person(server, "data-admin").do("PUT", "/metrics/job/backup", "rows 1\n")
    Person(server, "web-admin", "all-responder").do("PUT", "/api/v1/admin/wipe")
    assert len(server.get("/api/v1/metrics").json["data"]) == 1


def test_a_refused_report_names_the_person_and_none_of_the_secret(server: Heartwatch) -> None:
    Person(server, "web-admin").request("POST", "/api/heartbeats", "{")
    server.request("POST", "/api/heartbeats", {"agent_id": "ops-job"}, SECRET)
    senders = {one["sender"] for one in server.get("/api/refusals").json["refusals"]}
    assert senders == {"dba@example.org", "the proxy's secret"}
