"""Healthchecks' Management API, called as its real clients call it."""

import hashlib
import json
import re
import time
from typing import Any
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest

from harness.client import Reply
from harness.heartwatch import ROOT, Heartwatch
from harness.lab import Lab
from harness.services.webhook import Webhook
from harness.wait import eventually

UUID = "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"
IMPORTED = "5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278"


class Project:
    """One API key's view. A path may also be a URL from an answer."""

    def __init__(self, server: Heartwatch, key: str | None, version: str = "v3") -> None:
        self.server = server
        self.headers = {"X-Api-Key": key} if key else {}
        self.base = f"/api/{version}/"

    def call(self, method: str, path: str, body: object = None) -> Reply:
        path = urlsplit(path).path if path.startswith("http") else self.base + path
        return self.server.request(method, path, body, headers=self.headers)

    def get(self, path: str) -> Any:
        reply = self.call("GET", path)
        assert reply.status == 200, reply.text
        return reply.json

    def create(self, **fields: object) -> Any:
        reply = self.call("POST", "checks/", fields)
        assert reply.status == 201, reply.text
        return reply.json

    def update(self, check: Any, **fields: object) -> Any:
        reply = self.call("POST", check["update_url"], fields)
        assert reply.status == 200, reply.text
        return reply.json

    def ping(self, check: Any, signal: str = "", body: str = "") -> Any:
        """Returns the check as it is afterwards."""
        path = urlsplit(check["ping_url"]).path + signal
        assert self.server.request("POST", path, body).status == 200
        return self.get(check["update_url"])


@pytest.fixture
def hooks(lab: Lab) -> dict[str, Webhook]:
    return {name: lab.fake(Webhook()) for name in ("ops", "db", "acme")}


@pytest.fixture
def server(lab: Lab, hooks: dict[str, Webhook]) -> Heartwatch:
    config = {
        "receivers": {name: hook.receiver for name, hook in hooks.items()},
        "defaults": {"threshold": "1h", "escalation": [{"notify": "ops"}]},
        "tenants": {"acme": {"receivers": "acme"}, "rival": {}},
        "tokens": [
            *({"token": role, "role": role} for role in ("admin", "read", "ingest")),
            *({"token": name, "role": "admin", "tenant": name} for name in ("acme", "rival")),
            *({"token": f"{n}-read", "role": "read", "tenant": n} for n in ("acme", "rival")),
        ],
    }
    return lab.serve(config, token="admin")


@pytest.fixture
def api(server: Heartwatch) -> Project:
    return Project(server, "admin")


# CHECK is acme's. It has had a ping with a body.
TABLE = """
                                   nobody wrong ingest read acme-read rival-read admin acme rival
    GET     status/                   200   200    200  200       200        200   200  200   200
    OPTIONS checks/                   204   204    204  204       204        204   204  204   204
    GET     checks/                   401   401    401  200       200        200   200  200   200
    POST    checks/                   401   401    401  401       401        401   201  201   201
    GET     channels/                 401   401    401  401       401        401   200  200   200
    GET     badges/                   401   401    401  200       200        200   200  200   200
    GET     checks/CHECK              401   401    401  200       200        403   200  200   403
    GET     checks/CHECK/flips/       401   401    401  200       200        403   200  200   403
    GET     checks/CHECK/pings/       401   401    401  401       401        401   200  200   403
    GET     checks/CHECK/pings/1/body 401   401    401  401       401        401   200  200   403
    POST    checks/CHECK              401   401    401  401       401        401   200  200   403
    POST    checks/CHECK/pause        401   401    401  401       401        401   200  200   403
    POST    checks/CHECK/resume       401   401    401  401       401        401   200  200   403
    PUT     checks/CHECK              405   405    405  405       405        405   405  405   405
    DELETE  checks/CHECK              401   401    401  401       401        401   200  200   403
"""
CALLERS, *ROUTES = (line.split() for line in TABLE.strip().splitlines())


