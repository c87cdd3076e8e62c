"""Gathers the codes that could be the product's article number."""

import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from cadscout.pipelines.extract.codes import CODE, MEASURE, PRICE, codes_in, model_codes
from cadscout.pipelines.extract.cues import NUMBER_LABELS, Cue, cues
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.features import FeatureTable, from_matrix, from_rows, side_by_side
from cadscout.pipelines.extract.outline import SHORT, bits
from cadscout.pipelines.sections import sections

MAX_CODES = 16
MAX_SKU = 40
NEAR_NAME = 20
"""Classes are searched in the smallest box around the name that has so many blocks."""
_GLUED = re.compile(r"^[A-Za-z][a-z]+\.(?=\w)")
_WHOLE_VALUE = re.compile(
    r"([^:：]{2,24})[:：] ?(?=.*[\d-])([A-Z][A-Z\d.+/-]{0,20}(?: [A-Z\d][A-Z\d.+/-]{0,12}){0,2})"
)
"""After a label, a few words in capitals are one code, as in "Model: TX 40 PRO"."""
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
    if (labelled := _WHOLE_VALUE.fullmatch(text)) and cues(labelled[1]) & NUMBER_LABELS:
        return labelled[2]
    for start, code in codes_in(text):
        if cues(text[max(start - 24, 0) : start]) & NUMBER_LABELS:
            return code
    following = texts[block + 1].lstrip(":# ") if block + 1 < len(texts) and len(text) < 30 else ""
    is_code = CODE.fullmatch(following) or (following.isupper() and any(codes_in(following)))
    return following if is_code and len(following) <= MAX_SKU else None


def _shown(draft: Draft) -> list[tuple[str, SkuSource, int]]:
    outline, anchor = draft.outline, draft.anchor
    texts, found = outline.texts, []
    labels = (outline.cues & NUMBER_LABELS).nonzero()[0]
    for block in labels[np.abs(labels - anchor).argsort(kind="stable")[:MAX_CODES]].tolist():
        if code := labelled_code(texts, block):
            source = SkuSource.LABEL if int(outline.cues[block]) & Cue.SKU else SkuSource.MODEL_LABEL
            found.append((code, source, block))
    for block in range(max(anchor - 2, 0), min(anchor + 10, outline.count)):
        last = texts[block].rpartition(" ")[2]
        if len(last) > 4 and len(texts[block]) < 150 and CODE.fullmatch(last) and not MEASURE.fullmatch(last):
            is_labelled = cues(texts[block][-len(last) - 16 : -len(last)]) & Cue.SKU
            # After another label, or in a sentence, it is a colour, a standard or the like.
            stands_alone = block == anchor or not texts[block][: -len(last)].rstrip().endswith(":")
            if is_labelled or (stands_alone and not _WORDLIKE.search(last)):
                found.append((last, SkuSource.LABEL if is_labelled else SkuSource.NEAR_NAME, block))
        if block != anchor and len(texts[block]) <= SHORT and not outline.is_link[block]:
            beside = () if ":" in texts[block] else model_codes(texts[block])
            found += [(code, SkuSource.NEAR_NAME, block) for code in beside[:2]]
    if best := draft.best_name:
        found += [(code, SkuSource.IN_NAME, best.block) for code in model_codes(best.text)[:3]]
    least = min(NEAR_NAME, outline.count)
    area = next(box for box in reversed(outline.around(anchor)) if outline.spans[box] >= least)
    for node in outline.layout.nodes[area].css(_MARKED)[:3]:
        text = node.attrs.get("content") or node.text(separator=" ")
        if len(text) < 200 and (match := CODE.search(text)):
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
        # Some shops fill the field with the product's name.
        is_words = " " in text and not any(map(str.isdigit, text))
        if len(text) <= MAX_SKU and not is_words and (key := plain(text)):
            codes.setdefault(key, Code(text, block=block)).sources |= 1 << source
    return list(codes.values())


def code_features(draft: Draft, codes: list[Code]) -> FeatureTable:
    address, title = plain(draft.path[:300]), plain(draft.page.title[:300])
    keys, texts = [plain(code.text) for code in codes], draft.outline.texts
    name = plain(best.text) if (best := draft.best_name) else ""
    is_series = best is not None and "product" in sections(best.text)
    prices = len(PRICE.findall("\n".join(text[:SHORT] for text in texts[draft.anchor : draft.anchor + 30])))
    rows = [
        {
            "sources": code.sources.bit_count(),
            "in_address": key in address,
            "in_title": key in title,
            "share_of_name": len(key) / len(name) if key in name else 0,
            "names_a_series": is_series,
            "length": len(key),
            "digits": sum(map(str.isdigit, key)) / len(key),
            "is_model_code": bool(model_codes(code.text)),
            "is_barcode": key.isdigit() and len(key) in (12, 13),
            "rest_of_block": len(texts[code.block]) - len(code.text) if 0 <= code.block < len(texts) else -1,
            "from_name": abs(code.block - draft.anchor) if code.block >= 0 else -1,
            "within_others": sum(key in other for other in keys) - 1,
            "earlier_alike": sum(earlier.sources & code.sources > 0 for earlier in codes[:number]),
            "prices": prices,
        }
        for number, (code, key) in enumerate(zip(codes, keys, strict=True))
    ]
    sources = bits([code.sources for code in codes], len(SkuSource))
    return side_by_side(
        from_rows(rows),
        from_matrix("source_", SkuSource.__members__, sources),
        from_matrix("other_source_", SkuSource.__members__, sources.sum(axis=0) - sources),
    )
