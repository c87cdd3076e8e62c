"""Word lists that say what a short text announces and what a class name stands for."""

import re
import tomllib
from enum import IntFlag, auto
from functools import lru_cache
from importlib.resources import files
from typing import Any

UNSPACED = "\u2e80-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_HAS_UNSPACED = re.compile(f"[{UNSPACED}]")
_LETTERS = re.compile(r"[23]d|[^\W\d_]+")
# These two find the same in lower-case ASCII text, in half the time.
_ASCII_WORD, _ASCII_LETTERS = re.compile("[a-z0-9]+"), re.compile("[23]d|[a-z]+")
_CLASS_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHORTEST_STEM = 3


class Cue(IntFlag):
    """The sections of cues.toml."""

    DESCRIPTION = auto()
    FEATURES = auto()
    SPECIFICATION = auto()
    DOWNLOAD = auto()
    RELATED = auto()
    REVIEW = auto()
    TERMS = auto()
    COMPANY = auto()
    PURCHASE = auto()
    LISTING = auto()
    STORY = auto()
    SKU = auto()
    MODEL_NUMBER = auto()
    BRAND = auto()
    DESIGNER = auto()
    NAME = auto()


NUMBER_LABELS = int(Cue.SKU | Cue.MODEL_NUMBER)


class Role(IntFlag):
    """The sections of classes.toml."""

    DESCRIPTION = auto()
    PROSE = auto()
    PRODUCT = auto()
    TITLE = auto()
    SPECIFICATION = auto()
    REVIEW = auto()
    RELATED = auto()
    CARD = auto()
    TERMS = auto()
    OVERLAY = auto()
    NAVIGATION = auto()
    FOOTER = auto()
    HEADER = auto()
    HIDDEN = auto()
    TAB = auto()
    BREADCRUMB = auto()
    SKU = auto()
    STORY = auto()


def load_table(name: str) -> dict[str, Any]:
    return tomllib.loads(files("cadscout.pipelines.extract").joinpath("data", name).read_text("utf-8"))


class _Vocabulary:
    def __init__(self, name: str, flags: type[IntFlag]) -> None:
        self.entries: dict[str, int] = {}
        for section, by_language in load_table(name).items():
            flag = int(flags[section.upper()])
            for entry in " ".join(by_language.values()).split():
                self.entries[entry] = self.entries.get(entry, 0) | flag
        self.stems = {entry[:_SHORTEST_STEM] for entry in self.entries if entry.endswith("*")}
        self.phrases: dict[str, list[str]] = {}
        for entry in self.entries:
            if "_" in entry:
                self.phrases.setdefault(entry.partition("_")[0], []).append(entry)
        self.unspaced = [entry for entry in self.entries if _HAS_UNSPACED.match(entry)]
        self.of_word = lru_cache(maxsize=1 << 13)(self._of_word)

    def _of_word(self, word: str) -> int:
        flags = self.entries.get(word, 0)
        if word[:_SHORTEST_STEM] in self.stems:
            for end in range(_SHORTEST_STEM, min(len(word), 20) + 1):
                flags |= self.entries.get(word[:end] + "*", 0)
        elif not word.isascii() and _HAS_UNSPACED.search(word):
            for entry in self.unspaced:
                if entry in word:
                    flags |= self.entries[entry]
        return flags

    def of_words(self, words: list[str]) -> int:
        flags = 0
        for word in words:
            flags |= self.of_word(word)
            if word in self.phrases:
                joined = f"_{'_'.join(words)}_"
                for phrase in self.phrases[word]:
                    if f"_{phrase}_" in joined:
                        flags |= self.entries[phrase]
        return flags


_CUES = _Vocabulary("cues.toml", Cue)
_ROLES = _Vocabulary("classes.toml", Role)


def words(text: str) -> list[str]:
    """Lower-case words; each character of an unspaced script counts as one."""
    return (_ASCII_WORD if text.isascii() else WORD).findall(text.lower())


@lru_cache(maxsize=1 << 14)
def cues(text: str) -> int:
    """The `Cue` flags of a short text."""
    return _CUES.of_words((_ASCII_LETTERS if text.isascii() else _LETTERS).findall(text.lower()))


@lru_cache(maxsize=1 << 13)
def class_words(name: str) -> tuple[tuple[str, ...], int]:
    """The words and `Role` flags of one class or id."""
    found, roles = tuple(map(str.lower, _CLASS_WORD.findall(name))), 0
    for flags in map(_ROLES.of_word, found):
        roles |= flags
    return found, roles
