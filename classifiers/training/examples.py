"""What the models learn from: labelled texts, each with the site that it came from."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(slots=True, frozen=True)
class Snippet:
    text: str
    is_description: bool
    site: str = ""
    """Cross-validation keeps the snippets of one site together."""
    language: str = ""
    weight: float = 1.0


@dataclass(slots=True, frozen=True)
class Passage:
    text: str
    spans: Sequence[Sequence[int]]
    """The start and end, in characters, of each name or description in the text."""
    site: str = ""
    language: str = ""
    title: str = ""
    brand: str = ""
    """The product's title and brand, where known. Only the teacher sees them."""
