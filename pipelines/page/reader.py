"""Turns a response body into a Page."""

import re
from contextlib import suppress
from urllib.parse import urljoin

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from w3lib.encoding import html_to_unicode

from cadscout.pipelines.page.blocks import MAX_DEPTH, walk
from cadscout.pipelines.page.links import encode_queries
from cadscout.pipelines.page.records import Page, PageRefusedError
from cadscout.pipelines.wordlists import load_words

MAX_PAGE_BYTES = 20 * 2**20
_PARSER_DEPTH = 15_000
"""The parser's time grows with the square of the depth; up to here it stays under a second."""
_NESTING_TAG = re.compile(
    rb"<(/?)(?!(?:p|li|t[dhr]|d[dt]|[bh]r|img|input|meta|link|option|source|area|col|wbr|path|use)[\s/>])[a-z]",
    re.IGNORECASE,
)
_UNSHOWN = {
    sign.encode(): ", ".join(f"body .{name}" for name in classes.split())
    for sign, classes in (line.split(":") for line in load_words("cadscout.pipelines.page", "unshown.txt"))
}
_ROBOTS = ("robots", "cadscout")


def read_page(body: bytes | str, url: str, content_type: str | None = None) -> Page:
    """Parse a page. `content_type` is the HTTP header, which may name the charset."""
    if len(body) > MAX_PAGE_BYTES:
        raise PageRefusedError(f"the page is larger than {MAX_PAGE_BYTES >> 20} MB")
    encoding, text = ("utf-8", body) if isinstance(body, str) else html_to_unicode(content_type, body)
    source = text.encode(errors="replace")
    _check_is_html(source)
    _check_nesting(source)
    tree = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
    if not encoding.startswith("utf"):
        encode_queries(tree, encoding)
    _remove_unshown(tree, source)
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


def _check_is_html(source: bytes) -> None:
    if not source or source.isspace():
        raise PageRefusedError("the page is empty")
    if source[:1024].lstrip().startswith(b"%PDF-"):
        raise PageRefusedError("this is a PDF, not a page")
    if b"\0" in source[:256] and not source[:256].lstrip().startswith(b"<"):
        raise PageRefusedError("this is a binary file, not a page")


def _check_nesting(source: bytes) -> None:
    """A rough count before parsing. The walk applies the exact limit."""
    if np.count_nonzero(np.frombuffer(source, np.uint8) == ord("<")) > _PARSER_DEPTH:
        closes = np.fromiter(map(len, _NESTING_TAG.findall(source)), np.intp)
        depths = np.cumsum(1 - 2 * closes)
        if (depths - np.minimum.accumulate(depths)).max(initial=0) > _PARSER_DEPTH:
            raise PageRefusedError(f"elements are nested more than {MAX_DEPTH} deep")


def _remove_unshown(tree: LexborHTMLParser, source: bytes) -> None:
    """Searching the bytes first spares most pages a pass over their tree."""
    for selector in (selector for sign, selector in _UNSHOWN.items() if sign in source):
        # An element with two of the classes is found twice, and one within another must go first.
        for node in reversed({node.mem_id: node for node in tree.css(selector)}.values()):
            node.decompose()


def _read_meta(tree: LexborHTMLParser) -> tuple[dict[str, str], frozenset[str]]:
    meta: dict[str, str] = {}
    robots: set[str] = set()
    for node in tree.tags("meta"):
        get = node.attributes.get
        name = (get("property") or get("name") or get("http-equiv") or "").strip().lower()
        if name and (content := get("content")):
            meta.setdefault(name, content.strip())
            if name in _ROBOTS:
                robots.update(re.findall(r"[\w-]+(?:\s*:\s*[\w-]+)?", content.lower()))
    return meta, frozenset(robots)


def _base(tree: LexborHTMLParser, url: str) -> str:
    for node in tree.tags("base"):
        if href := node.attrs.get("href"):
            with suppress(ValueError):
                base = urljoin(url, href.strip())
                return base if base.lower().startswith(("http://", "https://")) else url
    return url
