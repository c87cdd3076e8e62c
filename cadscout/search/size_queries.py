"""Reads the sizes that people ask for: "under 140 cm", "160x80" and "80-120 cm"."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from cadscout.classifiers.core.folding import fold
from cadscout.classifiers.core.words import is_unspaced
from cadscout.errors import InputError
from cadscout.pipelines.sizes.lengths import INCH, Length, find_lengths
from cadscout.pipelines.sizes.words import key, size_words
from cadscout.search.query_words import lists, written
from cadscout.search.sizes import LONGER, SHORTER, SizeRange

ABOUT = 0.02
"""A single length stands for those within this share of it."""
LEAST_BARE_CM, LEAST_BARE_MM = 10, 400
"""A query's number without a unit is in centimetres from the first, and in millimetres from the second."""
_UNITS = (10.0, 1.0, INCH)
"""A size such as 160x80 may be in any of these."""
_NUMBER = r"(?:\d|\.\d)[^-–:]*?"
_RANGE = re.compile(rf"(?P<low>{_NUMBER})?\s*(?:\.\.+|[-–:]|\bto\b)\s*(?P<high>{_NUMBER})?")
_SPAN = re.compile(r"\s*(?:\.\.+|[-–—~～]|to|bis|a|tot|till|til|do|до)\s*")


@dataclass(slots=True)
class WantedSize:
    label: str
    readings: list[list[SizeRange]]
    """A product fits if one of its sizes lies in all the ranges of any reading."""
    numbers: list[str]
    """Those of a size such as 160x80, which a name may state where the page does not."""


def parse_range(axis: str, text: str) -> SizeRange:
    """A filter's value. A number without a unit is in millimetres."""
    text = fold(text).strip()
    bound, rest = "", text
    if before := _bounds("{}").match(text):
        bound, rest = str(before.lastgroup), text[before.end() :].strip()
    elif text.endswith("+"):
        bound, rest = "at_least", text[:-1]
    ends = [rest]
    if not bound and not _is_length(rest) and (span := _RANGE.fullmatch(rest)):
        ends = [end for end in span.groups() if end]
        bound = "between" if len(ends) == 2 else "at_least" if span["low"] else "at_most"
    if not ends or not all(map(_is_length, ends)):
        raise InputError(f"cannot read the {axis} {text[:60]!r}; write 80-120cm, ..140cm, 2m.. or 30in")
    lengths = [find_lengths(end)[0] for end in ends]
    unit = next((length.unit for length in reversed(lengths) if length.unit), 1)
    mm = [find_lengths(end, unit)[0].mm or 0 for end in ends]
    if mm != sorted(mm):
        raise InputError(f"the {axis} {text[:60]!r} ends below its start")
    return _range(axis, bound, mm)


def _is_length(text: str) -> bool:
    lengths = find_lengths(text)
    return len(lengths) == 1 and not (text[: lengths[0].start] + text[lengths[0].end :]).strip()


def _range(axis: str, bound: str, mm: list[float]) -> SizeRange:
    if len(mm) > 1:
        return SizeRange(axis, min(mm), max(mm))
    if bound in ("at_most", "at_least"):
        return SizeRange(axis, high=mm[0]) if bound == "at_most" else SizeRange(axis, low=mm[0])
    return SizeRange(axis, mm[0] * (1 - ABOUT), mm[0] * (1 + ABOUT))


def describe_range(wanted: SizeRange) -> str:
    """Such as "width up to 140 cm"."""
    unit, name = (10, "cm") if (wanted.high if wanted.high < math.inf else wanted.low) >= 200 else (1, "mm")
    low, high = f"{wanted.low / unit:.4g}", f"{wanted.high / unit:.4g}"
    if wanted.low and math.isclose(wanted.high / wanted.low, (1 + ABOUT) / (1 - ABOUT)):
        return f"{wanted.axis} about {wanted.low / (1 - ABOUT) / unit:.4g} {name}"
    span = f"from {low}" if wanted.high == math.inf else f"{low}–{high}" if wanted.low else f"up to {high}"
    return f"{wanted.axis} {span} {name}"


def take_sizes(query: str) -> tuple[str, list[WantedSize]]:
    """The query without its sizes, and those. A bare number is left, as is one inside an article number."""
    if not any(map(str.isdigit, query)):
        return query, []
    text = query.lower()
    found, kept, done = [], [], 0
    for group, is_span in _groups(text):
        start, end = max(done, group[0].start), group[-1].end
        bound, start, end = _with_bound(text, done, start, end)
        if _is_size(group, is_span, bound, text[start:end]) and not _is_in_code(text, start, end):
            found.append(_wanted(group, is_span, bound, text[start:end]))
            kept.append(text[done:start])
            done = end
    return (" ".join([*kept, text[done:]]) if found else query), found


def _groups(text: str) -> Iterator[tuple[list[Length], bool]]:
    """Lengths that belong together, and whether they are the ends of a range."""
    group: list[Length] = []
    is_span = False
    for length in find_lengths(text):
        if re.fullmatch(r"\d in", text[length.start : length.end]) and text[length.end :].strip():
            length.unit = None  # As in "Alva 2 in oak".
        gap = text[group[-1].end : length.start] if group else ""
        spans = len(group) == 1 and bool(
            _SPAN.fullmatch(fold(gap))
            or (len(gap.split()) == 1 and _bound_before(text[: group[0].start]) == "between")
        )
        if group and not (spans or (length.is_joined and not is_span)):
            yield group, is_span
            group, is_span = [], False
        group.append(length)
        is_span |= spans
    if group:
        yield group, is_span


