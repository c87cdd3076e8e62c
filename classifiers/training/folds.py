"""Cross-validation that keeps each site on one side."""

from collections import Counter
from collections.abc import Sequence
from random import Random

import numpy as np

from cadscout.classifiers.core.tokens import Indices

FOLDS = 5


def folds_of(sites: Sequence[str], seed: int = 0, count: int = FOLDS) -> Indices:
    """The fold of each row. Folds are about equal in size; a row without a site is on its own.

    With fewer sites than folds, sites cannot be kept whole, so all rows are on their own.
    """
    groups: list[object] = [site or number for number, site in enumerate(sites)]
    if len(set(groups)) < count:
        groups = list(range(len(sites)))
    sizes = Counter(groups)
    filled, fold = [0] * count, {}
    for group in sorted(Random(seed).sample(list(sizes), len(sizes)), key=sizes.__getitem__, reverse=True):
        fold[group] = filled.index(min(filled))
        filled[fold[group]] += sizes[group]
    return np.array([fold[group] for group in groups], np.intp)
