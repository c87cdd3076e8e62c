"""Fits the model that finds where one sentence or block ends and the next starts."""

from collections.abc import Sequence
from random import Random

import numpy as np
from torch import Tensor

from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Tokens
from cadscout.classifiers.training.examples import LabelledSnippet
from cadscout.classifiers.training.network import TrainableTokenScorer, cross_entropy, fit, seeded
from cadscout.classifiers.training.passages import SENTENCE_END
from cadscout.classifiers.training.progress import Track

STEPS = 2500
RUNS, RUN_LENGTH = 12, 5
"""A batch has this many texts, each joined from this many snippets."""
UNPUNCTUATED_SHARE = 0.4
LOWER_CASE_SHARE = 0.15


def _joined(texts: Sequence[str], random: Random) -> tuple[str, list[tuple[int, int]]]:
    """The texts run together, and the first character of each of their sentences."""
    joined, starts = "", []
    for sentence in (sentence for text in texts for sentence in SENTENCE_END.split(text)):
        starts.append((len(joined), len(joined) + 1))
        joined += (sentence.rstrip(".!?") if random.random() < UNPUNCTUATED_SHARE else sentence) + " "
    lower = joined.lower()
    return lower if random.random() < LOWER_CASE_SHARE and len(lower) == len(joined) else joined, starts


def fit_boundaries(snippets: Sequence[LabelledSnippet], seed: int, track: Track) -> Arrays:
    random = seeded(seed)
    model = TrainableTokenScorer(load_lexicon(), width=32, distances=(1, 2, 4), bits=12, dropout=0.05)
    weights = np.cumsum([snippet.weight**0.5 for snippet in snippets]).tolist()
    texts = [snippet.text for snippet in snippets]

    def loss() -> Tensor:
        runs = [
            _joined(random.choices(texts, cum_weights=weights, k=RUN_LENGTH), random) for _ in range(RUNS)
        ]
        tokens = Tokens([text for text, _ in runs])
        return cross_entropy(model(tokens), tokens.inside([starts for _, starts in runs]))

    fit(model, loss, STEPS, track, "Boundaries", rate=6e-3)
    return model.arrays()
