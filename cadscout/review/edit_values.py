"""Checks the values of an edit, and gives each the form in which it is stored."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from cadscout.classifiers.category.model import load_category
from cadscout.classifiers.taxonomy.table import load_taxonomy
from cadscout.config import Config
from cadscout.errors import InputError
from cadscout.pipelines.items import Product
from cadscout.pipelines.urls import resolve
from cadscout.review.answers import within_length
from cadscout.review.typed import cleaned, folded, one_line

MOST_PICTURES = 100


def stored_value(name: str, typed: Any, product: Product) -> str:
    if name == "images":
        return "\n".join(_pictures([typed] if isinstance(typed, str) else typed, product))
    value = cleaned(typed) if name == "description" else one_line(typed)
    if name == "name" and not value:
        raise InputError("a product needs a name")
    return (
        _chosen(name, value, choices(name))
        if value and name in ("category", "type")
        else within_length(name, value)
    )


def choices(name: str) -> list[str]:
    """The categories or the types."""
    if name == "type":
        return sorted(load_taxonomy().types)
    return load_category(Config.load().category_model).categories


def _chosen(name: str, typed: str, options: list[str]) -> str:
    wanted = folded(typed).replace(" ", "-").replace("_", "-")
    if match := next((one for one in options if folded(one).replace(" ", "-") == wanted), None):
        return match
    near = get_close_matches(wanted, options) if name == "type" else options
    raise InputError(f"{typed[:40]!r} is no {name}" + (f"; choose from {', '.join(near)}" if near else ""))


def _pictures(typed: Sequence[str], product: Product) -> list[str]:
    addresses = list(dict.fromkeys(filter(None, map(one_line, typed))))
    if len(addresses) > MOST_PICTURES:
        raise InputError(f"a product has at most {MOST_PICTURES} pictures")
    for address in addresses:
        if not (address.lower().startswith(("http://", "https://", "/")) and resolve(product.url, address)):
            raise InputError(f"{address[:80]!r} is no http(s) address of a picture")
    return [resolve(product.url, address) or address for address in addresses]
