"""Who changed what."""

import json
import re
import signal
from typing import Any

import pytest

from harness.fake import Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.people import SECRET, Person, company
from harness.services.paging import drain, fail, paging, step
from harness.services.pushover import Pushover
from harness.wait import eventually


@pytest.fixture
def server(lab: Lab) -> Heartwatch:
    return lab.serve(company(lab.fake(Fake()).url), token="operator")


def entries(server: Heartwatch, query: str = "") -> list[Any]:
    return list(server.get(f"/api/audit-log?{query}").json["entries"])


def deeds(listed: list[Any]) -> list[str]:
    return [f"{one['action']} {one['agentId'] or one['tenant'] or 'all'}" for one in listed]


def test_each_change_names_the_person_and_outlives_a_crash(server: Heartwatch) -> None:
    person = Person(server, "web-admin")
    agent = "/api/agents/web-job"
    key = person.do("PUT", agent, {"interval": "1h"}).json["pingUrl"].rsplit("/", 1)[1]
    person.do("POST", f"{agent}/key")
    person.do("POST", "/api/heartbeats", {"agent_id": "web-job", "status": "failed"})
    for _ in range(2):  # The second changes nothing.
        person.do("POST", f"{agent}/ack")
    assert server.agent("web-job")["alert"]["acknowledgement"]["by"] == "dba@example.org"
    person.do("DELETE", f"{agent}/ack")
    person.do("POST", "/api/acknowledgements", {"agents": ["web-job"]})
    terms = {"match": "web-*", "duration": "1h", "comment": f"new disk {SECRET}"}
    silence = person.do("POST", "/api/silences", terms).json
    person.do("DELETE", f"/api/silences/{silence['id']}")
    cover = person.do("POST", "/api/rotations/web/covers", {"member": "web-phone-2"}).json
    person.do("DELETE", f"/api/rotations/web/covers/{cover['id']}")
    person.do("POST", f"{agent}/pause")
    person.do("POST", f"{agent}/resume")
    assert person.request("POST", "/api/rotations/data/covers", {"member": "x"}).status == 404
    person.do("DELETE", f"{agent}?purge=true")

    server.kill()
    server.start().await_ready()
    person.do("PUT", "/api/agents/web-next", {})
    listed = entries(server)
    assert deeds(listed) == [
        "declare web-job",
        "declare web-job",
        "acknowledge web-job",
        "unacknowledge web-job",
        "acknowledge web-job",
        "silence web",
        "lift-silence web",
        "cover web",
        "remove-cover web",
        "pause web-job",
        "resume web-job",
        "archive web-job",
        "purge web-job",
        "declare web-next",
    ]
    assert {one["by"] for one in listed} == {"dba@example.org"}
    assert listed[5]["detail"].endswith(": new disk [secret]")
    assert "web-phone-2" in listed[7]["detail"] and key not in json.dumps(listed)

    assert entries(server, f"after={listed[3]['id']}&limit=2") == listed[4:6]
    assert entries(server, "order=newest&limit=1") == entries(server, "agent=web-next")


def test_a_tenant_sees_only_its_own(server: Heartwatch) -> None:
    config = json.loads(server.config_file.read_text())
    config["tenants"]["shop"]["agents"] = ["shop-*", "d*", "heart*"]
    assert server.reload(config).status == 200
    for team in "data", "web":
        Person(server, f"{team}-admin").do("POST", "/api/silences", {"match": "*", "duration": 60})
    server.request("POST", "/api/silences", {"match": "*", "duration": 60}, "operator")
    server.request("PUT", "/api/agents/web-job", {}, "operator")

    def seen(*groups: str) -> list[str]:
        return deeds(Person(server, *groups).get("/api/audit-log")["entries"])

    assert seen("shop-admin") == []
    assert seen("web-read") == ["silence web", "declare web-job"]
    assert seen("web-read", "data-read") == ["silence data", "silence web", "declare web-job"]
    assert {"reload all", "silence all"} < set(seen("all-read"))


def test_a_wipe_is_recorded_for_each_tenant_that_lost_groups(server: Heartwatch) -> None:
    person = Person(server, "data-admin", "web-admin", "shop-admin")
    for job in "web-a", "web-b", "shop-a":
        person.do("PUT", f"/metrics/job/{job}", "rows 1\n")
    person.do("PUT", "/api/v1/admin/wipe")
    wiped = {one["tenant"]: one["detail"] for one in entries(server)}
    assert wiped == {"web": "2 groups", "shop": "1 group"}


def test_reloads_by_route_by_signal_and_refused(server: Heartwatch) -> None:
    config = json.loads(server.config_file.read_text())
    server.configure(config | {"agents": [{"id": "added"}]})
    Person(server, "all-admin").do("POST", "/-/reload")
    server.configure(config)
    server.send_signal(signal.SIGHUP)
    eventually(lambda: len(entries(server)) == 2, "the signal to be recorded")
    assert server.reload(config | {"agnets": []}).status == 400

    by_route, by_signal, refused = entries(server)
    assert deeds([by_route, by_signal, refused]) == ["reload all"] * 3
    assert (by_route["by"], refused["by"]) == ("dba@example.org", "operator")
    assert "SIGHUP" in by_signal["by"]
    assert re.match("refused: .*agnets", refused["detail"])


def test_healthchecks_api_links_and_phones(lab: Lab) -> None:
    phone = lab.fake(Pushover())
    config = paging(step("phone", urgency="emergency"), phone=phone)
    tokens = [{"token": "t", "role": "admin", "name": "terraform"}]
    server = lab.serve(config | {"tokens": tokens}, token="t")
    fail(server, "by-phone")
    phone.wait_for_messages(1)
    fail(server, "by-link")
    link = re.search(r"/ack/\d+/\w+", json.dumps(phone.wait_for_messages(2)[1]))
    assert link and server.request("POST", link[0]).status == 200
    server.request("POST", "/api/v3/checks/", {"slug": "made"}, headers={"X-Api-Key": "t"})

    # A start asks for the receipts at once.
    drain(server)
    server.kill()
    phone.acknowledged.add(0)
    server.start().await_ready()
    eventually(lambda: len(entries(server)) == 3, "the phone's receipt")
    who = {one["agentId"]: one["by"] for one in entries(server)}
    assert "iphone" in who.pop("by-phone")
    assert who == {"by-link": "an acknowledgement link", "made": "terraform"}
