"""Gives a batch of chosen products their category, designer and brand."""

from collections.abc import Sequence

from cadscout.classifiers.category.model import load_category
from cadscout.classifiers.listings import Listing
from cadscout.pipelines.facets.attribution import attribute
from cadscout.pipelines.facets.records import Context
from cadscout.pipelines.items import Product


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
    for product, answer in zip(products, load_category(model).classify(listings), strict=True):
        product.category = answer.label
