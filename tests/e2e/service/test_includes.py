"""`include`: files that teams own."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.heartwatch import BINARY, command, environment
from harness.imports import write
from harness.lab import Lab

MAIN = "include: [conf.d/*.yaml]\n"


def agent(name: str) -> str:
    return f"agents: [{{id: {name}}}]\n"


def check(root: Path, files: dict[str, str], *flags: str) -> str:
    write(root, {"main.yaml": MAIN} | files)
    done = command("check-config", root / "main.yaml", *flags)
    assert (done.returncode == 0) == (not done.stderr)
    return (done.stdout + done.stderr).replace(f"{root}/", "")


def test_a_team_owns_all_that_it_needs(tmp_path: Path) -> None:
    team = """
agents: [{id: etl, escalation: data, key_file: secrets/key}]
escalations: {data: [{notify: [later], during: office}]}
hours: {office: {from: "09:00", until: "17:00"}}
maintenance: [{match: etl, cron: "0 0 * * *", duration: 1h}]
tenants: {data: {agents: [etl]}}
tokens: [{token: t, role: read, tenant: data}]
"""
    later = "receivers: {later: {type: webhook, url: 'http://127.0.0.1/x'}}"
    files = {"conf.d/a.yaml": team, "conf.d/b.yaml": later, "conf.d/secrets/key": "k"}
    shown = check(tmp_path / "odd [name]*", files, "--agent", "etl")
    assert "later (normal, during office)" in shown
    assert "id etl (conf.d/a.yaml:2)" in shown


def test_match_entries_apply_by_pattern_and_then_by_name(tmp_path: Path) -> None:
    def hint(text: str) -> str:
        return f"agents: [{{match: '*', hint: {text}}}]\n"

    files = {f"conf.d/{name}.yaml": hint(f"of-{name}") for name in ("a", "Z", "10", "9")}
    assert "of-a " in check(tmp_path, files | {"main.yaml": MAIN + hint("main")}, "--agent", "x")
    main = {"main.yaml": "include: [conf.d/a.yaml, conf.d/*.yaml]"}
    assert "of-Z " in check(tmp_path, main, "--agent", "x")


HOOK = "\nreceivers: {hook: {type: webhook, url: 'http://127.0.0.1/x'}}"
TOKEN = "\ntokens: [{token: hunter2, role: read}]"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("\nagents: [{id: x, grace: soon}]", "b.yaml:2: grace: "),
        ("\nagents: [{id: x", "b.yaml:2: not valid YAML"),
        ("\nagent: []", "b.yaml:2: unknown key 'agent'; did you mean 'agents'?"),
        ("- id: x", "b.yaml:1: expected a mapping"),
        ("\nlisten: ':1'", "b.yaml:2: listen: it is for the whole service"),
        ("defaults: {grace: 1m}", "b.yaml:1: defaults: only the main file"),
        ("include: [c.yaml]", "b.yaml:1: include: an included file cannot include"),
        (agent("etl"), "b.yaml:1: id: duplicate agent 'etl': also at conf.d/a.yaml:1"),
        (HOOK, "b.yaml:2: hook: duplicate name under 'receivers': also at conf.d/a.yaml:3"),
        (TOKEN, "b.yaml:2: token: duplicate token or key: also at conf.d/a.yaml:4"),
        ("-> gone.yaml", "main.yaml:1: include: conf.d/b.yaml: No such file"),
    ],
)
def test_an_error_names_its_file_and_line(tmp_path: Path, text: str, error: str) -> None:
    files = {"conf.d/a.yaml": agent("etl") + HOOK + TOKEN, "conf.d/b.yaml": text}
    assert error in check(tmp_path, files)


@pytest.mark.parametrize(
    ("pattern", "result"),
    [
        ("conf.d/*", "declared agents: 1,"),
        ("conf.d/*.yaml, conf.d/../conf.d/a.yaml, '*.yaml', conf.d/*/a.yaml", "agents: 1,"),
        ("teams/*/hw.yaml", "declared agents: 2,"),
        ("teams/*/conf.d/*.yaml, conf.d/*.yml", "declared agents: 0,"),
        ("gone/*.yaml", "include: gone: No such file"),
        ("conf.d/gone.yaml", "include: conf.d/gone.yaml: No such file"),
        ("conf.d", "conf.d: a directory"),
        ("teams/**/*.yaml", "not patterns here"),
        ("'conf.d/*.{yml,yaml}'", "not patterns here"),
        ("pipe", "pipe: not a regular file"),
    ],
)
def test_which_files_a_pattern_takes(tmp_path: Path, pattern: str, result: str) -> None:
    leftovers = ["a.yaml~", "#a.yaml#", ".a.yaml.swp", "a.yaml.bak", "a.yaml.dpkg-old"]
    files = {f"conf.d/{name}": agent("etl") for name in [*leftovers, "..2027_01_05/a.yaml"]} | {
        "conf.d/..data": "-> ..2027_01_05",
        "conf.d/a.yaml": "-> ..data/a.yaml",
        "conf.d/.#a.yaml": "-> someone@host.123",
        "teams/README": "",
        "teams/a/hw.yaml": agent("a"),
        "teams/b/hw.yaml": agent("b"),
        "teams/c/other.yaml": agent("c"),
        "main.yaml": f"include: [{pattern}]",
    }
    os.mkfifo(tmp_path / "pipe")
    assert result in check(tmp_path, files)


@pytest.mark.parametrize("locked", ["teams", "teams/a", "teams/a/hw.yaml"])
def test_what_cannot_be_read_is_not_taken_for_absent(tmp_path: Path, locked: str) -> None:
    write(tmp_path, {"main.yaml": "include: teams/*/hw.yaml", "teams/a/hw.yaml": agent("a")})
    (tmp_path / locked).chmod(0)
    plain = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []
    line = [*plain, str(BINARY), "check-config", str(tmp_path / "main.yaml")]
    done = subprocess.run(line, env=environment(), capture_output=True, text=True, check=False)
    (tmp_path / locked).chmod(0o700)
    assert (done.returncode, "Permission denied" in done.stderr) == (1, True)


def test_the_limits_are_for_all_files_together(tmp_path: Path) -> None:
    heavy = f"x-text: &text {'x' * 50_000}\nx-more: [{'*text, ' * 1000}]\n"
    assert "OK" in check(tmp_path, {"conf.d/a.yaml": heavy, "conf.d/b.yaml": heavy})
    assert "c.yaml:1: too large" in check(tmp_path, {"conf.d/c.yaml": heavy})


def test_a_reload_follows_the_files_but_not_an_accident(lab: Lab) -> None:
    server = lab.prepare(MAIN)
    directory = server.directory / "conf.d"
    write(directory, {"a.yaml": agent("etl"), "b.yaml": agent("sync"), "new.yaml": "# Soon.\n"})
    server.start()

    def watched() -> list[str]:
        ids = ("etl", "sync", "mail")
        return [id for id in ids if server.request("GET", f"/api/agents/{id}").status == 200]

    for cut in ("", "# The data team\nagents:\n"):
        write(directory, {"a.yaml": cut})
        assert "a.yaml: the file has become empty" in server.reload(MAIN).text
    shutil.move(directory, server.directory / "away")
    assert "conf.d: No such file" in server.reload(MAIN).text
    assert watched() == ["etl", "sync"]

    write(directory, {"a.yaml": "agents: []", "c.yaml": agent("mail"), "new.yaml": ""})
    assert server.reload(MAIN).status == 200
    assert watched() == ["mail"]
