"""deploy/heartwatch-watchdog, run as cron would run it."""

import os
import subprocess
import time

import pytest

from e2e.deploy.shipped import DEPLOY
from harness.fake import Answer, Fake
from harness.heartwatch import environment
from harness.lab import Lab
from harness.services.discord import WEBHOOK, Discord
from harness.services.slack import SlackWebhook
from harness.wait import eventually


class Watchdog:
    def __init__(self, lab: Lab) -> None:
        self.webhook = lab.fake(Fake())
        directory = lab.new_directory("watchdog")
        self.packet, self.url_file, self.state = (directory / n for n in ("self.json", "url", "s"))
        self.url_file.write_text(f"{self.webhook.url}/the-secret\n")

    def age_packet(self, seconds: int) -> None:
        self.packet.touch()
        os.utime(self.packet, (time.time() - seconds,) * 2)

    def run(self) -> subprocess.CompletedProcess[str]:
        arguments = [DEPLOY / "heartwatch-watchdog", self.packet, self.url_file, self.state]
        return subprocess.run(arguments, env=environment(), capture_output=True, text=True)

    def check(self) -> str:
        """The sign that each message so far began with. cron would mail any output."""
        done = self.run()
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        return "".join(message.json["text"][0] for message in self.webhook.taken)


@pytest.fixture
def watchdog(lab: Lab) -> Watchdog:
    return Watchdog(lab)


def test_each_outage_pages_once_and_recovers_once(watchdog: Watchdog) -> None:
    for age, told in [(240, ""), (301, "🔴"), (900, "🔴"), (0, "🔴✅"), (0, "🔴✅"), (301, "🔴✅🔴")]:
        watchdog.age_packet(age)
        assert watchdog.check() == told


def test_a_missing_file_pages_until_heartwatch_writes_it(lab: Lab, watchdog: Watchdog) -> None:
    assert watchdog.check() == "🔴"
    lab.serve({"self": {"packet_file": str(watchdog.packet)}})
    eventually(watchdog.packet.exists, "the packet file")
    assert watchdog.check() == "🔴✅"


def test_slack_and_discord_both_take_the_page(lab: Lab, watchdog: Watchdog) -> None:
    slack, discord = lab.fake(SlackWebhook()), lab.fake(Discord())
    urls = [slack.receiver["url"], f"{discord.url}/api/v10/{WEBHOOK}?wait=true"]

    for service, url in zip([slack, discord], urls):
        watchdog.url_file.write_text(url)
        assert watchdog.run().returncode == 0
        (text,) = service.texts
        assert "no heartbeat for 5 minutes" in text
        watchdog.state.unlink()


def test_a_page_that_was_not_taken_is_sent_again(watchdog: Watchdog) -> None:
    watchdog.webhook.script = lambda _: Answer(503)
    failed = watchdog.run()
    assert failed.returncode != 0 and "503" in failed.stderr and "the-secret" not in failed.stderr

    watchdog.webhook.script = lambda _: None
    assert watchdog.check() == "🔴"


def test_a_missing_url_is_reported_before_it_is_needed(watchdog: Watchdog) -> None:
    watchdog.age_packet(0)
    watchdog.url_file.unlink()
    failed = watchdog.run()
    assert failed.returncode != 0 and str(watchdog.url_file) in failed.stderr
