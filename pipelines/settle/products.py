"""From the pages of one site to its products."""

from collections.abc import Callable, Iterable, Mapping, Set

from cadscout.classifiers.style import Style
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.items import Product
from cadscout.pipelines.settle.records import Found, Place, StoredPage


def find_products(
    pages: Callable[[], Iterable[StoredPage]],
    *,
    dead: Set[str] = frozenset(),
    redirects: Mapping[str, str] | None = None,
    language: str | None = None,
    brand: str | None = None,
    style: Style | None = None,
    review: Callable[[Reading], Reading] | None = None,
) -> list[Found]:
    """The site's products, in the order of their addresses."""
    found = []
    for page in pages():
        reading = review(page.reading) if review else page.reading
        if reading.product_probability >= 0.5 and reading.names:
            name = max(reading.names, key=lambda name: name.probability).text
            text = "\n".join(snippet.text for snippet in reading.snippets if snippet.probability >= 0.5)
            product = Product(url=reading.url, name=name, description=text or None, brand=brand)
            found.append(Found(product, [Place(reading.url)]))
    return found
