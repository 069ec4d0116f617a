"""The Debian package, `cmake --install` and a fresh clone. Nothing is installed on the machine."""

import re
import subprocess
from pathlib import Path

import pytest

from e2e.deploy.shipped import DEPLOY, localised, run
from harness import heartwatch
from harness.fake import Fake
from harness.heartwatch import BINARY, ROOT
from harness.lab import Lab

UNIT = "lib/systemd/system/heartwatch.service"


@pytest.fixture(scope="module")
def package(tmp_path_factory: pytest.TempPathFactory) -> Path:
    directory = tmp_path_factory.mktemp("package")
    run("cpack", "--config", BINARY.parent / "CPackConfig.cmake", "-B", directory, cwd=directory)
    (built,) = directory.glob("*.deb")
    return built


def check_installation(lab: Lab, prefix: Path, config_file: Path) -> None:
    """It has everything, and with the shipped configuration it pages and recovers."""
    shared = prefix / "share/heartwatch"
    for pattern in ("rules/*.yml", "dashboards/*.json"):
        wanted = {path.name: path.read_text() for path in ROOT.glob(pattern)}
        assert {path.name: path.read_text() for path in shared.glob(pattern)} == wanted
    assert (prefix / UNIT).is_file() and (prefix / "bin/heartwatch-watchdog").is_file()
    assert (prefix / "share/doc/heartwatch/docs/reference/prometheus.md").is_file()
    assert "--data-dir" in run("man", "--manpath", prefix / "share/man", "heartwatch")
    for shell, file in [
        ("bash", "bash-completion/completions/heartwatch"),
        ("zsh", "zsh/vendor-completions/_heartwatch"),
    ]:
        assert (prefix / "share" / file).read_text() == run(BINARY, "completion", shell)

    discord = lab.fake(Fake())
    state = lab.new_directory("state")
    config = localised(config_file, {"/var/lib/heartwatch": state})
    env = {"DISCORD_ADMIN_WEBHOOK_URL": discord.url, "AGENT_DOWN_THRESHOLD_SECONDS": "1"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(heartwatch, "BINARY", prefix / "bin/heartwatch")
        patch.chdir(state)
        server = lab.serve(config, env)
    server.beat("etl")
    assert "Agent DOWN" in discord.wait_for(1)[0].json["content"]
    assert server.metrics()['heartwatch_alert_firing{agent="etl",reason="heartbeat-stale"}'] == 1
    server.beat("etl")
    assert "Agent RECOVERED" in discord.wait_for(2)[1].json["content"]
    assert "<html" in server.get("/").text


def install_and_check(lab: Lab, build: Path) -> None:
    staged = lab.new_directory("staged")
    run("env", f"DESTDIR={staged}", "cmake", "--install", build, "--prefix", "/opt/heartwatch")
    assert [path.name for path in staged.iterdir()] == ["opt"]
    prefix = staged / "opt/heartwatch"
    check_installation(lab, prefix, prefix / "share/heartwatch/examples/heartwatch.yaml")


def test_the_unpacked_package_runs_the_main_job(lab: Lab, package: Path) -> None:
    root = lab.new_directory("root")
    run("dpkg-deb", "--raw-extract", package, root)

    check_installation(lab, root / "usr", root / "etc/heartwatch/heartwatch.yaml")
    in_etc = {f"/{path.relative_to(root)}" for path in (root / "etc/heartwatch").iterdir()}
    assert set((root / "DEBIAN/conffiles").read_text().split()) == in_etc
    assert (root / "etc/heartwatch/environment").stat().st_mode & 0o777 == 0o600


def test_the_package_depends_on_every_library_that_the_program_links(package: Path) -> None:
    depends = run("dpkg-deb", "--field", package, "Depends")
    named = {clause.split()[0] for clause in depends.split(",")}
    libraries = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", BINARY))

    assert libraries and {"tzdata", "ca-certificates"} <= named
    patterns = (f"*-linux-*/{name}" for name in libraries)
    for line in run("dpkg-query", "--search", *patterns).splitlines():
        # A library may ask to be named with a suffix for its ABI.
        assert any(name.startswith(line.split(":")[0]) for name in named), line


def test_cmake_install_runs_the_main_job(lab: Lab) -> None:
    install_and_check(lab, BINARY.parent)


@pytest.mark.clone
def test_a_fresh_clone_builds_installs_and_runs_the_main_job(lab: Lab) -> None:
    clone = lab.new_directory("clone")
    run("git", "clone", ROOT.as_uri(), clone)
    run(clone / "deploy/build")
    install_and_check(lab, clone / "build")


def test_systemd_accepts_the_unit(tmp_path: Path) -> None:
    unit = tmp_path / "heartwatch.service"
    unit.write_text(localised(DEPLOY / "systemd" / unit.name, {"=heartwatch ": f"={BINARY} "}))

    verify = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)

    # A setting that systemd does not know is only remarked on.
    assert verify.returncode == 0 and unit.name not in verify.stderr, verify.stderr
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
