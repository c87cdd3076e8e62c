"""Describes a model's shape as a vector, from what is seen of it along the six directions of its axes.

Each number belongs to a place and a direction, so a quarter turn of the model only reorders the vector.
A query is therefore compared in all 24 poses without being drawn again.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cadscout.pipelines.geometry.alignment import QUARTER_TURNS, own_axes
from cadscout.pipelines.geometry.raster import nearest, normals, unit_length
from cadscout.pipelines.geometry.scene import Points, bounds

PIXELS = 64
THINNEST = 0.1
"""A model is stretched to fill a cube, but a side below this share of the largest only so far."""
SAME_AXES = np.cos(np.radians(2))
PROPORTION_TURN = 0.6
"""Radians for each factor of e between two sides."""
LEVEL = 0.005
"""A smaller change in depth is rounding, not an edge or a slope."""
SCALE = 350
"""A vector has length 1, and is stored as bytes: its values times this."""
_IN_PLANE = np.array([[1, 0], [1, 1], [0, 1], [-1, 1]])


@dataclass(frozen=True, slots=True)
class Aspect:
    """One part of the vector, with the cells along a side and its share in a comparison."""

    name: str
    cells: int
    share: float


ASPECTS = (
    Aspect("proportions", 1, 0.3),
    Aspect("surface", 3, 0.2),
    Aspect("edges", 2, 0.2),
    Aspect("edges", 5, 0.3),
)
COARSE_ASPECTS = 3
"""So many of them, from the first, are enough to rule most models out."""


@dataclass(slots=True)
class _View:
    """What is seen along an axis from one side. Pictures are indexed by the two other axes, in order."""

    axis: int
    depth: Points
    """From 0 at the far side of the cube to 1 at the near one."""
    places: Points
    facing: Points


def describe(triangles: Points) -> bytes | None:
    """One vector for the model as it stands, and one more if its own axes differ. None if it has no area."""
    low, high = bounds(triangles)
    triangles = (triangles - (low + high) / 2) / (high - low).max()
    if not normals(triangles).any():
        return None
    turn = own_axes(triangles)
    poses = [triangles] if turn.diagonal().min() > SAME_AXES else [triangles, triangles @ turn]
    result: bytes = (
        np.rint(np.array(list(map(_vector, poses))) * SCALE).clip(-127, 127).astype(np.int8).tobytes()
    )
    return result


def _vector(triangles: Points) -> Points:
    low, high = bounds(triangles)
    sides = np.maximum(high - low, THINNEST * (high - low).max())
    views = list(_views((triangles - (low + high) / 2) / sides + 0.5))
    parts = []
    for aspect in ASPECTS:
        if aspect.name == "proportions":
            angles = PROPORTION_TURN * (np.log(sides) - np.log(sides).mean())
            values = np.concatenate([np.cos(angles), np.sin(angles)])
        else:
            values = np.sqrt(_MEASURES[aspect.name](views, aspect.cells)).ravel()
        parts.append(unit_length(values) * np.sqrt(aspect.share))
    return np.concatenate(parts)


def _views(triangles: Points) -> Iterator[_View]:
    facing = unit_length(normals(triangles)) ** 2
    for axis, sign in product(range(3), (1, -1)):
        rows, columns = _others(axis)
        numbers, nearness = nearest(
            triangles[:, :, [columns, rows, axis]] * (PIXELS, PIXELS, sign * PIXELS), PIXELS
        )
        covered = numbers >= 0
        places = np.empty((np.count_nonzero(covered), 3))
        places[:, [rows, columns]] = (np.argwhere(covered) + 0.5) / PIXELS
        places[:, axis] = nearness[covered] * sign / PIXELS
        depth = np.where(covered, nearness / PIXELS + (sign < 0), -0.5)
        yield _View(axis, depth, places, facing[numbers[covered]])


def _surface(views: list[_View], cells: int) -> Points:
    """For each cell of the cube, how much visible surface faces along each axis."""
    places, facing = (
        np.concatenate([getattr(view, name) for view in views]) for name in ("places", "facing")
    )
    x, y, z = (_shares(column, cells) for column in places.T)
    rest = (z[:, :, None] * facing[:, None]).reshape(len(z), 3 * cells)
    result: Points = (x[:, :, None] * y[:, None]).reshape(len(x), cells**2).T @ rest
    return result


def _edges(views: list[_View], cells: int) -> Points:
    """For each axis and cell, how strongly the depth changes in each of four directions."""
    found = np.zeros((3, len(_IN_PLANE), cells, cells))
    for view in views:
        padded = np.pad(view.depth, 2, constant_values=-0.5)
        across, down = (
            padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:],
            padded[:-2] + 2 * padded[1:-1] + padded[2:],
        )
        change = (across[2:] - across[:-2]) + 1j * (down[:, 2:] - down[:, :-2])
        quarters = np.angle(change) / (np.pi / 4) - np.arange(len(_IN_PLANE))[:, None, None]
        shares = np.maximum(0, 1 - np.abs((quarters + 2) % 4 - 2))
        found[view.axis] += _pooled(shares * np.sqrt(np.maximum(np.abs(change) - LEVEL, 0)), cells)
    return found


_MEASURES = {"surface": _surface, "edges": _edges}


def _pooled(pictures: Points, cells: int) -> Points:
    size = pictures.shape[-1]
    shares = _shares((np.arange(size) + 0.5) / size, cells)
    return shares.T @ pictures @ shares


def _shares(places: Points, cells: int) -> Points:
    """Each place between 0 and 1 is shared between the two nearest cells, so a small shift changes little."""
    at = (places * cells - 0.5).clip(0, cells - 1)
    shares: Points = np.maximum(0, 1 - np.abs(at[:, None] - np.arange(cells)))
    return shares


def _others(axis: int) -> list[int]:
    return [other for other in range(3) if other != axis]


@cache
def poses() -> NDArray[np.intp]:
    """For each of `QUARTER_TURNS`, the order of a vector's numbers after that turn."""
    parts, start = [], 0
    for aspect in ASPECTS:
        kinds, places, axes, directions = (
            np.array(column) for column in zip(*_meanings(aspect), strict=True)
        )

        def code(vectors: Points) -> Points:
            return vectors @ (1, 32, 1024)

        keys = np.array(
            [
                kinds
                + 2 * code(places @ turn)
                + 2**18 * abs(code(axes @ turn))
                + 2**30 * abs(code(directions @ turn))
                for turn in QUARTER_TURNS
            ]
        )
        order = np.empty(keys.shape, np.intp)
        order[:, np.argsort(keys[0])] = np.argsort(keys, axis=1)
        parts.append(order + start)
        start += len(kinds)
    return np.concatenate(parts, axis=1)


