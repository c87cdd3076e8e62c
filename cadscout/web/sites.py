"""Site health."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from cadscout.database.records import Health
from cadscout.web.context import Limit, Offset, OpenCatalog, Paged, paged
from cadscout.web.rendering import render

OnlyProblems = Annotated[bool, Query(description="Only the sites that need a look.")]
router = APIRouter(tags=["Sites"])


@router.get("/sites", include_in_schema=False)
def sites_page(request: Request, catalog: OpenCatalog, problems: OnlyProblems = False) -> Response:
    sites = sorted(catalog.status(), key=lambda site: not site.problem)
    return render(request, "sites.html", sites=sites, only_problems=problems)


@router.get("/api/sites")
def list_sites(
    request: Request,
    catalog: OpenCatalog,
    limit: Limit = 100,
    offset: Offset = 0,
    problems: OnlyProblems = False,
) -> Paged[Health]:
    """Each site's health, as `cadscout status` gives it."""
    sites = [site for site in catalog.status() if site.problem or not problems]
    return paged(request, sites[offset : offset + limit], len(sites), offset)
