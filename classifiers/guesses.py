"""What a classifier with several labels says of one text."""

from dataclasses import dataclass


@dataclass(slots=True, frozen=True)
class Guess:
    label: str | None
    """None where the classifier is not sure enough of any."""
    probability: float
    """Of the label; without one, of the likeliest label that was not given."""
