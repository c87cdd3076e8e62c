"""Alternatives to a product, and the topics of a catalogue."""

import threading
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import select

from cadscout.catalog.catalog import Catalog
from cadscout.classifiers.core.listings import Listing
from cadscout.classifiers.core.tokens import Floats
from cadscout.classifiers.taxonomy.concepts import Concept
from cadscout.classifiers.taxonomy.heads import type_of_name
from cadscout.classifiers.taxonomy.table import load_taxonomy, type_numbers
from cadscout.classifiers.topics.model import Topic, TopicModel, load_topics
from cadscout.database.records import from_json
from cadscout.database.rows import among, product_of
from cadscout.database.schema import products, sites, topic_vectors
from cadscout.errors import InputError
from cadscout.pipelines.facets.credits import key
from cadscout.pipelines.items import Product
from cadscout.pipelines.urls import resolve_page
from cadscout.search import topic_store
from cadscout.search.topic_store import SCALE, SiteVectors, listing_of

MIN_SIMILARITY = 0.25
"""In a small catalogue the nearest product may be far off, and is better left out."""
SAME_TYPE = 0.3
"""The share of what a similarity lacks that being of the same type makes up for."""
TOPIC_SAMPLE = 10_000
"""The topics of a larger catalogue are those of this many products, evenly spread."""
_NO_BRAND = 0


@dataclass(slots=True)
class Match:
    product: Product
    similarity: float


class _LoadedSite:
    """A site's vectors, ready to be searched."""

    def __init__(self, site: str, digest: str | None, columns: SiteVectors, width: int) -> None:
        self.site, self.digest, self.ids = site, digest, columns.ids
        self.vectors = np.frombuffer(columns.vectors, np.int8).reshape(-1, width).astype(np.float32)
        self.brands = np.array(list(map(cache(_brand_code), columns.brands)), np.int64)
        self.has_cad = np.array(columns.has_cad, np.bool_)
        self.types = np.array([type_numbers().get(one, 0) for one in columns.types], np.intp)


def _brand_code(brand: str | None) -> int:
    return hash(key(brand)) if brand else _NO_BRAND


class _Index:
    """Every site's vectors in memory. A site is read again once it has changed."""

    def __init__(self, model: TopicModel) -> None:
        self.model = model
        self._by_id: dict[int, _LoadedSite] = {}
        self._lock = threading.Lock()

    def loaded_sites(self, catalog: Catalog) -> list[_LoadedSite]:
        query = select(sites.c.id, sites.c.name, topic_vectors.c.digest).outerjoin(topic_vectors)
        with self._lock, catalog.database.reading() as connection:
            by_id = {}
            for site_id, name, digest in connection.execute(query.order_by(sites.c.name)).all():
                loaded = self._by_id.get(site_id)
                if loaded is None or (loaded.site, loaded.digest) != (name, digest):
                    columns = topic_store.stored(connection, site_id, self.model)
                    columns = columns or topic_store.computed(connection, site_id, self.model)
                    loaded = _LoadedSite(name, digest, columns, self.model.width)
                by_id[site_id] = loaded
            self._by_id = by_id
            return [loaded for loaded in by_id.values() if loaded.ids]


_INDEXES: WeakKeyDictionary[Catalog, _Index] = WeakKeyDictionary()


def similar(
    catalog: Catalog,
    query: Product | str,
    limit: int = 10,
    *,
    same_maker: bool = False,
    without_cad: bool = False,
    model: str | Path = "default",
) -> list[Match]:
    """The products of other makers that have CAD files and are most like a product or a text, best first.

    A string is a product's id or address if the catalogue has it. `same_maker` and `without_cad` let
    those products in as well.
    """
    index, topics = _INDEXES.get(catalog), load_topics(model)
    if index is None or index.model is not topics:
        index = _INDEXES[catalog] = _Index(topics)
    subject = subject_of(catalog, query) if isinstance(query, str) else query
    product = subject if isinstance(subject, Product) else None
    vector = topics.vectors([listing_of(product) if product else str(subject)])[0] / SCALE
    if not (loaded_sites := index.loaded_sites(catalog)):
        return []
    scores: Floats = np.concatenate([loaded.vectors @ vector for loaded in loaded_sites])
    starts = np.cumsum([0, *(len(loaded.ids) for loaded in loaded_sites)])
    if own := load_taxonomy().types.get(product.type or "") if product else type_of_name(str(subject)):
        types = np.concatenate([loaded.types for loaded in loaded_sites])
        scores = _by_type(scores, types, own)
    allowed = scores >= MIN_SIMILARITY
    if not without_cad:
        allowed &= np.concatenate([loaded.has_cad for loaded in loaded_sites])
    if product and not same_maker:
        allowed &= _of_other_makers(loaded_sites, product)
    best = _best(scores, allowed, max(0, limit) + 1)
    owners = (starts.searchsorted(best, "right") - 1).tolist()
    found = {
        loaded_sites[loaded].ids[at - starts[loaded]]: float(scores[at])
        for loaded, at in zip(owners, best, strict=True)
    }
    found.pop(product.id if product else "", None)
    return matches_of(catalog, found)[: max(0, limit)]


