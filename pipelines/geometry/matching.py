"""Compares a shape with stored ones: first coarsely with all, then closely with the likeliest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cadscout.pipelines.geometry import shape
from cadscout.pipelines.geometry.alignment import QUARTER_TURNS
from cadscout.pipelines.geometry.records import Findings
from cadscout.pipelines.geometry.scene import Points
from cadscout.pipelines.geometry.sizes import sides, size_of
from cadscout.pipelines.geometry.units import MILLIMETRES

Scores = NDArray[np.float32]
TIPPING = 0.03
"""What a match loses if the model must lie on its side for it, and twice that upside down."""
SIZE_WEIGHT, SIZE_SPREAD = 0.08, 0.9
"""What a match loses if its true size is quite another, and by how many factors of e sizes may differ."""
SAME_SHAPE = 0.004
"""This near to a perfect match, it is the same model, saved another way."""
SAME_SIZE, SAME_SIZE_VOTE = 0.001, 100
"""A like shape of the very same size is hardly chance, so it tells the query's unit."""
TIE_BREAK = 0.0002
UNRELATED = 0.75
"""The score of shapes that have nothing in common, which is shown as a similarity of 0."""
ROWS_AT_ONCE = 4096


@dataclass(frozen=True, slots=True)
class ShapeQuery:
    shape: bytes
    sizes: Sequence[float] = ()
    """What its largest side may be in mm. There are several if its unit is not known."""

    @classmethod
    def of(cls, described: bytes, findings: Findings) -> "ShapeQuery":
        measured = findings.measurement
        if measured and measured.declared and (size := size_of(findings).size_mm):
            return cls(described, sides(size)[:1])
        units = ("mm", "cm", "m", "in") if measured else ()
        return cls(described, [max(measured.extents) * MILLIMETRES[unit] for unit in units if measured])


class ShapeMatcher:
    def __init__(self, query: ShapeQuery) -> None:
        self._sizes = np.array(query.sizes)
        posed = shape.vectors(query.shape)[:, shape.poses()]
        self._posed = _normalised(posed.reshape(-1, shape.WIDTH))
        self._coarse = _normalised(self._posed[:, : shape.COARSE_WIDTH])
        self._ups = np.tile(QUARTER_TURNS[:, :, 2], (len(posed), 1))

    def coarse(self, vectors: bytes) -> Scores:
        """A score for each of the rows from `shape.coarse_vectors`."""
        rows = np.frombuffer(vectors, np.int8).reshape(-1, shape.COARSE_WIDTH)
        parts = (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))
        scores = [(self._coarse @ _normalised(part).T).max(axis=0) for part in parts]
        return np.concatenate([np.zeros(0, np.float32), *scores])

    def similarities(self, shapes: Sequence[bytes], largest: Sequence[float]) -> Scores:
        """From 0 to 1. `largest` has each model's largest side in mm, or 0 if that is not known."""
        starts = np.cumsum([0, *(len(one) // shape.WIDTH for one in shapes[:-1])])
        scores = np.maximum.reduceat(self._upright_scores(shape.vectors(b"".join(shapes))), starts)
        if len(self._sizes):
            scores = scores - self._size_costs(scores, np.array(largest))
        result: Scores = ((scores - UNRELATED) / (1 - UNRELATED)).astype(np.float32)
        return result

    def _upright_scores(self, rows: NDArray[np.int8]) -> Scores:
        """The query's own up axis may be a wrong guess, so it stands as its best match does."""
        scores = self._posed @ _normalised(rows).T
        costs = TIPPING * _doubt(scores) + TIE_BREAK
        best_pose = (scores - costs * (1 - self._ups[:, 2:])).max(axis=1).argmax()
        tipped = 1 - self._ups @ self._ups[best_pose]
        best: Scores = (scores - TIPPING * _doubt(scores) * tipped[:, None]).max(axis=0)
        return best

    def _size_costs(self, scores: Scores, largest: Points) -> Points:
        """The query gets the unit in which it is as large as the models most like it."""
        distances = np.abs(np.log(np.maximum(largest, 1e-9) / self._sizes[:, None]))
        nearness = np.where(largest > 0, np.exp(-0.5 * (distances / SIZE_SPREAD) ** 2), 0.5)
        votes = nearness + SAME_SIZE_VOTE * (distances < SAME_SIZE)
        unit = (votes @ np.exp((scores - scores.max()) / SAME_SHAPE)).argmax()
        # Unless the very model is there in the query's size, the query may be one that was rescaled.
        is_found = (distances[unit, scores > 1 - SAME_SHAPE] < SAME_SIZE).any()
        costs: Points = SIZE_WEIGHT * (1 - nearness[unit]) * (1 if is_found else _doubt(scores))
        costs += TIE_BREAK * np.minimum(distances[unit], 1)
        return costs


def _doubt(scores: Scores) -> Scores:
    doubt: Scores = np.minimum((1 - scores) / np.float32(SAME_SHAPE), 1)
    return doubt


def _normalised(rows: NDArray[np.int8] | Scores) -> Scores:
    floats = rows.astype(np.float32)
    floats /= np.sqrt(np.einsum("ij,ij->i", floats, floats))[:, None]
    return floats
