"""Every view, filled with awkward text, at phone and desktop widths and in light and dark."""

import re
from urllib.parse import quote

from browser.chromium import Browser
from harness.fake import Fake
from harness.lab import Lab
from harness.services.paging import drain, fail, step
from harness.wait import eventually

LONG = "w" * 200
HEBREW = "גיבוי-לילי <b>2"
AWKWARD = "<img src=x> \u202eשלום " + "m" * 300
TERMINAL = "\x1b[31m" + "col\t" * 100 + "\x1b[0m\r\n" + "line\n" * 200


def contrast(first: str, second: str) -> float:
    """WCAG's ratio, for two colours written as `rgb(r, g, b)`."""

    def luminance(colour: str) -> float:
        levels = [int(level) / 255 for level in re.findall(r"\d+", colour)]
        linear = [v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in levels]
        return float(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2])

    darker, lighter = sorted([luminance(first), luminance(second)])
    return (lighter + 0.05) / (darker + 0.05)


TEXT_COLOURS = """[...document.querySelectorAll('body *')]
  .filter(one => one.checkVisibility() && one.innerText)
  .map(one => {
    let under = one;
    while (getComputedStyle(under).backgroundColor.startsWith('rgba')) under = under.parentElement;
    return [one.innerText, getComputedStyle(one).color, getComputedStyle(under).backgroundColor];
  })"""

OVERFLOWING = """[...document.querySelectorAll('html, .masthead, .card, .panel, .row, dialog[open]')]
  .filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.outerHTML.slice(0, 99))"""

UNNAMED = """[...document.querySelectorAll('a, button, input, select, textarea')]
  .filter(one => one.checkVisibility() && !(one.ariaLabel || one.labels?.length || one.innerText))
  .map(one => one.outerHTML)"""


def test_each_view_is_legible_and_keeps_its_shape(lab: Lab, page: Browser) -> None:
    hook = lab.fake(Fake())
    receiver, rotation, tenant = "r" * 60, "o" * 60, "t" * 60
    config = {
        "receivers": {receiver: {"type": "webhook", "url": hook.url}},
        "calendars": {"c" * 60: {"dates": ["2027-03-26"]}},
        "rotations": {rotation: {"members": [receiver], "every": "1w", "from": "2024-01-01 09:00"}},
        "defaults": {"escalation": [step(rotation, repeat="1h")]},
        "tenants": {tenant: {"agents": [LONG]}},
        "agents": [{"match": "v*", "threshold": "100ms", "depends_on": LONG}],
    }
    server = lab.serve(config)
    about = {
        "name": AWKWARD[:90],
        "tags": "t" * 90,
        "description": AWKWARD,
        "cron": "1-59/2 * * * *",
    }
    for agent in LONG, HEBREW:
        reply = server.request(
            "PUT", f"/api/agents/{quote(agent)}", about | {"labels": {"a": AWKWARD}}
        )
        assert reply.status == 201, reply.text
    for code in 0, 1:
        server.beat(LONG, type="run-started")
        server.beat(
            LONG,
            type="run-finished",
            exit_code=code,
            output=TERMINAL,
            values={"n" * 60: 1e300 * code},
        )
    fail(server, LONG, "gone", message=AWKWARD, version="9" * 100, instance="i" * 250)
    server.beat("v" * 200)
    server.request("DELETE", "/api/agents/gone")
    drain(server)
    server.request("POST", "/api/silences", {"match": LONG, "duration": "1h", "comment": AWKWARD})
    server.request("POST", f"/api/rotations/{rotation}/covers", {"member": receiver})
    eventually(lambda: bool(server.agent("v" * 200)["alert"]), "the dependent to fall silent")

    views = [
        ("", "#overview [data-click=lift]", ""),
        ("q=w", ".results", "[data-click=silenceAll]"),
        ("show=archived", ".plain", ""),
        (f"agent={LONG}", ".run", ""),
        (f"agent={LONG}", ".run", "[data-click=delete]"),
        (f"agent={quote(HEBREW)}", ".copyable", ""),
        ("view=on-call", ".rotations .badge", "[data-click=cover]"),
        ("view=report", "table", ""),
        (f"view=edit&agent={LONG}", ".preview", ""),
    ]
    backgrounds = set()
    for fragment, loaded, opens_dialog in views:
        page.open("about:blank")
        page.visit(server, fragment)
        page.find(loaded)
        if opens_dialog:
            page.click(opens_dialog)
            page.find("dialog")
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        for width, scheme in (320, "light"), (390, "dark"), (800, "dark"), (1280, "light"):
            page.emulate(width, scheme)
            where = (fragment[:20], width)
            assert page.evaluate(OVERFLOWING) == [], where
            colours = page.evaluate(TEXT_COLOURS)
            assert [text for text, ink, paper in colours if contrast(ink, paper) < 4.5] == [], where
            backgrounds.add(colours[0][2])
        assert page.evaluate(UNNAMED) == []
        assert page.evaluate("document.querySelector(':is(main, dialog) img')") is None
    assert len(backgrounds) == 2


def test_reported_text_cannot_turn_the_words_after_it(lab: Lab, page: Browser) -> None:
    server = lab.serve()
    server.beat("etl")
    server.request("PUT", "/api/agents/etl", {"name": "\u202eגיבוי", "interval": "1h"})
    server.beat("etl", version="2")
    page.visit(server, "q=etl")
    page.expect(".row bdi:not(:first-child)", "Every 1h", "2")
    lefts = page.evaluate("[...document.querySelectorAll('.row bdi')].map(one => one.offsetLeft)")
    assert lefts == sorted(lefts)
