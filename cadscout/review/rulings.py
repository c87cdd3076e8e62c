"""Applies the decisions that stand to a page's candidates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from urllib.parse import unquote

from cadscout.catalog.identity import Moves
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.pipelines.settle.addresses import Address
from cadscout.review.prose import without_newcomers
from cadscout.review.records import Ruling, question_id

GUESSED_NAME = 0.1
"""The probability of a name that is made from the address, for an added page that offers none."""


class Rulings:
    """Edits of values are not among them: they apply to whole products, in `edits`."""

    def __init__(self, rulings: Iterable[Ruling], moves: Moves) -> None:
        self._questions = set()
        self._snippets: defaultdict[str, list[Ruling]] = defaultdict(list)
        self._pages: defaultdict[str, list[tuple[str, bool, Ruling]]] = defaultdict(list)
        for ruling in rulings:
            decision = ruling.decision
            self._questions.add(decision.question)
            if decision.kind == "snippet":
                self._snippets[decision.text].insert(0, ruling)
            if decision.kind == "name" or decision.subject == "page":
                for number, (page, shown) in enumerate(ruling.scope.pages.items()):
                    self._pages[_folded(moves.present(page))].append((shown, number == 0, ruling))

    def fresh_id(self, site: str, kind: str, *content: object) -> str:
        """What an earlier answer to the same words does not cover is a question of its own."""
        identity = question_id(site, kind, *content)
        while identity in self._questions:
            identity = question_id(site, kind, identity)
        return identity

    def apply(self, reading: Reading, key: str) -> Reading:
        """`key` is the page's `page_key`. What is decided gets the probability 1 or 0."""
        for ruling in list(self.on_page(reading, key)):
            decision = ruling.decision
            if decision.subject == "page":
                reading = replace(with_name(reading), product_probability=float(decision.answer == "accept"))
            else:
                reading = replace(reading, names=_renamed(reading.names, decision.text, decision.value))
        if self._snippets and any(map(self.on_snippet, reading.snippets)):
            decided = replace(reading, snippets=list(map(self._snippet, reading.snippets)))
            reading = without_newcomers(reading, decided)
        return reading

    def on_page(self, reading: Reading, key: str) -> Iterator[Ruling]:
        """Decisions on the page and its name, for as long as it shows the texts that were judged."""
        if not (self._pages and (judged := self._pages.get(_folded(key)))):
            return
        texts = {reading.title, *(n.text for n in reading.names), *(h.text for h in reading.headings)}
        for shown, is_leader, ruling in judged:
            picked = {example.text for example in ruling.scope.examples} & {ruling.decision.value}
            if not shown or (shown in texts and (not is_leader or picked <= texts)):
                yield ruling

    def last_name_answer(self, reading: Reading, key: str) -> int:
        """Its number in the log, or 0."""
        answers = (ruling.decision for ruling in self.on_page(reading, key))
        return max((one.id for one in answers if one.kind == "name"), default=0)

    def on_snippet(self, snippet: Candidate) -> Ruling | None:
        for ruling in self._snippets.get(snippet.text, ()):
            if snippet.place not in ruling.scope.spared:
                return ruling
        return None

    def _snippet(self, snippet: Candidate) -> Candidate:
        if not (ruling := self.on_snippet(snippet)):
            return snippet
        kept = ruling.decision.value
        return replace(snippet, text=kept or snippet.text, probability=float(kept is not None))


def _renamed(names: list[Candidate], shown: str, right: str | None) -> list[Candidate]:
    if right is None:
        rejected = shown.casefold()
        return [replace(n, probability=0.0) if n.text.casefold() == rejected else n for n in names]
    chosen = next((name for name in names if name.text == right), Candidate(right, 0.0, 0))
    return [replace(chosen, probability=1.0), *(replace(name, probability=0.0) for name in names)]


def with_name(reading: Reading) -> Reading:
    """A product needs a name, so a page that offers none is called by its title or address."""
    if reading.names:
        return reading
    address = Address.parse(reading.url)
    words = unquote(" ".join(address.slug)).replace("-", " ").replace("_", " ")
    return replace(
        reading, names=[Candidate(reading.title or words.title() or address.host, GUESSED_NAME, 0)]
    )


def _folded(key: str) -> str:
    """A product's places have the heading of a part in lower case."""
    url, separator, heading = key.partition("#")
    return url + separator + heading.casefold()
