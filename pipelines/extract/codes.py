"""What an article number or a model code looks like in a line of text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from cadscout.pipelines.extract.cues import NUMBER_LABELS, cues

MAX_SKU = 40
FEWEST_DIGITS, FEWEST_CHARACTERS = 5, 4
"""Without a label, a shorter number is more likely a count or a year, and a shorter code a standard."""
_UPPER = "A-Z\\u0391-\\u03a9\\u0400-\\u042f"
"""Latin, Greek and Cyrillic capitals."""
CODE = re.compile(
    rf"(?<![\w{_UPPER}./-])(?=[{_UPPER}a-z./#_-]{{0,20}}\d)"
    rf"[{_UPPER}a-z0-9][\w{_UPPER}./#-]{{1,38}}[{_UPPER}a-z0-9](?: \d{{2,}}\b)*",
    re.ASCII,
)
_SPACED_OR_PLAIN = re.compile(
    rf"(?<![\w{_UPPER}./-])([{_UPPER}]{{1,5}}) \d\d(?:[\w./-]{{0,20}}\w)?|{CODE.pattern}", re.ASCII
)
VALUE = re.compile(
    rf"(?=.*[\d-])[{_UPPER}\d][{_UPPER}\d.+/-]{{1,20}}(?: [{_UPPER}\d][{_UPPER}\d.+/-]{{0,12}}){{0,2}}"
)
"""Where a label has set it apart, a few words in capitals are one code, as in "Model: TX 40 PRO"."""
LABELLED_VALUE = re.compile(rf"([^:：]{{2,24}}?)(?: ?[:：] ?|\. | ?# ?)({VALUE.pattern})")
_GLUED = re.compile(r"^[A-Za-z][a-z]+\.(?=\w)")
_DATE = r"[0-3]?\d([./-])[0-3]?\d\1(?:19|20)\d\d|(?:19|20)\d\d([./-])[01]\d\2[0-3]\d"
_UNITS = "[ncm]?m|kg|g|ml|l|lm|k?w|v|in|[kmg]?hz|mah|bar|rpm|db"
MEASURE = re.compile(rf"[\d.,x/-]+(?:{_UNITS})|\d+\.\d\d?|{_DATE}", re.IGNORECASE)
PRICE = re.compile(r"[$€£¥₹₽₺円元]|\d[,.]\d\d\b")
_STANDARD = re.compile(
    r"(?:IP|IK|RS|USB|RAL|ISO|DIN|EN|IEC|AISI|SS|DN|PN|GU|MR|CAT|RJ|DDR|COVID|PM|AC|DC)[ -]?\d[\d.-]*[A-Z]?"
    r"|M\d\d?(?:x[\d.]+)?|[EG]\d\d|V\d[\d.]*"
)
"""Standards, threads, sockets and versions, which many products have in their names."""
_DIGIT = re.compile("[0-9]")
_NUMBER_WORDS = ("NO", "NR")


def plain(code: str) -> str:
    return "".join(filter(str.isalnum, code)).lower()


def labelled_code(texts: list[str], block: int) -> str | None:
    """The code after the label in a block, or else the one that is the next block."""
    text = _GLUED.sub(r"\g<0> ", texts[block])
    if (labelled := LABELLED_VALUE.fullmatch(text)) and cues(labelled[1]) & NUMBER_LABELS:
        return labelled[2]
    for start, code in codes_in(text):
        if cues(text[max(start - 24, 0) : start]) & NUMBER_LABELS:
            return code
    following = texts[block + 1].lstrip(":# ") if block + 1 < len(texts) and len(text) < 30 else ""
    is_code = CODE.fullmatch(following) or VALUE.fullmatch(following)
    return following if is_code and len(following) <= MAX_SKU else None


def codes_in(text: str) -> Iterator[tuple[int, str]]:
    """Each code with its start. Capitals before a number belong to it, as in "TX 40". A label does not."""
    for match in _SPACED_OR_PLAIN.finditer(text):
        if match[1] and (cues(match[1]) or match[1] in _NUMBER_WORDS):
            if number := CODE.match(text, match.end(1) + 1):
                yield number.start(), number[0]
        else:
            yield match.start(), match[0]


@lru_cache(maxsize=1 << 12)
def model_codes(text: str) -> tuple[str, ...]:
    """The codes that need no label to be known as such: capitals and digits, and no measure or standard."""
    codes = codes_in(text) if _DIGIT.search(text) else ()
    return tuple(code for _, code in codes if _is_model_code(code))


def _is_model_code(code: str) -> bool:
    if sum(map(str.isdigit, code)) < 2 or not code.isupper() or MEASURE.fullmatch(code):
        return False
    return (code[0].isalpha() or "-" in code) and not _STANDARD.fullmatch(code)


@lru_cache(maxsize=1 << 12)
def may_be_code(value: str) -> bool:
    """Whether a value whose label is unknown may be a number, as "FF-DRF" and "52.640.100" may."""
    if not VALUE.fullmatch(value) or MEASURE.fullmatch(value) or _STANDARD.fullmatch(value):
        return False
    if value[0].isalpha():
        return len(plain(value)) >= FEWEST_CHARACTERS
    return len(plain(value)) >= FEWEST_DIGITS and " " not in value