@pytest.mark.parametrize("caller", CALLERS)
def test_every_route_with_every_caller(server: Heartwatch, caller: str) -> None:
    owner = Project(server, "acme")
    for version in ("v1", "v2", "v3"):
        check = owner.ping(owner.create(name="hidden"), body="hidden")
        project = Project(server, None if caller == "nobody" else caller, version)
        for method, path, *statuses in ROUTES:
            reply = project.call(method, path.replace("CHECK", check["uuid"]))
            assert reply.status == int(statuses[CALLERS.index(caller)]), (method, path)
            assert caller in ("admin", "acme") or check["uuid"] not in reply.text
            assert caller in ("admin", "acme", "read", "acme-read") or "hidden" not in reply.text


def test_the_table_leaves_out_no_route() -> None:
    source = (ROOT / "exporter/healthchecks/routes.cc").read_text()
    rules = set(re.findall(r'\{"(\w+)", "api/v1\|v2\|v3/(.*)", Access::', source))
    assert rules and rules <= {(r[0], re.sub("CHECK|1", "*", r[1].rstrip("/"))) for r in ROUTES}


@pytest.mark.parametrize(
    "fields",
    [
        {"name": " Größe <b> ${HOME} ", "slug": "-a_b-", "tags": "b  a", "desc": "1\r\n\t2 "},
        {"name": "é" * 100, "timeout": 60, "grace": 31_536_000, "methods": "POST"},
        {"schedule": "0  3 * * MON", "tz": "Europe/Kiev", "grace": 90},
        {"schedule": "Mon 03:00\n\n  *-*-01 12:00\n", "tz": "UTC"},
        {"schedule": "daily", "manual_resume": True, "filter_subject": True, "filter_body": True},
        {"start_kw": "go", "success_kw": " ok , done", "failure_kw": "ERR,", "filter_body": True},
        {"success_kw": " ok , done", "filter_http_body": True, "filter_default_fail": True},
    ],
)
def test_fields_come_back_exactly_as_they_were_sent(api: Project, fields: dict[str, Any]) -> None:
    created = api.create(**fields)
    updated = api.update(api.create(name="other", timeout=600), **fields)
    api.server.kill()
    api.server.start()
    for check in (created, updated):
        assert {name: check[name] for name in fields} == fields
        assert ("timeout" in check) != ("schedule" in check)
        assert check in api.get("checks/")["checks"]
        assert api.update(check, **check) == api.update(check) == check


def test_a_new_check_has_the_defaults_and_is_watched_from_its_first_ping(
    api: Project, hooks: dict[str, Webhook]
) -> None:
    check = api.create()
    expected = {"name": "", "slug": "", "timeout": 86400, "grace": 3600, "channels": ""}
    expected |= {"status": "new", "n_pings": 0, "last_ping": None, "next_ping": None}
    assert {name: check[name] for name in expected} == expected
    assert re.fullmatch(UUID, check["uuid"])
    assert check["ping_url"] == f"{api.server.url}/ping/{check['uuid']}"
    assert api.server.agent("check")["deadlineAt"] is None

    started = api.ping(check, "/start")
    assert (started["status"], started["started"]) == ("new", True)
    assert Project(api.server, "admin", "v1").get(f"checks/{check['uuid']}")["status"] == "started"
    up = api.ping(check)
    assert (up["status"], up["started"], up["n_pings"]) == ("up", False, 2)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00", up["next_ping"])
    api.update(check, **up)
    assert api.ping(check, "/fail")["status"] == "down"
    eventually(lambda: hooks["ops"].notices == ["down"], "the page by the file's route")


