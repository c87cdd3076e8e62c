"""Turns a response body into a Page."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from urllib.parse import urljoin

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from cadscout.pipelines.page.blocks import MAX_DEPTH, walk
from cadscout.pipelines.page.links import encode_queries
from cadscout.pipelines.page.records import Page, PageRefusedError
from cadscout.pipelines.wordlists import load_words

MAX_PAGE_BYTES = 20 * 2**20
MAX_TAGS = 300_000
"""The tree takes about 300 bytes a tag. A table of 2,000 products has some 60,000 tags."""
MAX_ATTRIBUTES = 600_000
_OPENING_TAG = re.compile(rb"<[a-zA-Z][\w-]*+([^<>]*+)>")
_QUOTED = re.compile(rb""""[^"]*"|'[^']*'""")
_PARSER_DEPTH = 15_000
"""The parser's time grows with the square of the depth; up to here it stays under a second."""
_NESTING_TAG = re.compile(
    rb"<(/?)(?!(?:p|li|t[dhr]|d[dt]|[bh]r|img|input|meta|link|option|source|area|col|wbr|path|use)[\s/>])[a-z]",
    re.IGNORECASE,
)
_UNSHOWN = frozenset(load_words("cadscout.pipelines.page", "unshown.txt"))
# Each selector costs a pass over the tree, so classes that begin alike share one.
_MAYBE_UNSHOWN = ", ".join(sorted({f'[class*="{name[:9]}"]' for name in _UNSHOWN}))
_ROBOTS = ("robots", "cadscout")


def read_page(body: bytes | str, url: str, content_type: str | None = None) -> Page:
    """Parse a page. `content_type` is the HTTP header, which may name the charset."""
    if len(body) > MAX_PAGE_BYTES:
        raise PageRefusedError(f"the page is larger than {MAX_PAGE_BYTES >> 20} MB")
    encoding, source = _as_utf8(body, content_type)
    _check_is_html(source)
    _check_size(source)
    tree = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
    if not encoding.startswith("utf"):
        encode_queries(tree, encoding)
    root = tree.body or tree.root
    assert root is not None
    _remove_unshown(root)
    meta, robots = _read_meta(tree)
    title = tree.css_first("title")
    in_picture = title is not None and title.parent is not None and title.parent.tag in ("svg", "symbol", "g")
    return Page(
        url=url,
        base=_base(tree, url),
        tree=tree,
        layout=walk(root),
        encoding="utf-8" if encoding.startswith("utf") else encoding,
        title=" ".join(title.text().split()) if title and not in_picture else "",
        meta=meta,
        robots=robots,
    )


def _as_utf8(body: bytes | str, content_type: str | None) -> tuple[str, bytes]:
    """The page's own encoding, and the page in UTF-8. The decoded text is freed before the tree is built."""
    encoding, text = ("utf-8", body) if isinstance(body, str) else html_to_unicode(content_type, body)
    if isinstance(body, bytes) and encoding == "utf-8" and "\ufffd" not in text:
        return encoding, body.removeprefix(BOM_UTF8)
    return encoding, text.encode(errors="replace")


def _check_is_html(source: bytes) -> None:
    if not source or source.isspace():
        raise PageRefusedError("the page is empty")
    if source[:1024].lstrip().startswith(b"%PDF-"):
        raise PageRefusedError("this is a PDF, not a page")
    if b"\0" in source[:256] and not source[:256].lstrip().startswith(b"<"):
        raise PageRefusedError("this is a binary file, not a page")


def _check_size(source: bytes) -> None:
    """Rough counts before parsing. The walk applies the exact limit of nesting."""
    codes = np.frombuffer(source, np.uint8)
    tags = np.count_nonzero(codes == ord("<"))
    if tags > MAX_TAGS:
        raise PageRefusedError(f"the page has more than {MAX_TAGS:,} tags")
    spaces = np.count_nonzero(codes <= ord(" ")) if len(source) > MAX_ATTRIBUTES else 0
    if spaces > MAX_ATTRIBUTES and _count_attributes(source) > MAX_ATTRIBUTES:
        raise PageRefusedError(f"the page has more than {MAX_ATTRIBUTES:,} attributes")
    if tags > _PARSER_DEPTH:
        closes = np.fromiter(map(len, _NESTING_TAG.findall(source)), np.intp)
        depths = np.cumsum(1 - 2 * closes)
        if (depths - np.minimum.accumulate(depths)).max(initial=0) > _PARSER_DEPTH:
            raise PageRefusedError(f"elements are nested more than {MAX_DEPTH} deep")


def _count_attributes(source: bytes) -> int:
    return sum(len(_QUOTED.sub(b"", tag[1]).split()) for tag in _OPENING_TAG.finditer(source))


def _remove_unshown(root: LexborNode) -> None:
    # An element may be found twice, and one within another must go first.
    for node in reversed({node.mem_id: node for node in root.css(_MAYBE_UNSHOWN)}.values()):
        if node.mem_id != root.mem_id and not _UNSHOWN.isdisjoint((node.attrs.get("class") or "").split()):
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
