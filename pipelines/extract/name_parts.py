"""Takes a product's name apart: "Borg round oak table 1600" has a word, a trait, a type and a number."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from cadscout.classifiers.core.words import pieces
from cadscout.classifiers.taxonomy.heads import head_of
from cadscout.classifiers.taxonomy.mentions import find_mentions
from cadscout.pipelines.cad.name_words import is_filler, listed, singular, words_of
from cadscout.pipelines.sizes.words import size_words


class NameParts(NamedTuple):
    words: frozenset[str]
    """Those that are none of the below, and no colour or material."""
    types: frozenset[str]
    """Its type with the broader ones, such as the dining table and the table. Empty if it states none."""
    traits: frozenset[str]
    numbers: frozenset[str]
    is_range: bool
    """It says "series" or "family", or has its type in the plural."""


@lru_cache(maxsize=1 << 12)
def name_parts(name: str) -> NameParts:
    cut, mentions = pieces(name), find_mentions(name)
    head = head_of(mentions, cut)
    head = head if head and head.is_sure else None
    known = [
        one for one in mentions if not one.is_foreign and (not one.type or (head and one is head.mention))
    ]
    covered = {at for mention in known for at in range(mention.start, mention.end)}
    rest = {singular(word) for at, piece in enumerate(cut) if at not in covered for word in words_of(piece)}
    words = {
        word for word in rest if word.isalpha() and not is_filler(word) and word not in size_words().units
    }
    is_plural = head is not None and head.mention.type is not None and head.mention.type.is_inflected
    return NameParts(
        words=frozenset(words - {"x"}),
        types=frozenset(head.type.lineage if head else ()),
        traits=frozenset(one.concept.id for one in known if one.concept.group == "trait"),
        numbers=frozenset(filter(str.isdigit, words_of(name))),
        is_range=is_plural or bool(rest & listed("series")),
    )


def differ(sets: Iterable[frozenset[str]]) -> bool:
    """Whether any two contradict each other. "Table" does not contradict "dining table", or no type."""
    return any(not smaller <= larger for smaller, larger in pairwise(sorted(set(sets), key=len)))
