"""Who may use which route."""

import re
from base64 import b64encode
from pathlib import Path

import pytest

from harness.heartwatch import ROOT, Heartwatch, command
from harness.lab import Lab

# Each secret is its holder's name and this, so that a leak is easy to find.
MARK = "-s3cret"
ROLES = ("ingest", "read", "admin")
CONFIG = {
    "agents": [{"id": "keyed", "key": f"key{MARK}"}],
    "receivers": {name: {"type": "directory", "path": name} for name in ("tickets", "acme-1")},
    "rotations": {"rota": {"members": ["acme-1"], "every": "1w", "from": "2024-01-01 09:00"}},
    "defaults": {"escalation": "none"},
    "tenants": {
        "acme": {"agents": ["acme-*"], "receivers": ["rota"]},
        "rival": {"agents": ["rival-*"]},
    },
    "tokens": [
        *({"token": role + MARK, "role": role} for role in (*ROLES, "responder")),
        *({"token": name + MARK, "role": "admin", "tenant": name} for name in ("acme", "rival")),
    ],
}

# `acme-1`, `rota` and silence 1 are acme's. The key is another agent's. SECRET is the caller's own.
TABLE = """
                                            nobody wrong key ingest read responder admin acme rival
    POST   /api/heartbeats                     401   401 403    200  403       403   200  200   403
    POST   /api/heartbeats/alertmanager/acme-1 401   401 403    200  403       403   200  200   403
    POST   /ping/SECRET                        404   404 200    404  404       404   404  404   404
    POST   /ping/SECRET/acme-1                 404   404 404    200  404       404   200  200   404
    POST   /ping/acme-1                        404   404 404    404  404       404   404  404   404
    POST   /api/push/SECRET                    404   404 200    404  404       404   404  404   404
    GET    /                                   401   401 403    403  200       200   200  200   200
    GET    /metrics                            401   401 403    403  200       200   200  200   200
    GET    /metrics/pushed                     401   401 403    403  200       200   200  200   200
    GET    /api/v1/metrics                     401   401 403    403  200       200   200  200   200
    PUT    /metrics/job/pusher                 401   401 403    400  403       403   400  400   400
    POST   /metrics/job/pusher                 401   401 403    200  403       403   200  200   200
    DELETE /metrics/job/pusher                 401   401 403    202  403       403   202  202   202
    PUT    /api/v1/admin/wipe                  401   401 403    403  403       403   400  400   400
    POST   /api/v1/admin/import                401   401 403    403  403       403   400  400   400
    GET    /api/summary                        401   401 403    403  200       200   200  200   200
    GET    /api/agents                         401   401 403    403  200       200   200  200   200
    GET    /api/agents/acme-1                  401   401 403    403  200       200   200  200   404
    GET    /api/agents/acme-1/runs             401   401 403    403  200       200   200  200   404
    GET    /api/agents/acme-1/runs/1/output    401   401 403    403  200       200   200  200   404
    GET    /api/agents/acme-1/explanation      401   401 403    403  200       200   200  200   404
    GET    /api/audit                          401   401 403    403  200       200   200  200   200
    POST   /api/replay                         401   401 403    403  403       403   200  403   403
    POST   /api/agents/acme-1/replay           401   401 403    403  403       403   200  200   404
    GET    /api/report                         401   401 403    403  200       200   200  200   200
    GET    /api/report/summary                 401   401 403    403  200       200   200  200   200
    GET    /api/overview                       401   401 403    403  200       200   200  200   200
    GET    /api/archived                       401   401 403    403  200       200   200  200   200
    GET    /api/schedule                       401   401 403    403  400       400   400  400   400
    GET    /api/selection                      401   401 403    403  403       400   400  400   400
    GET    /api/silence-preview                401   401 403    403  403       200   200  200   200
    POST   /api/acknowledgements               401   401 403    403  403       400   400  400   400
    GET    /api/events                         401   401 403    403  200       200   200  200   200
    GET    /api/notifications                  401   401 403    403  200       200   200  200   200
    GET    /api/refusals                       401   401 403    403  200       200   200  200   200
    GET    /api/silences                       401   401 403    403  200       200   200  200   200
    POST   /api/silences                       401   401 403    403  403       200   200  200   403
    DELETE /api/silences/1                     401   401 403    403  403       200   200  200   404
    POST   /api/agents/acme-1/ack              401   401 403    403  403       200   200  200   404
    DELETE /api/agents/acme-1/ack              401   401 403    403  403       200   200  200   404
    POST   /api/agents/acme-1/pause            401   401 403    403  403       200   200  200   404
    POST   /api/agents/acme-1/resume           401   401 403    403  403       200   200  200   404
    GET    /api/rotations                      401   401 403    403  200       200   200  200   200
    POST   /api/rotations/rota/covers          401   401 403    403  403       200   200  200   404
    DELETE /api/rotations/rota/covers/1        401   401 403    403  403       200   200  200   404
    GET    /api/audit-log                      401   401 403    403  200       200   200  200   200
    POST   /api/declarations                   401   401 403    403  403       403   400  400   400
    GET    /api/routing                        401   401 403    403  403       403   200  200   200
    POST   /api/agents/acme-1/keep-learned     401   401 403    403  403       403   409  409   404
    POST   /api/agents/acme-1/key              401   401 403    403  403       403   409  409   404
    PUT    /api/agents/acme-1                  401   401 403    403  403       403   201  201   403
    PUT    /api/agents/acme-1/                 401   401 403    403  403       403   200  200   403
    POST   /api/agents/acme-1/key/             401   401 403    403  403       403   200  200   404
    PUT    /api/agents/keyed                   401   401 403    403  403       403   409  403   403
    DELETE /api/agents/acme-1                  401   401 403    403  403       403   200  200   404
    POST   /-/reload                           401   401 403    403  403       403   200  403   403
    GET    /-/healthy                          200   200 200    200  200       200   200  200   200
    GET    /-/ready                            200   200 200    200  200       200   200  200   200
    POST   /-/peer                             404   404 404    404  404       404   404  404   404
    POST   /-/handover                         404   404 404    404  404       404   404  404   404
    GET    /assets/none.css                    404   404 404    404  404       404   404  404   404
    GET    /on-call/rota/unsigned.ics          404   404 404    404  404       404   404  404   404
    GET    /ack/1/unsigned                     404   404 404    404  404       404   404  404   404
    POST   /ack/1/unsigned                     404   404 404    404  404       404   404  404   404
"""
CALLERS, *ROUTES = (line.split() for line in TABLE.strip().splitlines())

