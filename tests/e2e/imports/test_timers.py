"""`import systemd`, against what `systemd-analyze` makes of the same units."""

import re
import subprocess
from pathlib import Path

import pytest

from harness.heartwatch import ROOT, environment
from harness.imports import GOOD, WAIT, imported, write

ETC, LIB = "etc/systemd/system", "usr/lib/systemd/system"
SERVICE = "[Service]\nType=oneshot\nExecStart=/bin/true --password hunter2\n"
SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def analyze(*arguments: str) -> subprocess.CompletedProcess[str]:
    env = environment({"SYSTEMD_LOG_LEVEL": "debug", "SYSTEMD_LOG_TARGET": "console"})
    return subprocess.run(
        ["systemd-analyze", *arguments], env=env, capture_output=True, text=True, check=False
    )


def seconds(duration: str) -> int:
    return sum(int(count) * SECONDS[unit] for count, unit in re.findall(r"(\d+)(\w)", duration))


@pytest.mark.parametrize(
    "span",
    "50|2 h|2hours|48hr|1y 12month|1M|1m|55s500ms|300ms20s 5day|1.5h|.5w|1us|3µs|+5s|5 5|0|"
    "1H|-5s|5 mins|1h,5m|h|1e3|1.2.3s".split("|"),
)
def test_a_delay_is_as_long_as_systemd_says(span: str) -> None:
    real = re.search(r"s: (\d+)$", analyze("timespan", "--", span).stdout, re.MULTILINE)
    delay = -(-int(real[1]) // 1_000_000) if real else 0  # systemd ignores a bad one.
    unit = f"[Timer]\nOnCalendar=daily\nRandomizedDelaySec={span}\n"
    grace = imported("systemd", "-", stdin=unit).agents["timer"]["grace"]
    assert seconds(grace) == 3600 + 60 + delay


def test_drop_ins_apply_as_they_do_in_systemd(tmp_path: Path) -> None:
    def accuracy(minutes: int) -> str:
        return f"[Timer]\nAccuracySec={minutes}min\n"

    timer = "[Timer]\nOnCalendar=daily\n"
    names = ["plain", "db-dump", "db-vacuum", "shadowed", "masked-part", "pg@main", "pg@other"]
    write(tmp_path, {f"{ETC}/timers.target.wants/{n}.timer": "-> /gone" for n in names})
    for name in {re.sub("@.*", "@", name) for name in names}:
        write(tmp_path, {f"{LIB}/{name}.timer": timer, f"{LIB}/{name}.service": SERVICE})
    files = {
        f"{LIB}/timer.d/10.conf": accuracy(2),
        f"{ETC}/db-.timer.d/20.conf": accuracy(3),
        f"{ETC}/db-dump.timer.d/20.conf": accuracy(4),
        f"{LIB}/db-vacuum.timer.d/20.conf": accuracy(5),
        f"{ETC}/db-dump.timer.d/30.conf.bak": accuracy(6),
        f"{ETC}/shadowed.timer.d/10.conf": "[Timer]\n; AccuracySec=1h\nAccuracySec=\\\n# x\n 7min\n",
        f"{LIB}/masked-part.timer.d/50.conf": accuracy(8),
        f"{ETC}/masked-part.timer.d/50.conf": "",
        f"{LIB}/pg@.timer.d/60.conf": accuracy(9),
        f"{ETC}/pg@main.timer.d/70.conf": accuracy(10) + "[Unit]\nAccuracySec=1h\n",
    }
    write(tmp_path, files)
    agents = imported("systemd", tmp_path / ETC).agents
    assert len(agents) == len(names)
    for name in names:
        dump = analyze("verify", f"--root={tmp_path}", f"{name}.timer")
        real = re.search(r"Accuracy: (\d+)min", dump.stdout + dump.stderr)
        assert real, dump.stderr
        assert seconds(agents[name.replace("@", "-")]["grace"]) == 3600 + 60 * int(real[1]), name


def test_a_timer_is_paged_after_its_slot_its_delay_and_its_accuracy(tmp_path: Path) -> None:
    timer = "[Timer]\nOnCalendar=hourly\nOnBootSec=\nOnCalendar=Mon 03:00\nOnCalendar=Thu 03:00\n"
    write(tmp_path, {"backup.timer": timer + "OnCalendar=often\nRandomizedDelaySec=2h\n"})
    result = imported("systemd", tmp_path / "backup.timer", "--timezone", "Europe/Oslo")
    timeline = [("2027-01-04T03:59:00Z", GOOD), ("2027-01-08T00:00:00Z", WAIT)]
    assert result.downs("backup", *timeline) == ["2027-01-07T05:01:00Z"]
    assert "an OnCalendar is not carried over" in result.notes


def test_timers_that_do_not_run_are_not_expected(tmp_path: Path) -> None:
    daily = "[Timer]\nOnCalendar=daily\n"
    files = {
        "timers.target.wants/running.timer": "-> ../running.timer",
        "running.timer": "[Unit]\nDescription=/bin/x -p hunter2\n" + daily,
        "running.service": SERVICE + "Environment=KEY=hunter2\nExecCondition=/bin/x hunter2\n",
        "alias.timer": "-> running.timer",
        "disabled.timer": daily,
        "masked.timer": "-> /dev/null",
        "once.timer": "[Timer]\nOnBootSec=5min\n",
        "template@.timer": daily,
    }
    write(tmp_path, files)
    result = imported("systemd", tmp_path)
    waits = {name: agent.get("wait_for_first") for name, agent in result.agents.items()}
    assert waits == {"disabled": True, "running": None}
    for name in ("alias", "masked", "once", "template@"):
        assert f"{name}.timer: left out: " in result.notes
    assert "ExecCondition can skip a run" in result.notes
    assert "hunter2" not in result.text + result.notes
    both = imported("systemd", tmp_path / "running.service", tmp_path / "running.timer")
    assert list(both.agents) == ["running"]


def test_what_systemctl_cat_prints_is_read_with_its_services() -> None:
    printed = (ROOT / "tests/fuzz/seeds/import/timers").read_text()
    assert imported("systemd", "-", stdin=printed).agents == {
        "dump-main": {
            "description": "Dump main",
            "interval": "1d12h",
            "grace": "2h36m",
            "ok_exit_codes": [0, 24, 75, 143],
            "max_runtime": "3h2m",
        }
    }
