"""Gives a batch of chosen products their type, category, designer and brand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from cadscout.classifiers.category.model import load_category
from cadscout.classifiers.category.product_types import Typed, type_listings
from cadscout.classifiers.core.listings import Listing
from cadscout.pipelines.facets.attribution import attribute
from cadscout.pipelines.facets.records import Context
from cadscout.pipelines.items import Product

_PATH_WORD = re.compile(r"[^\W\d_]+")
TYPED_TOGETHER = 256
"""Typing looks at a text several times. Of so many products, it still remembers how it has read each."""


def label(
    products: Sequence[Product], contexts: Sequence[Context], model: str = "default", maker: str | None = None
) -> None:
    """`model` is the category model; `maker` is the brand of the site, where that is known."""
    if not products:
        return
    names = [product.name for product in products]
    attribute(products, [context.credits for context in contexts], maker)
    listings = [
        _listing(product, [crumb for crumb in context.breadcrumb if crumb != name])
        for product, context, name in zip(products, contexts, names, strict=True)
    ]
    for product, typed in zip(products, _typed(products, listings), strict=True):
        product.type, product.category = typed.type, typed.category
    if not (own := load_category(model)).follows_types:
        for product, guess in zip(products, own.classify(listings), strict=True):
            product.category = guess.label
        unsure = [product for product in products if product.category is None and _folders(product.url)]
        again = own.classify([_listing(product, _folders(product.url)) for product in unsure])
        for product, guess in zip(unsure, again, strict=True):
            product.category = guess.label


def give_types(products: Sequence[Product]) -> None:
    """For stored products, whose breadcrumb is not at hand."""
    listings = [_listing(product, []) for product in products]
    for product, typed in zip(products, _typed(products, listings), strict=True):
        product.type = typed.type


def _typed(products: Sequence[Product], listings: Sequence[Listing]) -> Iterator[Typed]:
    for at in range(0, len(products), TYPED_TOGETHER):
        yield from _typed_together(products[at : at + TYPED_TOGETHER], listings[at : at + TYPED_TOGETHER])


def _typed_together(products: Sequence[Product], listings: Sequence[Listing]) -> list[Typed]:
    """Where the page leaves the type open, the folders of its address are tried as the breadcrumb."""
    found = type_listings(listings, load_category())
    unsure = [at for at, typed in enumerate(found) if typed.type is None and _folders(products[at].url)]
    again = [replace(listings[at], breadcrumb=_folders(products[at].url)) for at in unsure]
    for at, typed in zip(unsure, type_listings(again, load_category()), strict=True):
        if found[at].category in (None, typed.category):
            found[at] = typed
    return found


def _listing(product: Product, breadcrumb: list[str]) -> Listing:
    return Listing(product.name, breadcrumb, product.description or "", product.language)


def _folders(url: str) -> list[str]:
    """An address such as /seating/task-chairs/alva says what a breadcrumb would."""
    folders = unquote(urlsplit(url).path).strip("/").split("/")[:-1]
    return [" ".join(_PATH_WORD.findall(folder)) for folder in folders]
