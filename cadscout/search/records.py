"""What a search is asked and what it answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from cadscout.pipelines.items import Product

FACETS = ("cad", "maker", "category", "format", "language", "designer", "site", "type", "kind", "material")
"""An index entry names a facet by its place here, in one digit."""
AXES = ("width", "depth", "height")


class Field(StrEnum):
    """Where a word stands. A term in the index is this letter followed by the word."""

    WHOLE = "w"
    """An entire name or article number."""
    NAME = "n"
    LABEL = "l"
    """Article numbers, variants' names, maker, designer, category and file names."""
    TEXT = "t"
    NAMED = "k"
    """A concept of the taxonomy that a name mentions."""
    DESCRIBED = "d"
    """A concept that the attributes or the start of the description mention."""
    MERE_NAME = "f"
    """A word that names a type in some language, and is only a name here: the sofa Mesa, the maker Porta."""

    def of(self, word: str) -> str:
        return self + word.replace("-", "")


@dataclass(slots=True)
class FacetValue:
    value: str
    count: int
    """The matches that have it, under the filters of the other facets."""
    chosen: bool


@dataclass(slots=True)
class QueryPart:
    """One thing that the query was taken to ask for."""

    role: Literal["type", "material", "colour", "trait", "size", "format", "word"]
    label: str
    is_met: bool = True
    """False if no result has it."""


@dataclass(slots=True)
class Results:
    """One page of matches, best first. Iterating gives its products."""

    total: int
    products: list[Product]
    facets: dict[str, list[FacetValue]] = field(default_factory=dict)
    corrections: dict[str, str] = field(default_factory=dict)
    """Words that were taken for typos, each with the likeliest spelling."""
    partial: bool = False
    """Some of the results, or all, lack a part of the query. Those that lack least come first."""
    reading: list[QueryPart] = field(default_factory=list)
    """How the query was read. It is empty if the words were only looked up."""

    def note(self) -> str:
        """How the query was read and loosened, in a few sentences."""
        read = [part.label if part.role != "word" else f"“{part.label}”" for part in self.reading]
        is_plain = all(part.role == "word" for part in self.reading)
        return " ".join(filter(None, ["" if is_plain else f"Read as: {', '.join(read)}.", self.caveat()]))

    def caveat(self) -> str:
        """What of the query was corrected, or could not be met."""
        sentences = []
        if self.corrections:
            taken = ", ".join(f"“{meant}” for “{word}”" for word, meant in self.corrections.items())
            sentences.append(f"Included {taken}.")
        unmet = [part for part in self.reading if not part.is_met]
        sentences += [f"The catalogue has no {part.label}." for part in unmet if part.role == "type"]
        if lacking := [f"“{part.label}”" for part in unmet if part.role != "type" and self.total]:
            sentences.append(f"No result has {' or '.join(lacking)}.")
        elif self.partial and not unmet:
            sentences.append("Few products have all of this, so others follow them.")
        return " ".join(sentences)

    def __iter__(self) -> Iterator[Product]:
        return iter(self.products)

    def __len__(self) -> int:
        return len(self.products)

    def __getitem__(self, index: int) -> Product:
        return self.products[index]
