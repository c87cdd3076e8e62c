"""The features by which a page's blocks are scored as parts of its product's description.

A first model sees only the layout of every block. The best go on to a second, in `snippets.py`.
"""

from collections import Counter
from typing import Any

import numpy as np

from cadscout.classifiers.core.tokens import Floats, Indices
from cadscout.pipelines.extract.cues import Cue
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.features import FeatureTable, from_columns, from_matrix, side_by_side
from cadscout.pipelines.extract.models import PageModels
from cadscout.pipelines.extract.outline import MEASURES, PROSE, ROLES, SHORT, Outline, bits
from cadscout.pipelines.page.markup import plain_lines
from cadscout.pipelines.page.records import Kind

MIN_SIZE = 10
SENTENCE = 30
SMALL_PAGE = 80
MAX_CANDIDATES = 300
OPENING = 240
"""The models read this many characters of a block."""
_SECTION_CUES = int(Cue.PURCHASE) - 1
_SECTIONS = tuple(name for name, cue in Cue.__members__.items() if cue & _SECTION_CUES)
_ITEM = int(Kind.ITEM)
_CHARACTER_CLASSES = {
    "digits": b"0123456789",
    "capitals": bytes(range(65, 91)),
    "spaces": b" ",
    "stops": b".!",
    "commas": b",",
    "colons": b":",
    "questions": b"?",
    "signs": b"$%\xa3\xac|/()=",
}
_CHARACTERS = np.array(
    [[byte in own for own in _CHARACTER_CLASSES.values()] for byte in range(256)], np.uint8
)
_ENDINGS = {**dict.fromkeys(".。!！", 1), ":": 2, "：": 2, "?": 3, "？": 3, "…": 4}


def candidate_blocks(draft: Draft) -> Indices:
    """A short block counts only as a line or an item among others, or beside a longer one."""
    outline = draft.outline
    sizes = outline.sizes * (outline.link_shares < 0.7)
    sizes[draft.trail.block : draft.trail.block + 1] = 0
    is_long = sizes >= SENTENCE
    has_company = (outline.kinds == _ITEM) | (outline.spans[outline.boxes] > 1) | (outline.count < SMALL_PAGE)
    has_company[1:] |= is_long[:-1]
    blocks: Indices = (is_long | ((sizes >= MIN_SIZE) & has_company)).nonzero()[0]
    if len(blocks) > MAX_CANDIDATES:
        rank = np.minimum(outline.sizes[blocks], PROSE) - blocks * (PROSE / outline.count)
        blocks = np.sort(blocks[np.argsort(-rank, kind="stable")[:MAX_CANDIDATES]])
    return blocks


def _characters(texts: list[str]) -> FeatureTable:
    # A byte for each class of character, so that one sum of 64-bit words counts all eight.
    heads = [text[:255].encode()[:255] or b" " for text in texts]
    lengths = np.fromiter(map(len, heads), np.intp, len(heads))
    codes = _CHARACTERS.view(np.uint64).ravel().take(np.frombuffer(b"".join(heads), np.uint8))
    counts = np.add.reduceat(codes, lengths.cumsum() - lengths).view(np.uint8).reshape(-1, 8)
    return from_matrix("share_of_", _CHARACTER_CLASSES, counts / lengths[:, None])


def _text_columns(draft: Draft, texts: list[str]) -> dict[str, Any]:
    meta = draft.page.meta
    summary = " ".join(f"{meta.get('description', '')} {meta.get('og:description', '')}"[:3000].split())
    claimed = (
        " ".join(plain_lines(draft.claim.description)) if draft.claim and draft.claim.description else ""
    )
    best = draft.best_name
    named = sorted(best.words[:4], key=len)[-1:] + best.words[:1] if best else ["\n", "\n"]
    lowered = [text[:OPENING].lower() for text in texts]
    repeats, likely_names = Counter(texts), {name.text for name in draft.names if name.probability > 0.3}
    return {
        "ending": [4 if text.endswith("...") else _ENDINGS.get(text[-1], 0) for text in texts],
        "start": [text[0].isalpha() + text[0].islower() - (text[0] in "•-–*·✓✔●■・") for text in texts],
        "repeats": [repeats[text] for text in texts],
        "in_summary": _echoes(texts, summary),
        "in_markup": _echoes(texts, claimed),
        "has_name": [(named[0] in text) + (named[1] in text) for text in lowered],
        "is_name": [(text[:40] in draft.page.title) + 2 * (text in likely_names) for text in texts],
    }


def _echoes(texts: list[str], witness: str) -> list[int]:
    """Whether each text starts or is within the witness; -1 without one."""
    if len(witness) < 20:
        return [-1] * len(texts)
    start = witness[:25]
    return [text[:25] in witness or text[-25:] in witness or start in text for text in texts]


