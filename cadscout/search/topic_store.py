"""Keeps the topic vectors of each site's products in one row, so that 100,000 load in a moment."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import msgspec
import numpy as np
from sqlalchemy import Connection, select

from cadscout.classifiers.core.listings import Listing
from cadscout.classifiers.taxonomy.table import load_taxonomy
from cadscout.classifiers.topics.model import TopicModel, load_topics
from cadscout.database.connection import upsert
from cadscout.database.records import from_json
from cadscout.database.schema import products, topic_vectors
from cadscout.pipelines.cad import availability
from cadscout.pipelines.items import Product

SCALE = 127
"""A vector is stored as bytes: its values times this."""
BATCH = 2000


@dataclass(slots=True)
class SiteVectors:
    """A site's products that are on offer, as columns."""

    ids: list[str]
    brands: list[str | None]
    has_cad: list[bool]
    vectors: bytes
    types: list[str | None] = field(default_factory=list)

    def plus(self, added: Iterable[Product], model: TopicModel) -> "SiteVectors":
        ids, brands, has_cad, vectors = [*self.ids], [*self.brands], [*self.has_cad], [self.vectors]
        types = [*self.types]
        remaining = iter(added)
        while batch := list(islice(remaining, BATCH)):
            ids += [product.id for product in batch]
            brands += [product.brand for product in batch]
            has_cad += [availability.has_cad(product) for product in batch]
            types += [product.type for product in batch]
            vectors.append(
                np.rint(model.vectors(list(map(listing_of, batch))) * SCALE).astype(np.int8).tobytes()
            )
        return SiteVectors(ids, brands, has_cad, b"".join(vectors), types)

    def minus(self, ids: set[str], width: int) -> "SiteVectors":
        kept = [at for at, one in enumerate(self.ids) if one not in ids]
        vectors = np.frombuffer(self.vectors, np.int8).reshape(-1, width)[kept].tobytes()
        brands, has_cad = [self.brands[at] for at in kept], [self.has_cad[at] for at in kept]
        return SiteVectors(
            [self.ids[at] for at in kept], brands, has_cad, vectors, [self.types[at] for at in kept]
        )


def listing_of(product: Product) -> Listing:
    """The type, or else the category, stands in for the breadcrumb, which an item does not keep."""
    known = load_taxonomy().types.get(product.type or "")
    filed = known.label if known else product.category
    return Listing(product.name, [filed] if filed else [], product.description or "", product.language)


def stored(connection: Connection, site_id: int, model: TopicModel) -> SiteVectors | None:
    """None if another model made the vectors, or none did."""
    own = (topic_vectors.c.site_id == site_id) & (topic_vectors.c.signature == model.signature)
    content = connection.scalar(select(topic_vectors.c.content).where(own))
    return None if content is None else msgspec.msgpack.decode(content, type=SiteVectors)


def computed(connection: Connection, site_id: int, model: TopicModel) -> SiteVectors:
    query = select(products.c.body).where(products.c.site_id == site_id, products.c.status != "removed")
    bodies = connection.scalars(query.order_by(products.c.id), execution_options={"yield_per": BATCH})
    return SiteVectors([], [], [], b"").plus((from_json(body, Product) for body in bodies), model)


def update(
    connection: Connection, site_id: int, written: Sequence[Product] = (), gone: Sequence[str] = ()
) -> None:
    """Follow a change that this transaction has made to the site's products."""
    model = load_topics()
    columns = stored(connection, site_id, model)
    if columns is None:
        columns = computed(connection, site_id, model)
    elif written or gone:
        columns = columns.minus({*gone, *(product.id for product in written)}, model.width)
        columns = columns.plus((product for product in written if product.status != "removed"), model)
    else:
        return
    _save(connection, site_id, columns, model)


def renew(connection: Connection, site_id: int) -> None:
    _save(connection, site_id, computed(connection, site_id, load_topics()), load_topics())


def _save(connection: Connection, site_id: int, columns: SiteVectors, model: TopicModel) -> None:
    content = msgspec.msgpack.encode(columns)
    digest = hashlib.blake2s(content, digest_size=8).hexdigest()
    row = {"site_id": site_id, "signature": model.signature, "digest": digest, "content": content}
    connection.execute(upsert(topic_vectors), row)
