"""Measures each pair against its rivals: the file's other products, and the product's other files."""

import numpy as np

from cadscout.pipelines.linking.features import Column
from cadscout.pipelines.linking.shortlist import Indices

_CONTESTED = ("likeness", "usable_likeness", "shared", "coverage")
FILE_HABITS = ("behind_usual_exactness", "behind_own_file", "behind_exact_file")
USUAL_PRIOR = 3
"""So many files with whole names are assumed beside the real ones."""
_TOLERANCE = 1e-4


def rivalry(measures: dict[str, Column], file: Indices, product: Indices) -> dict[str, Column]:
    columns = {
        f"{name}_lead": measures[name] - best_rival(measures[name], file, product) for name in _CONTESTED
    }
    shared, likeness = measures["shared"], measures["likeness"]
    shares_most = shared >= group_maximum(shared, file) - _TOLERANCE
    is_first = likeness >= group_maximum(likeness, file) - _TOLERANCE
    is_whole = measures["coverage"] > 1 - _TOLERANCE
    # Where files mostly carry whole names, a part of one is suspect; where they are terse, it is not.
    weight = is_first / np.bincount(file, is_first)[file]
    usual = {
        name: (weight @ measures[name] + USUAL_PRIOR) / (weight.sum() + USUAL_PRIOR)
        for name in ("coverage", "file_coverage")
    }
    columns |= {f"{name}_over_usual": measures[name] / np.float32(value) for name, value in usual.items()}
    is_exact = (measures["missing_beside_types"] == 0) & (measures["extra_words"] == 0)
    led = np.bincount(product, is_first).astype(np.float32)
    exact_share = (weight @ is_exact + USUAL_PRIOR / 2) / (weight.sum() + USUAL_PRIOR)
    usual_files = np.median(led[led > 0])
    return columns | {
        "behind_usual_exactness": np.float32(exact_share) * ~is_exact,
        "usual_files_led": np.broadcast_to(np.float32(usual_files), len(file)),
        # Where a product has one file, a second one that fits less well is a sibling's.
        "behind_own_file": ~is_exact
        * (group_maximum(likeness, product) > likeness + _TOLERANCE)
        / usual_files,
        "behind_exact_file": (np.bincount(product, is_exact)[product] > 0) & ~is_exact,
        "usual_share": np.broadcast_to(np.float32(usual["coverage"]), len(file)),
        "sharing_as_much": np.bincount(file, shares_most).astype(np.float32)[file],
        "rival_in_full": best_rival(shared * is_whole, file, product) / np.maximum(shared, _TOLERANCE),
        "behind_best_file": group_maximum(likeness, product) - likeness,
        "behind_fullest_file": group_maximum(shared, product) - shared,
        "best_file_coverage": group_maximum(measures["file_coverage"] * is_first, product),
        "files_led": led[product],
    }


def group_maximum(values: Column, group: Indices) -> Column:
    best = np.zeros(group.max(initial=0) + 1, values.dtype)
    np.maximum.at(best, group, values)
    return best[group]


def best_rival(values: Column, file: Indices, product: Indices) -> Column:
    """The file's highest value with any other product."""
    best = group_maximum(values, file)
    leads = product == group_maximum(np.where(values == best, product, 0), file)
    return np.where(leads, group_maximum(np.where(leads, 0, values), file), best)
