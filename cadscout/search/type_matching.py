"""How well each product answers a query's type of product."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.taxonomy.concepts import Concept
from cadscout.classifiers.taxonomy.table import load_taxonomy, type_numbers
from cadscout.search.facets import Mask
from cadscout.search.lookup import Scores, WordLookup
from cadscout.search.query import WantedConcept
from cadscout.search.records import Field

MENTIONS, MAY_BE, RELATED, IS = range(1, 5)
"""The levels: it only mentions the type, its own type is a wider one, it is a near thing, or it is one."""
OWN_TYPE, NARROWER, OTHER_CATEGORY, AS_TYPED = 10.0, 9.0, 6.0, 2.0
"""Points within a level. Of the kinds of chair, an office chair is less what "chair" asks for."""
LESS_LIKELY = 1.5
"""Taken off a word's further meanings: "lampada" asks for lamps of every kind before Portuguese bulbs."""


@dataclass(slots=True)
class TypeMatch:
    levels: NDArray[np.int8]
    points: Scores
    is_untyped: Mask


def match_type(wanted: WantedConcept, types: NDArray[np.int16], lookup: WordLookup) -> TypeMatch:
    """`types` has each product's number in `type_numbers`."""
    taxonomy, numbers = load_taxonomy(), type_numbers()
    levels, points = np.zeros(len(numbers) + 1, np.int8), np.zeros(len(numbers) + 1, np.float32)
    family = [one for concept in wanted.meanings for one in taxonomy.below(concept.id)]
    ids = {concept.id for concept in wanted.meanings}
    for concept in taxonomy.types.values():
        if not ids.isdisjoint(concept.related):
            levels[_numbers(taxonomy.below(concept.id))] = RELATED
    levels[_numbers(family)] = IS
    for rank, concept in reversed(list(enumerate(wanted.meanings))):
        for one in taxonomy.below(concept.id):
            is_apart = concept.category and one.category != concept.category
            worth = OWN_TYPE if one is concept else OTHER_CATEGORY if is_apart or one.related else NARROWER
            points[numbers[one.id]] = worth - LESS_LIKELY * bool(rank)
    found = TypeMatch(levels.take(types), points.take(types), types == 0)
    for concept in wanted.meanings:
        _add_parent(found, concept, types, lookup)
    named = lookup.exactly(Field.NAMED, ids) > 0
    described = lookup.exactly(Field.DESCRIBED, ids) > 0
    _raise(found, named, MENTIONS)
    _raise(found, described & found.is_untyped, MENTIONS)
    _raise(found, named & found.is_untyped, RELATED)
    if len(wanted.words) == 1:
        _raise(found, lookup.exactly(Field.MERE_NAME, wanted.words) > 0, RELATED)
    found.points += np.minimum.reduce([lookup.exactly(Field.NAME, [word], AS_TYPED) for word in wanted.words])
    return found


def _add_parent(found: TypeMatch, concept: Concept, types: NDArray[np.int16], lookup: WordLookup) -> None:
    """A plain "chair" may be a dining chair, and a "folding garden chair" is a folding chair."""
    taxonomy = load_taxonomy()
    if not concept.parent or not taxonomy.concepts[concept.parent].category:
        return
    is_parent = types == type_numbers()[concept.parent]
    if marks := [mark for mark in concept.marks if taxonomy.concepts[mark].group != "type"]:
        is_sibling = np.isin(types, _numbers(taxonomy.below(concept.parent)))
        _raise(found, is_sibling & (lookup.exactly(Field.NAMED, marks) > 0), IS)
        _raise(found, is_parent & (lookup.exactly(Field.DESCRIBED, marks) > 0), RELATED)
    _raise(found, is_parent & (lookup.exactly(Field.DESCRIBED, [concept.id]) > 0), IS)
    if concept.marks or (found.levels == IS).any():
        _raise(found, is_parent, MAY_BE)


def _raise(found: TypeMatch, chosen: Mask, level: int) -> None:
    np.maximum(found.levels, chosen.view(np.int8) * np.int8(level), out=found.levels)


def _numbers(concepts: Iterable[Concept]) -> list[int]:
    return [type_numbers()[concept.id] for concept in concepts]
