"""Makes a site's pictures and previews searchable by photo."""

import asyncio
import logging
from collections.abc import Sequence
from itertools import islice

from cadscout.catalog.catalog import Catalog
from cadscout.catalog.inspections import InspectionStore, Looks, preview_picture
from cadscout.crawler.http.exchange import FetchError
from cadscout.database.records import Site
from cadscout.inspection.budget import MeteredFetcher
from cadscout.pipelines.geometry.image_model import ImageModel
from cadscout.pipelines.geometry.records import PICTURE, PREVIEWS, Order
from cadscout.pipelines.geometry.sandbox import Sandbox
from cadscout.pipelines.geometry.witness import best_previews
from cadscout.pipelines.items import Product
from cadscout.pipelines.signatures import steady

logger = logging.getLogger(__name__)

PICTURES_A_PRODUCT, PREVIEWS_A_PRODUCT = 2, 2
MAX_PICTURE_BYTES = 20 << 20
AT_ONCE = 8


async def index_photos(
    catalog: Catalog, site: Site, fetcher: MeteredFetcher, sandbox: Sandbox, model: ImageModel
) -> int:
    """Gives the number of pictures that were added. Only their vectors are kept."""
    products = await asyncio.to_thread(lambda: list(catalog.products(site.name)))
    with catalog.database.reading() as connection:
        old = InspectionStore(connection, site.id).looks(model.name)
    width = len(old.vectors) // max(1, len(old.sources))
    known = {source: old.vectors[at * width : (at + 1) * width] for at, source in enumerate(old.sources)}
    ranked = sorted(pair for product in products for pair in enumerate(_sources(product)))
    waiting = iter({steady(url): url for _, url in ranked if steady(url) not in known}.items())
    before = len(known)
    try:
        while batch := list(islice(waiting, AT_ONCE)):
            pictures = {
                key: found for key, url in batch if (found := await _picture(url, catalog, fetcher, sandbox))
            }
            if pictures:
                vectors = await asyncio.to_thread(model.vectors, list(pictures.values()))
                known.update(zip(pictures, vectors, strict=True))
    finally:
        with catalog.database.writing(site.id) as connection:
            InspectionStore(connection, site.id).save_looks(model.name, _looks(products, known))
    return len(known) - before


def _sources(product: Product) -> list[str]:
    return product.images[:PICTURES_A_PRODUCT] + best_previews(product)[:PREVIEWS_A_PRODUCT]


def _looks(products: Sequence[Product], known: dict[str, bytes]) -> Looks:
    rows = [
        (product.id, key) for product in products for key in map(steady, _sources(product)) if key in known
    ]
    vectors = b"".join(known[key] for _, key in rows)
    return Looks([product for product, _ in rows], [key for _, key in rows], [], vectors)


async def _picture(url: str, catalog: Catalog, fetcher: MeteredFetcher, sandbox: Sandbox) -> bytes | None:
    if url.startswith(PREVIEWS):
        with catalog.database.reading() as connection:
            return preview_picture(connection, url)
    if not fetcher.left:
        return None
    try:
        reply = await fetcher.get(url, limit=MAX_PICTURE_BYTES, headers={"Accept": "image/*"})
    except FetchError as error:
        logger.info("%s", error)
        return None
    if reply.status != 200 or not reply.complete:
        return None
    return (await asyncio.to_thread(sandbox.examine, Order(PICTURE, reply.body, ("picture",)))).preview
