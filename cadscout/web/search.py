"""The search page and its API. The address holds the whole state."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response

from cadscout.pipelines.items import Product
from cadscout.search.records import FacetValue
from cadscout.search.searcher import MAX_QUERY_LENGTH
from cadscout.web.context import Limit, Offset, OpenCatalog, Paged, PageNumber, Pager, paged
from cadscout.web.rendering import render

CARDS = 24
router = APIRouter(tags=["Search"])

Words = Annotated[
    str, Query(description="Words of a name, article number, description or file name. None gives all.")
]
Values = Annotated[list[str], Query(default_factory=list, description="Repeat it for any of several values.")]


async def _filters(
    maker: Values,
    category: Values,
    format: Values,
    language: Values,
    designer: Values,
    site: Values,
    cad: Annotated[
        list[Literal["yes", "no"]], Query(default_factory=list, description="Whether it has CAD files.")
    ],
) -> dict[str, list[str]]:
    return {
        "cad": list(cad),
        "maker": maker,
        "category": category,
        "format": format,
        "language": language,
        "designer": designer,
        "site": site,
    }


Filters = Annotated[dict[str, list[str]], Depends(_filters)]


@dataclass(slots=True)
class Matches(Paged[Product]):
    facets: dict[str, list[FacetValue]]
    corrections: dict[str, str]
    partial: bool


@router.get("/", include_in_schema=False)
def search_page(
    request: Request, catalog: OpenCatalog, filters: Filters, q: Words = "", page: PageNumber = 1
) -> Response:
    results = catalog.search(q, limit=CARDS, offset=(page - 1) * CARDS, facets=True, **filters)
    return render(
        request,
        "search.html",
        query=q,
        longest=MAX_QUERY_LENGTH,
        results=results,
        chosen=[
            (name, value) for name, values in filters.items() for value in dict.fromkeys(values) if value
        ],
        pager=Pager(request, page, CARDS, results.total),
    )


@router.get("/api/search")
def search(
    request: Request,
    catalog: OpenCatalog,
    filters: Filters,
    q: Words = "",
    limit: Limit = 20,
    offset: Offset = 0,
) -> Matches:
    """Products, best first, with counts for each filter. Typos, accents and partial words are forgiven."""
    found = catalog.search(q, limit=limit, offset=offset, facets=True, **filters)
    part = paged(request, found.products, found.total, offset)
    return Matches(part.total, part.items, part.next, found.facets, found.corrections, found.partial)
