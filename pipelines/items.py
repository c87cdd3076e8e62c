"""The Product item: what feeds, indexers and exports receive."""

from dataclasses import dataclass, field
from typing import Literal

Access = Literal["open", "login", "form", "dead", "damaged", "disallowed"]
CadStatus = Literal["open", "gated", "broken", "unreached", "none"]
DocumentKind = Literal["photometry", "datasheet"]
Kind = Literal["2d", "3d", "bim"]
Status = Literal["new", "changed", "unchanged", "removed"]


@dataclass(slots=True)
class Alternate:
    """The product's page in another language or region."""

    url: str
    language: str | None
    name: str | None
    description: str | None


@dataclass(slots=True)
class Size:
    """In millimetres."""

    width: float | None = None
    depth: float | None = None
    height: float | None = None


@dataclass(slots=True)
class Variant:
    """One size, finish or version in which the product is sold."""

    name: str | None = None
    sku: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Document:
    """A file that is no CAD data, and that a planner needs with it."""

    url: str
    kind: DocumentKind
    label: str | None = None


@dataclass(slots=True)
class Geometry:
    """What inspection found inside a CAD file."""

    size_mm: Size | None = None
    size_basis: str | None = None
    triangles: int | None = None
    preview: str | None = None


@dataclass(slots=True)
class CadFile:
    """A loose file or an archive member, with the grounds for linking it to the product."""

    url: str
    member: str | None
    format: str | None
    kind: Kind | None
    size: int | None
    version: str | None
    access: Access
    confidence: float
    evidence: str
    name: str | None = None
    label: str | None = None
    variant: str | None = None
    geometry: Geometry | None = None


@dataclass(slots=True, kw_only=True)
class Product:
    """One product of one maker. docs/item.md describes each field."""

    id: str = ""
    url: str
    site: str = ""
    language: str | None = None
    alternates: list[Alternate] = field(default_factory=list)
    name: str
    model: str | None = None
    brand: str | None = None
    designer: str | None = None
    sku: str | None = None
    variant_skus: list[str] = field(default_factory=list)
    description: str | None = None
    category: str | None = None
    images: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    cad_portals: list[str] = field(default_factory=list)
    cad_files: list[CadFile] = field(default_factory=list)
    status: Status = "new"
    first_seen: str | None = None
    last_changed: str | None = None
    confidence: float = 0.0
    needs_review: bool = False
    review_reasons: list[str] = field(default_factory=list)
    # New fields go last, so that the columns of a CSV export keep their places.
    type: str | None = None
    cad_status: CadStatus = "none"
    size_mm: Size | None = None
    variants: list[Variant] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
