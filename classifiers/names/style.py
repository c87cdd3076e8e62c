"""A maker's naming style, counted from its names in a few milliseconds."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from cadscout.classifiers.core.tokens import Characters, Floats, Indices, buckets, salts, sigmoid

ORDER = 4
BITS = 16
SMOOTHING = 6.0
"""How many sightings of a context it takes to trust it as much as the next shorter one."""
ALPHABET = 40
SENTENCES = Path(__file__).parent / "sentences"


class Style(Protocol):
    def probabilities(self, names: Sequence[str]) -> Floats:
        """For each text, how likely it is to be one of the maker's names."""


class Grams:
    """For each character of each name, and for its end: the n-grams that end there, shortest first."""

    def __init__(self, names: Sequence[str]) -> None:
        characters = Characters(names)
        self.lengths = np.diff(characters.offsets)
        self.owners: Indices = np.repeat(np.arange(len(names)), self.lengths)
        places = np.arange(1, len(self.owners) + 1)
        starts = np.maximum(places - np.arange(ORDER)[:, None], characters.offsets[self.owners] - 1)
        self.contexts = buckets(characters.hashes(starts, places), BITS, salts(ORDER))
        self.grams = buckets(characters.hashes(starts, places + 1), BITS, salts(ORDER))

    def counts(self) -> Floats:
        parts = (self.contexts, self.grams)
        return np.array([np.bincount(part.ravel(), minlength=1 << BITS) for part in parts], np.float32)

    def mean(self, values: Floats) -> Floats:
        """Each name's total over the root of its length: long names are surer, but not in proportion."""
        totals = np.bincount(self.owners, values, len(self.lengths))
        means: Floats = (totals / np.sqrt(self.lengths)).astype(np.float32)
        return means

    def log_chances(self, counts: Floats) -> Floats:
        chances = np.full(len(self.owners), 1 / ALPHABET, np.float32)
        for context, gram in zip(self.contexts, self.grams, strict=True):
            chances = (counts[1, gram] + SMOOTHING * chances) / (counts[0, context] + SMOOTHING)
        return np.log(chances)


class NamingStyle:
    """A language model of a maker's names, letter by letter, against one of other words."""

    def __init__(self, names: Floats, others: Floats) -> None:
        self.names, self.others = names, others

    @classmethod
    def count(cls, names: Sequence[str], others: Sequence[str] = ()) -> Self:
        """Without `others`, the names are set against `ordinary_words`."""
        return cls(Grams(names).counts(), Grams(others or ordinary_words()).counts())

    def scores(self, grams: Grams) -> Floats:
        return grams.mean(grams.log_chances(self.names) - grams.log_chances(self.others))

    def probabilities(self, names: Sequence[str]) -> Floats:
        grams = Grams(names)
        return sigmoid(self.scores(grams)) * (grams.lengths > 1)


def sentences(folder: Path = SENTENCES) -> Iterator[tuple[str, str]]:
    """The language and the text of each line in the folder; `training.written` explains the marks."""
    for path in sorted(folder.glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            yield path.stem, line


@cache
def ordinary_words() -> list[str]:
    """Words of makers' sites in ten languages, none of them a name."""
    words = (word for _, line in sentences() for word in re.findall(r"[^\W\d]{3,}", line))
    return sorted({word.lower() for word in words if not word.isupper()})
