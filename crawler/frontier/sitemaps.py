"""Reads a sitemap: XML, a feed or text, a list of pages or of further sitemaps, gzipped or not."""

import gzip
import io
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field

from lxml import etree

from cadscout.pipelines.page.records import PageRefusedError
from cadscout.pipelines.urls import resolve

MAX_BYTES = 64 << 20
"""The protocol allows 50 MB, uncompressed."""
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[[^\]]*+)|&(?=[\w%-]+=)")


@dataclass(slots=True)
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)


def read_sitemap(body: bytes, url: str) -> Sitemap:
    if body.startswith(b"\x1f\x8b"):
        try:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise PageRefusedError("the sitemap's gzip data is damaged") from error
    if len(body) > MAX_BYTES:
        raise PageRefusedError(f"the sitemap is larger than {MAX_BYTES >> 20} MB")
    body, sitemap = body.removeprefix(b"\xef\xbb\xbf").lstrip(), Sitemap()
    if body.startswith(b"http"):
        lines = body.decode(errors="replace").splitlines()
        sitemap.pages = [page for line in lines if line.startswith("http") and (page := resolve(url, line))]
        return sitemap
    tags = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
    if b"&" in body:
        body = _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", body)
    with suppress(etree.XMLSyntaxError):
        for _, entry in etree.iterparse(io.BytesIO(body), tag=tags, recover=True, resolve_entities=False):
            holder = entry.find("{*}link" if entry.tag.endswith(("item", "entry")) else "{*}loc")
            written = holder is not None and (holder.get("href") or holder.text)
            if written and (address := resolve(url, written.strip())):
                (sitemap.sitemaps if entry.tag.endswith("sitemap") else sitemap.pages).append(address)
            entry.clear()
    return sitemap
