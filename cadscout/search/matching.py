"""Scores every product against a query."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.words import is_unspaced, whole, words
from cadscout.search.records import Field
from cadscout.search.snapshot import Snapshot

Scores = NDArray[np.float32]
Holders = Callable[[Collection[str]], NDArray[np.intp]]

WEIGHTS = {Field.NAME: 10.0, Field.LABEL: 4.0, Field.TEXT: 1.5}
SINGULAR, STARTED, INSIDE, MISSPELT = 0.9, 0.6, 0.5, 0.45
"""What a looser match is worth against an exact one."""
WHOLE_BONUS = 1000.0
"""A query that is an entire name or article number outranks any sum of words."""
STARTED_BONUS = 20.0
PLURAL_ENDINGS = ("s", "es", "e", "n", "en")
MIN_PART = 3
"""Fewer letters are looked for only at the start of the words of names."""
MIN_CODE = 4
ONE_TYPO_FROM, TWO_TYPOS_FROM = 4, 8
RARE, RARE_AS_PART, LIKELIER = 5, 25, 10
"""A word in so few products is also read as a typo, if a near one is `LIKELIER` times as common."""
SECOND_GUESS = 0.3
"""Ranks such a reading behind the products that have the word as typed."""


@dataclass(slots=True)
class QueryMatch:
    """A score above zero is a match."""

    scores: Scores
    corrections: dict[str, str] = field(default_factory=dict)
    partial: bool = False


class Matcher:
    def __init__(self, snapshot: Snapshot, holders: Holders) -> None:
        self._snapshot, self._holders = snapshot, holders
        self._vocabularies = snapshot.vocabularies

    def match(self, query: str) -> QueryMatch:
        """All words as typed; else with typos in any of them; else more than half of the words."""
        bonus = self._as_whole(whole(query))
        typed = words(query)
        found = {word: self._as_typed(word) for word in dict.fromkeys(typed)}
        if not found:
            return QueryMatch(bonus)
        for pair in pairwise(typed):
            self._add_joined(found, pair)
        corrections: dict[str, str] = {}
        if not bonus.any():
            rare = [word for word, scores in found.items() if self._is_rare(word, scores)]
            corrections = self._correct(found, rare, LIKELIER)
        result = self._sum(found.values(), len(found)) + bonus
        if result.any():
            return QueryMatch(result, corrections)
        loosened = dict(found)
        further = self._correct(loosened, found.keys() - corrections, 0) if len(found) > 1 else {}
        if (result := self._sum(loosened.values(), len(found))).any():
            lacking = {word: other for word, other in further.items() if not found[word][result > 0].any()}
            return QueryMatch(result, corrections | lacking)
        result = self._sum(found.values(), len(found) // 2 + 1)
        return QueryMatch(result, corrections, partial=True) if result.any() else QueryMatch(result)

    def _sum(self, found: Collection[Scores], needed: int) -> Scores:
        """Of the products with enough of the words. A rarer word counts for more."""
        total, present = self._nothing(), np.zeros(len(self._snapshot.live), np.int16)
        for scores in found:
            has = scores > 0
            total += scores * np.float32(np.log1p(len(scores) / (1 + np.count_nonzero(has))))
            present += has
        total *= present >= needed
        return total

    def _as_whole(self, joined: str) -> Scores:
        scores = self._nothing()
        if joined in self._vocabularies[Field.WHOLE]:
            self._lift(scores, Field.WHOLE, [joined], WHOLE_BONUS)
        elif len(joined) >= MIN_CODE and not joined.isalpha():
            self._lift(scores, Field.WHOLE, self._vocabularies[Field.WHOLE].starting(joined), STARTED_BONUS)
        return scores

    def _as_typed(self, word: str) -> Scores:
        scores = self._nothing()
        stems = {word.removesuffix(ending) for ending in PLURAL_ENDINGS} - {word}
        is_long = len(word) >= MIN_PART or is_unspaced(word)
        for place, weight in WEIGHTS.items():
            known = self._vocabularies[place]
            self._lift(scores, place, [word] if word in known else [], weight)
            self._lift(
                scores,
                place,
                [one for one in stems if len(one) > MIN_PART and one in known],
                weight * SINGULAR,
            )
            if (is_long and not (place is Field.TEXT and word.isdigit())) or place is Field.NAME:
                self._lift(scores, place, known.starting(word), weight * STARTED)
            # In running text, "table" would find everything that is suitable or comfortable.
            if is_long and not word.isdigit() and (place is not Field.TEXT or is_unspaced(word)):
                self._lift(scores, place, known.containing(word), weight * INSIDE)
        self._add_halves(scores, word)
        if len(word) >= MIN_CODE and np.count_nonzero(scores) < RARE and not self._is_name(word, scores):
            place = Field.WHOLE if word.isdigit() else Field.TEXT
            self._lift(scores, place, self._vocabularies[place].containing(word), INSIDE)
        return scores

    def _add_joined(self, found: dict[str, Scores], pair: tuple[str, str]) -> None:
        """For "book case", a bookcase has both words."""
        if (joined := "".join(pair)).isalpha() and joined in self._vocabularies[Field.NAME]:
            for word in pair:
                self._lift(found[word], Field.NAME, [joined], WEIGHTS[Field.NAME])

    def _add_halves(self, scores: Scores, word: str) -> None:
        """For "barstool", a name with "bar" and "stool"."""
        for at in range(MIN_PART, len(word) - MIN_PART + 1) if word.isalpha() else ():
            halves = word[:at], word[at:]
            if all(half in self._vocabularies[Field.NAME] for half in halves):
                first, second = (self._holders([Field.NAME + half]) for half in halves)
                both = np.intersect1d(first, second)
                scores[both] = np.maximum(scores[both], WEIGHTS[Field.NAME] * INSIDE)

    def _is_rare(self, word: str, scores: Scores) -> bool:
        is_whole_word = any(word in self._vocabularies[place] for place in WEIGHTS)
        limit = RARE if is_whole_word else RARE_AS_PART
        return bool(np.count_nonzero(scores) < limit) and not self._is_name(word, scores)

    def _correct(self, found: dict[str, Scores], doubted: Collection[str], likelier: int) -> dict[str, str]:
        """Adds the matches of near spellings to `found`. Numbers have no typos: 4101 is not 4102."""
        corrections = {}
        for word in doubted:
            if len(word) < ONE_TYPO_FROM or word.isdigit():
                continue
            scores, spelling = self._as_misspelt(word)
            if spelling and np.count_nonzero(scores) >= likelier * np.count_nonzero(found[word]):
                scores = np.maximum(scores, self._as_typed(spelling) * MISSPELT**2)
                scores *= SECOND_GUESS if found[word].any() else 1
                found[word], corrections[word] = np.maximum(found[word], scores), spelling
        return corrections

    def _is_name(self, word: str, scores: Scores) -> bool:
        return word in self._vocabularies[Field.NAME] and bool(scores.any())

    def _as_misspelt(self, word: str) -> tuple[Scores, str | None]:
        scores, support = self._nothing(), dict[str, float]()
        for place, weight in WEIGHTS.items():
            for other, distance in (
                self._vocabularies[place].near(word, 1 + (len(word) >= TWO_TYPOS_FROM)).items()
            ):
                worth = weight * MISSPELT**distance
                if count := self._lift(scores, place, [other], worth):
                    support[other] = max(support.get(other, 0), worth * (1 + np.log10(count) / 4))
        return scores, max(support, key=support.__getitem__, default=None)

    def _lift(self, scores: Scores, place: Field, found: Collection[str], worth: float) -> int:
        """Raise the score of each product that has one of the words there. Gives how many do."""
        if not found:
            return 0
        numbers = self._holders([place + word for word in found])
        scores[numbers] = np.maximum(scores[numbers], worth)
        return len(numbers)

    def _nothing(self) -> Scores:
        return np.zeros(len(self._snapshot.live), np.float32)
