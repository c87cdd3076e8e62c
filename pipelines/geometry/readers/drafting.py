"""What DWG and DXF share: their entities, turned into lines and triangles."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from ezdxf.math import OCS, BSpline, bulge_to_arc

from cadscout.pipelines.geometry.records import Measurement
from cadscout.pipelines.geometry.scene import (
    Points,
    Scene,
    assembled,
    check_count,
    joined,
    segments,
    triangulated,
)
from cadscout.pipelines.wordlists import load_words

Vector = Sequence[float]
UP = (0.0, 0.0, 1.0)
UNITS = {1: "in", 2: "ft", 4: "mm", 5: "cm", 6: "m", 14: "dm"}
"""By the code in the header's INSUNITS."""
IMPERIAL_NOTATIONS = (3, 4, 5)
"""Codes in the header's LUNITS: engineering, architectural and fractional."""
HEADER_NAMES = ("insunits", "lunits", "extmin", "extmax")
SOLIDS = frozenset(
    {"3DSOLID", "BODY", "SURFACE", "EXTRUDEDSURFACE", "LOFTEDSURFACE", "REVOLVEDSURFACE", "SWEPTSURFACE"}
)
_CURVES = frozenset({"LINE", "ARC", "CIRCLE", "LWPOLYLINE", "SPLINE"})
DIMENSION_BLOCK = "*D"
UNSET_EXTENTS = 1e19
STEP_RADIANS = math.tau / 48
STEPS_A_CONTROL_POINT = 3


class BlockBuilder:
    """Gathers one block's entities. `normal` is the axis of an entity's own coordinate system."""

    def __init__(self) -> None:
        self.inserts: list[tuple[str, Points]] = []
        self.texts: list[str] = []
        self.solids = 0
        self._notes: BlockBuilder | None = None
        self._straight: list[tuple[Vector, Vector]] = []
        self._lines: list[Points] = []
        self._faces: list[Points] = []

    def scene(self) -> Scene:
        lines = joined([np.reshape(self._straight, (-1, 2, 3)), *self._lines], 2)
        notes = self._notes.scene() if self._notes else Scene()
        return Scene(joined(self._faces, 3), lines, notes.lines, self.texts, self.solids)

    def part_for(self, kind: str, layer: str, line_type: str) -> "BlockBuilder":
        """Where an entity goes: among the notes, if its kind, its layer or its line type says so."""
        if kind == "LEADER" or (kind in _CURVES and (_is_annotation(layer) or _is_annotation(line_type))):
            self._notes = self._notes or BlockBuilder()
            return self._notes
        return self

    def line(self, start: Vector, end: Vector, normal: Vector = UP, thickness: float = 0) -> None:
        if thickness:
            self.path([start, end], rise=np.multiply(normal, thickness))
        else:
            self._straight.append((start, end))

    def path(self, points: Any, closed: bool = False, rise: Points | None = None) -> None:
        """A line with a thickness is a wall: `rise` leads from its foot to its top."""
        self._lines.append(lines := segments(points, closed))
        if rise is not None:
            self.quads(np.concatenate([lines, lines[:, ::-1] + rise], axis=1))

    def flat_path(self, points: Points, height: float, normal: Vector, thickness: float) -> None:
        in_space = np.column_stack([points, np.full(len(points), height)])
        self.path(in_space @ _axes(normal), rise=np.multiply(normal, thickness) if thickness else None)

    def arc(
        self, centre: Vector, radius: float, start: float, end: float, normal: Vector, thickness: float
    ) -> None:
        """The angles are in degrees."""
        points = _circle(math.radians(start), math.radians(end)) * radius + centre[:2]
        self.flat_path(points, centre[2], normal, thickness)

    def ellipse(
        self, centre: Vector, major: Vector, ratio: float, start: float, end: float, normal: Vector
    ) -> None:
        self.path(_circle(start, end) @ np.array([major, np.cross(normal, major) * ratio]) + centre)

    def polyline(
        self, corners: Sequence[Vector], closed: bool, height: float, normal: Vector, thickness: float
    ) -> None:
        """Each corner is x, y and the bulge of the line that leaves it."""
        points: list[Any] = []
        corners = [*corners, *corners[:closed]]
        for (x, y, bulge), following in pairwise(corners):
            if abs(bulge) > 1e-6 and (x, y) != tuple(following[:2]):
                centre, start, end, radius = bulge_to_arc((x, y), following[:2], bulge)
                points += list((_circle(start, end) * radius + tuple(centre))[:: 1 if bulge > 0 else -1])
            else:
                points.append((x, y))
        if points:
            self.flat_path(np.array([*points, corners[-1][:2]]), height, normal, thickness)

    def spline(self, degree: int, controls: Sequence[Vector], knots: Any, weights: Any, fits: Any) -> None:
        if len(controls) > degree and len(knots) == len(controls) + degree + 1 and knots[-1] > knots[0]:
            curve = BSpline(controls, degree + 1, knots, weights if len(weights) else None)
            spaced = curve.knots()
            steps = np.linspace(spaced[degree], spaced[-degree - 1], STEPS_A_CONTROL_POINT * len(controls))
            self.path([point.xyz for point in curve.points(steps)])
        else:
            self.path(fits if len(fits) else controls)

    def quads(self, corners: Any) -> None:
        """A triangle repeats its last corner."""
        quads = np.reshape(corners, (-1, 4, 3))
        self._faces += [quads[:, :3], quads[(quads[:, 2] != quads[:, 3]).any(axis=1)][:, [0, 2, 3]]]

    def polyface(self, points: Any, faces: Any) -> None:
        """A face counts its corners from 1. A minus hides an edge, and 0 is a corner that it lacks."""
        corners = np.abs(np.array(faces, int)).reshape(-1, 4)
        corners[:, 3] = np.where(corners[:, 3], corners[:, 3], corners[:, 2])
        is_whole = ((corners > 0) & (corners <= len(points))).all(axis=1)
        self.quads(np.reshape(points, (-1, 3))[corners[is_whole] - 1])

    def polygon(self, corners: Points) -> None:
        if len(corners) >= 3:
            self._faces.append(triangulated([corners]))

    def grid(self, points: Any, rows: int, columns: int, closed: tuple[bool, bool]) -> None:
        if len(points) == rows * columns > 0:
            padding = [(0, int(closed[0])), (0, int(closed[1])), (0, 0)]
            at = np.pad(np.reshape(points, (rows, columns, 3)), padding, "wrap")
            self.quads(np.stack([at[:-1, :-1], at[1:, :-1], at[1:, 1:], at[:-1, 1:]], axis=2))

    def dimension(self, block: str | None) -> None:
        """What a dimension looks like is in a block of its own."""
        if block and block.upper().startswith(DIMENSION_BLOCK):
            self.inserts.append((block, np.eye(4)))

    def insert(self, name: str, values: Mapping[str, Any], normal: Vector, base: Vector) -> None:
        """`values` has the entity's attributes by their DXF names."""
        angle = math.radians(values.get("rotation", 0))
        cos, sin, axes = math.cos(angle), math.sin(angle), _axes(normal).T
        turn = axes @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]
        scaled = turn * [values.get(f"{axis}scale", 1) for axis in "xyz"]
        place = axes @ tuple(values.get("insert", (0, 0, 0))) - scaled @ base
        columns, rows = (max(1, values.get(f"{way}_count", 1)) for way in ("column", "row"))
        spacing = turn[:, :2] * [values.get(f"{way}_spacing", 0) for way in ("column", "row")]
        check_count(columns * rows)
        for cell in np.ndindex(columns, rows):
            matrix = np.eye(4)
            matrix[:3, :3], matrix[:3, 3] = scaled, place + spacing @ cell
            self.inserts.append((name, matrix))


