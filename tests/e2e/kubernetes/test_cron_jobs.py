"""CronJobs, under the real CronJob and Job controllers."""

import time

import pytest

from e2e.kubernetes.stage import OnCall, Space, container, ended, running, template, waiting
from harness.lab import Lab
from harness.wait import eventually

pytestmark = pytest.mark.kubernetes


def test_it_is_declared_as_the_controller_runs_it(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab, defaults={"timezone": "Asia/Tokyo", "grace": "5m"})
    plain = space.cron_job("plain")
    zoned = space.cron_job("zoned", timeZone="Europe/Oslo", startingDeadlineSeconds=1800)
    watcher = on_call.watcher(space).start()

    def settings(agent: str) -> list[str]:
        rows = on_call.agent(agent)["settings"]
        return [rows[key]["value"] for key in ("cron", "scheduler", "timezone", "grace")]

    assert settings(plain) == ["0 0 29 2 *", "kubernetes", "UTC", "5m"]
    assert settings(zoned) == ["0 0 29 2 *", "kubernetes", "Europe/Oslo", "31m"]
    events = on_call.server.events(zoned)
    watcher.kill()
    watcher.start()
    assert on_call.server.events(zoned) == events
    space.patch("cronjob", "plain", spec={"schedule": "5 0 29 2 *"})
    eventually(lambda: settings(plain)[0] == "5 0 29 2 *", "the new schedule")


