"""Reads the written lists in `data`, which hold each concept's names as people spell them."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cadscout.classifiers.taxonomy.concepts import Concept, Group, Language

DATA = Path(__file__).parent / "data"
DOUBTFUL = "?"
NO_CATEGORY = "none"
PART, PART_CATEGORY = "(part)", "components"
_FILES: dict[Group, str] = {
    "type": "types/*.txt",
    "material": "materials.txt",
    "colour": "colours.txt",
    "trait": "traits.txt",
    "grammar": "grammar.txt",
}


@dataclass(slots=True)
class WrittenConcept:
    heading: list[str]
    """Such as `wall-lamp < lamp +wall ~mirror-light @lighting`, as words."""
    group: Group
    names: dict[str, list[str]] = field(default_factory=dict)
    """By language, the usual name first. A doubtful one starts with `DOUBTFUL`."""

    def marked(self, sign: str) -> tuple[str, ...]:
        return tuple(word[1:] for word in self.heading if word.startswith(sign))


@cache
def written_languages() -> list[Language]:
    tables = tomllib.loads((DATA / "languages.toml").read_text("utf-8"))
    return [Language(code, **table) for code, table in tables.items()]


@cache
def written_concepts() -> dict[str, WrittenConcept]:
    found: list[WrittenConcept] = []
    for group, pattern in _FILES.items():
        for path in sorted(DATA.glob(pattern)):
            for line in path.read_text("utf-8").splitlines():
                if line.startswith(" "):
                    language, _, names = line.strip().partition(" ")
                    found[-1].names[language] = names.split(", ")
                elif line and not line.startswith("#"):
                    found.append(WrittenConcept(line.replace("< ", "<").split(), group))
    by_id = {written.heading[0]: written for written in found}
    if len(by_id) < len(found):
        raise ValueError("two concepts of the taxonomy have the same id")
    return by_id


def concept_of(concept_id: str) -> Concept:
    """A type takes its category from its nearest ancestor that has one."""
    written = written_concepts()
    lineage, own = [concept_id], written[concept_id]
    while parents := written[lineage[-1]].marked("<"):
        lineage += parents
    category = next((name for one in lineage for name in written[one].marked("@")), NO_CATEGORY)
    return Concept(
        concept_id,
        own.group,
        own.names["en"][0].removeprefix(DOUBTFUL),
        tuple(lineage),
        None if category == NO_CATEGORY else category,
        own.marked("~"),
        own.marked("+"),
        category == PART_CATEGORY or any(PART in written[one].heading for one in lineage),
    )


@cache
def names_of(concept_id: str) -> list[str]:
    """In every language, without the doubtful ones."""
    by_language = written_concepts()[concept_id].names.values()
    return list(dict.fromkeys(name for names in by_language for name in names if name[0] != DOUBTFUL))
