"""The status page's view of the fleet."""

import re
import subprocess

import pytest
from selenium.webdriver.common.keys import Keys

from browser.chromium import Browser
from harness.heartwatch import ROOT, environment
from harness.lab import Lab
from harness.services.paging import fail, recover

IDS = ".card a.id, .row a.id"


def test_the_scripts_pass_the_type_checker() -> None:
    tsc = subprocess.run(["tsc", "-p", ROOT / "tests/browser"], capture_output=True, text=True)
    assert tsc.returncode == 0, tsc.stdout


@pytest.mark.parametrize(
    "header, enum, script",
    [
        ("fleet/event.h", "EventType", "timeline.js"),
        ("policy/hold.h", "Hold::By", "incident.js"),
        ("incidents/outlook.h", "Reach", "incident.js"),
        ("policy/verdict.h", "Condition", "agent.js"),
        ("policy/ended_run.h", "RunOutcome", "runs.js"),
    ],
)
def test_the_page_has_words_for_each_of_the_api_s(header: str, enum: str, script: str) -> None:
    source = (ROOT / "evaluator" / header).read_text()
    [names] = re.findall(rf"NamesOf\({enum}\) {{\s*return Names\((.*?)\)", source, re.S)
    keys = re.findall(
        r'^  "?([\w-]+)"?: ', (ROOT / "exporter/web/static" / script).read_text(), re.M
    )
    assert set(re.findall(r'"(.*?)"', names)) <= set(keys)


@pytest.mark.parametrize("token", ["", "an-admin-token-for-the-page"])
def test_the_empty_state_s_command_adds_an_agent_live(lab: Lab, page: Browser, token: str) -> None:
    server = lab.serve(env={"HEARTWATCH_ADMIN_TOKEN": token} if token else {})
    page.open(server.url.replace("//", f"//me:{token}@") if token else server.url)
    page.expect("h1", "No agents yet")

    command = page.find(".welcome pre").text
    assert "@" not in command
    subprocess.run(command, shell=True, check=True, env=environment({"HEARTWATCH_TOKEN": token}))
    page.expect("h1", "Nothing is down")
    page.expect(IDS, "heartwatch", "my-first-agent")


def test_those_that_are_down_come_first_with_their_reasons(lab: Lab, page: Browser) -> None:
    server = lab.serve({"agents": [{"id": "mute", "threshold": "10ms"}]})
    page.open(server.url)
    page.expect("h1", "1 agent is down")
    server.beat("a-well")
    server.beat("z-broken", status="failed", message="disk full")
    page.wake()

    page.expect("h1", "2 agents are down")
    page.expect(IDS, "z-broken", "mute", "a-well", "heartwatch")
    page.expect(".card .badge", "Failed", "No heartbeat")
    page.expect(".card blockquote", "disk full")
    page.expect_within("[data-key=mute]", "never seen since it was declared")
    assert page.driver.title == "2 down · heartwatch"


