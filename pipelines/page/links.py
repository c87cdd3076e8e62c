"""The addresses that a page leads to."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

from cadscout.pipelines.page.records import Page

MAX_LINK_TEXT = 200
_REFRESH = re.compile(r"""^[\s\d.]*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)


def find_links(page: Page, target: Callable[[str], str | None]) -> list[tuple[str, str]]:
    """(address, text) of anchors, image maps, frames, translations and refreshes.

    `target` turns an address as written into the one to give, or into None to leave the link out.
    """
    anchors = zip(page.anchors, page.hrefs, strict=True)
    links = [(url, link_text(node)) for node, href in anchors if href and (url := target(href))]
    return links + [(url, text) for href, text in _others(page) if href and (url := target(href))]


def link_text(anchor: LexborNode) -> str:
    """Its words; for a picture or an icon, what stands in for them."""
    text = anchor.text(separator=" ", skip_empty=True) or anchor.attrs.get("title")
    if not text:
        picture = next((node for node in anchor.traverse() if node.tag == "img"), None)
        text = (picture and picture.attrs.get("alt")) or anchor.attrs.get("aria-label") or ""
    return " ".join(text.split())[:MAX_LINK_TEXT]


def _others(page: Page) -> Iterator[tuple[str | None, str]]:
    for node in page.tree.css("area, frame, iframe"):
        get = node.attributes.get
        yield get("href" if node.tag == "area" else "src"), (get("alt") or "")[:MAX_LINK_TEXT]
    for link in page.relations:
        if "hreflang" in link or (link.get("rel") or "").lower() == "next":
            yield link.get("href"), ""
    if refresh := _REFRESH.match(page.meta.get("refresh", "")):
        yield refresh[1].strip(), ""
