"""Reads a sitemap: XML, a feed or text, a list of pages or of further sitemaps, gzipped or not.

Real sitemaps are often not well-formed, and an XML parser that recovers from one fault then drops every
entity that follows. So the few tags that matter are scanned for.
"""

import codecs
import html.entities
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from cadscout.pipelines.page.records import PageRefusedError
from cadscout.pipelines.urls import resolve

MAX_BYTES = 64 << 20
"""The protocol allows 50 MB, uncompressed."""
GZIP_LAYERS = 2
"""A server may compress a file that is compressed already."""
HOLDERS = {"url": "loc", "sitemap": "loc", "item": "link", "entry": "link"}
"""Each kind of entry, with the tag that holds its address."""
_CDATA = r"<!\[CDATA\[(?P<{}>.*?)(?:\]\]>|\Z)"
_TAG = re.compile(
    r"<(?P<prefix>[\w-]{1,40}:)?(?P<tag>url|sitemap|item|entry|loc|link)(?=[\s>])(?P<attributes>[^<>]*)>"
    rf"(?:\s*+{_CDATA.format('literal')}|(?P<text>[^<]*))|<!--.*?(?:-->|\Z)|{_CDATA.format('other')}",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""\b(href|rel)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,30};")
_DECLARED = re.compile(rb"""<\?xml[^>]{0,80}encoding=["']([\w-]+)""")
_SITEMAP_NAME = re.compile(r"sitemap[^/]*\.xml(\.gz)?(\?[^/]*)?$", re.IGNORECASE)
_LINE = re.compile(r"^[ \t]*(https?://[^\r\n<>]+)", re.MULTILINE | re.IGNORECASE)


@dataclass(slots=True)
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)


def read_sitemap(body: bytes, url: str) -> Sitemap:
    text, sitemap = _decode(_unpack(body)), Sitemap()
    entries = (
        _entries(text) if "<" in text else (("url", line) for line in _LINE.findall(text.replace("\r", "\n")))
    )
    for kind, written in entries:
        if written and (address := resolve(url, written)):
            is_index = kind == "sitemap" or (".xml" in address and _SITEMAP_NAME.search(address))
            (sitemap.sitemaps if is_index else sitemap.pages).append(address)
    return sitemap


def _unpack(body: bytes) -> bytes:
    """A gzip file that is cut short gives what it has."""
    for _ in range(GZIP_LAYERS):
        if body.startswith(b"\x1f\x8b") and len(body) <= MAX_BYTES:
            try:
                body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, MAX_BYTES + 1)
            except zlib.error as error:
                raise PageRefusedError("the sitemap's gzip data is damaged") from error
    if len(body) > MAX_BYTES:
        raise PageRefusedError(f"the sitemap is larger than {MAX_BYTES >> 20} MB")
    return body


def _decode(body: bytes) -> str:
    """The protocol demands UTF-8, and a declaration that says otherwise is often wrong."""
    try:
        return body.decode(
            "utf-16" if body[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
        )
    except UnicodeDecodeError:
        declared = _DECLARED.search(body[:2000])
    try:
        return body.decode(declared[1].decode() if declared else "utf-8", "replace")
    except (LookupError, UnicodeError):
        return body.decode(errors="replace")


def _entries(text: str) -> Iterator[tuple[str, str]]:
    """The kind and the address of each entry. A picture's `loc` has another prefix than its entry."""
    kind = prefix = ""
    for match in _TAG.finditer(text):
        tag, own_prefix = (match["tag"] or "").lower(), match["prefix"] or ""
        if tag in HOLDERS and (not kind or own_prefix == prefix):
            kind, prefix = tag, own_prefix
        elif tag and tag == HOLDERS.get(kind) and own_prefix == prefix and match.end() < len(text):
            attributes = {name: one or other for name, one, other in _ATTRIBUTE.findall(match["attributes"])}
            if attributes.get("rel", "alternate") == "alternate":
                written = attributes.get("href") or match["literal"] or match["text"] or ""
                yield kind, _ENTITY.sub(_unescape, written.strip())


def _unescape(entity: re.Match[str]) -> str:
    """Only whole entities count, since `&region=` is no `&reg`. Some sitemaps escape them twice."""
    once = re.sub("^&(amp;)+(?=.)", "&", entity[0])
    return html.unescape(once) if once[1] == "#" else html.entities.html5.get(once[1:], once)
