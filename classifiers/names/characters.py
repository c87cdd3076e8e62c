"""One maker's character model: is this word one of its product names?"""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.recurrent import lstm_states
from cadscout.classifiers.core.storage import Arrays, halved, load, pack, unpack
from cadscout.classifiers.core.tokens import Characters, Floats, Indices, Tokens, batches, sigmoid
from cadscout.classifiers.names.style import Grams, NamingStyle

KIND = "naming"
"""Of the model file, and of the model in the catalogue."""
LONGEST_WORD = 30
MEMBERS = ("lstm", "counts", "linear")


def letters(alphabet: Indices, words: Sequence[str]) -> tuple[Indices, Indices]:
    """The words' letters in a row, each word ended by a space, and the bounds. 0 is an unknown letter."""
    characters = Characters(words)
    folded = characters.folded[1 : characters.offsets[-1]]
    places = np.minimum(np.searchsorted(alphabet, folded), len(alphabet) - 1)
    return (places + 1) * (alphabet[places] == folded), characters.offsets - 1


def meanings(words: Sequence[str]) -> Floats:
    """The lexicon's rows for each word's known start and end: they tell its language and its sort."""
    tokens, lexicon = Tokens(words), load_lexicon()
    rows = [lexicon.describe(np.tile(part, (3, 1))) for part in lexicon.locate(tokens)[1:]]
    return tokens.totals(np.hstack(rows))


class CharacterModel:
    """The paper's character LSTM, and two n-gram models that vote with it."""

    def __init__(self, arrays: Arrays) -> None:
        load_lexicon().as_in(arrays)
        self.arrays = arrays

    def votes(self, words: Sequence[str]) -> Floats:
        """A row of scores for each of `MEMBERS`."""
        arrays, grams = self.arrays, Grams(words)
        codes, bounds = letters(arrays["alphabet"], words)
        states = lstm_states(arrays, np.eye(len(arrays["alphabet"]) + 1, dtype=np.float32)[codes], bounds)
        linear = (
            grams.mean(arrays["grams"].take(grams.grams).sum(axis=0)) + meanings(words) @ arrays["meanings"]
        )
        return np.stack(
            [
                states[bounds[1:] - 1] @ arrays["head"] + arrays["bias"],
                NamingStyle(arrays["names"], arrays["others"]).scores(grams),
                linear + arrays["linear_bias"],
            ]
        )

    def word_probabilities(self, words: Sequence[str]) -> Floats:
        return sigmoid(self.arrays["shares"] @ self.votes([word[:LONGEST_WORD] for word in words]))

    def probabilities(self, names: Sequence[str]) -> Floats:
        """For each text, the probability that it is one of the maker's names.

        Its likeliest word counts, since a name may stand beside the kind of product.
        """
        found = [np.zeros(0, np.float32)]
        for tokens in batches(names):
            words = np.flatnonzero(tokens.is_word)
            found.append(np.zeros(len(tokens.counts), np.float32))
            np.maximum.at(found[-1], tokens.owners[words], self.word_probabilities(tokens.written(words)))
        return np.concatenate(found)

    def to_bytes(self) -> bytes:
        return pack(KIND, halved(self.arrays))

    @classmethod
    def from_bytes(cls, data: bytes, source: str = "the stored naming model") -> Self:
        return unpack(data, source, {KIND: cls.tried})

    @classmethod
    def tried(cls, arrays: Arrays) -> Self:
        model = cls(arrays)
        model.probabilities(["Arrays that do not fit each other fail here"])
        return model


def load_character_model(path: str | Path) -> CharacterModel:
    return load(path, {}, {KIND: CharacterModel.tried})
