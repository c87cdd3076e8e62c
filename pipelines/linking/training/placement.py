"""Trains the model that weighs where a file hangs against what it is called."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from cadscout.classifiers.core.trees import Trees
from cadscout.pipelines.linking.features import Column
from cadscout.pipelines.linking.matching import LINKED_FROM
from cadscout.pipelines.linking.offers import gather_offers
from cadscout.pipelines.linking.placement import PLACEMENT_WEIGHTS
from cadscout.pipelines.linking.site import hear_witnesses
from cadscout.pipelines.linking.training.catalogues import made_up_catalogues, real_catalogues
from cadscout.pipelines.linking.training.made_sites import SiteMaker
from cadscout.pipelines.linking.training.sites import LabelledSite, real_sites, varied
from cadscout.pipelines.linking.witnesses import DIRECTIONS, Grounds

MADE_SITES = 3000
VARIATIONS = 6
REAL_WEIGHT = 10
"""Of a real site and of each of its variations, beside 1 for a made one."""
FOLDS = 4
BINS = (0.1, 0.5, 0.75, 0.9)
SETTINGS = {
    "num_iterations": 200,
    "learning_rate": 0.15,
    "feature_fraction": 0.6,
    "lambda_l2": 1,
    "min_sum_hessian_in_leaf": 0.5,
}


@dataclass(slots=True)
class _SiteExample:
    source: str
    rows: Column
    labels: Column
    weight: float
    links: int
    """All right links, with those that no witness speaks for."""


def train_placement(data: Path, out: Path) -> dict[str, float]:
    """Write weights fitted on all sites. Each figure is of sites whose source the model had not seen."""
    sites = list(real_sites(data))
    real = [_example(site, REAL_WEIGHT) for site in sites]
    versions = [_example(varied(site, seed), REAL_WEIGHT) for site in sites for seed in range(VARIATIONS)]
    made = [_example(site, 1) for site in _made_sites(data)]
    examples = [example for example in (*real, *versions, *made) if len(example.labels)]
    figures = {}
    for held in real:
        model = _fit([example for example in examples if example.source != held.source])
        figures[f"f1_{held.source}"] = _f1(held, model.probabilities(held.rows))
    sources = sorted({example.source for example in made})
    scored = []
    for fold in (set(sources[at::FOLDS]) for at in range(FOLDS)):
        model = _fit([example for example in examples if example.source not in fold])
        scored += [(one, model.probabilities(one.rows)) for one in examples if one.source in fold]
    figures["f1_made"] = fmean(_f1(*pair) for pair in scored if pair[0].links)
    out.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(out / PLACEMENT_WEIGHTS, allow_pickle=False, **_fit(examples).arrays("placement"))
    return {name: round(value, 3) for name, value in (figures | _calibration(scored)).items()}


def _made_sites(data: Path) -> list[LabelledSite]:
    """Half of them around real catalogues."""
    real, made_up = real_catalogues(data), list(made_up_catalogues(data, 60))
    for number, catalogue in enumerate(made_up):
        catalogue.name = f"made up {number}"
    groups = [[catalogue for catalogue in group if catalogue.products] for group in (real, made_up or real)]
    return [
        SiteMaker(groups[seed % 2][seed // 2 % len(groups[seed % 2])], seed).make()
        for seed in range(MADE_SITES)
    ]


def _example(site: LabelledSite, weight: float) -> _SiteExample:
    [witnesses] = hear_witnesses(site.found, {}, gather_offers(site.downloads, site.files))
    rows, labels = [], []
    for case in witnesses.cases:
        for member, candidates in zip(case.offer.members, witnesses.candidates(case), strict=True):
            for candidate in candidates:
                pair = site.found[candidate.product].product.id, case.offer.file.url, member.path
                if pair in site.right or pair not in site.optional:
                    rows.append(candidate.grounds)
                    labels.append(pair in site.right)
    table = np.array(rows, np.float32).reshape(-1, len(Grounds._fields))
    return _SiteExample(site.source, table, np.array(labels, bool), weight, len(site.right))


def _weights(example: _SiteExample) -> Column:
    """A large site counts more than a small one, but not by its size."""
    return np.full(len(example.labels), example.weight / np.sqrt(max(len(example.labels), 4)))


def _fit(examples: Sequence[_SiteExample]) -> Trees:
    return Trees.fit(
        np.vstack([example.rows for example in examples]),
        np.concatenate([example.labels for example in examples]).astype(np.float32),
        np.concatenate([_weights(example) for example in examples]),
        monotone_constraints=DIRECTIONS,
        **SETTINGS,
    )


def _f1(example: _SiteExample, probabilities: Column) -> float:
    linked = probabilities >= LINKED_FROM
    return float(2 * (linked & example.labels).sum() / max(1, linked.sum() + example.links))


def _calibration(scored: Sequence[tuple[_SiteExample, Column]]) -> dict[str, float]:
    """For each band of confidence, its mean and the share of its links that are right."""
    said = np.concatenate([probabilities for _, probabilities in scored])
    right = np.concatenate([example.labels for example, _ in scored])
    weights = np.concatenate([_weights(example) for example, _ in scored])
    figures = {}
    for band, least in enumerate(BINS, 1):
        if (within := np.digitize(said, BINS) == band).any():
            figures[f"said_from_{least}"] = float(np.average(said[within], weights=weights[within]))
            figures[f"right_from_{least}"] = float(np.average(right[within], weights=weights[within]))
    return figures
