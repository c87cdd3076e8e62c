"""Finds the lengths in a text: "74,5 cm", "30 1/8″", "160x80", "H 72 × W 45 × D 50 cm"."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from cadscout.pipelines.sizes.words import key, size_words

INCH, FOOT = 25.4, 304.8
_FRACTION = r"(?:\d\d?[/⁄](?:2|4|8|16|32|64)(?![\d.,/]\d|\d)|[¼½¾⅛⅜⅝⅞])"
_TOKEN = re.compile(
    rf"(?P<number>(?:\d{{1,4}} ?-? ?)??{_FRACTION}|\d{{1,2}}[ \xa0\u202f]\d{{3}}(?!\d)"
    r"|\d+(?:[.,]\d+)*|(?<!\w)\.\d+)"
    r"|(?P<word>[øØ⌀∅φΦ\"”“″＂]|['’′]{1,2}|[\u3040-\u9fff]+|[^\W\d_\u3040-\u9fff¼½¾⅛⅜⅝⅞]+|[㎜㎝])"
    r"|(?P<by>[×✕*＊])|(?P<span>[-–—~～〜/…])|(?P<stop>[,;|，；、+±<>≤≥%°$€£])"
)
_MARKS = {**dict.fromkeys(["”", "“", "″", "＂", "''", "’’", "′′"], '"'), "’": "'", "′": "'"}
_BY = re.compile("([xх])")
_BY_WORDS = frozenset(["x", "х", "by"])
_SPAN_WORDS = frozenset(["to", "bis", "or", "oder", "ou", "tot", "till"])
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([., \xa0\u202f])\d{3}(?:(?!\1)[.,](\d+))?")


class Sign(Enum):
    NUMBER = auto()
    UNIT = auto()
    AXIS = auto()
    BY = auto()
    SPAN = auto()
    """What makes a range or a choice of two numbers."""
    STOP = auto()
    SIZE = auto()
    OTHER = auto()


_SIGNS: dict[str | None, Sign] = {"number": Sign.NUMBER, "by": Sign.BY, "span": Sign.SPAN, "stop": Sign.STOP}
"""By the group of `_TOKEN`. A word's sign depends on the word."""


class Token(NamedTuple):
    sign: Sign
    text: str
    start: int
    end: int


@dataclass(slots=True)
class Length:
    number: float
    unit: float | None
    """Millimetres in one of its unit, which may stand after a later number, as in "160 x 80 cm"."""
    start: int
    end: int
    """Where it stands in the text, with its unit and its axis."""
    axis: str | None = None
    """The word for its direction, for `SizeWords.read_axes`."""
    is_joined: bool = False
    """An "x" joins it to the length before it."""
    is_exact: bool = True
    """False for the ends of a range, for one of a choice, and for a number that can be read in two ways."""

    @property
    def mm(self) -> float | None:
        return None if self.unit is None else round(self.number * self.unit, 1)


def parse_length(text: str, unit: float | None = None) -> float | None:
    """In millimetres, if the text is one length. `unit` is assumed for a bare number."""
    lengths = find_lengths(text, unit)
    is_all = len(lengths) == 1 and not (text[: lengths[0].start] + text[lengths[0].end :]).strip(" .")
    return lengths[0].mm if is_all else None


def find_lengths(text: str, unit: float | None = None) -> list[Length]:
    """Every number of the text. One that has no unit and is given none has no `mm`."""
    return read_lengths(tokenise(text), unit)


def tokenise(text: str) -> list[Token]:
    """Neutral words, such as "overall", and most punctuation are left out."""
    return list(iter_tokens(text))


def iter_tokens(text: str) -> Iterator[Token]:
    """As `tokenise`, for a caller that may stop early."""
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if sign := _SIGNS.get(match.lastgroup):
            yield Token(sign, match[0], start, end)
        else:
            for sign, word in _read_word(match[0]):
                yield Token(sign, word, start, end)


@cache
def _word_signs() -> dict[str, Sign]:
    """A word that several lists have takes the sign of the last."""
    words = size_words()
    lists = {
        Sign.SIZE: words.size,
        Sign.AXIS: words.axes,
        Sign.UNIT: words.units,
        Sign.SPAN: _SPAN_WORDS,
        Sign.BY: _BY_WORDS,
    }
    return {word: sign for sign, listed in lists.items() for word in listed}


@lru_cache(maxsize=1 << 12)
def _read_word(written: str) -> tuple[tuple[Sign, str], ...]:
    words, word = size_words(), key(_MARKS.get(written, written))
    if sign := _word_signs().get(word):
        return ((sign, word),)
    if word in words.neutral:
        return ()
    # Words are run together in "LxWxH", "160cmx80cm" and "45cmH".
    parts = [part for part in _BY.split(word) if part]
    if len(parts) == 1 and written[:2] in ("cm", "mm") and written[2:].isupper():
        parts = [word[:2], word[2:]]
    read = [token for part in parts for token in _read_word(part)] if len(parts) > 1 else []
    return tuple(read) if read and all(sign != Sign.OTHER for sign, _ in read) else ((Sign.OTHER, word),)


