"""Adapts the models to one site from its decisions.

Each trait gets a weight that is added to the log odds of the shipped models: a logistic
regression with a Gaussian prior, so that a few decisions move only what closely resembles them.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.pipelines.review.records import Example, Ruling, Traits
from cadscout.pipelines.review.traits import name_traits, page_traits, snippet_traits
from cadscout.pipelines.review.trims import Trims

# Prior variances, in log odds squared, of what all traits of a sort add up to.
PAGE = {"family": 2.0, "section": 1.0, "template": 4.0, "layout": 4.0, "wording": 2.0}
NAME = {"place": 9.0, "wording": 1.0}
SNIPPET = {"place": 5.0, "wording": 4.0}
SUREST = 0.995
"""No score counts as surer than this, or no lesson could overturn it."""
MOST_EXAMPLES = 600
"""The latest ones. Fitting takes the cube of their number."""
NEWTON_STEPS = 12

Feature = tuple[str, str]


class Lesson:
    """The weights for one kind of candidate."""

    def __init__(self, variances: Mapping[str, float], labelled: Sequence[tuple[Example, bool]]) -> None:
        self._variances = variances
        self._weights = self._fit(labelled[-MOST_EXAMPLES:]) if labelled else {}

    def __bool__(self) -> bool:
        return bool(self._weights)

    def adjust(self, probability: float, traits: Traits) -> float:
        shift = sum(self._weights.get(feature, 0.0) * value for feature, value in self._features(traits))
        return round(1 / (1 + math.exp(-_logit(probability) - shift)), 4) if shift else probability

    def _features(self, traits: Traits) -> Iterator[tuple[Feature, float]]:
        for sort, values in traits.items():
            size = math.sqrt(self._variances.get(sort, 0.0) / max(len(values), 1))
            for value in values:
                yield (sort, value), size

    def _fit(self, labelled: Sequence[tuple[Example, bool]]) -> dict[Feature, float]:
        """Newton's method in the space of the examples, which are far fewer than the traits."""
        rows = [dict(self._features(example.traits)) for example, _ in labelled]
        columns = {feature: at for at, feature in enumerate(dict.fromkeys(f for row in rows for f in row))}
        matrix = np.zeros((len(rows), len(columns)), np.float32)
        for at, row in enumerate(rows):
            matrix[at, [columns[feature] for feature in row]] = list(row.values())
        kernel = (matrix @ matrix.T).astype(np.float64)
        offsets = np.array([_logit(example.probability) for example, _ in labelled])
        labels = np.array([label for _, label in labelled], float)
        duals = np.zeros(len(rows))
        for _ in range(NEWTON_STEPS):
            chances = (1 + np.tanh((offsets + kernel @ duals) / 2)) / 2
            curvature = np.eye(len(rows)) + (chances * (1 - chances))[:, None] * kernel
            step = np.linalg.solve(curvature, labels - chances - duals)
            # A full step from a confident mistake would overshoot.
            duals += step / max(1.0, np.abs(kernel @ step).max() / 2)
        return dict(zip(columns, (duals @ matrix).tolist(), strict=True))


class Lessons:
    def __init__(self, rulings: Iterable[Ruling]) -> None:
        labelled: dict[str, list[tuple[Example, bool]]] = {"page": [], "name": [], "snippet": []}
        rulings = [ruling for ruling in rulings if ruling.decision.kind in labelled]
        for ruling in rulings:
            labelled[ruling.decision.kind] += _labelled(ruling)
        self._pages = Lesson(PAGE, labelled["page"])
        self._names = Lesson(NAME, labelled["name"])
        self._snippets = Lesson(SNIPPET, labelled["snippet"])
        self._trims = Trims(ruling.decision for ruling in rulings)

    def apply(self, reading: Reading) -> Reading:
        if self._pages:
            probability = self._pages.adjust(reading.product_probability, page_traits(reading))
            reading = replace(reading, product_probability=probability)
        if self._names:
            reading = replace(reading, names=self._trims.names(self._rank(reading.names)))
        if self._snippets:
            snippets = [
                one.scored(self._snippets.adjust(one.probability, snippet_traits(one)))
                for one in reading.snippets
            ]
            reading = replace(reading, snippets=self._trims.snippets(snippets))
        return reading

    def _rank(self, names: list[Candidate]) -> list[Candidate]:
        """Different texts are rivals: together they cannot be more than certain."""
        scores = [self._names.adjust(name.probability, name_traits(name)) for name in names]
        best: dict[str, float] = {}
        for name, score in zip(names, scores, strict=True):
            best[name.text.casefold()] = max(best.get(name.text.casefold(), 0.0), score)
        total = max(1.0, sum(best.values()))
        return [name.scored(round(p / total, 4)) for name, p in zip(names, scores, strict=True)]


def _labelled(ruling: Ruling) -> list[tuple[Example, bool]]:
    decision, examples = ruling.decision, ruling.scope.examples
    if decision.kind != "name":
        return [(example, decision.answer != "reject") for example in examples]
    if decision.value is None:
        return [(example, False) for example in examples if example.text == decision.text]
    # A typed name speaks for the shortest candidate that holds it.
    holders = [example.text.casefold() for example in examples]
    right = min((text for text in holders if decision.value.casefold() in text), key=len, default=None)
    return [(example, example.text.casefold() == right) for example in examples]


def _logit(probability: float) -> float:
    bounded = min(max(probability, 1 - SUREST), SUREST)
    return math.log(bounded / (1 - bounded))
