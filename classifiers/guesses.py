"""What a classifier with several labels says of one text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from cadscout.errors import InputError


@dataclass(slots=True, frozen=True)
class Guess:
    label: str | None
    """None where the classifier is not sure enough of any."""
    probability: float
    """Of the label; without one, of the likeliest label that was not given."""


def guess(
    given: object, classify: Callable[[list[Any]], list[Guess]], kinds: tuple[type, ...]
) -> Guess | list[Guess]:
    """One guess for one thing of `kinds`, and a list for several."""
    several = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else None
    for one in [given] if several is None else several:
        if not isinstance(one, kinds):
            raise InputError(f"expected text, not {type(one).__name__}")
    return classify([given])[0] if several is None else classify(several)
