"""A model's answers on held-out data, and the figures and charts that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cadscout.classifiers.core.tokens import Floats
from cadscout.classifiers.evaluation.report import Confusion, Curves, Section, Table

CURVE_POINTS = 80
CALIBRATION_EDGES = (0.1, 0.3, 0.5, 0.7, 0.9)
MEASURES = ("precision", "recall", "accuracy", "f1")


@dataclass(slots=True, frozen=True)
class Figures:
    task: str
    model: str
    examples: int
    precision: float
    recall: float
    accuracy: float
    f1: float
    published: dict[str, float] | None = None
    """The paper's figures for this model, on its own data."""


@dataclass(frozen=True)
class Trial:
    model: str
    right: NDArray[np.bool_]
    probabilities: Floats
    threshold: float = 0.5
    published: tuple[float, float, float, float] | None = None

    def confusion(self) -> list[list[int]]:
        cells = 2 * ~self.right + (self.probabilities < self.threshold)
        counts: list[list[int]] = np.bincount(cells, minlength=4).reshape(2, 2).tolist()
        return counts

    def figures(self, task: str) -> Figures:
        (hits, misses), (strays, rejects) = self.confusion()
        count = len(self.right)
        pairs = [(hits, hits + strays), (hits, hits + misses), (hits + rejects, count)]
        precision, recall, accuracy, f1 = (
            round(part / max(whole, 1), 3) for part, whole in [*pairs, (2 * hits, 2 * hits + strays + misses)]
        )
        published = dict(zip(MEASURES, self.published, strict=True)) if self.published else None
        return Figures(task, self.model, count, precision, recall, accuracy, f1, published)

    def precision_by_recall(self) -> list[tuple[float, float]]:
        ranks = np.flatnonzero(self.right[np.argsort(-self.probabilities, kind="stable")]) + 1
        found = np.unique(np.linspace(1, len(ranks), CURVE_POINTS).astype(int)).tolist() if len(ranks) else []
        return [(hits / len(ranks), hits / int(ranks[hits - 1])) for hits in found]

    def calibration(self) -> list[tuple[float, float]]:
        bins = np.digitize(self.probabilities, CALIBRATION_EDGES)
        members = [bins == number for number in np.unique(bins)]
        return [(float(self.probabilities[own].mean()), float(self.right[own].mean())) for own in members]


@dataclass(frozen=True)
class ModelComparison:
    """Several models on one task."""

    task: str
    title: str
    text: str
    labels: tuple[str, str]
    trials: Sequence[Trial]
    tables: Sequence[Table] = field(default_factory=list)
    charts: bool = True

    def figures(self) -> list[Figures]:
        return [trial.figures(self.task) for trial in self.trials]

    def section(self) -> Section:
        published = any(trial.published for trial in self.trials)
        columns = ["Model", "Examples", "Precision", "Recall", "Accuracy", "F1"]
        columns += [f"Paper's {name}" for name in ("precision", "recall", "accuracy", "F1") if published]
        rows = [
            [own.model, own.examples, own.precision, own.recall, own.accuracy, own.f1]
            + [(own.published or {}).get(measure) for measure in MEASURES if published]
            for own in self.figures()
        ]
        charts = self._charts() if self.charts else []
        return Section(self.title, self.text, [Table("Figures", columns, rows), *charts, *self.tables])

    def _charts(self) -> list[Curves | Confusion]:
        ranked = {trial.model: trial.precision_by_recall() for trial in self.trials}
        calibrated = {trial.model: trial.calibration() for trial in self.trials}
        return [
            Curves("Precision and recall", "recall", "precision", ranked),
            Curves("Calibration", "probability given", "share that was right", calibrated, diagonal=True),
            *(Confusion(trial.model, self.labels, trial.confusion()) for trial in self.trials),
        ]
