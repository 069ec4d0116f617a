"""A real API server, etcd and controller manager on loopback, and `heartwatch kubernetes`.

There is no kubelet or scheduler, so tests write the statuses of Pods themselves.
"""

import http.client
import json
import signal
import ssl
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from harness.heartwatch import BINARY, ROOT, Heartwatch, environment
from harness.lab import Lab
from harness.wait import eventually, free_port

MANIFESTS = ROOT / "deploy/kubernetes"
ADMIN_TOKEN = "the-cluster-admin"
CONTROLLERS = (
    "cronjob,daemonset,deployment,garbagecollector,job,nodelifecycle,replicaset,statefulset"
)


class ControlPlane(ExitStack):
    def __init__(self, directory: Path) -> None:
        super().__init__()
        self.directory = directory
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.ca_file = directory / "apiserver.crt"
        self.token_file = directory / "watcher-token"  # Under the role that is shipped.
        self._kubeconfig = directory / "kubeconfig"

    def start(self) -> "ControlPlane":
        here, etcd = self.directory, f"http://127.0.0.1:{free_port()}"
        peer = f"http://127.0.0.1:{free_port()}"
        key = here / "accounts.key"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        (here / "tokens.csv").write_text(f"{ADMIN_TOKEN},admin,admin,system:masters\n")
        self._run(
            f"""etcd --data-dir={here}/etcd --unsafe-no-fsync --listen-client-urls={etcd}
            --advertise-client-urls={etcd} --listen-peer-urls={peer}
            --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"""
        )
        self.api_server = self._run(
            f"""kube-apiserver --etcd-servers={etcd} --bind-address=127.0.0.1
            --advertise-address=127.0.0.1 --secure-port={self.port} --cert-dir={here}
            --endpoint-reconciler-type=none --service-cluster-ip-range=127.77.0.0/16
            --token-auth-file={here}/tokens.csv --authorization-mode=RBAC
            --service-account-key-file={key} --service-account-signing-key-file={key}
            --service-account-issuer={self.url} --disable-admission-plugins=ServiceAccount"""
        )

        def ready() -> bool:
            assert self.api_server.poll() is None, (here / "kube-apiserver.log").read_text()
            try:
                return self.request("GET", "/readyz")[0] == 200
            except OSError:
                return False

        eventually(ready, "the API server to be ready", 300)
        cluster = {"server": self.url, "certificate-authority": str(self.ca_file)}
        config = {
            "clusters": [{"name": "it", "cluster": cluster}],
            "users": [{"name": "it", "user": {"token": ADMIN_TOKEN}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
            "current-context": "it",
        }
        self._kubeconfig.write_text(json.dumps(config))
        self._run(
            f"""kube-controller-manager --kubeconfig={self._kubeconfig} --secure-port=0
            --leader-elect=false --controllers={CONTROLLERS} --kube-api-qps=200
            --node-monitor-period=500ms --node-monitor-grace-period=5s"""
        )
        self.kubectl("apply", "-f", MANIFESTS / "watcher-role.yaml")
        self.token_file.write_text(self.kubectl("create", "token", "heartwatch-kubernetes"))
        return self

    def _run(self, line: str) -> subprocess.Popen[bytes]:
        arguments = line.split()
        with (self.directory / f"{arguments[0]}.log").open("wb") as log:
            process = subprocess.Popen(arguments, env=environment(), stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def kubectl(self, *arguments: object) -> str:
        own = [f"--kubeconfig={self._kubeconfig}", f"--cache-dir={self.directory}/cache"]
        done = subprocess.run(
            ["kubectl", *own, *map(str, arguments)],
            env=environment(),
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def request(self, method: str, path: str, body: object = None) -> tuple[int, bytes]:
        trust = ssl.create_default_context(cafile=self.ca_file)
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}", "Content-Type": kind}
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=trust)
        with closing(connection):
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read()

    def call(self, method: str, path: str, body: object = None) -> Any:
        status, answer = self.request(method, path, body)
        assert status < 300, answer
        return json.loads(answer)

    @property
    def flags(self) -> list[object]:
        return [
            "--server",
            self.url,
            "--kube-token-file",
            self.token_file,
            "--ca-file",
            self.ca_file,
        ]


class Watcher:
    """`heartwatch kubernetes`. If it is running at the end of the test, it must stop cleanly."""

    def __init__(
        self, lab: Lab, server: Heartwatch, *flags: object, env: dict[str, str] | None = None
    ) -> None:
        self._arguments = [
            str(word) for word in (BINARY, "kubernetes", "--url", server.url, *flags)
        ]
        self._env = environment({"HEARTWATCH_TOKEN": server.token or ""} | (env or {}))
        self._log_file = lab.new_directory("watcher") / "log"
        self.process: subprocess.Popen[bytes] | None = None
        lab.callback(self.stop)

    def launch(self) -> "Watcher":
        with self._log_file.open("wb") as log:
            self.process = subprocess.Popen(self._arguments, env=self._env, stdout=log, stderr=log)
        return self

    def start(self) -> "Watcher":
        """Returns once it has reported all that there is."""
        self.launch().wait_for_line("in step as")
        return self

    def wait_for_line(self, text: str, seconds: float = 60) -> None:
        def logged() -> bool:
            assert self.process and self.process.poll() is None, self.log
            return text in self.log

        eventually(logged, f"the watcher to log '{text}'", seconds)

    def stop(self, number: int = signal.SIGTERM) -> None:
        if process := self.process:
            self.process = None
            process.send_signal(number)
            assert process.wait(60) == (0 if number == signal.SIGTERM else -number), self.log

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    @property
    def log(self) -> str:
        return self._log_file.read_text()
