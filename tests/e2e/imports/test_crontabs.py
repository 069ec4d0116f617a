"""`import crontab`."""

from pathlib import Path

import pytest

from harness.imports import GOOD, WAIT, Imported, imported, refused, write

# Each has its secret in another place.
COMMANDS = {
    "/usr/local/bin/backup.sh hunter2": "backup",
    "mysqldump -u root -phunter2 shop | gzip > /b/hunter2.gz": "mysqldump",
    "PGPASSWORD='a hunter2' pg_dump": "pg_dump",
    'PW="$(echo "x hunter2")" A=`cat hunter2` B=(hunter2 x) C=a\\ hunter2 sync': "sync",
    "sshpass -p hunter2 rsync a b": "sshpass",
    "cd /srv/hunter2 && nice -n 5 ionice -c3 flock -n /run/hunter2 timeout 1h ./etl.py": "etl",
    "sudo -u hunter2 env -i KEY=hunter2 /opt/hunter2/report": "report",
    "sudo -p hunter2 report": "sudo",
    "su - hunter2 -c 'cd /x; php -d k=hunter2 artisan schedule:run hunter2'": "artisan-schedule-run",
    "python3.11 -u manage.py clearsessions --key hunter2": "manage-clearsessions",
    "python3 -c hunter2": "python3",
    "bash -s hunter2": "bash",
    "echo hunter2 | 2>hunter2 gpg --passphrase-fd 0": "gpg",
    "curl -fsS https://u:hunter2@hc-ping.com/hunter2": "curl",
    "$TOOL hunter2": "job",
    "cd /x # ; hunter2": "job",
    "cd /x%; hunter2": "job",
    "heartwatch run --token hunter2 --verbose DB.dump -- dump hunter2": "DB.dump",
    "heartwatch run $(hostname) --token=hunter2 -- dump hunter2": "dump",
    "/usr/bin/heartwatch status hunter2": "heartwatch-2",
}


def crontab(text: str, *flags: str) -> Imported:
    return imported("crontab", "-", "--timezone", "America/New_York", *flags, stdin=text)


@pytest.mark.parametrize("line", COMMANDS)
def test_an_id_names_the_program_and_no_secret_is_shown(line: str) -> None:
    result = crontab(f"# hunter2\nTOKEN=hunter2\nMAILTO=hunter2\n0 3 * * * {line}\n")
    assert list(result.agents) == [COMMANDS[line]]
    assert "hunter2" not in result.text + result.notes


def test_each_line_that_is_left_out_is_listed_without_its_words() -> None:
    lines = [
        "hunter2",
        "--password hunter2 a b c d",
        "0 hunter2 * * * x",
        "@hunter2 x",
        "@reboot x",
    ]
    lines += ["0 0 31 2 * x", "0 3 * * *", "export A=hunter2 b c d e", "0 22-2 * * * x"]
    result = crontab("\n".join([*lines, "CRON_TZ=Hunter2", "@daily x"]))
    assert not result.agents
    assert "hunter2" not in result.notes.lower()
    for number in [*range(1, len(lines) + 1), len(lines) + 2]:
        assert f"standard input:{number}: left out: " in result.notes


@pytest.mark.parametrize(
    "fields, cron",
    [("0 15 3 * * * *", "15 3 * * *"), ("30 0 9 ? * mon-fri *", "0 9 ? * mon-fri")],
)
def test_supercronics_seven_fields_begin_with_the_second(fields: str, cron: str) -> None:
    assert crontab(f"{fields} backup\n").agents["backup"]["cron"] == cron


@pytest.mark.parametrize(
    "fields, reason",
    [
        ("*/5 * * * * * *", "more than once a minute"),
        ("0 15 3 * * * 2027", "only in some years"),
        ("0 15 3 * * *", "six fields"),
        ("0 15 3 * * MON", "six fields"),
    ],
)
def test_other_fields_beyond_five_are_left_out(fields: str, reason: str) -> None:
    result = crontab(f"{fields} backup\n0 3 * * * mon report\n", "--system")
    assert list(result.agents) == ["report"] and reason in result.notes


@pytest.mark.parametrize(
    "sleep, grace",
    [
        ("test -x /usr/bin/certbot && perl -e 'sleep int(rand(43200))' &&", "13h"),
        ("python3 -c 'import random, time; time.sleep(random.random() * 3600)' &&", "2h"),
        (r"sleep $((RANDOM \% 30))m;", "1h30m"),
        ("sleep 5m; sleep $(shuf -i 1-600 -n 1);", "1h15m"),
        ("sleep $DELAY;", None),
        (r"sleep $((RANDOM \% (3 * 3600)));", None),
    ],
)
def test_a_sleep_before_the_job_adds_to_its_grace(sleep: str, grace: str | None) -> None:
    result = crontab(f"0 */12 * * * root {sleep} certbot -q renew; sleep 9h\n")
    assert result.agents["certbot"].get("grace") == grace
    assert ("sleeps for up to" if grace else "cannot be told") in result.text + result.notes


