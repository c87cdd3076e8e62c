"""The record that every reader gives, and the steps that readers share to build it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from cadscout.pipelines.geometry.limits import MAX_ELEMENTS, MAX_NESTING
from cadscout.pipelines.geometry.records import Measurement, ModelError

Points = NDArray[np.float64]
Key = TypeVar("Key", bound=Hashable)
Y_TO_Z = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
"""Points times this matrix stand upright if their up axis was y."""


@dataclass(slots=True)
class Scene:
    """A file's visible content, in the file's own numbers."""

    triangles: Points = field(default_factory=lambda: np.zeros((0, 3, 3)))
    lines: Points = field(default_factory=lambda: np.zeros((0, 2, 3)))
    notes: Points = field(default_factory=lambda: np.zeros((0, 2, 3)))
    """The lines of dimensions and leaders. They are drawn, but not measured."""
    texts: list[str] = field(default_factory=list)
    solids: int = 0
    """Bodies that are in the file, and that no library can turn into triangles."""
    unit: str | None = None
    is_imperial: bool = False
    up: Literal["y", "z"] | None = "z"
    """None if neither the format nor the file says."""
    stated: Measurement | None = None
    """The extents that the file's header or parameters give."""

    def points(self) -> Points:
        return (self.triangles if len(self.triangles) else self.lines).reshape(-1, 3)

    def move(self, matrix: Points) -> None:
        """Apply a 3 × 3 matrix to row vectors."""
        self.triangles, self.lines, self.notes = (
            (part.reshape(-1, 3) @ matrix).reshape(part.shape)
            for part in (self.triangles, self.lines, self.notes)
        )


def bounds(points: Points) -> tuple[Points, Points]:
    """The lowest and the highest corner. NumPy finds them far faster one column at a time."""
    columns = points.reshape(-1, points.shape[-1]).T
    return np.array([column.min() for column in columns]), np.array([column.max() for column in columns])


def placed(points: Points, matrix: Points) -> Points:
    """Apply a 4 × 4 matrix that has its translation in the last column."""
    return (points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).reshape(points.shape)


def joined(parts: Sequence[Points], corners: int) -> Points:
    check_count(sum(map(len, parts)))
    return np.concatenate([np.zeros((0, corners, 3)), *parts])


def check_count(elements: int) -> None:
    if elements > MAX_ELEMENTS:
        raise ModelError(f"it has more than the limit of {MAX_ELEMENTS:,} triangles or lines")


def segments(points: Any, closed: bool = False) -> Points:
    """The lines that lead through the points."""
    path = np.asarray(points, np.float64).reshape(-1, 3)
    path = np.concatenate([path, path[:1]]) if closed else path
    return np.stack([path[:-1], path[1:]], axis=1)


def triangulated(rings: Sequence[Points]) -> Points:
    """A flat polygon as triangles. The first ring is its outline, and the others are holes."""
    from mapbox_earcut import triangulate_float64

    outline = rings[0]
    if len(rings) == 1 and len(outline) == 3:
        return outline[None]
    corners = np.concatenate(rings)
    ahead = outline[1:] - outline[0]
    products = ahead[:-1].T @ ahead[1:]
    areas = np.abs(products - products.T)
    plane = list(divmod(int(areas.argmax()), 3))
    ends = np.cumsum([len(ring) for ring in rings], dtype=np.uint32)
    result: Points = corners[triangulate_float64(np.ascontiguousarray(corners[:, plane]), ends)]
    return result.reshape(-1, 3, 3)


def assembled(root: Key, block: Callable[[Key], tuple[Scene, Iterable[tuple[Key, Points]]]]) -> Scene:
    """Flatten nested blocks. `block` gives one's own content, and the blocks that it places."""
    done: dict[Key, Scene] = {}

    def build(key: Key, depth: int) -> Scene:
        if key in done:
            return done[key]
        if depth > MAX_NESTING:
            raise ModelError(f"its blocks are nested deeper than the limit of {MAX_NESTING}")
        # A block that contains itself finds this empty one.
        done[key] = Scene()
        own, inserts = block(key)
        parts = [(own, np.eye(4)), *((build(child, depth + 1), matrix) for child, matrix in inserts)]
        check_count(sum(len(part.triangles) + len(part.lines) + len(part.notes) for part, _ in parts))
        done[key] = Scene(
            joined([placed(part.triangles, matrix) for part, matrix in parts if len(part.triangles)], 3),
            joined([placed(part.lines, matrix) for part, matrix in parts if len(part.lines)], 2),
            joined([placed(part.notes, matrix) for part, matrix in parts if len(part.notes)], 2),
            list(dict.fromkeys(text for part, _ in parts for text in part.texts)),
            sum(part.solids for part, _ in parts),
        )
        return done[key]

    return build(root, 0)
