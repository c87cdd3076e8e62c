"""The words of a corpus with their inverse document frequencies: the basis of TF-IDF."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.listings import FIELD_WEIGHTS, Batch, Listing, in_batches
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Floats, Hashes, Indices, Tokens

MAX_WORDS = 20_000
MAX_WORD_LENGTH = 40


def to_array(lines: Sequence[str]) -> NDArray[np.uint8]:
    """Encode lines of text as an array of bytes, which a model file can hold."""
    return np.frombuffer("\n".join(lines).encode("utf-8", "replace"), np.uint8)


def from_array(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\n")


def words_of(batch: Batch) -> list[list[str]]:
    """Each listing's words in lower case, as `Tokens` cuts them. Those with digits are left out."""
    tokens, words = batch.tokens, list[list[str]]([] for _ in batch.listings)
    text = tokens.characters.folded.astype("<u4").tobytes().decode("utf-32-le", "replace")
    kept = tokens.is_word & (tokens.lengths <= MAX_WORD_LENGTH)
    for owner, start, end in np.stack([batch.owners, tokens.starts, tokens.ends], axis=1)[kept].tolist():
        if "0" not in (word := text[start:end]):
            words[owner].append(word)
    return words


@dataclass(frozen=True)
class Vocabulary:
    """Row 0 stands for any unknown word."""

    keys: Hashes
    idf: Floats
    spellings: NDArray[np.uint8]

    @classmethod
    def count(cls, listings: Sequence[Listing], min_texts: int) -> "Vocabulary":
        counts = Counter(
            w for batch in in_batches(listings) for own in words_of(batch) for w in sorted({*own})
        )
        words = [word for word, count in counts.most_common(MAX_WORDS) if count >= min_texts]
        tokens = Tokens(words)
        keys, firsts = np.unique(tokens.words[tokens.bounds[:-1]], return_index=True)
        words = [words[first] for first in firsts.tolist()]
        idf = [0, *(1 + np.log((1 + len(listings)) / (1 + counts[word])) for word in words)]
        return cls(np.insert(keys, 0, 0), np.array(idf, np.float32), to_array(["", *words]))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Vocabulary":
        if not len(arrays["keys"]) or arrays["keys"].shape != arrays["idf"].shape:
            raise ValueError("its vocabulary has the wrong size")
        return cls(arrays["keys"], arrays["idf"], arrays["spellings"])

    def arrays(self) -> Arrays:
        return {"keys": self.keys, "idf": self.idf, "spellings": self.spellings}

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def words(self) -> list[str]:
        return from_array(self.spellings)

    def find(self, tokens: Tokens) -> Indices:
        rows = np.minimum(self.keys.searchsorted(tokens.words), len(self.keys) - 1)
        found: Indices = rows * (self.keys.take(rows) == tokens.words)
        return found

    def weigh(self, batch: Batch, rows: Indices) -> Floats:
        """Each token's part of its listing's TF-IDF vector."""
        weights = self.idf.take(rows) * FIELD_WEIGHTS.take(batch.fields)
        lengths = np.sqrt(np.bincount(batch.owners, weights**2, len(batch.listings))) + 1e-9
        return (weights / lengths.take(batch.owners)).astype(np.float32)

    def salience(self, tokens: Tokens, rows: Indices) -> Floats:
        """Each token's weight in a mean of word vectors.

        An unknown word gets half the top weight: it is rare, but more often a name than a type of product.
        """
        has_digit = (tokens.shapes & 8 > 0) | (tokens.shapes >= 48)
        weights = np.where(rows > 0, self.idf.take(rows), self.idf.max() / 2)
        return (weights * (tokens.is_word & ~has_digit & (tokens.lengths > 1))).astype(np.float32)
