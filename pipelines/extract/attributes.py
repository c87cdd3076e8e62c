"""Labelled values: specification tables, definition lists and "label: value" lines."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from cadscout.pipelines.extract.cues import Cue, cues
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.outline import Outline
from cadscout.pipelines.extract.region import Region
from cadscout.pipelines.extract.tables import Grid, wide_pairs
from cadscout.pipelines.page.records import Kind

Pair = tuple[int, str, str]
"""A block, a label and a value."""

MAX_ATTRIBUTES = 100
MAX_LABEL = 50
MAX_VALUE = 200
MAX_BRAND_LABELS = 8
MIN_ROWS = 3
"""So many like boxes of two blocks make a table, though it be built of other elements."""
_LINE = re.compile(rf"([^\W\d][^:：.!?]{{0,{MAX_LABEL}}}\.?) ?(?:: |：)(.+)")
_NO_LABELS = int(Cue.PURCHASE | Cue.REVIEW | Cue.LISTING | Cue.COMPANY | Cue.RELATED | Cue.DESCRIPTION)
_CREDITS = int(Cue.BRAND | Cue.DESIGNER)
# NumPy takes several times as long to compare with a member of an enumeration.
_ROW, _CELL, _TERM = map(int, (Kind.ROW, Kind.CELL, Kind.TERM))
_MONEY = re.compile("[$€£¥]")
_TRIM = " :：\u200e\u200f"
_NAME_LIKE = re.compile(r"(?=.*[^\W\d_])\w(?:[^.:!?]|\.(?! \w{4})){1,40}")
_NO_NAME = re.compile(r"://|^[$%#]|[{}]")
"""An address, or a template's placeholder that was never filled."""


def labelled_pairs(draft: Draft, grids: Iterable[Grid]) -> list[Pair]:
    """In page order, wherever they stand."""
    pairs = {
        block: (label, value)
        for block, label, value in (*_lines(draft.outline, draft.anchor), *_rows(draft.outline))
    }
    found = [(block, *pair) for block, pair in pairs.items()]
    found += [
        (grid.start, *pair) for grid in grids if grid.start < draft.outline.count for pair in wide_pairs(grid)
    ]
    found.sort(key=lambda row: row[0])
    return [
        (block, label.strip(_TRIM), value.strip(_TRIM)) for block, label, value in found[: 3 * MAX_ATTRIBUTES]
    ]


def labelled_line(text: str) -> tuple[str, str] | None:
    match = _LINE.fullmatch(text)
    return (match[1], match[2]) if match and match[1].count(" ") < 3 else None


def find_attributes(draft: Draft, region: Region, pairs: Iterable[Pair]) -> dict[str, str]:
    attributes = dict(draft.claim.attributes) if draft.claim else {}
    described = {snippet.block for snippet in draft.snippets if snippet.probability > 0.7}
    for block, label, value in pairs:
        is_wordy = len(value) > MAX_LABEL and (block in described or value[-1] in ".!?")
        if block <= draft.anchor or not value or len(value) > MAX_VALUE or is_wordy or value == label:
            continue
        is_label = label[:1].isalpha() and label[-1] not in "!?" and label.count(" ") < 5
        if (
            is_label
            and not cues(label) & _NO_LABELS
            and not _MONEY.search(label + value)
            and region.holds(block)
        ):
            attributes.setdefault(label, value)
    return dict(list(attributes.items())[:MAX_ATTRIBUTES])


def _lines(outline: Outline, anchor: int) -> Iterator[tuple[int, str, str]]:
    texts = outline.texts
    for block in [b for b, text in enumerate(texts[anchor:], anchor) if ":" in text or "：" in text]:
        text = texts[block]
        if text[-1] in ":：" and len(text) < MAX_LABEL and block + 1 < outline.count:
            is_pair = outline.spans[outline.wider[outline.boxes[block]]] == 2
            if is_pair and text.count(" ") < 3:
                yield block, text, texts[block + 1]
        elif outline.link_shares[block] < 0.9 and (pair := labelled_line(text)):
            yield block, *pair


def _rows(outline: Outline) -> Iterator[tuple[int, str, str]]:
    texts, spans, kinds = outline.texts, outline.spans, outline.box_kinds
    starts = np.minimum(outline.starts, outline.count - 1)
    is_label = ((outline.lengths <= MAX_LABEL) & ~outline.is_link & (outline.kinds > 3))[starts]
    is_pair = is_label & (spans == 2) & (spans[outline.parents] > 2)
    is_pair &= np.bincount(outline.parents, is_pair)[outline.parents] >= MIN_ROWS
    is_pair &= outline.boxes[starts] != outline.boxes[np.minimum(starts + 1, outline.count - 1)]
    firsts = starts[is_pair & (kinds != _ROW)]
    for block in firsts[~outline.is_link[firsts + 1]].tolist():
        yield block, texts[block], texts[block + 1]
    is_cell = (kinds == _CELL) | (kinds == _TERM)
    cells = np.flatnonzero(is_cell & (spans > 0))
    if not len(cells):
        return
    in_row = kinds[outline.parents[cells]] == _ROW
    is_two = np.bincount(outline.parents[cells], minlength=1)[outline.parents[cells]] == 2
    left, right = cells[:-1], cells[1:]
    fits = (outline.parents[left] == outline.parents[right]) & (kinds[right] == _CELL) & is_label[left]
    fits &= np.where(in_row[:-1], is_two[:-1], kinds[left] == _TERM) & (spans[left] <= 2)
    bounds = starts[left[fits]], starts[right[fits]], outline.ends[right[fits]]
    for start, middle, end in np.array(bounds).T.tolist():
        if not outline.is_link[middle] or cues(texts[start]) & _CREDITS:
            yield start, " ".join(texts[start:middle]), ", ".join(texts[middle:end])


def _labelled_brand(outline: Outline, anchor: int) -> str | None:
    """After a label that says no more than that: "Brand", but not "Brand colour"."""
    texts = outline.texts
    labels: list[int] = (np.flatnonzero(outline.cues[anchor:] & int(Cue.BRAND)) + anchor).tolist()
    for block in labels[:MAX_BRAND_LABELS]:
        label, _, value = (part.strip(_TRIM) for part in texts[block].replace("：", ":").partition(":"))
        if not value and block + 1 < outline.count:
            is_list = outline.is_link[block + 1 : block + 3].sum() > 1
            value = "" if is_list or outline.kinds[block] <= Kind.H6 else texts[block + 1].strip(_TRIM)
        if " " not in label and cues(label) == Cue.BRAND and _NAME_LIKE.fullmatch(value) and not cues(value):
            return value
    return None


def find_brand(draft: Draft) -> str | None:
    meta = draft.page.meta
    stated = (draft.claim.brand if draft.claim else "", meta.get("product:brand"), meta.get("og:brand"))
    names = (name for name in stated if name and len(name) <= MAX_LABEL and not _NO_NAME.search(name))
    return next(names, None) or _labelled_brand(draft.outline, draft.anchor)
