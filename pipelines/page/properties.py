"""The measures and other properties that schema.org markup states of a product."""

from collections.abc import Callable
from functools import cache
from typing import Any

from cadscout.pipelines.wordlists import load_words

STANDARD = {name: name.capitalize() for name in ("width", "depth", "height", "weight", "material", "color")}
"""The properties that schema.org has a name for, with the label that each gets."""
VALUE_KEYS = ("value", "minValue", "maxValue", "unitText", "unitCode")
MOST_VALUES = 20


def stated_properties(item: dict[str, Any], text_of: Callable[[Any], str]) -> dict[str, str]:
    """Each label with its value and unit. `text_of` turns a plain JSON value into text."""
    listed = item.get("additionalProperty")
    pairs = [(label, item[key]) for key, label in STANDARD.items() if key in item]
    pairs += [
        (text_of(entry.get("name") or entry.get("propertyID")), entry)
        for entry in (listed if isinstance(listed, list) else [listed])
        if isinstance(entry, dict) and any(key in entry for key in VALUE_KEYS)
    ]
    return {label: text for label, value in pairs if label and (text := _with_unit(value, text_of))}


def _with_unit(value: Any, text_of: Callable[[Any], str], depth: int = 3) -> str:
    """A value may be a list, a range, or a `QuantitativeValue` within a `PropertyValue`."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if depth and isinstance(value, list):
        return ", ".join(filter(None, (_with_unit(one, text_of, depth - 1) for one in value[:MOST_VALUES])))
    if not (depth and isinstance(value, dict) and any(key in value for key in VALUE_KEYS)):
        return text_of(int(value) if isinstance(value, float) and value.is_integer() else value)
    amount, low, high = (_with_unit(value.get(key), text_of, depth - 1) for key in VALUE_KEYS[:3])
    amount = amount or (f"{low}–{high}" if low and high else f"≥ {low}" if low else high and f"≤ {high}")
    code = text_of(value.get("unitCode"))
    unit = text_of(value.get("unitText")) or _symbols().get(code.upper(), code if code.islower() else "")
    return f"{amount} {unit}" if unit and amount[-1:].isdigit() else amount


@cache
def _symbols() -> dict[str, str]:
    entries = (line.partition(" ") for line in load_words("cadscout.pipelines.page", "unit_codes.txt"))
    return {code: symbol for code, _, symbol in entries}
