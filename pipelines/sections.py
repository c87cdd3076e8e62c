"""What the words of an address or a link say about the part of the site that it leads to."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

_WORD = re.compile(r"3d|[^\W\d_]+")
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_LONGEST_STEM = 16
_UNSPACED_SCRIPTS_START = "\u2e80"


@lru_cache(maxsize=1 << 12)
def sections(text: str) -> frozenset[str]:
    """The sections of sections.toml, such as `product` or `editorial`, that the text has a word for."""
    text = text.lower()
    if not text.isascii():
        text = unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", text)))
    return frozenset(filter(None, map(_section_of, _WORD.findall(text))))


@lru_cache(maxsize=1 << 14)
def _section_of(word: str) -> str | None:
    """By the word's own entry, else by its longest beginning, else by an unspaced entry within it."""
    entries, unspaced = _vocabulary()
    stems = (f"{word[:end]}*" for end in range(min(len(word), _LONGEST_STEM), 0, -1))
    entry = word if word in entries else next(filter(entries.__contains__, stems), None)
    if entry is None and not word.isascii() and (within := unspaced.search(word)):
        entry = within[0]
    return entry and entries[entry]


@cache
def _vocabulary() -> tuple[dict[str, str], re.Pattern[str]]:
    """The section of each entry, and a pattern of the entries in scripts without spaces."""
    lists = tomllib.loads(files("cadscout.pipelines").joinpath("data", "sections.toml").read_text("utf-8"))
    entries: dict[str, str] = {}
    for section, by_language in lists.items():
        entries = dict.fromkeys(" ".join(by_language.values()).split(), section) | entries
    return entries, re.compile("|".join(entry for entry in entries if entry >= _UNSPACED_SCRIPTS_START))
