"""Gives a listing its type, and the category that follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from cadscout.classifiers.category.clues import Clues
from cadscout.classifiers.core.listings import Listing
from cadscout.classifiers.core.tokens import Floats
from cadscout.classifiers.taxonomy.table import load_taxonomy

MIN_WITH_PLAIN_WORD, MIN_WITHOUT = 0.6, 0.85
"""The model must be so sure of a category that the name does not plainly state, with and without a plain word
for it elsewhere in the listing."""


class CategoryScorer(Protocol):
    @property
    def labels(self) -> list[str]: ...

    def probabilities(self, texts: Sequence[Listing]) -> Floats: ...


@dataclass(slots=True, frozen=True)
class Typed:
    type: str | None
    category: str | None


def type_listings(listings: Sequence[Listing], model: CategoryScorer) -> list[Typed]:
    """`model` is the shipped category model. It is asked only where the name and breadcrumb leave doubt."""
    clues = list(map(Clues, listings))
    stated = [one.stated_type() for one in clues]
    found = [
        Typed(one.id, own.category_of(one)) if one else Typed(None, None)
        for one, own in zip(stated, clues, strict=True)
    ]
    open_ones = [at for at, one in enumerate(stated) if one is None or _says_little(one.id, one.category)]
    for at, chances in zip(open_ones, model.probabilities([listings[at] for at in open_ones]), strict=True):
        category, chance = model.labels[int(chances.argmax())], float(chances.max())
        head = next((one for one in clues[at].possible_types() if one.type.category == category), None)
        if category and chance >= (MIN_WITH_PLAIN_WORD if head and head.is_sure else MIN_WITHOUT):
            found[at] = Typed(head.type.id if head else None, category)
    return found


def _says_little(type_id: str, category: str | None) -> bool:
    """ "Furniture" and "seating" span several categories."""
    return category is None and len(load_taxonomy().below(type_id)) > 1
