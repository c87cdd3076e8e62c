"""The cookies of one site's crawl. They are kept in memory only, by the rules of RFC 6265."""

from aiohttp import CookieJar
from yarl import URL

from cadscout.crawler.http.exchange import Reply


class Cookies:
    def __init__(self) -> None:
        self._jar: CookieJar | None = None

    def keep(self, reply: Reply) -> None:
        if lines := reply.headers.get("set-cookie"):
            if self._jar is None:
                # `unsafe` only lets hosts that are IP addresses set cookies, as browsers do.
                self._jar = CookieJar(unsafe=True, quote_cookie=False)
            # Headers are read as Latin-1 and sent as UTF-8.
            text = lines.encode("latin-1").decode("utf-8", "ignore")
            self._jar.update_cookies_from_headers(text.split("\n"), URL(reply.url, encoded=True))

    def header(self, url: str, given: str = "") -> str:
        """The `Cookie` header for `url`. A cookie that the user has `given` outranks the site's own."""
        if not self._jar:
            return given
        taken = {pair.partition("=")[0].strip() for pair in given.split(";")}
        kept = self._jar.filter_cookies(URL(url, encoded=True))
        pairs = [f"{name}={cookie.coded_value}" for name, cookie in kept.items() if name not in taken]
        return "; ".join(filter(None, [given, *pairs]))
