"""Finds the products whose models or pictures are most like a query's."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import select

from cadscout.catalog.catalog import Catalog
from cadscout.catalog.inspections import SHAPES, InspectionStore, Looks
from cadscout.database.schema import look_vectors
from cadscout.pipelines.geometry.matching import ROWS_AT_ONCE, Scores, ShapeMatcher, ShapeQuery

Wanted = Callable[[str], bool] | None
"""Says of a product's id whether it may be among the results."""
CANDIDATES = 500
"""Beyond those asked for, so many of the best by their coarse vectors are compared closely."""


@dataclass(slots=True)
class _SiteLooks:
    site_id: int
    digest: str
    looks: Looks


_LOADED: WeakKeyDictionary[Catalog, dict[str, list[_SiteLooks]]] = WeakKeyDictionary()
_LOADING = threading.Lock()


def has_looks(catalog: Catalog, kind: str) -> bool:
    return any(site.looks.products for site in _sites(catalog, kind))


def rank_by_shape(catalog: Catalog, query: ShapeQuery, count: int, wanted: Wanted = None) -> dict[str, float]:
    """At least the `count` best product ids, if there are so many, each with its similarity. Best first."""
    matcher = ShapeMatcher(query)
    rows = _best_rows(_sites(catalog, SHAPES), matcher.coarse, count + CANDIDATES, wanted)
    by_site: dict[int, set[str]] = {}
    for site, row, _ in rows:
        by_site.setdefault(site.site_id, set()).add(site.looks.sources[row])
    with catalog.database.reading() as connection:
        shapes = {
            site_id: InspectionStore(connection, site_id).shapes(keys) for site_id, keys in by_site.items()
        }
    found = [
        (site.looks.products[row], shape, site.looks.largest[row])
        for site, row, _ in rows
        if (shape := shapes[site.site_id].get(site.looks.sources[row]))
    ]
    if not found:
        return {}
    products, described, largest = zip(*found, strict=True)
    return _by_product(list(zip(products, matcher.similarities(described, largest).tolist(), strict=True)))


def rank_by_picture(
    catalog: Catalog, model: str, vector: bytes, count: int, wanted: Wanted = None
) -> dict[str, float]:
    query = np.frombuffer(vector, np.int8).astype(np.float32)
    query /= np.linalg.norm(query)

    def cosines(vectors: bytes) -> Scores:
        rows = np.frombuffer(vectors, np.int8).reshape(-1, len(query))
        parts = (
            rows[start : start + ROWS_AT_ONCE].astype(np.float32)
            for start in range(0, len(rows), ROWS_AT_ONCE)
        )
        return np.concatenate([part @ query / np.sqrt(np.einsum("ij,ij->i", part, part)) for part in parts])

    rows = _best_rows(_sites(catalog, model), cosines, count, wanted)
    return _by_product([(site.looks.products[row], score) for site, row, score in rows])


def _sites(catalog: Catalog, kind: str) -> list[_SiteLooks]:
    """Every site's vectors stay in memory. A site is read again once it has changed."""
    query = select(look_vectors.c.site_id, look_vectors.c.digest).where(look_vectors.c.kind == kind)
    with _LOADING, catalog.database.reading() as connection:
        loaded = _LOADED.setdefault(catalog, {})
        old = {(site.site_id, site.digest): site for site in loaded.get(kind, ())}
        loaded[kind] = [
            old.get((site_id, digest))
            or _SiteLooks(site_id, digest, InspectionStore(connection, site_id).looks(kind))
            for site_id, digest in connection.execute(query.order_by(look_vectors.c.site_id)).all()
        ]
        return [site for site in loaded[kind] if site.looks.products]


def _best_rows(
    sites: list[_SiteLooks], score: Callable[[bytes], Scores], count: int, wanted: Wanted
) -> list[tuple[_SiteLooks, int, float]]:
    """The best rows, until they are of `count` products."""
    scores = np.concatenate([np.zeros(0, np.float32), *(score(site.looks.vectors) for site in sites)])
    starts = np.cumsum([0, *(len(site.looks.products) for site in sites)])
    order = np.argsort(-scores)
    rows: list[tuple[_SiteLooks, int, float]] = []
    products = set()
    for start in range(0, len(order), ROWS_AT_ONCE):
        part = order[start : start + ROWS_AT_ONCE]
        numbers = starts.searchsorted(part, "right") - 1
        for number, row, value in zip(
            numbers.tolist(), (part - starts[numbers]).tolist(), scores[part].tolist(), strict=True
        ):
            product = sites[number].looks.products[row]
            if wanted is None or wanted(product):
                products.add(product)
                if len(products) > count:
                    return rows
                rows.append((sites[number], row, value))
    return rows


def _by_product(scores: list[tuple[str, float]]) -> dict[str, float]:
    best: dict[str, float] = {}
    for product, score in sorted(scores, key=lambda pair: (-pair[1], pair[0])):
        best.setdefault(product, score)
    return best
