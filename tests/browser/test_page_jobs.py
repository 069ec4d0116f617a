"""A job's view, and the report."""

import csv
from datetime import datetime
from pathlib import Path

from selenium.webdriver.common.keys import Keys

from browser.chromium import Browser
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.past import set_clock, visit
from harness.services.paging import recover
from harness.wait import eventually


def with_a_history(lab: Lab) -> Heartwatch:
    """On 1 to 5 June: two good runs, a missed one, a failed one, and a slow one."""
    job = {"id": "backup", "cron": "30 2 * * *", "timezone": "Europe/Oslo", "grace": "3h"}
    server = lab.prepare(
        {"startup_grace": "1ms", "agents": [job], "defaults": {"threshold": "10w"}}
    )
    for day, code in (1, 0), (2, 0), (4, 3), (5, 0):
        if day == 4:
            with visit(server, "2026-06-03T06:00+02:00"):
                eventually(lambda: bool(server.agent("backup")["alert"]), "the run to be missed")
        with visit(server, f"2026-06-0{day}T02:30+02:00"):
            server.beat("backup", type="run-started")
        with visit(server, f"2026-06-0{day}T0{4 if day == 5 else 2}:40:30+02:00"):
            fields = {"exit_code": code, "values": {"rows": day * 1000}, "output": f"day  {day}"}
            server.beat("backup", type="run-finished", **fields)
    set_clock(server, datetime.fromisoformat("2026-06-05T12:00:30+02:00"))
    return server.start()


def test_a_job_shows_its_schedule_its_runs_and_their_plots(lab: Lab, page: Browser) -> None:
    page.visit(with_a_history(lab), "agent=backup")
    page.expect("[aria-label=Schedule] .words", "At 02:30 every day (Europe/Oslo)")
    page.expect_within("[data-key='Next run']", "in 14h 2")
    page.expect(
        ".run .note",
        *(f"exit code {code} · rows {day},000" for day, code in [(5, 0), (4, 3)]),
        "",
        "exit code 0 · rows 2,000",
        "exit code 0 · rows 1,000",
    )
    assert [text.split()[0] for text in page.texts(".run")][1:3] == ["Failed", "Missed"]
    page.expect("figcaption", "Duration up to 2h 10m", "rows 1,000 to 5,000")
    marks = "[...document.querySelectorAll('[data-key=Duration] g')].map(one => one.querySelector('text')?.textContent)"
    assert page.evaluate(marks) == [None, None, "○", "×", None]
    heights = page.evaluate(
        "[...document.querySelectorAll('.plot .value')].map(one => one.getBBox().height)"
    )
    assert [round(height / heights[0]) for height in heights] == [1, 1, 1, 12]

    page.find(".run:nth-child(2) summary").send_keys(Keys.ENTER)
    page.expect(".run pre", "day 4")
    page.wake()
    assert page.find(".run pre").text == "day  4"


def test_an_archived_job_shows_its_runs_and_what_they_said(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat("job", type="run-finished", exit_code=1, instance="db-2", message="<b>full</b>")
    server.request("DELETE", "/api/agents/job")
    page.expected_failures = ["status of 404"]
    page.visit(server, "agent=job")
    page.expect(".run .note", "exit code 1 · on db-2 · <b>full</b>")
    page.expect_within("[aria-label=Events]", "<b>full</b>")


def test_the_report_takes_a_range_and_exports_it(lab: Lab, page: Browser, tmp_path: Path) -> None:
    server = with_a_history(lab)
    recover(server, *(f"a-{number:05}" for number in range(10_000)))
    page.visit(server, "view=report&match=backup")
    page.expect_within(".tiles", "Runs 4 1 failed, 1 missed")
    page.expect_within("[aria-label='Jobs that have got slower'] tbody", "backup 10m")
    page.activate("7 days")
    page.wait_for("document.querySelector('.days')?.children.length === 7")

    page.visit(server, "view=report&match=backup&from=2026-06-01&to=2026-06-02")
    page.expect_within(".tiles", "Uptime 100% of 1 agent Incidents 0")
    page.tab_to("Agents")
    page.press("*")
    page.wake()
    page.press(Keys.ENTER)
    page.expect_within(".tiles", "of 2 agents")
    page.visit(server, "view=report&from=2026-06-04&to=2026-06-05")
    page.expect_within(".tiles", "of 10,002 agents")

    download = {"behavior": "allow", "downloadPath": str(tmp_path)}
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", download)
    page.activate("Export CSV")
    file = tmp_path / "heartwatch-report-2026-06-04-to-2026-06-05.csv"
    eventually(file.exists, "the download")
    rows = list(csv.DictReader(file.read_text().splitlines()))
    assert (len(rows), rows[-2]["agentId"], rows[-2]["runs"]) == (10_002, "backup", "2")

    page.expected_failures = ["status of 400"]
    page.visit(server, "view=report&from=2026-06-03&to=2026-06-01")
    page.expect_within("main", "This report cannot be made: from: must be before")
