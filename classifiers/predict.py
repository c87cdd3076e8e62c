"""The text models as plain calls."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload

from cadscout.classifiers.core.prediction import answer
from cadscout.classifiers.core.tokens import Span
from cadscout.classifiers.description.detector import Label, load_detector
from cadscout.classifiers.description.window import load_window
from cadscout.classifiers.names.characters import load_character_model
from cadscout.classifiers.names.tagger import load_tagger

Model = str | Path | None


@dataclass(slots=True, frozen=True)
class Verdict:
    label: Label
    probability: float


@overload
def classify_description(texts: str, model: Model = None) -> Verdict: ...  # type: ignore[overload-overlap]
@overload
def classify_description(texts: Iterable[str], model: Model = None) -> list[Verdict]: ...
def classify_description(texts: str | Iterable[str], model: Model = None) -> Verdict | list[Verdict]:
    """Is it a product description? `model` is the name of a shipped model, or a file."""
    detector = load_detector(model)

    def judge(listed: Sequence[str]) -> list[Verdict]:
        probabilities = detector.probabilities(listed).astype(float).round(4).tolist()
        return [Verdict(detector.label(probability), probability) for probability in probabilities]

    return answer(texts, judge)


@overload
def find_descriptions(texts: str) -> list[Span]: ...  # type: ignore[overload-overlap]
@overload
def find_descriptions(texts: Iterable[str]) -> list[list[Span]]: ...
def find_descriptions(texts: str | Iterable[str]) -> list[Span] | list[list[Span]]:
    """The description parts of text that has run together."""
    return answer(texts, load_window().spans)


@overload
def find_names(texts: str, model: Model = None, naming: Model = None) -> list[Span]: ...  # type: ignore[overload-overlap]
@overload
def find_names(texts: Iterable[str], model: Model = None, naming: Model = None) -> list[list[Span]]: ...
def find_names(
    texts: str | Iterable[str], model: Model = None, naming: Model = None
) -> list[Span] | list[list[Span]]:
    """The product names. `model` is a file with a tagger, `naming` one with a maker's character model."""
    tagger, style = load_tagger(model), load_character_model(naming) if naming else None
    return answer(texts, lambda listed: tagger.spans(listed, style))
