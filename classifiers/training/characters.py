"""Fits one maker's character model, and tells whether its naming can be learned."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from cadscout.classifiers.core.lexicon import TRAITS, load_lexicon
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Characters, Floats, Tokens
from cadscout.classifiers.names.characters import LONGEST_WORD, CharacterModel, letters, meanings
from cadscout.classifiers.names.style import BITS, ORDER, Grams
from cadscout.classifiers.training.folds import FOLDS, folds_of
from cadscout.classifiers.training.network import arrays_of, cross_entropy, fit, seeded
from cadscout.classifiers.training.progress import Track, silently
from cadscout.classifiers.training.recurrent import Lstm
from cadscout.errors import InputError

UNITS = 50
BATCH = 64
EPOCHS = 15
FEWEST_STEPS, MOST_STEPS = 100, 1500
SHARES = (0.25, 0.4, 0.6)
"""How much each of `characters.MEMBERS` counts."""
FEWEST_WORDS = 15
MOST_WORDS = 20_000
LEARNABLE_F1 = 0.75
MEANING_SCALE = 0.15
"""Keeps the dense columns from outweighing the n-grams under one penalty."""


def words_of(texts: Sequence[str]) -> list[str]:
    tokens = Tokens(texts)
    words = tokens.written(np.flatnonzero(tokens.is_word))
    return list(dict.fromkeys(word[:LONGEST_WORD].lower() for word in words))


def name_words(names: Sequence[str]) -> list[str]:
    """The words that make these names. Of "BYHOLMA Armchair", the ordinary word is left out."""
    tokens, lexicon = Tokens(names), load_lexicon()
    traits = dict(zip(TRAITS, lexicon.describe(lexicon.locate(tokens))[:, -len(TRAITS) :].T, strict=True))
    proper = tokens.is_word & (traits["product_type"] == 0) & (traits["capitalised"] >= 0)
    has_proper = tokens.totals(proper.astype(np.float32)) > 0
    return words_of(tokens.written(np.flatnonzero(proper | ~has_proper[tokens.owners])))


def balanced(names: Sequence[str], others: Sequence[str], seed: int) -> tuple[list[str], NDArray[np.bool_]]:
    """Equally many names and other words, and whether each is a name.

    A word that is in both lists counts only as a name.
    """
    others = sorted(set(others).difference(names))
    for words, what in ((names, "names"), (others, "words that are not names")):
        if len(words) < FEWEST_WORDS:
            raise InputError(f"too few {what}: found {len(words)} different ones, need {FEWEST_WORDS}")
    random, count = Random(seed), min(len(names), len(others), MOST_WORDS)
    return random.sample(sorted(names), count) + random.sample(others, count), np.arange(2 * count) < count


def _fit_lstm(words: list[str], labels: NDArray[np.bool_], seed: int, track: Track) -> Arrays:
    random, alphabet = seeded(seed), np.unique(Characters(words).folded).astype(np.intp)
    model, one_hot = Lstm(len(alphabet) + 1, UNITS, layers=1), np.eye(len(alphabet) + 1, dtype=np.float32)

    def loss() -> Tensor:
        drawn = random.choices(range(len(words)), k=BATCH)
        codes, bounds = letters(alphabet, [words[at] for at in drawn])
        return cross_entropy(model(one_hot[codes], bounds)[bounds[1:] - 1], labels[drawn])

    steps = int(np.clip(EPOCHS * len(words) / BATCH, FEWEST_STEPS, MOST_STEPS))
    fit(model, loss, steps, track, "Training", rate=0.015, decay=0.1)
    return arrays_of(model) | {"alphabet": alphabet}


def _fit_linear(words: list[str], labels: NDArray[np.bool_]) -> Arrays:
    grams = Grams(words)
    owners = np.tile(grams.owners, ORDER)
    matrix = sparse.csr_matrix(
        (grams.lengths[owners] ** -0.5, (owners, grams.grams.ravel())), (len(words), 1 << BITS)
    )
    features = sparse.hstack([matrix, meanings(words) * MEANING_SCALE])
    model = LogisticRegression(C=3, solver="liblinear", random_state=0).fit(features, labels)
    by_gram, by_meaning = np.split(model.coef_[0], [1 << BITS])
    return {"grams": by_gram, "meanings": by_meaning * MEANING_SCALE, "linear_bias": model.intercept_[0]}


def fit_characters(
    words: list[str], labels: NDArray[np.bool_], seed: int, track: Track = silently
) -> CharacterModel:
    counts = {
        # The counts are stored as 16-bit floats, which hold little more than 65,000.
        name: Grams([word for word, label in zip(words, labels, strict=True) if label == side])
        .counts()
        .clip(0, 65_000)
        for name, side in (("names", True), ("others", False))
    }
    fixed = {"shares": np.array(SHARES), "lexicon": np.array(load_lexicon().edition)}
    return CharacterModel(_fit_lstm(words, labels, seed, track) | _fit_linear(words, labels) | counts | fixed)


def held_out_votes(words: list[str], labels: NDArray[np.bool_], seed: int, track: Track) -> Floats:
    """Each member's score for each word, from a model that has not seen the word."""
    folds, votes = folds_of([""] * len(words), seed), np.zeros((len(SHARES), len(words)), np.float32)
    for fold in track(range(FOLDS), "Cross-validating the naming"):
        rest, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        model = fit_characters([words[at] for at in rest], labels[rest], seed)
        votes[:, held] = model.votes([words[at] for at in held])
    return votes
