"""What ordinary clients send either works, or gets an answer that names the cause."""

import gzip
import json
import socket
import zlib
from http.client import HTTPResponse

import pytest

from harness.heartwatch import Heartwatch
from harness.lab import Lab

PACKET = b'{"agent_id": "etl"}'
GZIP = {"Content-Encoding": "gzip"}


def post(target: str = "/api/heartbeats", headers: bytes = b"", body: bytes = PACKET) -> bytes:
    head = f"POST {target} HTTP/1.1\r\nHost: 127.0.0.1\r\n".encode() + headers
    return head + b"Content-Length: %d\r\n\r\n" % len(body) + body


def answer_to(server: Heartwatch, request: bytes) -> tuple[int, str]:
    with socket.create_connection(("127.0.0.1", server.port), 60) as client:
        client.sendall(request.replace(b"PORT", b"%d" % server.port))
        with HTTPResponse(client) as response:
            response.begin()
            return response.status, response.read().decode()


def test_each_request_works_or_is_told_why_not(lab: Lab) -> None:
    server = lab.serve()
    gzipped, packed = b"Content-Encoding: GZIP\r\n", gzip.compress(PACKET)
    many = b"".join(b"X-%d: a\r\n" % number for number in range(70))
    chunked = post(body=b"").replace(b"Content-Length: 0", b"Transfer-Encoding: chunked")
    for request, status, words in [
        (post("//api/heartbeats"), 200, "accepted"),
        (post("http://localhost:PORT/api/heartbeats"), 200, "accepted"),
        (post(headers=b"Cookie: " + b"a" * 20_000 + b"\r\n"), 200, "accepted"),
        (post(headers=gzipped, body=packed), 200, "accepted"),
        (post(headers=gzipped, body=gzip.compress(PACKET + b"\n") * 2), 200, ":2"),
        (post(headers=b"Content-Encoding: deflate\r\n", body=zlib.compress(PACKET)), 200, ":1"),
        (post(headers=b"Content-Encoding: UTF-8\r\n"), 200, "accepted"),
        (post(headers=gzipped), 400, "not the gzip"),
        (post(headers=gzipped, body=packed[:-4]), 400, "cut off"),
        (post(body=packed), 400, "send Content-Encoding: gzip"),
        (post(headers=b"Content-Encoding: br\r\n"), 400, "send gzip"),
        (post(body=b"agent_id=etl&status=healthy"), 400, "it is a form"),
        (post(headers=many), 400, "too many headers"),
        (post("/ping/etl", headers=many), 400, "too many headers"),
        (post(headers=b"X-A: a\tb\r\n"), 400, "a tab"),
        (post("/a b"), 400, "a space in the URL"),
        (post("http://localhost:1/api/heartbeats"), 400, "no proxy"),
    ]:
        answered, text = answer_to(server, request)
        assert (answered, words in text) == (status, True), (request[:90], text)

    # civetweb reads a chunk's extensions from 1.16 on, which Debian 13 has.
    answered, text = answer_to(server, chunked + b"13;a=b\r\n" + PACKET + b"\r\n0\r\n\r\n")
    assert {200: '"accepted":1', 408: "chunk extensions"}[answered] in text


def test_a_compressed_ping_is_read_as_its_text(lab: Lab) -> None:
    server = lab.serve({"agents": [{"id": "etl", "failure_words": "ERROR"}]})
    body = gzip.compress(b"ERROR at the start\n" + b"fine\n" * 1_000_000 + b"the end")
    assert server.request("POST", "/ping/etl", body, headers=GZIP).status == 200
    agent = server.agent("etl")
    assert (agent["state"], agent["output"][-12:]) == ("down", "fine\nthe end")


@pytest.mark.parametrize("start", [b"", b'{"agent_id": "etl", "output": "'])
def test_what_expands_too_far_is_refused_but_a_failure_counts(lab: Lab, start: bytes) -> None:
    server = lab.serve()
    bomb = gzip.compress(start) + gzip.compress(b"0" * (8 << 20)) * 100
    for path in ("/api/heartbeats", "/ping/etl"):
        assert server.request("POST", path, bomb, headers=GZIP).status == 413
    assert server.request("POST", "/ping/etl/fail", bomb, headers=GZIP).status == 200
    assert "over the limit of 32 MiB" in json.dumps(server.agent("etl")["message"])
