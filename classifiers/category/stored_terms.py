"""Reads listings for the category models that users trained with release 0.1.

Such a file holds its own table of product types, and its weights fit only this way of finding them.
Newer models use the taxonomy instead.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cadscout.classifiers.core.folding import fold
from cadscout.classifiers.core.listings import Listing
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Floats
from cadscout.classifiers.core.vocabulary import from_array, to_array

LANGUAGES = ("en", "de", "fr", "it", "es", "nl", "sv", "da", "pt", "pl")


def mask(*languages: str) -> int:
    return sum(1 << LANGUAGES.index(language) for language in languages)


ENGLISH = mask("en")
COMPOUNDING = mask("de", "nl", "sv", "da")
HEAD_LAST = ENGLISH | COMPOUNDING
IGNORED, JOINS, QUALIFIES, LISTS = -1, -2, -3, -4
"""The `kind` of a term that names no type."""
LONGEST_PHRASE = 5
SHORTEST_START, SHORTEST_END = 3, 4
"""Of the two parts of a compound."""
MIN_FUNCTION_WORDS = 2
"""So many of one language make a description count as written in it."""
BESIDE_A_NAMED_TYPE = 0.35
"""What the other fields count where the name states a type: a "side table" among the sofas is a table."""
SLOTS = 9
"""The head, the other terms and a doubtful head, of each of the three fields."""

_WORD = re.compile(r"[^\W\d_]+|[,.;:(|/&+–—]| - ")


class Term(NamedTuple):
    kind: int
    languages: int = 0
    is_doubtful: bool = False
    ends_compounds: bool = False


_PUNCTUATION = Term(LISTS)


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


class StoredTerms:
    """`phrases` are folded, and `table` has a `Term` for each."""

    def __init__(self, kinds: list[str], phrases: list[str], table: np.ndarray) -> None:
        self.kinds, self._phrases, self._table = kinds, phrases, table
        self._rows = dict(zip(phrases, range(len(table)), strict=True))
        self._openers = {phrase.partition(" ")[0] for phrase in phrases if " " in phrase}
        self._of_word = lru_cache(1 << 16)(self._look_up)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "StoredTerms":
        kinds, table = from_array(arrays["term_kinds"]), arrays["term_table"]
        if table.shape[1] != len(Term._fields) or table[:, 0].max() >= len(kinds):
            raise ValueError("its terms have the wrong size")
        return cls(kinds, from_array(arrays["term_phrases"]), table)

    def arrays(self) -> Arrays:
        return {
            "term_kinds": to_array(self.kinds),
            "term_phrases": to_array(self._phrases),
            "term_table": self._table,
        }

    @property
    def width(self) -> int:
        return SLOTS * len(self.kinds)

    def _exact(self, phrase: str) -> Term | None:
        row = self._rows.get(phrase)
        return None if row is None else Term(*self._table[row].tolist())

    def _look_up(self, word: str) -> Term | None:
        if not word.isalpha():
            return _PUNCTUATION
        if term := self._exact(word):
            return term
        for start in range(SHORTEST_START, len(word) - SHORTEST_END + 1):
            if word[start:] in self._rows and (term := self._exact(word[start:])) and term.ends_compounds:
                return term._replace(languages=term.languages & COMPOUNDING)
        return None

    def find(self, text: str) -> list[Term]:
        """The terms in order; the longest where they overlap."""
        own, found, resume = words(text), [], 0
        for at, word in enumerate(own):
            if at < resume:
                continue
            term = None
            if word in self._openers:
                for end in range(min(len(own), at + LONGEST_PHRASE), at + 1, -1):
                    if (phrase := " ".join(own[at:end])) in self._rows:
                        term, resume = self._exact(phrase), end
                        break
            if term := term or self._of_word(word):
                found.append(term)
        return found

    def features(self, listings: Sequence[Listing]) -> Floats:
        rows = np.zeros((len(listings), 3, 3, len(self.kinds)), np.float32)
        for row, listing in zip(rows, listings, strict=True):
            name, _, description = listing.fields()
            _note(row[0], self.find(name))
            self._note_breadcrumb(row[1], listing.crumbs())
            _note(row[2], _in_own_language(self.find(description)))
            if row[0, 0].any():
                row[1:] *= BESIDE_A_NAMED_TYPE
        return rows.reshape(len(listings), self.width)

    def _note_breadcrumb(self, row: Floats, crumbs: list[str]) -> None:
        """The deepest crumb that names a type decides; "sofas and armchairs" is half of each."""
        for crumb in reversed(crumbs):
            terms = self.find(crumb)
            cuts = [at for at, term in enumerate(terms) if term.kind == LISTS]
            parts = [terms[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, None], strict=True)]
            kinds = {head.kind for part in parts if (head := _head(part, doubtful=False))}
            slot = 1 if row[0].any() else 0
            for kind in kinds:
                row[slot, kind] = 1 / len(kinds)
            if not kinds and not row[2].any() and (head := _head(terms, doubtful=True)):
                row[2, head.kind] = 1


def _note(row: Floats, terms: list[Term]) -> None:
    sure = [term for term in terms if term.kind >= 0 and not term.is_doubtful]
    if head := _head(terms, doubtful=False):
        row[0, head.kind] = 1
    elif head := _head(terms, doubtful=True) or next(iter(sure), None):
        row[2, head.kind] = 1
    if head in sure:
        sure.remove(head)
    for term in sure:
        row[1, term.kind] += 1 / (len(sure) + 1)


def _head(terms: list[Term], doubtful: bool) -> Term | None:
    """The head noun of the first phrase that has a type and does not qualify something else."""
    head, qualifies = None, False
    for term in terms:
        if term.kind < IGNORED:
            if head:
                break
            qualifies = term.kind == QUALIFIES or (qualifies and term is not _PUNCTUATION)
        elif term.kind >= 0 and term.is_doubtful == doubtful and not qualifies:
            head = term if head is None or _follows(head, term) else head
    return head


def _follows(first: Term, second: Term) -> bool:
    """Whether the second of two nouns is the head, by the language that they share."""
    if shared := first.languages & second.languages:
        return not shared & ~HEAD_LAST
    return bool(second.languages & HEAD_LAST) and not first.languages & HEAD_LAST


def _in_own_language(terms: list[Term]) -> list[Term]:
    """Prose is full of words that name a type in some other language: "lit", "four", "bank"."""
    masks = [term.languages for term in terms if term.kind < IGNORED and term.languages]
    if len(masks) < MIN_FUNCTION_WORDS:
        return terms
    own = _likeliest(tuple(sorted(masks))) | ENGLISH
    return [term for term in terms if term.languages & own or term is _PUNCTUATION]


@lru_cache(1 << 12)
def _likeliest(masks: tuple[int, ...]) -> int:
    votes = [sum(own >> language & 1 for own in masks) for language in range(len(LANGUAGES))]
    return sum(1 << language for language, count in enumerate(votes) if count == max(votes))
