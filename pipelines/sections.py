"""What the words of an address or a link say about the part of the site that it leads to."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

_WORD = re.compile(r"3d|[^\W\d_]+")
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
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
    match = _vocabulary().search(word)
    return match.lastgroup if match else None


@cache
def _vocabulary() -> re.Pattern[str]:
    lists = tomllib.loads(files("cadscout.pipelines").joinpath("data", "sections.toml").read_text("utf-8"))
    groups = {section: " ".join(by_language.values()).split() for section, by_language in lists.items()}
    return re.compile("|".join(f"(?P<{name}>{'|'.join(map(_pattern, groups[name]))})" for name in groups))


def _pattern(word: str) -> str:
    if word >= _UNSPACED_SCRIPTS_START:
        return word
    return f"^{word[:-1]}" if word.endswith("*") else f"^{word}$"
