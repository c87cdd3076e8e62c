"""What decisions on snippets teach about the site's other descriptions.

Each trait of a snippet gets a weight that is added to the log odds of the shipped model, so that a few
decisions move only what resembles them. What people cut from one snippet is cut from the others too.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from cadscout.classifiers.core.offsets import fit_shifts
from cadscout.classifiers.core.tokens import logit
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.review.prose import WORD, without_newcomers
from cadscout.review.records import Decision, Example, Ruling, Traits

VARIANCES = {"place": 5.0, "wording": 4.0, "case": 3.0}
"""Prior variances, in log odds squared, of what all traits of a sort add up to.

A case has one of its own, since one surprise may be an exception.
"""
SUREST = 0.998
"""No score counts as surer than this, or no lesson could overturn it."""
MOST_WORDS = 40
SHORTEST_CUT = 20
"""Characters of a snippet's cut end that are no coincidence when they turn up again."""


def snippet_traits(snippet: Candidate) -> Traits:
    words = dict.fromkeys(WORD.findall(snippet.text[: 10 * MOST_WORDS].casefold()))
    return {"place": [str(snippet.place)], "wording": list(words)[:MOST_WORDS]}


def cut_ends(decision: Decision) -> list[str]:
    """What a correction took off the start and the end of the text."""
    before, found, after = decision.text.partition(decision.value) if decision.value else ("", "", "")
    return [end for end in (before, after) if found and end]


class SnippetLessons:
    def __init__(self, rulings: Iterable[Ruling]) -> None:
        rulings = [ruling for ruling in rulings if ruling.decision.kind == "snippet"]
        decisions = [ruling.decision for ruling in rulings]
        self._weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
        self._judged = {decision.text for decision in decisions}
        kept = "\0".join(decision.value or "" for decision in decisions)
        cuts = {cut.strip() for decision in decisions for cut in cut_ends(decision)}
        unopposed = (cut for cut in cuts if len(cut) >= SHORTEST_CUT and cut not in kept)
        self._cuts = tuple(sorted(unopposed, key=lambda cut: (-len(cut), cut)))
        if labelled := [(one, r.decision.answer != "reject") for r in rulings for one in r.scope.examples]:
            self._fit(labelled)

    def apply(self, reading: Reading) -> Reading:
        if not self._judged:
            return reading
        taught = replace(reading, snippets=list(map(self._taught, reading.snippets)))
        return without_newcomers(reading, taught, only_prose=True)

    def _taught(self, snippet: Candidate) -> Candidate:
        text = snippet.text
        # A judged snippet stays as it is: its decision finds it by the text, and may be undone.
        if text in self._judged:
            return snippet
        shift = sum(
            total * _size(sort, values)
            for sort, values in snippet_traits(snippet).items()
            if (total := sum(map(self._weights[sort].get, values, repeat(0.0))))
        )
        if shift:
            snippet = snippet.scored(
                round(1 / (1 + math.exp(-logit(snippet.probability, SUREST) - shift)), 4)
            )
        for cut in self._cuts if text.startswith(self._cuts) or text.endswith(self._cuts) else ():
            text = text.removeprefix(cut).removesuffix(cut).strip() or text
        return snippet if text == snippet.text else replace(snippet, text=text)

    def _fit(self, labelled: Sequence[tuple[Example, bool]]) -> None:
        numbers: dict[tuple[str, str], int] = {}
        entries = [
            (case, numbers.setdefault((sort, value), len(numbers)), _size(sort, values))
            for case, (example, _) in enumerate(labelled)
            for sort, values in {"case": [str(case)], **example.traits}.items()
            for value in values
        ]
        cases, features, sizes = map(np.array, zip(*entries, strict=True))
        scores = logit(np.array([example.probability for example, _ in labelled]), SUREST)
        weights = fit_shifts(cases, features, sizes, scores, [label for _, label in labelled])
        for (sort, value), weight in zip(numbers, weights.tolist(), strict=True):
            self._weights[sort][value] = weight


def _size(sort: str, values: list[str]) -> float:
    return math.sqrt(VARIANCES[sort] / len(values))
