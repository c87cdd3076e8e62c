"""Turns the names of products and the paths of files into rows of word numbers."""

import re
from array import array
from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from cadscout.pipelines.cad.name_words import (
    GLUE,
    plain_word,
    singular,
    without_extension,
    without_umlaut_spelling,
    words_of,
)
from cadscout.pipelines.linking.translation import Translator, in_english, is_type

MAX_WORDS = 24
MAX_COMPOUND = 60
MIN_PIECE = 3
MIN_GROUPED = 6
MIN_MODEL_DIGITS = 5
FINISH_DIGITS = (4, 3, 2)
_GROUPED = re.compile(r"(?<![0-9])[0-9]++(?:[ ./-][0-9]++(?![dD]))+")
_DOTTED = re.compile(r"(?<![0-9.])[0-9]+(?:\.[0-9]+)+")
_LETTERS = re.compile(r"(?<![A-Za-z])[A-Za-z](?:[ _-][A-Za-z])+(?![A-Za-z])")
GLUED, IN_FOLDER = 1, 2
_FLAG_BITS = 2

Ints = NDArray[np.int32]


@dataclass(slots=True)
class Rows:
    """One text a row. Word 0 pads."""

    words: Ints
    glued: NDArray[np.bool_]
    """The word is written as one with the word before."""
    in_folder: NDArray[np.bool_]

    @classmethod
    def of(cls, texts: Collection[bytes]) -> "Rows":
        """From what `NameVocabulary` gives."""
        lengths = np.fromiter(map(len, texts), np.int32, len(texts)) // np.int32().itemsize
        codes = np.zeros((len(texts), max(2, lengths.max(initial=0))), np.int32)
        codes[np.arange(codes.shape[1]) < lengths[:, None]] = np.frombuffer(b"".join(texts), np.int32)
        return cls(codes >> _FLAG_BITS, codes & GLUED > 0, codes & IN_FOLDER > 0)

    def take(self, rows: NDArray[np.intp]) -> "Rows":
        """Those rows, no wider than they need."""
        words = self.words[rows]
        width = max(2, int(words.any(axis=0).sum()))
        return Rows(words[:, :width], self.glued[rows, :width], self.in_folder[rows, :width])


