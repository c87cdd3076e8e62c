"""Picks, for each file, the few names worth comparing with it. The work per file is bounded."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cadscout.pipelines.linking.vocabulary import Ints

Indices = NDArray[np.intp]

FILES_AT_ONCE = 512
LOOKUPS = 4_000_000
"""Index entries to read in all; each file gets a share within `LOOKUPS_A_FILE`."""
LOOKUPS_A_FILE = (48, 400)
CLOSEST = 3
SERIES = 24
"""How many names are kept for a file that holds none in full, as a series file does not."""
SERIES_SHARE = 0.4
CROWD, CROWD_LIKENESS = 10_000, 0.2
"""Among more files, each keeps two names and only those further ones that are so like it, to save memory."""


def shortlist(names: Ints, files: Ints, weights: NDArray[np.float32]) -> tuple[Indices, Indices]:
    """Pairs of (file row, name row), ordered by file."""
    index = _Index(names, len(weights))
    budget = int(np.clip(LOOKUPS // max(1, len(files)), *LOOKUPS_A_FILE))
    totals = weights[names].sum(axis=1)
    present = np.zeros((FILES_AT_ONCE, int(names.max(initial=0)) + 2), bool)
    found_files, found_names = [np.zeros(0, np.intp)], [np.zeros(0, np.intp)]
    for start in range(0, len(files), FILES_AT_ONCE):
        chunk = files[start : start + FILES_AT_ONCE]
        file, name = index.candidates(chunk, budget)
        cells = np.arange(len(chunk))[:, None], np.minimum(chunk, present.shape[1] - 1)
        present[cells] = True
        words = names[name]
        shared = np.einsum(
            "ij,ij->i", present.take(words + file[:, None] * present.shape[1]), weights.take(words)
        )
        present[cells] = False
        keep = _closest(file, shared, totals[name], weights[chunk].sum(axis=1)[file], len(files) > CROWD)
        found_files.append(file[keep] + start)
        found_names.append(name[keep])
    return np.concatenate(found_files), np.concatenate(found_names)


def _closest(
    file: Indices, shared: NDArray[Any], name_total: NDArray[Any], file_total: NDArray[Any], is_crowd: bool
) -> Indices:
    likeness = np.minimum(shared / (name_total + file_total), 0.99)
    order = np.argsort(file - likeness.astype(np.float64), kind="stable")
    likeness, whole = likeness[order], (shared >= 0.999 * name_total)[order]
    first = np.searchsorted(file, file)
    rank = np.arange(len(file)) - first
    in_series = ~whole[first] & (likeness >= SERIES_SHARE * likeness[first])
    is_kept = (rank < CLOSEST) | ((rank < SERIES) & (whole | in_series))
    if is_crowd:
        is_kept &= (rank < 2) | (likeness >= CROWD_LIKENESS)
    return np.compress(is_kept, order)


class _Index:
    """The names that hold each word and each pair of neighbouring words, shortest name first."""

    def __init__(self, names: Ints, size: int) -> None:
        self.size, self.count = size, len(names)
        terms = self._terms(names)
        rows, columns = np.nonzero(terms)
        order = np.lexsort(((names > 0).sum(axis=1)[rows], terms[rows, columns]))
        self.names = rows[order]
        self.terms, self.starts, self.counts = np.unique(
            terms[rows, columns][order], return_index=True, return_counts=True
        )

    def _terms(self, words: Ints) -> NDArray[np.int64]:
        pairs = (words[:, :-1].astype(np.int64) * self.size + words[:, 1:]) * (words[:, 1:] > 0)
        return np.hstack([words, pairs])

    def candidates(self, files: Ints, budget: int) -> tuple[Indices, Indices]:
        """Distinct pairs, from each file's rarest terms until its budget is spent."""
        terms = self._terms(files)
        slots = np.searchsorted(self.terms, terms).clip(max=len(self.terms) - 1)
        counts = np.where(self.terms[slots] == terms, self.counts[slots], 0)
        order = np.argsort(counts, axis=1, kind="stable")
        counts, slots = np.take_along_axis(counts, order, 1), np.take_along_axis(slots, order, 1)
        # Every term gives its shortest name, so that "Chair" is found however common the word is.
        taken = np.minimum(counts, np.maximum(1, budget - (counts.cumsum(axis=1) - counts))).ravel()
        entries = np.repeat(self.starts[slots].ravel() - (taken.cumsum() - taken), taken) + np.arange(
            taken.sum()
        )
        file = np.repeat(np.arange(len(files)), taken.reshape(counts.shape).sum(axis=1))
        pairs = np.sort(file * self.count + self.names[entries])
        return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], self.count)
