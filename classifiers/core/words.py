"""Cuts text into folded words, the same way for the search index, for queries and for the taxonomy."""

import re
from unicodedata import normalize

from cadscout.classifiers.core.folding import fold

MAX_WORD_LENGTH = 40
# Thai, Lao, Burmese, Khmer, kana, ideographs and Hangul.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u3096\u30fc"
    "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134a"
)
# To `re`, the vowel signs of Indian scripts are no letters.
_INDIAN = "\u0900-\u0963\u0971-\u0dff"
_WORD = re.compile(rf"[{_UNSPACED}]+|\d+|[{_INDIAN}]+|[^\W\d_{_UNSPACED}{_INDIAN}]+")
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+")
_PUNCTUATION = r"[,;:(|/&+–—!?\n、。]|\.(?!\d)| - "
_PIECE = re.compile(rf"[{_UNSPACED}]|\d+|[{_INDIAN}]+|[^\W\d_{_UNSPACED}{_INDIAN}]+|{_PUNCTUATION}")
_ASCII_PIECE = re.compile(rf"[a-z]+|[0-9]+|{_PUNCTUATION}")
_STARTS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_VOWEL_POINTS = [*range(0x5B0, 0x5BE), 0x5C1, 0x5C2, 0x640, *range(0x64B, 0x660)]
_ALIKE = dict.fromkeys(_VOWEL_POINTS) | {katakana: katakana - 0x60 for katakana in range(0x30A1, 0x30F7)}
"""Hebrew and Arabic are mostly written without vowel points, and a Japanese word in either kana."""
_OTHER_SCRIPT = re.compile("[\u0590-\u06ff\u30a1-\u30f6]")


def runs(text: str) -> list[str]:
    """Letters and digits apart, without case or accents: "TW-41", "tw41" and "TW 41" are alike."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return _WORD.findall(_folded(text))


def pieces(text: str) -> list[str]:
    """As `runs`, with the punctuation that ends a phrase. In a script without spaces, each character."""
    return _ASCII_PIECE.findall(text.lower()) if text.isascii() else _PIECE.findall(_folded(text))


def _folded(text: str) -> str:
    text = fold(text)
    return normalize("NFC", normalize("NFD", text).translate(_ALIKE)) if _OTHER_SCRIPT.search(text) else text


def words(text: str) -> list[str]:
    """In a script without spaces, each pair of neighbouring characters is a word."""
    found = []
    for run in runs(text):
        if run.isascii() or len(run) == 1 or not is_unspaced(run):
            found.append(run[:MAX_WORD_LENGTH])
        else:
            found += [run[at : at + 2] for at in range(len(run) - 1)]
    return found


def whole(text: str) -> str:
    """A name or article number as one word, however it is spaced and punctuated."""
    return "".join(runs(text))[:MAX_WORD_LENGTH]


def is_unspaced(word: str) -> bool:
    return bool(_STARTS_UNSPACED.match(word))
