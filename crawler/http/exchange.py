"""What code that fetches is written against."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import IO, Protocol

from cadscout.errors import CadscoutError


class FetchError(CadscoutError):
    """No answer came: the host is unreachable, too slow, or redirects without end."""


class DisallowedError(FetchError):
    """robots.txt forbids the address."""


class CertificateError(FetchError):
    """The host's certificate is not valid."""


class RefusedError(FetchError):
    """The address is not http(s), or lies in a private range that no start URL opened."""


class ClosingError(Exception):
    """The spider is closing. What was asked stays in the frontier."""


@dataclass(slots=True)
class Reply:
    url: str
    """After redirects."""
    status: int
    headers: Mapping[str, str]
    """By lower-cased name, decoded as Latin-1."""
    body: bytes = b""
    complete: bool = True
    """False if the download was stopped at the limit, or the server broke off."""


Limit = int | Callable[[Reply], int]
"""The most body bytes wanted. A function decides once the final status and headers are in."""


class Fetcher(Protocol):
    async def get(
        self,
        url: str,
        *,
        limit: Limit,
        headers: Mapping[str, str] | None = None,
        into: IO[bytes] | None = None,
        referer: str | None = None,
        form: bytes | None = None,
    ) -> Reply:
        """GET with robots.txt, pauses, retries, redirects and the address guard applied.

        Any status is a reply; no answer is a `FetchError`. A body stopped at `limit` may run a
        little past it. With `into`, the body replaces that file's content and stays out of memory.
        `referer` is the page that links to `url`. With `form`, the request is a POST of those bytes,
        which are URL-encoded fields unless `headers` name another `Content-Type`.
        """
