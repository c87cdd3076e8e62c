"""Where a text stands on a page, said in ways that can hold on the page's siblings too."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from urllib.parse import unquote

from cadscout.pipelines.cad.formats import name_in
from cadscout.pipelines.extract.choice import best_name
from cadscout.pipelines.lines import Lines, unpack_lines
from cadscout.pipelines.page.records import Kind
from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.columns import plain
from cadscout.pipelines.settle.records import StoredPage

PATH_DEPTH = 3
LONGEST_LABEL = 40
NEAR_HEADING = 4
"""A line may be known by its distance from a heading of the first two levels, up to so many lines."""
CRUMBS = 2
Sort = Literal[
    "title", "crumb", "address", "picture", "link", "candidate", "code", "after", "starts", "path", "heading"
]


@dataclass(frozen=True, slots=True)
class Spot:
    sort: Sort
    key: object = None
    nth: int = 0
    """Which of the texts that fit."""
    step: int = 0
    """How many lines further on."""


class PageTexts:
    """The texts of one stored page, by spot. `link` is what the links to the page say."""

    def __init__(self, page: StoredPage, link: str = "") -> None:
        self.reading, self._packed, self._link = page.reading, page.lines, link
        self._found: dict[Spot, str | None] = {}

    @cached_property
    def name(self) -> str:
        """As the page alone has it."""
        return best.text if (best := best_name(self.reading)) else ""

    @cached_property
    def slug(self) -> str:
        return unquote("".join(Address.parse(self.reading.url).slug[-1:]))

    def mentions(self, name: str) -> bool:
        """Whether the title or the address has the name, as they have most products'."""
        return plain(name) in plain(self.reading.title) or plain(name) in plain(self.slug)

    def shows(self, name: str) -> bool:
        """Whether the name is a line or a candidate of its own."""
        return any(one.text == name for one in self.reading.names) or name in self._lines.texts

    def resemblance(self, other: "PageTexts") -> float:
        """Of the layouts, from 0 to 1."""
        both = len(self._template & other._template)
        return both / total if (total := len(self._template) + len(other._template) - both) else 1.0

    def at(self, spot: Spot) -> str | None:
        if spot not in self._found:
            self._found[spot] = next(iter(self._texts(spot)[spot.nth :]), None)
        return self._found[spot]

    def texts(self) -> Iterator[tuple[str, int | Spot]]:
        """Each text with its line's number or, if it is no line, its spot."""
        reading, lines = self.reading, self._lines.texts
        yield from zip(lines, range(len(lines)), strict=True)
        # A candidate that is a line would count as a second witness of itself.
        places = dict.fromkeys(name.place for name in reading.names if name.block < 0 or not lines)
        spots = [Spot("title"), *(Spot("crumb", nth=nth) for nth in range(CRUMBS)), Spot("link")]
        spots += [Spot("address"), Spot("picture"), *(Spot("candidate", at) for at in places)]
        spots += [Spot("code", nth=nth) for nth in range(len(reading.skus[:NEAR_HEADING]))]
        yield from ((text, spot) for spot in spots if (text := self.at(spot)))

    def spots(self, where: int | Spot, label: str = "") -> list[Spot]:
        """The ways to find a text of `texts`, the most telling first. `label` is how its line starts."""
        if isinstance(where, Spot):
            return [where]
        lines = self._lines
        ways = [Spot("starts", label)] if any(map(str.isalpha, label)) else []
        if where and len(lines.texts[where - 1]) <= LONGEST_LABEL:
            ways.append(Spot("after", lines.texts[where - 1], step=1))
        ways += [Spot("path", self._path(where, depth)) for depth in (PATH_DEPTH, 1)]
        for line in range(max(where - NEAR_HEADING, 0), min(where + 2, len(lines.texts))):
            if (level := lines.kinds[lines.boxes[line]]) <= (Kind.H6 if line == where else 2):
                ways.append(Spot("heading", level, step=where - line))
        return [
            Spot(way.sort, way.key, self._lines_at(way).index(where - way.step), way.step) for way in ways
        ]

    @cached_property
    def _lines(self) -> Lines:
        return unpack_lines(self._packed)

    @cached_property
    def _template(self) -> frozenset[int]:
        return frozenset(self.reading.template)

    def _texts(self, spot: Spot) -> list[str]:
        reading = self.reading
        match spot.sort:
            case "title":
                return [reading.title]
            case "crumb":
                return reading.breadcrumb[::-1]
            case "link":
                return [self._link]
            case "address":
                return [self.slug]
            case "picture":
                return [name_in(url).rpartition(".")[0] for url in reading.images[:1]]
            case "candidate":
                return [name.text for name in reading.names if name.place == spot.key]
            case "code":
                return reading.skus
        texts = self._lines.texts
        return [
            texts[line + spot.step] for line in self._lines_at(spot) if 0 <= line + spot.step < len(texts)
        ]

    def _lines_at(self, spot: Spot) -> list[int]:
        lines, key = self._lines, spot.key
        if spot.sort == "after":
            return [line for line, text in enumerate(lines.texts) if text == key]
        if isinstance(key, str):
            return [line for line, text in enumerate(lines.texts) if text.startswith(key)]
        kinds, kind = lines.kinds, key[0][0] if isinstance(key, tuple) else key
        found = [line for line, box in enumerate(lines.boxes) if kinds[box] == kind]
        if isinstance(key, tuple):
            found = [line for line in found if self._look(lines.boxes[line]) == key[0]]
            return [line for line in found if self._path(line, len(key)) == key]
        return found

    def _path(self, line: int, depth: int) -> tuple[tuple[int, str], ...]:
        boxes = [self._lines.boxes[line]]
        while len(boxes) < depth:
            boxes.append(max(self._lines.parents[boxes[-1]], 0))
        return tuple(map(self._look, boxes))

    def _look(self, box: int) -> tuple[int, str]:
        """The kind and the first class only, since later classes and numbers often name the product."""
        first = (self._lines.classes[box] or "").lstrip().partition(" ")[0] if box else ""
        return self._lines.kinds[box], first.rstrip("0123456789")
