"""Fits the name taggers: the default network, and the paper's LSTM."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from torch import Tensor

from cadscout.classifiers.core.lexicon import load_lexicon
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Floats, Tokens
from cadscout.classifiers.description.scorers import look_up
from cadscout.classifiers.names.tagger import Tagger
from cadscout.classifiers.training.examples import LabelledPassage
from cadscout.classifiers.training.name_data import lowered, renamed
from cadscout.classifiers.training.network import TrainableTokenScorer, arrays_of, cross_entropy, fit, seeded
from cadscout.classifiers.training.progress import Track
from cadscout.classifiers.training.recurrent import Lstm
from cadscout.classifiers.training.written import Fillers

WIDTH = 88
DISTANCES = (1, 2, 1, 4)
LOWER_CASE_SHARE = 0.5
RENAMED_SHARE = 0.05
THRESHOLD = 0.27
"""It gives the best F1 on train sites that the tagger has not seen."""
BATCH_CHARACTERS = 5000
PASSES = 8
LSTM_UNITS, LSTM_LAYERS = 70, 3
LSTM_NAME_WEIGHT = 25.0
LSTM_BATCH = 16
LSTM_EPOCHS = 8


@dataclass(frozen=True)
class PassageSource:
    passages: Sequence[LabelledPassage]
    in_batch: int


def _targets(batch: Sequence[LabelledPassage], tokens: Tokens) -> Floats:
    targets = tokens.inside([passage.spans for passage in batch]).astype(np.float32)
    for passage, first, end in zip(batch, tokens.bounds, tokens.bounds[1:], strict=False):
        if passage.taught is not None:
            targets[first:end] = passage.taught
    return targets


def _varied(passage: LabelledPassage, random: Random, fillers: Fillers | None) -> LabelledPassage:
    if fillers and passage.spans and random.random() < RENAMED_SHARE:
        passage = renamed(passage, fillers)
    return lowered(passage) if random.random() < LOWER_CASE_SHARE else passage


def fit_tagger(
    sources: Sequence[PassageSource],
    steps: int,
    seed: int,
    track: Track,
    start: Arrays | None = None,
    fillers: Fillers | None = None,
) -> Tagger:
    """With `start`, a trained network goes on learning, slowly."""
    random = seeded(seed)
    model = TrainableTokenScorer(load_lexicon(), WIDTH, DISTANCES, bits=12, dropout=0.1)
    if start is not None:
        model.start_from(start)

    def loss() -> Tensor:
        drawn = [own for source in sources for own in random.choices(source.passages, k=source.in_batch)]
        batch = [_varied(passage, random, fillers) for passage in drawn]
        tokens = Tokens([passage.text for passage in batch])
        return cross_entropy(model(tokens), _targets(batch, tokens))

    fit(model, loss, steps, track, "Training the tagger", rate=4e-3 if start is None else 1e-3, decay=0.2)
    return Tagger("network", model.arrays() | {"threshold": np.array(THRESHOLD)})


def fit_lstm_tagger(passages: Sequence[LabelledPassage], vectors: Arrays, seed: int, track: Track) -> Tagger:
    random = seeded(seed)
    model = Lstm(vectors["vectors"].shape[1], LSTM_UNITS, LSTM_LAYERS)
    by_length = sorted(passages, key=lambda passage: len(passage.text))

    def loss() -> Tensor:
        # Passages of similar length are batched together, so that they need little padding.
        middle = random.randrange(len(by_length))
        batch = random.choices(
            by_length[max(0, middle - 4 * LSTM_BATCH) : middle + 4 * LSTM_BATCH], k=LSTM_BATCH
        )
        tokens = Tokens([passage.text for passage in batch])
        scores = model(look_up(vectors["keys"], vectors["vectors"], tokens.words), tokens.bounds)
        return cross_entropy(scores, _targets(batch, tokens), LSTM_NAME_WEIGHT)

    steps = int(np.clip(LSTM_EPOCHS * len(passages) / LSTM_BATCH, 100, 5000))
    fit(model, loss, steps, track, "Training the LSTM", rate=0.01, decay=0.01)
    return Tagger("lstm", arrays_of(model) | vectors | {"threshold": np.array(0.5)})


def fit_on_passages(
    passages: Sequence[LabelledPassage], seed: int, track: Track, start: Arrays | None = None
) -> Tagger:
    """The network on one set of passages, with batches of about the same size however long they are."""
    characters = sum(len(passage.text) for passage in passages)
    in_batch = max(2, BATCH_CHARACTERS * len(passages) // characters)
    steps = int(np.clip(PASSES * characters / BATCH_CHARACTERS, 100, 5000))
    return fit_tagger([PassageSource(passages, in_batch)], steps, seed, track, start)
