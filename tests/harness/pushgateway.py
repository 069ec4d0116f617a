"""Debian's Pushgateway, on loopback."""

from harness.lab import Lab
from harness.wait import free_port


class Pushgateway:
    """In memory, and otherwise with its defaults."""

    def __init__(self, lab: Lab, *flags: str) -> None:
        self.port = free_port()
        arguments = [f"--web.listen-address=127.0.0.1:{self.port}", "--persistence.file=", *flags]
        self.process = lab.program(["prometheus-pushgateway", *arguments], self.port, "/-/ready")

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"