class NameVocabulary:
    """The products' own spelling leads: a file's words are split, and respelt, to meet it."""

    def __init__(self, names: Collection[str], paths: Iterable[str]) -> None:
        self.words = [""]
        self.numbers = {"": 0}
        self._readings: dict[str, tuple[int, ...]] = {}
        self._folders: dict[str, list[int]] = {}
        cut = [words_of(name) for name in names]
        self._known = {singular(word) for words in cut for word in words if word.isalpha()}
        pairs = {pair for words in cut for pair in pairwise(words)}
        file_words: set[str] = set()
        file_runs: set[str] = set()
        for _, stem in map(_split, paths):
            file_words.update(words := words_of(stem))
            file_runs.update(_GROUPED.findall(stem))
            pairs.update(pairwise(words))
        self._translator = Translator(cut, self._known, set(filter(str.isalpha, file_words)))
        self._respelt = {without_umlaut_spelling(word): word for word in sorted(self._known)}
        # "Toolboard" is two words if anyone writes "Tool Board".
        joined = (
            (singular(first + second), (first, second))
            for first, second in sorted(p for p in pairs if p[0].isalpha() and p[1].isalpha())
        )
        self._halves = {
            whole: halves for whole, halves in joined if len(whole) > max(MIN_PIECE, *map(len, halves))
        }
        numbers = {word for words in cut for word in words if word.isdigit()}
        self._groups = _grouped_numbers(
            names, file_runs, numbers, set(filter(str.isdigit, file_words)) - numbers
        )

    def name(self, text: str) -> bytes:
        """Word numbers, shifted to make room for flags. Bytes take a third of the memory of a tuple."""
        return array("i", self._codes(words_of(text))[:MAX_WORDS]).tobytes()

    def path(self, path: str) -> bytes:
        """The words of its folders that the file name lacks, then those of the file name."""
        folder, stem = _split(path)
        codes = self._codes(self._file_words(stem))[:MAX_WORDS]
        if folder not in self._folders:
            parts = [self._codes(self._file_words(without_extension(part))) for part in folder.split("/")]
            self._folders[folder] = list(dict.fromkeys(code | IN_FOLDER for part in parts for code in part))
        own = {code >> _FLAG_BITS for code in codes}
        lacking = [code for code in self._folders[folder] if code >> _FLAG_BITS not in own]
        return array("i", (lacking + codes)[-MAX_WORDS:]).tobytes()

    def _file_words(self, text: str) -> list[str]:
        # The letters of "A.I. Chair" may stand apart in "a-i-chair".
        text = _LETTERS.sub(lambda found: self._joined(found[0]), text)
        return self._translator.respell(words_of(text))

    def _joined(self, letters: str) -> str:
        return letters[::2] if letters[::2].lower() in self._known else letters

    def _codes(self, words: list[str]) -> list[int]:
        codes: list[int] = []
        glued = False
        for word in words:
            if word == GLUE:
                glued = True
                continue
            reading = self._readings.get(word) or self._learn(word)
            codes += reading
            if glued:
                codes[-len(reading)] |= GLUED
                glued = False
        return codes

    def _learn(self, word: str) -> tuple[int, ...]:
        for part in (parts := self._read(word)):
            if part not in self.numbers:
                self.numbers[part] = len(self.words)
                self.words.append(part)
        self._readings[word] = tuple(self.numbers[part] << _FLAG_BITS for part in parts)
        return self._readings[word]

    def _read(self, word: str) -> tuple[str, ...]:
        if not word.isalpha():
            return self._groups.get(word, (word,))
        base = singular(word)
        if english := in_english(word):
            return tuple(part for whole in english for part in self._halves.get(whole, (whole,)))
        if halves := self._halves.get(base):
            return (*self._read(halves[0]), *self._read(halves[1]))
        if base in self._known:
            return (base,)
        if respelt := self._respelt.get(without_umlaut_spelling(base)):
            return self._read(respelt)
        pieces = self._pieces(word) if 2 * MIN_PIECE <= len(word) <= MAX_COMPOUND else None
        if not pieces or len(pieces) == 1:
            return (base,)
        return tuple(part for piece in self._translator.respell(pieces) for part in self._read(piece))

    def _pieces(self, word: str) -> list[str] | None:
        """The fewest known words that spell "aeroloungechair"."""
        best: dict[int, list[str]] = {0: []}
        for start in range(len(word)):
            for end in range(start + MIN_PIECE, len(word) + 1) if start in best else ():
                piece = word[start:end]
                is_known = singular(piece) in self._known or (len(piece) > MIN_PIECE and is_type(piece))
                if is_known and (end not in best or len(best[start]) + 1 < len(best[end])):
                    best[end] = [*best[start], piece]
        return best.get(len(word))


def _grouped_numbers(
    names: Collection[str], file_runs: Set[str], known: Set[str], new: Set[str]
) -> dict[str, tuple[str, ...]]:
    """The numbers that are several. `known` are those of the names, and `new` those that only files have."""
    groups: dict[str, tuple[str, ...]] = {}
    models = {number for number in new if len(number) >= MIN_MODEL_DIGITS}
    # Files leave out the last digits of an article number, which stand for a finish.
    for number, digits in product(known, FINISH_DIGITS):
        if number[:-digits] in models:
            groups[number] = (number[:-digits], plain_word(number[-digits:]))
    # "30214567" is three numbers if anyone writes "302.145.67", and "302145" is two of them.
    for run in [*sorted(file_runs), *sorted(_GROUPED.findall("\n".join(names)))]:
        parts = re.split(r"\D", run)
        for some in (parts, parts[:-1], parts[1:]):
            whole = plain_word("".join(some))
            if whole in models or (some is parts and len(whole) >= MIN_GROUPED):
                groups[whole] = tuple(map(plain_word, some))
    # A file's name cannot well have the dot of "Sofa 2.5".
    for parts in (run.split(".") for run in sorted(_DOTTED.findall("\n".join(names)))):
        if (whole := plain_word("".join(parts))) not in known:
            groups.setdefault(whole, tuple(map(plain_word, parts)))
    return groups


def _split(path: str) -> tuple[str, str]:
    """The folders, and the file name without its extension."""
    folder, _, name = path.replace("\\", "/").rpartition("/")
    return folder, without_extension(name)