def test_a_job_is_paged_by_debians_rules_in_the_machines_zone() -> None:
    # Only Debian's cron makes up for the 02:30 that this night skips.
    result = crontab("30 2 * * * backup\n")
    timeline = [("2027-03-13T07:30:05Z", GOOD), ("2027-03-15T00:00:00Z", WAIT)]
    assert result.downs("backup", *timeline) == ["2027-03-14T08:00:00Z"]


@pytest.mark.parametrize(
    ("flags", "zone"), [([], "Asia/Tokyo"), (["--ignore-cron-tz"], "America/New_York")]
)
def test_cron_tz_moves_the_lines_below_it_and_tz_moves_none(flags: list[str], zone: str) -> None:
    text = "TZ=UTC\n@daily aa\nCRON_TZ = 'Asia/Tokyo'\n@daily bb\nCRON_TZ=\n@daily cc\n"
    result = crontab(text, *flags)
    zones = [agent["timezone"] for agent in result.agents.values()]
    assert zones == ["America/New_York", zone, "America/New_York"]
    assert ("--ignore-cron-tz" in result.notes) == (not flags)


def test_random_delays_are_added_to_the_grace() -> None:
    agent = crontab("RANDOM_DELAY=10\n-5~25 3 * * * backup\n").agents["backup"]
    assert (agent["cron"], agent["grace"]) == ("5 3 * * *", "1h30m")


def test_what_only_other_crons_read_is_pointed_out() -> None:
    notes = crontab("0 0 L * * aa\n5/15 * * * * bb\n0 0 * * 1#2 cc\n*/5 1-9/2 * jul * dd\n").notes
    assert [f"({name}): Debian" in notes for name in ("aa", "bb", "cc", "dd")] == [1, 1, 1, 0]


def test_ids_are_distinct_and_those_in_use_stand() -> None:
    lines = ["backup a", "backup b", "backup-2", "heartwatch run backup -- x", "rig-planner", "no"]
    text = "".join(f"0 {hour} * * * {line}\n" for hour, line in enumerate([*lines, lines[3]]))
    agents = crontab(text).agents
    assert list(agents) == ["backup-3", "backup-4", "backup-2", "backup", "rig-planner", "no"]
    assert agents["backup"]["cron"] == ["0 3 * * *", "0 6 * * *"]
    assert agents["rig-planner"]["kind"] == "always-on"
    prefixed = crontab(text, "--prefix", "web1-").agents
    assert list(prefixed)[:4] == ["web1-backup", "web1-backup-3", "web1-backup-2", "backup"]


def test_the_user_field_is_known_by_place_by_root_or_by_flag(tmp_path: Path) -> None:
    line = "@daily deploy /srv/tidy.sh\n"
    assert list(crontab(line).agents) == ["deploy"]
    assert list(crontab(line, "--system").agents) == ["tidy"]
    assert list(crontab(line + "@daily root sync\n").agents) == ["tidy", "sync"]
    write(tmp_path / "cron.d", {"app": line, "app.dpkg-old": line, "cut": "@daily root sync"})
    result = imported("crontab", tmp_path / "cron.d")
    assert list(result.agents) == ["tidy", "sync"]
    assert "app.dpkg-old: left out" in result.notes
    assert "cut: its last line does not end" in result.notes


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_it_is_read_however_it_was_saved(tmp_path: Path, encoding: str, newline: str) -> None:
    path = tmp_path / "jobs"
    text = "CRON_TZ=Europe/Oslo\n# på natten\n\n  30\t2 * * MON-FRI\tbackup\n@weekly tidy\n"
    path.write_text(text)
    plain = imported("crontab", path)
    path.write_text(text, encoding, newline=newline)
    assert imported("crontab", path) == plain
    assert list(plain.agents) == ["backup", "tidy"]


def test_bad_usage_and_too_many_jobs_are_refused(tmp_path: Path) -> None:
    assert "No such file" in refused("crontab", tmp_path / "none")
    assert "not text" in refused("crontab", "/bin/sh")
    assert "--timezone: unknown" in refused("crontab", "-", "--timezone", "Mars")
    assert "--prefix" in refused("crontab", "-", "--prefix", "a/")
    assert "in parts" in refused("crontab", "-", stdin="@daily x\n" * 60_000)
