"""Decides which products answer a query, and in which order."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.words import whole, words
from cadscout.search.criteria import Criterion, criteria_of, word_criteria
from cadscout.search.facets import Mask
from cadscout.search.lookup import WEIGHTS, Holders, WordLookup
from cadscout.search.query import Query, WantedConcept, read_query
from cadscout.search.records import Field, QueryPart
from cadscout.search.sizes import SizeTable
from cadscout.search.snapshot import Snapshot
from cadscout.search.type_matching import IS, MAY_BE, MENTIONS, RELATED, TypeMatch, match_type
from cadscout.search.typos import respell

ENOUGH = 10
"""With fewer products that have all that was asked, those follow of which the page does not say."""
PER_PART, PER_LEVEL, WHOLE = 1e4, 1e6, 1e8
"""Each outranks any amount of the one before: points, parts of the query, a type's level, an entire name."""
STARTED_BONUS = 20.0
LENGTH_PENALTY = 0.002
"""For each character of the name: of two that match alike, the shorter is more of what was asked."""
APPEAL_BONUS = 0.01


@dataclass(slots=True)
class QueryMatch:
    chosen: Mask
    ranks: NDArray[np.float64]
    """The higher, the better."""
    corrections: dict[str, str] = field(default_factory=dict)
    partial: bool = False
    reading: list[QueryPart] = field(default_factory=list)


