"""The timelines and the tables of the concepts page are what heartwatch does."""

import json
import re
from typing import Any

from e2e.manual.pages import CONCEPTS, prose
from e2e.manual.reader import Reader
from harness.lab import Lab

CLOCK = r"\d\d:\d\d"
WAIT = {"do": "wait"}


def configure(reader: Reader, settings: str, *receivers: str) -> None:
    named = {name: reader.phone.receiver for name in receivers}
    reader.write("heartwatch.yaml", f"receivers: {json.dumps(named)}\n{settings}")


def time_above(timeline: str, row: str, word: str) -> str:
    """The time in the first line that is nearest to the word's column."""
    column = row.index(word)
    times = re.finditer(CLOCK, timeline.splitlines()[0])
    return min(times, key=lambda time: abs(time.start() - column))[0]


def check_the_service(reader: Reader) -> None:
    timeline = reader.take("text", "deadline")
    first, *_, last = re.findall(CLOCK, timeline)
    messages = timeline.splitlines()[-1]
    configure(reader, "", "phone")
    assert reader.simulate((first, {"agent_id": "etl"}), (last, {"agent_id": "etl"})) == [
        f"{time_above(timeline, messages, 'page')} phone down etl",
        f"{time_above(timeline, messages, 'recovery')} phone recovered etl",
    ]


def check_the_job(reader: Reader) -> None:
    timeline = reader.take("text", "overdue")
    settings = re.search(r"With `(cron.+?)`, `(.+?)` and `(.+?)`", prose(CONCEPTS))
    assert settings
    configure(reader, f"agents: [{{id: job, {', '.join(settings.groups())}}}]", "phone")
    for row in timeline.splitlines()[1:]:
        story: list[tuple[str, dict[str, Any]]] = [("00:00", WAIT)]
        if "start" in row:
            start = {"agent_id": "job", "type": "run-started"}
            story.append((time_above(timeline, row, "start"), start))
        if code := re.search(r"exit (\d)", row):
            end = {"agent_id": "job", "type": "run-finished", "exit_code": code[1]}
            story.append((time_above(timeline, row, "exit"), end))
        paged = time_above(timeline, row, "exit" if code else "page")
        expected = [f"{paged} phone down job"] if "page" in row else []
        assert reader.simulate(*story, ("09:00", WAIT)) == expected, row


def check_the_incident(reader: Reader) -> None:
    configure(reader, reader.take("yaml", "escalation"), "chat", "phone", "manager")
    down, second, acknowledged, _, up = re.findall(CLOCK, reader.take("text", "acknowledges"))
    run = {"agent_id": "job", "type": "run-finished"}
    ack = {"agent_id": "job", "do": "ack"}
    assert reader.simulate((down, run | {"exit_code": 1}), (acknowledged, ack), (up, run)) == [
        f"{down} chat down job",
        f"{second} phone escalation job",
        *(f"{acknowledged} {name} acknowledged job" for name in ("chat", "phone")),
        *(f"{up} {name} recovered job" for name in ("chat", "phone")),
    ]


def test_the_timelines_are_what_the_simulator_gives(lab: Lab) -> None:
    with Reader(lab, CONCEPTS) as reader:
        reader.install()
        check_the_service(reader)
        check_the_job(reader)
        check_the_incident(reader)


def test_the_commands_and_settings_in_the_tables_are_taken(lab: Lab) -> None:
    rows = "\n".join(line for line in prose(CONCEPTS).splitlines() if line.startswith("|"))
    commands, settings = re.findall(r"`(heartwatch .+?)`", rows), re.findall(r"`(\w+: .+?)`", rows)
    assert commands and settings
    reader = Reader(lab, CONCEPTS)
    reader.install_and_serve()
    reader.server.beat("backup", status="failed")
    reader.shell("\n".join(commands))
    assert reader.server.agent("laptop")["snoozedUntil"]
    assert reader.server.events("backup")[-1]["type"] == "AGENT_ARCHIVED"

    entries = (f"  - {{id: agent-{number}, {one}}}\n" for number, one in enumerate(settings))
    reader.write("rules.yaml", "agents:\n" + "".join(entries))
    reader.shell("heartwatch check-config rules.yaml")
