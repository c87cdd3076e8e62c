"""Learns a weight for each word of the classes, labels and folders that several sites use."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from cadscout.classifiers.core.tokens import Floats, Indices
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.models import WordWeights

Bag = dict[str, float]
MIN_SITES = 4
"""A word gets a weight only if so many sites use it, so that no weight stands for one site."""


def fit_lexicon(
    bags: list[tuple[str, Bag]], labels: NDArray[Any], weights: NDArray[Any], strength: float
) -> WordWeights:
    """Each bag of words comes with the name of its site."""
    by_site: dict[str, set[str]] = {}
    for site, bag in bags:
        by_site.setdefault(site, set()).update(bag)
    counts = Counter(word for used in by_site.values() for word in used)
    common = {word for word, count in counts.items() if count >= MIN_SITES and word not in by_site}
    if not common:
        return WordWeights({})
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform({word: bag[word] for word in bag if word in common} for _, bag in bags)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    fitted = LogisticRegression(C=strength, max_iter=300).fit(matrix, labels > 0.5, weights)
    return WordWeights(dict(zip(vectorizer.feature_names_, fitted.coef_[0].tolist(), strict=True)))


def class_words(draft: Draft, boxes: Indices, near: Floats) -> list[Bag]:
    """For each row of `near`, how much of each class word it has: what a lexicon's score is linear in."""
    looks, bags = draft.outline.looks_of(boxes.tolist()), []
    for row in near:
        bag: Bag = {}
        for column in np.flatnonzero(row).tolist():
            for word in sorted(set(looks[column].words)):
                bag[word] = bag.get(word, 0.0) + float(row[column])
        bags.append(bag)
    return bags
