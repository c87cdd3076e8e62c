"""What settling reads, and what its steps hand to each other."""

from dataclasses import dataclass, field

from cadscout.pipelines.cad.records import Downloads
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.facets.records import Context
from cadscout.pipelines.items import Product


@dataclass(slots=True)
class StoredPage:
    """One page as the catalogue holds it."""

    reading: Reading
    downloads: Downloads = field(default_factory=Downloads)
    links: list[tuple[str, str]] = field(default_factory=list)
    """Distinct (normalised URL, link text) of its links within the site."""
    lines: bytes = b""
    """Its packed `Lines`."""
    ruled: dict[str, str] = field(default_factory=dict)
    """What the site's rules found on it, by field."""


@dataclass(slots=True, frozen=True)
class Place:
    """A page that shows a product or, where it shows several, the product's run of blocks."""

    url: str
    blocks: tuple[int, int] | None = None


@dataclass(slots=True)
class Found:
    """A product before it has files, an id and a status."""

    product: Product
    places: list[Place]
    """Every duplicate and translation; the leading page first."""
    context: Context = field(default_factory=Context)