def test_pause_and_resume(api: Project) -> None:
    check = api.ping(api.create(name="a"))
    assert api.call("POST", check["resume_url"]).status == 409
    api.ping(check, "/start")
    paused = api.call("POST", check["pause_url"], "null").json
    assert (paused["status"], paused["started"], paused["next_ping"]) == ("paused", False, None)
    api.update(check, manual_resume=True)
    resumed = api.call("POST", check["resume_url"]).json
    assert (resumed["status"], resumed["last_ping"], resumed["started"]) == ("new", None, False)
    api.call("POST", check["pause_url"])
    assert api.ping(check)["status"] == "paused"
    assert api.get(check["update_url"] + "/pings")["pings"][0]["type"] == "ign"
    api.update(check, manual_resume=False)
    started = api.ping(check, "/start")
    assert (started["status"], started["started"]) == ("paused", True)
    finished = api.ping(check)
    assert (finished["status"], finished["last_duration"] >= 0) == ("up", True)


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_logs_and_ignored_pings_are_listed_among_the_rest(api: Project, engine: str) -> None:
    check = api.create(methods="POST", success_kw="done", filter_http_body=True)
    path = urlsplit(check["ping_url"]).path
    sent = [
        ("POST", "/log", "before", "log"),
        ("POST", "/start", "", "start"),
        ("GET", "/fail", "", "ign"),
        ("POST", "", "no word", "ign"),
        ("POST", "", "done", "success"),
        ("POST", "/log", "after", "log"),
    ]
    for number, (method, signal, body, _) in enumerate(sent, 1):
        agent = {"User-Agent": f"client/{number} {check['uuid']} " + "x" * 300}
        assert api.server.request(method, path + signal, body, headers=agent).status == 200
    api.server.kill()
    api.server.start()

    def listed() -> list[Any]:
        return list(reversed(api.get(check["update_url"] + "/pings")["pings"]))

    assert [(p["n"], p["method"], p["type"], p["ua"]) for p in listed()] == [
        (number, method, kind, f"client/{number} [secret] ".ljust(200, "x"))
        for number, (method, _, _, kind) in enumerate(sent, 1)
    ]
    bodies = [api.call("GET", p["body_url"]).text for p in listed() if p["body_url"]]
    assert [bodies[0], bodies[1], bodies[3]] == ["before", "no word", "after"]
    assert api.get(check["update_url"])["n_pings"] == 6

    for _ in range(30):
        api.ping(check, "/log", "more")
    assert api.ping(check, body="done")["n_pings"] == 37
    assert [ping["n"] for ping in listed()] == list(range(12, 38))
    api.server.request("DELETE", "/api/agents/check?purge=true", token="admin")
    check = api.create()
    assert listed() == []


def test_a_check_that_a_ping_made_has_one_lasting_uuid(lab: Lab, server: Heartwatch) -> None:
    api = Project(server, "acme", "v1")
    assert server.request("POST", "/ping/acme/foo?create=1").status == 201
    (made,) = api.get("checks/")["checks"]
    assert re.fullmatch(UUID, made["uuid"]) and made["ping_url"].endswith("/ping/" + made["uuid"])
    assert (made["name"], api.ping(made)["n_pings"]) == ("foo", 2)
    assert made["uuid"] not in Project(server, "acme-read").call("GET", "checks/").text
    for place in range(0, 36, 5):
        wrong = list(made["uuid"])
        wrong[place] = "1" if wrong[place] == "0" else "0"
        assert server.request("POST", "/ping/" + "".join(wrong)).status == 404

    # A backup has no link.key.
    server.stop()
    (server.data_dir / "link.key").unlink(missing_ok=True)
    server.start()
    assert api.get("checks/")["checks"][0]["uuid"] == made["uuid"]
    assert api.ping(api.update(made, name="foo", timeout=600))["uuid"] == made["uuid"]
    assert server.request("POST", "/ping/acme/foo").status == 200

    assert server.request("POST", "/api/agents/acme::foo/key", token="admin").status == 200
    assert server.request("POST", "/ping/" + made["uuid"]).status == 404
    server.request("DELETE", "/api/agents/acme::foo", token="admin")
    assert server.request("POST", "/ping/acme/foo?create=1").status == 201
    assert server.request("POST", "/ping/" + made["uuid"]).status == 404


