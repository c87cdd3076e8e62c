"""The words for units and directions, from data/words.toml."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Literal, get_args

from cadscout.classifiers.core.folding import fold

Axis = Literal["width", "depth", "height", "length", "diameter"]
LONGEST_LETTER = 2
"""A word for an axis that is no longer than this may mean another axis in another language."""


def key(word: str) -> str:
    """The form in which words are listed. Folding would make an "o" of the diameter sign."""
    return fold(word, keep="ø" if len(word) == 1 else "")


class SizeWords:
    def __init__(self) -> None:
        lists = tomllib.loads(files(__package__).joinpath("data", "words.toml").read_text("utf-8"))
        self.units = {key(word): float(mm) for mm, words in lists["units"].items() for word in words.split()}
        self.size, self.neutral, self.trailing, other = (
            frozenset(map(key, " ".join(lists[name].values()).split()))
            for name in ("size", "neutral", "trailing", "other")
        )
        self.other = tuple(sorted(other))
        self._shared: dict[str, Axis] = {}
        self._letters: dict[str, dict[str, Axis]] = {}
        for axis in get_args(Axis):
            for language, words in lists[axis].items():
                for word in map(key, words.split()):
                    is_letter = len(word) <= LONGEST_LETTER and word < "\u2e80" and language != "any"
                    (self._letters.setdefault(language, {}) if is_letter else self._shared)[word] = axis
        self.axes = frozenset(self._shared).union(*self._letters.values())

    def read_axes(self, words: Sequence[str], language: str | None) -> dict[str, Axis]:
        """What each of the words that stand together means, less those that stay ambiguous."""
        if all(word in self._shared for word in words):
            return {word: self._shared[word] for word in words}
        readings: dict[str, dict[str, Axis]] = {}
        for name, letters in self._letters.items():
            known = self._shared | letters
            reading = {word: known[word] for word in words if word in known}
            axes = set(reading.values())
            if "depth" in axes and "width" not in axes:
                reading = {word: "width" if axis == "length" else axis for word, axis in reading.items()}
            if len(reading) == len(set(words)) and axes != {"width", "depth", "length"}:
                readings[name] = reading
        for preferred in ((language or "")[:2].lower(), "en"):
            if preferred in readings:
                return readings[preferred]
        choices = list(readings.values()) or [self._shared]
        return {
            word: choices[0][word]
            for word in words
            if word in choices[0] and all(choice[word] == choices[0][word] for choice in choices)
        }


size_words = cache(SizeWords)
