"""Real nginx with the shipped files, and a client that verifies its certificate."""

import http.client
import ssl
from functools import partial
from pathlib import Path

from e2e.deploy.shipped import DEPLOY, localised, run, sbin
from harness.client import Reply
from harness.lab import Lab
from harness.people import SECRET
from harness.wait import free_port

MAIN = """
daemon off;
master_process off;
pid {directory}/pid;
error_log {directory}/main.log info;
events {{ worker_connections {connections}; }}
http {{
    access_log {directory}/main.log;
    {temporary_paths}
    server {{ listen 127.0.0.1:{ready_port}; return 200; }}
    include {directory}/*.site;
}}
"""


class Nginx:
    """tls.conf in front of one port, or sign-in.conf if it is given that of oauth2-proxy."""

    def __init__(
        self, lab: Lab, backend: int, oauth2_proxy: int | None = None, connections: int = 512
    ) -> None:
        self.directory = directory = lab.new_directory("nginx")
        self.port = free_port()
        self.certificate = self._make_certificate()
        places: dict[str, object] = {
            "127.0.0.1:10042": f"127.0.0.1:{backend}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/ssl/heartwatch": directory,
            "/var/log/nginx": directory,
        }
        if oauth2_proxy:
            (directory / "secret").write_text(f'default "Bearer {SECRET}";\n')
            places["/etc/nginx/heartwatch-secret"] = directory / "secret"
            places["127.0.0.1:4180"] = f"127.0.0.1:{oauth2_proxy}"
        site = DEPLOY / "nginx" / ("sign-in.conf" if oauth2_proxy else "tls.conf")
        (directory / "heartwatch.site").write_text(localised(site, places))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = " ".join(f"{kind}_temp_path {directory}/{kind};" for kind in kinds)
        ready_port = free_port()
        main = directory / "nginx.conf"
        main.write_text(
            MAIN.format(
                directory=directory,
                temporary_paths=paths,
                ready_port=ready_port,
                connections=connections,
            )
        )
        self._launch = partial(lab.program, [sbin("nginx"), "-c", str(main)], ready_port, "/")
        self.start()

    def start(self) -> None:
        self._process = self._launch()

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()

    def _make_certificate(self) -> Path:
        path = self.directory / "fullchain.pem"
        flags = "-x509 -noenc -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        flags += " -newkey ec -pkeyopt ec_paramgen_curve:P-256"  # Chromium takes no Ed25519.
        run("openssl", "req", *flags.split(), "-keyout", self.directory / "key.pem", "-out", path)
        return path

    @property
    def url(self) -> str:
        return f"https://127.0.0.1:{self.port}"

    @property
    def logs(self) -> str:
        return "".join(path.read_text() for path in self.directory.glob("*.log"))

    def request(
        self, method: str, path: str, body: bytes | None = None, token: str = "", **headers: str
    ) -> Reply:
        trust = ssl.create_default_context(cafile=self.certificate)
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=trust)
        if token:
            headers["Authorization"] = f"Bearer {token}"
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()
