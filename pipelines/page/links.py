"""The addresses that a page leads to, as written."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_LINK_TEXT = 200
_REFRESH = re.compile(r"""^[\s\d.]*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)


def find_links(tree: LexborHTMLParser) -> list[tuple[str, str]]:
    links = [(href, link_text(node)) for node in tree.tags("a") if (href := node.attrs.get("href"))]
    others = ((node.tag, node.attributes) for node in tree.css("area, frame, iframe, link, meta"))
    return links + [(href, own.get("alt") or "") for tag, own in others if (href := _target(tag, own))]


def link_text(anchor: LexborNode) -> str:
    """Its words; for a picture or an icon, what stands in for them."""
    text = anchor.text(separator=" ", skip_empty=True) or anchor.attrs.get("title")
    if not text:
        picture = next((node for node in anchor.traverse() if node.tag == "img"), None)
        text = (picture and picture.attrs.get("alt")) or anchor.attrs.get("aria-label") or ""
    return " ".join(text.split())[:MAX_LINK_TEXT]


def _target(tag: str | None, attributes: dict[str, str | None]) -> str | None:
    if tag == "link":
        leads_on = "hreflang" in attributes or (attributes.get("rel") or "").lower() == "next"
        return attributes.get("href") if leads_on else None
    if tag == "meta":
        is_refresh = (attributes.get("http-equiv") or "").lower() == "refresh"
        match = _REFRESH.match(attributes.get("content") or "") if is_refresh else None
        return match[1].strip() if match else None
    return attributes.get("href" if tag == "area" else "src")
