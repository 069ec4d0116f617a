"""A real SMTP server, aiosmtpd, which keeps the mail that it accepts."""

import asyncio
import email
import email.policy
import threading
from typing import Any

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from harness.services.service import MARKER, Service

LOGIN = {"username": "pager", "password": f"{MARKER}-password"}


class Smtp(Service):
    """`options` are aiosmtpd's own."""

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self.replies: dict[str, list[str]] = {}  # In place of the next 250s, by address or DATA.
        self.asked = threading.Event()
        self.may_answer = threading.Event()
        self.may_answer.set()
        self._controller: Any = Controller(
            self, "127.0.0.1", self.port, ready_timeout=30, authenticator=self._log_in, **options
        )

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
        right = [login.login.decode(), login.password.decode()] == list(LOGIN.values())
        return AuthResult(success=right, handled=False)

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
                "starttls": session.ssl is not None,
            }
        )
        return "250 OK"
