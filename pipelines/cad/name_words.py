"""Cuts names into words, so that "AeroLoungeSessel_3D" and "Aero lounge armchair" come out alike."""

import re
from functools import cache, lru_cache

from cadscout.classifiers.core.folding import fold, plain_letters
from cadscout.pipelines.cad.formats import ARCHIVE_EXTENSIONS, cad_extensions, extension_of
from cadscout.pipelines.wordlists import load_words

GLUE = "\0"
"""Stands between the parts of a word that mixes letters and digits, such as "RX8"."""
_DROPPED = re.compile(r"(?<=\w)'(?=s\b)")
_INITIALS = re.compile(r"(?<![^\W_])(?:[A-Za-z]\.){2,}(?:[A-Za-z](?![^\W_]))?")
_CHUNK = re.compile(r"[^\W_]+(?:(?<=[vV]\d)(?:\.\d+)+)?|\+")
_PART = re.compile(
    r"(?<![\d])[23][dD](?![a-z]|[A-Z]+\b|\d)|(?<![A-Z])[vV]\d{1,2}(?:\.\d+)*(?!\d)|\d+"
    r"|[\u3400-\u9fff]|[\u3040-\u309f]+|[\u30a0-\u30ff]+|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z\u3040-\u9fff]+|\+"
)
# Cut up, "3fa101bc9e" would seem to hold the model number 101.
_HASH = re.compile(r"(?=[0-9a-f]{8})[a-f]*+(?:\d++[a-f]++){2,}\d*", re.IGNORECASE)
_VERSION = re.compile(r"v\d")
_SIZE = re.compile(r"\d[\d.,]*\s?(?:[kmg]i?[bo]|bytes)\b|\b\d{1,4}[./-]\d\d?[./-]\d{2,4}\b", re.IGNORECASE)


def words_of(text: str) -> list[str]:
    """Folded words and numbers, with `GLUE` where two were written as one."""
    if not text.isascii():
        text = plain_letters(text)
    if text.count(".") > 1:
        text = _INITIALS.sub(lambda found: found[0].replace(".", "") + " ", text)
    if "'" in text:
        text = _DROPPED.sub("", text)
    return [word for chunk in _CHUNK.findall(text) for word in _parts(chunk)]


@lru_cache(maxsize=1 << 16)
def _parts(chunk: str) -> tuple[str, ...]:
    if _HASH.fullmatch(chunk):
        return (chunk.lower(),)
    words: list[str] = []
    for part in _PART.findall(chunk):
        word = "plus" if part == "+" else plain_word(part)
        if word in ("2d", "3d"):
            continue
        if words and word.isdigit() != words[-1].isdigit():
            words.append(GLUE)
        words.append(word)
    return tuple(words)


def plain_word(word: str) -> str:
    """Folded, and a number without its leading zeros."""
    word = fold(word)
    return (word.lstrip("0") or "0") if word.isdigit() else word


def singular(word: str) -> str:
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "xes", "sses")) else word[:-1]


def without_umlaut_spelling(word: str) -> str:
    """ "Moebel" and "Möbel" both give "mobel"."""
    return word.replace("ae", "a").replace("oe", "o").replace("ue", "u").replace("aa", "a")


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(singular(fold(word)) for word in load_words("cadscout.pipelines.cad", f"{name}.txt"))


@cache
def _filler() -> frozenset[str]:
    return listed("filler").union(listed("series"), cad_extensions(), ARCHIVE_EXTENSIONS)


def is_filler(word: str) -> bool:
    return word in _filler() or bool(_VERSION.match(word))


@lru_cache(maxsize=1 << 12)
def telling_words(text: str) -> frozenset[str]:
    """The words that could tell one product from another."""
    words = (singular(word) for word in words_of(text) if len(word) > 1 or word >= "\u2e80")
    return frozenset(word for word in words if not is_filler(word))


@cache
def _retired() -> re.Pattern[str]:
    words = "|".join(load_words("cadscout.pipelines.cad", "retired.txt")).replace(" ", "[ _-]?")
    return re.compile(f"(?<![a-z])(?:{words})")


def says_retired(text: str) -> bool:
    return bool(_retired().search(text.lower()))


def without_extension(name: str) -> str:
    extension = extension_of(name)
    if extension in cad_extensions() or extension in ARCHIVE_EXTENSIONS:
        return name[: name.lower().rfind(f".{extension}")]
    return name


def plain_label(text: str) -> str:
    """A link's or a row's text without file sizes and dates, and not to be taken for a path."""
    return _SIZE.sub(" ", text).replace("/", " ").replace("\\", " ")


@lru_cache(maxsize=4096)
def says_something(text: str) -> bool:
    """Whether a label holds more than "Download ZIP, 2 MB"."""
    return (
        any(len(word) > 1 and not is_filler(singular(word)) for word in words_of(plain_label(text)))
        or not text.isascii()
    )
