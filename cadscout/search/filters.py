"""Checks a search's filters, and takes their values in the forms that people type."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from cadscout.classifiers.core.words import whole
from cadscout.classifiers.taxonomy.table import load_taxonomy
from cadscout.errors import InputError
from cadscout.search.facets import Facets, Mask
from cadscout.search.query_words import KINDS, format_names
from cadscout.search.records import AXES, FACETS
from cadscout.search.size_queries import parse_range
from cadscout.search.sizes import SizeRange

Choice = str | bool | float | Iterable[str] | None
_FREE_TEXT = ("maker", "designer", "category")
"""A comma in the value of any other facet separates several values."""


@dataclass(slots=True)
class Filters:
    values: dict[str, list[str]] = field(default_factory=dict)
    """By facet, as the index has them."""
    sizes: list[SizeRange] = field(default_factory=list)

    def masks(self, facets: Facets, count: int) -> dict[str, Mask]:
        masks = {}
        for name, values in self.values.items():
            if name == "type":
                values = [one.id for value in values for one in load_taxonomy().below(value)]
            masks[name] = facets.having(name, values, count)
            if name == "format":
                masks[name] |= facets.having("kind", [value for value in values if value in KINDS], count)
        return masks


def values_of(name: str, choice: Choice) -> list[str]:
    if isinstance(choice, bool):
        choice = "yes" if choice else "no"
    given = [str(choice)] if isinstance(choice, str | int | float) else list(choice or ())
    if not all(isinstance(value, str) for value in given):
        raise InputError(f"the filter {name} takes text, such as '80-120cm' for a size")
    if name not in (*_FREE_TEXT, *AXES):
        given = [part for value in given for part in value.split(",")]
    return list(dict.fromkeys(filter(None, map(str.strip, given))))


def check_filters(given: Mapping[str, Choice]) -> Filters:
    filters = Filters()
    for name, choice in given.items():
        if name not in (*FACETS, *AXES):
            raise InputError(f"there is no filter {name!r}; there are {', '.join((*FACETS, *AXES))}")
        values = values_of(name, choice)
        if name in AXES:
            filters.sizes += [parse_range(name, value) for value in values]
        elif values:
            filters.values[name] = list(dict.fromkeys(one for value in values for one in _meant(name, value)))
    if "kind" not in filters.values and {*KINDS} >= {*filters.values.get("format", [""])}:
        filters.values["kind"] = filters.values.pop("format")
    return filters


def _meant(name: str, value: str) -> Iterable[str]:
    if name == "format":
        if formats := format_names().get(value.lower().lstrip("*.")):
            return formats
        raise InputError(
            f"there is no CAD format {value[:40]!r}; give one such as dwg, step or rfa, or 2d, 3d or bim"
        )
    if name == "kind":
        if value.lower() in KINDS:
            return [value.lower()]
        raise InputError(f"there is no kind of file {value[:40]!r}; there are {', '.join(KINDS)}")
    return [_concept(name, value)] if name in ("type", "material") else [value]


def _concept(group: str, value: str) -> str:
    """By its id, or by its name in any language."""
    taxonomy = load_taxonomy()
    named = [taxonomy.concepts.get(value), *(sense.concept for sense in taxonomy.look_up(whole(value))[0])]
    if concept := next((one for one in named if one and one.group == group), None):
        return concept.id
    raise InputError(
        f"there is no {group} {value[:40]!r}; `cadscout search --facets` lists those of the catalogue"
    )
