"""Who is signed in and who is on call, with the test in the place of the proxy."""

from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from typing import Any

import pytest
from selenium.webdriver.common.keys import Keys

from browser.chromium import Browser
from harness.fake import Answer, Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.people import Person, company
from harness.services.paging import fail

WEB = "[aria-label=web]"
DAY_OFF = f"{datetime.now(timezone.utc) + timedelta(2):%F}"


@pytest.fixture
def server(lab: Lab, page: Browser) -> Iterator[Heartwatch]:
    """web-phone-1's week began yesterday. The shop's rota cannot be read."""
    config = company(lab.fake(Fake()).url)
    gone = lab.fake(Fake())
    gone.script = lambda _: Answer(404)
    config["calendars"] = {"holidays": {"dates": [DAY_OFF]}, "rota": {"url": gone.url}}
    config["rotations"]["web"]["from"] = f"{datetime.now(timezone.utc) - timedelta(1):%F} 09:00"
    config["rotations"]["shop"] = {"members": ["shop-phone-1", "shop-phone-2"], "calendar": "rota"}
    yield lab.serve(config, token="operator")
    page.open("about:blank")
    page.add_headers({})


def visit(page: Browser, person: Person, fragment: str = "") -> None:
    page.open("about:blank")
    page.add_headers(person.headers)
    page.open(f"{person.server.url}/#{fragment}")


def set_time(page: Browser, name: str, value: str) -> None:
    """The keys that type a date depend on the browser's language."""
    page.evaluate("arguments[0].value = arguments[1]", page.find(f"[name={name}]"), value)


def web_rota(server: Heartwatch) -> Any:
    return Person(server, "web-read").get("/api/rotations")["rotations"][0]


def test_a_responder_answers_for_their_own_team(server: Heartwatch, page: Browser) -> None:
    fail(server, "web-job", "data-job")
    visit(page, Person(server, "all-read", "web-responder"))
    page.expect(".who", "dba@example.org")
    page.expect("#sections a", "Status", "On call", "Report", "Audit")
    page.expect("[data-key=web-job] [data-key='On call'] dd", "web-phone-1 (web)")
    page.expect("[data-key=data-job] button")

    page.activate("Acknowledge web-job")
    page.expect_within("[data-key=web-job] [data-key='Taken by']", "dba@example.org")
    page.activate("Unacknowledge web-job")
    page.expect("[data-key=web-job] button", "Acknowledge", "Silence")
    assert not server.agent("web-job")["alert"]["acknowledged"]

    page.click("[data-agent=web-job]")
    page.expect(".title button, .title .button", "Explain", "Pause")
    page.expect_within("[aria-label=Events]", "Acknowledgement taken back")

    page.expected_failures = ["status of 403"]
    page.add_headers(Person(server, user="").headers)
    page.wake()
    page.expect("#warnings strong", "Your sign-in has lapsed.")
    page.tab_to("Sign in again")  # First, as the next refresh that succeeds takes it away.
    page.add_headers(Person(server, "web-read").headers)
    page.press(Keys.ENTER)
    page.expect(".who", "dba@example.org · web · Read only")
    page.expect("h1", "web-job")
    page.expect(".standing button")


