"""Finds the descriptions in text that has run together.

A window slides over the text and the detector judges what it covers. A second model marks the
joints, where a sentence or a block starts with or without punctuation: a window stops at a joint,
and the text changes between description and other most cheaply there.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.description import Detector, load_detector
from cadscout.classifiers.network import TokenScorer
from cadscout.classifiers.scorers import NetworkScorer
from cadscout.classifiers.storage import load
from cadscout.classifiers.tokens import Floats, Indices, Span, Tokens, batches, sigmoid

JOINTS_FILE = "joints.npz"
STRIDE = 8
REACH = 16
"""The window moves by `STRIDE` tokens, and takes in `REACH` more on either side."""
LEANING = 0.4
"""Added to each window's log odds."""
SUREST = 4.0
"""No window's log odds count for more than this."""
SWITCH_COST = 14.0
COST_OFF_JOINT = 4.0
"""A change costs `SWITCH_COST`, and this much more for each unit of surprise that a joint is there."""


class Window:
    def __init__(self, detector: Detector, joints: TokenScorer) -> None:
        assert isinstance(detector.scorer, NetworkScorer)
        self.detector, self.scorer, self.joints = detector, detector.scorer, joints

    def spans(self, texts: Sequence[str]) -> list[list[Span]]:
        """The description parts of each text."""
        found = []
        for tokens in batches(texts):
            joints = self.joints.scores(tokens)
            odds = self.log_odds(tokens, joints > 0)
            found += tokens.spans(_chosen(tokens, odds, joints), sigmoid(odds))
        return found

    def log_odds(self, tokens: Tokens, is_joint: NDArray[np.bool_]) -> Floats:
        """For each token, that the window around it is a description."""
        is_edge = np.append(is_joint, True)
        is_edge[tokens.bounds] = True
        edges = np.flatnonzero(is_edge)
        piece = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        stops: Indices = np.flatnonzero((np.arange(len(tokens)) - edges[piece]) % STRIDE == 0)
        firsts = np.maximum(stops - REACH, edges[piece[stops]])
        ends = np.minimum(stops + STRIDE + REACH, edges[piece[stops] + 1])
        odds = self.detector.slope * self.scorer.stretch_scores(tokens, firsts, ends) + self.detector.shift
        return np.repeat(odds, np.diff(stops, append=len(tokens)))


def _chosen(tokens: Tokens, odds: Floats, joints: Floats) -> NDArray[np.bool_]:
    gains = (odds + LEANING).clip(-SUREST, SUREST) * tokens.is_word
    costs = np.append(SWITCH_COST + COST_OFF_JOINT * np.logaddexp(0, -joints), 0)
    costs[tokens.bounds] = 0
    return np.array(best_path(gains.tolist(), costs[:-1].tolist()), np.bool_)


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


def load_joints() -> TokenScorer:
    return load("default", {"default": JOINTS_FILE}, {"joints": TokenScorer})


def load_window() -> Window:
    return Window(load_detector(), load_joints())
