"""What ranking and facets need of every product, in arrays by the product's number."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from cadscout.database.schema import search_entries, search_words
from cadscout.search.facets import Facets, Mask
from cadscout.search.indexing import last_revision
from cadscout.search.records import Field
from cadscout.search.sizes import SizeTable
from cadscout.search.vocabulary import FieldVocabulary


class Snapshot:
    """Counting facets in SQL takes a microsecond or more a match, and here a few nanoseconds."""

    def __init__(self) -> None:
        self.revision = 0
        self.live: Mask = np.zeros(1, bool)
        self.appeal = np.zeros(1, np.float32)
        self.length = np.zeros(1, np.float32)
        self.types = np.zeros(1, np.int16)
        self.vocabularies = {field: FieldVocabulary(field) for field in Field}
        self._facets = Facets()
        self._sizes, self._sizes_revision = SizeTable(), 0
        self._unread: list[tuple[Sequence[int], Sequence[str | None]]] = []

    def refresh(self, connection: Connection) -> None:
        """Take in what was written since the last time."""
        revision = last_revision(connection)
        if revision > self.revision:
            self._read_entries(connection)
            self._read_words(connection)
            self.revision = revision

    def facets(self) -> Facets:
        """Built on first use, since a plain search in the terminal needs none."""
        for numbers, texts in self._unread:
            self._facets.replace(numbers, texts)
        self._unread.clear()
        return self._facets

    def sizes(self, connection: Connection) -> SizeTable:
        """Read on first use, since few searches ask for a size."""
        if self._sizes_revision < self.revision:
            entries = search_entries.c
            query = select(entries.number, entries.sizes).where(entries.revision > self._sizes_revision)
            cells = list(chain.from_iterable(connection.execute(query)))
            self._sizes.replace(cells[::2], cells[1::2])
            self._sizes_revision = self.revision
        return self._sizes

    def _read_entries(self, connection: Connection) -> None:
        entries = search_entries.c
        query = select(entries.number, entries.appeal, entries.length, entries.type, entries.facets)
        rows = connection.execute(query.where(entries.revision > self.revision))
        # Rows that are kept all at once would set the garbage collector off again and again.
        cells = list(chain.from_iterable(rows))
        numbers, appeal, length, types, facets = (cells[column::5] for column in range(5))
        at = np.array(numbers)
        self.live = _updated(self.live, at, list(map(bool, facets)))
        self.appeal = _updated(self.appeal, at, appeal)
        self.length = _updated(self.length, at, length)
        self.types = _updated(self.types, at, types)
        self._unread.append((numbers, facets))

    def _read_words(self, connection: Connection) -> None:
        words = search_words.c
        query = select(func.aggregate_strings(words.term, " "))
        # Without a condition they tend to come in the key's order, which leaves little to sort.
        query = query.where(words.revision > self.revision) if self.revision else query
        terms = sorted((connection.scalar(query) or "").split())
        for vocabulary in self.vocabularies.values():
            vocabulary.add(terms)


def _updated(array: NDArray[Any], at: NDArray[np.intp], values: Sequence[int]) -> NDArray[Any]:
    array = np.pad(array, (0, max(0, at.max() + 1 - len(array))))
    array[at] = values
    return array
