"""Says which variant of its product a file shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from cadscout.pipelines.cad.name_words import GLUE, is_filler, plain_label, words_of
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.items import Product, Variant

MAX_RUN = 10
"""The most words of an article number or a variant's name."""


class VariantIndex:
    """A product's variants by their article numbers, their names, and the words that only one of them has."""

    def __init__(self, product: Product) -> None:
        others = (product.sku, *product.variant_skus) if product.variant_skus else ()
        variants = product.variants or [Variant(sku=sku) for sku in others]
        self._numbers, self._names, self._words = (defaultdict[str, set[str]](set) for _ in range(3))
        own = _words(product.name)
        for variant in variants:
            if variant.sku:
                self._numbers["".join(_words(variant.sku))].add(variant.sku)
                if (name := _words(variant.name or "")) != own:
                    self._names["".join(name)].add(variant.sku)
                for word in set(_words(" ".join([*name, *variant.attributes.values()]))).difference(own):
                    if len(word) > 1 and not is_filler(word):
                        self._words[word].add(variant.sku)

    def variant_of(self, path: str, links: Iterable[FileLink]) -> str | None:
        """The article number. None for a file that several variants share."""
        if not self._numbers:
            return None
        name = _words(path.rpartition("/")[2])
        by_place = [self._named([link.text, link.row, *link.titles]) for link in links]
        if len(set().union(*by_place)) > 1 and all(len(one) == 1 for one in by_place):
            return None
        found = (
            _longest(self._numbers, name)
            or set().union(*by_place)
            or self._named([path.rpartition("/")[2], path])
        )
        return found.pop() if len(found) == 1 else None

    def _named(self, texts: list[str]) -> set[str]:
        """By the first of the texts that has a number or a name; else by the first with a telling word."""
        cut = [_words(plain_label(text)) for text in texts]
        for words in cut:
            if found := _longest(self._numbers, words) or _longest(self._names, words):
                return found
        for words in cut:
            if holders := [self._words[word] for word in words if word in self._words]:
                return set.intersection(*holders)
        return set()


def _words(text: str) -> list[str]:
    return [word for word in words_of(text) if word != GLUE]


def _longest(index: dict[str, set[str]], words: list[str]) -> set[str]:
    """The variants whose keys runs of the words spell. "TV-41" does not count within "TV-41-B"."""
    return set().union(*_runs(index, words))


def _runs(index: dict[str, set[str]], words: list[str]) -> Iterator[set[str]]:
    start = 0
    while start < len(words):
        ends = range(min(len(words), start + MAX_RUN), start, -1)
        end = next((end for end in ends if "".join(words[start:end]) in index), start)
        if end > start:
            yield index["".join(words[start:end])]
        start = max(end, start + 1)
