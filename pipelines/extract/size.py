"""Finds the size that a page states for its own product."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from functools import lru_cache
from itertools import islice

from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.entries import is_size
from cadscout.pipelines.extract.region import Region
from cadscout.pipelines.items import Size, Variant
from cadscout.pipelines.page.records import Kind
from cadscout.pipelines.sizes.lengths import Sign, iter_tokens
from cadscout.pipelines.sizes.statements import (
    MAX_TEXT,
    is_size_label,
    names_other_size,
    names_size,
    read_size,
)

MAX_LABEL = 50
MAX_LINES = 80
LINES_BACK = 2
"""So many plain lines above a length, one such as "Packaging" still says what was measured."""
_DIGIT = re.compile(r"\d")
_LENGTH = re.compile(
    r"""\d\s?(?:[cmсм][mм]|m\b|in|ft|["”″']|[x×*]\s?\w?\d)|\b[cm]m\b|[㎜㎝米]""", re.IGNORECASE
)


def find_size(
    draft: Draft, region: Region, pairs: Sequence[tuple[int, str, str]], language: str | None
) -> Size | None:
    """`pairs` are the page's (block, label, value). Markup counts where the page itself states nothing."""
    rows = {block for block, _, _ in pairs}
    # On the page of a desk, "Desk height" is the product's height.
    name = set(best.words) if (best := draft.best_name) else set()
    shown = [
        (block, rest, value)
        for block, label, value in pairs
        if block > draft.anchor and (rest := _without_name(label, name)) and is_size_label(rest)
    ]
    values = {value for _, _, value in pairs}
    shown += [line for line in _lines(draft) if line[0] not in rows and line[2] not in values]
    own = [
        (label, value)
        for block, label, value in shown
        if region.holds(block) and not _is_of_something_else(draft, block)
    ]
    return read_size(own, language) or size_of(draft.claim.attributes if draft.claim else {}, language)


def with_variants(size: Size | None, variants: Sequence[Variant], language: str | None) -> Size | None:
    """Adds the lengths that all variants share."""
    sizes = []
    for variant in variants:
        if not (own_size := size_of(variant.attributes, language)):
            return size
        sizes.append(astuple(own_size))
    shared = [column[0] if len(set(column)) == 1 else None for column in zip(*sizes, strict=True)]
    if not any(shared):
        return size
    return Size(*(own or common for own, common in zip(astuple(size or Size()), shared, strict=True)))


def size_of(attributes: Mapping[str, str], language: str | None) -> Size | None:
    return read_size(attributes.items(), language)


def _without_name(label: str, name: set[str]) -> str:
    return " ".join([word for word in label.split() if word.lower() not in name or is_size_label(word)])


@lru_cache(maxsize=1 << 12)
def _has_length(text: str) -> bool:
    return bool(_DIGIT.search(text) and _LENGTH.search(text))


def _lines(draft: Draft) -> Iterator[tuple[int, str, str]]:
    """Lines that have a length, each with the line before it if that is its label."""
    outline, start = draft.outline, draft.anchor + 1
    texts, count = outline.texts, 0
    is_plain_line = (outline.lengths <= MAX_TEXT) & ~outline.is_link
    for block in (is_plain_line[start:].nonzero()[0] + start).tolist():
        if _has_length(text := texts[block]):
            before = texts[block - 1]
            is_label = len(before) <= MAX_LABEL and is_size_label(before)
            # A row with a length for each of several models states none of them as the product's.
            following = texts[block + 1] if is_label and block + 1 < len(texts) else ""
            if following[:1].isdigit() and is_size(following) and "x" not in text.replace("×", "x"):
                text = f"{text}, {following}"
            if is_label or not before.endswith(":"):
                yield block, before if is_label and not _opens_with_axis(text) else "", text
            if (count := count + 1) >= MAX_LINES:
                return


def _opens_with_axis(text: str) -> bool:
    return any(token.sign == Sign.AXIS for token in islice(iter_tokens(text), 1))


def _is_of_something_else(draft: Draft, block: int) -> bool:
    """Whether the title of a length's group, or a heading over it, speaks of the packaging or the inside."""
    texts, headings = draft.outline.texts, draft.page.headings
    above = headings[: bisect_right(headings, block, key=lambda heading: heading[0])]
    floor = max(draft.anchor, above[-1][0] if above else 0, block - MAX_LINES)
    # A line before a number is that number's label, unless it stands just above.
    titles = (
        texts[at]
        for at in range(block - 1, floor, -1)
        if not _DIGIT.search(texts[at]) and (at == block - 1 or not texts[at + 1][0].isdigit())
    )
    lines, level = list(islice(titles, LINES_BACK)), Kind.H6 + 1
    for start, own_level, text in reversed(above[-MAX_LINES:]):
        if start > draft.anchor and own_level < level:
            lines.append(text)
            level = own_level
    for line in lines:
        if len(line) <= MAX_LABEL and names_other_size(line):
            return True
        if len(line) <= MAX_LABEL and names_size(line) and not _opens_with_axis(line):
            return False
    return False
