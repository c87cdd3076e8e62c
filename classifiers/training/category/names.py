"""The taxonomy's names of product types, from which training examples are made."""

from dataclasses import dataclass
from functools import cache

from cadscout.classifiers.category.clues import NO_CATEGORY
from cadscout.classifiers.taxonomy.sources import DOUBTFUL, written_concepts
from cadscout.classifiers.taxonomy.table import load_taxonomy


@dataclass(slots=True, frozen=True)
class TypeName:
    text: str
    category: str
    language: str
    is_doubtful: bool


@cache
def type_names() -> list[TypeName]:
    return [
        TypeName(name.removeprefix(DOUBTFUL), concept.category or NO_CATEGORY, language, name[0] == DOUBTFUL)
        for concept in load_taxonomy().types.values()
        for language, names in written_concepts()[concept.id].names.items()
        for name in names
    ]
