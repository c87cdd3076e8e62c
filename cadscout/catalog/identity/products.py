"""Gives each product the id that it had in the last crawl, or one made from its address."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from urllib.parse import unquote

from cadscout.catalog.identity.marks import Mark
from cadscout.catalog.identity.pages import Moves
from cadscout.database.records import StoredProduct
from cadscout.pipelines.items import Product
from cadscout.pipelines.settle.records import Found
from cadscout.pipelines.signatures import without_scheme

SLUG_LENGTH = 40
_SIGNS: tuple[Callable[[Product], Hashable], ...] = (
    lambda product: (product.name.casefold(), product.sku),
    lambda product: product.sku,
    lambda product: product.name.casefold(),
    lambda product: Mark.of_product(product).picture,
    lambda product: None if product.sku else Mark.of_product(product).opening,
)
"""What a product is known by when none of its pages is, the surest first."""


def place_keys(found: Found) -> list[str]:
    """Its pages; on a page of several products, its name tells it from the others."""
    return [
        f"{place.url}#{found.product.name.casefold()}" if place.blocks else place.url
        for place in found.places
    ]


def assign_ids(
    site: str, found: Sequence[Found], known: Mapping[str, StoredProduct], moves: Moves | None = None
) -> None:
    """A product is known again by its pages, wherever they have moved, else by one of the `_SIGNS`.

    Removed products are known again too. A page that now shows plainly another product passes on no id.
    """
    taken: set[str] = set()

    def claim(product: Product, candidates: Iterable[str]) -> None:
        if not product.id:
            product.id = next((name for name in candidates if name not in taken), "")
            taken.add(product.id)

    was_at = defaultdict(list)
    for entry in sorted(known.values(), key=lambda e: (e.product.status == "removed", e.product.id)):
        for place in entry.places:
            was_at[place].append(entry.product)
    former = (moves or Moves()).former
    for reach in ("leading page", "any page", "former address"):
        for one in (one for one in found if not one.product.id):
            places = place_keys(one)[: 1 if reach == "leading page" else None]
            if reach == "former address":
                places = [source for place in places for source in former(place)]
            earlier = (old for place in places for old in was_at.get(place, ()))
            claim(one.product, (old.id for old in earlier if _may_be(old, one.product)))
    for sign in _SIGNS:
        vanished = [entry.product for name, entry in known.items() if name not in taken]
        for product, old in _pairs([one.product for one in found], vanished, sign):
            claim(product, [old.id])
    taken.update(known)
    for one in found:
        one.product.site = site
        claim(one.product, fresh_ids(site, place_keys(one)[0]))


def _may_be(old: Product, new: Product) -> bool:
    return old.name == new.name or not Mark.of_product(old).is_other(Mark.of_product(new))


def _pairs(
    products: list[Product], vanished: list[Product], sign: Callable[[Product], Hashable]
) -> Iterator[tuple[Product, Product]]:
    """New and vanished products that share a sign which no other product has."""
    if not vanished:
        return
    bearers, former = Counter(map(sign, products)), defaultdict(list)
    for old in vanished:
        former[sign(old)].append(old)
    for product in products:
        if not product.id and (key := sign(product)) and bearers[key] == 1:
            same = [old for old in former[key] if old.status != "removed"] or former[key]
            if len(same) == 1 and (not (product.sku and same[0].sku) or product.sku == same[0].sku):
                yield product, same[0]


def fresh_ids(site: str, place: str) -> Iterable[str]:
    """The same in every catalogue, unless the first is taken."""
    address = without_scheme(place)
    ending = re.sub(r"(/index)?\.(html?|php|aspx?)\b|/$", "", unquote(address)).rpartition("/")[2]
    plain = unicodedata.normalize("NFKD", ending).encode("ascii", "ignore").decode().lower()
    slug = re.sub(r"[^a-z0-9]+", "-", plain)[-SLUG_LENGTH:].strip("-")
    seed = f"{site} {address}"
    while True:
        seed = blake2b(seed.encode(), digest_size=6).hexdigest()
        yield f"{slug}-{seed}" if slug else seed
