"""Following an incident and acting on it: on the status page, and through a message's link."""

import re
from urllib.parse import quote

from selenium.webdriver.common.keys import Keys

from browser.chromium import Browser
from harness.fake import Fake
from harness.lab import Lab

# No slash, which an id cannot have, but all that means something in HTML, a URL or a glob.
ODD_ID = """<img src=x onerror=alert(1)> "é'&q=+%41#[a]*?"""
MARKUP = "<script>alert(1)</script><b>bold</b> &amp;"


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
    page.expect("[data-key=etl] .paged li", "ops: delivered")
    page.click("[data-agent=etl]")
    page.expect("h1", "etl")
    told = "[aria-label='Who was told'] .note"
    page.expect(told, "Page · HTTP 200", "All clear · HTTP 200", "Page · HTTP 200")
    incidents = " | ".join(page.texts("[aria-label=Incidents] li"))
    assert re.fullmatch(r"Down · Failed.*\| Recovered after \d+s.*\| Down · Failed[^|]*", incidents)
    assert len(page.texts(".starts li")) == 1
    assert page.evaluate("document.querySelectorAll('.outage').length") == 2
    assert re.fullmatch(r"Heard \d+s ago deadline in (9|10)m", page.texts(".standing .gauge")[0])
    assert page.texts("[data-key=Version] dd") == ["1.2.3"]
    assert page.texts("[aria-label=Silences]") == []
    assert page.find(".why a").get_attribute("href") == "https://example.org/etl"


def test_acknowledging_and_silencing_by_keyboard(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat("etl", status="failed")
    page.open(f"{server.url}/#agent=etl")
    page.find("[data-action=acknowledge]")

    page.press(Keys.TAB * 3)
    assert page.focused == "Acknowledge etl"
    page.press(Keys.ENTER)
    page.expect("#outcome", "Acknowledged etl.")
    page.expect(".standing .badge", "Failed", "Acknowledged")
    assert server.agent("etl")["alert"]["acknowledged"]

    page.press(Keys.TAB)
    assert page.focused == "Silence etl"
    page.press(Keys.ENTER, Keys.ARROW_RIGHT, Keys.TAB * 2, "new disk", Keys.ENTER)
    page.expect(".standing .badge", "Failed", "Acknowledged", "Silenced")
    assert page.focused == "Silence etl"
    page.expect_within("[aria-label=Silences]", "etl Ends in 7h 59m · new disk")

    page.press(Keys.TAB)
    assert page.focused == "Lift the silence of etl"
    page.press(Keys.ENTER)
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
    page.expect("pre, blockquote, [data-key=Version] dd", MARKUP, MARKUP, MARKUP)

    page.open("about:blank")
    page.open(f"{server.url}/#agent={quote(ODD_ID, safe='')}")
    page.expect("h1", ODD_ID)
    page.click("[data-action=silence]")
    page.find("[name=comment]").send_keys(MARKUP, Keys.ENTER)
    page.expect_within("[aria-label=Silences]", MARKUP)
    page.click("[data-action=acknowledge]")
    page.expect(".standing .badge", "Failed", "Acknowledged", "Silenced")
    assert not server.agent(neighbour)["silenced"]
    assert page.evaluate("document.querySelector('main :is(img, script), #outcome *')") is None


def test_a_read_token_is_offered_no_actions(lab: Lab, page: Browser) -> None:
    admin, read = "an-admin-token-for-the-page", "a-read-token-for-the-page"
    tokens = {"HEARTWATCH_ADMIN_TOKEN": admin, "HEARTWATCH_READ_TOKEN": read}
    server = lab.serve(env=tokens, token=admin)
    server.beat("etl", status="failed")
    server.request("POST", "/api/silences", {"match": "etl", "duration": "1h"}, admin)

    page.open(server.url.replace("//", f"//me:{read}@"))
    page.expect("[aria-label=Silences] code", "etl")
    page.expect_within("#contact", "Read only")
    page.click(".chip[value=down]")
    page.expect(".row")
    assert page.texts("main button:not(.chip)") == []
    page.click(".card a.id")
    page.expect("#detail [aria-label=Silences] code", "etl")
    assert page.texts("main button") == []


def test_a_refused_action_is_explained(lab: Lab, page: Browser) -> None:
    token = "a-tenant-s-token-for-the-page"
    server = lab.serve(
        {
            "tokens": [{"token": token, "role": "admin", "tenant": "acme"}],
            "tenants": {"acme": {"agents": ["shared"]}, "other": {"agents": ["shared"]}},
        },
        token=token,
    )
    server.beat("shared", status="failed")
    page.expected_failures = ["status of 403"]
    page.open(server.url.replace("//", f"//me:{token}@"))

    page.click("[data-action=acknowledge]")
    page.expect_within("#outcome", "another tenant also lists this agent")
    page.click("[data-action=dismiss]")
    page.click("[data-action=silence]")
    page.click("dialog .primary")
    page.expect_within("dialog #refusal", "not an agent that is this tenant's alone")
    page.click("[data-action=cancel]")
    page.expect("dialog")
    assert page.texts(".warning") == []


def test_a_link_to_an_archived_agent_still_shows_its_history(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat("gone", status="failed")
    server.request("DELETE", "/api/agents/gone")
    page.expected_failures = ["status of 404"]
    page.open(f"{server.url}/#agent=gone")
    page.expect_within(".standing", "No agent has this id")
    page.expect_within("[aria-label=Incidents]", "Archived after")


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
    page.expect("h1", "Acknowledged")
    assert server.agent(ODD_ID)["alert"]["acknowledged"]

    server.beat(ODD_ID)
    page.expected_failures = [f"{link} - Failed to load resource"]
    page.open(link)
    page.expect("h1", "Nothing to do")
    page.click(".brand")
    page.expect("h1", "Nothing is down")
