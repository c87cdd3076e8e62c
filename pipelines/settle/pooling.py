"""Pages that look alike are of one kind, so their scores are pooled.

This is the mean of a Gaussian process: each trait that pages may share has an effect of its own,
and a page's score is the sum of its traits' effects and some noise.
"""

from typing import NamedTuple

import numpy as np

from cadscout.pipelines.settle.columns import Ints, Reals, total

ROUNDS = 40
TOLERANCE = 1e-3


class Traits(NamedTuple):
    """Page `pages[i]` has the trait `keys[i]`. `variance` is how far this sort can move a page."""

    pages: Ints
    keys: Ints
    variance: float


def pool(scores: Reals, sorts: list[Traits], noise: float) -> Reals:
    """What the traits explain of each score. Conjugate gradients keep the cost linear."""
    size = len(scores)
    weighted = [(traits, _weights(traits, size)) for traits in sorts]

    def spread(values: Reals) -> Reals:
        result = np.zeros(size)
        for (pages, keys, _), weights in weighted:
            result += total(pages, weights * total(keys, weights * values[pages])[keys], size)
        return result

    solution, residual, direction = np.zeros(size), scores, scores
    for _ in range(ROUNDS):
        error = residual @ residual
        if error <= TOLERANCE * size:
            break
        image = spread(direction) + noise * direction
        step = error / (direction @ image)
        solution, residual = solution + step * direction, residual - step * image
        direction = residual + (residual @ residual) / error * direction
    return scores - residual - noise * solution


def _weights(traits: Traits, size: int) -> Reals:
    """A trait of nearly every page says little; each page's weights have the length of the variance."""
    share = np.bincount(traits.keys)[traits.keys] / (size + 1)
    weights = np.sqrt(1 - share)
    lengths = total(traits.pages, weights**2)[traits.pages]
    return weights * np.sqrt(traits.variance / np.maximum(lengths, 1))