# For the routes that need one.
BODIES = {
    "POST /api/heartbeats": {"agent_id": "acme-1"},
    "POST /api/heartbeats/alertmanager/acme-1": {"status": "firing"},
    "POST /api/silences": {"match": "acme-1", "duration": "1h"},
    "POST /api/rotations/rota/covers": {"member": "acme-1"},
}


@pytest.fixture
def guarded(lab: Lab) -> Heartwatch:
    return lab.serve(CONFIG, token=f"admin{MARK}")


@pytest.mark.parametrize("caller", CALLERS)
def test_every_route_with_every_caller(guarded: Heartwatch, caller: str) -> None:
    guarded.request("POST", "/api/silences", BODIES["POST /api/silences"], f"acme{MARK}")
    guarded.beat("acme-1", type="run-finished", output="copied")
    token = None if caller == "nobody" else caller + MARK
    answered, expected = {}, {}
    for method, path, *statuses in ROUTES:
        guarded.beat("acme-1", status="failed")
        body = {"interval": "1h"} if method == "PUT" else BODIES.get(f"{method} {path}")
        reply = guarded.request(method, path.replace("SECRET", caller + MARK), body, token)
        answered[method, path] = reply.status
        expected[method, path] = int(statuses[CALLERS.index(caller)])
        assert MARK not in reply.text
    assert answered == expected

    guarded.stop()
    for name, content in (guarded.stored() | {"log": guarded.log_file.read_bytes()}).items():
        assert MARK.encode() not in content, name


def test_the_table_leaves_out_no_route() -> None:
    source = (ROOT / "exporter/api/routes.cc").read_text()
    rules = re.findall(r'\{"(\w*)", "(.*)", Access::', source)
    assert rules
    for method, pattern in rules:
        pattern = re.sub(r"[^/]*\|[^/]*", r"(\g<0>)", pattern)
        fits = re.compile(f"{method or '.*'} /{pattern.replace('**', '.+').replace('*', '[^/]+')}")
        assert any(fits.fullmatch(f"{row[0]} {row[1]}") for row in ROUTES), (method, pattern)


