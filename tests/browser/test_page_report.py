"""The report's range, and the jobs that have got slower."""

import csv
from datetime import datetime
from pathlib import Path

from browser.chromium import Browser
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.past import set_clock, visit
from harness.wait import eventually

BOXES = "[...document.querySelectorAll('.range [type=date]')].map(one => one.value)"


def with_two_months(lab: Lab) -> Heartwatch:
    """Each job has ten short runs on 20 May. On 10 June, `slowed` has 120 that take an hour."""
    settings = {"interval": "never", "max_runtime": "1w"}
    server = lab.prepare({"defaults": settings, "event_retention": "60d"})

    def report(kind: str, jobs: dict[str, int], name: str) -> None:
        server.beat_all(
            [
                {"agent_id": job, "type": kind, "run_id": f"{name}-{number}"}
                for job, runs in jobs.items()
                for number in range(runs)
            ]
        )

    with visit(server, "2026-05-20T12:00Z"):
        report("run-started", {"slowed": 10, "steady": 10}, "may")
    with visit(server, "2026-05-20T12:10:30Z"):
        report("run-finished", {"slowed": 10, "steady": 10}, "may")
    # Only 32 runs can be open at once.
    for hour in range(8, 13):
        with visit(server, f"2026-06-10T{hour:02}:00Z"):
            if hour > 8:
                report("run-finished", {"slowed": 30}, str(hour - 1))
            if hour < 12:
                report("run-started", {"slowed": 30}, str(hour))
    set_clock(server, datetime.fromisoformat("2026-06-25T12:00Z"))
    return server.start()


def test_the_boxes_the_figures_and_the_file_are_of_the_same_days(
    lab: Lab, page: Browser, tmp_path: Path
) -> None:
    server = with_two_months(lab)
    download = {"behavior": "allow", "downloadPath": str(tmp_path)}
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", download)

    def agree(first: str, last: str, days: int, runs: int) -> None:
        page.wait_for(f"document.querySelector('.days')?.children.length === {days}")
        assert page.evaluate(BOXES) == [first, last]
        page.expect_within(".tiles", f"Runs {runs} ")
        page.click("[data-click=csv]")
        file = tmp_path / f"heartwatch-report-{first}-to-{last}.csv"
        eventually(file.exists, file.name)
        rows = list(csv.DictReader(file.read_text().splitlines()))
        assert {(row["firstDay"], row["lastDay"]) for row in rows} == {(first, last)}
        assert sum(int(row["runs"]) for row in rows) == runs

    page.visit(server, "view=report")
    agree("2026-05-27", "2026-06-25", 30, 120)
    # All of its runs in the range are slow, and so are all that are kept.
    page.expect("[aria-label='Jobs that have got slower'] tbody th", "slowed")
    page.expect_within("[data-heading=Earlier]", "10m")

    page.activate("Last month")
    agree("2026-05-01", "2026-05-31", 31, 20)
    page.expect("[aria-pressed=true]", "Last month")
    page.expect_within("main", "No job's recent runs")

    page.visit(server, "view=report&to=2026-06-10")
    agree("2026-05-12", "2026-06-10", 30, 140)

    page.visit(server, "view=report&from=2026-01-01&to=2026-12-31")
    agree("2026-04-26", "2026-06-25", 61, 140)
    page.expect_within(".title", "History is kept from Apr 26.")

    page.visit(server, "view=report&from=2026-01-01&to=2026-01-31")
    page.expect_within("main", "There is no history of those days.")
    page.expect("[data-click=csv]")
