"""What a catalogue keeps of inspected files, and how that reaches the site's products."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec
from sqlalchemy import Connection, bindparam, select

from cadscout.database.connection import upsert
from cadscout.database.records import from_json, to_json
from cadscout.database.rows import among
from cadscout.database.schema import inspections, look_vectors
from cadscout.pipelines.geometry.lookup import AnyFile, Inspected, inspection_key
from cadscout.pipelines.geometry.records import PREVIEWS, Examination, Inspection
from cadscout.pipelines.items import Product
from cadscout.pipelines.linking.records import Linked

SHAPES = "shape"
"""The `kind` of the vectors that a search by shape scans."""


@dataclass(slots=True)
class Looks:
    """A site's models or pictures as columns, so that 100,000 load in a moment. A row is one vector."""

    products: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    """The key of an inspection, or the address of a picture."""
    largest: list[float] = field(default_factory=list)
    """A model's largest side in mm, or 0 if that is not known."""
    vectors: bytes = b""


class InspectionStore:
    """A site's inspections within one transaction."""

    def __init__(self, connection: Connection, site_id: int) -> None:
        self._connection, self._site_id = connection, site_id
        self._own = inspections.c.site_id == site_id

    def load(self, products: Iterable[Product], linked: Linked) -> Inspected:
        bodies = self._connection.scalars(
            select(inspections.c.body).where(self._own).order_by(inspections.c.key)
        )
        return Inspected((from_json(body, Inspection) for body in bodies), files_of(products, linked))

    def add(self, results: Sequence[tuple[AnyFile, Examination]]) -> None:
        rows = {}
        for file, result in results:
            key, preview = inspection_key(file), result.preview and _digest(result.preview)
            record = Inspection(
                key,
                file.url,
                file.member,
                file.size,
                file.version,
                result.findings,
                preview or None,
                bool(result.shape),
            )
            rows[key] = {
                "site_id": self._site_id,
                "key": key,
                "preview": record.preview,
                "body": to_json(record),
                "shape": result.shape,
                "picture": result.preview,
            }
        if rows:
            self._connection.execute(upsert(inspections), list(rows.values()))

    def remove(self, keys: Iterable[str]) -> None:
        if rows := [{"gone": key} for key in keys]:
            self._connection.execute(
                inspections.delete().where(self._own, inspections.c.key == bindparam("gone")), rows
            )

    def shapes(self, keys: Iterable[str]) -> dict[str, bytes]:
        query = select(inspections.c.key, inspections.c.shape).where(
            self._own, inspections.c.shape.is_not(None)
        )
        return {row.key: row.shape for row in among(self._connection, query, inspections.c.key, keys)}

    def looks(self, kind: str) -> Looks:
        own = (look_vectors.c.site_id == self._site_id) & (look_vectors.c.kind == kind)
        content = self._connection.scalar(select(look_vectors.c.content).where(own))
        return msgspec.msgpack.decode(content, type=Looks) if content else Looks()

    def save_looks(self, kind: str, looks: Looks) -> None:
        content = msgspec.msgpack.encode(looks)
        row = {"site_id": self._site_id, "kind": kind, "digest": _digest(content), "content": content}
        self._connection.execute(upsert(look_vectors), row)

    def index_shapes(self, products: Iterable[Product], inspected: Inspected) -> None:
        """Make the search by shape follow the products as they are now."""
        from cadscout.pipelines.geometry.shape import coarse_vectors
        from cadscout.pipelines.geometry.sizes import sides

        largest: dict[tuple[str, str], float] = {}
        for product in products:
            for file in product.cad_files:
                if (one := inspected.of(file)) and one.has_shape:
                    size = file.geometry and file.geometry.size_mm
                    largest[product.id, one.key] = sides(size)[0] if size else 0.0
        shapes: Mapping[str, bytes] = self.shapes({key for _, key in largest})
        rows = {
            # A product's files often hold one mesh in several formats, and one row will do for them.
            (product, vector): key
            for product, key in sorted(largest, key=lambda pair: (pair[0], largest[pair]))
            for vector in coarse_vectors(shapes.get(key, b""))
        }
        owners, keys = [product for product, _ in rows], list(rows.values())
        sizes = [largest[pair] for pair in zip(owners, keys, strict=True)]
        self.save_looks(SHAPES, Looks(owners, keys, sizes, b"".join(vector for _, vector in rows)))


def files_of(products: Iterable[Product], linked: Linked) -> Iterable[AnyFile]:
    yield from (file for product in products for file in product.cad_files)
    yield from linked.unlinked


def preview_picture(connection: Connection, preview: str) -> bytes | None:
    """A PNG, by the address in a file's geometry."""
    preview = preview.removeprefix(PREVIEWS).removesuffix(".png")
    result: bytes | None = connection.scalar(
        select(inspections.c.picture).where(inspections.c.preview == preview).limit(1)
    )
    return result


def _digest(content: bytes) -> str:
    return hashlib.blake2s(content, digest_size=12).hexdigest()
