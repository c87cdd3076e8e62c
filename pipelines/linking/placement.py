"""Scores a file's candidates with the trained model, and puts the grounds into words."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from cadscout.classifiers.core.trees import Trees
from cadscout.pipelines.cad.records import Member
from cadscout.pipelines.linking.matching import LINKED_FROM, MAX_CONFIDENCE, WORTH_SHOWING
from cadscout.pipelines.linking.witnesses import Case, Grounds, PossibleOwner, Witnesses

PLACEMENT_WEIGHTS = "placement.npz"
MAX_QUOTE = 80


class Judged(NamedTuple):
    case: Case
    member: Member
    ranked: list[tuple[float, PossibleOwner]]
    """The candidates that are worth showing, each with its probability, the likeliest first."""


@cache
def load_placement() -> Trees:
    path = files("cadscout.pipelines.linking").joinpath("data", PLACEMENT_WEIGHTS)
    with path.open("rb") as file, np.load(file) as arrays:
        return Trees.from_arrays(arrays, "placement")


def judge(witnesses: Witnesses) -> Iterator[Judged]:
    # A site hangs its files in few ways, so most candidates have the same grounds as an earlier one.
    known: dict[Grounds, float] = {}
    for case in witnesses.cases:
        for member, candidates in zip(case.offer.members, witnesses.candidates(case), strict=True):
            if new := [one.grounds for one in candidates if one.grounds not in known]:
                known.update(zip(new, probabilities(load_placement(), new), strict=True))
            scored = [(known[one.grounds], one) for one in candidates if known[one.grounds] >= WORTH_SHOWING]
            yield Judged(case, member, sorted(scored, key=lambda pair: -pair[0]))


def probabilities(model: Trees, grounds: Sequence[Grounds]) -> list[float]:
    scores = model.probabilities(np.array(grounds, np.float32))
    return [round(min(score, MAX_CONFIDENCE), 3) for score in scores.tolist()]


def evidence(candidate: PossibleOwner) -> str:
    """One sentence: the strongest witness of the place, and what the file's path says to it."""
    grounds, label, path, rival = candidate.grounds, candidate.label, candidate.path, candidate.rival
    if grounds.hosts > 1:
        place = f"It is offered with this product and {grounds.hosts - 1} more"
    elif grounds.plainly_on_page:
        place = "The product's own page offers it"
    elif grounds.beside_link:
        place = "It stands beside a link to the product's page"
    elif label:
        place = f"{label[1].where} “{label[1].text[:MAX_QUOTE]}” {label[0].finding}"
    elif grounds.on_page:
        place = "The product's page shows it beside something else"
    else:
        return f"Its path {path.finding if path else 'names no product'}."
    if path and not (rival and rival.confidence >= LINKED_FROM):
        return f"{place}, and its path {path.finding}."
    if rival and rival.confidence >= LINKED_FROM:
        return f"{place}, but its path {rival.finding}."
    return (
        f"{place}, but its archive serves several products." if grounds.named_in_archive > 1 else f"{place}."
    )
