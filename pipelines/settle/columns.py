"""Facts about many pages as flat arrays: a few bytes a fact, and counted in one call."""

import re
from array import array
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cadscout.classifiers.core.tokens import logit
from cadscout.pipelines.extract.records import Candidate

Ints = NDArray[np.int64]
Reals = NDArray[np.float64]
Flags = NDArray[np.bool_]
SUREST = 0.998
_NO_WORD = re.compile(r"[\W_]+")


@lru_cache(maxsize=1 << 12)
def plain(text: str) -> str:
    """A name as it is compared: without case and punctuation. A plus sign tells models apart."""
    return _NO_WORD.sub(" ", text.casefold().replace("+", " plus ")).strip()


def log_odds(probabilities: ArrayLike) -> Reals:
    """Bounded, so that what a site shows can outweigh even the surest score of one page."""
    return logit(np.asarray(probabilities, dtype=np.float64), SUREST)


def expit(logits: Reals) -> Reals:
    probabilities: Reals = 1 / (1 + np.exp(-logits))
    return probabilities


def doublings(ratios: ArrayLike, most: float) -> Reals:
    """How often 1 must be doubled to reach each ratio, from 0 to `most`."""
    counts: Reals = np.log2(np.clip(ratios, 1, 2**most))
    return counts


def numbered(keys: ArrayLike) -> Ints:
    """Equal keys get equal numbers, counting from 0."""
    return np.unique(np.asarray(keys, dtype=np.int64), return_inverse=True)[1]


def paired(first: Ints, second: Ints) -> Ints:
    """One number for each distinct pair of two numberings."""
    return numbered(first * (second.max(initial=0) + 1) + second)


def total(groups: Ints, values: ArrayLike, size: int = 0) -> Reals:
    return np.bincount(groups, np.asarray(values, dtype=np.float64), size).astype(np.float64)


def highest(groups: Ints, values: Reals, size: int = 0) -> Reals:
    best = np.full(max(size, groups.max(initial=-1) + 1), -np.inf)
    np.maximum.at(best, groups, values)
    return best


def distinct(groups: Ints, members: Ints, weights: ArrayLike = 1.0) -> Reals:
    """For each row, the number of different members in its group, each with its highest weight."""
    pairs = paired(groups, members)
    weight = highest(pairs, np.broadcast_to(np.asarray(weights, dtype=np.float64), pairs.shape))
    return total(groups, (weight / np.bincount(pairs))[pairs])[groups]


class Bags:
    """Some hashed keys for each page. Fill it first, then read it."""

    def __init__(self) -> None:
        self._keys = array("q")
        self._starts = [0]

    def add(self, keys: Iterable[object]) -> None:
        self._keys.extend(map(hash, keys))
        self._starts.append(len(self._keys))

    def of(self, page: int) -> slice:
        return slice(self._starts[page], self._starts[page + 1])

    @property
    def hashes(self) -> Ints:
        return np.frombuffer(self._keys, dtype=np.int64)

    @cached_property
    def keys(self) -> Ints:
        return numbered(self.hashes)

    @cached_property
    def pages(self) -> Ints:
        """The page of each key."""
        return np.repeat(np.arange(len(self._starts) - 1), np.diff(self._starts))


class Candidates(Bags):
    """The name or snippet candidates of each page, in the order of its reading."""

    def __init__(self) -> None:
        super().__init__()
        self._places = Bags()
        self._probabilities = array("d")

    def add_scored(self, keys: Iterable[object], candidates: list[Candidate]) -> None:
        self.add(keys)
        self._places.add([candidate.place for candidate in candidates])
        self._probabilities.extend([candidate.probability for candidate in candidates])

    @property
    def places(self) -> Ints:
        return self._places.keys

    @cached_property
    def logits(self) -> Reals:
        return log_odds(self._probabilities)
