"""Checks an answer against its question, and gives the value that the decision carries."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

from cadscout.errors import InputError
from cadscout.pipelines.items import Product
from cadscout.pipelines.settle.survey import sentences
from cadscout.review.records import Answer, Question

LONGEST_NAME = 300
NAMED_MATCHES = 5
NUMBER_KEYS = 9


class ProductFinder:
    """Finds one of a site's products by its id, article number, name or address."""

    def __init__(self, by_id: Callable[[str], bool], products: Callable[[], Iterable[Product]]) -> None:
        self._by_id, self._products = by_id, products
        self._index: defaultdict[str, set[str]] | None = None

    def find(self, typed: str) -> str:
        if self._by_id(typed):
            return typed
        matches = sorted(self._indexed().get(_folded(typed), ()))
        if not matches:
            raise InputError(
                f"the site has no product with the id, article number, name or address {typed!r}"
            )
        if matches[1:]:
            ids = ", ".join(matches[:NAMED_MATCHES]) + ", …" * (len(matches) > NAMED_MATCHES)
            raise InputError(f"{len(matches)} products go by {typed!r}; give one's id: {ids}")
        return matches[0]

    def _indexed(self) -> defaultdict[str, set[str]]:
        if self._index is None:
            self._index = defaultdict(set)
            for product in self._products():
                label = f"{product.name} ({product.sku})"
                for name in (
                    product.id,
                    product.name,
                    label,
                    product.url,
                    product.sku,
                    *product.variant_skus,
                ):
                    self._index[_folded(name or "")].add(product.id)
        return self._index


def cuttable_parts(question: Question) -> list[str]:
    """A snippet's sentences, each of which one key can cut. Those past the ninth key go together."""
    parts = sentences(question.text) if question.kind == "snippet" else []
    if parts[NUMBER_KEYS:]:
        parts[NUMBER_KEYS - 1 :] = [" ".join(parts[NUMBER_KEYS - 1 :])]
    return parts if parts[1:] else []


def checked(
    question: Question, answer: Answer, value: str | None, finder: ProductFinder
) -> tuple[Answer, str | None]:
    """A correction that changes nothing counts as accepting."""
    value = _clean(value or "")
    if answer not in ("accept", "reject", "correct"):
        raise InputError(f"{answer!r} is no answer; the answers are accept, reject and correct")
    if (answer == "correct") != bool(value):
        raise InputError("a correction needs a value" if not value else f"'{answer}' takes no value")
    if answer == "reject":
        if question.kind == "name" and not question.options[1:]:
            raise InputError("the page offers no other name; correct this one instead")
        return answer, None
    if question.kind in ("link", "file"):
        return _product(question, value, finder)
    if not value or value.split() == question.text.split():
        return "accept", question.text
    if question.kind == "page":
        raise InputError("a page is accepted or rejected; it cannot be corrected")
    if question.kind == "snippet":
        return answer, _part_of(question.text, value)
    if len(value) > LONGEST_NAME:
        raise InputError(f"a name has at most {LONGEST_NAME} characters")
    return answer, " ".join(value.split())


def _product(question: Question, typed: str, finder: ProductFinder) -> tuple[Answer, str]:
    if typed:
        product = finder.find(typed)
        is_proposed = product == question.product and question.products == 1
        return "accept" if is_proposed else "correct", product
    if question.product is None:
        raise InputError("no product is proposed for this file; name one, or reject the file")
    return "accept", finder.find(question.product)


def _part_of(text: str, kept: str) -> str:
    """A description stays the maker's own words."""
    remaining = iter(_folded(text))
    if not all(character in remaining for character in _folded(kept) if character != " "):
        raise InputError("a snippet is corrected by cutting; the correction has text that the snippet lacks")
    return kept


def _clean(text: str) -> str:
    """Without control characters and lone surrogates, and with plain line ends."""
    lines = (
        "".join(c if unicodedata.category(c) not in ("Cc", "Cs") else " " for c in line)
        for line in text.splitlines()
    )
    return "\n".join(filter(None, map(str.strip, lines)))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
