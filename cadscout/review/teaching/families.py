"""Finds the family of a page that was rejected or added: the pages that the models misjudged with it.

A small trained model gives the chance that a page deserves the same verdict as a judged one. It sees
how closely the two are filed, how alike they look, and whether the judged page is an exception.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.tokens import logit
from cadscout.classifiers.core.trees import Trees
from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD
from cadscout.review.teaching.likeness import Likeness, Numbers, Reals

CLEAR = 0.7
"""A lesson overturns a page's verdict from this chance. Short of it, the page is only asked about."""
CLEAR_FURTHER_OFF = 0.85
"""It takes this chance to add a page that lies in another folder than the judged one."""
DISTINCT = 0.4
"""A page looks distinctly like a rejected one if it is so much more like it than like the other products."""
SAME_LABELS = 0.4
SAME_LAYOUT = 0.85
MOST_PRODUCTS = 0.5
VERY_SURE = 0.95
UNDECIDED = 0.02
"""How far from the threshold a page stays whose verdict a lesson only puts in doubt."""
FOLDER_WEIGHT = 0.25
SUREST = 0.998
MOST_TEACHERS = 100
"""Only so many of a site's latest decisions are passed on. All of them hold their own pages."""
FEWEST_ALIKE = {True: 2, False: 3}
MOST_COVERED = {True: 0.75, False: 0.4}
"""By verdict: a trait of so many judged pages is a mark, unless more of their folder than this has it."""
WEIGHTS = "families.npz"

# What the model sees, each with the way in which it may move the chance: up, down or either.
FEATURES = {
    "is accepted": 0,
    "own score": 1,
    "judged page's score": 0,
    "own score less the judged page's": 1,
    "family is wider than the judged page's nearest": -1,
    "family's share of the site": -1,
    "family's share that has the verdict already": 1,
    "family's share of the pages with the other verdict": -1,
    "likeness of layout": 1,
    "likeness of labels": 1,
    "likeness of wording": 1,
    "likeness, less that to the family": 1,
    "likeness, less that to pages elsewhere with the other verdict": 1,
    "likeness to pages with the verdict": 1,
    "decisions for it in the family": 1,
    "decisions against it in the family": -1,
}


class Kinship:
    """Compares a site's pages with the judged ones. `verdicts` says of those whether each is a product."""

    def __init__(self, likeness: Likeness, probabilities: Reals, verdicts: Mapping[int, bool]) -> None:
        self._likeness, self._verdicts = likeness, verdicts
        self._sorts = likeness.layout, likeness.labels, likeness.wording
        self._scores = logit(probabilities, SUREST)
        self._is_product = probabilities >= PRODUCT_THRESHOLD
        self._said = np.zeros(len(probabilities))
        self._said[list(verdicts)] = [1 if verdict else -1 for verdict in verdicts.values()]

    def rows(self, judged: int) -> Iterator[tuple[Numbers, Reals]]:
        """The undecided pages that have the other verdict, and a row of `FEATURES` for each."""
        verdict, size = self._verdicts[judged], len(self._scores)
        sign = 1 if verdict else -1
        scores, said, is_other = sign * self._scores, sign * self._said, self._is_product != verdict
        left = is_other & (said == 0)
        sorts = [vectors.to(_only(judged, size)) for vectors in self._sorts]
        sorts[1] = sorts[1] if sorts[1].any() else sorts[0]
        alike, to_own = self._alike(_only(judged, size)), self._alike(~is_other)
        families = self._likeness.families_of(judged)
        for family in families:
            pages = family[left[family]]
            left[family] = False
            if not len(pages):
                continue
            inside = _only(family, size) > 0
            elsewhere = is_other & ~inside
            columns = [
                verdict,
                scores[pages],
                scores[judged],
                scores[pages] - scores[judged],
                np.log(len(family) / len(families[0])),
                len(family) / size,
                1 - is_other[family].mean(),
                is_other[family].sum() / is_other.sum(),
                *(sort[pages] for sort in sorts),
                (alike - self._alike(is_other & inside))[pages],
                (alike - self._alike(elsewhere))[pages] if elsewhere.any() else -1,
                to_own[pages],
                (said[family] > 0).sum(),
                (said[family] < 0).sum(),
            ]
            yield pages, np.column_stack(np.broadcast_arrays(*columns))

    def closeness(self, judged: int) -> Reals:
        """Of each page to a judged one: the smaller their family the closer, and then the more alike."""
        size = len(self._scores)
        sizes = np.full(size, size)
        for family in reversed(self._likeness.families_of(judged)):
            sizes[family] = len(family)
        closeness: Reals = self._alike(_only(judged, size)) - FOLDER_WEIGHT * np.log(sizes)
        return closeness

    def _alike(self, members: Reals) -> Reals:
        weights = members.astype(np.float64)
        layout, labels = self._likeness.layout.to(weights), self._likeness.labels.to(weights)
        return (layout + labels) / 2 if labels.any() else layout


