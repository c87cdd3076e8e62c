"""What the shipped model learns from, and the makers' catalogues that it is measured on."""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

from cadscout.classifiers.category.clues import NO_CATEGORY
from cadscout.classifiers.category.model import NOTHING
from cadscout.classifiers.core.listings import Listing
from cadscout.classifiers.taxonomy.concepts import SERVES
from cadscout.classifiers.taxonomy.heads import type_of_name
from cadscout.classifiers.taxonomy.mentions import find_mentions
from cadscout.classifiers.taxonomy.sources import written_concepts
from cadscout.classifiers.training.category.names import type_names
from cadscout.classifiers.training.corpus import Corpus, Record

UNLABELLED = ("kavehome_es", "furniture_titles_es", "homedepot", "commercetools_home", "amazon_industrial")
"""Collections without categories, none of them by a maker that is measured on."""
BARE_NAMES = ("design_classics_it", "giorgetti", "natuzzi")
"""Collections that give a model's name and nothing else, such as "Patio"."""
MOST_OF_A_KIND = 250
"""From one source, so that its commonest products do not drown the rest."""
COMPOSED_OF_A_KIND = 500
COMPOSED_OF_NOTHING = 1500


@dataclass(slots=True, frozen=True)
class LabelledListing:
    listing: Listing
    labels: tuple[str, ...]
    """Any of them is right; mostly there is one."""
    group: str = ""
    """Examples of one group are never parted between training and testing."""
    language: str = ""


@cache
def _mapping() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("mapping.toml").read_text("utf-8"))


def _labels(category: str, table: Mapping[str, str]) -> tuple[str, ...]:
    starts = {start: labels for labels, line in table.items() for start in re.split(r";\s+", line)}
    best = max(filter(category.lower().startswith, starts), key=len, default=None)
    return (
        tuple(NOTHING if label == NO_CATEGORY else label for label in starts[best].split("|")) if best else ()
    )


def listing_of(row: Record) -> Listing:
    return Listing(row["title"], (), row["description"], row.get("lang"))


def _mapped(
    corpus: Corpus, part: str, skipped: Container[str] = ()
) -> Iterator[tuple[Record, LabelledListing]]:
    for collection, table in _mapping()[part].items():
        for row in [] if collection in skipped else corpus.products.get(collection, []):
            if labels := _labels(row.get("category") or "", table):
                yield (
                    row,
                    LabelledListing(listing_of(row), labels, row.get("brand") or collection, row["lang"]),
                )


def makers(corpus: Corpus, only_described: bool = False) -> list[tuple[str, LabelledListing]]:
    """The products of the makers that are left out of training, each with the maker's own category."""
    return [
        (row["category"], example)
        for row, example in _mapped(corpus, "makers", BARE_NAMES if only_described else ())
    ]


def _capped(examples: Iterable[LabelledListing], draw: random.Random) -> list[LabelledListing]:
    kinds = defaultdict(list)
    for example in dict.fromkeys(examples):
        kinds[example.labels].append(example)
    limit: dict[tuple[str, ...], int] = {(NOTHING,): COMPOSED_OF_NOTHING}
    return [
        example
        for labels, own in kinds.items()
        for example in draw.sample(own, min(len(own), limit.get(labels, MOST_OF_A_KIND)))
    ]


def labelled(corpus: Corpus) -> list[LabelledListing]:
    """Shops' products and a public taxonomy, by their own categories. No written term has a part in these."""
    examples = [example for _, example in _mapped(corpus, "shops") if len(example.labels) == 1]
    types = [
        LabelledListing(Listing(name), labels)
        for row in corpus.records("text/words/product_types.jsonl.gz")
        if (labels := _labels(row.pop("path", ""), _mapping()["types"]))
        for name in row.values()
    ]
    draw = random.Random(0)
    return _capped(examples, draw) + _capped(types, draw)


def _model_names(corpus: Corpus) -> list[str]:
    names = corpus.words("kavehome_names") + corpus.words("german_surnames")[::4]
    return [name for name in names if not find_mentions(name)]


