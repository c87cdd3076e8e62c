"""Addresses: resolving them, and one spelling for each."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

from ada_url import join_url

from cadscout.errors import InputError
from cadscout.pipelines.wordlists import load_words

MAX_URL_LENGTH = 2083
_HTTP = ("http://", "https://")
_USERINFO = re.compile(r"^(https?://)[^/]*@")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/?]*|/\(S\([a-z0-9]{24}\)\)", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_TOKEN = re.compile(r"(?<![^/=])(?=[a-z-]*\d)(?:[a-z\d]{16,}|[a-f\d-]{36})(?![^/&?])", re.IGNORECASE)
_UNRESERVED = re.compile(r"[A-Za-z0-9_~-]")
# `sid=7` may well name a product; a long token does not.
_SESSION_TOKEN = re.compile(r"(?:sid|s_id|session|sess)=(?=.*[a-z])(?=.*\d)[a-z0-9,-]{10,}", re.IGNORECASE)


def resolve(base: str, href: str) -> str | None:
    """The absolute address that a browser would open, less fragment and password; None unless http(s)."""
    try:
        url: str = join_url(base, href).partition("#")[0]
    except ValueError:
        return None
    if not url.startswith(_HTTP) or len(url) > MAX_URL_LENGTH:
        return None
    return _USERINFO.sub(r"\1", url) if "@" in url else url


def normalise(url: str) -> str:
    """A resolved page address without tracking and session parameters. It still opens the same page."""
    if "%" in url:
        url = _ESCAPE.sub(_plain_escape, url)
    if ";" in url or "(" in url:
        url = _PATH_SESSION.sub("", url)
    address, _, query = url.partition("?")
    kept = [part for part in query.split("&") if part and not _is_noise(part)]
    return f"{address}?{'&'.join(kept)}" if kept else address


def without_tokens(url: str) -> str:
    """For comparing only: less every long run of letters and digits, such as a signature."""
    return _TOKEN.sub("", url)


def resolve_page(base: str, href: str) -> str | None:
    url = resolve(base, href)
    return url and normalise(url)


def origin(url: str) -> str:
    """Scheme, host and port of a resolved address."""
    return url[: url.index("/", 8)]


def path_of(url: str) -> str:
    """What follows the host and its slash in a resolved address, the query included."""
    return url.split("/", 3)[-1]


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def site_of(url: str) -> str:
    """The name of the site at a resolved address: its host, and port if any, without "www."."""
    return origin(url).partition("//")[2].removeprefix("www.")


def typed_url(text: str) -> str:
    """An address as a user types it, a bare domain included. It keeps a user name and password."""
    text = text.strip()
    has_scheme = (
        re.match(r"[a-z][a-z0-9+.-]*:(?!\d+(?:/|$))", text, re.IGNORECASE) and "@" not in text.split("/")[0]
    )
    shown = re.sub(r"[^/]*@", "", text, count=1)
    if has_scheme and not text.lower().startswith(_HTTP):
        raise InputError(f"{shown!r} is not an http(s) address")
    try:
        url: str = join_url("http://-/", text if has_scheme else f"https://{text.removeprefix('//')}")
        host = urlsplit(url).hostname or ""
    except ValueError:
        host = ""
    if not re.fullmatch(
        r"localhost|[\w-]+(\.[\w-]+)+\.?|[0-9a-f:]*:[0-9a-f:]*" + (r"|[\w-]+" if has_scheme else ""), host
    ):
        raise InputError(f"{shown!r} is not a valid address")
    if len(url) > MAX_URL_LENGTH:
        raise InputError(f"{shown[:60]!r}… is longer than {MAX_URL_LENGTH} characters")
    return url.partition("#")[0]


def _plain_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if _UNRESERVED.match(character) else match[0].upper()


def _is_noise(parameter: str) -> bool:
    return bool(_noise_names().fullmatch(parameter.partition("=")[0]) or _SESSION_TOKEN.fullmatch(parameter))


@lru_cache(maxsize=1)
def _noise_names() -> re.Pattern[str]:
    names = load_words("cadscout.pipelines", "noise_parameters.txt")
    return re.compile("|".join(re.escape(name).replace(r"\*", ".*") for name in names), re.IGNORECASE)
