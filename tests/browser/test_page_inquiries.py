"""The three questions: why, what would go unnoticed, and what a change would do."""

from datetime import datetime

from browser.chromium import Browser
from e2e.faults.watch import Pager, await_empty_queue
from harness.lab import Lab

MARKUP = "<img src=x>"


def test_the_audit_leads_to_an_agent_and_on_to_its_story(lab: Lab, page: Browser) -> None:
    pager = lab.fake(Pager())
    server = lab.serve(pager.config(agents=[{"id": "muted", "escalation": "none"}]))
    server.beat("api", status="failed", message=MARKUP)
    await_empty_queue(server)
    page.visit(server)
    page.click("#sections [href='#view=audit']")
    page.expect_within("#detail", "Its failures page nobody")
    page.click("[aria-label^='Most pages'] [data-agent=api]")
    page.click("[href^='#view=explain']")
    page.expect(
        "#detail [role=status]", "api is down: it reports that it has failed. pager was paged."
    )
    page.expect_within("[aria-label='The incident']", MARKUP)

    year = datetime.now().year + 1
    page.evaluate(
        "arguments[0].value = arguments[1]", page.find("[name=at]"), f"{year}-03-01T03:00"
    )
    page.click("form.range button")
    page.expect_within("#detail [role=status]", f"1 Mar {year} 03:00")
    page.expect_within("#detail [role=status]", "pager would be paged at once")


def test_the_form_tries_a_change_without_saving_it(lab: Lab, page: Browser) -> None:
    server = lab.serve(lab.fake(Pager()).config())
    assert server.request("PUT", "/api/agents/sync", {"interval": "1h"}).status == 201
    for code in (1, 0):
        server.beat("sync", type="run-finished", exit_code=code)
    page.visit(server, "view=edit&agent=sync")
    page.click("[data-click=replay]")
    page.expect("[aria-label=Replay] b", "In the last 30 days this would have sent the same pages.")

    page.click(".check-form details summary")
    page.find("#field-other").send_keys('{"max_failed_runs": 1}')
    page.expect("[aria-label=Replay]")
    page.click("[data-click=replay]")
    page.expect_within(
        "[aria-label=Replay]", "1 fewer page, and paged nobody for 1 reported failure"
    )
    assert server.agent("sync")["declaration"] == {"interval": "1h"}
