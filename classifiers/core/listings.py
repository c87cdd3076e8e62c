"""What the category and topic models read of a product."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cadscout.classifiers.core.lexicon import TRAITS, Lexicon
from cadscout.classifiers.core.tokens import Floats, Indices, Tokens

NAME_CHARACTERS = 160
DESCRIPTION_CHARACTERS = 320
"""A description says what the thing is at its start, and the rest costs time."""
CRUMBS = 3
BATCH = 48
NAME, BREADCRUMB, DESCRIPTION = range(3)
FIELD_WEIGHTS = np.array([1, 0.8, 0.35], np.float32)

_NAME_END = re.compile(r"\n|(?<=\w\w\w[.!?])\s")
_CRUMB_END = re.compile(r"\s*[>›»|]\s*|\s+/\s+")


@dataclass(slots=True, frozen=True)
class Listing:
    name: str = ""
    breadcrumb: Sequence[str] = ()
    """From the home page downwards."""
    description: str = ""
    language: str | None = None
    """That of the page, if it is known. It tells a Dutch "bank" from a German one."""

    @classmethod
    def of(cls, text: "str | Listing") -> "Listing":
        """In a plain text, the first line or sentence counts as the name if it is short enough for one."""
        if isinstance(text, Listing):
            return text
        name, *rest = _NAME_END.split(text.strip()[: NAME_CHARACTERS + DESCRIPTION_CHARACTERS], 1)
        if len(name) > NAME_CHARACTERS:
            return cls(description=text.strip())
        return cls(name, (), "".join(rest))

    def crumbs(self) -> list[str]:
        """The last few steps of the breadcrumb, without the product's own name."""
        return [crumb[:NAME_CHARACTERS] for crumb in self.breadcrumb if crumb != self.name][-CRUMBS:]

    def fields(self) -> tuple[str, str, str]:
        return self.name[:NAME_CHARACTERS], " ".join(self.crumbs()), self.description[:DESCRIPTION_CHARACTERS]


def split_breadcrumb(text: str) -> list[str]:
    return [crumb for crumb in _CRUMB_END.split(text) if crumb]


class Batch:
    """The words of some listings. `tokens` holds three texts for each: name, breadcrumb and description."""

    def __init__(self, listings: Sequence[Listing]) -> None:
        self.listings = listings
        self.tokens = Tokens([field for listing in listings for field in listing.fields()])
        self.owners: Indices = self.tokens.owners // 3
        self.fields: Indices = self.tokens.owners % 3

    def totals(self, values: Floats) -> Floats:
        """The sum of the tokens' rows, by listing and field."""
        return self.tokens.totals(values).reshape(len(self.listings), 3, values.shape[1])

    def meanings(self, lexicon: Lexicon, weights: Floats) -> Floats:
        """The weighted sum of the words' static vectors, by listing and field."""
        return self.totals(lexicon.vectors(self.tokens) * weights[:, None])


def in_batches(texts: Sequence[str | Listing]) -> Iterator[Batch]:
    for first in range(0, len(texts), BATCH):
        yield Batch([Listing.of(text) for text in texts[first : first + BATCH]])


def trait(described: Floats, name: str) -> Floats:
    """One column of the lexicon's rows."""
    return described[:, TRAITS.index(name) - len(TRAITS)]


def unit(rows: Floats) -> Floats:
    """Each row at length one; a row of zeros stays."""
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return scaled
