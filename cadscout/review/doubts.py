"""What may be wrong with each product, and which of it is worth a person's time."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Set
from dataclasses import dataclass, field
from typing import Literal

from cadscout.pipelines.extract.choice import (
    DOUBTFUL_DESCRIPTION,
    SURE_NAME,
    SURE_PAGE,
    best_name,
    part_threshold,
)
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.review.entries import ReviewEntry
from cadscout.review.teaching.lessons import TAUGHT_PLACE
from cadscout.review.teaching.likeness import folder_of

UNDECIDED = 0.25
"""A snippet is undecided if the chance that it was taken or left wrongly is this high."""
NEAR_MISS = 0.15
"""A page that was left out is asked about from this probability: no flag can show that it is missing."""
SLIGHT = 0.01
"""Expected errors that are not worth keeping count of."""
UNCHECKED = {"name": 0.03, "number": 0.03, "no number": 0.3}
"""The least chance of an error, however sure the models are, until a person has looked at a like case.

On a site unlike those that they learned from, they miss or misread a whole template at once.
"""
SHARPNESS = 1.5
"""The models doubt more often than they err. Their log odds times this match the rate of errors."""
WORTH_ASKING = 0.1
"""The expected errors from which an undecided snippet is asked about though no product is flagged."""
WORTH_SAMPLING = 0.4
"""The expected errors among similar cases, each of them sure enough, from which one is asked about."""
ASKED_SHARE = 0.8
MOST_SNIPPETS = 3
"""A flagged description is asked about until that share of its doubt, or this many parts, is covered."""
TRANSFER = {"page": 0.6, "name": 0.8, "sku": 0.8, "snippet": 0.1}
"""The share of the errors among similar cases that one answer is expected to remove.

A folder's pages and a template's names go wrong together, while most snippets go wrong alone.
"""
SNIPPET_SIZE = 0.35
"""Of a wrong description, beside a wrong product, name or number."""
MOST_LEFT = 0.5
"""Each further answer in a group has at most this share of the last one's to teach."""
OPENING = 60


@dataclass(slots=True)
class PageDoubt:
    """A doubt as one page has it."""

    entry: ReviewEntry
    stake: float
    """The chance of an error, times its size. A wrong product or name has size 1."""
    chance: float
    places: tuple[int, ...] = ()


@dataclass(slots=True)
class Doubt:
    kind: Literal["page", "name", "sku", "snippet"]
    group: Hashable
    """Doubts of one group learn from each other's answers."""
    cases: list[PageDoubt] = field(default_factory=list)
    text: int = 0
    """The hash of a snippet's text."""
    is_flagged: bool = False
    is_sample: bool = False
    worth: float = 0.0
    similar: int = 0

    @property
    def stake(self) -> float:
        return sum(case.stake for case in self.cases)

    @property
    def lead(self) -> PageDoubt:
        return max(self.cases, key=lambda case: case.stake)


