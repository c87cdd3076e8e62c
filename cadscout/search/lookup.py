"""Scores every product for one word, in the ways that the word may be meant."""

from collections.abc import Callable, Collection
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.english_words import is_english
from cadscout.classifiers.core.words import is_unspaced
from cadscout.search.records import Field
from cadscout.search.snapshot import Snapshot
from cadscout.search.spelling import is_compound_with, is_real, typos_allowed

Scores = NDArray[np.float32]
Holders = Callable[[Collection[str]], NDArray[np.intp]]

WEIGHTS = {Field.NAME: 10.0, Field.LABEL: 4.0, Field.TEXT: 1.5}
SINGULAR, STARTED, INSIDE, MISSPELT = 0.9, 0.6, 0.5, 0.45
"""What a looser match is worth against an exact one."""
PLURAL_ENDINGS = ("s", "es", "e", "n", "en")
MIN_PART = 3
"""Fewer letters are looked for only at the start of the words of names."""
MIN_CODE = 4
RARE = 5
"""A word in fewer products may be a typo or a part of another."""
SECOND_GUESS = 0.3
"""Ranks the products with a near word behind those that have the word as typed."""


class WordLookup:
    """For one search. The arrays that it returns are shared, and must not be changed."""

    def __init__(self, snapshot: Snapshot, holders: Holders) -> None:
        self._snapshot, self._holders = snapshot, holders
        self._vocabularies = snapshot.vocabularies
        self.as_typed = cache(self._as_typed)
        self.misspelt = cache(self._as_misspelt)

    def nothing(self) -> Scores:
        return np.zeros(len(self._snapshot.live), np.float32)

    def exactly(self, place: Field, words: Collection[str], worth: float = 1) -> Scores:
        """The products that have any of the words there."""
        scores = self.nothing()
        self._lift(scores, place, [word for word in words if self.has(place, word)], worth)
        return scores

    def has(self, place: Field, word: str) -> bool:
        return place.of(word)[1:] in self._vocabularies[place]

    def as_whole(self, joined: str) -> tuple[Scores, bool]:
        """The products with that entire name or article number, or else with a number that starts so."""
        if self.has(Field.WHOLE, joined):
            return self.exactly(Field.WHOLE, [joined]), True
        is_code = len(joined) >= MIN_CODE and not joined.isalpha()
        return self.exactly(
            Field.WHOLE, self._vocabularies[Field.WHOLE].starting(joined) if is_code else []
        ), False

    def with_typos(self, word: str) -> Scores:
        scores, spelling = self.misspelt(word)
        typed = self.as_typed(word)
        if spelling:
            scores = np.maximum(scores, self.as_typed(spelling) * MISSPELT**2)
        either: Scores = np.maximum(typed, scores * (SECOND_GUESS if typed.any() else 1))
        return either

    def is_name(self, word: str) -> bool:
        return self.has(Field.NAME, word) and bool(self._holders([Field.NAME.of(word)]).size)

    def _as_typed(self, word: str) -> Scores:
        """A real word is matched only inside compounds, and a fragment or a name anywhere."""
        scores = self.nothing()
        stems = {word.removesuffix(ending) for ending in PLURAL_ENDINGS} - {word}
        is_long = len(word) >= MIN_PART or is_unspaced(word)
        is_word = len(word) >= MIN_PART and not is_unspaced(word) and is_real(word)
        for place, weight in WEIGHTS.items():
            known = self._vocabularies[place]
            self._lift(scores, place, [word] if word in known else [], weight)
            forms = [one for one in stems if len(one) > MIN_PART and one in known]
            forms += [word + ending for ending in ("s", "es") if is_word and word + ending in known]
            self._lift(scores, place, forms, weight * SINGULAR)
            started = inside = []
            if (is_long and not (place is Field.TEXT and word.isdigit())) or place is Field.NAME:
                started = known.starting(word)
            # In running text, a part of a word would find far too much.
            if is_long and not word.isdigit() and (place is not Field.TEXT or is_unspaced(word)):
                inside = known.containing(word)
            for found, share in ((started, STARTED), (inside, INSIDE)):
                related = [one for one in found if not is_word or is_compound_with(one, word)]
                self._lift(scores, place, related, weight * share)
        self._add_halves(scores, word)
        if len(word) >= MIN_CODE and np.count_nonzero(scores) < RARE and not self.is_name(word):
            place = Field.WHOLE if word.isdigit() else Field.TEXT
            found = self._vocabularies[place].containing(word)
            self._lift(
                scores, place, [one for one in found if not is_word or is_compound_with(one, word)], INSIDE
            )
        return scores

    def _add_halves(self, scores: Scores, word: str) -> None:
        """For "alvachair", a name with "alva" and "chair"."""
        for at in (
            range(MIN_PART, len(word) - MIN_PART + 1) if word.isalpha() and not is_english(word) else ()
        ):
            halves = word[:at], word[at:]
            if all(self.has(Field.NAME, half) for half in halves):
                first, second = (self._holders([Field.NAME.of(half)]) for half in halves)
                both = np.intersect1d(first, second)
                scores[both] = np.maximum(scores[both], WEIGHTS[Field.NAME] * INSIDE)

    def _as_misspelt(self, word: str) -> tuple[Scores, str | None]:
        """The products with a word near it, and the likeliest of those words."""
        scores, support = self.nothing(), dict[str, float]()
        for place, weight in WEIGHTS.items():
            for other, distance in self._vocabularies[place].near(word, typos_allowed(word)).items():
                worth = weight * MISSPELT**distance
                if count := self._lift(scores, place, [other], worth):
                    support[other] = max(support.get(other, 0), worth * (1 + np.log10(count) / 4))
        return scores, max(support, key=support.__getitem__, default=None)

    def _lift(self, scores: Scores, place: Field, found: Collection[str], worth: float) -> int:
        """Raise the score of each product that has one of the words there. Gives how many do."""
        if not found:
            return 0
        numbers = self._holders(list(map(place.of, found)))
        scores[numbers] = np.maximum(scores[numbers], worth)
        return len(numbers)
