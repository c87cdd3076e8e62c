"""A linear model over a listing's TF-IDF words, its static word vectors and the product types it names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.category.clues import ClueFeatures
from cadscout.classifiers.category.product_types import type_listings
from cadscout.classifiers.category.stored_terms import StoredTerms
from cadscout.classifiers.core import storage
from cadscout.classifiers.core.lexicon import Lexicon, load_lexicon
from cadscout.classifiers.core.listings import BREADCRUMB, DESCRIPTION, NAME, Batch, Listing, in_batches, unit
from cadscout.classifiers.core.prediction import Guess, answer
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Floats, Indices
from cadscout.classifiers.core.vocabulary import Vocabulary, from_array, to_array

KIND = "category"
FILE = "category.npz"
NOTHING = ""
"""The label, first in every model, of what belongs to no category or says too little."""
MIN_PROBABILITY = 0.5


@dataclass(frozen=True)
class Features:
    vocabulary: Vocabulary
    terms: ClueFeatures | StoredTerms
    lexicon: Lexicon

    def of(self, batch: Batch) -> tuple[Indices, Floats, Floats]:
        """Each token's word and TF-IDF weight, and for each listing its terms followed by its meaning."""
        rows = self.vocabulary.find(batch.tokens)
        meanings = batch.meanings(self.lexicon, self.vocabulary.salience(batch.tokens, rows))
        titles, descriptions = meanings[:, NAME] + meanings[:, BREADCRUMB], meanings[:, DESCRIPTION]
        dense = np.hstack([self.terms.features(batch.listings), unit(titles), unit(descriptions)])
        return rows, self.vocabulary.weigh(batch, rows), dense


@dataclass(frozen=True)
class CategoryModel:
    labels: list[str]
    features: Features
    word_weights: NDArray[np.int8]
    """Times `word_scale`. Bytes load faster than floats, and a crawl's start-up counts."""
    word_scale: float
    weights: Floats
    bias: Floats
    follows_types: bool = False
    """Its categories are those of the taxonomy, so a listing's type decides where it has one."""

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "CategoryModel":
        terms = (StoredTerms if "term_table" in arrays else ClueFeatures).from_arrays(arrays)
        features = Features(Vocabulary.from_arrays(arrays), terms, load_lexicon().as_in(arrays))
        labels, scale = from_array(arrays["labels"]), float(arrays["word_scale"])
        weights = arrays["word_weights"], scale, arrays["weights"], arrays["bias"]
        model = cls(labels, features, *weights, bool(arrays.get("follows_types", False)))
        if model.word_weights.shape != (len(features.vocabulary), len(labels)) or len(labels) < 2:
            raise ValueError("its arrays have the wrong size")
        model.classify(["chair"])
        return model

    def to_bytes(self) -> bytes:
        arrays: Arrays = {"word_weights": self.word_weights, "weights": self.weights, "bias": self.bias}
        arrays |= {"labels": to_array(self.labels), "word_scale": np.array(self.word_scale)}
        arrays["follows_types"] = np.array(self.follows_types)
        arrays["lexicon"] = np.array(self.features.lexicon.edition)
        return storage.pack(KIND, arrays | self.features.vocabulary.arrays() | self.features.terms.arrays())

    @property
    def categories(self) -> list[str]:
        return self.labels[1:]

    def probabilities(self, texts: Sequence[str | Listing]) -> Floats:
        """A row for each text and a column for each of `labels`."""
        return np.vstack([np.zeros((0, len(self.labels)), np.float32), *map(self.chances, in_batches(texts))])

    def classify(self, texts: Sequence[str | Listing]) -> list[Guess]:
        guesses, rows = [], self.probabilities(texts)[:, 1:]
        typed = type_listings(list(map(Listing.of, texts)), self) if self.follows_types else None
        for at, row in enumerate(rows):
            likeliest = self.categories[int(row.argmax())] if row.max() >= MIN_PROBABILITY else None
            label = typed[at].category if typed else likeliest
            guesses.append(
                Guess(label, round(float(row[self.categories.index(label)] if label else row.max()), 4))
            )
        return guesses

    def chances(self, batch: Batch) -> Floats:
        rows, values, dense = self.features.of(batch)
        words = batch.totals(self.word_weights.take(rows, axis=0) * values[:, None]).sum(axis=1)
        scores = words * self.word_scale + dense @ self.weights + self.bias
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances: Floats = odds / odds.sum(axis=1, keepdims=True)
        return chances


def load_category(model: str | Path = "default") -> CategoryModel:
    return storage.load(model, {"default": FILE}, {KIND: CategoryModel.from_arrays})


@overload
def classify_category(texts: str | Listing, model: str | Path = "default") -> Guess: ...  # type: ignore[overload-overlap]
@overload
def classify_category(texts: Iterable[str | Listing], model: str | Path = "default") -> list[Guess]: ...
def classify_category(
    texts: str | Listing | Iterable[str | Listing], model: str | Path = "default"
) -> Guess | list[Guess]:
    """The category of a text or listing, or of each of several; its label is None rather than a guess."""
    return answer(texts, load_category(model).classify, (Listing,))
