"""Remembers what a text model made of a text, since the pages of a site repeat one another."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

Result = TypeVar("Result")
MOST_TEXTS = 20_000


class Memo(Generic[Result]):
    """Like `lru_cache` for a function of many texts. A text's result must not depend on the other texts."""

    def __init__(self, judge: Callable[[list[str]], Iterable[Result]]) -> None:
        self._judge = judge
        self._known: dict[str, Result] = {}

    def __call__(self, texts: Sequence[str]) -> list[Result]:
        # Another thread may start afresh meanwhile, so this call keeps to one dictionary.
        known = self._known = self._known if len(self._known) < MOST_TEXTS else {}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._judge(new), strict=True))
        return [known[text] for text in texts]