def _meanings(aspect: Aspect) -> Iterator[tuple[int, Points, Points, Points]]:
    """What each number stands for, in order: a kind, a place, an axis and a direction."""
    steps, axes, none = range(1 - aspect.cells, aspect.cells, 2), np.eye(3), np.zeros(3)
    if aspect.name == "proportions":
        yield from ((kind, none, axis, none) for kind in range(2) for axis in axes)
    elif aspect.name == "surface":
        yield from ((0, np.array(place), axis, none) for place in product(steps, repeat=3) for axis in axes)
    else:
        for axis, direction, place in product(range(3), _IN_PLANE, product(steps, repeat=2)):
            yield 0, place @ axes[_others(axis)], axes[axis], direction @ axes[_others(axis)]


def _width(aspects: tuple[Aspect, ...]) -> int:
    return sum(1 for aspect in aspects for _ in _meanings(aspect))


def vectors(shape: bytes) -> NDArray[np.int8]:
    """What `describe` gave, as rows."""
    return np.frombuffer(shape, np.int8).reshape(-1, WIDTH)


def coarse_vectors(shape: bytes) -> list[bytes]:
    return [row[:COARSE_WIDTH].tobytes() for row in vectors(shape)]


WIDTH, COARSE_WIDTH = _width(ASPECTS), _width(ASPECTS[:COARSE_ASPECTS])
