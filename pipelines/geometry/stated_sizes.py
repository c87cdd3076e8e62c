"""The sizes that a product's page states, and which of several a model has."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from cadscout.pipelines.geometry.sizes import misfit, sides
from cadscout.pipelines.items import Product, Size, Variant
from cadscout.pipelines.sizes.lengths import find_lengths
from cadscout.pipelines.sizes.statements import names_size, read_size

T = TypeVar("T")
CLOSE_FIT, CLEAR_LEAD = 0.04, 0.04
"""To be chosen, a size must have at most the first misfit, and every other size the second more."""


def stated_sizes(product: Product) -> list[Size]:
    own = product.size_mm or _unlabelled(product.attributes)
    sizes = [size for variant in product.variants if (size := variant_size(product, variant))]
    # Beside variants, a product keeps only the sides on which they agree, and those alone would fit too much.
    is_telling = own and len(sides(own)) >= max((len(sides(size)) for size in sizes), default=1)
    return [own, *sizes] if own and is_telling else sizes


def best_fitting(model: Size, options: Mapping[T, Sequence[Size | None]]) -> T | None:
    """The option whose sizes fit clearly best. One without a size might fit as well, so then none is."""
    misfits = {
        option: min((misfit(model, size) for size in sizes if size), default=None)
        for option, sizes in options.items()
    }
    known = sorted(value for value in misfits.values() if value is not None)
    if (
        not known
        or len(known) < len(options)
        or known[0] > CLOSE_FIT
        or any(other < known[0] + CLEAR_LEAD for other in known[1:])
    ):
        return None
    return next(option for option, value in misfits.items() if value == known[0])


def variant_size(product: Product, variant: Variant) -> Size | None:
    stated = read_size(variant.attributes.items(), product.language)
    return stated or _unlabelled({**variant.attributes, "size": variant.name or ""})


def _unlabelled(attributes: Mapping[str, str]) -> Size | None:
    """A size such as "160 × 80 cm", which does not say which side is which. A comparison needs no order."""
    for label, value in attributes.items():
        lengths = find_lengths(value) if names_size(label) else []
        is_chain = len(lengths) in (2, 3) and all(length.is_joined for length in lengths[1:])
        if is_chain and all(length.is_exact and length.mm for length in lengths):
            return Size(*(length.mm for length in lengths))
    return None
