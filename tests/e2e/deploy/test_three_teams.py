"""deploy/teams.yaml does what its comments say."""

import json
from datetime import datetime, timedelta, timezone

import pytest

from e2e.deploy.shipped import DEPLOY, load
from harness.fake import Answer, Fake
from harness.heartwatch import command
from harness.lab import Lab
from harness.people import SECRET, Person
from harness.services import pushover
from harness.services.paging import drain
from harness.services.slack import SlackWebhook
from harness.wait import eventually

TEAMS = DEPLOY / "teams.yaml"
CHATS = ["platform", "data", "web"]
PHONES = ["platform-1", "platform-2", "platform-3", "data-1", "data-2", "web-1", "web-2"]


def variables(lab: Lab, shifts: dict[str, tuple[datetime, datetime]]) -> dict[str, str]:
    """With a web rota that has these shifts."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//test//EN"]
    for member, (begins, ends) in shifts.items():
        lines += ["BEGIN:VEVENT", f"UID:{member}", f"SUMMARY:{member}"]
        lines += [f"DTSTART:{begins:%Y%m%dT%H%M%SZ}", f"DTEND:{ends:%Y%m%dT%H%M%SZ}", "END:VEVENT"]
    rota = lab.fake(Fake())
    rota.script = lambda _: Answer(200, "\r\n".join([*lines, "END:VCALENDAR", ""]))
    return (
        {"PROXY_SECRET": SECRET, "FLEET_TOKEN": "fleet", "PROMETHEUS_TOKEN": "prometheus"}
        | {"WEB_ROTA_URL": rota.url, "PUSHOVER_TOKEN": pushover.TOKEN}
        | {f"PUSHOVER_{name.upper().replace('-', '_')}": pushover.USER for name in PHONES}
        | {f"SLACK_{team.upper()}_URL": "http://127.0.0.1/unused" for team in CHATS}
    )


# Good Friday is 26 March, the clocks go forward on the 28th, and the 29th is Easter Monday.
# The times are Berlin's, and those of the pages UTC.
@pytest.mark.parametrize(
    "agent, fails, pages",
    [
        ("gateway", "25T03:00+01", ["25T02:00 platform-3", "25T02:15 platform-1"]),
        ("gateway", "29T09:30+02", ["29T07:30 platform-1", "29T07:45 platform-2"]),
        ("web-shop", "25T10:00+01", ["25T09:10 web-1"]),
        ("web-shop", "26T10:00+01", ["26T09:00 web-2"]),
        ("data-load", "25T10:00+01", ["25T09:00 data-2"]),
        ("data-load", "26T10:00+01", ["30T07:00 data-2"]),
    ],
)
def test_who_is_rung_over_easter(lab: Lab, agent: str, fails: str, pages: list[str]) -> None:
    rung = [line for line in easter(lab, agent, fails) if not line.endswith("-chat")]
    assert rung[: len(pages)] == pages


def test_no_run_is_owed_on_a_holiday(lab: Lab) -> None:
    told = easter(lab, "data-settle", "25T07:05+01", "healthy")
    assert told == ["30T05:30 data-chat", "30T07:00 data-2"]


def easter(lab: Lab, agent: str, at: str, status: str = "failed") -> list[str]:
    """When each receiver first hears of the agent, from one report until the Tuesday after."""
    days = [datetime(2027, 3, day) for day in (19, 26, 31)]
    env = variables(lab, {"web-1": (days[0], days[1]), "web-2": (days[1], days[2])})
    timeline = [
        {"at": f"2027-03-{at[:8]}:00{at[8:]}:00", "agent_id": agent, "status": status},
        {"at": "2027-03-30T08:00:00Z", "agent_id": "the-end"},
    ]
    stdin = "\n".join(map(json.dumps, timeline))
    done = command("simulate", "--config", TEAMS, "-", env=env, stdin=stdin)
    assert (done.returncode, done.stderr) == (0, "")
    first: dict[str, str] = {}
    for line in map(json.loads, done.stdout.splitlines()):
        if line["type"] == "NOTIFICATION" and agent in line["agents"]:
            first.setdefault(line["receiver"], line["at"][8:16])
    return [f"{at} {receiver}" for receiver, at in first.items()]


def test_pages_reach_whoever_is_on_call_and_each_team_answers_its_own(lab: Lab) -> None:
    now, day = datetime.now(timezone.utc), timedelta(days=1)
    env = variables(lab, {"web-2": (now - day, now + day)})
    chats = {team: lab.fake(SlackWebhook()) for team in CHATS}
    env |= {f"SLACK_{team.upper()}_URL": chat.receiver["url"] for team, chat in chats.items()}
    phones = {name: lab.fake(pushover.Pushover()) for name in PHONES}
    config = load(TEAMS)
    config["calendars"]["holidays"]["dates"] = [f"{now + n * day:%F}" for n in (-1, 0, 1)]
    for name, phone in phones.items():
        config["receivers"][name]["api_url"] = phone.url
    server = lab.serve(config, env, "prometheus")
    sre = Person(server, "platform", user="sre@example.org")
    dba = Person(server, "data", user="dba@example.org")
    web = Person(server, "web", user="frontend@example.org")

    def on_call(rotation: str) -> list[str]:
        listed = sre.get("/api/rotations")["rotations"]
        return next(list(one["now"]["members"]) for one in listed if one["name"] == rotation)

    def told() -> dict[str, int]:
        drain(server)
        return {name: len(one.texts) for name, one in (chats | phones).items() if one.texts}

    eventually(lambda: on_call("web") == ["web-2"], "the rota to be read")
    until = (now + day).isoformat()
    sre.do("POST", "/api/rotations/platform/covers", {"member": "platform-2", "until": until})
    failed = [{"agent_id": one, "status": "failed"} for one in ("gateway", "data-load", "web-shop")]
    assert server.request("POST", "/api/heartbeats", failed, "fleet").status == 200
    assert told() == {"platform": 1, "platform-2": 1, "data": 1, "web": 1, "web-2": 1}
    assert "gateway" in str(phones["platform-2"].messages)
    assert "web-shop" in str(phones["web-2"].ringing)

    cover = {"member": "web-1", "until": until}
    assert dba.request("POST", "/api/rotations/web/covers", cover).status == 403
    web.do("POST", "/api/rotations/web/covers", cover)
    assert "web-shop" in str(phones["web-1"].wait_for_messages(1))

    assert dba.request("POST", "/api/agents/web-shop/ack").status == 403
    web.do("POST", "/api/agents/web-shop/ack")
    dba.do("POST", "/api/agents/data-load/ack")
    eventually(lambda: not any(one.ringing for one in phones.values()), "the phones to stop")
    log = Person(server, user="auditor@example.org").get("/api/audit-log")["entries"]
    assert [f"{one['by']} {one['action']}" for one in log] == [
        "sre@example.org cover",
        "frontend@example.org cover",
        "frontend@example.org acknowledge",
        "dba@example.org acknowledge",
    ]
