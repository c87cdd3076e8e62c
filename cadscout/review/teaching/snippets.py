"""What decisions on snippets and edited descriptions teach about the site's other descriptions.

Each trait of a snippet gets a weight that is added to the log odds of the shipped model, so that a few
decisions move only what resembles them. What people cut from one snippet is cut from the others too.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from cadscout.classifiers.core.offsets import fit_shifts
from cadscout.classifiers.core.tokens import logit
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.review.prose import WORD, without_newcomers
from cadscout.review.records import Example, Ruling, Traits

VARIANCES = {"place": 5.0, "wording": 4.0, "case": 3.0}
"""Prior variances, in log odds squared, of what all traits of a sort add up to.

A case has one of its own, since one surprise may be an exception.
"""
SUREST = 0.998
"""No score counts as surer than this, or no lesson could overturn it."""
SURPRISE = 0.8
"""The model was surely wrong about a snippet whose probability is this far from the verdict."""
MOST_WORDS = 40
SHORTEST_CUT = 20
"""Characters of a snippet's cut end that are no coincidence when they turn up again."""
QUOTED_SHARE = 0.9
"""An edited description teaches if so much of it is text of the page's snippets."""


def snippet_traits(snippet: Candidate) -> Traits:
    words = dict.fromkeys(WORD.findall(snippet.text[: 10 * MOST_WORDS].casefold()))
    return {"place": [str(snippet.place)], "wording": list(words)[:MOST_WORDS]}


def cut_ends(text: str, kept: str | None) -> list[str]:
    """What a correction took off the start and the end of a text, if that is long enough to know again."""
    before, found, after = text.partition(kept) if kept else ("", "", "")
    return [end for end in (before.strip(), after.strip()) if found and len(end) >= SHORTEST_CUT]


def examples_of(reading: Reading) -> list[Example]:
    """What an edit of the page's description passes judgement on."""
    return [Example(one.text, one.probability, snippet_traits(one)) for one in reading.snippets]


def _verdicts(ruling: Ruling) -> list[tuple[Example, str]]:
    """Each snippet that a decision has judged, with what is kept of its text."""
    decision, examples = ruling.decision, ruling.scope.examples
    if decision.kind == "snippet":
        return [(replace(one, text=decision.text), decision.value or "") for one in examples]
    if decision.field != "description" or decision.only:
        return []
    lines = (decision.value or "").splitlines()
    written = " ".join(lines)
    verdicts = [
        (
            one,
            one.text
            if one.text in written
            else max((x for x in lines if x in one.text), key=len, default=""),
        )
        for one in examples
    ]
    # A description in a person's own words says nothing about the page's.
    return verdicts if sum(len(kept) for _, kept in verdicts) >= QUOTED_SHARE * len(written) else []


class SnippetLessons:
    def __init__(self, rulings: Sequence[Ruling]) -> None:
        verdicts = [verdict for ruling in rulings for verdict in _verdicts(ruling)]
        self._weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
        self._judged = {ruling.decision.text for ruling in rulings if ruling.decision.kind == "snippet"}
        all_kept = "\0".join(kept for _, kept in verdicts)
        unopposed = {cut for one, kept in verdicts for cut in cut_ends(one.text, kept) if cut not in all_kept}
        self._cuts = tuple(sorted(unopposed, key=lambda cut: (-len(cut), cut)))
        if verdicts:
            labelled = [(one, bool(kept)) for one, kept in verdicts]
            self._fit(labelled)
            self._weights["place"] |= _settled_places(labelled)

    def apply(self, reading: Reading) -> Reading:
        if not self._weights:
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


def _settled_places(labelled: Sequence[tuple[Example, bool]]) -> dict[str, float]:
    """Weights that overturn any score, for places where the model was surely wrong twice and never right."""
    by_place = defaultdict(list)
    for example, label in labelled:
        by_place[example.traits["place"][0]].append((label, abs(label - example.probability) >= SURPRISE))
    weight = 2 * float(logit(1.0, SUREST)) / _size("place", [""])
    return {
        place: weight if cases[0][0] else -weight
        for place, cases in by_place.items()
        if len({label for label, _ in cases}) == 1 and sum(was_sure for _, was_sure in cases) > 1
    }


def _size(sort: str, values: list[str]) -> float:
    return math.sqrt(VARIANCES[sort] / len(values))
