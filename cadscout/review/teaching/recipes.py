"""Works out how a corrected name or article number could be read from its page."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal

from cadscout.pipelines.extract.cues import UNSPACED, WORD
from cadscout.pipelines.lines import LONGEST_LINE
from cadscout.pipelines.settle.columns import plain
from cadscout.review.teaching.spots import PageTexts, Spot

ValueField = Literal["name", "sku"]
Cut = tuple[re.Pattern[str] | None, bool]
"""A pattern whose group is the value, and whether a label or a separator bounds it."""
MOST_WITNESSES = 6
MOST_SEPARATORS = 4
LONGEST_CODE = 40
_LAST_RESORTS = (Spot("picture"), Spot("link"))
"""These often hold a value on one page by chance, so they have no vote beside the page's own texts."""
_LETTER = rf"[^\W_{UNSPACED}]"
_START, _END = f"(?<!{_LETTER})", f"(?!{_LETTER})"
_SEPARATOR = r"\s[-–—/·•»]+\s|\s?[|｜:：,;(（\[)）\]_–—]\s?"
_FIRST_SEPARATOR, _LAST_SEPARATOR = re.compile(f"^(?:{_SEPARATOR})"), re.compile(f"(?:{_SEPARATOR})$")
_LAST_WORD = re.compile(r"[^\W\d_]+[\W_]*$")
_IN_CODE = "[0-9A-Za-zÀ-ÖØ-öø-ӿ]"
_CODE_WORD = f"{_IN_CODE}+(?:[./+_-]{_IN_CODE}+)*"
_PLAIN_WORD = re.compile(r"(?:^| )[^\W\d_][a-zß-ÿа-я]{3,}(?: |$)")
_RUN = re.compile(r"[A-Z]+|[a-z]+|\d+|.")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)?")
_WHOLE = re.compile("(.+)", re.DOTALL)
_STYLES: dict[str, Callable[[str], str]] = {
    "as it stands": str,
    "capitals": str.upper,
    "spaced capitals": lambda text: re.sub("[-_]", " ", text).upper(),
    "title case": str.title,
    "sentence case": str.capitalize,
}


@dataclass(frozen=True, slots=True)
class Recipe:
    """Take the text at one spot, or at two joined by `glue`, and keep what `pattern` finds in it."""

    spots: tuple[Spot, ...]
    pattern: re.Pattern[str] | None = None
    style: str = "as it stands"
    glue: str = ""
    is_anchored: bool = True
    """False if no label or separator marks the cut, so that it may fit another page by chance."""
    frame: tuple[str, str] = ("", "")
    """Words that are put before and after what was read."""

    def read(self, page: PageTexts) -> str | None:
        parts = [page.at(spot) or "" for spot in self.spots]
        text = self.glue.join(parts)
        found = (self.pattern or _WHOLE).search(text) if all(parts) else None
        # Only the start of a long line is stored.
        if not found or found.end() >= LONGEST_LINE or not any(map(str.isalnum, found[1])):
            return None
        return _STYLES[self.style](found[1].strip()).join(self.frame)


def recipes_for(page: PageTexts, field: ValueField, value: str) -> list[list[Recipe]]:
    """For each text of the page that holds the value, the recipes that give it. The strictest come first."""
    spelled = r"[\W_]*".join(map(re.escape, WORD.findall(value))) or re.escape(value)
    exact, loose = (
        re.compile(f"{_START}{core}{_END}", re.IGNORECASE) for core in (re.escape(value), spelled)
    )
    texts = list(page.texts())
    holders = [(found, where) for text, where in texts if (found := exact.search(text) or loose.search(text))]
    holders.sort(key=lambda holder: len(holder[0].string) - len(holder[0][0]))
    witnesses = [list(_cut_from(page, where, found, field, value)) for found, where in holders]
    fitting = (
        [recipe for recipe in recipes if plain(recipe.read(page) or "") == plain(value)]
        for recipes in witnesses or [list(_joined(page, texts, value))]
    )
    usable = list(filter(None, fitting))
    return ([one for one in usable if one[0].spots[0] not in _LAST_RESORTS] or usable)[:MOST_WITNESSES]


def is_like(field: ValueField, value: str, example: str) -> bool:
    """Whether something that a recipe has read could be a value of the example's sort."""
    if field == "name":
        return len(value) <= max(3 * len(example), 2 * LONGEST_CODE)
    has_digit = any(map(str.isdigit, value)) or not any(map(str.isdigit, example))
    is_brief = len(value) <= max(LONGEST_CODE, 2 * len(example))
    has_words = bool(_PLAIN_WORD.search(value)) and not _PLAIN_WORD.search(example)
    return has_digit and is_brief and not has_words and len(value.split()) <= len(example.split()) + 2


