"""Wavefront OBJ. It is read here because trimesh misreads relative indices, concave polygons and tabs."""

import re
from pathlib import Path

import numpy as np

from cadscout.pipelines.geometry.records import ModelError, Order
from cadscout.pipelines.geometry.scene import Points, Scene, joined, segments, triangulated
from cadscout.pipelines.geometry.units import unit_named

HEADER_CHARACTERS = 1024
_UNIT_COMMENT = re.compile(r"^#.{0,60}?\bunits?\b\W+(?:are |in |is )?([a-z]+)", re.IGNORECASE | re.MULTILINE)
_CONTINUED = re.compile(r"\\\r?\n(?=[ \t]*[-\d])")
# Comments, and the numbers of a corner's texture and normal.
_UNREAD = re.compile(r"#[^\r\n]*|/\S*")
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")


def read(order: Order, _: Path) -> Scene:
    # Names and comments come in any encoding, and only the numbers matter here.
    text = order.content.decode("utf-16" if order.content.startswith(_UTF_16) else "ascii", "ignore")
    coordinates: list[str] = []
    corners: dict[tuple[str, int], list[int]] = {}
    for line in _UNREAD.sub("", _CONTINUED.sub(" ", text)).replace(",", ".").splitlines():
        match line.split():
            case ["v", x, y, z, *_]:
                coordinates += x, y, z
            case [kind, *numbers] if kind in ("f", "l"):
                # Points count from 1, or backwards from the latest.
                after = len(coordinates) // 3
                own = [number - 1 if number > 0 else after + number for number in map(int, numbers)]
                corners.setdefault((kind, len(own)), []).extend(own)
    points = np.array(coordinates, float).reshape(-1, 3)
    faces: list[Points] = []
    lines: list[Points] = []
    for (kind, count), indices in corners.items():
        if indices and not 0 <= min(indices) <= max(indices) < len(points):
            raise ModelError("it is damaged: a face has a corner that is not in the file")
        if kind == "f" and count > 2:
            faces += _triangles(points[indices].reshape(-1, count, 3))
        elif count > 1:
            lines += map(segments, points[indices].reshape(-1, count, 3))
    comment = _UNIT_COMMENT.search(text, 0, HEADER_CHARACTERS)
    return Scene(
        joined(faces, 3), joined(lines, 2), unit=unit_named(comment[1]) if comment else None, up=None
    )


def _triangles(polygons: Points) -> list[Points]:
    """A fan from the first corner will do wherever all its triangles face one way."""
    fans = np.stack(np.broadcast_arrays(polygons[:, :1], polygons[:, 1:-1], polygons[:, 2:]), axis=2)
    facing = np.cross(fans[:, :, 1] - fans[:, :, 0], fans[:, :, 2] - fans[:, :, 0])
    is_folded = (np.einsum("ijk,ik->ij", facing, facing.sum(axis=1)) < 0).any(axis=1)
    return [fans[~is_folded].reshape(-1, 3, 3), *(triangulated([one]) for one in polygons[is_folded])]
