"""Is this text a product description?"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from cadscout.classifiers.core.storage import Arrays, halved, load, pack
from cadscout.classifiers.core.tokens import Floats, Tokens, batches, sigmoid
from cadscout.classifiers.description.scorers import SCORERS

Label = Literal["description", "other", "undecided"]
SHIPPED = {kind: f"description-{kind}.npz" for kind in SCORERS}
DEFAULT = "network"


class Detector:
    """One of the `SCORERS`, calibrated, with a band of probabilities that it leaves undecided."""

    def __init__(self, kind: str, arrays: Arrays) -> None:
        self.kind, self.arrays = kind, arrays
        self.scorer = SCORERS[kind](arrays)
        self.slope, self.shift = map(float, arrays["calibration"])
        self.low, self.high = map(float, arrays["band"])

    def probabilities(self, texts: Sequence[str]) -> Floats:
        """A text without a word gets 0."""
        return np.concatenate([np.zeros(0, np.float32), *map(self._probabilities, batches(texts))])

    def _probabilities(self, tokens: Tokens) -> Floats:
        has_words = np.bincount(tokens.owners, tokens.is_word, len(tokens.counts)) > 0
        return sigmoid(self.slope * self.scorer.scores(tokens) + self.shift) * has_words

    def label(self, probability: float) -> Label:
        return (
            "description" if probability >= self.high else "other" if probability < self.low else "undecided"
        )

    def to_bytes(self) -> bytes:
        return pack(f"description/{self.kind}", halved(self.arrays))


def _build(kind: str, arrays: Arrays) -> Detector:
    detector = Detector(kind, arrays)
    detector.probabilities(["Arrays that do not fit each other fail here,", "not in a crawl."])
    return detector


BUILDERS = {f"description/{kind}": partial(_build, kind) for kind in SCORERS}


def load_detector(model: str | Path | None = "default") -> Detector:
    """A shipped model by its name, or one that `cadscout train description` wrote."""
    return load(model or "default", {"default": SHIPPED[DEFAULT], **SHIPPED}, BUILDERS)
