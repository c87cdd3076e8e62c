"""How a file's content is arranged: flat or solid, and one object or several."""

import re

import numpy as np
from numpy.typing import NDArray

from cadscout.pipelines.geometry.raster import normals, traced, unit_length
from cadscout.pipelines.geometry.scene import Points, Scene, bounds, joined

FLAT = 1e-4
"""Content that is thinner than this share of its largest side is flat."""
RISING_SHARE = 0.05
"""With fewer lines that leave the plane, a drawing only has stray heights."""
LINES_A_SOLID = 300
"""With more, the file is a drawing that has a stray solid."""
STRAY_SHARE, STRAY_GAP = 0.01, 0.5
"""So small a share of the lines is left out, if a gap of this share of the extents sets it apart."""
VIEW_CELLS = 160
"""Across a drawing. Lines with up to two empty cells between them belong to one view."""
EDGE = 0.015
"""As a share of the extents, how near a frame lies to their edge."""
OBJECT_GAP = 0.15
"""As a share of the extents, the gap on the floor between two objects."""
FLOOR_SHARE = 0.8
"""A product covers less than this share of each side of its floor."""
PAPER_RATIOS = (2**0.5, 11 / 8.5, 17 / 11)
PAPER_TOLERANCE = 0.03
"""A frame leaves margins on its paper."""
TITLE_TEXTS = 4
_FIGURE = re.compile(r"[^\d\s]{0,4} ?\d+([.,]\d+)? ?(mm|cm|in|\"|°)?", re.IGNORECASE)


def is_drawing(scene: Scene) -> bool:
    points = scene.points()
    if not len(points) or scene.solids * LINES_A_SOLID > len(scene.lines):
        return False
    extents = np.ptp(bounds(points), axis=0)
    if extents.min() <= FLAT * extents.max():
        return True
    rises = np.abs(scene.lines[:, 0, 2] - scene.lines[:, 1, 2]) > FLAT * extents.max()
    tilted = np.abs(unit_length(normals(scene.triangles))[:, :2]).max(initial=0) > FLAT
    return not tilted and len(rises) > 0 and bool(rises.mean() < RISING_SHARE)


def lay_flat(scene: Scene) -> None:
    """Turn a drawing into the plane of x and y, as lines alone and without its strays."""
    extents = np.ptp(bounds(scene.points()), axis=0)
    if extents[2] > extents.min() <= FLAT * extents.max():
        across = int(extents.argmin())
        scene.move(np.eye(3)[:, [1 - across, 2, across]])
    scene.lines = _without_strays(joined([scene.lines, outline(scene.triangles)], 2) * (1, 1, 0))
    scene.triangles = scene.triangles[:0]
    low, high = bounds(scene.lines)
    reach = (high - low).max()
    is_near = ((scene.notes > low - reach) & (scene.notes < high + reach))[:, :, :2].all(axis=(1, 2))
    scene.notes = scene.notes[is_near]


def outline(triangles: Points) -> Points:
    """Of a flat mesh, the edges that do not have as many triangles on one side as on the other."""
    facing = normals(triangles)
    sense = np.repeat(np.sign(facing @ (1, np.pi, np.e**2)), 3)
    edges = np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2).reshape(-1, 2, 3)
    # Each point gets a number of its own, and an edge the same one in both its directions.
    start, end = (edges @ (1, np.pi, np.e)).T
    keys = np.minimum(start, end) + 1j * np.maximum(start, end)
    _, first, same = np.unique(keys, return_index=True, return_inverse=True)
    is_outline = np.bincount(same, sense * np.sign(end - start)) != 0
    return edges[first[is_outline] if is_outline.any() else first]


