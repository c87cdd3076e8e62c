"""Turns the bytes of a user's file into text, and knows when that text cannot be trusted.

A file in a legacy encoding does not say which one it is, and any bytes read as Windows-1252. So that reading
is trusted only if each of its letters stands where Western languages put it, and other encodings would not.
"""

import codecs
import re

_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32"} | dict.fromkeys(
    [codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE], "utf-16"
)
_WESTERN = re.compile(
    r"""
    (?<=[a-z])[áâäéíîóôöúüßàå]{1,2} | (?<![^\W\d])[áâäéíîóöúüå]{1,2}(?=[a-z]) | \bà\b
    # The same bytes are the letters of Central Europe that stand next to a vowel: č, ř, ć, ń, ă, ő.
    | (?<=[b-df-hj-np-tv-z])(?:[èøæò](?![aeiouáéí]) | é?è(?=[b-df-hj-np-tv-z])) | (?<=i)è(?=[rmc]e)
    | (?<![^\W\d])[øæ](?=[b-df-hj-np-tv-z]) | (?<=[a-z])ê(?=[nmv]|tre|t?e?s?\b(?<!ê))
    | (?<=[a-z])(?:é?ç?(?:ã[oe]|õe) | ñ[aeiouáéíó] | é?ç[aou] | œ[ui]) | (?<=[aeiou])ë
    # Signs count only where they are no part of a word.
    | (?<![^\W\d])[€£§°±×·•–—…«»½¼¾©®™\xa0Ø]+(?![^\W\d]) | (?<=[a-z])[®™©…\xa0]\B | \xa0
    | (?<=[\d ])°[cf]\b | (?<=\dm)[²³] | (?<=[\d ][cm]m)[²³] | (?<=\ m)[²³]
    | (?<![^\W\d])[„“‘«](?=\w) | (?<=[\w.!?])[“”’»](?!\w) | (?<=[a-z])’(?=[st]\b) | (?<=\b[ldjn])’
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CAPITAL_WITHIN_WORD = re.compile("[a-zß-öø-ÿ][À-ÖØ-Þ]")


def decode(data: bytes) -> tuple[str, bool]:
    """The text, and whether its characters beyond ASCII are surely right."""
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8-sig")
    try:
        return data.decode(encoding), True
    except UnicodeDecodeError:
        if encoding != "utf-8-sig" or data.startswith(codecs.BOM_UTF8):
            return data.decode(encoding, "replace"), False
    text = data.decode("cp1252", "replace")
    words = {f" {word} " for word in text.split(" ") if not word.isascii()}
    return text, all(
        _WESTERN.sub("", word).isascii() and not _CAPITAL_WITHIN_WORD.search(word) for word in words
    )
