"""The search page and its API. The address holds the whole state."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response

from cadscout.classifiers.taxonomy.table import load_taxonomy
from cadscout.errors import InputError
from cadscout.pipelines.items import Product
from cadscout.search.records import AXES, FacetValue, QueryPart, Results
from cadscout.search.searcher import MAX_QUERY_LENGTH
from cadscout.search.size_queries import describe_range, parse_range
from cadscout.web.context import Limit, Offset, OpenCatalog, Paged, PageNumber, Pager, address_with, paged
from cadscout.web.rendering import category_name, language_name, render

CARDS = 24
router = APIRouter(tags=["Search"])

Words = Annotated[
    str, Query(description="What is wanted, in any language, or a name or article number. None gives all.")
]
Values = Annotated[list[str], Query(default_factory=list, description="Repeat it for any of several values.")]
Range = Annotated[
    list[str], Query(default_factory=list, description="Such as `80-120cm`, `..140cm`, `2m..` or `30in`.")
]
AsTyped = Annotated[bool, Query(description="Only look the words up, without reading or correcting them.")]


async def _filters(
    maker: Values,
    category: Values,
    format: Values,
    language: Values,
    designer: Values,
    site: Values,
    type: Values,
    kind: Values,
    material: Values,
    width: Range,
    depth: Range,
    height: Range,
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
        "type": type,
        "kind": kind,
        "material": material,
        "width": width,
        "depth": depth,
        "height": height,
    }


Filters = Annotated[dict[str, list[str]], Depends(_filters)]


@dataclass(slots=True)
class Matches(Paged[Product]):
    facets: dict[str, list[FacetValue]]
    corrections: dict[str, str]
    partial: bool
    reading: list[QueryPart]
    note: str


@router.get("/", include_in_schema=False)
def search_page(
    request: Request,
    catalog: OpenCatalog,
    filters: Filters,
    q: Words = "",
    page: PageNumber = 1,
    as_typed: AsTyped = False,
) -> Response:
    """A filter that cannot be read is named on the page itself, where it can be put right."""
    problem, first = None, (page - 1) * CARDS
    try:
        results = catalog.search(q, limit=CARDS, offset=first, facets=True, as_typed=as_typed, **filters)
    except InputError as error:
        problem, results = str(error), Results(0, [], catalog.search(limit=0, facets=True).facets)
    return render(
        request,
        "search.html",
        status=400 if problem else 200,
        problem=problem,
        as_typed=as_typed,
        other_reading=address_with(request, as_typed=None if as_typed else "yes", page=None),
        sizes={axis: (filters[axis] or [""])[0] for axis in AXES},
        label=_label,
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
    as_typed: AsTyped = False,
) -> Matches:
    """Products, best first, with how the query was read and with counts for each filter."""
    found = catalog.search(q, limit=limit, offset=offset, facets=True, as_typed=as_typed, **filters)
    part = paged(request, found.products, found.total, offset)
    return Matches(
        part.total,
        part.items,
        part.next,
        found.facets,
        found.corrections,
        found.partial,
        found.reading,
        found.note(),
    )


def _label(name: str, value: str) -> str:
    """A filter's value as the page shows it."""
    if name in AXES:
        with suppress(InputError):
            return describe_range(parse_range(name, value)).capitalize()
    if name in ("type", "material") and (concept := load_taxonomy().concepts.get(value)):
        return concept.label.capitalize()
    if name == "cad":
        return "Has CAD files" if value == "yes" else "No CAD files"
    shown: dict[str, Callable[[str], str]] = {
        "format": str.upper,
        "kind": str.upper,
        "language": language_name,
        "category": category_name,
    }
    return shown[name](value) if name in shown else value
