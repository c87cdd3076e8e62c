"""Answers searches: matches, filters, counts facets, ranks, and reads one page of products."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial, reduce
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
from cadscout.search.indexing import BATCH
from cadscout.search.matching import Matcher, QueryMatch, Scores
from cadscout.search.records import FACETS, Results
from cadscout.search.snapshot import Snapshot

Choice = str | bool | Iterable[str] | None
MAX_QUERY_LENGTH = 300
LENGTH_PENALTY = 0.002
"""For each character of the name: of two that match alike, the shorter is more of what was asked."""
APPEAL_BONUS = 0.01
LONG_LIST, KEPT_LISTS = 5000, 100


class Searcher:
    """Threads may share one. Each search sees all that was committed before it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._snapshot = Snapshot()
        self._lock = Lock()
        self._long_lists: dict[tuple[object, ...], NDArray[np.intp]] = {}

    def search(
        self, query: str, filters: Mapping[str, Choice], limit: int, offset: int, with_facets: bool
    ) -> Results:
        chosen = _checked(filters)
        if len(query) > MAX_QUERY_LENGTH:
            raise InputError(f"the query is longer than the limit of {MAX_QUERY_LENGTH} characters")
        if limit < 0 or offset < 0:
            raise InputError("limit and offset cannot be negative")
        # The lock comes first, so that the snapshot is never ahead of the transaction.
        with self._lock, self._database.reading() as connection:
            snapshot = self._snapshot
            snapshot.refresh(connection)
            match = self._match(connection, query)
            matches = match.scores > 0
            masks = {name: snapshot.facets().having(name, chosen[name], len(matches)) for name in chosen}
            numbers = np.flatnonzero(_all(matches, masks.values()))
            page = _best(numbers, match.scores[numbers], offset + limit)[offset:]
            results = Results(len(numbers), _read(connection, page), {}, match.corrections, match.partial)
            for name in FACETS if with_facets else ():
                others = _all(matches, (mask for other, mask in masks.items() if other != name))
                results.facets[name] = snapshot.facets().counts(name, others, chosen.get(name, ()))
            return results

    def matching_ids(self, query: str, filters: Mapping[str, Choice]) -> set[str]:
        return {product.id for product in self.search(query, filters, 1 << 30, 0, False)}

    def _match(self, connection: Connection, query: str) -> QueryMatch:
        snapshot = self._snapshot
        if not query.strip():
            return QueryMatch(snapshot.live * (1 + snapshot.appeal))
        match = Matcher(snapshot, partial(self._holders, connection)).match(query)
        match.scores *= (1 + APPEAL_BONUS * snapshot.appeal) / (1 + LENGTH_PENALTY * snapshot.length)
        return match

    def _holders(self, connection: Connection, terms: Collection[str]) -> NDArray[np.intp]:
        """Long lists are kept: "the" takes milliseconds, and every keystroke asks for it again."""
        key = (self._snapshot.revision, *terms)
        numbers = self._long_lists.pop(key, None)
        if numbers is None:
            numbers = np.fromstring(fulltext.holders(connection, terms), np.intp, sep=",")
        if len(numbers) >= LONG_LIST:
            self._long_lists[key] = numbers
            if len(self._long_lists) > KEPT_LISTS:
                del self._long_lists[next(iter(self._long_lists))]
        return numbers


def _checked(filters: Mapping[str, Choice]) -> dict[str, list[str]]:
    chosen = {}
    for name, choice in filters.items():
        if name not in FACETS:
            raise InputError(f"there is no filter {name!r}; there are {', '.join(FACETS)}")
        if isinstance(choice, bool):
            choice = "yes" if choice else "no"
        if values := list(filter(None, [choice] if isinstance(choice, str) else choice or ())):
            chosen[name] = values
    return chosen


def _all(first: Mask, others: Iterable[Mask]) -> Mask:
    return reduce(np.logical_and, others, first)


def _best(numbers: NDArray[np.intp], scores: Scores, count: int) -> list[int]:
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
