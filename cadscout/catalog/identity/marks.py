"""What a product or a page is recognised by, whatever its address."""

import re
from dataclasses import dataclass
from typing import Self

from cadscout.pipelines.extract.choice import best_name, description_parts, is_product
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.items import Product
from cadscout.pipelines.signatures import steady

TEXT_LENGTH = 400
"""So much of a description is compared."""
SHARED_WORDS = 0.9
"""Two descriptions are one text if the longer has this share of the words of the shorter."""


@dataclass(slots=True, frozen=True)
class Mark:
    """The name and the text are in lower case."""

    name: str
    skus: tuple[str, ...] = ()
    text: str = ""
    language: str | None = None
    title: str = ""
    is_product: bool = True
    picture: str = ""
    """Only a product has one, since a page's first picture may be the site's logo."""

    @classmethod
    def of_product(cls, product: Product) -> Self:
        skus = tuple(filter(None, (product.sku, *product.variant_skus)))
        text = (product.description or "")[:TEXT_LENGTH]
        picture = steady(product.images[0]) if product.images else ""
        return cls(product.name.casefold(), skus, text.casefold(), product.language, picture=picture)

    @classmethod
    def of_page(cls, reading: Reading) -> Self:
        name = best_name(reading)
        text = "\n".join(part.text for part in description_parts(reading))[:TEXT_LENGTH]
        return cls(
            (name.text if name else reading.title).casefold(),
            tuple(reading.skus),
            text.casefold(),
            reading.language,
            reading.title,
            is_product(reading),
        )

    def is_same(self, other: "Mark") -> bool:
        """Whether an article number or the name shows the two to be one."""
        return not set(self.skus).isdisjoint(other.skus) or bool(self.name and self.name == other.name)

    def is_other(self, other: "Mark") -> bool:
        """Whether the two are plainly not one. A new name alone is a renaming, and so on for each field."""
        if self.is_same(other) or (self.text and self.opening == other.opening):
            return False
        if self.picture and self.picture == other.picture:
            return False
        ours, theirs = _words(self.name), _words(other.name)
        if self.skus and other.skus:
            return not (ours <= theirs or theirs <= ours)
        if ours & theirs or self.language != other.language:
            return False
        texts = _words(self.text) - ours, _words(other.text) - theirs
        return len(texts[0] & texts[1]) < SHARED_WORDS * min(map(len, texts))

    @property
    def opening(self) -> str:
        """Of the text without the name, so that a renaming leaves it as it is."""
        return self.text.replace(self.name, "")[: TEXT_LENGTH // 2]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
