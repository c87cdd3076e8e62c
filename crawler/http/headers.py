"""The request headers that a browser sends by itself. All names are in title case."""

from collections.abc import Mapping

from cadscout import __version__
from cadscout.crawler.http.robots import PRODUCT_TOKEN
from cadscout.pipelines.urls import origin

USER_AGENT: str = f"Mozilla/5.0 (compatible; {PRODUCT_TOKEN}/{__version__}; CAD search crawler)"


def visitor_headers(user_agent: str | None, language: str | None) -> dict[str, str]:
    """Those of every request. Some sites fail without a language, so English stands in."""
    languages = dict.fromkeys(filter(None, [language, language and language.partition("-")[0], "en"]))
    ranked = (f"{code};q=0.{10 - rank}" if rank else code for rank, code in enumerate(languages))
    return {
        "User-Agent": user_agent or USER_AGENT,
        "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "Accept-Language": ",".join(ranked),
    }


def provenance(url: str, referer: str | None, form: bytes | None) -> dict[str, str]:
    """Where a request comes from. Another origin learns only the origin, and plain http nothing of https."""
    headers = {} if form is None else {"Content-Type": "application/x-www-form-urlencoded"}
    if referer and not (referer.startswith("https:") and url.startswith("http:")):
        headers["Referer"] = referer if origin(referer) == origin(url) else f"{origin(referer)}/"
        if form is not None:
            headers["Origin"] = origin(referer)
    return headers


def after_redirect(headers: Mapping[str, str], url: str, target: str, form: bytes | None) -> dict[str, str]:
    """The caller's `headers` that go along when `url` redirects to `target`."""
    dropped = ["Content-Type"] if form is None else []
    if origin(url) != origin(target):
        dropped += ["Authorization", "Cookie"]
    return {name: value for name, value in headers.items() if name not in dropped}
