"""A loopback HTTP server that records what it is sent. Fakes of real services build on it."""

import json
import socket
import ssl
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from harness.wait import eventually


@dataclass
class Received:
    method: str
    path: str
    headers: Message
    body: bytes
    at: float  # On time.monotonic().
    status: int = 0  # What it was answered.

    @property
    def json(self) -> Any:
        return json.loads(self.body.decode())


@dataclass
class Answer:
    status: int = 200
    body: object = ""  # Text and bytes as they are, and anything else as JSON.
    headers: dict[str, str] = field(default_factory=dict)

    def content(self) -> bytes:
        if isinstance(self.body, bytes):
            return self.body
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()


class Fake:
    """Takes everything, as a webhook would, unless `answer` is overridden or `script` is set."""

    def __init__(self) -> None:
        self.requests: list[Received] = []
        # Has the first say on each request; None leaves it to `answer`.
        self.script: Callable[[Received], Answer | None] = lambda _: None
        # Bound and not listening, so that no other test is given the port while this is stopped.
        holder = socket.socket()
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        weakref.finalize(self, holder.close)
        self.port = int(holder.getsockname()[1])
        self.tls: ssl.SSLContext | None = None
        self._server: ThreadingHTTPServer | None = None

    def answer(self, request: Received) -> Answer:
        return Answer()

    def start(self) -> None:
        """Starting again after `stop` takes the same port."""
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def handle_request(self) -> None:
                length = int(self.headers.get("Content-Length", 0))
                body = self.rfile.read(length)
                if len(body) < length:
                    return  # The sender was killed.
                request = Received(self.command, self.path, self.headers, body, time.monotonic())
                answer = fake.script(request) or fake.answer(request)
                request.status = answer.status
                fake.requests.append(request)
                content = answer.content()
                self.send_response(answer.status)
                for name, value in answer.headers.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(content)))
                with suppress(ConnectionError):
                    self.end_headers()
                    self.wfile.write(content)

            do_GET = do_POST = do_PUT = handle_request

            def log_message(self, format: str, *args: Any) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", self.port), Handler)
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self) -> None:
        """Connections are refused from now on."""
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    @property
    def url(self) -> str:
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}"

    @property
    def taken(self) -> list[Received]:
        return [request for request in self.requests if request.status < 300]

    def wait_for(self, count: int, seconds: float = 30) -> list[Received]:
        """All that it has taken, once that is at least `count`."""
        try:
            eventually(lambda: len(self.taken) >= count, f"{count} messages", seconds)
        except AssertionError as error:
            last = [request.body[:300] for request in self.taken[-10:]]
            raise AssertionError(f"{error}, and took {len(self.taken)}, ending in {last}") from None
        return self.taken
