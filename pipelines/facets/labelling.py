"""Gives a batch of chosen products their category, designer and brand."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from cadscout.classifiers.category.model import load_category
from cadscout.classifiers.core.listings import Listing
from cadscout.pipelines.facets.attribution import attribute
from cadscout.pipelines.facets.records import Context
from cadscout.pipelines.items import Product

_PATH_WORD = re.compile(r"[^\W\d_]+")


def label(
    products: Sequence[Product], contexts: Sequence[Context], model: str = "default", maker: str | None = None
) -> None:
    """`model` is the category model; `maker` is the brand of the site, where that is known."""
    if not products:
        return
    names = [product.name for product in products]
    attribute(products, [context.credits for context in contexts], maker)
    listings = [
        Listing(
            product.name, [crumb for crumb in context.breadcrumb if crumb != name], product.description or ""
        )
        for product, context, name in zip(products, contexts, names, strict=True)
    ]
    classify, unsure = load_category(model).classify, []
    for product, listing, answer in zip(products, listings, classify(listings), strict=True):
        product.category = answer.label
        if answer.label is None and (folders := _folders(product.url)):
            unsure.append((product, replace(listing, breadcrumb=folders)))
    for (product, _), answer in zip(unsure, classify([listing for _, listing in unsure]), strict=True):
        product.category = answer.label


def _folders(url: str) -> list[str]:
    """An address such as /seating/task-chairs/alva says what a breadcrumb would."""
    folders = unquote(urlsplit(url).path).strip("/").split("/")[:-1]
    return [" ".join(_PATH_WORD.findall(folder)) for folder in folders]
