"""The addresses that a page leads to."""

import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from cadscout.pipelines.controls import purpose_of
from cadscout.pipelines.page.records import Page

MAX_LINK_TEXT = 200
_REFRESH = re.compile(
    r"""\s*(?:[\d.]*(?:\s*[;,]|\s)\s*(?:url\s*=)?|url\s*=)\s*(?:"([^"]*)|'([^']*)|(.*))""",
    re.IGNORECASE | re.DOTALL,
)
# Each alternative starts with a letter, which lets the search skip ahead in long scripts.
_SCRIPTED_MOVE = re.compile(
    r"""(?:location(?:\.href)?\s*=|location\.(?:replace|assign)\(|open(?<!\wopen)\(|router\.push\()"""
    r"""\s*["'`]([^"'`\s$]+)["'`](?!\s*\+)"""
)
_QUOTED_ADDRESS = re.compile(r"""["']((?:https?://|\.{0,2}/|\?|[\w-]+\.\w{3,4}\?)[^"'\s]*)["'](?!\s*\+)""")
_TILE_ADDRESSES = ("data-href", "data-link")
_NEXT_PAGE_ADDRESSES = ("data-next-url", "data-next-page", "data-next")
_OTHER_LINKS = ", ".join(
    [
        "area, frame, iframe, [onclick], button[data-url], button[hx-get]",
        *(f"[{name}]" for name in _TILE_ADDRESSES + _NEXT_PAGE_ADDRESSES),
    ]
)
_METHODS = ("post", "put", "patch", "delete")
_IS_ADDRESS = re.compile(r"https?://|\.{0,2}/|\?")
_PAGE_NAME = re.compile(r"[\w/-]+\.(?:s?html?|php|aspx?|jsp)\b")
_JUMPS = re.compile("location|jump", re.IGNORECASE)
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


def find_links(page: Page, target: Callable[[str], str | None]) -> list[tuple[str, str]]:
    """(address, text) of anchors, handlers, image maps, frames, translations and refreshes.

    `target` turns an address as written into the one to give, or into None to leave the link out.
    A link that says it fills a cart is left out too, as is one that is not sent by GET.
    """
    anchors: Iterable[tuple[LexborNode, str]] = zip(page.anchors, page.hrefs, strict=True)
    if b"-method=" in page.tree.raw_html:
        anchors = [(node, href) for node, href in anchors if method_of(node) == "get"]
    links = [(url, link_text(node)) for node, href in anchors if href and (url := target(href))]
    links += [(url, text) for href, text in _others(page) if href and (url := target(href))]
    return [link for link in links if purpose_of(link[1]) != "cart"]


def link_text(anchor: LexborNode) -> str:
    """Its words; for a picture or an icon, what stands in for them."""
    text = anchor.text(separator=" ", skip_empty=True) or anchor.attrs.get("title")
    if not text:
        picture = next((node for node in anchor.traverse() if node.tag == "img"), None)
        text = (picture and picture.attrs.get("alt")) or anchor.attrs.get("aria-label") or ""
    return " ".join(text.split())[:MAX_LINK_TEXT]


def method_of(control: LexborNode) -> str:
    """How a click is sent. The scripts of Rails, Turbo, Yii and Magento read that from these attributes."""
    attributes = control.attrs
    stated = (attributes.get("data-method") or attributes.get("data-turbo-method") or "").lower()
    if stated in _METHODS:
        return stated
    return "post" if '"action"' in (attributes.get("data-post") or "") else "get"


def refresh_target(content: str) -> str | None:
    """The address, as written, in the value of a `Refresh` header or meta tag, such as "0; url=/en/"."""
    match = _REFRESH.match(content)
    return (match and (match[1] or match[2] or match[3] or "").strip()) or None


def scripted_moves(code: str) -> list[str]:
    """The addresses that a script or a handler sends the browser to, where it spells them out."""
    return _SCRIPTED_MOVE.findall(code)


def encode_queries(tree: LexborHTMLParser, encoding: str) -> None:
    """Spell the queries of links as a browser sends them: in the page's encoding, and not in UTF-8."""

    def encode(match: re.Match[str]) -> str:
        return quote(match[0], encoding=encoding, errors="xmlcharrefreplace")

    for node in tree.css("a[href*='?'], area[href*='?']"):
        path, _, query = (node.attrs["href"] or "").partition("?")
        if not query.isascii():
            node.attrs["href"] = f"{path}?{_BEYOND_ASCII.sub(encode, query)}"


def _others(page: Page) -> Iterator[tuple[str | None, str]]:
    for node in page.tree.css(_OTHER_LINKS):
        attributes = node.attributes
        if node.tag in ("area", "frame", "iframe"):
            address = attributes.get("href" if node.tag == "area" else "src")
            yield address, (attributes.get("alt") or "")[:MAX_LINK_TEXT]
        else:
            yield from _handled(node, attributes)
    for node, href in zip(page.anchors, page.hrefs, strict=True):
        if href.startswith("javascript:") and ("/" in href or "?" in href):
            yield from _handled(node, {"onclick": href})
    for menu in page.menus:
        if _JUMPS.search(menu.attrs.get("onchange") or ""):
            options = ((node.attrs.get("value") or "", link_text(node)) for node in menu.css("option"))
            yield from (
                option for option in options if _IS_ADDRESS.match(option[0]) or _PAGE_NAME.match(option[0])
            )
    for link in page.relations:
        if "hreflang" in link or (link.get("rel") or "").lower() == "next":
            yield link.get("href"), ""
    yield refresh_target(page.meta.get("refresh", "")), ""


def _handled(node: LexborNode, attributes: dict[str, str | None]) -> list[tuple[str, str]]:
    """Where a click leads. On a control that turns the page any address counts, else only a move."""
    code, text = attributes.get("onclick") or "", link_text(node) or node.attrs.get("value") or ""
    turns_page = purpose_of(text) in ("more", "next")
    names = (*_TILE_ADDRESSES, *_NEXT_PAGE_ADDRESSES, *(["data-url", "hx-get"] if turns_page else []))
    addresses = [value for name in names if _IS_ADDRESS.match(value := attributes.get(name) or "")]
    addresses += scripted_moves(code) or (_QUOTED_ADDRESS.findall(code) if turns_page else [])
    return [(address, text) for address in addresses]
