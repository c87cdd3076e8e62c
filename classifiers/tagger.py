"""Finds product names in running text."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from cadscout.classifiers.tokens import Floats, Indices, Span, Tokens, batches, buckets, sigmoid

BITS = 16


def features(tokens: Tokens) -> Indices:
    shapes = tokens.after_previous(tokens.shapes.view(np.uint64))
    hashes = np.stack(
        [
            tokens.words,
            np.roll(tokens.words, 1),
            np.roll(tokens.words, 2),
            np.roll(tokens.words, -1),
            tokens.suffixes(2),
            tokens.shapes.view(np.uint64),
            shapes,
            np.roll(shapes, -1),
        ]
    )
    return buckets(hashes, BITS, np.arange(len(hashes), dtype=np.uint64)[:, None] << np.uint64(32))


class Tagger:
    def __init__(self, weights: Floats) -> None:
        self.weights = weights

    def spans(self, texts: Sequence[str]) -> list[list[Span]]:
        found = []
        for tokens in batches(texts):
            probabilities = sigmoid(self.weights.take(features(tokens)).sum(axis=0) + self.weights[-1])
            found += tokens.spans(probabilities > 0.3, probabilities)
        return found


@cache
def load_tagger(model: str | Path = "default") -> Tagger:
    return Tagger(np.load(Path(__file__).parent / "weights" / "names.npy").astype(np.float32))
