"""Gathers the codes that could be the product's article number."""

import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from cadscout.classifiers.core.tokens import Floats
from cadscout.pipelines.extract import tables
from cadscout.pipelines.extract.cues import Cue, cues
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.outline import bits
from cadscout.pipelines.extract.region import Region

MAX_CODES = 16
MAX_SKU = 40
NEAR_NAME = 20
"""Classes are searched in the smallest box around the name that has so many blocks."""
_LABELS = int(Cue.SKU | Cue.MODEL_NUMBER)
_CODE = re.compile(
    r"(?<![\w./-])(?=[A-Za-z./#_-]{0,20}\d)[A-Za-z0-9][\w./#-]{1,38}[A-Za-z0-9](?: \d{2,}\b)*", re.ASCII
)
_GLUED = re.compile(r"^[A-Za-z][a-z]+\.(?=\w)")
_DATE = r"[0-3]?\d([./-])[0-3]?\d\1(?:19|20)\d\d|(?:19|20)\d\d([./-])[01]\d\2[0-3]\d"
_MEASURE = re.compile(rf"[\d.,x/-]+(?:mm|cm|m|kg|g|ml|l|w|v|in)|\d+\.\d\d?|{_DATE}", re.IGNORECASE)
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


@dataclass(slots=True)
class Code:
    text: str
    sources: int = 0
    block: int = -1


def plain(code: str) -> str:
    return "".join(filter(str.isalnum, code)).lower()


def labelled_code(texts: list[str], block: int) -> str | None:
    """The code after the label in a block, or else the one that is the next block."""
    text = _GLUED.sub(r"\g<0> ", texts[block])
    for match in _CODE.finditer(text):
        if cues(text[max(match.start() - 24, 0) : match.start()]) & _LABELS:
            return match[0]
    following = texts[block + 1].lstrip(":# ") if block + 1 < len(texts) and len(text) < 30 else ""
    is_code = _CODE.fullmatch(following) or (following.isupper() and _CODE.search(following))
    return following if is_code and len(following) <= MAX_SKU else None


def _shown(draft: Draft) -> list[tuple[str, SkuSource, int]]:
    outline, anchor = draft.outline, draft.anchor
    texts, found = outline.texts, []
    labels = np.flatnonzero(outline.cues & _LABELS)
    for block in labels[np.abs(labels - anchor).argsort(kind="stable")[:MAX_CODES]].tolist():
        if code := labelled_code(texts, block):
            source = SkuSource.LABEL if int(outline.cues[block]) & Cue.SKU else SkuSource.MODEL_LABEL
            found.append((code, source, block))
    for block in range(max(anchor - 2, 0), min(anchor + 10, outline.count)):
        last = texts[block].rpartition(" ")[2]
        if (
            len(last) > 4
            and len(texts[block]) < 150
            and _CODE.fullmatch(last)
            and not _MEASURE.fullmatch(last)
        ):
            is_labelled = cues(texts[block][-len(last) - 16 : -len(last)]) & Cue.SKU
            # After another label, or in a sentence, it is a colour, a standard or the like.
            stands_alone = block == anchor or not texts[block][: -len(last)].rstrip().endswith(":")
            if is_labelled or (stands_alone and not _WORDLIKE.search(last)):
                found.append((last, SkuSource.LABEL if is_labelled else SkuSource.NEAR_NAME, block))
    around = outline.around(anchor)
    area = around[outline.spans[around] >= min(NEAR_NAME, outline.count)][-1]
    for node in outline.layout.nodes[area].css(_MARKED)[:3]:
        text = node.attrs.get("content") or node.text(separator=" ")
        if len(text) < 200 and (match := _CODE.search(text)):
            found.append((match[0], SkuSource.CLASS, draft.page.block_of(node)))
    return found


def gather_codes(draft: Draft) -> list[Code]:
    found = _shown(draft)
    if claim := draft.claim:
        for number, text in enumerate(claim.identifiers):
            found.append(
                (text, SkuSource.MARKUP_SKU if claim.has_sku and not number else SkuSource.MARKUP_OTHER, -1)
            )
        found += [(text, SkuSource.VARIANT, -1) for text in claim.variant_skus[:1]]
    if text := draft.page.meta.get("product:retailer_item_id") or draft.page.meta.get("product:sku", ""):
        found.append((text, SkuSource.META, -1))
    found += [
        (text, SkuSource.ADDRESS, -1) for text in _IN_ADDRESS.findall(draft.path.partition("?")[0])[-2:]
    ]
    codes: dict[str, Code] = {}
    for text, source, block in found:
        if len(text) <= MAX_SKU and (key := plain(text)):
            codes.setdefault(key, Code(text, block=block)).sources |= 1 << source
    return list(codes.values())


def listed_codes(draft: Draft, region: Region) -> list[str]:
    """The variants' numbers: a table's column of them, or else those of a menu's options."""
    outline = draft.outline
    for label in (outline.cues[draft.anchor :] & _LABELS).nonzero()[0][:MAX_CODES] + draft.anchor:
        if region.holds(label) and (column := tables.column_under(outline, label)):
            codes = [text for text in column if len(text) <= MAX_SKU and _CODE.fullmatch(text)]
            if len(codes) > len(column) / 2:
                return codes
    options = (option.attrs.get("data-sku") for menu in draft.page.menus for option in menu.css("[data-sku]"))
    return [code for code in options if code and len(code) <= MAX_SKU]


def code_rows(draft: Draft, codes: list[Code]) -> Floats:
    address, title = plain(draft.path[:300]), plain(draft.page.title[:300])
    keys, texts = [plain(code.text) for code in codes], draft.outline.texts
    sources = bits([code.sources for code in codes], len(SkuSource))
    rows = [
        (
            code.sources.bit_count(),
            key in address,
            key in title,
            len(key),
            key.isdigit() and len(key) in (12, 13),
            len(texts[code.block]) - len(code.text) if 0 <= code.block < len(texts) else -1,
            abs(code.block - draft.anchor) if code.block >= 0 else -1,
            sum(key in other for other in keys) - 1,
            sum(earlier.sources & code.sources > 0 for earlier in codes[:number]),
        )
        for number, (code, key) in enumerate(zip(codes, keys, strict=True))
    ]
    return np.concatenate([np.array(rows), sources, sources.sum(axis=0) - sources], axis=1, dtype=np.float32)