def _is_size(group: list[Length], is_span: bool, bound: str, typed: str) -> bool:
    """Without a unit, it takes an axis, an "x" or a word such as "under" to make numbers a size."""
    if any(one.unit for one in group) or _axis_words(typed) or (len(group) > 1 and not is_span):
        return True
    return bool(bound) and (is_span or bound != "between") and group[-1].number >= LEAST_BARE_CM


def _is_in_code(text: str, start: int, end: int) -> bool:
    """As the numbers of "M8x20" and "TW-410M" are."""
    before, after = text[:start].removesuffix("-")[-1:], text[end : end + 1]
    is_thread = re.match(r"m\d", text[start:end]) is not None
    return is_thread or any(edge.isalnum() and not is_unspaced(edge) for edge in (before, after))


@cache
def _bounds(frame: str) -> re.Pattern[str]:
    def choices(name: str) -> str:
        phrases = sorted({form for one in written(name) for form in (one, fold(one))}, key=len, reverse=True)
        return "|".join(
            rf"(?<![^\W\d]){re.escape(one)}(?![^\W\d])"
            if one[0].isalpha() and not is_unspaced(one)
            else re.escape(one)
            for one in phrases
        )

    names = ("at_most", "at_least", "between")
    return re.compile(frame.format("(?:" + "|".join(f"(?P<{name}>{choices(name)})" for name in names) + ")"))


def _bound_before(text: str) -> str:
    found = _bounds(r"{}\s*$").search(text)
    return str(found.lastgroup) if found else ""


def _with_bound(text: str, done: int, start: int, end: int) -> tuple[str, int, int]:
    """The kind of word that makes a length a limit, and the length's place with that word and its axis."""
    if before := _bounds(r"{}\s*$").search(text, done, start):
        axis = re.compile(r"(\w{3,})\W*$").search(text, done, before.start())
        is_axis = axis is not None and fold(axis[1]) in size_words().axes
        return str(before.lastgroup), axis.start() if axis and is_axis else before.start(), end
    if (after := _bounds(r"\s*{}(?!\s*\d)").match(text, end)) and after.lastgroup != "between":
        return str(after.lastgroup), start, after.end()
    return "", start, end


def _wanted(group: list[Length], is_span: bool, bound: str, typed: str) -> WantedSize:
    unit = next((one.unit for one in reversed(group) if one.unit), None)
    guessed = 1.0 if max(one.number for one in group) >= LEAST_BARE_MM else 10.0
    if len(group) == 1 or is_span:
        mm = [one.number * (one.unit or unit or guessed) for one in group]
        axis = _axis(group, typed)
        # A plain "180 cm" is any side of the thing, and a limit is meant for its longer side.
        axes = [axis] if axis else [LONGER] if bound or is_span else ["width", "depth", "height"]
        readings = [[_range(one, bound, mm)] for one in axes]
        label = describe_range(readings[0][0])
        numbers = [] if bound or is_span else [f"{group[0].number:g}"]
        return WantedSize(label if len(axes) == 1 else label.partition(" ")[2], readings, numbers)
    units = [unit] if unit else [guessed] if bound else _UNITS
    readings = [
        reading
        for one in units
        for reading in _box([(length.unit or one) * length.number for length in group], bound)
    ]
    numbers = [f"{one.number:g}" for one in group]
    prefix = {"at_most": "up to ", "at_least": "from "}.get(bound, "")
    suffix = {1: " mm", 10: " cm", 1000: " m", INCH: " in"}.get(group[-1].unit or 0, "")
    return WantedSize(prefix + " × ".join(numbers) + suffix, readings, [] if bound else numbers)


def _box(mm: list[float], bound: str) -> list[list[SizeRange]]:
    """Two lengths are the footprint either way round, or width and height. A third is the height."""
    longer, shorter = max(mm[:2]), min(mm[:2])
    footprint = [_range(LONGER, bound, [longer]), _range(SHORTER, bound, [shorter])]
    if len(mm) > 2:
        return [[*footprint, _range("height", bound, mm[2:3])]]
    return [
        footprint,
        *([] if bound else [[_range("width", bound, mm[:1]), _range("height", bound, mm[1:])]]),
    ]


def _axis(group: list[Length], typed: str) -> str | None:
    for compared, comparisons in lists()["axis"].items():
        if not set(typed.split()).isdisjoint(comparisons.split(", ")):
            return compared
    stated = [*_axis_words(typed), *(one.axis for one in group if one.axis)]
    axis = size_words().read_axes(stated[:1], None).get(stated[0]) if stated else None
    return LONGER if axis == "diameter" else axis


def _axis_words(typed: str) -> list[str]:
    """Without the Latin letters that stand for an axis, since "W120" may as well be a model."""
    words = (word for word in re.findall(r"[^\W\d]+", typed) if len(word) > 2 or not word.isascii())
    return [word for word in map(key, words) if word in size_words().axes]
