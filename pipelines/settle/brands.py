"""The brand of the products whose pages name none."""

import re
from collections import Counter
from collections.abc import Iterable

from cadscout.pipelines.items import Product

USUAL_SHARE = 0.8
FEWEST_TITLES = 3
MOST_WORDS = 4
"""More make a slogan."""
_SEPARATOR = re.compile(r"\s+[-–—·•»]\s+|\s*(?:[|｜]|::)\s*")


def usual_brand(products: list[Product], titles: Iterable[str]) -> str | None:
    """The one that nearly all products name or, if none names any, the site's name in their titles."""
    if named := Counter(product.brand for product in products if product.brand):
        return _usual(named, named.total())
    parts = [_SEPARATOR.split(title) for title in set(titles)]
    if len(parts) < FEWEST_TITLES:
        return None
    ends = (_usual(Counter(split[end] for split in parts if len(split) > 1), len(parts)) for end in (-1, 0))
    return next((end for end in ends if end and len(end.split()) <= MOST_WORDS), None)


def _usual(counts: Counter[str], total: int) -> str | None:
    return next((text for text, count in counts.items() if count >= USUAL_SHARE * total), None)
