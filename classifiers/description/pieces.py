"""Cuts run-together text into pieces, each about a sentence, and measures every piece in its context."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.lexicon import TRAITS, load_lexicon
from cadscout.classifiers.core.listings import trait, unit
from cadscout.classifiers.core.network import TokenScorer
from cadscout.classifiers.core.tokens import Floats, Indices, Tokens, sigmoid
from cadscout.classifiers.description.detector import Detector
from cadscout.classifiers.description.scorers import NetworkScorer

Features = dict[str, NDArray[Any]]
"""One value for each piece, by the feature's name."""

STRIDE = 8
REACH = 16
"""The window moves by `STRIDE` tokens, and takes in `REACH` more on either side, within its piece."""
LEAST_BOUNDARY = -0.5
"""A piece starts at each token whose log odds of starting a sentence or a block are above this."""
SUREST = 4.0
"""In the mean of a text, no piece's log odds count for more than this."""
ABSENT = -12.0
"""Stands for the value of a neighbour that lies beyond the end of the text."""
NEIGHBOURS = (-2, -1, 1, 2)


@dataclass(slots=True)
class Pieces:
    sizes: Indices
    """In tokens."""
    opens_text: NDArray[np.bool_]
    features: Features

    def change_features(self) -> Features:
        """For judging whether the text changes between description and other where each piece starts."""
        own = self.features
        before = {
            f"previous {name}": np.roll(own[name], 1) for name in ("shared", "shared with other", "mean")
        }
        return own | before | {"jump": abs(own["odds"] - np.roll(own["odds"], 1))}


def cut_into_pieces(tokens: Tokens, detector: Detector, boundaries: TokenScorer) -> Pieces:
    starts = boundaries.scores(tokens)
    is_edge = np.append(starts > LEAST_BOUNDARY, True)
    is_edge[tokens.bounds] = True
    edges = np.flatnonzero(is_edge)
    firsts, sizes = edges[:-1], np.diff(edges)
    texts = tokens.owners[firsts]

    def beside(values: NDArray[Any], step: int) -> NDArray[Any]:
        at = np.arange(len(firsts)) + step
        is_there = (at >= 0) & (at < len(firsts)) & (texts.take(at, mode="clip") == texts)
        return np.where(is_there, values.take(at, mode="clip"), ABSENT)

    def of_other_pieces(values: NDArray[Any]) -> NDArray[Any]:
        others: NDArray[Any] = np.bincount(texts, values)[texts] - values
        return others

    windows = _window_odds(tokens, edges, detector)
    odds, words = np.add.reduceat(windows, firsts) / sizes, np.add.reduceat(tokens.is_word * 1.0, firsts)
    opens_text = np.diff(texts, prepend=-1) != 0
    own = _agreement(tokens, edges, sigmoid(odds), words) | {
        "odds": odds,
        "words": words,
        "peak": np.maximum.reduceat(windows, firsts) - odds,
        "mean": of_other_pieces(words * odds.clip(-SUREST, SUREST)) / (of_other_pieces(words) + 10),
        "best": np.maximum.reduceat(odds, np.flatnonzero(opens_text))[np.cumsum(opens_text) - 1],
        "boundary": starts[firsts],
        "unpunctuated": tokens.is_word[edges[1:] - 1],
    }
    own["continuity"][opens_text] = ABSENT
    around = [(name, step) for name in ("odds", "likeness", "words") for step in NEIGHBOURS]
    around += [("continuity", 1), ("boundary", 1), ("unpunctuated", -1)]
    return Pieces(
        sizes, opens_text, own | {f"{name} {step:+}": beside(own[name], step) for name, step in around}
    )


def _window_odds(tokens: Tokens, edges: Indices, detector: Detector) -> Floats:
    """For each token, the log odds that the window around it is a description."""
    assert isinstance(detector.scorer, NetworkScorer)
    piece = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    stops: Indices = np.flatnonzero((np.arange(len(tokens)) - edges[piece]) % STRIDE == 0)
    firsts = np.maximum(stops - REACH, edges[piece[stops]])
    ends = np.minimum(stops + STRIDE + REACH, edges[piece[stops] + 1])
    odds = detector.slope * detector.scorer.stretch_scores(tokens, firsts, ends) + detector.shift
    return np.repeat(odds, np.diff(stops, append=len(tokens)))


def _agreement(tokens: Tokens, edges: Indices, chances: Floats, words: NDArray[Any]) -> Features:
    """The sentences of a description are about one thing, so they share meanings and rare words."""
    lexicon, firsts = load_lexicon(), edges[:-1]
    texts, piece = tokens.owners[firsts], np.repeat(np.arange(len(firsts)), np.diff(edges))
    described = lexicon.describe(lexicon.locate(tokens))
    rarity = (1.5 - 0.6 * trait(described, "common")).clip(0.05) * tokens.is_word
    meanings = unit(np.add.reduceat(described[:, : -len(TRAITS)] * rarity[:, None], firsts))
    voiced = meanings * (chances * np.sqrt(words))[:, None]
    wholes = np.zeros((len(tokens.counts), meanings.shape[1]), np.float32)
    np.add.at(wholes, texts, voiced)
    others = wholes[texts] - voiced
    in_text = np.unique(tokens.words + tokens.owners.view(np.uint64), return_inverse=True)[1]
    in_piece = np.unique(in_text * len(firsts) + piece, return_inverse=True)[1]

    def shared(weights: NDArray[Any]) -> NDArray[Any]:
        """The share of each piece's rare words that come again in other pieces of high weight."""
        elsewhere = np.bincount(in_text, weights)[in_text] - np.bincount(in_piece, weights)[in_piece]
        found: NDArray[Any] = np.add.reduceat(elsewhere.clip(max=1) * rarity**2, firsts)
        found /= np.add.reduceat(rarity**2, firsts) + 1
        return found

    return {
        # The constant keeps one weak piece from vouching for another.
        "likeness": (meanings * others).sum(axis=1) / (np.linalg.norm(others, axis=1) + 2),
        "continuity": (meanings * np.roll(meanings, 1, axis=0)).sum(axis=1),
        "shared": shared(chances[piece]),
        "shared with other": shared(1 - chances[piece]),
    }
