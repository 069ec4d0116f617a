"""A real SMTP server, aiosmtpd, which keeps the mail that it accepts."""

import asyncio
import base64
import email
import email.policy
import hmac
import threading
from typing import Any
from urllib.parse import parse_qsl

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, AuthResult

from harness.fake import Answer, Received
from harness.services.service import MARKER, Service, require

LOGIN = {"username": "pager", "password": f"{MARKER}-password"}


class TokenEndpoint(Service):
    """Microsoft's, for the client credentials grant."""

    CONTENT_TYPE = "application/x-www-form-urlencoded"
    SECRET = f"{MARKER}~a+b&c="

    def __init__(self) -> None:
        super().__init__()
        self.valid: list[str] = []

    @property
    def receiver(self) -> dict[str, Any]:
        return {"token_url": self.url + "/token", "client_id": "app", "client_secret": self.SECRET}

    def take(self, request: Received) -> Answer:
        form = dict(parse_qsl(request.body.decode(), strict_parsing=True))
        require(form["grant_type"] == "client_credentials", "the grant")
        require(form["scope"] == "https://outlook.office365.com/.default", "Exchange's scope")
        if (form["client_id"], form["client_secret"]) != ("app", self.SECRET):
            return Answer(401, {"error": "invalid_client", "error_description": "AADSTS7000215"})
        # A real one is about this long, and does not fit on the line of the AUTH command.
        self.valid.append(f"{MARKER}{len(self.requests)}".ljust(1500, "x"))
        return Answer(200, {"expires_in": 3599, "access_token": self.valid[-1]})


class Smtp(Service):
    """`options` are aiosmtpd's own."""

    def __init__(self, logins: str = "LOGIN PLAIN", **options: Any) -> None:
        super().__init__()
        self.tokens: list[str] = []  # Those that XOAUTH2 takes.
        self._logins = logins
        self.replies: dict[str, list[str]] = {}  # In place of the next 250s, by address or DATA.
        self.asked = threading.Event()
        self.may_answer = threading.Event()
        self.may_answer.set()
        self._controller: Any = Controller(
            self, "127.0.0.1", self.port, ready_timeout=30, authenticator=self._log_in, **options
        )
        if "XOAUTH2" in logins:
            # RFC 4954 allows a login's lines to be this long.
            roomy = type("Roomy", (SMTP,), {"line_length_limit": 12_288})
            self._controller.factory = lambda: roomy(self, **self._controller.SMTP_kwargs)

    def start(self) -> None:
        self._controller.start()

    def stop(self) -> None:
        self.may_answer.set()
        self._controller.stop()

    @property
    def receiver(self) -> dict[str, Any]:
        url = f"smtp://127.0.0.1:{self.port}"
        return {"type": "email", "url": url, "from": "hw@example.org", "to": ["ops@example.org"]}

    @staticmethod
    def _log_in(server: Any, session: Any, envelope: Any, mechanism: str, login: Any) -> Any:
        right = [login.login.decode().split("@")[0], login.password.decode()] == list(
            LOGIN.values()
        )
        return AuthResult(success=right, handled=False)

    async def handle_EHLO(self, server: Any, session: Any, _: Any, name: str, lines: Any) -> Any:
        """As Postfix does with reject_non_fqdn_helo_hostname."""
        if "." not in name:
            return ["504 5.5.2 need fully-qualified hostname"]
        session.host_name = name
        return [f"250-AUTH {self._logins}" if "AUTH" in line else line for line in lines]

    async def handle_HELO(self, *_: Any) -> str:
        return "504 5.5.2 need fully-qualified hostname"

    async def auth_XOAUTH2(self, server: Any, arguments: list[str]) -> Any:
        given = (await server.challenge_auth("")).decode()
        if given in (f"user=hw@example.org\1auth=Bearer {token}\1\1" for token in self.tokens):
            return AuthResult(success=True)
        echo = base64.b64encode(given.encode()).decode()
        return AuthResult(success=False, handled=False, message=f"535 5.7.3 Unsuccessful {echo}")

    async def auth_CRAM__MD5(self, server: Any, arguments: list[str]) -> Any:
        digest = hmac.new(LOGIN["password"].encode(), b"<1@example.org>", "md5").hexdigest()
        given = await server.challenge_auth("<1@example.org>")
        # Beside PLAIN, it stands for a server that keeps only hashes of passwords.
        works = "PLAIN" not in self._logins and given.decode() == f"{LOGIN['username']} {digest}"
        return AuthResult(success=works, handled=False)

    def _scripted(self, key: str) -> str | None:
        return self.replies[key].pop(0) if self.replies.get(key) else None

    async def handle_RCPT(self, server: Any, session: Any, envelope: Any, to: str, _: Any) -> str:
        if reply := self._scripted(to):
            return reply
        envelope.rcpt_tos.append(to)
        return "250 OK"

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        self.asked.set()
        await asyncio.to_thread(self.may_answer.wait)
        if reply := self._scripted("DATA"):
            return reply
        mail: Any = email.message_from_bytes(envelope.content, policy=email.policy.default)
        if mail.defects or not envelope.content.isascii():
            return "554 malformed"
        self.messages.append(
            {
                "text": mail.get_content().replace("\r\n", "\n"),
                "mail": mail,
                "recipients": envelope.rcpt_tos,
                "greeting": session.host_name,
                "starttls": session.ssl is not None,
            }
        )
        return "250 OK"
