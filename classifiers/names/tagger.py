"""Finds product names in running text."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.network import TokenScorer
from cadscout.classifiers.core.recurrent import lstm_states
from cadscout.classifiers.core.storage import Arrays, halved, load, pack
from cadscout.classifiers.core.tokens import Floats, Span, Tokens, batches, logit, sigmoid
from cadscout.classifiers.description.scorers import Scorer, look_up
from cadscout.classifiers.names.style import Style

SHIPPED = {"default": "names.npz"}
STYLE_WEIGHT = 0.6
"""How much a maker's character model counts beside the sentence model."""
STYLE_LIMIT = 4.0
STYLE_FROM = -6.0
"""A word with a lower score is no name however it is spelled, so the character model is spared it."""
REPEAT_SHARE = 0.5
PULL_OVER_SPACE, PULL_OVER_HYPHEN = 1.0, 4.0
"""What a sure name adds to the log odds of the word next to it."""
LONGEST_HEADING = 10
"""In so few tokens, the words beside a name mostly say what the thing is."""


class LstmScorer:
    """The paper's tagger: stacked LSTMs over the vectors of lower-cased words."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    def scores(self, tokens: Tokens) -> Floats:
        vectors = look_up(self.arrays["keys"], self.arrays["vectors"], tokens.words)
        scores: Floats = (
            lstm_states(self.arrays, vectors, tokens.bounds) @ self.arrays["head"] + self.arrays["bias"]
        )
        return scores


SCORERS: dict[str, Callable[[Arrays], Scorer]] = {"network": TokenScorer, "lstm": LstmScorer}


class Tagger:
    def __init__(self, kind: str, arrays: Arrays) -> None:
        self.kind, self.arrays = kind, arrays
        self.scorer = SCORERS[kind](arrays)
        self.threshold = float(arrays["threshold"])

    def spans(self, texts: Sequence[str], style: Style | None = None) -> list[list[Span]]:
        """The names in each text. With a maker's `style`, spelling counts as well as the sentence."""
        found = []
        for tokens in batches(texts):
            probabilities = self.probabilities(tokens, style)
            found += tokens.spans(_whole_names(tokens, probabilities > self.threshold), probabilities)
        return found

    def probabilities(self, tokens: Tokens, style: Style | None = None) -> Floats:
        """For each token, the probability that it is part of a name."""
        scores = self.scorer.scores(tokens)
        if style is not None:
            open_words = np.flatnonzero(tokens.is_word & (scores > STYLE_FROM))
            votes = logit(style.probabilities(tokens.written(open_words)))
            scores[open_words] += STYLE_WEIGHT * votes.clip(-STYLE_LIMIT, STYLE_LIMIT)
        return sigmoid(_spread(tokens, scores) if self.kind == "network" else scores)

    def to_bytes(self) -> bytes:
        return pack(f"names/{self.kind}", halved(self.arrays))


def _spread(tokens: Tokens, scores: Floats) -> Floats:
    """A word that is a name once in a text is likely one again, and a name runs on into its neighbours."""
    same = np.unique(tokens.words + tokens.owners.view(np.uint64), return_inverse=True)[1]
    best = np.full(len(scores), -np.inf, np.float32)
    np.maximum.at(best, same, scores)
    spread: Floats = scores + REPEAT_SHARE * (best[same] - scores)
    words = np.flatnonzero(tokens.is_word)
    left, right, chances = words[:-1], words[1:], sigmoid(spread)
    touch = (tokens.starts[right] - tokens.ends[left] <= 1) & (tokens.owners[left] == tokens.owners[right])
    pull = touch * np.where(right - left > 1, PULL_OVER_HYPHEN, PULL_OVER_SPACE)
    # The kind of product stands beside most names, and is no part of them.
    is_open = ~load_lexicon().are_product_types(tokens.words)
    is_open &= tokens.counts[tokens.owners] > LONGEST_HEADING
    spread[right] += pull * chances[left] * (is_open[right] | (pull > PULL_OVER_SPACE))
    spread[left] += pull * chances[right] * (is_open[left] | (pull > PULL_OVER_SPACE))
    return spread


def _whole_names(tokens: Tokens, likely: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A symbol is part of a name only between two of its words, as in "T-Slim" or "Plug & Go"."""
    chosen = likely & tokens.is_word
    glued = ~(tokens.is_spaced[1:-1] | tokens.is_spaced[2:])
    between = chosen[:-2] & chosen[2:] & (tokens.owners[:-2] == tokens.owners[2:])
    chosen[1:-1] |= between & ~tokens.is_word[1:-1] & (likely[1:-1] | glued)
    return chosen


def _build(kind: str, arrays: Arrays) -> Tagger:
    tagger = Tagger(kind, arrays)
    tagger.spans(["Arrays that do not fit each other fail here,", "not in a crawl."])
    return tagger


BUILDERS = {f"names/{kind}": partial(_build, kind) for kind in SCORERS}


def load_tagger(model: str | Path | None = "default") -> Tagger:
    """The shipped tagger, or one that `cadscout train names` wrote."""
    return load(model or "default", SHIPPED, BUILDERS)