def taught_probabilities(
    likeness: Likeness,
    probabilities: Reals,
    verdicts: Mapping[int, bool],
    teachers: list[int],
    model: Trees | None = None,
) -> Reals:
    """The pages' chances of being products, given the verdicts. Only those on `teachers` are passed on."""
    kinship, size = Kinship(likeness, probabilities, verdicts), len(probabilities)
    nearest = {True: np.full(size, -np.inf), False: np.full(size, -np.inf)}
    for judged, verdict in verdicts.items():
        nearest[verdict] = np.maximum(nearest[verdict], kinship.closeness(judged))
    is_product = probabilities >= PRODUCT_THRESHOLD
    wrong = np.where(is_product, 1 - probabilities, probabilities)
    doubt, is_clear = np.zeros(size), np.zeros(size, bool)
    # A decision that agrees with the models shows no mistake that other pages could share.
    teachers = [page for page in teachers if verdicts[page] != is_product[page]][-MOST_TEACHERS:]
    for judged in teachers:
        for pages, rows in kinship.rows(judged):
            chances = (model or _shipped()).probabilities(rows)
            doubt[pages] = np.maximum(doubt[pages], chances)
            is_beside = np.array([likeness.folders[page] == likeness.folders[judged] for page in pages])
            if verdicts[judged]:
                is_clear[pages] |= chances >= np.where(is_beside, CLEAR, CLEAR_FURTHER_OFF)
            else:
                is_clear[pages] |= (chances >= CLEAR) & _may_remove(rows, is_beside)
    for family in _marked_families(likeness, is_product, verdicts, teachers):
        doubt[family], is_clear[family] = np.maximum(doubt[family], CLEAR_FURTHER_OFF), True
    # A page that is nearer to a decision for its verdict than to any against it keeps that verdict.
    doubt[np.where(is_product, nearest[True] >= nearest[False], nearest[False] >= nearest[True])] = 0
    wrong = np.where(
        is_clear & (doubt >= CLEAR), doubt, np.maximum(wrong, np.minimum(doubt, 0.5 - UNDECIDED))
    )
    return np.where(is_product, 1 - wrong, wrong)


def _marked_families(
    likeness: Likeness, is_product: NDArray[np.bool_], verdicts: Mapping[int, bool], teachers: list[int]
) -> Iterator[NDArray[np.bool_]]:
    """The pages that have all the marks which several misjudged pages of their folder have in common.

    The model sees only how alike pages are on the whole, and so misses a mark such as one word of the title.
    """
    groups = defaultdict(list)
    for page in teachers:
        groups[likeness.folders[page], verdicts[page]].append(page)
    for (folder, verdict), pages in groups.items():
        if len(pages) < FEWEST_ALIKE[verdict]:
            continue
        beside = (is_product != verdict) & [one == folder for one in likeness.folders]
        most = MOST_COVERED[verdict] * beside.sum()
        sorts = likeness.layout, likeness.labels, likeness.wording
        marks = np.sum([sort.marks(np.array(pages), beside, most) for sort in sorts], axis=0)
        family = beside & (marks >= max(marks[pages[0]], 1))
        if all(said == verdict for page, said in verdicts.items() if family[page]):
            yield family


def column(rows: Reals, feature: str) -> Reals:
    return rows[:, list(FEATURES).index(feature)]


def _may_remove(rows: Reals, is_beside: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A lost product is the worse error, so it also takes evidence that a person can see.

    In a folder of the same name, that is a like look or a second rejection. Elsewhere it is a distinct look
    with the same labels. A sure product that is filed with most others must also look unlike those.
    """
    elsewhere = column(rows, "likeness, less that to pages elsewhere with the other verdict")
    within = column(rows, "likeness, less that to the family")
    is_distinct = np.maximum(elsewhere, within) >= DISTINCT
    has_labels = column(rows, "likeness of labels") >= SAME_LABELS
    is_alike = has_labels | (column(rows, "likeness of layout") >= SAME_LAYOUT)
    is_seconded = column(rows, "decisions for it in the family") > 1
    is_usual = column(rows, "family's share of the pages with the other verdict") > MOST_PRODUCTS
    is_safe = is_usual & (column(rows, "own score") < -logit(VERY_SURE, SUREST)) & (within < DISTINCT)
    return np.where(is_beside, is_distinct | is_alike | is_seconded, is_distinct & has_labels) & ~is_safe


def _only(pages: int | Numbers, size: int) -> Reals:
    weights = np.zeros(size)
    weights[pages] = 1
    return weights


@cache
def _shipped() -> Trees:
    with files(__package__).joinpath(WEIGHTS).open("rb") as file, np.load(file) as arrays:
        return Trees.from_arrays(arrays, "families")
