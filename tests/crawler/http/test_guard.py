"""The decision as a function. Nothing here opens a socket."""

from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadscout.crawler.http.exchange import RefusedError
from cadscout.crawler.http.guard import check, private_range, ranges_opened
from cadscout.pipelines.urls import host_of, resolve

PUBLIC = "93.184.216.34"


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("127.0.0.9", "loopback"),
        ("0x7f.1", "loopback"),
        ("2130706433", "loopback"),
        ("[::1]", "loopback"),
        ("[::ffff:127.0.0.1]", "loopback"),
        ("169.254.0.7", "link-local"),
        ("[fe80::1]", "link-local"),
        ("10.1.2.3", "10.0.0.0/8"),
        ("172.31.0.1", "172.16.0.0/12"),
        ("192.168.0.1", "192.168.0.0/16"),
        ("100.64.0.1", "100.64.0.0/10"),
        ("[fd00::1]", "fc00::/7"),
        ("0.0.0.0", "reserved"),
        ("224.0.0.1", "reserved"),
        ("[::]", "reserved"),
        (PUBLIC, None),
        ("172.32.0.1", None),
        ("maker.example", None),
    ],
)
def test_ranges_in_any_spelling(host, name):
    assert private_range(host_of(resolve("http://maker.example/", f"//{host}/"))) == name


@given(st.ip_addresses(v=4))
def test_wrapping_in_ipv6_changes_nothing(address):
    wrapped = [
        f"::ffff:{address}",
        f"64:ff9b::{address}",
        str(IPv6Address(0x2002 << 112 | int(address) << 80)),
    ]
    assert set(map(private_range, wrapped)) == {private_range(str(address))}


def test_one_private_answer_refuses_the_name():
    with pytest.raises(RefusedError, match=r"maker\.example is not a public address \(10\.0\.0\.0/8\)"):
        check("maker.example", [PUBLIC, "10.0.0.1"], {"loopback"})


@pytest.mark.parametrize(
    ("host", "addresses", "opened"),
    [
        ("localhost", ["127.0.0.1", "::1"], {"loopback"}),
        ("intranet", ["192.168.4.4"], {"192.168.0.0/16"}),
        ("169.254.0.7", ["169.254.0.7"], {"link-local"}),
        ("maker.example", ["169.254.0.7"], set()),
        ("maker.example", [PUBLIC, "10.0.0.1"], set()),
        ("maker.example", [], set()),
    ],
)
def test_a_start_opens_its_own_range_alone(host, addresses, opened):
    assert ranges_opened(host, addresses) == opened
