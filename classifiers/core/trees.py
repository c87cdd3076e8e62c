"""Boosted trees as arrays.

A tree has at most eight splits, so their outcomes make one byte, and a table gives the leaf for
each of the 256 bytes. A whole forest is then a handful of array operations, whatever its depth.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.tokens import Floats, sigmoid

SPLITS = 8
MAX_LEAVES = SPLITS + 1
_ROWS_AT_ONCE = 256
_BITS = (1 << np.arange(SPLITS)).astype(np.uint8)[:, None, None]


@dataclass(frozen=True)
class Trees:
    """A binary classifier. Features must be finite."""

    columns: NDArray[np.intp]
    """(SPLITS, trees): the feature that each split tests."""
    thresholds: Floats
    """(SPLITS, trees, 1)."""
    leaves: Floats
    """(trees, 256)."""

    @cached_property
    def _tests(self) -> tuple[NDArray[np.intp], Floats, NDArray[np.intp]]:
        """The column and threshold of each different test, and the test of each split. Half are repeats."""
        pairs = self.columns << 32 | self.thresholds[..., 0].astype(np.float32).view(np.uint32)
        _, firsts, tests = np.unique(pairs.ravel(), return_index=True, return_inverse=True)
        return self.columns.take(firsts), self.thresholds.take(firsts)[:, None], tests.reshape(pairs.shape)

    def scores(self, rows: NDArray[Any]) -> Floats:
        """The log odds of each row."""
        if len(rows) > _ROWS_AT_ONCE:
            return np.concatenate([self.scores(half) for half in np.array_split(rows, 2)])
        features = np.ascontiguousarray(rows.T, np.float32)
        columns, thresholds, tests = self._tests
        outcomes = (features.take(columns, axis=0) > thresholds).view(np.uint8).take(tests, axis=0)
        outcomes *= _BITS
        codes = np.add.reduce(outcomes, dtype=np.uint8)
        scores: Floats = np.add.reduce(self.leaves.take(codes + np.arange(0, self.leaves.size, 256)[:, None]))
        return scores

    def probabilities(self, rows: NDArray[Any]) -> Floats:
        return sigmoid(self.scores(rows))

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        """For `numpy.savez_compressed`, beside the arrays of other models."""
        return {
            f"{name}.columns": self.columns.astype(np.uint16),
            f"{name}.thresholds": self.thresholds,
            f"{name}.leaves": self.leaves,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], name: str) -> Self:
        columns = arrays[f"{name}.columns"].astype(np.intp)
        return cls(columns, arrays[f"{name}.thresholds"], arrays[f"{name}.leaves"])

    @classmethod
    def fit(
        cls, rows: NDArray[Any], labels: NDArray[Any], weights: NDArray[Any] | None = None, **settings: Any
    ) -> Self:
        """Train with LightGBM, whose parameters `settings` are. Labels are from 0 to 1."""
        import lightgbm

        fixed = {"objective": "cross_entropy", "verbose": -1, "num_threads": 1, "deterministic": True}
        defaults = {"num_leaves": MAX_LEAVES, "max_bin": 63, "force_col_wise": True, "use_missing": False}
        data = lightgbm.Dataset(np.asarray(rows, np.float32), labels, weight=weights)
        return cls.from_lightgbm(lightgbm.train(defaults | settings | fixed, data).dump_model())

    @classmethod
    def from_lightgbm(cls, dump: Mapping[str, Any]) -> Self:
        """From `Booster.dump_model()`, with numerical splits and at most `MAX_LEAVES` leaves a tree."""
        count = len(dump["tree_info"])
        columns = np.zeros((SPLITS, count), np.intp)
        thresholds = np.zeros((SPLITS, count, 1))
        leaves = np.zeros((count, 256), np.float32)
        for tree, info in enumerate(dump["tree_info"]):
            if info["num_leaves"] > MAX_LEAVES:
                raise ValueError(f"a tree may have at most {MAX_LEAVES} leaves")
            for node, codes in _nodes(info["tree_structure"], np.arange(256)):
                if "split_index" in node:
                    columns[node["split_index"], tree] = node["split_feature"]
                    thresholds[node["split_index"], tree] = node["threshold"]
                else:
                    leaves[tree, codes] = node["leaf_value"]
        # Rounding a threshold up would move the feature value just above it to the other side.
        rounded = thresholds.astype(np.float32)
        return cls(columns, np.where(rounded > thresholds, np.nextafter(rounded, -np.inf), rounded), leaves)


def _nodes(node: dict[str, Any], codes: NDArray[Any]) -> Iterator[tuple[dict[str, Any], NDArray[Any]]]:
    """Each node, with the bytes that lead to it."""
    yield node, codes
    if "split_index" in node:
        above = (codes >> node["split_index"]) & 1 == 1
        yield from _nodes(node["left_child"], codes[~above])
        yield from _nodes(node["right_child"], codes[above])
