"""Gathers the codes that could be the product's article number."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import chain, islice

import numpy as np

from cadscout.pipelines.extract.codes import (
    CODE,
    LABELLED_VALUE,
    MAX_SKU,
    MEASURE,
    VALUE,
    labelled_code,
    may_be_code,
    model_codes,
    plain,
)
from cadscout.pipelines.extract.cues import NUMBER_LABELS, Cue, cues
from cadscout.pipelines.extract.draft import Code, Draft
from cadscout.pipelines.extract.outline import SHORT, Outline
from cadscout.pipelines.page.records import Kind

MOST_LABELS, MOST_VALUES = 16, 6
BLOCKS_BEFORE, BLOCKS_AFTER = 3, 50
"""A code without a known label is looked for so far around the name."""
NEAR_NAME = 20
"""Classes are searched in the smallest box around the name that has so many blocks."""
_IN_ADDRESS = re.compile(r"(?<![^\W_])(?=[A-Za-z]{0,9}\d)[A-Za-z0-9]{5,20}(?![^\W_])")
_WORDLIKE = re.compile("[a-z]{3}")
_MARKED = '[class*="sku" i], [itemprop="sku"]'


class SkuSource(IntEnum):
    MARKUP_SKU = 0
    MARKUP_OTHER = 1
    VARIANT = 2
    META = 3
    LABEL = 4
    MODEL_LABEL = 5
    CLASS = 6
    NEAR_NAME = 7
    ADDRESS = 8
    IN_NAME = 9
    COLUMN = 10
    OTHER_LABEL = 11
    ALONE = 12


def gather_codes(draft: Draft) -> list[Code]:
    codes: dict[str, Code] = {}
    values = islice(_values(draft), MOST_VALUES)
    for code in chain(_labelled(draft), _near_name(draft), values, _marked(draft), _unshown(draft)):
        # Some shops fill the field with the product's name.
        is_words = " " in code.text and not any(map(str.isdigit, code.text))
        if len(code.text) <= MAX_SKU and not is_words and (key := plain(code.text)):
            codes.setdefault(key, code).sources |= code.sources
    return list(codes.values())


def _found(text: str, source: SkuSource, block: int = -1, label: str = "") -> Code:
    return Code(text, 1 << source, block, label)


def _labelled(draft: Draft) -> Iterator[Code]:
    """What follows a known label, or stands under it in a table. The nearest to the name come first."""
    outline, texts = draft.outline, draft.outline.texts
    labels = (outline.cues & NUMBER_LABELS).nonzero()[0]
    for block in labels[np.abs(labels - draft.anchor).argsort(kind="stable")[:MOST_LABELS]].tolist():
        source = SkuSource.LABEL if outline.cues.item(block) & Cue.SKU else SkuSource.MODEL_LABEL
        if code := labelled_code(texts, block):
            yield _found(code, source, block, texts[block].partition(code)[0])
        elif (below := _cell_below(outline, block)) and VALUE.fullmatch(texts[below]):
            yield _found(texts[below], SkuSource.COLUMN, below, texts[block])


def _cell_below(outline: Outline, block: int) -> int | None:
    """The block in the same column of a table's next row, where each cell is one block."""
    rows = [box for box in outline.around(block)[-4:] if outline.layout.kinds[box] == Kind.ROW]
    below = block + outline.spans.item(rows[-1]) if rows else outline.count
    return below if below < outline.count and outline.kinds[below] == Kind.CELL else None


def _near_name(draft: Draft) -> Iterator[Code]:
    outline, anchor = draft.outline, draft.anchor
    for block in range(max(anchor - 2, 0), min(anchor + 10, outline.count)):
        text = outline.texts[block]
        before, _, last = text.rpartition(" ")
        if len(last) > 4 and len(text) < 150 and CODE.fullmatch(last) and not MEASURE.fullmatch(last):
            is_labelled = cues(before[-15:]) & Cue.SKU
            # After another label, or in a sentence, it is a colour, a standard or the like.
            stands_alone = block == anchor or not before.rstrip().endswith(":")
            if is_labelled or (stands_alone and not _WORDLIKE.search(last)):
                yield _found(last, SkuSource.LABEL if is_labelled else SkuSource.NEAR_NAME, block)
        if block != anchor and len(text) <= SHORT and not outline.is_link[block] and ":" not in text:
            yield from (_found(code, SkuSource.NEAR_NAME, block) for code in model_codes(text)[:2])
    if best := draft.best_name:
        yield from (_found(code, SkuSource.IN_NAME, best.block) for code in model_codes(best.text)[:3])


def _values(draft: Draft) -> Iterator[Code]:
    """Codes that fill a line or a cell, or follow a label in a language that the word lists lack."""
    outline, texts = draft.outline, draft.outline.texts
    start = max(draft.anchor - BLOCKS_BEFORE, 0)
    around = slice(start, draft.anchor + BLOCKS_AFTER)
    is_short = (outline.lengths[around] <= SHORT) & ~outline.is_link[around]
    for block in (is_short.nonzero()[0] + start).tolist():
        if may_be_code(texts[block]):
            is_cell = outline.kinds[block] == Kind.CELL
            yield _found(texts[block], SkuSource.ALONE, block, texts[block - 1] if is_cell else "")
        elif (labelled := LABELLED_VALUE.fullmatch(texts[block])) and may_be_code(labelled[2]):
            yield _found(labelled[2], SkuSource.OTHER_LABEL, block, labelled[1])


def _marked(draft: Draft) -> Iterator[Code]:
    outline = draft.outline
    least = min(NEAR_NAME, outline.count)
    area = next(box for box in reversed(outline.around(draft.anchor)) if outline.spans[box] >= least)
    for node in outline.layout.nodes[area].css(_MARKED)[:3]:
        text = node.attrs.get("content") or node.text(separator=" ")
        if len(text) < 200 and (match := CODE.search(text)):
            yield _found(match[0], SkuSource.CLASS, draft.page.block_of(node))


def _unshown(draft: Draft) -> Iterator[Code]:
    """From markup and from the address."""
    if claim := draft.claim:
        for number, text in enumerate(claim.identifiers):
            yield _found(
                text, SkuSource.MARKUP_SKU if claim.has_sku and not number else SkuSource.MARKUP_OTHER
            )
        yield from (_found(text, SkuSource.VARIANT) for text in claim.variant_skus[:1])
    if text := draft.page.meta.get("product:retailer_item_id") or draft.page.meta.get("product:sku", ""):
        yield _found(text, SkuSource.META)
    path = draft.path.partition("?")[0]
    yield from (_found(text, SkuSource.ADDRESS) for text in _IN_ADDRESS.findall(path)[-2:])
