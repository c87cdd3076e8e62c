"""A product's page, and products in the API."""

from itertools import groupby
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from cadscout.api.similar import similar
from cadscout.catalog.paging import list_changes, list_products
from cadscout.pipelines.items import CadFile, Product
from cadscout.web.context import KnownProduct, Limit, Offset, OnlySite, OpenCatalog, Paged, address_with
from cadscout.web.downloads import download_address, within_reach
from cadscout.web.editing import edit_state
from cadscout.web.rendering import render
from cadscout.web.shapes import shaped_like

SHOWN_CHANGES = 10
SHOWN_ALTERNATIVES = 5
router = APIRouter(tags=["Products"])


@router.get("/products/{id}", include_in_schema=False)
def product_page(request: Request, catalog: OpenCatalog, product: KnownProduct) -> Response:
    changes, total = list_changes(catalog, SHOWN_CHANGES, product=product.id)
    by_format = groupby(sorted(product.cad_files, key=_format), _format)
    return render(
        request,
        "product.html",
        product=product,
        formats={name: list(files) for name, files in by_format},
        download_address=download_address,
        can_try=within_reach(request, product),
        alternatives=[match.product for match in similar(catalog, product, SHOWN_ALTERNATIVES)],
        shaped_like=shaped_like(catalog, product),
        changes=changes,
        change_count=total,
        editing=edit_state(catalog, product),
    )


def _format(file: CadFile) -> str:
    return file.format or "other"


@router.get("/api/products")
def all_products(
    request: Request,
    catalog: OpenCatalog,
    site: OnlySite = None,
    removed: Annotated[bool, Query(description="Include products that are no longer offered.")] = False,
    limit: Limit = 100,
    offset: Offset = 0,
    after: Annotated[str, Query(description="Start after this id, as `next` does.")] = "",
) -> Paged[Product]:
    """Every product, by id."""
    found, total = list_products(catalog, limit + 1, offset, after=after, site=site, removed=removed)
    following = address_with(request, after=found[limit - 1].id, offset=None) if found[limit:] else None
    return Paged(total, found[:limit], following)


@router.get("/api/products/{id}")
async def one_product(product: KnownProduct) -> Product:
    """One product, even if it is no longer offered."""
    return product