def drawn(spaces: Sequence[str], draft_of: Callable[[str], BlockBuilder], header: Mapping[str, Any]) -> Scene:
    """The first of the blocks `spaces` that holds anything. `header` has the `HEADER_NAMES`."""

    def block(name: str) -> tuple[Scene, list[tuple[str, Points]]]:
        draft = draft_of(name)
        if name.upper().startswith(DIMENSION_BLOCK):
            return Scene(notes=draft.scene().lines), []
        return draft.scene(), draft.inserts

    scenes = (assembled(space, block) for space in spaces)
    scene = next((one for one in scenes if len(one.points()) or len(one.notes) or one.solids), Scene())
    if not (len(scene.points()) or scene.solids):
        scene.lines, scene.notes = scene.notes, scene.lines
    scene.unit = UNITS.get(header.get("insunits") or 0)
    scene.is_imperial = header.get("lunits") in IMPERIAL_NOTATIONS
    width, depth, height = np.subtract(header.get("extmax") or UP, header.get("extmin") or UP).tolist()
    # The header's extents take in any construction line too.
    is_bare = scene.solids and not len(scene.points()) + len(scene.notes)
    if is_bare and min(width, depth, height) > 0 and max(width, depth, height) < UNSET_EXTENTS:
        scene.stated = Measurement(
            (width, depth, height), scene.unit, "the extents in the file's header", scene.is_imperial
        )
    return scene


@lru_cache(maxsize=1024)
def _is_annotation(name: str) -> bool:
    pattern = "|".join(load_words("cadscout.pipelines.geometry", "annotation.txt"))
    return bool(re.search(pattern, name.replace("_", " "), re.IGNORECASE))


def _circle(start: float, end: float) -> Points:
    """Points of the unit circle, counter-clockwise. Equal angles give all of it."""
    sweep = (end - start) % math.tau
    sweep = sweep if sweep > 1e-9 else math.tau
    angles = start + np.arange((steps := math.ceil(sweep / STEP_RADIANS - 1e-9) or 1) + 1) * (sweep / steps)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _axes(normal: Vector) -> Points:
    if tuple(normal) == UP or not any(normal):
        return np.eye(3)
    system = OCS(normal)
    return np.array([system.ux.xyz, system.uy.xyz, system.uz.xyz])