def subject_of(catalog: Catalog, query: str) -> Product | str:
    query = query.strip().encode("utf-8", "replace").decode()
    if not query:
        raise InputError("give a product's id or address, or some words")
    if product := catalog.product(query.lower()):
        return product
    if "://" not in query:
        return query
    url = resolve_page(query, query)
    for product in catalog.products(query):
        if url in (product.url, *(alternate.url for alternate in product.alternates)):
            return product
    raise InputError(f"the catalogue has no product at {query}")


def _by_type(scores: Floats, types: np.ndarray, own: Concept) -> Floats:
    """Lifts products of the same type, and rules out those that are known to be another kind of thing."""
    others = load_taxonomy().types.values()
    is_kin = [True, *(not _kin(own).isdisjoint(_kin(one)) or one.id in own.lineage for one in others)]
    is_same = [False, *(own.id in one.lineage for one in others)]
    lifted: Floats = (scores + (1 - scores) * SAME_TYPE * np.take(is_same, types)) * np.take(is_kin, types)
    return lifted


@cache
def _kin(concept: Concept) -> frozenset[str]:
    """The type, its ancestors short of such wide ones as furniture, and what they are related to."""
    concepts = load_taxonomy().types
    line = [concept, *(concepts[one] for one in concept.lineage if concepts[one].category)]
    return frozenset(one for member in line for one in (member.id, *member.related))


def _of_other_makers(loaded_sites: list[_LoadedSite], product: Product) -> np.ndarray:
    """On the product's own site, which may be a shop, only those that name another brand."""
    own, brands = _brand_code(product.brand), np.concatenate([loaded.brands for loaded in loaded_sites])
    elsewhere = np.repeat(
        [loaded.site != product.site for loaded in loaded_sites], [len(loaded.ids) for loaded in loaded_sites]
    )
    both_named = (brands != _NO_BRAND) & (own != _NO_BRAND)
    return np.where(both_named, brands != own, elsewhere)


def _best(scores: Floats, allowed: np.ndarray, count: int) -> list[int]:
    """Equal scores keep their order, so that the same catalogue gives the same answer."""
    places = np.flatnonzero(allowed)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    best: list[int] = places[np.argsort(-scores[places], kind="stable")[:count]].tolist()
    return best


def matches_of(catalog: Catalog, scores: dict[str, float]) -> list[Match]:
    with catalog.database.reading() as connection:
        rows = among(connection, select(products.c.status, products.c.body), products.c.id, scores)
        found = {product.id: product for product in map(product_of, rows)}
    return [Match(found[one], round(min(score, 1), 3)) for one, score in scores.items() if one in found]


def topics(catalog: Catalog, site: str | None = None, *, model: str | Path = "default") -> list[Topic]:
    """What the products are about, the commonest topic first."""
    query = select(products.c.id).where(products.c.status != "removed").order_by(products.c.id)
    query = query.where(products.c.site_id == catalog.site(site).id) if site else query
    with catalog.database.reading() as connection:
        ids = connection.scalars(query).all()
        step = 1 + len(ids) // TOPIC_SAMPLE
        rows = among(connection, select(products.c.body), products.c.id, ids[::step])
        sample = [from_json(row.body, Product) for row in rows]
    found = load_topics(model).topics([Listing(one.name, (), one.description or "") for one in sample])
    return [replace(topic, products=topic.products * step) for topic in found]
