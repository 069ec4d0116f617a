"""Email, through a real SMTP server."""

import base64
import socket
import socketserver
import threading
from contextlib import suppress
from subprocess import CompletedProcess
from typing import Any

import pytest

from harness.heartwatch import command
from harness.lab import Lab
from harness.services import Smtp, Webhook
from harness.services.paging import drain, fail, notifications, paging, recover, step
from harness.services.service import MARKER
from harness.services.smtp import LOGIN, TokenEndpoint
from harness.tls import Authority


def try_out(lab: Lab, receiver: dict[str, Any], **env: str) -> CompletedProcess[str]:
    config_file = lab.prepare(paging(it=receiver)).config_file
    return command("test-receiver", "--config", config_file, "it", env=env)


def tunnel_to(lab: Lab, smtp: Smtp) -> str:
    """A proxy that leads every name to `smtp`, which then does not count as loopback."""

    def copy(source: socket.socket, to: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                to.sendall(data)
            to.shutdown(socket.SHUT_WR)

    class Tunnel(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            while self.rfile.readline().strip():
                pass
            with socket.create_connection(("127.0.0.1", smtp.port)) as server:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=copy, args=(self.request, server), daemon=True).start()
                copy(server, self.request)

    proxy = lab.enter_context(socketserver.TCPServer(("127.0.0.1", 0), Tunnel))
    threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
    lab.callback(proxy.shutdown)
    return f"http://127.0.0.1:{proxy.server_address[1]}"


def test_an_incident_is_one_thread(lab: Lab) -> None:
    smtp = lab.fake(Smtp())
    people = {"from": "Vakt på jobb <hw@example.org>", "to": ['"Ops, EU" <a@example.org>', "b@x"]}
    steps = step("mail"), step("mail", after="50ms", urgency="loud")
    server = lab.serve(paging(*steps, mail=smtp.receiver | people))
    fail(server, "etl")
    smtp.wait_for_messages(2)
    recover(server, "etl")
    fail(server, "etl")
    page, louder, recovery, later = (sent["mail"] for sent in smtp.wait_for_messages(4)[:4])

    assert "DOWN: etl" in page["Subject"] and "/ack/" in smtp.texts[0]
    assert "RECOVERED" in smtp.texts[2] and page.get_content_type() == "text/plain"
    for reply in (louder, recovery):
        assert reply["In-Reply-To"] == reply["References"] == page["Message-ID"]
        assert reply["Subject"] == "Re: " + page["Subject"]
    assert len({mail["Message-ID"] for mail in (page, louder, recovery, later)}) == 4
    assert later["References"] is None
    assert (page["Importance"], louder["Importance"]) == (None, "high")
    assert (page["From"], page["To"]) == (people["from"], ", ".join(people["to"]))
    assert smtp.messages[0]["recipients"] == ["a@example.org", "b@x"] and page["Date"].datetime


@pytest.mark.parametrize("agent", ["=?UTF-8?Q?a=0D=0ABcc:_x@y?=", "監🛰é" * 22, "a\u2028Bcc: x@y"])
def test_reported_text_adds_no_header_and_ends_no_mail(lab: Lab, agent: str) -> None:
    smtp = lab.fake(Smtp())
    server = lab.serve(paging(mail=smtp) | {"defaults": {"include_output": True}})
    output = "a\r\nBcc: x@y\r\n\r\n.\r\nRCPT TO:<x@y>\n.\n" + "z" * 3000
    fail(server, "harmless")
    fail(server, agent, message=output, output=output)
    harmless, hostile = smtp.wait_for_messages(2)
    assert hostile["mail"].keys() == harmless["mail"].keys()
    assert hostile["recipients"] == ["ops@example.org"] and agent in hostile["mail"]["Subject"]
    assert output.replace("\r", "") in hostile["text"]


def test_a_slow_server_delays_no_other_receiver(lab: Lab) -> None:
    slow, quick, hook = lab.fake(Smtp()), lab.fake(Smtp()), lab.fake(Webhook())
    slow.may_answer.clear()
    server = lab.serve(paging(slow=slow, quick=quick, hook=hook))
    fail(server, "first")
    assert slow.asked.wait(30)
    fail(server, "second")
    hook.wait_for_messages(2)
    quick.wait_for_messages(2)
    assert slow.messages == []
    slow.may_answer.set()
    drain(server)
    assert len(slow.messages) == 2


@pytest.mark.parametrize(
    "replies, state, attempts, answer",
    [
        ({"DATA": ["451 later"]}, "delivered", 2, "250"),
        ({"DATA": ["554 spam"]}, "refused", 1, "554 spam"),
        ({"a@x": ["550 a has left"]}, "delivered", 1, "550 a has left"),
        ({"a@x": ["550 no"], "b@x": ["550 no"]}, "refused", 1, "550 no"),
        ({"a@x": ["450 greylisted"], "b@x": ["550 no"]}, "delivered", 2, "250"),
    ],
)
def test_only_a_5xx_for_everyone_is_final(
    lab: Lab, replies: dict[str, list[str]], state: str, attempts: int, answer: str
) -> None:
    smtp = lab.fake(Smtp())
    smtp.replies = replies
    server = lab.serve(paging(mail=smtp.receiver | {"to": ["a@x", "b@x"]}))
    fail(server, "etl")
    drain(server)
    row = notifications(server)[0]
    assert (row["state"], row["attempts"]) == (state, attempts) and answer in row["answer"]


def test_a_login_goes_through_starttls_to_a_trusted_server(lab: Lab) -> None:
    authority = Authority(lab.new_directory("ca"))
    smtp = lab.fake(Smtp(tls_context=authority.server(), require_starttls=True, auth_required=True))
    trusting = smtp.receiver | LOGIN | {"ca_file": authority.file}
    assert "certificate" in try_out(lab, smtp.receiver | LOGIN).stderr
    assert "refused" in (wrong := try_out(lab, trusting | {"password": "wrong"}).stderr)
    assert "535" in wrong and smtp.messages == []

    assert try_out(lab, trusting).returncode == 0
    [sent] = smtp.messages
    assert sent["starttls"] and sent["mail"]["Subject"] == "heartwatch test"


@pytest.mark.parametrize(
    "logins, works",
    [("GSSAPI NTLM LOGIN", True), ("CRAM-MD5 PLAIN", True), ("CRAM-MD5", True), ("GSSAPI", False)],
)
def test_a_password_is_used_in_a_way_that_can_work(lab: Lab, logins: str, works: bool) -> None:
    authority = Authority(lab.new_directory("ca"))
    smtp = lab.fake(Smtp(logins, tls_context=authority.server(), auth_required=True))
    login = {"username": "pager@example.org"} if "GSSAPI" in logins else {}
    tried = try_out(lab, smtp.receiver | LOGIN | login | {"ca_file": authority.file})
    assert len(smtp.messages) == works and ("no kind of login" in tried.stderr) != works


def test_an_access_token_is_kept_until_it_is_refused(lab: Lab) -> None:
    authority, issuer = Authority(lab.new_directory("ca")), lab.fake(TokenEndpoint())
    smtp = lab.fake(Smtp("LOGIN XOAUTH2", tls_context=authority.server(), auth_required=True))
    receiver = smtp.receiver | issuer.receiver | {"ca_file": authority.file}
    refused = try_out(lab, receiver).stderr
    assert "535 5.7.3 Unsuccessful [secret]" in refused
    assert "AADSTS7000215" in try_out(lab, receiver | {"client_secret": "expired"}).stderr
    in_the_clear = {"token_url": "http://login.invalid/token"}
    assert "never sent without TLS" in try_out(lab, receiver | in_the_clear).stderr

    smtp.tokens, asked = issuer.valid, len(issuer.requests)
    server = lab.serve(paging(mail=receiver))
    fail(server, "first", "second")
    smtp.wait_for_messages(2)
    assert len(issuer.requests) == asked + 1
    issuer.valid.clear()
    fail(server, "third")
    assert {state for _, _, state in drain(server)} == {"delivered"}
    assert len(issuer.requests) == asked + 2 and MARKER not in server.log


def test_it_greets_with_a_full_name(lab: Lab) -> None:
    smtp = lab.fake(Smtp())
    try_out(lab, smtp.receiver | {"from": "hw@localhost"})
    try_out(lab, smtp.receiver | {"url": smtp.receiver["url"] + "/relay.example.org"})
    bare, chosen = (sent["greeting"] for sent in smtp.messages)
    assert bare in (socket.gethostname(), "[127.0.0.1]") and chosen == "relay.example.org"


def test_smtps_is_tls_from_the_start(lab: Lab) -> None:
    authority = Authority(lab.new_directory("ca"))
    smtp = lab.fake(Smtp(ssl_context=authority.server()))
    keys = {"url": f"smtps://127.0.0.1:{smtp.port}", "ca_file": authority.file}
    assert try_out(lab, smtp.receiver | keys).returncode == 0 and len(smtp.messages) == 1


def test_a_local_relay_needs_no_certificate_that_can_be_verified(lab: Lab) -> None:
    smtp = lab.fake(Smtp(tls_context=Authority(lab.new_directory("ca")).server()))
    assert try_out(lab, smtp.receiver).returncode == 0
    assert "certificate" in try_out(lab, smtp.receiver | {"tls": "required"}).stderr


def test_beyond_loopback_mail_goes_in_the_clear_only_on_request(lab: Lab) -> None:
    smtp = lab.fake(Smtp())
    far, proxy = smtp.receiver | {"url": "smtp://mail.invalid"}, tunnel_to(lab, smtp)
    assert "STARTTLS" in try_out(lab, far, all_proxy=proxy).stderr and smtp.messages == []
    assert try_out(lab, far | {"tls": "none"}, all_proxy=proxy).returncode == 0


def test_an_echo_of_the_password_is_blanked(lab: Lab) -> None:
    smtp = lab.fake(Smtp(auth_require_tls=False))
    password = LOGIN["password"].encode()
    forms = [password, base64.b64encode(password), base64.b64encode(b"\0pager\0" + password)]
    smtp.replies = {"DATA": ["554 " + b" ".join(forms).decode()]}
    assert "554 [secret] [secret] [secret]" in try_out(lab, smtp.receiver | LOGIN).stderr
