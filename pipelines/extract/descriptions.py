"""Scores the blocks of a page as parts of its product's description.

A first model sees only the layout of every block. The best go on to a second, which also sees
what the plain-text detector and the first model made of each block and of its neighbours.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.tokens import Floats, Indices, sigmoid
from cadscout.classifiers.description.detector import Detector
from cadscout.classifiers.description.window import Window
from cadscout.pipelines.extract.cues import Cue, cues, words
from cadscout.pipelines.extract.draft import Draft, Snippet
from cadscout.pipelines.extract.models import PageModels
from cadscout.pipelines.extract.names import nearness
from cadscout.pipelines.extract.outline import PROSE, ROLE_COUNT, SHORT, Outline, bits
from cadscout.pipelines.page.markup import plain_lines
from cadscout.pipelines.page.records import Kind

MIN_SIZE = 10
SENTENCE = 30
SMALL_PAGE = 80
MAX_CANDIDATES = 300
MAX_SNIPPETS = 60
MIN_SNIPPETS = 5
"""So many go on to the second model however the first scored them."""
SHORTLIST_SCORE = -3.5
JUDGED_CHARACTERS = 240
"""The plain-text detector reads this much of a block."""
UNJUDGED = 0.65
"""Stands for the detector's score in a script that it has not learned."""
RUN_ON_SIZE = 200
"""A block of this size with nothing after it on the page may have the footer run into it."""
_SECTION_CUES = int(Cue.PURCHASE) - 1
_ITEM = int(Kind.ITEM)
_SECTION_CUE_COUNT = _SECTION_CUES.bit_length()
_FOREIGN_LETTER = re.compile(r"[^\0-\u058f\u1e00-\u2e7f]")
_COPYRIGHT = re.compile(r"(?<=[.!。]) ?(?:©|Copyright\b)")
_FOOTER_SIGN = re.compile(r"©|[Cc]opyright|[Cc]ookies")
_CHARACTER_CLASSES = (b"0123456789", bytes(range(65, 91)), b" ", b".!", b",", b":", b"?", b"$%\xa3\xac|/()=")
_CHARACTERS = np.array([[byte in members for members in _CHARACTER_CLASSES] for byte in range(256)], np.uint8)
_ENDINGS = {**dict.fromkeys(".。!！", 1), ":": 2, "：": 2, "?": 3, "？": 3, "…": 4}


def candidate_blocks(outline: Outline) -> Indices:
    """A short block counts only as a line or an item among others, or beside a longer one."""
    sizes = outline.sizes * (outline.link_shares < 0.7)
    is_long = sizes >= SENTENCE
    has_company = (outline.kinds == _ITEM) | (outline.spans[outline.boxes] > 1) | (outline.count < SMALL_PAGE)
    has_company[1:] |= is_long[:-1]
    blocks = np.flatnonzero(is_long | ((sizes >= MIN_SIZE) & has_company))
    if len(blocks) > MAX_CANDIDATES:
        rank = np.minimum(outline.sizes[blocks], PROSE) - blocks * (PROSE / outline.count)
        blocks = np.sort(blocks[np.argsort(-rank, kind="stable")[:MAX_CANDIDATES]])
    return blocks


def _text_columns(draft: Draft) -> list[Any]:
    outline, meta = draft.outline, draft.page.meta
    texts = [outline.texts[block] for block in draft.blocks.tolist()]
    # A byte for each class of character, so that one sum of 64-bit words counts all eight.
    heads = [text[:255].encode()[:255] for text in texts]
    lengths = np.fromiter(map(len, heads), np.intp, len(heads))
    codes = _CHARACTERS.view(np.uint64).ravel().take(np.frombuffer(b"".join(heads), np.uint8))
    counts = np.add.reduceat(codes, lengths.cumsum() - lengths).view(np.uint8).reshape(-1, 8)
    summary = " ".join(f"{meta.get('description', '')} {meta.get('og:description', '')}"[:3000].split())
    claimed = (
        " ".join(plain_lines(draft.claim.description)) if draft.claim and draft.claim.description else ""
    )
    best = draft.best_name
    named = sorted(best.words[:4], key=len)[-1:] + best.words[:1] if best else ["\n", "\n"]
    lowered = [text[:JUDGED_CHARACTERS].lower() for text in texts]
    repeats, likely_names = Counter(texts), {name.text for name in draft.names if name.probability > 0.3}
    return [
        *(counts.T / lengths),
        [4 if text.endswith("...") else _ENDINGS.get(text[-1], 0) for text in texts],
        [text[0].isalpha() + text[0].islower() - (text[0] in "•-–*·✓✔●■・") for text in texts],
        [repeats[text] for text in texts],
        _echoes(texts, summary),
        _echoes(texts, claimed),
        [(named[0] in text) + (named[1] in text) for text in lowered],
        [(text[:40] in draft.page.title) + 2 * (text in likely_names) for text in texts],
    ]


