"""How a long job shows its progress."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Track(Protocol):
    def __call__(self, steps: Sequence[T], description: str, /) -> Iterable[T]:
        """Yield the steps, and show how many are done."""


def silently(steps: Sequence[T], description: str, /) -> Iterable[T]:
    return steps
