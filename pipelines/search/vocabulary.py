"""The indexed words of one field, and those among them that a typed word may mean."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

MAX_COMPLETIONS = 300
"""A few letters may start thousands of words; the shortest are taken."""
MAX_SCANNED = 20 * MAX_COMPLETIONS
MAX_SPELLINGS = 20


class Vocabulary:
    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = sorted(words)

    def __contains__(self, word: str) -> bool:
        at = bisect_left(self.words, word)
        return self.words[at : at + 1] == [word]

    def starting(self, word: str) -> list[str]:
        """Longer words that start with it."""
        first, end = (bisect_left(self.words, word + last) for last in ("\0", "\U0010ffff"))
        return _shortest(self.words[first : min(end, first + MAX_SCANNED)])

    def containing(self, word: str) -> list[str]:
        """Words that have it after their start."""
        lines = self._lines
        rests = re.finditer(f"{re.escape(word)}.*", lines)
        found = (lines[lines.rfind("\n", 0, rest.start()) + 1 : rest.end()] for rest in rests)
        return _shortest(other for other in islice(found, MAX_SCANNED) if not other.startswith(word))

    def near(self, word: str, typos: int) -> dict[str, int]:
        """Words within so many wrong, missing, added or swapped letters, each with its distance."""
        found = [
            (distance, other)
            for length in range(len(word) - typos, len(word) + typos + 1)
            for other, distance, _ in extract(
                word,
                self._by_length.get(length, []),
                scorer=OSA.distance,
                score_cutoff=typos,
                limit=MAX_SPELLINGS,
            )
            if distance
        ]
        return {other: int(distance) for distance, other in sorted(found)[:MAX_SPELLINGS]}

    @cached_property
    def _lines(self) -> str:
        return "\n".join(self.words)

    @cached_property
    def _by_length(self) -> dict[int, list[str]]:
        groups = defaultdict(list)
        for word in self.words:
            groups[len(word)].append(word)
        return groups


def _shortest(words: Iterable[str]) -> list[str]:
    return sorted(words, key=len)[:MAX_COMPLETIONS]
