"""The trained scores of settling. Each is a weighted sum of named features, in log odds."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from cadscout.pipelines.extract.models import check_features
from cadscout.pipelines.settle.columns import Reals

WEIGHTS = Path(__file__).parent / "weights" / "settling.json"
BIAS = "bias"
Evidence = Mapping[str, ArrayLike]
"""For each feature, its value for each page or candidate."""


class SiteScores:
    def __init__(self, weights: dict[str, dict[str, float]]) -> None:
        self.weights = weights
        """By score, then by feature."""

    def __call__(self, score: str, evidence: Evidence) -> Reals:
        weights = self.weights[score]
        check_features(sorted(weights), sorted([BIAS, *evidence]), "settling")
        terms = (weights[name] * np.asarray(values, np.float64) for name, values in evidence.items())
        return np.asarray(sum(terms, np.float64(weights[BIAS])))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.weights, indent=2) + "\n", "utf-8")


@cache
def load_scores(path: Path | None = None) -> SiteScores:
    """The shipped scores, or those at `path`."""
    return SiteScores(json.loads((path or WEIGHTS).read_text("utf-8")))
