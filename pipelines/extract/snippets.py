"""The second look at the likeliest blocks, which adds the plain-text detector and the blocks' neighbours."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from cadscout.classifiers.core.tokens import Indices, sigmoid
from cadscout.classifiers.description.detector import Detector
from cadscout.pipelines.extract.descriptions import OPENING
from cadscout.pipelines.extract.draft import UNJUDGED, Draft, Snippet
from cadscout.pipelines.extract.features import FeatureTable, from_columns, side_by_side
from cadscout.pipelines.extract.memo import Memo

MAX_SNIPPETS = 60
MIN_SNIPPETS = 5
"""So many go on to the second model however the first scored them."""
SHORTLIST_SCORE = -3.5
_FOREIGN_LETTER = re.compile(r"[^\0-\u058f\u1e00-\u2e7f]")


def shortlist(draft: Draft) -> Indices:
    """Positions in `draft.blocks`, ascending."""
    scores = draft.block_scores
    count = min(max(int((scores > SHORTLIST_SCORE).sum()), MIN_SNIPPETS), MAX_SNIPPETS)
    return np.sort(np.argsort(-scores, kind="stable")[:count])


def pick_snippets(draft: Draft) -> None:
    """The shortlisted blocks, with the probabilities that their layout alone gives them."""
    chosen = shortlist(draft)
    scored = zip(draft.blocks[chosen].tolist(), sigmoid(draft.block_scores[chosen]).tolist(), strict=True)
    draft.snippets = [
        Snippet(block, draft.outline.texts[block], probability) for block, probability in scored
    ]


def detect(drafts: Sequence[Draft], detector: Detector) -> None:
    """Have the detector judge the snippets of all pages at once."""
    snippets = [snippet for draft in drafts for snippet in draft.snippets]
    for snippet, probability in zip(
        snippets, wording_of([one.text for one in snippets], detector), strict=True
    ):
        snippet.text_probability = probability


def wording_of(texts: Sequence[str], detector: Detector) -> list[float]:
    """For each text, the probability that it is a description, going by its words alone."""
    openings = [text[:OPENING] for text in texts]
    known = [text for text in openings if not _is_foreign(text)]
    judged = dict(zip(known, _remembering(detector)(known), strict=True))
    return [judged.get(text, UNJUDGED) for text in openings]


@lru_cache(maxsize=8)
def _remembering(detector: Detector) -> Memo[float]:
    return Memo(lambda texts: detector.probabilities(texts).tolist())


def _is_foreign(text: str) -> bool:
    return not text.isascii() and len(_FOREIGN_LETTER.findall(text)) > 0.3 * len(text)


def snippet_features(draft: Draft) -> FeatureTable:
    outline, chosen = draft.outline, shortlist(draft)
    blocks, scores = draft.blocks[chosen], draft.block_scores[chosen]
    weights = np.minimum(outline.sizes, 400)
    sizes, judged = weights[blocks], np.array([snippet.text_probability for snippet in draft.snippets])
    layout = np.zeros(outline.count + 1)
    layout[draft.blocks] = sigmoid(draft.block_scores)
    # Running totals of all text, of what the layout favours, of what the detector read, and of what it liked.
    totals = all_text, favoured, read, liked = np.zeros((4, outline.count + 1))
    all_text[1:], favoured[1:] = weights, weights * layout[:-1]
    read[blocks + 1], liked[blocks + 1] = sizes, sizes * judged
    totals.cumsum(axis=1, out=totals)
    best = blocks[(scores + 2 * judged).argmax()]
    columns = {
        "layout": scores,
        "layout_behind": scores - scores.max(),
        "wording": judged,
        "wording_behind": judged - judged.max(),
        "previous_layout": layout[blocks - 1],
        "next_layout": layout[blocks + 1],
        "best_wording": np.full(len(blocks), judged.max()),
        "wording_above_mean": judged - judged @ sizes / sizes.sum(),
        "after_best": blocks - best,
        "favoured_before": favoured[blocks],
        "favoured_after": favoured[-1] - favoured[blocks + 1],
        "is_unjudged": judged == UNJUDGED,
    }
    box = outline.boxes[blocks]
    box = np.where(outline.spans[box] > 1, box, outline.wider[box])
    for level in ("box", "outer_box", "outermost_box"):
        starts, ends = outline.starts[box], outline.ends[box]
        text_within, favoured_within, read_within, liked_within = totals[:, ends] - totals[:, starts]
        columns |= {
            f"{level}_layout": favoured_within / text_within,
            f"{level}_of_all_favoured": favoured_within / (favoured[-1] + 1),
            f"{level}_wording": liked_within / read_within,
            f"{level}_holds_best": (starts <= best) & (best < ends),
        }
        box = outline.wider[box]
    return side_by_side(from_columns(columns), draft.block_features.take(chosen))
