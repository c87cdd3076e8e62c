"""Geometry's part in settling a site. For a site that was never inspected it costs one query."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from cadscout.catalog.catalog import Catalog
from cadscout.catalog.inspections import InspectionStore
from cadscout.catalog.site_data import SiteData
from cadscout.database.records import Site, from_json, to_json
from cadscout.database.schema import open_files
from cadscout.pipelines.geometry.siblings import choose_siblings
from cadscout.pipelines.geometry.witness import add_geometry
from cadscout.pipelines.items import Product
from cadscout.pipelines.linking.records import Linked, OpenFile


class SiteGeometry:
    """Call `choose` after linking, `finish` once the files have their products, and `save` with these."""

    def __init__(
        self, connection: Connection, site_id: int, products: Sequence[Product], linked: Linked
    ) -> None:
        self._site_id, self._products, self._linked = site_id, products, linked
        self.inspected = InspectionStore(connection, site_id).load(products, linked)

    def choose(self) -> bool:
        """True if a file went to another product."""
        return bool(self.inspected.by_key) and choose_siblings(self._products, self._linked, self.inspected)

    def finish(self) -> None:
        for product in self._products if self.inspected.by_key else ():
            add_geometry(product, self.inspected)

    def save(self, connection: Connection, known: Iterable[Product] = ()) -> None:
        """`known` are the stored products, of which some may stay though they were not found this time."""
        if self.inspected.by_key:
            products = {
                product.id: product for product in (*known, *self._products) if product.status != "removed"
            }
            InspectionStore(connection, self._site_id).index_shapes(products.values(), self.inspected)


def files_in_doubt(connection: Connection, site_id: int) -> Linked:
    """As the last settling left them."""
    linked = Linked()
    query = select(open_files.c.linked, open_files.c.body).where(open_files.c.site_id == site_id)
    for is_linked, body in connection.execute(query.order_by(open_files.c.number)):
        (linked.close_calls if is_linked else linked.unlinked).append(from_json(body, OpenFile))
    return linked


def publish_geometry(catalog: Catalog, site: Site) -> bool:
    """Write what was inspected into the stored products, which is no change by the maker.

    Gives True if sizes would also move files between products, which only settling can do.
    """
    with catalog.database.writing(site.id) as connection:
        data = SiteData(connection, site.id)
        live = [one for one in data.products().values() if one.product.status != "removed"]
        products, before = [one.product for one in live], [to_json(one.product) for one in live]
        geometry = SiteGeometry(connection, site.id, products, files_in_doubt(connection, site.id))
        geometry.finish()
        data.write_products(
            [one for one, old in zip(live, before, strict=True) if to_json(one.product) != old]
        )
        geometry.save(connection)
        return geometry.choose()
