"""The records of the taxonomy."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Group = Literal["type", "material", "colour", "trait", "grammar"]
LISTS, JOINS, QUALIFIES, SERVES, ORDINARY = "(lists)", "(joins)", "(qualifies)", "(serves)", "(ordinary)"
"""The ids of the concepts in the group `grammar`."""


@dataclass(slots=True, eq=False)
class Concept:
    """A type of product, a material, a colour or a trait."""

    id: str
    group: Group
    label: str
    """Its first English name."""
    lineage: tuple[str, ...]
    """Its own id, then that of its parent, and so on."""
    category: str | None = None
    related: tuple[str, ...] = ()
    """The types for which this one is a second-best answer: a sofa bed is one for a bed."""
    marks: tuple[str, ...] = ()
    """Concepts that make the parent this type: a lamp for the wall is a wall lamp."""
    is_part: bool = False
    """Other things have it, as they have legs or drawers."""

    @property
    def parent(self) -> str | None:
        return self.lineage[1] if len(self.lineage) > 1 else None


@dataclass(slots=True, frozen=True)
class Language:
    code: str
    head: Literal["first", "last"]
    compounds: bool = False
    letters: str = ""
    nouns: str = ""
    adjectives: str = ""


class Sense(NamedTuple):
    """One meaning of a phrase."""

    concept: Concept
    languages: int
    """A bit for each language in which the phrase has this meaning."""
    is_doubtful: bool
    """It often means something else, as "plate" does."""
    is_inflected: bool
    """It was made by rule, and may be no word at all."""
    is_one_word: bool
    is_distinct: bool = False
    """It is too long, or in the wrong script, to be a mere name in a text of another language."""


@dataclass(slots=True)
class Mention:
    """A phrase of a text, with the meanings that it has in the text's language, likeliest first."""

    start: int
    end: int
    """Positions among the text's `pieces`. The parts of a compound share theirs."""
    senses: tuple[Sense, ...] = field(repr=False)
    is_foreign: bool = False
    """It means nothing in the text's language or in English, and may be a mere name."""
    is_partial: bool = False
    """It is the end of a compound whose start is unknown."""

    @property
    def concept(self) -> Concept:
        return self.senses[0].concept

    @property
    def type(self) -> Sense | None:
        for sense in self.senses:
            if sense.concept.group == "type":
                return sense
        return None
