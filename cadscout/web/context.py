"""What routes are given: the catalogue, and the paging that every list shares."""

from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Path, Query, Request

from cadscout.catalog.catalog import Catalog
from cadscout.pipelines.items import Product

T = TypeVar("T")
MAX_LIMIT = 500
MAX_OFFSET = 10**9
MAX_PAGE = 10**6
NEAR_PAGES = 2


async def _catalog(request: Request) -> Catalog:
    catalog: Catalog = request.app.state.catalog
    return catalog


OpenCatalog = Annotated[Catalog, Depends(_catalog)]
Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT, description="The most items to give.")]
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET, description="How many items to skip.")]
PageNumber = Annotated[int, Query(ge=1, le=MAX_PAGE)]
OnlySite = Annotated[str | None, Query(description="Only this site, by its name or any address on it.")]


def _product(catalog: OpenCatalog, id: Annotated[str, Path(description="The product's id.")]) -> Product:
    if product := catalog.product(id):
        return product
    raise HTTPException(404, f"the catalogue has no product {id!r}")


KnownProduct = Annotated[Product, Depends(_product)]


@dataclass(slots=True)
class Paged(Generic[T]):
    """A part of a list. `next` is the address of the following part, or null at the end."""

    total: int
    items: list[T]
    next: str | None


def paged(request: Request, items: list[T], total: int, offset: int) -> Paged[T]:
    end = offset + len(items)
    return Paged(total, items, address_with(request, offset=end) if items and end < total else None)


@dataclass(slots=True)
class Pager:
    """Links between the pages of a list, and to the same list with fewer filters."""

    request: Request
    page: int
    size: int
    total: int

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))

    def numbers(self) -> list[int]:
        near = range(max(1, self.page - NEAR_PAGES), min(self.last, self.page + NEAR_PAGES) + 1)
        return sorted({1, *near, self.last})

    def to(self, page: int) -> str:
        return address_with(self.request, page=page if page > 1 else None)

    def without(self, name: str, value: str) -> str:
        return address_with(self.request, (name, value), page=None)


def address_with(request: Request, dropped: tuple[str, str] | None = None, **values: object) -> str:
    """The request's address with these query `values` changed. A value of None removes its parameter."""
    pairs = [pair for pair in request.query_params.multi_items() if pair[0] not in values and pair != dropped]
    pairs += [(name, str(value)) for name, value in values.items() if value is not None]
    return f"{request.scope['path']}?{urlencode(pairs)}".removesuffix("?")
