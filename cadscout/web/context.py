"""What routes are given: the catalogue, and the paging that every list shares."""

from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query, Request

from cadscout.pipelines.catalog.catalog import Catalog

T = TypeVar("T")
MAX_LIMIT = 500
MAX_OFFSET = 10**9


async def _catalog(request: Request) -> Catalog:
    catalog: Catalog = request.app.state.catalog
    return catalog


OpenCatalog = Annotated[Catalog, Depends(_catalog)]
Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT, description="The most items to give.")]
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET, description="How many items to skip.")]


@dataclass(slots=True)
class Paged(Generic[T]):
    """A part of a list. `next` is the address of the following part, or null at the end."""

    total: int
    items: list[T]
    next: str | None


def paged(request: Request, items: list[T], total: int, offset: int) -> Paged[T]:
    end = offset + len(items)
    following = request.url.include_query_params(offset=end)
    return Paged(total, items, f"{following.path}?{following.query}" if items and end < total else None)
