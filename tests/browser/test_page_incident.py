"""Following an incident and acting on it: on the status page, and through a message's link."""

import re
from urllib.parse import quote

import pytest
from selenium.webdriver.common.keys import Keys

from browser.chromium import Browser
from harness.fake import Answer, Fake
from harness.lab import Lab
from harness.services.paging import fail, recover, step

# No slash, which an id cannot have, but all that means something in HTML, a URL or a glob.
ODD_ID = """<img src=x onerror=alert(1)> "é'&q=+%41#[a]*?"""
MARKUP = "<script>alert(1)</script><b>bold</b> &amp;"


@pytest.mark.main_path
def test_an_agent_s_view_tells_its_history_and_who_was_told(lab: Lab, page: Browser) -> None:
    hook = lab.fake(Fake())
    server = lab.serve(
        {
            "receivers": {"ops": {"type": "webhook", "url": hook.url}},
            "agents": [{"id": "etl", "runbook_url": "https://example.org/{agent}"}],
        }
    )
    server.beat("etl", type="started", boot_id="1", version="1.2.3")
    for status in ["failed", "healthy", "failed"]:
        server.beat("etl", status=status)
    hook.wait_for(3)
    server.beat("other", status="failed")
    server.request("POST", "/api/silences", {"match": "other", "duration": "1h"})

    page.open(server.url)
    page.expect("[data-key=etl] .paged bdi", "ops")
    page.click("[data-agent=etl]")
    page.expect("h1", "etl")
    told = "[aria-label='Who was told'] .note"
    page.expect(told, "Page · HTTP 200", "All clear · HTTP 200", "Page · HTTP 200")
    page.expect(
        "[aria-label=Events] li > div > :first-child", "Down · Failed", "Recovered", "Down · Failed"
    )
    outages = " | ".join(page.texts("[aria-label=Outages] li"))
    assert re.fullmatch(r"Down for \d+s so far.*\| Down for \d+s \d[^|]*", outages)
    assert len(page.texts(".starts li")) == 1
    assert re.fullmatch(r"Heard \d+s ago due in [45]m", page.texts(".standing .gauge")[0])
    assert page.texts("[data-key=Version] dd") == ["1.2.3"]
    assert page.texts("[aria-label=Silences]") == []
    assert page.find(".why a").get_attribute("href") == "https://example.org/etl"


