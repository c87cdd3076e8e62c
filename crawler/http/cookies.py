"""The cookies of one site's crawl. They are kept in memory only, by the rules of RFC 6265."""

import re

from aiohttp import CookieJar
from yarl import URL

from cadscout.crawler.http.exchange import Reply
from cadscout.crawler.http.raw_bytes import header_text

_CHOOSES_LANGUAGE = re.compile(r"[^=]*(lang|locale|culture|i18n|sprache)", re.IGNORECASE)
_CONTROL = re.compile(r"[\0-\x08\n-\x1f\x7f]")
_PACKED = re.compile("~(?:[0-9a-f]{2})+")


class Cookies:
    def __init__(self) -> None:
        self.changes = 0
        """How many replies have set a cookie."""
        self.is_language_fixed = False
        """Cookies that choose a language are no longer taken. A crawl follows every language switch, and
        the language of a page would else depend on the order of the crawl."""
        self._jar: CookieJar | None = None

    def keep(self, reply: Reply) -> None:
        if lines := reply.headers.get("set-cookie"):
            if self._jar is None:
                # `unsafe` only lets hosts that are IP addresses set cookies, as browsers do.
                self._jar = CookieJar(unsafe=True)
            taken = [
                _packed(one)
                for one in lines.split("\n")
                if not (self.is_language_fixed and _CHOOSES_LANGUAGE.match(one))
            ]
            self._jar.update_cookies_from_headers(taken, URL(reply.url, encoded=True))
            self.changes += 1

    def header(self, url: str, *given: str) -> str:
        """The `Cookie` header for `url`. The `given` headers outrank the jar, and each the later ones."""
        kept = self._jar.filter_cookies(URL(url, encoded=True)) if self._jar else {}
        pairs = [pair.strip() for header in given for pair in header.split(";")]
        pairs += [_unpacked(cookie.value) for cookie in kept.values()]
        first: dict[str, str] = {}
        for pair in filter(None, pairs):
            first.setdefault(pair.partition("=")[0], pair)
        return "; ".join(first.values())


def _packed(line: str) -> str:
    """A browser sends a cookie back as it came. The jar would unquote or refuse some, so it gets hex."""
    pair, _, attributes = _CONTROL.sub("", line).partition(";")
    name, sign, value = (part.strip(" \t") for part in pair.partition("="))
    sent = (name + sign + value).encode("latin-1")
    return f"c{name.encode().hex() if sign else ''}=~{sent.hex()};{attributes}"


def _unpacked(value: str) -> str:
    """Empty for an odd attribute that the jar has taken for a further cookie."""
    return header_text(bytes.fromhex(value[1:])) if _PACKED.fullmatch(value) else ""
