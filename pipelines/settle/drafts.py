"""A product as one page shows it, before its copies and translations are merged."""

from dataclasses import dataclass

from cadscout.pipelines.facets.records import Context
from cadscout.pipelines.items import Product
from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.records import Place

PICTURE_ENDINGS = (".jpg", ".jpeg", ".png", ".webp", ".avif", ".gif", ".svg")


@dataclass(slots=True, kw_only=True)
class ProductDraft:
    product: Product
    context: Context
    place: Place
    page: int
    part: tuple[int, int] | None
    """Which of how many, on a page that presents several products."""
    address: Address
    name: str
    """In the form in which names are compared."""
    title: str
    wording: int
    """A hash of all its snippets, to tell apart pages that have no description."""
    files: frozenset[str]
    canonical: str | None
    translations: dict[str, str]
    neutral: Address
    """The address without its marks of language."""
    marks: str

    @property
    def locale(self) -> tuple[str | None, str]:
        return self.product.language, self.marks

    @property
    def picture(self) -> str | None:
        """The first picture's address, less the parameters that set its size or beat a cache."""
        if not self.product.images:
            return None
        path = self.product.images[0].partition("?")[0]
        return path if path.lower().endswith(PICTURE_ENDINGS) else self.product.images[0]