def test_a_job_is_one_run_however_many_attempts_it_takes(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    in_place = template("retry", restartPolicy="OnFailure")
    pairs = {"backoffLimit": 2, "completions": 2, "parallelism": 2}
    retry = space.cron_job("retry", job={"backoffLimit": 6, "template": in_place})
    pair = space.cron_job("pair", job=pairs)
    on_call.watcher(space).start()
    space.job("retry", "retry-1")
    space.job("pair", "pair-1")

    first, second = space.new_pods("pair", 2)
    space.end(first, 1)
    (pod,) = space.new_pods("retry")
    space.status(pod, "Running", container(waiting("CrashLoopBackOff"), restarts=4, last=ended(1)))
    time.sleep(1)
    space.end(second, 0)
    space.status(pod, "Succeeded", container(ended(0, "Completed"), restarts=5, last=ended(1)))
    space.end(space.new_pods("pair")[0], 0)

    on_call.wait_for_outcomes(retry, "succeeded")
    on_call.wait_for_outcomes(pair, "succeeded")
    on_call.stays_quiet(0)


def test_a_job_that_fails_or_cannot_start_is_one_page_that_says_why(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    agents = {
        "oom": space.cron_job("oom", failedJobsHistoryLimit=0),
        "slow": space.cron_job("slow", job={"activeDeadlineSeconds": 4}),
        "stuck": space.cron_job("stuck", {"grace": "3s"}),
        "cut": space.cron_job("cut"),
    }
    space.cron_job("excused", {"ok_exit_codes": "[0, 24]"})
    on_call.watcher(space).start()
    pods = {}
    for name in [*agents, "excused"]:
        space.job(name, f"{name}-1")
        (pods[name],) = space.new_pods(name)
        space.status(pods[name], "Pending", container(waiting("ImagePullBackOff", "no such tag")))
    space.status(pods["cut"], "Running", container(running()))
    space.delete("job", "cut-1")
    space.end(pods["oom"], 137, "OOMKilled")
    space.end(pods["excused"], 24)

    pages = on_call.messages(4)
    for name, words in {
        "oom": ["BackoffLimitExceeded", "OOMKilled", "**137**"],
        "slow": ["DeadlineExceeded", "ImagePullBackOff", "describe job slow-1"],
        "stuck": ["unable to start for 3s", "no such tag", f"describe pod {pods['stuck']}"],
        "cut": ["cut-1 was deleted before it finished"],
    }.items():
        (page,) = (page for page in pages if agents[name] in page)
        assert all(word in page for word in words), page
    on_call.stays_quiet(1, after=4)

    space.run("oom", "oom-2", 0)
    assert "RECOVERED" in on_call.messages(5)[4]


def test_the_slots_that_forbid_skips_page_nobody(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    on_call.watcher(space).start()
    agent = space.cron_job(
        "sync", {"grace": "4s"}, schedule="@every 1s", concurrencyPolicy="Forbid"
    )
    (pod,) = space.new_pods("sync")
    space.status(pod, "Running", container(running()))

    on_call.stays_quiet(7)
    assert on_call.outcomes(agent) == ["running"]
    space.delete("cronjob", "sync")
    eventually(lambda: agent not in on_call.ids(), "it to be archived")
    on_call.stays_quiet(0)


def test_a_run_past_a_chosen_max_runtime_is_overdue(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    space.cron_job("hangs", {"max_runtime": "3s"})
    on_call.watcher(space).start()
    space.job("hangs", "hangs-1")
    space.status(space.new_pods("hangs")[0], "Running", container(running()))

    (page,) = on_call.messages(1)
    assert "overdue" in page and "logs job/hangs-1" in page


def test_suspend_pauses_it_and_a_persons_pause_is_left_alone(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    agent, by_hand = space.cron_job("backup"), space.cron_job("by-hand")
    watcher = on_call.watcher(space).start()
    assert on_call.server.command("pause", by_hand, "--manual-resume").returncode == 0

    space.job("backup", "backup-1")
    space.patch("cronjob", "backup", spec={"suspend": True})
    on_call.agent(agent, state="paused")
    space.end(space.new_pods("backup")[0], 0)
    on_call.wait_for_outcomes(agent, "succeeded")
    on_call.agent(agent, state="paused")

    watcher.kill()
    space.patch("cronjob", "backup", spec={"suspend": False})
    watcher.start()
    on_call.agent(agent, state="up")
    on_call.agent(by_hand, state="paused")


def test_a_restart_reports_no_run_twice_and_loses_none(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    agent = space.cron_job("etl", {"max_failed_runs": "5"}, failedJobsHistoryLimit=9)
    space.run("etl", "history", 1)
    space.run("etl", "latest", 0)
    watcher = on_call.watcher(space).start()
    on_call.wait_for_outcomes(agent, "succeeded")
    space.job("etl", "straddles")
    on_call.wait_for_outcomes(agent, "succeeded", "running")

    watcher.kill()
    space.end(space.new_pods("etl")[0], 1)
    space.wait_until_finished("straddles")
    time.sleep(1)
    space.run("etl", "unseen", 0)
    for _ in range(2):
        watcher.start()
        on_call.wait_for_outcomes(agent, "succeeded", "failed", "succeeded")
        time.sleep(0.3)
        watcher.kill()

    # Only the CronJob's status still shows this one.
    space.patch("cronjob", "etl", spec={"successfulJobsHistoryLimit": 0})
    space.job("etl", "cleared")
    space.end(space.new_pods("etl")[0], 0)
    path = space.path("job", "cleared")
    eventually(lambda: space.cluster.request("GET", path)[0] == 404, "the Job to be cleared away")
    watcher.start()
    on_call.wait_for_outcomes(agent, "succeeded", "failed", "succeeded", "succeeded")
    on_call.stays_quiet(0)


def test_a_failure_that_was_cleared_away_unseen_is_paged_once(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab)
    watcher = on_call.watcher(space).start()
    watcher.kill()
    agent = space.cron_job("etl", schedule="@every 2s", failedJobsHistoryLimit=0)
    space.new_pods("etl")
    space.patch("cronjob", "etl", spec={"schedule": "0 0 29 2 *"})
    for pod in space.new_pods("etl"):
        space.end(pod, 1)
    eventually(lambda: not space.cluster.call("GET", space.path("job"))["items"], "no Job")
    path = space.path("cronjob", "etl")
    eventually(lambda: "active" not in space.cluster.call("GET", path)["status"], "its status")

    for _ in range(2):
        watcher.start().kill()
    assert "it left no success" in on_call.messages(1)[0]
    assert on_call.outcomes(agent) == ["failed"]


def test_a_job_that_reports_by_itself_gets_the_reason_and_no_run(lab: Lab, space: Space) -> None:
    on_call = OnCall(lab, agents=[{"id": "backup", "interval": "1d"}])
    space.cron_job("backup", {"agent": "backup"})
    on_call.watcher(space).start()
    space.job("backup", "backup-1")
    space.status(space.new_pods("backup")[0], "Pending", container(waiting("ImagePullBackOff")))

    eventually(lambda: "ImagePullBackOff" in str(on_call.agent("backup")["message"]), "the reason")
    on_call.agent("backup", lastHeartbeatAt=None, openRuns=0)
