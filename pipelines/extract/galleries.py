"""Picture galleries that a script builds from a list in the page's data."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.page.records import Page

MAX_SCRIPTS = 200
MAX_SCRIPT = 300_000
MAX_UNKNOWN_SCRIPT = 30_000
"""A longer script is searched only if it has a picture that is known to be the product's."""
MAX_LISTS = 10
BLOCKS_AROUND_NAME = 25
_LIST_START = re.compile(r"""\[\s*["'{]""")
_LIST = re.compile(r"\[((?:[^\[\]]++|\[[^\[\]]*+\])*+)\]")
_GALLERY = re.compile(r"gallery|images|photos|pictures|slides|media", re.IGNORECASE)
_PICTURE = re.compile(
    r"""(?:\b(\w++)["']?\s*:\s*)?["']([^"'\s<>]{1,500}\.(?:jpe?g|png|webp|avif)(?:\?[^"'\s]*)?)["']""",
    re.IGNORECASE,
)
_LARGE = re.compile(r"full|zoom|large|big|orig|hi_?res", re.IGNORECASE)
_SMALL = re.compile(r"thumb|small|preview|icon", re.IGNORECASE)
_DATA_ATTRIBUTES = ("data-mage-init", "data-gallery", "data-images")
_SOURCES = ", ".join(["script:not([src])", *(f"[{name}]" for name in _DATA_ATTRIBUTES)])
_ENDINGS = (".jpg", ".png", ".webp", ".jpeg", ".JPG", ".avif")


def scripted_pictures(draft: Draft, known: list[str]) -> list[str]:
    """The list that has one of the `known` file names or, failing that, a gallery's list beside the name."""
    beside: list[str] = []
    for text, node in _sources(draft.page):
        has_known = any(name in text for name in known)
        if not has_known and (beside or len(text) > MAX_UNKNOWN_SCRIPT):
            continue
        if not any(ending in text for ending in _ENDINGS) or not (has_known or _is_beside_name(draft, node)):
            continue
        for pictures in _galleries(text.replace("\\/", "/")):
            if any(name in picture for name in known for picture in pictures):
                return pictures
            if not (beside or has_known):
                beside = pictures
    return beside


def _sources(page: Page) -> Iterator[tuple[str, LexborNode]]:
    """The scripts and data attributes that may list pictures."""
    for node in page.tree.css(_SOURCES)[:MAX_SCRIPTS]:
        text = node.text() if node.tag == "script" else _data_of(node)
        if len(text) <= MAX_SCRIPT:
            yield text, node


def _data_of(node: LexborNode) -> str:
    return " ".join(f"{name}={value}" for name in _DATA_ATTRIBUTES if (value := node.attrs.get(name)))


def _is_beside_name(draft: Draft, node: LexborNode) -> bool:
    block = draft.page.block_of(node)
    return block >= 0 and abs(block - draft.anchor) <= BLOCKS_AROUND_NAME


def _galleries(text: str) -> Iterator[list[str]]:
    """A list's own key may be as vague as "data", with the gallery named just before it."""
    starts = (found.start() for found in _LIST_START.finditer(text))
    for start in islice((at for at in starts if _GALLERY.search(text, max(0, at - 40), at)), MAX_LISTS):
        if found := _LIST.match(text, start, start + MAX_UNKNOWN_SCRIPT):
            yield _largest_of_each(found[1])


def _largest_of_each(entries: str) -> list[str]:
    """An entry is an address, or an object with the addresses of one picture in several sizes."""
    if "{" not in entries:
        return [address for _, address in _PICTURE.findall(entries)]
    sized = filter(None, map(_PICTURE.findall, re.split(r"\}\s*,\s*\{", entries)))
    return [max(sizes, key=_size)[1] for sizes in sized]


def _size(picture: tuple[str, str]) -> int:
    return bool(_LARGE.search(picture[0])) - bool(_SMALL.search(picture[0]))
