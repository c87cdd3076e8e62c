"""Draws triangles and lines into arrays, with NumPy alone. Coordinates are x, y in pixels, and nearness."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cadscout.pipelines.geometry.scene import Points

Numbers = NDArray[np.int64]
TRIANGLES_AT_ONCE, PIXELS_AT_ONCE = 10_000, 200_000
"""These bound the memory, however often the triangles cover each other."""
_NUMBER_BITS = 24
_DEPTH_STEPS = 1 << 16
"""For each pixel of nearness."""
_NOTHING = np.iinfo(np.int64).min


def nearest(triangles: Points, size: int) -> tuple[Numbers, NDArray[np.float32]]:
    """For each pixel of a square, the number of the nearest triangle or -1, and its nearness or 0."""
    buffer = np.full(size * size, _NOTHING)
    for offset in range(0, len(triangles), TRIANGLES_AT_ONCE):
        numbers, starts, lengths, near, slopes = _spans(triangles[offset : offset + TRIANGLES_AT_ONCE], size)
        # The nearness goes in the high bits and the number in the low ones, so one maximum finds both.
        first = (near * _DEPTH_STEPS).astype(np.int64) << _NUMBER_BITS | numbers + offset
        step = (slopes * _DEPTH_STEPS).astype(np.int64) << _NUMBER_BITS
        for part in _batches(lengths):
            counts = lengths[part]
            along = _counted(counts)
            values = np.repeat(first[part], counts) + along * np.repeat(step[part], counts)
            np.maximum.at(buffer, np.repeat(starts[part], counts) + along, values)
    empty = buffer == _NOTHING
    found = np.where(empty, -1, buffer & (1 << _NUMBER_BITS) - 1)
    nearness = np.where(empty, 0, buffer >> _NUMBER_BITS).astype(np.float32) / np.float32(_DEPTH_STEPS)
    return found.reshape(size, size), nearness.reshape(size, size)


def traced(lines: Points, size: int) -> NDArray[np.bool_]:
    """The pixels of a square that the lines touch."""
    touched = np.zeros((size, size), bool)
    starts, ways = lines[:, 0, :2], lines[:, 1, :2] - lines[:, 0, :2]
    lengths = np.minimum(np.abs(ways).max(axis=1, initial=0), 4 * size).astype(np.int64) + 2
    for part in _batches(lengths):
        counts = lengths[part]
        steps = np.repeat(ways[part] / (counts - 1)[:, None], counts, axis=0)
        x, y = np.floor(np.repeat(starts[part], counts, axis=0) + steps * _counted(counts)[:, None]).T
        inside = (x >= 0) & (x < size) & (y >= 0) & (y < size)
        touched[y[inside].astype(int), x[inside].astype(int)] = True
    return touched


def normals(triangles: Points) -> Points:
    """Each is twice as long as its triangle is large."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def unit_length(vectors: Points) -> Points:
    result: Points = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
    return result


def _spans(triangles: Points, size: int) -> tuple[Numbers, Numbers, Numbers, Points, Points]:
    """Each run of pixels in a row: its triangle, first pixel, length, nearness and slope."""
    one, two, three = triangles[:, :, 1].T
    top = _pixel(np.minimum(np.minimum(one, two), three), size)
    rows = _pixel(np.maximum(np.maximum(one, two), three), size) - top
    numbers = np.flatnonzero(rows)
    kept, top, rows = triangles[numbers], top[numbers], rows[numbers]
    order = np.argsort(kept[:, :, 1], axis=1)
    a, b, c = (kept[np.arange(len(kept)), order[:, corner]] for corner in range(3))

    def gain(start: Points, end: Points) -> Points:
        """The x and the nearness that an edge gains with each row."""
        result: Points = (end - start)[:, ::2] / np.maximum(end[:, 1:2] - start[:, 1:2], 1e-12)
        return result

    own = np.repeat(np.arange(len(kept)), rows)
    row = top[own] + _counted(rows)
    from_a, from_b = (row + 0.5 - a[own, 1])[:, None], (row + 0.5 - b[own, 1])[:, None]
    long = a[own, ::2] + from_a * gain(a, c)[own]
    short = b[own, ::2] + from_b * np.where(from_b < 0, gain(a, b)[own], gain(b, c)[own])
    left = _pixel(np.minimum(long[:, 0], short[:, 0]), size)
    lengths = _pixel(np.maximum(long[:, 0], short[:, 0]), size) - left
    filled = np.flatnonzero(lengths)
    long, across, left = long[filled], (short - long)[filled], left[filled]
    slopes = across[:, 1] / across[:, 0]
    near = long[:, 1] + (left + 0.5 - long[:, 0]) * slopes
    return numbers[own[filled]], row[filled] * size + left, lengths[filled], near, slopes.clip(-size, size)


def _pixel(coordinates: Points, size: int) -> Numbers:
    """The first pixel whose centre is at or beyond each coordinate."""
    result: Numbers = np.ceil(coordinates - 0.5).clip(0, size).astype(np.int64)
    return result


def _counted(counts: Numbers) -> Numbers:
    """0, 1, 2 … up to each count in turn."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


def _batches(lengths: Numbers) -> Iterator[slice]:
    totals = np.cumsum(lengths)
    cuts = [
        0,
        *np.searchsorted(totals, np.arange(PIXELS_AT_ONCE, lengths.sum(), PIXELS_AT_ONCE)),
        len(lengths),
    ]
    return map(slice, cuts, cuts[1:])
