"""The manual page and completion, as man, bash and zsh use them."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

from e2e.deploy.shipped import run
from harness.heartwatch import BINARY, environment
from harness.lab import Lab
from harness.wait import eventually


def test_the_manual_page_has_every_command_and_flag_of_the_help(tmp_path: Path) -> None:
    page = tmp_path / "heartwatch.1"
    page.write_text(run(BINARY, "manual"))
    shown = subprocess.run(
        ["man", "--warnings", "-l", page],
        env=environment({"MANWIDTH": "200", "LC_ALL": "C.UTF-8"}),
        capture_output=True,
        text=True,
    )
    assert shown.returncode == 0 and shown.stderr == ""

    sections = {part.split()[0]: part for part in shown.stdout.split("\n   heartwatch ")[1:]}
    names = re.findall(r"^  ([a-z][\w-]+)", run(BINARY, "--help"), re.MULTILINE)
    assert "serve" in names and list(sections) == names
    for name in names:
        text = run(BINARY, name, "--help")
        for word in re.findall(r"^ +(--[\w-]+)", text, re.MULTILINE) + text.splitlines()[-2:]:
            assert word in sections[name], name


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_the_tab_key_completes_commands_flags_choices_and_files(lab: Lab, shell: str) -> None:
    home = lab.new_directory("home")
    (home / "_heartwatch").write_text(run(BINARY, "completion", shell))
    (home / "some-file.yaml").touch()
    start, setup = {
        "bash": ("--norc", "source _heartwatch"),
        "zsh": ("--no-rcs", "fpath+=$PWD; autoload compinit; compinit -u"),
    }[shell]
    ours, theirs = pty.openpty()
    lab.callback(os.close, ours)
    process = subprocess.Popen(
        ["setsid", "--ctty", shell, start, "-i"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=home,
        env=environment({"HOME": str(home), "TERM": "xterm"}),
    )
    os.close(theirs)
    lab.callback(process.wait)
    lab.callback(process.kill)
    lines = {
        "check-c\tsome\t": "check-config some-file.yaml",
        "serve --log-f\t j\t": "serve --log-format json",
        "serve --config some\t": "serve --config some-file.yaml",
        "completion z\t": "completion zsh",
        "schedule --on-c\t daily": "schedule --on-calendar daily",
        "status --js\t--sta\t down": "status --json --state down",
    }
    typed = home / "typed"
    typed.touch()
    script = [
        setup,
        'heartwatch() { echo "$*" >> typed; }',
        *(f"heartwatch {k}" for k in lines),
        "",
    ]
    os.write(ours, "\n".join(script).encode())

    def all_typed() -> bool:
        if select.select([ours], [], [], 0)[0]:
            os.read(ours, 65536)
        return len(typed.read_text().splitlines()) == len(lines)

    eventually(all_typed, "the shell to run every line")
    assert typed.read_text().splitlines() == list(lines.values())
