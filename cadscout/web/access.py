"""Who may use the server, and under which names."""

import hmac
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import ip_address

from cadscout.errors import InputError

MIN_TOKEN_LENGTH = 16
_TOKEN = re.compile(r"[!-~]+")
_HOST_HEADER = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d{1,5})?")


@dataclass(frozen=True, slots=True)
class Access:
    """The default admits anyone on this machine, and nobody else."""

    token: str | None = None
    names: frozenset[str] = frozenset()
    """Host names that are served besides those of loopback."""

    @classmethod
    def at(cls, host: str, token: str | None = None, names: Iterable[str] = ()) -> "Access":
        """For a server that listens on `host`. A foreign name means a proxy, so it needs a token too."""
        served = {host_in(name.rpartition("://")[2].rstrip("/")) or name for name in (host, *names)}
        if not token and (foreign := sorted(name for name in served if not is_loopback(name))):
            raise InputError(
                f"serving at {foreign[0] or 'every address'} needs a token;"
                f" set CADSCOUT_TOKEN to a secret of {MIN_TOKEN_LENGTH} or more characters"
            )
        if token and not (len(token) >= MIN_TOKEN_LENGTH and _TOKEN.fullmatch(token)):
            raise InputError(f"the token must be {MIN_TOKEN_LENGTH} or more ASCII characters, without spaces")
        return cls(token or None, frozenset(served | ({socket.gethostname().lower()} if token else set())))

    def serves(self, host_header: str) -> bool:
        """A stranger's name may lead here through DNS. An address cannot be made to."""
        name = host_in(host_header)
        return bool(name) and (is_loopback(name) or name in self.names or bool(self.token and _is_ip(name)))

    @property
    def cookie(self) -> str:
        """Stands for the token in a browser, which would show a cookie to every port of the host."""
        return hmac.new((self.token or "").encode(), b"cadscout browser", "sha256").hexdigest()

    def accepts(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(), (self.token or "").encode())

    def accepts_cookie(self, cookie: str) -> bool:
        return hmac.compare_digest(cookie.encode(), self.cookie.encode())


def host_in(host_header: str) -> str:
    """Without port and brackets; empty if it is malformed."""
    match = _HOST_HEADER.fullmatch(host_header.lower())
    return (match[1] or match[2]) if match else ""


def is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_ip(name) and ip_address(name).is_loopback)


def _is_ip(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