def _section_columns(outline: Outline, blocks: Indices) -> tuple[dict[str, Any], FeatureTable]:
    """The heading above each block, and the last one that announced something."""
    is_label = (outline.lengths <= SHORT) & (
        (outline.strong_shares > 0.8)
        | (outline.kinds == int(Kind.CONTROL))
        | (outline.kinds == int(Kind.TERM))
    )
    announces = outline.cues & _SECTION_CUES > 0
    is_title = outline.is_heading | is_label | (announces & (outline.sizes < 30))
    numbers = np.arange(outline.count)
    previous = np.maximum(blocks - 1, 0)
    title = np.maximum.accumulate(numbers * is_title)[previous]
    cued = np.maximum.accumulate(numbers * ((is_title & announces) | (outline.kinds <= 2)))[previous]
    columns = {
        "after_title": blocks - title,
        "after_cue": blocks - cued,
        "title_kind": outline.kinds[title],
        "title_link_share": outline.link_shares[title],
        "title_size": outline.sizes[title],
        "has_cue": outline.cues[blocks] > 0,
        "boxed_with_cue": outline.starts[outline.wider[outline.wider[outline.boxes[blocks]]]] <= cued,
    }
    return columns, from_matrix("under_", _SECTIONS, bits(outline.cues[cued], len(_SECTIONS)))


def _box_columns(outline: Outline, blocks: Indices) -> dict[str, Any]:
    box = outline.boxes[blocks]
    columns: dict[str, Any] = {
        "own_box_blocks": outline.spans[box],
        "parent_kind": outline.box_kinds[outline.parents[box]],
    }
    box = np.where(outline.spans[box] > 1, box, outline.wider[box])
    for level in ("box", "outer_box"):
        within, spans = outline.between(outline.starts[box], outline.ends[box]), outline.spans[box]
        columns |= {
            f"{level}_blocks": spans,
            f"{level}_block_size": within["text"] / spans,
            f"{level}_link_share": within["link_text"] / within["text"],
            f"{level}_prose_share": within["prose"] / within["text"],
            f"{level}_headings": within["headings"],
            f"{level}_of_all_prose": within["prose"] / (outline.before["prose"][-1] + 1),
        }
        box = outline.wider[box]
    beside = {"previous": np.maximum(blocks - 1, 0), "next": np.minimum(blocks + 1, outline.count - 1)}
    for side, neighbour in beside.items():
        columns |= {
            f"{side}_size": outline.sizes[neighbour],
            f"{side}_link_share": outline.link_shares[neighbour],
            f"{side}_kind": outline.kinds[neighbour],
        }
    return columns


def block_cover(draft: Draft) -> tuple[Indices, Floats, Floats]:
    """The boxes around the candidates, which hold which, and how much each says of each."""
    outline = draft.outline
    boxes, cover = outline.covers(draft.blocks)
    holds_name = (outline.starts[boxes] <= draft.anchor) & (draft.anchor < outline.ends[boxes])
    return boxes, cover, cover * (outline.nearness[boxes] * (1 - 0.7 * holds_name))


def block_features(draft: Draft, models: PageModels) -> FeatureTable:
    outline, blocks, anchor = draft.outline, draft.blocks, draft.anchor
    boxes, cover, near = block_cover(draft)
    looks, texts = outline.looks_of(boxes.tolist()), [outline.texts[block] for block in blocks.tolist()]
    holds_name = (outline.starts[boxes] <= anchor) & (anchor < outline.ends[boxes])
    shared = (cover @ holds_name).astype(np.intp)
    path = cover @ np.array([look.hash & 0xFFF for look in looks], np.float32)
    twins, groups = path[:, None] == path, outline.wider[outline.boxes[blocks]]
    sections, announced = _section_columns(outline, blocks)
    classes = near @ np.array([models.lexicons["block_classes"].of_look(look) for look in looks], np.float32)
    text, prose = outline.before["text"], outline.before["prose"]
    columns = {
        "size": outline.sizes[blocks],
        "link_share": outline.link_shares[blocks],
        "bold_share": outline.strong_shares[blocks],
        "kind": outline.kinds[blocks],
        "classes": classes,
        "classes_behind": classes - classes.max(),
        "after_name": blocks - anchor,
        "after_trail": np.sign(blocks - draft.trail.block) + (draft.trail.block < 0),
        "position": text[blocks] / text[-1],
        "prose_after": prose[-1] - prose[blocks + 1],
        "box_with_name": outline.spans[boxes[holds_name][shared - 1]] / outline.count,
        "boxes_of_name_alone": holds_name.sum() - shared,
        "boxes_without_name": cover.sum(axis=1) - shared,
        "twins": twins.sum(axis=1),
        "twins_elsewhere": (twins & (groups[:, None] != groups)).sum(axis=1),
    }
    return side_by_side(
        from_columns(columns | sections | _box_columns(outline, blocks) | _text_columns(draft, texts)),
        from_matrix("since_name_", MEASURES, outline.sums[blocks] - outline.sums[anchor]),
        _characters(texts),
        announced,
        from_matrix("role_", ROLES, near @ bits([look.roles for look in looks], len(ROLES))),
    )
