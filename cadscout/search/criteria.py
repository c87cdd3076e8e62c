"""What a query asks for besides its type, each with the products that have it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np

from cadscout.classifiers.core.english_words import is_english
from cadscout.search.facets import Mask
from cadscout.search.lookup import WEIGHTS, Scores, WordLookup
from cadscout.search.query import Query, WantedConcept, WantedFormat
from cadscout.search.query_words import KINDS, digits
from cadscout.search.records import Field, QueryPart
from cadscout.search.size_queries import WantedSize
from cadscout.search.sizes import SizeTable
from cadscout.search.snapshot import Snapshot
from cadscout.search.spelling import is_real

NAMED, DESCRIBED = WEIGHTS[Field.NAME], WEIGHTS[Field.LABEL]


@dataclass(slots=True)
class Criterion:
    part: QueryPart
    scores: Scores
    is_firm: bool = False
    """It picks out products, as a model's name or a format does. Pages often leave the others unsaid."""
    known: Mask | None = None
    """The products whose pages say something on the matter, so that lacking it counts against them."""


def criteria_of(
    query: Query, snapshot: Snapshot, lookup: WordLookup, sizes: Callable[[], SizeTable]
) -> list[Criterion]:
    return [
        *(_concept(wanted, lookup) for wanted in query.concepts),
        *(_size(wanted, sizes(), lookup) for wanted in query.sizes),
        *(_format(wanted, snapshot, lookup) for wanted in query.formats),
        *word_criteria(query.words, query.corrections, lookup),
    ]


def word_criteria(words: list[str], corrections: dict[str, str], lookup: WordLookup) -> list[Criterion]:
    typed = {spelling: word for word, spelling in corrections.items()}
    found = {
        word: np.maximum(lookup.with_typos(typed[word]), _respelt(word, lookup))
        if word in typed
        else lookup.as_typed(word)
        for word in words
    }
    for word in found.keys() & digits():
        found[word] = np.maximum(found[word], lookup.exactly(Field.NAME, [digits()[word]], DESCRIBED))
    # For "Nord Lys", the name Nordlys has both words.
    for pair in pairwise(words):
        if (joined := "".join(pair)).isalpha() and lookup.has(Field.NAME, joined):
            both = lookup.exactly(Field.NAME, [joined], NAMED)
            found |= {word: np.maximum(found[word], both) for word in pair}
    return [Criterion(QueryPart("word", word), found[word], _picks_out(word, found[word])) for word in words]


def _picks_out(word: str, scores: Scores) -> bool:
    """Models are often named with a word of another language, and seldom with an English one."""
    return not is_real(word) or (not is_english(word) and bool(scores.max() >= NAMED))


def _respelt(word: str, lookup: WordLookup) -> Scores:
    return lookup.exactly(Field.NAME, [word], WEIGHTS[Field.TEXT] / 4)


def _concept(wanted: WantedConcept, lookup: WordLookup) -> Criterion:
    """Its very words count too, since Stone may be a model and Gray a designer."""
    first, ids = wanted.meanings[0], [concept.id for concept in wanted.meanings]
    found = [lookup.exactly(Field.NAMED, ids, NAMED), lookup.exactly(Field.DESCRIBED, ids, DESCRIBED)]
    found.append(_having_all(wanted.words, lookup))
    if first.group in ("material", "colour"):
        known = lookup.exactly(Field.NAMED, [first.group]) > 0
        return Criterion(QueryPart(first.group, first.label), np.maximum.reduce(found), known=known)
    return Criterion(QueryPart("trait", first.label), np.maximum.reduce(found))


def _size(wanted: WantedSize, table: SizeTable, lookup: WordLookup) -> Criterion:
    count = len(lookup.nothing())
    fits = reduce(np.logical_or, (table.fitting(ranges, count) for ranges in wanted.readings))
    scores = fits * np.float32(NAMED)
    if wanted.numbers:
        scores = np.maximum(scores, _having_all(wanted.numbers, lookup, (Field.NAME, Field.LABEL)))
    return Criterion(QueryPart("size", wanted.label), scores, known=table.stating(wanted.readings[0], count))


def _format(wanted: WantedFormat, snapshot: Snapshot, lookup: WordLookup) -> Criterion:
    facet = "kind" if wanted.formats[0] in KINDS else "format"
    scores = snapshot.facets().having(facet, wanted.formats, len(snapshot.live)) * np.float32(DESCRIBED)
    label = " or ".join(wanted.formats).upper().replace(" OR ", " or ") + " file"
    named = _having_all(wanted.words, lookup, (Field.NAME,))
    return Criterion(QueryPart("format", label), np.maximum(scores, named), is_firm=True)


def _having_all(words: list[str], lookup: WordLookup, places: tuple[Field, ...] = tuple(WEIGHTS)) -> Scores:
    each = [np.maximum.reduce([lookup.exactly(at, [word], WEIGHTS[at]) for at in places]) for word in words]
    having: Scores = np.minimum.reduce(each) if each else lookup.nothing()
    return having
