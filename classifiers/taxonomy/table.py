"""The compiled taxonomy: its concepts, and what each phrase can mean."""

import zlib
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import msgspec

from cadscout.classifiers.taxonomy.concepts import Concept, Language, Sense

TABLE = Path(__file__).parents[1] / "weights" / "taxonomy.tsv"
IS_DOUBTFUL, IS_INFLECTED, IS_ONE_WORD, IS_DISTINCT = 1, 2, 4, 8
ENGLISH = 1
"""The bit of the first language."""


@dataclass(slots=True)
class Preamble:
    languages: list[Language]
    concepts: list[Concept]


class Taxonomy:
    """The lines stay as sorted bytes, since making a dictionary of them would slow every command's start."""

    def __init__(self, content: bytes) -> None:
        self._lines = content.split(b"\n")
        preamble = msgspec.json.decode(self._lines.pop(0), type=Preamble)
        self._numbered = preamble.concepts
        self.concepts = {concept.id: concept for concept in preamble.concepts}
        self.languages = preamble.languages
        self.bits = {language.code: 1 << at for at, language in enumerate(self.languages)}
        self.head_last = sum(self.bits[one.code] for one in self.languages if one.head == "last")
        self.compounding = sum(self.bits[one.code] for one in self.languages if one.compounds)
        self.look_up = lru_cache(1 << 16)(self._look_up)

    @cached_property
    def types(self) -> dict[str, Concept]:
        return {concept.id: concept for concept in self._numbered if concept.group == "type"}

    def below(self, concept_id: str) -> list[Concept]:
        """The concept and all its descendants."""
        return self._descendants[concept_id]

    @cached_property
    def _descendants(self) -> dict[str, list[Concept]]:
        found: dict[str, list[Concept]] = {concept.id: [] for concept in self._numbered}
        for concept in self._numbered:
            for ancestor in concept.lineage:
                found[ancestor].append(concept)
        return found

    def certain_phrases(self) -> Iterator[str]:
        """The written ones and the English plurals, without their spaces. Other forms may be no words."""
        for line in self._lines:
            phrase, _, senses = line.partition(b"\t")
            _, languages, flags, *_ = senses.split(b" ", 3)
            if not int(flags, 16) & IS_INFLECTED or int(languages, 16) & ENGLISH:
                yield phrase.decode()

    def _look_up(self, phrase: str) -> tuple[tuple[Sense, ...], bool]:
        """The senses of a folded phrase without spaces, and whether a longer phrase starts with it."""
        wanted = phrase.encode("utf-8", "replace")
        at = bisect_left(self._lines, wanted)
        near = [line for line in self._lines[at : at + 2] if line.startswith(wanted)]
        if not near or not near[0].startswith(b"\t", len(wanted)):
            return (), bool(near)
        numbers = [int(number, 16) for number in near[0][len(wanted) :].split()]
        senses = tuple(
            Sense(
                self._numbered[number],
                languages,
                bool(flags & IS_DOUBTFUL),
                bool(flags & IS_INFLECTED),
                bool(flags & IS_ONE_WORD),
                bool(flags & IS_DISTINCT),
            )
            for number, languages, flags in zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)
        )
        return senses, len(near) > 1


@cache
def load_taxonomy() -> Taxonomy:
    return Taxonomy(TABLE.read_bytes())


@cache
def type_numbers() -> dict[str | None, int]:
    """For arrays of types. They count from one in the order of `Taxonomy.types`, and zero stands for none."""
    return {type_id: number for number, type_id in enumerate(load_taxonomy().types, 1)}


@cache
def table_signature() -> str:
    """It changes with the table, and is cheaper than loading it."""
    return f"{zlib.crc32(TABLE.read_bytes()):x}"
