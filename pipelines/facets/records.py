"""What the facets read of a page besides its product."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Context:
    breadcrumb: list[str] = field(default_factory=list)
    credits: list[str] = field(default_factory=list)
    """Lines that may name the designer or the brand."""
