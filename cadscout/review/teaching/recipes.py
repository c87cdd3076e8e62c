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
MOST_WITNESSES = 6
MOST_SEPARATORS = 4
LONGEST_CODE = 40
_LETTER = rf"[^\W_{UNSPACED}]"
_START, _END = f"(?<!{_LETTER})", f"(?!{_LETTER})"
_SEPARATOR = r"\s[-–—/·•»]+\s|\s?[|｜:：,;(（\[)）\]_–—]\s?"
_FIRST_SEPARATOR, _LAST_SEPARATOR = re.compile(f"^(?:{_SEPARATOR})"), re.compile(f"(?:{_SEPARATOR})$")
_LAST_WORD = re.compile(r"[^\W\d_]+[\W_]*$")
_CODE_WORD = r"[A-Za-z0-9]+(?:[./+_-][A-Za-z0-9]+)*"
_PLAIN_WORD = re.compile(r"(?:^| )[^\W\d_][a-zß-ÿа-я]{3,}(?: |$)")
_RUN = re.compile(r"[A-Z]+|[a-z]+|\d+|.")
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

    def read(self, page: PageTexts) -> str | None:
        parts = [text for spot in self.spots if (text := page.at(spot)) and len(text) < LONGEST_LINE]
        if len(parts) < len(self.spots):
            return None
        text = self.glue.join(parts)
        if self.pattern:
            text = found[1].strip() if (found := self.pattern.search(text)) else ""
        return _STYLES[self.style](text) if any(map(str.isalnum, text)) else None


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
    return list(filter(None, fitting))[:MOST_WITNESSES]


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
    if where == Spot("address") and (field == "name" or not style):
        return
    cuts: list[tuple[re.Pattern[str] | None, bool]] = [(None, True)]
    if any(map(str.isalnum, before + after)):
        is_short = len(before + after) <= 2 * LONGEST_CODE + len(value)
        cuts = list(_cuts(before, found[0], after, field)) if is_short else []
    for spot, (pattern, is_anchored) in product(page.spots(where, before), cuts):
        yield Recipe((spot,), pattern, style or "as it stands", is_anchored=is_anchored)


def _cuts(before: str, found: str, after: str, field: ValueField) -> Iterator[tuple[re.Pattern[str], bool]]:
    """Patterns whose group is the value, each with whether a label or a separator bounds it."""
    opening, closing = _LAST_SEPARATOR.search(before), _FIRST_SEPARATOR.search(after)
    lefts = [(f"^{re.escape(before)}", bool(opening) or not before or field == "sku")]
    rights = [(f"{re.escape(after)}$", bool(closing) or not after)]
    if field == "sku" and (label := _LAST_WORD.search(before)):
        lefts.append((_START + re.escape(label[0]), bool(opening)))
    if opening and (count := before.count(opening[0])) <= MOST_SEPARATORS:
        mark = re.escape(opening[0])
        lefts += [(f"^(?:(?:(?!{mark}).)*{mark}){{{count}}}", True), (f"^.*{mark}", True)]
    if closing and (count := after.count(closing[0])) <= MOST_SEPARATORS:
        mark = re.escape(closing[0])
        rights += [(f"(?:{mark}(?:(?!{mark}).)*){{{count}}}$", True), (mark, True)]
    for (left, is_marked), (right, is_closed) in product(lefts, rights):
        yield re.compile(f"{left}(.+?){right}"), is_marked and is_closed
    if field == "sku":
        words = " ".join([_CODE_WORD] * len(found.split()))
        for (left, is_marked), code in product([*lefts, (_START, False)], (words, _shape(found))):
            has_label = is_marked and bool(before)
            yield (
                re.compile(rf"{left}(?=\S*(?: \S+){{0,{found.count(' ')}}}\d)({code})(?![A-Za-z0-9])"),
                has_label,
            )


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
