"""Logistic regression over a name's words, character n-grams, form and static word vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload

import numpy as np

from cadscout.classifiers.core import storage
from cadscout.classifiers.core.lexicon import TRAITS, Lexicon, load_lexicon
from cadscout.classifiers.core.prediction import Guess, answer
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Floats, Indices, Tokens, buckets, sigmoid
from cadscout.classifiers.party.names import MAX_CHARACTERS, name_words

KIND = "party"
FILE = "party.npz"
COMPANY, PERSON = "company", "person"
BITS = 17
BATCH = 1024
GRAM_LENGTHS = (2, 3, 4)
GRAM_WEIGHT = 0.35
"""A word has many n-grams, which would drown the other features."""
USAGE = [TRAITS.index(trait) - len(TRAITS) for trait in TRAITS if trait != "company"]
"""The `company` trait comes from the very lists that the model learns from."""


def _form(name: str, words: list[str]) -> str:
    """Which of the first words are initials or particles: "K van Dam" and "J de Wit" have the same form."""
    is_pair = "&" in name or "+" in name
    return "pair" if is_pair else "f" + "".join("ixxw"[min(len(word), 4) - 1] for word in words[:5])


def sparse_features(names: Sequence[str]) -> tuple[Indices, Indices, Floats]:
    """Three arrays with an entry for each feature: the index of its name, its hash bucket and its value."""
    words = [name_words(name) for name in names]
    tokens = Tokens([" ".join(own) for own in words])
    places = np.zeros(len(tokens), np.uint64)
    filled = tokens.counts > 0
    places[tokens.bounds[:-1][filled]] += np.uint64(1)
    places[tokens.bounds[1:][filled] - 1] += np.uint64(2)
    placed = [
        hashes + (places << np.uint64(48))
        for hashes in (tokens.words, tokens.suffixes(2), tokens.suffixes(3))
    ]
    parts = [(tokens.owners, hashes, 1.0) for hashes in (tokens.words, *placed)]
    forms = Tokens(list(map(_form, names, words)))
    parts.append((forms.owners, forms.words, 1.0))
    offsets = tokens.characters.offsets
    for length in GRAM_LENGTHS:
        starts = np.arange(offsets[-1] - length + 1)
        owners = offsets.searchsorted(starts + 1, "right") - 1
        inside = starts + length <= offsets[owners + 1]
        parts.append((owners[inside], tokens.characters.hashes(starts, starts + length)[inside], GRAM_WEIGHT))
    return (
        np.concatenate([owners for owners, _, _ in parts]),
        np.concatenate([buckets(hashes, BITS, salt << 32) for salt, (_, hashes, _) in enumerate(parts)]),
        np.concatenate([np.full(len(owners), value, np.float32) for owners, _, value in parts]),
    )


def dense_features(names: Sequence[str], lexicon: Lexicon) -> Floats:
    """For each name, the lexicon's rows of its first and last words, and the maximum over all its words."""
    tokens = Tokens([_letters(name) for name in names])
    rows = lexicon.describe(lexicon.locate(tokens))
    rows = np.hstack([rows[:, : -len(TRAITS)] / 4, rows[:, USAGE]])
    firsts, lasts = tokens.bounds[:-1], tokens.bounds[1:] - 1
    return np.hstack([rows[firsts], rows[lasts], np.maximum.reduceat(rows, firsts)])


def _letters(name: str) -> str:
    """The words with their accents, which the lexicon keeps; never empty."""
    spaced = "".join(character if character.isalpha() else " " for character in name[:MAX_CHARACTERS])
    return " ".join(word for word in spaced.split() if len(word) > 1) or "0"


@dataclass(frozen=True)
class PartyModel:
    lexicon: Lexicon
    sparse: Floats
    dense: Floats
    bias: float

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "PartyModel":
        if arrays["sparse"].shape != (1 << BITS,):
            raise ValueError("its arrays have the wrong size")
        model = cls(load_lexicon().as_in(arrays), arrays["sparse"], arrays["dense"], float(arrays["bias"]))
        model.probabilities([""])
        return model

    def to_bytes(self) -> bytes:
        arrays = {"sparse": self.sparse, "dense": self.dense, "bias": np.array(self.bias)}
        return storage.pack(KIND, storage.halved(arrays) | {"lexicon": np.array(self.lexicon.edition)})

    def probabilities(self, names: Sequence[str]) -> Floats:
        """The probability that each name is a company's."""
        scores = [self._scores(names[first : first + BATCH]) for first in range(0, len(names), BATCH)]
        return sigmoid(np.concatenate([[], *scores]))

    def classify(self, names: Sequence[str]) -> list[Guess]:
        return [
            Guess(COMPANY if p >= 0.5 else PERSON, round(max(p, 1 - p), 4))
            if any(map(str.isalnum, name[:MAX_CHARACTERS]))
            else Guess(None, 0.0)
            for name, p in zip(names, self.probabilities(names).tolist(), strict=True)
        ]

    def _scores(self, names: Sequence[str]) -> Floats:
        owners, places, values = sparse_features(names)
        spelled = np.bincount(owners, self.sparse.take(places) * values, len(names))
        return np.asarray(spelled + dense_features(names, self.lexicon) @ self.dense + self.bias, np.float32)


def load_party(model: str | Path = "default") -> PartyModel:
    return storage.load(model, {"default": FILE}, {KIND: PartyModel.from_arrays})


@overload
def classify_party(names: str, model: str | Path = "default") -> Guess: ...  # type: ignore[overload-overlap]
@overload
def classify_party(names: Iterable[str], model: str | Path = "default") -> list[Guess]: ...
def classify_party(names: str | Iterable[str], model: str | Path = "default") -> Guess | list[Guess]:
    """`company` or `person` for a name, or for each of several; None for one without a letter or digit."""
    return answer(names, load_party(model).classify)