def test_badges_need_no_token_and_show_only_the_state(server: Heartwatch) -> None:
    api, rival = Project(server, "acme", "v1"), Project(server, "rival")
    odd = "a/b.<é>&"
    late = api.ping(api.create(name="<Backup>", tags=f"db {odd}", desc="hidden"))
    broken = api.ping(api.create(name="other", tags="db2"), "/fail")
    rival.ping(rival.create(tags="db theirs"), "/fail")
    settings = {"interval": "100ms", "grace": "1h", "name": "<Backup>", "tags": f"db {odd}"}
    assert server.request("PUT", "/api/agents/acme::backup", settings, "acme").status == 200
    eventually(lambda: str(api.get(late["update_url"])["status"]) == "grace", "it to be late")

    def fetch(url: str) -> Reply:
        return server.request("GET", urlsplit(url).path)

    badges = Project(server, "acme-read").get("badges")["badges"]
    assert set(badges) == {"*", "db", "db2", odd}
    for tag in ("db", odd):
        urls = badges[tag]
        assert fetch(urls["json"]).json == {"status": "up", "total": 1, "grace": 1, "down": 0}
        shield = {"schemaVersion": 1, "label": tag, "message": "late", "color": "important"}
        assert fetch(urls["shields3"]).json == shield
        assert list(ElementTree.fromstring(fetch(urls["svg3"]).text).itertext())[1:] == [
            tag,
            "late",
        ]
    assert fetch(badges["*"]["json"]).json == {"status": "down", "total": 2, "grace": 1, "down": 1}

    picture = fetch(late["badge_url"])
    assert picture.headers["Content-Type"] == "image/svg+xml" and "hidden" not in picture.text
    assert list(ElementTree.fromstring(picture.text).itertext())[1:] == ["<Backup>", "up"]
    assert fetch(broken["badge_url"].replace(".svg", ".json")).json["status"] == "down"
    key = broken["badge_url"].split("/")[-1].removesuffix(".svg")
    guesses = [
        badges["db"]["svg"].replace("/db.", "/db2."),
        badges["db"]["svg"].replace("/db.", "."),
        broken["badge_url"].replace(key, broken["uuid"]),
        broken["badge_url"].replace(".svg", ".png"),
        f"/ping/{key}",
    ]
    assert {fetch(url).status for url in guesses} == {404}


def test_pings_their_bodies_and_flips(api: Project) -> None:
    check = api.create(name="a")
    rid = "728b3763-ea80-4113-9fc0-f49b3adf226a"
    for signal, body in [
        (f"/start?rid={rid}", ""),
        (f"?rid={rid}", "fine\n"),
        ("/1", ""),
        ("/start", ""),
    ]:
        api.ping(check, signal, body)
    pings = api.get(check["update_url"] + "/pings")["pings"]
    assert [(p["n"], p["type"], p["rid"], "duration" in p) for p in pings] == [
        (4, "start", None, False),
        (3, "fail", None, False),
        (2, "success", rid, True),
        (1, "start", rid, False),
    ]
    assert [bool(p["body_url"]) for p in pings] == [False, False, True, False]
    assert api.call("GET", pings[2]["body_url"]).text == "fine\n"
    assert {api.call("GET", f"{check['update_url']}/pings/{n}/body").status for n in "139x"} == {
        404
    }

    def flips(query: str = "") -> list[int]:
        return [f["up"] for f in api.get(f"checks/{check['uuid']}/flips/?{query}")["flips"]]

    api.ping(check)
    later = int(time.time()) + 3600
    assert flips() == flips("seconds=3600") == flips(f"end={later}") == [1, 0, 1]
    assert flips(f"start={later}") == flips("end=1") == []
    assert api.call("GET", f"checks/{check['uuid']}/flips/?seconds=-1").status == 400
    check = api.ping(api.create(), "/fail")
    assert flips() == [0]


