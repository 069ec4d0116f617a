"""deploy/nginx/tls.conf, in real nginx."""

import re

from e2e.deploy.nginx import Nginx
from e2e.deploy.shipped import DEPLOY
from harness.fake import Fake
from harness.lab import Lab
from harness.wait import eventually

TOKEN = "the-admin-token"
KEY = "the-ping-key"
CONFIG = {"tokens": [{"token": TOKEN, "role": "admin"}], "agents": [{"id": "job", "key": KEY}]}


def test_requests_arrive_as_they_were_sent(lab: Lab) -> None:
    server = lab.serve(CONFIG, token=TOKEN)
    nginx = Nginx(lab, server.port)
    beat = '{"agent_id": "café 100%?"}'.encode()

    assert nginx.request("POST", "/api/heartbeats", beat).status == 401
    assert nginx.request("POST", "/api/heartbeats", beat, TOKEN).json == {"accepted": 1}
    agent = nginx.request("GET", "/api/agents/caf%C3%A9%20100%25%3F", token=TOKEN)
    assert agent.json["heartbeatStatus"] == "ok"
    assert "max-age" in agent.headers["Strict-Transport-Security"]
    assert 'agent="café 100%?"' in nginx.request("GET", "/metrics", token=TOKEN).text


def test_a_ping_can_carry_16_mib(lab: Lab) -> None:
    server = lab.serve(CONFIG, token=TOKEN)
    nginx = Nginx(lab, server.port)

    assert nginx.request("POST", f"/ping/{KEY}/fail", b"x" * (16 << 20)).text == "OK"
    assert server.agent("job")["alert"]["reason"] == "failed"


def test_a_heartwatch_without_tokens_is_not_opened_to_the_world(lab: Lab) -> None:
    server = lab.serve({"external_url": "https://heartwatch.example.org"})
    nginx = Nginx(lab, server.port)

    for host in ("heartwatch.example.org", "localhost"):
        assert nginx.request("GET", "/api/agents", Host=host).status == 403
        assert nginx.request("GET", "/ping/job", Host=host).status == 403


def test_secrets_in_paths_reach_no_log(lab: Lab) -> None:
    pager = lab.fake(Fake())
    paging = {
        "external_url": "https://heartwatch.example.org",
        "receivers": {"admin": {"type": "discord", "url": pager.url}},
    }
    server = lab.serve(CONFIG | paging, token=TOKEN)
    nginx = Nginx(lab, server.port)
    server.beat("job", status="failed")
    link = re.search(r"/ack/\d+/(\w+)", pager.wait_for(1)[0].body.decode())
    assert link
    assert nginx.request("POST", link[0]).status == 200
    assert server.agent("job")["alert"]["acknowledged"]

    paths = [link[0], f"/ping/{KEY}", f"/ping/{TOKEN}/job", f"/api/push/{KEY}?msg={KEY}"]
    paths += [f"/{KEY}", f"//ping/{KEY}", f"/?key={KEY}"]  # From clients that were set up wrongly.
    for path in paths:
        # nginx logs a warning for a body that it has to buffer in a file.
        nginx.request("POST", path, b"x" * 100_000, Referer=link[0])
    server.stop()
    for path in paths:
        assert nginx.request("GET", path).status == 502

    eventually(lambda: nginx.logs.count("upstream=502") == len(paths), "the requests to be logged")
    assert "POST /ping 200" in nginx.logs
    assert [secret for secret in (TOKEN, KEY, link[1]) if secret in nginx.logs] == []


def test_the_file_with_sign_in_has_every_line_of_this_one() -> None:
    def lines(name: str) -> set[str]:
        text = (DEPLOY / "nginx" / name).read_text()
        return {line.strip() for line in text.splitlines()[1:]}

    assert lines("tls.conf") - lines("sign-in.conf") == set()
