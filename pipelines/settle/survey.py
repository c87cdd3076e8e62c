"""The first pass over a site: what its pages have in common, small enough to keep in memory."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD, best_name
from cadscout.pipelines.extract.records import Candidate
from cadscout.pipelines.settle.addresses import Address, marked_language
from cadscout.pipelines.settle.columns import Bags, Candidates, Ints, numbered, plain, total
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.urls import normalise

OPENING = 48
"""Characters by which a text is known again, even where a teaser cuts it short."""
SHORTEST_SENTENCE = 12
LONGEST_NAME = 80
MOST_REDIRECTS = 10
FEWEST_SHARERS = 3
SHARED_SENTENCE = 0.25
"""A sentence may be standing text if it is on this many pages for each likely product of its language."""
RARE_LANGUAGE = 0.05
TELLING_TEXT = 60
"""Characters of description from which a page's language is believed, however rare on its site."""
_SENTENCE = re.compile(r"\S(?:[^.!?。！？\n]++|[.!?](?!\s))*+[.!?。！？]?")
"""It ends with its line, at a Western mark before a space, or at a Chinese one."""


def sentences(text: str) -> list[str]:
    return _SENTENCE.findall(text)


class Links:
    """Who links to whom. A link, with its text, is stored once however many pages carry it."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self._carried = array("i")
        self._starts = [0]
        self.targets = array("q")
        self.texts = array("q")
        self.wordings: list[str] = []

    def add(self, links: list[tuple[str, str]]) -> None:
        numbers, keys = self._numbers, list(map(hash, links))
        carried = list(map(numbers.get, keys))
        if None in carried:
            for at in [at for at, number in enumerate(carried) if number is None]:
                carried[at] = numbers[keys[at]] = len(self.targets)
                self.targets.append(hash(links[at][0]))
                text = links[at][1]
                self.texts.append(hash(plain(text)))
                self.wordings.append(text if len(text) <= LONGEST_NAME else "")
        self._carried.extend(carried)  # type: ignore[arg-type]
        self._starts.append(len(self._carried))

    def close(self) -> None:
        """Free what only adding needs."""
        self._numbers.clear()

    @cached_property
    def carriers(self) -> Ints:
        """For each link, the number of pages that carry it."""
        counts = np.zeros(len(self.targets), dtype=np.int64)
        np.add.at(counts, np.frombuffer(self._carried, dtype=np.int32), 1)
        return counts

    def carried_by_at_most(self, pages: float) -> tuple[Ints, Ints]:
        """The source page and the link of each occurrence."""
        carried = np.frombuffer(self._carried, dtype=np.int32)
        kept = np.flatnonzero((self.carriers <= pages)[carried])
        return np.searchsorted(self._starts, kept, side="right") - 1, carried[kept].astype(np.int64)


class Survey:
    """Pages are numbered in the order of their URLs."""

    def __init__(self, pages: Iterable[StoredPage], redirects: Mapping[str, str]) -> None:
        self.redirects = redirects
        self.numbers: dict[str, int] = {}
        self.addresses: list[Address] = []
        self.languages: list[str | None] = []
        self.priors: list[float] = []
        self.trails: list[tuple[str, ...]] = []
        self.links = Links()
        self.names, self.snippets, self.codes = Candidates(), Candidates(), Candidates()
        self.name_texts: list[str] = []
        self.snippet_lengths = array("i")
        self.snippet_wordings = array("d")
        """What the detector made of each snippet."""
        self.snippet_patterns = Bags()
        """Equal for snippets that differ only in the name of their product."""
        self.templates, self.labels, self.ancestors = Bags(), Bags(), Bags()
        self.sentences, self.files, self.images, self.skus = Bags(), Bags(), Bags(), Bags()
        self.file_rows = Bags()
        """For each download, the page that its row links to, or None."""
        self.margins: Counter[str] = Counter()
        self._repeated_sentences: dict[int, str] = {}
        self._seen_sentences: set[int] = set()
        for page in pages:
            self._add(page)
        self._seen_sentences.clear()
        self.links.close()
        self._correct_languages()

    def __len__(self) -> int:
        return len(self.addresses)

    def final(self, url: str) -> str:
        """Where an address ends up after its redirects."""
        for _ in range(MOST_REDIRECTS):
            if url in self.numbers or url not in self.redirects:
                break
            url = self.redirects[url]
        return url

    @cached_property
    def link_targets(self) -> Ints:
        """The page that each link leads to, or -1."""
        pages = {hash(url): self.numbers.get(self.final(url), -1) for url in (*self.redirects, *self.numbers)}
        return np.array([pages.get(target, -1) for target in self.links.targets], dtype=np.int64)

    @cached_property
    def language_numbers(self) -> Ints:
        return numbered([hash(language) for language in self.languages])

    @cached_property
    def language_sizes(self) -> Ints:
        """For each page, the number of pages in its language."""
        return np.bincount(self.language_numbers)[self.language_numbers]

    @cached_property
    def main_language(self) -> str | None:
        """That of the root page or, without one, of most pages."""
        pages = zip(self.addresses, self.languages, strict=True)
        roots = [language for address, language in pages if not address.slug and language]
        counts = Counter(roots[:1] or filter(None, self.languages))
        return max(sorted(counts), key=counts.__getitem__, default=None)

    @cached_property
    def shared_sentences(self) -> dict[int, str]:
        """The sentences that may be standing text, by their hashes in ascending order."""
        found, languages = self.sentences, self.language_numbers
        likely = total(languages, np.array(self.priors) >= PRODUCT_THRESHOLD)[languages[found.pages]]
        is_shared = np.bincount(found.keys)[found.keys] >= np.maximum(
            FEWEST_SHARERS, SHARED_SENTENCE * likely
        )
        return {key: self._repeated_sentences[key] for key in np.unique(found.hashes[is_shared]).tolist()}

    def _correct_languages(self) -> None:
        """A page with little text and an unknown or rare language has that of the pages marked like it."""
        marks = [address.delocalised()[1] for address in self.addresses]
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for mark, language in zip(marks, self.languages, strict=True):
            counts[mark].update([language] if language else [])
        lengths = total(self.snippets.pages, (self.snippets.logits > 0) * self.snippet_lengths, len(self))
        for page, (mark, language) in enumerate(zip(marks, self.languages, strict=True)):
            alike = counts[mark]
            is_rare = alike[language or ""] < RARE_LANGUAGE * alike.total()
            if language is None or (is_rare and lengths[page] < TELLING_TEXT):
                self.languages[page] = alike.most_common(1)[0][0] if alike else marked_language(mark)

    def _add(self, page: StoredPage) -> None:
        reading = page.reading
        name = best.text if (best := best_name(reading)) else ""
        self.numbers[reading.url] = len(self)
        self.addresses.append(Address.parse(reading.url))
        self.languages.append(reading.language and reading.language.partition("-")[0].lower())
        self.priors.append(reading.product_probability)
        self.links.add(page.links)
        self.names.add_scored([plain(name.text) for name in reading.names], reading.names)
        self.name_texts += [name.text for name in reading.names]
        self.codes.add_scored([plain(code.text) for code in reading.codes], reading.codes)
        self._add_snippets(reading.snippets, name)
        self.templates.add(reading.template)
        self.labels.add(dict.fromkeys([*(heading.text for heading in reading.headings), *reading.attributes]))
        self._add_trail(list(map(plain, reading.breadcrumb)), plain(name))
        self.files.add(dict.fromkeys(file.url for file in page.downloads.files))
        self.file_rows.add(next(map(normalise, link.neighbours), None) for link in page.downloads.files)
        self.margins.update(reading.margins)
        self.images.add(reading.images)
        self.skus.add(reading.skus)

    def _add_trail(self, steps: list[str], name: str) -> None:
        """A trail ends with the page itself on most sites, and with its section on the others."""
        own = steps.pop() if steps and (steps[-1] in name or name in steps[-1]) else None
        self.trails.append(tuple(steps))
        # A series and its first member may have one name.
        self.ancestors.add([step for step in steps if step != own])

    def _add_snippets(self, snippets: list[Candidate], name: str) -> None:
        self.snippets.add_scored([one.text[:OPENING] for one in snippets], snippets)
        self.snippet_lengths.extend([len(one.text) for one in snippets])
        self.snippet_wordings.extend([one.text_probability or 0.0 for one in snippets])
        self.snippet_patterns.add([one.text.replace(name, "") for one in snippets])
        self._add_sentences("\n".join([one.text for one in snippets]))

    def _add_sentences(self, text: str) -> None:
        found = {
            hash(sentence): sentence for sentence in sentences(text) if len(sentence) >= SHORTEST_SENTENCE
        }
        self.sentences.add(found.values())
        for key in self._seen_sentences.intersection(found):
            self._repeated_sentences.setdefault(key, found[key])
        self._seen_sentences.update(found)
