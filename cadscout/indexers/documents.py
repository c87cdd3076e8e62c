"""A product as the engines get it, and what they do with each field."""

from typing import Any

import msgspec

SEARCHED = (
    "name",
    "model",
    "sku",
    "variant_skus",
    "brand",
    "designer",
    "category",
    "alternates.name",
    "description",
    "alternates.description",
    "attributes.value",
)
"""The weightiest first."""
CODES = ("sku", "variant_skus")
FACETS = (
    "site",
    "brand",
    "designer",
    "category",
    "language",
    "cad_files.format",
    "cad_files.kind",
    "cad_files.access",
)
FLAGS = ("has_cad", "needs_review")
DATES = ("first_seen", "last_changed")
NUMBERS = ("confidence",)

_fields = msgspec.json.Decoder(dict[str, msgspec.Raw])


def document(body: str, has_cad: bool) -> bytes:
    """From the JSON of a Product, most of which is passed on unparsed."""
    fields: dict[str, Any] = _fields.decode(body)
    # It changes with each crawl when nothing else does.
    del fields["status"]
    # As a mapping, each label would be a field, and an index holds only 1,000 or 65,536 of those.
    labelled = msgspec.json.decode(fields["attributes"]).items()
    fields["attributes"] = [{"label": label, "value": value} for label, value in labelled]
    fields["has_cad"] = has_cad
    return msgspec.json.encode(fields)
