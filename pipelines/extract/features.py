"""Feature values together with their names, so that no model relies on the order of columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.tokens import Floats, Indices


@dataclass(slots=True, frozen=True)
class FeatureTable:
    """A row for each candidate, and a named column for each feature."""

    names: tuple[str, ...]
    rows: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def select(self, names: tuple[str, ...], prefix: str = "") -> "FeatureTable":
        return FeatureTable(prefixed(prefix, names), self.rows.take(_positions(self.names, names), axis=1))

    def take(self, rows: Indices | slice) -> "FeatureTable":
        return FeatureTable(self.names, self.rows[rows])


NO_FEATURES = FeatureTable((), np.zeros((0, 0), np.float32))


def from_columns(columns: Mapping[str, Any]) -> FeatureTable:
    return FeatureTable(tuple(columns), np.array(list(columns.values()), np.float32).T)


def from_rows(rows: Sequence[Mapping[str, Any]]) -> FeatureTable:
    """All rows must have the same names in the same order, and there must be at least one."""
    values = np.fromiter(chain.from_iterable(row.values() for row in rows), np.float32)
    return FeatureTable(tuple(rows[0]), values.reshape(len(rows), -1))


def from_matrix(prefix: str, names: Iterable[str], matrix: NDArray[Any]) -> FeatureTable:
    return FeatureTable(prefixed(prefix, tuple(names)), matrix)


def side_by_side(*tables: FeatureTable) -> FeatureTable:
    names = sum((table.names for table in tables), ())
    return FeatureTable(names, np.concatenate([table.rows for table in tables], axis=1, dtype=np.float32))


@cache
def prefixed(prefix: str, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(prefix + name.lower() for name in names)


@cache
def _positions(names: tuple[str, ...], wanted: tuple[str, ...]) -> Indices:
    return np.array([names.index(name) for name in wanted])
