"""Somebody who follows a page from top to bottom, in a shell, with the real binary."""

import json
import re
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

import yaml

from e2e.manual.pages import TUTORIAL, blocks, fits
from harness.fake import Answer, Received
from harness.heartwatch import BINARY, ROOT, Heartwatch, environment
from harness.lab import Lab
from harness.services import ntfy
from harness.wait import eventually, free_port

TOKENS = {f"{role.upper()}_TOKEN": f"your-{role}-token" for role in ("admin", "ingest", "read")}


class Phone(ntfy.Ntfy):
    """ntfy with an app that is subscribed to `topic`."""

    topic = ntfy.TOPIC

    def take(self, request: Received) -> Answer:
        request.body = request.body.replace(self.topic.encode(), ntfy.TOPIC.encode())
        return super().take(request)

    def message(self, number: int) -> str:
        """Counted from 1."""
        return self.wait_for_texts(number)[number - 1]


class Reader:
    """Takes a page's blocks in order, and fails at the end if any is left.

    The methods that take a block are given a few of its words, so that a test says where on the page
    it is. `swaps` turns the page's addresses into the test's own. The working directory is like a
    checkout that has been built.
    """

    def __init__(self, lab: Lab, page: Path) -> None:
        self.lab = lab
        self.left = blocks(page)
        self.phone = lab.fake(Phone())
        self.server = self.new_server()
        self.swaps = {
            "https://heartwatch.example.org": self.server.url,
            "http://127.0.0.1:10042": self.server.url,
            "https://ntfy.sh": self.phone.url,
        }
        self.home = lab.new_directory("checkout")
        self.write("deploy/build", "#!/bin/sh\n").chmod(0o755)
        shutil.copy(ROOT / "deploy/run", self.home / "deploy")
        (self.home / "build").mkdir()
        (self.home / "build/heartwatch").symlink_to(BINARY)
        self.env = environment({"HEARTWATCH_URL": self.server.url, "TZ": "UTC"})

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        assert error or not self.left, f"no test covers the block at {self.left[0].place}"

    def new_server(self) -> Heartwatch:
        """An address for `serve` to listen on, and a client for it."""
        server = self.lab.prepare(token=TOKENS["ADMIN_TOKEN"])
        server.port = free_port()
        return server

    def install(self) -> None:
        """Leaves the shell and heartwatch.yaml as the tutorial does."""
        (config,) = (block.text for block in blocks(TUTORIAL) if block.language == "yaml")
        self.write("heartwatch.yaml", self.local(config))
        self.env |= TOKENS | {
            "PATH": f"{self.home}/build:{self.env['PATH']}",
            "NTFY_URL": self.phone.receiver["url"],
            "HEARTWATCH_TOKEN": TOKENS["ADMIN_TOKEN"],
        }

    def install_and_serve(self) -> None:
        self.install()
        self.serve("heartwatch serve --config heartwatch.yaml")

    def local(self, text: str) -> str:
        for theirs, ours in self.swaps.items():
            text = text.replace(theirs, ours)
        for host in re.findall(r"\w://(?:[^@/\s]*@)?([^/\s]+)", text):
            assert re.match(r"127\.0\.0\.1:(?!10042)", host), f"the test has no fake for {host}"
        return text

    def take(self, language: str, words: str) -> str:
        assert self.left, f"the page has no block with '{words}'"
        block = self.left.pop(0)
        wanted = block.language == language and words in block.text
        assert wanted, f"the test expects {language} with '{words}' at {block.place}"
        return self.local(block.text)

    def write(self, name: str, text: str) -> Path:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def shell(self, script: str, status: int = 0) -> str:
        """What a terminal would show. Variables that the script exports stay set."""
        saved = self.lab.directory / "environment"
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", f"trap 'env -0 > {saved}' EXIT\n{script}"],
            cwd=self.home,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        assert done.returncode == status, f"{script}\n{done.stdout}"
        self.env = dict(pair.split("=", 1) for pair in saved.read_text().split("\0")[:-1])
        return done.stdout

    def run(self, words: str) -> str:
        return self.shell(self.take("sh", words))

    def console(self, words: str, status: int = 0) -> str:
        """Runs each `$` line, which must print what the page shows. Returns the last output."""
        before, *steps = re.split(r"(?m)^\$ ", self.take("console", words))
        assert steps and not before
        for step in steps:
            line, sample = step.split("\n", 1)
            output = self.shell(line, status)
            assert fits(sample, output), f"$ {line}\n{output}"
        return output

    def sees(self, words: str, message: str) -> None:
        assert fits(self.take("text", words), message), message

    def save(self, name: str) -> Path:
        """A block of YAML whose first line names its file."""
        return self.write(name, self.take("yaml", f"# {name}\n"))

    def add(self, words: str = "# Add to heartwatch.yaml\n") -> None:
        with (self.home / "heartwatch.yaml").open("a") as config:
            config.write(self.take("yaml", words))
        self.shell("heartwatch check-config heartwatch.yaml")

    def serve(self, script: str, other: Heartwatch | None = None) -> None:
        """Leaves the script's last line running, as the reader's server or as `other`."""
        server = other or self.server
        *before, last = script.splitlines()
        self.shell("\n".join(before))
        if config := re.search(r"--config (\S+)", last):  # With the `listen` that the page has.
            self.shell(f"heartwatch check-config {config[1]}")
        with server.log_file.open("wb") as log:
            process = server.process = subprocess.Popen(
                ["bash", "-c", f"exec {last} --listen 127.0.0.1:{server.port}"],
                cwd=self.home,
                env=self.env,
                stdout=log,
                stderr=log,
            )

        def listening() -> bool:
            assert process.poll() is None, server.log
            return "listening on" in server.log

        eventually(listening, "heartwatch to listen", 60)
        server.await_ready()

    def interrupt(self) -> None:
        """Ctrl-C in the server's terminal."""
        assert self.server.stop(signal.SIGINT) == 0, self.server.log

    def simulate(self, *timeline: tuple[str, dict[str, Any]]) -> list[str]:
        """For waits that are too long: the messages that heartwatch.yaml gives on 5 January."""
        lines = (json.dumps({"at": f"2027-01-05T{at}:00Z"} | line) for at, line in timeline)
        self.write("timeline.jsonl", "\n".join(lines))
        printed = self.shell("heartwatch simulate --config heartwatch.yaml timeline.jsonl")
        return [
            f"{line['at'][11:16]} {line['receiver']} {line['notification']} {line['agents'][0]}"
            for line in map(json.loads, printed.splitlines())
            if line["type"] == "NOTIFICATION"
        ]

    def scrape(self) -> str:
        """Checks the page's prometheus.yml, and scrapes the server with its credentials."""
        file = self.save("prometheus.yml")
        self.write("heartwatch-read-token", TOKENS["READ_TOKEN"])
        self.shell("promtool check config prometheus.yml")
        (job,) = yaml.safe_load(file.read_text())["scrape_configs"]
        token = (self.home / job["authorization"]["credentials_file"]).read_text()
        reply = self.server.request("GET", job.get("metrics_path", "/metrics"), token=token)
        assert reply.status == 200 and job["honor_labels"]
        return reply.text
