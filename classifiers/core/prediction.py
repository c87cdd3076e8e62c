"""What the classifiers' plain calls share: one text gives one answer, and a list of texts a list."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from cadscout.errors import InputError

T = TypeVar("T")
MAX_CHARACTERS = 1_000_000


@dataclass(slots=True, frozen=True)
class Guess:
    label: str | None
    """None where the classifier is not sure enough of any."""
    probability: float
    """Of the label; without one, of the likeliest label that was not given."""


def fault(text: object) -> str | None:
    """Why a text cannot be judged, if it cannot."""
    if not isinstance(text, str):
        return f"expected text, not {type(text).__name__}"
    if len(text) > MAX_CHARACTERS:
        return f"the text is longer than the limit of {MAX_CHARACTERS:,} characters"
    return "the text is empty" if not text or text.isspace() else None


def answer(given: object, judge: Callable[[list[Any]], list[T]], sound: tuple[type, ...] = ()) -> T | list[T]:
    """Judge one text, or each of several. A text with a `fault` is refused.

    Instances of the types in `sound` are not checked.
    """
    several = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else None
    for number, text in enumerate([given] if several is None else several, 1):
        if not isinstance(text, sound) and (cause := fault(text)):
            raise InputError(cause if several is None else f"text {number}: {cause}")
    return judge([given])[0] if several is None else judge(several)