def test_a_check_that_is_made_again_has_its_earlier_flips(api: Project) -> None:
    failed = api.ping(api.create(name="a"), "/fail")
    api.call("DELETE", api.ping(failed)["update_url"])
    flips = api.get(f"checks/{api.create(name='a')['uuid']}/flips/")["flips"]
    assert [flip["up"] for flip in flips] == [1, 0]


def test_unique_updates_the_first_check_that_is_equal(api: Project) -> None:
    first = api.create(name="Backup", slug="b", tags="db prod", timeout=60)
    for unique in (["name"], ["slug"], ["tags", "timeout"], ["name", "slug"]):
        body = {"name": "Backup", "slug": "b", "tags": "db prod", "timeout": 60, "grace": 120}
        again = api.call("POST", "checks", body | {"unique": unique})
        assert (again.status, again.json["uuid"], again.json["grace"]) == (200, first["uuid"], 120)
    api.create(name="Backup", unique=["name", "tags"])
    api.create(name="backup", unique=["name"])
    api.create(name="Backup", tags="db")

    def count(query: str) -> int:
        return len(api.get(f"checks/?{query}")["checks"])

    queries = ("", "tag=db", "tag=db&tag=prod", "tag=pro", "slug=b")
    assert [count(query) for query in queries] == [4, 2, 1, 0, 1]


def test_a_name_sets_the_slug_before_v3(server: Heartwatch) -> None:
    old, new = Project(server, "admin", "v1"), Project(server, "admin")
    check = old.create(name="Café  backup (EU)!")
    assert check["slug"] == "cafe-backup-eu" and "/api/v1/" in check["update_url"]
    assert old.update(check, name="Other", slug="mine")["slug"] == "mine"
    assert new.call("POST", f"checks/{check['uuid']}", {"name": "Third"}).json["slug"] == "mine"
    assert server.request("POST", "/ping/ingest/mine").status == 200
    assert server.agent("cafe-backup-eu")["state"] == "up"
    new.create(slug="mine")
    assert server.request("POST", "/ping/ingest/mine").status == 409


def test_tenants_are_projects(server: Heartwatch, hooks: dict[str, Webhook]) -> None:
    projects = {key: Project(server, key) for key in ("acme", "rival", "admin")}
    checks = {
        key: project.create(slug="backup", unique=["slug"], channels="*")
        for key, project in projects.items()
    }
    assert [len(project.get("checks/")["checks"]) for project in projects.values()] == [1, 1, 3]
    (channel,) = projects["acme"].get("channels/")["channels"]
    assert (channel["name"], channel["kind"]) == ("acme", "webhook")
    assert re.fullmatch(UUID, channel["id"]) and checks["acme"]["channels"] == channel["id"]
    refused = projects["rival"].call("POST", "checks/", {"channels": channel["id"]})
    assert refused.json["error"] == f"invalid channel identifier: {channel['id']}"

    assert server.request("POST", "/ping/acme/backup/fail").status == 200
    assert [p.get(checks[k]["update_url"])["status"] for k, p in projects.items()] == [
        "down",
        "new",
        "new",
    ]
    eventually(lambda: hooks["acme"].notices == ["down"], "acme's page")
    assert server.request("POST", "/ping/rival/backup/fail").status == 200
    eventually(lambda: hooks["ops"].notices == ["down"], "a page, though rival has no channel")
    assert server.request("POST", "/ping/acme/fresh?create=1").status == 201
    assert server.agent("acme::fresh")["state"] == "up"


def test_channels_choose_who_is_paged(api: Project, hooks: dict[str, Webhook]) -> None:
    api.ping(api.create(name="quiet", channels=""), "/fail")
    api.ping(api.create(name="loud", channels="db"), "/fail")
    eventually(lambda: hooks["db"].messages, "the page")
    paged = api.server.get("/api/notifications").json["notifications"]
    assert [(row["agentId"], row["receiver"]) for row in paged] == [("loud", "db")]


