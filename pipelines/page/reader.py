"""Turns a response body into a Page."""

import re
from contextlib import suppress
from urllib.parse import urljoin

from bs4.dammit import UnicodeDammit
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from cadscout.pipelines.page.blocks import walk
from cadscout.pipelines.page.records import Page, PageRefusedError

MAX_PAGE_BYTES = 20 * 2**20
_ROBOTS = ("robots", "cadscout")


def read_page(body: bytes | str, url: str, charset: str | None = None) -> Page:
    """Parse a page. `charset` is the one that the HTTP header gives, if any."""
    if len(body) > MAX_PAGE_BYTES:
        raise PageRefusedError(f"the page is larger than {MAX_PAGE_BYTES >> 20} MB")
    if isinstance(body, bytes):
        first = ["utf-8", charset] if charset else ["utf-8"]
        body = UnicodeDammit(body, user_encodings=first, is_html=True).unicode_markup or ""
    _check_is_html(body)
    tree = LexborHTMLParser(body, options=LexborDocumentOptions.WO_EVENTS)
    root = tree.body or tree.root
    assert root is not None
    meta, robots = _read_meta(tree)
    title = tree.css_first("title")
    in_picture = title is not None and title.parent is not None and title.parent.tag in ("svg", "symbol", "g")
    return Page(
        url=url,
        base=_base(tree, url),
        tree=tree,
        layout=walk(root),
        title=" ".join(title.text().split()) if title and not in_picture else "",
        meta=meta,
        robots=robots,
    )


def _check_is_html(text: str) -> None:
    if not text or text.isspace():
        raise PageRefusedError("the page is empty")
    if text[:1024].lstrip().startswith("%PDF-"):
        raise PageRefusedError("this is a PDF, not a page")
    if "\0" in text[:256] and not text[:256].lstrip().startswith("<"):
        raise PageRefusedError("this is a binary file, not a page")


def _read_meta(tree: LexborHTMLParser) -> tuple[dict[str, str], frozenset[str]]:
    meta: dict[str, str] = {}
    robots: set[str] = set()
    for node in tree.tags("meta"):
        get = node.attributes.get
        name = (get("property") or get("name") or get("http-equiv") or "").strip().lower()
        if name and (content := get("content")):
            meta.setdefault(name, content.strip())
            if name in _ROBOTS:
                robots.update(re.findall(r"[\w-]+", content.lower()))
    return meta, frozenset(robots)


def _base(tree: LexborHTMLParser, url: str) -> str:
    for node in tree.tags("base"):
        if href := node.attrs.get("href"):
            with suppress(ValueError):
                base = urljoin(url, href.strip())
                return base if base.lower().startswith(("http://", "https://")) else url
    return url
