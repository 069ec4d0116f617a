"""Random good and bad pushes get the same answers and scrapes from both programs."""

import base64
import gzip
import random
import struct
from urllib.parse import quote

import pytest

from e2e.pushgateway.scrapes import listed, scraped
from harness.client import request
from harness.lab import Lab
from harness.pushgateway import Pushgateway

PROTOBUF = (
    "application/vnd.google.protobuf; proto=io.prometheus.client.MetricFamily; encoding=delimited"
)
TYPES = ["counter", "gauge", "summary", "untyped", "histogram"]
USUAL_TYPES = {"a": 0, "b:c": 1, "s": 2, "u": 3, "h": 4, "h_count": 1, "s_bucket": 1, TYPES[0]: 1}
VALUES = ["0", "-0", "1", "+7", "-2.5", ".5", "1e6", "1234567.8", "1e-5", "1e-400", "NaN", "-inf"]
TEXTS = ["x", "y", "", "a b", 'q"\\\n', "é/ü", "{,}=#"]
BAD_LINES = [
    "a", "1a 1", "a one", "a 1e400", "a 0x10", "a -nan", "a 1 1", "a 1 1.5", "a 1 1 1", 'a{l="x} 1',
    "a{l=x} 1", 'a{l="x",l="y"} 1', 'a{l="\\t"} 1', 'a{__name__="b"} 1', 'a{__l="b"} 1', "a{,} 1",
    'a{l="x" m="y"} 1', "# TYPE z thing", "# TYPE 1 gauge", "# HELP z a\n# HELP z b", "z 1\nz 1",
    "z 1\n# TYPE z gauge", '# TYPE z histogram\nz_bucket{le="x"} 1', "# HELP z \\x",
]  # fmt: skip
ODD_LINES = ["", " \t", "#", "# HELP", "# TYPE y", "# note", 'y {l = "x" , } 1', "y2{}2", "y3-1"]
BAD_PATHS = ["/l", "/l/x/", "/__l/x", "/1l/x", "/l@base64/Y", "/l@base64/*"]


def field(number: int, value: bytes | int | float) -> bytes:
    if isinstance(value, bytes):
        return bytes([number << 3 | 2]) + varint(len(value)) + value
    if isinstance(value, float):
        return bytes([number << 3 | 1]) + struct.pack("<d", value)
    return bytes([number << 3]) + varint(value)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


class Pusher(random.Random):
    def path(self) -> str:
        path = "/metrics" + self.label("job", self.choice(["j", "j", "k/l"]))
        for name in self.sample(["instance", "l"], self.randrange(3)):
            # With an empty instance, Pushgateway breaks its own scrape.
            path += self.label(name, self.choice(TEXTS if name == "l" else TEXTS[:2]))
        return path + (self.choice(BAD_PATHS) if self.random() < 0.03 else "")

    def label(self, name: str, value: str) -> str:
        if value and "/" not in value and self.random() < 0.7:
            return f"/{name}/{quote(value)}"
        encoded = base64.urlsafe_b64encode(value.encode()).decode()
        return f"/{name}@base64/{self.choice([encoded, encoded.rstrip('=')]) or '='}"

    def families(self) -> list[tuple[str, int, list[dict[str, str]]]]:
        return [
            (
                name,
                USUAL_TYPES[name] if self.random() < 0.95 else self.randrange(5),
                [self.labels() for _ in range(self.choice([1, 1, 2]))],
            )
            for name in self.sample(sorted(USUAL_TYPES), self.randrange(4))
        ]

    def labels(self) -> dict[str, str]:
        names = self.sample(["instance", "job", "l", "m", "m2"], self.randrange(4))
        return {name: self.choice(TEXTS) for name in names}

    def text(self) -> bytes:
        lines = []
        for name, kind, metrics in self.families():
            lines += [f"# HELP {name} a \\\\ b\\n"] * self.randrange(2)
            lines.append(f"# TYPE {name} {self.choice([str.lower, str.upper])(TYPES[kind])}")
            for number, labels in enumerate(metrics):
                if kind in (2, 4):
                    labels["n"] = str(number)  # Pushgateway would expose a bucket twice.
                lines += self.samples(name, kind, labels)
        for odds, choices in ((0.15, BAD_LINES), (0.3, ODD_LINES), (0.05, ["push_time_seconds 1"])):
            lines += [self.choice(choices)] * (self.random() < odds)
        return "".join(line + "\n" for line in lines).encode()

    def samples(self, name: str, kind: int, labels: dict[str, str]) -> list[str]:
        def line(suffix: str, value: str, **more: str) -> str:
            escape = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})
            pairs = ",".join(f'{k}="{v.translate(escape)}"' for k, v in (more | labels).items())
            return f"{name}{suffix}{{{pairs}}} {value}"

        if kind not in (2, 4):
            return [line("", self.choice(VALUES))]
        bounds = ["0.00001", "0.50", "1.0", "1000000", "+Inf"][
            self.randrange(3) : self.randrange(6)
        ]
        points = [
            line("_bucket", "2.5", le=bound) if kind == 4 else line("", "1e7", quantile=bound)
            for bound in bounds[: 4 if kind == 2 else 5]
        ]
        return points + [line("_sum", "1.5")] + [line("_count", "3e6")] * self.randrange(2)

    def protobuf(self) -> bytes:
        body = b""
        for name, kind, metrics in self.families():
            family = field(1, name.encode()) + field(2, b"a \\ b\n") + field(3, kind)
            for labels in metrics:
                pairs = (field(1, k.encode()) + field(2, v.encode()) for k, v in labels.items())
                metric = b"".join(field(1, pair) for pair in pairs)
                value = field(1, float(self.choice(VALUES[2:])))
                if kind in (2, 4):
                    point = field(1, 0.5 if kind == 2 else 4) + field(2, 0.25)
                    value = field(1, 9) + field(2, 1.5) + field(3, point) * self.randrange(2)
                metric += field([3, 2, 4, 5, 7][kind], value) * (self.random() < 0.97)
                family += field(4, metric + field(6, 1) * (self.random() < 0.03))
            body += varint(len(family)) + family
        return body[:-1] if self.random() < 0.05 else body


@pytest.mark.parametrize("seed", range(4))
def test_answers_and_scrapes_agree(lab: Lab, seed: int) -> None:
    ours, theirs = lab.serve().port, Pushgateway(lab, "--web.enable-admin-api").port
    pusher = Pusher(seed)
    statuses = []
    for step in range(300):
        method, path = pusher.choice(["PUT", "PUT", "POST", "POST", "DELETE"]), pusher.path()
        headers = {"Content-Type": pusher.choice([PROTOBUF, "text/plain", "application/json"])}
        body = pusher.protobuf() if headers["Content-Type"] == PROTOBUF else pusher.text()
        shown = (step, method, path, body)
        if pusher.random() < 0.1:
            body, headers["Content-Encoding"] = gzip.compress(body), "gzip"
        if step % 70 == 69:
            method, path, body, headers = "PUT", "/api/v1/admin/wipe", b"", {}
        got, want = (request(port, method, path, body, None, headers) for port in (ours, theirs))
        assert got.status == want.status, (shown, got.text, want.text)
        statuses.append(got.status)
        if step % 10 == 0:
            # Pushgateway deletes later, but before the next push.
            for port in (ours, theirs):
                assert request(port, "PUT", "/metrics/job/barrier").status == 200
            assert scraped(ours) == scraped(theirs), shown
            assert listed(ours) == listed(theirs), shown
    assert all(statuses.count(status) > 30 for status in (200, 202, 400))
