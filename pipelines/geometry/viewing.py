"""The mesh that the app's viewer gets."""

import numpy as np

from cadscout.pipelines.geometry.scene import Points, bounds

MAX_TRIANGLES = 150_000
"""About as many as the viewer can turn smoothly."""
_REACH = 32_767


def packed(triangles: Points) -> bytes:
    """Nine little-endian 16-bit numbers for each triangle, around the origin and with z up."""
    low, high = bounds(triangles)
    centred, cells = (triangles - (low + high) / 2) / (high - low).max() * 2, 1024
    while len(centred) > MAX_TRIANGLES:
        centred, cells = _coarser(centred, cells), cells * 2 // 3
    return bytes(np.rint(centred * _REACH).astype("<i2").tobytes())


def _coarser(triangles: Points, cells: int) -> Points:
    """Merge the corners that share a cell of a grid, and drop the triangles that collapse or repeat."""
    points = triangles.reshape(-1, 3)
    keys = ((points + 1) / 2 * (cells - 1)).astype(np.int64) @ (1, cells, cells**2)
    _, merged, counts = np.unique(keys, return_inverse=True, return_counts=True)
    middles = np.column_stack([np.bincount(merged, column) for column in points.T]) / counts[:, None]
    faces = np.sort(merged.reshape(-1, 3), axis=1)
    result: Points = middles[np.unique(faces[(np.diff(faces, axis=1) > 0).all(axis=1)], axis=0)]
    return result
