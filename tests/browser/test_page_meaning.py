"""The console acts only on what was meant, and what it does can be undone."""

import re
from typing import Any

import pytest
from selenium.webdriver.common.keys import Keys

from browser.chromium import Browser
from harness.fake import Fake
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.services.paging import fail, recover

pytestmark = pytest.mark.main_path

CARDS = ".card h3 a"
NOTE = "#outcome > span"


def acknowledged(server: Heartwatch) -> list[str]:
    down = server.get("/api/agents?state=down").json["agents"]
    return [one["agentId"] for one in down if one["alert"]["acknowledged"]]


def silences(server: Heartwatch) -> Any:
    return server.get("/api/silences").json["silences"]


def test_nothing_moves_under_the_pointer(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    fail(server, "older", "meant")
    page.visit(server)
    button = "[data-key=meant] [data-click=acknowledge]"
    page.point_at(button)
    before = page.box(button)

    # A new incident, and a warning above it all.
    fail(server, "new")
    assert server.reload({"no_such_key": 1}).status == 400
    page.wake()
    page.expect(CARDS, "meant", "new", "older")
    page.expect_within("#warnings", "The last reload was refused")
    assert page.box(button)["top"] == pytest.approx(before["top"], abs=1)
    page.mouse().click().perform()
    page.expect(NOTE, "Acknowledged meant.")
    assert acknowledged(server) == ["meant"]

    # One that recovers leaves its place empty, and its buttons do nothing.
    page.point_at("[data-key=new] [data-click=acknowledge]")
    recover(server, "new")
    page.wake()
    page.expect("[data-gone] h3 a", "new")
    page.mouse().click().perform()

    # A colleague is quicker, and the button turns into its opposite.
    page.point_at("[data-key=older] [data-click=acknowledge]")
    server.request("POST", "/api/agents/older/ack")
    page.wake()
    page.ready("[data-key=older] [data-click=unacknowledge]")
    page.mouse().click().perform()
    page.expect(NOTE, "Nothing was done: the page changed under the pointer.")
    assert acknowledged(server) == ["meant", "older"]

    page.point_at("#search")
    page.wake()
    page.expect(CARDS, "meant", "older")


def test_a_double_click_acts_once_and_each_action_can_be_undone(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    fail(server, "web-1", "web-2", "db")
    page.visit(server, "show=unhandled")

    def click_twice(selector: str, gone: str) -> None:
        """The second click comes once the page has drawn what the first did."""
        page.point_at(selector)
        page.mouse().click().perform()
        page.find(gone)
        page.mouse().click().perform()
        page.mouse().double_click().perform()

    click_twice("[data-key=db] [data-click=acknowledge]", "[data-key=db][data-gone]")
    page.expect(NOTE, "Acknowledged db.")
    assert acknowledged(server) == ["db"]
    page.click("[data-click=undo]")
    page.expect(NOTE, "Took back the acknowledgement of db.")

    page.click("[data-click=acknowledgeAll]")
    page.expect("dialog h2", "Acknowledge 3 agents?")
    recover(server, "web-1", "web-2")
    fail(server, "web-2")
    page.activate("Acknowledge")
    page.expect(
        NOTE, "Acknowledged db. Left out 1 no longer down. Left out 1 whose incident has changed."
    )
    page.click("[data-click=undo]")
    page.expect(NOTE, "Took back 1 acknowledgement.")
    assert acknowledged(server) == []

    many = [f"web-{number}" for number in range(3, 15)]
    fail(server, *many)
    for key, covered in ("agents", many), ("match", "db"):
        body = {key: covered, "duration": "1h", "comment": "disks"}
        server.request("POST", "/api/silences", body)
    ends = silences(server)[0]["endsAt"]
    page.wake()
    page.expect("[data-click=lift]", "Lift", "Lift")
    click_twice("[data-click=lift]", "aside [data-gone]")
    page.expect(NOTE, "Lifted the silence of db.")
    assert page.texts("dialog") == [] and len(silences(server)) == 1

    page.click("li:not([data-gone]) > [data-click=lift]")
    page.expect_within("dialog", "12 of its agents are down, and may be paged at once.")
    page.click("dialog .danger")
    page.expect(NOTE, "Lifted the silence of 12 agents, such as web-10.")
    page.click("[data-click=undo]")
    page.expect_within(NOTE, "Put back the silence of 12 agents")
    [back] = silences(server)
    assert (back["agentCount"], back["endsAt"], back["comment"]) == (12, ends, "disks")


def test_only_the_incident_that_was_shown_is_acknowledged(lab: Lab, page: Browser) -> None:
    hook = lab.fake(Fake())
    server = lab.serve()
    config = {
        "external_url": server.url,
        "receivers": {"ops": {"type": "slack", "url": hook.url}},
        "defaults": {"max_degraded": "1ms"},
    }
    assert server.reload(config).status == 200
    server.beat("etl", status="degraded", message="slow <disk>")
    [link] = set(re.findall(r"http://[\d.:]+/ack/\d+/\w+", hook.wait_for(1)[0].body.decode()))
    page.expected_failures = ["status of 412", "status of 404"]

    page.open(link)
    page.expect("pre", "slow <disk>")
    page.expect_within(".why", "degraded")
    page.activate("Acknowledge")
    page.expect("h1", "etl is acknowledged")
    page.activate("Undo")
    page.expect("h1", "etl is down")
    page.activate("Acknowledge")
    page.expect("h1", "etl is acknowledged")
    fail(server, "etl")
    page.driver.refresh()
    page.expect("h1", "etl is down")
    assert acknowledged(server) == []

    for action in "pause", "resume":
        server.request("POST", f"/api/agents/etl/{action}")
    page.activate("Acknowledge")
    page.expect("h1", "etl is no longer down")
    page.expect_within("main", "It was paused and then resumed.")

    # The click comes before the page's next refresh.
    fail(server, "web")
    page.visit(server)
    shown = page.find("[data-click=acknowledge]").get_attribute("data-as-of")
    recover(server, "web")
    fail(server, "web")
    click = "(one => (one.dataset.asOf = arguments[1], one.click()))(arguments[0])"
    page.evaluate(click, page.find("[data-click=acknowledge]"), shown)
    page.expect(NOTE, "Error acknowledging web: its incident has changed since it was shown.")
    assert acknowledged(server) == []


def test_the_silence_form_shows_whom_it_covers(lab: Lab, page: Browser) -> None:
    server = lab.serve({"agents": [{"match": "*-1", "labels": {"team": "data"}}]})
    fail(server, "web-1", "web-2", "db-1")
    recover(server, "web-3", "cobweb-1")
    server.request("POST", "/api/silences", {"match": "web-2", "duration": "1h", "comment": "fan"})
    page.visit(server, "q=web-*")
    page.expect(".card a.id, .row a.id", "web-2", "web-1", "web-3")

    opens = "[data-key=web-1] [data-click=silence]"
    page.click(opens)
    page.expect(".tally", "1 agent fits · 1 down")
    page.press(Keys.TAB, "wbe-*", Keys.ENTER)
    page.expect(".reach, #refusal", "No agent fits.", "Error: it would silence no agent.")
    page.press(Keys.BACKSPACE * 5, "web-*")
    page.expect(".tally", "3 agents fit · 2 down · 1 silenced already")
    assert re.fullmatch(r"Silenced: web-2 until .* · fan", page.texts(".reach .note")[0])
    page.press(Keys.ENTER)
    page.expect(NOTE, "Silenced web-* (3 agents) for 2h.")

    page.click(opens)
    page.press(Keys.TAB, "team=data", Keys.ENTER)
    page.expect(NOTE, "Silenced 3 agents, such as cobweb-1, for 2h.")
    page.click("[data-click=undo]")
    page.expect_within(NOTE, "Lifted the silence of 3 agents")

    # A longer one takes the earlier one's place, and Undo brings that back.
    earlier = [(one["match"], one["endsAt"]) for one in silences(server)]
    page.click(opens)
    page.press(Keys.ARROW_RIGHT, Keys.TAB, "web-*", Keys.ENTER)
    page.expect(NOTE, "Silenced web-* (3 agents) for 8h.")
    page.click("[data-click=undo]")
    page.expect(NOTE, "Put back the silence of web-*.")
    assert [(one["match"], one["endsAt"]) for one in silences(server)] == earlier


def test_the_form_saves_only_what_was_meant(lab: Lab, page: Browser) -> None:
    server = lab.serve({"tenants": {"data": {}}})
    server.beat("data::own", declare={"interval": "7m"})
    page.expected_failures = ["status of 412", "status of 404"]
    page.visit(server, "view=new")
    page.fill("Id", "data::" + Keys.ENTER)
    page.expect("[data-key=id] .error", "expected one such as data::db-backup")
    page.press(Keys.END, "own")
    page.click("[value=cron]")
    assert page.find("[name=cron]").get_attribute("placeholder") in ("", None)
    page.click("form .primary")
    page.expect("[data-key=cron] .error", "this cannot be left empty")
    page.press("30 2 * * *")
    page.find(".preview")
    page.click("form .primary")
    page.expect_within("dialog", "Take over data::own? It declares its own schedule: every 7m.")
    assert server.agent("data::own")["declaredBy"] == "self"
    page.click("dialog .danger")
    page.expect(NOTE, "Saved data::own.")
    page.expect_within("[aria-label=Events]", "declared on the status page")

    # A draft is abandoned, and a colleague changes something else.
    page.activate("Edit")
    page.find("[name=name]").send_keys("Mine")
    page.driver.back()
    theirs = server.agent("data::own")["declaration"] | {"grace": "9m"}
    server.request("PUT", "/api/agents/data::own", theirs)
    page.activate("Edit")
    page.expect(".conflict p", "Its settings have been changed since you began: grace.")
    page.click("form .primary")
    page.expect_within("[data-key=error]", "its settings have changed since they were read")
    page.click("[data-click=rebase]")
    page.expect(".conflict")
    page.find("[name=name]").send_keys(Keys.ENTER)
    page.expect(".title .words", "Mine")
    assert server.agent("data::own")["declaration"] == theirs | {"name": "Mine"}
    page.click("[data-click=undo]")
    page.expect(NOTE, "Put back the settings of data::own.")

    url = server.agent("data::own")["pingUrl"]
    page.click("[data-click=delete]")
    page.click("dialog .danger")
    page.expect(NOTE, "Deleted data::own.")
    page.click("[data-click=undo]")
    page.expect(NOTE, "Declared data::own again.")
    assert [server.agent("data::own")[key] for key in ("declaration", "pingUrl")] == [theirs, url]