def test_keywords_count_only_while_the_filter_is_on(api: Project) -> None:
    check = api.create(failure_kw="ERROR", success_kw="done")
    assert api.ping(check, body="ERROR")["status"] == "up"
    api.update(check, filter_http_body=True)
    assert [api.ping(check, body=b)["status"] for b in ("ERROR", "done", "")] == [
        "down",
        "up",
        "up",
    ]
    api.update(check, filter_default_fail=True)
    assert api.ping(check, body="neither")["status"] == "down"


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("{", "could not parse request body"),
        ([], "value is not an object"),
        ({"timeout": "60"}, "timeout is not a number"),
        ({"timeout": 59}, "timeout is too small"),
        ({"grace": 31_536_001}, "grace is too large"),
        ({"name": None}, "name is not a string"),
        ({"name": "x" * 101}, "name is too long"),
        ({"slug": "A"}, "slug does not match pattern"),
        ({"methods": "GET"}, "methods has unexpected value"),
        ({"unique": ["desc"]}, "unique has unexpected value"),
        ({"manual_resume": 1}, "manual_resume is not a boolean"),
        ({"tz": "Mars/Base"}, "tz is not a valid timezone"),
        ({"schedule": "@daily"}, "schedule is not a valid cron or OnCalendar expression"),
        ({"schedule": "0 0 31 2 *"}, "schedule is not a valid cron or OnCalendar expression"),
        ({"schedule": "1999-01-01"}, "schedule is not a valid cron or OnCalendar expression"),
        ({"channels": "db,"}, "empty channel identifier"),
    ],
)
def test_errors(api: Project, body: object, error: str) -> None:
    reply = api.call("POST", "checks/", body)
    assert reply.status == 400
    assert reply.json["error"].removeprefix("json validation error: ") == error
    assert api.get("checks/") == {"checks": []}


def test_what_ansible_sends(server: Heartwatch) -> None:
    api = Project(server, "admin", "v1")
    assert [api.call("GET", path, "null").status for path in ("checks", "channels")] == [200, 200]
    body = {"name": "a", "unique": ["name"], "api_key": "admin", "state": "present", "uuid": None}
    statuses = [server.request("POST", "/api/v1/checks/", body).status for _ in range(2)]
    assert statuses == [201, 200]
    path = "checks/" + api.get("checks")["checks"][0]["ping_url"].split("/")[-1]
    assert [api.call("DELETE", path).status for _ in range(2)] == [200, 404]


def test_the_files_agents_and_those_that_registered_themselves_are_checks_too(lab: Lab) -> None:
    config = {
        "defaults": {"threshold": "1m"},
        "agents": [{"id": "moved", "key": IMPORTED, "cron": "@daily"}, {"id": "k", "key": "hush"}],
    }
    server = lab.serve(config, {"HEARTWATCH_ADMIN_TOKEN": "a", "HEARTWATCH_READ_TOKEN": "r"}, "a")
    api, reader = Project(server, "a"), Project(server, "r")
    server.request("POST", "/ping/a/job?create=1")
    job, keyed, moved = api.get("checks/")["checks"]
    assert (moved["uuid"], moved["name"], moved["schedule"]) == (IMPORTED, "moved", "0 0 * * *")
    assert "hush" not in json.dumps(keyed)
    assert api.call("POST", moved["update_url"], {"name": "x"}).status == 409
    assert api.call("POST", keyed["pause_url"]).json["status"] == "paused"

    unique_key = hashlib.sha1(IMPORTED.replace("-", "")[:16].encode()).hexdigest()
    seen = reader.get(f"checks/{unique_key}")
    assert seen["unique_key"] == unique_key and IMPORTED not in json.dumps(seen)

    renamed = api.update(job, name="Job")
    assert (renamed["timeout"], renamed["status"]) == (86400, "up")
    assert api.ping(job)["n_pings"] == 2


def test_without_tokens_any_key_will_do_but_not_from_another_site(lab: Lab) -> None:
    api = Project(lab.serve(), "anything")
    api.create()
    api.headers["Sec-Fetch-Site"] = "cross-site"
    assert api.call("GET", "checks/").status == 403
