"""Fits the scores of settling one after another, by logistic regression with constrained signs."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from cadscout.classifiers.description.detector import Detector
from cadscout.errors import InputError
from cadscout.pipelines.extract.steps import load_models
from cadscout.pipelines.extract.training.fitting import fold_file
from cadscout.pipelines.extract.training.mirrors import WRITTEN, training_sites, weight_of
from cadscout.pipelines.settle.columns import Reals, expit
from cadscout.pipelines.settle.rescoring import Rescorer
from cadscout.pipelines.settle.scores import BIAS, WEIGHTS, Evidence, SiteScores
from cadscout.pipelines.settle.survey import Survey
from cadscout.pipelines.settle.training.figures import mean_figures, site_figures
from cadscout.pipelines.settle.training.sites import KnownPage, read_site
from cadscout.pipelines.settle.training.targets import TARGETS
from cadscout.pipelines.settle.training.variation import varied

COPIES = 48
REAL_WEIGHT = 12
"""A site as it is counts as much as so many of its copies."""
FEWEST_ROWS = 10
PENALTY = 2e-3
"""Draws the weights towards those that leave a page's own score as it is."""
FROM_REAL_SITES = {"sentences", "names_first", "names_second"}
"""Written sites are no sample for these: they have more standing text than real ones, and tidier links."""
OWN = "own_score"
RISING = {
    *(OWN, "is_link_text", "place_of_names", "place_of_numbers", "like_by_place", "wording"),
    *("filed_under_products", "has_own_files", "site_is_doubted"),
    *(f"like_by_{trait}" for trait in ("address", "template", "labels")),
}
"""These features may only raise a score. All others may only lower it."""


class _UntrainedError(Exception):
    """Stops settling at the first score that has no weights yet, and carries that score's features."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence


class _Learning(SiteScores):
    def __call__(self, score: str, evidence: Evidence) -> Reals:
        if score not in self.weights:
            raise _UntrainedError(evidence)
        return super().__call__(score, evidence)


@dataclass(slots=True)
class _Case:
    site: str
    pages: list[KnownPage]
    survey: Survey
    weight: float


def train(data: Path, out: Path, detector: Detector, work: Path) -> dict[str, float]:
    """Write the weights into the folder `out`, and give the figures of leaving out each real site.

    `work` holds the page models without each fold of sites, and gets the scores without each site.
    """
    folders = training_sites(data)
    if missing := [site for site in folders if not fold_file(work, site).exists()]:
        raise InputError(
            f"settling needs page models that have not seen {missing[0]}, and {work} has none; "
            "add `--part pages`, or give the `--work` folder of an earlier run"
        )
    sites = {
        site: read_site(folder, site, detector, load_models(fold_file(work, site)))
        for site, folder in folders.items()
    }
    fitted = fit(sites, folders)
    out.mkdir(parents=True, exist_ok=True)
    fitted[None].save(out / WEIGHTS.name)
    for site in sites:
        fitted[site].save(work / f"settling-{site}.json")
    return mean_figures(
        [site_figures(pages, fitted[site]) for site, pages in sites.items() if folders[site] != WRITTEN]
    )


def fit(sites: dict[str, list[KnownPage]], folders: dict[str, Path]) -> dict[str | None, SiteScores]:
    """The scores without each site, and under None those from all sites."""
    chance, cases = random.Random(0), []
    for site, real in sites.items():
        for number, pages in enumerate([real, *(varied(real, chance) for _ in range(COPIES))]):
            if len(pages) > 1:
                weight = weight_of(folders[site]) * (1 if number else REAL_WEIGHT)
                cases.append(_Case(site, pages, Survey((p.stored for p in pages), {}), weight))
    fitted: dict[str | None, SiteScores] = {site: SiteScores({}) for site in (None, *sites)}
    for score in TARGETS:
        own = [case for case in cases if score not in FROM_REAL_SITES or folders[case.site] != WRITTEN]
        features, rows, labels, weights, owners = _examples(own, _Learning(fitted[None].weights), score)
        for left_out, scores in fitted.items():
            seen = np.flatnonzero(owners != left_out)
            scores.weights[score] = fit_weights(features, rows[seen], labels[seen], weights[seen])
    return fitted


def _examples(
    cases: list[_Case], scores: SiteScores, score: str
) -> tuple[list[str], Reals, Reals, Reals, Any]:
    """The features' names, and each row's values, label, weight and site. All sites weigh about the same."""
    tables, owners, features = [], [], []
    for case in cases:
        try:
            Rescorer(case.survey, None, scores)
        except _UntrainedError as stop:
            labels, weights = np.array(list(TARGETS[score](case.pages, case.survey)), float).reshape(-1, 2).T
            weights *= case.weight / max(int(np.count_nonzero(weights)), FEWEST_ROWS)
            features = list(stop.evidence)
            tables.append(np.column_stack([*stop.evidence.values(), labels, weights])[weights > 0])
            owners += [case.site] * len(tables[-1])
    *columns, labels, weights = np.concatenate(tables).T
    return features, np.column_stack(columns), labels, weights, np.array(owners, object)


def fit_weights(features: list[str], rows: Reals, labels: Reals, weights: Reals) -> dict[str, float]:
    rows, weights = np.column_stack([np.ones(len(rows)), rows]), weights / max(weights.sum(), 1e-9)
    neutral = np.array([0.0, *(name == OWN for name in features)])

    def loss(trial: Reals) -> tuple[float, Reals]:
        scores, distance = rows @ trial, trial - neutral
        value = weights @ (np.logaddexp(0, scores) - labels * scores) + PENALTY * distance @ distance / 2
        return float(value), (weights * (expit(scores) - labels)) @ rows + PENALTY * distance

    bounds = [(None, None), *((0, None) if name in RISING else (None, 0) for name in features)]
    best = minimize(loss, neutral, jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip([BIAS, *features], (best.round(3) + 0.0).tolist(), strict=True))