@pytest.mark.main_path
def test_acknowledging_and_silencing_by_keyboard(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat("etl", status="failed")
    page.open(f"{server.url}/#agent=etl")
    page.activate("Acknowledge etl")
    page.expect("#outcome > span", "Acknowledged etl.")
    page.expect(".standing .badge", "Failed", "Acknowledged")
    assert server.agent("etl")["alert"]["acknowledged"]

    page.press(Keys.TAB)
    assert page.focused == "Unacknowledge etl"
    page.press(Keys.TAB)
    assert page.focused == "Silence etl"
    page.press(Keys.ENTER, Keys.ARROW_RIGHT, Keys.TAB * 2, "new disk", Keys.ENTER)
    page.expect(".standing .badge", "Failed", "Acknowledged", "Silenced")
    assert page.focused == "Silence etl"
    page.expect_within("[aria-label=Silences]", "etl Ends in 7h 59m · new disk")

    page.expect_within("[data-key=Held]", "By a silence, until ")
    page.activate("Lift the silence of etl")
    page.expect(".standing .badge", "Failed", "Acknowledged")
    assert server.get("/api/silences").json["silences"] == []


def test_reported_markup_stays_text_and_a_silence_covers_one_agent(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat(ODD_ID, status="failed", message=MARKUP)
    server.beat(
        ODD_ID, type="run-finished", exit_code=1, version=MARKUP, output=MARKUP, message=MARKUP
    )
    neighbour = ODD_ID.replace("[a]*?", "ab")
    server.beat(neighbour)

    page.open(server.url)
    page.expect(".card a.id", ODD_ID)
    page.expect("blockquote", MARKUP)
    page.click(".card a.id")
    page.click(".run summary")
    page.expect("pre, blockquote, [data-key=Version] dd", MARKUP, MARKUP, MARKUP)

    page.open("about:blank")
    page.open(f"{server.url}/#agent={quote(ODD_ID, safe='')}")
    page.expect("h1", ODD_ID)
    page.click("[data-click=silence]")
    page.find("[name=comment]").send_keys(MARKUP, Keys.ENTER)
    page.expect_within("[aria-label=Silences]", MARKUP)
    page.click("[data-click=acknowledge]")
    page.expect(".standing .badge", "Failed", "Acknowledged", "Silenced")
    assert not server.agent(neighbour)["silenced"]
    assert page.evaluate("document.querySelector(':is(main, #outcome) :is(img, script)')") is None


def test_a_cause_is_one_card_and_acknowledging_it_covers_all(lab: Lab, page: Browser) -> None:
    hook = lab.fake(Fake())
    config = {
        "receivers": {name: {"type": "slack", "url": hook.url} for name in ("chat", "phone")},
        "defaults": {"escalation": [step("chat"), step("phone", after="2h", urgency="loud")]},
        "agents": [{"match": "svc-*", "threshold": "100ms", "depends_on": "host"}],
        "tokens": [{"token": "secret", "role": "admin", "name": "night shift"}],
    }
    server = lab.serve(config, token="secret")
    fail(server, "host")
    recover(server, *(f"svc-{number:02}" for number in range(12)))
    page.emulate(390, "dark")
    page.visit(server)
    page.expect(".verdict p", "13 unhandled · 12 behind a cause")
    page.expect(".card a.id", "host")
    page.expect(".paged bdi", "chat")
    page.expect(
        "[data-key='Taken by'] dd, [data-key=Next] dd", "Nobody yet", "Pages phone (loud) in 1h 59m"
    )
    assert page.evaluate("document.querySelector('.card').getBoundingClientRect().bottom") < 800

    page.activate("Acknowledge host")
    page.expect(".verdict p", "All acknowledged or silenced · 12 behind a cause")
    page.expect_within("[data-key='Taken by']", "night shift")
    page.activate("Explains 12 more agents")
    assert len(page.texts(".explained li")) == 10
    page.activate("List all 12")
    page.expect(".results p", "12 agents fit, behind host. Clear filters")
    page.expect_within(
        "[data-key=svc-00] [data-key=Held]", "By the acknowledgement of host, until "
    )
    assert len(page.texts(".card")) == 12


def test_acting_on_all_that_a_filter_shows_says_how_many_first(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    fail(server, "db", *(f"web-{number}" for number in range(7)))
    recover(server, "web-well")
    page.visit(server, "q=web")
    page.activate("Acknowledge all")
    page.expect("dialog h2", "Acknowledge 7 agents?")
    fail(server, "web-unseen")
    page.activate("Acknowledge")
    page.expect("#outcome > span", "Acknowledged 7 agents, such as web-0.")
    page.expect(".unhandled a.id", "web-unseen")

    page.activate("Silence all")
    page.expect(".tally", "9 agents fit · 8 down")
    page.press(Keys.ESCAPE)
    assert server.get("/api/silences").json["silences"] == []
    page.activate("Silence all")
    page.activate("Silence")
    page.expect_within("[aria-label=Silences]", "9 agents, such as web-0")
    assert [server.agent(one)["silenced"] for one in ("web-well", "db")] == [True, False]


def test_each_instance_is_shown_with_the_unwell_first(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat("api", instance="pod-a", version="1")
    server.beat("api", instance="pod-b", version="2", status="failed", message="no memory")
    page.visit(server, "agent=api")
    page.expect(
        "[aria-label=Instances] li > div", "pod-b Failed · 2 · no memory", "pod-a On time · 1"
    )


def test_pausing_resuming_archiving_and_finding_the_archived(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    fail(server, "etl")
    page.visit(server, "agent=etl")
    page.activate("Pause etl", Keys.ARROW_DOWN, Keys.ENTER)
    page.expect("[data-key=Paused] dd", "Until someone resumes it")
    page.activate("Resume etl")
    page.expect(".standing .badge", "Up")
    page.activate("Undo")
    page.expect("[data-key=Paused] dd", "Until someone resumes it")

    page.expected_failures = ["status of 404"]
    page.activate("Archive etl")
    assert page.focused == "Cancel"
    page.activate("Archive")
    page.expect_within(".standing", "No agent has this id")
    page.expect_within("[aria-label=Events]", "Archived")
    page.activate("All agents")
    page.activate("Archived agents")
    page.expect(".row a", "etl")
    page.press("/", "web")
    page.expect("[aria-label=Archived] p", "None on record.")


def test_a_refused_action_is_explained(lab: Lab, page: Browser) -> None:
    token = "a-tenant-s-token-for-the-page"
    tenants = {"acme": {"agents": ["shared", "own"]}, "other": {"agents": ["shared"]}}
    tokens = [{"token": token, "role": "admin", "tenant": "acme"}]
    server = lab.serve({"tokens": tokens, "tenants": tenants}, token=token)
    fail(server, "shared", "own")
    page.expected_failures = ["status of 404"]
    page.visit(server)
    page.expect(".card button", "Acknowledge", "Silence")

    page.activate("Silence own", Keys.TAB, "shared", Keys.ENTER)
    page.expect(
        ".reach, #refusal", "None that fits is yours alone.", "Error: it would silence no agent."
    )
    page.activate("Cancel")
    page.expect("dialog")
    # As if it had been archived since the last refresh.
    page.evaluate(
        "(one => (one.value = 'gone', one.click()))(arguments[0])",
        page.find("[data-click=acknowledge]"),
    )
    page.expect("#outcome span", "Error acknowledging gone: no such agent.")
    page.activate("Dismiss")
    page.expect("#outcome span")
    assert page.texts(".warning") == []


def test_another_site_sees_that_its_button_has_acknowledged(lab: Lab, page: Browser) -> None:
    hook, web_app = lab.fake(Fake()), lab.fake(Fake())
    web_app.script = lambda _: Answer(200, "<h1>ntfy</h1>", {"Content-Type": "text/html"})
    server = lab.serve()
    receivers = {"ops": {"type": "webhook", "url": hook.url}}
    assert server.reload({"external_url": server.url, "receivers": receivers}).status == 200
    fail(server, "etl")
    link = hook.wait_for(1)[0].json["ackUrl"]

    page.open(web_app.url)
    press = "fetch(arguments[0], {method: 'POST'}).then(r => r.status, String).then(arguments[1])"
    assert page.driver.execute_async_script(press, link) == 200
    assert server.agent("etl")["alert"]["acknowledged"]


def test_the_acknowledgement_link_acts_only_on_its_button(lab: Lab, page: Browser) -> None:
    hook = lab.fake(Fake())
    server = lab.serve()
    receivers = {"ops": {"type": "slack", "url": hook.url}}
    assert server.reload({"external_url": server.url, "receivers": receivers}).status == 200
    server.beat(ODD_ID, status="failed")
    [link] = set(re.findall(r"http://[\d.:]+/ack/\d+/[\w-]+", hook.wait_for(1)[0].body.decode()))

    page.open(link)
    page.expect("h1", f"{ODD_ID} is down")
    assert page.find("button").size["height"] >= 44  # The style sheet has loaded.
    assert not server.agent(ODD_ID)["alert"]["acknowledged"]
    page.click("button")
    page.expect("h1", f"{ODD_ID} is acknowledged")
    assert server.agent(ODD_ID)["alert"]["acknowledged"]

    server.beat(ODD_ID)
    page.expected_failures = [f"{link} - Failed to load resource"]
    page.open(link)
    page.expect("h1", f"{ODD_ID} has recovered")
    page.activate("Open it on the status page")
    page.expect("h1, .standing .badge", ODD_ID, "Up")
