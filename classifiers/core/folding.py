"""Makes the spellings of a word alike, so that "Æra™", "AERA" and "aera" compare as equal."""

import re
from unicodedata import normalize

_ACCENTS = re.compile("[\u0300-\u036f\xad\u200c\u200d\u2060]")
_TRADE_MARKS = re.compile(r"[™℠®©]+(\w)?")
# Unicode does not count the strokes and ligatures of these letters as accents.
_LETTERS = dict(zip("øłđðħı’", "olddhi'", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th", "ß": "ss"}
_SPECIAL = re.compile(f"[{''.join(_LETTERS)}ØŁĐÐĦÆŒÞẞ]")


def fold(text: str, keep: str = "") -> str:
    """In lower case, without accents and trade marks. The lower-case letters in `keep` are not respelt."""
    return text.lower() if text.isascii() else plain_letters(text, keep).casefold()


def plain_letters(text: str, keep: str = "") -> str:
    """As `fold`, but capitals stay, for callers that cut "ÆraLounge" into words."""

    def respelt(found: re.Match[str]) -> str:
        letter = found[0].lower()
        plain = letter if letter in keep else _LETTERS[letter]
        if found[0] == letter:
            return plain
        return plain.title() if found.string[found.end() : found.end() + 1].islower() else plain.upper()

    # Decomposing would turn "™" into two letters at the end of the word.
    unmarked = _TRADE_MARKS.sub(lambda found: f" {found[1]}" if found[1] else "", text)
    return _SPECIAL.sub(respelt, normalize("NFC", _ACCENTS.sub("", normalize("NFKD", unmarked))))