def _echoes(texts: list[str], witness: str) -> list[int]:
    """Whether each text starts or is within the witness; -1 without one."""
    if len(witness) < 20:
        return [-1] * len(texts)
    start = witness[:25]
    return [text[:25] in witness or text[-25:] in witness or start in text for text in texts]


def _section_columns(outline: Outline, blocks: Indices) -> tuple[list[Any], NDArray[np.uint8]]:
    """The heading above each block, and the last one that announced something."""
    is_label = (outline.lengths <= SHORT) & (
        (outline.strong_shares > 0.8) | (outline.kinds == Kind.CONTROL) | (outline.kinds == Kind.TERM)
    )
    announces = outline.cues & _SECTION_CUES > 0
    is_title = outline.is_heading | is_label | (announces & (outline.sizes < 30))
    numbers = np.arange(outline.count)
    previous = np.maximum(blocks - 1, 0)
    title = np.maximum.accumulate(numbers * is_title)[previous]
    cued = np.maximum.accumulate(numbers * ((is_title & announces) | (outline.kinds <= 2)))[previous]
    columns = [
        blocks - title,
        blocks - cued,
        outline.kinds[title],
        outline.link_shares[title],
        outline.sizes[title],
        outline.cues[blocks] > 0,
        outline.starts[outline.wider[outline.wider[outline.boxes[blocks]]]] <= cued,
    ]
    return columns, bits(outline.cues[cued], _SECTION_CUE_COUNT)


def _box_columns(outline: Outline, blocks: Indices) -> list[Any]:
    box = outline.boxes[blocks]
    columns = [outline.spans[box], outline.box_kinds[outline.parents[box]]]
    box = np.where(outline.spans[box] > 1, box, outline.wider[box])
    for _ in range(2):
        size, linked, prose, headings, _ = outline.contents(box).T
        spans = outline.spans[box]
        columns += [
            spans,
            size / spans,
            linked / size,
            prose / size,
            headings,
            prose / (outline.sums[-1, 2] + 1),
        ]
        box = outline.wider[box]
    for step in (-1, 1):
        neighbour = np.clip(blocks + step, 0, outline.count - 1)
        columns += [outline.sizes[neighbour], outline.link_shares[neighbour], outline.kinds[neighbour]]
    return columns


def block_cover(draft: Draft) -> tuple[Indices, Floats, Floats]:
    """The boxes around the candidates, which hold which, and how much each says of each."""
    outline = draft.outline
    boxes, cover = outline.covers(draft.blocks)
    holds_name = (outline.starts[boxes] <= draft.anchor) & (draft.anchor < outline.ends[boxes])
    return boxes, cover, cover * (nearness(outline.spans[boxes], outline.count) * (1 - 0.7 * holds_name))


def block_rows(draft: Draft, models: PageModels) -> Floats:
    outline, blocks, anchor = draft.outline, draft.blocks, draft.anchor
    boxes, cover, near = block_cover(draft)
    looks = outline.looks_of(boxes.tolist())
    holds_name = (outline.starts[boxes] <= anchor) & (anchor < outline.ends[boxes])
    shared = (cover @ holds_name).astype(np.intp)
    common = boxes[holds_name][shared - 1]
    path = cover @ np.array([look.hash & 0xFFF for look in looks], np.float32)
    twins = path[:, None] == path
    groups = outline.wider[outline.boxes[blocks]]
    between = outline.sums[blocks] - outline.sums[anchor]
    sections, announced = _section_columns(outline, blocks)
    classes = near @ np.array([models.lexicons["block_classes"].of_look(look) for look in looks], np.float32)
    columns = [
        outline.sizes[blocks],
        outline.link_shares[blocks],
        outline.strong_shares[blocks],
        outline.kinds[blocks],
        classes,
        classes - classes.max(),
        blocks - anchor,
        *between.T,
        outline.sums[blocks, 0] / outline.sums[-1, 0],
        outline.sums[-1, 2] - outline.sums[blocks + 1, 2],
        outline.spans[common] / outline.count,
        holds_name.sum() - shared,
        cover.sum(axis=1) - shared,
        twins.sum(axis=1),
        (twins & (groups[:, None] != groups)).sum(axis=1),
        *sections,
        *_box_columns(outline, blocks),
        *_text_columns(draft),
    ]
    roles = near @ bits([look.roles for look in looks], ROLE_COUNT)
    return np.concatenate([np.array(columns, np.float32).T, announced, roles], axis=1, dtype=np.float32)


