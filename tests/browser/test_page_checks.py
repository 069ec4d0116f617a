"""Creating, editing and deleting checks."""

import subprocess
from typing import Any

from selenium.webdriver.common.keys import Keys

from browser.chromium import Browser
from harness.fake import Fake
from harness.heartwatch import Heartwatch, environment
from harness.lab import Lab
from harness.past import ping_each_morning


def serve(lab: Lab, **more: object) -> Heartwatch:
    hook = lab.fake(Fake())
    config = {
        "receivers": {name: {"type": "webhook", "url": hook.url} for name in ("ops", "sink")},
        "tenants": {"acme": {"notify": ["sink"]}},
        "tokens": [
            {"token": "admin", "role": "admin"},
            {"token": "read", "role": "read"},
            {"token": "acme", "role": "admin", "tenant": "acme"},
        ],
    }
    return lab.serve(config | more, token="admin")


def declare(server: Heartwatch, agent: str, **settings: object) -> Any:
    reply = server.request("PUT", f"/api/agents/{agent}", settings, "admin")
    assert reply.status == 201, reply.text
    return reply.json


def shell(script: str, **env: str) -> None:
    subprocess.run(["sh", "-c", script], env=environment(env), timeout=60, check=False)


def test_a_tenant_creates_a_check_by_keyboard_and_sees_its_first_ping(
    lab: Lab, page: Browser
) -> None:
    server = serve(lab)
    page.expected_failures = ["status of 400"]
    page.visit(server, token="acme")
    page.activate("New check")
    page.fill("Id", Keys.END + "etl")
    page.tab_to("Learn it")
    page.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT)
    page.fill("Cron expression", "30 25 * * mon")
    page.expect_within("[data-key=cron] .error", "hour '25'")
    page.press(Keys.LEFT * 8, Keys.BACKSPACE)
    page.fill("Time zone", "Asia/Tokyo")
    page.expect(".preview .words", "At 02:30 on Monday (Asia/Tokyo)")
    runs = page.texts(".preview time")
    assert len(runs) == 5 and all(one.startswith("Mon") and one.endswith("02:30") for one in runs)

    page.tab_to("When it is down, page")
    page.press("These")
    page.expect("[aria-label=Receivers] label", "sink")
    page.press(Keys.TAB, Keys.SPACE)
    page.fill("Grace", "soon" + Keys.ENTER)
    page.expect_within("[data-key=grace] .error", "expected a duration")
    assert page.focused == "Grace"

    page.driver.refresh()
    page.expect(".preview .words", "At 02:30 on Monday (Asia/Tokyo)")
    page.fill("Grace", "10m" + Keys.ENTER)
    page.expect("h1", "acme::etl")
    assert server.agent("acme::etl")["declaration"] == {
        "cron": "30 2 * * mon",
        "timezone": "Asia/Tokyo",
        "grace": "10m",
        "escalation": [{"notify": ["sink"]}],
    }

    page.expect("[data-key=arrival]", "Waiting for its first ping…")
    page.activate("Copy the lines for curl")
    page.expect("#outcome", "Copied.")
    shell(page.evaluate("String(getSelection())"))
    page.expect_within("[data-key=arrival]", "A ping arrived")


def test_editing_keeps_what_was_typed_and_what_has_no_field(lab: Lab, page: Browser) -> None:
    server = serve(lab)
    settings = {
        "on_calendar": ["Mon 03:00", "Fri 04:00"],
        "escalation": [{"notify": ["ops"], "urgency": "loud"}],
        "labels": {"team": "a=b"},
        "wait_for_first": False,
        "max_runs": {"count": 5, "per": "1h"},
    }
    url = declare(server, "etl", **settings)["pingUrl"]
    page.expected_failures = ["status of 400", "status of 404", "status of 412"]
    page.visit(server, "agent=etl")
    page.activate("Edit")
    page.fill("Name", "Night")
    page.wake()
    page.expect_within(".preview .words", "on Friday")
    page.press("ly")

    other = page.find("[name=other]")
    other.send_keys(Keys.BACKSPACE, ', "keep_runs": 0')
    page.activate("Save")
    page.expect_within("[data-key=other] .error", "expected a JSON object")
    other.send_keys("}")
    page.activate("Save")
    page.expect_within("[data-key=other] .error", "keep_runs: ")
    other.send_keys(Keys.BACKSPACE * 2, "9}")
    page.activate("Save")
    page.expect(".title .words", "Nightly")
    agent = server.agent("etl")
    assert (agent["declaration"], agent["pingUrl"]) == (
        settings | {"name": "Nightly", "keep_runs": 9},
        url,
    )

    page.activate("Replace the URL")
    page.activate("Replace")
    page.expect("#outcome", "etl has a new ping URL.")
    page.expect("[data-key='ping URL'] pre", server.agent("etl")["pingUrl"])
    assert server.agent("etl")["pingUrl"] != url

    page.activate("New check")
    page.fill("Id", "etl" + Keys.ENTER)
    page.expect("[data-key=id] .error", "already declared")
    page.driver.back()
    page.activate("Delete etl")
    page.activate("Delete")
    page.expect_within(".standing", "No agent has this id")


def test_the_file_s_agent_is_read_only_and_names_its_source(lab: Lab, page: Browser) -> None:
    server = serve(lab, agents=[{"id": "backup", "grace": "7m", "key": "from-the-file"}])
    page.visit(server, "agent=backup")
    page.expect(".title .actions > *", "Explain", "Pause")
    page.expect_within("[aria-label=Settings]", "From id backup (")
    page.expect("[aria-label=Settings] [data-key=grace] dd", "7m")
    assert "from-the-file" not in page.driver.page_source
    page.visit(server, "view=edit&agent=backup")
    page.expect(
        "main .panel", "The configuration file declares it, so it can only be changed there."
    )


def test_a_read_token_is_offered_no_action_and_sees_no_key(lab: Lab, page: Browser) -> None:
    server = serve(lab)
    declare(server, "etl", key="the-key-of-etl")
    server.beat_all([{"agent_id": one, "status": "failed"} for one in ("etl", "web")])
    server.request("POST", "/api/silences", {"match": "etl", "duration": "1h"}, "admin")

    for fragment, offered in ("", []), ("agent=etl", ["Explain"]):
        page.visit(server, fragment, "read")
        page.expect(f"#{'detail' if fragment else 'overview'} [aria-label=Silences] code", "etl")
        page.find(".card")
        assert page.texts("main :is(button:not(.chip), .button)") == offered
        assert "the-key-of-etl" not in page.driver.page_source
    page.expect("nav a", "Status", "Report", "Audit")
    page.expect_within("#contact", "Read only")
    page.visit(server, "view=new", "read")
    page.expect("main .panel", "This needs the admin role.")


def test_one_button_keeps_what_has_been_learned(lab: Lab, page: Browser) -> None:
    server = lab.serve({})
    ping_each_morning(server, "backup", days=10)
    page.visit(server, "agent=backup")
    page.expect(".words", "At about 06:45 every day (UTC)")
    page.expect_within("[data-key=learned]", "on each of the last")
    page.activate("Keep this schedule")
    page.activate("Declare it")
    page.expect(".words", "At 06:45 every day (UTC)")
    assert server.agent("backup")["declaration"]["cron"] == "45 6 * * *"
