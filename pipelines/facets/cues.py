"""The words that announce a credit, and the lines of a page that start with them."""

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
def by_first_word() -> dict[str, list[list[str]]]:
    """The words of each cue, the longest cue first."""
    cues: dict[str, list[list[str]]] = {}
    for phrase in sorted(roles(), key=lambda phrase: (-len(phrase), phrase)):
        cues.setdefault(phrase.split()[0], []).append(phrase.split())
    return cues


def credit_lines(blocks: Sequence[str], linked: Sequence[int], anchor: int) -> list[str]:
    """The lines near the block `anchor` that may be credits. `linked` is each block's length of link text.

    A lone label is joined with its value, unless it is a link and so belongs to a menu.
    """
    cues, lines = by_first_word(), []
    first = max(0, anchor - BLOCKS_BEFORE)
    for number, text in enumerate(blocks[first : anchor + BLOCKS_AFTER], first):
        if len(text) > MAX_LINE or text.partition(" ")[0].partition(":")[0].lower() not in cues:
            continue
        words = text.lower().replace(":", " ").split()
        cue = next((cue for cue in cues[words[0]] if words[: len(cue)] == cue), None)
        if not cue or (roles()[" ".join(cue)] == "either" and abs(number - anchor) > BYLINE_BLOCKS):
            continue
        if words != cue:
            lines.append(text)
        elif not linked[number] and number + 1 < len(blocks) and len(blocks[number + 1]) <= MAX_LINE:
            lines.append(f"{text.rstrip(': ')}: {blocks[number + 1]}")
    return list(dict.fromkeys(lines))[:MAX_LINES]
