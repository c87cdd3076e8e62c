"""All that a site's decisions teach, applied to each of its pages as it is settled."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np

from cadscout.catalog.identity import Moves
from cadscout.database.records import pack, unpack
from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD, SURE_NAME, best_name, is_product
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.pipelines.settle.records import StoredPage
from cadscout.review.records import Ruling
from cadscout.review.rulings import Rulings
from cadscout.review.teaching.families import taught_probabilities
from cadscout.review.teaching.likeness import Likeness, section_of
from cadscout.review.teaching.recipes import ValueField, recipes_for
from cadscout.review.teaching.snippets import SnippetLessons
from cadscout.review.teaching.spots import PageTexts
from cadscout.review.teaching.values import Correction, ValueLessons, taught_value

TAUGHT_NAME = 0.97
"""The probability of a name that a lesson has read or confirmed."""
TAUGHT_PLACE = -1
SAMPLE_OF_A_KIND = 40
"""Recipes are tried on so many pages of each section and verdict."""
MOST_KINDS = 100
FIELDS: tuple[ValueField, ...] = ("name", "sku")


def snapshot(page: StoredPage | None) -> bytes:
    """What a lesson needs of the page that was judged."""
    if page is None:
        return b""
    return pack(StoredPage(replace(page.reading, snippets=[], margins=[]), lines=page.lines))


class Lessons:
    """Call `preview` with all pages, and then `apply` with each."""

    def __init__(self, rulings: Sequence[Ruling], moves: Moves) -> None:
        self._snippets, self._rulings = SnippetLessons(rulings), Rulings(rulings, moves)
        self._judged: defaultdict[str, list[Ruling]] = defaultdict(list)
        """The rulings on each page, by its present address."""
        self._teachers: dict[str, dict[str, Ruling]] = {subject: {} for subject in ("page", *FIELDS)}
        for ruling in rulings:
            urls = [moves.present(page) for page in ruling.scope.pages]
            for url in urls:
                self._judged[url].append(ruling)
            if urls and "#" not in urls[0] and ruling.decision.subject in self._teachers:
                teachers = self._teachers[ruling.decision.subject]
                teachers.pop(urls[0], None)
                teachers |= {} if ruling.decision.only or ruling.scope.host else {urls[0]: ruling}
        self._probabilities: dict[str, float] = {}
        self._values: dict[ValueField, ValueLessons] = {}
        self._link_texts: dict[str, str] = {}
        """For each page, what the first link to it says."""

    def preview(self, pages: Iterable[StoredPage]) -> None:
        """The pages are read only if there is something to learn."""
        if not any(self._teachers.values()):
            return
        likeness, probabilities = Likeness(), []
        judged: dict[str, StoredPage] = {}
        samples: defaultdict[object, list[StoredPage]] = defaultdict(list)
        for page in pages:
            reading = page.reading
            if reading.url in self._judged:
                judged[reading.url] = page
            for url, text in page.links if self._teachers["name"] else ():
                if text and url != reading.url:
                    self._link_texts.setdefault(url, text)
            if self._teachers["page"]:
                likeness.add(page)
                probabilities.append(reading.product_probability)
            if reading.names and ((kind := _kind(reading)) in samples or len(samples) < MOST_KINDS):
                _keep_in_sample(samples[kind], page)
        if self._teachers["page"]:
            self._learn_families(likeness, probabilities)
        kept = (page for sample in samples.values() for page in sample)
        products = [self._texts(page) for page in kept if is_product(self._with_verdict(page.reading))]
        for field in FIELDS:
            teachers = self._teachers[field].items()
            corrections = (self._correction(field, ruling, judged.get(url)) for url, ruling in teachers)
            if lessons := ValueLessons(field, list(filter(None, corrections)), products):
                self._values[field] = lessons

    def apply(self, reading: Reading, page: StoredPage | None) -> Reading:
        """`page` is None for one of several products on a page, of which only the snippets learn."""
        reading = self._snippets.apply(reading)
        if page is None:
            return reading
        reading = self._with_verdict(reading)
        # An edit always holds, while an answer lapses with the text that it judged.
        edits = (ruling for ruling in self._judged.get(reading.url, ()) if ruling.decision.field)
        decided = {
            ruling.decision.subject for ruling in (*edits, *self._rulings.on_page(reading, reading.url))
        }
        if self._values and (is_product(reading) or "page" in decided):
            texts = self._texts(page)
            if "name" in self._values.keys() - decided:
                reading = self._with_name(reading, texts)
            if "sku" in self._values.keys() - decided:
                reading = self._with_sku(reading, texts)
        return reading

    def _texts(self, page: StoredPage) -> PageTexts:
        return PageTexts(page, self._link_texts.get(page.reading.url, ""))

    def _correction(self, field: ValueField, ruling: Ruling, stored: StoredPage | None) -> Correction | None:
        """On the page as it is now, which may have been redesigned, or else as it was."""
        decision, scope = ruling.decision, ruling.scope
        old, new = scope.original if decision.field else decision.text, decision.value or ""
        if field == "name" and not new:
            return None
        if stored and new and recipes_for(texts := self._texts(stored), field, new):
            return Correction(texts, old, new)
        return (
            Correction(self._texts(unpack(scope.snapshot, StoredPage)), old, new) if scope.snapshot else None
        )

    def _learn_families(self, likeness: Likeness, probabilities: list[float]) -> None:
        numbers = {url: number for number, url in enumerate(likeness.urls)}
        for url, ruling in self._teachers["page"].items():
            if url not in numbers and ruling.scope.snapshot:
                page = unpack(ruling.scope.snapshot, StoredPage)
                page.reading.url, numbers[url] = url, len(numbers)
                likeness.add(page)
                probabilities.append(page.reading.product_probability)
        verdicts = {numbers[url]: _is_product(self._judged[url]) for url in self._judged if url in numbers}
        # A decision that is to teach nothing holds its own page, and has no say about any other.
        quiet = {
            numbers[url] for url, own in self._judged.items() if url in numbers and own[-1].decision.only
        }
        teachers = [numbers[url] for url in self._teachers["page"] if url in numbers]
        heard = {page: verdict for page, verdict in verdicts.items() if page not in quiet or page in teachers}
        taught = taught_probabilities(likeness, np.array(probabilities), heard, teachers).round(4)
        self._probabilities = {
            url: float(taught[number]) for url, number in numbers.items() if number not in verdicts
        }

    def _with_verdict(self, reading: Reading) -> Reading:
        probability = self._probabilities.get(reading.url, reading.product_probability)
        if probability == reading.product_probability:
            return reading
        return replace(reading, product_probability=probability)

    def _with_name(self, reading: Reading, texts: PageTexts) -> Reading:
        present = best_name(reading) or Candidate("", 0.0, 0)
        proposals = self._values["name"].proposals(texts)
        if not (name := taught_value("name", proposals, present.text, present.probability >= SURE_NAME)):
            return reading
        block = next((one.block for one in reading.names if one.text == name), -1)
        sureness = max(TAUGHT_NAME, present.probability if name == present.text else 0.0)
        others = [one.scored(min(one.probability, 1 - sureness)) for one in reading.names if one.text != name]
        return replace(reading, names=[Candidate(name, sureness, TAUGHT_PLACE, block), *others])

    def _with_sku(self, reading: Reading, texts: PageTexts) -> Reading:
        present = next(iter(reading.skus), "")
        sku = taught_value("sku", self._values["sku"].proposals(texts), present, bool(present))
        if sku is None and self._values["sku"].drops(texts, present):
            return replace(reading, skus=[], sku_probability=1.0)
        if sku in (None, present):
            return replace(reading, sku_probability=1.0) if sku else reading
        # The number that it replaces was a variant's if the new one was among the variants', too.
        others = reading.skus if sku in reading.skus else reading.skus[1:]
        return replace(
            reading, skus=[str(sku), *(other for other in others if other != sku)], sku_probability=1.0
        )


def _kind(reading: Reading) -> tuple[str, bool]:
    return section_of(reading.url), reading.product_probability >= PRODUCT_THRESHOLD


def _keep_in_sample(sample: list[StoredPage], page: StoredPage) -> None:
    """The choice rests on addresses, so that a site's sample hardly changes from one crawl to the next."""
    sample.append(StoredPage(page.reading, lines=page.lines))
    if len(sample) > SAMPLE_OF_A_KIND:
        sample.sort(key=lambda one: crc32(one.reading.url.encode()))
        sample.pop()


def _is_product(rulings: Sequence[Ruling]) -> bool:
    """As last said. Someone who has only corrected a page's product takes it for one."""
    verdicts = [ruling.decision.answer for ruling in rulings if ruling.decision.subject == "page"]
    return verdicts[-1:] != ["reject"]
