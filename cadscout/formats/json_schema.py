"""The published JSON Schema of the Product item."""

import json
from importlib.resources import files
from typing import Any

VERSION = 1
"""Goes up when a field is removed, renamed or given another meaning. A new field does not change it."""


def item_schema() -> dict[str, Any]:
    schema: dict[str, Any] = json.loads(files(__package__).joinpath(f"product-{VERSION}.json").read_bytes())
    return schema
