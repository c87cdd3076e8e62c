"""What may be wrong with each product, and which of it is worth a person's time."""

import math
from collections import defaultdict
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
UNCHECKED_NAME = 0.03
"""So many sure names are wrong, and a template's all alike, until a person has looked at one of them."""
DOUBTFUL_NUMBER = 0.15
"""Article numbers with this chance of being wrong or missing count towards a spot check."""
WORTH_ASKING = 0.1
"""The expected errors from which an undecided snippet is asked about though no product is flagged."""
WORTH_SAMPLING = 0.75
"""The expected errors among similar cases, each of them sure enough, from which one is asked about."""
ASKED_SHARE = 0.8
MOST_SNIPPETS = 3
"""A flagged description is asked about until that share of its doubt, or this many parts, is covered."""
TRANSFER = {"page": 0.6, "name": 0.8, "sku": 0.8, "snippet": 0.1}
"""The share of the errors among similar cases that one answer is expected to remove.

A folder's pages and a template's names go wrong together, while most snippets go wrong alone.
"""
YIELD = {"page": 1.0, "name": 0.6, "sku": 0.6, "snippet": 0.35}
"""How a stake pays off beside a page's, when review is simulated on the training pages."""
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
        self._numbers: list[tuple[ReviewEntry, float]] = []
        """Each product with the probability of its best candidate for an article number."""
        self._folders: defaultdict[Hashable, list[float]] = defaultdict(list)
        """The probabilities of the pages in each folder."""

    def add(self, entry: ReviewEntry, reading: Reading, edited: Set[str]) -> None:
        """Nothing is asked about the fields that were `edited`."""
        name, probability = best_name(reading), reading.product_probability
        if name is None:
            return
        chance, folder = min(probability, 1 - probability), folder_of(reading.url)
        self._folders[folder].append(probability)
        if chance >= SLIGHT:
            group = "page", entry.is_product, folder
            case = PageDoubt(entry, chance, chance)
            is_flagged = probability < SURE_PAGE if entry.is_product else probability >= NEAR_MISS
            self._doubts.append(Doubt("page", group, [case], is_flagged=is_flagged))
        if not entry.is_product:
            return
        chance = max(1 - name.probability, UNCHECKED_NAME * (name.probability < 1))
        if chance >= SLIGHT and "name" not in edited and name.place != TAUGHT_PLACE:
            case, is_flagged = PageDoubt(entry, chance * probability, chance), name.probability < SURE_NAME
            self._doubts.append(Doubt("name", ("name", name.place), [case], is_flagged=is_flagged))
        if "sku" not in edited and reading.sku_probability < 1:
            self._numbers.append((entry, reading.sku_probability))
        if "description" not in edited:
            self._add_snippets(entry, reading)

    def worth_asking(self) -> list[Doubt]:
        groups = defaultdict(list)
        usual = {folder: sum(chances) / len(chances) for folder, chances in self._folders.items()}
        for doubt in (doubt for doubt in self._doubts if doubt.kind == "page"):
            # Among sure products, a doubtful one is likely right, and a page left out likely wrong.
            case = doubt.lead
            among = usual[folder_of(case.entry.found.product.url)]
            case.stake = math.sqrt(case.stake * (1 - among if case.entry.is_product else among))
        for doubt in (*self._doubts, *self._number_doubts(), *self._snippets.values()):
            if doubt.kind == "snippet":
                lead = doubt.lead
                doubt.group = doubt.group, lead.places[0]
                doubt.is_flagged |= lead.chance >= UNDECIDED and doubt.stake >= WORTH_ASKING
            if doubt.is_flagged or doubt.stake >= SLIGHT:
                groups[doubt.group].append(doubt)
        return [doubt for group in groups.values() for doubt in _ranked(group)]

    def _number_doubts(self) -> Iterator[Doubt]:
        """A product without a number is the more likely to have one, the more of the others do."""
        numbered = sum(bool(entry.found.product.sku) for entry, _ in self._numbers) / max(
            len(self._numbers), 1
        )
        for entry, probability in self._numbers:
            has_number = bool(entry.found.product.sku)
            # A number that came from a copy of the page has no probability of its own.
            chance = (
                (1 - probability if probability else 0.0) if has_number else max(probability, numbered**2)
            )
            if chance >= DOUBTFUL_NUMBER:
                yield Doubt("sku", ("sku", has_number), [PageDoubt(entry, chance, chance)])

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


def _largest(cases: Iterable[tuple[float, Doubt]]) -> Iterator[Doubt]:
    ordered = sorted(cases, key=lambda case: -case[0])
    left = ASKED_SHARE * sum(stake for stake, _ in ordered)
    for stake, doubt in ordered[:MOST_SNIPPETS]:
        if left > 0:
            yield doubt
        left -= stake


def _ranked(group: list[Doubt]) -> Iterator[Doubt]:
    """The first of a group stands for the others; each further one has less to teach."""
    group.sort(key=lambda doubt: (not doubt.is_flagged, -doubt.stake))
    left = sum(doubt.stake for doubt in group)
    group[0].is_sample = not group[0].is_flagged and left >= WORTH_SAMPLING
    share, transfer = 1.0, TRANSFER[group[0].kind]
    for doubt in group:
        if not (doubt.is_flagged or doubt.is_sample):
            return
        left -= doubt.stake
        removed = max(share, 1 - transfer) * doubt.stake + share * transfer * left
        doubt.worth = round(YIELD[doubt.kind] * removed, 4)
        doubt.similar = len(group) - 1
        share *= min(1 - transfer, MOST_LEFT)
        yield doubt
