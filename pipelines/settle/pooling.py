"""Pages that look alike are mostly of one kind, so each is drawn towards the scores of its like."""

import numpy as np

from cadscout.pipelines.settle.columns import Ints, Reals, highest, total

USUAL_VARIANCE = 4.0
"""In log odds squared. A group whose scores differ this much has half the say of one that agrees."""
MOST_PULL = 4.0
"""A page that differs from its like by more than this may simply be of another kind."""


def pull(scores: Reals, pages: Ints, traits: Ints) -> Reals:
    """How far the other pages with a page's traits score above it. `pages[i]` has the trait `traits[i]`.

    It shrinks towards 0 unless a trait is shared by many pages, but not by nearly all, whose scores agree.
    """
    size, own = len(scores), scores[pages]
    others = np.bincount(traits)[traits] - 1
    mean = (total(traits, own)[traits] - own) / np.maximum(others, 1)
    variance = total(traits, own**2)[traits] / (others + 1) - (total(traits, own)[traits] / (others + 1)) ** 2
    trust = others / (others + 1) * np.sqrt(1 - others / size) / (1 + variance / USUAL_VARIANCE)
    distances = total(pages, trust**2 * (mean - own).clip(-MOST_PULL, MOST_PULL), size) / np.maximum(
        total(pages, trust**2, size), 1e-9
    )
    shrunk: Reals = distances * highest(pages, trust, size).clip(min=0)
    return shrunk
