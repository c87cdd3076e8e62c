"""Accuracy and F1 of a classifier that has several labels and may give none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sklearn.metrics import f1_score

from cadscout.classifiers.evaluation.report import Confusion

NO_LABEL = "(none)"


@dataclass(slots=True, frozen=True)
class Score:
    task: str
    model: str
    examples: int
    accuracy: float
    """Giving no label is wrong, unless none is right."""
    f1: float
    """The mean over the labels that occur in the truth."""
    answered: float
    """The share that got a label."""
    precision: float
    """The share of those that got the right one."""


@dataclass(frozen=True)
class Predictions:
    """What a model said of each example, beside the truth. No label is the empty string."""

    task: str
    model: str
    truths: Sequence[str]
    guesses: Sequence[str]

    def score(self) -> Score:
        pairs = list(zip(self.truths, self.guesses, strict=True))
        given = [truth == guess for truth, guess in pairs if guess]
        accuracy = sum(truth == guess for truth, guess in pairs) / len(pairs)
        f1 = f1_score(
            self.truths, self.guesses, labels=sorted({*self.truths}), average="macro", zero_division=0
        )
        figures = accuracy, float(f1), len(given) / len(pairs), sum(given) / max(1, len(given))
        accuracy, f1, answered, precision = (round(figure, 3) for figure in figures)
        return Score(self.task, self.model, len(pairs), accuracy, f1, answered, precision)

    def confusion(self) -> Confusion:
        counts = Counter(zip(self.truths, self.guesses, strict=True))
        labels = sorted({*self.truths, *self.guesses}, key=lambda label: (not label, label))
        rows = [[counts[truth, guess] for guess in labels] for truth in labels]
        return Confusion(f"{self.task}: {self.model}", [label or NO_LABEL for label in labels], rows)
