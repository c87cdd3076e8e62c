"""Trains the model of `families` on sites whose products are known.

Real sites have too few errors to learn from, so each is also misjudged on purpose, in the ways in
which models fail: by folder, by layout, on the whole site, and on single pages.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.tokens import logit
from cadscout.classifiers.core.trees import Trees
from cadscout.review.teaching.families import FEATURES, SUREST, Kinship, column
from cadscout.review.teaching.likeness import Likeness, Reals

MOST_ERRORS = 0.55
"""A misjudged site with a greater share of wrong pages is not lifelike."""
MOST_ROWS = 60
SETTINGS = {"num_iterations": 250, "learning_rate": 0.08, "num_leaves": 8, "min_data_in_leaf": 100}


@dataclass(slots=True)
class KnownSite:
    likeness: Likeness
    probabilities: list[Reals]
    """As one or more models scored the pages."""
    labels: NDArray[np.int64]
    """1 for a product's page, 0 for any other, and -1 where it is not known."""
    groupings: list[list[Any]]
    """Ways of sorting the pages into groups that a model may misjudge together, each as a key a page."""


def misjudged(site: KnownSite, chance: np.random.Generator) -> tuple[Reals, NDArray[np.int64]]:
    """Probabilities and labels of a version of the site with at least one error."""
    while True:
        scores = logit(site.probabilities[chance.integers(len(site.probabilities))], SUREST)
        scores, labels = scores * chance.uniform(0.5, 1), site.labels.copy()
        keys = site.groupings[chance.integers(len(site.groupings))]
        groups = np.unique(list(map(str, keys)), return_inverse=True)[1]
        scores += chance.normal(0, chance.choice([0, 1.5, 3]), len(keys))[groups] + chance.normal(0, 1)
        scores += chance.normal(0, chance.uniform(0, 1.2), len(keys))
        if chance.random() < 0.5:
            group = groups == chance.integers(groups.max() + 1)
            wrong_side = -1 if (labels[group] == 1).mean() > 0.5 else 1
            scores[group] += wrong_side * chance.uniform(0, 4) - scores[group].mean()
        if chance.random() < 0.3:
            # A page that looks like any product may still be unwanted, such as a gift card.
            labels[chance.choice(np.flatnonzero(labels == 1))] = 0
        # Settling lifts the scores of a site until it has some products.
        has_products = ((scores >= 0) & (labels == 1)).any()
        if has_products and 0 < ((labels >= 0) & ((scores >= 0) != labels)).mean() <= MOST_ERRORS:
            return 1 / (1 + np.exp(-scores)), labels


def examples(site: KnownSite, versions: int, seed: int = 0) -> Iterator[tuple[Reals, Reals, Reals]]:
    """Rows, labels and weights, from a few decisions on each of several versions of the site."""
    chance = np.random.default_rng(seed)
    for _ in range(versions):
        probabilities, labels = misjudged(site, chance)
        errors = np.flatnonzero((labels >= 0) & ((probabilities >= 0.5) != labels))
        judged = chance.permutation(errors)[: chance.choice([1, 1, 2, 3, 5])].tolist()
        # People also confirm pages, mostly doubtful ones.
        doubt = (labels >= 0) * probabilities * (1 - probabilities)
        judged += chance.choice(len(labels), chance.choice([0, 0, 1, 2]), p=doubt / doubt.sum()).tolist()
        kinship = Kinship(site.likeness, probabilities, {page: bool(labels[page]) for page in judged})
        teacher = judged[chance.integers(len(judged))]
        for pages, rows in kinship.rows(teacher):
            known = np.flatnonzero(labels[pages] >= 0)
            kept = chance.permutation(known)[:MOST_ROWS]
            weights = np.full(len(kept), len(known) / max(len(kept), 1) / np.sqrt(len(labels)))
            # Far more pages lie outside the nearest family than in it, and they are easy to tell.
            weights /= 1 + column(rows[kept], "family is wider than the judged page's nearest")
            yield rows[kept], (labels[pages[kept]] == labels[teacher]).astype(np.float64), weights


def fit(parts: Sequence[tuple[Reals, Reals, Reals]]) -> Trees:
    rows, labels, weights = map(np.concatenate, zip(*parts, strict=True))
    directions = list(FEATURES.values())
    return Trees.fit(rows, labels, weights / weights.mean(), monotone_constraints=directions, **SETTINGS)
