"""Finds a model's own axes from its surfaces, however it was turned before it was saved."""

from itertools import combinations, permutations, product

import numpy as np

from cadscout.pipelines.geometry.layout import outline
from cadscout.pipelines.geometry.raster import normals, unit_length
from cadscout.pipelines.geometry.scene import Points

_SIGNED = np.array(
    [
        np.eye(3)[list(order)] * signs
        for order in permutations(range(3))
        for signs in product((1, -1), repeat=3)
    ]
)
QUARTER_TURNS: Points = _SIGNED[np.linalg.det(_SIGNED) > 0]
"""The 24 ways to put a box down. The first leaves it as it is."""
SWEEPS = 5
FOCUS_DEGREES = (12, 5, 2)
"""Each round heeds only the surfaces so near an axis, so that slopes do not tilt the result."""
FLAT_SHARE = 0.9999


def own_axes(triangles: Points) -> Points:
    """The turn after which most of the surface faces along an axis. Of its 24 forms, the smallest turn."""
    facing = normals(triangles)
    weights, directions = np.linalg.norm(facing, axis=1), unit_length(facing)
    strengths, start = np.linalg.eigh(facing.T @ directions)
    if strengths[-1] > FLAT_SHARE * strengths.sum():
        # A flat shape faces one way, so its edges have to tell how it is turned.
        edges = np.diff(outline(triangles), axis=1)[:, 0]
        weights, directions = np.linalg.norm(edges, axis=1), unit_length(edges)
    start[:, 0] *= np.linalg.det(start)
    moments = _fourth_moments(directions, weights)
    largest = triangles[np.linalg.norm(facing, axis=1).argmax()]
    starts = [start, _axes_of(largest)]
    turn = max((_climbed(moments, one) for one in starts), key=lambda one: _agreement(moments, one))
    for degrees in FOCUS_DEGREES:
        off = 1 - np.maximum.reduce(np.abs(directions @ turn).T)
        near = weights * np.exp(-off / np.radians(degrees) ** 2)
        turn = _climbed(_fourth_moments(directions, near), turn)
    forms: Points = turn @ QUARTER_TURNS
    smallest: Points = forms[np.trace(forms, axis1=1, axis2=2).argmax()]
    return smallest


def _axes_of(triangle: Points) -> Points:
    edges = triangle - np.roll(triangle, 1, axis=0)
    along = unit_length(edges[np.argsort(np.linalg.norm(edges, axis=1))[1]])
    across = unit_length(np.cross(edges[0], edges[1]))
    return np.column_stack([along, np.cross(across, along), across])


def _fourth_moments(directions: Points, weights: Points) -> Points:
    squares = (directions[:, :, None] * directions[:, None, :]).reshape(-1, 9)
    return (squares.T * weights) @ squares


def _agreement(moments: Points, turn: Points) -> float:
    """The sum of the fourth powers of the directions' coordinates, which is largest along the axes."""
    return float(
        sum(np.outer(axis, axis).ravel() @ moments @ np.outer(axis, axis).ravel() for axis in turn.T)
    )


def _climbed(moments: Points, turn: Points) -> Points:
    """Turn about each axis in turn, by the angle that raises the agreement most."""
    turn = turn.copy()
    for one, other in list(combinations(range(3), 2)) * SWEEPS:
        plane = turn[:, one] + 1j * turn[:, other]
        square = np.outer(plane, plane).ravel()
        if abs(pull := square @ moments @ square) > 1e-9 * np.trace(moments):
            plane *= np.exp(-0.25j * np.angle(pull))
            turn[:, one], turn[:, other] = plane.real, plane.imag
    return turn
