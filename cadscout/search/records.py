"""What a search is asked and what it answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from cadscout.pipelines.items import Product

FACETS = ("cad", "maker", "category", "format", "language", "designer", "site")


class Field(StrEnum):
    """Where a word stands. A term in the index is this letter followed by the word."""

    WHOLE = "w"
    """An entire name or article number."""
    NAME = "n"
    LABEL = "l"
    """Article numbers, maker, designer, category and file names."""
    TEXT = "t"


@dataclass(slots=True)
class FacetValue:
    value: str
    count: int
    """The matches that have it, under the filters of the other facets."""
    chosen: bool


@dataclass(slots=True)
class Results:
    """One page of matches, best first. Iterating gives its products."""

    total: int
    products: list[Product]
    facets: dict[str, list[FacetValue]] = field(default_factory=dict)
    corrections: dict[str, str] = field(default_factory=dict)
    """Words that were taken for typos, each with the likeliest spelling."""
    partial: bool = False
    """No product has all the words, so these have most of them."""

    def note(self) -> str:
        """How the query was loosened, if it was."""
        taken = ", ".join(f"“{meant}” for “{word}”" for word, meant in self.corrections.items())
        lacking = "No product has all the words; these have most." if self.partial else ""
        return f"Included {taken}. {lacking}".strip() if taken else lacking

    def __iter__(self) -> Iterator[Product]:
        return iter(self.products)

    def __len__(self) -> int:
        return len(self.products)

    def __getitem__(self, index: int) -> Product:
        return self.products[index]
