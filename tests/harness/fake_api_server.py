"""A Kubernetes API server that does on request what a real one does rarely, or at great cost."""

import json
import queue
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from harness.fake import Answer
from harness.lab import Lab


def line_of(kind: str, item: Any) -> bytes:
    return json.dumps({"type": kind, "object": item}).encode() + b"\n"


class FakeApiServer:
    """Each mapping is by resource, such as "pods"."""

    def __init__(self, lab: Lab) -> None:
        self.uid = "one-cluster"
        self.items: dict[str, list[Any]] = defaultdict(list)
        self.answers: dict[str, list[Answer]] = defaultdict(list)  # In place of the next ones.
        self.requests: dict[str, list[dict[str, str]]] = defaultdict(list)  # Query, and "token".
        # What a watch is sent, piece by piece. An empty piece ends it.
        self.streams: dict[str, queue.Queue[bytes]] = defaultdict(queue.Queue)
        # Says which requests get a 429. Asking again before its Retry-After is noted.
        self.throttles: Callable[[str, dict[str, str]], bool] = lambda resource, query: False
        self.impatient: list[str] = []
        self._throttled_until: dict[str, float] = defaultdict(float)
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                url = urlsplit(self.path)
                resource, query = url.path.split("/")[-1], dict(parse_qsl(url.query))
                fake.requests[resource].append(query | {"token": self.headers["Authorization"]})
                answer = fake._answer(resource, query)
                with suppress(ConnectionError):
                    self.send_response(answer.status if answer else 200)
                    for name, value in answer.headers.items() if answer else ():
                        self.send_header(name, value)
                    self.end_headers()
                    if answer:
                        self.wfile.write(json.dumps(answer.body).encode())
                    while not answer and (piece := fake.streams[resource].get()):
                        self.wfile.write(piece)

            def log_message(self, format: str, *args: Any) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        lab.callback(server.server_close)
        lab.callback(server.shutdown)

    def _answer(self, resource: str, query: dict[str, str]) -> Answer | None:
        if time.monotonic() < self._throttled_until[resource]:
            self.impatient.append(resource)
        if self.throttles(resource, query):
            self._throttled_until[resource] = time.monotonic() + 1
            status = {"kind": "Status", "code": 429, "message": "Too many requests"}
            return Answer(429, status, {"Retry-After": "1"})
        if self.answers[resource]:
            return self.answers[resource].pop(0)
        if resource == "kube-system":
            return Answer(200, {"metadata": {"uid": self.uid}})
        if "watch" in query:
            return None
        first = int(query.get("continue", 0))
        end, items = first + int(query["limit"]), self.items[resource]
        metadata = {"resourceVersion": "7", "continue": str(end) if end < len(items) else ""}
        return Answer(200, {"kind": "List", "metadata": metadata, "items": items[first:end]})
