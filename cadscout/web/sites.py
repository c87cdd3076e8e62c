"""Site health."""

from fastapi import APIRouter, Request, Response

from cadscout.database.records import Health
from cadscout.web.context import Limit, Offset, OpenCatalog, Paged, paged
from cadscout.web.rendering import render

router = APIRouter(tags=["Sites"])


@router.get("/sites", include_in_schema=False)
def sites_page(request: Request, catalog: OpenCatalog) -> Response:
    return render(request, "sites.html", sites=sorted(catalog.status(), key=lambda site: not site.problem))


@router.get("/api/sites")
def list_sites(
    request: Request, catalog: OpenCatalog, limit: Limit = 100, offset: Offset = 0
) -> Paged[Health]:
    """Each site's health, as `cadscout status` gives it."""
    sites = catalog.status()
    return paged(request, sites[offset : offset + limit], len(sites), offset)
