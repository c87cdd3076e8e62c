"""Builds the index again when a catalogue is opened that another version of the rules has indexed."""

import logging

from sqlalchemy import Connection, bindparam, select

from cadscout.database.connection import Database
from cadscout.database.records import to_json
from cadscout.database.rows import product_of
from cadscout.database.schema import indexed, products, search_state, search_words, sites
from cadscout.pipelines.facets.labelling import give_types
from cadscout.pipelines.items import Product
from cadscout.search import topic_store
from cadscout.search.indexing import BATCH, index_products, note_signature, signature

SLOW_FROM = 5000
"""So many products take long enough for the user to be told."""

_log = logging.getLogger(__name__)


def keep_current(database: Database) -> None:
    """All or nothing. Of several processes that open the catalogue at once, the first does the work."""
    with database.reading() as connection:
        if not _is_outdated(connection):
            return
    with database.writing() as connection:
        if _is_outdated(connection):
            _rebuild(connection)


def _is_outdated(connection: Connection) -> bool:
    stored = connection.scalar(select(search_state.c.signature))
    return stored != signature() and connection.scalar(select(products.c.id).limit(1)) is not None


def _rebuild(connection: Connection) -> None:
    """An index without a signature is from before products had types, so they get those too."""
    lacks_types = connection.scalar(select(search_state.c.signature)) is None
    ids = connection.scalars(select(products.c.id).order_by(products.c.id)).all()
    if len(ids) >= SLOW_FROM:
        _log.warning("Indexing %s products for this version's search. This is done once.", f"{len(ids):,}")
    connection.execute(search_words.delete())
    for at in range(0, len(ids), BATCH):
        query = select(products.c.status, products.c.body).where(products.c.id.in_(ids[at : at + BATCH]))
        batch = list(map(product_of, connection.execute(query.order_by(products.c.id))))
        if lacks_types:
            _add_types(connection, [product for product in batch if product.type is None])
        index_products(connection, batch)
    for site_id in connection.scalars(select(sites.c.id)).all():
        topic_store.renew(connection, site_id)
    # The documents of search engines hold the names of types, so every engine is now behind.
    connection.execute(indexed.update().values(edits=indexed.c.edits + 1))
    note_signature(connection)


def _add_types(connection: Connection, untyped: list[Product]) -> None:
    give_types(untyped)
    if rows := [{"own": product.id, "body": to_json(product)} for product in untyped if product.type]:
        connection.execute(products.update().where(products.c.id == bindparam("own")), rows)
