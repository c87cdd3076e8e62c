"""Adapts the models to one site from its decisions.

Each trait gets a weight that is added to the log odds of the shipped models, so that a few
decisions move only what resembles them.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from cadscout.classifiers.core.offsets import fit_shifts
from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD, SURE_PAGE
from cadscout.pipelines.extract.records import Reading
from cadscout.review.records import Example, Ruling, Traits
from cadscout.review.traits import name_traits, page_traits, snippet_traits
from cadscout.review.trims import Trims

# Prior variances, in log odds squared, of what all traits of a sort add up to.
PAGE = {"family": 2.0, "section": 1.0, "template": 4.0, "layout": 4.0, "wording": 2.0}
NAME = {"place": 9.0, "wording": 1.0}
SNIPPET = {"place": 5.0, "wording": 4.0}
OWN = 3.0
"""Of a case by itself: one surprise may be an exception, and it takes a second to overturn sure scores."""
SUREST = 0.998
"""No score counts as surer than this, or no lesson could overturn it."""


class Lesson:
    """The weights for one kind of candidate, by sort and trait."""

    def __init__(self, variances: Mapping[str, float], labelled: Sequence[tuple[Example, bool]]) -> None:
        self._variances = {"case": OWN, **variances}
        self._weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
        if labelled:
            self._fit(labelled)

    def __bool__(self) -> bool:
        return bool(self._weights)

    def adjust(self, probability: float, traits: Traits) -> float:
        shift = 0.0
        for sort, values in traits.items():
            if total := sum(map(self._weights[sort].get, values, repeat(0.0))):
                shift += total * self._size(sort, values)
        return round(1 / (1 + math.exp(-_logit(probability) - shift)), 4) if shift else probability

    def _size(self, sort: str, values: list[str]) -> float:
        return math.sqrt(self._variances.get(sort, 0.0) / len(values))

    def _fit(self, labelled: Sequence[tuple[Example, bool]]) -> None:
        numbers: dict[tuple[str, str], int] = {}
        entries = [
            (case, numbers.setdefault((sort, value), len(numbers)), self._size(sort, values))
            for case, (example, _) in enumerate(labelled)
            for sort, values in {"case": [str(case)], **example.traits}.items()
            for value in values
        ]
        cases, features, sizes = map(np.array, zip(*entries, strict=True))
        scores = [_logit(example.probability) for example, _ in labelled]
        weights = fit_shifts(cases, features, sizes, scores, [label for _, label in labelled])
        for (sort, value), weight in zip(numbers, weights.tolist(), strict=True):
            self._weights[sort][value] = weight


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
        self._verdicts = Counter((*example.traits["section"], label) for example, label in labelled["page"])
        self.name_places = {int(example.traits["place"][0]) for example, _ in labelled["name"]}
        """Where a person has looked at a name."""

    def apply(self, reading: Reading) -> Reading:
        if self._pages:
            reading = replace(reading, product_probability=self._page(reading))
        if self._names:
            names = [
                one.scored(self._names.adjust(one.probability, name_traits(one))) for one in reading.names
            ]
            reading = replace(reading, names=self._trims.names(names))
        if self._snippets:
            snippets = [
                one.scored(self._snippets.adjust(one.probability, snippet_traits(one)))
                for one in reading.snippets
            ]
            reading = replace(reading, snippets=self._trims.snippets(snippets))
        return reading

    def _page(self, reading: Reading) -> float:
        """Pages of all kinds share much of a site's layout, so one rejection could cost it every product.

        A verdict is overturned only by a decision in the page's own section, and a sure one by two.
        Short of that it is weakened, which brings a spot check to the top of the queue.
        """
        before, traits = reading.product_probability, page_traits(reading)
        after, was_product = self._pages.adjust(before, traits), before >= PRODUCT_THRESHOLD
        needed = 1 + (max(before, 1 - before) >= SURE_PAGE)
        if self._verdicts[*traits["section"], not was_product] >= needed:
            return after
        return max(after, min(before, SURE_PAGE)) if was_product else min(after, max(before, 1 - SURE_PAGE))


def _labelled(ruling: Ruling) -> list[tuple[Example, bool]]:
    decision, examples = ruling.decision, ruling.scope.examples
    if decision.kind != "name":
        return [(example, decision.answer != "reject") for example in examples]
    if decision.value is None:
        return [(example, False) for example in examples if example.text == decision.text]
    # A typed name speaks for the shortest candidate that holds it. Of equal texts only the likeliest
    # earns the credit, since other places may hold the name here by chance.
    name = decision.value.casefold()
    holders = [example for example in examples if name in example.text.casefold()]
    right = min(holders, key=lambda example: (len(example.text), -example.probability), default=None)
    wrong = [
        example
        for example in examples
        # A longer form of the name is no mistake, unless it was preferred.
        if example not in holders or (right and example.text == decision.text != right.text)
    ]
    return [(example, example is right) for example in (right, *wrong) if example]


def _logit(probability: float) -> float:
    bounded = min(max(probability, 1 - SUREST), SUREST)
    return math.log(bounded / (1 - bounded))
