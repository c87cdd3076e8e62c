"""The sample range. Each piece is a few boxes, from which its picture and CAD files are drawn."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Literal, NamedTuple

import msgspec

Point = tuple[int, int, int]


class Box(NamedTuple):
    material: str
    x: int
    y: int
    z: int
    width: int
    depth: int
    height: int

    @property
    def low(self) -> Point:
        return self.x, self.y, self.z

    @property
    def high(self) -> Point:
        return self.x + self.width, self.y + self.depth, self.z + self.height

    @property
    def faces(self) -> list[list[Point]]:
        """Anticlockwise from outside: top, right and front, then the three opposite them."""
        (a, b, c), (x, y, z) = self.low, self.high
        return [
            [(a, b, z), (x, b, z), (x, y, z), (a, y, z)],
            [(x, b, c), (x, y, c), (x, y, z), (x, b, z)],
            [(a, y, c), (a, y, z), (x, y, z), (x, y, c)],
            [(a, b, c), (a, y, c), (x, y, c), (x, b, c)],
            [(a, b, c), (a, b, z), (a, y, z), (a, y, c)],
            [(a, b, c), (x, b, c), (x, b, z), (a, b, z)],
        ]


@dataclass
class Wording:
    name: str
    text: list[str]


@dataclass(kw_only=True)
class Piece(Wording):
    sku: str
    category: str
    material: str
    files: Literal["page", "loose", "series", "table", "login", "none"]
    parts: list[Box]
    legs: tuple[str, int, int] | None = None
    german: Wording | None = None
    footer_runs_in: bool = False
    has_picture: bool = True
    stated_size: Point | None = None
    """What its page says, if that is not the size of its model."""
    slogan: str | None = None
    """Stands in the heading, above the name."""

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")

    @property
    def size(self) -> list[int]:
        return [max(box.high[axis] for box in self.boxes) for axis in range(3)]

    @cached_property
    def boxes(self) -> list[Box]:
        if not self.legs:
            return self.parts
        material, thickness, height = self.legs
        top = max(self.parts, key=lambda part: part.width * part.depth)
        right, front = top.width + 2 * top.x - thickness, top.depth + 2 * top.y - thickness
        corners = [(0, 0), (right, 0), (0, front), (right, front)]
        return [Box(material, x, y, 0, thickness, thickness, height) for x, y in corners] + self.parts


def load_range() -> list[Piece]:
    text = files(__package__).joinpath("range.toml").read_text("utf-8")
    return msgspec.convert(tomllib.loads(text)["products"], list[Piece])
