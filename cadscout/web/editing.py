"""The edit controls of a product's page."""

from dataclasses import dataclass
from itertools import islice

from fastapi import APIRouter, Request, Response

from cadscout.api.review import Review
from cadscout.catalog.catalog import Catalog
from cadscout.catalog.paging import list_changes
from cadscout.database.records import Change
from cadscout.pipelines.items import Product
from cadscout.review.edit_values import choices
from cadscout.review.files import path_of
from cadscout.review.finding import Finder, address_of
from cadscout.review.records import Decision
from cadscout.review.store import Store
from cadscout.review.typed import folded
from cadscout.web.context import KnownProduct, OpenCatalog
from cadscout.web.rendering import render

MOST_PICKS = 8
router = APIRouter(include_in_schema=False)


@dataclass(slots=True)
class EditState:
    removal: Change | None
    """The change that removed the product, if it is not offered."""
    decisions: list[tuple[Decision, str]]
    """Those that stand on it, each in words."""


def edit_state(catalog: Catalog, product: Product) -> EditState:
    changes = list_changes(catalog, 1, product=product.id)[0] if product.status == "removed" else []
    review = Review(catalog, site=product.site)
    return EditState(next(iter(changes), None), review.worded(review.standing_on(product.id)))


@router.get("/products/{id}/edit")
def edit_form(request: Request, product: KnownProduct) -> Response:
    return render(
        request,
        "edit_form.html",
        product=product,
        choices={name: choices(name) for name in ("type", "category")},
        files={address_of(file): path_of(file) for file in product.cad_files},
    )


@router.get("/review/files")
def file_picks(request: Request, catalog: OpenCatalog, site: str, q: str) -> Response:
    """The site's CAD files whose path or address has all the words."""
    site_id, words = catalog.site(site).id, folded(q).split()
    with catalog.database.reading() as connection:
        finder = Finder(Store(connection, site_id))
        paths = ((file, folded(f"{path_of(file)} {file.url}")) for file in finder.all_files())
        found = list(
            islice((file for file, path in paths if all(word in path for word in words)), MOST_PICKS)
        )
        holders = [[one.product for one in finder.holdings(file) if one.product] for file in found]
    names = {name: product.name for ids in holders for name in ids[:1] if (product := catalog.product(name))}
    picks = [
        {"address": address_of(file), "path": path_of(file), "holders": [names.get(one) for one in ids]}
        for file, ids in zip(found, holders, strict=True)
    ]
    return render(request, "edit_files.html", picks=picks, typed=q.strip())
