"""A product, or a page that might be one, while its site's questions are drawn up."""

from dataclasses import dataclass

from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.settle.records import Found


@dataclass(slots=True)
class Views:
    """One page, as each step leaves it."""

    key: str
    scored: Reading
    """With the evidence of the whole site."""
    taught: Reading
    decided: Reading


@dataclass(slots=True)
class ReviewEntry:
    found: Found
    is_product: bool

    @property
    def id(self) -> str:
        return self.found.product.id