class Doubts:
    """Gathers a site's doubts. It keeps no text, so that a large site takes little memory."""

    def __init__(self) -> None:
        self._doubts: list[Doubt] = []
        self._snippets: dict[int, Doubt] = {}
        self._checked = Counter[Hashable]()
        """How many of each group a person has decided on."""

    def add(self, entry: ReviewEntry, reading: Reading, decided: Set[str]) -> None:
        """Nothing is asked about the subjects that were `decided`."""
        name, probability = best_name(reading), reading.product_probability
        if name is None:
            return
        is_flagged = probability < SURE_PAGE if entry.is_product else probability >= NEAR_MISS
        group = entry.is_product, folder_of(reading.url)
        chance = _calibrated(min(probability, 1 - probability))
        self._add(Doubt("page", group, is_flagged=is_flagged), entry, chance, decided)
        if not entry.is_product:
            return
        if name.place != TAUGHT_PLACE and name.probability < 1:
            chance = max(_calibrated(1 - name.probability), UNCHECKED["name"])
            self._add(
                Doubt("name", name.place, is_flagged=name.probability < SURE_NAME), entry, chance, decided
            )
        if reading.sku_probability < 1 or "sku" in decided:
            case = "number" if entry.found.product.sku else "no number"
            # A number that came from a copy of the page has no probability of its own.
            own = 1 - (reading.sku_probability or 1) if case == "number" else reading.sku_probability
            self._add(Doubt("sku", case), entry, max(_calibrated(own), UNCHECKED[case]), decided)
        if "description" not in decided:
            self._add_snippets(entry, reading)

    def worth_asking(self) -> list[Doubt]:
        groups = defaultdict(list)
        for doubt in (*self._doubts, *self._snippets.values()):
            if doubt.kind == "snippet":
                lead = doubt.lead
                doubt.group = doubt.group, lead.places[0]
                doubt.is_flagged |= lead.chance >= UNDECIDED and doubt.stake >= WORTH_ASKING
            if doubt.is_flagged or doubt.stake >= SLIGHT:
                groups[doubt.kind, doubt.group].append(doubt)
        return [doubt for key, group in groups.items() for doubt in _ranked(group, self._checked[key])]

    def _add(self, doubt: Doubt, entry: ReviewEntry, chance: float, decided: Set[str]) -> None:
        if doubt.kind in decided:
            self._checked[doubt.kind, doubt.group] += 1
        elif chance >= SLIGHT:
            doubt.cases.append(PageDoubt(entry, chance, chance))
            self._doubts.append(doubt)

    def _add_snippets(self, entry: ReviewEntry, reading: Reading) -> None:
        copies: defaultdict[str, list[Candidate]] = defaultdict(list)
        for snippet in sorted(reading.snippets, key=lambda snippet: -snippet.probability):
            copies[snippet.text].append(snippet)
        length = sum(same[0].probability * len(text) for text, same in copies.items())
        cases, surer, threshold = [], "", part_threshold(reading)
        for text, same in copies.items():
            probability = same[0].probability
            is_taken = probability >= threshold
            # A teaser of a text that is taken anyway changes nothing.
            chance = 0.0 if text[:OPENING] in surer else 1 - probability if is_taken else probability
            surer += text if is_taken else ""
            size = len(text) / (length + (1 - probability) * len(text))
            places = tuple(snippet.place for snippet in same)
            case = PageDoubt(entry, chance * size * reading.product_probability, chance, places)
            if (doubt := self._snippets.get(hash(text))) is None:
                doubt = self._snippets[hash(text)] = Doubt("snippet", is_taken, text=hash(text))
            doubt.cases.append(case)
            cases.append((case.stake, doubt))
        if DOUBTFUL_DESCRIPTION in entry.found.product.review_reasons:
            for doubt in _largest(cases):
                doubt.is_flagged = True


def _calibrated(doubt: float) -> float:
    against, for_it = math.pow(doubt, SHARPNESS), math.pow(1 - doubt, SHARPNESS)
    return against / (against + for_it)


def _largest(cases: Iterable[tuple[float, Doubt]]) -> Iterator[Doubt]:
    ordered = sorted(cases, key=lambda case: -case[0])
    left = ASKED_SHARE * sum(stake for stake, _ in ordered)
    for stake, doubt in ordered[:MOST_SNIPPETS]:
        if left > 0:
            yield doubt
        left -= stake


def _ranked(group: list[Doubt], checked: int) -> Iterator[Doubt]:
    """The first of a group stands for the others. Each further one has less to teach, as after `checked`."""
    group.sort(key=lambda doubt: (not doubt.is_flagged, -doubt.stake))
    kind, left = group[0].kind, sum(doubt.stake for doubt in group)
    transfer = TRANSFER[kind]
    decay = min(1 - transfer, MOST_LEFT)
    share = decay**checked
    group[0].is_sample = not group[0].is_flagged and share * left >= WORTH_SAMPLING
    for doubt in group:
        if not (doubt.is_flagged or doubt.is_sample):
            return
        left -= doubt.stake
        removed = max(share, 1 - transfer) * doubt.stake + share * transfer * left
        doubt.worth = round(removed * (SNIPPET_SIZE if kind == "snippet" else 1), 4)
        doubt.similar = len(group) - 1
        share *= decay
        yield doubt
