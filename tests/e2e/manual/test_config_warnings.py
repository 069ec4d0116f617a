"""`check-config` warns of what is legal and probably a mistake."""

from pathlib import Path

import pytest

from harness.heartwatch import command
from harness.lab import Lab

MISSPELT = "agents:\n  - {id: gateway}\n  - {id: web, depends_on: [gatewya]}\n"


def warnings(config: str, file: Path | str = "/dev/stdin") -> list[str]:
    done = command("check-config", file, stdin=config, env={"GRACE": "5"})
    assert (done.returncode, ": OK" in done.stdout) == (0, True), done.stderr
    return [line.removeprefix(f"heartwatch: warning: {file}:") for line in done.stderr.splitlines()]


@pytest.mark.parametrize(
    "grace, number", [("5", "5"), ("'30'", "30"), ("0.5", "0.5"), ("59", "59"), ("'${GRACE}'", "5")]
)
def test_a_short_grace_with_no_unit(grace: str, number: str) -> None:
    assert warnings(f"agents:\n  - {{id: job, interval: 1h, grace: {grace}}}\n") == [
        f"2: grace: a number with no unit is seconds; write {number}m for minutes, "
        f"or {number}s if seconds are meant"
    ]


@pytest.mark.parametrize("grace", ["0", "60", "3600", "5s", "5m"])
def test_a_grace_that_is_clear(grace: str) -> None:
    assert warnings(f"defaults: {{grace: {grace}}}") == []


def test_a_parent_that_no_entry_has() -> None:
    assert warnings(MISSPELT) == [
        "3: depends_on: no entry has the id 'gatewya' or a match that fits it; "
        "correct the id, or add an entry for it"
    ]


@pytest.mark.parametrize("entry", ["{id: gateway}", "{match: gateway}", "{match: [db, 'gate*']}"])
def test_a_parent_that_a_later_entry_has(entry: str) -> None:
    assert warnings(f"agents: [{{id: web, depends_on: gateway}}, {entry}]") == []


def test_each_line_is_named_once_in_whichever_file_it_is(tmp_path: Path) -> None:
    main, team = tmp_path / "main.yaml", tmp_path / "team.yaml"
    main.write_text(
        "x-job: &job {grace: 5}\n"
        "include: team.yaml\n"
        "defaults: {depends_on: network}\n"
        "agents: [{id: a, <<: *job}, {id: b, <<: *job}]\n"
    )
    team.write_text("agents:\n  - {id: db}\n  - {match: 'web-*', Grace: 10, depends_on: db}\n")
    assert [line.split(": ")[-3:-1] for line in warnings("", main)] == [
        ["3", "depends_on"],
        ["1", "grace"],
        [f"{team}:3", "grace"],
    ]


def test_trying_a_file_on_a_server_warns_too(lab: Lab) -> None:
    file = lab.directory / "draft.yaml"
    file.write_text(MISSPELT)
    done = command("check-config", file, "--against", lab.serve().url)
    assert done.returncode == 0 and f"warning: {file}:3: depends_on" in done.stderr


def test_a_file_from_a_pipe_is_tried_whole(lab: Lab) -> None:
    text = "agents: [{id: backup, interval: 1d}]"
    done = command("check-config", "/dev/stdin", "--against", lab.serve(text).url, stdin=text)
    assert done.returncode == 0 and "No agent is added, removed or rerouted" in done.stdout
