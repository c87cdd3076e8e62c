"""The sizes of products in the index, and which of them lie in a range."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cadscout.pipelines.cad.availability import live_files
from cadscout.pipelines.items import Product, Size
from cadscout.pipelines.sizes.lengths import find_lengths
from cadscout.pipelines.sizes.statements import names_size, read_size
from cadscout.search.facets import Mask
from cadscout.search.records import AXES

MAX_SIZES = 200
"""Of one product's variants."""
LONGER, SHORTER = "length", "shorter side"
_ROWS = (*AXES, LONGER, SHORTER)
_TIMES = re.compile(r"\d\D{0,4}[xX×] ?\d")


@dataclass(slots=True, frozen=True)
class SizeRange:
    """In millimetres, with both ends."""

    axis: str
    """One of `AXES`, or `LONGER` or `SHORTER` for that one of width and depth."""
    low: float = 0
    high: float = math.inf


def sizes_of(product: Product) -> list[Size]:
    """Those that the page states for the product and its variants.

    Failing that, those of its inspected models count, and then lengths whose directions are not stated.
    """
    found = [product.size_mm, *_variant_sizes(product)]
    if not any(found):
        measured = (file.geometry and file.geometry.size_mm for file in live_files(product))
        found = [size for size in measured if size and size.height] or [_undirected_size(product)]
    return list({(size.width, size.depth, size.height): size for size in found if size}.values())[:MAX_SIZES]


def _undirected_size(product: Product) -> Size | None:
    """Such as "160 x 80 x 74 cm", in an attribute or the name, taken in the usual order."""
    values = (
        value for label, value in product.attributes.items() if _TIMES.search(value) and names_size(label)
    )
    for text in filter(_TIMES.search, (*values, product.name)):
        lengths = find_lengths(text)
        joined = [at for at, length in enumerate(lengths) if length.is_joined]
        chain = lengths[joined[0] - 1 : joined[-1] + 1] if joined else []
        if len(chain) == len(joined) + 1 <= len(AXES) and all(
            one.mm and one.is_exact and not one.axis for one in chain
        ):
            return Size(*(one.mm for one in chain))
    return None


def _variant_sizes(product: Product) -> Iterator[Size]:
    """What a variant does not state, it has of the product."""
    own = product.size_mm or Size()
    for variant in product.variants:
        if size := read_size(variant.attributes.items(), product.language):
            yield Size(size.width or own.width, size.depth or own.depth, size.height or own.height)


def packed_sizes(product: Product) -> bytes | None:
    rows = [[getattr(size, axis) or math.nan for axis in AXES] for size in sizes_of(product)]
    return np.array(rows, "<f4").tobytes() if rows else None


class SizeTable:
    """A column for each size, with the number of its product."""

    def __init__(self) -> None:
        self._owners: NDArray[np.intp] = np.zeros(0, np.intp)
        self._lengths: NDArray[np.float32] = np.zeros((len(_ROWS), 0), np.float32)

    def replace(self, numbers: Sequence[int], packed: Sequence[bytes | None]) -> None:
        added = np.frombuffer(b"".join(filter(None, packed)), "<f4").reshape(-1, len(AXES)).T
        owners = np.repeat(numbers, [len(one) // (4 * len(AXES)) if one else 0 for one in packed])
        sides = np.fmax(added[0], added[1]), np.minimum(added[0], added[1])
        kept = ~np.isin(self._owners, numbers)
        self._owners = np.concatenate([self._owners[kept], owners])
        self._lengths = np.hstack([self._lengths[:, kept], np.vstack([added, *sides])])

    def fitting(self, ranges: Sequence[SizeRange], count: int) -> Mask:
        """The products with one size that lies in all the ranges."""
        fits = np.ones(len(self._owners), bool)
        for one in ranges:
            lengths = self._lengths[_ROWS.index(one.axis)]
            fits &= (lengths >= np.float32(one.low)) & (lengths <= np.float32(one.high))
        return self._of_products(fits, count)

    def stating(self, ranges: Sequence[SizeRange], count: int) -> Mask:
        """The products of which it is known whether they fit."""
        return self.fitting([SizeRange(one.axis) for one in ranges], count)

    def _of_products(self, chosen: Mask, count: int) -> Mask:
        mask = np.zeros(count, bool)
        mask[self._owners[chosen]] = True
        return mask
