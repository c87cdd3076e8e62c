"""What an article number or a model code looks like in a line of text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from cadscout.pipelines.extract.cues import cues

CODE = re.compile(
    r"(?<![\w./-])(?=[A-Za-z./#_-]{0,20}\d)[A-Za-z0-9][\w./#-]{1,38}[A-Za-z0-9](?: \d{2,}\b)*", re.ASCII
)
_SPACED_OR_PLAIN = re.compile(
    rf"(?<![\w./-])([A-Z]{{1,5}}) \d\d(?:[\w./-]{{0,20}}\w)?|{CODE.pattern}", re.ASCII
)
_DATE = r"[0-3]?\d([./-])[0-3]?\d\1(?:19|20)\d\d|(?:19|20)\d\d([./-])[01]\d\2[0-3]\d"
MEASURE = re.compile(rf"[\d.,x/-]+(?:mm|cm|m|kg|g|ml|l|w|v|in)|\d+\.\d\d?|{_DATE}", re.IGNORECASE)
PRICE = re.compile(r"[$€£¥₹₽₺円元]|\d[,.]\d\d\b")
_STANDARD = re.compile(
    r"(?:IP|IK|RS|USB|RAL|ISO|DIN|EN|IEC|AISI|SS|DN|PN|GU|MR|CAT|RJ|DDR|COVID|PM|AC|DC)[ -]?\d[\d.-]*[A-Z]?"
    r"|M\d\d?(?:x[\d.]+)?|[EG]\d\d|V\d[\d.]*"
)
"""Standards, threads, sockets and versions, which many products have in their names."""
_DIGIT = re.compile("[0-9]")
_NUMBER_WORDS = ("NO", "NR")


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
