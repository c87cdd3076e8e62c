"""The small convolutional network under the default detector and tagger, run with NumPy.

A token starts as its word vector plus embeddings of its spelling. Each layer then mixes it with the
tokens a fixed distance to its left and right, so the time is linear in the text.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.lexicon import Lexicon
from cadscout.classifiers.storage import Arrays
from cadscout.classifiers.tokens import Floats, Indices, Tokens, buckets

LONGEST_LENGTH = 15
FORMS = 64 * (LONGEST_LENGTH + 1)


def forms(tokens: Tokens) -> Indices:
    """A number below `FORMS` for the shape and the length of each token."""
    return tokens.shapes * (LONGEST_LENGTH + 1) + np.minimum(tokens.lengths, LONGEST_LENGTH)


def spellings(tokens: Tokens, bits: int) -> Indices:
    """Where the embeddings of each token's word, start and end are."""
    hashes = np.stack([tokens.words, tokens.prefixes(4), tokens.suffixes(3)])
    return buckets(hashes, bits, np.arange(3, dtype=np.uint64)[:, None] << np.uint64(32))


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
        return cls(lexicon, distances=distances, **{name: arrays[name] for name in names})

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
