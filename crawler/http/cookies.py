"""The cookies of one site's crawl. They are kept in memory only, by the rules of RFC 6265."""

from aiohttp import CookieJar
from yarl import URL

from cadscout.crawler.http.exchange import Reply


class Cookies:
    def __init__(self) -> None:
        self.changes = 0
        """How many replies have set a cookie."""
        self._jar: CookieJar | None = None

    def keep(self, reply: Reply) -> None:
        if lines := reply.headers.get("set-cookie"):
            if self._jar is None:
                # `unsafe` only lets hosts that are IP addresses set cookies, as browsers do.
                self._jar = CookieJar(unsafe=True, quote_cookie=False)
            # Headers are read as Latin-1 and sent as UTF-8.
            text = lines.encode("latin-1").decode("utf-8", "ignore")
            self._jar.update_cookies_from_headers(text.split("\n"), URL(reply.url, encoded=True))
            self.changes += 1

    def header(self, url: str, *given: str) -> str:
        """The `Cookie` header for `url`. The `given` headers outrank the jar, and each the later ones."""
        kept = self._jar.filter_cookies(URL(url, encoded=True)) if self._jar else {}
        pairs = [pair.strip() for header in given for pair in header.split(";")]
        pairs += [f"{name}={cookie.coded_value}" for name, cookie in kept.items()]
        first: dict[str, str] = {}
        for pair in filter(None, pairs):
            first.setdefault(pair.partition("=")[0], pair)
        return "; ".join(first.values())
