"""The small convolutional network under the default detector and tagger, run with NumPy.

A token starts as its word vector plus embeddings of its spelling. Each layer then mixes it with the
tokens a fixed distance to its left and right, so the time is linear in the text.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.lexicon import Lexicon, load_lexicon
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import SHAPES, UPPER, Floats, Indices, Tokens, buckets, salts

LONGEST_LENGTH = 7
CAPITAL_SHARES = (1e-9, 0.2, 0.5)
"""Sorts texts by their share of capitalised tokens: a capital says more where there are few."""
FORMS = SHAPES * (len(CAPITAL_SHARES) + 1) * (LONGEST_LENGTH + 1)


def forms(tokens: Tokens) -> Indices:
    """A number below `FORMS` for each token's shape, its text's use of capitals, and its length."""
    capitals = np.bincount(tokens.owners, tokens.first_kinds == UPPER, len(tokens.counts))
    casing = np.searchsorted(CAPITAL_SHARES, capitals / (tokens.counts + 1)).take(tokens.owners)
    cased_shapes = tokens.shapes * (len(CAPITAL_SHARES) + 1) + casing
    numbers: Indices = cased_shapes * (LONGEST_LENGTH + 1) + np.minimum(tokens.lengths, LONGEST_LENGTH)
    return numbers


def spellings(tokens: Tokens, bits: int) -> Indices:
    """The embedding rows for each token's whole word, its first letters and its last letters."""
    hashes = np.stack([tokens.words, tokens.prefixes(4), tokens.suffixes(3)])
    return buckets(hashes, bits, salts(3))


def neighbours(tokens: Tokens, distance: int) -> NDArray[np.bool_]:
    """For all but the last tokens, whether the one `distance` further on is in the same text."""
    same: NDArray[np.bool_] = tokens.owners[distance:] == tokens.owners[:-distance]
    return same


@dataclass(frozen=True)
class Network:
    lexicon: Lexicon
    projection: Floats
    forms: Floats
    spellings: Floats
    distances: list[int]
    kernels: Floats
    """By layer: a matrix for the token itself, for its left and for its right neighbour."""
    biases: Floats

    @classmethod
    def from_arrays(cls, arrays: Arrays, lexicon: Lexicon) -> "Network":
        distances = [int(distance) for distance in arrays["distances"]]
        if len(arrays["forms"]) != FORMS or min(distances) < 1:
            raise ValueError("its arrays have the wrong size")
        names = ("projection", "forms", "spellings", "kernels", "biases")
        return cls(lexicon.as_in(arrays), distances=distances, **{name: arrays[name] for name in names})

    def states(self, tokens: Tokens) -> Floats:
        states = self.lexicon.describe(self.lexicon.locate(tokens)) @ self.projection
        states += self.forms.take(forms(tokens), axis=0)
        for rows in spellings(tokens, len(self.spellings).bit_length() - 1):
            states += self.spellings.take(rows, axis=0)
        for distance, kernel, bias in zip(self.distances, self.kernels, self.biases, strict=True):
            own, left, right = states @ kernel
            apart = np.flatnonzero(~neighbours(tokens, distance))
            left[apart] = right[apart + distance] = 0
            own[distance:] += left[:-distance]
            own[:-distance] += right[distance:]
            own += bias
            states += np.maximum(own, 0, out=own)
        return states


class TokenScorer:
    """The network with one score for each token."""

    def __init__(self, arrays: Arrays) -> None:
        self.network = Network.from_arrays(arrays, load_lexicon())
        self.head, self.bias = arrays["head"], float(arrays["bias"])

    def scores(self, tokens: Tokens) -> Floats:
        scores: Floats = self.network.states(tokens) @ self.head + self.bias
        return scores
