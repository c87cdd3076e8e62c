"""A progress bar on standard error, for jobs that take a `Track`."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def track(steps: Sequence[T], description: str, /) -> Iterable[T]:
    """In a log, where a bar cannot move, one line for each stage."""
    if not sys.stderr.isatty():
        print(f"{description}: {len(steps):,} steps", file=sys.stderr)
        return steps
    from rich.console import Console
    from rich.progress import track as with_bar

    return with_bar(steps, description, console=Console(stderr=True))
