"""deploy/nginx/sign-in.conf and deploy/oauth2-proxy, with the real programs and a browser."""

import re
import uuid
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import pytest
from selenium.webdriver.common.keys import Keys

from browser.chromium import Browser
from e2e.deploy.nginx import Nginx
from e2e.deploy.oauth2_proxy import SignInProxy, install_provider
from harness.fake import Fake
from harness.heartwatch import Heartwatch, command
from harness.lab import Lab
from harness.people import SECRET, company
from harness.prometheus import Prometheus
from harness.services.paging import fail, step
from harness.wait import eventually

pytestmark = pytest.mark.sign_in

DBA = "dba@example.org"
# As many as Microsoft's directory puts in a token, with the one that counts last.
PEOPLE = {DBA: [*(str(uuid.uuid4()) for _ in range(199)), "data-responder"]}
FORGED = {"X-Forwarded-Email": "root@example.org", "X-Forwarded-Groups": "all-admin"}
FORGED |= {"X-Auth-Request-Email": "root@example.org", "X-Auth-Request-Groups": "all-admin"}
ODD_ID = "data-é 100%&#?"


@pytest.fixture(scope="session")
def provider(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return install_provider(tmp_path_factory.mktemp("provider"))


@pytest.fixture(autouse=True)
def trust(page: Browser) -> Iterator[None]:
    """The certificate is the test's own."""
    page.driver.execute_cdp_cmd("Security.setIgnoreCertificateErrors", {"ignore": True})
    page.expected_failures += ["status of 401", "favicon.ico"]
    yield
    page.driver.execute_cdp_cmd("Security.setIgnoreCertificateErrors", {"ignore": False})
    forget_cookies(page)


def forget_cookies(page: Browser) -> None:
    page.driver.execute_cdp_cmd("Network.clearBrowserCookies", {})


def sign_in(page: Browser, address: str) -> None:
    page.activate("Sign in with your work account")
    page.fill("Address", address + Keys.ENTER)


def cookie(page: Browser) -> dict[str, str]:
    pairs = (f"{one['name']}={one['value']}" for one in page.driver.get_cookies())
    return {"Cookie": "; ".join(pairs)}


def send(nginx: Nginx, method: str, path: str, headers: dict[str, str], body: bytes = b"") -> int:
    return nginx.request(method, path, body or None, "", **headers).status


def serve(lab: Lab, provider: Path, chat: Fake) -> tuple[Heartwatch, SignInProxy]:
    config = company(lab.fake(Fake()).url)
    server = lab.serve(config, token="operator")
    proxy = SignInProxy(lab, server.port, provider, PEOPLE)
    config["external_url"] = proxy.url
    config["tokens"] += [{"token": role, "role": role} for role in ("ingest", "read")]
    config["receivers"]["chat"] = {"type": "discord", "url": chat.url}
    config["agents"] = [{"id": "job", "key": "job-key", "escalation": [step("chat")]}]
    assert server.reload(config).status == 200
    return server, proxy


def test_from_a_page_s_link_to_the_audit_log(lab: Lab, page: Browser, provider: Path) -> None:
    server, proxy = serve(lab, provider, lab.fake(Fake()))
    fail(server, ODD_ID)
    page.open(f"{proxy.url}/#agent={quote(ODD_ID, safe='')}")
    sign_in(page, DBA)
    page.expect("h1", ODD_ID)
    page.expect(".who", f"{DBA} · data")
    page.activate(f"Acknowledge {ODD_ID}")
    page.expect_within("[data-key='Taken by']", DBA)
    [entry] = proxy.request("GET", "/api/audit-log", None, "", **cookie(page)).json["entries"]
    assert (entry["by"], entry["action"], entry["agentId"]) == (DBA, "acknowledge", ODD_ID)

    # The cookie is good neither for more than its own groups, nor for another site's request.
    seen = proxy.request("GET", "/api/summary", None, "", **cookie(page) | FORGED).json
    assert (seen["user"], seen["role"]) == (DBA, "responder")
    foreign = cookie(page) | {"Sec-Fetch-Site": "same-site"}
    assert send(proxy, "POST", f"/api/agents/{quote(ODD_ID, safe='')}/pause", foreign) == 403

    forget_cookies(page)  # As the browser does when they expire.
    page.wake()
    page.expect("#warnings strong", "Your sign-in has lapsed.")
    page.activate("Sign in again")
    sign_in(page, DBA)
    page.activate(f"Unacknowledge {ODD_ID}")
    page.expect("[data-key='Taken by'] dd", "Nobody yet")

    page.open(f"{proxy.url}/oauth2/sign_out")
    page.expect("button", "Sign in with your work account")

    page.expected_failures.append("status of 403")
    forget_cookies(page)
    sign_in(page, "guest@example.org")
    page.expect_within("main", "guest@example.org, who has no role here: ask someone in the group")
    assert page.evaluate("document.styleSheets[0].cssRules.length") > 0
    # Having no groups must not leave room for the visitor's own.
    assert send(proxy, "GET", "/api/summary", cookie(page) | FORGED) == 403


def test_machines_and_links_get_through_without_oauth2_proxy(
    lab: Lab, page: Browser, provider: Path
) -> None:
    chat = lab.fake(Fake())
    server, proxy = serve(lab, provider, chat)
    scrape = {
        "job_name": "heartwatch",
        "scheme": "https",
        "tls_config": {"ca_file": str(proxy.certificate)},
        "authorization": {"credentials": "read"},
        "static_configs": [{"targets": [f"127.0.0.1:{proxy.port}"]}],
    }
    prometheus = Prometheus(lab, [], {"scrape_configs": [scrape]})
    proxy.oauth2_proxy.kill()
    proxy.oauth2_proxy.wait()
    assert send(proxy, "GET", "/api/summary", FORGED) == 500

    assert proxy.request("POST", "/api/heartbeats", b'{"agent_id": "a"}', "ingest").status == 200
    assert proxy.request("PUT", "/metrics/job/batch", b"rows 1\n", "ingest").status == 200
    assert send(proxy, "POST", "/api/v3/checks/", {"X-Api-Key": "operator"}, b"{}") == 201
    assert send(proxy, "POST", "/api/v1/checks/", {}, b'{"api_key": "operator"}') == 201
    for path in "/api/push/job-key?status=up", "/-/healthy", "/-/ready", "/api/v3/status/":
        assert proxy.request("GET", path).status == 200, path
    feed = server.get("/api/rotations").json["rotations"][0]["feedUrl"].removeprefix(proxy.url)
    assert proxy.request("GET", feed).text.startswith("BEGIN:VCALENDAR")

    assert proxy.request("POST", "/ping/job-key/fail", b"x" * (2 << 20)).text == "OK"
    link = re.search(r"/ack/\d+/\w+", chat.wait_for(1)[0].body.decode())
    assert link
    page.open(proxy.url + link[0])
    assert page.evaluate("document.styleSheets[0].cssRules.length") > 0
    page.click("button")
    eventually(lambda: bool(server.agent("job")["alert"]["acknowledged"]), "the link to work")

    client = {"HEARTWATCH_URL": proxy.url, "HEARTWATCH_TOKEN": "operator"}
    paused = command("pause", "job", env=client | {"HEARTWATCH_CA_FILE": str(proxy.certificate)})
    assert paused.returncode == 0, paused.stderr
    assert proxy.request("GET", "/api/summary", token="wrong").status == 401

    # Prometheus looks for its targets only after 5 s.
    eventually(lambda: prometheus.query("up == 1"), "a scrape", every=0.2)
    assert "GET /on-call 200" in proxy.logs
    assert [one for one in (SECRET, "job-key", feed[-20:], link[0]) if one in proxy.logs] == []


def test_the_secret_goes_only_with_a_person(lab: Lab, page: Browser, provider: Path) -> None:
    backend = lab.fake(Fake())
    proxy = SignInProxy(lab, backend.port, provider, PEOPLE)

    def passed_on(path: str, headers: dict[str, str]) -> list[str | None]:
        assert send(proxy, "GET", path, headers | FORGED) == 200, path
        got = [one for one in backend.requests if one.path == path][-1].headers
        names = "Authorization", "X-Forwarded-Email", "X-Forwarded-Groups", "Cookie"
        return [", ".join(got.get_all(name) or []) or None for name in names]

    for headers in FORGED, {"Cookie": "__Host-heartwatch=made-up"}, {"X-Api-Key": "any"}:
        for path in "/api/overview", "/metrics", "/-/reload", "/pings", "/ping/../api/agents":
            refused = proxy.request("GET", path, None, "", **headers)
            assert (refused.status, refused.json["code"]) == (401, "not-signed-in"), path
            assert "WWW-Authenticate" not in refused.headers
        sent = proxy.request("GET", "/", None, "", **headers)
        assert (sent.status, sent.headers["Location"]) == (302, "/oauth2/sign_in?rd=/")
    assert backend.requests == []

    page.open(proxy.url)
    sign_in(page, DBA)
    backend.wait_for(1)
    page.wait_for("location.origin === arguments[0] && location.pathname === '/'", proxy.url)
    person = cookie(page)
    assert passed_on("/api/a", person) == [f"Bearer {SECRET}", DBA, ",".join(PEOPLE[DBA]), None]

    own = {"Authorization": "Bearer own"}
    for path in "/", "/api/agents", "/metrics", "/api/heartbeats":
        assert passed_on(path, person | own) == ["Bearer own", None, None, None], path
    open_paths = """/ping/k /api/heartbeats /api/heartbeats/alertmanager/a /api/push/k /metrics/job/a
        /metrics/job@base64/YQ /api/v2/checks/ /api/v3/channels/ /ack/1/s /assets/main.js
        /on-call/a/s.ics /-/healthy /-/ready /api/agents/../../ping/k"""
    for path in open_paths.split():
        assert passed_on(path, person) == passed_on(path, {}) == [None] * 4, path
