"""The catalogue's record of what an index holds, from which follows what it lacks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b

import msgspec
from sqlalchemy import Connection, bindparam, func, literal, select

from cadscout.database.connection import Database
from cadscout.database.schema import indexed, products, search_entries, sites
from cadscout.indexers.documents import document

IN_DOUBT = b""
"""In place of a digest from before a document is sent until the engine has confirmed it."""
DIGEST_BYTES = 8

_OWN = (indexed.c.target == bindparam("index")) & (indexed.c.site_id == bindparam("site"))
_ENTRY = select(indexed.c.edits, indexed.c.digests).where(_OWN)
_SAVE = indexed.update().where(_OWN)
_OFFERED = (
    select(products.c.id, products.c.body, products.c.has_cad, search_entries.c.facets)
    .outerjoin(search_entries, search_entries.c.product_id == products.c.id)
    .where(products.c.site_id == bindparam("site"), products.c.status != "removed")
)


@dataclass(slots=True)
class Arrears:
    """How one site's products differ from the index."""

    site_id: int
    edits: int
    held: dict[str, bytes]
    """The digest of each product that the index has, or may have."""
    due: dict[str, bytes | None] = field(default_factory=dict)
    """The digests to come; None for a product that is to go."""

    def confirm(self, product_id: str) -> None:
        if digest := self.due.pop(product_id):
            self.held[product_id] = digest
        else:
            del self.held[product_id]


class Ledger:
    """Use it only while holding the index's lock."""

    def __init__(self, database: Database, identity: str) -> None:
        self._database, self._identity = database, identity
        self._own = indexed.c.target == identity

    def size(self) -> int:
        """The documents that the index is known to hold."""
        with self._database.reading() as connection:
            return connection.scalar(select(func.sum(indexed.c.size)).where(self._own)) or 0

    def doubt_everything(self) -> None:
        with self._database.writing() as connection:
            for site_id in connection.scalars(select(indexed.c.site_id).where(self._own)).all():
                site = self._entry(connection, site_id)
                self._save(connection, site, dict.fromkeys(site.held, IN_DOUBT), is_current=False)

    def sites_behind(self) -> list[int]:
        """Those whose products were edited since the index last had them all."""
        unknown = sites.c.id.not_in(select(indexed.c.site_id).where(self._own))
        blank = select(sites.c.id, *map(literal, (self._identity, 1, 0, 0, msgspec.msgpack.encode({}))))
        behind = select(indexed.c.site_id).where(self._own, indexed.c.edits != indexed.c.edits_sent)
        with self._database.writing() as connection:
            connection.execute(indexed.insert().from_select(list(indexed.c), blank.where(unknown)))
            return list(connection.scalars(behind.order_by(indexed.c.site_id)))

    def read(
        self, site_ids: Iterator[int], enough_bytes: int
    ) -> list[tuple[Arrears, dict[str, bytes | None]]]:
        """The next sites, each with the documents that it is due, until there are enough."""
        found, size = [], 0
        with self._database.reading() as connection:
            while size < enough_bytes and (site_id := next(site_ids, None)) is not None:
                site = self._entry(connection, site_id)
                documents = self._compare(connection, site)
                found.append((site, documents))
                size += sum(map(len, filter(None, documents.values()))) + len(site.held) * DIGEST_BYTES
        return found

    def write(self, changed: Iterable[Arrears]) -> None:
        """Whatever is still due is in doubt, so a later run sends it whichever way the product goes."""
        with self._database.writing() as connection:
            for site in changed:
                site.held |= dict.fromkeys(site.due, IN_DOUBT)
                self._save(connection, site, site.held, is_current=not site.due)

    def _entry(self, connection: Connection, site_id: int) -> Arrears:
        edits, digests = connection.execute(_ENTRY, {"index": self._identity, "site": site_id}).one()
        return Arrears(site_id, edits, msgspec.msgpack.decode(digests))

    def _compare(self, connection: Connection, site: Arrears) -> dict[str, bytes | None]:
        documents: dict[str, bytes | None] = {}
        gone = set(site.held)
        for product_id, body, has_cad, facets in connection.execute(_OFFERED, {"site": site.site_id}):
            gone.discard(product_id)
            content = document(body, has_cad, facets)
            digest = blake2b(content, digest_size=DIGEST_BYTES).digest()
            if site.held.get(product_id) != digest:
                site.due[product_id], documents[product_id] = digest, content
        site.due |= dict.fromkeys(gone)
        return documents | dict.fromkeys(gone)

    def _save(self, connection: Connection, site: Arrears, held: dict[str, bytes], is_current: bool) -> None:
        values = {
            "digests": msgspec.msgpack.encode(held),
            "size": sum(map(bool, held.values())),
            "edits_sent": site.edits if is_current else 0,
        }
        connection.execute(_SAVE, {"index": self._identity, "site": site.site_id, **values})
