"""Measures each pair against its rivals: the file's other products, and the product's other files."""

from collections.abc import Iterator

import numpy as np

from cadscout.pipelines.linking.features import Column
from cadscout.pipelines.linking.shortlist import Indices

_CONTESTED = ("likeness", "usable_likeness", "shared", "coverage")
FILE_HABITS = ("behind_usual_exactness", "behind_own_file", "behind_exact_file")
USUAL_PRIOR = 3
"""So many files with whole names are assumed beside the real ones."""
_LEAST_SHARED = 0.01


def rivalry(measures: dict[str, Column], file: Indices, product: Indices) -> Iterator[tuple[str, Column]]:
    """Further measures by their names, one at a time."""
    for name in _CONTESTED:
        values = measures[name].astype(np.float32)
        yield f"{name}_lead", values - best_rival(values, file, product)
    shared, likeness = (measures[name].astype(np.float32) for name in ("shared", "likeness"))
    is_first = likeness == group_maximum(likeness, file)
    # Where files mostly carry whole names, a part of one is suspect; where they are terse, it is not.
    weight = is_first / np.bincount(file, is_first)[file]

    def usual(values: Column, assumed: float) -> np.float32:
        return np.float32((weight @ values + USUAL_PRIOR * assumed) / (weight.sum() + USUAL_PRIOR))

    for name in ("coverage", "file_coverage"):
        yield f"{name}_over_usual", measures[name] / usual(measures[name], 1)
    is_exact = (measures["missing_beside_types"] == 0) & (measures["extra_words"] == 0)
    led = np.bincount(product, is_first)
    usual_files, behind_best = np.median(led[led > 0]), group_maximum(likeness, product) - likeness
    yield "behind_usual_exactness", usual(is_exact, 0.5) * ~is_exact
    yield "usual_files_led", np.full(len(file), usual_files)
    # Where a product has one file, a second one that fits less well is a sibling's.
    yield "behind_own_file", (~is_exact & (behind_best > 0)) / usual_files
    yield "behind_exact_file", (np.bincount(product, is_exact)[product] > 0) & ~is_exact
    yield "usual_share", np.full(len(file), usual(measures["coverage"], 1))
    yield "sharing_as_much", np.bincount(file, shared == group_maximum(shared, file))[file]
    in_full = shared * (measures["coverage"] == 1)
    yield "rival_in_full", best_rival(in_full, file, product) / np.maximum(shared, _LEAST_SHARED)
    yield "behind_best_file", behind_best
    yield "behind_fullest_file", group_maximum(shared, product) - shared
    yield (
        "best_file_coverage",
        group_maximum(measures["file_coverage"].astype(np.float32) * is_first, product),
    )
    yield "files_led", led[product]


def group_maximum(values: Column, group: Indices) -> Column:
    best = np.zeros(group.max(initial=0) + 1, values.dtype)
    np.maximum.at(best, group, values)
    return best[group]


def best_rival(values: Column, file: Indices, product: Indices) -> Column:
    """The file's highest value with any other product."""
    best = group_maximum(values, file)
    leads = product == group_maximum(np.where(values == best, product, 0), file)
    return np.where(leads, group_maximum(np.where(leads, 0, values), file), best)
