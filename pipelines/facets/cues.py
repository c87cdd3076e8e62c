"""The words that announce a credit, and the lines of a page that start with them."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

MAX_LINE = 160
MAX_LINES = 4
BLOCKS_BEFORE, BLOCKS_AFTER = 4, 100
"""How far from the product's name a credit is looked for."""
BYLINE_BLOCKS = 3
"""Further from the name than this, "by X" signs a review or belongs to another product."""

_FIRST_WORD = re.compile(r"[^\W\d_]+")


@cache
def _lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("data", "credits.toml").read_text("utf-8"))


@cache
def phrases(kind: str) -> frozenset[str]:
    return frozenset(phrase.strip() for line in _lists()[kind].values() for phrase in line.split(","))


@cache
def roles() -> dict[str, str]:
    """Each cue with whom it announces: `designer`, `brand` or `either`."""
    return {phrase: role for role in ("designer", "brand", "either") for phrase in phrases(role)}


@cache
def openers() -> dict[str, str]:
    """The first word of each cue, with its role."""
    return {_FIRST_WORD.findall(phrase)[0]: role for phrase, role in roles().items()}


def credit_lines(blocks: Sequence[str], anchor: int) -> list[str]:
    """The lines near the block `anchor` that may be credits. A lone label is joined with its value."""
    starts, lines = openers(), []
    first = max(0, anchor - BLOCKS_BEFORE)
    for number, text in enumerate(blocks[first : anchor + BLOCKS_AFTER], first):
        role = starts.get(text.partition(" ")[0].partition(":")[0].lower())
        if not role or len(text) > MAX_LINE or (role == "either" and abs(number - anchor) > BYLINE_BLOCKS):
            continue
        if (label := text.rstrip(": ")).lower() in roles():
            value = blocks[number + 1] if number + 1 < len(blocks) else ""
            if 0 < len(value) <= MAX_LINE:
                lines.append(f"{label}: {value}")
        else:
            lines.append(text)
    return lines[:MAX_LINES]
