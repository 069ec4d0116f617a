"""Instances that share a database, each by a link of its own, and HAProxy in front of them."""

import signal
from pathlib import Path
from typing import Any

from e2e.deploy.shipped import DEPLOY, localised, sbin
from e2e.faults.watch import Pager
from harness.heartwatch import Heartwatch
from harness.lab import Lab
from harness.link import Link
from harness.postgres import Postgres, url_of
from harness.wait import eventually, free_port

TOKEN = "admin-token"


class Cluster:
    """Its first instance leads at the start. `standby` is a second host in each one's URL."""

    def __init__(
        self,
        /,
        lab: Lab,
        postgres: Postgres,
        standby: Postgres | None = None,
        size: int = 2,
        **settings: Any,
    ) -> None:
        self.lab = lab
        self._postgres = postgres
        self.database = postgres.new_database()
        self.pager = lab.fake(Pager())
        self.config = self.pager.config(**settings)
        self.links: dict[Heartwatch, Link] = {}
        self._standbys = [standby.port] if standby else []
        self.instances = [self.prepare().start().await_ready() for _ in range(size)]

    def prepare(self) -> Heartwatch:
        link = self.lab.enter_context(Link(self._postgres.port))
        url = url_of(self.database, link.port, *self._standbys)
        env = {"HEARTWATCH_DATABASE_URL": url, "HEARTWATCH_ADMIN_TOKEN": TOKEN}
        instance = self.lab.prepare(self.config, env, TOKEN)
        self.links[instance] = link
        return instance

    def with_a_copy(self) -> Heartwatch:
        """A new follower, once it has copied the store."""
        follower = self.prepare().start().await_ready()
        query = """SELECT 1 FROM heartwatch.members WHERE status LIKE '%"remembers":true%'"""
        eventually(lambda: self._postgres.sql(query, self.database), "its copy")
        return follower

    def lose_primary(self) -> None:
        """libpq goes on to the next host if one refuses, but not if it hangs up."""
        self._postgres.stop(signal.SIGQUIT)
        for link in self.links.values():
            link.close()

    def leader(self) -> Heartwatch:
        def only() -> Heartwatch | None:
            leading = [each for each in self.instances if each.process and each.leads]
            return leading[0] if len(leading) == 1 else None

        return eventually(only, "one leader", 60)


def admin(server: Heartwatch, path: str, body: object = None, method: str = "POST") -> Any:
    reply = server.request(method, path, body, TOKEN)
    assert reply.status in (200, 201), reply.text
    return reply.json


def offer(server: Heartwatch, agent: str, **fields: object) -> int:
    """A heartbeat that may be refused."""
    return server.request("POST", "/api/heartbeats", fields | {"agent_id": agent}, TOKEN).status


def insist(server: Heartwatch, agent: str, **fields: object) -> None:
    eventually(lambda: offer(server, agent, **fields) == 200, f"a 200 for {agent}", 60)


def await_log(server: Heartwatch, text: str) -> None:
    eventually(lambda: text in server.log, f"'{text}' in the log", 60)


def appending(file: Path, before: str = ":") -> list[str]:
    """A command that adds its agent's id to the file."""
    file.touch()
    return ["sh", "-c", f'{before}; echo "$1" >> "$0"', str(file), "{agent}"]


def balanced(lab: Lab, first: Heartwatch, second: Heartwatch) -> Heartwatch:
    """Real HAProxy with the shipped file, less its TLS. Use the result as a client only."""
    front = Heartwatch(lab.new_directory("haproxy"), token=TOKEN)
    front.port = free_port()
    file = front.directory / "haproxy.cfg"
    places: dict[str, object] = {
        ":443 ssl crt /etc/ssl/heartwatch/key-and-chain.pem": f"127.0.0.1:{front.port}",
        "192.0.2.11:10042": f"127.0.0.1:{first.port}",
        "192.0.2.12:10042": f"127.0.0.1:{second.port}",
    }
    file.write_text(localised(DEPLOY / "haproxy" / "haproxy.cfg", places))
    lab.program([sbin("haproxy"), "-db", "-n", "500", "-f", str(file)], front.port, "/-/ready")
    return front
