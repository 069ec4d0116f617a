"""Listening on IPv6, which Debian's civetweb has from Debian 13 on."""

import ctypes
import ctypes.util
import http.client
from contextlib import closing

from harness.heartwatch import command
from harness.lab import Lab

MG_FEATURES_IPV6 = 8


def test_it_listens_on_ipv6_with_the_same_guards_or_says_why_not(lab: Lab) -> None:
    server = lab.prepare()
    if not ctypes.CDLL(ctypes.util.find_library("civetweb")).mg_check_feature(MG_FEATURES_IPV6):
        refused = command("serve", "--listen", "[::1]:0", "--data-dir", server.data_dir)
        assert refused.returncode == 1 and "civetweb library has no IPv6" in refused.stderr
        return

    server.host = "[::1]"
    server.start()
    assert server.command("beat", "etl").returncode == 0
    assert "etl" in server.command("status").stdout
    for headers in ({"Host": "elsewhere.example"}, {"X-Forwarded-For": "2001:db8::1"}):
        with closing(http.client.HTTPConnection("::1", server.port, timeout=60)) as connection:
            connection.request("GET", "/api/agents", headers=headers)
            assert connection.getresponse().status == 403
