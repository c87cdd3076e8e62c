"""What the index holds of one product: its terms, its facets and what ranks it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from cadscout.classifiers.core.listings import DESCRIPTION_CHARACTERS, NAME_CHARACTERS
from cadscout.classifiers.core.words import pieces, whole, words
from cadscout.classifiers.taxonomy.concepts import Concept
from cadscout.classifiers.taxonomy.heads import type_of_name
from cadscout.classifiers.taxonomy.mentions import find_mentions
from cadscout.classifiers.taxonomy.table import load_taxonomy
from cadscout.pipelines.cad.availability import has_cad, live_files
from cadscout.pipelines.cad.formats import name_in
from cadscout.pipelines.items import Product
from cadscout.search.records import FACETS, Field

DESCRIBED_CHARACTERS = 2 * DESCRIPTION_CHARACTERS
"""Further on, a description speaks of care and of other products."""
MAX_VALUE = 80
"""Longer attributes are sentences, and are not read for materials."""
_DIAMETER = re.compile(r"(?<![^\W\d])[Øø⌀∅] ?\d")


@dataclass(slots=True, frozen=True)
class _Mentioned:
    concepts: frozenset[Concept]
    mere_names: frozenset[str]


class IndexEntry:
    def __init__(self, product: Product) -> None:
        self._product = product
        self.type = load_taxonomy().types.get(product.type or "")
        names = [(product.name, product.language), *((one.name, one.language) for one in product.alternates)]
        self._names = [_mentioned(name[:NAME_CHARACTERS], language) for name, language in names if name]
        self._variants = [
            _mentioned(one.name[:NAME_CHARACTERS], product.language) for one in product.variants if one.name
        ]
        values = (value for value in _values(product) if len(value) <= MAX_VALUE)
        texts = [(product.description or "")[:DESCRIBED_CHARACTERS], *values]
        self._texts = [_mentioned(text, product.language) for text in texts if text]

    def likeliest_type(self) -> str | None:
        """A product that was stored without a type is still found by the one in its name."""
        found = self.type or type_of_name(self._product.name[:NAME_CHARACTERS], self._product.language)
        return found.id if found else None

    def facets(self) -> str:
        """Each line is a facet's place in `FACETS` and one of its values."""
        facets = self._facet_values()
        lines = {
            f"{place}{' '.join(value.split())}\n"
            for place, name in enumerate(FACETS)
            for value in facets[name]
            if value
        }
        return "".join(sorted(lines))

    def materials(self) -> list[str]:
        """With those that they are kinds of: oak is also wood."""
        mentioned = _concepts([*self._names, *self._variants, *self._texts])
        return sorted(
            {one for concept in mentioned if concept.group == "material" for one in concept.lineage}
        )

    def types(self) -> list[str]:
        """Its type and those above it, short of such wide ones as furniture."""
        concepts = load_taxonomy().concepts
        return [
            one
            for at, one in enumerate(self.type.lineage if self.type else ())
            if not at or concepts[one].category
        ]

    def terms(self) -> set[str]:
        return self._word_terms() | self._concept_terms()

    def _facet_values(self) -> dict[str, Iterable[str | None]]:
        product, files = self._product, live_files(self._product)
        languages = [product.language, *(alternate.language for alternate in product.alternates)]
        return {
            "cad": ["yes" if has_cad(product) else "no"],
            "maker": [product.brand or product.site],
            "category": [product.category],
            "format": [file.format for file in files],
            "language": [language.partition("-")[0].lower() for language in languages if language],
            "designer": [product.designer],
            "site": [product.site],
            "type": self.types(),
            "kind": [file.kind for file in files],
            "material": self.materials(),
        }

    def _word_terms(self) -> set[str]:
        """A word counts in the first field that has it."""
        product, files = self._product, live_files(self._product)
        names = [product.name, *(alternate.name for alternate in product.alternates)]
        codes = [product.sku, *product.variant_skus, *(variant.sku for variant in product.variants)]
        variants = [variant.name for variant in product.variants if variant.name]
        paths = [path for file in files for path in (file.member or name_in(file.url), file.name) if path]
        texts = {
            Field.NAME: [*names, product.model],
            Field.LABEL: [
                *codes,
                *variants,
                *(path.rpartition("/")[2] for path in paths),
                *(file.format for file in files),
                *(product.brand or product.site, product.designer, product.category),
            ],
            Field.TEXT: [
                product.description,
                *(alternate.description for alternate in product.alternates),
                *_values(product),
            ],
        }
        # A variant that is only called "Light oak" is not what those words ask for.
        entire = [
            *names,
            *codes,
            *(name for name in variants if (product.model or product.name).split()[:1] == name.split()[:1]),
        ]
        terms = {Field.WHOLE + word for text in entire if text and (word := whole(text))}
        seen: set[str] = set()
        for field, parts in texts.items():
            fresh = set(words(" ".join(filter(None, parts)))) - seen
            terms.update(map(field.__add__, fresh))
            seen |= fresh
        return terms

    def _concept_terms(self) -> set[str]:
        """The terms "material" and "colour" say that its name has one."""
        concepts, product = load_taxonomy().concepts, self._product
        named = _concepts([*self._names, *self._variants])
        implied = (concepts[mark] for one in self.types() for mark in concepts[one].marks[:1])
        named.update(mark for mark in implied if mark.group != "type")
        terms = {Field.NAMED.of(one) for concept in named for one in concept.lineage}
        terms.update(
            Field.NAMED.of(one.group) for one in _concepts(self._names) if one.group in ("material", "colour")
        )
        terms.update(Field.DESCRIBED.of(one) for concept in _concepts(self._texts) for one in concept.lineage)
        if _DIAMETER.search(product.name):
            terms.add(Field.DESCRIBED.of("round"))
        terms.update(Field.MERE_NAME.of(word) for one in self._names for word in one.mere_names)
        return terms.union(*map(_party_terms, filter(None, (product.brand, product.designer))))


def _values(product: Product) -> Iterator[str]:
    yield from product.attributes.values()
    yield from dict.fromkeys(value for variant in product.variants for value in variant.attributes.values())


def _concepts(mentioned: Iterable[_Mentioned]) -> set[Concept]:
    return set().union(*(one.concepts for one in mentioned))


@lru_cache(1 << 12)
def _mentioned(text: str, language: str | None) -> _Mentioned:
    """A doubtful word counts as a type only where nothing else is one."""
    mentions = [one for one in find_mentions(text, language) if one.concept.group != "grammar"]
    senses = [sense for one in mentions if not one.is_foreign for sense in one.senses]
    has_type = any(one.concept.group == "type" and not one.is_doubtful for one in senses)
    foreign = [one for one in mentions if one.is_foreign and one.type] if len(text) <= NAME_CHARACTERS else []
    return _Mentioned(
        frozenset(
            one.concept
            for one in senses
            if not (one.is_doubtful and has_type and one.concept.group == "type")
        ),
        frozenset(pieces(text)[one.start] for one in foreign),
    )


@lru_cache(1 << 10)
def _party_terms(name: str) -> set[str]:
    return {Field.MERE_NAME.of(word) for word in words(name) if load_taxonomy().look_up(word)[0]}
