"""Which addresses may be reached: public ones, and the private ranges that a start URL opened."""

import asyncio
import socket
from collections.abc import Collection
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from cadscout.crawler.http.exchange import RefusedError

LOOKUP_SECONDS = 10
RANGES = {
    "loopback": ["127.0.0.0/8", "::1/128"],
    "link-local": ["169.254.0.0/16", "fe80::/10"],
    "10.0.0.0/8": ["10.0.0.0/8"],
    "172.16.0.0/12": ["172.16.0.0/12"],
    "192.168.0.0/16": ["192.168.0.0/16"],
    "100.64.0.0/10": ["100.64.0.0/10"],
    "fc00::/7": ["fc00::/7"],
}
_NETWORKS = [(ip_network(network), name) for name, networks in RANGES.items() for network in networks]
_NAT64 = ip_network("64:ff9b::/96")


@lru_cache(maxsize=4096)
def private_range(address: str) -> str | None:
    """The name of the range that an IP address lies in; None if it is public, or a host name."""
    try:
        ip = ip_address(address)
    except ValueError:
        return None
    if isinstance(ip, IPv6Address):
        ip = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
    named = next((name for network, name in _NETWORKS if ip in network), None)
    special = not ip.is_global or ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False)
    return named or ("reserved" if special else None)


def check(host: str, addresses: Collection[str], opened: Collection[str]) -> None:
    """Refuse `host` if any of its addresses lies in a private range that is not opened."""
    for address in addresses:
        if (name := private_range(address)) and name not in opened:
            raise RefusedError(f"{host} is not a public address ({name})")


def ranges_opened(host: str, addresses: Collection[str]) -> frozenset[str]:
    """What a start URL at `host` opens.

    A name's owner controls its DNS answers, so a name opens nothing if it has a public address
    too, and never the link-local range, where clouds keep their credentials.
    """
    names = {private_range(address) for address in addresses}
    if None in names:
        return frozenset()
    return frozenset(
        name for name in names if name and (host in addresses or name not in ("link-local", "reserved"))
    )


async def look_up(host: str) -> list[str]:
    """The addresses of a host name or literal; none if it does not resolve."""
    try:
        async with asyncio.timeout(LOOKUP_SECONDS):
            answers = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [str(answer[4][0]) for answer in answers]