def shortlist(draft: Draft) -> Indices:
    """Positions in `draft.blocks`, ascending."""
    scores = draft.block_scores
    count = min(max(int((scores > SHORTLIST_SCORE).sum()), MIN_SNIPPETS), MAX_SNIPPETS)
    return np.sort(np.argsort(-scores, kind="stable")[:count])


def add_snippets(drafts: Sequence[Draft], detector: Detector) -> None:
    """The shortlisted blocks of each page, as the detector judges them."""
    for draft in drafts:
        blocks = draft.blocks[shortlist(draft)].tolist()
        draft.snippets = [Snippet(block, draft.outline.texts[block]) for block in blocks]
    snippets = [snippet for draft in drafts for snippet in draft.snippets]
    heads = [snippet.text[:JUDGED_CHARACTERS] for snippet in snippets]
    for snippet, head, judged in zip(snippets, heads, detector.probabilities(heads).tolist(), strict=True):
        snippet.text_probability = UNJUDGED if _is_foreign(head) else judged


def _is_foreign(text: str) -> bool:
    return not text.isascii() and len(_FOREIGN_LETTER.findall(text)) > 0.3 * len(text)


def snippet_rows(draft: Draft) -> Floats:
    outline, chosen = draft.outline, shortlist(draft)
    blocks, scores = draft.blocks[chosen], draft.block_scores[chosen]
    sizes = np.minimum(outline.sizes[blocks], 400)
    judged = np.array([snippet.text_probability for snippet in draft.snippets])
    layout = np.zeros(outline.count + 1)
    layout[draft.blocks] = sigmoid(draft.block_scores)
    weights = np.minimum(outline.sizes, 400)
    sums = np.zeros((4, outline.count + 1))
    sums[0, 1:], sums[1, 1:] = weights, weights * layout[:-1]
    sums[2, blocks + 1], sums[3, blocks + 1] = sizes, sizes * judged
    sums = sums.cumsum(axis=1)
    best = blocks[(scores + 2 * judged).argmax()]
    columns = [
        scores,
        scores - scores.max(),
        judged,
        judged - judged.max(),
        layout[blocks - 1],
        layout[blocks + 1],
    ]
    columns += [np.full(len(blocks), judged.max()), judged - judged @ sizes / sizes.sum()]
    columns += [blocks - best, sums[1, blocks], sums[1, -1] - sums[1, blocks + 1], judged == UNJUDGED]
    box = outline.boxes[blocks]
    box = np.where(outline.spans[box] > 1, box, outline.wider[box])
    for _ in range(3):
        starts, ends = outline.starts[box], outline.ends[box]
        size, likely, read, worded = sums[:, ends] - sums[:, starts]
        columns += [
            likely / size,
            likely / (sums[1, -1] + 1),
            worded / read,
            (starts <= best) & (best < ends),
        ]
        box = outline.wider[box]
    return np.concatenate([np.array(columns).T, draft.block_rows[chosen]], axis=1, dtype=np.float32)


def split_run_ons(draft: Draft, window: Window) -> None:
    """Cut the description out of blocks where other text runs into it. The rest stays, as rejected."""
    outline = draft.outline
    suspects = [
        snippet
        for snippet in draft.snippets
        if snippet.probability > 0.05
        and outline.sizes[snippet.block] >= RUN_ON_SIZE
        and (_FOOTER_SIGN.search(snippet.text) or _ends_page(outline, snippet))
    ][:3]
    for snippet, spans in zip(suspects, window.spans([s.text[:20_000] for s in suspects]), strict=True):
        if not spans:
            continue
        start, end = spans[0].start, spans[-1].end
        # A copyright line names the maker, and so reads to the window like a product's text.
        if notice := _COPYRIGHT.search(snippet.text, start + MIN_SIZE, end):
            end = notice.start()
        before, after = snippet.text[:start].strip(), snippet.text[end:].strip()
        at = draft.snippets.index(snippet)
        if _is_footer(after):
            draft.snippets.insert(at + 1, Snippet(snippet.block, after, is_cut=True))
            snippet.text = snippet.text[:end]
        if _is_footer(before):
            draft.snippets.insert(at, Snippet(snippet.block, before, is_cut=True))
            snippet.text = snippet.text[start:]


def _ends_page(outline: Outline, snippet: Snippet) -> bool:
    return snippet.block == outline.count - 1


def _is_footer(text: str) -> bool:
    """The window alone would also trim plain sentences from true descriptions."""
    return len(words(text)) > 2 and bool(
        _FOOTER_SIGN.search(text) or cues(text[:600]) & (Cue.COMPANY | Cue.TERMS)
    )
