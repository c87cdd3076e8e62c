"""Which word of a product's name a shortened or misspelt word of a file's name stands for."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz.distance import OSA, LCSseq

MIN_TYPO_LENGTH = 6
MIN_HINT = 3
MIN_DIGITS = 4
MAX_DROPPED_DIGITS = 4
MAX_TRIED = 40
NEGATIONS = ("less", "los", "free", "frei")


@lru_cache(maxsize=1 << 16)
def stands_for(first: str, second: str) -> bool:
    """Whether one word abbreviates or misspells the other."""
    short, long = sorted((first, second), key=len)
    if len(short) >= MIN_TYPO_LENGTH and OSA.distance(short, long, score_cutoff=1) <= 1:
        return True
    if long.startswith(short) and len(short) > 2:
        return len(long) - len(short) > 1 and long[len(short) :] not in NEGATIONS
    return not set(short[1:]) & set("aeiou") and LCSseq.similarity(short, long) == len(short)


class Expander:
    """Finds the one known word that an unknown word stands for. Without it, a file of which no word is
    written in full would be compared with no product."""

    def __init__(self, known: Iterable[str]) -> None:
        self._words = sorted(known)
        self._endings: defaultdict[str, list[str]] = defaultdict(list)
        self._skeletons: defaultdict[str, list[str]] = defaultdict(list)
        for word in self._words:
            if not word.isdigit():
                self._skeletons[_skeleton(word)].append(word)
                continue
            # An article number often loses the digits that stand for the maker or the range.
            for cut in range(1, min(MAX_DROPPED_DIGITS, len(word) - MIN_DIGITS) + 1):
                self._endings[word[cut:].lstrip("0")].append(word)

    def expand(self, word: str) -> str | None:
        if word.isdigit():
            found = set(self._endings.get(word, ())) if len(word) >= MIN_HINT else set()
        elif len(word) >= MIN_HINT:
            at = bisect_left(self._words, word)
            near = self._words[max(0, at - MAX_TRIED // 2) : at + MAX_TRIED // 2]
            alike = (*near, *self._skeletons.get(_skeleton(word), ()))
            found = {
                one
                for one in alike
                if one[0] == word[0] and len(one) + 1 >= len(word) and stands_for(word, one)
            }
            found = {one for one in found if one.startswith(word)} or found
        else:
            return None
        return found.pop() if len(found) == 1 else None


def _skeleton(word: str) -> str:
    return word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou")
