"""Previews, the viewer's meshes, and search by shape."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response, UploadFile

from cadscout.api.fetching import Supplier
from cadscout.api.shapes import has_photos, search_by_shape, shape_of, similar_shapes
from cadscout.api.similar import Match
from cadscout.catalog.catalog import Catalog
from cadscout.catalog.inspections import preview_picture
from cadscout.errors import CadscoutError, InputError
from cadscout.inspection.fetching import FetchedFiles
from cadscout.pipelines.archives.saving import safe_path
from cadscout.pipelines.geometry.limits import MAX_FILE_BYTES
from cadscout.pipelines.geometry.records import Order
from cadscout.pipelines.geometry.sandbox import TOO_LARGE, Sandbox
from cadscout.pipelines.items import Product
from cadscout.web.context import KnownProduct, Limit, Offset, OpenCatalog
from cadscout.web.downloads import file_key, within_reach
from cadscout.web.rendering import render
from cadscout.web.search import CARDS, Filters, Words

READERS = 2
MAX_AT_ONCE = 8
"""Files that are being read or wait for a reader."""
SHOWN_SHAPES = 5
SHOWN_FROM = 0.6
"""The least similarity of a shape on a product's page."""


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with Sandbox(READERS) as sandbox:
        app.state.sandbox, app.state.reading = sandbox, asyncio.Semaphore(MAX_AT_ONCE)
        yield


router = APIRouter(tags=["Shapes"], lifespan=_lifespan)


def shaped_like(catalog: Catalog, product: Product) -> list[Product]:
    """For a product's page: other makers' first, then the maker's own."""
    if not shape_of(catalog, product):
        return []
    found: dict[str, Product] = {}
    for same_maker in (False, True):
        if len(found) < SHOWN_SHAPES:
            matches = similar_shapes(catalog, product, SHOWN_SHAPES, same_maker=same_maker)
            found |= {one.product.id: one.product for one in matches if one.similarity >= SHOWN_FROM}
    return list(found.values())[:SHOWN_SHAPES]


@router.get("/previews/{name}", include_in_schema=False)
def preview(catalog: OpenCatalog, name: str) -> Response:
    """The picture that a file's `geometry.preview` names."""
    with catalog.database.reading() as connection:
        picture = preview_picture(connection, name) if name.isprintable() else None
    if picture is None:
        raise HTTPException(404, "there is no such preview; its file may have changed")
    # The name is a digest of the content.
    return Response(picture, 200, {"Cache-Control": "private, max-age=31536000, immutable"}, "image/png")


@router.get("/api/products/{id}/files/{key}/mesh", response_class=Response)
async def mesh(request: Request, product: KnownProduct, key: str) -> Response:
    """A model's triangles, made from the maker's file now. Each is nine 16-bit numbers, with z up."""
    file = next((file for file in product.cad_files if file_key(file) == key), None)
    if file is None:
        raise HTTPException(404, f"{product.name} has no such file now; it may have moved")
    if not within_reach(request, product)(file):
        raise HTTPException(403, f"the file is not open to us; see {product.url}")
    if (file.size or 0) > MAX_FILE_BYTES:
        raise CadscoutError(f"the model cannot be shown: {TOO_LARGE}")
    state = request.app.state
    supplier = await asyncio.to_thread(Supplier.of, product, state.catalog, state.sites)
    async with _turn(request):
        with TemporaryDirectory() as scratch:
            fetched = FetchedFiles(supplier.opener(state.means), Path(scratch))
            try:
                await fetched.fetch([file])
            except CadscoutError as error:
                raise HTTPException(502, f"the file could not be fetched from the maker: {error}") from error
            result = await asyncio.to_thread(fetched.load, file)
        if isinstance(result, Order):
            result.outputs = ("mesh",)
            result = await asyncio.to_thread(state.sandbox.examine, result)
    if not result.mesh:
        raise CadscoutError(f"the model cannot be shown: {result.findings.error or 'it has no surfaces'}")
    return Response(result.mesh, media_type="application/octet-stream")


@router.get("/api/products/{id}/similar-shapes")
def products_of_similar_shape(
    catalog: OpenCatalog,
    product: KnownProduct,
    limit: Limit = 10,
    same_maker: Annotated[bool, Query(description="Also the product's own maker's.")] = False,
) -> list[Match]:
    """The products whose models are most like this product's, best first."""
    return similar_shapes(catalog, product, limit, same_maker=same_maker)


@router.post("/api/search/shape")
async def search_shape(
    request: Request,
    catalog: OpenCatalog,
    file: UploadFile,
    filters: Filters,
    q: Words = "",
    limit: Limit = 20,
    offset: Offset = 0,
) -> list[Match]:
    """The products most like a 3D model, a photo or a sketch, best first. The file is not kept."""
    is_narrowed = q.strip() or any(filters.values())
    among = await asyncio.to_thread(catalog.matching_ids, q, **filters) if is_narrowed else None
    return await _search(request, catalog, file, limit, offset, among)


@router.get("/shape", include_in_schema=False)
def shape_page(request: Request, catalog: OpenCatalog) -> Response:
    return render(request, "shape.html", name=None, matches=[], cause=None, photos=has_photos(catalog))


@router.post("/shape", include_in_schema=False)
async def shape_results(request: Request, catalog: OpenCatalog, file: UploadFile) -> Response:
    matches, cause, status = [], None, 200
    try:
        matches = await _search(request, catalog, file, CARDS, 0, None)
    except CadscoutError as error:
        cause, status = str(error), 400 if isinstance(error, InputError) else 422
    photos = await asyncio.to_thread(has_photos, catalog)
    return render(
        request, "shape.html", status=status, name=file.filename, matches=matches, cause=cause, photos=photos
    )


async def _search(
    request: Request, catalog: Catalog, file: UploadFile, limit: int, offset: int, among: set[str] | None
) -> list[Match]:
    def search() -> list[Match]:
        with TemporaryDirectory() as scratch:
            path = Path(scratch, safe_path(file.filename or "upload").rpartition("/")[2])
            with path.open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
            sandbox = request.app.state.sandbox
            return search_by_shape(catalog, path, limit, offset=offset, among=among, sandbox=sandbox)

    async with _turn(request):
        return await asyncio.to_thread(search)


def _turn(request: Request) -> asyncio.Semaphore:
    reading: asyncio.Semaphore = request.app.state.reading
    if reading.locked():
        raise HTTPException(429, f"the limit of {MAX_AT_ONCE} models at once is reached; try again soon")
    return reading