def why_drawing_has_no_size(scene: Scene) -> str | None:
    """None if the drawing is one view, whose extents are then the product's."""
    low, high = bounds(scene.lines)
    width, depth, _ = high - low
    if not min(width, depth):
        return "it is a single line"
    if not _hangs_together(scene.lines):
        return "it is a sheet of several views"
    texts = [text.strip() for text in scene.texts if text.strip()]
    at_edge = (np.minimum(scene.lines - low, high - scene.lines) < EDGE * min(width, depth))[:, :, :2]
    along = np.abs(scene.lines[:, 0] - scene.lines[:, 1])[:, [1, 0]] * at_edge.all(axis=1)
    if (along.sum(axis=0) > 1.9 * np.array([depth, width])).all():
        # The outline is a rectangle: a table top or a sheet's frame. Only a frame has dimensions inside.
        inside = ((scene.notes > low) & (scene.notes < high))[:, :, :2].all(axis=(1, 2))
        is_paper = any(
            abs(max(width, depth) / min(width, depth) / ratio - 1) < PAPER_TOLERANCE for ratio in PAPER_RATIOS
        )
        inner = scene.lines[~at_edge.any(axis=(1, 2))]
        has_views = is_paper and len(inner) and not _hangs_together(inner)
        if len(texts) >= TITLE_TEXTS or has_views or (len(scene.notes) and inside.mean() > 0.9):
            return "it is a sheet in a frame"
    if sum(bool(_FIGURE.fullmatch(text)) for text in texts) >= 2 and not len(scene.notes):
        return "its dimension lines cannot be told from the product"
    return None


def why_model_has_no_size(scene: Scene) -> str | None:
    parts = scene.triangles if len(scene.triangles) else scene.lines
    low, high = bounds(parts)
    largest = (high - low).max()
    if len(main_object(parts)) < len(parts):
        return "it holds several objects side by side"
    if np.isclose(largest, (1, 2), rtol=1e-4).any() and np.abs(low + high).max() < 1e-3 * largest:
        sides = np.sort(high - low)[:2] * 1000
        if np.abs(sides - sides.round()).max() > 0.01:
            return "it was scaled to fit a box"
    return None


def without_floor(triangles: Points) -> Points:
    """Scenes for rendering often stand on a plane that has no thickness, and reaches out on all sides."""
    low, high = bounds(triangles)
    rest = triangles[np.maximum.reduce(triangles[:, :, 2].T) > low[2] + FLAT * (high - low)[2]]
    is_floor = len(rest) and (np.ptp(bounds(rest), axis=0) < FLOOR_SHARE * (high - low))[:2].all()
    return rest if is_floor else triangles


def main_object(parts: Points) -> Points:
    """Of triangles or lines that show several objects side by side, those of the largest."""
    gap = OBJECT_GAP * np.ptp(bounds(parts), axis=0).max()
    for axis in range(2):
        groups = _groups(parts, axis, gap)
        if groups.any():
            objects = [parts[groups == group] for group in range(groups.max() + 1)]
            return main_object(max(objects, key=lambda one: len(one) * np.ptp(bounds(one), axis=0).sum()))
    return parts


def _hangs_together(lines: Points) -> bool:
    """Whether lines that touch each other reach all four sides of the extents, as one view's outline does."""
    low, high = bounds(lines)
    touched = _grown(traced((lines - low) / (high - low).max() * (VIEW_CELLS - 5) + 2, VIEW_CELLS))
    reached, before = touched & (np.cumsum(touched).reshape(touched.shape) == 1), None
    while before is None or (reached != before).any():
        reached, before = _grown(reached) & touched, reached
    return all(np.count_nonzero(touched.any(axis) & ~reached.any(axis)) <= 2 for axis in (0, 1))


def _grown(cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
    grown = cells.copy()
    grown[1:] |= cells[:-1]
    grown[:-1] |= cells[1:]
    grown[:, 1:] |= cells[:, :-1]
    grown[:, :-1] |= cells[:, 1:]
    return grown


def _groups(parts: Points, axis: int, gap: float) -> NDArray[np.intp]:
    """Numbers the parts by the stretches of an axis that they fill without a gap."""
    starts, ends = np.minimum.reduce(parts[:, :, axis].T), np.maximum.reduce(parts[:, :, axis].T)
    order = np.argsort(starts)
    groups = np.zeros(len(parts), np.intp)
    groups[order[1:]] = np.cumsum(starts[order][1:] - np.maximum.accumulate(ends[order])[:-1] > gap)
    return groups


def _without_strays(lines: Points) -> Points:
    """Drawings often have a forgotten mark far away, which would shrink all else to a dot."""
    for axis in range(2):
        extent = np.ptp(bounds(lines), axis=0).max()
        groups = _groups(lines, axis, STRAY_GAP * extent)
        main = groups == np.bincount(groups).argmax()
        if not main.all() and (1 - main.mean() < STRAY_SHARE or not np.ptp(lines[~main], axis=(0, 1)).any()):
            lines = lines[main]
    return lines
