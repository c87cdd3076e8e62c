"""Picture galleries that a script builds from a list in the page's data."""

import re
from collections.abc import Iterator

from cadscout.pipelines.extract.draft import Draft

MAX_SCRIPTS = 200
MAX_SCRIPT = 300_000
BLOCKS_AROUND_NAME = 25
_LIST = re.compile(r"""\b(\w++)["']?\s*[:=]\s*\[(?=\s*["'{])((?:[^\[\]]++|\[[^\[\]]*+\])*+)\]""")
_GALLERY = re.compile(r"gallery|images|photos|pictures|slides|media", re.IGNORECASE)
_PICTURE = re.compile(
    r"""(?:\b(\w++)["']?\s*:\s*)?["']([^"'\s<>]+\.(?:jpe?g|png|webp|avif)(?:\?[^"'\s]*)?)["']""",
    re.IGNORECASE,
)
_LARGE = re.compile(r"full|zoom|large|big|orig|hi_?res", re.IGNORECASE)
_SMALL = re.compile(r"thumb|small|preview|icon", re.IGNORECASE)
_DATA_ATTRIBUTES = ("data-mage-init", "data-gallery", "data-images")


def scripted_pictures(draft: Draft, known: list[str]) -> list[str]:
    """The list that has one of the `known` file names or, failing that, a gallery's list beside the name."""
    beside: list[str] = []
    for text, is_beside in _sources(draft):
        text = text.replace("\\/", "/")
        if not _GALLERY.search(text) or not (is_beside or any(name in text for name in known)):
            continue
        for found in _LIST.finditer(text):
            # The list's own key may be as vague as "data", with the gallery named just before it.
            if _GALLERY.search(text, max(0, found.start() - 30), found.end(1)):
                pictures = _largest_of_each(found[2])
                if any(name in picture for name in known for picture in pictures):
                    return pictures
                beside = beside or (pictures if is_beside and len(text) < MAX_SCRIPT / 10 else [])
    return beside


def _sources(draft: Draft) -> Iterator[tuple[str, bool]]:
    page = draft.page
    for node in page.tree.css(", ".join(["script:not([src])", *map("[{}]".format, _DATA_ATTRIBUTES)]))[
        :MAX_SCRIPTS
    ]:
        stated = (f"{name}={value}" for name in _DATA_ATTRIBUTES if (value := node.attrs.get(name)))
        text = node.text() if node.tag == "script" else " ".join(stated)
        if len(text) <= MAX_SCRIPT and "[" in text:
            block = page.block_of(node)
            yield text, block >= 0 and abs(block - draft.anchor) <= BLOCKS_AROUND_NAME


def _largest_of_each(entries: str) -> list[str]:
    """An entry is an address, or an object with the addresses of one picture in several sizes."""
    if "{" not in entries:
        return [address for _, address in _PICTURE.findall(entries)]
    sized = filter(None, map(_PICTURE.findall, re.split(r"\}\s*,\s*\{", entries)))
    return [max(sizes, key=_size)[1] for sizes in sized]


def _size(picture: tuple[str, str]) -> int:
    return bool(_LARGE.search(picture[0])) - bool(_SMALL.search(picture[0]))