def test_a_token_can_be_the_password_of_basic_authentication(guarded: Heartwatch) -> None:
    def status(pair: str) -> int:
        header = {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}
        return guarded.request("GET", "/metrics", headers=header).status

    assert (status(f"anyone:read{MARK}"), status(f":read{MARK}")) == (200, 200)
    assert (status(f"read{MARK}:"), status(f"anyone:ingest{MARK}")) == (401, 403)
    assert guarded.request("GET", "/").headers["WWW-Authenticate"].startswith("Basic ")


def test_tokens_come_from_the_environment_and_from_files_that_a_reload_reads_again(
    lab: Lab, tmp_path: Path
) -> None:
    def status(token: str) -> int:
        return server.request("GET", "/metrics", token=token).status

    file = tmp_path / "token"
    file.write_text("first\n")
    config = {"tokens": [{"token_file": str(file), "role": "read"}]}
    server = lab.serve(
        config, {f"HEARTWATCH_{role.upper()}_TOKEN": role for role in ROLES}, "admin"
    )
    assert [status(token) for token in (*ROLES, "first", "second")] == [403, 200, 200, 200, 401]
    file.write_text("second\n")
    assert server.reload(config).status == 200
    assert (status("first"), status("second")) == (401, 200)


def test_an_agent_with_a_key_cannot_be_reported_for_anonymously(lab: Lab) -> None:
    server = lab.serve({"agents": [{"id": "keyed", "key": "its-key"}]})
    packet = {"agent_id": "keyed", "status": "firing"}
    assert server.request("POST", "/api/heartbeats/alertmanager/keyed", packet).status == 401
    assert server.request("POST", "/ping/keyed").status == 404
    packet["status"] = "healthy"
    for token in (None, "another-key"):
        assert server.request("POST", "/api/heartbeats", packet, token).status == 401
    assert server.agent("keyed")["lastHeartbeatAt"] is None
    assert server.request("POST", "/api/heartbeats", packet, "its-key").status == 200


def test_without_tokens_other_sites_foreign_names_and_proxies_are_refused(lab: Lab) -> None:
    server = lab.serve({"external_url": "https://watch.example"})
    for headers, status in [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "other.example", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "watch.example"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
        ({"Forwarded": "for=192.0.2.1"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": server.url}, 200),
        ({"Host": f"localhost:{server.port}"}, 200),
    ]:
        for line in ("POST /api/heartbeats", "GET /ping/etl", "GET /metrics", "POST /-/reload"):
            method, path = line.split()
            assert (
                server.request(method, path, BODIES.get(line), None, headers).status == status
            ), headers


def test_another_site_cannot_borrow_the_password_that_a_browser_keeps(guarded: Heartwatch) -> None:
    def status(method: str, path: str, headers: dict[str, str]) -> int:
        return guarded.request(
            method, path, BODIES.get(f"{method} {path}"), guarded.token, headers
        ).status

    assert status("POST", "/api/silences", {"Sec-Fetch-Site": "cross-site"}) == 403
    assert status("GET", "/", {"Sec-Fetch-Site": "cross-site"}) == 200  # A link in a page.
    assert status("POST", "/api/silences", {"Host": "any.example"}) == 200


@pytest.mark.parametrize(
    ("config", "allowed"),
    [
        ("listen: 0.0.0.0:10042", False),
        ("listen: ':10042'", False),
        ("listen: 0.0.0.0:10042\nagents: [{id: etl, key: its-key}]", False),
        ("listen: 0.0.0.0:10042\ntokens: [{token: secret, role: ingest}]", True),
        ("listen: 0.0.0.0:10042\nallow_anonymous: true", True),
        ("listen: localhost:10042", True),
    ],
)
def test_an_address_beyond_loopback_needs_a_token(config: str, allowed: bool) -> None:
    checked = command("check-config", "/dev/stdin", stdin=config)
    assert (checked.returncode == 0, "needs a token" in checked.stderr) == (allowed, not allowed)
