"""Finds the descriptions in text that has run together."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from cadscout.classifiers.description import Detector, load_detector
from cadscout.classifiers.tokens import Span, batches, sigmoid


def best_path(scores: list[float], costs: list[float]) -> list[bool]:
    """Viterbi over two states, which needs only the lead of one over the other."""
    leads, lead = [], 0.0
    for score, cost in zip(scores, costs, strict=True):
        lead = max(-cost, min(cost, lead)) + score
        leads.append(lead)
    path, state, cost = [], False, 0.0
    for lead, before in zip(reversed(leads), reversed(costs), strict=True):
        state = lead > 0 if abs(lead) >= cost else state
        path.append(state)
        cost = before
    return path[::-1]


class Window:
    def __init__(self, detector: Detector) -> None:
        self.detector = detector

    def spans(self, texts: Sequence[str]) -> list[list[Span]]:
        found = []
        for tokens in batches(texts):
            scores = self.detector.evidence(tokens) / 5 + self.detector.weights[-1] / 25
            stop = np.roll(tokens.characters.folded[tokens.starts] == ord("."), 1)
            costs = np.append(
                np.where(tokens.is_spaced, 5.0 - 2 * stop - 1.5 * (tokens.first_kinds == 4), 9), 0
            )
            costs[tokens.bounds] = 0
            path = np.array(best_path(scores.tolist(), costs[:-1].tolist()), bool)
            found += tokens.spans(path, sigmoid(1 + 5 * scores))
        return found


@cache
def load_window() -> Window:
    return Window(load_detector())
