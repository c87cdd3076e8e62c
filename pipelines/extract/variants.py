"""The versions in which a product is sold: from the page's tables, else from its markup or its menus."""

import html
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from cadscout.pipelines.extract.codes import MAX_SKU
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.entries import without_price
from cadscout.pipelines.extract.listings import as_variant
from cadscout.pipelines.extract.records import EntryList
from cadscout.pipelines.items import Variant
from cadscout.pipelines.page.properties import stated_properties
from cadscout.pipelines.page.records import Page

MAX_VARIANTS = 2000
MAX_TEXT = 200


def find_variants(draft: Draft, listings: Iterable[EntryList]) -> list[Variant]:
    """None, or two and more. Where several sources have an article number, the first one leads."""
    shown = [as_variant(e) for one in listings if one.are_variants and not one.is_aside for e in one.entries]
    stated = list(_in_markup(draft.claim.variants)) if draft.claim else []
    merged: dict[object, Variant] = {}
    for source in (shown, stated, list(_in_shop_form(draft.page)), list(_in_menus(draft.page))):
        # A shop may number the variants in its markup otherwise than the maker's table does.
        may_add = len(merged) < 2
        for variant in source[:MAX_VARIANTS]:
            key = variant.sku or (variant.name, *variant.attributes.values())
            if known := merged.get(key):
                attributes = max(known.attributes, variant.attributes, key=len)
                merged[key] = Variant(known.name or variant.name, known.sku, attributes)
            elif may_add:
                merged[key] = variant
    return list(merged.values()) if len(merged) > 1 else []


def _in_markup(objects: list[dict[str, Any]]) -> Iterator[Variant]:
    """Variants, and offers that have an article number. A shop's own state calls their names "title"."""
    for stated in objects[:MAX_VARIANTS] if len(objects) > 1 else ():
        offered = stated.get("itemOffered")
        item = stated | offered if isinstance(offered, dict) else stated
        name, sku = _text(item.get("name") or item.get("title")), _sku(item.get("sku") or item.get("mpn"))
        attributes = stated_properties(item, _text)
        if (size := _text(item.get("size"))) and "size" not in attributes:
            attributes["Size"] = size
        if sku or (name and "offer" not in str(stated.get("@type")).lower()):
            yield Variant(name or None, sku, attributes)


def _text(value: object) -> str:
    value = value.get("name") if isinstance(value, dict) else value
    text = str(value) if isinstance(value, str | int | float) else ""
    return " ".join(html.unescape(text).encode(errors="replace").decode().split())[:MAX_TEXT]


def _in_shop_form(page: Page) -> Iterator[Variant]:
    """WooCommerce keeps its variations in an attribute of the form, and their labels in its menus."""
    forms = (
        (form.attrs.get("data-product_variations") for form in page.tree.tags("form")) if page.menus else ()
    )
    rows: list[dict[str, Any]] = []
    with suppress(msgspec.DecodeError):
        rows = msgspec.json.decode(next(filter(None, forms), "[]"), type=list[dict[str, Any]])
    labels = _menu_labels(page) if rows else {}
    skus = [row.get("sku") for row in rows]
    for row in rows:
        chosen = row.get("attributes")
        pairs = [
            labels.get((key, str(value)), (key.removeprefix("attribute_").removeprefix("pa_"), str(value)))
            for key, value in (chosen.items() if isinstance(chosen, Mapping) else ())
            if value
        ]
        # A variation without a number of its own repeats the product's.
        sku = _sku(row.get("sku")) if skus.count(row.get("sku")) == 1 else None
        if pairs or sku:
            yield Variant(", ".join(value for _, value in pairs)[:MAX_TEXT] or None, sku, dict(pairs))


def _menu_labels(page: Page) -> dict[tuple[str, str], tuple[str, str]]:
    """What the page shows for each (name of a menu, value of an option)."""
    titles = {label.attrs.get("for"): " ".join(label.text().split()) for label in page.tree.tags("label")}
    return {
        (name, option.attrs.get("value") or ""): (title.strip(" :*"), " ".join(option.text().split()))
        for menu in page.menus
        if (name := menu.attrs.get("name")) and menu.id and (title := titles.get(menu.id))
        for option in menu.css("option")
    }


def _in_menus(page: Page) -> Iterator[Variant]:
    for menu in page.menus:
        for option in menu.css("option[data-sku]"):
            if sku := _sku(option.attrs.get("data-sku")):
                yield Variant(without_price(_text(option.text())) or None, sku)


def _sku(value: object) -> str | None:
    text = _text(value)
    return text if 0 < len(text) <= MAX_SKU else None
