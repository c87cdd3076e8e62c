"""The text models as plain calls: one text gives one answer, and a list of texts a list."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, overload

from cadscout.classifiers.characters import load_character_model
from cadscout.classifiers.description import Label, load_detector
from cadscout.classifiers.tagger import load_tagger
from cadscout.classifiers.tokens import Span
from cadscout.classifiers.window import load_window
from cadscout.errors import InputError

T = TypeVar("T")
Model = str | Path | None
MAX_CHARACTERS = 1_000_000


@dataclass(slots=True, frozen=True)
class Verdict:
    label: Label
    probability: float


def fault(text: object) -> str | None:
    """Why a text cannot be judged, if it cannot."""
    if not isinstance(text, str):
        return f"expected text, not {type(text).__name__}"
    if len(text) > MAX_CHARACTERS:
        return f"the text is longer than the limit of {MAX_CHARACTERS:,} characters"
    return "the text is empty" if not text or text.isspace() else None


def _answer(texts: str | Iterable[str], judge: Callable[[Sequence[str]], list[T]]) -> T | list[T]:
    is_one = isinstance(texts, str | bytes) or not isinstance(texts, Iterable)
    listed = [texts] if isinstance(texts, str) or is_one else list(texts)
    for number, text in enumerate(listed, 1):
        if cause := fault(text):
            raise InputError(cause if is_one else f"text {number}: {cause}")
    answers = judge(listed)  # type: ignore[arg-type]
    return answers[0] if is_one else answers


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

    return _answer(texts, judge)


@overload
def find_descriptions(texts: str) -> list[Span]: ...  # type: ignore[overload-overlap]
@overload
def find_descriptions(texts: Iterable[str]) -> list[list[Span]]: ...
def find_descriptions(texts: str | Iterable[str]) -> list[Span] | list[list[Span]]:
    """The description parts of text that has run together."""
    return _answer(texts, load_window().spans)


@overload
def find_names(texts: str, model: Model = None, naming: Model = None) -> list[Span]: ...  # type: ignore[overload-overlap]
@overload
def find_names(texts: Iterable[str], model: Model = None, naming: Model = None) -> list[list[Span]]: ...
def find_names(
    texts: str | Iterable[str], model: Model = None, naming: Model = None
) -> list[Span] | list[list[Span]]:
    """The product names. `model` is a file with a tagger, `naming` one with a maker's character model."""
    tagger, style = load_tagger(model), load_character_model(naming) if naming else None
    return _answer(texts, lambda listed: tagger.spans(listed, style))
