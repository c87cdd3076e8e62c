"""Gives each product the id that it had in the last crawl, or one made from its address."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from urllib.parse import unquote

from cadscout.database.records import StoredProduct
from cadscout.pipelines.items import Product
from cadscout.pipelines.settle.records import Found

SLUG_LENGTH = 40


def place_keys(found: Found) -> list[str]:
    """Its pages; on a page of several products, its name tells it from the others."""
    return [
        f"{place.url}#{found.product.name.casefold()}" if place.blocks else place.url
        for place in found.places
    ]


def assign_ids(site: str, found: Sequence[Found], known: Mapping[str, StoredProduct]) -> None:
    """A product is known again by its leading page, else by any of its pages, else by name and number."""
    by_place: dict[str, str] = {}
    for entry in sorted(
        known.values(), key=lambda entry: (entry.product.status != "removed", entry.product.id)
    ):
        by_place.update(dict.fromkeys(entry.places, entry.product.id))
    taken: set[str] = set()

    def claim(product: Product, candidates: Iterable[str | None]) -> None:
        if not product.id:
            product.id = next((name for name in candidates if name and name not in taken), "")
            taken.add(product.id)

    for count in (1, None):
        for one in found:
            claim(one.product, map(by_place.get, place_keys(one)[:count]))
    vanished = _by_name(entry.product for name, entry in known.items() if name not in taken)
    for key, moved in _by_name(one.product for one in found if not one.product.id).items():
        if len(moved) == len(vanished[key]) == 1:
            claim(moved[0], [vanished[key][0].id])
    taken.update(known)
    for one in found:
        one.product.site = site
        claim(one.product, _fresh_ids(site, place_keys(one)[0]))


def _by_name(products: Iterable[Product]) -> defaultdict[tuple[str, str | None], list[Product]]:
    groups = defaultdict(list)
    for product in products:
        groups[product.name.casefold(), product.sku].append(product)
    return groups


def _fresh_ids(site: str, place: str) -> Iterable[str]:
    """The same in every catalogue, unless the first is taken."""
    address = place.partition("//")[2].removeprefix("www.")
    ending = re.sub(r"(/index)?\.(html?|php|aspx?)\b|/$", "", unquote(address)).rpartition("/")[2]
    plain = unicodedata.normalize("NFKD", ending).encode("ascii", "ignore").decode().lower()
    slug = re.sub(r"[^a-z0-9]+", "-", plain)[-SLUG_LENGTH:].strip("-")
    seed = f"{site} {address}"
    while True:
        seed = blake2b(seed.encode(), digest_size=6).hexdigest()
        yield f"{slug}-{seed}" if slug else seed
