"""What the console says of an incident is true, and in sight."""

import pytest

from browser.chromium import Browser
from harness.fake import Answer, Fake
from harness.lab import Lab
from harness.services.paging import drain, fail, recover, step


@pytest.mark.main_path
def test_behind_a_cause_and_after_it(lab: Lab, page: Browser) -> None:
    hook = lab.fake(Fake())
    behind = {"match": "svc-*", "threshold": "100ms", "depends_on": "host"}
    config = {"receivers": {"chat": {"type": "slack", "url": hook.url}}, "agents": [behind]}
    server = lab.serve(config)
    fail(server, "host")
    recover(server, "svc-1", "svc-2")
    page.visit(server, "q=host")
    page.expect(".explained summary", "Explains 2 more agents")

    page.visit(server, "agent=svc-1")
    page.expect(
        "[aria-label='Who was told'] li > div", "chat: delivered Page about its cause, host"
    )
    page.expect("[data-key=Next] dd", "Nothing of its own while its cause is down")

    # The silence keeps that page from coming before the test has looked.
    server.request("POST", "/api/silences", {"match": "svc-1", "duration": "1h"})
    recover(server, "host")
    page.wake()
    page.expect("[data-key=Next] dd", "Pages chat in 59m")


def test_a_failed_run_a_silent_check_and_a_receiver_that_failed(lab: Lab, page: Browser) -> None:
    hook = lab.fake(Fake())
    hook.script = lambda _: Answer(404)
    server = lab.serve({"receivers": {"ops": {"type": "webhook", "url": hook.url}}})
    server.beat("job", type="run-finished", exit_code=3)
    page.visit(server, "agent=job")
    page.expect("[data-key='Last run'] dd", "Failed · exit code 3")
    assert "Healthy" not in page.texts("[aria-label=Details]")[0]
    page.expect("[data-key=Kind] dd", "Job")

    server.request("PUT", "/api/agents/mute", {"threshold": "10ms"})
    page.visit(server, "agent=mute")
    page.expect(".standing .badge", "No heartbeat")
    assert page.box(".standing")["top"] < page.box("[aria-label='Ping URL']")["top"]

    for agent in "job", "mute":
        server.request("POST", f"/api/agents/{agent}/pause")
    drain(server)
    page.open("about:blank")
    server.stop()
    server.start()
    page.visit(server)
    page.expect_within("#warnings", "Messages are not reaching ops. Last answer: HTTP 404")
    assert server.reload({"receivers": {"ops": {"type": "slack", "url": hook.url}}}).status == 200
    page.wake()
    page.expect("[aria-label=Receivers] .note", "slack · not tried lately")


def test_a_storm_fits_the_screen_and_lift_is_within_reach(lab: Lab, page: Browser) -> None:
    hook = lab.fake(Fake())
    config = {
        "receivers": {name: {"type": "webhook", "url": hook.url} for name in ("chat", "phone")},
        "defaults": {"escalation": [step("chat"), step("phone", after="1h", urgency="loud")]},
    }
    server = lab.serve(config)
    fail(server, *(f"billing-sync-{n}" for n in range(30)), message="no space left on /var/lib")
    server.request("POST", "/api/agents/billing-sync-28/ack")
    server.request("POST", "/api/silences", {"match": "billing-sync-0", "duration": "1h"})
    drain(server)
    page.visit(server)
    page.find(".chip[value=silences]")

    # What a browser leaves of a 1366 by 768 screen, and of a 390 by 844 one.
    for width, height, cards in (1366, 650, 5), (390, 664, 3):
        page.emulate(width, height=height)
        card = f".card:nth-child({cards})"
        assert page.box(card)["bottom"] <= height, width
        for part in "h3", ".why", "blockquote", "[data-key='Taken by']", "[data-key=Told]":
            assert page.texts(f"{card} {part}"), part

    # A finger is on its way when a new incident takes the top. The page's time is stopped.
    box = page.box("[data-click=acknowledge]")
    page.driver.execute_cdp_cmd("Animation.setPlaybackRate", {"playbackRate": 0})
    fail(server, "late-comer")
    page.wake()
    page.expect(".card:first-child h3 a", "late-comer")
    for touches in [{"x": box["x"] + 20, "y": box["y"] + 20}], []:
        touch = {"type": "touchStart" if touches else "touchEnd", "touchPoints": touches}
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
    page.expect("#outcome > span", "Nothing was done: the page changed under the pointer.")
    page.driver.execute_cdp_cmd("Animation.setPlaybackRate", {"playbackRate": 1})

    page.click(".chip[value=silences]")
    page.expect(".card")
    assert page.box("[data-click=lift]")["bottom"] <= 664 and page.evaluate("scrollY") == 0
    page.click("[data-click=lift]")
    page.expect("#outcome > span", "Lifted the silence of billing-sync-0.")
