"""A TCP connection's path on loopback, which a test can cut."""

import socket
import threading
from contextlib import suppress


class Link:
    """Relays `port` to the port `to`. While it is cut, nothing gets through and nothing says so, and
    the connections that it had by then never recover."""

    def __init__(self, to: int) -> None:
        self.to = to
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.port = int(self._listener.getsockname()[1])
        self._era = 0
        self._is_cut = False
        self._sockets: list[socket.socket] = []
        self._fatal: bytes | None = None
        self.answers_lost = 0

    def __enter__(self) -> "Link":
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Connections are refused from now on."""
        for each in [self._listener, *self._sockets]:
            hang_up(each)
            each.close()

    def cut(self) -> None:
        self._is_cut = True
        self._era += 1

    def mend(self) -> None:
        self._is_cut = False

    def lose_answer_to(self, text: bytes) -> None:
        """The next connection to send `text` breaks in place of the answer to its COMMIT."""
        self._fatal = text

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                self._sockets.append(near)
                if not self._is_cut:
                    self._connect(near)

    def _connect(self, near: socket.socket) -> None:
        try:
            far = socket.create_connection(("127.0.0.1", self.to))
        except OSError:
            hang_up(near)
            return
        self._sockets.append(far)
        doomed = threading.Event()
        for source, sink in ((near, far), (far, near)):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            arguments = source, sink, self._era, doomed, source is near
            threading.Thread(target=self._pump, args=arguments, daemon=True).start()

    def _pump(
        self,
        source: socket.socket,
        sink: socket.socket,
        era: int,
        doomed: threading.Event,
        outward: bool,
    ) -> None:
        with suppress(OSError):
            while (data := source.recv(65536)) and era == self._era:
                if outward and self._fatal and self._fatal in data:
                    self._fatal = None
                    doomed.set()
                if not outward and doomed.is_set() and b"COMMIT" in data:
                    self.answers_lost += 1
                    break
                sink.sendall(data)
        if era == self._era:
            hang_up(source)
            hang_up(sink)


def hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
