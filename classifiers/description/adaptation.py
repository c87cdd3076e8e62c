"""Adapts a trained description detector to newly labelled snippets, and tests whether that helped."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from cadscout.classifiers.core.offsets import fit_shifts
from cadscout.classifiers.core.tokens import Floats, Tokens, logit
from cadscout.classifiers.description.detector import Detector
from cadscout.classifiers.description.scorers import cues
from cadscout.errors import InputError

FEWEST_SNIPPETS = 20
ASIDE_SHARE = 0.3
CUE_SPREAD = 0.7
"""The prior's standard deviation for one cue's weight, in log odds."""
READ_CHARACTERS = 1_000
STEADY_PER_SNIPPET = 5


@dataclass(slots=True)
class Adaptation:
    """How the model did before and after adapting, on the snippets that were set aside."""

    learned_from: int
    set_aside: int
    accuracy_before: float
    accuracy_after: float
    log_loss_before: float
    log_loss_after: float
    kept: bool
    """The loss fell by more than its standard error, and the accuracy did not fall."""


def adapt(
    detector: Detector, snippets: Mapping[str, bool], steady: Iterable[str] = ()
) -> tuple[Detector, Adaptation]:
    """`snippets` says of each text whether it is a description. `steady` texts are to keep their scores.

    Without those, a run of rejections would teach that "the" and "with" speak against a description.
    """
    if "cues" not in detector.arrays:
        raise InputError(f"a {detector.kind} model cannot be adapted; only the default kind can")
    if len(snippets) < FEWEST_SNIPPETS:
        raise InputError(
            f"adapting takes at least {FEWEST_SNIPPETS} decided snippets; there are {len(snippets)}"
        )
    # The order is by a hash of the text, so that a snippet stays aside as more are decided.
    texts = sorted(snippets, key=_shuffled)
    others = sorted(set(steady) - snippets.keys(), key=_shuffled)[: STEADY_PER_SNIPPET * len(texts)]
    labels, aside = np.array([snippets[text] for text in texts]), round(ASIDE_SHARE * len(texts))
    texts, others = ([text[:READ_CHARACTERS] for text in some] for some in (texts, others))
    adapted = _fitted(detector, texts[aside:] + others, [*labels[aside:], *detector.probabilities(others)])

    chances = (model.probabilities(texts[:aside]) for model in (detector, adapted))
    before, after = (np.where(labels[:aside], chance, 1 - chance).clip(1e-4) for chance in chances)
    gains = np.log(after / before)
    is_better = gains.mean() > gains.std(ddof=1) / np.sqrt(aside) and _accuracy(after) >= _accuracy(before)
    return adapted, Adaptation(
        learned_from=len(texts) - aside,
        set_aside=aside,
        accuracy_before=_accuracy(before),
        accuracy_after=_accuracy(after),
        log_loss_before=_loss(before),
        log_loss_after=_loss(after),
        kept=bool(is_better),
    )


def _shuffled(text: str) -> bytes:
    return blake2b(text.encode()).digest()


def _fitted(detector: Detector, texts: list[str], labels: list[float]) -> Detector:
    """Only the weights of words and pairs that occur are changed. All else that it knew stays."""
    tokens = Tokens(texts)
    hashed = cues(tokens)
    cases = np.broadcast_to(tokens.owners, hashed.shape).ravel()
    used, features = np.unique(hashed.ravel(), return_inverse=True)
    values = CUE_SPREAD / np.sqrt(tokens.counts[cases] + 1)
    shifts = fit_shifts(cases, features, values, logit(detector.probabilities(texts)), labels)
    weights = detector.arrays["cues"].copy()
    weights[used] += CUE_SPREAD * shifts / detector.slope
    return Detector(detector.kind, detector.arrays | {"cues": weights})


def _accuracy(chances: Floats) -> float:
    """The share of right answers, given the probability that the model gave to each true label."""
    return round(float((chances > 0.5).mean()), 3)


def _loss(chances: Floats) -> float:
    return round(float(-np.log(chances).mean()), 3)
