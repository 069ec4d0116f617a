"""Debian's Prometheus and Alertmanager, on loopback."""

import json
from typing import Any
from urllib.parse import urlencode

from harness.client import request
from harness.lab import Lab
from harness.wait import free_port


class Prometheus:
    """Scrapes the ports in `targets` as job `heartwatch`. `config` is merged over that."""

    def __init__(self, lab: Lab, targets: list[int], config: dict[str, Any] | None = None) -> None:
        directory = lab.new_directory("prometheus")
        addresses = [f"127.0.0.1:{port}" for port in targets]
        settings = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "scrape_configs": [
                {"job_name": "heartwatch", "static_configs": [{"targets": addresses}]}
            ],
        }
        (directory / "config.yml").write_text(json.dumps(settings | (config or {})))
        self.port = free_port()
        arguments = [
            "prometheus",
            f"--config.file={directory / 'config.yml'}",
            f"--storage.tsdb.path={directory / 'data'}",
            f"--web.listen-address=127.0.0.1:{self.port}",
        ]
        self.process = lab.program(arguments, self.port, "/-/ready")

    def query(self, expression: str) -> list[Any]:
        reply = request(self.port, "GET", "/api/v1/query?" + urlencode({"query": expression}))
        assert reply.status == 200, reply.text
        return list(reply.json["data"]["result"])


class Alertmanager:
    """Posts each alert to `webhook` at once. `cluster` holds its --cluster.* flags, if any."""

    def __init__(
        self,
        lab: Lab,
        webhook: str,
        route: dict[str, Any] | None = None,
        cluster: tuple[str, ...] = (),
    ) -> None:
        directory = lab.new_directory("alertmanager")
        timing = {"group_by": ["..."], "group_wait": "0s", "group_interval": "1s"}
        settings = {
            "route": {"receiver": "webhook"} | timing | (route or {}),
            "receivers": [{"name": "webhook", "webhook_configs": [{"url": webhook}]}],
        }
        (directory / "config.yml").write_text(json.dumps(settings))
        self.port = free_port()
        arguments = [
            "prometheus-alertmanager",
            f"--config.file={directory / 'config.yml'}",
            f"--storage.path={directory / 'data'}",
            f"--web.listen-address=127.0.0.1:{self.port}",
            *(cluster or ["--cluster.listen-address="]),
        ]
        self.process = lab.program(arguments, self.port, "/-/ready")

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def alerts(self) -> list[Any]:
        return list(request(self.port, "GET", "/api/v2/alerts").json)
