"""Recent changes."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from cadscout.pipelines.catalog.moments import parse_moment
from cadscout.pipelines.catalog.records import Change
from cadscout.pipelines.search.listings import list_changes
from cadscout.web.context import Limit, Offset, OnlySite, OpenCatalog, Paged, PageNumber, Pager, paged
from cadscout.web.rendering import render

ROWS = 50
router = APIRouter(tags=["Changes"])

Since = Annotated[str, Query(description="2027-01-31, 2027-01-31T22:00Z, yesterday, 12h, 7d or 2w.")]
OnlyProduct = Annotated[str, Query(description="Only the product with this id.")]
OnlyStatus = Annotated[
    Literal["", "new", "changed", "removed"], Query(description="Only this kind of change.")
]


@router.get("/changes", include_in_schema=False)
def changes_page(
    request: Request,
    catalog: OpenCatalog,
    since: Since = "",
    site: OnlySite = None,
    product: OnlyProduct = "",
    status: OnlyStatus = "",
    page: PageNumber = 1,
) -> Response:
    found = recent_changes(request, catalog, since, site, product, status, ROWS, (page - 1) * ROWS)
    return render(
        request,
        "changes.html",
        changes=found.items,
        sites={one.name: one.name for one in catalog.sites()},
        chosen={"since": since, "site": site or "", "product": product, "status": status},
        pager=Pager(request, page, ROWS, found.total),
    )


@router.get("/api/changes")
def recent_changes(
    request: Request,
    catalog: OpenCatalog,
    since: Since = "",
    site: OnlySite = None,
    product: OnlyProduct = "",
    status: OnlyStatus = "",
    limit: Limit = 100,
    offset: Offset = 0,
) -> Paged[Change]:
    """What is new, changed or removed, newest first, with old and new values."""
    moment = parse_moment(since) if since else None
    found = list_changes(catalog, limit, offset, since=moment, site=site, product=product, status=status)
    return paged(request, *found, offset)
