"""A piece of furniture as an SVG picture and as CAD files."""

from graphlib import TopologicalSorter

from cadscout.demo.furniture import Box, Piece, Point

SHADES = {
    "oak": ("#e3c49a", "#b48b58", "#cda670"),
    "steel": ("#565c61", "#2b2f33", "#3d4247"),
    "moss": ("#7f9272", "#536449", "#687b5c"),
    "sage": ("#a9b89c", "#7a8b6d", "#91a284"),
    "clay": ("#cf8467", "#9c563c", "#b86c4f"),
    "rose": ("#e2a78f", "#b57a62", "#cd9078"),
    "slate": ("#6f8494", "#435564", "#586c7c"),
}
"""Of the top, right and front face."""


def picture(piece: Piece) -> str:
    """An isometric view, 800 by 600."""
    width, depth, _ = piece.size
    floor = Box("", -40, -40, 0, width + 80, depth + 80, 0).faces[0]
    shapes = [("#e2dccf", floor)] + [
        (shade, face)
        for box in _back_to_front(piece.boxes)
        for shade, face in zip(SHADES[box.material], box.faces, strict=False)
    ]
    xs, ys = zip(*(_project(point) for _, face in shapes for point in face), strict=True)
    scale = min(620 / (max(xs) - min(xs)), 480 / (max(ys) - min(ys)))
    left, top = (max(xs) + min(xs)) / 2 - 400 / scale, (max(ys) + min(ys)) / 2 - 300 / scale
    polygons = "".join(
        f'<polygon fill="{shade}" stroke="{shade}" points="'
        + " ".join(f"{(x - left) * scale:.1f},{(y - top) * scale:.1f}" for x, y in map(_project, face))
        + '"/>'
        for shade, face in shapes
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="800" height="600" viewBox="0 0 800 600" '
        f'stroke-linejoin="round"><rect width="800" height="600" fill="#f1ede4"/>{polygons}</svg>'
    )


def plan_dxf(piece: Piece) -> str:
    """The view from above, as lines."""
    outlines = (box.faces[0] for box in piece.boxes)
    lines = "".join(
        f"0\nLINE\n8\n0\n10\n{start[0]}\n20\n{start[1]}\n11\n{end[0]}\n21\n{end[1]}\n"
        for outline in outlines
        for start, end in zip(outline, outline[1:] + outline[:1], strict=True)
    )
    return f"0\nSECTION\n2\nENTITIES\n{lines}0\nENDSEC\n0\nEOF\n"


def mesh_obj(piece: Piece) -> str:
    points = [point for box in piece.boxes for face in box.faces for point in face]
    # In an OBJ file, y is up and z points to the front. That mirrors the faces, so each is reversed.
    vertices = "".join(f"v {x} {z} {y}\n" for x, y, z in points)
    faces = "".join(f"f {n + 3} {n + 2} {n + 1} {n}\n" for n in range(1, len(points), 4))
    return f"o {piece.slug}\n{vertices}{faces}"


def _project(point: Point) -> tuple[float, float]:
    x, y, z = point
    return 0.9 * x - 0.7 * y, 0.27 * x + 0.38 * y - z


def _back_to_front(boxes: list[Box]) -> list[Box]:
    def behind(one: Box, other: Box) -> bool:
        return any(high <= low for high, low in zip(one.high, other.low, strict=True))

    hidden = {
        box: [other for other in boxes if behind(other, box) and not behind(box, other)] for box in boxes
    }
    return list(TopologicalSorter(hidden).static_order())
