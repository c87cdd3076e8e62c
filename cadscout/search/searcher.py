"""Answers searches: matches, filters, counts facets, ranks, and reads one page of products."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache, partial, reduce
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, select

from cadscout.database import fulltext
from cadscout.database.connection import Database
from cadscout.database.rows import product_of
from cadscout.database.schema import products, search_entries
from cadscout.errors import InputError
from cadscout.pipelines.items import Product
from cadscout.search.facets import Mask
from cadscout.search.filters import Choice, Filters, check_filters
from cadscout.search.indexing import BATCH
from cadscout.search.matching import Matcher, QueryMatch
from cadscout.search.records import FACETS, Results
from cadscout.search.snapshot import Snapshot

MAX_QUERY_LENGTH = 300
LONG_LIST, KEPT_NUMBERS = 200, 5_000_000
"""Lists of so many products are kept, up to so many numbers in all."""


class Searcher:
    """Threads may share one. Each search sees all that was committed before it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._snapshot = Snapshot()
        self._lock = Lock()
        self._long_lists: dict[tuple[object, ...], NDArray[np.intp]] = {}
        self._kept_numbers = 0

    def search(
        self,
        query: str,
        filters: Mapping[str, Choice],
        limit: int,
        offset: int,
        with_facets: bool,
        as_typed: bool = False,
    ) -> Results:
        chosen = _checked(query, filters)
        if limit < 0 or offset < 0:
            raise InputError("limit and offset cannot be negative")
        # The lock comes first, so that the snapshot is never ahead of the transaction.
        with self._lock, self._database.reading() as connection:
            match, masks = self._match(connection, query, chosen, as_typed)
            numbers = np.flatnonzero(_all(match.chosen, masks.values()))
            page = _read(connection, _best(numbers, match.ranks[numbers], offset + limit)[offset:])
            results = Results(len(numbers), page, {}, match.corrections, match.partial, match.reading)
            for name in FACETS if with_facets else ():
                others = _all(match.chosen, (mask for other, mask in masks.items() if other != name))
                results.facets[name] = self._snapshot.facets().counts(
                    name, others, chosen.values.get(name, ())
                )
            return results

    def matching_ids(self, query: str, filters: Mapping[str, Choice]) -> set[str]:
        chosen, entries = _checked(query, filters), search_entries.c
        with self._lock, self._database.reading() as connection:
            match, masks = self._match(connection, query, chosen, False)
            matches = _all(match.chosen, masks.values()).tolist()
            rows = connection.execute(select(entries.number, entries.product_id))
            return {product_id for number, product_id in rows if matches[number]}

    def _match(
        self, connection: Connection, query: str, filters: Filters, as_typed: bool
    ) -> tuple[QueryMatch, dict[str, Mask]]:
        """What the query finds, and what each filter lets through."""
        snapshot = self._snapshot
        snapshot.refresh(connection)
        count, sizes = len(snapshot.live), partial(snapshot.sizes, connection)
        masks = filters.masks(snapshot.facets(), count) if filters.values else {}
        if filters.sizes:
            masks["size"] = sizes().fitting(filters.sizes, count)
        holders = cache(partial(self._holders, connection))
        return Matcher(snapshot, lambda terms: holders(tuple(terms)), sizes).match(query, as_typed), masks

    def _holders(self, connection: Connection, terms: Collection[str]) -> NDArray[np.intp]:
        """Long lists are kept: "the" takes milliseconds, and every keystroke asks for it again."""
        key = (self._snapshot.revision, *terms)
        numbers = self._long_lists.pop(key, None)
        if numbers is None:
            numbers = np.fromstring(fulltext.holders(connection, terms), np.intp, sep=",")
            self._kept_numbers += len(numbers) * (len(numbers) >= LONG_LIST)
        if len(numbers) >= LONG_LIST:
            self._long_lists[key] = numbers
            while self._kept_numbers > KEPT_NUMBERS:
                self._kept_numbers -= len(self._long_lists.pop(next(iter(self._long_lists))))
        return numbers


def _checked(query: str, filters: Mapping[str, Choice]) -> Filters:
    if not isinstance(query, str):
        raise InputError(f"the query must be text, not {type(query).__name__}")
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"the query is longer than the limit of {MAX_QUERY_LENGTH} characters")
    return check_filters(filters)


def _all(first: Mask, others: Iterable[Mask]) -> Mask:
    return reduce(np.logical_and, others, first)


def _best(numbers: NDArray[np.intp], scores: NDArray[np.float64], count: int) -> list[int]:
    """Ties go by number, so that pages neither overlap nor skip."""
    if 0 < count < len(numbers):
        good = scores >= np.partition(scores, -count)[-count]
        numbers, scores = numbers[good], scores[good]
    best: list[int] = numbers[np.argsort(-scores, kind="stable")[:count]].tolist()
    return best


def _read(connection: Connection, numbers: list[int]) -> list[Product]:
    entries = search_entries.c
    query: Select[*tuple[Any, ...]] = select(entries.number, products.c.status, products.c.body).join_from(
        search_entries, products, entries.product_id == products.c.id
    )
    found = {
        row.number: product_of(row)
        for at in range(0, len(numbers), BATCH)
        for row in connection.execute(query.where(entries.number.in_(numbers[at : at + BATCH])))
    }
    return [found[number] for number in numbers]
