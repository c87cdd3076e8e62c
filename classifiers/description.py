"""Is this text a product description?"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from cadscout.classifiers.tokens import Floats, Indices, Tokens, batches, buckets, sigmoid

BITS = 18


def features(tokens: Tokens) -> Indices:
    hashes = np.stack(
        [
            tokens.words,
            tokens.after_previous(tokens.words),
            tokens.prefixes(5),
            tokens.suffixes(3),
            tokens.after_previous(tokens.shapes.view(np.uint64)),
        ]
    )
    return buckets(hashes, BITS, np.arange(len(hashes), dtype=np.uint64)[:, None] << np.uint64(32))


class Detector:
    def __init__(self, weights: Floats) -> None:
        self.weights = weights

    def evidence(self, tokens: Tokens) -> Floats:
        return self.weights.take(features(tokens)).sum(axis=0)

    def probabilities(self, texts: Sequence[str]) -> Floats:
        scores = [
            t.totals(self.evidence(t)) / np.sqrt(t.counts + 1) + self.weights[-1] for t in batches(texts)
        ]
        return sigmoid(np.concatenate([[], *scores]))


@cache
def load_detector(model: str | Path = "default") -> Detector:
    return Detector(np.load(Path(__file__).parent / "weights" / "description.npy").astype(np.float32))
