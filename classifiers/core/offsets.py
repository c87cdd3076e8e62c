"""Fits corrections to a model's log odds from a few labelled cases, without its training data.

It is a logistic regression that starts from the model's scores. A unit Gaussian prior keeps each
weight near zero, so a feature's value says how far that feature may move a score.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cadscout.classifiers.core.tokens import Indices

PRECISION = 8
"""The remaining error is about e to the minus this."""


def fit_shifts(
    cases: Indices, features: Indices, values: ArrayLike, scores: ArrayLike, labels: ArrayLike
) -> NDArray[np.float64]:
    """A weight for each feature. Case `cases[i]` has `values[i]` of the feature `features[i]`."""
    sizes, offsets, targets = (np.asarray(column, np.float64) for column in (values, scores, labels))
    count = int(features.max(initial=-1)) + 1

    def shifts(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.bincount(cases, sizes * weights[features], len(offsets)), np.float64)

    def spread(errors: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.bincount(features, sizes * errors[cases], count), np.float64)

    # Nesterov's method. No value is negative, so a row sum bounds the curvature.
    curvature = 1 + shifts(spread(np.ones(len(offsets)))).max(initial=0) / 4
    root = math.sqrt(curvature)
    weights = ahead = np.zeros(count)
    for _ in range(math.ceil(PRECISION * root)):
        chances = (1 + np.tanh((offsets + shifts(ahead)) / 2)) / 2
        stepped = ahead - (spread(chances - targets) + ahead) / curvature
        weights, ahead = stepped, stepped + (root - 1) / (root + 1) * (stepped - weights)
    return weights
