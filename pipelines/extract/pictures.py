"""The pictures of a page's own product."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from selectolax.lexbor import LexborNode

from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.galleries import scripted_pictures
from cadscout.pipelines.extract.region import Region
from cadscout.pipelines.urls import resolve

MAX_PICTURES = 12
MAX_INSPECTED = 60
MIN_SIDE = 100
"""A picture that declares a smaller width or height is an icon, unless a larger version is on offer."""
MIN_DRAWING_SIDE = 300
"""An SVG is an icon unless it declares this size."""
BLOCKS_BEFORE_NAME = 25
BLOCKS_AFTER_TEXT = 8
_LARGE = ("data-zoom-image", "data-large_image", "data-old-hires", "data-zoom", "data-full")
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "src")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_DECORATION = re.compile(
    r"logo|(?<![a-z])(?:icons?|ico|btn|flags?|stars?|pixel|blank|arrow-?(?:left|right))(?![a-z])|sprite|spacer|badge"
    r"|placeholder|loading|loader|spinner|swatch|avatar|payment|credit|sold-?out|rating|\.svg|\.gif"
)
_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif)(?:[?#]|$)", re.IGNORECASE)
_SET_ENTRY = re.compile(r"[\s,]*(\S*[^\s,])(?:\s+(\d+(?:\.\d+)?)[wx])?")
_SIZE_IN_NAME = re.compile(r"[-_](?:\d+x\d*|x\d+|thumb\w*|small|medium|large|grande|\d+w)(?=[._-]|$)|@\dx")


def find_pictures(draft: Draft, region: Region) -> list[str]:
    """Those that markup names, then those shown near the name, each once in its largest version."""
    page = draft.page
    stated = [
        url for url in (draft.claim.images if draft.claim else ()) if not _DECORATION.search(_name(url))
    ]
    social, best = page.meta.get("og:image", ""), draft.best_name
    # Many sites give every page the same picture for sharing.
    is_own = "product" in page.meta.get("og:type", "") or (best and max(best.words, key=len) in _name(social))
    if is_own and social and not stated and not _DECORATION.search(_name(social)):
        stated = [social]
    found: dict[str, str] = {}
    _collect(chain(stated[:MAX_PICTURES], _shown(draft, region)), page.base, found)
    if len(found) < 2:
        scripted = scripted_pictures(draft, [_file(url) for url in found.values() if _FILE.search(url)])
        _collect((url for url in scripted if not _DECORATION.search(_name(url))), page.base, found)
    return list(found.values())


def _collect(addresses: Iterable[str], base: str, found: dict[str, str]) -> None:
    """Adds each new picture to `found`, by its identity, and stops looking when there are enough."""
    for address in islice(addresses, 6 * MAX_PICTURES):
        if url := resolve(base, address):
            found.setdefault(_identity(url), url)
        if len(found) >= MAX_PICTURES:
            return


def _shown(draft: Draft, region: Region) -> Iterator[str]:
    page, outline = draft.page, draft.outline
    own = [draft.anchor, *(snippet.block for snippet in draft.snippets if snippet.probability > 0.5)]
    first, last = draft.anchor - BLOCKS_BEFORE_NAME, max(own) + BLOCKS_AFTER_TEXT
    seen: set[int] = set()
    count = 0
    # Outwards from the name, until a box has pictures and the text: further ones are of other things.
    for box in reversed(outline.around(draft.anchor)):
        for node in outline.layout.nodes[box].css("img"):
            if node.mem_id in seen:
                continue
            seen.add(node.mem_id)
            if len(seen) > MAX_INSPECTED and count:
                return
            if len(seen) >= 5 * MAX_INSPECTED:
                return
            href = _link_around(node)
            if not _is_own(draft, region, node, href) or not first <= (block := page.block_of(node)) <= last:
                continue
            address = href if _FILE.search(href) else picture_address(node)
            if address and not region.is_under_foreign_heading(block - 1):
                count += 1
                yield address
        if count > 1 or (count and outline.ends[box] > max(own)):
            return


def _link_around(node: LexborNode) -> str:
    """The address to which a picture leads, as written; empty if it is no link."""
    link = node.parent
    for _ in range(3):
        link = link.parent if link is not None and link.tag != "a" else link
    return (link.attrs.get("href") or "") if link is not None and link.tag == "a" else ""


def _is_own(draft: Draft, region: Region, node: LexborNode, href: str) -> bool:
    """False for a picture that leads to another page, or stands among other products."""
    if href and not _FILE.search(href) and resolve(draft.page.base, href) not in (None, draft.page.url):
        return False
    return region.holds_box(draft.page.box_of(node))


def picture_address(node: LexborNode) -> str | None:
    """The largest version that an `img` element offers, as written. None for an icon or a logo."""
    get = node.attributes.get
    sources = node.parent.css("source") if node.parent and node.parent.tag == "picture" else []
    offered = next(
        filter(None, (*map(get, _SETS), *(s.attrs.get(key) for s in sources for key in _SETS))), ""
    )
    large = next((url for url in map(get, _LARGE) if url and "." in url), None) or _largest(offered)
    address = large or next((url for url in map(get, _LAZY) if url and not url.startswith("data:")), None)
    sides = [
        int(side) for side in (get("width"), get("height")) if side and side[:9].isdecimal() and len(side) < 9
    ]
    if not address or (not large and sides and 1 < min(sides) < MIN_SIDE) or sides == [1, 1]:
        return None
    is_logo = "logo" in (get("class") or "").lower() or (get("alt") or "").lower().endswith("logo")
    is_drawing = bool(sides) and min(sides) >= MIN_DRAWING_SIDE
    name = _name(address).removesuffix(".svg") if is_drawing else _name(address)
    return None if is_logo or _DECORATION.search(name) else address.replace("{width}", "1024")


def _largest(offered: str) -> str | None:
    entries = [entry for entry in _SET_ENTRY.findall(offered[:5000]) if not entry[0].startswith("data:")]
    return max(entries, key=lambda entry: float(entry[1] or 1))[0] if entries else None


def _file(address: str) -> str:
    return address.partition("?")[0].rpartition("/")[2]


def _name(address: str) -> str:
    return _file(address).lower()


def _identity(url: str) -> str:
    """Equal for the sizes and formats of one picture."""
    if not _FILE.search(address := url.partition("?")[0]):
        return url
    folder, _, name = address.rpartition("/")
    stem = _SIZE_IN_NAME.sub("", name.lower()).partition(".")[0]
    return stem if len(stem) > 8 else f"{folder}/{stem}"
