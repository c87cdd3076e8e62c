"""Takes a product's name apart: "Borg oak table 1600" has the word "borg", a type, a trait and a number."""

from functools import lru_cache
from typing import NamedTuple

from cadscout.pipelines.cad.name_words import GLUE, is_filler, listed, singular, words_of
from cadscout.pipelines.sizes.words import size_words


class NameParts(NamedTuple):
    words: frozenset[str]
    """Those that are none of the below, and no colour, material or other trait."""
    types: frozenset[str]
    numbers: frozenset[str]
    is_range: bool
    """It says "series" or "family", or has its type in the plural."""


@lru_cache(maxsize=1 << 12)
def name_parts(name: str) -> NameParts:
    written = [word for word in words_of(name) if word != GLUE]
    words = {singular(word) for word in written}
    types, numbers = words & listed("kinds"), set(filter(str.isdigit, words))
    own = {
        w for w in words - types - numbers if not is_filler(w) and w not in size_words().units and w != "x"
    }
    is_range = bool(words & listed("series")) or bool(types - set(written))
    return NameParts(frozenset(own), frozenset(types), frozenset(numbers), is_range)