def test_covering_a_shift_and_removing_the_cover(server: Heartwatch, page: Browser) -> None:
    before = web_rota(server)
    visit(page, Person(server, "all-read", "web-responder"), "view=on-call")
    page.expect(f"{WEB} b", "web-phone-1", "web-phone-2")
    page.expect(f"{WEB} li bdi", *["web-phone-1", "web-phone-2"] * 3)
    page.expect("[aria-label=data] li button")
    page.expect("[aria-label=shop] .warning", "Its calendar cannot be read: HTTP 404.")
    page.expect_within("[aria-label=shop] li", "so all are paged. Until further notice")

    # The form starts as the rest of the shift, for somebody else.
    page.click(f"{WEB} [data-click=cover]")
    page.activate("Cover")
    page.expect(f"{WEB} [data-key=Now] b", "web-phone-2")
    page.expect(f"{WEB} .badge", "Covering")
    [cover] = web_rota(server)["covers"]
    assert (cover["until"], cover["createdBy"]) == (before["now"]["until"], "dba@example.org")
    page.click(f"{WEB} [data-click=uncover]")
    page.expect(f"{WEB} [data-key=Now] b", "web-phone-1")
    page.expect_within("#outcome", "web-phone-2 no longer covers web")
    page.point_at("h1")
    page.wake()
    page.expect("[data-gone]")

    # Its times are the rotation's, whatever the browser's zone.
    page.expected_failures = ["status of 400"]
    shift = before["shifts"][1]
    page.click(f"{WEB} li:nth-child(2) button")
    set_time(page, "until", before["now"]["from"][:16])
    page.activate("Cover")
    page.expect_within("#refusal", "Error: until")
    set_time(page, "until", shift["until"][:16])
    page.activate("Cover")
    page.expect(f"{WEB} li:nth-child(2) .badges", "web-phone-1 Covering")
    [cover] = web_rota(server)["covers"]
    assert (cover["from"], cover["until"]) == (shift["from"], shift["until"])

    page.click("[data-click=undo]")
    page.expect(f"{WEB} .badge")

    page.click(f"{WEB} summary")
    page.expect(f"{WEB} pre", before["feedUrl"])
    page.click(f"{WEB} [data-click=copy]")
    page.expect("#outcome", "Copied.")


def test_planned_work_is_in_the_browser_s_zone(server: Heartwatch, page: Browser) -> None:
    fail(server, "web-job")
    day = f"{datetime.now(timezone.utc) + timedelta(3):%F}"
    page.driver.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    try:
        visit(page, Person(server, "web-responder"), "agent=web-job")
        page.activate("Silence web-job")
        page.activate("Planned work")
        page.expect_within("dialog", "in Asia/Tokyo")
        set_time(page, "startsAt", f"{day}T22:00")
        page.fill("Expect no runs while it lasts", Keys.SPACE)
        page.activate("Silence")
        page.expect_within("#outcome", "Will silence web-job for 2h, from ")
    finally:
        page.driver.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": ""})
    page.expect_within("[aria-label=Silences]", "web-job Planned for ")
    page.expect_within("[aria-label=Silences]", "no runs expected · dba@example.org")
    page.expect(".standing .badge", "Failed")
    [silence] = server.get("/api/silences").json["silences"]
    assert (silence["startsAt"], silence["endsAt"]) == (f"{day}T13:00:00Z", f"{day}T15:00:00Z")
    assert silence["expectRuns"] is False


def test_a_person_of_two_tenants_chooses_whose_to_silence(
    server: Heartwatch, page: Browser
) -> None:
    fail(server, "web-job", "data-job", "shop-job")
    visit(page, Person(server, "all-read", "web-responder", "data-responder"))
    page.activate("Silence web-job", Keys.TAB, "*-job")
    page.expect(".roll code", "data-job")
    page.find("dialog [name=tenant]").send_keys("web")
    page.expect(".roll code", "web-job")
    page.activate("Silence")
    page.expect("#outcome > span", "Silenced *-job (1 agent) for 2h.")
    assert [server.agent(one)["silenced"] for one in ("web-job", "data-job")] == [True, False]


def test_a_check_gets_days_off_and_a_rotation(server: Heartwatch, page: Browser) -> None:
    # The id chooses the tenant, whose rotation is then on offer.
    visit(page, Person(server, "data-admin", "web-admin"), "view=new")
    page.fill("Id", "web::settle")
    page.click("[value=cron]")
    page.fill("Cron expression", "0 12 * * *")
    page.fill("Time zone", "UTC")
    on_the_day = f".preview [datetime^='{DAY_OFF}']"
    page.find(on_the_day)
    page.fill("holidays", Keys.SPACE)
    page.expect(on_the_day)
    assert len(page.texts(".preview time")) == 5
    page.fill("When it is down, page", "These")
    page.fill("web", Keys.SPACE)
    page.activate("Create check")
    page.expect("#outcome > span", "Created web::settle.")
    declared = server.agent("web::settle")["declaration"]
    assert (declared["except"], declared["escalation"]) == ("holidays", [{"notify": ["web"]}])

    page.activate("Edit")
    page.expect("label:has([name=except]:checked)", "holidays")
    page.fill("holidays", Keys.SPACE)
    page.activate("Save")
    page.expect("#outcome > span", "Saved web::settle.")
    assert "except" not in server.agent("web::settle")["declaration"]
