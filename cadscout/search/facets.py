"""Which product has which value of each facet."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.words import runs
from cadscout.search.records import FACETS, FacetValue

Mask = NDArray[np.bool_]
MAX_FACET_VALUES = 50


class Facets:
    """Pairs of a product's number and the code of a value. A value is a line of `search_entries.facets`."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = defaultdict(count().__next__)
        self._lines: list[str] = []
        self._loose: dict[str, list[int]] = {}
        self._pairs = {name: np.zeros((2, 0), np.intp) for name in FACETS}

    def replace(self, numbers: Sequence[int], texts: Sequence[str | None]) -> None:
        lines = "".join(filter(None, texts)).split("\n")[:-1]
        codes = np.fromiter(map(self._codes.__getitem__, lines), np.intp, len(lines))
        added = np.stack([np.repeat(numbers, [text.count("\n") if text else 0 for text in texts]), codes])
        for line in list(self._codes)[len(self._lines) :]:
            self._loose.setdefault(_loose(line), []).append(len(self._lines))
            self._lines.append(line)
        places = np.array([int(line[0]) for line in self._lines], np.int8)[codes]
        for place, (name, pairs) in enumerate(self._pairs.items()):
            kept = pairs[:, ~np.isin(pairs[0], numbers)]
            self._pairs[name] = np.ascontiguousarray(np.hstack([kept, added[:, places == place]]))

    def having(self, name: str, chosen: Iterable[str], size: int) -> Mask:
        numbers, codes = self._pairs[name]
        wanted, mask = np.zeros(len(self._lines), bool), np.zeros(size, bool)
        wanted[[code for value in chosen for code in self._meant_by(name, value)]] = True
        mask[numbers[wanted[codes]]] = True
        return mask

    def counts(self, name: str, matches: Mask, chosen: Collection[str]) -> list[FacetValue]:
        """The commonest values, and the chosen ones however rare."""
        numbers, codes = self._pairs[name]
        counts = np.bincount(codes.compress(matches.take(numbers)), minlength=len(self._lines))
        present = np.flatnonzero(counts)
        common = present[np.argsort(-counts[present], kind="stable")[:MAX_FACET_VALUES]].tolist()
        picked = {code for value in chosen for code in self._meant_by(name, value)}
        found = [FacetValue(self._lines[at][1:], int(counts[at]), at in picked) for at in {*common, *picked}]
        found += [FacetValue(value, 0, True) for value in set(chosen) if not self._meant_by(name, value)]
        return sorted(found, key=lambda one: (-one.count, one.value))

    def _meant_by(self, name: str, value: str) -> list[int]:
        """The value as it is written, else any that differs only in case, accents and punctuation."""
        line = f"{FACETS.index(name)}{value}"
        return [self._codes[line]] if line in self._codes else self._loose.get(_loose(line), [])


def values_in(entry: str) -> dict[str, list[str]]:
    """The values of each facet in one product's lines."""
    values: dict[str, list[str]] = {name: [] for name in FACETS}
    for line in entry.split("\n")[:-1]:
        values[FACETS[int(line[0])]].append(line[1:])
    return values


def _loose(line: str) -> str:
    return line[0] + ("".join(runs(line[1:])) or line[1:])
