"""A product as the engines get it, and what they do with each field."""

from functools import lru_cache
from typing import Any

import msgspec

from cadscout.classifiers.taxonomy.sources import names_of
from cadscout.search.facets import values_in

SEARCHED = (
    "name",
    "model",
    "sku",
    "variant_skus",
    "variants.sku",
    "variants.name",
    "brand",
    "designer",
    "category",
    "alternates.name",
    "type_names",
    "material_names",
    "description",
    "alternates.description",
    "attributes.value",
)
"""The weightiest first."""
ADDED_TO_SEARCH = ("variants.sku", "variants.name", "type_names", "material_names")
"""Indexes from release 0.1 lack these."""
CODES = ("sku", "variant_skus", "variants.sku")
FACETS = (
    "site",
    "brand",
    "designer",
    "category",
    "language",
    "type",
    "types",
    "materials",
    "formats",
    "kinds",
    "cad_status",
    "cad_files.format",
    "cad_files.kind",
    "cad_files.access",
)
FLAGS = ("has_cad", "needs_review")
DATES = ("first_seen", "last_changed")
NUMBERS = ("confidence", "size_mm.width", "size_mm.depth", "size_mm.height")

_fields = msgspec.json.Decoder(dict[str, msgspec.Raw])


def document(body: str, has_cad: bool, facets: str | None) -> bytes:
    """From the JSON of a Product, most of which is passed on unparsed, and its facets in the search index."""
    fields: dict[str, Any] = _fields.decode(body)
    # It changes with each crawl when nothing else does.
    del fields["status"]
    fields["attributes"] = _listed(msgspec.json.decode(fields["attributes"]))
    variants = msgspec.json.decode(fields.get("variants", b"[]"))
    fields["variants"] = [variant | {"attributes": _listed(variant["attributes"])} for variant in variants]
    values = values_in(facets or "")
    fields |= {f"{name}s": values[name] for name in ("type", "material", "format", "kind")}
    fields["type_names"] = _names(tuple(values["type"]))
    fields["material_names"] = _names(tuple(values["material"]))
    fields["has_cad"] = has_cad
    return msgspec.json.encode(fields)


def _listed(attributes: dict[str, str]) -> list[dict[str, str]]:
    """As a mapping, each label would be a field, and an index holds only 1,000 or 65,536 of those."""
    return [{"label": label, "value": value} for label, value in attributes.items()]


@lru_cache(1 << 12)
def _names(concept_ids: tuple[str, ...]) -> msgspec.Raw:
    """In every language of the taxonomy, as JSON."""
    names = dict.fromkeys(name for concept_id in concept_ids for name in names_of(concept_id))
    return msgspec.Raw(msgspec.json.encode(list(names)))
