"""Tells which of the types in a text the thing itself is.

A "table clock" is a clock and so is an "orologio da tavolo"; a "sofa with side table" is a sofa.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from cadscout.classifiers.core.words import pieces
from cadscout.classifiers.taxonomy.concepts import (
    JOINS,
    LISTS,
    ORDINARY,
    QUALIFIES,
    SERVES,
    Concept,
    Mention,
    Sense,
)
from cadscout.classifiers.taxonomy.mentions import find_mentions
from cadscout.classifiers.taxonomy.table import load_taxonomy


@dataclass(slots=True, frozen=True)
class Head:
    type: Concept
    mention: Mention
    is_sure: bool
    """Not so for a doubtful word such as "plate", or a word of another language than the text's."""


class _Noun(NamedTuple):
    mention: Mention
    sense: Sense


def type_of_name(name: str, language: str | None = None) -> Concept | None:
    """The type that a product's or a file's name plainly states."""
    head = head_of(find_mentions(name, language), pieces(name))
    return head.type if head and head.is_sure else None


def head_of(mentions: Sequence[Mention], words: Sequence[str]) -> Head | None:
    """The head noun of the first phrase that plainly names a type, else of the first that may."""
    unsure = None
    for phrase, ending in _phrases(mentions):
        if head := _head_of_phrase(phrase, mentions, words):
            if head.is_sure or (ending and _governs(head.mention, ending)):
                return head
            unsure = unsure or head
    return unsure


def heads_of(mentions: Sequence[Mention], words: Sequence[str]) -> list[Head]:
    """One for each phrase that does not qualify another, as in "sofas and armchairs"."""
    return [head for phrase, _ in _phrases(mentions) if (head := _head_of_phrase(phrase, mentions, words))]


def _governs(noun: Mention, ending: Mention) -> bool:
    """A doubtful noun is still the head in "plate for table" and "soporte de lámpara"."""
    if noun.is_foreign or ending.start != noun.end:
        return False
    is_head_first = not ending.senses[0].languages & load_taxonomy().head_last
    return QUALIFIES in ending.concept.lineage or (ending.concept.id == JOINS and is_head_first)


def _phrases(mentions: Sequence[Mention]) -> Iterator[tuple[list[Mention], Mention | None]]:
    """The runs between function words and punctuation, each with what ends it, but not those after "with"."""
    phrase: list[Mention] = []
    is_qualifying = False
    for mention in mentions:
        concept = mention.concept
        if concept.group != "grammar":
            phrase.append(mention)
        elif concept.id != ORDINARY and not mention.is_foreign:
            if phrase and not is_qualifying:
                yield phrase, mention
            is_punctuation = concept.id == LISTS and not mention.senses[0].languages
            phrase, is_qualifying = [], QUALIFIES in concept.lineage or (is_qualifying and not is_punctuation)
    if phrase and not is_qualifying:
        yield phrase, None


def _head_of_phrase(phrase: list[Mention], mentions: Sequence[Mention], words: Sequence[str]) -> Head | None:
    nouns = [_Noun(mention, sense) for mention in phrase if (sense := mention.type)]
    nouns = [noun for noun in nouns if not noun.mention.is_foreign] or nouns
    nouns = [noun for noun in nouns if not _is_adjective(noun, phrase)]
    if not nouns:
        return None
    best = nouns[0]
    for noun in nouns[1:]:
        best = noun if _takes_over(best, noun, words) else best
    mention, sense = best
    refined = _refined(sense.concept, [one for one in mentions if one is not mention], phrase)
    is_doubtful = sense.is_doubtful and refined is sense.concept
    return Head(refined, mention, not (is_doubtful or mention.is_foreign))


def _is_adjective(noun: _Noun, phrase: list[Mention]) -> bool:
    """As "light" is in "light oak"."""
    if not (noun.sense.is_doubtful and noun.sense.languages & load_taxonomy().head_last):
        return False
    following = (one.concept.group for one in phrase if one.start == noun.mention.end)
    return next(following, None) in ("colour", "material")


def _takes_over(first: _Noun, second: _Noun, words: Sequence[str]) -> bool:
    """Whether the later of two nouns in a phrase is its head."""
    one, other = first.sense, second.sense
    is_next = second.mention.start <= first.mention.end
    if other.concept.id in one.concept.lineage and not one.is_doubtful:
        return False
    if one.concept.id in other.concept.lineage or (one.is_doubtful and not other.is_doubtful):
        return True
    if not _is_head_last(one, other):
        return False
    if other.is_doubtful and not one.is_doubtful and (not is_next or len(second.mention.senses) > 1):
        return False
    # A name often lists parts after the thing itself: "wardrobe 2 doors", "Alva chair oak legs".
    is_listed = words[second.mention.start - 1].isdigit() or (not is_next and other.is_inflected)
    return not (is_listed and other.concept.is_part and not one.concept.is_part)


def _is_head_last(one: Sense, other: Sense) -> bool:
    """By the first language that the two share, or else by both their languages."""
    head_last = load_taxonomy().head_last
    if shared := one.languages & other.languages:
        return bool(shared & -shared & head_last)
    return bool(one.languages & head_last and other.languages & head_last)


def _refined(concept: Concept, others: Sequence[Mention], phrase: list[Mention]) -> Concept:
    """The child that the other words make of it: a "wall-mounted LED lamp" is a wall lamp.

    Another type counts in the same phrase or after "for", so a "lamp with table" is no table lamp.
    """
    children, is_purpose = _marked_children(concept), False
    for mention in others if children else ():
        if mention.is_foreign:
            continue
        if QUALIFIES in mention.concept.lineage:
            is_purpose = mention.concept.id == SERVES
        for sense in mention.senses:
            if sense.concept.id in children and (
                sense.concept.group != "type" or is_purpose or mention in phrase
            ):
                return children[sense.concept.id]
    return concept


@cache
def _marked_children(concept: Concept) -> dict[str, Concept]:
    children = [child for child in load_taxonomy().below(concept.id) if child.parent == concept.id]
    return {mark: child for child in children for mark in child.marks}