def read_lengths(tokens: list[Token], unit: float | None = None) -> list[Length]:
    lengths: list[Length] = []
    run: list[_Written] = []
    for written in _written(tokens):
        if run and not written.continues:
            lengths += _with_units(run, unit)
            run = []
        run.append(written)
    return lengths + _with_units(run, unit)


@dataclass(slots=True)
class _Written:
    """A length whose digits cannot be read before its unit is known."""

    digits: str
    length: Length
    continues: bool
    """It may share a unit with the one before it."""
    inches: str = ""


def _written(tokens: list[Token]) -> list[_Written]:
    found: list[_Written] = []
    signs, units = [*(token.sign for token in tokens), Sign.STOP, Sign.STOP], size_words().units
    taken = 0
    for at, token in enumerate(tokens):
        if token.sign != Sign.NUMBER or at < taken:
            continue
        first, last, length = at, at + 1, Length(0, None, token.start, token.end)
        written = _Written(token.text, length, continues=False)
        if signs[last] == Sign.UNIT:
            length.unit, last = units[tokens[last].text], last + 1
            if length.unit == FOOT and signs[last : last + 2] == [Sign.NUMBER, Sign.UNIT]:
                written.inches, last = tokens[last].text, last + 2
        while first > taken and signs[first - 1] in (Sign.UNIT, Sign.AXIS):
            before = tokens[first - 1]
            if before.sign == Sign.UNIT:
                length.unit = length.unit or units[before.text]
            elif length.axis is None and before.text not in size_words().trailing:
                length.axis = before.text
            first -= 1
        gap = signs[taken:first]
        if length.axis and gap[-1:] == [Sign.OTHER]:
            length.axis = None  # As in "seat height 45".
        if first == at and signs[last] == Sign.AXIS and not _opens_next(signs, last):
            length.axis, last = tokens[last].text, last + 1
        length.start, length.end = tokens[first].start, tokens[last - 1].end
        if found:
            _relate(found[-1].length, written, gap)
        found.append(written)
        taken = last
    return found


def _opens_next(signs: list[Sign], at: int) -> bool:
    """Whether an axis belongs to the next number, as in "30 x 40 h 25", or names an order, as in "W x H"."""
    if signs[at + 1] == Sign.BY:
        after = signs[at + 2 : at + 4]
        return after[0] == Sign.AXIS and after[1] != Sign.NUMBER
    last = len(signs) - 1 - signs[::-1].index(Sign.AXIS)
    return signs[at + 1] == signs[last + 1] == Sign.NUMBER


def _relate(before: Length, written: _Written, gap: list[Sign]) -> None:
    length = written.length
    length.is_joined = gap == [Sign.BY]
    is_span = gap == [Sign.SPAN] and not (before.axis and length.axis)
    # '30" / 76 cm' is one length in two units.
    if is_span and not (before.unit and length.unit and before.unit != length.unit):
        before.is_exact = length.is_exact = False
    is_listed = bool(before.axis and length.axis) and Sign.OTHER not in gap
    written.continues = length.is_joined or is_span or is_listed or not gap


def _with_units(run: list[_Written], unit: float | None) -> list[Length]:
    """A number without a unit takes the next one in its run, else the last."""
    following = next((one.length.unit for one in reversed(run) if one.length.unit), unit)
    for written in reversed(run):
        length = written.length
        length.unit = following = length.unit or following
        length.number, is_clear = _number(written.digits, length.unit)
        length.number += _number(written.inches, INCH)[0] / 12 if written.inches else 0
        length.is_exact &= is_clear
    return [written.length for written in run]


def _number(digits: str, unit: float | None) -> tuple[float, bool]:
    """The value, and whether no other reading is likely. "1.200" is 1200 millimetres, and 1.2 metres."""
    if fraction := re.search(f"{_FRACTION}$", digits):
        above, below = re.split("[/⁄]", unicodedata.normalize("NFKC", fraction[0]))
        whole = int(digits[: fraction.start()].strip(" -") or 0)
        return whole + int(above) / int(below), unit in (INCH, FOOT) and int(above) < int(below)
    grouped = _THOUSANDS.fullmatch(digits)
    if grouped and (unit in (1, 10, None) or grouped[1].isspace() or grouped[2]):
        return float(digits.replace(grouped[1], "").replace(",", ".")), unit == 1
    whole_part, *decimals = re.split("[.,]", digits)
    return float(".".join([whole_part, *decimals[:1]])), len(decimals) < 2