class Matcher:
    def __init__(self, snapshot: Snapshot, holders: Holders, sizes: Callable[[], SizeTable]) -> None:
        self._sizes = sizes
        self._snapshot, self._lookup = snapshot, WordLookup(snapshot, holders)

    def match(self, text: str, as_typed: bool) -> QueryMatch:
        """An entire name or article number ranks first, however else the query can be read."""
        if not text.strip():
            return QueryMatch(self._snapshot.live, self._snapshot.appeal.astype(np.float64))
        entire, is_entire = self._lookup.as_whole(whole(text))
        if as_typed:
            found = self._by_words(word_criteria(list(dict.fromkeys(words(text))), {}, self._lookup), False)
        else:
            found = self._understood(text, bool(entire.any()))
        if entire.any():
            if not found.chosen.any() or not all(part.is_met for part in found.reading):
                found = QueryMatch(entire > 0, self._weighed(entire))
            found.chosen = found.chosen | (entire > 0)
            found.ranks += entire * (WHOLE if is_entire else STARTED_BONUS)
        return found

    def _understood(self, text: str, is_known: bool) -> QueryMatch:
        if is_known:
            return self._answer(read_query(text, lambda word, beside: None))
        spelling = partial(respell, self._lookup)
        query = read_query(text, spelling)
        found = self._answer(query)
        lost = {one.label for one in found.reading if one.role == "word" and not one.is_met}
        if lost and len(found.reading) > 1:
            # A name that does not go with the other words may be a typo of one that does.
            other = read_query(text, lambda word, beside: spelling(word, beside, word in lost))
            again = self._answer(other) if other.corrections != query.corrections else found
            if again.chosen.any() and all(one.is_met for one in again.reading):
                return again
        return found

    def _answer(self, query: Query) -> QueryMatch:
        criteria = criteria_of(query, self._snapshot, self._lookup, self._sizes)
        if query.type is None:
            found = self._by_words(criteria)
        else:
            found = self._by_type(query.type, criteria, query.corrections)
            if not found.chosen.any() and not query.type.is_sure:
                found = self._by_words([*word_criteria(query.type.words, {}, self._lookup), *criteria])
        found.corrections = query.corrections if found.chosen.any() or query.type else {}
        return found

    def _by_words(self, criteria: list[Criterion], may_lack: bool = True) -> QueryMatch:
        """The products with the most parts. What is left must pick them out: "oak xylophone" finds no oak."""
        parts, points = self._count(criteria)
        most = int(parts.max())
        chosen = parts == most if most else np.zeros_like(self._snapshot.live)
        if most < len(criteria):
            met = [one for one in criteria if one.part.role == "word" and one.scores[chosen].any()]
            has_most = bool(met) and 2 * most > len(criteria)
            if not (may_lack and (has_most or any(map(_is_name, met)))):
                chosen = np.zeros_like(chosen)
        reading = _reading(criteria, chosen)
        return QueryMatch(
            chosen, self._weighed(points), {}, most < len(criteria) and chosen.any().item(), reading
        )

    def _by_type(
        self, wanted: WantedConcept, criteria: list[Criterion], corrections: dict[str, str]
    ) -> QueryMatch:
        kind = match_type(wanted, self._snapshot.types, self._lookup)
        kind.levels *= self._snapshot.live
        is_offered = bool((kind.levels >= RELATED).any())
        self._add_misspelt(kind, [word for word, meant in corrections.items() if meant in wanted.words])
        firm = [one for one in criteria if one.is_firm]
        chosen = self._with_names(kind, firm, is_offered)
        parts, points = self._count(criteria)
        most = parts[chosen & (kind.levels >= RELATED)].max(initial=0)
        best = chosen & (parts >= most)
        if np.count_nonzero(best & (kind.levels == IS)) >= ENOUGH:
            chosen = best & (kind.levels >= RELATED)
        else:
            chosen = best | _not_against(chosen & (kind.levels >= MAY_BE), criteria)
        for one in criteria:
            if one.part.role == "size" and (possible := _not_against(chosen, [one], always=True)).any():
                chosen = possible
        label = " or ".join(concept.label for concept in wanted.meanings)
        reading = [QueryPart("type", label, is_offered), *_reading(criteria, chosen)]
        ranks = self._weighed(points + kind.points) + parts * PER_PART + kind.levels * PER_LEVEL
        return QueryMatch(chosen, ranks, {}, bool((parts[chosen] < len(criteria)).any()), reading)

    def _add_misspelt(self, kind: TypeMatch, typed: list[str]) -> None:
        """A product that has the word as it was typed is still found, and first."""
        for word in typed:
            kind.levels[(self._lookup.as_typed(word) > 0) & (kind.levels == 0)] = MENTIONS
            for place in WEIGHTS:
                kind.levels[self._lookup.exactly(place, [word]) > 0] = IS + 1

    def _with_names(self, kind: TypeMatch, firm: list[Criterion], is_offered: bool) -> Mask:
        """The products of the type that have the most of the names and formats that were asked for."""
        names = [one for one in firm if one.part.role == "word"]
        possible = kind.levels >= (MENTIONS if is_offered or names else MAY_BE)
        if names:
            has_all = np.logical_and.reduce([one.scores > 0 for one in names])
            # Without such a type in the catalogue, the name is all that is left to go by.
            possible |= has_all & (kind.is_untyped | (not is_offered and any(map(_is_name, names))))
            possible &= has_all | is_offered | (kind.levels >= MAY_BE)
        parts = self._count(firm)[0]
        chosen: Mask = possible & (parts == parts[possible].max(initial=0))
        return chosen

    def _count(self, criteria: list[Criterion]) -> tuple[NDArray[np.int16], NDArray[np.float32]]:
        """How many of the criteria each product meets, and its points. A rarer one gives more."""
        parts, points = np.zeros(len(self._snapshot.live), np.int16), self._lookup.nothing()
        for criterion in criteria:
            has = criterion.scores > 0
            points += criterion.scores * np.float32(np.log1p(len(has) / (1 + np.count_nonzero(has))))
            parts += has
        return parts, points

    def _weighed(self, points: NDArray[np.float32]) -> NDArray[np.float64]:
        snapshot = self._snapshot
        weighed = (1 + points) * (1 + APPEAL_BONUS * snapshot.appeal) / (1 + LENGTH_PENALTY * snapshot.length)
        return weighed.astype(np.float64)


def _is_name(criterion: Criterion) -> bool:
    """Whether it is a word that is no ordinary one, and that names a product, a maker or a designer."""
    is_word = criterion.is_firm and len(criterion.part.label) > 2 and not criterion.part.label.isdigit()
    return is_word and criterion.scores.max() >= WEIGHTS[Field.LABEL]


def _not_against(chosen: Mask, criteria: list[Criterion], always: bool = False) -> Mask:
    """Less those that state another material, colour or size, if any has the one that was asked for."""
    for one in criteria:
        if one.known is not None and (always or one.scores[chosen].any()):
            chosen = chosen & ((one.scores > 0) | ~one.known)
    return chosen


def _reading(criteria: list[Criterion], chosen: Mask) -> list[QueryPart]:
    for one in criteria:
        one.part.is_met = bool((one.scores[chosen] if chosen.any() else one.scores).any())
    return [one.part for one in criteria]
