"""Reads file names whose code page nobody states."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache

from cadscout.pipelines.wordlists import load_words

FAULT = 10
"""The oddness of a letter that is out of place. A rare letter has an oddness of 1."""
KOREAN_SHARE = 0.8
"""Of the signs of Korean names, at least this share are common syllables."""
_CODE_PAGES = ("cp437", "cp850", "cp1252", "cp852", "cp1250", "cp866", "cp1251")
"""In a tie the earlier one wins. The first is the zip format's own."""
_COMMON_BIG5 = re.compile(rb"(?:[\0-\x7f]|[\xa1\xa4-\xc6][\x40-\x7e\xa1-\xfe])+")
_IDEOGRAPHS = "\u3000-\u30ff\u4e00-\u9fff\uff01-\uff5e"
_FOREIGN_TO_IDEOGRAPHS = re.compile(f"[^\0-\x7f{_IDEOGRAPHS}\uff61-\uff9f\u2010-\u266f]")
_IDEOGRAPHIC_WORD = re.compile(f"[{_IDEOGRAPHS}]{{2}}|(?<![A-Za-z])[\u3041-\u30ff\u4e00-\u9fff](?![A-Za-z])")
_HALF_WIDTH = re.compile("[\uff61-\uff9f]")
_LOWER, _UPPER = "a-zß-öø-ÿа-џґąăćčďđęěğıłľĺńňőřŕśşšţťůűźżž", "A-ZÀ-ÖØ-ÞЀ-ЯҐĄĂĆČĎĐĘĚĞİŁĽĹŃŇŐŘŔŚŞŠŢŤŮŰŹŻŽ"
_ASCII = re.compile(r"[\0-\x7f]+")
_CYRILLIC = "\u0400-\u04ff"
_SIGN = re.compile(r"(?<![^\W\d])[°±µ¼½×№«–—Øø](?![^\W\dCFm])|(?<=m)[²³]|[°»®™](?![^\W\d])|Ø(?=\d)")
_MISPLACED = re.compile(
    rf"""
    (?=[^\0-\x7f]) (?:
      # Capitals and small letters do not alternate, scripts do not mix, and accents do not pile up.
        (?<=[{_LOWER}])[{_UPPER}] | (?<=[{_UPPER}]{{2}})(?!ß)[{_LOWER}] | (?<![{_LOWER}])[à-ÿ](?=[A-Z])
      | (?<=[A-Z])[À-Þ](?=[a-z])
      | (?<=[A-Za-z])[{_CYRILLIC}] | [{_CYRILLIC}](?=[A-Za-z]) | (?<=[À-ſ]{{3}})[À-ſ]
      | (?i:
        # No language puts these letters there, and the same bytes are letters that do stand there.
          [êèîìòûùÿ](?=[aeiouy]) | [æåø](?=[aou]) | (?<=[aeoó])[êìòÿæåő] | (?<![aeiouäöü])[ïÿß] | (?<=e)ä
        | [êîñ]\b | \b[ìòùûąęůě] | [ìù]\B | à(?=[b-df-rt-z]\b) | ç(?![aouãõ]|\b) | ä(?=es\b) | õ(?!e)
        | \b[ъыь] | (?<=[аеиоуыэюяьъй])[ъыь] | (?<=[бвгджзклмнпрстфхцчшщ])й | (?<=[гкхжшчщц])[яюэ]
      )
    )
    """,
    re.VERBOSE,
)
_SPELLED_WORD = re.compile(r"[а-џ]{2}|[А-Я]{7}|[A-Za-z][a-z][ß-ſ]|[ß-ſ][a-z]{2}")
"""East Asian text seldom reads like this in another code page."""


def decode_name(raw: bytes, siblings: Sequence[bytes] = ()) -> str:
    """`siblings` are more names that are likely to be in the same code page."""
    with suppress(UnicodeDecodeError):
        return raw.decode()
    own, others = _oddness(raw), _oddness(b"/".join(siblings))
    # An archive may mix code pages, so its other names only decide among the readings with the fewest faults.
    best = min(range(len(own)), key=lambda at: (own[at] // FAULT, own[at] + others[at]))
    encoding, names = _alphabets()[best][0], [raw, *siblings]
    witnesses = names if others[best] < FAULT * len(names) / 2 else [raw]
    if own[best] >= FAULT or not _SPELLED_WORD.search(b"/".join(witnesses).decode(encoding, "replace")):
        encoding = _east_asian([raw]) or _east_asian(names) or encoding
    return raw.decode(encoding, "replace")


@cache
def _alphabets() -> list[tuple[str, dict[str, int]]]:
    """A code page, and the oddness of each letter of one language in it."""
    alphabets = []
    for line in load_words("cadscout.pipelines.archives", "alphabets.txt"):
        encodings, *groups = line.split()
        letters = {one: rank for rank, group in enumerate(groups) for one in group + group.upper()}
        alphabets += [(encoding, letters) for encoding in encodings.split(",")]
    return sorted(alphabets, key=lambda alphabet: _CODE_PAGES.index(alphabet[0]))


@lru_cache(maxsize=16)
def _oddness(raw: bytes) -> list[int]:
    """How badly the bytes read in each alphabet."""
    readings = {}
    for encoding in _CODE_PAGES:
        text = _SIGN.sub(" ", raw.decode(encoding, "replace")).replace("_", " ")
        readings[encoding] = FAULT * len(_MISPLACED.findall(text)), _ASCII.sub("", text)
    return [
        readings[encoding][0] + sum(letters.get(sign, FAULT) for sign in readings[encoding][1])
        for encoding, letters in _alphabets()
    ]


def _east_asian(names: Sequence[bytes]) -> str | None:
    """The code page in which the names read as words. Western accents would read as stray ideographs."""
    joined = b"/".join(names)
    if _is_korean(joined):
        return "cp949"
    readings = []
    could_be_big5 = _COMMON_BIG5.fullmatch(joined) and min(_oddness(joined)) >= FAULT
    for rank, encoding in enumerate(["cp932", "gb2312", *(["cp950"] if could_be_big5 else [])]):
        try:
            text = joined.decode(encoding)
        except UnicodeDecodeError:
            continue
        if _IDEOGRAPHIC_WORD.search(text) and not _FOREIGN_TO_IDEOGRAPHS.search(text):
            # Chinese read as Shift-JIS comes out as half-width katakana.
            readings.append((len(_HALF_WIDTH.findall(text)), rank, encoding))
    return min(readings)[-1] if readings else None


def _is_korean(raw: bytes) -> bool:
    """Korean and Chinese use the same bytes, but Chinese read as Korean gives rare syllables."""
    signs = [sign for sign in raw.decode("cp949", "replace") if not sign.isascii()]
    common = "".join(load_words("cadscout.pipelines.archives", "korean_syllables.txt"))
    return len(signs) > 1 and sum(sign in common for sign in signs) >= KOREAN_SHARE * len(signs)
