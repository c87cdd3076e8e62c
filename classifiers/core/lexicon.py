"""Static word vectors in many languages, with what is known of each word's use."""

import zlib
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.storage import WEIGHTS, Arrays, read_table
from cadscout.classifiers.core.tokens import Floats, Hashes, Indices, Tokens, buckets

TRAITS = ("common", "common_capitalised", "count", "capitalised", "product_type", "company")
"""The last columns of a row. The columns before them are the word's vector."""
SCALE = 32
"""A row is stored as bytes: its values times this."""
INDEX_BITS = 18
PROBES = 2
PART_LENGTHS = np.arange(11, 2, -1)[:, None]
"""The lengths at which the start and the end of an unknown word are looked up, longest first."""
FILES = ("lexicon-keys.npy", "lexicon-index.npy", "lexicon-rows.npy")


class Lexicon:
    """A table with a row of numbers for each known word. Row 0 is all zeros, for any unknown word."""

    def __init__(self, keys: NDArray[np.uint32], index: NDArray[np.int32], rows: NDArray[np.int8]) -> None:
        self.keys, self.index, self.rows = keys, index, rows

    @property
    def width(self) -> int:
        return int(self.rows.shape[1])

    @cached_property
    def edition(self) -> int:
        """A checksum of this lexicon. Models store it, since they give wrong scores with another lexicon."""
        return zlib.crc32(self.rows[:100].tobytes())

    def as_in(self, arrays: Arrays) -> "Lexicon":
        if int(arrays["lexicon"]) != self.edition:
            raise ValueError("it was trained with the word vectors of another version; train it again")
        return self

    def find(self, words: Hashes) -> Indices:
        """The row of each word."""
        found, wanted = np.zeros(words.shape, np.intp), checks(words)
        for probe in range(PROBES):
            rows = self.index.take(places(words, probe))
            found += rows * (self.keys.take(rows) == wanted)
        return found

    def are_product_types(self, words: Hashes) -> NDArray[np.bool_]:
        flags: NDArray[np.bool_] = (
            self.rows[self.find(words), TRAITS.index("product_type") - len(TRAITS)] != 0
        )
        return flags

    def locate(self, tokens: Tokens) -> Indices:
        """Three rows for each token: its own, and those of the longest known words that start and end it.

        Inflections keep their start and compounds their end, so both say something of an unknown word.
        """
        found = np.tile(self.find(tokens.words), (3, 1))
        unknown = np.flatnonzero((found[0] == 0) & (tokens.lengths > PART_LENGTHS[-1]))
        starts, ends = tokens.starts[unknown], tokens.ends[unknown]
        lengths = np.minimum(PART_LENGTHS, ends - starts)
        hashes = tokens.characters.hashes
        parts = self.find(np.stack([hashes(starts, starts + lengths), hashes(ends - lengths, ends)]))
        longest = (parts > 0).argmax(axis=1)
        found[1:, unknown] = np.take_along_axis(parts, longest[:, None], axis=1)[:, 0]
        return found

    def describe(self, located: Indices) -> Floats:
        """A row of floats for each token. An unknown word borrows a vector, but no traits."""
        rows = self.rows.take(located[0], axis=0)
        unknown = np.flatnonzero(located[0] == 0)
        parts = self.rows.take(located[1:, unknown], axis=0)[..., : -len(TRAITS)] >> 1
        rows[unknown, : -len(TRAITS)] = parts[0] + parts[1]
        described: Floats = rows.astype(np.float32)
        described *= 1 / SCALE
        return described

    def vectors(self, tokens: Tokens) -> Floats:
        """One vector for each token. Words that mean the same are near each other in any language."""
        return self.describe(self.locate(tokens))[:, : -len(TRAITS)]


def places(words: Hashes, probe: int) -> Indices:
    """The slot of the hash index in which to look for each word, at try number `probe`."""
    return buckets(words * np.uint64(2 * probe + 1), INDEX_BITS)


def checks(words: Hashes) -> NDArray[np.uint32]:
    """A short second hash, which tells a word from others that fall into the same slot."""
    return (words ^ (words >> np.uint64(32))).astype(np.uint32)


@cache
def load_lexicon(folder: Path = WEIGHTS) -> Lexicon:
    keys, index, rows = (read_table(folder / name) for name in FILES)
    return Lexicon(keys, index, rows)
