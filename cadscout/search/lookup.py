"""Scores every product for one word, in the ways that the word may be meant."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.english_words import is_english
from cadscout.classifiers.core.words import is_unspaced
from cadscout.classifiers.taxonomy.table import load_taxonomy
from cadscout.search.records import Field
from cadscout.search.snapshot import Snapshot
from cadscout.search.spelling import (
    Beside,
    is_compound_with,
    is_english_name,
    is_real,
    is_slip,
    near_names,
    spelling_in_phrase,
    typos_allowed,
    without_umlaut_letters,
)

Scores = NDArray[np.float32]
Holders = Callable[[Collection[str]], NDArray[np.intp]]

WEIGHTS = {Field.NAME: 10.0, Field.LABEL: 4.0, Field.TEXT: 1.5}
SINGULAR, STARTED, INSIDE, MISSPELT = 0.9, 0.6, 0.5, 0.45
"""What a looser match is worth against an exact one."""
PLURAL_ENDINGS = ("s", "es", "e", "n", "en")
MIN_PART = 3
"""Fewer letters are looked for only at the start of the words of names."""
MIN_CODE = 4
RARE, RARE_AS_PART, LIKELIER = 5, 25, 10
"""A word in so few products is also read as a typo, if a near one is `LIKELIER` times as common."""
SECOND_GUESS = 0.3
"""Ranks such a reading behind the products that have the word as typed."""


class WordLookup:
    """For one search. The arrays that it returns are shared, and must not be changed."""

    def __init__(self, snapshot: Snapshot, holders: Holders) -> None:
        self._snapshot, self._holders = snapshot, holders
        self._vocabularies = snapshot.vocabularies
        self.as_typed = cache(self._as_typed)
        self._misspelt = cache(self._as_misspelt)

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
        scores, spelling = self._misspelt(word)
        typed = self.as_typed(word)
        if spelling:
            scores = np.maximum(scores, self.as_typed(spelling) * MISSPELT**2)
        either: Scores = np.maximum(typed, scores * (SECOND_GUESS if typed.any() else 1))
        return either

    def spelling(self, word: str, beside: Sequence[Beside] = (), is_lost: bool = False) -> str | None:
        """What the word is a typo of, if anything. With `is_lost`, even a product's name may be a typo."""
        if word.isdigit() or is_english(word) or (self._is_name(word) and not is_lost):
            return None
        beside = () if self.has(Field.LABEL, word) and not is_lost else beside
        in_phrase = (spelling_in_phrase(before, word, after) for before, after in beside)
        return next(filter(None, in_phrase), None) or self._spelling_alone(word, is_lost)

    def _spelling_alone(self, word: str, is_lost: bool) -> str | None:
        if len(word) < MIN_PART or load_taxonomy().look_up(word)[0]:
            return None
        if name := without_umlaut_letters(word):
            return name
        names = near_names(word)
        offered = [one for one in names if names[one] == 1 and self._is_offered(one)]
        best = min(offered, key=lambda one: _unlikelihood(word, one), default=None)
        if is_real(word):
            # "Tabel" is Dutch, but far more often two letters of an English word that changed places.
            swapped = (one for one in names if sorted(one) == sorted(word) and is_english_name(one))
            return None if self.as_typed(word).any() else next(swapped, None)
        count = np.count_nonzero(self.as_typed(word))
        is_whole_word = any(self.has(place, word) for place in WEIGHTS)
        is_rare = is_lost or count < (RARE if is_whole_word else RARE_AS_PART)
        if best and (is_rare or not is_whole_word):
            return best
        if not is_rare or not typos_allowed(word):
            return None
        alike = (one for one in names if one[0] == word[0] or names[one] == 1)
        name = min(alike, key=lambda one: (names[one], _unlikelihood(word, one)), default=None)
        scores, spelling = self._misspelt(word)
        if spelling and (is_lost or np.count_nonzero(scores) >= LIKELIER * count):
            is_nearer = name and names[name] < self._vocabulary_distance(word)
            return name if is_nearer else spelling
        return None if count else name

    def _is_offered(self, name: str) -> bool:
        """Whether some product's name has what this name of the taxonomy means, in any language."""
        return any(self.has(Field.NAMED, sense.concept.id) for sense in load_taxonomy().look_up(name)[0])

    def _vocabulary_distance(self, word: str) -> int:
        near = (self._vocabularies[place].near(word, typos_allowed(word)) for place in WEIGHTS)
        return min(distance for found in near for distance in found.values())

    def _is_name(self, word: str) -> bool:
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
        if len(word) >= MIN_CODE and np.count_nonzero(scores) < RARE and not self._is_name(word):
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


def _unlikelihood(word: str, name: str) -> tuple[bool, ...]:
    """Orders the names that are equally near a typo."""
    sense = load_taxonomy().look_up(name)[0][0]
    return (
        not is_english_name(name),
        sense.concept.group != "type",
        not is_slip(word, name),
        sense.is_doubtful,
    )
