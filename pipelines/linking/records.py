"""What linking takes and gives."""

from dataclasses import dataclass, field

from cadscout.pipelines.items import Access


@dataclass(slots=True)
class Names:
    """What one product goes by."""

    names: list[str]
    skus: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Link:
    product: str
    file: str
    confidence: float
    evidence: str


@dataclass(slots=True)
class Rival:
    """A product that a file may belong to."""

    product: str
    confidence: float
    evidence: str


@dataclass(slots=True, kw_only=True)
class OpenFile:
    """A CAD file that no product got, or whose link is a close call."""

    url: str
    member: str | None
    format: str | None
    size: int | None
    version: str | None
    access: Access
    page: str
    """A page that offers it."""
    reason: str
    rivals: list[Rival]
    """The likeliest first, those that it was linked to included."""


@dataclass(slots=True)
class Linked:
    unlinked: list[OpenFile] = field(default_factory=list)
    close_calls: list[OpenFile] = field(default_factory=list)
