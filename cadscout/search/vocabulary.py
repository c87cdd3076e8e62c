"""The indexed words of one field, and those among them that a typed word may mean."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from cadscout.search.records import Field

MAX_COMPLETIONS = 300
"""A few letters may start thousands of words; the shortest are taken."""
MAX_SPELLINGS = 20
_BITS = 61


class FieldVocabulary:
    """It keeps whole terms, since cutting the field's letter off each takes longer than a search."""

    def __init__(self, field: Field) -> None:
        self._letter = field.value
        self._terms: list[str] = []

    def add(self, terms: Sequence[str]) -> None:
        """Take those of this field from new, sorted terms."""
        if own := terms[_starting(terms, self._letter)]:
            self._terms = sorted([*self._terms, *own]) if self._terms else list(own)
            for derived in ("_by_length", "_shapes"):
                self.__dict__.pop(derived, None)

    def __contains__(self, word: str) -> bool:
        at = bisect_left(self._terms, self._letter + word)
        return self._terms[at : at + 1] == [self._letter + word]

    def starting(self, word: str) -> list[str]:
        """Longer words that start with it."""
        longer = sorted(self._terms[_starting(self._terms, self._letter + word)], key=len)
        return _first(term[1:] for term in longer if term[1:] != word)

    def containing(self, word: str) -> list[str]:
        """Words that have it after their start."""
        return _first(term[1:] for term in self._having(word) if term.find(word, 1) > 1)

    def near(self, word: str, typos: int) -> dict[str, int]:
        """Words within so many wrong, missing, added or swapped letters, each with its distance."""
        (letters, lengths), wanted = self._shapes, self._letters_of(word)
        likely = (np.bitwise_count(letters & ~wanted) <= typos) & (
            np.bitwise_count(~letters & wanted) <= typos
        )
        likely &= abs(lengths - len(word)) <= typos
        others = [self._terms[at][1:] for at in np.flatnonzero(likely).tolist()]
        found = extract(word, others, scorer=OSA.distance, score_cutoff=typos, limit=MAX_SPELLINGS)
        return {other: int(distance) for other, distance, _ in found if distance}

    def _having(self, letters: str) -> Iterator[str]:
        """The shortest first."""
        text, end = self._by_length, 0
        while (at := text.find(letters, end)) >= 0:
            end = text.find(" ", at) + 1
            yield text[text.rfind(" ", 0, at) + 1 : end - 1]

    @cached_property
    def _by_length(self) -> str:
        """One string is searched many times faster than a list of them."""
        return " ".join([*sorted(self._terms, key=len), ""])

    @cached_property
    def _shapes(self) -> tuple[NDArray[np.uint64], NDArray[np.int8]]:
        """Each word's letters as bits, and its length. They rule out nearly all words at a glance."""
        characters = np.frombuffer("".join(self._terms).encode("utf-32-le"), np.uint32)
        sizes = np.fromiter(map(len, self._terms), np.int8, len(self._terms))
        bits, starts = np.uint64(1) << characters % _BITS, np.cumsum(sizes) - sizes
        bits[starts] = 0
        return np.bitwise_or.reduceat(bits, starts), sizes - 1

    @staticmethod
    def _letters_of(word: str) -> np.uint64:
        return np.uint64(sum({1 << ord(letter) % _BITS for letter in word}))


def _starting(terms: Sequence[str], start: str) -> slice:
    return slice(bisect_left(terms, start), bisect_left(terms, start + "\U0010ffff"))


def _first(words: Iterable[str]) -> list[str]:
    return list(islice(words, MAX_COMPLETIONS))