def _cut_from(
    page: PageTexts, where: int | Spot, found: re.Match[str], field: ValueField, value: str
) -> Iterator[Recipe]:
    before, after = found.string[: found.start()], found.string[found.end() :]
    style = next((name for name, styled in _STYLES.items() if styled(found[0]) == value), None)
    if where in (Spot("address"), Spot("picture")) and (field == "name" or not style):
        return
    cuts: list[Cut] = [(None, True)]
    if any(map(str.isalnum, before + after)):
        is_short = len(before + after) <= 2 * LONGEST_CODE + len(value)
        cuts = list(_cuts(before, after, field)) if is_short else []
        cuts += _code_cuts(before, found[0], is_short) if field == "sku" else ()
    for spot, (pattern, is_anchored) in product(page.spots(where, before), cuts):
        yield Recipe((spot,), pattern, style or "as it stands", is_anchored=is_anchored)


def _cuts(before: str, after: str, field: ValueField) -> Iterator[Cut]:
    rights = [(f"{re.escape(after)}$", not after), *((f"{one}$", False) for one in _any_figures(after))]
    if closing := _FIRST_SEPARATOR.search(after):
        rights[0] = rights[0][0], True
        mark, count = re.escape(closing[0]), after.count(closing[0])
        if count <= MOST_SEPARATORS:
            rights += [(f"(?:{mark}(?:(?!{mark}).)*){{{count}}}$", True), (mark, True)]
    for (left, is_marked), (right, is_closed) in product(_starts(before, field), rights):
        yield re.compile(f"{left}(.+?){right}"), is_marked and is_closed


def _starts(before: str, field: ValueField) -> Iterator[tuple[str, bool]]:
    """Patterns for what stands before a value, each with whether a label or a separator ends it."""
    opening = _LAST_SEPARATOR.search(before)
    yield f"^{re.escape(before)}", bool(opening) or not before or field == "sku"
    yield from ((f"^{one}", False) for one in _any_figures(before))
    if field == "sku" and (label := _LAST_WORD.search(before)):
        yield _START + re.escape(label[0]), bool(opening)
    if opening and (count := before.count(opening[0])) <= MOST_SEPARATORS:
        mark = re.escape(opening[0])
        yield from [(f"^(?:(?:(?!{mark}).)*{mark}){{{count}}}", True), (f"^.*{mark}", True)]


def _code_cuts(before: str, code: str, is_short: bool) -> Iterator[Cut]:
    """A number ends by itself. In running text, it is known only by the word before it."""
    starts = [*_starts(before, "sku"), (_START, False)]
    if not is_short:
        starts = [(_START + re.escape(label[0]), False)] if (label := _LAST_WORD.search(before)) else []
    has_digit = rf"(?=\S*(?: \S+){{0,{code.count(' ')}}}\d)"
    words = " ".join([_CODE_WORD] * len(code.split()))
    for (start, is_marked), form in product(starts, (words, _shape(code))):
        yield re.compile(f"{start}{has_digit}({form})(?!{_IN_CODE})"), is_marked and bool(before)


def _any_figures(text: str) -> list[str]:
    """A pattern for the text with other figures in it, if it has any."""
    first, *others = map(re.escape, _FIGURE.split(text))
    return [_FIGURE.pattern.join([first, *others])] if others else []


def _shape(code: str) -> str:
    """A pattern for codes with letters, digits and marks in the same order."""
    classes = {"[A-Z]+": str.isupper, "[a-z]+": str.islower, r"\d+": str.isdigit}
    return "".join(
        next((pattern for pattern, fits in classes.items() if run.isascii() and fits(run)), re.escape(run))
        for run in _RUN.findall(code)
    )


def _joined(page: PageTexts, texts: list[tuple[str, int | Spot]], value: str) -> Iterator[Recipe]:
    """A name may stand in two lines, such as a series and a model."""
    folded = value.lower()
    firsts = [(text, where) for text, where in texts if folded.startswith(text.lower())]
    lasts = [(text, where) for text, where in texts if folded.endswith(text.lower())]
    for (first, start), (last, end) in product(firsts[:2], lasts[:2]):
        glue = value[len(first) : len(value) - len(last)]
        if len(first + last) <= len(value) and not any(map(str.isalnum, glue)):
            yield from (Recipe(spots, glue=glue) for spots in product(page.spots(start), page.spots(end)))
