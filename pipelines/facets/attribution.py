"""Gives products their designer and brand from their credits, and keeps both out of their names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from cadscout.pipelines.facets import credits
from cadscout.pipelines.facets.credits import Credit, Parties
from cadscout.pipelines.items import Product

_SEPARATOR = re.compile(r"(\s+[-–—·•/]\s+|\s*[|｜]\s*|,\s+)")
_AFTER_CREDIT = re.compile(r"^(?:\s*\(\d{4}\)|[\s,]*(?:1[89]|20)\d\d\b)?\)?")
_TRAILING = " ,;:-–—·•|/("
_key = lru_cache(1 << 12)(credits.key)


def attribute(products: Sequence[Product], lines: Sequence[Sequence[str]], maker: str | None = None) -> None:
    """`lines` are each product's `credit_lines`. `maker` stands in where a product names no brand."""
    found = [_credits(product, own) for product, own in zip(products, lines, strict=True)]
    parties = Parties(
        name for own in found for credit in own for name in (*credit.parties, credit.client) if name
    )
    for product, own in zip(products, found, strict=True):
        for credit in own:
            _apply(product, credit, parties, product.brand or maker)
        known = [name for name in (product.designer, product.brand or maker) if name]
        product.name = _without_credits(product.name, known)
        for alternate in product.alternates:
            alternate.name = alternate.name and _without_credits(alternate.name, known)
        if product.model and product.model not in product.name:
            product.model = None


def _credits(product: Product, lines: Sequence[str]) -> list[Credit]:
    """The likeliest to be about this product first."""
    found = [credits.in_name(product.name), *credits.in_attributes(product.attributes)]
    found += [*map(credits.in_line, lines), *credits.in_prose(product.description or "")]
    return list(filter(None, found))


def _apply(product: Product, credit: Credit, parties: Parties, brand: str | None) -> None:
    credit = _only_parties(credit, parties, brand)
    if not credit.parties:
        return
    is_maker = brand is not None and _key(credit.text) == _key(brand)
    designs = any(parties.is_person(name) or parties.is_studio(name) for name in credit.parties)
    if not (credit.is_explicit or designs or parties.is_proper(credit.parties[0])):
        return
    if credit.role == "brand" or (credit.role == "either" and (is_maker or not (designs or credit.client))):
        # On a maker's site, another name after "by" can only be that of a design office.
        if credit.role == "either" and brand and not is_maker:
            product.designer = product.designer or credit.text
        else:
            product.brand = product.brand or (brand if is_maker else credit.text)
    elif not is_maker or designs:
        product.designer = product.designer or credit.text
        if credit.client and not brand and parties.is_party(credit.client):
            product.brand = credit.client


def _only_parties(credit: Credit, parties: Parties, brand: str | None) -> Credit:
    """Up to the last name of the list that is one: in "Ines Varga, Milan" or "Ines Varga, Oak" the first."""
    first, *others = credit.parties
    if len(others) == 1 and "," not in credit.text and parties.is_party(others[0]):
        return credit  # "Ines and Pal Varga"
    if not parties.is_party(first) and not (brand and _key(first) == _key(brand)):
        return replace(credit, parties=())
    kept = [first, *(name for name in others if " " in name and parties.is_party(name))]
    end = credit.text.rindex(kept[-1]) + len(kept[-1])
    return replace(credit, parties=tuple(kept), text=credit.text[:end])


def _without_credits(name: str, known: list[str]) -> str:
    """Without a credit to one of `known`, and without a part that is nothing but one of them."""
    if not known:
        return name
    credit = credits.in_name(name)
    if credit and any(_key(one).startswith(_key(credit.parties[0])) for one in known):
        end = credit.end if credit.client else name.index(credit.parties[0]) + _length(credit, known)
        name = (name[: credit.start].rstrip(_TRAILING) + _AFTER_CREDIT.sub("", name[end:])).strip() or name
    pieces = _SEPARATOR.split(name)
    keys = set(map(_key, known))
    if len(pieces) > 1 and _key(pieces[-1]) in keys:
        return "".join(pieces[:-2])
    return "".join(pieces[2:]) if len(pieces) > 1 and _key(pieces[0]) in keys else name


def _length(credit: Credit, known: list[str]) -> int:
    """Of the part of the credit that was taken for parties."""
    return max((len(one) for one in known if credit.text.startswith(one)), default=len(credit.parties[0]))
