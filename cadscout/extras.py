"""Optional extras: one clear line when the one that a feature needs is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from cadscout.errors import CadscoutError


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Put it around the imports that the extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise CadscoutError(
            f"{feature} needs {(error.name or extra).partition('.')[0]}, which is not installed;"
            f" run `pip install '.[{extra}]'` in cadscout's folder"
        ) from error
