"""Units of length."""

MILLIMETRES = {"mm": 1.0, "cm": 10.0, "dm": 100.0, "m": 1000.0, "in": 25.4, "ft": 304.8}
NAMES = {
    "mm": "millimetres",
    "cm": "centimetres",
    "dm": "decimetres",
    "m": "metres",
    "in": "inches",
    "ft": "feet",
}


def unit_named(word: str) -> str | None:
    """The key of `MILLIMETRES` for an English name or a symbol."""
    word = word.lower().replace("meter", "metre").replace("foot", "feet")
    return next(
        (unit for unit, name in NAMES.items() if name in (word, f"{word}s", f"{word}es") or word == unit),
        None,
    )
