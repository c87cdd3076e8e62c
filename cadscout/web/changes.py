"""Recent changes."""

from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response

from cadscout.catalog.catalog import Catalog
from cadscout.catalog.moments import parse_moment
from cadscout.catalog.paging import list_changes
from cadscout.database.records import Change
from cadscout.web.context import Limit, Offset, OnlySite, OpenCatalog, Paged, PageNumber, Pager, paged
from cadscout.web.rendering import render

ROWS = 50
LAST_CRAWL = "last-crawl"
SINCE = f"2027-01-31, 2027-01-31T22:00Z, yesterday, 12h, 7d, 2w, or {LAST_CRAWL} for each site's last crawl."
router = APIRouter(tags=["Changes"])


@dataclass(slots=True)
class Selection:
    """A form sends an empty value for "any"."""

    since: Annotated[str, Query(description=SINCE)] = ""
    site: OnlySite = None
    product: Annotated[str, Query(description="Only the product with this id.")] = ""
    status: Annotated[Literal["", "new", "changed", "removed"], Query(description="Only this kind.")] = ""

    def read(self, catalog: Catalog, limit: int, offset: int) -> tuple[list[Change], int]:
        last_crawl = self.since == LAST_CRAWL
        since = parse_moment(self.since) if self.since and not last_crawl else None
        return list_changes(
            catalog,
            limit,
            offset,
            since=since,
            site=self.site,
            product=self.product,
            status=self.status,
            last_crawl=last_crawl,
        )


Selected = Annotated[Selection, Depends()]


@router.get("/changes", include_in_schema=False)
def changes_page(
    request: Request, catalog: OpenCatalog, selected: Selected, page: PageNumber = 1
) -> Response:
    changes, total = selected.read(catalog, ROWS, (page - 1) * ROWS)
    return render(
        request,
        "changes.html",
        changes=changes,
        sites={one.name: one.name for one in catalog.sites()},
        chosen={name: value or "" for name, value in asdict(selected).items()},
        pager=Pager(request, page, ROWS, total),
    )


@router.get("/api/changes")
def recent_changes(
    request: Request, catalog: OpenCatalog, selected: Selected, limit: Limit = 100, offset: Offset = 0
) -> Paged[Change]:
    """What is new, changed or removed, newest first, with old and new values."""
    return paged(request, *selected.read(catalog, limit, offset), offset)
