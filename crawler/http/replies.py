"""What a reply's headers say about its body."""

import re

from cadscout.crawler.http.exchange import FetchError, Reply
from cadscout.pipelines.cad.formats import (
    archive_by_signature,
    format_by_signature,
    format_or_archive_of,
)
from cadscout.pipelines.page.links import refresh_target
from cadscout.pipelines.page.records import PageRefusedError
from cadscout.pipelines.urls import resolve

_HTML_TYPE = re.compile(r"\s*([^/;]*(;|$)|text/html|application/xhtml)", re.IGNORECASE)
_NEVER_CAD_TYPE = re.compile(
    r"\s*(video|audio|font)/|.*[/+](jpeg|png|gif|webp|avif|svg\+xml|pdf|css|javascript|calendar|rss\+xml|atom\+xml)"
    r"|application/json",
    re.IGNORECASE,
)
_REFRESH = re.compile(rb"""<meta[^>]+refresh[^>]+content\s*=\s*(?:"([^"]*)|'([^']*))""", re.IGNORECASE)
_AT_ONCE = re.compile(r"\s*\d(?!\d)")
RELOADING_BYTES = 8192
"""A larger page that reloads itself has something to show meanwhile."""
_FILE_NAME = re.compile(r'filename\*?\s*=\s*"?([^";]*[^";\s])', re.IGNORECASE)


def check_whole(reply: Reply, limit: int) -> None:
    if len(reply.body) > limit:
        raise PageRefusedError(f"it is larger than {limit >> 20} MB")
    if not reply.complete:
        raise FetchError("the server broke off")


def asks_for_reload(reply: Reply) -> bool:
    """Whether it only tells the browser to ask again, as a test for cookies does."""
    if len(reply.body) > RELOADING_BYTES:
        return False
    tag = _REFRESH.search(reply.body)
    refresh = (tag[1] or tag[2] or b"").decode("latin-1") if tag else reply.headers.get("refresh", "")
    return bool(_AT_ONCE.match(refresh)) and resolve(reply.url, refresh_target(refresh) or "") == reply.url


def is_html(reply: Reply) -> bool:
    attached = reply.headers.get("content-disposition", "").lower().startswith("attachment")
    return not attached and bool(_HTML_TYPE.match(reply.headers.get("content-type", "")))


def is_signed(body: bytes) -> bool:
    """Download scripts send archives and models as HTML, or with no type."""
    return b"<" not in body[:16] and bool(archive_by_signature(body) or format_by_signature(body))


def robots_directives(reply: Reply) -> frozenset[str]:
    """Those of `X-Robots-Tag` that are for all robots or for us."""
    directives: set[str] = set()
    for line in reply.headers.get("x-robots-tag", "").lower().splitlines():
        addressee = re.match(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:", line)
        if not addressee or addressee[1] == "cadscout":
            directives.update(re.findall(r"(?:^|,|cadscout\s*:)\s*(noindex|nofollow|none)\b", line))
    return frozenset(directives)


def may_be_cad(reply: Reply) -> bool:
    """Servers take ArchiCAD's `.gsm` for audio, and a download script may give all its files one type."""
    kind = reply.headers.get("content-type", "").partition(";")[0].strip().lower()
    names = _FILE_NAME.findall(reply.headers.get("content-disposition", ""))
    is_named = any(format_or_archive_of(name) for name in names)
    return is_named or kind in ("audio/gsm", "audio/x-gsm") or not _NEVER_CAD_TYPE.match(kind)
