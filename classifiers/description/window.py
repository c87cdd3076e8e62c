"""Finds the descriptions in text that has run together.

A window slides over each sentence of the text, and the detector judges what it covers. From that and from
the sentences around it, boosted trees say how likely each is to be description, and how likely the text is
to change there. The best path through both gives the split points.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.network import TokenScorer
from cadscout.classifiers.core.storage import Arrays, load
from cadscout.classifiers.core.tokens import Floats, Span, batches, sigmoid
from cadscout.classifiers.core.trees import Trees
from cadscout.classifiers.description.detector import Detector, load_detector
from cadscout.classifiers.description.pieces import Features, cut_into_pieces

BOUNDARIES_FILE, TREES_FILE = "boundaries.npz", "window.npz"
PIECE_WEIGHT = 0.7
"""The scores of neighbouring pieces rest partly on the same evidence, so each counts for less."""
CHANGE_DISCOUNT = 1.0
"""Without it, the best path has fewer split points than the text."""
LEAST_COST = 0.01


def as_rows(features: Features, names: Sequence[str]) -> NDArray[Any]:
    return np.column_stack([features[name] for name in names])


class Window:
    def __init__(self, detector: Detector, boundaries: TokenScorer, trees: Arrays | None = None) -> None:
        self.detector, self.boundaries = detector, boundaries
        self._arrays = trees or load("default", {"default": TREES_FILE}, {"window": dict})
        self._trees = {name: Trees.from_arrays(self._arrays, name) for name in ("inside", "change")}

    def spans(self, texts: Sequence[str]) -> list[list[Span]]:
        """The description parts of each text."""
        found: list[list[Span]] = []
        for tokens in batches(texts):
            if not len(tokens):
                found += [[] for _ in tokens.counts]
                continue
            pieces = cut_into_pieces(tokens, self.detector, self.boundaries)
            odds = self._scores("inside", pieces.features)
            costs = (-self._scores("change", pieces.change_features()) - CHANGE_DISCOUNT).clip(LEAST_COST)
            chosen = best_path((PIECE_WEIGHT * odds).tolist(), (costs * ~pieces.opens_text).tolist())
            found += tokens.spans(np.repeat(chosen, pieces.sizes), np.repeat(sigmoid(odds), pieces.sizes))
        return found

    def _scores(self, name: str, features: Features) -> Floats:
        return self._trees[name].scores(as_rows(features, self._arrays[f"{name}.names"].tolist()))


def best_path(gains: list[float], costs: list[float]) -> list[bool]:
    """Which places to choose for the most gain, when changing between chosen and not has a cost.

    This is Viterbi's algorithm, which for two states needs only the lead of one over the other.
    """
    leads, lead = [], 0.0
    for gain, cost in zip(gains, costs, strict=True):
        lead = gain + (cost if lead > cost else -cost if lead < -cost else lead)
        leads.append(lead)
    path, chosen, cost = [], False, 0.0
    for lead, cost_before in zip(reversed(leads), reversed(costs), strict=True):
        if not -cost < lead < cost:
            chosen = lead > 0
        path.append(chosen)
        cost = cost_before
    return path[::-1]


def load_boundaries() -> TokenScorer:
    return load("default", {"default": BOUNDARIES_FILE}, {"boundaries": TokenScorer})


def load_window() -> Window:
    return Window(load_detector(), load_boundaries())
