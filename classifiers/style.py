"""A maker's naming style, counted from its names in a few milliseconds."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol, Self

import numpy as np

from cadscout.classifiers.tokens import Characters, Floats, buckets, sigmoid

ORDER = 4
BITS = 16
SMOOTHING = 6.0


class Style(Protocol):
    def probabilities(self, names: Sequence[str]) -> Floats:
        """For each text, how likely it is to be one of the maker's names."""


def _grams(names):
    characters = Characters(names)
    places = np.arange(1, characters.offsets[-1] if names else 1)
    owners = np.searchsorted(characters.offsets, places, side="right") - 1
    orders = np.arange(ORDER)[:, None]
    starts = np.maximum(places - orders, characters.offsets[owners] - 1)
    salt = orders.astype(np.uint64) << np.uint64(32)
    ends = np.broadcast_to(places, starts.shape)
    return (
        owners,
        buckets(characters.hashes(starts, ends), BITS, salt),
        buckets(characters.hashes(starts, ends + 1), BITS, salt),
    )


def _count(names):
    _, contexts, grams = _grams(names)
    return np.stack([np.bincount(part.ravel(), minlength=1 << BITS) for part in (contexts, grams)]).astype(
        np.float32
    )


@cache
def _background():
    from pathlib import Path

    return np.load(Path(__file__).parent / "weights" / "background.npy").astype(np.float32)


class NamingStyle:
    """Character n-grams of a maker's names against those of other words."""

    def __init__(self, names: Floats, others: Floats) -> None:
        self.counts = names, others

    @classmethod
    def count(cls, names: Sequence[str], others: Sequence[str] = ()) -> Self:
        return cls(_count(names), _count(others) if others else _background())

    def probabilities(self, names: Sequence[str]) -> Floats:
        owners, contexts, grams = _grams(names)
        logs = []
        for counts in self.counts:
            chance = np.full(len(owners), 1 / 40)
            for context, gram in zip(contexts, grams, strict=True):
                chance = (counts[1][gram] + SMOOTHING * chance) / (counts[0][context] + SMOOTHING)
            logs.append(np.log(chance))
        lengths = np.bincount(owners, minlength=len(names))
        return sigmoid(np.bincount(owners, logs[0] - logs[1], len(names)) / np.sqrt(lengths))
