"""What ranking and facets need of every product, in arrays by the product's number."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from cadscout.pipelines.catalog.schema import search_entries, search_words
from cadscout.pipelines.search.indexing import last_revision
from cadscout.pipelines.search.records import FACETS, FacetValue, Field
from cadscout.pipelines.search.vocabulary import Vocabulary
from cadscout.pipelines.search.words import whole

Mask = NDArray[np.bool_]
MAX_FACET_VALUES = 50


class Facet:
    """Pairs of a product's number and one of its values."""

    def __init__(self) -> None:
        self._values: list[str] = []
        self._codes: dict[str, int] = {}
        self._codes_by_key: dict[str, list[int]] = {}
        self._pairs = np.zeros((2, 0), np.intp)

    def replace(self, numbers: Sequence[int], values: Sequence[Sequence[str]]) -> None:
        flat = [value for some in values for value in some]
        for value in sorted(set(flat) - self._codes.keys()):
            self._codes[value] = len(self._values)
            self._codes_by_key.setdefault(_key(value), []).append(len(self._values))
            self._values.append(value)
        added = [
            np.repeat(numbers, list(map(len, values))),
            np.array([self._codes[one] for one in flat], np.intp),
        ]
        self._pairs = np.hstack([self._pairs[:, ~np.isin(self._pairs[0], numbers)], added])

    def having(self, chosen: Iterable[str], size: int) -> Mask:
        wanted, mask = np.zeros(len(self._values), bool), np.zeros(size, bool)
        wanted[[code for value in chosen for code in self._meant_by(value)]] = True
        mask[self._pairs[0][wanted[self._pairs[1]]]] = True
        return mask

    def counts(self, matches: Mask, chosen: Collection[str]) -> list[FacetValue]:
        """The commonest values, and the chosen ones however rare."""
        counts = np.bincount(self._pairs[1][matches[self._pairs[0]]], minlength=len(self._values))
        picked = {code for value in chosen for code in self._meant_by(value)}
        common = [
            code for code in np.argsort(-counts, kind="stable")[:MAX_FACET_VALUES].tolist() if counts[code]
        ]
        found = [
            FacetValue(self._values[code], int(counts[code]), code in picked) for code in {*common, *picked}
        ]
        found += [FacetValue(value, 0, True) for value in set(chosen) if not self._meant_by(value)]
        return sorted(found, key=lambda one: (-one.count, one.value))

    def _meant_by(self, value: str) -> list[int]:
        return [self._codes[value]] if value in self._codes else self._codes_by_key.get(_key(value), [])


def _key(value: str) -> str:
    return whole(value) or value


class Snapshot:
    """Counting facets in SQL takes a microsecond or more a match, and here a few nanoseconds."""

    def __init__(self) -> None:
        self.revision = 0
        self.live: Mask = np.zeros(1, bool)
        self.appeal = np.zeros(1, np.float32)
        self.length = np.zeros(1, np.float32)
        self.vocabularies = {field: Vocabulary() for field in Field}
        self._facets = {name: Facet() for name in FACETS}
        self._unread: list[tuple[Sequence[int], Sequence[str | None]]] = []

    def refresh(self, connection: Connection) -> None:
        """Take in what was written since the last time."""
        revision = last_revision(connection)
        if revision > self.revision:
            self._read_entries(connection)
            self._read_words(connection)
            self.revision = revision

    def facets(self) -> Mapping[str, Facet]:
        """Built on first use, since a plain search in the terminal needs none."""
        for numbers, texts in self._unread:
            rows = {text: msgspec.json.decode(text) if text else [()] * len(FACETS) for text in set(texts)}
            columns = zip(*map(rows.__getitem__, texts), strict=True)
            for facet, values in zip(self._facets.values(), columns, strict=True):
                facet.replace(numbers, values)
        self._unread.clear()
        return self._facets

    def _read_entries(self, connection: Connection) -> None:
        entries = search_entries.c
        query = select(entries.number, entries.appeal, entries.length, entries.facets)
        rows = connection.execute(query.where(entries.revision > self.revision)).all()
        numbers, appeal, length, facets = zip(*rows, strict=True)
        at = np.array(numbers)
        self.live = _updated(self.live, at, list(map(bool, facets)))
        self.appeal = _updated(self.appeal, at, appeal)
        self.length = _updated(self.length, at, length)
        self._unread.append((numbers, facets))

    def _read_words(self, connection: Connection) -> None:
        words = search_words.c
        query = select(func.aggregate_strings(words.term, " ")).where(words.revision > self.revision)
        terms = sorted((connection.scalar(query) or "").split())
        for letter, group in groupby(terms, itemgetter(0)):
            known = self.vocabularies[Field(letter)].words
            self.vocabularies[Field(letter)] = Vocabulary(known + [term[1:] for term in group])


def _updated(array: NDArray[Any], at: NDArray[np.intp], values: Sequence[int]) -> NDArray[Any]:
    array = np.pad(array, (0, max(0, at.max() + 1 - len(array))))
    array[at] = values
    return array
