"""One entry of an archive, whatever the kind of archive."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cadscout.pipelines.archives.sparse import SparseFile
from cadscout.pipelines.wordlists import load_words

KOREAN_SHARE = 0.8
"""Of the signs of Korean names, at least this share are common syllables."""
_COMMON_BIG5 = re.compile(rb"(?:[\0-\x7f]|[\xa1\xa4-\xc6][\x40-\x7e\xa1-\xfe])+")
_IDEOGRAPHS = "\u3000-\u30ff\u4e00-\u9fff\uff01-\uff5e"
_FOREIGN_TO_IDEOGRAPHS = re.compile(f"[^\0-\x7f{_IDEOGRAPHS}\uff61-\uff9f\u2010-\u266f]")
_IDEOGRAPHIC_WORD = re.compile(f"[{_IDEOGRAPHS}]{{2}}|(?<![A-Za-z])[\u3041-\u30ff\u4e00-\u9fff](?![A-Za-z])")
_ALPHABETS = ("cp437", "cp850", "cp1252", "cp866")
_MISPLACED = re.compile("[^\0-\x7fÀ-öø-žа-яёА-ЯЁ°²±µ¼½]|(?<=[A-Za-z])[а-яёА-ЯЁ]|[а-яёА-ЯЁ](?=[A-Za-z])")
_HALF_WIDTH = re.compile("[\uff61-\uff9f]")


@dataclass(slots=True)
class ArchiveEntry:
    path: str
    size: int
    encrypted: bool
    version: Callable[[], str]
    chunks: Callable[[], Iterator[bytes]]
    """The content, checked against the archive's checksum by the time it ends."""
    window: Callable[[], SparseFile | None] = lambda: None
    """The content in place, if it is stored without compression."""


def decode_name(raw: bytes, siblings: Sequence[bytes] = ()) -> str:
    """Archives do not say which code page their names are in; `siblings` are more names in the same."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode(code_page([raw]) or code_page([raw, *siblings]) or _alphabet(raw))


def _alphabet(raw: bytes) -> str:
    """The code page in which the fewest signs are out of place; the zip format's own if there is a tie."""
    return min(_ALPHABETS, key=lambda encoding: len(_MISPLACED.findall(raw.decode(encoding, "replace"))))


def code_page(names: Sequence[bytes]) -> str | None:
    """An East Asian one if the names read as words in it. Western accents would read as stray ideographs."""
    joined = b"/".join(names)
    if _is_korean(joined):
        return "cp949"
    readings = []
    could_be_big5 = _COMMON_BIG5.fullmatch(joined) and _MISPLACED.search(
        joined.decode(_alphabet(joined), "replace")
    )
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


def clean_path(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./").lstrip("/")
