"""Trains the model that says whether a file name names a product."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from cadscout.classifiers.core.trees import Trees
from cadscout.pipelines.linking.features import Column
from cadscout.pipelines.linking.matching import LINKED_FROM, SURE_FROM, WEIGHTS, Pairs
from cadscout.pipelines.linking.training.catalogues import (
    Catalogue,
    excerpts,
    generic_words,
    made_up_catalogues,
    real_catalogues,
)

MADE_UP = 360
MADE_UP_WEIGHT = 0.05
"""Of a made-up catalogue, beside 1 for a real one."""
EXCERPTS = 12
EXCERPT_WEIGHT = 0.1
SETTINGS = {
    "num_iterations": 150,
    "learning_rate": 0.1,
    "feature_fraction": 0.35,
    "lambda_l2": 30,
    "min_sum_hessian_in_leaf": 10,
}
# With so few catalogues, common sense about directions keeps the trees from learning their quirks.
_RISING = (
    "coverage",
    "likeness",
    "_lead",
    "shared",
    "_letters",
    "leading_code",
    "over_usual",
    "bare_series",
    "longest_number",
    "leading_share",
    "in_order",
    "last_found",
    "whole_codes",
    "usual_leftovers",
)
_FALLING = ("missing", "extra", "clash", "cut_in", "behind", "rival_in_full")


@dataclass(slots=True)
class _Example:
    catalogue: Catalogue
    pairs: Pairs
    labels: Column
    weights: Column


def train_names(data: Path, out: Path) -> dict[str, float]:
    """Write weights fitted on all catalogues to the folder `out`. The figures leave one out at a time."""
    catalogues, generic = real_catalogues(data), generic_words(data)
    real = [_example(catalogue, generic, 1) for catalogue in catalogues]
    made_up = [catalogue for catalogue in made_up_catalogues(data, MADE_UP) if catalogue.products]
    examples = [
        *real,
        *(_example(catalogue, generic, MADE_UP_WEIGHT) for catalogue in made_up),
        *(
            _example(part, generic, EXCERPT_WEIGHT)
            for whole in catalogues
            for part in excerpts(whole, EXCERPTS)
        ),
        *(_example(part, generic, EXCERPT_WEIGHT) for whole in made_up for part in excerpts(whole, 2)),
    ]
    figures = []
    for held in real:
        # Two catalogues of one maker share files, so they are left out together.
        kin = {other.name for other in catalogues if set(other.paths) & set(held.catalogue.paths)}
        figures.append(
            _figures(held, _fit([example for example in examples if example.catalogue.name not in kin]))
        )
    out.mkdir(parents=True, exist_ok=True)
    words = np.frombuffer(" ".join(sorted(generic)).encode(), np.uint8)
    np.savez_compressed(out / WEIGHTS, allow_pickle=False, generic=words, **_fit(examples).arrays("names"))
    names = dict.fromkeys(name for row in figures for name in row)
    return {name: round(fmean(row[name] for row in figures if name in row), 3) for name in names}


def _example(catalogue: Catalogue, generic: frozenset[str], weight: float) -> _Example:
    pairs = Pairs.of(catalogue.products, catalogue.paths, generic)
    comparison = pairs.comparison
    right = {(product, comparison.row_of_path[path]) for product, path in catalogue.links}
    product = comparison.products[comparison.name]
    labels = np.array(
        [pair in right for pair in zip(product.tolist(), comparison.file.tolist(), strict=True)]
    )
    # A right product is named by its closest name or number; its others teach nothing.
    shared = pairs.columns.get("shared", np.zeros(0)) * pairs.columns.get("coverage", 0)
    _, group = np.unique(comparison.file * len(catalogue.products) + product, return_inverse=True)
    best = np.zeros(len(group), np.float32)
    np.maximum.at(best, group, shared)
    counts = ~labels.astype(bool) | (shared >= best[group])
    return _Example(catalogue, pairs, labels, counts * weight * 200 / max(20, len(right)))


def _fit(examples: list[_Example]) -> Trees:
    examples = [example for example in examples if len(example.labels)]
    directions = [
        -1
        if any(part in name for part in _FALLING)
        else int(name.endswith(_RISING) and not name.startswith("best"))
        for name in examples[0].pairs.columns
    ]
    return Trees.fit(
        np.vstack([example.pairs.table() for example in examples]),
        np.concatenate([example.labels for example in examples]).astype(np.float32),
        np.concatenate([example.weights for example in examples]),
        monotone_constraints=directions,
        **SETTINGS,
    )


def _figures(example: _Example, model: Trees) -> dict[str, float]:
    matches = example.pairs.scored(model, LINKED_FROM).matches()
    found = {(match.product, path): match.confidence for path, row in enumerate(matches) for match in row}
    right, sure = (
        example.catalogue.links,
        {pair for pair, confidence in found.items() if confidence >= SURE_FROM},
    )
    hits = len(right & found.keys())
    figures = {
        "f1": 2 * hits / (len(right) + len(found)),
        "recall": hits / len(right),
        "confident_recall": len(sure & right) / len(right),
    }
    if found:
        figures |= {"precision": hits / len(found), "mean_confidence": fmean(found.values())}
    return figures | ({"confident_precision": len(sure & right) / len(sure)} if sure else {})
