"""Decides whether a word of a query is a typo, and of what, by the taxonomy and by the catalogue's words."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import OSA

from cadscout.classifiers.core.english_words import is_english
from cadscout.classifiers.taxonomy.table import load_taxonomy
from cadscout.search.lookup import MIN_PART, RARE, WEIGHTS, WordLookup
from cadscout.search.records import Field
from cadscout.search.spelling import (
    Beside,
    is_english_name,
    is_real,
    near_names,
    spelling_in_phrase,
    typos_allowed,
    without_umlaut_letters,
)

RARE_AS_PART = 25
"""As `RARE`, for letters that products have only inside longer words."""
LIKELIER = 10
"""A rare word is read as a typo of one that is so many times as common."""


def respell(lookup: WordLookup, word: str, beside: Sequence[Beside], is_lost: bool = False) -> str | None:
    """What the word is a typo of, if anything. With `is_lost`, even a product's name may be a typo."""
    if is_english(word) or (lookup.is_name(word) and not is_lost):
        return None
    for before, after in () if lookup.has(Field.LABEL, word) and not is_lost else beside:
        if meant := spelling_in_phrase(before, word, after):
            return meant
    if len(word) < MIN_PART or load_taxonomy().look_up(word)[0]:
        return None
    if meant := without_umlaut_letters(word):
        return meant
    return _unswapped(lookup, word) if is_real(word) else _nearest(lookup, word, is_lost)


def _unswapped(lookup: WordLookup, word: str) -> str | None:
    """The word "tabel" is Dutch, but far more often two letters of an English word that changed places."""
    swapped = (name for name in near_names(word) if sorted(name) == sorted(word) and is_english_name(name))
    return None if lookup.as_typed(word).any() else next(swapped, None)


def _nearest(lookup: WordLookup, word: str, is_lost: bool) -> str | None:
    """A name of something on offer, else a word of the catalogue, else a name of something that it lacks."""
    count = np.count_nonzero(lookup.as_typed(word))
    is_whole_word = any(lookup.has(place, word) for place in WEIGHTS)
    is_rare = is_lost or count < (RARE if is_whole_word else RARE_AS_PART)
    names = near_names(word) if is_rare or not is_whole_word else {}
    if offered := next((one for one in names if names[one] == 1 and _is_offered(lookup, one)), None):
        return offered
    if not (is_rare and typos_allowed(word)):
        return None
    name = next(iter(names), None)
    scores, spelling = lookup.misspelt(word)
    if spelling and (is_lost or np.count_nonzero(scores) >= LIKELIER * count):
        return name if name and names[name] < OSA.distance(word, spelling) else spelling
    return None if count else name


def _is_offered(lookup: WordLookup, name: str) -> bool:
    """Whether some product's name has what this name of the taxonomy means, in any language."""
    return any(lookup.has(Field.NAMED, sense.concept.id) for sense in load_taxonomy().look_up(name)[0])
