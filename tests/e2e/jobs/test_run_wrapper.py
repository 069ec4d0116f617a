"""`heartwatch run` reports a job and changes nothing about it."""

import fcntl
import os
import signal
import socket
import struct
import subprocess
import termios
from pathlib import Path
from subprocess import PIPE
from typing import IO

import pytest

from harness.fake import Fake
from harness.heartwatch import BINARY, Heartwatch, command, environment
from harness.lab import Lab
from harness.wait import eventually


@pytest.fixture
def server(lab: Lab) -> Heartwatch:
    return lab.serve()


@pytest.fixture
def closed_url(lab: Lab) -> str:
    """A port that is ours, and refuses connections."""
    closed = lab.enter_context(socket.socket())
    closed.bind(("127.0.0.1", 0))
    return f"http://127.0.0.1:{closed.getsockname()[1]}"


def start(
    lab: Lab, url: str, script: str, stdout: int = PIPE, stderr: int = PIPE
) -> subprocess.Popen[bytes]:
    wrapper = subprocess.Popen(
        [BINARY, "run", "job", "--url", url, "--", "sh", "-c", script],
        env=environment(),
        stdin=PIPE,
        stdout=stdout,
        stderr=stderr,
    )
    lab.enter_context(wrapper)
    lab.callback(wrapper.kill)
    return wrapper


def pipe(stream: IO[bytes] | None) -> IO[bytes]:
    assert stream
    return stream


def wait_for_open_run(server: Heartwatch) -> None:
    eventually(lambda: '"openRuns":1' in server.request("GET", "/api/agents/job").text, "the start")


def test_streams_and_exit_code_pass_through_and_are_reported(lab: Lab, server: Heartwatch) -> None:
    wrapper = start(lab, server.url, "echo complaint >&2; cat; exit 7")
    wait_for_open_run(server)
    data = bytes(range(256)) * 4096 + b"\nthe end"
    assert wrapper.communicate(data, 60) == (data, b"complaint\n")
    job = server.agent("job")
    assert (wrapper.returncode, job["lastExitCode"], job["openRuns"]) == (7, 7, 0)
    assert (job["alert"]["reason"], job["output"].endswith("the end")) == ("failed", True)
    assert job["lastRunSeconds"] is not None


def test_a_good_run_is_silent_and_ends_the_alert(server: Heartwatch) -> None:
    for program, code in (("false", 1), ("true", 0)):
        done = server.command("run", "job", "--", program)
        assert (done.returncode, done.stdout, done.stderr) == (code, "", "")
    assert [event["type"] for event in server.events()] == ["AGENT_DOWN", "AGENT_RECOVERED"]


def test_arguments_reach_the_job_untouched(server: Heartwatch) -> None:
    arguments = ["", "a b", "--", "--help", "--url", "status", "{}", "++", "[a,b]", "[0-9]", "[]"]
    done = server.command("run", "backup", "--", "printf", r"%s\n", *arguments)
    assert done.stdout.splitlines() == arguments


def test_merged_streams_keep_their_order(lab: Lab, server: Heartwatch) -> None:
    script = "for n in $(seq 200); do echo $n; echo $n >&2; done"
    output, _ = start(lab, server.url, script, stderr=subprocess.STDOUT).communicate(timeout=60)
    assert list(map(int, output.split())) == sorted(list(range(1, 201)) * 2)


def test_a_terminal_stays_a_terminal(lab: Lab, server: Heartwatch) -> None:
    ends = os.openpty()
    for end in ends:
        lab.callback(os.close, end)
    assert start(lab, server.url, "test -t 1", stdout=ends[1]).wait(60) == 0


def test_output_that_cannot_be_written_fails_the_run(lab: Lab, server: Heartwatch) -> None:
    with open("/dev/full", "wb") as full_disk:
        assert start(lab, server.url, "echo dump", stdout=full_disk.fileno()).wait(60) != 0
    assert server.agent("job")["failedRuns"] == 1


def test_a_reader_that_leaves_ends_the_job_as_it_would_anyway(lab: Lab, server: Heartwatch) -> None:
    wrapper = start(lab, server.url, "exec yes")
    pipe(wrapper.stdout).close()
    assert wrapper.wait(60) == -signal.SIGPIPE


def test_death_by_signal_is_passed_on_and_reported(server: Heartwatch) -> None:
    done = server.command("run", "job", "--", "sh", "-c", "kill -KILL $$")
    assert (done.returncode, server.agent("job")["lastExitCode"]) == (-signal.SIGKILL, 137)