def test_a_paused_agent_is_labelled(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat("job", status="failed")
    assert server.request("POST", "/api/agents/job/pause").status == 200
    page.open(server.url)
    page.expect(".row .badge", "Up", "Paused")
    page.click(".chip[value=paused]")
    page.expect(IDS, "job")


@pytest.mark.main_path
def test_every_state_has_a_word_and_filters_narrow_the_lists(lab: Lab, page: Browser) -> None:
    # All three are past their due time, but only one is late: the others are idle and down.
    overdue = [{"id": one, "interval": "1ms", "grace": "1h"} for one in ["slow", "nap", "broken"]]
    server = lab.serve({"agents": [*overdue, {"match": "nap", "kind": "scale-to-zero"}]})
    server.beat("broken", status="failed")
    server.beat("job", type="run-started")
    server.beat_all([{"agent_id": "loop", "type": "started"}] * 4)
    server.beat("nap", type="stopped")
    server.beat("slow")
    server.beat("weak", status="degraded")
    page.open(server.url)
    page.expect(".row .badge", "Up", "Running", "Idle", "Late", "Degraded")
    page.expect(".segments button", "All 7", "Down 2", "Late 1", "Up 3", "Idle 1", "Archived")

    for chip, ids in {
        "late": ["slow"],
        "idle": ["nap"],
        "up": ["heartwatch", "job", "weak"],
        "crashloop": ["loop"],
    }.items():
        page.click(f".chip[value={chip}]")
        page.expect(IDS, *ids)

    page.press("/", "EA")
    page.expect_within("main", "No agent fits")
    page.expect(".segments button", "All 2", "Down 0", "Late 0", "Up 2", "Archived")
    page.click(".chip[value=crashloop]")
    page.expect(IDS, "heartwatch", "weak")
    page.driver.refresh()
    page.expect(IDS, "heartwatch", "weak")

    page.find("select").send_keys("Scale")
    page.click("[data-click=clear]")
    page.expect(".row a", "heartwatch", "job", "nap", "slow", "weak")
    assert page.evaluate(
        "[...document.querySelectorAll('.toolbar :is(input, select)')]" ".map(one => one.value)"
    ) == ["", ""]


def test_back_undoes_each_filter_and_a_search_whole(lab: Lab, page: Browser) -> None:
    server = lab.serve({"agents": [{"match": "etl", "labels": {"team": "data"}}]})
    fail(server, "etl", "web")
    page.visit(server)
    page.activate("Down 2")
    page.expect(IDS, "web", "etl")
    page.press("/", "team=data")
    page.expect(IDS, "etl")

    page.driver.back()
    page.expect(IDS, "web", "etl")
    assert page.find("#search").get_property("value") == ""
    page.driver.back()
    page.expect(IDS, "web", "etl", "heartwatch")
    page.driver.forward()
    page.expect(IDS, "web", "etl")


def test_a_mistyped_link_is_no_loss_of_contact(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    fail(server, "etl")
    page.expected_failures = ["status of 400"]
    page.visit(server, "reason=sadness")
    page.expect_within("main", "These filters cannot be used: reason: expected one of")
    page.expect("h1", "1 agent is down")
    page.activate("Clear filters")
    page.expect(IDS, "etl", "heartwatch")


def test_a_storm_shows_its_newest_and_every_page_can_be_reached(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    newest_first = [f"a-{number * 7 % 620:03}" for number in range(620)]
    well = [f"b-{number:02}" for number in range(60)]
    recover(server, *well)
    fail(server, *reversed(newest_first))
    page.visit(server)
    page.expect(IDS, *newest_first[:50], *well[:50])
    page.click("[name=after]:last-child")
    page.expect(".row a", *well[50:], "heartwatch")

    page.visit(server, "show=down&limit=500")
    page.expect(".pager span", "1–500 of 620")
    page.click("[name=older]:last-child")
    page.expect(IDS, *newest_first[500:])
    page.click("[name=older]:first-child")
    page.expect(".pager span", "1–500 of 620")


def test_updates_and_going_back_keep_the_reader_s_place(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat_all([{"agent_id": f"a-{number:02}"} for number in range(45)])
    page.open(server.url)
    link = page.find("[data-agent=a-25]")
    page.evaluate("arguments[0].focus(), getSelection().selectAllChildren(arguments[0])", link)
    assert page.evaluate("scrollY") > 0

    def top() -> float:
        return float(page.evaluate("arguments[0].getBoundingClientRect().top", link))

    before = top()
    server.beat("a-01", status="failed")
    page.wake()
    page.expect(".card a.id", "a-01")
    page.expect("aside a.id", "a-01")
    assert (page.focused, page.evaluate("String(getSelection())")) == ("a-25", "a-25")
    assert top() == pytest.approx(before, abs=2)

    page.press(Keys.ENTER)
    page.expect("h1", "a-25")
    assert page.evaluate("[document.activeElement.tagName, scrollY]") == ["H1", 0]
    page.click(".back")
    page.expect("h1", "1 agent is down")
    assert page.evaluate("document.activeElement") == link
    assert top() == pytest.approx(before, abs=2)
