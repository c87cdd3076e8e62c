"""Finds the descriptions in text that has run together.

A window slides over the text and the detector judges what it covers. A second model marks the
boundaries, where a sentence or a block starts with or without punctuation: a window stops at a boundary,
and the text changes between description and other most cheaply there. The sentences of a description
are about one thing, so a piece also gains by its likeness to the text's other descriptions.
"""

from collections.abc import Sequence

import numpy as np

from cadscout.classifiers.core.lexicon import TRAITS, load_lexicon
from cadscout.classifiers.core.listings import trait, unit
from cadscout.classifiers.core.network import TokenScorer
from cadscout.classifiers.core.storage import load
from cadscout.classifiers.core.tokens import Floats, Indices, Span, Tokens, batches, sigmoid
from cadscout.classifiers.description.detector import Detector, load_detector
from cadscout.classifiers.description.scorers import NetworkScorer

BOUNDARIES_FILE = "boundaries.npz"
STRIDE = 8
REACH = 16
"""The window moves by `STRIDE` tokens, and takes in `REACH` more on either side."""
LEANING = 0.6
"""Added to each window's log odds."""
LIKENESS_WEIGHT = 10.0
USUAL_LIKENESS = 0.2
"""A piece that is more like the text's other descriptions gains, and one that is less so loses."""
ENOUGH_WORDS = 20
"""With fewer in the rest of the text, likeness counts for less."""
SUREST = 4.0
"""No window's log odds count for more than this."""
SWITCH_COST = 13.0
COST_OFF_BOUNDARY = 6.0
"""A change costs `SWITCH_COST`, and this much more for each unit of surprise that a boundary is there."""
COST_OF_LIKENESS = 25.0
"""And this much more between two pieces that say the same."""


class Window:
    def __init__(self, detector: Detector, boundaries: TokenScorer) -> None:
        assert isinstance(detector.scorer, NetworkScorer)
        self.detector, self.scorer, self.boundaries = detector, detector.scorer, boundaries

    def spans(self, texts: Sequence[str]) -> list[list[Span]]:
        """The description parts of each text."""
        found = []
        for tokens in batches(texts):
            boundaries = self.boundaries.scores(tokens)
            is_edge = np.append(boundaries > 0, True)
            is_edge[tokens.bounds] = True
            edges = np.flatnonzero(is_edge)
            odds = self.log_odds(tokens, edges)
            support, continuity = _likeness(tokens, edges, odds)
            gains = (odds + LEANING + LIKENESS_WEIGHT * support).clip(-SUREST, SUREST) * tokens.is_word
            costs = np.append(SWITCH_COST + COST_OFF_BOUNDARY * np.logaddexp(0, -boundaries), 0)
            costs[edges[:-1]] += COST_OF_LIKENESS * continuity.clip(0)
            costs[tokens.bounds] = 0
            chosen = np.array(best_path(gains.tolist(), costs[:-1].tolist()), np.bool_)
            found += tokens.spans(chosen, sigmoid(odds))
        return found

    def log_odds(self, tokens: Tokens, edges: Indices) -> Floats:
        """For each token, that the window around it is a description. `edges` cut the tokens into pieces."""
        piece = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        stops: Indices = np.flatnonzero((np.arange(len(tokens)) - edges[piece]) % STRIDE == 0)
        firsts = np.maximum(stops - REACH, edges[piece[stops]])
        ends = np.minimum(stops + STRIDE + REACH, edges[piece[stops] + 1])
        odds = self.detector.slope * self.scorer.stretch_scores(tokens, firsts, ends) + self.detector.shift
        return np.repeat(odds, np.diff(stops, append=len(tokens)))


def _likeness(tokens: Tokens, edges: Indices, odds: Floats) -> tuple[Floats, Floats]:
    """By token, how like the text's other descriptions its piece is; by piece, how like the one before."""
    lexicon, firsts, sizes = load_lexicon(), edges[:-1], np.diff(edges)
    described = lexicon.describe(lexicon.locate(tokens))
    rarity = (1.5 - 0.6 * trait(described, "common")).clip(0.05) * tokens.is_word
    meanings = unit(np.add.reduceat(described[:, : -len(TRAITS)] * rarity[:, None], firsts))
    words, owners = np.add.reduceat(tokens.is_word.astype(np.float32), firsts), tokens.owners[firsts]
    voiced = meanings * (sigmoid(np.add.reduceat(odds, firsts) / sizes) * np.sqrt(words))[:, None]
    wholes = np.zeros((len(tokens.counts), meanings.shape[1]), np.float32)
    np.add.at(wholes, owners, voiced)
    others = wholes[owners] - voiced
    # The constant keeps one weak piece from vouching for another.
    likeness = (meanings * others).sum(axis=1) / (np.linalg.norm(others, axis=1) + 2)
    trust = np.minimum((np.bincount(owners, words)[owners] - words) / ENOUGH_WORDS, 1)
    continuity = (meanings * np.roll(meanings, 1, axis=0)).sum(axis=1)
    return np.repeat((likeness - USUAL_LIKENESS) * trust, sizes), continuity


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