@pytest.mark.parametrize("name", ["TERM", "USR1", "USR2"])
def test_signals_are_forwarded(lab: Lab, server: Heartwatch, name: str) -> None:
    script = f"trap 'exit 42' {name}; echo ready; for n in $(seq 1200); do sleep 0.05; done"
    wrapper = start(lab, server.url, script)
    pipe(wrapper.stdout).readline()
    wrapper.send_signal(signal.Signals[f"SIG{name}"])
    assert (wrapper.wait(60), server.agent("job")["lastExitCode"]) == (42, 42)


def test_a_job_can_be_stopped_while_its_reader_is_stalled(lab: Lab, server: Heartwatch) -> None:
    wrapper = start(lab, server.url, "exec yes")
    unread = pipe(wrapper.stdout)

    def full() -> bool:
        [waiting] = struct.unpack("i", fcntl.ioctl(unread, termios.FIONREAD, bytes(4)))
        return bool(waiting > fcntl.fcntl(unread, fcntl.F_GETPIPE_SZ) / 2)

    eventually(full, "the pipe to fill")
    wrapper.terminate()
    assert wrapper.wait(30) == -signal.SIGTERM


@pytest.mark.parametrize(("name", "code"), [("missing", 127), ("not-executable", 126)])
def test_a_program_that_cannot_start_is_a_failed_run(
    server: Heartwatch, tmp_path: Path, name: str, code: int
) -> None:
    (tmp_path / "not-executable").touch()
    done = server.command("run", "job", "--", tmp_path / name)
    job = server.agent("job")
    assert (done.returncode, job["lastExitCode"]) == (code, code)
    assert name in done.stderr and name in job["output"]


def test_a_background_child_is_neither_awaited_nor_cut_off(lab: Lab, server: Heartwatch) -> None:
    wrapper = start(lab, server.url, "exec 3<&0; cat <&3 & echo early")
    assert (wrapper.wait(60), server.agent("job")["lastExitCode"]) == (0, 0)
    assert wrapper.communicate(b"late\n", 60) == (b"early\nlate\n", b"")


def test_the_job_runs_alike_when_heartwatch_is_unreachable(closed_url: str) -> None:
    flags = ("--url", closed_url, "--retry-for", "300ms")
    job = ("--", "sh", "-c", "echo out; echo err >&2; exit 3")
    done = command("run", "job", *flags, *job)
    assert (done.returncode, done.stdout, done.stderr) == (3, "out\n", "err\n")
    assert "was not reported" in command("run", "job", "--verbose", *flags, *job).stderr


def test_the_job_runs_alike_when_its_report_is_refused_and_says_so(server: Heartwatch) -> None:
    done = server.command("run", "not/an/id", "--", "echo", "out")
    assert (done.returncode, done.stdout) == (0, "out\n")
    [line] = done.stderr.splitlines()
    assert "was refused" in line and "must not contain a slash" in line


def test_the_rest_of_a_pipeline_does_not_wait_for_the_retries(lab: Lab, closed_url: str) -> None:
    wrapper = start(lab, closed_url, "echo out; exit 3")
    reader = subprocess.run(["cat"], stdin=wrapper.stdout, stdout=PIPE, check=True, timeout=30)
    assert (reader.stdout, wrapper.poll()) == (b"out\n", None)
    wrapper.terminate()
    assert wrapper.wait(60) == 3


def test_a_restart_of_heartwatch_loses_no_report(lab: Lab, server: Heartwatch) -> None:
    wrapper = start(lab, server.url, "read -r line; echo ending; exit 3")
    wait_for_open_run(server)
    server.kill()
    pipe(wrapper.stdin).close()
    pipe(wrapper.stdout).readline()
    server.start()
    assert wrapper.wait(60) == 3
    job = server.agent("job")
    assert (job["openRuns"], job["failedRuns"], job["output"].strip()) == (0, 1, "ending")


@pytest.mark.parametrize("include_output", [False, True])
def test_output_reaches_a_receiver_only_if_asked(lab: Lab, include_output: bool) -> None:
    hook = lab.fake(Fake())
    server = lab.serve(
        {
            "defaults": {"include_output": True} if include_output else {},
            "receivers": {"hook": {"type": "webhook", "url": hook.url}},
        }
    )
    server.command("run", "job", "--", "sh", "-c", "echo private words; exit 3")
    page = hook.wait_for(1)[0].body.decode()
    assert ("exit code **3**" in page, "private words" in page) == (True, include_output)
