"""What a listing's name, breadcrumb and description each say about its type."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from cadscout.classifiers.core.listings import DESCRIPTION_CHARACTERS, NAME_CHARACTERS, Listing
from cadscout.classifiers.core.storage import Arrays
from cadscout.classifiers.core.tokens import Floats
from cadscout.classifiers.core.vocabulary import from_array, to_array
from cadscout.classifiers.core.words import pieces
from cadscout.classifiers.taxonomy.concepts import Concept, Mention
from cadscout.classifiers.taxonomy.heads import Head, head_of, heads_of
from cadscout.classifiers.taxonomy.mentions import likeliest_languages, scan, settle
from cadscout.classifiers.taxonomy.table import ENGLISH, load_taxonomy

NO_CATEGORY = "other"
BESIDE_A_NAMED_TYPE = 0.35
"""What the other fields count where the name states a type: a "side table" among the sofas is a table."""
HEAD, OTHERS, UNSURE = SLOTS = range(3)
FIELDS = 3


@dataclass(slots=True, frozen=True)
class _Text:
    head: Head | None
    types: list[Concept]
    """All that it plainly names."""


class Clues:
    """Each field is read only when it is asked for, since most names say it all."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing

    @cached_property
    def name(self) -> _Text:
        text = self._listing.name[:NAME_CHARACTERS]
        read = _read(text, self._listing.language)
        is_english = read.head is None or read.head.mention.senses[0].languages & ENGLISH
        if is_english or not self._listing.description:
            return read
        if not self._listing.language:
            # A short name cannot tell a Spanish table from an English sofa that is called Mesa.
            read = _read(text, None, self._listing.description[:DESCRIPTION_CHARACTERS])
        is_mere_name = read.head and read.head.mention.is_foreign and self.description.head
        return _Text(None, read.types) if is_mere_name and self.description.types else read

    @cached_property
    def crumbs(self) -> list[list[Head]]:
        """The deepest first."""
        return [_crumb(crumb, self._listing.language) for crumb in reversed(self._listing.crumbs())]

    @cached_property
    def description(self) -> _Text:
        return _read(self._listing.description[:DESCRIPTION_CHARACTERS], self._listing.language)

    def stated_type(self) -> Concept | None:
        """The type that the name or the breadcrumb leaves no doubt of."""
        head, filed = self.name.head, self._filed_type()
        if head and head.is_sure:
            return filed if filed and _is_closer(filed, head.type) else head.type
        if head and not head.mention.is_foreign:
            others = [*(one for crumb in self.crumbs for one in crumb), self.description.head]
            if any(one and one.is_sure and one.type.category == head.type.category for one in others):
                return head.type
        return filed if filed and filed.category else None

    def category_of(self, stated: Concept) -> str | None:
        """A part has the category of what the maker files it with: a door under "Wardrobes" is storage."""
        for crumb in self.crumbs if stated.is_part else ():
            filed = [head.type.category for head in crumb if head.is_sure and not head.type.is_part]
            if any(filed):
                return stated.category if stated.category in filed else next(filter(None, filed))
        return stated.category

    def possible_types(self) -> list[Head]:
        """Those that the listing may be of, the likeliest first."""
        heads = [self.name.head, *(one for crumb in self.crumbs if len(crumb) == 1 for one in crumb)]
        if self.description.head and not self.description.head.mention.is_foreign:
            heads.append(self.description.head)
        return sorted(filter(None, heads), key=lambda head: not head.is_sure)

    def _filed_type(self) -> Concept | None:
        """That of the deepest crumb with one. Of several, as in "sofas and sofa beds", what all are."""
        for crumb in self.crumbs:
            if sure := [head.type for head in crumb if head.is_sure]:
                shared = (one for one in sure[0].lineage if all(one in other.lineage for other in sure))
                return load_taxonomy().concepts.get(next(shared, ""))
        return None


def _is_closer(filed: Concept, named: Concept) -> bool:
    """A "chair" under "Armchairs" is an armchair, and a "Tavolo" under "Table lamps" is a lamp."""
    is_narrower = named.id in (*filed.lineage, *filed.related) and _is_broad(named)
    return is_narrower or (named.id in filed.marks and named.category != filed.category and _is_broad(named))


def _is_broad(concept: Concept) -> bool:
    return concept.parent is None or load_taxonomy().concepts[concept.parent].category is None


@lru_cache(1 << 11)
def _read(text: str, language: str | None, context: str = "") -> _Text:
    words = pieces(text)
    mentions = scan(words)
    settle(mentions, likeliest_languages([*mentions, *scan(pieces(context))], text + context, language))
    return _Text(head_of(mentions, words), _plain_types(mentions))


def _plain_types(mentions: Sequence[Mention]) -> list[Concept]:
    senses = (mention.type for mention in mentions if not mention.is_foreign)
    return [sense.concept for sense in senses if sense and not sense.is_doubtful]


@lru_cache(1 << 10)
def _crumb(text: str, language: str | None) -> list[Head]:
    words = pieces(text)
    mentions = scan(words)
    settle(mentions, likeliest_languages(mentions, text, language))
    return heads_of(mentions, words)


class ClueFeatures:
    """For each field, the category of its head, those of its other types, and that of an unsure head."""

    def __init__(self, categories: Sequence[str]) -> None:
        self._columns = {category: at for at, category in enumerate(categories)}

    @classmethod
    def of_taxonomy(cls) -> "ClueFeatures":
        return cls(sorted({one.category or NO_CATEGORY for one in load_taxonomy().types.values()}))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "ClueFeatures":
        return cls(from_array(arrays["clue_categories"]))

    def arrays(self) -> Arrays:
        return {"clue_categories": to_array(list(self._columns))}

    @property
    def width(self) -> int:
        return FIELDS * len(SLOTS) * len(self._columns)

    def features(self, listings: Sequence[Listing]) -> Floats:
        rows = np.zeros((len(listings), FIELDS, len(SLOTS), len(self._columns)), np.float32)
        for row, listing in zip(rows, listings, strict=True):
            clues = Clues(listing)
            self._note_text(row[0], clues.name)
            self._note_crumbs(row[1], clues.crumbs)
            self._note_text(row[2], clues.description, takes_foreign=False)
            if clues.name.head and clues.name.head.is_sure:
                row[1:] *= BESIDE_A_NAMED_TYPE
        return rows.reshape(len(listings), self.width)

    def _note_text(self, row: Floats, text: _Text, takes_foreign: bool = True) -> None:
        head = text.head
        if head and (takes_foreign or not head.mention.is_foreign):
            self._add(row[HEAD if head.is_sure else UNSURE], head.type, 1)
        others = text.types[1:] if head and head.is_sure and len(text.types) == 1 else text.types
        for concept in others:
            self._add(row[OTHERS], concept, 1 / (len(others) + 1))

    def _note_crumbs(self, row: Floats, crumbs: list[list[Head]]) -> None:
        """The deepest crumb that names a type decides; "sofas and armchairs" is half of each."""
        slot = HEAD
        for heads in crumbs:
            sure = [head for head in heads if head.is_sure]
            for head in sure:
                self._add(row[slot], head.type, 1 / len(sure))
            slot = OTHERS if sure else slot
            if heads and not sure and not row[UNSURE].any():
                self._add(row[UNSURE], heads[0].type, 1)

    def _add(self, cells: Floats, concept: Concept, share: float) -> None:
        if (column := self._columns.get(concept.category or NO_CATEGORY)) is not None:
            cells[column] += share
