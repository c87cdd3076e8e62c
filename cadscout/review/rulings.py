"""Applies the decisions that stand to a page's candidates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.review.records import Ruling, question_id


class Rulings:
    def __init__(self, rulings: Iterable[Ruling], redirects: Mapping[str, str]) -> None:
        self._questions = set()
        self._snippets: defaultdict[str, list[Ruling]] = defaultdict(list)
        self._pages: defaultdict[str, list[tuple[str, Ruling]]] = defaultdict(list)
        self.moved: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """For a page's address, the redirects that lead to it from where it was judged."""
        for ruling in rulings:
            self._questions.add(ruling.decision.question)
            if ruling.decision.kind == "snippet":
                self._snippets[ruling.decision.text].insert(0, ruling)
            for page, shown in ruling.scope.pages.items():
                self._pages[page].append((shown, ruling))
                if target := redirects.get(page):
                    self._pages[target].append((shown, ruling))
                    self.moved[target][page] = target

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
            if decision.kind == "page":
                reading = replace(reading, product_probability=float(decision.answer == "accept"))
            else:
                reading = replace(reading, names=_renamed(reading.names, decision.text, decision.value))
        if self._snippets and any(map(self.on_snippet, reading.snippets)):
            reading = replace(reading, snippets=list(map(self._snippet, reading.snippets)))
        return reading

    def on_page(self, reading: Reading, key: str) -> Iterator[Ruling]:
        """Decisions on the page and its name, for as long as it shows the texts that were judged."""
        if key not in self._pages:
            return
        texts = {reading.title, *(n.text for n in reading.names), *(h.text for h in reading.headings)}
        for shown, ruling in self._pages[key]:
            picked = {example.text for example in ruling.scope.examples} & {ruling.decision.value}
            is_leader = next(iter(ruling.scope.pages)) == key
            if shown in texts and (not is_leader or picked <= texts):
                yield ruling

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
