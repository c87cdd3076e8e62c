"""Gives each product a topic vector, by which it is compared with others."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.category.model import CategoryModel, load_category
from cadscout.classifiers.core import storage
from cadscout.classifiers.core.lexicon import TRAITS, Lexicon, load_lexicon
from cadscout.classifiers.core.listings import FIELD_WEIGHTS, Batch, Listing, in_batches, trait, unit
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Floats
from cadscout.classifiers.core.vocabulary import Vocabulary

KIND = "topics"
FILE = "topics.npz"
METHODS = ("blend", "static", "word2vec")
NO_TOPIC = -1
TOP_WORDS = 8
TYPE_EMPHASIS = 3.0
"""What a thing is counts for more than its colour or its size."""
NAME_EMPHASIS = 0.1
"""Two makers who both have an "Oslo" do not make the same thing."""
NAME_COUNT = 0.6
"""A word whose `count` trait is below this was never seen in lower case."""
CATEGORY_SHARE = 0.6
"""The part of a blended similarity that is the chance of being of one category."""


def is_name(described: Floats) -> NDArray[np.bool_]:
    """Whether each of the lexicon's rows is likelier a proper name than a word."""
    return np.where(trait(described, "count") < NAME_COUNT, trait(described, "product_type") == 0, False)


@dataclass(slots=True, frozen=True)
class Topic:
    number: int
    words: list[str]
    products: int
    """How many have it as their main topic."""


@dataclass(frozen=True)
class TopicModel:
    """A topic is a cluster of words.

    With `word2vec`, a product's vector is the TF-IDF weight of its words in each cluster. With `static`,
    the clusters only name the topics, and the vector is the weighted mean of the multilingual word vectors.
    `blend` appends the category model's probabilities to that.
    """

    method: str
    vocabulary: Vocabulary
    clusters: NDArray[np.int16]
    """The topic of each word of the vocabulary."""
    lexicon: Lexicon
    categories: CategoryModel

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "TopicModel":
        vocabulary = Vocabulary.from_arrays(arrays)
        model = cls(str(arrays["method"]), vocabulary, arrays["clusters"], load_lexicon(), load_category())
        if model.method not in METHODS or model.clusters.shape != model.vocabulary.keys.shape:
            raise ValueError("its arrays do not fit each other")
        model.vectors(["chair"])
        return model

    def to_bytes(self) -> bytes:
        arrays = {"method": np.array(self.method), "clusters": self.clusters}
        return storage.pack(KIND, arrays | self.vocabulary.arrays())

    @cached_property
    def signature(self) -> str:
        """Identifies the model. Vectors can be compared only if their models have the same signature."""
        parts = self.vocabulary.idf, self.clusters, self.categories.bias
        return "-".join(
            [self.method, str(self.lexicon.edition), *(f"{zlib.crc32(part.tobytes()):x}" for part in parts)]
        )

    @cached_property
    def count(self) -> int:
        return int(self.clusters.max()) + 1

    @property
    def width(self) -> int:
        static = self.lexicon.width - len(TRAITS)
        widths = {"blend": static + len(self.categories.categories), "static": static, "word2vec": self.count}
        return widths[self.method]

    def vectors(self, texts: Sequence[str | Listing]) -> Floats:
        """A vector of length at most 1 for each text. The dot product of two is their similarity."""
        return np.vstack([np.zeros((0, self.width), np.float32), *map(self._vectors, in_batches(texts))])

    def _vectors(self, batch: Batch) -> Floats:
        if self.method != "blend":
            return unit(self._meanings(batch) if self.method == "static" else self._topic_weights(batch))
        meanings = unit(self._meanings(batch)) * (1 - CATEGORY_SHARE) ** 0.5
        chances = self.categories.chances(batch)[:, 1:] * meanings.any(axis=1, keepdims=True)
        return np.hstack([meanings, chances * CATEGORY_SHARE**0.5], dtype=np.float32)

    def topics(self, texts: Sequence[str | Listing]) -> list[Topic]:
        """The main topics of these products, the commonest first, each by the words that they use for it."""
        sizes, weights = Counter[int](), np.zeros(len(self.vocabulary))
        for batch in in_batches(texts):
            own, rows = self._topic_weights(batch), self.vocabulary.find(batch.tokens)
            sizes.update(own.argmax(axis=1)[own.any(axis=1)].tolist())
            weights += np.bincount(rows, self.vocabulary.weigh(batch, rows), len(weights))
        words = defaultdict(list)
        for row in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist():
            words[int(self.clusters[row])].append(self.vocabulary.words[row])
        return [Topic(number, words[number][:TOP_WORDS], size) for number, size in sizes.most_common()]

    def _topic_weights(self, batch: Batch) -> Floats:
        rows = self.vocabulary.find(batch.tokens)
        places = batch.owners * (self.count + 1) + self.clusters.take(rows) - NO_TOPIC
        sums = np.bincount(places, self.vocabulary.weigh(batch, rows), len(batch.listings) * (self.count + 1))
        return sums.reshape(len(batch.listings), -1)[:, 1:].astype(np.float32)

    def _meanings(self, batch: Batch) -> Floats:
        tokens = batch.tokens
        described = self.lexicon.describe(self.lexicon.locate(tokens))
        weights = self.vocabulary.salience(tokens, self.vocabulary.find(tokens))
        weights *= np.where(
            is_name(described), NAME_EMPHASIS, 1 + TYPE_EMPHASIS * trait(described, "product_type")
        )
        fields = unit(batch.totals(unit(described[:, : -len(TRAITS)]) * weights[:, None]))
        meanings: Floats = np.sqrt(FIELD_WEIGHTS) @ fields
        return meanings


def load_topics(model: str | Path = "default") -> TopicModel:
    return storage.load(model, {"default": FILE}, {KIND: TopicModel.from_arrays})
