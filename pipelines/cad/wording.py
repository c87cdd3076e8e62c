"""What the words of a link and of its address say about the file behind it."""

import re
from functools import cache, lru_cache
from urllib.parse import unquote

from cadscout.pipelines.cad.formats import (
    archive_of,
    cad_extensions,
    extension_of,
    format_of,
    name_in,
    other_extensions,
)
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.wordlists import load_words

# Extensions that are everyday words or abbreviations too; they count in capitals only, or not at all.
_EVERYDAY = frozenset(
    [
        "asm",
        "blend",
        "dae",
        "gsm",
        "iam",
        "jt",
        "max",
        "mcd",
        "par",
        "pln",
        "ply",
        "sab",
        "sat",
        "step",
        "usda",
        "usdc",
    ]
)
_FORMAT_IN_CAPITALS = re.compile(r"\b(STEP|SAT|DAE)\b(?! ?\d)")
_WORDS = re.compile(r"x_[tb]|[a-z0-9]+")


def words(name: str) -> tuple[str, ...]:
    return load_words("cadscout.pipelines.cad", f"{name}.txt")


@cache
def cad_words() -> tuple[str, ...]:
    return (*words("cad_words"), *sorted(cad_extensions().keys() - _EVERYDAY))


@cache
def _pattern(name: str) -> re.Pattern[str]:
    listed, end = (cad_words(), "(?![a-z])") if name == "cad_words" else (words(name), "")
    return re.compile(f"(?<![a-z0-9])(?:{'|'.join(map(re.escape, listed))}){end}")


@lru_cache(maxsize=4096)
def says_cad(text: str) -> bool:
    return bool(_pattern("cad_words").search(text.lower()) or _FORMAT_IN_CAPITALS.search(text))


@lru_cache(maxsize=4096)
def says_download(text: str) -> bool:
    return bool(_pattern("download_words").search(text.lower()))


@lru_cache(maxsize=4096)
def says_other(text: str) -> bool:
    """Photos, papers or software."""
    return bool(_pattern("other_words").search(text.lower()))


def says_login(text: str) -> bool:
    return bool(_pattern("login_words").search(text.lower().replace(" ", "-")))


def format_named(text: str) -> str | None:
    """The format that a label such as "DWG (2 MB)" names, if it names just one."""
    names = {*_WORDS.findall(text.lower())} - _EVERYDAY | {
        word.lower() for word in _FORMAT_IN_CAPITALS.findall(text)
    }
    named = {cad_extensions()[name] for name in names & cad_extensions().keys()}
    return named.pop() if len(named) == 1 else None


def is_portal(url: str) -> bool:
    """Whether the address is a page of a CAD portal, other than its home page."""
    parts = url.split("/", 3)
    return len(parts) == 4 and len(parts[3]) > 3 and f".{parts[2]}".endswith(_portal_hosts())


@cache
def _portal_hosts() -> tuple[str, ...]:
    return tuple(f".{host}" for host in words("portals"))


def promises_cad(link: FileLink) -> bool | None:
    """Whether a link leads to CAD data as far as its page shows; None if the page does not say."""
    name = name_in(link.url)
    if format_of(name):
        return True
    if extension_of(name) in other_extensions():
        return False
    # The nearest words decide.
    path = unquote(link.url.split("/", 3)[-1])
    for text in (f"{link.text} {name}", link.row, link.heading, path if archive_of(name) else ""):
        if says_cad(text):
            return True
        if says_other(text):
            return False
    return None


def is_cad_link(link: FileLink, *, was_refused: bool = False) -> bool:
    """Whether its page shows that a link leads to a CAD file, and not to a page about CAD.

    `was_refused` says that the server asked for a login or had nothing there.
    """
    name = name_in(link.url)
    if format_of(name) or archive_of(name):
        return bool(promises_cad(link))
    is_download = (
        was_refused
        or says_download(link.url)
        or bool(format_named(link.text) and not says_something(link.text))
    )
    return is_download and (says_cad(link.text) or (says_download(link.url) and bool(promises_cad(link))))