def by_terms(corpus: Corpus) -> list[LabelledListing]:
    """Real listings labelled by the type in their title, with and without that title."""
    draw, names = random.Random(0), _model_names(corpus)
    examples = []
    for collection in UNLABELLED:
        listings = map(listing_of, corpus.products.get(collection, []))
        typed = ((one, type_of_name(one.name, one.language)) for one in listings)
        examples += _capped(
            (LabelledListing(one, (found.category,)) for one, found in typed if found and found.category),
            draw,
        )
    return examples + [
        LabelledListing(replace(example.listing, name=draw.choice(names)), example.labels)
        for example in examples
        if example.listing.description
    ]


class _Composer:
    """Makes listings from the written terms, with the noise that real ones have."""

    def __init__(self, corpus: Corpus) -> None:
        self.draw = random.Random(0)
        self.names = _model_names(corpus)
        self.prose = [row["text"][:200] for name in ("ntrex", "mozilla_legal") for row in corpus.others[name]]
        self.doubtful = [name.text for name in type_names() if name.is_doubtful]
        self.terms: dict[tuple[str, str | None, bool], list[str]] = defaultdict(list)
        for name in type_names():
            for category in (name.category, None):
                self.terms[name.language, category, name.is_doubtful].append(name.text)
        self.language = "en"

    def _term(self, kind: str | None, wrong: float) -> str:
        """Mostly a sure term; with the chance `wrong`, one of any kind."""
        kind = None if self.draw.random() < wrong else kind
        doubtful = self.terms[self.language, kind, True] if self.draw.random() < 0.15 else []
        return self.draw.choice(doubtful or self.terms[self.language, kind, False])

    def _stray(self, chance: float) -> str:
        return f", {self._term(None, 0)}" if self.draw.random() < chance else ""

    def product(self, kind: str) -> LabelledListing:
        draw, name = self.draw, self.draw.choice(self.names)
        # A language is drawn as often as it has names.
        self.language = draw.choice(type_names()).language
        qualifiers = written_concepts()[SERVES].names.get(self.language, [""])
        in_name, in_crumbs, in_description = draw.choice(
            [(1, 0, 0), (1, 0, 1)] * 3 + [(0, 1, 0), (0, 0, 1), (1, 1, 0), (0, 1, 1), (1, 1, 1)]
        )
        description = draw.choice(self.prose) if draw.random() < 0.5 else ""
        if in_description:
            again = self._term(kind, 0.5) if draw.random() < 0.6 else ""
            first = self._term(kind, 0.5 if in_name else 0.12)
            description = f"{name} {first}, {again}{self._stray(0.4)}. {description}"
        if in_name:
            # Makers file a part with what it is for: "cover for sofa".
            lead = f"{name} {draw.choice(qualifiers)}" if draw.random() < 0.06 else name
            name = f"{lead} {self._term(kind, 0.01)}{self._stray(0.4)}{self._stray(0.15)}"
        crumbs = [self._term(kind, 0.6)] if draw.random() < 0.4 else []
        if in_crumbs:
            crumbs.append(self._term(kind, 0.25 if in_name else 0.03) + self._stray(0.15))
        listing = Listing(name, tuple(crumbs) if in_crumbs else (), description, self.language)
        return LabelledListing(listing, (NOTHING if kind == NO_CATEGORY else kind,))

    def nothing(self) -> LabelledListing:
        name = " ".join(self.draw.sample(self.names, self.draw.choice([1, 1, 2])))
        name = self.draw.choice(self.doubtful) if self.draw.random() < 0.15 else name
        description = self.draw.choice(self.prose) if self.draw.random() < 0.5 else ""
        return LabelledListing(Listing(name, (), description), (NOTHING,))


def composed(corpus: Corpus) -> list[LabelledListing]:
    composer = _Composer(corpus)
    kinds = dict.fromkeys(name.category for name in type_names())
    examples = [composer.product(kind) for kind in kinds for _ in range(COMPOSED_OF_A_KIND)]
    return examples + [composer.nothing() for _ in range(COMPOSED_OF_NOTHING)]
