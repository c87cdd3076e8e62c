"""Words a doubt about a page, a name or a snippet as a question, with what a person needs to judge it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from cadscout.database.records import counted
from cadscout.pipelines.extract.choice import best_name, description_parts
from cadscout.pipelines.extract.codes import model_codes
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.pipelines.settle.records import Place
from cadscout.review.doubts import Doubt
from cadscout.review.entries import ReviewEntry, Views
from cadscout.review.records import NO_NUMBER, PROMPTS, Asked, Example, Option, Passage, Question, Scope
from cadscout.review.rulings import Rulings
from cadscout.review.teaching.snippets import snippet_traits

MOST_OPTIONS = 6
NEIGHBOURS = 3
NEAR_BLOCKS = 12
"""Further off, only the description itself is shown: a heading in the footer is no neighbour."""
PASSAGE_LENGTH = 320
COVERED_DOUBT = 0.5
"""An answer covers the places where a snippet is this doubtful, as a share of the worst."""


class Asker:
    def __init__(self, site: str, rulings: Rulings, views: Callable[[Place], Views]) -> None:
        self._site, self._rulings, self._views = site, rulings, views

    def ask(self, doubts: list[Doubt]) -> list[Asked]:
        """A product with any question also gets one on its page, in reserve, so that it can be rejected."""
        asked = list(map(self._ask, doubts))
        pages = {d.lead.entry.id: one for d, one in zip(doubts, asked, strict=True) if d.kind == "page"}
        for doubt, one in zip(doubts, asked[:], strict=True):
            entry = doubt.lead.entry
            if entry.id not in pages:
                pages[entry.id] = replace(self._ask(Doubt("page", None, [doubt.lead])), state="retired")
                asked.append(pages[entry.id])
            if doubt.kind != "page":
                one.question.page_question = pages[entry.id].question.id
        return asked

    def _ask(self, doubt: Doubt) -> Asked:
        entry = doubt.lead.entry
        views = self._views(entry.found.places[0])
        wordings = {"page": self._page, "name": self._name, "sku": self._sku, "snippet": self._snippet}
        asked = wordings[doubt.kind](doubt, entry, views)
        if doubt.is_sample:
            asked.question.reason += f"; a spot check for {counted(doubt.similar + 1, 'similar case')}"
        return asked

    def _page(self, doubt: Doubt, entry: ReviewEntry, views: Views) -> Asked:
        reading, name = views.decided, _shown_name(views.taught)
        parts = description_parts(reading)[:NEIGHBOURS] or reading.snippets[:NEIGHBOURS]
        facts = {
            "Title": reading.title,
            "Breadcrumb": " › ".join(reading.breadcrumb),
            "Article number": ", ".join(reading.skus[:NEIGHBOURS]),
            "Attributes": ", ".join(reading.attributes),
            "Headings": " · ".join(heading.text for heading in reading.headings),
        }
        question = self._question(
            doubt,
            entry,
            (views.key, name),
            text=entry.found.product.name,
            probability=reading.product_probability,
            reason="it was taken for a product, but may be none"
            if entry.is_product
            else "it was left out, but may be a product",
            context=[Passage(_brief(part.text), "description") for part in parts]
            + [Passage(_brief(f"{label}: {fact}"), "other") for label, fact in facts.items() if fact],
        )
        pages = {one.key: _shown_name(one.taught) for one in map(self._views, entry.found.places)}
        return Asked(question, Scope(pages=pages), [entry.id])

    def _name(self, doubt: Doubt, entry: ReviewEntry, views: Views) -> Asked:
        reading = views.decided
        rivals: dict[str, list[Candidate]] = {}
        for name in sorted(reading.names, key=lambda name: -name.probability):
            if name.probability or not rivals:
                rivals.setdefault(name.text, []).append(name)
        options = [
            Option(text, text, same[0].probability, _whereabouts(same, reading))
            for text, same in rivals.items()
        ]
        shown = options[0].value
        question = self._question(
            doubt,
            entry,
            (views.key, shown),
            text=shown,
            probability=options[0].probability,
            reason="another text on the page may be the name" if options[1:] else "the name is a weak guess",
            context=[Passage(_brief(f"Title: {reading.title}"), "other")] * bool(reading.title)
            + _neighbours(reading, max(rivals[shown], key=lambda name: name.block >= 0), 1),
            options=options[:MOST_OPTIONS],
        )
        examples = [Example(name.text, name.probability, {}) for name in views.scored.names]
        # Copies of the page must keep one name, or they would no longer merge.
        copies = (one for one in map(self._views, entry.found.places) if _shown_name(one.decided) == shown)
        return Asked(question, Scope({one.key: shown for one in copies}, examples=examples), [entry.id])

    def _sku(self, doubt: Doubt, entry: ReviewEntry, views: Views) -> Asked:
        product, reading = entry.found.product, views.decided
        facts = {"Title": reading.title, **dict(list(product.attributes.items())[:MOST_OPTIONS])}
        shown, chance = product.sku or NO_NUMBER, doubt.lead.chance
        rivals: dict[str, str] = {}
        for label, text in {"Name": product.name, **facts}.items():
            rivals |= {code: label for code in model_codes(text) if code not in (shown, *rivals)}
        options = [Option(code, code, chance / len(rivals), label) for code, label in rivals.items()]
        question = self._question(
            doubt,
            entry,
            (views.key, product.sku or ""),
            text=shown,
            probability=1 - chance,
            reason="it may be some other code"
            if product.sku
            else "none was found, but the page may show one",
            options=[Option(shown, shown, 1 - chance), *options][:MOST_OPTIONS] if options else [],
            context=[Passage(_brief(f"{label}: {fact}"), "other") for label, fact in facts.items() if fact],
        )
        if not product.sku:
            question.prompt = "Is this product without an article number?"
        return Asked(question, Scope({views.key: product.name}, original=product.sku or ""), [entry.id])

    def _snippet(self, doubt: Doubt, entry: ReviewEntry, views: Views) -> Asked:
        same = [at for at, snippet in enumerate(views.decided.snippets) if hash(snippet.text) == doubt.text]
        at = max(same, key=lambda at: views.decided.snippets[at].probability)
        snippet, scored = views.decided.snippets[at], views.scored.snippets[at]
        least = COVERED_DOUBT * doubt.lead.chance
        covered = {place for case in doubt.cases if case.chance >= least for place in case.places}
        concerns = [case.entry.id for case in doubt.cases if not covered.isdisjoint(case.places)]
        is_taken = snippet in description_parts(views.decided)
        reason = (
            "it is in the description, but may not belong" if is_taken else "it was left out, but may belong"
        )
        question = self._question(
            doubt,
            entry,
            (snippet.text,),
            text=snippet.text,
            probability=snippet.probability,
            reason=reason + (f"; {counted(len(concerns), 'product')} have it" if concerns[1:] else ""),
            products=len(concerns),
            context=_neighbours(views.decided, snippet, NEIGHBOURS),
        )
        spared = sorted({place for case in doubt.cases for place in case.places} - covered)
        example = Example("", scored.probability, snippet_traits(scored))
        return Asked(question, Scope(spared=spared, examples=[example]), concerns)

    def _question(
        self, doubt: Doubt, entry: ReviewEntry, content: tuple[str, ...], **particulars: Any
    ) -> Question:
        product = entry.found.product
        return Question(
            id=self._rulings.fresh_id(self._site, doubt.kind, *content),
            site=self._site,
            kind=doubt.kind,
            prompt=PROMPTS[doubt.kind],
            worth=doubt.worth,
            similar=doubt.similar,
            url=product.url,
            product=product.id if entry.is_product else None,
            product_name=product.name,
            image=next(iter(product.images), None),
            **particulars,
        )


def _shown_name(reading: Reading) -> str:
    name = best_name(reading)
    return name.text if name else ""


def _neighbours(reading: Reading, asked: Candidate, count: int) -> list[Passage]:
    """The texts before and after a candidate. One from the page's head stands before them all."""
    taken = {id(part) for part in description_parts(reading)}
    passages = [(heading.block, Passage(_brief(heading.text), "heading")) for heading in reading.headings]
    passages += [
        (snippet.block, Passage(_brief(snippet.text), "description" if id(snippet) in taken else "other"))
        for snippet in reading.snippets
        if snippet.text != asked.text and (snippet.block >= 0 or id(snippet) in taken)
    ]
    once: dict[str, tuple[int, Passage]] = {}
    for block, passage in passages:
        is_near = asked.block < 0 or abs(block - asked.block) <= NEAR_BLOCKS
        if passage.text != asked.text and (is_near or passage.role == "description"):
            once.setdefault(passage.text, (block, passage))
    ordered = sorted(once.values(), key=lambda pair: pair[0])
    before = [passage for block, passage in ordered if block < asked.block]
    after = [passage for block, passage in ordered if block >= asked.block]
    return [*before[-count:], Passage(asked.text, "asked"), *after[:count]]


def _whereabouts(same: list[Candidate], reading: Reading) -> str:
    text, blocks = same[0].text.casefold(), {name.block for name in same} - {-1}
    levels = [heading.level for heading in reading.headings if heading.block in blocks]
    witnesses = {
        f"heading {min(levels, default=0)}": bool(levels),
        "page text": bool(blocks) and not levels,
        "title": text in reading.title.casefold(),
        "breadcrumb": text in map(str.casefold, reading.breadcrumb),
        "address": "-".join(text.split()) in reading.url.casefold(),
    }
    return ", ".join(place for place, holds in witnesses.items() if holds) or "markup"


def _brief(text: str) -> str:
    return text if len(text) <= PASSAGE_LENGTH else f"{text[:PASSAGE_LENGTH].rstrip()}…"
